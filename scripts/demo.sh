#!/usr/bin/env bash
# Installs what is missing, builds build/dovetail, and runs a shipped workload on the GPU, or else on the CPU.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/build.sh

configure
cmake --build build --target dovetail --parallel "$(nproc)"
build/dovetail run black-scholes
