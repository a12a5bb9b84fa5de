/* Streaming under a budget, watched through the allocator. */
#include "support.h"

#include <multum/stream.h>
#include <unistd.h>

enum { TEXTURES = 36, SIDE = 256, WIDTH = 160, HEIGHT = 90 };

/* A strip of floor with one square per texture. */
typedef struct strip {
    multum_vertex vertices[TEXTURES][4];
    multum_material materials[TEXTURES];
    multum_mesh meshes[TEXTURES];
} strip;

static multum_texture draw_strip(const multum_sampled *const textures[TEXTURES], float travel) {
    static const uint32_t indices[] = {0, 1, 2, 2, 1, 3};
    static strip s;
    for (int i = 0; i < TEXTURES; i++) {
        for (int k = 0; k < 4; k++) {
            const float u = k % 2 ? 1 : 0, v = k / 2 ? 1 : 0;
            s.vertices[i][k] =
                (multum_vertex){{u, v}, {1, 1, 1, 1}, {8 * u - 4, 0, -8 * ((float)i + v)}};
        }
        s.materials[i] = (multum_material){{1, 1, 1, 1}, .color_map = {textures[i]}};
        s.meshes[i] = (multum_mesh){s.vertices[i], 4, indices, 2, &s.materials[i]};
    }
    multum_texture picture;
    const multum_render_options options = {WIDTH, HEIGHT, .camera = {.travel = travel}};
    assert_done(multum_render(&context, &(multum_scene){MULTUM_SCENE_FLOOR, s.meshes, TEXTURES},
                              &options, &picture, NULL));
    return picture;
}

static multum_buffer make_file(int zstd, multum_sampled **whole) {
    multum_texture source = noise(MULTUM_FORMAT_RGBA8, SIDE, SIDE, false),
                   baked = bake_texture(&source, (multum_bake_options){0});
    multum_buffer file;
    assert_done(
        multum_write_memory(&context, &baked, &(multum_write_options){.zstd = zstd}, &file));
    if (whole)
        assert_done(multum_sampled_create(&context, &baked, NULL, whole));
    multum_texture_free(&source);
    multum_texture_free(&baked);
    return file;
}

TEST(a_flight_over_ten_budgets_stays_within_one_and_settles_on_the_whole_picture) {
    seed(1);
    multum_buffer files[TEXTURES];
    multum_sampled *whole[TEXTURES];
    const multum_sampled *streamed[TEXTURES];
    size_t total = 0;
    for (int i = 0; i < TEXTURES; i++) {
        files[i] = make_file(i % 2, &whole[i]);
        total += multum_sampled_size(whole[i]);
    }
    const size_t budget = total / 10, bookkeeping = TEXTURES * 4096;
    ledger held = {.calls_until_failure = -1};
    multum_context watched = {.allocator = ledger_allocator(&held)};
    multum_streamer *streamer;
    assert_int_equal(multum_streamer_create(&watched, budget, &streamer), MULTUM_OK);
    for (int i = 0; i < TEXTURES; i++) {
        assert_int_equal(multum_streamer_open(&watched, streamer,
                                              &(multum_source){NULL, files[i].data, files[i].size},
                                              &streamed[i]),
                         MULTUM_OK);
        assert_int_equal(multum_resident_level(streamed[i]), 3);
    }
    uint32_t loaded = 0, evicted = 0;
    for (int step = 0; step < 8 * (TEXTURES - 2); step += 3) {
        multum_texture blurred = draw_strip(streamed, (float)step);
        multum_stream_report report;
        assert_int_equal(multum_streamer_update(&watched, streamer, &report), MULTUM_OK);
        assert_true(report.resident <= budget && held.peak <= budget + bookkeeping);
        loaded += report.loaded;
        evicted += report.evicted;
        multum_texture settled = draw_strip(streamed, (float)step),
                       expected = draw_strip((const multum_sampled *const *)whole, (float)step);
        assert_int_equal(report.unmet, 0);
        assert_same_texture(&settled, &expected);
        if (step == 0)
            assert_memory_not_equal(blurred.levels[0].data, expected.levels[0].data,
                                    expected.levels[0].size);
        multum_texture_free(&blurred);
        multum_texture_free(&settled);
        multum_texture_free(&expected);
        assert_int_equal(multum_streamer_update(&watched, streamer, &report), MULTUM_OK);
        assert_int_equal(report.loaded + report.evicted, 0);
    }
    assert_true(loaded >= 3 * (TEXTURES - 2) && evicted > 2 * TEXTURES);
    multum_streamer_free(streamer);
    assert_int_equal(held.held, 0);
    for (int i = 0; i < TEXTURES; i++) {
        multum_sampled_free(whole[i]);
        multum_buffer_free(&files[i]);
    }
}

static void look(const multum_sampled *texture, float lod) {
    float rgba[4];
    multum_sample(texture, NULL, &(multum_lookup){.lod = lod}, rgba);
}

TEST(when_too_much_is_wanted_the_largest_levels_wait_and_nothing_thrashes) {
    multum_buffer file = make_file(0, NULL);
    const multum_source source = {NULL, file.data, file.size};
    multum_streamer *streamer;
    const multum_sampled *textures[4];
    assert_done(multum_streamer_create(&context, 1700000, &streamer));
    for (int i = 0; i < 4; i++)
        assert_done(multum_streamer_open(&context, streamer, &source, &textures[i]));
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 4; i++) {
            assert_int_equal(multum_wanted_level(textures[i]), MULTUM_MAX_LEVELS);
            look(textures[i], 2.5F);
            assert_int_equal(multum_wanted_level(textures[i]), 2);
            look(textures[i], 0);
        }
        multum_stream_report report;
        assert_done(multum_streamer_update(&context, streamer, &report));
        assert_true(report.unmet == 3 && report.evicted == 0 && report.loaded == (round ? 0 : 9));
    }
    multum_streamer_close(streamer, textures[3]);
    multum_streamer_free(streamer);
    assert_done(multum_streamer_create(&context, 1000, &streamer));
    assert_refused(multum_streamer_open(&context, streamer, &source, &textures[0]),
                   MULTUM_ERROR_LIMIT, "budget");
    multum_buffer_free(&file);
    multum_texture texel = noise(MULTUM_FORMAT_RGBA8, 1, 1, false);
    assert_done(multum_write_memory(
        &context, &texel, &(multum_write_options){.container = MULTUM_CONTAINER_DDS}, &file));
    assert_refused(multum_streamer_open(&context, streamer,
                                        &(multum_source){NULL, file.data, file.size}, &textures[0]),
                   MULTUM_ERROR_UNSUPPORTED, "only KTX2");
    multum_streamer_free(streamer);
    multum_texture_free(&texel);
    multum_buffer_free(&file);
}

/* The budget holds two of the three textures whole. */
TEST(the_least_recently_used_level_is_evicted_first) {
    multum_buffer file = make_file(0, NULL);
    const multum_source source = {.data = file.data, .size = file.size};
    for (int oldest = 0; oldest < 2; oldest++) {
        multum_streamer *streamer;
        const multum_sampled *textures[3];
        assert_done(multum_streamer_create(&context, 1900000, &streamer));
        for (int i = 0; i < 3; i++)
            assert_done(multum_streamer_open(&context, streamer, &source, &textures[i]));
        const int order[3] = {oldest, 1 - oldest, 2};
        for (int i = 0; i < 3; i++) {
            look(textures[order[i]], 0);
            assert_done(multum_streamer_update(&context, streamer, NULL));
        }
        assert_int_equal(multum_resident_level(textures[order[0]]), 1);
        assert_int_equal(multum_resident_level(textures[order[1]]), 0);
        assert_int_equal(multum_resident_level(textures[order[2]]), 0);
        multum_streamer_free(streamer);
    }
    multum_buffer_free(&file);
}

TEST(a_file_that_goes_away_is_an_error_and_its_texture_still_samples) {
    multum_texture source = noise(MULTUM_FORMAT_RGBA8, 128, 128, false),
                   baked = bake_texture(&source, (multum_bake_options){0});
    char path[TEMPORARY_PATH_SIZE];
    write_temporary(&baked, path);
    multum_streamer *streamer;
    const multum_sampled *texture;
    assert_done(multum_streamer_create(&context, 1 << 20, &streamer));
    assert_done(multum_streamer_open(&context, streamer, &(multum_source){path}, &texture));
    look(texture, 1);
    assert_done(multum_streamer_update(&context, streamer, NULL));
    assert_done(multum_write_file(&context, &source, path, NULL));
    look(texture, 0);
    assert_refused(multum_streamer_update(&context, streamer, NULL), MULTUM_ERROR_IO,
                   "has changed");
    unlink(path);
    look(texture, 0);
    assert_refused(multum_streamer_update(&context, streamer, NULL), MULTUM_ERROR_IO, path);
    assert_int_equal(multum_resident_level(texture), 1);
    multum_streamer_free(streamer);
    multum_texture_free(&source);
    multum_texture_free(&baked);
}

RUN_TESTS(T(a_flight_over_ten_budgets_stays_within_one_and_settles_on_the_whole_picture),
          T(when_too_much_is_wanted_the_largest_levels_wait_and_nothing_thrashes),
          T(the_least_recently_used_level_is_evicted_first),
          T(a_file_that_goes_away_is_an_error_and_its_texture_still_samples))
