// Element types and values for tests.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <random>
#include <vector>

using byte = unsigned char;
using byte_vector = std::vector<byte>;

template <size_t Size, size_t Alignment = 1>
struct alignas(Alignment) blob {
  byte bytes[Size];
};

inline constexpr byte guard_byte = 0xEE;

// Neighbouring bytes differ, so a pattern out of phase shows, and none is a guard byte.
template <class T>
T distinct_bytes(size_t seed = 0) {
  byte bytes[sizeof(T)];
  for (size_t i = 0; i < sizeof(T); ++i) {
    bytes[i] = static_cast<byte>(1 + (seed + i * 7) % 113);
  }
  T value;
  std::memcpy(static_cast<void*>(&value), bytes, sizeof(T));
  return value;
}

// Any floating-point type made of these bytes is an ordinary number.
inline byte_vector random_bytes(size_t count, std::mt19937& random) {
  byte_vector bytes(count);
  auto state = static_cast<std::uint32_t>(random());
  for (byte& each : bytes) {
    state = state * 1664525 + 1013904223;
    each = static_cast<byte>(0x30 + (state >> 24U) % 0x13);
  }
  return bytes;
}

// Writes `count` copies of `value` into a model of the memory.
template <class T>
void model_fill(byte_vector& model, size_t offset_bytes, size_t count, const T& value) {
  for (size_t i = 0; i < count; ++i) {
    std::memcpy(&model.at(offset_bytes + i * sizeof(T)), &value, sizeof(T));
  }
}

// Calls `check(T{})` for each type.
template <class... Types, class Check>
void for_each_type(Check check) {
  (check(Types{}), ...);
}
