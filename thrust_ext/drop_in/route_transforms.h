// Routes Thrust's transform and generators to thrust_ext.
#pragma once

#include <thrust_ext/algorithm/transforms.h>
#include <thrust_ext/drop_in/route.h>

THRUST_EXT_ROUTE(transform)
THRUST_EXT_ROUTE(generate)
THRUST_EXT_ROUTE(generate_n)
THRUST_EXT_ROUTE(tabulate)
