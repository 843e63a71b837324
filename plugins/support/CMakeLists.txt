# Small helpers that the host, the SDK and the emulator share. They are not installed, so a target
# that is exported takes only their include folder.
add_library(gpulab_support INTERFACE)
target_include_directories(gpulab_support INTERFACE .)
