# Never built: scripts/benchmark-emulator compiles these, and this shows them to the lint.
add_library(benchmarks OBJECT EXCLUDE_FROM_ALL kernels.cu loops.cpp)
set_source_files_properties(kernels.cu PROPERTIES LANGUAGE CXX)
target_link_libraries(benchmarks PRIVATE gpulab::emulator)
