# The target gpulab_libarchive. It is the static library if there is one: the shared one loads
# libxml2 and ICU, which would slow the start of every worker and add 30 MB to every package.
find_package(LibArchive 3.6 REQUIRED)
add_library(gpulab_libarchive INTERFACE)
target_include_directories(gpulab_libarchive SYSTEM INTERFACE ${LibArchive_INCLUDE_DIRS})

cmake_path(GET LibArchive_LIBRARY PARENT_PATH folder)
set(parts ${folder}/libarchive.a)
foreach(name nettle acl lzma zstd lz4 bz2 z)
    list(APPEND parts ${folder}/lib${name}.so)
endforeach()
foreach(part IN LISTS parts)
    if(NOT EXISTS ${part})
        set(parts ${LibArchive_LIBRARIES})
    endif()
endforeach()
# Dropping unused code drops the format that needs libxml2. mark/archive.cpp explains the --wrap.
target_link_libraries(gpulab_libarchive INTERFACE
    -Wl,--push-state,--as-needed ${parts} -Wl,--pop-state -Wl,--gc-sections,--wrap=arc4random_buf)
