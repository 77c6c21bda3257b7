#pragma once

#include <thrust_ext/detail/config.h>

THRUST_EXT_NAMESPACE_BEGIN

/// Where a segment's memory lives: on the host, or on one CUDA device.
class place {
 public:
  static constexpr place host() { return {true, -1}; }
  static constexpr place cuda(int number) { return {false, number}; }

  constexpr bool is_host() const { return is_host_; }

  /// The CUDA device's number, or -1 for the host.
  constexpr int device() const { return device_; }

  friend constexpr bool operator==(place a, place b) {
    return a.is_host_ == b.is_host_ && a.device_ == b.device_;
  }
  friend constexpr bool operator!=(place a, place b) { return !(a == b); }

 private:
  constexpr place(bool on_host, int number) : is_host_(on_host), device_(number) {}

  bool is_host_;
  int device_;
};

THRUST_EXT_NAMESPACE_END
