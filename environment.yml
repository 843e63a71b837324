# All that gpulab needs to build, without root: see docs/installing.md.
name: gpulab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake>=3.25
  - ninja
  - pkg-config
  - libboost-devel
  - yaml-cpp
  - nlohmann_json
  - fmt
  - pugixml
  - simdjson
  - libutf8proc
  - zlib
  - libarchive
  - bubblewrap
  - libseccomp
  - libedit
  - elfutils
  - liblapacke=*=*netlib # The other builds have no headers.
  - libcblas=*=*netlib
  - zstd
  - primesieve
  - doctest
