gpulab_add_lab(transpose)
gpulab_add_peer(transpose cublas peers/cublas.cu LIBRARIES CUDA::cublas)
