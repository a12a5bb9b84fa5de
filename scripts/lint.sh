#!/usr/bin/env bash
# Checks the format of every source file and runs the linters. Usage: lint.sh BUILD_FOLDER JOBS
set -euo pipefail
cd "$(dirname "$0")/.."

sources() {
    git ls-files -z --cached --others --exclude-standard "$@"
}

sources '*.c' '*.h' '*.cpp' | xargs -0 clang-format --dry-run --Werror
sources '*.sh' .ci/run | xargs -0 shellcheck
scripts/layers.sh
sources '*.py' | xargs -0 flake8 --max-line-length 100
sources '*.py' | xargs -0 mypy --strict --ignore-missing-imports --no-error-summary --cache-dir "$1/mypy"
sources '*.c' | xargs -0 -n 20 -P "$2" scripts/commas.sh "$1"
npm run --silent --prefix tests/command lint
sources '*.c' '*.cpp' | xargs -0 -n 1 -P "$2" clang-tidy -p "$1" --quiet 2>&1 | { grep -vF ' generated.' || true; }
echo "Lint is clean"
