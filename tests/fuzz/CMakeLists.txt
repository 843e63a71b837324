gpulab_add_fuzzer(session SOURCES session_fuzzer.cpp LIBRARIES gpulab_core)
gpulab_add_fuzzer(ptx SOURCES ptx_fuzzer.cpp LIBRARIES gpulab_ptx)
target_include_directories(ptx_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/plugins/emulator)
