/* An OBJ's faces, as one mesh for each material.
 *
 * The text is read twice: first for the positions, UVs and normals, then for the faces, which may
 * refer to those that follow them. A face is triangulated, and its corners are kept as indices. A
 * picture or an atlas is then made from those lists. Points, lines and curves are passed over. */
#include "base/list.h"
#include "base/memory.h"
#include "import/model/affine.h"
#include "import/model/obj.h"
#include "import/model/polygon.h"
#include "import/model/readers.h"

#include <string.h>

enum { POSITION, UV, NORMAL, KINDS };

#define ABSENT UINT32_MAX

/* A `v` line has a position and a colour. The other two use only the first values. */
typedef struct element {
    float values[3];
    float color[3];
} element;

typedef struct corner {
    uint32_t index[KINDS];
} corner;

typedef struct triangle {
    corner corners[3];
} triangle;

typedef struct group {
    triangle *triangles;
    size_t count;
} group;

typedef struct obj_geometry {
    mt_model *model;
    element *elements[KINDS];
    size_t counts[KINDS];
    group *groups;        /* one for each material */
    bool lacks_material;  /* a usemtl names one that no library has */
    mt_polygon *polygon;  /* the face that is being read, */
    corner *face;         /* its corners, */
    size_t before[KINDS]; /* and how many elements come before it */
} obj_geometry;

/* KINDS for any other line. */
static int kind_of(mt_span key) {
    static const char *const keys[KINDS] = {"v", "vt", "vn"};
    int kind = 0;
    while (kind < KINDS && !mt_word_is(key, keys[kind]))
        kind++;
    return kind;
}

static bool refuse_line(const obj_geometry *geometry, const mt_obj_text *text, const char *cause) {
    return MT_FAIL(geometry->model->call, CORRUPT, "line %zu: %s; export the model again",
                   text->line, cause);
}

static bool read_elements(obj_geometry *geometry, mt_scene_frame *frame) {
    mt_obj_text text = geometry->model->obj->text;
    for (mt_span line; mt_next_line(&text, &line);) {
        const int kind = kind_of(mt_next_word(&line));
        double numbers[6] = {0};
        if (kind == KINDS)
            continue;
        const int count = mt_take_doubles(&line, 6, numbers);
        if (count < (kind == UV ? 1 : 3))
            return refuse_line(geometry, &text, "it has too few numbers");
        if (!MT_MAKE_ROOM(geometry->model->call, geometry->elements[kind], geometry->counts[kind]))
            return false;
        element *added = &geometry->elements[kind][geometry->counts[kind]++];
        for (int i = 0; i < 3; i++) {
            added->values[i] = (float)numbers[i];
            added->color[i] = count == 6 ? (float)numbers[3 + i] : 1;
        }
        if (kind == POSITION)
            mt_round_point(frame, numbers, added->values);
    }
    return true;
}

/* For a model that lies far from the origin, once the frame has moved to it. */
static void read_positions_again(const obj_geometry *geometry, mt_scene_frame *frame) {
    mt_obj_text text = geometry->model->obj->text;
    element *next = geometry->elements[POSITION];
    for (mt_span line; next && mt_next_line(&text, &line);) {
        double position[3];
        if (kind_of(mt_next_word(&line)) == POSITION && mt_take_doubles(&line, 3, position) == 3)
            mt_round_point(frame, position, (next++)->values);
    }
}

/* Indices count from 1, or if negative back from the face. */
static bool take_index(const obj_geometry *geometry, mt_span *word, int kind, uint32_t *index) {
    const bool backwards = !mt_is_empty(*word) && *word->at == '-';
    uint64_t number = 0;
    word->at += backwards;
    for (; word->at < word->end && *word->at != '/'; word->at++) {
        if (*word->at < '0' || *word->at > '9' || number >= ABSENT / 10)
            return false;
        number = 10 * number + (uint64_t)(*word->at - '0');
    }
    word->at += !mt_is_empty(*word);
    *index = ABSENT;
    /* Some exporters number UVs and normals that they do not write. */
    if (!number || !geometry->counts[kind])
        return kind != POSITION;
    *index = (uint32_t)(backwards ? geometry->before[kind] - number : number - 1);
    return number <= (backwards ? geometry->before[kind] : geometry->counts[kind]);
}

static bool read_face(obj_geometry *geometry, const mt_obj_text *text, mt_span line, group *into) {
    mt_call *call = geometry->model->call;
    mt_polygon *polygon = geometry->polygon;
    polygon->count = 0;
    for (mt_span word = mt_next_word(&line); !mt_is_empty(word) && *word.at != '#';
         word = mt_next_word(&line)) {
        if (polygon->count == MT_MAX_POLYGON_CORNERS)
            return MT_FAIL(call, LIMIT, "line %zu: a face has over %d corners; triangulate it",
                           text->line, MT_MAX_POLYGON_CORNERS);
        corner *c = &geometry->face[polygon->count];
        for (int kind = 0; kind < KINDS; kind++)
            if (!take_index(geometry, &word, kind, &c->index[kind]))
                return refuse_line(geometry, text,
                                   "a face names a vertex that the file does not have");
        polygon->corners[polygon->count++] =
            geometry->elements[POSITION][c->index[POSITION]].values;
    }
    if (polygon->count < 3)
        return true;
    mt_triangulate(polygon);
    for (size_t i = 0; i + 2 < polygon->count; i++) {
        if (!MT_MAKE_ROOM(call, into->triangles, into->count))
            return false;
        for (int k = 0; k < 3; k++)
            into->triangles[into->count].corners[k] = geometry->face[polygon->triangles[i][k]];
        into->count++;
    }
    return true;
}

static bool read_faces(obj_geometry *geometry) {
    const mt_model *model = geometry->model;
    mt_call *call = model->call;
    mt_obj_text text = model->obj->text;
    size_t material = model->material_count - 1;
    for (mt_span line; mt_ok(call) && mt_next_line(&text, &line);) {
        const mt_span key = mt_next_word(&line);
        if (mt_word_is(key, "f") || mt_word_is(key, "fo")) {
            read_face(geometry, &text, line, &geometry->groups[material]);
        } else if (mt_word_is(key, "usemtl")) {
            const char *name = mt_copy_name(call, line);
            if (!name)
                return false;
            material = mt_find_obj_material(model, name);
            geometry->lacks_material |= material == model->material_count - 1;
            mt_release(call, name);
        } else if (kind_of(key) < KINDS) {
            geometry->before[kind_of(key)]++;
        }
    }
    double total = 0;
    for (size_t i = 0; i < model->material_count; i++)
        total += (double)geometry->groups[i].count;
    return mt_ok(call) && mt_check_triangle_count(call, total);
}

static bool read_geometry(mt_model *model, obj_geometry *geometry) {
    mt_call *call = model->call;
    *geometry = (obj_geometry){.model = model};
    geometry->groups = mt_allocate_zeroed(call, model->material_count * sizeof *geometry->groups);
    geometry->polygon = mt_allocate(call, sizeof *geometry->polygon);
    geometry->face = mt_allocate(call, MT_MAX_POLYGON_CORNERS * sizeof *geometry->face);
    mt_scene_frame frame = {0};
    if (!mt_ok(call) || !read_elements(geometry, &frame))
        return false;
    if (mt_recentre(&frame))
        read_positions_again(geometry, &frame);
    return read_faces(geometry);
}

/* An OBJ's v runs up the picture. */
static void uv_of(const obj_geometry *geometry, corner c, float uv[2]) {
    const element given = c.index[UV] != ABSENT && geometry->elements[UV]
                              ? geometry->elements[UV][c.index[UV]]
                              : (element){0};
    uv[0] = given.values[0];
    uv[1] = 1 - given.values[1];
}

/* A corner without a normal takes its triangle's. */
static multum_vertex vertex_of(const obj_geometry *geometry, const triangle *t, int k) {
    const corner c = t->corners[k];
    const element *positions = geometry->elements[POSITION];
    multum_vertex v = {.color = {[3] = 1}};
    memcpy(v.position, positions[c.index[POSITION]].values, sizeof v.position);
    memcpy(v.color, positions[c.index[POSITION]].color, sizeof positions->color);
    uv_of(geometry, c, v.uv);
    if (c.index[NORMAL] != ABSENT)
        memcpy(v.normal, geometry->elements[NORMAL][c.index[NORMAL]].values, sizeof v.normal);
    else
        mt_face_normal(positions[t->corners[0].index[POSITION]].values,
                       positions[t->corners[1].index[POSITION]].values,
                       positions[t->corners[2].index[POSITION]].values, v.normal);
    return v;
}

/* The vertex that was last made at a position, which the next corner there mostly equals. */
typedef struct recent {
    const group *in;
    corner made_of;
    uint32_t vertex;
} recent;

/* Numbers the vertices in the order of their first corners, and returns how many there are. */
static size_t share_vertices(const group *faces, recent *recents, uint32_t *indices) {
    uint32_t count = 0;
    for (size_t i = 0; i < 3 * faces->count; i++) {
        const corner c = faces->triangles[i / 3].corners[i % 3];
        recent *last = &recents[c.index[POSITION]];
        if (last->in != faces || c.index[NORMAL] == ABSENT ||
            memcmp(&last->made_of, &c, sizeof c) != 0)
            *last = (recent){.in = faces, .made_of = c, .vertex = count++};
        indices[i] = last->vertex;
    }
    return count;
}

static bool add_mesh(const obj_geometry *geometry, const group *faces, mt_model_material *material,
                     recent *recents) {
    mt_model *model = geometry->model;
    uint32_t *indices = mt_allocate_for_mesh(model, faces->count * sizeof(uint32_t[3]));
    if (!indices)
        return false;
    const size_t count = share_vertices(faces, recents, indices);
    multum_vertex *vertices = mt_allocate_for_mesh(model, count * sizeof *vertices);
    multum_map_uvs *map_uvs =
        mt_needs_map_uvs(material) ? mt_allocate_for_mesh(model, count * sizeof *map_uvs) : NULL;
    if (!mt_ok(model->call) || !MT_MAKE_ROOM(model->call, model->meshes, model->mesh_count))
        return false;
    mt_uv_mapping mappings[MT_MAPS];
    for (int map = 0; map < MT_MAPS; map++)
        mappings[map] = mt_drawn_mapping(material, map);
    for (size_t i = 0, made = 0; made < count; i++) {
        if (indices[i] != made)
            continue;
        multum_vertex v = vertex_of(geometry, &faces->triangles[i / 3], (int)(i % 3));
        if (map_uvs) {
            mt_map_uv(&mappings[MT_NORMAL_MAP], v.uv, map_uvs[made].normal);
            mt_map_uv(&mappings[MT_ROUGHNESS_MAP], v.uv, map_uvs[made].roughness);
        }
        mt_map_uv(&mappings[MT_COLOR_MAP], v.uv, v.uv);
        vertices[made++] = v;
    }
    material->is_drawn = true;
    model->meshes[model->mesh_count++] = (multum_mesh){
        .vertices = vertices,
        .vertex_count = count,
        .indices = indices,
        .triangle_count = faces->count,
        .material = &material->material,
        .map_uvs = map_uvs,
    };
    return true;
}

bool mt_read_obj_meshes(mt_model *model) {
    mt_call *call = model->call;
    obj_geometry geometry;
    if (!read_geometry(model, &geometry))
        return false;
    if (model->missing_part && (geometry.lacks_material || !model->parts.count))
        return MT_FAIL(call, IO,
                       "its material file %s is missing; put it there, or remove the mtllib line",
                       model->missing_part);
    recent *recents = mt_allocate_zeroed(call, geometry.counts[POSITION] * sizeof *recents);
    for (size_t i = 0; i < model->material_count && mt_ok(call); i++)
        if (geometry.groups[i].count)
            add_mesh(&geometry, &geometry.groups[i], &model->materials[i], recents);
    return mt_ok(call);
}

static mt_uv_corners corners_of(mt_call *call, const obj_geometry *geometry, const group *faces) {
    mt_uv_corners out = {.uvs = mt_allocate(call, 3 * faces->count * sizeof *out.uvs)};
    for (size_t i = 0; out.uvs && i < faces->count; i++) {
        bool has_uvs = true;
        for (size_t k = 0; k < 3; k++) {
            const corner c = faces->triangles[i].corners[k];
            has_uvs &= c.index[UV] != ABSENT;
            uv_of(geometry, c, out.uvs[3 * out.triangle_count + k]);
        }
        out.triangle_count += has_uvs;
    }
    return out;
}

bool mt_read_obj_uvs(mt_model *model, const mt_uv_sink *sink) {
    obj_geometry geometry;
    if (!read_geometry(model, &geometry))
        return false;
    for (size_t i = 0; i < model->material_count && mt_ok(sink->call); i++) {
        const mt_model_material *material = &model->materials[i];
        if (!geometry.groups[i].count)
            continue;
        const mt_uv_corners corners = corners_of(sink->call, &geometry, &geometry.groups[i]);
        for (size_t k = 0; k < material->use_count; k++)
            sink->add(sink->user, &material->uses[k], true, corners);
        sink->add(sink->user, mt_leading_use(material), false, corners);
    }
    return mt_ok(sink->call);
}
