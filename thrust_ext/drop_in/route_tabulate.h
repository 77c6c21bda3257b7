// Routes Thrust's tabulate, and so its sequence, to thrust_ext.
#pragma once

#include <thrust_ext/algorithm/tabulations.h>
#include <thrust_ext/drop_in/route.h>

THRUST_EXT_ROUTE(tabulate)
