#!/usr/bin/env bash
# Renders the pictures of docs/problems.md from the samples of `make demo`. Usage: problems.sh BUILD_FOLDER
set -euo pipefail
build=$(realpath "$1") pictures=$(realpath "$(dirname "$0")/../docs")/problems
PATH=$build:$PATH
mkdir -p "$pictures"
cd "$build/demo"

# Usage: draw NAME INPUT [RENDER OPTIONS]
draw() {
    multum render "$2" -o "$pictures/$1.png" --size 288x162 "${@:3}"
}

# Usage: compare NAME SOURCE 'FAULTY BAKE OPTIONS' 'FIXED BAKE OPTIONS' [RENDER OPTIONS]
compare() {
    local faulty fixed
    read -ra faulty <<<"$3"
    read -ra fixed <<<"$4"
    multum bake -q "$2" -o fault.ktx2 "${faulty[@]}"
    multum bake -q "$2" -o fixed.ktx2 "${fixed[@]}"
    draw "$1_fault" fault.ktx2 "${@:5}"
    draw "$1_fixed" fixed.ktx2 "${@:5}"
}

compare fence fence.png '--role color --filter box' '' --cutoff 0.5 --yaw 20 --pitch 40 --sampler trilinear
draw fence_truth fence.png --cutoff 0.5 --yaw 20 --pitch 40 --sampler reference

compare blur bricks.png '--filter box' '' --sampler trilinear --pitch 90 --height 3.5 --yaw 20 --psnr
draw blur_truth bricks.png --sampler reference --pitch 90 --height 3.5 --yaw 20

compare ringing checks.png '--filter lanczos' '' --sampler trilinear --pitch 90 --height 0.6 --bias 3

compare halo flower.png '--role color --alpha data --filter box --wrap repeat' '--wrap repeat' --pitch 90 --height 2 --bias 1.5

multum bake -q --roughness 0.2 --normal dents_normal.png -o fixed.ktx2
multum bake -q fixed.ktx2 -o fault.ktx2 --role data
lit=(--scene sphere --normal dents_normal.png)
draw highlight_fault dents_color.png "${lit[@]}" --roughness fault.ktx2 --psnr
draw highlight_fixed dents_color.png "${lit[@]}" --roughness fixed.ktx2 --psnr
draw highlight_truth dents_color.png "${lit[@]}" --roughness fault.ktx2 --sampler reference

multum bake -q tiles.png -o fault.ktx2
multum bake tiles.png -o fixed.ktx2 --grid 2x2 --margin 16 --spacing 32 --stop-when-mixed
for kind in fault fixed; do
    draw "atlas_$kind" tiles.obj --swap "tiles=$kind.ktx2" --shading unlit --distance 1.1 --pitch 25
done
rm fault.ktx2 fixed.ktx2
