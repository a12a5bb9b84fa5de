#!/usr/bin/env bash
# The shared library exports the functions of the public headers, and nothing else. A core build
# may lack some. Usage: exports.sh LIBRARY NM OBJDUMP MULTUM_FILES
set -euo pipefail
library=$1 nm=$2 objdump=$3 files=$4

declared=$(cat "$(dirname "$0")"/../../include/multum/*.h | tr '\n' ' ' |
    grep -oE 'MULTUM_API [a-z][^(;#]*\(' | grep -oE 'multum_\w+\(' | tr -d '(' | sort)
if [[ $library == *.dll ]]; then
    exported=$("$objdump" -p "$library" | sed -n '/Name Pointer\] Table/,/^$/s/^\s*\[ *[0-9]*\].* //p' | sort)
else
    exported=$("$nm" -D --defined-only "$library" | cut -d' ' -f3 | sort)
fi

extra=$(comm -13 <(echo "$declared") <(echo "$exported"))
missing=$(comm -23 <(echo "$declared") <(echo "$exported"))
[[ $files != OFF ]] || missing=$(grep -xE 'multum_(bake|assemble|generate_levels|sample|rasterize|inspect|read|write_memory)' <<<"$missing" || true)
[[ -z $extra$missing ]] || {
    echo "Exported but not declared: ${extra:-none}"
    echo "Declared but not exported: ${missing:-none}"
    exit 1
}
