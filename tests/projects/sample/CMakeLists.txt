# An ordinary project, which knows nothing of gpulab.
cmake_minimum_required(VERSION 3.18)
project(sample LANGUAGES CXX)
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
enable_testing()

add_library(device_functions STATIC twice.cu)
set_target_properties(device_functions PROPERTIES CUDA_SEPARABLE_COMPILATION ON POSITION_INDEPENDENT_CODE ON)

add_library(kernels SHARED scale.cu)
set_target_properties(kernels PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES "75;80-real")
target_link_libraries(kernels PRIVATE device_functions)

add_executable(scale_test scale_test.cpp)
target_link_libraries(scale_test PRIVATE kernels CUDA::cudart CUDA::cublas)
add_test(NAME right COMMAND scale_test)
add_test(NAME overrun COMMAND scale_test overrun)
