// How many bytes reach all SMs from L2, where several read the same lines at once so that L2's slices are no limit.
// One product makes the card lower its SMs' clock, which shows whether the paths follow that clock.
#include "common.cuh"

constexpr int CHUNK_BYTES = 16 << 10, STAGES = 8, CHUNKS = 512, ROUNDS = 1024;

__device__ void copyChunks(const char* data, unsigned first) {
  extern __shared__ __align__(1024) char stages[];
  __shared__ unsigned long long storage[STAGES];
  unsigned barriers = __cvta_generic_to_shared(storage), base = __cvta_generic_to_shared(stages);
  for (int i = 0; i < STAGES; i++) asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barriers + 8 * i));
  asm volatile("fence.proxy.async;" ::: "memory");
  for (int i = 0; i < ROUNDS + STAGES; i++) {
    unsigned barrier = barriers + 8 * (i % STAGES);
    if (i >= STAGES)
      asm volatile("{.reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again;}" ::"r"(barrier), "r"((i / STAGES - 1) & 1) : "memory");
    if (i >= ROUNDS) continue;
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(CHUNK_BYTES) : "memory");
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(base + i % STAGES * CHUNK_BYTES),
                 "l"(data + (first + i) % CHUNKS * CHUNK_BYTES), "r"(CHUNK_BYTES), "r"(barrier) : "memory");
  }
}

__device__ unsigned loadChunks(const char* data, unsigned first) {
  unsigned sum = 0;
#pragma unroll 8
  for (int i = 0; i < ROUNDS; i++) {
    uint4 value = __ldcg((const uint4*)(data + (first + i) % CHUNKS * CHUNK_BYTES) + threadIdx.x);
    sum += value.x + value.y + value.z + value.w;
  }
  return sum;
}

template <bool PRODUCT>
__global__ void __launch_bounds__(1024, 1) readTogether(unsigned* out, const char* data, int streams, bool bulk) {
  unsigned start = now(), startNs = nanoseconds(), first = blockIdx.x % streams * (CHUNKS / streams), d[4] = {};
  if (PRODUCT && threadIdx.x / 32 == 1)
    for (int i = 0; i < 200; i++) {
      while (now() - start < 1000 * i) {}
      asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%4}, {%0,%1,%2,%3};" : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]) : "r"(start));
    }
  if (!bulk) d[0] += loadChunks(data, first);
  else if (threadIdx.x == 0) copyChunks(data, first);
  __syncthreads();
  if (threadIdx.x == 0 || d[0] + d[1] + d[2] + d[3] == 1) out[2 * blockIdx.x] = now() - start, out[2 * blockIdx.x + 1] = nanoseconds() - startNs;
}

void measure(int sms, int streams, bool bulk, bool product) {
  static char* data = zeros<char>(CHUNKS * CHUNK_BYTES);
  static unsigned* out = zeros<unsigned>(2 * sms);
  auto kernel = product ? readTogether<true> : readTogether<false>;
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, STAGES * CHUNK_BYTES);
  kernel<<<sms, 1024, STAGES * CHUNK_BYTES>>>(out, data, streams, bulk);
  auto spent = download(out, 2 * sms);
  double perCycle = 0, perNs = 0;
  for (int sm = 0; sm < sms; sm++) perCycle += 1.0 * ROUNDS * CHUNK_BYTES / spent[2 * sm], perNs += 1.0 * ROUNDS * CHUNK_BYTES / spent[2 * sm + 1];
  printf("> %s, %d streams, %s: %.0f bytes a cycle, %.0f a nanosecond, at %.0f MHz\n", bulk ? "bulk copies" : "loads", streams,
         product ? "with products" : "alone", perCycle, perNs, 1000 * perNs / perCycle);
}

int main() {
  int sms;
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
  for (bool bulk : {false, true})
    for (int streams : {1, 4, 16, sms})
      for (bool product : {false, true})
        if (bulk || !product) measure(sms, streams, bulk, product);
}
