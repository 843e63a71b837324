cmake_minimum_required(VERSION 3.25)
project(gpulab VERSION 1.0.0 LANGUAGES C CXX
        DESCRIPTION "Runs, verifies and times CUDA labs, with or without a GPU")

option(GPULAB_CUDA "Build the CUDA backend and plugins if a toolkit is found" ON)
set(GPULAB_GPUS all CACHE STRING "all, none, or the compute capabilities to build for, such as 8.6")
option(GPULAB_TESTS "Build the tests" ON)
option(GPULAB_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/Compilers.cmake)
include(cmake/Fuzzing.cmake)
include(cmake/Layout.cmake)

add_subdirectory(plugins)
add_subdirectory(core)
if(GPULAB_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
gpulab_add_subdirectories(labs)

gpulab_add_product_target()
include(cmake/Package.cmake)
