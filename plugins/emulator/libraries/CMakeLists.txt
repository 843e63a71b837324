# Stand-ins for those of CUDA's libraries that have no open source. The compiler driver finds each by its place in the tree:
#   include/gpulab-emulator/libraries/NAME/include   its headers
#   lib/gpulab/libgpulab_NAME.so                     what -lNAME links
set(shipped_libraries include/gpulab-emulator/libraries)

# All that a program may need of this folder.
add_custom_target(gpulab_emulator_libraries)
add_dependencies(gpulab_emulator_cc gpulab_emulator_libraries)

# gpulab_add_emulator_library(NAME [SOURCES file...] [LIBRARIES target...])
function(gpulab_add_emulator_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
    gpulab_ship_directory(include ${shipped_libraries}/${name}/include)
    if(NOT arg_SOURCES)
        return()
    endif()
    set(target gpulab_${name})
    add_library(${target} SHARED ${arg_SOURCES})
    target_include_directories(${target} PRIVATE include)
    target_link_libraries(${target} PRIVATE gpulab_emulator ${arg_LIBRARIES})
    gpulab_compile_by_folder(${target})
    set_target_properties(${target} PROPERTIES
        INSTALL_RPATH $ORIGIN
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GPULAB_LIB_DIR})
    install(TARGETS ${target} DESTINATION ${GPULAB_LIB_DIR})
    add_dependencies(gpulab_emulator_libraries ${target})
endfunction()

gpulab_add_subdirectories(.)
