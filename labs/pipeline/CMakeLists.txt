gpulab_add_lab(pipeline JOIN_VARIANTS GPU_ONLY graph)
