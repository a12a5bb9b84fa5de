/* The mip chain of a cube map, with a filter that reads across the seams, so that they do not show
 * on low levels. It reuses the 2D chain, by running it on windows. A window is a rectangle of a
 * face, copied with a margin of what lies around it on the unfolded cube (texture/cube.h).
 *
 * A small face is one window. A large face is filtered in place as a 2D image, and then four strips
 * along its edges are made again from windows. The margin doubles with each level, so a pass makes
 * at most three levels. It keeps its last one as floats, the carry, and the next pass starts from
 * the carries of all six faces.
 *
 * Only three faces meet at a corner, so a window has no fourth to put there. It gets the mean of
 * the two ways to unfold past the corner. That favours no direction, and gives every texel the same
 * total weight, so light is neither made nor lost. */
#include "mip/solid/cube_chain.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "mip/dilate.h"
#include "mip/resize.h"
#include "texture/convert.h"
#include "texture/cube.h"
#include "texture/stack.h"

enum { MAX_DEPTH = 3, MAX_MARGIN = MT_MAX_RADIUS << MAX_DEPTH };

/* Up to this many margins across, one window costs less than a face and four strips. */
enum { ONE_WINDOW_MARGINS = 24 };

typedef struct rectangle {
    int left, top, width, height;
} rectangle;

typedef struct cube_pass {
    mt_chain chain; /* of the first face */
    mt_image faces[6];
    int margin; /* around a window, in texels of the pass's source; 0 for the box filter */
    atomic_uint findings;
} cube_pass;

static void list_faces(mt_image first, mt_image faces[6]) {
    for (int face = 0; face < 6; face++)
        faces[face] = mt_stacked(first, face);
}

/* `corner` holds the unfolding that crosses the side edge first. It gets the mean, in linear light,
 * of that and the one that crosses the top or bottom edge first. */
static void average_corner(mt_call *call, const cube_pass *pass, int face, int left, int top,
                           const mt_image *corner) {
    enum { STRIDE = MAX_MARGIN + MT_MAX_LANES };
    const struct mt_texel_kernels *texels = MT_KERNELS(mt_texel_kernels, call->cpu);
    const mt_coding *load = &pass->chain.recoding.load;
    const mt_recoding recoding = mt_plan_recoding(
        (mt_recoding_request){.from = corner->format,
                              .to = corner->format,
                              .from_srgb = load->curve != MT_CURVE_NONE,
                              .to_srgb = load->curve != MT_CURVE_NONE,
                              .weighting = load->weighted ? MT_WEIGHT_IN_PLANES : MT_WEIGHT_NONE,
                              .guarded = load->guarded,
                              .srgb_channels = load->srgb_channels});
    uint8_t other[MAX_MARGIN * sizeof(float[4])];
    float planes[2][4][STRIDE] = {0};
    const mt_image row = mt_tight_image(other, corner->format, corner->width, 1);
    const size_t count = (size_t)corner->width;
    for (int y = 0; y < corner->height; y++) {
        mt_copy_unfolded((mt_unfolding){.faces = pass->faces, .face = face, .vertical_first = true},
                         left, top + y, &row);
        for (int way = 0; way < 2; way++)
            texels->load(&recoding.load, way ? other : mt_row(corner, y), count, 0,
                         (mt_planes){planes[way][0], STRIDE});
        MT_KERNELS(mt_resize_kernels, call->cpu)
            ->sum_rows((const float *[]){planes[0][0], planes[1][0]}, (const float[]){0.5F, 0.5F},
                       2, (size_t)4 * STRIDE, planes[0][0]);
        texels->store(&recoding.store,
                      (const float *[]){planes[0][0], planes[0][1], planes[0][2], planes[0][3]},
                      count, 0, mt_row(corner, y));
    }
}

/* Allocates `window`, and fills it from a rectangle of the face's unfolded plane. */
static bool copy_window(mt_call *call, const cube_pass *pass, int face, rectangle area,
                        mt_image *window) {
    const int side = pass->faces[0].width;
    *window =
        (mt_image){.width = area.width, .height = area.height, .format = pass->faces[0].format};
    if (!mt_allocate_image(call, window))
        return false;
    mt_copy_unfolded((mt_unfolding){.faces = pass->faces, .face = face}, area.left, area.top,
                     window);
    for (int corner = 0; corner < 4; corner++) {
        const int left = corner % 2 ? side : area.left;
        const int top = corner / 2 ? side : area.top;
        const int width = corner % 2 ? area.left + area.width - side : -area.left;
        const int height = corner / 2 ? area.top + area.height - side : -area.top;
        if (width > 0 && height > 0) {
            const mt_image part = mt_crop(*window, left - area.left, top - area.top, width, height);
            average_corner(call, pass, face, left, top, &part);
        }
    }
    return true;
}

/* As in 2D, a face with an odd side is first resampled to one texel fewer each way. Those texels
 * are called cells. Each face is resampled by itself, so cells never straddle a seam. */
typedef struct cell_grid {
    int cells;         /* along a face */
    int first_cell[2]; /* of the window */
    bool cubic;
} cell_grid;

/* The first of the four texels that a cell reads, on the unfolded plane. */
static int first_texel_of(int cell, int cells) {
    return cell + mt_floor_div(cell, cells) - 1;
}

static int weigh_cell(const void *user, int axis, int i, float weights[MT_RESIZE_TAPS]) {
    const cell_grid *grid = user;
    const int cell = grid->first_cell[axis] + i;
    double shares[4];
    mt_cell_shares(mt_wrap_index(cell, grid->cells, MULTUM_WRAP_REPEAT), grid->cells, grid->cubic,
                   shares);
    for (int k = 0; k < 4; k++)
        weights[k] = (float)(shares[k] * grid->cells / (grid->cells + 1));
    return first_texel_of(cell, grid->cells) - first_texel_of(grid->first_cell[axis], grid->cells);
}

/* Makes `chain` start from the planes of the cells in `area`. */
static bool resample_window(mt_call *call, cube_pass *pass, int face, rectangle area,
                            mt_chain *chain) {
    const int cells = pass->faces[0].width - 1;
    const cell_grid grid = {.cells = cells,
                            .first_cell = {area.left, area.top},
                            .cubic = mt_filter_rings(chain->filter)};
    rectangle texels = {.left = first_texel_of(area.left, cells),
                        .top = first_texel_of(area.top, cells)};
    texels.width = first_texel_of(area.left + area.width - 1, cells) + 4 - texels.left;
    texels.height = first_texel_of(area.top + area.height - 1, cells) + 4 - texels.top;
    mt_resizing job = {.to = {.width = area.width,
                              .height = area.height,
                              .format = mt_planes_format(chain->recoding.load)},
                       .recoding.load = chain->recoding.load};
    if (!mt_allocate_image(call, &job.to) || !copy_window(call, pass, face, texels, &job.from))
        return false;
    chain->count = 0;
    *chain = mt_continue_chain(chain, job.to);
    chain->count = pass->chain.count;
    job.recoding.store = chain->recoding.load;
    unsigned findings = 0;
    mt_resize(call, &job, 4, weigh_cell, &grid, &findings);
    pass->findings |= findings;
    mt_release(call, job.from.data);
    return mt_ok(call);
}

/* Whether alpha proved not to be opaque, so that the caller will start again. */
static bool was_abandoned(const cube_pass *pass) {
    return mt_mistook_alpha(&pass->chain.recoding.load, pass->findings);
}

/* `outputs` are the targets, and then the carry. */
static bool run_chain(mt_call *call, cube_pass *pass, mt_chain chain, const mt_image *outputs) {
    unsigned findings = 0;
    chain.targets = outputs;
    chain.carry = outputs[chain.count];
    const bool done = mt_make_chain(call, &chain, &findings);
    pass->findings |= findings;
    return done && !was_abandoned(pass);
}

/* Makes the rectangle `own` of each output, from a window with a margin around it. */
static bool filter_window(mt_call *call, cube_pass *pass, int face, rectangle own,
                          const mt_image *outputs) {
    mt_chain chain = pass->chain;
    const int margin = pass->margin;
    const int count = chain.count;
    const rectangle all = {.left = own.left - margin,
                           .top = own.top - margin,
                           .width = own.width + 2 * margin,
                           .height = own.height + 2 * margin};
    const bool has_window = chain.source.width % 2
                                ? resample_window(call, pass, face, all, &chain)
                                : copy_window(call, pass, face, all, &chain.source);
    if (!has_window)
        return false;
    mt_image made[MAX_DEPTH + 1];
    for (int i = 0; i <= count; i++) {
        const int shift = mt_min(i + 1, count);
        made[i] = (mt_image){.width = all.width >> shift,
                             .height = all.height >> shift,
                             .format = outputs[i].format};
        if (outputs[i].data && !mt_allocate_image(call, &made[i]))
            return false;
    }
    const bool done = run_chain(call, pass, chain, made);
    for (int i = 0; i <= count && done; i++) {
        if (!outputs[i].data)
            continue;
        const int shift = mt_min(i + 1, count);
        const int width = own.width >> shift;
        const int height = own.height >> shift;
        const mt_image from = mt_crop(made[i], margin >> shift, margin >> shift, width, height);
        const mt_image to = mt_crop(outputs[i], own.left >> shift, own.top >> shift, width, height);
        mt_copy_image(call, &from, &to);
        mt_release(call, made[i].data);
    }
    mt_release(call, chain.source.data);
    return done;
}

static void filter_face(mt_call *call, void *argument, int face) {
    cube_pass *pass = argument;
    mt_chain chain = pass->chain;
    mt_image outputs[MULTUM_MAX_LEVELS];
    for (int i = 0; i <= chain.count; i++)
        outputs[i] = mt_stacked(i < chain.count ? chain.targets[i] : chain.carry, face);
    const int margin = pass->margin;
    const int cells = chain.source.width / 2 * 2;
    const int inner = cells - 2 * margin;
    if (was_abandoned(pass))
        return;
    if (margin && cells <= ONE_WINDOW_MARGINS * margin) {
        filter_window(call, pass, face, (rectangle){.width = cells, .height = cells}, outputs);
        return;
    }
    const rectangle strips[4] = {
        {.left = 0, .top = 0, .width = cells, .height = margin},
        {.left = 0, .top = cells - margin, .width = cells, .height = margin},
        {.left = 0, .top = margin, .width = margin, .height = inner},
        {.left = cells - margin, .top = margin, .width = margin, .height = inner}};
    chain.source = pass->faces[face];
    bool goes_on = run_chain(call, pass, chain, outputs);
    for (int i = 0; i < 4 && margin && goes_on; i++)
        goes_on = filter_window(call, pass, face, strips[i], outputs);
}

/* A deeper pass carries fewer floats but needs wider margins. */
static int worthwhile_depth(int side) {
    if (side >= 4096)
        return MAX_DEPTH;
    return side >= 128 ? 2 : 1;
}

/* Chooses the levels of a pass, which stops at an odd side, and its margin. */
static void plan_pass(cube_pass *pass, int levels_left) {
    const int side = pass->chain.source.width;
    const int reach = pass->chain.filter->radius - 1;
    const int depth = mt_clamp(__builtin_ctz((unsigned)side), 1, worthwhile_depth(side));
    const int margin = reach * ((1 << depth) - 1) + side % 2 * 2;
    pass->margin = reach ? mt_ceil_div(margin, 1 << depth) << depth : 0;
    pass->chain.count = reach ? mt_min(depth, levels_left) : levels_left;
}

bool mt_make_cube_chain(mt_call *call, const mt_chain *chain, unsigned *findings) {
    cube_pass pass = {.chain = *chain};
    mt_chain *step = &pass.chain;
    const multum_format planes = mt_planes_format(chain->recoding.load);
    *findings = 0;
    for (int made = 0; made < chain->count && !was_abandoned(&pass); made += step->count) {
        plan_pass(&pass, chain->count - made);
        const int side = step->source.width;
        step->targets = chain->targets + made;
        step->carry = (mt_image){
            .width = side >> step->count, .height = side >> step->count, .format = planes};
        list_faces(step->source, pass.faces);
        const mt_tasks faces = {.stage = "filter",
                                .count = 6,
                                .texels = (uint64_t)side * (uint64_t)side,
                                .bytes = 8 * MT_MIB};
        if (made + step->count < chain->count && !mt_allocate_stack(call, &step->carry, 6))
            return false;
        if (!mt_run_tasks(call, faces, filter_face, &pass))
            return false;
        if (made)
            mt_release(call, step->source.data);
        else
            *findings = pass.findings;
        *step = mt_continue_chain(step, step->carry);
    }
    mt_release(call, step->carry.data);
    return true;
}

/* Each edge is dilated as the middle of a strip three texels wide, and copied back. */
bool mt_dilate_across_seams(mt_call *call, mt_image first) {
    mt_image faces[6];
    list_faces(first, faces);
    const int side = first.width;
    const int size = mt_format_of(first.format)->block_size;
    mt_image strip = {.width = side + 2, .height = 3, .format = first.format};
    if (!mt_allocate_image(call, &strip))
        return false;
    for (int i = 0; i < 6 * 4 && mt_ok(call); i++) {
        const mt_unfolding plane = {.faces = faces, .face = i / 4};
        const bool is_row = i % 2;
        const int edge = i / 2 % 2 * (side - 1);
        const int x = is_row ? 0 : edge;
        const int y = is_row ? edge : 0;
        const mt_image around =
            is_row ? strip : mt_tight_image(strip.data, first.format, 3, side + 2);
        mt_copy_unfolded(plane, x - 1, y - 1, &around);
        mt_dilate(call, &(mt_dilation){.image = around});
        mt_copy_texels(mt_texel(&around, 1, 1), is_row ? size : around.pitch,
                       mt_texel(&faces[plane.face], x, y), is_row ? size : first.pitch, side, size);
    }
    mt_release(call, strip.data);
    return mt_ok(call);
}
