// The SM clock while tensor cores are in use, and what it does to the latencies of L2 and DRAM in cycles.
#include "common.cuh"

enum Product { NONE, F16, TF32, S8, F64 };
constexpr int MARKS = 8;

__device__ inline unsigned nanoseconds() {
  unsigned ns;
  asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(ns)::"memory");
  return ns;
}

template <Product PRODUCT>
__device__ __forceinline__ void multiply(unsigned (&d)[4], double (&wide)[2], unsigned a) {
#define MMA(shape) \
  asm volatile("mma.sync.aligned." shape " {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};" \
               : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]) : "r"(a))
  if (PRODUCT == F16) MMA("m16n8k16.row.col.f32.f16.f16.f32");
  if (PRODUCT == TF32) MMA("m16n8k8.row.col.f32.tf32.tf32.f32");
  if (PRODUCT == S8) MMA("m16n8k32.row.col.s32.s8.s8.s32");
  if (PRODUCT == F64)
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%2}, {%0,%1};"
                 : "+d"(wide[0]), "+d"(wide[1]) : "d"(double(a)));
}

// A chain of loads that miss L1, `stride` words apart, with a product after every `period` of them. Stride 0 hits L2.
template <Product PRODUCT>
__global__ void chase(unsigned* out, const unsigned* data, int stride, int steps, int period) {
  unsigned d[4] = {}, cycles[MARKS + 1], ns[MARKS + 1], at = blockIdx.x * MARKS * steps * stride + blockIdx.x * 32;
  double wide[2] = {};
  int wait = 1;
#pragma unroll
  for (int mark = 0; mark <= MARKS; mark++) {
    cycles[mark] = now();
    ns[mark] = nanoseconds();
#pragma unroll 1
    for (int step = 0; step < steps && mark < MARKS; step++) {
      unsigned zero = __ldcg(data + at);
      if (--wait == 0) multiply<PRODUCT>(d, wide, at), wait = period;
      at += stride + zero;
    }
  }
  if (d[0] + d[3] + at + wide[0] == 7) out[1 << 15] = 1;
  if (threadIdx.x > 0) return;
#pragma unroll
  for (int mark = 0; mark < MARKS; mark++) {
    out[(blockIdx.x * MARKS + mark) * 2] = cycles[mark + 1] - cycles[mark];
    out[(blockIdx.x * MARKS + mark) * 2 + 1] = ns[mark + 1] - ns[mark];
  }
}

template <Product PRODUCT>
void measure(const char* name, int blocks, int stride, int steps, int period) {
  static unsigned *out = zeros<unsigned>(1 << 16), *data = zeros<unsigned>(64 << 20);
  chase<PRODUCT><<<blocks, 32>>>(out, data, stride, steps, period);
  auto results = download(out, blocks * MARKS * 2);
  printf("> %s every %d, %d blocks, %d loads from %s | MHz and cycles a load:", name, period, blocks, MARKS * steps, stride ? "DRAM" : "L2");
  for (int mark = 0; mark < MARKS; mark++) {
    double cycles = 0, ns = 0;
    for (int block = 0; block < blocks; block++) cycles += results[(block * MARKS + mark) * 2], ns += results[(block * MARKS + mark) * 2 + 1];
    printf(" %.0f/%.0f", 1000 * cycles / ns, cycles / blocks / steps);
  }
  printf("\n");
}

int main() {
  for (int stride : {0, 64})
    for (int steps : {8, 64}) {
      measure<NONE>("no product", 132, stride, steps, 1);
      for (int period : {1, 8, 1 << 20}) measure<F16>("f16", 132, stride, steps, period);
    }
  measure<F16>("f16", 1, 0, 64, 1);
  measure<F16>("f16", 132, 0, 4096, 1);
  measure<TF32>("tf32", 132, 0, 64, 1);
  measure<S8>("s8", 132, 0, 64, 1);
  measure<F64>("f64", 132, 0, 64, 1);
}
