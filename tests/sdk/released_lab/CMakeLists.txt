cmake_minimum_required(VERSION 3.25)

# In labs/ of gpulab's own repository, the function is there already.
if(NOT COMMAND gpulab_add_lab)
    project(saxpy LANGUAGES CXX)
    # If the hint is stale, a gpulab on the PATH or below CMAKE_PREFIX_PATH serves.
    find_package(gpulab 1.0 REQUIRED HINTS [==[/moved/away]==])
endif()

gpulab_add_lab(saxpy)
