#!/usr/bin/env bash
# Bakes the corpus with the default settings, and has tools/judge.py score each chain
# against its classic methods. Usage: quality.sh MULTUM [color|specular|cutout] [SEED]
set -euo pipefail
multum=$(realpath "$1") only=${2:-} seed=${3:-1}
corpus=${MULTUM_CORPUS:-../shared/corpus}
judge=$(realpath "$(dirname "$0")/../tools/judge.py")
if [ ! -f "$corpus/manifest.tsv" ]; then
    echo "quality.sh: there is no corpus at $corpus; set MULTUM_CORPUS" >&2
    exit 1
fi
cd "$corpus"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

bake() {
    "$multum" bake -q --format rgba8 -o "$work/$1.ktx2" "${@:2}"
}

judge() {
    /usr/bin/python3 "$judge" "$@" --seed "$seed" --wrap "$wrap" |
        jq -c --arg file "$path" '. + {$file}' >>"$work/$1.json"
}

while IFS=$'\t' read -r path role width height companion wrap cutoff; do
    kind=$role
    [[ $role = roughness || $role = orm ]] && kind=specular
    [[ $kind = "${only:-$kind}" ]] || continue
    ((width & (width - 1) || height & (height - 1))) && continue
    case $kind in
    color)
        bake color "$path"
        judge color "$path" "$work/color.ktx2"
        ;;
    cutout)
        bake cutout "$path"
        judge cutout "$path" "$work/cutout.ktx2" --cutoff "$cutoff"
        ;;
    specular)
        bake normal "$companion"
        bake rough "$path" --normal "$companion"
        judge specular "$companion" "$path" "$work/normal.ktx2" "$work/rough.ktx2" \
            --channel "$([ "$role" = orm ] && echo 1 || echo 0)"
        ;;
    esac
done < <(tail -n +2 manifest.tsv)

if ! compgen -G "$work/*.json" >/dev/null; then
    echo "quality.sh: the corpus has no file to score as ${only:-color, specular or cutout}" >&2
    exit 1
fi

# Prints the figures that a jq expression gives for each file, and their means.
table() {
    [ -f "$work/$1.json" ] || return 0
    printf '\n%s\n' "$2"
    jq -rs "map([$3, .file]) | . + [(map(.[:-1]) | transpose | map(map(values) | add / length)) + [\"mean\"]] |
        .[] | map(if type == \"number\" then . * 100 | round / 100 else . // \"-\" end) | @tsv" "$work/$1.json"
}

table color 'dB: trilinear over the best classic row; anisotropic and steadiness over Lanczos4' \
    '.baked.trilinear_db - ([.box, .kaiser, .lanczos4 | .trilinear_db] | max),
     .baked.aniso_db - .lanczos4.aniso_db, .baked.steady_db - .lanczos4.steady_db'
table specular 'dB: highlights over the best classic row' \
    '.baked.highlight_db - ([.box, .toksvig, .half_vmf | .highlight_db] | max)'
table cutout 'drift; local and toggle as shares of the castano row (toggle only where that row holds)' \
    '.baked.drift, .baked.local / .castano.local,
     (if .castano.drift > 2 then null else .baked.toggle / .castano.toggle end)'
