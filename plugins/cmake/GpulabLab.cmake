# gpulab_add_lab() and gpulab_add_peer(). docs/writing-a-lab.md shows how to use them.

# gpulab_add_lab(NAME [JOIN_FILES] [SM_90A] [GPU_ONLY variant...] [SOURCES file.cu...]
#                [LIBRARIES target...] [EMULATOR_LIBRARIES target...] [CUDA_LIBRARIES target...]
#                [FOLDER path])
#
# Builds NAME.emulator.so and, with a CUDA Toolkit, NAME.cuda.so from the current folder, or FOLDER:
#   *.cpp           the lab and its check: the static library NAME_lab, shared by both plugins
#   variants/*.cu   a `solve` each, compiled once for each backend, as the SOURCES are
#   README.md, problem.h, starters/*, data/**   stored in the plugins
# The target NAME_plugins builds them all.
#
# JOIN_FILES compiles the variants as one file, and the *.cpp as another, which is several times
# faster. A variant must then have its #include lines at the top, outside any #if, and two *.cpp
# cannot give one name to different things.
function(gpulab_add_lab name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "JOIN_FILES;SM_90A" "FOLDER"
                          "GPU_ONLY;SOURCES;LIBRARIES;EMULATOR_LIBRARIES;CUDA_LIBRARIES")
    get_filename_component(folder "${arg_FOLDER}" ABSOLUTE)
    _gpulab_glob(sources GLOB "${folder}" *.cpp)
    list(TRANSFORM sources PREPEND ${folder}/)
    add_library(${name}_lab STATIC ${sources})
    target_include_directories(${name}_lab PUBLIC ${folder})
    target_link_libraries(${name}_lab PUBLIC gpulab::sdk ${arg_LIBRARIES} PRIVATE gpulab::host_headers)
    _gpulab_hide_symbols(${name}_lab)
    add_custom_target(${name}_plugins)
    if(arg_JOIN_FILES)
        set_target_properties(${name}_lab PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
        if(TARGET gpulab_sdk) # in gpulab's own tree
            target_precompile_headers(${name}_lab REUSE_FROM gpulab_sdk)
            gpulab_optimize_lightly(${name}_lab)
        endif()
    endif()

    _gpulab_glob(variants GLOB "${folder}/variants" *.cu)
    list(TRANSFORM variants REPLACE "\\.cu$" "")
    set(portable ${variants})
    list(REMOVE_ITEM portable "" ${arg_GPU_ONLY})
    _gpulab_add_plugin(${name} emulator ${portable})
    target_link_libraries(${name}_emulator PRIVATE ${arg_EMULATOR_LIBRARIES} gpulab::emulator)
    if(GPULAB_HAS_CUDA)
        _gpulab_add_plugin(${name} cuda ${variants})
        target_link_libraries(${name}_cuda PRIVATE ${arg_CUDA_LIBRARIES})
        if(arg_SM_90A)
            _gpulab_use_sm_90a(${name}_cuda)
        endif()
    elseif(GPULAB_SHIP_SOURCES)
        _gpulab_add_plugin_without_variants(${name})
    else()
        file(REMOVE ${GPULAB_PLUGIN_OUTPUT_DIR}/${name}.cuda.so) # it would go stale
    endif()
    set_property(GLOBAL APPEND_STRING PROPERTY GPULAB_LABS "${name}\n")

    if(EXISTS ${folder}/ANSWERS.md)
        install(FILES ${folder}/ANSWERS.md DESTINATION share/gpulab/labs/${name} COMPONENT answers)
        install(DIRECTORY ${folder}/variants DESTINATION share/gpulab/labs/${name} COMPONENT answers)
    endif()
    if(COMMAND gpulab_add_tests)
        file(GLOB tests CONFIGURE_DEPENDS ${folder}/tests/*.cpp)
        if(tests)
            gpulab_add_tests(${name} SOURCES ${tests} LIBRARIES ${name}_lab gpulab::host_headers)
        endif()
    endif()
endfunction()

# gpulab_add_peer(LAB NAME FILE [EMULATED] LIBRARIES target...)
#
# Builds a `solve` that needs someone else's library as a module of its own, which the plugins load
# on first use. If the library is absent, now or at run time, only that variant is lost.
# EMULATED builds it for the emulator too, which has CUB and Thrust.
function(gpulab_add_peer lab name file)
    cmake_parse_arguments(PARSE_ARGV 3 arg "EMULATED" "" "LIBRARIES")
    set(folder ${CMAKE_CURRENT_SOURCE_DIR})
    if(arg_EMULATED)
        set(target ${lab}_${name}_emulator_peer)
        _gpulab_add_module(${target} ${lab} ${name}.emulator ${lab}.peers gpulab_module_solve)
        target_link_libraries(${target} PRIVATE gpulab::module gpulab::emulator ${arg_LIBRARIES})
        _gpulab_add_emulator_source(${target} ${file})
    endif()
    foreach(library IN LISTS arg_LIBRARIES)
        if(NOT TARGET ${library} OR (file MATCHES "\\.cu$" AND NOT GPULAB_HAS_CUDA))
            message(STATUS "gpulab: ${lab}/${name} will be skipped: no ${library}")
            return()
        endif()
    endforeach()
    set(target ${lab}_${name}_peer)
    _gpulab_add_module(${target} ${lab} ${name} ${lab}.peers gpulab_module_solve)
    target_link_libraries(${target} PRIVATE gpulab::module ${arg_LIBRARIES})
    if(file MATCHES "\\.cu$")
        _gpulab_add_cuda_source(${target} ${file})
    else()
        target_sources(${target} PRIVATE ${file})
        target_link_libraries(${target} PRIVATE gpulab::host_headers)
    endif()
endfunction()

# The paths from `folder` that match. The folder's own name may have a pattern's characters.
function(_gpulab_glob result mode folder)
    string(REGEX REPLACE "([][*?])" "[\\1]" literal "${folder}")
    list(TRANSFORM ARGN PREPEND "${literal}/")
    file(${mode} found CONFIGURE_DEPENDS RELATIVE "${folder}" ${ARGN})
    set(${result} ${found} PARENT_SCOPE)
endfunction()

# wgmma needs sm_90a. That code runs on no later GPU, so their PTX stays plain.
function(_gpulab_use_sm_90a target)
    get_target_property(architectures ${target} CUDA_ARCHITECTURES)
    if(architectures STREQUAL "native" AND CMAKE_CUDA_ARCHITECTURES_NATIVE MATCHES "^90")
        set(architectures ${CMAKE_CUDA_ARCHITECTURES_NATIVE})
    endif()
    list(TRANSFORM architectures REPLACE "^90-real$" "90a-real")
    list(TRANSFORM architectures REPLACE "^90$" "90a-real;90-virtual")
    set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES "${architectures}")
endfunction()

function(_gpulab_hide_symbols target)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
        CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
endfunction()

# A shared object in `place`, below the plugins' folder, that exports `symbol` alone. This function
# and those below read the lab's `folder` from their caller.
function(_gpulab_add_module target lab file_name place symbol)
    add_library(${target} MODULE)
    add_dependencies(${lab}_plugins ${target})
    _gpulab_hide_symbols(${target})
    target_include_directories(${target} PRIVATE ${folder})
    set(exports ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.map)
    file(CONFIGURE OUTPUT ${exports} CONTENT "{ global: ${symbol}; local: *; };\n")
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:-u,${symbol})
    set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${file_name}
        LIBRARY_OUTPUT_DIRECTORY ${GPULAB_PLUGIN_OUTPUT_DIR}/${place} INSTALL_RPATH "$ORIGIN/..;$ORIGIN/../..")
    if(NOT GPULAB_PLUGIN_DIR)
        set(GPULAB_PLUGIN_DIR lib/gpulab/plugins)
    endif()
    cmake_path(SET destination NORMALIZE ${GPULAB_PLUGIN_DIR}/${place})
    install(TARGETS ${target} DESTINATION ${destination} ${GPULAB_INSTALL_OPTIONS})
endfunction()

function(_gpulab_add_plugin name backend)
    set(target ${name}_${backend})
    _gpulab_add_module(${target} ${name} ${name}.${backend} . gpulab_plugin_entry)
    target_link_libraries(${target} PRIVATE ${name}_lab)
    _gpulab_add_contents(${name} ${backend} ${ARGN})
    foreach(file IN LISTS arg_SOURCES)
        cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY ${folder})
        cmake_language(CALL _gpulab_add_${backend}_source ${target} ${file})
    endforeach()
    if(arg_JOIN_FILES)
        _gpulab_join_variants(file ${target} ${ARGN})
        cmake_language(CALL _gpulab_add_${backend}_source ${target} ${file})
        if(backend STREQUAL "emulator" AND TARGET gpulab_precompile) # in gpulab's own tree
            add_dependencies(${target} gpulab_precompile)
            set_source_files_properties(${file} PROPERTIES
                COMPILE_OPTIONS --precompiled=$<TARGET_OBJECTS:gpulab_kernel_headers>)
        endif()
        return()
    endif()
    foreach(variant IN LISTS ARGN)
        cmake_language(CALL _gpulab_add_${backend}_source ${target}
                       ${folder}/variants/${variant}.cu solve=solve_${variant})
    endforeach()
endfunction()

# With no toolkit here, the host builds the variants from NAME.cuda.sources once it finds a GPU.
function(_gpulab_add_plugin_without_variants name)
    _gpulab_add_module(${name}_cuda ${name} ${name}.cuda . gpulab_plugin_entry)
    target_link_libraries(${name}_cuda PRIVATE ${name}_lab)
    _gpulab_add_contents(${name} cuda)
    _gpulab_glob(files GLOB_RECURSE "${folder}" *.h *.cuh *.cu)
    list(FILTER files EXCLUDE REGEX "^(tests|starters|build)/")
    list(TRANSFORM files PREPEND ${folder}/ OUTPUT_VARIABLE paths)
    set(archive ${GPULAB_PLUGIN_OUTPUT_DIR}/${name}.cuda.sources)
    add_custom_command(OUTPUT ${archive} DEPENDS ${paths} WORKING_DIRECTORY ${folder} VERBATIM
                       COMMAND ${CMAKE_COMMAND} -E tar czf ${archive} ${files})
    target_sources(${name}_cuda PRIVATE ${archive})
    if(NOT GPULAB_INSTALL_OPTIONS)
        set(GPULAB_INSTALL_OPTIONS COMPONENT answers) # a variant is a solution to an exercise
    endif()
    install(FILES ${archive} DESTINATION ${GPULAB_PLUGIN_DIR} ${GPULAB_INSTALL_OPTIONS})
endfunction()

# The list of the plugin's variants, and the files that it holds, which the assembler reads in.
function(_gpulab_add_contents name backend)
    set(declarations "")
    set(solvers "")
    set(files "")
    foreach(variant IN LISTS ARGN)
        string(APPEND declarations "void solve_${variant}(const Problem&);\n")
        string(APPEND solvers "\n    {\"${variant}\", solve_${variant}},")
    endforeach()
    _gpulab_glob(handouts GLOB "${folder}" README.md problem.h starters/*.*)
    _gpulab_glob(data GLOB_RECURSE "${folder}" data/*)
    set(paths "")
    foreach(file IN LISTS handouts data)
        list(LENGTH paths i)
        list(APPEND paths ${folder}/${file})
        string(REGEX REPLACE "([\"\\])" "\\\\\\1" quoted "${folder}/${file}")
        string(APPEND declarations "extern \"C\" const char gpulab_begin${i}[], gpulab_end${i}[];\n"
            "asm(R\"gpulab(.pushsection .rodata\ngpulab_begin${i}: .incbin \"${quoted}\"\n"
            "gpulab_end${i}:\n.popsection)gpulab\");\n")
        string(APPEND files "\n    {R\"gpulab(${file})gpulab\", gpulab_begin${i}, gpulab_end${i}},")
    endforeach()
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}_${backend}.cpp)
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/contents.cpp.in ${source} @ONLY)
    set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${paths}" COMPILE_OPTIONS -fno-lto)
    target_sources(${name}_${backend} PRIVATE ${source})
endfunction()

# Writes a file with every header that the variants include, and then each variant in a namespace
# of its own. Reading the headers is most of the work of compiling a variant. CMake's own unity build
# cannot keep the headers out of those namespaces.
function(_gpulab_join_variants result target)
    set(folder ${folder}/variants)
    set(headers "")
    set(bodies "")
    foreach(variant IN LISTS ARGN)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${variant}.cu)
        file(STRINGS ${folder}/${variant}.cu includes REGEX "^#include ")
        foreach(line IN LISTS includes)
            string(REGEX MATCH "[\"<]([^\">]+)" unused "${line}")
            set(header ${CMAKE_MATCH_1})
            if(EXISTS ${folder}/${header})
                set(header variants/${header})
            endif()
            list(APPEND headers "#include <${header}>\n")
        endforeach()
        string(APPEND bodies
            "namespace ${variant}_variant {\n#include \"${folder}/${variant}.cu\"\n}\n"
            "void solve_${variant}(const Problem& problem) { ${variant}_variant::solve(problem); }\n")
    endforeach()
    list(REMOVE_DUPLICATES headers)
    list(JOIN headers "" headers)
    set(${result} ${CMAKE_CURRENT_BINARY_DIR}/Unity/${target}.cu)
    file(CONFIGURE OUTPUT ${${result}} CONTENT "${headers}${bodies}" @ONLY)
    set(${result} ${${result}} PARENT_SCOPE)
endfunction()

# gpulab-emulator-cc goes before the target's compile commands, and takes over those for .cu files.
# Further arguments are definitions for this file.
function(_gpulab_add_emulator_source target file)
    target_sources(${target} PRIVATE ${file})
    set_source_files_properties(${file} PROPERTIES LANGUAGE CXX COMPILE_DEFINITIONS "${ARGN}")
    set_target_properties(${target} PROPERTIES
        CXX_COMPILER_LAUNCHER "$<TARGET_FILE_DIR:gpulab::emulator>/gpulab-emulator-cc;--launcher")
    if(TARGET gpulab_emulator_cc)
        add_dependencies(${target} gpulab_emulator_cc)
        set_source_files_properties(${file} PROPERTIES
            OBJECT_DEPENDS ${PROJECT_BINARY_DIR}/${GPULAB_LIB_DIR}/gpulab-emulator-cc)
    endif()
endfunction()

# A file has one language in a folder, and the emulator has taken it, so nvcc gets a stub that
# includes it.
function(_gpulab_add_cuda_source target file)
    cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY ${folder})
    cmake_path(GET file STEM stem)
    string(MD5 unique ${file})
    set(stub ${CMAKE_CURRENT_BINARY_DIR}/${target}/${unique}/${stem}.cu)
    file(CONFIGURE OUTPUT ${stub} CONTENT "#include \"${file}\"\n" @ONLY)
    set_source_files_properties(${stub} PROPERTIES
        COMPILE_DEFINITIONS "${ARGN}" COMPILE_OPTIONS "${GPULAB_NVCC_OPTIONS}")
    target_sources(${target} PRIVATE ${stub})
endfunction()
