gpulab_add_lab(grid_sync JOIN_VARIANTS GPU_ONLY graph)
