#!/usr/bin/env bash
# Makes a folder of seeds for each target, mostly with the command. Usage: seed.sh MULTUM FOLDER
set -euo pipefail
multum=$(realpath "$1")
mkdir -p "$2"/{containers,blocks,images,sheet,settings,gltf}
cd "$2"

convert -size 12x8 gradient:red-blue -alpha set -channel A -fx 'i/w' -depth 8 images/a.png
convert images/a.png -resize '4x4!' square.png
for kind in jpg tga bmp psd hdr webp tif; do
    convert images/a.png "images/a.$kind"
done
convert images/a.png -compress RLE images/rle.tga
convert images/a.png -colors 8 -type Palette images/palette.tga
convert images/a.png -compress None -depth 16 -interlace Plane images/planar.tif
convert images/a.png -compress LZW -define tiff:tile-geometry=16x16 tiff64:images/tiled.tif
convert images/a.png -compress None -alpha off -colors 8 -type Palette images/palette.tif
convert images/a.png -compress None -alpha off -colorspace CMYK images/cmyk.tif
convert images/a.png -compress Zip -depth 32 -define quantum:format=floating-point images/float.tif
convert images/a.png -colorspace Gray -depth 16 -compress RLE images/grey.psd
convert images/a.png -colors 8 -type Palette images/palette.bmp
convert images/a.png -colorspace CMYK -interlace JPEG images/cmyk.jpg
convert images/a.png -colorspace Gray -depth 16 -interlace PNG images/grey.png

bake() {
    "$multum" bake -q -o "containers/$1" "${@:2}"
}
for kind in ktx2 ktx dds; do
    for format in rgba8 rgba16f bc1 bc5 bc7 astc-6x6; do
        bake "$format.$kind" images/a.png --format "$format" --role data
    done
    bake "cube.$kind" square.png square.png square.png square.png square.png square.png --cube
    bake "array.$kind" square.png square.png --array --format bc3
    bake "volume.$kind" square.png square.png --volume --flip
done
convert images/a.png -define dds:compression=none containers/masks.dds
bake zstd.ktx2 images/a.png --zstd 3
bake a.astc images/a.png --format astc-4x4
"$multum" extract containers/rgba16f.ktx2 -o images/a.exr

for kind in {0..22}; do
    printf '%b' "\\0$(printf %o "$kind")\\03\\04\\0$((kind % 8))" | cat - containers/rgba16f.dds >"blocks/$kind"
done

frame='"frame":{"x":1,"y":2,"w":9,"h":7},"rotated":true,"trimmed":false'
meta='"meta":{"image":"a.png","size":{"w":24,"h":24},"scale":"1"}'
echo "{\"frames\":{\"a\":{$frame},\"b\":{\"frame\":{\"x\":12,\"y\":0,\"w\":12,\"h\":24}}},$meta}" >sheet/hash
echo "{\"frames\":[{\"filename\":\"a\",$frame}],$meta}" >sheet/array
echo "{\"textures\":[{\"image\":\"a.png\",\"frames\":[{$frame}]}]}" >sheet/pages

printf '%s\n' 'target = mobile' 'astc-blocks = 4x4,6x6' '[**/wall_[rn]*]  ; maps' 'wrap: repeat, clamp' \
    'channels = mean,gloss' 'normal = "../a b.png"' 'grid = 2x2 # cells' '[*.png]' 'skip = no' \
    'container = dds' 'role = data' 'cutoff = 0.5' 'swizzle = bgr1' 'atlas = none' >settings/all

data=$(base64 -w0 square.png)
size=$(stat -c %s square.png)
json='{"asset":{"version":"2.0"},"buffers":[{"uri":"data:;base64,'$data'"},{}],
"bufferViews":[{"buffer":0,"byteLength":'$size'},{"buffer":1,"byteOffset":0,"byteLength":'$size'}],
"images":[{"bufferView":0},{"bufferView":1},{"uri":"data:;base64,'$data'"},{"uri":"../a%20b.png"}],
"samplers":[{"wrapS":33071}],"textures":[{"source":0,"sampler":0},{"source":1},{"source":2},{"source":3}],
"materials":[{"alphaMode":"MASK","alphaCutoff":0.3,"normalTexture":{"index":3},"emissiveTexture":{"index":0},
"pbrMetallicRoughness":{"baseColorFactor":[1,1,1,0.5],"baseColorTexture":{"index":1},"metallicRoughnessTexture":{"index":2}},
"extensions":{"a":{"specularGlossinessTexture":{"index":0,"texCoord":1}}}}]}'
echo "$json" >gltf/text
printf 'glTF\2\0\0\0\0\0\0\0\0\10\0\0JSON%-2048s\0\0\0\0BIN\0' "$json" | cat - square.png >gltf/binary
