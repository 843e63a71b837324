# Builds the lab in the folder GPULAB_LAB, which then needs no CMakeLists.txt of its own.
cmake_minimum_required(VERSION 3.25)

if(NOT COMMAND gpulab_add_lab)
    project(lab LANGUAGES CXX)
    find_package(gpulab REQUIRED)
endif()

if(EXISTS ${GPULAB_LAB}/CMakeLists.txt)
    add_subdirectory(${GPULAB_LAB} lab)
else()
    cmake_path(GET GPULAB_LAB FILENAME name)
    gpulab_add_lab(${name} FOLDER ${GPULAB_LAB})
endif()

get_property(names GLOBAL PROPERTY GPULAB_LABS)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/labs.txt "${names}")
