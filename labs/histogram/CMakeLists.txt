gpulab_add_lab(histogram JOIN_VARIANTS)
gpulab_add_peer(histogram cub peers/cub.cu)
