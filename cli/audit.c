/* `multum audit`. */
#include "base/folder.h"
#include "cli.h"

#include <math.h>

static const char usage[] =
    "Usage: multum audit SOURCE BAKED [options]\n"
    "\n"
    "Measures what a GPU would draw from a KTX2, DDS, KTX 1 or .astc file, made by any tool,\n"
    "against the image that it was made from. Of two folders, SOURCE/a/b.png pairs with\n"
    "BAKED/a/b.ktx2 and the like. The exit status is 3 if there are findings.\n";

static const char examples[] =
    "  multum audit fence.png fence.ktx2 --cutoff 0.5\n"
    "  multum audit rock_rough.png rock_rough.dds --normal rock_normal.png --json\n"
    "  multum audit art/ baked/ -o report.html\n";

typedef struct arguments {
    multum_audit_options audit;
    const char *page;
    bool json, quiet;
} arguments;

#define FIELD(field) MT_FIELD(arguments, field)

static const mt_option options[] = {
    {
        .name = "output",
        .type = &text_type,
        FIELD(page),
        .value_name = "FILE",
        .help = "also write a report, as one .html page",
    },
    {
        .name = "json",
        .type = &mt_flag_type,
        FIELD(json),
        .help = "print every figure as one JSON object",
    },
    {
        .name = "quiet",
        .type = &mt_flag_type,
        FIELD(quiet),
        .help = "print only findings and errors",
    },
    {
        .name = "layer",
        .type = &mt_integer_type,
        FIELD(audit.layer),
        .set_flag = offsetof(arguments, audit.has_layer),
        .maximum = INT32_MAX,
        .value_name = "N",
        .help = "the image of an array or a cube that the source shows",
    },
    {0},
};

static void take_bake_option(multum_context *context, void *record, const mt_option *option,
                             char *value) {
    arguments *given = record;
    set_bake_option(context, &given->audit.meant, option, value);
}

typedef struct tally {
    bool json, quiet;
    bool is_one_file; /* rather than a folder */
    size_t audited, with_findings, failed, skipped;
    uint64_t bytes;
} tally;

enum { COLUMN_WIDTH = 14 };

/* A figure over its limit gets a star, which hangs into the next column. */
static void print_figures(const multum_audit_level *level, const bool shown[MULTUM_FIGURE_COUNT]) {
    int width = 0;
    for (int figure = 0; figure < MULTUM_FIGURE_COUNT; figure++) {
        if (shown[figure])
            width += COLUMN_WIDTH;
        if (isnan(level->figures[figure]))
            continue;
        const bool is_over = fabsf(level->figures[figure]) > level->limits[figure];
        printf("%*.1f%s", width, level->figures[figure], is_over ? "*" : "");
        width = is_over ? -1 : 0;
    }
}

/* A table with a row for each level, and a column for each figure that any level has. */
static void print_levels(const multum_audit_report *report) {
    const multum_texture *texture = &report->texture;
    bool shown[MULTUM_FIGURE_COUNT] = {0};
    printf("  level        size");
    for (int figure = 0; figure < MULTUM_FIGURE_COUNT; figure++) {
        for (uint32_t i = 0; i < texture->level_count; i++)
            shown[figure] |= !isnan(report->levels[i].figures[figure]);
        if (shown[figure])
            printf(" %*s", COLUMN_WIDTH - 1, multum_figure_name((multum_figure)figure));
    }
    for (uint32_t i = 0; i < texture->level_count; i++) {
        char size[MT_ITEM_SIZE];
        snprintf(size, sizeof size, "%ux%u", texture->levels[i].width, texture->levels[i].height);
        printf("\n  %5u %11s", i, size);
        print_figures(&report->levels[i], shown);
    }
    putchar('\n');
}

static void print_report(const tally *so_far, const multum_audit_entry *entry) {
    const multum_audit_report *report = entry->report;
    print_text(stdout, entry->baked);
    printf(": %s, %ux%u %s, ", mt_role_names[report->role], report->texture.width,
           report->texture.height, multum_format_name(report->texture.format));
    print_size(report->bytes);
    printf(", drawn at %.1f dB%s\n", report->drawn, report->finding_count ? "" : ", no findings");
    if (so_far->is_one_file && !so_far->quiet)
        print_levels(report);
    for (uint32_t i = 0; i < report->note_count && !so_far->quiet; i++)
        printf("  note: %s\n", report->notes[i]);
    for (uint32_t i = 0; i < report->finding_count; i++)
        printf("  %s, level %u: %s\n", multum_fault_name(report->findings[i].fault),
               report->findings[i].level, report->findings[i].seen);
    if (entry->mend)
        printf("  mend: %s\n", entry->mend); /* quoting has left no control characters */
}

static void finished(void *user, const multum_audit_entry *entry) {
    tally *so_far = user;
    clear_progress();
    if (entry->error) {
        so_far->failed++;
        print_error(entry->error);
    } else if (entry->skipped) {
        so_far->skipped++;
        if (so_far->json || so_far->quiet)
            return;
        print_text(stdout, entry->baked ? entry->baked : entry->source);
        printf(": skipped: %s\n", entry->skipped);
    } else {
        so_far->audited++;
        so_far->with_findings += entry->report->finding_count > 0;
        so_far->bytes += entry->report->bytes;
        if (!so_far->json && (!so_far->quiet || entry->report->finding_count))
            print_report(so_far, entry);
    }
}

static void print_totals(const tally *all) {
    printf("%zu audited (", all->audited);
    print_size(all->bytes);
    printf("), %zu with findings, %zu failed, %zu skipped\n", all->with_findings, all->failed,
           all->skipped);
}

static int run(const invocation *call) {
    arguments given = {.audit.meant.detect_wrap = true};
    const operands files = read_arguments(call, &given);
    if (files.count != 2)
        usage_error("audit needs a source and what was baked from it, as in `multum audit "
                    "photo.png photo.ktx2`");
    multum_buffer json = {0};
    tally so_far = {
        .json = given.json,
        .quiet = given.quiet,
        .is_one_file = !mt_is_folder(files.items[1]),
    };
    const multum_audit_job job = {
        .source = files.items[0],
        .baked = files.items[1],
        .page = given.page,
        .json = given.json ? &json : NULL,
        .finished = finished,
        .user = &so_far,
    };
    watch_progress(call->context, given.quiet);
    const multum_status status = multum_audit(call->context, &job, &given.audit);
    if (json.data)
        fwrite(json.data, 1, json.size, stdout);
    multum_buffer_free(&json);
    if (status && !so_far.failed) {
        print_error(call->context->error);
        return exit_status_for(status);
    }
    if (!so_far.is_one_file && !given.json && !given.quiet)
        print_totals(&so_far);
    if (status)
        return EXIT_FAILED;
    return so_far.with_findings ? EXIT_FINDINGS : EXIT_DONE;
}

const command audit_command = {
    .name = "audit",
    .summary = "measure baked textures against their sources",
    .usage = usage,
    .examples = examples,
    .options = options,
    .bake_options = AUDIT_OPTIONS,
    .take_bake_option = take_bake_option,
    .run = run,
};
