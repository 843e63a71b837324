gpulab_add_lab(shuffle JOIN_FILES)
