// CUB's common algorithms for a warp, a block and the whole device.
#pragma once

#include <gpulab_cub/block_arrange.h>
#include <gpulab_cub/block_combine.h>
#include <gpulab_cub/block_sort.h>
#include <gpulab_cub/device_combine.h>
#include <gpulab_cub/device_select.h>
#include <gpulab_cub/device_sort.h>
#include <gpulab_cub/utilities.h>
