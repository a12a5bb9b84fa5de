/* Arrays, given levels and packs, and what holds for every shape that is assembled. */
#include "assembly.h"

/* Arrays */

TEST(each_layer_is_what_a_bake_of_it_alone_gives) {
    static const multum_role roles[] = {MULTUM_ROLE_COLOR,  MULTUM_ROLE_DATA,   MULTUM_ROLE_HDR,
                                        MULTUM_ROLE_CUTOUT, MULTUM_ROLE_NORMAL, MULTUM_ROLE_ORM};
    seed(1);
    for (uint32_t i = 0; i < 120; i++) {
        multum_bake_options options = as(roles[i % 6], random_below(7));
        options.format = i % 5 ? MULTUM_FORMAT_NONE : MULTUM_FORMAT_RGBA16F;
        options.wrap_u = random_below(3);
        options.flip = random_below(2);
        options.levels = random_below(4);
        options.max_size = random_below(2) * 9;
        options.premultiply = i % 12 == 0;
        options.atlas.columns = options.atlas.rows = i % 7 ? 0 : 2;
        /* Whether floats hold signed normals is guessed, and noise leaves that open. */
        const uint32_t depths = options.role == MULTUM_ROLE_NORMAL ? 2 : 4;
        add_noise(3, MULTUM_FORMAT_RGBA8 + 3 * random_below(depths), 2 + 2 * random_below(20),
                  i % 7 ? 2 + random_below(40) : 12, true);
        multum_texture t = assemble(array, options);
        for (uint32_t layer = 0; layer < 3; layer++) {
            multum_texture alone = bake_texture(&held.textures[layer], options);
            assert_layer_is(&t, layer, &alone);
            multum_texture_free(&alone);
        }
        multum_texture_free(&t);
        drop_inputs();
    }
}

TEST(a_later_layer_keeps_its_depth_and_alpha) {
    memset(add_blank(MULTUM_FORMAT_RGBA8, 2, 1), 255, 8);
    held.inputs[0].image.format = MULTUM_FORMAT_RGB8;
    memcpy(add_blank(MULTUM_FORMAT_RGBA16, 2, 1), (uint16_t[]){32769, 0, 0, 65535, 0, 65535, 0, 0},
           16);
    multum_bake_options options = as(MULTUM_ROLE_COLOR, MULTUM_FILTER_BOX);
    options.format = MULTUM_FORMAT_RGBA16;
    multum_texture t = assemble(array, options);
    assert_texel(&t, 1, 0, 0, RGBA(65535, 65535, 65535, 65535));
    assert_texel(&t, 1, 0, 1, RGBA(32769, 0, 0, 32768));
    multum_texture_free(&t);
}

TEST(srgb_beside_floats_becomes_light_but_data_stays) {
    memset(add_blank(MULTUM_FORMAT_RGBA8, 1, 1), 128, 4);
    add_blank(MULTUM_FORMAT_RGBA32F, 1, 1);
    multum_texture light = assemble(array, as(MULTUM_ROLE_HDR, 0)),
                   data = assemble(array, as(MULTUM_ROLE_DATA, 0));
    assert_near(sample_at(&light, 0, 0, 0, 0), srgb_to_linear(128 / 255.0), 1e-5);
    assert_near(sample_at(&data, 0, 0, 0, 0), 128 / 255.0, 1e-6);
    multum_texture_free(&light);
    multum_texture_free(&data);
}

/* Given levels */

TEST(given_levels_are_stored_as_they_are_and_the_rest_come_from_the_last) {
    seed(7);
    for (uint32_t by_level = 0; by_level < 2; by_level++) {
        for (uint32_t i = 0; i < 6; i++) {
            const uint32_t level = by_level ? i / 2 : i % 3;
            add_noise(1, MULTUM_FORMAT_RGBA8, 44 >> level, 20 >> level, true);
        }
        const multum_bake_options options = as(MULTUM_ROLE_COLOR, MULTUM_FILTER_MITCHELL);
        multum_texture t = assemble((multum_assembly){.array = true, .given_levels = 3}, options);
        assert_int_equal(t.level_count, 6);
        for (uint32_t layer = 0; layer < 2; layer++) {
            multum_texture rest =
                bake_texture(&held.textures[by_level ? 4 + layer : 3 * layer + 2], options);
            for (uint32_t level = 0; level < 6; level++) {
                const multum_level *expected =
                    level < 3
                        ? held.textures[by_level ? 2 * level + layer : 3 * layer + level].levels
                        : &rest.levels[level - 2];
                assert_memory_equal((uint8_t *)t.levels[level].data + layer * expected->size,
                                    expected->data, expected->size);
            }
            multum_texture_free(&rest);
        }
        multum_texture_free(&t);
        held.inputs[4].image.width--;
        refuse((multum_assembly){.array = true, .given_levels = 3}, options,
               by_level ? "input 4: is 10x5, but level 2 of input 0 must be 11x5"
                        : "must be 22x10");
        drop_inputs();
    }
}

TEST(a_volume_takes_half_the_slices_on_each_given_level) {
    for (int i = 0; i < 7; i++)
        memset(add_blank(MULTUM_FORMAT_R8, 1, 1), 10 * i, 1);
    multum_texture t =
        assemble((multum_assembly){.arrangement = MULTUM_ARRANGE_VOLUME, .given_levels = 2},
                 (multum_bake_options){.max_size = 2});
    assert_int_equal(t.depth, 2);
    assert_memory_equal(t.levels[0].data, ((uint8_t[]){50, 60}), 2);
    assert_near(sample_at(&t, 1, 0, 0, 0), 55, 0);
    multum_texture_free(&t);
}

/* Packs */

TEST(a_pack_is_as_large_and_as_deep_as_any_input) {
    memcpy(add_blank(MULTUM_FORMAT_R8, 2, 1), (uint8_t[]){0, 255}, 2);
    uint16_t(*deep)[4] = add_blank(MULTUM_FORMAT_RGBA16, 4, 1);
    for (uint16_t x = 0; x < 4; x++)
        deep[x][2] = 32768 + x;
    multum_assembly pack = {.arrangement = MULTUM_ARRANGE_PACK,
                            .picks = {{0}, {'b', 0}, {0, 0.2F}}};
    held.inputs[2] = (multum_input){0};
    held.textures[held.count++] = (multum_texture){0};
    multum_texture t = assemble(pack, as(0, 0));
    assert_false(t.srgb);
    for (uint32_t x = 0; x < 4; x++)
        assert_texel(&t, 0, x, 0,
                     RGBA((double[]){0, 16384, 49151, 65535}[x], 32768 + x, 13107, 65535));
    multum_texture ids =
        assemble(pack, (multum_bake_options){.channels = {MULTUM_MEANING_NEAREST}});
    assert_near(sample_at(&ids, 0, 1, 0, 0), 0, 0);
    assert_near(sample_at(&ids, 0, 2, 0, 0), 65535, 0);
    multum_texture_free(&t);
    multum_texture_free(&ids);
    pack.picks[0].channel = 'a';
    refuse(pack, as(0, 0), "input 0: has no channel a");
}

/* All shapes */

TEST(what_a_shape_cannot_have_is_refused_by_name) {
    add_noise(6, MULTUM_FORMAT_RGBA8, 4, 4, true);
    refuse(volume, as(MULTUM_ROLE_CUTOUT, 0), "coverage");
    refuse(volume, as(0, MULTUM_FILTER_FIT), "fit");
    refuse(volume, (multum_bake_options){.normal = held.inputs[0]}, "widened");
    refuse(volume, (multum_bake_options){.atlas = {.columns = 2, .rows = 2}}, "atlas");
    refuse(cube, (multum_bake_options){.flip = true}, "`flip`");
    refuse((multum_assembly){0}, as(0, 0), "`array`");
    add_noise(1, MULTUM_FORMAT_RGBA8, 4, 4, true);
    refuse(cube, as(0, 0), "not 7");
    add_noise(1, MULTUM_FORMAT_RGBA8, 5, 4, true);
    refuse(array, as(0, 0), "input 7: is 5x4, but must be 4x4");
}

enum { JOBS = 7 };

static multum_assembly add_job(int job, uint32_t side, multum_bake_options *options) {
    *options = as(MULTUM_ROLE_COLOR, job == 2 ? MULTUM_FILTER_KAISER : MULTUM_FILTER_AUTO);
    switch (job) {
    case 0: add_noise(6, MULTUM_FORMAT_RGBA8, side, side, true); return array;
    case 1: add_noise(6, MULTUM_FORMAT_RGBA8, side, side, true); return cube;
    case 2: add_noise(6, MULTUM_FORMAT_RGBA16F, side + 1, side + 1, true); return cube;
    case 3: add_noise(1, MULTUM_FORMAT_RGBA32F, 4 * side + 4, 2 * side + 2, true); return cube;
    case 4:
        add_noise(1, MULTUM_FORMAT_RGBA8, side + 2, side / 2 + 1, true);
        return (multum_assembly){.arrangement = MULTUM_ARRANGE_CUBE, .face_size = side};
    case 5:
        add_noise(side / 4 + 3, MULTUM_FORMAT_RGBA8, side / 3, side / 3, true);
        return (multum_assembly){.arrangement = MULTUM_ARRANGE_VOLUME,
                                 .wrap_w = MULTUM_WRAP_REPEAT};
    default:
        add_noise(1, MULTUM_FORMAT_R16, 2 * side, 3 * side, false);
        add_noise(1, MULTUM_FORMAT_R8, side - 1, side, false);
        *options = as(0, 0);
        return (multum_assembly){.arrangement = MULTUM_ARRANGE_PACK};
    }
}

TEST(threads_and_instruction_sets_give_the_same_bytes) {
    seed(8);
    for (int job = 0; job < JOBS; job++) {
        multum_bake_options options;
        const multum_assembly assembly = add_job(job, 240, &options);
        multum_texture first, other;
        assert_int_equal(attempt(&(multum_context){.threads = 1}, assembly, options, &first),
                         MULTUM_OK);
        for (multum_cpu cpu = MULTUM_CPU_BASELINE; multum_cpu_supported(cpu); cpu++) {
            assert_int_equal(attempt(&(multum_context){.threads = 1 + cpu, .cpu = cpu}, assembly,
                                     options, &other),
                             MULTUM_OK);
            assert_same_texture(&first, &other);
            multum_texture_free(&other);
        }
        multum_texture_free(&first);
        drop_inputs();
    }
}

static bool count_down(void *user, const char *stage, float fraction) {
    (void)stage;
    (void)fraction;
    return (*(int *)user)-- != 0;
}

TEST(any_allocation_may_fail_and_any_step_be_cancelled) {
    seed(9);
    for (int job = 0; job < 2 * JOBS; job++) {
        multum_bake_options options;
        const multum_assembly assembly = add_job(job / 2, 6, &options);
        for (int step = 0;; step++) {
            ledger l = {.calls_until_failure = job % 2 ? -1 : step};
            int reports_left = job % 2 ? step : -1;
            multum_context c = {.allocator = ledger_allocator(&l),
                                .progress = {count_down, &reports_left}};
            multum_texture t;
            const multum_status status = attempt(&c, assembly, options, &t);
            multum_texture_free(&t);
            assert_int_equal(l.held, 0);
            if (!status && (job % 2 ? reports_left : l.calls_until_failure) >= 0)
                break;
            assert_int_equal(status, job % 2 ? MULTUM_ERROR_CANCELLED : MULTUM_ERROR_MEMORY);
        }
        drop_inputs();
    }
}

TEST(memory_stays_near_the_size_of_the_result) {
    for (int is_cube = 0; is_cube < 2; is_cube++) {
        const uint32_t side = is_cube ? 768 : 192;
        for (int i = 0; i < (is_cube ? 6 : 80); i++)
            memset(add_blank(MULTUM_FORMAT_RGBA8, side, side), 255, (size_t)4 * side * side);
        ledger l = {.calls_until_failure = -1};
        multum_context c = {.allocator = ledger_allocator(&l), .threads = 1};
        multum_texture t;
        assert_int_equal(attempt(&c, is_cube ? cube : volume, as(MULTUM_ROLE_COLOR, 0), &t),
                         MULTUM_OK);
        assert_true(l.peak < l.held * 8 / 5);
        multum_texture_free(&t);
        drop_inputs();
    }
}

RUN_TESTS(CASE(each_layer_is_what_a_bake_of_it_alone_gives),
          CASE(a_later_layer_keeps_its_depth_and_alpha),
          CASE(srgb_beside_floats_becomes_light_but_data_stays),
          CASE(given_levels_are_stored_as_they_are_and_the_rest_come_from_the_last),
          CASE(a_volume_takes_half_the_slices_on_each_given_level),
          CASE(a_pack_is_as_large_and_as_deep_as_any_input),
          CASE(what_a_shape_cannot_have_is_refused_by_name),
          CASE(threads_and_instruction_sets_give_the_same_bytes),
          CASE(any_allocation_may_fail_and_any_step_be_cancelled),
          CASE(memory_stays_near_the_size_of_the_result))
