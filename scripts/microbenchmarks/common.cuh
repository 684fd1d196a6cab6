// What the microbenchmarks share. Each prints one line for each launch, starting with "> ".
#pragma once
#include "../../resources/microbenchmarks/common.cuh"

inline void printSpread(const char* label, std::vector<unsigned> values) {
  double sum = 0;
  for (unsigned value : values) sum += value;
  printf(" | %s first %u %u %u mean %.0f percentiles", label, values[0], values[1], values[2], sum / values.size());
  std::sort(values.begin(), values.end());
  for (int percent : {0, 10, 25, 40, 50, 60, 75, 90, 95, 98, 100}) printf(" %u", values[(values.size() - 1) * percent / 100]);
}
