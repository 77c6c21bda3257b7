// Every algorithm that thrust_ext serves.
#pragma once

// These come first: with the drop-in, each of them ends by loading the whole of a header below.
#include <thrust/fill.h>
#include <thrust/merge.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
//
#include <thrust_ext/algorithm/elementwise.h>
#include <thrust_ext/algorithm/fill.h>
#include <thrust_ext/algorithm/merge.h>
#include <thrust_ext/algorithm/reduce.h>
#include <thrust_ext/algorithm/scan.h>
#include <thrust_ext/algorithm/search.h>
#include <thrust_ext/algorithm/select.h>
#include <thrust_ext/algorithm/sort.h>
#include <thrust_ext/dispatch/overloads.h>
