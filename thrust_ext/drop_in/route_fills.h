// Routes Thrust's fill algorithms to thrust_ext.
#pragma once

#include <thrust_ext/algorithm/fills.h>
#include <thrust_ext/drop_in/route.h>

THRUST_EXT_ROUTE(fill)
THRUST_EXT_ROUTE(fill_n)
THRUST_EXT_ROUTE(uninitialized_fill)
THRUST_EXT_ROUTE(uninitialized_fill_n)
