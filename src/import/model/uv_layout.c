/* A layout is a list of patches, each one mesh as one texture slot places it. A patch is listed
 * under every name of its image, and the list is sorted, so that an image finds its triangles in a
 * time that does not depend on how many other images the model has. A damaged slot is listed in the
 * same way, so that it fails only the images that it would place. */
#include "import/model/uv_layout.h"

#include "base/list.h"
#include "base/memory.h"
#include "base/path.h"
#include "import/model/gltf.h"
#include "import/model/readers.h"

#include <math.h>
#include <stdlib.h>

/* A file's key is its name without folder or extension. Neither of these can be one. */
#define ANY_IMAGE "/"
#define EMBEDDED_IMAGE "/%zu"

typedef struct uv_patch {
    const char *key;
    size_t order; /* in which it was read */
    mt_uv_corners corners;
    mt_uv_mapping mapping;
    multum_wrap wrap[2];
    const mt_material_damage *damage; /* NULL for a sound slot */
} uv_patch;

struct multum_uv_layout {
    const char *path;
    uv_patch *patches;
    size_t count;
};

typedef struct builder {
    mt_call *call;
    const mt_model *model;
    mt_uv_layout *layout;
} builder;

/* The path may be from Windows. */
static const char *key_of_file(mt_call *call, const char *path) {
    const char *name = mt_file_name(path);
    const char *backslash = strrchr(name, '\\');
    if (backslash)
        name = backslash + 1;
    return mt_text(call, "%.*s", (int)(mt_extension(name) - name), name);
}

static bool add_patch(const builder *build, const char *key, uv_patch patch) {
    mt_uv_layout *layout = build->layout;
    if (!key || !MT_MAKE_ROOM(build->call, layout->patches, layout->count))
        return false;
    patch.key = key;
    patch.order = layout->count;
    layout->patches[layout->count++] = patch;
    return true;
}

/* An embedded image's own name may or may not have an extension. */
static bool add_under_names(const builder *build, size_t index, uv_patch patch) {
    mt_call *call = build->call;
    const mt_model_image *image = &build->model->images[index];
    if (!image->is_embedded)
        return add_patch(build, key_of_file(call, image->path), patch);
    if (image->name && !strchr(image->name, '/'))
        add_patch(build, mt_text(call, "%s", image->name), patch);
    if (image->name)
        add_patch(build, key_of_file(call, image->name), patch);
    return add_patch(build, mt_text(call, EMBEDDED_IMAGE, index), patch) && mt_ok(call);
}

static bool add_use(void *user, const mt_texture_use *use, bool is_named, mt_uv_corners corners) {
    const builder *build = user;
    const uv_patch patch = {
        .corners = corners,
        .mapping = use->mapping,
        .wrap = {use->sampler.wrap[0], use->sampler.wrap[1]},
    };
    if (!is_named)
        return add_patch(build, ANY_IMAGE, patch);
    return add_under_names(build, use->image, patch) &&
           (use->fallback == use->image || add_under_names(build, use->fallback, patch));
}

static bool add_damage(void *user, const mt_material_damage *damage, bool would_lead) {
    const builder *build = user;
    mt_material_damage *kept = mt_allocate(build->call, sizeof *kept);
    if (!kept)
        return false;
    *kept = *damage;
    kept->error = mt_text(build->call, "%s", damage->error);
    const uv_patch patch = {.damage = kept};
    const size_t images[] = {damage->image, damage->fallback};
    for (size_t i = 0; i < 2; i++)
        if (images[i] != MT_NO_IMAGE && build->model->images[images[i]].path)
            add_under_names(build, images[i], patch);
    if (would_lead)
        add_patch(build, ANY_IMAGE, patch);
    return mt_ok(build->call);
}

static int by_key(const void *left, const void *right) {
    const uv_patch *a = left;
    const uv_patch *b = right;
    const int order = mt_compare_folded(a->key, b->key, SIZE_MAX);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

/* Slots that share an image mostly place it alike. */
static bool repeats(const uv_patch *a, const uv_patch *b) {
    return mt_same_folded(a->key, b->key) && a->corners.uvs == b->corners.uvs &&
           mt_same_mapping(&a->mapping, &b->mapping) && a->wrap[0] == b->wrap[0] &&
           a->wrap[1] == b->wrap[1] && a->damage == b->damage;
}

/* In a call of its own, so that only the UVs stay in memory, and not the model's buffers. */
static bool read_patches(mt_call *call, mt_uv_layout *layout) {
    multum_context context = *call->context;
    mt_call reading;
    mt_model model;
    mt_begin(&reading, &context);
    reading.memory_used = call->memory_used;
    if (mt_open_model(&reading, layout->path, MT_FOR_MESHES, &model)) {
        builder b = {.call = call, .model = &model, .layout = layout};
        const mt_uv_sink sink = {
            .call = call, .add = add_use, .add_damage = add_damage, .user = &b};
        if (model.gltf)
            mt_read_gltf_uvs(&model, &sink);
        else
            mt_read_obj_uvs(&model, &sink);
        mt_close_model(&model);
    }
    return mt_pass_on(call, mt_end(&reading), &context) && mt_ok(call);
}

const mt_uv_layout *mt_read_uv_layout(mt_call *call, const char *path) {
    call->subject = path;
    mt_uv_layout *layout = mt_allocate(call, sizeof *layout);
    if (!layout)
        return NULL;
    *layout = (mt_uv_layout){.path = path};
    if (!read_patches(call, layout))
        return NULL;
    if (!layout->count)
        return layout;
    qsort(layout->patches, layout->count, sizeof *layout->patches, by_key);
    size_t kept = 1;
    for (size_t i = 1; i < layout->count; i++)
        if (!repeats(&layout->patches[i], &layout->patches[kept - 1]))
            layout->patches[kept++] = layout->patches[i];
    layout->count = kept;
    return layout;
}

const mt_uv_layout *mt_try_uv_layout(mt_call *call, const char *path) {
    multum_context context = *call->context;
    mt_call trial;
    mt_begin(&trial, &context);
    trial.memory_used = call->memory_used;
    const mt_uv_layout *layout = mt_read_uv_layout(&trial, path);
    if (layout)
        mt_adopt_all(call, &trial);
    mt_end(&trial);
    return layout;
}

typedef struct range {
    size_t first, end;
} range;

static range find_key(const mt_uv_layout *layout, const char *key) {
    size_t low = 0;
    size_t high = layout->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (mt_compare_folded(layout->patches[middle].key, key, SIZE_MAX) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    while (high < layout->count && mt_same_folded(layout->patches[high].key, key))
        high++;
    return (range){.first = low, .end = high};
}

/* An image that is embedded in another model has no name in this one. */
static const char *key_of_image(mt_call *call, const mt_uv_layout *layout, const char *path) {
    const char *mark = path ? mt_embedded_mark(path) : NULL;
    if (!mark)
        return path ? key_of_file(call, path) : ANY_IMAGE;
    const char *model = mt_text(call, "%.*s", (int)(mark - path), path);
    if (!model || !mt_is_same_file(model, layout->path))
        return ANY_IMAGE;
    return mt_text(call, EMBEDDED_IMAGE, (size_t)strtoull(mark + 1, NULL, 10));
}

/* Leaves out the triangles whose UVs are not finite. */
static size_t place_patch(const uv_patch *patch, mt_uv_triangle *out) {
    size_t count = 0;
    for (size_t i = 0; i < patch->corners.triangle_count; i++) {
        mt_uv_triangle *t = &out[count];
        bool finite = true;
        for (size_t k = 0; k < 3; k++) {
            mt_map_uv(&patch->mapping, patch->corners.uvs[3 * i + k], t->uv[k]);
            finite &= isfinite(t->uv[k][0]) && isfinite(t->uv[k][1]);
        }
        memcpy(t->wrap, patch->wrap, sizeof t->wrap);
        count += finite;
    }
    return count;
}

bool mt_find_uv_triangles(mt_call *call, const mt_uv_layout *layout, const char *image_path,
                          mt_uv_triangle **triangles, size_t *count) {
    *triangles = NULL;
    *count = 0;
    call->subject = layout->path;
    const char *key = key_of_image(call, layout, image_path);
    if (!key || !mt_ok(call))
        return false;
    range found = find_key(layout, key);
    const bool is_named = found.end > found.first && strcmp(key, ANY_IMAGE) != 0;
    if (!is_named)
        found = find_key(layout, ANY_IMAGE);
    uint64_t total = 0;
    for (size_t i = found.first; i < found.end; i++) {
        if (layout->patches[i].damage)
            return mt_report_damage(call, layout->patches[i].damage);
        total += layout->patches[i].corners.triangle_count;
    }
    if (!mt_check_triangle_count(call, (double)total))
        return false;
    *triangles = mt_allocate(call, total * sizeof **triangles);
    for (size_t i = found.first; *triangles && i < found.end; i++)
        *count += place_patch(&layout->patches[i], *triangles + *count);
    return *count ||
           MT_FAIL(call, UNSUPPORTED, "%s no triangles with UVs; unwrap and export it with them",
                   is_named ? "the meshes that use the image have" : "the model has");
}
