/* The public encoder: its rectangles, its promise not to allocate, and its use from many threads.
 */
#include "blocks.h"

#include <pthread.h>
#include <stdatomic.h>

/* One or more for each codec. */
static const multum_format encoded[] = {F(BC1), F(BC3),      F(BC4),       F(BC5),         F(BC6H),
                                        F(BC7), F(ASTC_4X4), F(ASTC_10X6), F(ASTC_5X4_HDR)};

/* Every allocation in the process is counted, so that libastcenc's are too. */
static atomic_int allocations;

#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZER_OWNS_MALLOC
#endif
#endif

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*) */
#if defined(SANITIZER_OWNS_MALLOC) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define VISIBLE __attribute__((visibility("default")))
VISIBLE void __sanitizer_malloc_hook(const volatile void *memory, size_t size) {
    (void)memory;
    (void)size;
    allocations++;
}
#else
#define VISIBLE __attribute__((visibility("default")))
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

VISIBLE void *malloc(size_t size) {
    allocations++;
    return __libc_malloc(size);
}

VISIBLE void *calloc(size_t count, size_t size) {
    allocations++;
    return __libc_calloc(count, size);
}

VISIBLE void *aligned_alloc(size_t alignment, size_t size) {
    allocations++;
    return __libc_memalign(alignment, size);
}

VISIBLE int posix_memalign(void **memory, size_t alignment, size_t size) {
    *memory = aligned_alloc(alignment, size);
    return !*memory;
}
#endif
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*) */

typedef struct codec {
    multum_format format, texel_format;
    multum_block_shape block;
    multum_encoder *encoder;
    multum_scratch *scratch;
} codec;

static codec open_codec(multum_encoder_options options) {
    codec c = {options.format};
    assert_done(multum_encoder_create(&context, &options, &c.encoder));
    assert_done(multum_scratch_create(&context, c.encoder, NULL, &c.scratch));
    c.texel_format = multum_encoder_texel_format(c.encoder);
    c.block = multum_encoder_block_shape(c.encoder);
    return c;
}

static void close_codec(const codec *c) {
    multum_scratch_free(c->scratch);
    multum_encoder_free(c->encoder);
}

static multum_texture blank(multum_format format, uint32_t width, uint32_t height) {
    multum_texture texture = {format, width, height, .level_count = 1};
    assert_done(multum_texture_allocate(&context, &texture));
    memset(texture.levels[0].data, 0, texture.levels[0].size);
    return texture;
}

static multum_texture picture_in(multum_format format, uint32_t width, uint32_t height) {
    multum_texture rgba = picture(width, height, true);
    const multum_texture converted =
        bake_texture(&rgba, (multum_bake_options){MULTUM_ROLE_DATA, format, .levels = 1});
    multum_texture_free(&rgba);
    return converted;
}

static multum_block_rectangle whole(const multum_texture *from, const multum_texture *to) {
    return (multum_block_rectangle){from->width, from->height, from->levels[0].data,
                                    to->levels[0].data};
}

static void assert_same_level(const multum_texture *a, const multum_texture *b) {
    assert_int_equal(a->levels[0].size, b->levels[0].size);
    if (memcmp(a->levels[0].data, b->levels[0].data, a->levels[0].size) != 0)
        fail_msg("%s differs", multum_format_name(a->format));
}

/* An image with gaps between its rows, at an odd address, and perhaps upside down. Its memory ends
 * with its last row, so that a sanitiser sees a read beyond it. */
typedef struct padded {
    multum_format format;
    uint8_t *memory, *top;
    size_t size;
    ptrdiff_t pitch;
} padded;

enum { GAP_BYTE = 0xA5 };

/* With the texture's contents if `filled`, and otherwise only with its shape. */
static padded pad(const multum_texture *texture, bool upside_down, bool filled) {
    const size_t row_size = multum_image_size(texture->format, texture->width, 1);
    const size_t rows = texture->levels[0].size / row_size;
    const size_t pitch = row_size + 7;
    padded image = {texture->format, .size = 1 + (rows - 1) * pitch + row_size};
    image.memory = malloc(image.size);
    memset(image.memory, GAP_BYTE, image.size);
    image.top = image.memory + 1 + (upside_down ? (rows - 1) * pitch : 0);
    image.pitch = upside_down ? -(ptrdiff_t)pitch : (ptrdiff_t)pitch;
    for (size_t y = 0; filled && y < rows; y++)
        memcpy(image.top + (ptrdiff_t)y * image.pitch,
               (uint8_t *)texture->levels[0].data + y * row_size, row_size);
    return image;
}

static uint8_t *corner_of(const padded *image, uint32_t x, uint32_t y) {
    const size_t rows =
        multum_image_size(image->format, 1, y) / multum_image_size(image->format, 1, 1);
    return image->top + (ptrdiff_t)rows * image->pitch + multum_image_size(image->format, x, 1);
}

/* Codes `from` as rectangles of random sizes, three in a call, and expects `to` with its gaps
 * whole. */
static void check_rectangles(const codec *c, const multum_texture *from, const multum_texture *to) {
    const padded source = pad(from, random_below(2), true);
    const bool upside_down = random_below(2);
    const padded actual = pad(to, upside_down, false);
    const padded expected = pad(to, upside_down, true);
    multum_block_rectangle pieces[512];
    size_t count = 0;
    for (uint32_t y = 0; y < from->height;) {
        const uint32_t height = c->block.height * (1 + random_below(3));
        for (uint32_t x = 0; x < from->width;) {
            const uint32_t width = c->block.width * (1 + random_below(20));
            pieces[count++] = (multum_block_rectangle){
                .width = x + width < from->width ? width : from->width - x,
                .height = y + height < from->height ? height : from->height - y,
                .source = corner_of(&source, x, y),
                .source_pitch = source.pitch,
                .destination = corner_of(&actual, x, y),
                .destination_pitch = actual.pitch};
            x += width;
        }
        y += height;
    }
    for (size_t i = 0; i < count; i += 3)
        assert_done((to->format == c->format ? multum_encode : multum_decode)(
            &context, c->encoder, c->scratch, pieces + i, count - i < 3 ? count - i : 3));
    if (memcmp(actual.memory, expected.memory, actual.size) != 0)
        fail_msg("%s to %s differs", multum_format_name(from->format),
                 multum_format_name(to->format));
    free(source.memory);
    free(actual.memory);
    free(expected.memory);
}

TEST(rectangles_give_the_bytes_of_the_whole_image_and_of_a_bake) {
    seed(1);
    for (size_t i = 0; i < 3 * COUNT(encoded); i++) {
        const multum_effort effort = (multum_effort)(i % 3);
        const codec c = open_codec((multum_encoder_options){.format = encoded[i / 3],
                                                            .effort = effort,
                                                            .goal = {.separate_channels = true},
                                                            .batch_blocks = i % 2 ? 21 : 0});
        multum_texture texels =
            picture_in(c.texel_format, effort == MULTUM_EFFORT_BEST ? 33 : 143, 19);
        multum_texture baked =
            bake_texture(&texels, (multum_bake_options){MULTUM_ROLE_DATA, c.format, .levels = 1,
                                                        .effort = effort});
        if (baked.format == c.format) { /* a bake turns BC1 into BC1A where there is alpha */
            multum_texture blocks = blank(c.format, texels.width, texels.height);
            const multum_block_rectangle all = whole(&texels, &blocks);
            assert_done(multum_encode(&context, c.encoder, c.scratch, &all, 1));
            assert_same_level(&blocks, &baked);
            multum_texture_free(&blocks);
        }
        check_rectangles(&c, &texels, &baked);
        multum_texture_free(&baked);
        multum_texture_free(&texels);
        close_codec(&c);
    }
}

/* The table in docs/api.md. The bake without blocks gives the texels that the role prepares. */
TEST(each_roles_goal_gives_the_bakes_level_0) {
    static const struct {
        multum_role role;
        multum_format format;
        multum_error_goal goal;
    } cases[] = {
        {MULTUM_ROLE_COLOR, F(BC7), {.alpha_hides_color = true}},
        {MULTUM_ROLE_COLOR, F(ASTC_6X6), {.alpha_hides_color = true}},
        {MULTUM_ROLE_CUTOUT, F(BC3), {.alpha_hides_color = true, .cutoffs = {[3] = 0.5F}}},
        {MULTUM_ROLE_CUTOUT, F(BC1A), {.alpha_hides_color = true, .cutoffs = {[3] = 0.5F}}},
        {MULTUM_ROLE_NORMAL, F(BC5), {.unit_normals = true, .rebuilds_z = true}},
        {MULTUM_ROLE_NORMAL, F(ASTC_5X5), {.unit_normals = true, .rebuilds_z = true}},
        {MULTUM_ROLE_NORMAL, F(BC7), {.unit_normals = true}},
        {MULTUM_ROLE_ORM, F(ASTC_6X6), {.separate_channels = true}}};
    seed(2);
    for (size_t i = 0; i < COUNT(cases); i++) {
        const multum_role role = cases[i].role;
        multum_texture source =
            picture(50, 38, role == MULTUM_ROLE_COLOR || role == MULTUM_ROLE_CUTOUT);
        multum_texture baked =
            bake_texture(&source, (multum_bake_options){role, cases[i].format, .levels = 1});
        const codec c = open_codec((multum_encoder_options){
            cases[i].format, .goal = cases[i].goal, .srgb = baked.srgb, .encode_only = true});
        multum_texture texels =
            bake_texture(&source, (multum_bake_options){role, c.texel_format, .levels = 1});
        check_rectangles(&c, &texels, &baked);
        multum_texture_free(&texels);
        multum_texture_free(&baked);
        multum_texture_free(&source);
        close_codec(&c);
    }
}

/* test_bc.c and test_astc.c hold multum_texture_decode to Mesa. Random blocks are often invalid. */
TEST(rectangles_decode_as_the_whole_image_does) {
    static const multum_format formats[] = {
        F(BC1),       F(BC1A), F(BC2),         F(BC3), F(BC4),      F(BC4_SNORM),  F(BC5),
        F(BC5_SNORM), F(BC6H), F(BC6H_SIGNED), F(BC7), F(ASTC_5X4), F(ASTC_12X12), F(ASTC_6X6_HDR)};
    seed(3);
    for (size_t i = 0; i < COUNT(formats); i++) {
        const bool srgb = formats[i] == F(ASTC_5X4);
        const codec c = open_codec((multum_encoder_options){formats[i], .srgb = srgb});
        multum_texture blocks = blank(c.format, 150, 31);
        blocks.srgb = srgb;
        for (size_t at = 0; at < blocks.levels[0].size; at++)
            ((uint8_t *)blocks.levels[0].data)[at] = (uint8_t)random_below(256);
        multum_texture texels = decode(&blocks, 0, c.texel_format);
        check_rectangles(&c, &blocks, &texels);
        multum_texture_free(&texels);
        multum_texture_free(&blocks);
        close_codec(&c);
    }
}

TEST(nothing_is_allocated_after_set_up_and_the_scratch_stays_in_the_callers_memory) {
    seed(4);
    for (size_t i = 0; i < 2 * COUNT(encoded); i++) {
        ledger books = {.calls_until_failure = -1};
        multum_context counted = {.allocator = ledger_allocator(&books)};
        const multum_encoder_options options = {encoded[i / 2], i % 2 ? MULTUM_EFFORT_BEST : 0,
                                                .batch_blocks = 16};
        multum_encoder *encoder;
        const int at_start = allocations;
        assert_int_equal(multum_encoder_create(&counted, &options, &encoder), MULTUM_OK);
        assert_true(allocations > at_start); /* so the count works */
        const size_t held = books.held;
        const size_t size = multum_scratch_size(encoder);
        uint8_t *memory = malloc(size + 2);
        memset(memory, GAP_BYTE, size + 2);
        multum_scratch *scratch;
        assert_int_equal(multum_scratch_create(&counted, encoder, memory + 1, &scratch), MULTUM_OK);
        multum_texture texels = picture_in(multum_encoder_texel_format(encoder), 45, 22);
        multum_texture blocks = blank(options.format, 45, 22);
        const multum_block_rectangle there = whole(&texels, &blocks);
        const multum_block_rectangle back = whole(&blocks, &texels);

        const int before = allocations;
        const multum_status encoding = multum_encode(&counted, encoder, scratch, &there, 1);
        const multum_status decoding = multum_decode(NULL, encoder, scratch, &back, 1);
        assert_int_equal(allocations, before);

        assert_true(encoding == MULTUM_OK && decoding == MULTUM_OK && books.held == held);
        assert_true(memory[0] == GAP_BYTE && memory[size + 1] == GAP_BYTE);
        multum_scratch_free(scratch);
        multum_encoder_free(encoder);
        assert_int_equal(books.held, 0);
        free(memory);
        multum_texture_free(&texels);
        multum_texture_free(&blocks);
    }
}

enum { THREADS = 4 };

typedef struct share {
    const multum_encoder *encoder;
    multum_block_rectangle there, back;
    pthread_barrier_t *start;
    bool done;
} share;

static void *code_share(void *argument) {
    share *s = argument;
    multum_scratch *scratch;
    s->done = multum_scratch_create(NULL, s->encoder, NULL, &scratch) == MULTUM_OK;
    pthread_barrier_wait(s->start);
    s->done = s->done && multum_encode(NULL, s->encoder, scratch, &s->there, 1) == MULTUM_OK &&
              multum_decode(NULL, s->encoder, scratch, &s->back, 1) == MULTUM_OK;
    multum_scratch_free(scratch);
    return NULL;
}

TEST(threads_share_one_encoder) {
    enum { WIDTH = 97, STRIP = 24 };
    seed(5);
    for (size_t i = 0; i < COUNT(encoded); i++) {
        const codec c = open_codec((multum_encoder_options){encoded[i], MULTUM_EFFORT_FAST});
        multum_texture texels = picture_in(c.texel_format, WIDTH, THREADS * STRIP);
        multum_texture blocks[2], decoded[2]; /* by one thread, and by several */
        for (int k = 0; k < 2; k++) {
            blocks[k] = blank(c.format, WIDTH, THREADS * STRIP);
            decoded[k] = blank(c.texel_format, WIDTH, THREADS * STRIP);
        }
        const multum_block_rectangle there = whole(&texels, &blocks[0]);
        const multum_block_rectangle back = whole(&blocks[0], &decoded[0]);
        assert_done(multum_encode(&context, c.encoder, c.scratch, &there, 1));
        assert_done(multum_decode(&context, c.encoder, c.scratch, &back, 1));

        pthread_barrier_t start;
        pthread_barrier_init(&start, NULL, THREADS);
        pthread_t threads[THREADS];
        share shares[THREADS];
        for (uint32_t t = 0; t < THREADS; t++) {
            const size_t texel_offset = multum_image_size(c.texel_format, WIDTH, t * STRIP);
            uint8_t *strip =
                (uint8_t *)blocks[1].levels[0].data + multum_image_size(c.format, WIDTH, t * STRIP);
            shares[t] = (share){
                .encoder = c.encoder,
                .there = {WIDTH, STRIP, (uint8_t *)texels.levels[0].data + texel_offset, strip},
                .back = {WIDTH, STRIP, strip, (uint8_t *)decoded[1].levels[0].data + texel_offset},
                .start = &start};
            assert_int_equal(pthread_create(&threads[t], NULL, code_share, &shares[t]), 0);
        }
        for (int t = 0; t < THREADS; t++)
            assert_true(pthread_join(threads[t], NULL) == 0 && shares[t].done);
        pthread_barrier_destroy(&start);
        assert_same_level(&blocks[0], &blocks[1]);
        assert_same_level(&decoded[0], &decoded[1]);
        for (int k = 0; k < 2; k++) {
            multum_texture_free(&blocks[k]);
            multum_texture_free(&decoded[k]);
        }
        multum_texture_free(&texels);
        close_codec(&c);
    }
}

/* A job system that starts a thread for each task, and notes how many the encoding stage had. */
typedef struct watcher {
    atomic_bool is_encoding;
    size_t encoding_workers;
} watcher;

typedef struct started_task {
    multum_task *task;
    void *argument;
    size_t index;
} started_task;

static void *run_task(void *argument) {
    const started_task *started = argument;
    started->task(started->argument, started->index);
    return NULL;
}

static void run_on_new_threads(void *user, multum_task *task, void *argument, size_t count) {
    watcher *w = user;
    if (w->is_encoding)
        w->encoding_workers = count;
    pthread_t threads[THREADS];
    started_task tasks[THREADS];
    for (size_t i = 0; i < count; i++) {
        tasks[i] = (started_task){task, argument, i};
        assert_int_equal(pthread_create(&threads[i], NULL, run_task, &tasks[i]), 0);
    }
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static bool note_stage(void *user, const char *stage, float fraction) {
    (void)fraction;
    ((watcher *)user)->is_encoding = strcmp(stage, "encode") == 0;
    return true;
}

/* The workers' tiles end in mid-row, and one of them holds all the small levels. */
TEST(a_bake_on_several_workers_gives_the_bytes_of_one) {
    seed(6);
    for (size_t i = 0; i < COUNT(encoded); i++) {
        const bool is_bc = encoded[i] >= F(BC1);
        multum_texture source = picture(is_bc ? 261 : 161, is_bc ? 150 : 90, true);
        const multum_bake_options options = {MULTUM_ROLE_COLOR, encoded[i],
                                             .effort = MULTUM_EFFORT_FAST};
        context = (multum_context){.threads = 1};
        multum_texture expected = bake_texture(&source, options);
        watcher w = {0};
        context = (multum_context){
            .threads = THREADS, .jobs = {run_on_new_threads, &w}, .progress = {note_stage, &w}};
        multum_texture actual = bake_texture(&source, options);
        context = (multum_context){0};
        if (w.encoding_workers < 2)
            fail_msg("%s was encoded on one worker", multum_format_name(encoded[i]));
        assert_same_texture(&actual, &expected);
        multum_texture_free(&actual);
        multum_texture_free(&expected);
        multum_texture_free(&source);
    }
}

/* An array's layers share batches, and each level of each must still get its own texels. */
TEST(each_layer_of_an_array_gets_the_blocks_that_it_would_alone) {
    enum { LAYERS = 3 };
    seed(7);
    multum_texture sources[LAYERS];
    multum_input inputs[LAYERS];
    for (int layer = 0; layer < LAYERS; layer++) {
        sources[layer] = picture(22, 13, false);
        inputs[layer] = (multum_input){image_of(&sources[layer])};
    }
    for (int i = 0; i < 2; i++) {
        const multum_bake_options options = {MULTUM_ROLE_DATA, i ? F(ASTC_6X5) : F(BC7)};
        multum_texture array;
        assert_done(multum_assemble(&context, &(multum_assembly){inputs, LAYERS, .array = true},
                                    &options, &array, NULL));
        for (int layer = 0; layer < LAYERS; layer++) {
            multum_texture alone = bake_texture(&sources[layer], options);
            for (uint32_t level = 0; level < alone.level_count; level++) {
                const size_t size = alone.levels[level].size;
                assert_memory_equal((uint8_t *)array.levels[level].data + layer * size,
                                    alone.levels[level].data, size);
            }
            multum_texture_free(&alone);
        }
        multum_texture_free(&array);
    }
    for (int layer = 0; layer < LAYERS; layer++)
        multum_texture_free(&sources[layer]);
}

/* Encodes one block's texels, and decodes them again in place. */
static void round_trip(multum_encoder_options options, void *texels) {
    const codec c = open_codec(options);
    uint8_t block[16];
    const multum_block_rectangle there = {c.block.width, c.block.height, texels, block};
    const multum_block_rectangle back = {c.block.width, c.block.height, block, texels};
    assert_done(multum_encode(&context, c.encoder, c.scratch, &there, 1));
    assert_done(multum_decode(&context, c.encoder, c.scratch, &back, 1));
    close_codec(&c);
}

TEST(hdr_astc_keeps_alpha_over_1_only_in_separate_channels) {
    enum { HALF_ONE = 0x3C00, HALF_FOUR = 0x4400 };
    for (int separate = 0; separate < 2; separate++) {
        uint16_t texels[16][4];
        for (int i = 0; i < 16 * 4; i++)
            texels[i / 4][i % 4] = (uint16_t)(i % 4 == 3 ? HALF_FOUR : HALF_ONE + 8 * i);
        round_trip(
            (multum_encoder_options){F(ASTC_4X4_HDR), .goal = {.separate_channels = separate}},
            texels);
        assert_near(half_to_double(texels[5][3]), separate ? 4 : 1, 0.1);
    }
}

/* The specification widens an sRGB block's endpoints in another way than a linear block's. */
TEST(astc_rounds_srgb_differently) {
    uint8_t texels[2][12 * 12 * 4];
    for (int srgb = 0; srgb < 2; srgb++) {
        for (int i = 0; i < 12 * 12 * 4; i++)
            texels[srgb][i] = (uint8_t)(i % 4 == 3 ? 255 : i / 3 + 20 * (i % 4));
        round_trip((multum_encoder_options){F(ASTC_12X12), .srgb = srgb}, texels[srgb]);
    }
    assert_memory_not_equal(texels[0], texels[1], sizeof texels[0]);
    for (size_t i = 0; i < sizeof texels[0]; i++)
        assert_near(texels[0][i], texels[1][i], 1);
}

/* Solid blocks skip the search, but the loop that keeps coverage must still see what they hold. */
TEST(an_astc_cutout_with_solid_areas_keeps_its_coverage) {
    enum { SIDE = 96 };
    seed(8);
    multum_texture source = picture(SIDE, SIDE, true);
    memset(source.levels[0].data, 255, source.levels[0].size / 2);
    multum_bake_options options = {MULTUM_ROLE_CUTOUT};
    multum_texture exact = bake_texture(&source, options);
    options.format = F(ASTC_8X8);
    multum_texture blocks = bake_texture(&source, options);
    assert_near(coverage_lost(&exact, &blocks, 2, 0.5), 0, 0.006);
    multum_texture_free(&blocks);
    multum_texture_free(&exact);
    multum_texture_free(&source);
}

TEST(bad_options_are_refused_by_name) {
    static const struct {
        multum_encoder_options options;
        multum_status status;
        const char *words;
    } cases[] = {
        {{F(NONE)}, MULTUM_ERROR_ARGUMENT, "block format"},
        {{F(RGBA8)}, MULTUM_ERROR_ARGUMENT, "not rgba8"},
        {{F(ANY_ASTC)}, MULTUM_ERROR_ARGUMENT, "astc-6x6"},
        {{F(ETC2_RGB)}, MULTUM_ERROR_UNSUPPORTED, "no codec for etc2-rgb"},
        {{F(BC2), .encode_only = true}, MULTUM_ERROR_UNSUPPORTED, "only decodes bc2"},
        {{F(BC7), (multum_effort)3}, MULTUM_ERROR_ARGUMENT, "effort"},
        {{F(BC7), .encode_only = true, .decode_only = true}, MULTUM_ERROR_ARGUMENT, "only one"},
        {{F(BC7), .goal = {.cutoffs = {[3] = 128}}}, MULTUM_ERROR_ARGUMENT, "cutoffs[3]"},
        {{F(BC7), .goal = {.cutoffs = {NAN}}}, MULTUM_ERROR_ARGUMENT, "cutoffs[0]"},
        {{F(BC4), .goal = {.rebuilds_z = true}}, MULTUM_ERROR_ARGUMENT, "rebuilds_z"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        multum_encoder *encoder = (multum_encoder *)&context;
        assert_refused(multum_encoder_create(&context, &cases[i].options, &encoder),
                       cases[i].status, cases[i].words);
        assert_null(encoder);
    }
}

TEST(bad_rectangles_are_refused_before_anything_is_written) {
    const codec c =
        open_codec((multum_encoder_options){F(BC7), .encode_only = true, .batch_blocks = 1});
    const codec other = open_codec((multum_encoder_options){F(BC2)});
    const uint8_t texels[8 * 8 * 4] = {1};
    const uint8_t zeros[64] = {0};
    uint8_t blocks[64] = {0};
    const multum_block_rectangle good = {8, 8, texels, blocks};
    const struct {
        multum_block_rectangle rectangle;
        const char *words;
    } cases[] = {{{8, 8, NULL, blocks}, "a source"},
                 {{8, 8, texels, blocks, .source_pitch = -31}, "rectangle 1 has a source_pitch"},
                 {{8, 8, texels, blocks, .destination_pitch = 16}, "destination_pitch of 16"},
                 {{MULTUM_MAX_SIDE + 1, 1, texels, blocks}, "a side over"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const multum_block_rectangle both[2] = {good, cases[i].rectangle};
        assert_refused(multum_encode(&context, c.encoder, c.scratch, both, 2),
                       MULTUM_ERROR_ARGUMENT, cases[i].words);
    }
    assert_refused(multum_encode(&context, c.encoder, other.scratch, &good, 1),
                   MULTUM_ERROR_ARGUMENT, "made for its encoder");
    assert_refused(multum_decode(&context, c.encoder, c.scratch, &good, 1), MULTUM_ERROR_ARGUMENT,
                   "encode_only");
    assert_refused(multum_encode(&context, other.encoder, other.scratch, &good, 1),
                   MULTUM_ERROR_UNSUPPORTED, "only decodes bc2");
    assert_done(multum_encode(&context, c.encoder, c.scratch, &(multum_block_rectangle){0, 8}, 1));
    assert_done(multum_encode(&context, c.encoder, c.scratch, NULL, 0));
    assert_memory_equal(blocks, zeros, sizeof blocks);
    close_codec(&c);
    close_codec(&other);
}

TEST(set_up_that_runs_out_of_memory_holds_nothing) {
    multum_status status = MULTUM_ERROR_MEMORY;
    for (int calls = 0; status != MULTUM_OK; calls++) {
        ledger books = {.calls_until_failure = calls};
        multum_context counted = {.allocator = ledger_allocator(&books)};
        multum_encoder *encoder;
        multum_scratch *scratch = NULL;
        status = multum_encoder_create(&counted, &(multum_encoder_options){F(ASTC_4X4)}, &encoder);
        if (status == MULTUM_OK)
            status = multum_scratch_create(&counted, encoder, NULL, &scratch);
        assert_int_equal(status, scratch ? MULTUM_OK : MULTUM_ERROR_MEMORY);
        multum_scratch_free(scratch);
        multum_encoder_free(encoder);
        assert_int_equal(books.held, 0);
    }
}

TEST(the_library_has_its_headers_version) {
    assert_string_equal(multum_version(), MULTUM_VERSION);
}

RUN_TESTS(T(rectangles_give_the_bytes_of_the_whole_image_and_of_a_bake),
          T(each_roles_goal_gives_the_bakes_level_0), T(rectangles_decode_as_the_whole_image_does),
          T(nothing_is_allocated_after_set_up_and_the_scratch_stays_in_the_callers_memory),
          T(threads_share_one_encoder), T(a_bake_on_several_workers_gives_the_bytes_of_one),
          T(each_layer_of_an_array_gets_the_blocks_that_it_would_alone),
          T(hdr_astc_keeps_alpha_over_1_only_in_separate_channels), T(astc_rounds_srgb_differently),
          T(an_astc_cutout_with_solid_areas_keeps_its_coverage), T(bad_options_are_refused_by_name),
          T(bad_rectangles_are_refused_before_anything_is_written),
          T(set_up_that_runs_out_of_memory_holds_nothing), T(the_library_has_its_headers_version))
