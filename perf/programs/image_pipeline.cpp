// For each frame of an 8-bit video: grey, contrast stretch, blur, threshold, and motion since the last frame.
#include <thrust/count.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/functional.h>
#include <thrust/reduce.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>

#include <cmath>
#include <cstdint>

#include "program.h"

namespace video {

using std::uint8_t;
using image = thrust::device_vector<uint8_t>;

struct rgb {
  uint8_t red, green, blue;
};

// A bright square that drifts over a noisy background.
struct camera {
  int side;
  int frame;

  __host__ __device__ rgb operator()(std::ptrdiff_t index) const {
    const int pixel = static_cast<int>(index);
    const int x = pixel % side - frame * side / 200;
    const int y = pixel / side - side / 2;
    const unsigned light = x >= 0 && x < side / 4 && y >= 0 && y < side / 4 ? 170 : 40;
    const unsigned grain = noise(static_cast<unsigned>(frame), pixel);
    return {static_cast<uint8_t>(light + grain % 32), static_cast<uint8_t>(light + (grain >> 8U) % 32),
            static_cast<uint8_t>(light + (grain >> 16U) % 32)};
  }
};

struct to_grey {
  __host__ __device__ uint8_t operator()(const rgb& pixel) const {
    return static_cast<uint8_t>((77 * pixel.red + 150 * pixel.green + 29 * pixel.blue) >> 8);
  }
};

struct stretch {
  int darkest;
  float gain;

  __host__ __device__ uint8_t operator()(uint8_t level) const {
    return static_cast<uint8_t>(static_cast<float>(level - darkest) * gain);
  }
};

struct blur {
  const uint8_t* in;
  int side;

  __host__ __device__ uint8_t operator()(std::ptrdiff_t index) const {
    const int i = static_cast<int>(index);
    if (i < side || i >= side * (side - 1)) {
      return in[i];
    }
    return static_cast<uint8_t>((4 * in[i] + in[i - 1] + in[i + 1] + in[i - side] + in[i + side]) / 8);
  }
};

inline void run(int elements) {
  using thrust::placeholders::_1;
  using thrust::placeholders::_2;
  const int side = static_cast<int>(std::sqrt(elements));
  const int pixels = side * side;
  thrust::device_vector<rgb> colour(static_cast<size_t>(pixels));
  image grey(colour.size());
  image smooth(colour.size());
  image mask(colour.size());
  image last_mask(colour.size());
  image motion(colour.size());

  for (int frame = 0; frame < 100; ++frame) {
    thrust::tabulate(colour.begin(), colour.end(), camera{side, frame});
    thrust::transform(colour.begin(), colour.end(), grey.begin(), to_grey{});

    const auto range = thrust::minmax_element(grey.begin(), grey.end());
    const uint8_t darkest = *range.first;
    const uint8_t brightest = *range.second;
    thrust::transform(grey.begin(), grey.end(), grey.begin(),
                      stretch{darkest, 255 / static_cast<float>(brightest - darkest + 1)});
    thrust::tabulate(smooth.begin(), smooth.end(), blur{grey.data().get(), side});

    const auto mean = static_cast<int>(thrust::reduce(smooth.begin(), smooth.end(), 0LL) / pixels);
    thrust::transform(smooth.begin(), smooth.end(), mask.begin(), _1 > 3 * mean);
    thrust::transform(mask.begin(), mask.end(), last_mask.begin(), motion.begin(), _1 ^ _2);
    const std::ptrdiff_t moved = thrust::count(motion.begin(), motion.end(), 1);
    const std::ptrdiff_t top = (thrust::find(mask.begin(), mask.end(), 1) - mask.begin()) / side;
    std::printf("frame %d: mean %d, %td pixels moved, object from row %td\n", frame, mean, moved, top);
    mask.swap(last_mask);
  }
}

}  // namespace video

int main(int argc, char** argv) {
  return run_timed(argc, argv, video::run);
}
