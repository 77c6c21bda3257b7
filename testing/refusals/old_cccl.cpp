// expect: needs C..17 and a CCCL .Thrust. from 2.8 to 3.x
#include <thrust/version.h>
#undef THRUST_VERSION
#define THRUST_VERSION 200700
#include <thrust_ext/detail/config.h>
