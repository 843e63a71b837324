file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
gpulab_add_tests(debugger SOURCES ${sources})
gpulab_ship_directory(programs ${GPULAB_TEST_DIR}/debugger_programs COMPONENT tests EXCLUDE_FROM_ALL)
