file(GLOB sources CONFIGURE_DEPENDS *.cpp)
gpulab_add_tests(session SOURCES ${sources} LIBRARIES gpulab_core)
add_dependencies(session_tests gpulab pipeline_emulator sieve_emulator)
