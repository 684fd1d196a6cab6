// L2 and DRAM: the spread of single latencies, the slowest of many, stores, gathers, and bandwidth by SM count.
#include "common.cuh"

constexpr size_t BUFFER_WORDS = 32 << 20;
constexpr int MAX_STEPS = 2048;

// Times each load of a dependent chain.
__device__ void timedWalk(unsigned* times, const unsigned* data, int strideWords, int steps) {
  __shared__ unsigned kept[MAX_STEPS];
  __shared__ volatile unsigned sink;
  unsigned zero = 0;
#pragma unroll 1
  for (int i = 0; i < steps; i++) {
    const unsigned* address = data + size_t(i) * strideWords + zero;
    unsigned start = now();
    zero = __ldcg(address);
    sink = zero;
    kept[i] = now() - start;
  }
  for (int i = 0; i < steps; i++) times[i] = kept[i];
}

// The first lap comes from DRAM and the second from L2.
__global__ void twoLaps(unsigned* times, const unsigned* data, int strideWords, int steps) {
  timedWalk(times, data, strideWords, steps);
  timedWalk(times + steps, data, strideWords, steps);
}

// Block 0 brings lines into L2; the other blocks wait, then each reads its own share of them.
__global__ void afterAnother(unsigned* times, const unsigned* data, int steps) {
  if (blockIdx.x == 0) {
    unsigned sum = 0;
    for (int i = threadIdx.x; i < steps * gridDim.x; i += blockDim.x) sum += __ldcg(data + i * 32);
    if (sum) times[0] = sum;
  }
  for (unsigned start = now(); now() - start < 200000;) {}
  if (threadIdx.x == 0) timedWalk(times + blockIdx.x * steps, data + blockIdx.x * steps * 32, 32, steps);
}

// Each round, a block loads fresh rows of `rowLanes` elements and waits for the slowest. `sharers` blocks read the same.
template <class T>
__global__ void rounds(unsigned* out, const char* data, int rowLanes, int rowStride, int sharers, int count) {
  int rows = blockDim.x / rowLanes, groups = gridDim.x / sharers;
  const char* mine = data + size_t(blockIdx.x / sharers * rows + threadIdx.x / rowLanes) * rowStride + threadIdx.x % rowLanes * sizeof(T);
  size_t step = size_t(groups) * rows * rowStride;
  unsigned sum = 0;
#pragma unroll 1
  for (int round = 0; round < count; round++, mine += step) {
    T value = *(const T*)(mine + sum);
    for (unsigned word = 0; word < sizeof(T) / 4; word++) sum += ((unsigned*)&value)[word];
    sum = __syncthreads_or(sum);
  }
  if (sum) *out = sum;
}

// Each lane stores 4 bytes, in groups of `groupLanes` adjacent ones that lie `stride` words apart, within `words`.
__global__ void scatter(unsigned* data, int groupLanes, int stride, unsigned words, int count) {
  unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
#pragma unroll 4
  for (int i = 0; i < count; i++) {
    unsigned group = (i * gridDim.x * blockDim.x + thread) >> (__ffs(groupLanes) - 1);
    data[(group * stride & (words - 1)) + (thread & (groupLanes - 1))] = 0;
  }
}

// Each group of lanes loads from a random place within `words`, past L1.
__global__ void gather(unsigned* out, const unsigned* data, int groupLanes, unsigned words, int count) {
  unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
#pragma unroll 8
  for (int i = 0; i < count; i++) {
    sum += __ldcg(data + (scramble(thread / groupLanes * 1021 + i) * groupLanes & (words - 1)) + thread % groupLanes);
  }
  if (sum) *out = sum;
}

// Each block reads its own `kilobytes`, `laps` times.
__global__ void __launch_bounds__(1024, 1) stream(unsigned* out, const uint4* data, int kilobytes, int laps) {
  unsigned sum = 0;
  for (int lap = 0; lap < laps; lap++) {
#pragma unroll 1
    for (int at = threadIdx.x ^ lap % 4 * 8; at < kilobytes * 64; at += 8192) {
      uint4 values[8];
      for (int i = 0; i < 8; i++) values[i] = __ldcg(data + size_t(blockIdx.x) * kilobytes * 64 + at + i * 1024);
      __syncwarp();
      for (uint4 value : values) sum += value.x + value.y + value.z + value.w;
    }
  }
  if (sum) *out = sum;
}

// One load and, if asked, a dependent store for each thread: the shortest kernel that touches memory.
__global__ void touch(unsigned* to, const unsigned* from, bool store) {
  unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, value = from[thread];
  if (store || value) to[thread] = value;
}

int main() {
  unsigned *data = zeros<unsigned>(BUFFER_WORDS), *out = zeros<unsigned>(1 << 20);
  for (int stride : {32, 64, 128, 1536, 4224, 32896, 2 << 20}) {
    int steps = std::min<size_t>(MAX_STEPS, BUFFER_WORDS * 4 / stride);
    twoLaps<<<1, 1>>>(out, data, stride / 4, steps);
    auto times = download(out, 2 * steps);
    printf("> latency, stride %d", stride);
    printSpread("DRAM", {times.begin(), times.begin() + steps});
    printSpread("L2", {times.begin() + steps, times.end()});
    printf("\n");
  }
  afterAnother<<<24, 256>>>(out, data, 256);
  auto times = download(out, 24 * 256);
  printf("> latency of lines that another SM fetched");
  printSpread("all", times);
  for (int block = 0; block < 6; block++) printSpread("block", {times.begin() + block * 256, times.begin() + block * 256 + 256});
  printf("\n");

  struct Rounds { int blocks, threads, bytes, rowLanes, rowStride, sharers; };
  for (Rounds r : std::vector<Rounds>{
           {1, 32, 4, 32, 128, 1},    {1, 32, 4, 8, 128, 1},       {1, 32, 4, 1, 128, 1},      {1, 32, 4, 1, 1664, 1},
           {1, 32, 4, 1, 4096, 1},    {1, 256, 4, 32, 128, 1},     {1, 256, 4, 32, 1664, 1},   {1, 256, 4, 1, 1664, 1},
           {132, 32, 4, 32, 128, 1},  {132, 32, 4, 32, 1664, 1},   {132, 32, 4, 32, 128, 2},   {132, 32, 4, 32, 128, 12},
           {132, 32, 4, 32, 128, 132}, {132, 256, 4, 32, 128, 1},  {132, 256, 4, 32, 1664, 1}, {132, 256, 4, 32, 128, 12},
           {132, 256, 4, 32, 128, 132}, {132, 256, 4, 8, 1664, 12}, {132, 256, 4, 8, 1664, 132}, {132, 256, 16, 32, 512, 1},
           {132, 256, 16, 32, 512, 12}, {132, 256, 16, 32, 512, 132}, {132, 256, 16, 4, 1664, 12}, {132, 256, 16, 4, 2048, 12}}) {
    (r.bytes == 4 ? rounds<unsigned> : rounds<uint4>)<<<r.blocks, r.threads>>>(out, (char*)data, r.rowLanes, r.rowStride, r.sharers, 48);
    finish();
    printf("> 48 rounds: %d blocks of %d, %d B a lane, rows of %d lanes %d B apart, %d sharers\n", r.blocks, r.threads, r.bytes, r.rowLanes, r.rowStride, r.sharers);
  }

  struct Scatter { int blocks, groupLanes, stride, megabytes, count; };
  for (Scatter s : std::vector<Scatter>{{528, 32, 32, 16, 24}, {528, 32, 32, 1, 24}, {528, 16, 32, 4, 24}, {528, 8, 32, 4, 24},
                                        {528, 4, 32, 4, 8},    {528, 1, 8, 4, 8},    {528, 1, 32, 4, 8},  {528, 1, 1056, 4, 8},
                                        {528, 1, 32, 16, 1},   {132, 1, 32, 16, 1},  {16, 1, 32, 4, 64},  {16, 32, 32, 4, 512},
                                        {1, 32, 32, 4, 512},   {1, 1, 32, 4, 64},    {1, 8, 32, 4, 256}}) {
    scatter<<<s.blocks, 256>>>(data, s.groupLanes, s.stride, s.megabytes << 18, s.count);
    finish();
    printf("> scatter: %d blocks of 256, %d stores each, groups of %d lanes %d B apart in %d MB\n", s.blocks, s.count, s.groupLanes, s.stride * 4, s.megabytes);
  }

  struct Gather { int blocks, groupLanes, megabytes, count; };
  for (Gather g : std::vector<Gather>{{1, 1, 1, 256}, {528, 1, 4, 64}, {528, 8, 4, 256}, {528, 1, 128, 4}, {528, 16, 128, 32}, {528, 32, 128, 32}}) {
    gather<<<g.blocks, 256>>>(out, data, g.groupLanes, g.megabytes << 18, g.count);
    finish();
    printf("> gather: %d blocks of 256, %d loads each, groups of %d lanes in %d MB\n", g.blocks, g.count, g.groupLanes, g.megabytes);
  }

  struct Stream { int blocks, kilobytes, laps; };
  for (Stream s : std::vector<Stream>{{1, 2048, 1}, {1, 128, 16}, {16, 128, 16}, {66, 128, 16}, {132, 128, 1}, {132, 128, 16}, {2, 128, 16}, {32, 128, 16}, {132, 896, 1}}) {
    stream<<<s.blocks, 1024>>>(out, (uint4*)data, s.kilobytes, s.laps);
    finish();
    printf("> stream: %d blocks of 1024, %d KB each, %d laps\n", s.blocks, s.kilobytes, s.laps);
  }

  for (int blocks : {1, 132, 1056, 4096}) {
    for (bool store : {false, true}) {
      touch<<<blocks, 256>>>(out, data, store);
      finish();
      printf("> touch: %d blocks of 256, store %d\n", blocks, store);
    }
  }
}
