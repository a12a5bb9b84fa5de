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

/* Of faults that have no figure to hold against a limit. */
static const float GRAVE = 100, SERIOUS = 10;

__attribute__((format(printf, 3, 4))) static void
add_finding(multum_audit_report *report, multum_finding finding, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding.seen, sizeof finding.seen, format, arguments);
    va_end(arguments);
    uint32_t at = report->finding_count++;
    for (; at > 0 && report->findings[at - 1].severity < finding.severity; at--)
        report->findings[at] = report->findings[at - 1];
    report->findings[at] = finding;
}

static void describe(const mt_subject *s, const mt_measuring *m, multum_finding f,
                     multum_audit_report *r) {
    const float value = m->out->figures[f.fault], size = fabsf(value);
    const bool is_light = s->base.plan.is_light;
    switch (f.fault) {
    case MULTUM_FAULT_COMPRESSION:
        if (mt_format_of(s->shape.format)->family == MT_FAMILY_PLAIN)
            f.fault = MULTUM_FAULT_MISMATCH;
        add_finding(r, f, "%s: %.1f steps RMS from the source, or %.1f dB.",
                    f.fault ? "Blocks and bands show up close"
                            : "It shows an older or altered picture, or lacks a channel",
                    size, 20 * log10f(255 / size));
        break;
    case MULTUM_FAULT_BRIGHTNESS:
        add_finding(r, f, "%s with distance, by %.1f steps%s.",
                    !is_light   ? "Its values drift"
                    : value < 0 ? "The surface darkens"
                                : "The surface brightens",
                    size, m->like_gamma ? ": it was filtered as sRGB values, not as light" : "");
        break;
    case MULTUM_FAULT_HALO:
        add_finding(r, f,
                    "Edges get a halo of %.0f steps: colour from transparent texels shows in them.",
                    size);
        break;
    case MULTUM_FAULT_COVERAGE: {
        const float drawn = fmaxf(m->coverage + value, 0);
        add_finding(r, f, "%s with distance: %.1f%% is drawn where the source has %.1f%%.",
                    drawn < m->coverage / 4 ? "It vanishes"
                    : value < 0             ? "It thins"
                                            : "Its gaps close",
                    drawn, m->coverage);
        break;
    }
    case MULTUM_FAULT_NORMAL_LENGTH:
        add_finding(r, f,
                    "Lighting %s with distance, unless the shader normalises: normals are %.1f%% "
                    "too %s.",
                    value > 0 ? "dims" : "brightens", size, value > 0 ? "short" : "long");
        break;
    case MULTUM_FAULT_NORMAL_ANGLE:
        add_finding(r, f, "Lighting shifts or sparkles: normals point %.1f degrees astray.", size);
        break;
    case MULTUM_FAULT_ROUGHNESS:
        add_finding(r, f,
                    "Bumpy surfaces turn glossy with distance: roughness lacks %.2f of what the "
                    "normal map loses.",
                    size / 255);
        break;
    case MULTUM_FAULT_CROSSTALK:
        add_finding(r, f, "One channel's pattern shows in another, by %.1f steps: %s.", size,
                    m->by_alpha ? "they were weighted by alpha, which is not opacity here"
                                : "the blocks cannot keep them apart");
        break;
    case MULTUM_FAULT_BLEED:
        add_finding(r, f,
                    "Lines show around the atlas's regions: %.1f steps of what lies outside bleed "
                    "in.",
                    size);
        break;
    default:
        add_finding(r, f,
                    "A line of %.1f steps shows along its edges: it was filtered for another wrap "
                    "mode.",
                    size);
    }
}

static void judge_figure(const mt_subject *s, const mt_measuring *levels, multum_fault fault,
                         multum_audit_report *report) {
    multum_finding worst = {fault, .severity = 1};
    for (uint32_t i = 0; i < s->shape.level_count; i++) {
        const float severity = fabsf(levels[i].out->figures[fault]) / levels[i].out->limits[fault];
        if (severity > worst.severity)
            worst.severity = severity, worst.level = i;
    }
    if (worst.severity > 1)
        describe(s, &levels[worst.level], worst, report);
}

static void judge_tag(const mt_subject *s, multum_audit_report *report) {
    const multum_finding finding = {MULTUM_FAULT_SRGB_TAG, .severity = SERIOUS};
    if (s->wrong_tag)
        add_finding(report, finding, "%s",
                    !s->shape.srgb
                        ? "It looks washed out: it holds sRGB colour but is tagged linear."
                    : s->base.plan.is_light
                        ? "It looks too dark: it holds linear light but is tagged sRGB."
                        : "The shader gets wrong numbers: it holds data but is tagged sRGB.");
}

static void judge_chain(const mt_subject *s, multum_audit_report *report) {
    const uint32_t last = s->shape.level_count - 1;
    const multum_level *level = &s->shape.levels[last];
    const int side = mt_max((int)level->width, (int)level->height);
    /* Many tools stop at one block, and an atlas may stop before its regions mix. */
    if (side > 12 && !(s->regions && (int)last + s->baked.first >= s->regions->last_apart))
        add_finding(report,
                    (multum_finding){MULTUM_FAULT_SHORT_CHAIN, last, log2f((float)side) - 2.5F},
                    "It shimmers in the distance: the chain ends at %ux%u, after %u of %u levels.",
                    level->width, level->height, last + 1,
                    mt_full_level_count(s->shape.width, s->shape.height, 1));
}

static void judge_memory(const mt_subject *s, multum_audit_report *report) {
    const uint64_t taken = mt_texture_bytes(&s->shape, 0),
                   lossless = mt_texture_bytes(&s->base.plan.shape, 0);
    const float ratio = (float)taken / (float)lossless;
    if (ratio > 1.9F && taken - lossless > MT_MIB / 16)
        add_finding(report, (multum_finding){MULTUM_FAULT_MEMORY, .severity = ratio / 1.9F},
                    "It loads slowly and crowds out other textures: it takes %.1f times the memory "
                    "of a lossless bake.",
                    ratio);
}

void mt_find_faults(const mt_subject *s, float strangeness, const mt_measuring *levels,
                    multum_audit_report *report) {
    if (strangeness >= 1) {
        add_finding(report, (multum_finding){MULTUM_FAULT_MISMATCH, .severity = GRAVE},
                    "It shows another picture than the source, so nothing else was judged.");
        return;
    }
    for (int fault = MULTUM_FAULT_COMPRESSION; fault <= MULTUM_FAULT_SEAM; fault++)
        judge_figure(s, levels, (multum_fault)fault, report);
    judge_tag(s, report);
    judge_chain(s, report);
    judge_memory(s, report);
}

void mt_take_notes(const mt_subject *s, multum_audit_report *report) {
    const mt_reading *r = &s->baked.reading;
    const mt_plan *plan = &s->base.plan;
    const bool unwidened = s->rough < 0 && (mt_plan_has(plan, MULTUM_MEANING_ROUGHNESS) ||
                                            mt_plan_has(plan, MULTUM_MEANING_GLOSS));
    const char *const notes[MULTUM_MAX_NOTES] = {
        r->flipped != (s->shape.bottom_up != plan->shape.bottom_up)
            ? "its rows are in the other order than its file says"
            : NULL,
        r->moves_channels ? "its channels are in another order than the source's" : NULL,
        r->flip_green ? "its green is inverted, as between OpenGL and Direct3D" : NULL,
        r->product == MT_TIMES_SRGB ? "its sRGB values are multiplied by alpha" : NULL,
        s->weighted && s->shape.premultiplied == !r->product
            ? r->product ? "it is premultiplied, though its file does not say so"
                         : "it is not premultiplied, though its file says so"
            : NULL,
        s->stretched ? "the source was stretched to its size" : NULL,
        s->baked.first > 0 ? "it is smaller than the source" : NULL,
        unwidened ? "lost roughness is measured only with --normal" : NULL,
        s->regions && s->regions->last_apart + 1 < s->baked.first + (int)s->shape.level_count
            ? "its last levels cannot keep the regions apart, and are not judged for bleed"
            : NULL,
        s->is_face ? "the seams of a cube are not measured" : NULL};
    for (int i = 0; i < MULTUM_MAX_NOTES; i++)
        if (notes[i])
            report->notes[report->note_count++] = notes[i];
}
