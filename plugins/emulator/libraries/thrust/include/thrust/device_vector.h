#pragma once

#include_next <thrust/device_vector.h>

// The back end for a GPU brings these in, and programs rely on it.
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/swap.h>
#include <thrust/system/cuda/error.h>
#include <thrust/system_error.h>
