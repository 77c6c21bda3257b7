// How ranks find out that they were not all given the same call.
#pragma once

#include <thrust_ext/mpi/communicator.h>

#include <array>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::mpi {

// Every call starts by comparing one list of the same length, so even different calls meet in it.
class agreement {
 public:
  enum class call : std::uint8_t { construct, fill, transform, reduce };

  explicit agreement(call made) { on("which call they make", static_cast<int>(made)); }

  template <class Number>
  agreement& on(const char* name, Number value) {
    names_.at(size_) = name;
    extremes_.at(2 * size_) = static_cast<long long>(value);
    extremes_.at(2 * size_ + 1) = ~static_cast<long long>(value);
    ++size_;
    return *this;
  }

  // Collective. Throws on every rank unless all gave the same numbers.
  void check(const communicator& comm) {
    comm.keep_largest(extremes_.data(), extremes_.size());
    for (size_t i = 0; i < size_; ++i) {
      if (const long long least = ~extremes_.at(2 * i + 1); least != extremes_.at(2 * i)) {
        throw std::invalid_argument(std::string("thrust_ext: ranks disagree on ") + names_.at(i) + ": from " +
                                    std::to_string(least) + " to " + std::to_string(extremes_.at(2 * i)));
      }
    }
  }

 private:
  static constexpr size_t capacity = 12;

  size_t size_ = 0;
  std::array<const char*, capacity> names_{};
  std::array<long long, 2 * capacity> extremes_{};
};

}  // namespace detail::mpi
THRUST_EXT_NAMESPACE_END
