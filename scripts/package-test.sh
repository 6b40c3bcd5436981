#!/usr/bin/env bash
# Uses build/ from outside the checkout in each of three ways: installed, from its .deb, and fetched with git.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/build.sh
need_packages git file dpkg-dev

root=$PWD
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT
cd "$outside"
cp -r "$root/tests/package" application
cp "$root/examples/first.cpp" application

# try NAME PROGRAM CMAKE_OPTION...
try() {
    cmake -S application -B "$1" -G Ninja "${@:3}" >/dev/null
    cmake --build "$1" | tail -n 1
    "$1/first" cpu
    "$1/planner"
    "$2" simulate gemm | grep '^Predicted .*s'
    if ldd "$2" | grep -Ei 'cuda|cublas|nvrtc|opencl'; then exit 1; fi
    echo "Passed: $1"
}

cmake --install "$root/build" --prefix prefix >/dev/null
try installed prefix/bin/dovetail -DCMAKE_PREFIX_PATH="$outside/prefix"

cpack --config "$root/build/CPackConfig.cmake" -B . >/dev/null
dpkg-deb --extract dovetail_*.deb unpacked
try deb unpacked/usr/bin/dovetail -DCMAKE_PREFIX_PATH="$outside/unpacked/usr"

git clone --quiet "$root" origin
try fetched fetched/_deps/dovetail-build/dovetail -DCMAKE_UNITY_BUILD=ON -DDOVETAIL_URL="file://$outside/origin" \
    -DDOVETAIL_TAG="$(git -C origin rev-parse HEAD)"
