#include "audit/report.h"

#include "bake/settings.h"
#include "import/json.h"

#include <math.h>

static json_t *text_or_null(const char *text) {
    return text ? mt_json_text(text) : json_null();
}

static json_t *number_or_null(float value) {
    return isfinite(value) ? json_real(round(value * 100.0) / 100 + 0.0) : json_null();
}

/* These two leave NULL in place of a container that could not grow. */
static void append(json_t **array, json_t *value) {
    if (json_array_append_new(*array, value) != 0)
        json_decref(*array), *array = NULL;
}

static void set(json_t **object, const char *key, json_t *value) {
    if (json_object_set_new(*object, key, value) != 0)
        json_decref(*object), *object = NULL;
}

static json_t *by_figure(const float *values) {
    json_t *object = json_object();
    for (int f = 0; f < MULTUM_FIGURE_COUNT; f++)
        if (isfinite(values[f]))
            set(&object, multum_figure_name((multum_figure)f), number_or_null(values[f]));
    return object;
}

static json_t *describe_texture(const multum_audit_entry *entry) {
    const multum_audit_report *r = entry->report;
    const multum_texture *shape = &r->texture;
    json_t *levels = json_array(), *findings = json_array(), *notes = json_array();
    for (uint32_t i = 0; i < shape->level_count; i++)
        append(&levels,
               json_pack("{si si sI so so}", "width", shape->levels[i].width, "height",
                         shape->levels[i].height, "bytes", (json_int_t)shape->levels[i].size,
                         "figures", by_figure(r->levels[i].figures), "limits",
                         by_figure(r->levels[i].limits)));
    for (const multum_finding *f = r->findings; f < r->findings + r->finding_count; f++)
        append(&findings, json_pack("{ss si so ss so}", "fault", multum_fault_name(f->fault),
                                    "level", f->level, "severity", number_or_null(f->severity),
                                    "seen", f->seen, "mend", text_or_null(entry->mend)));
    for (uint32_t i = 0; i < r->note_count; i++)
        append(&notes, json_string(r->notes[i]));
    return json_pack(
        "{so so ss s[ss] ss sb si si sI so so so so so so}", "source", text_or_null(entry->source),
        "baked", text_or_null(entry->baked), "role", mt_role_names[r->role], "wrap",
        mt_wrap_names[r->wrap_u], mt_wrap_names[r->wrap_v], "format",
        multum_format_name(shape->format), "srgb", shape->srgb, "width", shape->width, "height",
        shape->height, "bytes", (json_int_t)r->bytes, "drawn", number_or_null(r->drawn), "coverage",
        number_or_null(r->coverage), "coverage_drift", number_or_null(r->coverage_drift),
        "findings", findings, "notes", notes, "levels", levels);
}

json_t *mt_report_as_json(const mt_pairs *pairs, bool with_pictures) {
    json_t *textures = json_array(), *errors = json_array(), *skipped = json_array();
    json_int_t findings = 0, bytes = 0;
    for (const mt_pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        const multum_audit_entry *entry = &pair->entry;
        if (!entry->report) {
            append(entry->error ? &errors : &skipped,
                   json_pack("{so so so}", "source", text_or_null(entry->source), "baked",
                             text_or_null(entry->baked), "reason",
                             mt_json_text(entry->error ? entry->error : entry->skipped)));
            continue;
        }
        json_t *texture = describe_texture(entry);
        if (with_pictures)
            set(&texture, "pictures", json_incref(pair->result.pictures));
        append(&textures, texture);
        findings += entry->report->finding_count, bytes += (json_int_t)entry->report->bytes;
    }
    return json_pack("{si sI sI so so so}", "version", 1, "findings", findings, "bytes", bytes,
                     "textures", textures, "errors", errors, "skipped", skipped);
}
