# gpulab_add_lab() and gpulab_add_peer(). docs/writing-a-lab.md shows how to use them.

# gpulab_add_lab(NAME [JOIN_FILES] [GPU_ONLY variant...] [LIBRARIES target...])
#
# Builds NAME.emulator.so and, with a CUDA Toolkit, NAME.cuda.so from the current folder:
#   *.cpp           the lab and its check: the static library NAME_lab, shared by both plugins
#   variants/*.cu   a `solve` each, compiled once for each backend
#   README.md, problem.h, starters/*   stored in the plugins, for `gpulab starter`
# The target NAME_plugins builds them all.
#
# JOIN_FILES compiles the variants as one file, and the *.cpp as another, which is several times
# faster. A variant must then have its #include lines at the top, outside any #if, and two *.cpp
# cannot give one name to different things.
function(gpulab_add_lab name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "JOIN_FILES" "" "GPU_ONLY;LIBRARIES")
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_library(${name}_lab STATIC ${sources})
    target_include_directories(${name}_lab PUBLIC .)
    target_link_libraries(${name}_lab PUBLIC gpulab::sdk ${arg_LIBRARIES})
    _gpulab_hide_symbols(${name}_lab)
    add_custom_target(${name}_plugins)
    if(arg_JOIN_FILES)
        set_target_properties(${name}_lab PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
        if(TARGET gpulab_sdk) # in gpulab's own tree
            target_precompile_headers(${name}_lab REUSE_FROM gpulab_sdk)
        endif()
    endif()

    set(variants "")
    file(GLOB variant_files CONFIGURE_DEPENDS variants/*.cu)
    foreach(file IN LISTS variant_files)
        cmake_path(GET file STEM variant)
        list(APPEND variants ${variant})
    endforeach()
    set(portable ${variants})
    list(REMOVE_ITEM portable "" ${arg_GPU_ONLY})

    _gpulab_add_plugin(${name} emulator ${portable})
    target_link_libraries(${name}_emulator PRIVATE gpulab::emulator)
    if(arg_JOIN_FILES)
        _gpulab_join_variants(file ${name}_emulator ${portable})
        _gpulab_add_emulator_source(${name}_emulator ${file})
    else()
        foreach(variant IN LISTS portable)
            _gpulab_add_emulator_source(${name}_emulator variants/${variant}.cu)
            set_source_files_properties(variants/${variant}.cu PROPERTIES
                COMPILE_DEFINITIONS solve=solve_${variant})
        endforeach()
    endif()

    if(GPULAB_HAS_CUDA)
        _gpulab_add_plugin(${name} cuda ${variants})
        if(arg_JOIN_FILES)
            _gpulab_join_variants(file ${name}_cuda ${variants})
            set_source_files_properties(${file} PROPERTIES COMPILE_OPTIONS "${GPULAB_NVCC_OPTIONS}")
            target_sources(${name}_cuda PRIVATE ${file})
        else()
            foreach(variant IN LISTS variants)
                _gpulab_add_cuda_source(${name}_cuda variants/${variant}.cu solve_${variant})
            endforeach()
        endif()
    endif()

    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/ANSWERS.md)
        install(FILES ANSWERS.md DESTINATION share/gpulab/labs/${name} COMPONENT answers)
        install(DIRECTORY variants DESTINATION share/gpulab/labs/${name} COMPONENT answers)
    endif()
    file(GLOB tests CONFIGURE_DEPENDS tests/*.cpp)
    if(tests AND COMMAND gpulab_add_tests)
        gpulab_add_tests(${name} SOURCES ${tests} LIBRARIES ${name}_lab)
    endif()
endfunction()

# gpulab_add_peer(LAB NAME FILE [EMULATED] LIBRARIES target...)
#
# Builds a `solve` that needs someone else's library as a module of its own, which the plugins load
# on first use. If the library is absent, now or at run time, only that variant is lost.
# EMULATED builds it for the emulator too, which has CUB and Thrust.
function(gpulab_add_peer lab name file)
    cmake_parse_arguments(PARSE_ARGV 3 arg "EMULATED" "" "LIBRARIES")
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
        _gpulab_add_cuda_source(${target} ${file} solve)
    else()
        target_sources(${target} PRIVATE ${file})
    endif()
endfunction()

function(_gpulab_hide_symbols target)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
        CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
endfunction()

# A shared object in `folder`, below the plugins' folder, that exports `symbol` alone.
function(_gpulab_add_module target lab file_name folder symbol)
    add_library(${target} MODULE)
    add_dependencies(${lab}_plugins ${target})
    _gpulab_hide_symbols(${target})
    target_include_directories(${target} PRIVATE .)
    set(exports ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.map)
    file(CONFIGURE OUTPUT ${exports} CONTENT "{ global: ${symbol}; local: *; };\n")
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:-u,${symbol})
    set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${file_name}
        LIBRARY_OUTPUT_DIRECTORY ${GPULAB_PLUGIN_OUTPUT_DIR}/${folder} INSTALL_RPATH "$ORIGIN/..;$ORIGIN/../..")
    if(NOT GPULAB_PLUGIN_DIR)
        set(GPULAB_PLUGIN_DIR lib/gpulab/plugins)
    endif()
    cmake_path(SET destination NORMALIZE ${GPULAB_PLUGIN_DIR}/${folder})
    install(TARGETS ${target} DESTINATION ${destination} ${GPULAB_INSTALL_OPTIONS})
endfunction()

function(_gpulab_add_plugin name backend)
    set(declarations "")
    set(solvers "")
    set(files "")
    foreach(variant IN LISTS ARGN)
        string(APPEND declarations "void solve_${variant}(const Problem&);\n")
        string(APPEND solvers "\n         {\"${variant}\", solve_${variant}},")
    endforeach()
    file(GLOB handouts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
         README.md problem.h starters/*)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${handouts})
    foreach(handout IN LISTS handouts)
        file(READ ${handout} text)
        string(APPEND files "\n         {\"${handout}\", R\"gpulab_file(${text})gpulab_file\"},")
    endforeach()
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/contents.cpp.in ${name}_${backend}.cpp @ONLY)

    _gpulab_add_module(${name}_${backend} ${name} ${name}.${backend} . gpulab_plugin_entry)
    target_sources(${name}_${backend} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}_${backend}.cpp)
    target_link_libraries(${name}_${backend} PRIVATE ${name}_lab)
endfunction()

# Writes a file with every header that the variants include, and then each variant in a namespace
# of its own. Reading the headers is most of the work of compiling a variant.
function(_gpulab_join_variants result target)
    set(folder ${CMAKE_CURRENT_SOURCE_DIR}/variants)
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
            string(APPEND headers "#include <${header}>\n")
        endforeach()
        string(APPEND bodies
            "namespace ${variant}_variant {\n#include \"${folder}/${variant}.cu\"\n}\n"
            "void solve_${variant}(const Problem& problem) { ${variant}_variant::solve(problem); }\n")
    endforeach()
    set(${result} ${CMAKE_CURRENT_BINARY_DIR}/Unity/${target}.cu)
    file(CONFIGURE OUTPUT ${${result}} CONTENT "${headers}${bodies}" @ONLY)
    set(${result} ${${result}} PARENT_SCOPE)
endfunction()

# gpulab-emulator-cc goes before the target's compile commands, and takes over those for .cu files.
function(_gpulab_add_emulator_source target file)
    target_sources(${target} PRIVATE ${file})
    set_source_files_properties(${file} PROPERTIES LANGUAGE CXX)
    set_target_properties(${target} PROPERTIES
        CXX_COMPILER_LAUNCHER "$<TARGET_FILE_DIR:gpulab::emulator>/gpulab-emulator-cc;--launcher")
    if(TARGET gpulab_emulator_cc)
        add_dependencies(${target} gpulab_emulator_cc)
        set_source_files_properties(${file} PROPERTIES
            OBJECT_DEPENDS ${PROJECT_BINARY_DIR}/${GPULAB_LIB_DIR}/gpulab-emulator-cc)
    endif()
endfunction()

# A file has one language in a folder, and the emulator has taken it, so nvcc gets a stub that
# includes it. Every variant calls its function `solve`; `function` is its name in the plugin.
function(_gpulab_add_cuda_source target file function)
    cmake_path(GET file STEM stem)
    cmake_path(GET file PARENT_PATH folder)
    set(stub ${CMAKE_CURRENT_BINARY_DIR}/${target}_${stem}.cu)
    file(CONFIGURE OUTPUT ${stub} CONTENT "#include <${folder}/${stem}.cu>\n")
    set_source_files_properties(${stub} PROPERTIES
        COMPILE_DEFINITIONS solve=${function} COMPILE_OPTIONS "${GPULAB_NVCC_OPTIONS}")
    target_sources(${target} PRIVATE ${stub})
endfunction()
