/* One set of output hashes, for every compiler, system, processor and thread count. */
#ifndef MULTUM_TESTS_HASHES_H
#define MULTUM_TESTS_HASHES_H

#include <multum/multum.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

typedef struct run {
    multum_context context;
    uint64_t hash;  /* of the case so far */
    char *expected; /* the lines not yet compared; NULL to print them instead */
    int failures;
} run;

/* Ends the program unless the call succeeded. */
void must(const run *r, multum_status status);

/* Counts a failure unless `claim` holds. */
void expect(run *r, bool holds, const char *claim);

void add_bytes(run *r, const void *bytes, size_t size);
void add_texture(run *r, const multum_texture *texture);
void end_case(run *r, const char *kind, const char *name);

void hash_bakes(run *r);
void hash_drawings(run *r);
void hash_containers(run *r);

/* Inputs come from integers alone, so they owe nothing to the system's maths. */

typedef enum picture {
    PHOTO,
    SPRITE, /* soft alpha, with hidden texels */
    FENCE,  /* hard alpha */
    BUMPS,  /* a normal map */
    GREY,
    DEEP, /* 16 bits */
    SKY,  /* floats over 20 stops */
    WILD  /* the same, with some negative, infinite and NaN */
} picture;

uint32_t next_random(uint32_t *state);

/* Release its texels with free. */
multum_image make_picture(picture kind, uint32_t width, uint32_t height);

#endif
