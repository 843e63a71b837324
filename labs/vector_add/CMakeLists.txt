gpulab_add_lab(vector_add)
