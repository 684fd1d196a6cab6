// C = A B for square row-major matrices whose size is a multiple of 16. Each thread makes one element of C.
// Compiled with: nvcc -ptx -arch=compute_80 -lineinfo matmul.cu
constexpr int TILE = 16;

// Every thread reads its whole row of A and column of B from global memory.
__global__ void matmul_naive(const float* a, const float* b, float* c, int size) {
  int row = blockIdx.y * TILE + threadIdx.y;
  int column = blockIdx.x * TILE + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < size; k++)
    sum += a[row * size + k] * b[k * size + column];
  c[row * size + column] = sum;
}

// The block copies a tile of each matrix into shared memory, where every element is used 16 times.
__global__ void matmul_tiled(const float* a, const float* b, float* c, int size) {
  __shared__ float tileA[TILE][TILE], tileB[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * TILE + y;
  int column = blockIdx.x * TILE + x;
  float sum = 0;
  for (int start = 0; start < size; start += TILE) {
    tileA[y][x] = a[row * size + start + x];
    tileB[y][x] = b[(start + y) * size + column];
    __syncthreads();
    for (int k = 0; k < TILE; k++)
      sum += tileA[y][k] * tileB[k][x];
    __syncthreads();
  }
  c[row * size + column] = sum;
}
