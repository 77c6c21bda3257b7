// Pitched views and batches.
#include <perf/elements.h>
#include <perf/harness.h>
#include <thrust/for_each.h>
#include <thrust/transform.h>
#include <thrust_ext/batch.h>
#include <thrust_ext/mdspan.h>

namespace {

template <class T>
auto view_of(T* buffer, const box& shape) {
  return thrust_ext::pitched(thrust_ext::detail::offset_by(buffer, shape.offset_bytes),
                             {shape.planes, shape.rows, shape.columns},
                             {shape.plane_pitch_bytes, shape.row_pitch_bytes, sizeof(T)});
}

// As many rows as the buffer holds.
template <class T>
box rows_of(size_t row_bytes, size_t pitch_bytes) {
  const size_t rows = machine::large_bytes() / pitch_bytes;
  return {0, 1, rows, row_bytes / sizeof(T), rows * pitch_bytes, pitch_bytes};
}

#if THRUST_EXT_HAS_CUDA
contender pitched_memset(const box& shape, size_t element_bytes) {
  byte* const first = output_buffer() + shape.offset_bytes;
  box bytes = shape;
  bytes.columns *= element_bytes;
  return {
      "memset",
      [=] {
        const cudaPitchedPtr target{first, bytes.row_pitch_bytes, bytes.columns,
                                    bytes.plane_pitch_bytes / bytes.row_pitch_bytes};
        machine::require(
            bytes.planes == 1
                ? cudaMemset2DAsync(first, target.pitch, 7, bytes.columns, bytes.rows, machine::stream())
                : cudaMemset3DAsync(target, 7, {bytes.columns, bytes.rows, bytes.planes}, machine::stream()));
      },
      [=] { naive_fill(first, bytes, byte{7}); }};
}
#endif

template <class T>
void add_view_fill(const std::string& name, const box& shape, bool has_long_rows = false) {
  T* const buffer = reinterpret_cast<T*>(output_buffer());
  const auto view = view_of(buffer, shape);
  const T value = distinct_bytes<T>();
  const size_t count = shape.planes * shape.rows * shape.columns;
  row job{"view fill/" + element_name<T>() + "/" + name,
          count * sizeof(T),
          std::max(machine::large_bytes(), shape.offset_bytes + (shape.planes - 1) * shape.plane_pitch_bytes +
                                               shape.rows * shape.row_pitch_bytes),
          {{"thrust_ext", [=] { thrust_ext::fill(ours(), view, value); }},
           {"naive", [=] { naive_fill(view.data_handle(), shape, value); }}}};
#if THRUST_EXT_HAS_CUDA
  job.contenders.push_back(pitched_memset(shape, sizeof(T)));
  if (has_long_rows) {
    job.contenders.push_back(memset_baseline(machine::large_bytes()));
  }
#else
  if (has_long_rows) {
    job.contenders.push_back({"flat", [=] { thrust::fill_n(ours(), buffer, count, value); },
                              [=] { stock_fill(buffer, count, value); }});
  }
#endif
  add_row(job);
}

template <class T>
void add_row_fills() {
  add_view_fill<T>("rows 16000 of 16384", rows_of<T>(16'000, 16'384), true);
  add_view_fill<T>("rows 1921 of 2048", rows_of<T>(1921, 2048));
  add_view_fill<T>("rows 100 of 512", rows_of<T>(100, 512));
  add_view_fill<T>("rows 64 of 128", rows_of<T>(64, 128));
}

template <class T>
void add_grid_fills() {
  constexpr size_t side = 512;
  constexpr size_t row_bytes = side * sizeof(T);
  constexpr size_t plane_bytes = side * row_bytes;
  if (side * plane_bytes > machine::largest_bytes()) {
    return;
  }
  const auto add = [&](const std::string& name, size_t z, size_t y, size_t x, size_t planes, size_t rows,
                       size_t columns) {
    add_view_fill<T>("512³ " + name, {z * plane_bytes + y * row_bytes + x * sizeof(T), planes, rows, columns,
                                      plane_bytes, row_bytes});
  };
  add("interior", 1, 1, 1, side - 2, side - 2, side - 2);
  for (const size_t at : {size_t{0}, side - 1}) {
    add("face z=" + std::to_string(at), at, 0, 0, 1, side, side);
    add("face y=" + std::to_string(at), 0, at, 0, side, 1, side);
    add("face x=" + std::to_string(at), 0, 0, at, side, side, 1);
  }
}

template <class T>
struct light_work {
  HOST_DEVICE T operator()(T in) const {
    if constexpr (std::is_arithmetic_v<T>) {
      return static_cast<T>(in + 1);
    } else {
      return {{in.members[2], in.members[0], in.members[1]}};
    }
  }
};

// The rival is the flat transform of as many elements. Stock's, row by row, checks the result.
template <class T>
void add_view_transform(const std::string& name, size_t input_pitch_bytes) {
  const box to = rows_of<T>(16'000, 16'384);
  box from = to;
  from.row_pitch_bytes = input_pitch_bytes;
  const auto in = view_of(reinterpret_cast<const T*>(input_buffer(0)), from);
  const auto out = view_of(reinterpret_cast<T*>(output_buffer()), to);
  const size_t count = to.rows * to.columns;
  const light_work<T> op;
  add_row({"view transform/" + element_name<T>() + "/" + name,
           2 * count * sizeof(T),
           machine::large_bytes(),
           {{"thrust_ext", [=] { thrust_ext::transform(ours(), in, out, op); },
             [=] { thrust_ext::transform(stock(), in, out, op); }},
            {"flat", [=] {
               thrust::transform(ours(), in.data_handle(), in.data_handle() + count, out.data_handle(), op);
             }}}});
}

void add_batch(const std::string& name, const std::vector<size_t>& span_bytes, bool is_large) {
  std::vector<::cuda::std::span<byte>> spans;
  size_t bytes = 0;
  byte* next = output_buffer();
  for (const size_t size : span_bytes) {
    spans.emplace_back(next, size);
    bytes += size;
    next += size + 16;
  }
  const auto one_by_one = [=] {
#if THRUST_EXT_HAS_CUDA
    for (const auto& span : spans) {
      machine::set_bytes(span.data(), span.size(), 7);
    }
#else
    thrust::for_each(stock(), spans.begin(), spans.end(),
                     [](const auto& span) { std::memset(span.data(), 7, span.size()); });
#endif
  };
  row job{"batch/" + name,
          bytes,
          static_cast<size_t>(next - output_buffer()),
          {{"thrust_ext", [=] { thrust_ext::fill_batch(ours(), spans, 7); }},
           {"memset", one_by_one},
           {"each", [=, values = std::vector<byte>(spans.size(), 7)] {
              thrust_ext::fill_batch_each(ours(), spans, values);
            }}}};
  if (is_large) {
    job.contenders.push_back(memset_baseline(machine::large_bytes()));
  }
  add_row(job);
}

}  // namespace

void add_rows() {
  add_row_fills<byte>();
  add_row_fills<rgb>();
  add_row_fills<float>();
  add_row_fills<point>();
  add_grid_fills<byte>();
  add_grid_fills<rgb>();
  add_grid_fills<float>();
  add_grid_fills<point>();

  add_view_transform<byte>("rows 16000 of 16384", 16'384);
  add_view_transform<byte>("the same, from 16001", 16'001);
  add_view_transform<rgb>("rows 16000 of 16384", 16'384);
  add_view_transform<float>("rows 16000 of 16384", 16'384);
  add_view_transform<point>("rows 16000 of 16384", 16'384);

  add_batch("1000 spans/16 KiB each", std::vector<size_t>(1000, 16 * kib), false);
  std::vector<size_t> skewed(1001, 8);
  skewed[500] = machine::large_bytes();
  add_batch("1000 tiny spans and one/" + size_name(machine::large_bytes()), skewed, true);
}
