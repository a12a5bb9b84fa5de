#!/usr/bin/env bash
# Draws sample textures and bakes them. Usage: demo.sh BUILD_FOLDER
set -euo pipefail
build=$(realpath "$1")
mkdir -p "$build/demo"
cd "$build/demo"
PATH=$build:$PATH
"$build/examples/make_samples"

show() {
    echo "\$ $*"
    "$@"
}

show multum bake bricks.png -o bricks.ktx2 --wrap repeat
show multum bake bricks.png -o bricks_astc.ktx2 --wrap repeat --format astc-6x6 --effort fast
show multum bake bricks_height.png -o bricks_height.ktx2 --wrap repeat --zstd 3
show multum bake flower.png -o flower.ktx2
show multum bake sky.exr -o sky.ktx2 --wrap repeat,clamp
show multum extract flower.ktx2 --level 2 -o flower_level2.png
show multum render bricks.ktx2 -o samplers.png --view sheet --size 400x225 --yaw 20
show multum render flower.ktx2 -o sphere.png --scene sphere --shading ggx --alpha opaque
show multum bake fence.png -o fence.ktx2
show multum bake dents_normal.png -o dents_normal.ktx2
show multum bake --roughness 0.2 --normal dents_normal.png -o dents_roughness.ktx2
show multum bake tiles.png -o tiles.ktx2 --grid 2x2 --margin 16 --spacing 32

# A project, and beside it the same files with their stored values averaged, as a plain tool would.
mkdir -p art plain
cp bricks.png fence.png flower.png dents_normal.png art/
show multum bake art -o baked --target mobile
show multum bake art/*.png -o plain/ --role data --filter box -q
show multum audit art plain -o report.html || (($? == 3))
show multum view baked/*.ktx2 plain/fence.ktx2 sky.ktx2 -o viewer.html

echo
echo "The samples, their baked textures and the pictures are in $PWD"
echo "The audit of the plain chains: $PWD/report.html"
echo "The viewer: $PWD/viewer.html"
