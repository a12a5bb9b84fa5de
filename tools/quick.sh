#!/usr/bin/env bash
# Runs each fitting program briefly; each fails if it cannot fit. Usage: quick.sh BUILD_FOLDER
set -euo pipefail
build=$1 tools=$(dirname "$0") corpus=${MULTUM_CORPUS:-../shared/corpus}

"$build/tools/fit_filter" --quick
"$build/tools/fit_codecs" --quick
"$build/tools/tune_render" --quick
"$tools/fit_polynomials.py"
"$tools/fit_astc_ranges.py" --quick
"$tools/fit_highlight.py" "$build" --quick
if [ -d "$corpus" ]; then
    "$build/tools/fit_astc_model" "$corpus" --quick
else
    echo "skipped fit_astc_model: no corpus at $corpus; set MULTUM_CORPUS"
fi
