gpulab_add_emulator_library(thrust)

# Thrust's own headers are looked for when a program is compiled, which may be on another machine.
# The distribution's, on the compiler's own path, come first. CUDA 13 moved the toolkit's to cccl/.
set(flags "")
set(roots ${CUDAToolkit_INCLUDE_DIRS} /usr/local/cuda/include)
if(DEFINED ENV{CONDA_PREFIX})
    list(PREPEND roots $ENV{CONDA_PREFIX}/include)
endif()
list(FILTER roots EXCLUDE REGEX "/cccl$")
list(REMOVE_DUPLICATES roots)
foreach(root IN LISTS roots)
    string(APPEND flags "-idirafter${root}/cccl\n-idirafter${root}\n")
endforeach()
gpulab_ship_library_text(thrust/flags "${flags}")
