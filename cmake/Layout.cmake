# The build tree has the layout of an installed tree, so the program finds its parts beside itself
# in both, wherever they are moved.
set(GPULAB_LIB_DIR lib/gpulab)
set(GPULAB_PLUGIN_DIR lib/gpulab/plugins)
set(GPULAB_SHARE_DIR share/gpulab)
set(GPULAB_TEST_DIR libexec/gpulab/tests)
set(GPULAB_PLUGIN_OUTPUT_DIR ${PROJECT_BINARY_DIR}/${GPULAB_PLUGIN_DIR})

set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME runtime)

# Makes a source folder appear at `destination`: a link in the build tree, a copy when installed.
# Further arguments go to install(DIRECTORY).
function(gpulab_ship_directory source destination)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET destination PARENT_PATH parent)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${parent})
    file(CREATE_LINK ${source} ${PROJECT_BINARY_DIR}/${destination} SYMBOLIC)
    install(DIRECTORY ${source}/ DESTINATION ${destination} ${ARGN})
endfunction()

# The same, but `destination` is a real folder in the build tree, so that more can be put into it.
function(gpulab_ship_entries source destination)
    cmake_path(ABSOLUTE_PATH source)
    set(folder ${PROJECT_BINARY_DIR}/${destination})
    if(IS_SYMLINK ${folder})
        file(REMOVE ${folder})
    endif()
    file(MAKE_DIRECTORY ${folder})
    file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${source} ${source}/*)
    foreach(entry IN LISTS entries)
        file(CREATE_LINK ${source}/${entry} ${folder}/${entry} SYMBOLIC)
    endforeach()
    install(DIRECTORY ${source}/ DESTINATION ${destination})
endfunction()

# Adds every folder below `parent` that has a CMakeLists.txt, so that no list needs editing.
function(gpulab_add_subdirectories parent)
    file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
    foreach(list IN LISTS lists)
        cmake_path(GET list PARENT_PATH folder)
        add_subdirectory(${folder})
    endforeach()
endfunction()

# The target `product`: all that is built outside tests/, apart from what only checks the code.
function(gpulab_add_product_target)
    add_custom_target(product)
    get_directory_property(folders SUBDIRECTORIES)
    list(REMOVE_ITEM folders ${PROJECT_SOURCE_DIR}/tests)
    while(folders)
        list(POP_FRONT folders folder)
        get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
        get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
        list(FILTER children EXCLUDE REGEX "/labs/[^/]+/tests/")
        list(APPEND folders ${children})
        list(FILTER targets EXCLUDE REGEX "_tests$|fuzz|^gpulab_template$")
        if(targets)
            add_dependencies(product ${targets})
        endif()
    endwhile()
endfunction()

gpulab_ship_directory(configs ${GPULAB_SHARE_DIR}/configs)
gpulab_ship_directory(gpus ${GPULAB_SHARE_DIR}/gpus)
gpulab_ship_directory(docs ${GPULAB_SHARE_DIR}/docs)
