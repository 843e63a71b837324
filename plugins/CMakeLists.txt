add_library(gpulab_abi INTERFACE)
add_library(gpulab::abi ALIAS gpulab_abi)
set_target_properties(gpulab_abi PROPERTIES EXPORT_NAME abi)
target_include_directories(gpulab_abi INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
install(TARGETS gpulab_abi EXPORT gpulab)
gpulab_ship_directory(include/gpulab include/gpulab)

add_library(gpulab_backend INTERFACE)
target_include_directories(gpulab_backend INTERFACE backend)
target_link_libraries(gpulab_backend INTERFACE gpulab::abi)

include(cmake/GpulabLab.cmake)
gpulab_add_subdirectories(.)
