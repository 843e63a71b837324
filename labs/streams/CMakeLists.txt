gpulab_add_lab(streams JOIN_FILES)
gpulab_add_peer(streams bare_copies peers/bare_copies.cu EMULATED)
