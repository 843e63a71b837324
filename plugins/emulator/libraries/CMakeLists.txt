# Stand-ins for CUDA's libraries. The compiler driver finds each by its place in the tree:
#   include/gpulab-emulator/libraries/NAME/include   its headers
#   include/gpulab-emulator/libraries/NAME/flags     further compiler flags, one a line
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
    set_target_properties(${target} PROPERTIES
        INSTALL_RPATH $ORIGIN
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GPULAB_LIB_DIR})
    install(TARGETS ${target} DESTINATION ${GPULAB_LIB_DIR})
    add_dependencies(gpulab_emulator_libraries ${target})
endfunction()

# Writes the file `path` below the shipped libraries.
function(gpulab_ship_library_text path text)
    set(file ${PROJECT_BINARY_DIR}/${shipped_libraries}/${path})
    file(CONFIGURE OUTPUT ${file} CONTENT "${text}" @ONLY)
    cmake_path(GET path PARENT_PATH folder)
    install(FILES ${file} DESTINATION ${shipped_libraries}/${folder})
endfunction()

gpulab_add_subdirectories(.)
