#include "support.h"

#include <unistd.h>

multum_context context;

static uint64_t random_state = 1;

void seed(uint64_t value) {
    random_state = value;
}

uint32_t random_below(uint32_t bound) {
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((random_state >> 32) * bound >> 32);
}

double random_unit(void) {
    return random_below(1 << 24) / 0x1p24;
}

double srgb_to_linear(double value) {
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

double linear_to_srgb(double light) {
    return light <= 0.0031308 ? light * 12.92 : 1.055 * pow(light, 1 / 2.4) - 0.055;
}

double half_to_double(uint16_t half) {
    const int exponent = half >> 10 & 31, mantissa = half & 1023;
    const double magnitude = exponent == 31 ? (mantissa ? NAN : INFINITY)
                             : exponent     ? ldexp(1024 + mantissa, exponent - 25)
                                            : ldexp(mantissa, -24);
    return half >> 15 ? -magnitude : magnitude;
}

enum { U8, U16, F16, F32 };

static int sample_of(multum_format format) {
    assert_in_range(format, MULTUM_FORMAT_R8, MULTUM_FORMAT_RGBA32F);
    return ((int)format - MULTUM_FORMAT_R8) / 3;
}

int channels_of(multum_format format) {
    return 1 << ((int)format - MULTUM_FORMAT_R8) % 3;
}

bool is_float(multum_format format) {
    return sample_of(format) >= F16;
}

double one_of(multum_format format) {
    return is_float(format) ? 1 : sample_of(format) == U8 ? 255 : 65535;
}

double sample_at(const multum_texture *texture, uint32_t level, uint32_t x, uint32_t y,
                 int channel) {
    const multum_level *l = &texture->levels[level];
    const size_t i =
        ((size_t)y * l->width + x) * (size_t)channels_of(texture->format) + (size_t)channel;
    switch (sample_of(texture->format)) {
    case U8: return ((const uint8_t *)l->data)[i];
    case U16: return ((const uint16_t *)l->data)[i];
    case F16: return half_to_double(((const uint16_t *)l->data)[i]);
    default: return ((const float *)l->data)[i];
    }
}

double mean_of(const multum_texture *texture, uint32_t level, int channel) {
    const multum_level *l = &texture->levels[level];
    double sum = 0;
    for (uint32_t y = 0; y < l->height; y++)
        for (uint32_t x = 0; x < l->width; x++)
            sum += sample_at(texture, level, x, y, channel);
    return sum / l->width / l->height;
}

multum_texture noise(multum_format format, uint32_t width, uint32_t height, bool holes) {
    multum_texture texture = {.format = format, .width = width, .height = height, .level_count = 1};
    assert_done(multum_texture_allocate(&context, &texture));
    const size_t channels = (size_t)channels_of(format);
    const int sample = sample_of(format);
    void *data = texture.levels[0].data;
    for (size_t i = 0; i < (size_t)width * height * channels; i++) {
        const bool hole = holes && i % channels == 3 && random_below(3) == 0;
        const double value = hole ? 0 : random_unit();
        if (sample == U8)
            ((uint8_t *)data)[i] = (uint8_t)(value * 256);
        else if (sample == F32)
            ((float *)data)[i] = (float)value;
        else
            ((uint16_t *)data)[i] = (uint16_t)(sample == U16 ? value * 65536
                                               : hole        ? 0
                                                             : 0x2C00 + value * 0x1000);
    }
    return texture;
}

multum_image image_of(const multum_texture *texture) {
    return (multum_image){texture->levels[0].data, 0, texture->width, texture->height,
                          texture->format};
}

multum_texture bake(const void *texels, multum_format format, uint32_t width, uint32_t height,
                    multum_bake_options options) {
    multum_texture texture;
    assert_done(multum_bake(&context, &(multum_image){texels, 0, width, height, format}, &options,
                            &texture, NULL));
    return texture;
}

multum_texture bake_texture(const multum_texture *source, multum_bake_options options) {
    return bake(source->levels[0].data, source->format, source->width, source->height, options);
}

void assert_same_texture(const multum_texture *a, const multum_texture *b) {
    assert_int_equal(a->format, b->format);
    assert_int_equal(a->level_count, b->level_count);
    for (uint32_t i = 0; i < a->level_count; i++) {
        assert_int_equal(a->levels[i].size, b->levels[i].size);
        if (memcmp(a->levels[i].data, b->levels[i].data, a->levels[i].size) != 0)
            fail_msg("level %u of %ux%u %s differs", i, a->width, a->height,
                     multum_format_name(a->format));
    }
}

void assert_texel(const multum_texture *texture, uint32_t level, uint32_t x, uint32_t y,
                  const double *expected) {
    for (int c = 0; c < channels_of(texture->format); c++)
        if (sample_at(texture, level, x, y, c) != expected[c])
            fail_msg("level %u, texel %u,%u, channel %d is %.9g, not %.9g", level, x, y, c,
                     sample_at(texture, level, x, y, c), expected[c]);
}

int wrapped(int i, int size, multum_wrap wrap) {
    while (i < 0 || i >= size) {
        if (wrap == MULTUM_WRAP_REPEAT)
            i += i < 0 ? size : -size;
        else if (wrap == MULTUM_WRAP_MIRROR)
            i = i < 0 ? -1 - i : 2 * size - 1 - i;
        else
            i = i < 0 ? 0 : size - 1;
    }
    return i;
}

/* Misaligned on purpose. */
static void *take(void *user, size_t size) {
    ledger *l = user;
    if (l->calls_until_failure-- == 0)
        return NULL;
    l->held += size;
    l->peak = l->held > l->peak ? l->held : l->peak;
    char *memory = malloc(size + 1);
    return memory + 1;
}

static void give_back(void *user, void *memory, size_t size) {
    ((ledger *)user)->held -= size;
    free((char *)memory - 1);
}

multum_allocator ledger_allocator(ledger *l) {
    return (multum_allocator){take, give_back, l};
}

void write_temporary(const multum_texture *texture, char path[TEMPORARY_PATH_SIZE]) {
    snprintf(path, TEMPORARY_PATH_SIZE, "/tmp/multum-test-XXXXXX.ktx2");
    assert_int_equal(close(mkstemps(path, 5)), 0);
    assert_done(multum_write_file(&context, texture, path, NULL));
}

multum_scene scene_of(const multum_texture *texture, multum_scene_options options) {
    char path[TEMPORARY_PATH_SIZE];
    multum_scene scene;
    write_temporary(texture, path);
    assert_done(multum_scene_load(&context, path, &options, &scene));
    unlink(path);
    return scene;
}
