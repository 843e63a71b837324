# CUDA programs that use what compute capability 9.0 has. The tests also read their source and answers.
if(NOT TARGET gpulab_cublas)
    return()
endif()
gpulab_ship_directory(programs ${GPULAB_TEST_DIR}/hopper_programs COMPONENT tests EXCLUDE_FROM_ALL)
gpulab_add_tests(hopper SOURCES hopper_test.cpp)
gpulab_add_examples(hopper hopper_legal SOURCES programs/legal.cu FLAGS -arch=sm_90a --no-nvcc-check -lcublasLt
                    GPU_ARCHITECTURES 90a-real GPU_LIBRARIES CUDA::cublas CUDA::cublasLt CUDA::cuda_driver)
gpulab_add_examples(hopper hopper_faulty SOURCES programs/faulty.cu FLAGS -arch=sm_90a --no-nvcc-check)
gpulab_add_examples(hopper hopper_edges SOURCES programs/edges.cu FLAGS -arch=sm_90a --no-nvcc-check
                    GPU_ARCHITECTURES 90a-real GPU_LIBRARIES CUDA::cuda_driver)
