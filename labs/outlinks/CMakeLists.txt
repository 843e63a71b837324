gpulab_add_lab(outlinks JOIN_FILES)
gpulab_add_peer(outlinks cublas peers/cublas.cu LIBRARIES CUDA::cublas)
gpulab_add_fuzzer(graph SOURCES tests/fuzz/graph_fuzzer.cpp LIBRARIES outlinks_lab)
