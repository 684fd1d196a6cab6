// Sorting, searching, counting and dynamic programming.
#include <cub/block/block_radix_sort.cuh>
#define KERNEL extern "C" __global__ void
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL histogram(const unsigned char* bytes, unsigned* counts, int n) {
  __shared__ unsigned own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = THREAD; i < n; i += gridDim.x * blockDim.x) atomicAdd(&own[bytes[i]], 1);
  __syncthreads();
  atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

KERNEL scan(const int* in, int* out) {
  __shared__ int s[512];
  int t = threadIdx.x, stride = 1;
  s[t] = in[blockIdx.x * 512 + t], s[t + 256] = in[blockIdx.x * 512 + t + 256];
  for (int active = blockDim.x; active > 0; active /= 2, stride *= 2) {
    __syncthreads();
    if (t < active) s[stride * (2 * t + 2) - 1] += s[stride * (2 * t + 1) - 1];
  }
  if (t == 0) s[511] = 0;
  for (int active = 1; active <= blockDim.x; active *= 2) {
    stride /= 2;
    __syncthreads();
    if (t >= active) continue;
    int left = stride * (2 * t + 1) - 1, carried = s[left];
    s[left] = s[left + stride], s[left + stride] += carried;
  }
  __syncthreads();
  out[blockIdx.x * 512 + t] = s[t], out[blockIdx.x * 512 + t + 256] = s[t + 256];
}

KERNEL bitonic(int* keys) {
  __shared__ int s[512];
  int t = threadIdx.x;
  s[t] = keys[THREAD];
  __syncthreads();
  for (int k = 2; k <= blockDim.x; k *= 2)
    for (int j = k / 2; j > 0; j /= 2) {
      int other = t ^ j;
      if (other > t && (s[t] > s[other]) == ((t & k) == 0)) {
        int kept = s[t];
        s[t] = s[other], s[other] = kept;
      }
      __syncthreads();
    }
  keys[THREAD] = s[t];
}

KERNEL radix_sort(unsigned* keys) {
  using Sort = cub::BlockRadixSort<unsigned, 128, 8>;
  __shared__ Sort::TempStorage storage;
  unsigned own[8];
  for (int i = 0; i < 8; i++) own[i] = keys[THREAD * 8 + i];
  Sort(storage).Sort(own);
  for (int i = 0; i < 8; i++) keys[THREAD * 8 + i] = own[i];
}

KERNEL insertion_sort(const int* in, int* medians, int count) {
  int sorted[32];
  for (int i = 0; i < count; i++) {
    int value = in[i * gridDim.x * blockDim.x + THREAD], j = i;
    for (; j > 0 && sorted[j - 1] > value; j--) sorted[j] = sorted[j - 1];
    sorted[j] = value;
  }
  medians[THREAD] = sorted[count / 2];
}

KERNEL binary_search(const int* sorted, const int* keys, int* places, int n) {
  int low = 0, high = n, key = keys[THREAD];
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < key) low = middle + 1;
    else high = middle;
  }
  places[THREAD] = low;
}

KERNEL hash_insert(const unsigned* keys, unsigned* table, unsigned size) {
  unsigned key = keys[THREAD], slot = key * 2654435761u % size;
  for (unsigned old; (old = atomicCAS(&table[slot], 0, key)) != 0 && old != key;) slot = (slot + 1) % size;
}

KERNEL compact(const int* in, int* out, int* count) {
  if (in[THREAD] % 3 == 0) out[atomicAdd(count, 1)] = in[THREAD];
}

KERNEL page_rank(const int* degrees, const int* edges, const float* ranks, float* next) {
  int node = THREAD;
  float sum = 0;
  for (int e = node * 32; e < node * 32 + degrees[node]; e++) sum += ranks[edges[e]] / degrees[edges[e]];
  next[node] = 0.15f + 0.85f * sum;
}

KERNEL kmeans(const float* points, const float* centres, int* nearest, int n, int clusters, int features) {
  float least = 1e30f;
  for (int c = 0; c < clusters; c++) {
    float distance = 0;
    for (int f = 0; f < features; f++) {
      float d = points[f * n + THREAD] - centres[c * features + f];
      distance += d * d;
    }
    if (distance < least) least = distance, nearest[THREAD] = c;
  }
}

KERNEL cheapest_path(const int* costs, int* out, int columns, int rows) {
  __shared__ int last[256];
  int t = threadIdx.x, best = 0;
  for (int row = 0; row < rows; row++) {
    last[t] = best;
    __syncthreads();
    best = costs[row * columns + THREAD] + min(last[t], min(last[max(t - 1, 0)], last[min(t + 1, 255)]));
    __syncthreads();
  }
  out[THREAD] = best;
}

KERNEL align(const unsigned char* a, const unsigned char* b, int* scores, int gap) {
  __shared__ int s[65][66];
  int t = threadIdx.x;
  s[0][t + 1] = s[t + 1][0] = -gap * (t + 1), s[0][0] = 0;
  for (int diagonal = 0; diagonal < 127; diagonal++) {
    __syncthreads();
    int j = diagonal - t;
    if (j >= 0 && j < 64)
      s[t + 1][j + 1] = max(s[t][j] + (a[THREAD] == b[blockIdx.x * 64 + j] ? 2 : -1), max(s[t][j + 1], s[t + 1][j]) - gap);
  }
  scores[THREAD] = s[t + 1][64];
}

KERNEL mix_bits(uint4* blocks, int rounds) {
  uint4 v = blocks[THREAD];
  auto turn = [](unsigned x, int by) { return x << by | x >> (32 - by); };
  for (int i = 0; i < rounds; i++) {
    v.x += v.y + i, v.w = turn(v.w ^ v.x, 16), v.z += v.w, v.y = turn(v.y ^ v.z, 12);
    v.x += (v.y & v.z) ^ (~v.y & v.w), v.w = turn(v.w ^ v.x, 8), v.z += v.w, v.y = turn(v.y ^ v.z, 7);
  }
  blocks[THREAD] = v;
}

KERNEL modular_power(const unsigned* bases, unsigned* out, unsigned exponent, unsigned long long modulus) {
  unsigned long long base = bases[THREAD], result = 1;
  for (; exponent > 0; exponent /= 2, base = base * base % modulus)
    if (exponent & 1) result = result * base % modulus;
  out[THREAD] = result;
}

KERNEL permute(const float* in, float* out, size_t rows, size_t columns, size_t n) {
  for (size_t i = THREAD; i < n; i += gridDim.x * blockDim.x)
    out[i] = in[i / (rows * columns) * rows * columns + i % rows * columns + i / rows % columns];
}

KERNEL collatz(int* steps) {
  int count = 0;
  for (unsigned long long n = THREAD + 1; n != 1; count++) n = n % 2 ? 3 * n + 1 : n / 2;
  steps[THREAD] = count;
}

KERNEL interpret(const unsigned char* code, int* out, int length) {
  int a = THREAD, b = 1;
  for (int i = 0; i < length; i++)
    switch (code[THREAD / 8 * length + i]) {
      case 0: a += b; break;
      case 1: b ^= a >> 3; break;
      case 2: a = a * 5 + 1; break;
      case 3: b = __popc(a) + b; break;
      case 4: a = a / (b & 15 | 1); break;
      default: b = max(a, b) - i;
    }
  out[THREAD] = a + b;
}
