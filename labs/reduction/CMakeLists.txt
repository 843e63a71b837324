gpulab_add_lab(reduction)
gpulab_add_peer(reduction cub peers/cub.cu)
