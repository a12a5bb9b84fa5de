/* A baked texture and its source, laid out for lookups, with chains to hold it against. */
#ifndef MT_AUDIT_SUBJECT_H
#define MT_AUDIT_SUBJECT_H

#include "audit/value_kernels.h"
#include "bake/base.h"
#include "multum/audit.h"
#include "sample/sampled.h"

/* Levels count from the source. A chain that is not there has no sampled texture. */
typedef struct mt_audited_chain {
    const multum_sampled *sampled;
    int first; /* the level that the sampled texture starts with */
    mt_reading reading;
} mt_audited_chain;

/* An image, and its exact means from level 1 on. */
typedef struct mt_truth {
    mt_audited_chain image, means;
} mt_truth;

enum { MT_MOST_CHAINS = 8 };

typedef struct mt_subject {
    mt_call *call;
    const struct mt_value_kernels *kernels;
    mt_base base;
    multum_texture shape; /* of the baked image */
    bool is_face;         /* of a cube */
    bool stretched;       /* the source, to sides that halve to the baked ones */
    bool weighted;        /* alpha is opacity, and not 1 everywhere */
    bool is_hdr, is_normal;
    bool source_srgb;
    int channels;      /* that both textures have */
    int tested, rough; /* channels, or -1 */
    multum_wrap wrap[2];

    mt_audited_chain baked; /* read as it was meant, whatever its tags */
    bool wrong_tag;
    mt_truth source, normals;
    /* What other ways of filtering would have given: on sRGB values; with alpha's weight left out
     * of colour, or put on data; and with widened roughness. */
    mt_audited_chain in_gamma, misweighted, widened;

    uint32_t *regions; /* of an atlas: each source texel's, from 1 */
    int region_sides[2];
    int last_apart; /* counted from the source */

    multum_sampled owned[MT_MOST_CHAINS];
    int owned_count;
} mt_subject;

/* `baked` is one 2D image. mt_close_subject must follow, whether or not this succeeds. */
bool mt_open_subject(mt_call *call, const multum_input *source, const multum_texture *baked,
                     bool states_curve, const multum_audit_options *options, mt_subject *subject);
void mt_close_subject(mt_subject *subject);

/* The options that say what a source holds, without those that say how to store it. */
multum_bake_options mt_meaning_only(const multum_bake_options *options);

/* For an atlas; 0 in a gutter. */
static inline uint32_t mt_region_at(const mt_subject *s, float u, float v) {
    const int width = s->region_sides[0], height = s->region_sides[1];
    return s->regions[mt_clamp((int)(v * (float)height), 0, height - 1) * width +
                      mt_clamp((int)(u * (float)width), 0, width - 1)];
}

/* Whether a channel of a baked level should hold the mean of the source's. */
static inline bool mt_holds_mean(const mt_subject *s, int level, int c) {
    const multum_meaning meaning = s->base.plan.options.channels[c];
    return c < s->channels && (level + s->baked.first == 0 || meaning <= MULTUM_MEANING_SRGB);
}

#endif
