#include "codec/astc/library.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "codec/astc/astcenc_bridge.h"

/* Encoding a texel costs about as much as filtering this many. */
enum { ENCODE_COST = 256, DECODE_COST = 16 };

/* Progress is reported, and cancelling noticed, between strips of this many texels per worker. */
enum { STRIP_TEXELS = 1 << 17 };

typedef struct coder {
    mt_call *call;
    mt_astcenc_settings settings;
    struct astcenc_context *context;
    mt_astcenc_image strip;
} coder;

static bool check(mt_call *call, const char *problem) {
    return !problem || MT_FAIL(call, UNSUPPORTED, "cannot code ASTC: %s", problem);
}

static bool open_coder(coder *c, const mt_image *blocks) {
    const mt_format *format = mt_format_of(blocks->format);
    const uint64_t cost = c->settings.decode_only ? DECODE_COST : ENCODE_COST;
    c->settings.block_width = format->block_width;
    c->settings.block_height = format->block_height;
    c->settings.workers = (unsigned)mt_workers_for(c->call, cost * (uint64_t)blocks->width *
                                                                (uint64_t)blocks->height);
    return check(c->call, mt_astcenc_open(&c->settings, &c->context));
}

static void join_strip(void *argument, int index, int worker) {
    (void)worker;
    coder *c = argument;
    check(c->call, (c->settings.decode_only ? mt_astcenc_decode : mt_astcenc_encode)(
                       c->context, &c->strip, (unsigned)index));
}

static bool code_image(coder *c, const mt_image *plain, const mt_image *blocks) {
    const int workers = (int)c->settings.workers, block_height = (int)c->settings.block_height;
    const int rows =
        mt_ceil_div(STRIP_TEXELS * workers, plain->width * block_height) * block_height;
    for (int top = 0; top < plain->height; top += rows) {
        const unsigned width = (unsigned)plain->width,
                       height = (unsigned)mt_min(rows, plain->height - top);
        c->strip = (mt_astcenc_image){mt_row(plain, top),
                                      width,
                                      height,
                                      plain->format == MULTUM_FORMAT_RGBA16F,
                                      mt_row(blocks, top / block_height),
                                      multum_image_size(blocks->format, width, height)};
        if (!mt_parallel_for(c->call, workers, workers, join_strip, c) ||
            !mt_advance(c->call, (size_t)width * height))
            return false;
        mt_astcenc_reset(c->context, c->settings.decode_only);
    }
    return true;
}

static mt_astc_profile profile_for(multum_format format, bool srgb, bool hdr_alpha) {
    if (mt_is_float(mt_format_of(format)->sample))
        return hdr_alpha ? MT_ASTC_HDR : MT_ASTC_HDR_COLOR;
    return srgb ? MT_ASTC_SRGB : MT_ASTC_LINEAR;
}

bool mt_astc_encode_hdr(mt_call *call, const multum_texture *plain, const multum_texture *blocks,
                        multum_effort effort, bool hdr_alpha) {
    coder c = {.call = call,
               .settings = {.profile = profile_for(blocks->format, blocks->srgb, hdr_alpha),
                            .effort = effort}};
    size_t texels = 0;
    for (uint32_t i = 0; i < plain->level_count; i++)
        texels += plain->levels[i].size / mt_format_of(plain->format)->block_size;
    const mt_image largest = mt_level_image(blocks, 0);
    if (!mt_start_stage(call, "encode", texels) || !open_coder(&c, &largest))
        return false;
    for (uint32_t i = 0; i < plain->level_count && mt_ok(call); i++) {
        for (uint32_t n = 0; n < mt_image_count(plain, i) && mt_ok(call); n++) {
            const multum_slice slice = mt_nth_slice(plain, i, n);
            const mt_image from = mt_slice_image(plain, slice), to = mt_slice_image(blocks, slice);
            code_image(&c, &from, &to);
        }
    }
    mt_astcenc_close(c.context);
    return mt_ok(call);
}

struct mt_astc_rival {
    mt_astcenc_settings settings;
    struct astcenc_context *context;
};

bool mt_astc_open_rival(mt_call *call, const multum_texture *blocks, mt_block_goal goal,
                        mt_astc_rival **rival) {
    const mt_format *format = mt_format_of(blocks->format);
    if (!(*rival = mt_allocate(call, sizeof **rival)))
        return false;
    **rival = (mt_astc_rival){{profile_for(blocks->format, blocks->srgb, false),
                               format->block_width, format->block_height, goal.effort, .workers = 1,
                               .normals = goal.rebuilds_z}};
    return check(call, mt_astcenc_open(&(*rival)->settings, &(*rival)->context));
}

void mt_astc_close_rival(mt_astc_rival *rival) {
    if (rival && rival->context)
        mt_astcenc_close(rival->context);
}

bool mt_astc_run_rival(mt_call *call, mt_astc_rival *rival, uint32_t *texels, int count,
                       uint8_t *blocks, uint32_t *decoded) {
    mt_astcenc_image strip = {
        texels, rival->settings.block_width, rival->settings.block_height * (unsigned)count, false,
        blocks, 16 * (size_t)count};
    if (!check(call, mt_astcenc_encode(rival->context, &strip, 0)))
        return false;
    strip.texels = decoded;
    const bool done = check(call, mt_astcenc_decode(rival->context, &strip, 0));
    mt_astcenc_reset(rival->context, false), mt_astcenc_reset(rival->context, true);
    return done;
}

bool mt_astc_decode(mt_call *call, const mt_image *blocks, bool srgb, const mt_image *plain) {
    coder c = {
        .call = call,
        .settings = {.profile = profile_for(blocks->format, srgb, true), .decode_only = true}};
    if (!mt_start_stage(call, "read", (size_t)plain->width * (size_t)plain->height) ||
        !open_coder(&c, blocks))
        return false;
    code_image(&c, plain, blocks);
    mt_astcenc_close(c.context);
    return mt_ok(call);
}

bool mt_astc_find_hdr(mt_call *call, multum_format format, const uint8_t *blocks, size_t size,
                      bool *hdr) {
    coder c = {.call = call, .settings = {.profile = MT_ASTC_HDR, .decode_only = true}};
    if (!open_coder(&c, &(mt_image){.format = format}))
        return false;
    *hdr = false;
    for (const uint8_t *block = blocks; block < blocks + size && !*hdr; block += 16) {
        const bool constant_hdr = block[0] == 0xFC && (block[1] & 3) == 3;
        *hdr = constant_hdr || mt_astcenc_has_hdr_endpoints(c.context, block);
    }
    mt_astcenc_close(c.context);
    return true;
}
