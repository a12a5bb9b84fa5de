/* Files in memory: round trips, damage, and what a call does with its context. */
#include "support.h"

static multum_buffer write_as(const multum_texture *texture, multum_container container, int zstd) {
    multum_buffer file;
    assert_done(
        multum_write_memory(&context, texture, &(multum_write_options){container, zstd}, &file));
    return file;
}

static multum_source source_of(const multum_buffer *file, const char *name) {
    return (multum_source){name, file->data, file->size};
}

static multum_buffer sample_file(multum_container container, int zstd, uint32_t width,
                                 uint32_t height) {
    multum_texture source =
        noise(container == MULTUM_CONTAINER_EXR ? MULTUM_FORMAT_RGBA16F : MULTUM_FORMAT_RGBA8,
              width, height, true);
    multum_texture baked = bake_texture(
        &source, (multum_bake_options){
                     .format = container == MULTUM_CONTAINER_ASTC ? MULTUM_FORMAT_ASTC_4X4 : 0});
    const multum_buffer file = write_as(&baked, container, zstd);
    multum_texture_free(&source);
    multum_texture_free(&baked);
    return file;
}

TEST(any_shape_survives_ktx2) {
    seed(1);
    for (uint32_t i = 0; i < 200; i++) {
        const bool cube = i % 5 == 0;
        multum_texture t = {.format = MULTUM_FORMAT_R8 +
                                      random_below(MULTUM_FORMAT_RGB8 - MULTUM_FORMAT_R8),
                            .width = 1 + random_below(30),
                            .depth = i % 5 == 1 ? 5 : 1,
                            .layers = 1 + i % 3,
                            .faces = cube ? 6 : 1,
                            .premultiplied = i % 2,
                            .bottom_up = i % 7 == 1,
                            .primaries = i % 6},
                       read;
        t.height = cube ? t.width : 1 + random_below(30);
        t.srgb = i % 4 == 0 &&
                 multum_format_vulkan(t.format, true) != multum_format_vulkan(t.format, false);
        memcpy(t.swizzle, i % 4 == 1 ? "rrr1" : "\0\0\0", 4);
        assert_done(multum_texture_allocate(&context, &t));
        for (uint32_t level = 0; level < t.level_count; level++)
            for (size_t at = 0; at < t.levels[level].size; at++)
                ((uint8_t *)t.levels[level].data)[at] = (uint8_t)random_below(16);
        multum_buffer file = write_as(&t, MULTUM_CONTAINER_AUTO, (int)(i % 3));
        const multum_source source = source_of(&file, NULL);
        assert_done(multum_read(&context, &source, &read));
        assert_same_texture(&t, &read);
        assert_true(read.depth == t.depth && read.layers == t.layers && read.faces == t.faces &&
                    read.srgb == t.srgb && read.premultiplied == t.premultiplied &&
                    read.bottom_up == t.bottom_up && read.primaries == t.primaries);
        assert_string_equal(read.swizzle, t.swizzle);
        multum_buffer_free(&file);
        multum_texture_free(&t);
        multum_texture_free(&read);
    }
}

TEST(any_shape_survives_dds_and_ktx1_and_blocks_survive_ktx2) {
    static const multum_container containers[] = {MULTUM_CONTAINER_DDS, MULTUM_CONTAINER_KTX1,
                                                  MULTUM_CONTAINER_KTX2};
    seed(4);
    for (uint32_t i = 0; i < 600; i++) {
        const uint32_t kind = random_below(5), side = 1 + random_below(30);
        multum_texture t = {.format = i % 2    ? MULTUM_FORMAT_R8 + random_below(PLAIN_FORMATS)
                                      : i % 10 ? MULTUM_FORMAT_BC1 + random_below(11)
                                               : MULTUM_FORMAT_ASTC_4X4 + random_below(14),
                            .width = side,
                            .height = kind == 0 ? side : 1 + random_below(30),
                            .depth = kind == 1 ? 5 : 1,
                            .layers = kind == 1 ? 1 : 1 + random_below(3),
                            .faces = kind == 0 ? 6 : 1,
                            .level_count = random_below(2)},
                       read;
        /* Untagged ASTC is searched for HDR blocks, and these are noise. */
        t.srgb = (i % 10 == 0 || random_below(2)) && t.format > MULTUM_FORMAT_RG8 &&
                 multum_format_vulkan(t.format, true) != multum_format_vulkan(t.format, false);
        assert_done(multum_texture_allocate(&context, &t));
        for (uint32_t level = 0; level < t.level_count; level++)
            for (size_t at = 0; at < t.levels[level].size; at++)
                ((uint8_t *)t.levels[level].data)[at] = (uint8_t)random_below(256);
        multum_buffer file = write_as(&t, containers[i % 3], 0);
        const multum_source source = source_of(&file, NULL);
        assert_done(multum_read(&context, &source, &read));
        assert_same_texture(&t, &read);
        assert_true(read.depth == t.depth && read.layers == t.layers && read.faces == t.faces &&
                    read.srgb == t.srgb);
        multum_buffer_free(&file);
        multum_texture_free(&t);
        multum_texture_free(&read);
    }
}

TEST(images_survive_png_and_exr) {
    seed(2);
    for (multum_format format = MULTUM_FORMAT_R8; format <= MULTUM_FORMAT_RGBA32F; format++) {
        if (channels_of(format) == 2)
            continue;
        multum_texture t = noise(format, 37, 41, true), read;
        multum_buffer file =
            write_as(&t, is_float(format) ? MULTUM_CONTAINER_EXR : MULTUM_CONTAINER_PNG, 0);
        const multum_source source = source_of(&file, "misnamed.jpg");
        assert_done(multum_read(&context, &source, &read));
        assert_same_texture(&t, &read);
        multum_buffer_free(&file);
        multum_texture_free(&t);
        multum_texture_free(&read);
    }
}

TEST(large_zstd_levels_do_not_depend_on_threads) {
    multum_texture t = noise(MULTUM_FORMAT_R32F, 1500, 1000, false), read;
    context.threads = 1;
    multum_buffer one = write_as(&t, MULTUM_CONTAINER_KTX2, 3);
    context.threads = 5;
    multum_buffer five = write_as(&t, MULTUM_CONTAINER_KTX2, 3);
    context.threads = 0;
    assert_true(one.size == five.size && one.size < t.levels[0].size &&
                memcmp(one.data, five.data, one.size) == 0);
    const multum_source source = source_of(&one, NULL);
    assert_done(multum_read(&context, &source, &read));
    assert_same_texture(&t, &read);
    multum_buffer_free(&one);
    multum_buffer_free(&five);
    multum_texture_free(&t);
    multum_texture_free(&read);
}

TEST(a_blank_texture_that_we_wrote_opens_whatever_writer_it_names) {
    multum_texture blank = {MULTUM_FORMAT_RGBA8, 4096, 4100, .level_count = 1}, read;
    assert_done(multum_texture_allocate(&context, &blank));
    memset(blank.levels[0].data, 200, blank.levels[0].size);
    multum_buffer file = write_as(&blank, MULTUM_CONTAINER_KTX2, 1);
    assert_true(blank.levels[0].size / file.size > 4096);
    *(char *)memmem(file.data, file.size, "Multum", 6) = 'X';
    const multum_source source = source_of(&file, NULL);
    assert_done(multum_read(&context, &source, &read));
    assert_true(memcmp(read.levels[0].data, blank.levels[0].data, blank.levels[0].size) == 0);
    multum_buffer_free(&file);
    multum_texture_free(&blank);
    multum_texture_free(&read);
}

static const multum_write_options kinds[] = {{MULTUM_CONTAINER_KTX2, 0}, {MULTUM_CONTAINER_KTX2, 3},
                                             {MULTUM_CONTAINER_ASTC, 0}, {MULTUM_CONTAINER_DDS, 0},
                                             {MULTUM_CONTAINER_KTX1, 0}, {MULTUM_CONTAINER_PNG, 0},
                                             {MULTUM_CONTAINER_EXR, 0}};

TEST(a_file_cut_at_any_length_is_refused_by_name) {
    for (size_t k = 0; k < COUNT(kinds); k++) {
        multum_buffer file = sample_file(kinds[k].container, kinds[k].zstd, 7, 5);
        for (size_t size = 0; size < file.size; size++) {
            void *cut = memcpy(malloc(size + 1), file.data, size);
            multum_texture t;
            assert_int_not_equal(multum_read(&context, &(multum_source){"cut", cut, size}, &t),
                                 MULTUM_OK);
            assert_true(strncmp(context.error, "cut: ", 5) == 0 && !t.memory);
            free(cut);
        }
        multum_buffer_free(&file);
    }
}

/* Changes one byte at a time, from `first` on and before `end`. */
static void damage_header(multum_container container, int zstd, uint32_t first, uint32_t end) {
    multum_buffer file = sample_file(container, zstd, 9, 9);
    uint8_t *bytes = file.data;
    int refused = 0;
    context.memory_limit = 1 << 24;
    for (int i = 0; i < 4000; i++) {
        const uint32_t at = first + random_below(end - first);
        const uint8_t before = bytes[at];
        bytes[at] = (uint8_t)random_below(256);
        multum_texture t;
        const multum_source source = source_of(&file, NULL);
        const multum_status status = multum_bake_source(&context, &source, NULL, &t, NULL);
        assert_true(status == MULTUM_OK || status == MULTUM_ERROR_CORRUPT ||
                    status == MULTUM_ERROR_UNSUPPORTED || status == MULTUM_ERROR_LIMIT ||
                    status == MULTUM_ERROR_ARGUMENT);
        refused += status != MULTUM_OK;
        multum_texture_free(&t);
        bytes[at] = before;
    }
    context.memory_limit = 0;
    assert_in_range(refused, 400, 3600);
    multum_buffer_free(&file);
}

TEST(a_damaged_header_is_read_or_refused_within_the_cap) {
    seed(3);
    damage_header(MULTUM_CONTAINER_KTX2, 1, 12, 342);
    damage_header(MULTUM_CONTAINER_DDS, 0, 4, 148);
    damage_header(MULTUM_CONTAINER_KTX1, 0, 12, 100);
}

static multum_status bake_and_write(const multum_buffer *file, multum_format format) {
    const multum_source source = source_of(file, NULL);
    multum_texture t;
    multum_buffer out = {0};
    multum_status status = multum_bake_source(
        &context, &source,
        &(multum_bake_options){.format = format, .levels = 3, .effort = MULTUM_EFFORT_FAST}, &t,
        NULL);
    if (!status)
        status = multum_write_memory(&context, &t, &(multum_write_options){.zstd = 1}, &out);
    multum_texture_free(&t);
    multum_buffer_free(&out);
    return status;
}

TEST(each_allocation_may_fail_and_nothing_leaks) {
    for (size_t k = 0; k < COUNT(kinds); k++) {
        multum_buffer file = sample_file(kinds[k].container, kinds[k].zstd, 33, 20);
        int failures = 0;
        for (multum_status status = MULTUM_ERROR_MEMORY; status; failures++) {
            ledger l = {.calls_until_failure = failures};
            context.allocator = ledger_allocator(&l);
            status = bake_and_write(&file, k % 2 ? MULTUM_FORMAT_ASTC_5X5 : MULTUM_FORMAT_RGBA32F);
            context.allocator = (multum_allocator){0};
            assert_true(status == MULTUM_OK || status == MULTUM_ERROR_MEMORY);
            assert_int_equal(l.held, 0);
        }
        assert_true(failures > 5);
        multum_buffer_free(&file);
    }
}

TEST(a_job_over_the_cap_is_refused_before_its_memory_is_taken) {
    multum_buffer file = sample_file(MULTUM_CONTAINER_PNG, 0, 1024, 1024);
    const multum_source source = source_of(&file, "big.png");
    ledger l = {.calls_until_failure = -1};
    multum_texture t;
    context =
        (multum_context){.allocator = ledger_allocator(&l), .memory_limit = 5 << 20, .threads = 1};
    assert_refused(multum_bake_source(&context, &source, NULL, &t, NULL), MULTUM_ERROR_LIMIT,
                   "big.png: needs 6 MiB");
    assert_true(l.peak < 1 << 16);
    /* The decoded image becomes level 0, and there is no float copy of it. */
    context.memory_limit = 7 << 20;
    assert_done(multum_bake_source(&context, &source, NULL, &t, NULL));
    assert_in_range(l.peak, 5 << 20, 7 << 20);
    multum_texture_free(&t);
    assert_int_equal(l.held, 0);
    context = (multum_context){0};
    multum_buffer_free(&file);
}

TEST(impossible_requests_are_refused) {
    multum_texture t;
    assert_refused(
        multum_bake(&context, &(multum_image){"", 0, 32769, 1, MULTUM_FORMAT_R8}, NULL, &t, NULL),
        MULTUM_ERROR_LIMIT, "32768");
    assert_refused(
        multum_bake(&context, &(multum_image){"", 0, 0, 1, MULTUM_FORMAT_R8}, NULL, &t, NULL),
        MULTUM_ERROR_ARGUMENT, "0x1");
    assert_refused(
        multum_bake(&context, &(multum_image){"", 0, 4, 4, MULTUM_FORMAT_BC7}, NULL, &t, NULL),
        MULTUM_ERROR_ARGUMENT, "bc7");
    assert_refused(multum_bake(&context, NULL, NULL, &t, NULL), MULTUM_ERROR_ARGUMENT, "image");
    assert_refused(multum_read(&context, &(multum_source){0}, &t), MULTUM_ERROR_ARGUMENT, "path");
    assert_refused(multum_write_file(&context, &t, "empty.ktx2", NULL), MULTUM_ERROR_ARGUMENT,
                   "format");
    assert_int_equal(multum_bake(NULL, NULL, NULL, NULL, NULL), MULTUM_ERROR_ARGUMENT);
    assert_string_equal(multum_status_text(MULTUM_ERROR_CANCELLED), "cancelled");
}

typedef struct watcher {
    int reports_until_cancel;
    const char *stage;
    float fraction;
    char stages[64];
} watcher;

static bool watch(void *user, const char *stage, float fraction) {
    watcher *w = user;
    if (stage != w->stage)
        snprintf(w->stages + strlen(w->stages), sizeof w->stages - strlen(w->stages), "%s ", stage);
    else
        assert_true((fraction >= w->fraction || fraction == 0) && fraction <= 1);
    w->stage = stage;
    w->fraction = fraction;
    return w->reports_until_cancel-- != 0;
}

TEST(progress_rises_and_any_report_may_cancel) {
    multum_buffer file = sample_file(MULTUM_CONTAINER_PNG, 0, 16, 9);
    watcher w;
    for (int reports = 0;; reports++) {
        w = (watcher){.reports_until_cancel = reports};
        context = (multum_context){.progress = {watch, &w}, .threads = 1};
        const multum_status status = bake_and_write(&file, MULTUM_FORMAT_ASTC_4X4);
        assert_int_equal(status, w.reports_until_cancel < 0 ? MULTUM_ERROR_CANCELLED : MULTUM_OK);
        if (!status)
            break;
    }
    context = (multum_context){0};
    assert_string_equal(w.stages, "read filter encode write ");
    multum_buffer_free(&file);
}

RUN_TESTS(T(any_shape_survives_ktx2), T(any_shape_survives_dds_and_ktx1_and_blocks_survive_ktx2),
          T(images_survive_png_and_exr), T(large_zstd_levels_do_not_depend_on_threads),
          T(a_blank_texture_that_we_wrote_opens_whatever_writer_it_names),
          T(a_file_cut_at_any_length_is_refused_by_name),
          T(a_damaged_header_is_read_or_refused_within_the_cap),
          T(each_allocation_may_fail_and_nothing_leaks),
          T(a_job_over_the_cap_is_refused_before_its_memory_is_taken),
          T(impossible_requests_are_refused), T(progress_rises_and_any_report_may_cancel))
