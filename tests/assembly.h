/* What the tests of multum_assemble share: a pile of inputs, and ways to read the result. */
#ifndef TESTS_ASSEMBLY_H
#define TESTS_ASSEMBLY_H

#include "support.h"

enum { MOST_INPUTS = 80 };

/* Inputs, and the textures that hold their texels. */
typedef struct pile {
    multum_texture textures[MOST_INPUTS];
    multum_input inputs[MOST_INPUTS];
    size_t count;
} pile;

static pile held;

static inline void *add(multum_texture texture) {
    assert_true(held.count < MOST_INPUTS);
    held.textures[held.count] = texture;
    held.inputs[held.count++] = (multum_input){.image = image_of(&texture)};
    return texture.levels[0].data;
}

static inline void *add_blank(multum_format format, uint32_t width, uint32_t height) {
    multum_texture t = {.format = format, .width = width, .height = height, .level_count = 1};
    assert_done(multum_texture_allocate(&context, &t));
    return memset(add(t), 0, t.levels[0].size);
}

static inline void add_noise(size_t count, multum_format format, uint32_t width, uint32_t height,
                             bool holes) {
    while (count--)
        add(noise(format, width, height, holes));
}

static inline void drop_inputs(void) {
    while (held.count)
        multum_texture_free(&held.textures[--held.count]);
}

static inline int start_afresh(void **state) {
    (void)state;
    drop_inputs();
    return 0;
}

static inline multum_status attempt(multum_context *in, multum_assembly assembly,
                                    multum_bake_options options, multum_texture *texture) {
    assembly.inputs = held.inputs;
    assembly.input_count = held.count;
    return multum_assemble(in, &assembly, &options, texture, NULL);
}

static inline multum_texture assemble(multum_assembly assembly, multum_bake_options options) {
    multum_texture texture;
    assert_done(attempt(&context, assembly, options, &texture));
    return texture;
}

static inline void refuse(multum_assembly assembly, multum_bake_options options,
                          const char *words) {
    multum_texture texture;
    assert_refused(attempt(&context, assembly, options, &texture), MULTUM_ERROR_ARGUMENT, words);
}

static const multum_assembly array = {.array = true}, cube = {.arrangement = MULTUM_ARRANGE_CUBE},
                             volume = {.arrangement = MULTUM_ARRANGE_VOLUME};

static inline multum_bake_options as(multum_role role, multum_filter filter) {
    return (multum_bake_options){.role = role, .filter = filter};
}

/* `image` counts layers, faces and slices as they are stored. */
static inline double value_at(const multum_texture *t, uint32_t level, uint32_t image, uint32_t x,
                              uint32_t y, int channel) {
    return sample_at(t, level, x, image * t->levels[level].height + y, channel);
}

static inline double mean_of_all(const multum_texture *t, uint32_t level, uint32_t first,
                                 uint32_t count) {
    const multum_level *l = &t->levels[level];
    double sum = 0;
    for (uint32_t i = 0; i < count * l->width * l->height; i++)
        sum += value_at(t, level, first, i % l->width, i / l->width, 0);
    return sum / count / l->width / l->height;
}

static inline void assert_layer_is(const multum_texture *t, uint32_t layer,
                                   const multum_texture *alone) {
    assert_int_equal(t->format, alone->format);
    assert_int_equal(t->level_count, alone->level_count);
    for (uint32_t i = 0; i < t->level_count; i++) {
        const size_t size = alone->levels[i].size;
        assert_memory_equal((uint8_t *)t->levels[i].data + layer * size, alone->levels[i].data,
                            size);
    }
}

#define CASE(name) cmocka_unit_test_teardown(name, start_afresh)

#endif
