#pragma once

#include_next <thrust/system/cpp/detail/reduce.h>

#include <gpulab_thrust/reduce.h>
