/* Turns figures into findings. A figure that is over its limit on some level is a finding, whose
 * severity is the worst ratio of the two. Each finding says in a sentence what a player would see.
 */
#include "audit/findings.h"

#include <stdarg.h>
#include <stdio.h>

static const char *const figure_names[] = {
    "drawn",        "compression", "brightness", "halo",  "coverage", "normal_length",
    "normal_angle", "roughness",   "crosstalk",  "bleed", "seam"};
_Static_assert(MT_COUNT(figure_names) == MULTUM_FIGURE_COUNT &&
                   (int)MULTUM_FAULT_SEAM == MULTUM_FIGURE_SEAM,
               "each figure but the first has the fault of its number");

const char *multum_figure_name(multum_figure figure) {
    return (size_t)figure < MT_COUNT(figure_names) ? figure_names[figure] : NULL;
}

const char *multum_fault_name(multum_fault fault) {
    switch (fault) {
    case MULTUM_FAULT_MISMATCH: return "mismatch";
    case MULTUM_FAULT_SRGB_TAG: return "srgb_tag";
    case MULTUM_FAULT_SHORT_CHAIN: return "short_chain";
    case MULTUM_FAULT_MEMORY: return "memory";
    default: return multum_figure_name((multum_figure)fault);
    }
}

/* The severities of faults that have no figure to hold against a limit. */
static const float MISMATCH_SEVERITY = 100;
static const float TAG_SEVERITY = 10;

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* printf writes the decimal mark of the host program's locale, which may be several bytes long.
 * This puts a point in its place wherever it stands between two digits. */
static void use_decimal_points(char *text) {
    char half[16];
    const size_t length = (size_t)snprintf(half, sizeof half, "%.1f", 0.5) - strlen("05");
    const char *mark = half + 1;
    for (char *at = text; *at; at++) {
        if (is_digit(*at) && strncmp(at + 1, mark, length) == 0 && is_digit(at[1 + length])) {
            at[1] = '.';
            memmove(at + 2, at + 1 + length, strlen(at + 1 + length) + 1);
        }
    }
}

/* Inserts a finding, keeping the most severe first. */
__attribute__((format(printf, 3, 4))) static void
add_finding(multum_audit_report *report, multum_finding finding, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding.seen, sizeof finding.seen, format, arguments);
    va_end(arguments);
    use_decimal_points(finding.seen);
    uint32_t at = report->finding_count++;
    for (; at > 0 && report->findings[at - 1].severity < finding.severity; at--)
        report->findings[at] = report->findings[at - 1];
    report->findings[at] = finding;
}

static const char *describe_brightness(bool is_light, float change) {
    if (!is_light)
        return "Its values drift";
    return change < 0 ? "The surface darkens" : "The surface brightens";
}

static const char *describe_coverage(float source, float change) {
    if (fmaxf(source + change, 0) < source / 4)
        return "It vanishes";
    return change < 0 ? "It thins" : "Its gaps close";
}

static void describe(const mt_subject *subject, const mt_level_audit *audit, multum_finding finding,
                     multum_audit_report *report) {
    const float value = audit->out->figures[finding.fault];
    const float size = fabsf(value);
    const bool is_light = subject->base.plan->is_light;
    switch (finding.fault) {
    case MULTUM_FAULT_COMPRESSION:
        if (mt_format_of(subject->shape.format)->family == MT_FAMILY_PLAIN)
            finding.fault = MULTUM_FAULT_MISMATCH;
        add_finding(report, finding, "%s: %.1f steps RMS from the source, or %.1f dB.",
                    finding.fault == MULTUM_FAULT_COMPRESSION
                        ? "Blocks and bands show up close"
                        : "It shows an older or altered picture, or lacks a channel",
                    size, 20 * log10f(255 / size));
        break;
    case MULTUM_FAULT_BRIGHTNESS:
        add_finding(report, finding, "%s with distance, by %.1f steps%s.",
                    describe_brightness(is_light, value), size,
                    audit->like_gamma ? ": it was filtered as sRGB values, not as light" : "");
        break;
    case MULTUM_FAULT_HALO:
        add_finding(report, finding,
                    "Edges get a halo of %.0f steps: colour from transparent texels shows in them.",
                    size);
        break;
    case MULTUM_FAULT_COVERAGE:
        add_finding(report, finding,
                    "%s with distance: %.1f%% is drawn where the source has %.1f%%.",
                    describe_coverage(audit->coverage, value), fmaxf(audit->coverage + value, 0),
                    audit->coverage);
        break;
    case MULTUM_FAULT_NORMAL_LENGTH:
        add_finding(report, finding,
                    "Lighting %s with distance, unless the shader normalises: normals are %.1f%% "
                    "too %s.",
                    value > 0 ? "dims" : "brightens", size, value > 0 ? "short" : "long");
        break;
    case MULTUM_FAULT_NORMAL_ANGLE:
        add_finding(report, finding,
                    "Lighting shifts or sparkles: normals point %.1f degrees astray.", size);
        break;
    case MULTUM_FAULT_ROUGHNESS:
        add_finding(report, finding,
                    "Bumpy surfaces turn glossy with distance: roughness lacks %.2f of what the "
                    "normal map loses.",
                    size / 255);
        break;
    case MULTUM_FAULT_CROSSTALK:
        add_finding(report, finding, "One channel's pattern shows in another, by %.1f steps: %s.",
                    size,
                    audit->by_alpha ? "they were weighted by alpha, which is not opacity here"
                                    : "the blocks cannot keep them apart");
        break;
    case MULTUM_FAULT_BLEED:
        add_finding(report, finding,
                    "Lines show around the atlas's regions: %.1f steps of what lies outside bleed "
                    "in.",
                    size);
        break;
    default:
        add_finding(report, finding,
                    "A line of %.1f steps shows along its edges: it was filtered for another wrap "
                    "mode.",
                    size);
    }
}

static void judge_figure(const mt_subject *subject, const mt_level_audit *levels,
                         multum_fault fault, multum_audit_report *report) {
    multum_finding worst = {.fault = fault, .severity = 1};
    for (uint32_t i = 0; i < subject->shape.level_count; i++) {
        const float severity = fabsf(levels[i].out->figures[fault]) / levels[i].out->limits[fault];
        if (severity > worst.severity) {
            worst.severity = severity;
            worst.level = i;
        }
    }
    if (worst.severity > 1)
        describe(subject, &levels[worst.level], worst, report);
}

static void judge_tag(const mt_subject *subject, multum_audit_report *report) {
    const multum_finding finding = {.fault = MULTUM_FAULT_SRGB_TAG, .severity = TAG_SEVERITY};
    if (!subject->wrong_tag)
        return;
    if (!subject->shape.srgb)
        add_finding(report, finding,
                    "It looks washed out: it holds sRGB colour but is tagged linear.");
    else if (subject->base.plan->is_light)
        add_finding(report, finding,
                    "It looks too dark: it holds linear light but is tagged sRGB.");
    else
        add_finding(report, finding,
                    "The shader gets wrong numbers: it holds data but is tagged sRGB.");
}

static void judge_chain(const mt_subject *subject, multum_audit_report *report) {
    const uint32_t last = subject->shape.level_count - 1;
    const multum_level *level = &subject->shape.levels[last];
    const int side = mt_max((int)level->width, (int)level->height);
    enum { LARGEST_BLOCK_SIDE = 12 };
    const multum_finding finding = {
        .fault = MULTUM_FAULT_SHORT_CHAIN, .level = last, .severity = log2f((float)side) - 2.5F};
    /* Many tools stop at one block, and an atlas may stop before its regions mix. */
    if (side > LARGEST_BLOCK_SIDE && !(subject->regions && (int)last + subject->baked.first_level >=
                                                               subject->regions->last_apart))
        add_finding(report, finding,
                    "It shimmers in the distance: the chain ends at %ux%u, after %u of %u levels.",
                    level->width, level->height, last + 1,
                    mt_full_level_count(subject->shape.width, subject->shape.height, 1));
}

static void judge_memory(const mt_subject *subject, multum_audit_report *report) {
    static const float MAX_RATIO = 1.9F;
    const uint64_t min_waste = MT_MIB / 16;
    const uint64_t taken = mt_texture_bytes(&subject->shape, 0);
    const uint64_t lossless = mt_texture_bytes(&subject->base.plan->shape, 0);
    const float ratio = (float)taken / (float)lossless;
    if (ratio > MAX_RATIO && taken - lossless > min_waste)
        add_finding(report,
                    (multum_finding){.fault = MULTUM_FAULT_MEMORY, .severity = ratio / MAX_RATIO},
                    "It loads slowly and crowds out other textures: it takes %.1f times the memory "
                    "of a lossless bake.",
                    ratio);
}

void mt_find_faults(const mt_subject *subject, float mismatch, const mt_level_audit *levels,
                    multum_audit_report *report) {
    if (mismatch >= 1) {
        add_finding(report,
                    (multum_finding){.fault = MULTUM_FAULT_MISMATCH, .severity = MISMATCH_SEVERITY},
                    "It shows another picture than the source, so nothing else was judged.");
        return;
    }
    for (int fault = MULTUM_FAULT_COMPRESSION; fault <= MULTUM_FAULT_SEAM; fault++)
        judge_figure(subject, levels, (multum_fault)fault, report);
    judge_tag(subject, report);
    judge_chain(subject, report);
    judge_memory(subject, report);
}

static void add_note(multum_audit_report *report, const char *note) {
    if (report->note_count < MULTUM_MAX_NOTES)
        report->notes[report->note_count++] = note;
}

void mt_add_notes(const mt_subject *subject, multum_audit_report *report) {
    const mt_reading *reading = &subject->baked.reading;
    const mt_plan *plan = subject->base.plan;
    const bool unwidened =
        subject->roughness_channel < 0 &&
        (mt_plan_has(plan, MULTUM_MEANING_ROUGHNESS) || mt_plan_has(plan, MULTUM_MEANING_GLOSS));
    const bool is_premultiplied = reading->product != MT_STRAIGHT;
    if (reading->flipped != (subject->shape.bottom_up != plan->shape.bottom_up))
        add_note(report, "its rows are in the other order than its file says");
    if (reading->moves_channels)
        add_note(report, "its channels are in another order than the source's");
    if (reading->flip_green)
        add_note(report, "its green is inverted, as between OpenGL and Direct3D");
    if (reading->product == MT_TIMES_SRGB)
        add_note(report, "its sRGB values are multiplied by alpha");
    if (subject->has_opacity && is_premultiplied && !subject->shape.premultiplied)
        add_note(report, "it is premultiplied, though its file does not say so");
    if (subject->has_opacity && !is_premultiplied && subject->shape.premultiplied)
        add_note(report, "it is not premultiplied, though its file says so");
    if (subject->stretched)
        add_note(report, "the source was stretched to its size");
    if (subject->baked.first_level > 0)
        add_note(report, "it is smaller than the source");
    if (unwidened)
        add_note(report, "lost roughness is measured only with --normal");
    if (subject->regions && subject->regions->last_apart + 1 <
                                subject->baked.first_level + (int)subject->shape.level_count)
        add_note(report,
                 "its last levels cannot keep the regions apart, and are not judged for bleed");
    if (subject->is_face)
        add_note(report, "the seams of a cube are not measured");
}
