#pragma once

#include_next <thrust/system/cpp/memory_resource.h>

#include <gpulab_thrust/memory.h>
