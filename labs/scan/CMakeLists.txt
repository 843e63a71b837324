gpulab_add_lab(scan)
gpulab_add_peer(scan cub peers/cub.cu)
