// The version of thrust_ext, in the form of THRUST_VERSION:
//
//   #if THRUST_EXT_VERSION >= 400  // 0.4.0
#pragma once

// CMakeLists.txt reads the version from here.
#define THRUST_EXT_VERSION_MAJOR 0
#define THRUST_EXT_VERSION_MINOR 4
#define THRUST_EXT_VERSION_PATCH 0

#define THRUST_EXT_VERSION \
  (THRUST_EXT_VERSION_MAJOR * 100000 + THRUST_EXT_VERSION_MINOR * 100 + THRUST_EXT_VERSION_PATCH)
