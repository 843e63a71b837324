gpulab_add_lab(matmul JOIN_FILES)
gpulab_add_peer(matmul cublas peers/cublas.cu LIBRARIES CUDA::cublas)
