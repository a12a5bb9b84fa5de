/* An assembly's inputs, read and planned: what a base is to a 2D bake. */
#ifndef MT_BAKE_STACK_SOURCES_H
#define MT_BAKE_STACK_SOURCES_H

#include "bake/base.h"
#include "bake/stack/roster.h"

typedef struct mt_sources {
    const multum_assembly *assembly;
    mt_roster roster; /* a pack's has no entries */
    /* The plan, whose shape is the whole texture's, and any normal map that all images share. */
    mt_base base;
    multum_wrap wrap_w;
    /* By given level: a stack of bases, and the call's block behind it or NULL. */
    mt_image stacks[MULTUM_MAX_LEVELS];
    void *memory[MULTUM_MAX_LEVELS];
} mt_sources;

/* The assembly and options are checked; `decoded` is as for mt_list_entries. Starts the report. */
bool mt_load_sources(mt_call *call, const multum_assembly *assembly, const mt_picture *decoded,
                     const multum_bake_options *options, mt_sources *sources,
                     multum_assembly_report *report);

static inline int mt_images_on_level(const mt_roster *roster, int level) {
    return (int)mt_level_side((uint32_t)roster->depth, (uint32_t)level) * roster->layers *
           roster->faces;
}

#endif
