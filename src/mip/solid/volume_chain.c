/* The mip chain of a 3D texture. The filter is separable, so a level is made in two steps: the 2D
 * chain halves the width and height of each slice, and each slice of the new level is a weighted
 * sum of a few of those. The halved slices are floats, and a ring buffer holds only as many as the
 * filter has taps. Each level is also kept as floats, so that the next is not made from rounded
 * values.
 *
 * Threads take slabs: runs of the new level's slices. Each has its own ring, and halves the slices
 * beyond its ends again for itself. */
#include "mip/solid/volume_chain.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "mip/resize_kernels.h"
#include "texture/convert.h"
#include "texture/stack.h"

#include <stdlib.h>

typedef struct volume_pass {
    mt_chain chain; /* makes one level of the first slice */
    mt_axis z;
    mt_image target,
        planes; /* stacks for the new level, rounded and as floats; either may lack data */
    int slabs;
    atomic_uint findings;
} volume_pass;

typedef struct slice_sum {
    multum_cpu cpu;
    int taps;
    const float *slices[MT_MAX_TAPS];
    float weights[MT_MAX_TAPS];
    mt_image out;
} slice_sum;

static void sum_band(void *argument, int first_row, int end_row) {
    const slice_sum *sum = argument;
    const size_t row_floats = (size_t)sum->out.pitch / sizeof(float);
    const float *rows[MT_MAX_TAPS];
    for (int k = 0; k < sum->taps; k++)
        rows[k] = sum->slices[k] + (size_t)first_row * row_floats;
    MT_KERNELS(mt_resize_kernels, sum->cpu)
        ->sum_rows(rows, sum->weights, sum->taps, (size_t)(end_row - first_row) * row_floats,
                   (float *)mt_row(&sum->out, first_row));
}

static float weight_of(const mt_axis *axis, int output, int k) {
    return axis->odd_weights ? axis->odd_weights[(size_t)k * axis->stride + (size_t)output]
                             : axis->filter->weights[abs(2 * k + 1 - axis->taps) / 2];
}

/* Whether alpha proved not to be opaque, so that the caller will start again. */
static bool was_abandoned(const volume_pass *pass) {
    return !pass->chain.ignores_alpha &&
           mt_mistook_alpha(&pass->chain.recoding.load, pass->findings);
}

static bool halve_slice(mt_call *call, volume_pass *pass, int z, mt_image planes) {
    mt_chain chain = pass->chain;
    mt_image unstored = pass->target;
    unstored.data = NULL;
    chain.source = mt_stacked(chain.source, z);
    chain.targets = &unstored;
    chain.carry = planes;
    unsigned findings = 0;
    const bool done = mt_make_chain(call, &chain, &findings);
    pass->findings |= findings;
    return done && !was_abandoned(pass);
}

static int ring_size(const mt_axis *z) {
    return mt_min(z->taps, z->from);
}

/* Makes the new level's slices from `first` up to `end`. If its floats are not kept, `ring` has one
 * slot more, for the sum. */
static bool make_slices(mt_call *call, volume_pass *pass, mt_image ring, int first, int end) {
    const mt_axis *axis = &pass->z;
    const int slots = ring_size(axis);
    const mt_recoding recoding = mt_continue_chain(&pass->chain, ring).recoding;
    int held[MT_MAX_TAPS] = {0}; /* for each slot, its slice's number plus 1 */
    for (int z = first; z < end; z++) {
        slice_sum sum = {.cpu = call->cpu,
                         .taps = axis->taps,
                         .out = pass->planes.data ? mt_stacked(pass->planes, z)
                                                  : mt_stacked(ring, slots)};
        for (int k = 0; k < axis->taps; k++) {
            const int at = 2 * z + axis->first + k;
            const int slice = mt_wrap_index(at, axis->from, axis->wrap);
            const int slot =
                slots == axis->from ? slice : mt_wrap_index(at, slots, MULTUM_WRAP_REPEAT);
            if (held[slot] != slice + 1 && !halve_slice(call, pass, slice, mt_stacked(ring, slot)))
                return false;
            held[slot] = slice + 1;
            sum.slices[k] = (const float *)mt_stacked(ring, slot).data;
            sum.weights[k] = weight_of(axis, z, k);
        }
        const mt_image target = mt_stacked(pass->target, z);
        if (!mt_for_bands(call, ring.width, ring.height, sum_band, &sum))
            return false;
        if (target.data && !mt_convert(call, &sum.out, &target, &recoding))
            return false;
    }
    return true;
}

static void make_slab(mt_call *call, void *argument, int slab) {
    volume_pass *pass = argument;
    mt_image ring = pass->planes;
    if (!mt_allocate_stack(call, &ring, ring_size(&pass->z) + !pass->planes.data))
        return;
    make_slices(call, pass, ring, pass->z.to * slab / pass->slabs,
                pass->z.to * (slab + 1) / pass->slabs);
    mt_release(call, ring.data);
}

static bool run_pass(mt_call *call, volume_pass *pass) {
    mt_axis *z = &pass->z;
    if (z->stride) {
        float *weights = mt_allocate(call, (size_t)z->taps * z->stride * sizeof *weights);
        if (!weights)
            return false;
        mt_weigh_odd_axis(z, weights);
    }
    const uint64_t slice = (uint64_t)pass->chain.source.width * (uint64_t)pass->chain.source.height;
    const int workers = mt_workers_for(call, slice * (uint64_t)z->from);
    /* A large slice keeps the threads busy by itself, with one ring. */
    pass->slabs =
        mt_workers_for(call, slice) < workers ? mt_clamp(z->to / z->filter->radius, 1, workers) : 1;
    const mt_tasks slabs = {.stage = "filter",
                            .count = pass->slabs,
                            .texels = slice * (uint64_t)(z->from / pass->slabs + 1),
                            .bytes = mt_image_bytes(&pass->planes) * (uint64_t)(ring_size(z) + 1) +
                                     MT_MIB,
                            .is_serial = true};
    mt_run_tasks(call, slabs, make_slab, pass);
    mt_release(call, z->odd_weights);
    return mt_ok(call);
}

bool mt_make_volume_chain(mt_call *call, const mt_chain *chain, int depth, multum_wrap wrap_w,
                          unsigned *findings) {
    volume_pass pass = {.chain = *chain};
    pass.chain.count = 1;
    *findings = 0;
    for (int i = 0; i < chain->count && !was_abandoned(&pass); i++, depth = pass.z.to) {
        pass.z = mt_plan_axis(chain->filter, depth, wrap_w);
        pass.target = chain->targets[i];
        pass.planes = (mt_image){.width = pass.target.width,
                                 .height = pass.target.height,
                                 .format = mt_planes_format(chain->recoding.load)};
        if (i + 1 < chain->count && !mt_allocate_stack(call, &pass.planes, pass.z.to))
            return false;
        if (!run_pass(call, &pass))
            return false;
        if (i)
            mt_release(call, pass.chain.source.data);
        else
            *findings = pass.findings;
        pass.chain = mt_continue_chain(&pass.chain, pass.planes);
        /* A weighted sum of opaque alphas need not be exactly 1. */
        pass.chain.ignores_alpha |= !was_abandoned(&pass);
    }
    mt_release(call, pass.planes.data);
    return true;
}
