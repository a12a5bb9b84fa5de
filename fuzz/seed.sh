#!/usr/bin/env bash
# Makes a folder of seeds for each target, mostly with the command. Usage: seed.sh MULTUM FOLDER
set -euo pipefail
multum=$(realpath "$1")
mkdir -p "$2"/{containers,blocks,images,sheet,settings,gltf,obj}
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
json='{"asset":{"version":"2.0"},"buffers":[{"uri":"data:;base64,'$data'","byteLength":'$size'},{}],
"bufferViews":[{"buffer":0,"byteLength":'$size'},{"buffer":1,"byteOffset":0,"byteLength":'$size'}],
"images":[{"bufferView":0},{"bufferView":1},{"uri":"data:;base64,'$data'"},{"uri":"../a%20b.png"}],
"samplers":[{"wrapS":33071}],"textures":[{"source":0,"sampler":0},{"source":1},{"source":2},{"source":3}],
"materials":[{"alphaMode":"MASK","alphaCutoff":0.3,"normalTexture":{"index":3},"emissiveTexture":{"index":0},
"pbrMetallicRoughness":{"baseColorFactor":[1,1,1,0.5],"baseColorTexture":{"index":1},"metallicRoughnessTexture":{"index":2}},
"extensions":{"a":{"specularGlossinessTexture":{"index":0,"texCoord":1}}}}]}'
echo "$json" >gltf/text

# Prints a GLB of some JSON, and claims a binary chunk of 1024 bytes for what follows.
glb() { printf 'glTF\2\0\0\0\0\0\0\0\0\10\0\0JSON%-2048s\0\4\0\0BIN\0' "$1"; }
glb '{"asset":{"version":"2.0"},"buffers":[{"byteLength":1024}],"bufferViews":[{"buffer":0,"byteLength":'"$size"'}],
"images":[{"bufferView":0}],"textures":[{"source":0}],"materials":[{"emissiveTexture":{"index":0}}],
"extras":[1e999,{"\u0000":"\ud800"}]}' | cat - square.png >gltf/binary

# A strip with sparse, morphed, skinned and instanced vertices, whose UVs are a meshopt stream.
{
    glb '{"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],"buffers":[{"byteLength":58}],
"nodes":[{"children":[1,2],"scale":[1,-1,1]},{"mesh":0,"skin":0},
{"mesh":0,"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"SCALE":0}}}}],"skins":[{"joints":[0,1,2]}],
"meshes":[{"weights":[0.5],"primitives":[{"mode":5,"indices":1,"material":0,"targets":[{"POSITION":0}],
"attributes":{"POSITION":0,"COLOR_0":3,"TEXCOORD_0":2,"JOINTS_0":3,"WEIGHTS_0":3}}]}],
"materials":[{"normalTexture":{"index":0,"scale":2,"extensions":{"KHR_texture_transform":{"rotation":1}}}}],"textures":[{}],
"bufferViews":[{"buffer":0,"byteLength":16},{"buffer":0,"byteLength":16,"byteStride":4,"extensions":{"KHR_meshopt_compression":
{"buffer":0,"byteOffset":16,"byteLength":42,"byteStride":4,"count":4,"mode":"ATTRIBUTES","filter":"COLOR"}}}],
"accessors":[{"bufferView":0,"componentType":5120,"count":4,"type":"VEC3",
"sparse":{"count":1,"indices":{"bufferView":0,"componentType":5121},"values":{"bufferView":0,"byteOffset":4}}},
{"bufferView":0,"componentType":5121,"count":4,"type":"SCALAR"},
{"bufferView":1,"componentType":5123,"normalized":true,"count":4,"type":"VEC2"},
{"bufferView":0,"componentType":5121,"count":4,"type":"VEC4"}]}'
    printf '\0\1\2\1\2\0\1\0\0\2\2\1\1\0\0\2\241\377abcdefghijklmnop'
    head -c 24 /dev/zero
} >gltf/mesh

cat >obj/text <<'END'
mtllib model.mtl "other one.mtl"
newmtl unused
map_Kd -s 1 1 -o .5 -clamp on C:\art\a b.png
newmtl m
Kd 1 0.5 1e-1
Tr 0.25
v 0 0 0 1 0 0
v 2 0 0
v 1 1 0
v 2 2 0
v 0 2 0
vt 0 0
vt 1 0.5
vn 0 0 1
usemtl m
f 1/1/1 2/2/1 3/-1/1 \
  4/1 5/2
f -1//1 -2 -3
END
