// The algorithms that write each element from the inputs at its index.
#pragma once

#include <thrust_ext/algorithm/copies.h>
#include <thrust_ext/algorithm/differences.h>
#include <thrust_ext/algorithm/fills.h>
#include <thrust_ext/algorithm/gathers.h>
#include <thrust_ext/algorithm/generators.h>
#include <thrust_ext/algorithm/replacements.h>
#include <thrust_ext/algorithm/swaps.h>
#include <thrust_ext/algorithm/transforms.h>
