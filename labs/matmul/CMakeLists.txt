gpulab_add_lab(matmul JOIN_VARIANTS)
gpulab_add_peer(matmul cublas peers/cublas.cu LIBRARIES CUDA::cublas)
