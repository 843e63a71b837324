gpulab_add_lab(matmul)
gpulab_add_peer(matmul cublas peers/cublas.cu LIBRARIES CUDA::cublas)
