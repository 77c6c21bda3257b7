// Routes Thrust's transform to thrust_ext.
#pragma once

#include <thrust_ext/algorithm/transforms.h>
#include <thrust_ext/drop_in/route.h>

THRUST_EXT_ROUTE(transform)
