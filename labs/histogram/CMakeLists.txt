gpulab_add_lab(histogram JOIN_FILES)
gpulab_add_peer(histogram cub peers/cub.cu EMULATED)
