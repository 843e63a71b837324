#pragma once

#include_next <thrust/system/cpp/execution_policy.h>

#include <gpulab_thrust/par.h>
