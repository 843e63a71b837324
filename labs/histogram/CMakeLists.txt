gpulab_add_lab(histogram)
gpulab_add_peer(histogram cub peers/cub.cu)
