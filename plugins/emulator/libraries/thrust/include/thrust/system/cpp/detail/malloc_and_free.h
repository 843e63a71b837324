#pragma once

#include_next <thrust/system/cpp/detail/malloc_and_free.h>

#include <gpulab_thrust/allocation.h>
