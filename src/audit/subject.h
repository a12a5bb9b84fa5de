/* The subject of an audit: a baked texture, its source, and the mip chains that it is compared
 * with. */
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
    bool stretched;       /* the source was enlarged to sides that halve to the baked ones */
    bool is_opaque;       /* the source's alpha is 1 everywhere */
    bool has_opacity;     /* alpha is opacity, and not 1 everywhere */
    bool is_hdr, is_normal;
    bool source_srgb;
    int channels;          /* how many both textures have */
    int tested_channel;    /* the one that is alpha-tested, or -1 */
    int roughness_channel; /* the one that a normal map should widen, or -1 */
    multum_wrap wrap[2];

    mt_audited_chain baked;           /* read as it was meant, whatever its tags */
    bool wrong_tag;                   /* it fits the source only with the other sRGB tag */
    mt_audited_chain source, normals; /* box-filtered; `normals` only for roughness */
    /* What other ways of filtering would have given. Each is there only where it could differ. */
    mt_audited_chain in_gamma;    /* filtering sRGB values, and not light */
    mt_audited_chain misweighted; /* colour not weighted by alpha, or data weighted by it */
    mt_audited_chain widened;     /* roughness as a bake widens it, in the first channel */

    const mt_region_map *regions; /* of an atlas, or NULL */
} mt_subject;

/* `baked` is one 2D image. The subject refers to it, and to memory that the call owns. */
bool mt_open_subject(mt_call *call, const multum_input *source, const multum_texture *baked,
                     bool states_transfer, const multum_audit_options *options,
                     mt_subject *subject);

/* The options that say what a source holds, without those that say how to store it. */
multum_bake_options mt_meaning_only(const multum_bake_options *options);

/* Whether a channel of a baked level should hold the mean of the source's. */
static inline bool mt_holds_mean(const mt_subject *subject, int level, int c) {
    const multum_meaning meaning = subject->base.plan->options.channels[c];
    return c < subject->channels &&
           (level + subject->baked.first_level == 0 || meaning <= MULTUM_MEANING_SRGB);
}

#endif
