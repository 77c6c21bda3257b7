// Chooses its system itself, which works only if nothing has loaded Thrust before this line.
#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_CPP
#include "program.cpp"
