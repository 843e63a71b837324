find_package(primesieve QUIET)
if(NOT primesieve_FOUND)
    message(STATUS "gpulab: leaving out the sieve lab, whose check needs libprimesieve-dev")
    return()
endif()
find_package(OpenMP QUIET COMPONENTS CXX)

gpulab_add_lab(sieve JOIN_FILES LIBRARIES primesieve::primesieve)
gpulab_add_peer(sieve primesieve peers/primesieve.cpp
                LIBRARIES primesieve::primesieve OpenMP::OpenMP_CXX)
