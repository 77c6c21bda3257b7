// The element types of the benchmark, by size.
#pragma once

#include <perf/machine.h>

#include <cstring>

template <class Member, size_t Count, size_t Alignment = alignof(Member)>
struct alignas(Alignment) record {
  Member members[Count];
};

using rgb = record<byte, 3>;
using point = record<float, 3>;

// A list, and not a template, because rival_fills.cpp instantiates stock's fill for each.
// clang-format off
#define FOR_EACH_ELEMENT(APPLY)                                                                            \
  APPLY(byte) APPLY(std::uint16_t) APPLY(rgb) APPLY(float) APPLY(record<byte, 7>) APPLY(double)            \
  APPLY(point) APPLY(record<float, 4, 16>) APPLY(record<double, 3>) APPLY(record<double, 8>)               \
  APPLY(record<int, 25>) APPLY(record<byte, 511>) APPLY(record<double, 64>) APPLY(record<double, 512, 16>)
// clang-format on

template <class T>
T distinct_bytes() {
  byte bytes[sizeof(T)];
  for (size_t i = 0; i < sizeof(T); ++i) {
    bytes[i] = static_cast<byte>(65 + i % 59);
  }
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

template <class T>
void stock_fill(T* first, size_t count, const T& value);

// A box of rows that are contiguous. Sizes are from the outermost dimension in.
struct box {
  size_t offset_bytes, planes, rows, columns, plane_pitch_bytes, row_pitch_bytes;
};

// What a user would write by hand: a loop for each row on the host's threads, and one element a thread on
// CUDA.
template <class T>
void naive_fill(T* first, const box& shape, const T& value);
