gpulab_add_lab(tensor_matmul JOIN_FILES SM_90A)
gpulab_add_peer(tensor_matmul cublas peers/cublas.cu LIBRARIES CUDA::cublas)
