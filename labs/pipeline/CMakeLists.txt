gpulab_add_lab(pipeline JOIN_FILES GPU_ONLY graph)
