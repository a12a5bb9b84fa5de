/* Every role, filter and codec. ASTC's best effort and HDR come partly from libastcenc, whose
 * versions differ, so they are left out. */
#include "hashes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const picture_names[] = {"photo", "sprite", "fence", "bumps",
                                            "grey",  "deep",   "sky",   "wild"};

typedef struct bake {
    picture picture;
    const char *options; /* NAME=VALUE or NAME, as the command has them; "normal" gives BUMPS */
} bake;

static const bake chains[] = {
    {PHOTO, "role=auto detect-wrap"},
    {FENCE, "role=auto"},
    {BUMPS, "role=auto"},
    {PHOTO, "role=color wrap=repeat,mirror"},
    {PHOTO, "role=color format=rgba16f flip swizzle=bgr1"},
    {SPRITE, "role=color premultiply"},
    {SPRITE, "role=color alpha=premultiplied"},
    {DEEP, "role=color"},
    {DEEP, "role=color format=rgba16"},
    {DEEP, "role=data format=rg16"},
    {GREY, "role=data format=r32f"},
    {SPRITE, "role=data channels=min,max,nearest,coverage"},
    {PHOTO, "role=data channels=srgb,gloss,mean,mean normal"},
    {FENCE, "role=cutout wrap=repeat"},
    {SPRITE, "role=cutout cutoff=0.25"},
    {BUMPS, "role=normal flip-green store-length"},
    {BUMPS, "role=normal object-space format=rgba16"},
    {GREY, "role=roughness normal"},
    {GREY, "role=roughness normal widening=toksvig"},
    {PHOTO, "role=orm normal"},
    {SKY, "role=hdr format=rgba16f"},
    {WILD, "role=hdr"},
    {WILD, "role=data format=rgba16f"},
    {WILD, "role=color format=rgba8"},
    {PHOTO, "role=color resize"},
    {SPRITE, "role=color grid=1x1 margin=5"},
};

static const bake filtered[] = {{PHOTO, "role=color"},
                                {SPRITE, "role=color"},
                                {DEEP, "role=data"},
                                {BUMPS, "role=normal"},
                                {SKY, "role=hdr"}};

static const bake atlases[] = {{PHOTO, "role=color grid=4x2"},
                               {SPRITE, "role=color grid=3x2 margin=2 spacing=4"},
                               {FENCE, "role=cutout grid=2x2"},
                               {BUMPS, "role=normal grid=3x4"},
                               {GREY, "role=roughness normal grid=2x2"}};

static const bake bc[] = {{PHOTO, "role=color format=bc1"},  {FENCE, "role=cutout format=bc1"},
                          {SPRITE, "role=color format=bc3"}, {GREY, "role=data format=bc4"},
                          {BUMPS, "role=normal format=bc5"}, {SKY, "role=hdr format=bc6h"},
                          {WILD, "role=hdr format=bc6h"},    {PHOTO, "role=color format=bc7"},
                          {SPRITE, "role=color format=bc7"}, {FENCE, "role=cutout format=bc7"},
                          {PHOTO, "role=orm format=bc7"}};

static const bake astc[] = {
    {PHOTO, "role=color format=astc-4x4"},  {PHOTO, "role=color format=astc-6x6"},
    {SPRITE, "role=color format=astc-6x5"}, {FENCE, "role=cutout format=astc-5x5"},
    {BUMPS, "role=normal format=astc-8x6"}, {GREY, "role=data format=astc-10x8"},
    {PHOTO, "role=orm format=astc-12x12"},  {PHOTO, "role=color format=astc astc-blocks=5x4,8x8"}};

static multum_bake_options parse(run *r, const char *text, const multum_image *normal) {
    multum_bake_options options = {0};
    char words[128];
    snprintf(words, sizeof words, "%s", text);
    for (char *word = strtok(words, " "); word; word = strtok(NULL, " ")) {
        char *value = strchr(word, '=');
        if (value)
            *value++ = '\0';
        if (strcmp(word, "normal") == 0)
            options.normal.image = *normal;
        else if (strcmp(word, "detect-wrap") == 0)
            options.detect_wrap = true;
        else
            must(r, multum_set_option(&r->context, &options, word, value));
    }
    return options;
}

static void hash_each(run *r, const bake *bakes, size_t count, uint32_t width, uint32_t height,
                      const char *more) {
    const multum_image normal = make_picture(BUMPS, width, height);
    for (const bake *b = bakes; b < bakes + count; b++) {
        char text[128], kind[32];
        snprintf(text, sizeof text, "%s%s", b->options, more);
        snprintf(kind, sizeof kind, "%s %ux%u", picture_names[b->picture], width, height);
        const multum_bake_options options = parse(r, text, &normal);
        const multum_image image = make_picture(b->picture, width, height);
        multum_texture texture;
        multum_texture decoded = {0};
        must(r, multum_bake(&r->context, &image, &options, &texture, NULL));
        add_texture(r, &texture);
        if (bakes == bc)
            must(r, multum_texture_decode(&r->context, &texture, (multum_slice){0},
                                          MULTUM_FORMAT_NONE, &decoded));
        add_texture(r, &decoded);
        end_case(r, kind, text);
        multum_texture_free(&decoded);
        multum_texture_free(&texture);
        free((void *)image.texels);
    }
    free((void *)normal.texels);
}

/* Large enough for several threads. */
static void hash_in_place(run *r) {
    const multum_image image = make_picture(SPRITE, 1100, 500);
    multum_texture texture = {image.format, image.width, image.height, .srgb = true};
    must(r, multum_texture_allocate(&r->context, &texture));
    memcpy(texture.levels[0].data, image.texels, texture.levels[0].size);
    must(r, multum_generate_levels(&r->context, &texture, NULL, NULL));
    add_texture(r, &texture);
    end_case(r, "sprite 1100x500", "in place");
    multum_texture_free(&texture);
    free((void *)image.texels);
}

void hash_bakes(run *r) {
    static const char *const filters[] = {" filter=fit",      " filter=box",    " filter=tent",
                                          " filter=mitchell", " filter=kaiser", " filter=lanczos"};
    static const char *const efforts[] = {" effort=fast", " effort=default", " effort=best"};
    hash_each(r, chains, COUNT(chains), 128, 64, "");
    hash_each(r, chains, COUNT(chains), 83, 57, "");
    for (size_t i = 0; i < COUNT(filters); i++)
        hash_each(r, filtered, COUNT(filtered), 100, 76, filters[i]);
    hash_each(r, atlases, COUNT(atlases), 96, 64, "");
    for (size_t i = 0; i < COUNT(efforts); i++)
        hash_each(r, bc, COUNT(bc), 60, 44, efforts[i]);
    for (size_t i = 0; i < 2; i++)
        hash_each(r, astc, COUNT(astc), 61, 43, efforts[i]);
    hash_in_place(r);
}
