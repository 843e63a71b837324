gpulab_add_lab(pipeline JOIN_FILES)
