gpulab_add_lab(transpose JOIN_FILES)
gpulab_add_peer(transpose cublas peers/cublas.cu LIBRARIES CUDA::cublas)
