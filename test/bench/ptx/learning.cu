// Layers of neural networks.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>
#define KERNEL extern "C" __global__ void
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__device__ float warp_sum(float x) {
  for (int by = 16; by > 0; by /= 2) x += __shfl_xor_sync(~0u, x, by);
  return x;
}

KERNEL softmax(const float* in, float* out, int n) {
  int lane = threadIdx.x % 32;
  in += THREAD / 32 * n, out += THREAD / 32 * n;
  float most = -1e30f, sum = 0;
  for (int i = lane; i < n; i += 32) most = fmaxf(most, in[i]);
  for (int by = 16; by > 0; by /= 2) most = fmaxf(most, __shfl_xor_sync(~0u, most, by));
  for (int i = lane; i < n; i += 32) sum += expf(in[i] - most);
  sum = warp_sum(sum);
  for (int i = lane; i < n; i += 32) out[i] = expf(in[i] - most) / sum;
}

KERNEL layer_norm(const half* in, const half* gain, half* out, int n) {
  __shared__ float totals[2];
  if (threadIdx.x < 2) totals[threadIdx.x] = 0;
  __syncthreads();
  float sum = 0, squares = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    float x = in[blockIdx.x * n + i];
    sum += x, squares += x * x;
  }
  sum = warp_sum(sum), squares = warp_sum(squares);
  if (threadIdx.x % 32 == 0) atomicAdd(totals, sum), atomicAdd(totals + 1, squares);
  __syncthreads();
  float mean = totals[0] / n, scale = rsqrtf(totals[1] / n - mean * mean + 1e-5f);
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    out[blockIdx.x * n + i] = (float(in[blockIdx.x * n + i]) - mean) * scale * float(gain[i]);
}

KERNEL gelu(const half2* in, half2* out) {
  auto f = [](float x) { return 0.5f * x * (1 + tanhf(0.7978846f * (x + 0.044715f * x * x * x))); };
  float2 x = __half22float2(in[THREAD]);
  out[THREAD] = __floats2half2_rn(f(x.x), f(x.y));
}

KERNEL dot(const float4* a, const float4* b, float* total, int n) {
  float sum = 0;
  for (int i = THREAD; i < n; i += gridDim.x * blockDim.x) sum += a[i].x * b[i].x + a[i].y * b[i].y + a[i].z * b[i].z + a[i].w * b[i].w;
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

KERNEL embedding_bag(const float* table, const int* words, float* out, int count) {
  float sum = 0;
  for (int i = 0; i < count; i++) sum += table[words[blockIdx.x * count + i] * blockDim.x + threadIdx.x];
  out[THREAD] = sum;
}

KERNEL conv_layer(const float* __restrict__ in, const float* __restrict__ weights, float* out, int channels, int size) {
  int x = THREAD % size, y = THREAD / size % size, filter = THREAD / size / size;
  float sum = 0;
  for (int c = 0; c < channels; c++)
    for (int j = 0; j < 3; j++)
      for (int i = 0; i < 3; i++)
        sum += in[(c * (size + 2) + y + j) * (size + 2) + x + i] * weights[(filter * channels + c) * 9 + j * 3 + i];
  out[THREAD] = fmaxf(sum, 0);
}

KERNEL attention(const float* q, const float* k, const float* v, float* out, int n) {
  float query[16], sum[16] = {}, most = -1e30f, total = 0;
  for (int d = 0; d < 16; d++) query[d] = q[THREAD * 16 + d];
  for (int j = 0; j < n; j++) {
    float score = 0;
    for (int d = 0; d < 16; d++) score += query[d] * k[j * 16 + d];
    float next = fmaxf(most, score), old = __expf(most - next), weight = __expf(score - next);
    for (int d = 0; d < 16; d++) sum[d] = sum[d] * old + weight * v[j * 16 + d];
    total = total * old + weight, most = next;
  }
  for (int d = 0; d < 16; d++) out[THREAD * 16 + d] = sum[d] / total;
}

KERNEL gemm_int8(const int* a, const int* b, int* c, int n, int words) {
  int column = THREAD, row = blockIdx.y * blockDim.y + threadIdx.y, sum = 0;
  for (int k = 0; k < words; k++) sum = __dp4a(a[row * words + k], b[k * n + column], sum);
  c[row * n + column] = sum;
}

KERNEL gemm_pipelined(const half* a, const half* b, float* c, int n) {
  using namespace nvcuda::wmma;
  __shared__ __align__(32) half sa[2][64][40], sb[2][64][40];
  int t = threadIdx.x, row = t / 64 * 32, column = t / 32 % 2 * 32;
  auto fetch = [&](int k) {
    for (int i = t; i < 256; i += 128) {
      __pipeline_memcpy_async(&sa[k / 32 % 2][i / 4][i % 4 * 8], &a[(blockIdx.y * 64 + i / 4) * n + k + i % 4 * 8], 16);
      __pipeline_memcpy_async(&sb[k / 32 % 2][i / 4][i % 4 * 8], &b[(blockIdx.x * 64 + i / 4) * n + k + i % 4 * 8], 16);
    }
  };
  fragment<accumulator, 16, 16, 16, float> sums[4];
  for (auto& sum : sums) fill_fragment(sum, 0);
  fetch(0);
  __pipeline_commit();
  for (int k = 0; k < n; k += 32) {
    if (k + 32 < n) fetch(k + 32);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    for (int step = 0; step < 32; step += 16) {
      fragment<matrix_a, 16, 16, 16, half, row_major> fa[2];
      fragment<matrix_b, 16, 16, 16, half, col_major> fb[2];
      for (int i = 0; i < 2; i++) {
        load_matrix_sync(fa[i], &sa[k / 32 % 2][row + 16 * i][step], 40);
        load_matrix_sync(fb[i], &sb[k / 32 % 2][column + 16 * i][step], 40);
      }
      for (int i = 0; i < 4; i++) mma_sync(sums[i], fa[i / 2], fb[i % 2], sums[i]);
    }
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    store_matrix_sync(&c[(blockIdx.y * 64 + row + i / 2 * 16) * n + blockIdx.x * 64 + column + i % 2 * 16], sums[i], n, mem_row_major);
}
