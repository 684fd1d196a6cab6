// When does a block's room come free: warp by warp, or when its last warp exits?
#include "common.cuh"

constexpr unsigned LINGER_CYCLES = 20000;

// One warp of each block stays, and the others exit at once. With `rotate`, it is another warp from block to block.
template <int VALUES>
__global__ void linger(float* out, bool rotate) {
  if (threadIdx.x / 32 != (rotate ? blockIdx.x / 132 % (blockDim.x / 32) : 0)) return;
  float values[VALUES];
  for (int i = 0; i < VALUES; i++) values[i] = threadIdx.x + i;
  for (unsigned start = now(); now() - start < LINGER_CYCLES;) {
    for (int i = 0; i < VALUES; i++) values[i] = fmaf(values[i], 0.5f, values[(i + 1) % VALUES]);
    __nanosleep(200);
  }
  float sum = 0;
  for (float value : values) sum += value;
  if (sum == 1) *out = sum;
}

int main() {
  float* out = zeros<float>(1);
  for (int threads : {128, 256, 1024}) {
    for (bool manyRegisters : {false, true}) {
      for (bool rotate : {false, true}) {
        if (manyRegisters && threads == 1024) continue;
        (manyRegisters ? linger<110> : linger<1>)<<<132 * 32, threads>>>(out, rotate);
        finish();
        printf("> 32 blocks an SM of %d threads, many registers %d, rotating %d\n", threads, manyRegisters, rotate);
      }
    }
  }
}
