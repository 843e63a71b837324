# A folder in the shape of a CUDA Toolkit, for builds that look for one: bin/nvcc, include/ and
# lib64/. Its files only point to the emulator's, and are no links, which a wheel cannot hold.
set(toolkit ${PROJECT_BINARY_DIR}/${GPULAB_LIB_DIR}/toolkit)
install(DIRECTORY ${toolkit} DESTINATION ${GPULAB_LIB_DIR} USE_SOURCE_PERMISSIONS)
configure_file(nvcc.sh ${toolkit}/bin/nvcc COPYONLY)

function(forward_headers source shipped)
    file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${source} ${source}/*)
    foreach(header IN LISTS headers)
        cmake_path(GET header PARENT_PATH folder)
        file(RELATIVE_PATH path ${toolkit}/include/${folder} ${PROJECT_BINARY_DIR}/${shipped}/${header})
        file(CONFIGURE OUTPUT ${toolkit}/include/${header} CONTENT "#include \"${path}\"\n")
    endforeach()
endfunction()

cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH emulator)
forward_headers(${emulator}/include include/gpulab-emulator)
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${emulator} ${emulator}/libraries/*/include)
foreach(folder IN LISTS folders)
    forward_headers(${emulator}/${folder} include/gpulab-emulator/${folder})
endforeach()

# A program that the host's compiler links gets no path to the emulator. So each of CUDA's libraries
# is a linker script that names a stub. Having no soname, the stub is recorded by its whole path,
# and being a filter, it has the loader take every function from the real library.
function(add_stub target)
    set(stub ${toolkit}/lib64/${target}.stub)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${target}.c)
    add_custom_command(OUTPUT ${stub} DEPENDS ${target} write_stub.cmake VERBATIM
        COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:${target}> -DSOURCE=${source}
                -P ${CMAKE_CURRENT_SOURCE_DIR}/write_stub.cmake
        COMMAND ${CMAKE_C_COMPILER} -shared -fPIC -nostdlib ${source} -o ${stub}
                -Wl,--filter=$<TARGET_FILE_NAME:${target}> -Wl,-rpath,$ORIGIN/../..)
    add_custom_target(${target}_stub DEPENDS ${stub})
    add_dependencies(gpulab_toolkit ${target}_stub)
    foreach(library IN LISTS ARGN)
        file(CONFIGURE OUTPUT ${toolkit}/lib64/lib${library} CONTENT "INPUT(${target}.stub)\n${refusal}")
    endforeach()
endfunction()

# CMake prefers a real libcudart in the system's folders, which would take the program's calls.
set(refusal [[ASSERT(!DEFINED(__cudaRegisterFatBinary),
    "gpulab: NVIDIA's CUDA runtime is linked beside the emulator. Apply the settings that gpulab-emulator-cc --env prints, and build in a new folder")
]])
add_custom_target(gpulab_toolkit ALL)
add_dependencies(gpulab_toolkit gpulab_emulator_cc)
add_stub(gpulab_emulator cudart.so cudart_static.a cudadevrt.a cuda.so culibos.a nvToolsExt.so)
add_stub(gpulab_curand curand.so curand_static.a)
if(TARGET gpulab_cublas)
    add_stub(gpulab_cublas cublas.so cublas_static.a cublasLt.so cublasLt_static.a)
endif()
