set(sources architecture_test.cpp lint_test.cpp skip_test.cpp zlib_test.cpp)
if(GPULAB_HAS_CUDA)
    list(APPEND sources host_compiler_test.cpp)
endif()
gpulab_add_tests(toolchain SOURCES ${sources} LIBRARIES gpulab::abi)

# Never built: it only puts a file in the compile commands, for the lint.
if(TARGET libraries_tests)
    file(GLOB folders ${PROJECT_SOURCE_DIR}/plugins/emulator/libraries/*/include)
    add_library(library_headers OBJECT EXCLUDE_FROM_ALL library_headers.cu)
    set_source_files_properties(library_headers.cu PROPERTIES LANGUAGE CXX)
    target_include_directories(library_headers PRIVATE ${folders})
    target_link_libraries(library_headers PRIVATE gpulab::emulator)
    # Programs get these as system headers, and NVTX's functions do nothing.
    target_compile_options(library_headers PRIVATE -Wno-unused-parameter)
endif()
