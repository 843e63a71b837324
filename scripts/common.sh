# What scripts/run, scripts/test and .ci/run share: installing packages, and building.
# shellcheck shell=bash

project_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(
    g++ cmake ninja-build pkg-config ca-certificates tzdata
    libboost-dev libdw-dev libboost-program-options-dev
    libyaml-cpp-dev nlohmann-json3-dev libfmt-dev libpugixml-dev libsimdjson-dev libutf8proc-dev zlib1g-dev
    libarchive-dev libacl1-dev libbz2-dev liblz4-dev liblzma-dev libzstd-dev nettle-dev
    bubblewrap libseccomp-dev libedit-dev
    liblapacke-dev libblas-dev libprimesieve-dev doctest-dev
)

fail() {
    printf 'gpulab: %s\n' "$@" >&2
    exit 3
}

# A conda environment brings its own packages, and other distributions name theirs differently.
uses_apt() {
    [[ -z ${CONDA_PREFIX:-} || ! -x $CONDA_PREFIX/bin/cmake ]] && command -v apt-get >/dev/null
}

# Installs those of the Debian packages named that are missing.
install_packages() {
    uses_apt || return 0
    local package missing=() as_root=()
    for package in "$@"; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]} > 0)) || return 0

    echo "gpulab: installing ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    {
        "${as_root[@]}" apt-get update -qq &&
            "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
                apt-get install -y -qq --no-install-recommends "${missing[@]}"
    } >&2 || fail "could not install the packages above." \
        "Without root, use environment.yml: see docs/installing.md."
}

# On x86-64, CMake downloads the emulator's compiler. Elsewhere it is unpacked from Debian 12's
# packages, also on Ubuntu, which has none. The system's own lists of packages are left alone.
unpack_clang() {
    local folder=$project_root/build-clang package
    [[ $(uname -m) != x86_64 && ! -d $folder/usr ]] && uses_apt || return 0
    install_packages debian-archive-keyring
    mkdir -p "$folder/download/lists/partial"
    (
        cd "$folder/download" || exit
        printf 'deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/%s main\n' \
            "debian bookworm" "debian-security bookworm-security" >sources.list
        local apt=(apt-get -qq "-oDir::Etc::SourceList=$PWD/sources.list" -oDir::Etc::SourceParts=/dev/null
            "-oDir::State::Lists=$PWD/lists" "-oDir::Cache=$PWD" -oDir::State::Status=/dev/null
            "-oAPT::Sandbox::User=$(id -un)")
        echo "gpulab: downloading Clang 22 from Debian"
        "${apt[@]}" update &&
            "${apt[@]}" download lib{clang,clang-common,polly,omp}-22-dev llvm-22-dev libomp5-19 || exit
        for package in *.deb; do
            dpkg -x "$package" . || exit
        done
        mv usr .. && rm -r "$folder/download"
    ) >&2 || fail "could not download Clang 22: see docs/installing.md."
}

# CMakeLists.txt checks the compiler, but an old CMake cannot even read the presets.
require_cmake() {
    local needed=3.25 found
    command -v cmake >/dev/null || fail "CMake is not installed: see docs/installing.md."
    found=$(cmake --version | awk '{ print $3; exit }')
    if ! printf '%s\n' "$needed" "$found" | sort --version-sort --check=quiet; then
        fail "CMake $needed or later is needed, and this is $found." \
            "Get it with 'pipx install cmake' or 'sudo snap install cmake --classic'," \
            "or use environment.yml: see docs/installing.md."
    fi
}

# The value of GPULAB_GPUS for this machine. A Jetson has a GPU but may lack nvidia-smi.
gpus_here() {
    local found
    if found=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null) &&
        [[ $found == [0-9]* ]]; then
        sort -nu <<<"$found" | paste -sd ';'
    elif nvidia-smi -L &>/dev/null || [[ -e /etc/nv_tegra_release ]]; then
        echo all
    else
        echo none
    fi
}

# The value of GPULAB_GPUS that a build folder has.
gpus_of() {
    local found
    found=$(sed -n 's/^GPULAB_GPUS:[A-Z]*=//p' "$project_root/$1/CMakeCache.txt")
    echo "${found:-all}"
}

# build PRESET TARGETS [CMake options...]. All it prints goes to stderr, to keep stdout for gpulab.
# It builds for the GPUs that `gpus` names, and by default for all.
build() {
    local preset=$1 folder=build-$1 targets
    read -ra targets <<<"$2"
    shift 2
    [[ $preset != default ]] || folder=build
    install_packages "${build_packages[@]}"
    unpack_clang
    require_cmake
    (
        cd "$project_root"
        if [[ ! -f $folder/build.ninja || $(gpus_of "$folder") != "${gpus:-all}" ]] || (($# > 0)); then
            cmake --preset "$preset" "-DGPULAB_GPUS=${gpus:-all}" "$@" || exit
        fi
        # Ninja's own choice of more jobs than cores makes these large units slower.
        cmake --build --preset "$preset" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${targets[@]}"
    ) >&2 || fail "the build failed."
}

# Each test runs in a folder of its own, so the path to the test data must be absolute.
resolve_test_data() {
    if [[ -n ${GPULAB_TEST_DATA:-} ]]; then
        GPULAB_TEST_DATA=$(realpath "$GPULAB_TEST_DATA")
    fi
}
