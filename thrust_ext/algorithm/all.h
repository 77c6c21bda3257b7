// Every algorithm that thrust_ext serves.
#pragma once

// These come first: with the drop-in, each of them ends by loading the whole of a header below.
#include <thrust/binary_search.h>
#include <thrust/fill.h>
#include <thrust/merge.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
//
#include <thrust_ext/algorithm/bounds.h>
#include <thrust_ext/algorithm/elementwise.h>
#include <thrust_ext/algorithm/folds.h>
#include <thrust_ext/algorithm/merges.h>
#include <thrust_ext/algorithm/ordered.h>
#include <thrust_ext/algorithm/sorts.h>
