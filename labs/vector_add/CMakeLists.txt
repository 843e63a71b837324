gpulab_add_lab(vector_add JOIN_FILES)
