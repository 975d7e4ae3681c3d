#!/usr/bin/env bash
# Installs a build under an awkward prefix, moves that, and checks it: install_test.sh BUILD_FOLDER [no-arrow]
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

cmake --install "$1" --prefix "$scratch/first" >/dev/null
mv "$scratch/first" "$scratch/some préfix"
"$here/check_programs.sh" "$scratch/some préfix" "$here/../fixtures/hdf5/latest.h5" "${2:-}"
"$here/check_metadata.sh" "$scratch/some préfix"
