#include "bake/atlas_sources.h"

#include "base/memory.h"
#include "import/model/model.h"
#include "import/model/uv_layout.h"
#include "import/sheet.h"
#include "mip/atlas/merge.h"

/* The side of a cell, or 0 if the cells do not fill the side exactly. */
static int cell_side(const multum_atlas *grid, uint32_t cells, int side) {
    const int64_t room = side - 2 * (int64_t)grid->margin - (int64_t)(cells - 1) * grid->spacing;
    return room > 0 && room % cells == 0 ? (int)(room / cells) : 0;
}

static bool cut_grid(mt_call *call, const multum_atlas *grid, const mt_image *image,
                     mt_region_boxes *parts) {
    const int width = cell_side(grid, grid->columns, image->width),
              height = cell_side(grid, grid->rows, image->height);
    if (!width || !height)
        return MT_FAIL(
            call, UNSUPPORTED,
            "its %dx%d texels do not divide into %u %s with a margin of %u and a spacing "
            "of %u; --grid counts the cells, columns first",
            image->width, image->height, width ? grid->rows : grid->columns,
            width ? "rows" : "columns", grid->margin, grid->spacing);
    const uint32_t count = grid->columns * grid->rows;
    *parts = (mt_region_boxes){mt_allocate(call, count * sizeof(mt_region_box)), count, count};
    for (uint32_t i = 0; parts->boxes && i < count; i++) {
        const uint32_t x = grid->margin + i % grid->columns * ((uint32_t)width + grid->spacing),
                       y = grid->margin + i / grid->columns * ((uint32_t)height + grid->spacing);
        parts->boxes[i] =
            (mt_region_box){mt_box_moved((mt_box){0, 0, width, height}, (int)x, (int)y), i};
    }
    return parts->boxes;
}

static bool list_rectangles(mt_call *call, const multum_atlas *atlas, mt_sheet *sheet) {
    sheet->count = atlas->rectangle_count;
    sheet->frames = mt_allocate(call, sheet->count * sizeof *sheet->frames);
    for (size_t i = 0; sheet->frames && i < sheet->count; i++) {
        const multum_rectangle r = atlas->rectangles[i];
        if (!r.width || !r.height || (int64_t)r.x + r.width > sheet->width ||
            (int64_t)r.y + r.height > sheet->height)
            return MT_FAIL(
                call, ARGUMENT,
                "rectangle %zu, %ux%u at %u,%u, must have texels and lie within the %dx%d "
                "image",
                i, r.width, r.height, r.x, r.y, sheet->width, sheet->height);
        sheet->frames[i] =
            (mt_box){(int)r.x, (int)r.y, (int)(r.x + r.width), (int)(r.y + r.height)};
    }
    return sheet->frames;
}

/* The model is read in a call of its own, so that only this image's triangles stay in memory. */
static bool find_islands(mt_call *call, const mt_base *base, mt_region_boxes *parts,
                         mt_bitmap *rim) {
    const multum_atlas *atlas = &base->plan->options.atlas;
    multum_context context = *call->context;
    mt_call reading;
    mt_uv_triangle *triangles = NULL;
    size_t count = 0;
    mt_begin(&reading, &context);
    reading.memory_used = call->memory_used;
    const mt_uv_layout *layout =
        atlas->layout ? atlas->layout : mt_read_uv_layout(&reading, atlas->file.path);
    if (layout)
        mt_find_uv_triangles(call, layout, base->path, &triangles, &count);
    const bool done =
        mt_pass_on(call, mt_end(&reading), &context) && mt_ok(call) &&
        mt_find_islands(call, triangles, count, base->image.width, base->image.height, parts, rim);
    mt_release(call, triangles);
    return done;
}

static bool find_upright_parts(mt_call *call, const mt_base *base, mt_region_boxes *parts,
                               mt_bitmap *rim) {
    const multum_atlas *atlas = &base->plan->options.atlas;
    const int width = base->image.width, height = base->image.height;
    if (atlas->columns)
        return cut_grid(call, atlas, &base->image, parts);
    if (atlas->file.path && mt_is_model(atlas->file.path))
        return find_islands(call, base, parts, rim);
    mt_sheet sheet = {base->path, width, height};
    const bool done =
        (atlas->rectangle_count ? list_rectangles(call, atlas, &sheet)
                                : mt_read_sheet(call, &atlas->file, &sheet)) &&
        (sheet.triangles ? mt_find_islands(call, sheet.triangles, sheet.triangle_count, width,
                                           height, parts, rim)
                         : mt_merge_boxes(call, sheet.frames, sheet.count, width, height, parts));
    mt_release(call, sheet.triangles);
    mt_release(call, sheet.frames);
    return done;
}

bool mt_find_region_boxes(mt_call *call, const mt_base *base, mt_region_boxes *parts,
                          mt_bitmap *rim) {
    const int height = base->image.height;
    const char *subject = call->subject;
    *rim = (mt_bitmap){0};
    if (!find_upright_parts(call, base, parts, rim))
        return false;
    call->subject = subject;
    if (!base->plan->shape.bottom_up)
        return true;
    for (size_t i = 0; i < parts->count; i++) {
        mt_box *box = &parts->boxes[i].box;
        *box = (mt_box){box->left, height - box->bottom, box->right, height - box->top};
    }
    mt_flip_bitmap(rim);
    return true;
}
