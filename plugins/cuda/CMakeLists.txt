find_package(nlohmann_json 3.10 REQUIRED)

# With no toolkit here, the host builds this backend once it finds a GPU.
if(NOT GPULAB_SHIP_SOURCES)
    set(for_tests COMPONENT tests EXCLUDE_FROM_ALL)
endif()
get_target_property(json_folders nlohmann_json::nlohmann_json INTERFACE_INCLUDE_DIRECTORIES)
list(GET json_folders 0 json_folder)
foreach(folder ${json_folder}/nlohmann ${CMAKE_CURRENT_SOURCE_DIR} ../backend)
    cmake_path(GET folder FILENAME name)
    gpulab_ship_directory(${folder} ${GPULAB_SHARE_DIR}/cuda-backend/${name} ${for_tests})
endforeach()

if(NOT GPULAB_HAS_CUDA)
    return()
endif()

add_library(gpulab_cuda MODULE backend.cpp devices.cpp nvml.cpp ceilings.cu buffers.cu timing.cu)
target_compile_options(gpulab_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${GPULAB_NVCC_OPTIONS}>")
target_link_libraries(gpulab_cuda PRIVATE gpulab_backend CUDA::cudart_static
                      nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
set_target_properties(gpulab_cuda PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GPULAB_LIB_DIR})
install(TARGETS gpulab_cuda DESTINATION ${GPULAB_LIB_DIR})
