#!/usr/bin/env bash
# Fuzzes each target for some seconds, or replays its seeds and past findings.
# Usage: run.sh BUILD_FOLDER SECONDS|replay [TARGET...]
set -euo pipefail
shopt -s nullglob
build=$(realpath "$1") seconds=$2
here=$(dirname "$(realpath "$0")")
TMPDIR=$(mktemp -d)
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT
"$here/seed.sh" "$build/multum" "$TMPDIR/seeds"

targets=("${@:3}")
((${#targets[@]})) || targets=("$TMPDIR"/seeds/*/)
for target in "${targets[@]}"; do
    name=$(basename "$target")
    if [[ $seconds = replay ]]; then
        "$build/fuzz/fuzz_$name" "$TMPDIR/seeds/$name"/* "$here/findings/$name"-*
    else
        mkdir -p "$build/corpus/$name" "$here/findings"
        "$build/fuzz/fuzz_$name" "$build/corpus/$name" "$TMPDIR/seeds/$name" -max_total_time="$seconds" \
            -max_len=4096 -timeout=10 -artifact_prefix="$here/findings/$name-"
    fi
done
