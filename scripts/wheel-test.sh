#!/usr/bin/env bash
# Builds the wheel from a git URL with Python 3.12 and the newest CMake and fmt. Then installs it for a later Python in a
# clean environment outside the checkout, and runs the tests, the manual's examples and mypy there.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/build.sh
need_packages git
need_newest_tools

root=$PWD
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT
cd "$outside"
export XDG_CACHE_HOME=$outside/cache PIP_DISABLE_PIP_VERSION_CHECK=1
git clone --quiet "$root" origin
for version in 3.12 3.13; do
    micromamba create --yes --quiet --prefix "$outside/python$version" --channel conda-forge "python=$version"
done

# This tests the packaging, and scripts/test.sh has tested the fully optimised code, which takes longer to compile.
PYTHON=python3.12/bin/python CMAKE_EXECUTABLE=$newest_cmake CMAKE_ARGS="$newest_fmt -DCMAKE_CXX_FLAGS_RELEASE=-Og" \
    CMAKE_BUILD_PARALLEL_LEVEL=$(nproc) LD_LIBRARY_PATH=$root/build-newest/fmt/lib \
    "$root/scripts/wheel.sh" "git+file://$outside/origin" >log 2>&1 || { cat log; exit 1; }
if ! command -v nvcc >/dev/null; then
    echo "Skipped: the CUDA objects, since nvcc is not on the PATH"
elif grep -q 'Building CUDA object .*dovetail_kernels.*unity' log && grep -q "$("$newest_cmake" --version | grep -om1 '[0-9.]*$')" log; then
    echo "Passed: the CUDA objects, compiled together by the newest CMake"
else
    echo "Failed: the newest CMake did not compile the wheel's CUDA files together"
    exit 1
fi

python3.13/bin/python -m venv clean
export PATH=$outside/clean/bin:$PATH
pip install --quiet --no-index dist/dovetail_gpu-*-cp312-abi3-manylinux*.whl
dovetail simulate gemm | grep '^Predicted .*s'
python -c 'import dovetail; print(repr(dovetail.simulate("gemm")))'
package=$(echo clean/lib/python*/site-packages/dovetail)
runtimes='^\s*(linux-vdso|\S*ld-linux\S*|lib(c|m|mvec|dl|rt|pthread|gcc_s|stdc\+\+))\.so'
if ldd "$package"/_native.*.so "$package/bin/dovetail" | grep -Ev "$runtimes|=> $outside/clean/|:$"; then
    echo "Failed: the wheel needs those libraries of the system"
    exit 1
fi
echo "Passed: the wheel needs only the C and C++ runtimes"

pip install --quiet --requirement origin/python/requirements-dev.txt
python -m pytest --quiet origin/python/tests
# This environment is without PyTorch, which the package must not need.
test -f "$package/torch/__init__.py"
mypy --config-file origin/pyproject.toml --package dovetail --exclude /torch/
echo "Passed: $(basename dist/*.whl) with $(python --version)"
