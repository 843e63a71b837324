gpulab_add_lab(reduction JOIN_FILES)
gpulab_add_peer(reduction cub peers/cub.cu EMULATED)
