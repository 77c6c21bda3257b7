// The algorithms that return one value or place.
#pragma once

#include <thrust_ext/algorithm/counts.h>
#include <thrust_ext/algorithm/extremes.h>
#include <thrust_ext/algorithm/reductions.h>
#include <thrust_ext/algorithm/searches.h>
