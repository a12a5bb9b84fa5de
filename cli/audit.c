#include "base/folder.h"
#include "summary.h"

#include <math.h>

static const char help[] =
    "Usage: multum audit SOURCE BAKED [options]\n"
    "\n"
    "Measures what a GPU would draw from a KTX2, DDS, KTX 1 or .astc file, made by any tool,\n"
    "against the image that it was made from. Of two folders, SOURCE/a/b.png pairs with\n"
    "BAKED/a/b.ktx2 and the like. The exit status is 3 if there are findings.\n"
    "\n"
    "  -o, --output FILE   also write a report, as one .html page\n"
    "  --json              print every figure as one JSON object\n"
    "  -q, --quiet         print only findings and errors\n"
    "  --layer N           the image of an array or a cube that the source shows\n" COMMON_HELP "\n"
    "How the texture is meant to be used, as for `multum bake`:\n"
    "  --role ROLE         auto (default), color, cutout, normal, roughness, orm, data or hdr\n"
    "  --cutoff X          of the alpha test; default 0.5\n"
    "  --wrap MODE[,V]     clamp, repeat or mirror; default: repeat where it clearly tiles\n"
    "  --normal FILE       the normal map whose lost bumps should widen the roughness\n"
    "  --normal-scale X    the material multiplies that map's x and y by this; default 1\n"
    "  --roughness-factor X  the material multiplies roughness, or gloss, by this; default 1\n"
    "  --atlas FILE        regions from TexturePacker JSON, or from a model's UV islands\n"
    "  --grid COLSxROWS    regions from a grid, with --margin N and --spacing N in texels\n"
    "  --channels A,B,C,D  each of mean, srgb, roughness, gloss, min, max, coverage or nearest\n"
    "  --swizzle XXXX      the source's channels that it holds: four of r g b a 0 1\n"
    "  --alpha KIND        the source's alpha: auto (default), straight, premultiplied or data\n"
    "  --transfer CURVE    the source's colour: auto (default), profile, srgb or linear\n"
    "  --premultiply       it is premultiplied, though its file does not say so\n"
    "  --ignore-orientation  do not turn the source by its EXIF tag\n"
    "\n"
    "Examples:\n"
    "  multum audit fence.png fence.ktx2 --cutoff 0.5\n"
    "  multum audit rock_rough.png rock_rough.dds --normal rock_normal.png --json\n"
    "  multum audit art/ baked/ -o report.html\n";

enum { JSON = OPTION_OWN, LAYER, FIRST_SETTING };

#define SETTING(name, id) VALUE(name, FIRST_SETTING + MT_SET_##id)
static const struct option options[] = {
    VALUE("output", 'o'),
    FLAG("quiet", 'q'),
    FLAG("json", JSON),
    VALUE("layer", LAYER),
    SETTING("role", ROLE),
    SETTING("cutoff", CUTOFF),
    SETTING("wrap", WRAP),
    SETTING("normal", NORMAL),
    SETTING("normal-scale", NORMAL_SCALE),
    SETTING("roughness-factor", ROUGHNESS_FACTOR),
    SETTING("atlas", ATLAS),
    SETTING("grid", GRID),
    SETTING("margin", MARGIN),
    SETTING("spacing", SPACING),
    SETTING("channels", CHANNELS),
    SETTING("swizzle", SWIZZLE),
    SETTING("alpha", ALPHA),
    SETTING("transfer", TRANSFER),
    FLAG("premultiply", FIRST_SETTING + MT_SET_PREMULTIPLY),
    FLAG("ignore-orientation", FIRST_SETTING + MT_SET_IGNORE_ORIENTATION),
    COMMON_OPTIONS};

typedef struct tally {
    bool json, quiet, alone;
    size_t audited, faulty, failed, skipped;
    uint64_t bytes;
} tally;

/* A figure over its limit gets a star. */
static void print_levels(const multum_audit_report *report) {
    bool shown[MULTUM_FIGURE_COUNT] = {0};
    printf("  level        size");
    for (int f = 0; f < MULTUM_FIGURE_COUNT; f++) {
        for (uint32_t i = 0; i < report->texture.level_count; i++)
            shown[f] |= !isnan(report->levels[i].figures[f]);
        if (shown[f])
            printf(" %13s", multum_figure_name((multum_figure)f));
    }
    for (uint32_t i = 0; i < report->texture.level_count; i++) {
        const multum_audit_level *level = &report->levels[i];
        char size[24];
        int gap = 0;
        snprintf(size, sizeof size, "%ux%u", report->texture.levels[i].width,
                 report->texture.levels[i].height);
        printf("\n  %5u %11s", i, size);
        for (int f = 0; f < MULTUM_FIGURE_COUNT; f++) {
            const bool over = fabsf(level->figures[f]) > level->limits[f];
            gap += shown[f] ? 14 : 0;
            if (!isnan(level->figures[f])) {
                printf("%*.1f%s", gap, level->figures[f], over ? "*" : "");
                gap = -over;
            }
        }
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
    if (so_far->alone && !so_far->quiet)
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
        so_far->audited++, so_far->faulty += entry->report->finding_count > 0;
        so_far->bytes += entry->report->bytes;
        if (!so_far->json && (!so_far->quiet || entry->report->finding_count))
            print_report(so_far, entry);
    }
}

static int run(const command *self, int argc, char **argv, multum_context *context) {
    multum_audit_options audit = {.meant.detect_wrap = true};
    multum_buffer json = {0};
    tally so_far = {0};
    multum_audit_job job = {.finished = finished, .user = &so_far};
    for (int option; (option = next_option(self, argc, argv, context)) != -1;) {
        so_far.quiet |= option == 'q', so_far.json |= option == JSON;
        if (option == 'o')
            job.page = optarg;
        if (option == LAYER)
            audit.has_layer = true, audit.layer = parse_number("--layer", optarg, 0, INT32_MAX);
        if (option >= FIRST_SETTING &&
            multum_set_option(context, &audit.meant, mt_setting_forms[option - FIRST_SETTING].name,
                              optarg))
            usage_error("%s", context->error);
    }
    if (argc - optind != 2)
        usage_error("audit needs a source and what was baked from it, as in `multum audit "
                    "photo.png photo.ktx2`");
    job.source = argv[optind], job.baked = argv[optind + 1], job.json = so_far.json ? &json : NULL;
    so_far.alone = !mt_is_folder(job.baked);
    watch_progress(context, so_far.quiet);
    const multum_status status = multum_audit(context, &job, &audit);
    if (json.data)
        fwrite(json.data, 1, json.size, stdout);
    multum_buffer_free(&json);
    if (status && !so_far.failed) {
        print_error(context->error);
        return exit_status_for(status);
    }
    if (!so_far.alone && !so_far.json && !so_far.quiet) {
        printf("%zu audited (", so_far.audited);
        print_size(so_far.bytes);
        printf("), %zu with findings, %zu failed, %zu skipped\n", so_far.faulty, so_far.failed,
               so_far.skipped);
    }
    return status ? EXIT_FAILED : so_far.faulty ? EXIT_FINDINGS : EXIT_DONE;
}

const command audit_command = {
    "audit", "measure baked textures against their sources", {help}, options, run};
