gpulab_add_lab(convolution)
