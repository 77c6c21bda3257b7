// expect: needs CCCL .Thrust. 3.0 or later
#include <thrust/version.h>
#undef THRUST_VERSION
#define THRUST_VERSION 200805
#include <thrust_ext/detail/config.h>
