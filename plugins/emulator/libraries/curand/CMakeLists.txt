find_package(Boost 1.74 REQUIRED CONFIG)
gpulab_add_emulator_library(curand SOURCES generator.cpp sobol_tables.cpp LIBRARIES Boost::headers)
