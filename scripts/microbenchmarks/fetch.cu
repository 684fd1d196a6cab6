// Cold instruction and constant caches.
#include "common.cuh"

template <int LENGTH>
__device__ __forceinline__ void work(float (&x)[8], float a) {
#pragma unroll
  for (int i = 0; i < LENGTH; i++) asm volatile("fma.rn.f32 %0, %0, %1, %1;" : "+f"(x[i % 8]) : "f"(a));
}

// PARTS runs of 4 KiB of straight code, with the time at which each ends.
template <int PARTS>
__global__ void straight(unsigned* out, float a, int passes) {
  __shared__ volatile unsigned times[2 * PARTS];
  float x[8] = {float(threadIdx.x), 1, 2, 3, 4, 5, 6, 7};
  unsigned start = now();
#pragma unroll 1
  for (int pass = 0; pass < passes; pass++) {
#pragma unroll
    for (int part = 0; part < PARTS; part++) {
      work<254>(x, a);
      times[pass * PARTS + part] = now();
    }
  }
#pragma unroll 1
  for (int i = threadIdx.x; i < passes * PARTS; i += 32) out[i] = times[i] - (i ? times[i - 1] : start);
  if (x[0] + x[1] + x[2] + x[3] + x[4] + x[5] + x[6] + x[7] == 0.5f) *out = 0;
}

// Sixteen branches that each jump over SKIP instructions.
template <int SKIP>
__global__ void jumps(unsigned* out, float a, unsigned taken) {
  __shared__ volatile unsigned times[2];
  float x[8] = {float(threadIdx.x), 1, 2, 3, 4, 5, 6, 7};
#pragma unroll 1
  for (int pass = 0; pass < 2; pass++) {
    unsigned start = now();
#pragma unroll
    for (int part = 0; part < 16; part++) {
      if (!(taken >> part & 1)) work<SKIP>(x, a);
    }
    times[pass] = now() - start;
  }
  if (threadIdx.x < 2) out[threadIdx.x] = times[threadIdx.x];
  if (x[0] + x[1] + x[2] + x[3] + x[4] + x[5] + x[6] + x[7] == 0.5f) *out = 0;
}

struct Parameters { unsigned words[512]; };
__constant__ unsigned table[512];

// First uses of constants 64 bytes apart: parameters or a __constant__ table, as operands or through LDC.
template <bool TABLE, bool INDEXED>
__global__ void constants(unsigned* out, const __grid_constant__ Parameters parameters) {
  __shared__ volatile unsigned sink;
  unsigned times[13], value = threadIdx.x;
  times[0] = now();
#pragma unroll
  for (int i = 0; i < 12; i++) {
    unsigned at = i * 16 + (INDEXED ? value : 0);
    value += TABLE ? table[at] : parameters.words[at];
    sink = value;
    times[i + 1] = now();
  }
#pragma unroll
  for (int i = 0; i < 12; i++) out[i] = times[i + 1] - times[i];
}

void print(const char* label, int size, int blocks, const unsigned* out, int count) {
  auto values = download(out, count);
  printf("> %s %d, %d blocks:", label, size, blocks);
  for (unsigned value : values) printf(" %u", value);
  printf("\n");
}

template <int... PARTS>
void runStraight(unsigned* out, int blocks) {
  ((straight<PARTS><<<blocks, 32>>>(out, 0.5f, 2), print("cycles for each 4 KiB, two passes, KiB", 4 * PARTS, blocks, out, 2 * PARTS)), ...);
}

template <int... SKIPS>
void runJumps(unsigned* out, int blocks) {
  ((jumps<SKIPS><<<blocks, 32>>>(out, 0.5f, ~0u), print("16 jumps, cold then warm, each over", SKIPS, blocks, out, 2)), ...);
}

int main() {
  unsigned* out = zeros<unsigned>(1024);
  for (int blocks : {1, 132}) {
    runStraight<1, 4, 8, 12, 24, 40>(out, blocks);
    runJumps<16, 32, 64, 120>(out, blocks);
    constants<false, false><<<blocks, 1>>>(out, {}), print("parameter operands", 64, blocks, out, 12);
    constants<false, true><<<blocks, 1>>>(out, {}), print("parameters by LDC", 64, blocks, out, 12);
    constants<true, false><<<blocks, 1>>>(out, {}), print("table operands", 64, blocks, out, 12);
    constants<true, true><<<blocks, 1>>>(out, {}), print("table by LDC", 64, blocks, out, 12);
  }
}
