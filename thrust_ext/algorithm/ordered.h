// The algorithms in which an element's result or place depends on those before it.
#pragma once

#include <thrust_ext/algorithm/by_key.h>
#include <thrust_ext/algorithm/compactions.h>
#include <thrust_ext/algorithm/partitions.h>
#include <thrust_ext/algorithm/scans.h>
#include <thrust_ext/algorithm/uniques.h>
