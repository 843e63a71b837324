gpulab_add_lab(attention JOIN_FILES SM_90A)
