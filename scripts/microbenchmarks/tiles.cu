// The loads of a pipelined matrix product, with no arithmetic: 12 x 12 blocks, whose rows share A and columns share B.
#include "common.cuh"

constexpr int STEPS = 32;

__device__ __forceinline__ void copy16(void* to, const char* from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(unsigned(__cvta_generic_to_shared(to))), "l"(from));
}

// Each step takes 64 bytes of 64 rows of A, `aStep` further on, and 128 bytes of 32 fresh rows of B. Two are in flight.
__global__ void tiles(unsigned* out, const char* a, const char* b, int aStep, bool useA, bool useB) {
  __shared__ uint4 stages[3][512];
  __shared__ unsigned times[STEPS];
  int t = threadIdx.x;
  a += (blockIdx.y * 64 + t / 4) * STEPS * aStep + t % 4 * 16;
  b += t / 8 * 1536 + blockIdx.x * 128 + t % 8 * 16;
  auto fetch = [&](int step) {
    for (int half = 0; half < 2 && step < STEPS; half++) {
      if (useA) copy16(&stages[step % 3][half * 128 + t], a + (half * 32 * STEPS + step) * aStep);
      if (useB) copy16(&stages[step % 3][256 + half * 128 + t], b + (step * 32 + half * 16) * 1536);
    }
    asm volatile("cp.async.commit_group;");
  };
  unsigned start = clock();
  fetch(0);
  fetch(1);
#pragma unroll 1
  for (int step = 0; step < STEPS; step++) {
    asm volatile("cp.async.wait_group 1;");
    __syncthreads();
    if (t == 0) times[step] = clock() - start;
    fetch(step + 2);
  }
  __syncthreads();
  unsigned sm, *mine = out + (blockIdx.y * gridDim.x + blockIdx.x) * (STEPS + 1);
  asm("mov.u32 %0, %smid;" : "=r"(sm));
  if (t <= STEPS) mine[t] = t < STEPS ? times[t] : sm;
}

int main() {
  unsigned* out = zeros<unsigned>(1 << 16);
  char* data = zeros<char>(64 << 20);
  struct Case { int columns, rows, aStep; bool useA, useB; };
  for (Case c : std::vector<Case>{{12, 12, 64, 1, 1}, {12, 12, 64, 1, 0}, {12, 12, 64, 0, 1}, {12, 12, 128, 1, 0},
                                  {12, 12, 128, 1, 1}, {1, 1, 64, 1, 0}, {1, 1, 128, 1, 0}, {1, 1, 64, 0, 1}, {12, 22, 64, 1, 1}}) {
    tiles<<<dim3(c.columns, c.rows), 128>>>(out, data, data + (32 << 20), c.aStep, c.useA, c.useB);
    int blocks = c.columns * c.rows;
    auto results = download(out, blocks * (STEPS + 1));
    printf("> %d x %d blocks, A %d by %d B, B %d | steps end at", c.columns, c.rows, c.useA, c.aStep, c.useB);
    for (int step = 0; step < STEPS; step++) printf(" %u", results[blocks / 2 * (STEPS + 1) + step]);
    printf(" | SMs");
    for (int block = 0; block < blocks && c.useA && c.useB && c.aStep == 64; block++) printf(" %u", results[block * (STEPS + 1) + STEPS]);
    printf("\n");
  }
}
