#!/usr/bin/env bash
# Compares launchfit's figures with cuobjdump's for every kernel of the given libraries, and with
# hyperfine on the PATH also their speed. The cuobjdump on the PATH must know the libraries' code.
set -euo pipefail
[ $# -gt 0 ] || { echo "usage: $0 LIBRARY..." >&2; exit 2; }
libraries=$(realpath "$@" | sort -u | paste -sd:)
first=$(realpath "$1")
cd "$(dirname "$0")/.."
LAUNCHFIT_LIBRARIES=$libraries go test -count=1 -timeout=30m -v -run TestLibrariesEqualCuobjdump ./occupancy/input

command -v hyperfine >/dev/null || exit 0
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go build -o "$work/launchfit" ./cmd/launchfit
race() { hyperfine --shell=none --warmup=1 --runs=3 --ignore-failure "$@"; }
race "cuobjdump -res-usage '$first'" "$work/launchfit kernels --json '$first'" \
  "$work/launchfit check -d sm_86 '$first'" "$work/launchfit check --no-find -d sm_86 '$first'"
race "cuobjdump -res-usage -arch sm_86 '$first'" "$work/launchfit kernels --json -d sm_86 '$first'"
/usr/bin/time -f "cuobjdump: %M KB" cuobjdump -res-usage "$first" >/dev/null
/usr/bin/time -f "launchfit: %M KB" "$work/launchfit" kernels --json "$first" >/dev/null
/usr/bin/time -f "launchfit check: %M KB" "$work/launchfit" check -d sm_86 "$first" >/dev/null || true
