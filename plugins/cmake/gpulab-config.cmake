# find_package(gpulab) brings gpulab_add_lab() and gpulab_add_peer().
include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_package(ZLIB QUIET) # only the file readers need it
include(${CMAKE_CURRENT_LIST_DIR}/gpulab-targets.cmake)

option(GPULAB_CUDA "Build CUDA plugins too if a toolkit is found" ON)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(NOT DEFINED GPULAB_PLUGIN_OUTPUT_DIR)
    set(GPULAB_PLUGIN_OUTPUT_DIR ${CMAKE_BINARY_DIR}/plugins)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/GpulabCuda.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/GpulabLab.cmake)
