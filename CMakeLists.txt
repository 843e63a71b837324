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

# A build that may travel to a machine with a GPU takes along what nvcc needs there.
if(NOT GPULAB_HAS_CUDA AND NOT GPULAB_GPUS STREQUAL "none")
    set(GPULAB_SHIP_SOURCES ON)
endif()

add_subdirectory(plugins)
add_subdirectory(core)
if(GPULAB_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
file(GLOB labs CONFIGURE_DEPENDS labs/*/problem.h)
foreach(problem IN LISTS labs)
    cmake_path(GET problem PARENT_PATH GPULAB_LAB)
    cmake_path(GET GPULAB_LAB FILENAME name)
    if(EXISTS ${GPULAB_LAB}/CMakeLists.txt)
        add_subdirectory(${GPULAB_LAB})
    else()
        add_subdirectory(plugins/template/project labs/${name})
    endif()
endforeach()

gpulab_add_product_target()
include(cmake/Package.cmake)
