gpulab_add_lab(grid_sync JOIN_FILES)
