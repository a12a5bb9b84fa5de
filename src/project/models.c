/* The jobs that a model's materials ask for: one for each use of an image, with the settings of its
 * slot spelt out as text, so that a job can be printed as a single bake. */
#include "project/models.h"

#include "base/attempt.h"
#include "base/list.h"
#include "base/memory.h"
#include "base/path.h"
#include "import/model/gltf.h"
#include "import/model/model.h"

#include <string.h>

/* What each kind of slot is baked with. A grey image would be stored as red alone, where shaders
 * read green, blue or alpha, unless it has a swizzle. Slots of one kind get the same whichever
 * channel they read, so those that share an image share its output. */
static const mt_settings slot_settings[] = {
    [MT_SLOT_BASE_COLOR].values = {[MT_SET_ROLE] = "color"},
    [MT_SLOT_COLOR].values = {[MT_SET_ROLE] = "color"},
    [MT_SLOT_NORMAL].values = {[MT_SET_ROLE] = "normal"},
    [MT_SLOT_DATA].values = {[MT_SET_ROLE] = "data", [MT_SET_SWIZZLE] = "rgba"},
    [MT_SLOT_OCCLUSION].values = {[MT_SET_ROLE] = "data"},
    [MT_SLOT_METALLIC_ROUGHNESS].values = {[MT_SET_ROLE] = "orm", [MT_SET_SWIZZLE] = "rgb1"},
    [MT_SLOT_GREEN_ROUGHNESS].values = {[MT_SET_ROLE] = "data", [MT_SET_SWIZZLE] = "rgba"},
    [MT_SLOT_SPECULAR_GLOSSINESS].values = {[MT_SET_ROLE] = "data",
                                            [MT_SET_SWIZZLE] = "rgba",
                                            [MT_SET_CHANNELS] = "srgb,srgb,srgb,gloss"},
    [MT_SLOT_GREY_ROUGHNESS].values = {[MT_SET_ROLE] = "roughness"},
};

typedef struct planner {
    mt_call *call;
    mt_project_plan *plan;
    mt_model *model;
    /* For each image: its absolute path once it is needed, and whether its bytes are there. */
    const char **sources;
    bool *is_lost;
} planner;

static void add_left_out(mt_call *call, mt_project_plan *plan, const char *source,
                         multum_status status, const char *reason) {
    mt_job *job = mt_add_job(call, plan, source);
    if (!job)
        return;
    job->status = status;
    job->reason = mt_text(call, "%s", reason);
}

static bool add_embedded(const planner *p, size_t index) {
    mt_call *call = p->call;
    const char *source = p->sources[index];
    mt_attempt attempt;
    mt_gltf_bytes bytes;
    mt_call *locating = mt_begin_attempt(&attempt, p->model->call);
    locating->subject = source;
    mt_locate_gltf_image(mt_gltf_item(mt_gltf_root(locating, p->model->gltf), "images", index),
                         &bytes);
    const multum_status status = mt_end_attempt(&attempt);
    if (status) {
        add_left_out(call, p->plan, source, status, attempt.context.error);
        return false;
    }
    return mt_keep_embedded_image(call, &p->plan->embedded, source, &bytes);
}

/* NULL for an embedded image that cannot be found, which has then failed once. */
static const char *source_of(const planner *p, size_t index) {
    const mt_model_image *image = &p->model->images[index];
    if (!p->sources[index]) {
        p->sources[index] = mt_absolute_path(p->call, NULL, image->path);
        p->is_lost[index] = !p->sources[index] || (image->is_embedded && !add_embedded(p, index));
    }
    return p->is_lost[index] ? NULL : p->sources[index];
}

/* NULL for 1, which is the default. */
static const char *spell_factor(mt_call *call, double factor) {
    char text[MT_ITEM_SIZE];
    return strcmp(mt_spell_real(factor, text), "1") == 0 ? NULL : mt_text(call, "%s", text);
}

/* A normal map that is missing or unusable fails as a job of its own, and widens nothing. */
static void set_widening(const planner *p, const mt_texture_use *use, const char **values) {
    const char *normal = source_of(p, use->normal->image);
    if (!normal || (!p->model->images[use->normal->image].is_embedded && !mt_is_readable(normal)))
        return;
    values[MT_SET_NORMAL] = normal;
    values[MT_SET_OPTIONAL_NORMAL] = "";
    values[MT_SET_NORMAL_SCALE] = spell_factor(p->call, use->normal->factor);
    values[MT_SET_ROUGHNESS_FACTOR] = spell_factor(p->call, use->factor);
    if (use->kind == MT_SLOT_GREEN_ROUGHNESS)
        values[MT_SET_CHANNELS] = "mean,roughness,mean,mean";
}

static void set_opacity(const planner *p, const multum_material *material, const char **values) {
    const float cutoff = mt_texel_cutoff(material);
    char text[MT_ITEM_SIZE];
    if (cutoff > 0 || material->opacity == MULTUM_OPACITY_BLEND)
        values[MT_SET_ALPHA] = NULL;
    if (cutoff == 0)
        return;
    values[MT_SET_ROLE] = "cutout";
    /* The material tests alpha. Without this, a grey image would be taken for a mask. */
    values[MT_SET_SWIZZLE] = "rgba";
    if (p->model->gltf)
        values[MT_SET_CUTOFF] = mt_text(p->call, "%s", mt_spell_real(cutoff, text));
}

static mt_settings settings_of(const planner *p, const multum_material *material,
                               const mt_texture_use *use) {
    mt_settings settings = slot_settings[use->kind];
    const char **values = settings.values;
    const multum_wrap *wrap = use->sampler.wrap;
    values[MT_SET_WRAP] = mt_text(p->call, "%s,%s", mt_wrap_names[wrap[0]], mt_wrap_names[wrap[1]]);
    /* glTF has profiles and EXIF ignored. */
    if (p->model->gltf)
        values[MT_SET_IGNORE_ORIENTATION] = "";
    if (p->model->gltf && (use->kind == MT_SLOT_BASE_COLOR || use->kind == MT_SLOT_COLOR)) {
        values[MT_SET_TRANSFER] = "srgb";
        values[MT_SET_ALPHA] = "data";
    }
    if (use->kind == MT_SLOT_BASE_COLOR)
        set_opacity(p, material, values);
    if (use->normal)
        set_widening(p, use, values);
    return settings;
}

static void add_material(const planner *p, size_t index, mt_paths *images) {
    mt_call *call = p->call;
    const char *path = p->model->path;
    const mt_model_material *material = &p->model->materials[index];
    if (material->damage)
        add_left_out(call, p->plan, path, material->damage_status, material->damage);
    for (size_t i = 0; i < material->use_count && mt_ok(call); i++) {
        const mt_texture_use *use = &material->uses[i];
        const char *source = source_of(p, use->image);
        if (!source || use->is_packed)
            continue;
        if (use->kind == MT_SLOT_UNSAID) {
            mt_add_path(call, images, source);
            continue;
        }
        const mt_settings settings = settings_of(p, &material->material, use);
        mt_job *job = mt_add_job(call, p->plan, source);
        if (!job)
            return;
        job->settings = settings;
        job->material = mt_text(call, "%s#%06zu", path, index);
        job->origin = mt_text(call, "%s in %s", use->slot, mt_file_name(path));
    }
}

/* In a folder, a fallback would otherwise be baked by its name, mostly to its WebP's output. */
static void note_fallbacks(const planner *p) {
    for (size_t i = 0; i < p->model->image_count; i++) {
        const mt_model_image *image = &p->model->images[i];
        const char *source = image->path && !image->is_used && !image->is_embedded
                                 ? mt_absolute_path(p->call, NULL, image->path)
                                 : NULL;
        if (source)
            add_left_out(p->call, p->plan, source, MULTUM_OK,
                         "it is only the fallback of a WebP image, which is baked");
    }
}

static void add_jobs(planner *p, mt_paths *images) {
    mt_call *call = p->call;
    const mt_model *model = p->model;
    p->sources = mt_allocate_zeroed(call, model->image_count * sizeof *p->sources);
    p->is_lost = mt_allocate_zeroed(call, model->image_count * sizeof *p->is_lost);
    for (size_t i = 0; i < model->material_count && mt_ok(call); i++)
        add_material(p, i, images);
    note_fallbacks(p);
    for (size_t i = 0; i < model->parts.count; i++)
        mt_add_path(call, &p->plan->dependencies, mt_text(call, "%s", model->parts.items[i]));
    if (model->missing_part && model->parts.count)
        add_left_out(call, p->plan, mt_absolute_path(call, NULL, model->missing_part), MULTUM_OK,
                     "a model names this material file, but it is missing");
}

bool mt_add_model_jobs(mt_call *call, mt_project_plan *plan, const char *path, mt_paths *images) {
    /* A call of its own, so that a bad model fails alone and its memory is released at once. */
    multum_context context = *call->context;
    mt_call reading;
    mt_model model;
    if (mt_begin(&reading, &context) && mt_open_model(&reading, path, MT_FOR_IMAGES, &model)) {
        planner p = {.call = call, .plan = plan, .model = &model};
        add_jobs(&p, images);
        mt_close_model(&model);
    }
    const multum_status status = mt_end(&reading);
    if (status)
        add_left_out(call, plan, path, status, context.error);
    return mt_add_path(call, &plan->dependencies, path) && mt_ok(call);
}
