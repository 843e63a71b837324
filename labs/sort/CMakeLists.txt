gpulab_add_lab(sort JOIN_FILES)
gpulab_add_peer(sort cub peers/cub.cu EMULATED)
