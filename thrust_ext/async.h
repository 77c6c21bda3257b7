// Fills that return an event at once. The value is copied; the range must live until the work is over.
//
// CUDA work goes on a stream. Host work goes to TBB where either of Thrust's systems is TBB, and is
// otherwise done when the call returns.
//
//   thrust_ext::event done = thrust_ext::fill_async(v, 7);
//   done.wait();
#pragma once

#include <thrust_ext/async/fill_async.h>
#include <thrust_ext/fill.h>
#include <thrust_ext/mdspan.h>
