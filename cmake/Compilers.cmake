# Language levels and warnings for the project's own code.
if((CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 11)
   OR (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16))
    message(FATAL_ERROR
        "gpulab needs GCC 11 or Clang 16, and found ${CMAKE_CXX_COMPILER_ID} "
        "${CMAKE_CXX_COMPILER_VERSION}. Install g++-12 and set CXX=g++-12, or use environment.yml.")
endif()

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Designated initialisers leave fields out on purpose.
add_compile_options(
    "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>")
# GCC otherwise spends a tenth of its time on collecting garbage.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=600000>)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${GPULAB_WERROR})

# Parsing these is most of the work of compiling a small file.
set(GPULAB_COMMON_HEADERS <algorithm> <chrono> <filesystem> <fstream> <functional> <map> <memory>
    <mutex> <optional> <ranges> <set> <span> <sstream> <string> <thread> <variant> <vector>)

# For code where little of a run's time goes. It compiles in two thirds of the time.
function(gpulab_optimize_lightly target)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()

# Compiles the target's files of each folder as one, so that their templates are made only once.
# Two files of a folder therefore cannot give the same name to different things. Each further
# argument, such as "check,mark", lists folders that count as one.
function(gpulab_compile_by_folder target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source IN LISTS sources)
        cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
        cmake_path(GET path PARENT_PATH folder)
        cmake_path(GET folder FILENAME group)
        foreach(folders IN LISTS ARGN)
            if(",${folders}," MATCHES ",${group},")
                string(REPLACE , _ group ${folders})
            endif()
        endforeach()
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
endfunction()

include(${PROJECT_SOURCE_DIR}/plugins/cmake/GpulabCuda.cmake)
