// Order within an SM: whether L1 answers in order, which warp the scheduler prefers, and how soon a block is replaced.
#include "common.cuh"

// Warp 0 walks a chain of hits, in L1 or in L2, while warp `other` walks one that misses to DRAM.
template <bool IN_L1>
__global__ void hitsUnderMisses(unsigned* out, const unsigned* data, int other) {
  __shared__ volatile int done;
  unsigned zero = done = 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    zero = IN_L1 ? __ldca(data) : __ldcg(data);
    unsigned start = now() + zero;
#pragma unroll 8
    for (int i = 0; i < 256; i++) zero = IN_L1 ? __ldca(data + zero) : __ldcg(data + zero);
    out[0] = (now() + zero - start) / 256;
    done = 1;
  } else if (threadIdx.x == other * 32) {
    for (int i = 1; i < 4096 && !done; i++) zero = __ldca(data + i * 1056 + zero);
  }
  out[1] = zero;
}

// Times a load of what was just stored, by whole sectors or in part, to a line that L1 did or did not hold.
__global__ void loadAfterStore(unsigned* out, unsigned* data, int lanes, bool loadFirst) {
  __shared__ volatile unsigned sink;
  unsigned total = 0;
#pragma unroll 1
  for (int i = 0; i < 64; i++) {
    unsigned* word = data + i * 1056 + threadIdx.x;
    if (loadFirst) sink = __ldca(word);
    if (threadIdx.x < lanes) asm volatile("st.global.u32 [%0], 0;" ::"l"(word) : "memory");
    __nanosleep(1000);
    __syncwarp();
    unsigned start = now(), value = 0;
    if (threadIdx.x < lanes) asm volatile("ld.global.ca.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
    sink = value;
    total += now() - start;
  }
  if (threadIdx.x == 0) out[0] = total / 64;
}

// Four warps on each sub-core compete for a pipe; the order in which they finish shows the scheduler's preference.
template <bool DEPENDENT>
__global__ void priority(unsigned* out, float a) {
  float x[8] = {float(threadIdx.x), 1, 2, 3, 4, 5, 6, 7};
  __syncthreads();
  unsigned start = now();
#pragma unroll 1
  for (int round = 0; round < 64; round++) {
#pragma unroll
    for (int i = 0; i < 64; i++) asm volatile("fma.rn.f32 %0, %0, %1, %1;" : "+f"(x[DEPENDENT ? 0 : i % 8]) : "f"(a));
  }
  if (threadIdx.x % 128 == 0) out[threadIdx.x / 128] = now() - start;
  if (x[0] + x[1] + x[2] + x[3] + x[4] + x[5] + x[6] + x[7] == 0.5f) *out = 0;
}

// Warp 0 of each block notes its SM and its first and last cycle. Dynamic shared memory keeps blocks one to an SM.
__global__ void relaunch(unsigned* out, float a) {
  unsigned start = now(), sm;
  if (threadIdx.x >= 32) return;
  float x = a;
#pragma unroll 16
  for (int i = 0; i < 256; i++) asm volatile("fma.rn.f32 %0, %0, %1, %1;" : "+f"(x) : "f"(a));
  asm("mov.u32 %0, %%smid;" : "=r"(sm));
  if (threadIdx.x == 0) ((uint4*)out)[blockIdx.x] = make_uint4(sm, start, now(), x);
}

// Every SM reads the same `lines` over and over, past L1.
__global__ void hotLines(unsigned* out, const unsigned* data, int lines) {
  unsigned sum = 0;
#pragma unroll 8
  for (int i = 0; i < 64; i++) sum += *(volatile const unsigned*)(data + (i & (lines - 1)) * 32 + threadIdx.x % 32);
  if (sum) *out = sum;
}

int main() {
  unsigned *data = zeros<unsigned>(8 << 20), *out = zeros<unsigned>(1 << 16);
  for (int other : {1, 4, 99}) {
    hitsUnderMisses<true><<<1, 256>>>(out, data, other);
    printf("> L1 hit while warp %d misses: %u\n", other, download(out, 1)[0]);
    hitsUnderMisses<false><<<1, 256>>>(out, data, other);
    printf("> L2 hit while warp %d misses: %u\n", other, download(out, 1)[0]);
  }
  for (bool loadFirst : {false, true}) {
    for (int lanes : {1, 32}) {
      loadAfterStore<<<1, 32>>>(out, data, lanes, loadFirst);
      printf("> load after a store by %d lanes, line loaded first %d: %u\n", lanes, loadFirst, download(out, 1)[0]);
    }
  }
  for (bool dependent : {false, true}) {
    (dependent ? priority<true> : priority<false>)<<<1, 1024>>>(out, 0.5f);
    printf("> finishing times, oldest warp first, dependent %d:", dependent);
    for (unsigned time : download(out, 8)) printf(" %u", time);
    printf("\n");
  }
  cudaFuncSetAttribute(relaunch, cudaFuncAttributeMaxDynamicSharedMemorySize, 128 << 10);
  for (int threads : {32, 256, 1024}) {
    relaunch<<<1056, threads, 128 << 10>>>(out, 0.5f);
    auto blocks = download(out, 4 * 1056);
    std::vector<unsigned> gaps, lastEnd(256);
    for (int at = 0; at < 4 * 1056; at += 4) {
      if (lastEnd[blocks[at]]) gaps.push_back(blocks[at + 1] - lastEnd[blocks[at]]);
      lastEnd[blocks[at]] = blocks[at + 2];
    }
    printf("> blocks of %d threads", threads);
    printSpread("gap between one and the next", gaps);
    printf("\n");
  }
  for (int count : {16, 66, 144, 264}) {
    relaunch<<<count, 128>>>(out, 0.5f);
    auto blocks = download(out, 4 * count);
    printf("> SMs of %d blocks:", count);
    for (int block = 0; block < count; block++) printf(" %u", blocks[4 * block]);
    printf("\n");
  }
  for (int lines : {1, 8, 64}) {
    hotLines<<<132, 256>>>(out, data, lines);
    finish();
    printf("> 132 blocks of 256 each read %d lines 64 times in all\n", lines);
  }
}
