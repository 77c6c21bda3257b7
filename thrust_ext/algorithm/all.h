// Every algorithm that thrust_ext serves.
#pragma once

#include <thrust_ext/algorithm/fills.h>
#include <thrust_ext/algorithm/transforms.h>
