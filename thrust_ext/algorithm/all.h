// Every algorithm that thrust_ext serves.
#pragma once

// These come first: with the drop-in, each of them ends by loading the whole of its header below.
#include <thrust/fill.h>
#include <thrust/generate.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>
//
#include <thrust_ext/algorithm/conditional_transforms.h>
#include <thrust_ext/algorithm/copies.h>
#include <thrust_ext/algorithm/counts.h>
#include <thrust_ext/algorithm/differences.h>
#include <thrust_ext/algorithm/extremes.h>
#include <thrust_ext/algorithm/fills.h>
#include <thrust_ext/algorithm/gathers.h>
#include <thrust_ext/algorithm/generators.h>
#include <thrust_ext/algorithm/nested_fills.h>
#include <thrust_ext/algorithm/reductions.h>
#include <thrust_ext/algorithm/replacements.h>
#include <thrust_ext/algorithm/reversals.h>
#include <thrust_ext/algorithm/searches.h>
#include <thrust_ext/algorithm/swaps.h>
#include <thrust_ext/algorithm/tabulations.h>
#include <thrust_ext/algorithm/transforms.h>
#include <thrust_ext/algorithm/uninitialized_copies.h>
#include <thrust_ext/algorithm/visits.h>
