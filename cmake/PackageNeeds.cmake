# For `pip install` from source, which installs no Debian package: names all those that are missing,
# where CMake would stop at the first. It only warns, as they may be installed in another way.
find_program(dpkg_query dpkg-query NO_CACHE)
if(NOT dpkg_query OR DEFINED ENV{CONDA_PREFIX})
    return()
endif()

block()
    execute_process(COMMAND bash -c [[source "$0" && echo "${build_packages[@]}"]]
                            ${CMAKE_CURRENT_LIST_DIR}/../scripts/common.sh
                    OUTPUT_VARIABLE packages COMMAND_ERROR_IS_FATAL ANY)
    separate_arguments(packages UNIX_COMMAND "${packages}")
    # pip brings the first two, and builds no tests.
    list(REMOVE_ITEM packages cmake ninja-build doctest-dev)

    set(missing "")
    foreach(package IN LISTS packages)
        execute_process(COMMAND ${dpkg_query} -W -f [[${db:Status-Status}]] ${package}
                        OUTPUT_VARIABLE status ERROR_QUIET)
        if(NOT status MATCHES "^installed")
            string(APPEND missing " ${package}")
        endif()
    endforeach()
    if(missing)
        message(WARNING "gpulab needs packages that are not installed. To get them, run:\n"
                        "  sudo apt-get install${missing}")
    endif()
endblock()
