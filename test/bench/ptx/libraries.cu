// Kernels that lean on CUDA's libraries and on C++.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cuda/atomic>
#include <cuda/std/complex>
#include <cuda_bf16.h>
#define KERNEL extern "C" __global__ void
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
namespace cg = cooperative_groups;

KERNEL block_scan(const int* in, int* out) {
  using Load = cub::BlockLoad<int, 128, 8, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Scan = cub::BlockScan<int, 128>;
  using Store = cub::BlockStore<int, 128, 8, cub::BLOCK_STORE_VECTORIZE>;
  __shared__ Load::TempStorage loading;
  __shared__ Scan::TempStorage scanning;
  int own[8];
  Load(loading).Load(in + blockIdx.x * 1024, own);
  Scan(scanning).InclusiveSum(own, own);
  Store().Store(out + blockIdx.x * 1024, own);
}

KERNEL merge_sort(float* keys) {
  using Sort = cub::BlockMergeSort<float, 128, 4>;
  __shared__ Sort::TempStorage storage;
  float own[4];
  for (int i = 0; i < 4; i++) own[i] = keys[THREAD * 4 + i];
  Sort(storage).Sort(own, [](float a, float b) { return a < b; });
  for (int i = 0; i < 4; i++) keys[THREAD * 4 + i] = own[i] * i;
}

KERNEL group_counts(const int* labels, int* counts) {
  auto same = cg::labeled_partition(cg::coalesced_threads(), labels[THREAD]);
  int total = cg::reduce(same, int(threadIdx.x % 5), cg::plus<int>());
  if (same.thread_rank() == 0)
    cuda::atomic_ref<int, cuda::thread_scope_device>(counts[blockIdx.x * 8 + labels[THREAD]]).fetch_add(total, cuda::memory_order_relaxed);
}

KERNEL staged_filter(const float* in, float* out, int tiles) {
  __shared__ float tile[512];
  auto block = cg::this_thread_block();
  for (int at = blockIdx.x * tiles; at < (blockIdx.x + 1) * tiles; at++) {
    cg::memcpy_async(block, tile, in + at * 512, sizeof tile);
    cg::wait(block);
    float sum = 0;
    for (int tap = 0; tap < 16; tap++) sum += tile[threadIdx.x + tap] / (tap + 1);
    out[at * 256 + threadIdx.x] = sum;
    block.sync();
  }
}

KERNEL last_block_sums(const double* in, volatile double* partial, unsigned* done, int n) {
  __shared__ double sums[256];
  double sum = 0;
  for (int i = THREAD; i < n; i += gridDim.x * blockDim.x) sum += in[i];
  sums[threadIdx.x] = sum;
  for (int half = 128; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x > 0) return;
  partial[blockIdx.x] = sums[0];
  __threadfence();
  if (atomicAdd(done, 1) < gridDim.x - 1) return;
  sum = 0;
  for (int i = 0; i < gridDim.x; i++) sum += partial[i];
  partial[gridDim.x] = sum;
}

KERNEL amplitudes(const double* angles, double* out, int terms) {
  cuda::std::complex<double> sum, z = cuda::std::polar(0.9, angles[THREAD]);
  for (int i = 1; i <= terms; i++) sum = sum * z + 1. / (z + double(i));
  out[THREAD] = abs(sum) + pow(norm(sum), 0.3) + atan2(sum.imag(), sum.real());
}

struct Shape {
  __device__ virtual float area(float size) const = 0;
};
struct Disc : Shape {
  __device__ float area(float size) const override { return 3.14159f * size * size; }
};
struct Bell : Shape {
  __device__ float area(float size) const override { return erff(size); }
};

KERNEL virtual_calls(const float* sizes, float* out, int count) {
  Disc disc;
  Bell bell;
  const Shape* shapes[] = {&disc, &bell};
  float sum = 0;
  for (int i = 0; i < count; i++) {
    float size = sizes[i * gridDim.x * blockDim.x + THREAD];
    sum += shapes[size > 0.5f]->area(size);
  }
  out[THREAD] = sum;
}

KERNEL adam(float* weights, float* first, float* second, const float* gradients, float step) {
  float g = __bfloat162float(__float2bfloat16(gradients[THREAD]));
  float m = first[THREAD] = 0.9f * first[THREAD] + 0.1f * g, v = second[THREAD] = 0.999f * second[THREAD] + 0.001f * g * g;
  weights[THREAD] -= 0.01f * m / (1 - powf(0.9f, step)) / (sqrtf(v / (1 - powf(0.999f, step))) + 1e-8f);
}

KERNEL __launch_bounds__(256, 8) crowded(const float* in, float* out, int rounds) {
  float state[40];
#pragma unroll
  for (int i = 0; i < 40; i++) state[i] = in[i * gridDim.x * blockDim.x + THREAD];
  for (int round = 0; round < rounds; round++)
#pragma unroll
    for (int i = 0; i < 40; i++) state[i] = 0.5f * state[i] + 0.4f * state[(i + 13) % 40];
  float sum = 0;
#pragma unroll
  for (int i = 0; i < 40; i++) sum += state[i];
  out[THREAD] = sum;
}

KERNEL tridiagonal(const float* diagonal, float* right, float* scratch, int n) {
  int stride = gridDim.x * blockDim.x, at = THREAD;
  float upper = 0, value = 0;
  for (int i = 0; i < n; i++, at += stride) {
    float pivot = diagonal[at] - upper;
    scratch[at] = upper = 1 / pivot;
    right[at] = value = (right[at] - value) / pivot;
  }
  for (at -= 2 * stride; at >= 0; at -= stride) right[at] = value = right[at] - scratch[at] * value;
}

KERNEL median_filter(const unsigned char* in, unsigned char* out, int width) {
  unsigned char window[9];
  for (int i = 0; i < 9; i++) window[i] = in[THREAD + i / 3 * width + i % 3];
  for (int i = 0; i < 5; i++)
    for (int j = i + 1; j < 9; j++)
      if (window[j] < window[i]) cuda::std::swap(window[i], window[j]);
  out[THREAD] = window[4];
}

KERNEL scatter_forces(const int* pairs, const float* at, float* force) {
  int a = pairs[2 * THREAD], b = pairs[2 * THREAD + 1];
  float pull = fabsf(at[a] - at[b]);
  atomicAdd(&force[a], pull), atomicAdd(&force[b], pull);
}

KERNEL checksum(const unsigned char* bytes, unsigned* out, int length) {
  __shared__ unsigned table[256];
  unsigned crc = threadIdx.x;
  for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1) * 0xedb88320;
  table[threadIdx.x] = crc;
  __syncthreads();
  crc = ~0u;
  for (int i = 0; i < length; i++) crc = crc >> 8 ^ table[(crc ^ bytes[THREAD * length + i]) & 255];
  out[THREAD] = ~crc;
}

KERNEL shortest_paths(const int* in, int* out, int n) {
  int column = THREAD, row = blockIdx.y * blockDim.y + threadIdx.y, best = in[row * n + column];
  for (int k = 0; k < n; k++) best = min(best, in[row * n + k] + in[k * n + column]);
  out[row * n + column] = best;
}
