// Dense algebra, stencils and simulation, as such kernels are usually first written.
#define KERNEL extern "C" __global__ void
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL saxpy_stride(const float* x, float* y, float a, int n) {
  for (int i = THREAD; i < n; i += gridDim.x * blockDim.x) y[i] += a * x[i];
}

KERNEL gemv_rows(const float* a, const float* x, float* y, int n) {
  float sum = 0;
  for (int j = 0; j < n; j++) sum += a[THREAD * n + j] * x[j];
  y[THREAD] = sum;
}

KERNEL gemv_columns(const float* a, const float* x, float* y, int rows, int columns) {
  int j = THREAD;
  for (int i = 0; i < rows; i++) y[j] += a[i * columns + j] * x[i];
}

KERNEL gemm_registers(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int n) {
  __shared__ float sa[16][64], sb[16][64];
  int t = threadIdx.x, x = t % 16, y = t / 16;
  float sum[4][4] = {};
  for (int k0 = 0; k0 < n; k0 += 16) {
    for (int i = t; i < 1024; i += 256) {
      sa[i % 16][i / 16] = a[(blockIdx.y * 64 + i / 16) * n + k0 + i % 16];
      sb[i / 64][i % 64] = b[(k0 + i / 64) * n + blockIdx.x * 64 + i % 64];
    }
    __syncthreads();
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) sum[i][j] += sa[k][y * 4 + i] * sb[k][x * 4 + j];
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) c[(blockIdx.y * 64 + y * 4 + i) * n + blockIdx.x * 64 + x * 4 + j] = sum[i][j];
}

KERNEL syrk_double(const double* a, double* c, int n) {
  int j = THREAD, i = blockIdx.y * blockDim.y + threadIdx.y;
  if (j > i) return;
  double sum = 0;
  for (int k = 0; k < n; k++) sum += a[k * n + i] * a[k * n + j];
  c[i * n + j] = sum;
}

KERNEL nbody(const float4* bodies, float4* forces, int n) {
  __shared__ float4 tile[128];
  float4 me = bodies[THREAD], force = {};
  for (int start = 0; start < n; start += 128) {
    tile[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < blockDim.x; j++) {
      float x = tile[j].x - me.x, y = tile[j].y - me.y, z = tile[j].z - me.z;
      float r = rsqrtf(x * x + y * y + z * z + 0.01f), s = tile[j].w * r * r * r;
      force.x += x * s, force.y += y * s, force.z += z * s;
    }
    __syncthreads();
  }
  forces[THREAD] = force;
}

KERNEL lennard_jones(const double* at, const int* neighbours, double* force, int n, int count) {
  int i = THREAD;
  double sum = 0;
  for (int k = 0; k < count; k++) {
    int j = neighbours[k * n + i];
    double x = at[3 * i] - at[3 * j], y = at[3 * i + 1] - at[3 * j + 1], z = at[3 * i + 2] - at[3 * j + 2];
    double r2 = x * x + y * y + z * z + 0.1;
    if (r2 < 1.5) {
      double inverse = 1 / r2, sixth = inverse * inverse * inverse;
      sum += sqrt(r2) * sixth * (sixth - 0.5);
    }
  }
  force[i] = sum;
}

__device__ float normal(float d) {
  float k = 1 / (1 + 0.2316419f * fabsf(d));
  float tail = 0.39894228f * expf(-0.5f * d * d) * k * (0.3193815f + k * (-0.3565638f + k * (1.781478f + k * (-1.821256f + k * 1.330274f))));
  return d > 0 ? 1 - tail : tail;
}

KERNEL options(const float* price, const float* strike, const float* years, float* call, float rate, float sigma) {
  float s = price[THREAD], x = strike[THREAD], t = years[THREAD];
  float d = (logf(s / x) + (rate + 0.5f * sigma * sigma) * t) / (sigma * sqrtf(t));
  call[THREAD] = s * normal(d) - x * expf(-rate * t) * normal(d - sigma * sqrtf(t));
}

KERNEL random_walk(float* out, int steps) {
  unsigned long long state = THREAD * 0x9e3779b97f4a7c15ull + 1;
  float x = 0;
  for (int i = 0; i < steps; i++) {
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    float u = ((state >> 40) + 1) / 16777217.f, v = ((state >> 16) & 0xffffff) / 16777216.f;
    x += sqrtf(-2 * logf(u)) * cosf(6.2831853f * v);
  }
  out[THREAD] = x;
}

KERNEL mandelbrot(int* out, int size, int limit) {
  int column = THREAD, row = blockIdx.y * blockDim.y + threadIdx.y, i = 0;
  float cx = 3.f * column / size - 2, cy = 3.f * row / size - 1.5f, x = 0, y = 0;
  for (; i < limit && x * x + y * y < 4; i++) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy, x = next;
  }
  out[row * size + column] = i;
}

KERNEL convolve(const float* in, const float* weights, float* out, int size, int radius) {
  int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int j = -radius; j <= radius; j++)
    for (int i = -radius; i <= radius; i++)
      if (x + i >= 0 && x + i < size && y + j >= 0 && y + j < size)
        sum += in[(y + j) * size + x + i] * weights[(j + radius) * (2 * radius + 1) + i + radius];
  out[y * size + x] = sum;
}

KERNEL sobel(const unsigned char* in, unsigned char* out, int size) {
  int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y;
  auto at = [&](int i, int j) { return in[min(max(y + j, 0), size - 1) * size + min(max(x + i, 0), size - 1)]; };
  int across = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
  int down = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
  out[y * size + x] = min(abs(across) + abs(down), 255);
}

KERNEL stencil3d(const double* in, double* out, int n, int depth) {
  int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return;
  for (int z = 1; z < depth - 1; z++) {
    int i = (z * n + y) * n + x;
    out[i] = 0.4 * in[i] + 0.1 * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]);
  }
}

KERNEL heat_tiles(const float* in, float* out, int size, int steps, float capacity) {
  __shared__ float tile[16][16];
  int x = threadIdx.x, y = threadIdx.y, i = (blockIdx.y * 16 + y) * size + THREAD;
  float value = in[i];
  for (int step = 0; step < steps; step++) {
    tile[y][x] = value;
    __syncthreads();
    if (x > 0 && y > 0 && x < 15 && y < 15)
      value += (tile[y - 1][x] + tile[y + 1][x] + tile[y][x - 1] + tile[y][x + 1] - 4.0 * value) / capacity;
    __syncthreads();
  }
  out[i] = value;
}

KERNEL lattice(const float* __restrict__ in, float* __restrict__ out, int size, float omega) {
  int i = THREAD, x = i % size, y = i / size;
  float f[9], mass = 0, u = 0, v = 0;
  for (int d = 0; d < 9; d++) {
    f[d] = in[(d * size + (y + size + 1 - d / 3) % size) * size + (x + size + 1 - d % 3) % size];
    mass += f[d], u += (d % 3 - 1) * f[d], v += (d / 3 - 1) * f[d];
  }
  u /= mass, v /= mass;
  for (int d = 0; d < 9; d++) {
    float along = (d % 3 - 1) * u + (d / 3 - 1) * v, weight = d == 4 ? 4 / 9.f : d % 2 ? 1 / 9.f : 1 / 36.f;
    out[d * size * size + i] = f[d] + omega * (weight * mass * (1 + 3 * along + 4.5f * along * along - 1.5f * (u * u + v * v)) - f[d]);
  }
}

KERNEL fft(float2* data) {
  __shared__ float2 s[512];
  int t = threadIdx.x;
  for (int i = t; i < 512; i += 256) s[__brev(i) >> 23] = data[blockIdx.x * 512 + i];
  for (int half = 1; half < 512; half *= 2) {
    __syncthreads();
    int k = t % half, i = t / half * 2 * half + k;
    float sine, cosine;
    __sincosf(-3.14159265f * k / half, &sine, &cosine);
    float2 a = s[i], b = s[i + half], w = {b.x * cosine - b.y * sine, b.x * sine + b.y * cosine};
    s[i] = {a.x + w.x, a.y + w.y}, s[i + half] = {a.x - w.x, a.y - w.y};
  }
  __syncthreads();
  for (int i = t; i < 512; i += 256) data[blockIdx.x * 512 + i] = s[i];
}

KERNEL lu_blocks(float* blocks) {
  __shared__ float s[32][33];
  int t = threadIdx.x;
  for (int i = 0; i < 32; i++) s[i][t] = blocks[blockIdx.x * 1024 + i * 32 + t] + (i == t ? 32 : 0);
  for (int k = 0; k < 31; k++) {
    __syncthreads();
    if (t <= k) continue;
    float factor = s[t][k] /= s[k][k];
    for (int j = k + 1; j < 32; j++) s[t][j] -= factor * s[k][j];
  }
  __syncthreads();
  for (int i = 0; i < 32; i++) blocks[blockIdx.x * 1024 + i * 32 + t] = s[i][t];
}

KERNEL pendulum(double* angles, int steps, double dt) {
  double angle = angles[THREAD], speed = 0;
  for (int i = 0; i < steps; i++) speed -= dt * sin(angle) * exp(-0.01 * i), angle += dt * speed;
  angles[THREAD] = angle;
}

__device__ float trace(const float4* spheres, int count, float3 from, float3 to, int depth) {
  float nearest = 1e9f;
  int hit = -1;
  for (int i = 0; i < count; i++) {
    float4 s = spheres[i];
    float x = s.x - from.x, y = s.y - from.y, z = s.z + 3 - from.z, along = x * to.x + y * to.y + z * to.z;
    float inside = along * along - x * x - y * y - z * z + 0.1f;
    if (inside > 0 && along - sqrtf(inside) > 0.01f && along - sqrtf(inside) < nearest) nearest = along - sqrtf(inside), hit = i;
  }
  if (hit < 0 || depth == 0) return to.y;
  float3 at = {from.x + nearest * to.x, from.y + nearest * to.y, from.z + nearest * to.z};
  return 0.3f * spheres[hit].w + 0.4f * trace(spheres, count, at, {to.y, to.x, -to.z}, depth - 1) +
         0.3f * trace(spheres, count, at, {to.z, to.y, to.x}, depth - 1);
}

KERNEL rays(const float4* spheres, float* image, int count) {
  float x = THREAD % 128 / 128.f - 0.5f, y = THREAD / 128 / 128.f - 0.5f, scale = rsqrtf(x * x + y * y + 1);
  image[THREAD] = trace(spheres, count, {}, {x * scale, y * scale, scale}, 2);
}
