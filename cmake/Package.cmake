# The CMake package that labs outside this repository build against, and the archives.
include(CMakePackageConfigHelpers)

set(package_dir lib/cmake/gpulab)
install(EXPORT gpulab NAMESPACE gpulab:: FILE gpulab-targets.cmake DESTINATION ${package_dir})
install(DIRECTORY plugins/cmake/ DESTINATION ${package_dir})
install(FILES README.md CHANGELOG.md DESTINATION ${GPULAB_SHARE_DIR})

# The build tree is a package too, so that `scripts/run new NAME` needs no installation.
set(built_package ${PROJECT_BINARY_DIR}/${package_dir})
export(EXPORT gpulab NAMESPACE gpulab:: FILE ${built_package}/gpulab-targets.cmake)
file(GLOB package_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/plugins/cmake plugins/cmake/*)
foreach(file IN LISTS package_files)
    configure_file(plugins/cmake/${file} ${built_package}/${file} COPYONLY)
endforeach()
write_basic_package_version_file(${built_package}/gpulab-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(FILES ${built_package}/gpulab-config-version.cmake DESTINATION ${package_dir})

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The gpulab maintainers")
# The profiler names the lines of a lab's variants from their debug information.
set(CPACK_STRIP_FILES OFF)
set(CPACK_COMPONENTS_ALL runtime answers CACHE STRING "What the packages hold")
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageFormats.cmake)
set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS
    ${PROJECT_BINARY_DIR}/${GPULAB_LIB_DIR} ${CUDAToolkit_LIBRARY_DIR})
# `gpulab check` compiles, and so does a new lab.
set(CPACK_DEBIAN_PACKAGE_DEPENDS g++)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, make, zlib1g-dev")
include(CPack)
