gpulab_add_lab(softmax JOIN_FILES)
