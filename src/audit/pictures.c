#include "audit/pictures.h"

#include "audit/draw.h"
#include "base/memory.h"
#include "base/scheduler.h"
#include "import/json.h"

#include <webp/encode.h>

enum { FLOOR_WIDTH = 384, FLOOR_HEIGHT = 192, TILE = 48, MOST_BYTES = 24 << 10 };

typedef struct canvas {
    mt_probe *probes;
    int width, height; /* of each half */
    uint8_t (*pixels)[3];
} canvas;

static void set_pixel(mt_probe *probe, int i, const float at[2], const float ddx[2],
                      const float ddy[2], const float towards[3]) {
    probe->points.u[i] = at[0], probe->points.v[i] = at[1];
    for (int axis = 0; axis < 2; axis++)
        probe->ddx[axis][i] = ddx[axis], probe->ddy[axis][i] = ddy[axis];
    for (int c = 0; c < 3; c++)
        probe->towards.c[c][i] = towards[c];
    probe->points.count = i + 1;
}

/* Copies the probe's pixels to a rectangle in both halves. */
static void paint(const canvas *c, const mt_probe *probe, int left, int top, int width) {
    const mt_subject *s = probe->subject;
    const int channels = mt_look_of(s) == MT_LOOK_PLAIN ? s->channels : 3;
    for (int half = 0; half < 2; half++) {
        const mt_values *values = half ? &probe->truth : &probe->baked;
        for (int i = 0; i < probe->points.count; i++) {
            uint8_t *pixel =
                c->pixels[(half * c->height + top + i / width) * c->width + left + i % width];
            for (int k = 0; k < 3; k++)
                pixel[k] =
                    (uint8_t)(255 * fminf(fmaxf(values->c[channels > 1 ? k : 0][i], 0), 1) + 0.5F);
        }
    }
}

static const float LOW_LIGHT[3] = {-0.6F, 0.5F, 0.62F};

/* A tiled floor, with one and a half repeats across its near edge and thirty across the far one. */
static void draw_floor_row(void *argument, int y, int worker) {
    const canvas *c = argument;
    mt_probe *probe = &c->probes[worker];
    const mt_subject *s = probe->subject;
    const mt_look look = mt_look_of(s);
    const float under_horizon = (float)y + 10.5F, step = 0.8F / under_horizon, depth = 105 * step,
                aspect = (float)s->shape.width / (float)s->shape.height;
    for (int axis = 0; axis < 2; axis++)
        probe->wrap[axis] =
            s->wrap[axis] == MULTUM_WRAP_MIRROR ? s->wrap[axis] : MULTUM_WRAP_REPEAT;
    for (int x = 0; x < FLOOR_WIDTH; x++) {
        const float across = (float)x + 0.5F - FLOOR_WIDTH / 2.0F;
        const float half[3] = {across / FLOOR_WIDTH, 0.5F - (float)y / FLOOR_HEIGHT / 1.2F, 1.4F};
        set_pixel(probe, x, (float[]){0.5F + across * step, (1 - depth) * aspect},
                  (float[]){step, 0},
                  (float[]){-across * step / under_horizon, depth / under_horizon * aspect},
                  look == MT_LOOK_LIT ? LOW_LIGHT : half);
    }
    const float texels = step * (float)s->base.image.width;
    /* Anisotropic filtering would thin a cutout whatever its levels hold. */
    mt_draw(probe, &(mt_drawing){look, s->tested >= 0 ? MT_TRILINEAR_PIXELS : MT_ANISOTROPIC_PIXELS,
                                 mt_max((int)log2f(texels), 0),
                                 mt_clamp((int)(texels * depth / under_horizon / step) + 2, 3, 7)});
    paint(c, probe, 0, y, FLOOR_WIDTH);
}

/* A small level is enlarged, and a large one shows its middle. */
static void draw_tile(void *argument, int level, int worker) {
    const canvas *c = argument;
    mt_probe *probe = &c->probes[worker];
    const mt_subject *s = probe->subject;
    const mt_look look = mt_look_of(s);
    const int sides[2] = {(int)s->shape.levels[level].width, (int)s->shape.levels[level].height};
    const int in_source = level + s->baked.first;
    for (int i = 0; i < TILE * TILE; i++) {
        float at[2];
        for (int axis = 0; axis < 2; axis++) {
            const int side = sides[axis], place = axis ? i / TILE : i % TILE,
                      texel = side > TILE ? (side - TILE) / 2 + place : place * side / TILE;
            at[axis] = ((float)texel + 0.5F) / (float)side;
        }
        set_pixel(probe, i, at, (float[]){1 / (float)sides[0], 0},
                  (float[]){0, 1 / (float)sides[1]},
                  look == MT_LOOK_LIT ? LOW_LIGHT : (const float[]){0.15F, 0.15F, 1});
    }
    mt_draw(probe, &(mt_drawing){look, MT_TRILINEAR_PIXELS, in_source,
                                 mt_min(1 << in_source, look <= MT_LOOK_BLENDED ? 4 : 10)});
    paint(c, probe, level * TILE, 0, TILE);
}

static json_t *compress(const canvas *c) {
    WebPConfig config;
    WebPPicture picture;
    json_t *text = NULL;
    if (!WebPConfigInit(&config) || !WebPPictureInit(&picture))
        return NULL;
    picture.width = c->width, picture.height = 2 * c->height, picture.writer = WebPMemoryWrite;
    config.method = 2;
    bool done = WebPPictureImportRGB(&picture, c->pixels[0], 3 * c->width);
    for (int quality = 90; done && !text; quality = quality * 2 / 3) {
        WebPMemoryWriter file;
        WebPMemoryWriterInit(&file);
        picture.custom_ptr = &file, config.quality = (float)quality;
        done = WebPEncode(&config, &picture);
        if (done && (file.size <= MOST_BYTES || quality == 0))
            done = (text = mt_json_bytes(file.mem, file.size));
        WebPMemoryWriterClear(&file);
    }
    WebPPictureFree(&picture);
    return text;
}

static json_t *draw(canvas c, int workers, int count, mt_item *item) {
    mt_call *call = c.probes->subject->call;
    c.pixels = mt_allocate(call, 2 * (size_t)c.width * (size_t)c.height * sizeof *c.pixels);
    while (c.pixels && mt_parallel_for(call, workers, count, item, &c) &&
           mt_supply_missed_blocks(call, &c.probes->subject->baked))
        continue;
    return mt_ok(call) ? compress(&c) : NULL;
}

bool mt_draw_pictures(mt_probe *probes, int workers, json_t **pictures) {
    const int levels = (int)probes->subject->shape.level_count;
    json_t *strip = draw((canvas){probes, levels * TILE, TILE}, workers, levels, draw_tile);
    json_t *floor =
        draw((canvas){probes, FLOOR_WIDTH, FLOOR_HEIGHT}, workers, FLOOR_HEIGHT, draw_floor_row);
    *pictures = json_pack("{so so}", "floor", floor, "strip", strip);
    return *pictures ||
           MT_FAIL(probes->subject->call, MEMORY, "out of memory for its pictures; free some");
}
