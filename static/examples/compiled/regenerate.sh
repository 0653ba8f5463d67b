#!/bin/sh
# Compiles the examples in this folder. It needs LLVM 22's clang and ld.lld on the PATH, and nothing from ROCm.
set -eu
cd "$(dirname "$0")"

# Without optimisation, every variable can be seen at every line.
flags="-O0 -gdwarf-5 -gembed-source -fdebug-compilation-dir=/examples -nogpulib -fno-ident"

clang $flags -x hip --offload-arch=gfx942 --offload-device-only --no-gpu-bundle-output -nogpuinc -fuse-cuid=none \
  -o transpose.co transpose.hip
clang $flags --target=amdgcn-amd-amdhsa -mcpu=gfx942 -cl-std=CL2.0 -cl-no-stdinc -o reduction.co reduction.cl
chmod -x transpose.co reduction.co
