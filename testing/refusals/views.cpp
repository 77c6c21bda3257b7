// expect: layout must be layout_right, layout_left or layout_stride
// expect: accessor must be default_accessor
#include <thrust_ext/mdspan.h>

struct own_layout {
  template <class Extents>
  struct mapping : cuda::std::layout_right::mapping<Extents> {
    using layout_type = own_layout;
  };
};

struct own_accessor : cuda::std::default_accessor<int> {};

using extents = cuda::std::extents<int, 2>;

void fill_both(cuda::std::mdspan<int, extents, own_layout> first,
               cuda::std::mdspan<int, extents, cuda::std::layout_right, own_accessor> second) {
  thrust_ext::fill(thrust::host, first, 1);
  thrust_ext::fill(thrust::host, second, 1);
}
