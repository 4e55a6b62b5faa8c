#!/usr/bin/env bash
# Records what bench/costfit reads, in two steps that may run on different machines:
#
#   record.sh build   needs nvcc 12.9, and compiles the kernels for sm_90
#   record.sh time    needs launchfit and such a GPU, and times them
#
# A second argument names one suite: fitting or heldout.
set -euo pipefail
cd "$(dirname "$0")"
for suite in ${2:-fitting heldout}; do
  mkdir -p $suite/recorded
  case "${1:-}" in
    build)
      for source in $suite/*.cu; do
        nvcc "$source" -fatbin -arch=sm_90 -Xfatbin=-compress-all --compress-mode=size --resource-usage \
          -o "$suite/recorded/$(basename "$source" .cu).fatbin"
      done 2>&1 | grep -v 'Compile time' >$suite/recorded/build.log
      ;;
    time)
      bench=(launchfit bench $suite/recorded/*.fatbin --config $suite/launchfit.toml --again --budget 1h)
      time "${bench[@]}" --out $suite/recorded/race.toml
      time "${bench[@]}" --out $suite/recorded/sweep.toml --exhaustive
      ;;
    *)
      echo "usage: $0 build|time [SUITE]" >&2
      exit 2
      ;;
  esac
done
