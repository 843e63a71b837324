# The target gpulab_libarchive, which is static. The shared library loads libxml2 and ICU, which would
# slow the start of every worker and add 30 MB to every package.
find_package(PkgConfig REQUIRED)
pkg_check_modules(archive REQUIRED libarchive>=3.6)
# Dropping unused code drops the one format that needs libxml2.
list(REMOVE_ITEM archive_STATIC_LIBRARIES archive xml2)

add_library(gpulab_libarchive INTERFACE)
target_include_directories(gpulab_libarchive SYSTEM INTERFACE ${archive_INCLUDE_DIRS})
target_link_directories(gpulab_libarchive INTERFACE ${archive_STATIC_LIBRARY_DIRS})
# archive.cpp explains the --wrap.
target_link_libraries(gpulab_libarchive INTERFACE
    -Wl,--push-state,--as-needed -l:libarchive.a ${archive_STATIC_LIBRARIES} -Wl,--pop-state
    -Wl,--gc-sections,--wrap=arc4random_buf)
