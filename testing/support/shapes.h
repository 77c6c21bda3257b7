// Random strided shapes, and the naive index loop that views are tested against.
#pragma once

#include <testing/support/elements.h>

#include <algorithm>
#include <array>
#include <numeric>

template <size_t Rank>
using indices = std::array<size_t, Rank>;

// One dimension may be long. Some are 1, and now and then one is 0.
template <size_t Rank>
indices<Rank> random_extents(std::mt19937& random) {
  indices<Rank> extents{};
  for (size_t& extent : extents) {
    extent = 1 + random() % (Rank <= 3 ? 7 : 3);
  }
  if constexpr (Rank != 0) {
    extents[Rank - 1] = random() % 16 == 0 ? 0 : 1 + random() % (Rank <= 3 && random() % 2 == 0 ? 3000 : 40);
  }
  return extents;
}

template <size_t Rank>
struct placed_shape {
  indices<Rank> extents;
  indices<Rank> pitch_bytes{};
  size_t offset_bytes;
  size_t end_bytes;  // Just past the last element.

  // Nests the dimensions in a random order, or in row-major order, with random padding.
  template <class T>
  placed_shape(const indices<Rank>& wanted, T /*element*/, std::mt19937& random)
      : extents(wanted), offset_bytes(random() % 70 * alignof(T)) {
    indices<Rank> order{};
    std::iota(order.rbegin(), order.rend(), 0);
    if (random() % 4 == 0) {
      std::shuffle(order.begin(), order.end(), random);
    }
    size_t span_bytes = sizeof(T);
    for (const size_t d : order) {
      const bool is_padded = random() % 6 < (span_bytes == sizeof(T) ? 1U : 4U);
      pitch_bytes[d] = span_bytes + (is_padded ? random() % 40 * alignof(T) : 0);
      span_bytes += (std::max<size_t>(extents[d], 1) - 1) * pitch_bytes[d];
    }
    end_bytes = offset_bytes + span_bytes;
  }

  size_t elements() const {
    return std::accumulate(extents.begin(), extents.end(), size_t{1}, std::multiplies<>{});
  }

  size_t offset_of(size_t element) const {
    size_t offset = offset_bytes;
    for (size_t d = 0; d != Rank; element /= extents[d++]) {
      offset += element % extents[d] * pitch_bytes[d];
    }
    return offset;
  }

  // Guard bytes, with `value_of(element)` in each element.
  template <class ValueOf>
  byte_vector model(size_t bytes, ValueOf value_of) const {
    byte_vector memory(bytes, guard_byte);
    for (size_t element = 0, count = elements(); element < count; ++element) {
      model_fill(memory, offset_of(element), 1, value_of(element));
    }
    return memory;
  }

  template <class T>
  T element_in(const byte_vector& memory, size_t element) const {
    T value;
    std::memcpy(&value, &memory[offset_of(element)], sizeof(T));
    return value;
  }
};
