/* Draws the report's two pictures of a texture: a tiled floor in perspective, and a strip with a
 * square from each mip level. Each is drawn from the baked texture and from the source, one above
 * the other, and compressed as WebP so that a page can hold hundreds of textures. */
#include "audit/pictures.h"

#include "audit/draw.h"
#include "base/memory.h"
#include "base/scheduler.h"
#include "import/json.h"

#include <webp/encode.h>

enum { FLOOR_WIDTH = 384, FLOOR_HEIGHT = 192, TILE = 48, MAX_BYTES = 24 << 10 };

typedef struct canvas {
    mt_workspace *workspaces;
    int width, height; /* of each half */
    uint8_t (*pixels)[3];
} canvas;

static void set_pixel(mt_workspace *work, int i, const float at[2], const float ddx[2],
                      const float ddy[2], const float towards[3]) {
    work->points.u[i] = at[0];
    work->points.v[i] = at[1];
    for (int axis = 0; axis < 2; axis++) {
        work->ddx[axis][i] = ddx[axis];
        work->ddy[axis][i] = ddy[axis];
    }
    for (int c = 0; c < 3; c++)
        work->towards.c[c][i] = towards[c];
    work->points.count = i + 1;
}

/* Copies the workspace's pixels to a rectangle in both halves of the canvas. */
static void paint(const canvas *target, const mt_workspace *work, int left, int top, int width) {
    const mt_subject *subject = work->subject;
    const int channels = mt_shading_mode_of(subject) == MT_SHADE_PLAIN ? subject->channels : 3;
    for (int half = 0; half < 2; half++) {
        const mt_values *values = half ? &work->reference : &work->baked;
        for (int i = 0; i < work->points.count; i++) {
            uint8_t *pixel =
                target->pixels[(half * target->height + top + i / width) * target->width + left +
                               i % width];
            for (int k = 0; k < 3; k++)
                pixel[k] =
                    (uint8_t)(255 * fminf(fmaxf(values->c[channels > 1 ? k : 0][i], 0), 1) + 0.5F);
        }
    }
}

/* The direction of a light that shows a normal map's bumps. */
static const float LOW_LIGHT[3] = {-0.6F, 0.5F, 0.62F};

/* A half vector just off the normal, at which a change in roughness shows well. */
static const float NEAR_HIGHLIGHT[3] = {0.15F, 0.15F, 1};

/* A tiled floor, with one and a half repeats across its near edge and thirty across the far one. */
static void draw_floor_row(void *argument, int y, int worker) {
    const canvas *target = argument;
    mt_workspace *work = &target->workspaces[worker];
    const mt_subject *subject = work->subject;
    const mt_shading_mode mode = mt_shading_mode_of(subject);
    const float under_horizon = (float)y + 10.5F; /* in pixels */
    const float step = 0.8F / under_horizon;      /* repeats of the texture across one pixel */
    const float depth = 105 * step;               /* repeats from the camera to this row */
    const float aspect = (float)subject->shape.width / (float)subject->shape.height;
    for (int axis = 0; axis < 2; axis++)
        work->wrap[axis] =
            subject->wrap[axis] == MULTUM_WRAP_MIRROR ? subject->wrap[axis] : MULTUM_WRAP_REPEAT;
    for (int x = 0; x < FLOOR_WIDTH; x++) {
        const float across = (float)x + 0.5F - FLOOR_WIDTH / 2.0F;
        const float half_vector[3] = {across / FLOOR_WIDTH, 0.5F - (float)y / FLOOR_HEIGHT / 1.2F,
                                      1.4F};
        set_pixel(work, x, (float[]){0.5F + across * step, (1 - depth) * aspect},
                  (float[]){step, 0},
                  (float[]){-across * step / under_horizon, depth / under_horizon * aspect},
                  mode == MT_SHADE_LIT ? LOW_LIGHT : half_vector);
    }
    const float texels = step * (float)subject->base.image.width;
    const mt_drawing drawing = {
        .mode = mode,
        /* Anisotropic filtering would thin a cutout whatever its levels hold. */
        .kind = subject->tested_channel >= 0 ? MT_TRILINEAR_PIXELS : MT_ANISOTROPIC_PIXELS,
        .level = mt_max((int)log2f(texels), 0),
        .samples = mt_clamp((int)(texels * depth / under_horizon / step) + 2, 3, 7),
    };
    mt_draw(work, &drawing);
    paint(target, work, 0, y, FLOOR_WIDTH);
}

/* A small level is enlarged, and a large one shows its middle. */
static void draw_tile(void *argument, int level, int worker) {
    const canvas *target = argument;
    mt_workspace *work = &target->workspaces[worker];
    const mt_subject *subject = work->subject;
    const mt_shading_mode mode = mt_shading_mode_of(subject);
    const int sides[2] = {(int)subject->shape.levels[level].width,
                          (int)subject->shape.levels[level].height};
    const int in_source = level + subject->baked.first_level;
    for (int i = 0; i < TILE * TILE; i++) {
        float at[2];
        for (int axis = 0; axis < 2; axis++) {
            const int side = sides[axis];
            const int place = axis ? i / TILE : i % TILE;
            const int texel = side > TILE ? (side - TILE) / 2 + place : place * side / TILE;
            at[axis] = ((float)texel + 0.5F) / (float)side;
        }
        set_pixel(work, i, at, (float[]){1 / (float)sides[0], 0}, (float[]){0, 1 / (float)sides[1]},
                  mode == MT_SHADE_LIT ? LOW_LIGHT : NEAR_HIGHLIGHT);
    }
    const mt_drawing drawing = {
        .mode = mode,
        .kind = MT_TRILINEAR_PIXELS,
        .level = in_source,
        .samples = mt_min(1 << in_source, mt_is_linear_shading(mode) ? 4 : 10),
    };
    mt_draw(work, &drawing);
    paint(target, work, level * TILE, 0, TILE);
}

/* Lowers the quality until the file is small enough. Returns it as base64, or NULL. */
static json_t *compress(const canvas *target) {
    WebPConfig config;
    WebPPicture picture;
    json_t *text = NULL;
    if (!WebPConfigInit(&config) || !WebPPictureInit(&picture))
        return NULL;
    picture.width = target->width;
    picture.height = 2 * target->height;
    picture.writer = WebPMemoryWrite;
    config.method = 2;
    bool done = WebPPictureImportRGB(&picture, target->pixels[0], 3 * target->width);
    for (int quality = 90; done && !text; quality = quality * 2 / 3) {
        WebPMemoryWriter file;
        WebPMemoryWriterInit(&file);
        picture.custom_ptr = &file;
        config.quality = (float)quality;
        done = WebPEncode(&config, &picture);
        if (done && (file.size <= MAX_BYTES || quality == 0)) {
            text = mt_json_bytes(file.mem, file.size);
            done = text != NULL;
        }
        WebPMemoryWriterClear(&file);
    }
    WebPPictureFree(&picture);
    return text;
}

static json_t *draw(canvas target, int workers, int count, mt_item *item) {
    mt_call *call = target.workspaces->subject->call;
    target.pixels =
        mt_allocate(call, 2 * (size_t)target.width * (size_t)target.height * sizeof *target.pixels);
    if (!target.pixels)
        return NULL;
    do {
        mt_parallel_for(call, workers, count, item, &target);
    } while (mt_supply_missed_blocks(call, &target.workspaces->subject->baked));
    return mt_ok(call) ? compress(&target) : NULL;
}

bool mt_draw_pictures(mt_workspace *workspaces, int workers, json_t **pictures) {
    const int levels = (int)workspaces->subject->shape.level_count;
    json_t *strip = draw((canvas){.workspaces = workspaces, .width = levels * TILE, .height = TILE},
                         workers, levels, draw_tile);
    json_t *floor =
        draw((canvas){.workspaces = workspaces, .width = FLOOR_WIDTH, .height = FLOOR_HEIGHT},
             workers, FLOOR_HEIGHT, draw_floor_row);
    *pictures = json_pack("{so so}", "floor", floor, "strip", strip);
    return *pictures ||
           MT_FAIL(workspaces->subject->call, MEMORY, "out of memory for its pictures; free some");
}
