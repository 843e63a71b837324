gpulab_add_lab(scan JOIN_FILES)
gpulab_add_peer(scan cub peers/cub.cu EMULATED)
