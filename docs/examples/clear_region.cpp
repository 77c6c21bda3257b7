// Clears a region of an RGB image whose rows are padded.
#include <thrust/device_vector.h>
#include <thrust_ext/mdspan.h>

#include <algorithm>
#include <vector>

struct rgb {
  unsigned char red, green, blue;
};

int main() {
  // [example]
  const int height = 480, width = 640, row_pitch_bytes = 2048;
  thrust::device_vector<unsigned char> memory(height * row_pitch_bytes, 255);
  auto* pixels = reinterpret_cast<rgb*>(thrust::raw_pointer_cast(memory.data()));

  auto image = thrust_ext::pitched(pixels, {height, width}, {row_pitch_bytes, sizeof(rgb)});
  auto region = thrust_ext::subview(image, {100, 200}, {50, 80});
  thrust_ext::fill(thrust::device, region, rgb{0, 0, 0});
  // [/example]

  std::vector<unsigned char> result(memory.size());
  thrust::copy(memory.begin(), memory.end(), result.begin());
  return std::count(result.begin(), result.end(), 0) == 50 * 80 * 3 && result[100 * 2048 + 200 * 3] == 0 ? 0
                                                                                                         : 1;
}
