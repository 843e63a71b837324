gpulab_add_lab(reduction JOIN_VARIANTS)
gpulab_add_peer(reduction cub peers/cub.cu)
