# The readers of users' files. Their headers are with the SDK's, in plugins/include.
find_package(ZLIB REQUIRED GLOBAL)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gpulab_data STATIC ${sources})
add_library(gpulab::data ALIAS gpulab_data)
gpulab_compile_by_folder(gpulab_data)
target_link_libraries(gpulab_data PUBLIC gpulab::abi PRIVATE ZLIB::ZLIB)
target_include_directories(gpulab_data PRIVATE ../support)
# A plugin that calls no reader must load on a machine that has no zlib.
target_link_options(gpulab_data INTERFACE LINKER:--as-needed)
target_compile_features(gpulab_data PUBLIC cxx_std_20)
set_target_properties(gpulab_data PROPERTIES EXPORT_NAME data
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GPULAB_LIB_DIR})
install(TARGETS gpulab_data EXPORT gpulab DESTINATION ${GPULAB_LIB_DIR})
