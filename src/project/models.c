/* The jobs that a model's materials ask for: one for each use of an image. Whatever the slot, its
 * sampler and its material say becomes a setting, so that a job can be printed as a single bake. */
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
static const struct slot_options {
    multum_role role;
    char swizzle[5];
    multum_meaning channels[4];
} slot_options[] = {
    [MT_SLOT_BASE_COLOR] = {.role = MULTUM_ROLE_COLOR},
    [MT_SLOT_COLOR] = {.role = MULTUM_ROLE_COLOR},
    [MT_SLOT_NORMAL] = {.role = MULTUM_ROLE_NORMAL},
    [MT_SLOT_DATA] = {.role = MULTUM_ROLE_DATA, .swizzle = "rgba"},
    [MT_SLOT_OCCLUSION] = {.role = MULTUM_ROLE_DATA},
    [MT_SLOT_METALLIC_ROUGHNESS] = {.role = MULTUM_ROLE_ORM, .swizzle = "rgb1"},
    [MT_SLOT_GREEN_ROUGHNESS] = {.role = MULTUM_ROLE_DATA, .swizzle = "rgba"},
    [MT_SLOT_SPECULAR_GLOSSINESS] = {.role = MULTUM_ROLE_DATA,
                                     .swizzle = "rgba",
                                     .channels = {MULTUM_MEANING_SRGB, MULTUM_MEANING_SRGB,
                                                  MULTUM_MEANING_SRGB, MULTUM_MEANING_GLOSS}},
    [MT_SLOT_GREY_ROUGHNESS] = {.role = MULTUM_ROLE_ROUGHNESS},
};

typedef struct model_reader {
    mt_call *call;
    mt_project_plan *plan;
    mt_model *model;
    /* For each image: its absolute path once it is needed, and whether its bytes are there. */
    const char **sources;
    bool *is_lost;
} model_reader;

/* Adds a job that is skipped or, with a status, has failed. */
static void add_left_out(mt_call *call, mt_project_plan *plan, const char *source,
                         multum_status status, const char *reason) {
    mt_job *job = mt_add_job(call, plan, source);
    if (!job)
        return;
    job->status = status;
    job->reason = mt_text(call, "%s", reason);
}

static bool add_embedded(const model_reader *reader, size_t index) {
    mt_call *call = reader->call;
    const char *source = reader->sources[index];
    mt_attempt attempt;
    mt_gltf_bytes bytes;
    mt_call *locating = mt_begin_attempt(&attempt, reader->model->call);
    locating->subject = source;
    mt_locate_gltf_image(mt_gltf_item(mt_gltf_root(locating, reader->model->gltf), "images", index),
                         &bytes);
    const multum_status status = mt_end_attempt(&attempt);
    if (status) {
        add_left_out(call, reader->plan, source, status, attempt.context.error);
        return false;
    }
    return mt_keep_embedded_image(call, &reader->plan->embedded, source, &bytes);
}

/* NULL for an embedded image that cannot be found, which has then failed once. */
static const char *source_of(const model_reader *reader, size_t index) {
    const mt_model_image *image = &reader->model->images[index];
    if (!reader->sources[index]) {
        reader->sources[index] = mt_absolute_path(reader->call, NULL, image->path);
        reader->is_lost[index] =
            !reader->sources[index] || (image->is_embedded && !add_embedded(reader, index));
    }
    return reader->is_lost[index] ? NULL : reader->sources[index];
}

/* A normal map that is missing or unusable fails as a job of its own, and widens nothing. */
static void give_widening(const model_reader *reader, const mt_texture_use *use,
                          mt_settings *settings) {
    static const multum_meaning roughness_in_green[4] = {
        MULTUM_MEANING_MEAN, MULTUM_MEANING_ROUGHNESS, MULTUM_MEANING_MEAN, MULTUM_MEANING_MEAN};
    const char *normal = source_of(reader, use->normal->image);
    if (!normal ||
        (!reader->model->images[use->normal->image].is_embedded && !mt_is_readable(normal)))
        return;
    MT_GIVE(settings, normal.source.path, normal);
    MT_GIVE(settings, optional_normal, true);
    const float scale = mt_round_to_six_digits(use->normal->factor);
    if (scale != 1) {
        MT_GIVE(settings, normal_scale, scale);
        settings->options.has_normal_scale = true;
    }
    const float factor = mt_round_to_six_digits(use->factor);
    if (factor != 1) {
        MT_GIVE(settings, roughness_factor, factor);
        settings->options.has_roughness_factor = true;
    }
    if (use->kind == MT_SLOT_GREEN_ROUGHNESS)
        mt_give_channels(settings, roughness_in_green);
}

static void give_opacity(const model_reader *reader, const multum_material *material,
                         mt_settings *settings) {
    const float cutoff = mt_texel_cutoff(material);
    if (cutoff > 0 || material->opacity == MULTUM_OPACITY_BLEND)
        mt_unset(settings, MT_OPTION(alpha));
    if (cutoff == 0)
        return;
    MT_GIVE(settings, role, MULTUM_ROLE_CUTOUT);
    /* The material tests alpha. Without this, a grey image would be taken for a mask. */
    mt_give_swizzle(settings, "rgba");
    if (reader->model->gltf)
        MT_GIVE(settings, cutoff, mt_round_to_six_digits(cutoff));
}

/* A material's numbers are rounded to six digits, so that materials which differ only by an
 * exporter's rounding share an output. */
static mt_settings settings_of(const model_reader *reader, const multum_material *material,
                               const mt_texture_use *use) {
    const struct slot_options *slot = &slot_options[use->kind];
    mt_settings settings = mt_no_settings;
    MT_GIVE(&settings, role, slot->role);
    if (slot->swizzle[0])
        mt_give_swizzle(&settings, slot->swizzle);
    if (slot->channels[0])
        mt_give_channels(&settings, slot->channels);
    mt_give_wrap(&settings, use->sampler.wrap[0], use->sampler.wrap[1]);
    /* glTF has profiles and EXIF ignored. */
    if (reader->model->gltf)
        MT_GIVE(&settings, ignore_orientation, true);
    if (reader->model->gltf && slot->role == MULTUM_ROLE_COLOR) {
        MT_GIVE(&settings, transfer, MULTUM_TRANSFER_SRGB);
        MT_GIVE(&settings, alpha, MULTUM_ALPHA_DATA);
    }
    if (use->kind == MT_SLOT_BASE_COLOR)
        give_opacity(reader, material, &settings);
    if (use->normal)
        give_widening(reader, use, &settings);
    return settings;
}

static void add_material(const model_reader *reader, size_t index, mt_paths *images) {
    mt_call *call = reader->call;
    const char *path = reader->model->path;
    const mt_model_material *material = &reader->model->materials[index];
    /* A material's own members decide how its maps are baked. */
    for (size_t i = 0; i < material->damage_count; i++)
        if (!material->damage[i].is_of_slot)
            return;
    for (size_t i = 0; i < material->use_count && mt_ok(call); i++) {
        const mt_texture_use *use = &material->uses[i];
        const char *source = source_of(reader, use->image);
        if (!source || use->is_packed)
            continue;
        if (use->kind == MT_SLOT_UNSAID) {
            mt_add_path(call, images, source);
            continue;
        }
        const mt_settings settings = settings_of(reader, &material->material, use);
        mt_job *job = mt_add_job(call, reader->plan, source);
        if (!job)
            return;
        job->settings = settings;
        job->material = mt_text(call, "%s#%06zu", path, index);
        job->origin = mt_text(call, "%s in %s", use->slot, mt_file_name(path));
    }
}

/* A project has one failure for a file, so this one names each damaged material and slot. */
static void add_damage(const model_reader *reader) {
    enum { MOST_NAMED = 16 };
    mt_call *call = reader->call;
    const mt_model *model = reader->model;
    const char *errors = NULL;
    multum_status status = MULTUM_OK;
    size_t count = 0;
    for (size_t i = 0; i < model->material_count; i++) {
        for (size_t k = 0; k < model->materials[i].damage_count && mt_ok(call); k++) {
            const mt_material_damage *damage = &model->materials[i].damage[k];
            if (!count) {
                errors = damage->error;
                status = damage->status;
            } else if (count < MOST_NAMED) {
                errors = mt_text(call, "%s. Also %s", errors, damage->error);
            }
            count++;
        }
    }
    if (errors && count > MOST_NAMED)
        errors = mt_text(call, "%s. There are %zu more", errors, count - MOST_NAMED);
    if (errors)
        add_left_out(call, reader->plan, model->path, status, errors);
}

/* A glTF may have a PNG or a JPEG as the fallback of a WebP image. In a folder that file would be
 * baked as any other image is, and would mostly clash with the WebP's output. */
static void note_fallbacks(const model_reader *reader) {
    for (size_t i = 0; i < reader->model->image_count; i++) {
        const mt_model_image *image = &reader->model->images[i];
        if (!image->path || image->is_used || image->is_embedded)
            continue;
        const char *source = mt_absolute_path(reader->call, NULL, image->path);
        if (source)
            add_left_out(reader->call, reader->plan, source, MULTUM_OK,
                         "it is only the fallback of a WebP image, which is baked");
    }
}

static void add_jobs(model_reader *reader, mt_paths *images) {
    mt_call *call = reader->call;
    const mt_model *model = reader->model;
    reader->sources = mt_allocate_zeroed(call, model->image_count * sizeof *reader->sources);
    reader->is_lost = mt_allocate_zeroed(call, model->image_count * sizeof *reader->is_lost);
    for (size_t i = 0; i < model->material_count && mt_ok(call); i++)
        add_material(reader, i, images);
    add_damage(reader);
    note_fallbacks(reader);
    for (size_t i = 0; i < model->parts.count; i++)
        mt_add_path(call, &reader->plan->dependencies, mt_text(call, "%s", model->parts.items[i]));
    if (model->missing_part && model->parts.count)
        add_left_out(call, reader->plan, mt_absolute_path(call, NULL, model->missing_part),
                     MULTUM_OK, "a model names this material file, but it is missing");
}

bool mt_add_model_jobs(mt_call *call, mt_project_plan *plan, const char *path, mt_paths *images) {
    /* A call of its own, so that a bad model fails alone and its memory is released at once. */
    multum_context context = *call->context;
    mt_call reading;
    mt_model model;
    if (mt_begin(&reading, &context) && mt_open_model(&reading, path, MT_FOR_IMAGES, &model)) {
        model_reader reader = {.call = call, .plan = plan, .model = &model};
        add_jobs(&reader, images);
        mt_close_model(&model);
    }
    const multum_status status = mt_end(&reading);
    if (status)
        add_left_out(call, plan, path, status, context.error);
    return mt_add_path(call, &plan->dependencies, path) && mt_ok(call);
}
