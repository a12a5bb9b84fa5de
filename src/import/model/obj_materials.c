/* An OBJ's materials, from the MTL files that its mtllib lines name.
 *
 * The format separates names with spaces, and exporters write names that hold spaces, so a line is
 * first tried as one name and then as several. They also write their own machine's absolute paths,
 * of which the longest end that leads to a file counts. A map's options may have fewer numbers than
 * they can take, so an option takes words only while they are numbers. */
#include "base/disk.h"
#include "base/list.h"
#include "base/maths.h"
#include "base/memory.h"
#include "base/path.h"
#include "import/model/obj.h"
#include "import/model/readers.h"
#include "import/model/uri.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_LIBRARIES = 4096 };

static const struct {
    const char *key;
    mt_slot_kind kind;
    int map;
} drawn_maps[] = {
    {"map_Kd", MT_SLOT_BASE_COLOR, MT_COLOR_MAP},
    {"norm", MT_SLOT_NORMAL, MT_NORMAL_MAP},
    {"map_Kn", MT_SLOT_NORMAL, MT_NORMAL_MAP},
    {"map_Pr", MT_SLOT_GREY_ROUGHNESS, MT_ROUGHNESS_MAP},
};

/* A material while its lines are read. */
typedef struct material_draft {
    const char *name;
    mt_model_material out;
    size_t drawn[MT_MAPS]; /* one more than each map's place in the uses */
    float color[3], shininess, roughness, opacity;
    bool has_color, has_roughness, has_opacity, has_opacity_map;
} material_draft;

static bool is_file(const char *path) {
    return mt_file_exists(path) && !mt_is_folder(path);
}

/* Beside one of `count` files. NULL if it is nowhere. */
static const char *find_file(const mt_model *model, const char *const *beside, size_t count,
                             const char *name) {
    mt_call *call = model->call;
    const bool is_absolute = name[0] == '/' || name[0] == '\\' || (name[0] && name[1] == ':');
    const char *end = name;
    while (*end) {
        for (size_t i = 0; i < count; i++) {
            const char *path = mt_resolve_file_name(call, &model->obj->folders, beside[i], end);
            if (!path || is_file(path))
                return path;
            mt_release(call, path);
        }
        if (!is_absolute)
            break;
        end += strcspn(end, "/\\");
        end += strspn(end, "/\\");
    }
    return NULL;
}

static mt_span before_comment(mt_span line) {
    for (const char *at = line.at; at + 1 < line.end; at++)
        if ((at[0] == ' ' || at[0] == '\t') && at[1] == '#')
            return (mt_span){line.at, at};
    return line;
}

static const char *find_image(const mt_model *model, const char *library, mt_span line) {
    mt_call *call = model->call;
    const char *const beside[] = {library, model->path, model->parts.items[0]};
    const char *whole = mt_copy_name(call, line);
    const char *shorter = mt_copy_name(call, before_comment(line));
    if (!whole || !shorter || !*shorter)
        return NULL;
    const char *path = find_file(model, beside, MT_COUNT(beside), whole);
    if (!path && strcmp(whole, shorter) != 0)
        path = find_file(model, beside, MT_COUNT(beside), shorter);
    return path ? path : mt_resolve_file_name(call, &model->obj->folders, library, shorter);
}

static bool word_is_in(mt_span word, const char *const *list) {
    while (*list && !mt_word_is(word, *list))
        list++;
    return *list;
}

/* Leaves the file's name in `line`. */
static void read_options(mt_span *line, mt_texture_use *use) {
    static const char *const with_a_word[] = {"-blendu",  "-blendv", "-cc",         "-type",
                                              "-imfchan", "-texres", "-colorspace", NULL};
    static const char *const with_numbers[] = {"-t", "-mm", "-boost", NULL};
    float offset[3] = {0, 0, 0};
    float scale[3] = {1, 1, 1};
    float bump = 1;
    float unused[3];
    for (mt_span rest = *line;; *line = rest) {
        const mt_span option = mt_next_word(&rest);
        if (mt_word_is(option, "-o")) {
            mt_take_numbers(&rest, 3, offset);
        } else if (mt_word_is(option, "-s")) {
            mt_take_numbers(&rest, 3, scale);
        } else if (mt_word_is(option, "-bm")) {
            mt_take_numbers(&rest, 1, &bump);
        } else if (mt_word_is(option, "-clamp")) {
            const bool clamps = mt_word_is(mt_next_word(&rest), "on");
            use->sampler.wrap[0] = clamps ? MULTUM_WRAP_CLAMP : MULTUM_WRAP_REPEAT;
            use->sampler.wrap[1] = use->sampler.wrap[0];
        } else if (word_is_in(option, with_numbers)) {
            mt_take_numbers(&rest, 3, unused);
        } else if (word_is_in(option, with_a_word)) {
            mt_next_word(&rest);
        } else {
            break;
        }
    }
    /* These are for a v that runs up the picture, and ours runs down. */
    use->mapping = (mt_uv_mapping){
        .matrix = {{scale[0], 0, offset[0]}, {0, scale[1], 1 - scale[1] - offset[1]}},
    };
    if (use->kind == MT_SLOT_NORMAL && fabsf(bump) <= 1e6F)
        use->factor = bump;
}

static bool names_a_map(mt_span key) {
    static const char *const others[] = {"bump", "norm", "disp", "decal", "refl", NULL};
    return word_is_in(key, others) ||
           (key.end - key.at > 4 && mt_word_is((mt_span){key.at, key.at + 4}, "map_") &&
            !mt_word_is(key, "map_aat"));
}

static void add_map(mt_model *model, const char *library, mt_span key, mt_span line,
                    material_draft *draft) {
    mt_call *call = model->call;
    mt_texture_use use = *mt_leading_use(&(mt_model_material){0});
    int map = -1;
    use.kind = MT_SLOT_UNSAID;
    for (size_t i = 0; i < MT_COUNT(drawn_maps); i++) {
        if (mt_word_is(key, drawn_maps[i].key)) {
            use.slot = drawn_maps[i].key;
            use.kind = drawn_maps[i].kind;
            map = drawn_maps[i].map;
        }
    }
    read_options(&line, &use);
    const char *path = find_image(model, library, line);
    if (!path || !MT_MAKE_ROOM(call, model->images, model->image_count) ||
        !MT_MAKE_ROOM(call, draft->out.uses, draft->out.use_count))
        return;
    use.image = model->image_count;
    use.fallback = use.image;
    model->images[model->image_count++] = (mt_model_image){.path = path, .is_used = true};
    draft->out.uses[draft->out.use_count++] = use;
    draft->has_opacity_map |= mt_word_is(key, "map_d");
    if (map >= 0)
        draft->drawn[map] = draft->out.use_count;
}

static void read_factor(mt_span key, mt_span line, material_draft *draft) {
    float values[3];
    const int count = mt_take_numbers(&line, 3, values);
    if (!count || isnan(values[0]))
        return;
    if (mt_word_is(key, "Kd")) {
        for (int c = 0; c < 3; c++)
            draft->color[c] = fmaxf(values[count == 3 ? c : 0], 0);
        draft->has_color = true;
    } else if (mt_word_is(key, "Ns")) {
        draft->shininess = fmaxf(values[0], 0);
    } else if (mt_word_is(key, "Pr")) {
        draft->roughness = fmaxf(0, fminf(values[0], 1));
        draft->has_roughness = true;
    } else if (mt_word_is(key, "d")) {
        draft->opacity = values[0];
        draft->has_opacity = true;
    } else if (mt_word_is(key, "Tr") && !draft->has_opacity && values[0] < 1) {
        /* MeshLab and others write "Tr 1" for an opaque material. */
        draft->opacity = 1 - values[0];
    }
}

static multum_material factors_of(const material_draft *draft) {
    multum_material material = {
        .color = {[3] = draft->opacity},
        /* The roughness whose lobe is as wide as that of the Phong exponent. */
        .roughness =
            draft->has_roughness ? draft->roughness : powf(2 / (draft->shininess + 2), 0.25F),
        .opacity = draft->has_opacity_map ? MULTUM_OPACITY_TEST : MULTUM_OPACITY_OPAQUE,
        .cutoff = 0.5F,
        .double_sided = true,
        .lit = true,
    };
    if (draft->opacity < 1)
        material.opacity = MULTUM_OPACITY_BLEND;
    /* Some exporters write black, or nothing, for a colour that comes from a map. */
    const bool from_map =
        draft->drawn[MT_COLOR_MAP] && draft->color[0] + draft->color[1] + draft->color[2] == 0;
    const float default_grey = 0.6F;
    for (int c = 0; c < 3; c++) {
        const float stated = draft->has_color ? draft->color[c] : default_grey;
        material.color[c] = from_map ? 1 : stated;
    }
    if (draft->drawn[MT_ROUGHNESS_MAP])
        material.roughness = 1;
    return material;
}

static bool finish_material(mt_model *model, material_draft *draft) {
    mt_call *call = model->call;
    mt_obj *obj = model->obj;
    mt_model_material *out = &draft->out;
    if (!MT_MAKE_ROOM(call, model->materials, model->material_count) ||
        !MT_MAKE_ROOM(call, obj->names, obj->name_count))
        return false;
    out->material = factors_of(draft);
    for (int map = 0; map < MT_MAPS; map++)
        out->drawn[map] = draft->drawn[map] ? &out->uses[draft->drawn[map] - 1] : NULL;
    const mt_texture_use *normal = out->drawn[MT_NORMAL_MAP];
    const mt_texture_use *rough = out->drawn[MT_ROUGHNESS_MAP];
    if (normal && rough && mt_same_mapping(&normal->mapping, &rough->mapping))
        out->uses[draft->drawn[MT_ROUGHNESS_MAP] - 1].normal = normal;
    if (draft->name)
        obj->names[obj->name_count++] =
            (mt_material_name){.name = draft->name, .index = model->material_count};
    model->materials[model->material_count++] = *out;
    return true;
}

static bool read_library(mt_model *model, const char *path) {
    mt_call *call = model->call;
    mt_obj_text text;
    material_draft draft = {0};
    if (!mt_read_obj_text(call, path, &text))
        return false;
    for (mt_span line; mt_ok(call) && mt_next_line(&text, &line);) {
        const mt_span key = mt_next_word(&line);
        if (mt_word_is(key, "newmtl")) {
            if (draft.name)
                finish_material(model, &draft);
            draft = (material_draft){.name = mt_copy_name(call, line), .opacity = 1};
        } else if (draft.name && names_a_map(key)) {
            add_map(model, path, key, line, &draft);
        } else {
            read_factor(key, line, &draft);
        }
    }
    return mt_ok(call) && (!draft.name || finish_material(model, &draft));
}

/* False if there is no such file. Some exporters repeat the mtllib line before each object. */
static bool add_library(mt_model *model, mt_span spelling) {
    mt_call *call = model->call;
    const char *name = mt_copy_name(call, spelling);
    const char *path = name ? find_file(model, &model->path, 1, name) : NULL;
    if (!path)
        return false;
    for (size_t i = 0; i < model->parts.count; i++)
        if (strcmp(model->parts.items[i], path) == 0)
            return true;
    call->subject = model->path;
    if (model->parts.count == MAX_LIBRARIES)
        return MT_FAIL(call, LIMIT, "it names over %d MTL files; join them", MAX_LIBRARIES);
    return mt_add_path(call, &model->parts, path) && read_library(model, path);
}

/* Each name runs to a word that ends in ".mtl", or to a closing quote. */
static mt_span next_library_name(mt_span *line) {
    mt_span name = mt_next_word(line);
    mt_span word = name;
    while (!mt_is_empty(word)) {
        name.end = word.end;
        if (word.end[-1] == '"' ||
            (word.end - word.at >= 4 && mt_word_is((mt_span){word.end - 4, word.end}, ".mtl")))
            break;
        word = mt_next_word(line);
    }
    return name;
}

static void add_libraries(mt_model *model, mt_span line) {
    if (add_library(model, line))
        return;
    line = before_comment(line);
    for (mt_span name = next_library_name(&line); !mt_is_empty(name) && mt_ok(model->call);
         name = next_library_name(&line)) {
        if (add_library(model, name))
            continue;
        bool any = false;
        for (mt_span words = name; !mt_is_empty(words);)
            any |= add_library(model, mt_next_word(&words));
        const char *missing = any || model->missing_part ? NULL : mt_copy_name(model->call, name);
        if (missing)
            model->missing_part =
                mt_resolve_file_name(model->call, &model->obj->folders, model->path, missing);
    }
}

/* A model that was renamed with its MTL still names the old one. */
static void try_library_named_as_model(mt_model *model) {
    const char *file = mt_file_name(model->path);
    const char *name = mt_text(model->call, "%.*s.mtl", (int)(mt_extension(file) - file), file);
    if (name && add_library(model, (mt_span){name, name + strlen(name)}))
        model->missing_part = NULL;
}

static int by_name(const void *left, const void *right) {
    const mt_material_name *a = left;
    const mt_material_name *b = right;
    return strcmp(a->name, b->name);
}

static int by_name_and_place(const void *left, const void *right) {
    const mt_material_name *a = left;
    const mt_material_name *b = right;
    const int order = by_name(a, b);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static void sort_names(mt_obj *obj) {
    if (!obj->name_count)
        return;
    qsort(obj->names, obj->name_count, sizeof *obj->names, by_name_and_place);
    size_t kept = 1;
    for (size_t i = 1; i < obj->name_count; i++)
        if (by_name(&obj->names[i], &obj->names[kept - 1]) != 0)
            obj->names[kept++] = obj->names[i];
    obj->name_count = kept;
}

size_t mt_find_obj_material(const mt_model *model, const char *name) {
    const mt_obj *obj = model->obj;
    const mt_material_name wanted = {.name = name};
    const mt_material_name *found =
        obj->name_count ? bsearch(&wanted, obj->names, obj->name_count, sizeof wanted, by_name)
                        : NULL;
    return found ? found->index : model->material_count - 1;
}

bool mt_open_obj_model(mt_model *model) {
    mt_call *call = model->call;
    mt_obj *obj = mt_allocate_zeroed(call, sizeof *obj);
    if (!obj || !mt_read_obj_text(call, model->path, &obj->text))
        return false;
    model->obj = obj;
    obj->folders.call = call;
    mt_obj_text text = obj->text;
    for (mt_span line; mt_ok(call) && mt_next_line(&text, &line);)
        if (mt_word_is(mt_next_word(&line), "mtllib"))
            add_libraries(model, line);
    if (model->missing_part && !model->parts.count)
        try_library_named_as_model(model);
    if (!mt_ok(call) || !finish_material(model, &(material_draft){.opacity = 1}))
        return false;
    sort_names(obj);
    return true;
}
