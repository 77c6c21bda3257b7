// Cuts segmented ranges into pieces that each lie in one segment, and checks that they fit together.
#pragma once

#include <thrust_ext/distributed/segments.h>
#include <tuple>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Iterator>
struct subrange {
  Iterator first;
  Iterator last;
};

template <class T>
void check_range(const char* role, const segmented_iterator<T>& first, const segmented_iterator<T>& last) {
  if (first.table() == nullptr || first.table() != last.table()) {
    refuse("thrust_ext: the iterators of the %s are not of one range", role);
  }
  detail::check_bounds(role, first.index(), last.index(), first.table()->elements());
}

template <class T>
std::vector<segment<T>> pieces_of(const char* role, segmented_iterator<T> first,
                                  const segmented_iterator<T>& last) {
  detail::check_range(role, first, last);
  std::vector<segment<T>> pieces;
  for (; first != last; first += static_cast<std::ptrdiff_t>(pieces.back().size())) {
    pieces.push_back(first.piece(static_cast<size_t>(last - first)));
  }
  return pieces;
}

// Returns whether the place is new.
inline bool add_once(std::vector<place>& places, place where) {
  const bool is_new = std::find(places.begin(), places.end(), where) == places.end();
  places.insert(places.end(), is_new ? 1 : 0, where);
  return is_new;
}

// The same elements of each input of a call.
template <class... In>
struct input_piece {
  place where;
  size_t count;
  std::tuple<In*...> firsts;

  input_piece part(size_t begin, size_t length) const {
    return std::apply([&](In*... first) { return input_piece{where, length, {first + begin...}}; }, firsts);
  }
};

template <class In>
std::vector<input_piece<In>> input_pieces(const segmented_iterator<In>& first,
                                          const segmented_iterator<In>& last) {
  std::vector<input_piece<In>> pieces;
  for (const segment<In>& piece : detail::pieces_of("input", first, last)) {
    pieces.push_back({piece.place(), piece.size(), std::tuple<In*>(piece.data())});
  }
  return pieces;
}

inline void check_same_length(size_t first, size_t second) {
  if (first != second) {
    refuse("thrust_ext: the inputs differ in length: %llu and %llu elements", first, second);
  }
}

template <class A, class B>
std::vector<input_piece<A, B>> input_pieces(const segmented_iterator<A>& a,
                                            const segmented_iterator<A>& a_last,
                                            const subrange<segmented_iterator<B>>& b) {
  detail::check_same_length(static_cast<size_t>(a_last - a), static_cast<size_t>(b.last - b.first));
  const std::vector<segment<B>> seconds = detail::pieces_of("second input", b.first, b.last);
  std::vector<input_piece<A, B>> pieces;
  size_t done = 0;
  for (const segment<A>& first : detail::pieces_of("first input", a, a_last)) {
    const segment<B>& second = seconds[pieces.size()];
    if (first.size() != second.size() || first.place() != second.place()) {
      detail::refuse(
          "thrust_ext: the inputs are not distributed alike: their segments at element %llu differ in %s",
          done, first.size() != second.size() ? "size" : "place");
    }
    pieces.push_back({first.place(), first.size(), {first.data(), second.data()}});
    done += first.size();
  }
  return pieces;
}

// The bytes that a call writes. Pieces run in no order, so no result could be relied on where two overlap.
class written_bytes {
 public:
  template <class T>
  explicit written_bytes(const std::vector<segment<T>>& pieces) {
    for (const segment<T>& piece : pieces) {
      runs_.push_back({detail::address_of(piece.data()), detail::address_of(piece.data() + piece.size())});
    }
    std::sort(runs_.begin(), runs_.end(), [](extent a, extent b) { return a.begin < b.begin; });
    if (std::adjacent_find(runs_.begin(), runs_.end(), [](extent a, extent b) { return b.begin < a.end; }) !=
        runs_.end()) {
      throw std::invalid_argument("thrust_ext: segments of the output overlap each other");
    }
  }

  template <class In, class Out>
  void check_input(const In* first, const segment<Out>& results) const {
    const size_t begin = detail::address_of(first);
    if (begin == detail::address_of(results.data()) && sizeof(In) == sizeof(Out)) {
      return;
    }
    const auto next =
        std::partition_point(runs_.begin(), runs_.end(), [=](extent run) { return run.end <= begin; });
    if (next != runs_.end() && next->begin < detail::address_of(first + results.size())) {
      throw std::invalid_argument(
          "thrust_ext: the input and the output overlap without being the same elements");
    }
  }

 private:
  struct extent {
    size_t begin;
    size_t end;
  };

  std::vector<extent> runs_;
};

template <class T>
std::vector<segment<T>> output_pieces(const segmented_iterator<T>& first, const segmented_iterator<T>& last) {
  std::vector<segment<T>> pieces = detail::pieces_of("output", first, last);
  const written_bytes checked(pieces);
  return pieces;
}

// Piece `i` of the inputs is transformed into piece `i` of the output.
template <class Out, class... In>
struct matched_pieces {
  std::vector<input_piece<In...>> in;
  std::vector<segment<Out>> out;
  size_t count = 0;

  matched_pieces(const std::vector<input_piece<In...>>& inputs, segmented_iterator<Out> output) {
    for (const auto& whole : inputs) {
      count += whole.count;
    }
    if (count != 0) {
      detail::check_range("output", output, output + static_cast<std::ptrdiff_t>(count));
    }
    for (const auto& whole : inputs) {
      for (size_t done = 0; done < whole.count; done += out.back().size()) {
        out.push_back(output.piece(whole.count - done));
        in.push_back(whole.part(done, out.back().size()));
        output += static_cast<std::ptrdiff_t>(out.back().size());
      }
    }
    const written_bytes written(out);
    for (size_t i = 0; i < in.size(); ++i) {
      std::apply([&](In*... first) { (written.check_input(first, out[i]), ...); }, in[i].firsts);
    }
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
