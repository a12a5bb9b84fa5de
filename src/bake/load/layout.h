/* Which image of which level each source is, from the headers alone. */
#ifndef MT_BAKE_LOAD_LAYOUT_H
#define MT_BAKE_LOAD_LAYOUT_H

#include "bake/load/source.h"

typedef struct mt_stack_layout {
    int level_count; /* how many levels are given; usually 1 */
    /* The index of each level's first source, and after those the number of sources. */
    int starts[MULTUM_MAX_LEVELS + 1];
    bool has_panoramas; /* each source gives the six faces of a cube */
    bool reordered;     /* the sources' names showed that they were listed in the wrong order */
    int width, height, depth, layers, faces; /* of the texture, before any level is left out */
} mt_stack_layout;

/* Shares the inputs among the given levels. It needs no headers, so a wrong count is found first.
 */
bool mt_count_levels(mt_call *call, const mt_bake_request *request, mt_stack_layout *layout);

/* Then sorts the sources level by level, each in the texture's order, and finds the shape. */
bool mt_lay_out_sources(mt_call *call, const mt_bake_request *request, mt_source *sources,
                        mt_stack_layout *layout);

static inline int mt_sources_on_level(const mt_stack_layout *layout, int level) {
    return layout->starts[level + 1] - layout->starts[level];
}

/* The same, but with each panorama as six faces. */
static inline int mt_images_on_level(const mt_stack_layout *layout, int level) {
    return (int)mt_level_side((uint32_t)layout->depth, (uint32_t)level) * layout->layers *
           layout->faces;
}

#endif
