// Stock's fill. On the host this file is built at -O3, where stock is at its best.
#include <perf/elements.h>
#include <thrust/fill.h>

template <class T>
void stock_fill(T* first, size_t count, const T& value) {
  thrust::fill(stock(), first, first + count, value);
}

#define INSTANTIATE(...) template void stock_fill(__VA_ARGS__*, size_t, const __VA_ARGS__&);
FOR_EACH_ELEMENT(INSTANTIATE)
