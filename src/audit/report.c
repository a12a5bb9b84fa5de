/* An audit's results as JSON, for `--json` and for the page. docs/audit.md lists the keys. */
#include "audit/report.h"

#include "bake/settings.h"
#include "import/json.h"

#include <math.h>

static json_t *text_or_null(const char *text) {
    return text ? mt_json_text(text) : json_null();
}

/* Rounds to two decimals. Adding 0 turns -0 into 0. */
static json_t *number_or_null(float value) {
    return isfinite(value) ? json_real(round(value * 100.0) / 100 + 0.0) : json_null();
}

static json_t *by_figure(const float *values) {
    json_t *object = json_object();
    for (int f = 0; f < MULTUM_FIGURE_COUNT; f++)
        if (isfinite(values[f]))
            mt_json_set(&object, multum_figure_name((multum_figure)f), number_or_null(values[f]));
    return object;
}

static json_t *describe_level(const multum_level *level, const multum_audit_level *audited) {
    json_t *object = json_object();
    mt_json_set(&object, "width", json_integer(level->width));
    mt_json_set(&object, "height", json_integer(level->height));
    mt_json_set(&object, "bytes", json_integer((json_int_t)level->size));
    mt_json_set(&object, "figures", by_figure(audited->figures));
    mt_json_set(&object, "limits", by_figure(audited->limits));
    return object;
}

static json_t *describe_finding(const multum_finding *finding, const char *fix) {
    json_t *object = json_object();
    mt_json_set(&object, "fault", json_string(multum_fault_name(finding->fault)));
    mt_json_set(&object, "level", json_integer(finding->level));
    mt_json_set(&object, "severity", number_or_null(finding->severity));
    mt_json_set(&object, "seen", json_string(finding->seen));
    mt_json_set(&object, "mend", text_or_null(fix));
    return object;
}

/* An object with the names of an entry's two files. */
static json_t *describe_files(const multum_audit_entry *entry) {
    json_t *object = json_object();
    mt_json_set(&object, "source", text_or_null(entry->source));
    mt_json_set(&object, "baked", text_or_null(entry->baked));
    return object;
}

static json_t *describe_texture(const multum_audit_entry *entry) {
    const multum_audit_report *report = entry->report;
    const multum_texture *shape = &report->texture;
    json_t *levels = json_array();
    for (uint32_t i = 0; i < shape->level_count; i++)
        mt_json_append(&levels, describe_level(&shape->levels[i], &report->levels[i]));
    json_t *findings = json_array();
    for (uint32_t i = 0; i < report->finding_count; i++)
        mt_json_append(&findings, describe_finding(&report->findings[i], entry->mend));
    json_t *notes = json_array();
    for (uint32_t i = 0; i < report->note_count; i++)
        mt_json_append(&notes, json_string(report->notes[i]));

    json_t *object = describe_files(entry);
    mt_json_set(&object, "role", json_string(mt_role_names[report->role]));
    mt_json_set(&object, "wrap",
                json_pack("[ss]", mt_wrap_names[report->wrap_u], mt_wrap_names[report->wrap_v]));
    mt_json_set(&object, "format", json_string(multum_format_name(shape->format)));
    mt_json_set(&object, "srgb", json_boolean(shape->srgb));
    mt_json_set(&object, "width", json_integer(shape->width));
    mt_json_set(&object, "height", json_integer(shape->height));
    mt_json_set(&object, "bytes", json_integer((json_int_t)report->bytes));
    mt_json_set(&object, "drawn", number_or_null(report->drawn));
    mt_json_set(&object, "coverage", number_or_null(report->coverage));
    mt_json_set(&object, "coverage_drift", number_or_null(report->coverage_drift));
    mt_json_set(&object, "findings", findings);
    mt_json_set(&object, "notes", notes);
    mt_json_set(&object, "levels", levels);
    return object;
}

json_t *mt_report_as_json(const mt_pairs *pairs, bool with_pictures) {
    json_t *textures = json_array();
    json_t *errors = json_array();
    json_t *skipped = json_array();
    json_int_t findings = 0;
    json_int_t bytes = 0;
    for (const mt_pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        const multum_audit_entry *entry = &pair->entry;
        if (!entry->report) {
            json_t *files = describe_files(entry);
            mt_json_set(&files, "reason",
                        mt_json_text(entry->error ? entry->error : entry->skipped));
            mt_json_append(entry->error ? &errors : &skipped, files);
            continue;
        }
        json_t *texture = describe_texture(entry);
        if (with_pictures)
            mt_json_set(&texture, "pictures", json_incref(pair->result.pictures));
        mt_json_append(&textures, texture);
        findings += entry->report->finding_count;
        bytes += (json_int_t)entry->report->bytes;
    }
    return json_pack("{si sI sI so so so}", "version", 1, "findings", findings, "bytes", bytes,
                     "textures", textures, "errors", errors, "skipped", skipped);
}
