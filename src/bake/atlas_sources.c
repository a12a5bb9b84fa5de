/* Each source gives an mt_region_boxes, with rows counted from the top of the upright picture. One
 * whose shapes may overlap goes through mt_merge_boxes or mt_find_islands. */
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
                     mt_region_boxes *regions) {
    const int width = cell_side(grid, grid->columns, image->width);
    const int height = cell_side(grid, grid->rows, image->height);
    if (!width || !height)
        return MT_FAIL(
            call, UNSUPPORTED,
            "its %dx%d texels do not divide into %u %s with a margin of %u and a spacing "
            "of %u; --grid counts the cells, columns first",
            image->width, image->height, width ? grid->rows : grid->columns,
            width ? "rows" : "columns", grid->margin, grid->spacing);
    const uint32_t count = grid->columns * grid->rows;
    *regions = (mt_region_boxes){.count = count, .region_count = count};
    regions->boxes = mt_allocate(call, count * sizeof *regions->boxes);
    if (!regions->boxes)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const int x = (int)(grid->margin + i % grid->columns * ((uint32_t)width + grid->spacing));
        const int y = (int)(grid->margin + i / grid->columns * ((uint32_t)height + grid->spacing));
        regions->boxes[i] = (mt_region_box){.box = {x, y, x + width, y + height}, .region = i};
    }
    return true;
}

/* Checks the caller's rectangles, and lists them as the frames of a sprite sheet. */
static bool list_rectangles(mt_call *call, const multum_atlas *atlas, mt_sheet *sheet) {
    sheet->count = atlas->rectangle_count;
    sheet->frames = mt_allocate(call, sheet->count * sizeof *sheet->frames);
    for (size_t i = 0; sheet->frames && i < sheet->count; i++) {
        const multum_rectangle given = atlas->rectangles[i];
        if (!given.width || !given.height || (int64_t)given.x + given.width > sheet->width ||
            (int64_t)given.y + given.height > sheet->height)
            return MT_FAIL(
                call, ARGUMENT,
                "rectangle %zu, %ux%u at %u,%u, must have texels and lie within the %dx%d "
                "image",
                i, given.width, given.height, given.x, given.y, sheet->width, sheet->height);
        sheet->frames[i] = (mt_box){(int)given.x, (int)given.y, (int)(given.x + given.width),
                                    (int)(given.y + given.height)};
    }
    return sheet->frames;
}

/* The model is read in a call of its own, so that only this image's triangles stay in memory. */
static bool read_model(mt_call *call, const mt_base *base, mt_region_boxes *regions,
                       mt_bitmap *touched) {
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
    const bool done = mt_pass_on(call, mt_end(&reading), &context) && mt_ok(call) &&
                      mt_find_islands(call, triangles, count, base->image.width, base->image.height,
                                      regions, touched);
    mt_release(call, triangles);
    return done;
}

static bool read_sprite_sheet(mt_call *call, const mt_base *base, mt_region_boxes *regions,
                              mt_bitmap *touched) {
    const multum_atlas *atlas = &base->plan->options.atlas;
    mt_sheet sheet = {
        .image_path = base->path, .width = base->image.width, .height = base->image.height};
    const bool listed = atlas->rectangle_count ? list_rectangles(call, atlas, &sheet)
                                               : mt_read_sheet(call, &atlas->file, &sheet);
    if (!listed)
        return false;
    const bool done = sheet.triangles ? mt_find_islands(call, sheet.triangles, sheet.triangle_count,
                                                        sheet.width, sheet.height, regions, touched)
                                      : mt_merge_boxes(call, sheet.frames, sheet.count, sheet.width,
                                                       sheet.height, regions);
    mt_release(call, sheet.triangles);
    mt_release(call, sheet.frames);
    return done;
}

static bool find_upright_boxes(mt_call *call, const mt_base *base, mt_region_boxes *regions,
                               mt_bitmap *touched) {
    const multum_atlas *atlas = &base->plan->options.atlas;
    if (atlas->columns)
        return cut_grid(call, atlas, &base->image, regions);
    if (atlas->file.path && mt_is_model(atlas->file.path))
        return read_model(call, base, regions, touched);
    return read_sprite_sheet(call, base, regions, touched);
}

bool mt_find_region_boxes(mt_call *call, const mt_base *base, mt_region_boxes *regions,
                          mt_bitmap *touched) {
    const int height = base->image.height;
    const char *subject = call->subject;
    *touched = (mt_bitmap){0};
    if (!find_upright_boxes(call, base, regions, touched))
        return false;
    call->subject = subject; /* errors name the image again, and not the regions' file */
    if (!base->plan->shape.bottom_up)
        return true;
    for (size_t i = 0; i < regions->count; i++) {
        mt_box *box = &regions->boxes[i].box;
        *box = (mt_box){box->left, height - box->bottom, box->right, height - box->top};
    }
    mt_flip_bitmap(touched);
    return true;
}
