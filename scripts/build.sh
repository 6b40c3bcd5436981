#!/usr/bin/env bash
# Shared by the other scripts, which source it from the project's root.

# Installs those of the Debian or Ubuntu packages that are missing.
need_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "Without apt, install your distribution's equivalents of: $*" >&2
        return
    fi
    local missing=() sudo=() package
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs the newest CMake and fmt into build-newest/. Sets newest_cmake to the program, and newest_fmt to the option
# that selects the library.
need_newest_tools() {
    local folder=$PWD/build-newest
    newest_cmake=$folder/cmake/bin/cmake
    newest_fmt=-Dfmt_DIR=$folder/fmt/lib/cmake/fmt
    if ! command -v micromamba >/dev/null; then
        echo "Install micromamba, which fetches the newest fmt from conda-forge." >&2
        return 1
    fi
    [[ -z ${DOVETAIL_NEWEST_TOOLS_READY:-} ]] || return 0 # a build that the calling script began may be using them
    need_packages python3-venv
    python3 -m venv "$folder/cmake"
    "$folder/cmake/bin/pip" install --quiet --disable-pip-version-check --upgrade cmake
    # Without its dependencies, which would hide the compiler's own libstdc++ and libgomp.
    micromamba create --yes --quiet --prefix "$folder/fmt" --channel conda-forge --no-deps 'fmt>=12'
    export DOVETAIL_NEWEST_TOOLS_READY=1
}

# Installs what building and testing the Python package takes into build/venv. Sets python to its interpreter.
need_python_tools() {
    python=$PWD/build/venv/bin/python
    need_packages python3-dev python3-venv
    [[ -x $python ]] || python3 -m venv build/venv
    "$python" -m pip install --quiet --disable-pip-version-check --requirement python/requirements-dev.txt
    # Compiling all of PyTorch's modules would take longer than the tests that import a few.
    "$python" -m pip install --quiet --disable-pip-version-check --no-compile --requirement python/requirements-torch.txt
}

# configure [CMAKE_OPTION...]
configure() {
    need_packages g++ cmake ninja-build libboost-dev libeigen3-dev libyaml-cpp-dev libcli11-dev libfmt-dev \
        nlohmann-json3-dev libsqlite3-dev zlib1g-dev catch2 ocl-icd-opencl-dev
    # Compiling files together takes a third of the time. A build folder that exists keeps its settings.
    local first_time=(-G Ninja -DCMAKE_UNITY_BUILD=ON)
    [[ ! -f build/CMakeCache.txt ]] || first_time=()
    cmake -S . -B build "${first_time[@]}" "$@"
}
