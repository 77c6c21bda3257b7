// Uses the same inline functions of thrust_ext as wrapped_device.cu, in a file that cannot reach a GPU.
#include <thrust_ext/async.h>

void check_on_host(int device) {
  thrust_ext::detail::check_place(thrust_ext::place::cuda(device));
}
