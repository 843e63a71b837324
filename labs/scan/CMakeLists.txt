gpulab_add_lab(scan JOIN_VARIANTS)
gpulab_add_peer(scan cub peers/cub.cu)
