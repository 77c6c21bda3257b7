// Routes Thrust's generate and generate_n to thrust_ext.
#pragma once

#include <thrust_ext/algorithm/generators.h>
#include <thrust_ext/drop_in/route.h>

THRUST_EXT_ROUTE(generate)
THRUST_EXT_ROUTE(generate_n)
