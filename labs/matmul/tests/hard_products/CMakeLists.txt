# A lab for the tests alone, so it is kept away from the real plugins.
set(GPULAB_PLUGIN_DIR ${GPULAB_TEST_DIR}/course_plugins)
set(GPULAB_PLUGIN_OUTPUT_DIR ${PROJECT_BINARY_DIR}/${GPULAB_PLUGIN_DIR})
set(GPULAB_INSTALL_OPTIONS COMPONENT tests EXCLUDE_FROM_ALL)

include_directories(${PROJECT_SOURCE_DIR}/labs/matmul) # for problem.h
gpulab_add_lab(hard_products SM_90A)
gpulab_add_peer(hard_products cublas ../../peers/cublas.cu LIBRARIES CUDA::cublas)
