#!/usr/bin/env bash
# Rebuilds the fixtures from their sources. Needs nvcc and cuobjdump 12.9 on the PATH.
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cuda_lib="$(dirname "$(command -v nvcc)")/../targets/x86_64-linux/lib"
compile() { nvcc -Wno-deprecated-gpu-targets -L "$cuda_lib" "$@"; }
cubins() { for arch; do echo "-gencode=arch=compute_$arch,code=sm_$arch"; done; }

compile --resource-usage $(cubins 53 62 72 87) -c ../examples/nano/filters.cu -o "$work/filters.o" 2>../examples/nano/build.log

# The README's object has a line table. --keep and the prefix maps keep this machine's paths out of it.
mkdir -p "$work/nano/examples/nano"
cp ../examples/nano/filters.cu "$work/nano/examples/nano"
cuda_root=$(cd "$(dirname "$(command -v nvcc)")/.." && pwd)
(cd "$work/nano" && compile -O2 -arch=sm_53 --keep -Xfatbin=-compress-all \
  -Xcompiler "-g1,-gno-record-gcc-switches,-fdebug-prefix-map=$PWD=.,-fdebug-prefix-map=$cuda_root=cuda" \
  -c examples/nano/filters.cu)
cp "$work/nano/filters.o" ../examples/nano/filters.o

compile --resource-usage $(cubins 53 86 90) -gencode=arch=compute_90,code=compute_90 -c kernels/zoo.cu -o "$work/zoo.o" 2>logs/zoo.log
cuobjdump -res-usage "$work/zoo.o" >logs/zoo.cuobjdump.txt

{
  compile -Xptxas -v --resource-usage -arch=sm_53 -dc kernels/caller.cu -o "$work/caller.o"
  compile -Xptxas -v --resource-usage -arch=sm_53 -dc kernels/callee.cu -o "$work/callee.o"
} 2>logs/unlinked.log
cp logs/unlinked.log logs/linked.log
compile --resource-usage -arch=sm_53 -dlink "$work/caller.o" "$work/callee.o" -o "$work/link.o" 2>>logs/linked.log

for size in 8 60; do
  compile --resource-usage $(cubins 53) -DSIZE=$size -DRUN=run$size -c kernels/twin.cu -o "$work/twin.o"
done 2>logs/twins.log

zoo=(-fatbin $(cubins 53 86 90) -gencode=arch=compute_90,code=compute_90 kernels/zoo.cu)
compile "${zoo[@]}" -Xfatbin=-compress-all -o binaries/zoo-lz4.fatbin
compile "${zoo[@]}" -Xfatbin=-compress-all --compress-mode=size -o binaries/zoo-zstd.fatbin
compile -cubin -arch=sm_53 kernels/zoo.cu -o binaries/zoo-sm53.cubin
compile -cubin -arch=sm_120a kernels/clusters.cu -o binaries/clusters-sm120a.cubin
compile -ptx -arch=sm_80 kernels/shapes.cu -o binaries/shapes.ptx
compile -ptx -arch=sm_90 kernels/clusters.cu -o binaries/clusters.ptx

# These need CUDA 13.2. Name its nvcc in NVCC13 to rebuild them.
if [ -n "${NVCC13:-}" ]; then
  "$NVCC13" -ptx -arch=sm_90 kernels/cluster_grid.cu -o cuda13/cluster_grid.ptx
  "$NVCC13" -cubin -arch=sm_90 kernels/cluster_grid.cu -o cuda13/cluster_grid.cubin
fi
