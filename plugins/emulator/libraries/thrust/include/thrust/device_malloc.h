#pragma once

#include_next <thrust/device_malloc.h>

// The back end for a GPU brings this in, and programs rely on it.
#include <thrust/system_error.h>
