gpulab_add_lab(matmul JOIN_FILES SM_90A)
gpulab_add_peer(matmul cublas peers/cublas.cu LIBRARIES CUDA::cublas)

if(TARGET matmul_tests)
    add_subdirectory(tests/hard_products)
    add_dependencies(matmul_tests hard_products_plugins)
endif()
