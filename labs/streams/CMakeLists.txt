gpulab_add_lab(streams)
gpulab_add_peer(streams bare_copies peers/bare_copies.cu)
