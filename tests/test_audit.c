/* Each fault is planted by a plain model of a careless tool, and must be the only finding. The same
 * source, baked with the defaults, must have none. */
#include "support.h"

#define FAULT(name) MULTUM_FAULT_##name
#define ROLE(name) .role = MULTUM_ROLE_##name
#define REPEATING .wrap_u = MULTUM_WRAP_REPEAT, .wrap_v = MULTUM_WRAP_REPEAT

enum { SIDE = 128 };
typedef void painter(int x, int y, uint8_t *texel);

static uint8_t source[SIDE][SIDE][4];

static void paint(painter *texel_at) {
    seed(1);
    for (int i = 0; i < SIDE * SIDE; i++) {
        uint8_t *texel = source[i / SIDE][i % SIDE];
        texel[3] = 255;
        texel_at(i % SIDE, i / SIDE, texel);
    }
}

static double wave(int x, int y, int across, int down) {
    return sin((x * across + y * down) * 2 * M_PI / SIDE);
}

static void speckles(int x, int y, uint8_t *texel) {
    const uint32_t light = random_below(2) * 140;
    for (int c = 0; c < 3; c++)
        texel[c] = (uint8_t)(60 + light + 40 * wave(x, y, c + 1, 2 - c));
}

static void waves(int x, int y, uint8_t *texel) {
    for (int c = 0; c < 3; c++)
        texel[c] = (uint8_t)(128 + 50 * wave(x, y, 7 + c, 2) + 50 * wave(x, y, 1, 3 + c));
}

static void static_noise(int x, int y, uint8_t *texel) {
    for (int c = 0; c < 3; c++)
        texel[c] = (uint8_t)(100 + 80 * wave(x, y, 1, c) + random_below(60));
}

/* Soft orange discs, with green hidden around them. */
static void discs(int x, int y, uint8_t *texel) {
    const double alpha = fmin(fmax((11 - hypot(x % 32 - 15.5, y % 32 - 14.5)) / 3, 0), 1);
    texel[3] = (uint8_t)(255 * alpha);
    texel[0] = texel[3] ? 240 : 0;
    texel[1] = texel[3] ? (uint8_t)(60 + y / 2) : 255;
    texel[2] = 30;
}

static void fence(int x, int y, uint8_t *texel) {
    texel[0] = texel[1] = texel[2] = 180;
    texel[3] = (x + y) % 16 < 2 || (x - y + SIDE) % 16 < 2 ? 255 : 0;
}

static void bumps(int x, int y, uint8_t *texel) {
    const double u = 0.3 * wave(x, y, 2, 1) + 0.8 * (random_unit() - 0.5),
                 v = 0.3 * wave(x, y, 1, -3) + 0.8 * (random_unit() - 0.5),
                 n[3] = {u, v, sqrt(fmax(1 - u * u - v * v, 0))};
    for (int c = 0; c < 3; c++)
        texel[c] = (uint8_t)lround(127.5 + 127.5 * n[c]);
}

static void smooth_grey(int x, int y, uint8_t *texel) {
    texel[0] = texel[1] = texel[2] = (uint8_t)(60 + 20 * wave(x, y, 1, 1));
}

static void masks(int x, int y, uint8_t *texel) {
    waves(x, y, texel);
    texel[3] = (uint8_t)(random_below(2) * 250 + 5);
    texel[1] = texel[3] > 128 ? 200 : 40;
}

static void tiles(int x, int y, uint8_t *texel) {
    for (int c = 0; c < 3; c++)
        texel[c] = (uint8_t)(((x / 32 + y / 32 * 2 + c) % 3 ? 60 : 220) + random_below(9));
}

static void ramp(int x, int y, uint8_t *texel) {
    texel[0] = (uint8_t)(2 * x);
    texel[1] = (uint8_t)(2 * y);
    texel[2] = 90;
}

static multum_texture baked_with(multum_bake_options options) {
    return bake(source, MULTUM_FORMAT_RGBA8, SIDE, SIDE, options);
}

/* Averages the stored values of every channel alone. */
static multum_texture baked_carelessly(bool srgb) {
    multum_texture texture = baked_with((multum_bake_options){ROLE(DATA)});
    texture.srgb = srgb;
    return texture;
}

static uint8_t *texel_of(const multum_texture *texture, uint32_t level, uint32_t x, uint32_t y) {
    return (uint8_t *)texture->levels[level].data + 4 * (y * texture->levels[level].width + x);
}

static multum_audit_report audit(const multum_texture *texture, multum_bake_options meant) {
    const multum_input input = {{source, 0, SIDE, SIDE, MULTUM_FORMAT_RGBA8}};
    multum_audit_report report;
    assert_done(
        multum_audit_texture(&context, &input, texture, &(multum_audit_options){meant}, &report));
    return report;
}

/* `faults` has a bit for each. Frees the texture. */
static multum_audit_report expect_set(multum_texture texture, multum_bake_options meant,
                                      unsigned faults) {
    const multum_audit_report report = audit(&texture, meant);
    multum_texture_free(&texture);
    unsigned found = 0;
    for (uint32_t i = 0; i < report.finding_count; i++) {
        found |= 1U << report.findings[i].fault;
        if (found & ~faults)
            fail_msg("level %u: %s", report.findings[i].level, report.findings[i].seen);
    }
    assert_int_equal(found, faults);
    return report;
}

static multum_audit_report expect(multum_texture texture, multum_bake_options meant,
                                  multum_fault fault, const char *words) {
    const multum_audit_report report = expect_set(texture, meant, 1U << fault);
    if (!strstr(report.findings[0].seen, words))
        fail_msg("\"%s\" lacks \"%s\"", report.findings[0].seen, words);
    expect_set(baked_with(meant), meant, 0);
    return report;
}

static double source_mean(int c, double (*curve)(double)) {
    double sum = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            sum += curve(source[y][x][c] / 255.0);
    return sum / (SIDE * SIDE);
}

TEST(filtering_srgb_values_darkens) {
    paint(speckles);
    const multum_audit_report report =
        expect(baked_carelessly(true), (multum_bake_options){ROLE(COLOR)}, FAULT(BRIGHTNESS),
               "filtered as sRGB");
    assert_near(report.levels[7].figures[MULTUM_FIGURE_BRIGHTNESS],
                255 * (source_mean(0, fabs) - linear_to_srgb(source_mean(0, srgb_to_linear))), 1.5);
}

TEST(data_filtered_as_light_drifts) {
    paint(speckles);
    multum_texture texture = baked_with((multum_bake_options){ROLE(COLOR)});
    texture.srgb = false;
    expect(texture, (multum_bake_options){ROLE(DATA)}, FAULT(BRIGHTNESS), "values drift");
}

TEST(hidden_colour_makes_a_halo) {
    paint(discs);
    expect(baked_with((multum_bake_options){ROLE(COLOR), .alpha = MULTUM_ALPHA_DATA}),
           (multum_bake_options){ROLE(COLOR)}, FAULT(HALO), "halo");
}

TEST(a_fence_vanishes) {
    paint(fence);
    const multum_audit_report report = expect(
        baked_carelessly(true), (multum_bake_options){ROLE(CUTOUT)}, FAULT(COVERAGE), "vanishes");
    assert_near(report.coverage, 100 * (1 - 7.0 / 8 * 7 / 8), 1.5);
    assert_near(report.coverage_drift, report.coverage, 0.01);
}

TEST(averaged_normals_are_short) {
    paint(bumps);
    expect(baked_carelessly(false), (multum_bake_options){ROLE(NORMAL)}, FAULT(NORMAL_LENGTH),
           "too short");
}

TEST(point_sampled_normals_stray) {
    paint(bumps);
    multum_texture texture = baked_carelessly(false);
    for (uint32_t level = 1; level < texture.level_count; level++)
        for (uint32_t y = 0; y < texture.levels[level].height; y++)
            for (uint32_t x = 0; x < texture.levels[level].width; x++)
                memcpy(texel_of(&texture, level, x, y), source[y << level][x << level], 4);
    expect(texture, (multum_bake_options){ROLE(NORMAL)}, FAULT(NORMAL_ANGLE), "astray");
}

TEST(unwidened_roughness_is_lost) {
    static uint8_t normals[SIDE][SIDE][4];
    paint(bumps);
    memcpy(normals, source, sizeof source);
    paint(smooth_grey);
    multum_bake_options meant = {ROLE(ROUGHNESS),
                                 .normal.image = {normals, 0, SIDE, SIDE, MULTUM_FORMAT_RGBA8}};
    const float lost = expect(baked_carelessly(false), meant, FAULT(ROUGHNESS), "glossy").drawn;
    assert_true(expect_set(baked_with(meant), meant, 0).drawn > lost + 2);
    meant.widening = MULTUM_WIDENING_TOKSVIG;
    expect_set(baked_with(meant), meant, 0);
}

TEST(blocks_mix_packed_channels) {
    paint(static_noise);
    const multum_bake_options meant = {ROLE(ORM)};
    expect_set(baked_with((multum_bake_options){ROLE(ORM), .format = MULTUM_FORMAT_BC1}), meant,
               1U << FAULT(CROSSTALK) | 1U << FAULT(COMPRESSION));
    expect_set(baked_with(meant), meant, 0);
}

TEST(alpha_weights_packed_channels) {
    paint(masks);
    multum_texture texture = baked_with((multum_bake_options){
        ROLE(COLOR), .filter = MULTUM_FILTER_BOX, .transfer = MULTUM_TRANSFER_LINEAR});
    expect_set(texture, (multum_bake_options){ROLE(DATA)},
               1U << FAULT(CROSSTALK) | 1U << FAULT(BRIGHTNESS));
}

TEST(a_wide_filter_bleeds_across_an_atlas) {
    paint(tiles);
    expect(baked_with((multum_bake_options){ROLE(COLOR), .filter = MULTUM_FILTER_LANCZOS}),
           (multum_bake_options){ROLE(COLOR), .atlas = {.columns = 4, .rows = 4}}, FAULT(BLEED),
           "bleed");
}

TEST(refilled_gutters_are_no_fault) {
    paint(tiles);
    const multum_rectangle islands[] = {{3, 5, 50, 100}, {70, 9, 40, 41}};
    multum_bake_options meant = {ROLE(COLOR),
                                 .atlas = {.rectangles = islands, .rectangle_count = 2}};
    assert_near(
        expect_set(baked_with(meant), meant, 0).levels[0].figures[MULTUM_FIGURE_COMPRESSION], 0,
        0.01);
    paint(discs);
    meant.role = MULTUM_ROLE_CUTOUT;
    expect_set(baked_with(meant), meant, 0);
}

TEST(clamping_a_tiling_texture_leaves_a_seam) {
    paint(waves);
    multum_bake_options meant = {ROLE(COLOR), .filter = MULTUM_FILTER_TENT};
    const multum_texture clamped = baked_with(meant);
    meant.wrap_u = meant.wrap_v = MULTUM_WRAP_REPEAT;
    expect(clamped, meant, FAULT(SEAM), "wrap mode");
}

TEST(repeating_a_clamped_texture_leaves_a_seam) {
    paint(ramp);
    expect(baked_with((multum_bake_options){ROLE(COLOR), REPEATING, .filter = MULTUM_FILTER_TENT}),
           (multum_bake_options){ROLE(COLOR), .filter = MULTUM_FILTER_TENT}, FAULT(SEAM),
           "wrap mode");
}

TEST(coarse_blocks_show) {
    paint(static_noise);
    const multum_texture texture =
        baked_with((multum_bake_options){ROLE(COLOR), .format = MULTUM_FORMAT_BC1});
    multum_texture decoded;
    assert_done(multum_texture_decode(&context, &texture, (multum_slice){0}, MULTUM_FORMAT_RGBA8,
                                      &decoded));
    double error = 0;
    for (uint32_t y = 0; y < SIDE; y++)
        for (uint32_t x = 0; x < SIDE; x++)
            for (int c = 0; c < 3; c++)
                error += pow(texel_of(&decoded, 0, x, y)[c] - source[y][x][c], 2);
    multum_texture_free(&decoded);
    const multum_audit_report report =
        expect(texture, (multum_bake_options){ROLE(COLOR)}, FAULT(COMPRESSION), "Blocks");
    assert_near(report.levels[0].figures[MULTUM_FIGURE_COMPRESSION],
                sqrt(error / (3 * SIDE * SIDE)), 0.3);
}

TEST(the_srgb_tag_is_wrong_either_way) {
    static const struct {
        painter *texel_at;
        multum_role role;
        const char *words;
    } cases[] = {{waves, MULTUM_ROLE_COLOR, "washed out"}, {bumps, MULTUM_ROLE_NORMAL, "data"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        paint(cases[i].texel_at);
        const multum_bake_options meant = {cases[i].role};
        multum_texture texture = baked_with(meant);
        texture.srgb = !texture.srgb;
        assert_true(expect(texture, meant, FAULT(SRGB_TAG), cases[i].words).drawn < 20);
    }
}

TEST(a_chain_is_short_unless_an_atlas_needs_that) {
    paint(tiles);
    expect(baked_with((multum_bake_options){ROLE(COLOR), .levels = 2}),
           (multum_bake_options){ROLE(COLOR)}, FAULT(SHORT_CHAIN), "64x64, after 2 of 8");
    const multum_rectangle odd[] = {{0, 0, 34, 128}, {34, 0, 94, 128}};
    const multum_bake_options meant = {
        ROLE(COLOR), .atlas = {.rectangles = odd, .rectangle_count = 2, .stop_when_mixed = true}};
    assert_int_equal(expect_set(baked_with(meant), meant, 0).texture.level_count, 2);
}

TEST(floats_waste_memory_on_bytes) {
    paint(waves);
    const multum_audit_report report =
        expect(baked_with((multum_bake_options){ROLE(COLOR), .format = MULTUM_FORMAT_RGBA32F}),
               (multum_bake_options){ROLE(COLOR)}, FAULT(MEMORY), "4.0 times");
    assert_int_equal(report.bytes, 16 * (4 * SIDE * SIDE - 1) / 3);
}

TEST(another_picture_is_a_mismatch) {
    paint(tiles);
    const multum_texture texture = baked_with((multum_bake_options){ROLE(COLOR)});
    paint(waves);
    expect(texture, (multum_bake_options){ROLE(COLOR)}, FAULT(MISMATCH), "another picture");
}

static void assert_noted(multum_audit_report report, const char *words) {
    assert_int_equal(report.note_count, 1);
    assert_non_null(strstr(report.notes[0], words));
}

TEST(ways_of_storing_are_no_fault_even_untagged) {
    const multum_bake_options color = {ROLE(COLOR)}, normal = {ROLE(NORMAL)};
    paint(discs);
    multum_texture texture = baked_with((multum_bake_options){ROLE(COLOR), .flip = true});
    assert_int_equal(audit(&texture, color).note_count, 0);
    texture.bottom_up = false;
    assert_noted(expect_set(texture, color, 0), "rows");
    texture = baked_with((multum_bake_options){ROLE(COLOR), .premultiply = true});
    assert_int_equal(audit(&texture, color).finding_count, 0);
    texture.premultiplied = false;
    assert_noted(expect_set(texture, color, 0), "premultiplied");
    paint(speckles);
    assert_noted(
        expect_set(baked_with((multum_bake_options){ROLE(COLOR), .max_size = 32}), color, 0),
        "smaller");
    paint(bumps);
    assert_noted(
        expect_set(baked_with((multum_bake_options){ROLE(NORMAL), .flip_green = true}), normal, 0),
        "green");
    expect_set(baked_with((multum_bake_options){ROLE(NORMAL), .format = MULTUM_FORMAT_BC5}), normal,
               0);
    texture = baked_with((multum_bake_options){ROLE(DATA), .swizzle = "0g0r"}); /* as DXT5nm */
    assert_noted(expect_set(texture, normal, 0), "channels");
}

TEST(figures_do_not_depend_on_the_processor_or_threads) {
    paint(discs);
    const multum_bake_options meant = {ROLE(CUTOUT)};
    multum_texture texture = baked_carelessly(true);
    const multum_audit_report first = audit(&texture, meant);
    context.cpu = MULTUM_CPU_BASELINE;
    context.threads = 1;
    const multum_audit_report second = audit(&texture, meant);
    context.cpu = MULTUM_CPU_BEST;
    context.threads = 0;
    assert_memory_equal(first.levels, second.levels, sizeof first.levels);
    multum_texture_free(&texture);
}

TEST(small_and_odd_textures_of_every_format_are_clean) {
    static const uint32_t sides[][2] = {{1, 1}, {2, 1}, {1, 37}, {5, 3}, {33, 17}};
    seed(2);
    for (int i = 0; i < 2 * PLAIN_FORMATS; i++) {
        const uint32_t *side = sides[(size_t)i % COUNT(sides)];
        multum_texture image =
            noise((multum_format)(MULTUM_FORMAT_R8 + i / 2), side[0], side[1], true);
        const multum_audit_options options = {{i % 2 ? MULTUM_ROLE_DATA : MULTUM_ROLE_COLOR}};
        multum_texture texture = bake_texture(&image, options.meant);
        multum_audit_report report;
        assert_done(multum_audit_texture(&context, &(multum_input){image_of(&image)}, &texture,
                                         &options, &report));
        if (report.finding_count)
            fail_msg("case %d: %s", i, report.findings[0].seen);
        assert_true(isfinite(report.drawn));
        multum_texture_free(&image);
        multum_texture_free(&texture);
    }
}

/* The means of level 1 are worked out for each lookup, and those after it are stored. */
TEST(a_box_filtered_level_differs_only_by_rounding) {
    static const uint32_t sides[][2] = {{40, 24}, {41, 23}, {1, 67}};
    seed(4);
    for (uint32_t i = 0; i < 2 * COUNT(sides); i++) {
        const uint32_t *side = sides[i / 2], longest = side[0] > side[1] ? side[0] : side[1];
        multum_texture image = noise(MULTUM_FORMAT_RGBA8, side[0], side[1], true),
                       texture = bake_texture(
                           &image, (multum_bake_options){ROLE(DATA), .filter = MULTUM_FILTER_BOX,
                                                         .max_size = longest >> (1 + i % 2)});
        multum_audit_report report;
        assert_done(multum_audit_texture(&context, &(multum_input){image_of(&image)}, &texture,
                                         &(multum_audit_options){{ROLE(DATA)}}, &report));
        assert_near(report.levels[0].figures[MULTUM_FIGURE_COMPRESSION], sqrt(1.0 / 12), 0.05);
        multum_texture_free(&image);
        multum_texture_free(&texture);
    }
}

TEST(figures_do_not_depend_on_how_rows_and_channels_lie) {
    paint(speckles);
    const multum_bake_options meant = {ROLE(COLOR), REPEATING};
    multum_texture texture = baked_with(meant);
    const multum_audit_report plain = audit(&texture, meant);
    /* The source's rows backwards in memory, and the texture's too, with blue first. */
    static uint8_t turned[SIDE][SIDE][4];
    for (int y = 0; y < SIDE; y++)
        memcpy(turned[y], source[SIDE - 1 - y], sizeof turned[y]);
    multum_texture other = {MULTUM_FORMAT_BGRA8, SIDE, SIDE, .srgb = true, .bottom_up = true};
    assert_done(multum_texture_allocate(&context, &other));
    for (uint32_t level = 0, side = SIDE; side; level++, side /= 2)
        for (uint32_t i = 0; i < 4 * side * side; i++)
            texel_of(&other, level, i / 4 % side,
                     side - 1 - i / 4 / side)[i % 2 ? i % 4 : 2 - i % 4] =
                texel_of(&texture, level, 0, 0)[i];
    const multum_input input = {{turned[SIDE - 1], -4 * SIDE, SIDE, SIDE, MULTUM_FORMAT_RGBA8}};
    multum_audit_report report;
    assert_done(
        multum_audit_texture(&context, &input, &other, &(multum_audit_options){meant}, &report));
    assert_memory_equal(plain.levels, report.levels, sizeof plain.levels);
    multum_texture_free(&texture);
    multum_texture_free(&other);
}

TEST(an_audit_holds_under_three_bytes_a_texel_of_its_own) {
    size_t peaks[2];
    seed(5);
    for (uint32_t i = 0; i < 2; i++) {
        multum_texture image = noise(MULTUM_FORMAT_RGBA8, 256, 128 << i, true),
                       texture =
                           bake_texture(&image, (multum_bake_options){ROLE(COLOR), .levels = 2});
        ledger memory = {.calls_until_failure = -1};
        multum_context own = {ledger_allocator(&memory), .threads = 1};
        const multum_audit_options options = {{ROLE(COLOR), .atlas = {.columns = 2, .rows = 2}}};
        multum_audit_report report;
        assert_done(multum_audit_texture(&own, &(multum_input){image_of(&image)}, &texture,
                                         &options, &report));
        peaks[i] = memory.peak;
        multum_texture_free(&image);
        multum_texture_free(&texture);
    }
    assert_in_range(peaks[1] - peaks[0], 1, 3 * 256 * 128);
}

/* Only some blocks of so large a level are decoded, and which depends on the order of its rows. */
TEST(a_large_level_of_blocks_has_the_figures_of_its_texels) {
    seed(6);
    multum_texture image = noise(MULTUM_FORMAT_R8, 1030, 1022, false), decoded,
                   blocks =
                       bake_texture(&image, (multum_bake_options){ROLE(DATA), MULTUM_FORMAT_BC4,
                                                                  .levels = 1, .flip = true});
    blocks.bottom_up = false;
    assert_done(
        multum_texture_decode(&context, &blocks, (multum_slice){0}, MULTUM_FORMAT_R8, &decoded));
    multum_audit_report reports[2];
    for (int i = 0; i < 2; i++)
        assert_done(multum_audit_texture(&context, &(multum_input){image_of(&image)},
                                         i ? &decoded : &blocks,
                                         &(multum_audit_options){{ROLE(DATA)}}, &reports[i]));
    assert_noted(reports[0], "rows");
    assert_memory_equal(reports[0].levels[0].figures, reports[1].levels[0].figures,
                        sizeof reports[0].levels[0].figures);
    multum_texture_free(&image);
    multum_texture_free(&blocks);
    multum_texture_free(&decoded);
}

TEST(each_allocation_may_fail) {
    seed(3);
    multum_texture image = noise(MULTUM_FORMAT_RGBA8, 6, 6, true),
                   texture = bake_texture(&image, (multum_bake_options){ROLE(COLOR)});
    multum_audit_report report;
    multum_status status = MULTUM_ERROR_MEMORY;
    int calls = 0;
    for (; status; calls++) {
        ledger memory = {.calls_until_failure = calls};
        multum_context own = {ledger_allocator(&memory)};
        status =
            multum_audit_texture(&own, &(multum_input){image_of(&image)}, &texture, NULL, &report);
        assert_true(status == MULTUM_OK || status == MULTUM_ERROR_MEMORY);
        assert_int_equal(memory.held, 0);
    }
    assert_true(calls > 10);
    assert_refused(multum_audit_texture(&context, NULL, &texture, NULL, &report),
                   MULTUM_ERROR_ARGUMENT, "a source");
    multum_texture_free(&image);
    multum_texture_free(&texture);
}

RUN_TESTS(T(filtering_srgb_values_darkens), T(data_filtered_as_light_drifts),
          T(hidden_colour_makes_a_halo), T(a_fence_vanishes), T(averaged_normals_are_short),
          T(point_sampled_normals_stray), T(unwidened_roughness_is_lost),
          T(blocks_mix_packed_channels), T(alpha_weights_packed_channels),
          T(a_wide_filter_bleeds_across_an_atlas), T(refilled_gutters_are_no_fault),
          T(clamping_a_tiling_texture_leaves_a_seam), T(repeating_a_clamped_texture_leaves_a_seam),
          T(coarse_blocks_show), T(the_srgb_tag_is_wrong_either_way),
          T(a_chain_is_short_unless_an_atlas_needs_that), T(floats_waste_memory_on_bytes),
          T(another_picture_is_a_mismatch), T(ways_of_storing_are_no_fault_even_untagged),
          T(figures_do_not_depend_on_the_processor_or_threads),
          T(small_and_odd_textures_of_every_format_are_clean),
          T(a_box_filtered_level_differs_only_by_rounding),
          T(figures_do_not_depend_on_how_rows_and_channels_lie),
          T(an_audit_holds_under_three_bytes_a_texel_of_its_own),
          T(a_large_level_of_blocks_has_the_figures_of_its_texels), T(each_allocation_may_fail))
