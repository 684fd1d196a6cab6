// Latency and issue interval of instructions, with warm caches. An operation is a step on one thread's State.
#include "common.cuh"

struct State {
  unsigned a, b, c, d;
  double x, y;
};

__constant__ unsigned table[64];

#define OPERATION(Name, ...) \
  struct Name { static __device__ __forceinline__ void step(State& s, unsigned shared, const unsigned* global) { __VA_ARGS__; } }
#define MMA(shape, operands) \
  asm volatile("mma.sync.aligned." shape " {%0,%1,%2,%3}, " operands ", {%0,%1,%2,%3};" : "+r"(s.a), "+r"(s.b), "+r"(s.c), "+r"(s.d) : "r"(shared))

OPERATION(Popc, asm volatile("popc.b32 %0, %0;" : "+r"(s.a)));
OPERATION(FloatToInt, asm volatile("cvt.rzi.s32.f32 %0, %0;" : "+r"(s.a)));
OPERATION(DoubleRound, asm volatile("cvt.rzi.f64.f64 %0, %0;" : "+d"(s.x)));
OPERATION(HalfFma, asm volatile("fma.rn.f16x2 %0, %0, %0, %0;" : "+r"(s.a)));
OPERATION(WideMad, asm volatile("{.reg .b64 t; mov.b64 t, {%0,%1}; mad.wide.u32 t, %0, %2, t; mov.b64 {%0,%1}, t;}" : "+r"(s.a), "+r"(s.b) : "r"(shared)));
OPERATION(Shuffle, s.a = __shfl_xor_sync(~0u, s.a, 1));
OPERATION(Redux, s.a = __reduce_add_sync(~0u, s.a) ^ threadIdx.x);
OPERATION(ConstantLoad, s.a = table[s.a]);
OPERATION(Shared32, asm volatile("ld.volatile.shared.b32 %0, [%1];" : "=r"(s.a) : "r"(s.a + shared / 4)));
OPERATION(Shared128, asm volatile("ld.volatile.shared.v4.b32 {%0,%1,%2,%3}, [%4];" : "=r"(s.a), "=r"(s.b), "=r"(s.c), "=r"(s.d) : "r"(s.a + shared)));
OPERATION(Shared128Broadcast, asm volatile("ld.volatile.shared.v4.b32 {%0,%1,%2,%3}, [%4+1024];" : "=r"(s.a), "=r"(s.b), "=r"(s.c), "=r"(s.d) : "r"(s.a)));
OPERATION(SharedStore128, asm volatile("st.volatile.shared.v4.b32 [%0], {%1,%1,%1,%1};" ::"r"(shared), "r"(s.a)));
OPERATION(SharedAtomic, asm volatile("atom.shared.add.u32 %0, [%1], %0;" : "+r"(s.a) : "r"(shared / 4)));
OPERATION(Ldsm1, asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(s.a) : "r"(s.a + shared) : "memory"));
OPERATION(Ldsm4, asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(s.a), "=r"(s.b), "=r"(s.c), "=r"(s.d) : "r"(s.a + shared) : "memory"));
OPERATION(Global128, asm volatile("ld.global.ca.v4.b32 {%0,%1,%2,%3}, [%4];" : "=r"(s.a), "=r"(s.b), "=r"(s.c), "=r"(s.d) : "l"(global + s.a) : "memory"); s.a += s.b + s.c + s.d);
OPERATION(CopyFromL1, asm volatile("cp.async.ca.shared.global [%0], [%1], 16; cp.async.wait_all;" ::"r"(shared), "l"(global) : "memory"));
OPERATION(CopyFromL2, asm volatile("cp.async.cg.shared.global [%0], [%1], 16; cp.async.wait_all;" ::"r"(shared), "l"(global) : "memory"));
OPERATION(CopyFromL1Unawaited, asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(shared), "l"(global) : "memory"));
OPERATION(FenceBlock, __threadfence_block());
OPERATION(FenceGpu, __threadfence());
OPERATION(MmaHalfK16, MMA("m16n8k16.row.col.f32.f16.f16.f32", "{%4,%4,%4,%4}, {%4,%4}"));
OPERATION(MmaHalfK8, MMA("m16n8k8.row.col.f32.f16.f16.f32", "{%4,%4}, {%4}"));
OPERATION(MmaTf32K8, MMA("m16n8k8.row.col.f32.tf32.tf32.f32", "{%4,%4,%4,%4}, {%4,%4}"));
OPERATION(MmaInt8K32, MMA("m16n8k32.row.col.s32.s8.s8.s32", "{%4,%4,%4,%4}, {%4,%4}"));
OPERATION(MmaDoubleK4, asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%2}, {%0,%1};" : "+d"(s.x), "+d"(s.y) : "d"(double(shared))));

constexpr int STEPS = 512;

// The second of two passes is timed.
template <class Operation, int CHAINS>
__global__ void chains(unsigned* out, const unsigned* global) {
  __shared__ __align__(16) unsigned memory[2048];
  for (int i = threadIdx.x; i < 2048; i += blockDim.x) memory[i] = 0;
  State states[CHAINS];
  for (int c = 0; c < CHAINS; c++) states[c] = {global[c + threadIdx.x], 0, 0, 0, 1.0 + global[c], 1};
  unsigned shared = 4096 + threadIdx.x % 32 * 16, start = 0, sum = __cvta_generic_to_shared(memory);
#pragma unroll 1
  for (int pass = 0; pass < 2; pass++) {
    __syncthreads();
    start = now();
#pragma unroll 1
    for (int round = 0; round < STEPS / 64; round++) {
#pragma unroll
      for (int i = 0; i < 64; i++) Operation::step(states[i % CHAINS], shared, global + threadIdx.x % 32 * 4);
    }
    __syncthreads();
  }
  if (threadIdx.x == 0) out[0] = now() - start;
  for (State& s : states) sum += s.a + s.b + s.c + s.d + unsigned(s.x + s.y);
  out[1] = sum + memory[threadIdx.x];
}

template <class Operation>
void measure(const char* name, unsigned* out, const unsigned* global) {
  chains<Operation, 1><<<1, 32>>>(out, global);
  double latency = download(out, 1)[0] / double(STEPS);
  chains<Operation, 4><<<1, 512>>>(out, global);
  printf("> %s: %.1f cycles a dependent step, %.2f a step for each sub-core\n", name, latency, download(out, 1)[0] / (4.0 * STEPS));
}

// Groups of DEPTH warpgroup products of 64 x N x 16, each group awaited.
template <int N, int DEPTH>
__global__ void warpgroup(unsigned* out) {
  __shared__ __align__(1024) char tiles[16384];
  float d[32] = {};
  unsigned long long descriptor = (__cvta_generic_to_shared(tiles) >> 4) | 8ull << 16 | 16ull << 32;
  unsigned start = now();
#pragma unroll 1
  for (int round = 0; round < 256; round++) {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#define FOUR(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#pragma unroll
    for (int i = 0; i < DEPTH; i++) {
      if constexpr (N == 8) asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, %4, %4, 1, 1, 1, 0, 0;" : FOUR(0) : "l"(descriptor));
      else asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31}, %32, %32, 1, 1, 1, 0, 0;"
                        : FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20), FOUR(24), FOUR(28) : "l"(descriptor));
    }
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
  }
  out[0] = now() - start;
  float sum = 0;
  for (float value : d) sum += value;
  out[1] = sum;
}

template <int N, int... DEPTHS>
void measureWarpgroup(unsigned* out) {
  ((warpgroup<N, DEPTHS><<<1, 128>>>(out), printf("> wgmma 64x%dx16, %d in a group: %.1f cycles a group\n", N, DEPTHS, download(out, 1)[0] / 256.0)), ...);
}

// Bulk copies from L2, each awaited on an mbarrier.
__global__ void bulkCopy(unsigned* out, const unsigned* global, unsigned bytes) {
  __shared__ __align__(128) char tile[16384];
  __shared__ unsigned long long storage;
  unsigned barrier = __cvta_generic_to_shared(&storage), to = __cvta_generic_to_shared(tile), start = now();
  asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(barrier) : "memory");
#pragma unroll 1
  for (int round = 0; round < 256; round++) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(to), "l"(global), "r"(bytes), "r"(barrier) : "memory");
    asm volatile("{.reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again;}" ::"r"(barrier), "r"(round & 1) : "memory");
  }
  out[0] = now() - start;
}

int main() {
  unsigned *out = zeros<unsigned>(2), *global = zeros<unsigned>(8192);
#define MEASURE(Name) measure<Name>(#Name, out, global)
  MEASURE(Popc), MEASURE(FloatToInt), MEASURE(DoubleRound), MEASURE(HalfFma), MEASURE(WideMad), MEASURE(Shuffle), MEASURE(Redux);
  MEASURE(ConstantLoad), MEASURE(Shared32), MEASURE(Shared128), MEASURE(Shared128Broadcast), MEASURE(SharedStore128);
  MEASURE(SharedAtomic), MEASURE(Ldsm1), MEASURE(Ldsm4), MEASURE(Global128);
  MEASURE(CopyFromL1), MEASURE(CopyFromL2), MEASURE(CopyFromL1Unawaited), MEASURE(FenceBlock), MEASURE(FenceGpu);
  MEASURE(MmaHalfK16), MEASURE(MmaHalfK8), MEASURE(MmaTf32K8), MEASURE(MmaInt8K32), MEASURE(MmaDoubleK4);
  measureWarpgroup<8, 1, 2, 8>(out);
  measureWarpgroup<64, 1, 2, 8>(out);
  for (unsigned bytes : {128, 4096, 16384}) {
    bulkCopy<<<1, 1>>>(out, global, bytes);
    printf("> bulk copy of %u bytes: %.1f cycles\n", bytes, download(out, 1)[0] / 256.0);
  }
}
