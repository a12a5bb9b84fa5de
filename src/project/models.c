#include "project/models.h"

#include "base/ascii.h"
#include "base/list.h"
#include "file/gltf.h"
#include "file/model/model.h"
#include "file/path.h"

#include <math.h>

typedef struct model {
    mt_call *call;
    mt_project_plan *plan;
    const char *path;
    const json_t *gltf, *material;
    size_t material_index;
} model;

static mt_job *add_use(const model *m, const char *image, const char *slot,
                       const multum_wrap wrap[2]) {
    mt_job *job =
        image ? mt_add_job(m->call, m->plan, mt_absolute_path(m->call, NULL, image)) : NULL;
    if (!job)
        return NULL;
    job->material = mt_text(m->call, "%s#%06zu", m->path, m->material_index);
    job->origin = mt_text(m->call, "%s in %s", slot, mt_file_name(m->path));
    job->settings.values[MT_SET_WRAP] =
        mt_text(m->call, "%s,%s", mt_wrap_names[wrap[0]], mt_wrap_names[wrap[1]]);
    return mt_ok(m->call) ? job : NULL;
}

static const json_t *member(const json_t *object, const char *outer, const char *inner) {
    return json_object_get(json_object_get(object, outer), inner);
}

static const json_t *texture_of(const model *m, const json_t *slot) {
    return mt_gltf_item(m->gltf, "textures", json_object_get(slot, "index"));
}

/* NULL if the slot has no image. Without a plain one, that of an extension such as WebP's serves.
 */
static const char *image_of(const model *m, const json_t *slot) {
    const json_t *texture = texture_of(m, slot), *source = json_object_get(texture, "source");
    if (!source)
        source = member(json_object_get(texture, "extensions"), "EXT_texture_webp", "source");
    return json_is_number(source)
               ? mt_gltf_image_path(m->call, m->path, m->gltf, (size_t)mt_gltf_whole(source))
               : NULL;
}

static multum_wrap wrap_of(const model *m, const json_t *slot, const char *axis) {
    enum { CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };
    const json_int_t mode = mt_gltf_whole(json_object_get(
        mt_gltf_item(m->gltf, "samplers", json_object_get(texture_of(m, slot), "sampler")), axis));
    return mode == CLAMP_TO_EDGE     ? MULTUM_WRAP_CLAMP
           : mode == MIRRORED_REPEAT ? MULTUM_WRAP_MIRROR
                                     : MULTUM_WRAP_REPEAT;
}

/* A normal map widens roughness only where both lie on the surface alike. */
static const char *normal_map_for(const model *m, const json_t *slot, const json_t *normal) {
    const json_t *mine = member(slot, "extensions", "KHR_texture_transform"),
                 *its = member(normal, "extensions", "KHR_texture_transform");
    const bool alike = (mine == its || json_equal(mine, its)) &&
                       mt_gltf_whole(json_object_get(slot, "texCoord")) ==
                           mt_gltf_whole(json_object_get(normal, "texCoord"));
    const char *image = alike ? image_of(m, normal) : NULL;
    return image ? mt_absolute_path(m->call, NULL, image) : NULL;
}

static bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && mt_same_folded(text + strlen(text) - strlen(end), end);
}

static void set_base_color(const model *m, const json_t *factor, const char **values) {
    const char *mode = json_string_value(json_object_get(m->material, "alphaMode"));
    const json_t *given = json_object_get(m->material, "alphaCutoff"),
                 *opacity = json_array_get(factor, 3);
    /* The test is of the texel's alpha times the material's. */
    const double cutoff =
        (given ? json_number_value(given) : 0.5) / (opacity ? json_number_value(opacity) : 1);
    if (mode && strcmp(mode, "MASK") == 0 && cutoff >= 0.001)
        values[MT_SET_ROLE] = "cutout",
        values[MT_SET_CUTOFF] =
            mt_text(m->call, "%s", mt_spell_real(fmin(cutoff, 1), (char[MT_ITEM_SIZE]){0}));
    if (values[MT_SET_CUTOFF] || (mode && strcmp(mode, "BLEND") == 0))
        values[MT_SET_ALPHA] = NULL;
}

/* `owner` is the material, or the part of it that has the slot. glTF has profiles and EXIF ignored.
 */
static void add_slot(const model *m, const json_t *owner, const char *key, const json_t *slot) {
    const char *image = image_of(m, slot);
    const char *packed =
        image_of(m, member(m->material, "pbrMetallicRoughness", "metallicRoughnessTexture"));
    if (!image || (strcmp(key, "occlusionTexture") == 0 && packed && strcmp(image, packed) == 0))
        return;
    mt_job *job = add_use(m, image, key,
                          (multum_wrap[]){wrap_of(m, slot, "wrapS"), wrap_of(m, slot, "wrapT")});
    if (!job)
        return;
    const char **values = job->settings.values;
    const bool is_base = strcmp(key, "baseColorTexture") == 0 || strcmp(key, "diffuseTexture") == 0;
    const bool is_orm = strcmp(key, "metallicRoughnessTexture") == 0,
               is_gloss = strcmp(key, "specularGlossinessTexture") == 0;
    values[MT_SET_ROLE] = ends_with(key, "normalTexture") ? "normal" : is_orm ? "orm" : "data";
    values[MT_SET_IGNORE_ORIENTATION] = "";
    if (is_base || ends_with(key, "colorTexture") || strcmp(key, "emissiveTexture") == 0)
        values[MT_SET_ROLE] = "color", values[MT_SET_TRANSFER] = "srgb",
        values[MT_SET_ALPHA] = "data";
    if (is_base)
        set_base_color(
            m, json_object_get(owner, key[0] == 'b' ? "baseColorFactor" : "diffuseFactor"), values);
    if (is_orm || is_gloss)
        values[MT_SET_NORMAL] =
            normal_map_for(m, slot, json_object_get(m->material, "normalTexture"));
    if (is_gloss)
        values[MT_SET_CHANNELS] = "srgb,srgb,srgb,gloss";
    /* Shaders read green, blue or alpha from these, which a grey image stored as red would lack. */
    if (strcmp(values[MT_SET_ROLE], "data") == 0 ? strcmp(key, "occlusionTexture") != 0 : is_orm)
        values[MT_SET_SWIZZLE] = is_orm ? "rgb1" : "rgba";
}

/* Every extension names its slots alike, so they need not be listed. */
static void add_slots(const model *m, json_t *owner) {
    const char *key;
    json_t *value;
    json_object_foreach(owner, key, value) {
        if (ends_with(key, "Texture"))
            add_slot(m, owner, key, value);
        else if (strcmp(key, "extras") != 0)
            add_slots(m, value);
    }
}

static void add_gltf_jobs(model *m, json_t *gltf) {
    json_t *item;
    m->gltf = gltf;
    json_array_foreach(json_object_get(gltf, "materials"), m->material_index, item)
        m->material = item,
        add_slots(m, item);
    mt_add_gltf_buffers(m->call, m->path, gltf, &m->plan->dependencies);
}

static void add_obj_jobs(model *m, const mt_model *obj, mt_paths *images) {
    static const char *const slots[MT_MAPS] = {"map_Kd", "norm", "map_Pr"},
                             *const roles[MT_MAPS] = {"color", "normal", "roughness"};
    for (size_t i = 0; i < obj->parts.count; i++)
        mt_add_path(m->call, &m->plan->dependencies, mt_text(m->call, "%s", obj->parts.items[i]));
    /* Exporters disagree on what the other keys hold, as on map_Bump, so names and texels say. */
    for (size_t i = 0; i < obj->obj_images.count; i++)
        mt_add_path(m->call, images, mt_absolute_path(m->call, NULL, obj->obj_images.items[i]));
    for (; m->material_index < obj->material_count; m->material_index++) {
        mt_model_material *material = &obj->materials[m->material_index];
        const char *normal = material->images[MT_NORMAL_MAP].path;
        for (int map = 0; map < MT_MAPS; map++) {
            mt_job *job = add_use(m, material->images[map].path, slots[map],
                                  mt_map_of(&material->material, map)->sampler.wrap);
            if (!job)
                continue;
            job->settings.values[MT_SET_ROLE] =
                map == MT_COLOR_MAP && material->material.opacity == MULTUM_OPACITY_TEST
                    ? "cutout"
                    : roles[map];
            if (map == MT_ROUGHNESS_MAP && normal)
                job->settings.values[MT_SET_NORMAL] = mt_absolute_path(m->call, NULL, normal);
        }
    }
}

bool mt_add_model_jobs(mt_call *call, mt_project_plan *plan, const char *path, mt_paths *images) {
    /* A call of its own, so that a bad model fails alone and its meshes are released at once. */
    multum_context context = *call->context;
    mt_call reading;
    mt_begin(&reading, &context);
    model m = {call, plan, path};
    mt_model obj;
    json_t *gltf = mt_is_gltf(path) ? mt_read_gltf(&reading, path) : NULL;
    if (gltf)
        add_gltf_jobs(&m, gltf);
    else if (!mt_is_gltf(path) && mt_read_model(&reading, path, &obj))
        add_obj_jobs(&m, &obj, images);
    json_decref(gltf);
    const multum_status status = mt_end(&reading);
    mt_job *failed = status ? mt_add_job(call, plan, path) : NULL;
    if (failed)
        failed->status = status, failed->reason = mt_text(call, "%s", context.error);
    return mt_add_path(call, &plan->dependencies, path) && mt_ok(call);
}
