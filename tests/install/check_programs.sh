#!/usr/bin/env bash
# Has installed programs do their main job, away from the checkout: check_programs.sh PREFIX latest.h5 [no-arrow]
set -euo pipefail
bin=$1/bin
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cp "$2" "$scratch/a file.h5"
cd "$scratch"

# HDF5 needs the helper, which has to be found from wherever the programs lie.
"$bin/tensorglass-cli" stats "a file.h5"
array=gzip/tree # Only a current libhdf5 reads it.
"$bin/tensorglass-cli" export "a file.h5" "$array" -o out.npy
"$bin/tensorglass-cli" diff "a file.h5" out.npy "$array" data

# So does Parquet, and that helper has to find its libraries.
if [[ ${3:-} != no-arrow ]]; then
    "$bin/tensorglass-cli" export out.npy -o out.parquet
    "$bin/tensorglass-cli" stats out.parquet
fi

# A screenshot needs no display, and the one that is named may be gone.
unset DISPLAY WAYLAND_DISPLAY
"$bin/tensorglass" --sample --screenshot sample.png
"$bin/tensorglass" "a file.h5" --screenshot file.png
test -s sample.png -a -s file.png
