/* A baked texture and its source, with chains to hold it against. */
#ifndef MT_AUDIT_SUBJECT_H
#define MT_AUDIT_SUBJECT_H

#include "audit/lookup_kernels.h"
#include "audit/region_map.h"
#include "multum/audit.h"

typedef struct mt_subject {
    mt_call *call;
    const struct mt_value_kernels *kernels;
    const struct mt_lookup_kernels *lookups;
    mt_base base;
    multum_texture shape; /* of the baked image */
    bool is_face;         /* of a cube */
    bool stretched;       /* the source, to sides that halve to the baked ones */
    bool is_opaque;       /* the source's alpha is 1 everywhere */
    bool weighted;        /* alpha is opacity, and not 1 everywhere */
    bool is_hdr, is_normal;
    bool source_srgb;
    int channels;      /* that both textures have */
    int tested, rough; /* channels, or -1 */
    multum_wrap wrap[2];

    mt_audited_chain baked; /* read as it was meant, whatever its tags */
    bool wrong_tag;
    mt_audited_chain source, normals; /* each image, and its exact means */
    /* What other ways of filtering would have given: on sRGB values; with alpha's weight left out
     * of colour, or put on data; and with widened roughness, as the first channel. */
    mt_audited_chain in_gamma, misweighted, widened;

    const mt_region_map *regions; /* of an atlas, or NULL */
} mt_subject;

/* `baked` is one 2D image. The subject refers to it, and to memory that the call owns. */
bool mt_open_subject(mt_call *call, const multum_input *source, const multum_texture *baked,
                     bool states_curve, const multum_audit_options *options, mt_subject *subject);

/* The options that say what a source holds, without those that say how to store it. */
multum_bake_options mt_meaning_only(const multum_bake_options *options);

/* Whether a channel of a baked level should hold the mean of the source's. */
static inline bool mt_holds_mean(const mt_subject *s, int level, int c) {
    const multum_meaning meaning = s->base.plan.options.channels[c];
    return c < s->channels && (level + s->baked.first == 0 || meaning <= MULTUM_MEANING_SRGB);
}

#endif
