// What the microbenchmarks share. Each prints one line for each launch, starting with "> ".
#pragma once
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

inline void finish() {
  cudaError_t error = cudaDeviceSynchronize();
  if (error == cudaSuccess) error = cudaGetLastError();
  if (error != cudaSuccess) {
    fprintf(stderr, "%s\n", cudaGetErrorString(error));
    exit(1);
  }
}

template <class T>
T* zeros(size_t count) {
  T* memory;
  cudaMalloc(&memory, count * sizeof(T));
  cudaMemset(memory, 0, count * sizeof(T));
  return memory;
}

inline std::vector<unsigned> download(const unsigned* from, size_t count) {
  finish();
  std::vector<unsigned> values(count);
  cudaMemcpy(values.data(), from, count * sizeof(unsigned), cudaMemcpyDeviceToHost);
  return values;
}

inline void printSpread(const char* label, std::vector<unsigned> values) {
  double sum = 0;
  for (unsigned value : values) sum += value;
  printf(" | %s first %u %u %u mean %.0f percentiles", label, values[0], values[1], values[2], sum / values.size());
  std::sort(values.begin(), values.end());
  for (int percent : {0, 10, 25, 40, 50, 60, 75, 90, 95, 98, 100}) printf(" %u", values[(values.size() - 1) * percent / 100]);
}

__device__ inline unsigned now() {
  unsigned cycles;
  asm volatile("mov.u32 %0, %%clock;" : "=r"(cycles)::"memory");
  return cycles;
}

__device__ inline unsigned scramble(unsigned x) {
  x *= 0x9e3779b1u;
  x ^= x >> 15;
  x *= 0x85ebca6bu;
  return x ^ x >> 13;
}
