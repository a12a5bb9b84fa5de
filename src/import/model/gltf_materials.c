/* A glTF's materials: their factors, and what each texture slot reads from which image.
 *
 * One table has the slots of the specification and its extensions. Any other member whose name ends
 * in "Texture" is taken for a slot too, and its name says what it holds, since vendors follow
 * Khronos's naming. Each slot, and each material's factors, are read as an attempt, so that damage
 * to one leaves the others usable. */
#include "base/attempt.h"
#include "base/list.h"
#include "base/maths.h"
#include "base/memory.h"
#include "base/path.h"
#include "import/model/gltf_extensions.h"
#include "import/model/readers.h"

#include <math.h>

#define PBR "pbrMetallicRoughness"
#define SPECULAR_GLOSSINESS "KHR_materials_pbrSpecularGlossiness"

typedef struct slot {
    const char *owner; /* the member or the extension of the material that has it; "": itself */
    const char *name;
    mt_slot_kind kind;      /* which gives the colour space */
    const char *channels;   /* that the shader reads */
    const char *factor;     /* the owner's member that multiplies its roughness or gloss */
    double default_factor;  /* of that member */
    const char *normal;     /* the slot whose normals that roughness lies under */
    const char *packs_with; /* a slot whose texture may hold this one in its spare channels */
} slot;

/* clang-format off */
static const slot slots[] = {
    /* owner, name, kind, channels */
    {PBR, "baseColorTexture", MT_SLOT_BASE_COLOR, "rgba"},
    {PBR, "metallicRoughnessTexture", MT_SLOT_METALLIC_ROUGHNESS, "gb",
     .factor = "roughnessFactor", .default_factor = 1, .normal = "normalTexture"},
    {"", "normalTexture", MT_SLOT_NORMAL, "rgb"},
    {"", "occlusionTexture", MT_SLOT_OCCLUSION, "r", .packs_with = "metallicRoughnessTexture"},
    {"", "emissiveTexture", MT_SLOT_COLOR, "rgb"},
    {SPECULAR_GLOSSINESS, "diffuseTexture", MT_SLOT_BASE_COLOR, "rgba"},
    {SPECULAR_GLOSSINESS, "specularGlossinessTexture", MT_SLOT_SPECULAR_GLOSSINESS, "rgba",
     .factor = "glossinessFactor", .default_factor = 1, .normal = "normalTexture"},
    {"KHR_materials_anisotropy", "anisotropyTexture", MT_SLOT_DATA, "rgb"},
    {"KHR_materials_clearcoat", "clearcoatTexture", MT_SLOT_DATA, "r",
     .packs_with = "clearcoatRoughnessTexture"},
    {"KHR_materials_clearcoat", "clearcoatRoughnessTexture", MT_SLOT_GREEN_ROUGHNESS, "g",
     .factor = "clearcoatRoughnessFactor", .default_factor = 0, .normal = "clearcoatNormalTexture"},
    {"KHR_materials_clearcoat", "clearcoatNormalTexture", MT_SLOT_NORMAL, "rgb"},
    {"KHR_materials_diffuse_transmission", "diffuseTransmissionTexture", MT_SLOT_DATA, "a"},
    {"KHR_materials_diffuse_transmission", "diffuseTransmissionColorTexture", MT_SLOT_COLOR, "rgb"},
    {"KHR_materials_iridescence", "iridescenceTexture", MT_SLOT_DATA, "r"},
    {"KHR_materials_iridescence", "iridescenceThicknessTexture", MT_SLOT_DATA, "g"},
    {"KHR_materials_sheen", "sheenColorTexture", MT_SLOT_COLOR, "rgb"},
    /* Sheen's lobe is not GGX, so the rules that widen roughness do not hold for it. */
    {"KHR_materials_sheen", "sheenRoughnessTexture", MT_SLOT_DATA, "a"},
    {"KHR_materials_specular", "specularTexture", MT_SLOT_DATA, "a"},
    {"KHR_materials_specular", "specularColorTexture", MT_SLOT_COLOR, "rgb"},
    {"KHR_materials_transmission", "transmissionTexture", MT_SLOT_DATA, "r"},
    {"KHR_materials_volume", "thicknessTexture", MT_SLOT_DATA, "g"},
    {"ADOBE_materials_clearcoat_tint", "clearcoatTintTexture", MT_SLOT_COLOR, "rgb"},
};
/* clang-format on */

typedef struct material_reader {
    mt_model *model;
    mt_model_material *out;
    ptrdiff_t found[MT_COUNT(slots)]; /* for each slot of the table: its place in the uses, or -1 */
} material_reader;

static multum_wrap read_wrap(mt_gltf_object sampler, const char *axis) {
    enum { REPEAT = 10497, CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };
    switch (mt_gltf_whole(sampler, axis, REPEAT)) {
    case CLAMP_TO_EDGE: return MULTUM_WRAP_CLAMP;
    case MIRRORED_REPEAT: return MULTUM_WRAP_MIRROR;
    default: return MULTUM_WRAP_REPEAT;
    }
}

static multum_sampler read_sampler(mt_gltf_object sampler) {
    enum {
        NEAREST = 9728,
        LINEAR,
        NEAREST_MIPMAP_NEAREST = 9984,
        LINEAR_MIPMAP_NEAREST,
        NEAREST_MIPMAP_LINEAR,
        LINEAR_MIPMAP_LINEAR
    };
    uint64_t min = mt_gltf_whole(sampler, "minFilter", LINEAR_MIPMAP_LINEAR);
    if (min < NEAREST || min > LINEAR_MIPMAP_LINEAR)
        min = LINEAR_MIPMAP_LINEAR;
    const bool mag_is_nearest = mt_gltf_whole(sampler, "magFilter", LINEAR) == NEAREST;
    multum_level_filter mip =
        min <= LINEAR_MIPMAP_NEAREST ? MULTUM_LEVEL_NEAREST : MULTUM_LEVEL_LINEAR;
    if (min <= LINEAR)
        mip = MULTUM_LEVEL_NONE;
    return (multum_sampler){
        .method = min == LINEAR_MIPMAP_LINEAR ? MULTUM_METHOD_ANISOTROPIC : MULTUM_METHOD_ISOTROPIC,
        .mag = mag_is_nearest ? MULTUM_TEXEL_NEAREST : MULTUM_TEXEL_LINEAR,
        .min = min % 2 ? MULTUM_TEXEL_LINEAR : MULTUM_TEXEL_NEAREST,
        .mip = mip,
        .wrap = {read_wrap(sampler, "wrapS"), read_wrap(sampler, "wrapT")},
    };
}

/* KHR_texture_transform scales, then turns anticlockwise as seen with v running down, then moves.
 */
static mt_uv_mapping read_mapping(mt_gltf_object info) {
    const mt_gltf_object transform = mt_gltf_extension(info, "KHR_texture_transform");
    double offset[2] = {0, 0};
    double scale[2] = {1, 1};
    mt_gltf_numbers(transform, "offset", 2, offset);
    mt_gltf_numbers(transform, "scale", 2, scale);
    const double rotation = mt_gltf_number(transform, "rotation", 0);
    const double c = cos(rotation);
    const double s = sin(rotation);
    return (mt_uv_mapping){
        .set = mt_gltf_whole(transform, "texCoord", mt_gltf_whole(info, "texCoord", 0)),
        .matrix = {{(float)(c * scale[0]), (float)(s * scale[1]), (float)offset[0]},
                   {(float)(-s * scale[0]), (float)(c * scale[1]), (float)offset[1]}},
    };
}

/* A texture's plain source is the fallback for its WebP. It is preferred to an image that is
 * already compressed for a GPU, which serves only where there is no other. */
static mt_gltf_object choose_image(mt_gltf_object texture) {
    static const char *const extensions[] = {
        "EXT_texture_webp", NULL, "MSFT_texture_dds", "EXT_texture_astc", "KHR_texture_basisu",
        "EXT_texture_avif",
    };
    mt_gltf_object image = {0};
    for (size_t i = 0; i < MT_COUNT(extensions) && !image.json; i++) {
        const mt_gltf_object owner =
            extensions[i] ? mt_gltf_extension(texture, extensions[i]) : texture;
        image = mt_gltf_follow(owner, "source", "images");
    }
    return image;
}

static bool name_image(mt_model *model, mt_gltf_object image) {
    mt_model_image *out = &model->images[image.index];
    if (out->path)
        return true;
    const char *path = mt_gltf_image_path(image);
    if (!mt_ok(image.call))
        return false;
    *out = (mt_model_image){
        .path = path,
        .name = json_string_value(json_object_get(image.json, "name")),
        .is_embedded = mt_embedded_mark(path),
    };
    return true;
}

/* False also for a texture without an image, which the specification allows. After a failure,
 * `use` has the images that were reached. */
static bool read_use(mt_model *model, mt_gltf_object owner, const slot *form, mt_texture_use *use) {
    mt_gltf_object info = mt_gltf_child(owner, form->name);
    info.member = form->name;
    if (!info.json)
        return false;
    const mt_gltf_object texture = mt_gltf_require(info, "index", "textures");
    const mt_gltf_object image = choose_image(texture);
    if (!image.json)
        return false;
    use->image = image.index;
    if (!name_image(model, image))
        return false;
    const mt_gltf_object plain = mt_gltf_follow(texture, "source", "images");
    *use = (mt_texture_use){
        .slot = form->name,
        .kind = form->kind,
        .image = image.index,
        .fallback = plain.json && name_image(model, plain) ? plain.index : image.index,
        .sampler = read_sampler(mt_gltf_follow(texture, "sampler", "samplers")),
        .mapping = read_mapping(info),
        .factor = 1,
    };
    if (form->kind == MT_SLOT_NORMAL)
        use->factor = fmax(-1e6, fmin(mt_gltf_number(info, "scale", 1), 1e6));
    if (form->factor)
        use->factor = fmax(0, fmin(mt_gltf_number(owner, form->factor, form->default_factor), 1));
    return mt_ok(owner.call);
}

static bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && mt_same_folded(text + strlen(text) - strlen(end), end);
}

static size_t find_slot(const char *owner, const char *name) {
    size_t i = 0;
    while (i < MT_COUNT(slots) &&
           (strcmp(slots[i].name, name) != 0 || (owner && strcmp(slots[i].owner, owner) != 0)))
        i++;
    return i;
}

static slot guess_slot(const char *name) {
    const size_t same_name = find_slot(NULL, name);
    slot guess = {.name = name, .kind = MT_SLOT_DATA};
    if (same_name < MT_COUNT(slots))
        guess.kind = slots[same_name].kind;
    else if (ends_with(name, "normalTexture"))
        guess.kind = MT_SLOT_NORMAL;
    else if (ends_with(name, "colorTexture"))
        guess.kind = MT_SLOT_COLOR;
    return guess;
}

static bool is_drawn(const slot *form) {
    return form->kind == MT_SLOT_BASE_COLOR || form->kind == MT_SLOT_METALLIC_ROUGHNESS ||
           form->kind == MT_SLOT_SPECULAR_GLOSSINESS || strcmp(form->name, "normalTexture") == 0;
}

/* Ends an attempt, and keeps its error if it has one. */
static void note_damage(mt_attempt *attempt, mt_material_damage damage, mt_model_material *out) {
    mt_call *call = attempt->parent;
    damage.status = mt_end_attempt(attempt);
    if (!damage.status)
        return;
    damage.error = mt_text(call, "%s", attempt->context.error);
    if (damage.error && MT_MAKE_ROOM(call, out->damage, out->damage_count))
        out->damage[out->damage_count++] = damage;
}

static void add_use(material_reader *reader, mt_gltf_object owner, const char *owner_name,
                    const char *name) {
    mt_call *call = reader->model->call;
    mt_model_material *out = reader->out;
    const size_t known = find_slot(owner_name, name);
    const slot form = known < MT_COUNT(slots) ? slots[known] : guess_slot(name);
    /* A vendor's member may be named like a slot and be something else. */
    if (known == MT_COUNT(slots) && !json_object_get(json_object_get(owner.json, name), "index"))
        return;
    mt_attempt attempt;
    mt_texture_use use = {.image = MT_NO_IMAGE, .fallback = MT_NO_IMAGE};
    owner.call = mt_begin_attempt(&attempt, call);
    const bool is_read = read_use(reader->model, owner, &form, &use);
    const mt_material_damage damage = {
        .is_of_slot = true,
        .shows = known < MT_COUNT(slots) && is_drawn(&form),
        .image = use.image,
        .fallback = use.fallback,
    };
    note_damage(&attempt, damage, out);
    if (!is_read || !MT_MAKE_ROOM(call, out->uses, out->use_count))
        return;
    if (known < MT_COUNT(slots))
        reader->found[known] = (ptrdiff_t)out->use_count;
    out->uses[out->use_count++] = use;
    reader->model->images[use.image].is_used = true;
}

static void add_uses(material_reader *reader, mt_gltf_object owner, const char *owner_name) {
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)owner.json, name, value) {
        mt_gltf_object inner = owner;
        inner.json = value;
        if (!mt_ok(owner.call))
            return;
        if (ends_with(name, "Texture"))
            add_use(reader, owner, owner_name, name);
        else if (json_is_object(value) && strcmp(name, "extras") != 0)
            add_uses(reader, inner, name);
    }
}

static mt_texture_use *use_of(const material_reader *reader, const char *name) {
    const ptrdiff_t place = name ? reader->found[find_slot(NULL, name)] : -1;
    return place < 0 ? NULL : &reader->out->uses[place];
}

static bool share_texture(const mt_texture_use *a, const mt_texture_use *b, const mt_model *model) {
    return strcmp(model->images[a->image].path, model->images[b->image].path) == 0 &&
           a->sampler.wrap[0] == b->sampler.wrap[0] && a->sampler.wrap[1] == b->sampler.wrap[1];
}

static void relate_uses(const material_reader *reader) {
    for (size_t i = 0; i < MT_COUNT(slots); i++) {
        mt_texture_use *use = use_of(reader, slots[i].name);
        const mt_texture_use *normal = use_of(reader, slots[i].normal);
        const mt_texture_use *host = use_of(reader, slots[i].packs_with);
        if (use && normal && mt_same_mapping(&use->mapping, &normal->mapping))
            use->normal = normal;
        if (use && host && share_texture(use, host, reader->model))
            use->is_packed =
                !strpbrk(slots[i].channels, slots[find_slot(NULL, host->slot)].channels);
    }
}

/* These two are edited by hand, and a slip would quietly cost a cutout its coverage. */
static bool read_opacity(mt_gltf_object material, multum_material *out) {
    const json_t *mode = json_object_get(material.json, "alphaMode");
    const json_t *cutoff = json_object_get(material.json, "alphaCutoff");
    const char *name = mode ? json_string_value(mode) : "OPAQUE";
    out->cutoff = cutoff ? (float)mt_json_number(cutoff) : 0.5F;
    if (name && strcmp(name, "OPAQUE") == 0)
        out->opacity = MULTUM_OPACITY_OPAQUE;
    else if (name && strcmp(name, "MASK") == 0)
        out->opacity = MULTUM_OPACITY_TEST;
    else if (name && strcmp(name, "BLEND") == 0)
        out->opacity = MULTUM_OPACITY_BLEND;
    return (out->opacity && !isnan(out->cutoff)) ||
           MT_FAIL(material.call, CORRUPT,
                   "material %zu: make its alphaMode \"OPAQUE\", \"MASK\" or \"BLEND\", and its "
                   "alphaCutoff a number",
                   material.index);
}

static float unit_range(double value) {
    return (float)fmax(0, fmin(value, 1));
}

/* Specular-glossiness, where a material has it, takes the place of metallic-roughness. */
static bool read_factors(mt_gltf_object material, multum_material *out) {
    const mt_gltf_object pbr = mt_gltf_child(material, PBR);
    const mt_gltf_object glossy = mt_gltf_extension(material, SPECULAR_GLOSSINESS);
    double color[4] = {1, 1, 1, 1};
    double specular[3] = {1, 1, 1};
    *out = (multum_material){
        .double_sided = mt_gltf_flag(material, "doubleSided", false),
        .lit = !mt_gltf_extension(material, "KHR_materials_unlit").json,
        .specular_glossiness = glossy.json,
    };
    if (glossy.json) {
        mt_gltf_numbers(glossy, "diffuseFactor", 4, color);
        mt_gltf_numbers(glossy, "specularFactor", 3, specular);
        out->roughness = 1 - unit_range(mt_gltf_number(glossy, "glossinessFactor", 1));
    } else {
        mt_gltf_numbers(pbr, "baseColorFactor", 4, color);
        out->roughness = unit_range(mt_gltf_number(pbr, "roughnessFactor", 1));
        out->metalness = unit_range(mt_gltf_number(pbr, "metallicFactor", 1));
    }
    for (int c = 0; c < 4; c++)
        out->color[c] = unit_range(color[c]);
    for (int c = 0; c < 3; c++)
        out->specular[c] = unit_range(specular[c]);
    return read_opacity(material, out) && mt_ok(material.call);
}

static bool read_material(mt_model *model, size_t index) {
    mt_model_material *out = &model->materials[index];
    material_reader reader = {.model = model, .out = out};
    for (size_t i = 0; i < MT_COUNT(slots); i++)
        reader.found[i] = -1;
    mt_attempt attempt;
    const mt_gltf_object root = mt_gltf_root(mt_begin_attempt(&attempt, model->call), model->gltf);
    mt_gltf_object material = mt_gltf_item(root, "materials", index);
    read_factors(material, &out->material);
    note_damage(&attempt, (mt_material_damage){.shows = true}, out);
    /* An atlas needs the slots even if the factors are damaged. */
    material.call = model->call;
    add_uses(&reader, material, "");
    relate_uses(&reader);
    const bool glossy = out->material.specular_glossiness;
    out->drawn[MT_COLOR_MAP] = use_of(&reader, glossy ? "diffuseTexture" : "baseColorTexture");
    out->drawn[MT_NORMAL_MAP] = use_of(&reader, "normalTexture");
    out->drawn[MT_ROUGHNESS_MAP] =
        use_of(&reader, glossy ? "specularGlossinessTexture" : "metallicRoughnessTexture");
    return mt_ok(model->call);
}

bool mt_open_gltf_model(mt_model *model, unsigned purposes) {
    mt_call *call = model->call;
    mt_gltf *gltf = mt_allocate(call, sizeof *gltf);
    if (!gltf || !mt_open_gltf(call, model->path, gltf))
        return false;
    model->gltf = gltf;
    const mt_gltf_object root = mt_gltf_root(call, gltf);
    if (!mt_check_required_extensions(root, purposes) || !mt_add_gltf_buffers(root, &model->parts))
        return false;
    model->image_count = mt_gltf_count(root, "images");
    model->material_count = mt_gltf_count(root, "materials") + 1;
    model->images = mt_allocate_zeroed(call, model->image_count * sizeof *model->images);
    model->materials = mt_allocate_zeroed(call, model->material_count * sizeof *model->materials);
    for (size_t i = 0; i < model->material_count && mt_ok(call); i++)
        read_material(model, i);
    return mt_ok(call);
}
