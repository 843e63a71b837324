add_library(gpulab_abi INTERFACE)
add_library(gpulab::abi ALIAS gpulab_abi)
set_target_properties(gpulab_abi PROPERTIES EXPORT_NAME abi)
target_include_directories(gpulab_abi INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
install(TARGETS gpulab_abi EXPORT gpulab)
gpulab_ship_directory(include/gpulab include/gpulab)

# CUDA's types, such as __half, for a lab's host code, which is built once for both backends.
add_library(gpulab_host_headers INTERFACE)
add_library(gpulab::host_headers ALIAS gpulab_host_headers)
set_target_properties(gpulab_host_headers PROPERTIES EXPORT_NAME host_headers)
target_include_directories(gpulab_host_headers SYSTEM INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/emulator/include>
    $<INSTALL_INTERFACE:include/gpulab-emulator>)
install(TARGETS gpulab_host_headers EXPORT gpulab)

add_library(gpulab_backend INTERFACE)
target_include_directories(gpulab_backend INTERFACE backend)
target_link_libraries(gpulab_backend INTERFACE gpulab::abi)

include(cmake/GpulabLab.cmake)
gpulab_add_subdirectories(.)
