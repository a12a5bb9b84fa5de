#include "import/model/gltf_extensions.h"

#include "base/maths.h"
#include "import/model/model.h"

#include <string.h>

/* Those that are read, and those that change neither an image's meaning nor a mesh. */
static const char *const honoured[] = {
    "ADOBE_materials_clearcoat_specular",
    "ADOBE_materials_clearcoat_tint",
    "ADOBE_materials_thin_transparency",
    "AGI_articulations",
    "AGI_stk_metadata",
    "CESIUM_primitive_outline",
    "EXT_lights_ies",
    "EXT_lights_image_based",
    "EXT_mesh_gpu_instancing",
    "EXT_mesh_manifold",
    "EXT_mesh_primitive_restart",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "GODOT_single_root",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_interactivity",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_node_visibility",
    "KHR_texture_transform",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "MSFT_lod",
    "MSFT_texture_dds",
};

/* Those that are not read, but are known to concern only images or only meshes. */
static const struct {
    const char *name;
    unsigned blocks;
    const char *fix;
} partial[] = {
    {"EXT_texture_astc", MT_FOR_IMAGES, "with PNG, JPEG or WebP images"},
    {"EXT_texture_avif", MT_FOR_IMAGES, "with PNG, JPEG or WebP images"},
    {"KHR_texture_basisu", MT_FOR_IMAGES, "with PNG, JPEG or WebP images"},
    {"KHR_techniques_webgl", MT_FOR_IMAGES, "with PBR materials"},
    {"KHR_accessor_float64", MT_FOR_MESHES, "with 32-bit floats"},
    {"KHR_gaussian_splatting", MT_FOR_MESHES, "as triangles"},
};

static bool check_extension(mt_call *call, const char *name, unsigned purposes) {
    const char *fix = "without it";
    for (size_t i = 0; i < MT_COUNT(honoured); i++)
        if (strcmp(name, honoured[i]) == 0)
            return true;
    for (size_t i = 0; i < MT_COUNT(partial); i++) {
        if (strcmp(name, partial[i].name) != 0)
            continue;
        if (!(partial[i].blocks & purposes))
            return true;
        fix = partial[i].fix;
    }
    return MT_FAIL(call, UNSUPPORTED,
                   "it requires the extension %.100s, which Multum does not read; export it %s",
                   name, fix);
}

bool mt_check_required_extensions(mt_gltf_object root, unsigned purposes) {
    const json_t *names = json_object_get(root.json, "extensionsRequired");
    for (size_t i = 0; i < mt_gltf_length(root, "extensionsRequired"); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name)
            return mt_gltf_refuse(root, "extensionsRequired is not an array of names");
        if (!check_extension(root.call, name, purposes))
            return false;
    }
    return mt_ok(root.call);
}

bool mt_uses_gltf_extension(mt_gltf_object root, const char *name) {
    const json_t *names = json_object_get(root.json, "extensionsUsed");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *used = json_string_value(json_array_get(names, i));
        if (used && strcmp(used, name) == 0)
            return true;
    }
    return false;
}
