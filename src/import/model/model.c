/* What the readers of glTF and OBJ share, and the choice between them. */
#include "import/model/model.h"

#include "base/disk.h"
#include "base/list.h"
#include "base/memory.h"
#include "base/path.h"
#include "import/model/gltf.h"
#include "import/model/readers.h"

#include <math.h>

bool mt_is_model(const char *path) {
    return mt_is_gltf(path) || mt_has_extension(path, ".obj ");
}

bool mt_open_model(mt_call *call, const char *path, unsigned purposes, mt_model *model) {
    *model = (mt_model){.call = call, .path = path};
    const bool done =
        mt_is_gltf(path) ? mt_open_gltf_model(model, purposes) : mt_open_obj_model(model);
    call->subject = path;
    if (!done)
        mt_close_model(model);
    return done;
}

void mt_close_model(mt_model *model) {
    if (model->gltf)
        mt_close_gltf(model->gltf);
}

/* The file of a fallback buffer need not exist. */
bool mt_add_model_parts(mt_call *call, const char *path, mt_paths *files) {
    multum_context context = *call->context;
    mt_call reading;
    mt_model model;
    if (!mt_is_model(path))
        return true;
    if (mt_begin(&reading, &context) && mt_open_model(&reading, path, MT_FOR_MESHES, &model)) {
        for (size_t i = 0; i < model.parts.count; i++)
            if (mt_file_exists(model.parts.items[i]))
                mt_add_path(call, files, mt_text(call, "%s", model.parts.items[i]));
        mt_close_model(&model);
    }
    return mt_pass_on(call, mt_end(&reading), &context) && mt_ok(call);
}

void *mt_allocate_for_mesh(const mt_model *model, uint64_t size) {
    void *data = mt_allocate(model->call, size);
    if (!data)
        return NULL;
    /* Now, while it is the first of the call's blocks. It still counts towards the cap. */
    mt_hand_over(model->call, data, model->mesh_memory);
    model->call->memory_used += (size_t)size;
    return data;
}

bool mt_read_model_meshes(mt_model *model, const char *variant, struct multum_memory **memory) {
    mt_call *call = model->call;
    model->mesh_memory = memory;
    if (variant && !model->gltf)
        return MT_FAIL(call, ARGUMENT, "only a glTF has variants; leave --variant out");
    if (!(model->gltf ? mt_read_gltf_meshes(model, variant) : mt_read_obj_meshes(model)))
        return false;
    /* With nothing to draw, damage is the more telling error. */
    for (size_t i = 0; !model->mesh_count && i < model->material_count; i++)
        if (!mt_check_drawn_material(model, &model->materials[i]))
            return false;
    call->subject = model->path;
    return model->mesh_count ||
           MT_FAIL(call, UNSUPPORTED,
                   "the model's scene has no triangles, and points and lines are not drawn; "
                   "export its faces too");
}

const multum_source *mt_load_model_image(mt_model *model, size_t index) {
    mt_model_image *image = &model->images[index];
    mt_gltf_bytes bytes = {0};
    if (image->source.path)
        return &image->source;
    if (image->is_embedded) {
        const mt_gltf_object root = mt_gltf_root(model->call, model->gltf);
        model->call->subject = image->path;
        if (!mt_load_gltf_image(mt_gltf_item(root, "images", index), &bytes))
            return NULL;
        model->call->subject = model->path;
    }
    image->source =
        (multum_source){.path = image->path, .data = bytes.data, .size = (size_t)bytes.size};
    return &image->source;
}

bool mt_report_damage(mt_call *call, const mt_material_damage *damage) {
    call->subject = NULL; /* the message already names its file */
    mt_record_error(call, damage->status, "%s", damage->error);
    return false;
}

bool mt_check_drawn_material(const mt_model *model, const mt_model_material *material) {
    for (size_t i = 0; i < material->damage_count; i++)
        if (material->damage[i].shows)
            return mt_report_damage(model->call, &material->damage[i]);
    return true;
}

bool mt_check_triangle_count(mt_call *call, double count) {
    return count <= (double)MT_MAX_MODEL_TRIANGLES ||
           MT_FAIL(call, LIMIT,
                   "it has %.0f triangles, over the limit of 2^27; export a part of it", count);
}

float mt_texel_cutoff(const multum_material *material) {
    /* The test is of the texel's alpha times the material's. */
    const float cutoff = material->cutoff / material->color[3];
    return material->opacity == MULTUM_OPACITY_TEST && cutoff >= 0.001F ? fminf(cutoff, 1) : 0;
}

void mt_map_uv(const mt_uv_mapping *mapping, const float from[2], float to[2]) {
    const float u = from[0];
    const float v = from[1];
    for (int i = 0; i < 2; i++)
        to[i] = mapping->matrix[i][0] * u + mapping->matrix[i][1] * v + mapping->matrix[i][2];
}

bool mt_same_mapping(const mt_uv_mapping *a, const mt_uv_mapping *b) {
    bool same = a->set == b->set;
    for (int i = 0; i < 6; i++)
        same &= a->matrix[i / 3][i % 3] == b->matrix[i / 3][i % 3];
    return same;
}

const mt_texture_use *mt_leading_use(const mt_model_material *material) {
    static const mt_texture_use plain = {
        .sampler = {.method = MULTUM_METHOD_ANISOTROPIC,
                    .wrap = {MULTUM_WRAP_REPEAT, MULTUM_WRAP_REPEAT}},
        .mapping = {.matrix = {{1, 0, 0}, {0, 1, 0}}},
        .factor = 1,
    };
    for (int map = 0; map < MT_MAPS; map++)
        if (material->drawn[map])
            return material->drawn[map];
    return &plain;
}

mt_uv_mapping mt_drawn_mapping(const mt_model_material *material, int map) {
    return (material->drawn[map] ? material->drawn[map] : mt_leading_use(material))->mapping;
}

bool mt_needs_map_uvs(const mt_model_material *material) {
    const mt_uv_mapping first = mt_drawn_mapping(material, MT_COLOR_MAP);
    for (int map = 0; map < MT_MAPS; map++)
        if (material->drawn[map] && !mt_same_mapping(&material->drawn[map]->mapping, &first))
            return true;
    return false;
}

void mt_face_normal(const float a[3], const float b[3], const float c[3], float normal[3]) {
    double cross[3];
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3;
        const int k = (i + 2) % 3;
        cross[i] = ((double)b[j] - a[j]) * ((double)c[k] - a[k]) -
                   ((double)b[k] - a[k]) * ((double)c[j] - a[j]);
    }
    mt_unit_vector(cross, normal);
}

void mt_unit_vector(const double vector[3], float unit[3]) {
    const double length =
        sqrt(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2]);
    for (int i = 0; i < 3; i++)
        unit[i] = length > 0 && isfinite(length) ? (float)(vector[i] / length) : (float)(i == 1);
}
