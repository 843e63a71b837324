# The lab `probe` misbehaves on purpose, so it is kept away from the real plugins.
set(GPULAB_PLUGIN_DIR ${GPULAB_TEST_DIR}/sdk_plugins)
set(GPULAB_PLUGIN_OUTPUT_DIR ${PROJECT_BINARY_DIR}/${GPULAB_PLUGIN_DIR})
set(GPULAB_INSTALL_OPTIONS COMPONENT tests EXCLUDE_FROM_ALL)
add_subdirectory(probe)
gpulab_add_lab(narrow FOLDER narrow)

gpulab_add_tests(sdk SOURCES sdk_test.cpp narrow_test.cpp)
add_dependencies(sdk_tests probe_plugins narrow_plugins)

gpulab_add_tests(lab_folder SOURCES lab_folder_test.cpp)
gpulab_ship_directory(released_lab ${GPULAB_TEST_DIR}/released_lab COMPONENT tests EXCLUDE_FROM_ALL)
