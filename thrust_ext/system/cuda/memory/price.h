// When memory that is slow to set up has been earned.
#pragma once

#include <thrust_ext/detail/arithmetic.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// A set-up that is slow is made only once calls have lost as much time without it.
class price {
 public:
  explicit price(size_t amount) : amount_(amount) {}

  // Returns whether the price has now been exceeded.
  bool pay(size_t lost) { return (paid_ += lost) > amount_; }
  // For one more of the same.
  void renew() { paid_ = 0; }
  // After a set-up that has failed.
  void raise() { *this = price(2 * amount_); }

 private:
  size_t amount_;
  size_t paid_ = 0;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
