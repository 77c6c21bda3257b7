// What fills are compared with.
#include <perf/elements.h>
#include <thrust/fill.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include <algorithm>

template <class T>
void stock_fill(T* first, size_t count, const T& value) {
  thrust::fill(stock(), first, first + count, value);
}

#define INSTANTIATE(...) template void stock_fill(__VA_ARGS__*, size_t, const __VA_ARGS__&);
FOR_EACH_ELEMENT(INSTANTIATE)

#if THRUST_EXT_HAS_CUDA
// `Index` is the narrowest type that will do, as a careful user would choose.
template <class T, class Index = unsigned>
__global__ void fill_one_each(byte* first, box shape, T value) {
  const Index element = blockIdx.x * blockDim.x + threadIdx.x;
  const Index row = element / static_cast<Index>(shape.columns);
  const Index plane = row / static_cast<Index>(shape.rows);
  if (plane < shape.planes) {
    byte* const start = first + plane * shape.plane_pitch_bytes +
                        row % static_cast<Index>(shape.rows) * shape.row_pitch_bytes;
    reinterpret_cast<T*>(start)[element % static_cast<Index>(shape.columns)] = value;
  }
}

template <class T>
void naive_fill(T* first, const box& shape, const T& value) {
  const auto blocks = static_cast<unsigned>((shape.planes * shape.rows * shape.columns + 255) / 256);
  fill_one_each<<<blocks, 256, 0, machine::stream()>>>(reinterpret_cast<byte*>(first), shape, value);
  machine::require(cudaGetLastError());
}
#else
template <class T>
void naive_fill(T* first, const box& shape, const T& value) {
  const auto fill_row = [=](size_t row) {
    byte* const start = reinterpret_cast<byte*>(first) + row / shape.rows * shape.plane_pitch_bytes +
                        row % shape.rows * shape.row_pitch_bytes;
    std::fill_n(reinterpret_cast<T*>(start), shape.columns, T(value));
  };
  thrust::for_each_n(stock(), thrust::counting_iterator<size_t>(0), shape.planes * shape.rows, fill_row);
}
#endif

template void naive_fill(byte*, const box&, const byte&);
template void naive_fill(rgb*, const box&, const rgb&);
template void naive_fill(float*, const box&, const float&);
template void naive_fill(point*, const box&, const point&);
