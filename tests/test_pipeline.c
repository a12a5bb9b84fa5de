/* Every shape of texture goes through one pipeline, so an image must bake alike alone and as a
 * layer. The cases are drawn at random from fixed seeds. */
#include "support.h"

/* What a picture holds. Each leads role auto another way. */
typedef enum content { NOISE, OPAQUE_GREY, NORMALS, STRANDS, WAVES, CONTENT_COUNT } content;

static void paint_texel(content kind, double u, double v, float texel[4]) {
    const float wave_u = (float)sin(2 * M_PI * u);
    const float wave_v = (float)cos(2 * M_PI * v);
    for (int c = 0; c < 4; c++)
        texel[c] = (float)random_unit();
    switch (kind) {
    case OPAQUE_GREY:
        texel[1] = texel[0];
        texel[2] = texel[0];
        texel[3] = 1;
        break;
    case NORMALS:
        texel[0] = 0.5F + 0.2F * wave_u;
        texel[1] = 0.5F + 0.2F * wave_v;
        texel[2] = 0.5F + 0.5F * sqrtf(1 - 0.16F * (wave_u * wave_u + wave_v * wave_v));
        texel[3] = 1;
        break;
    case STRANDS: texel[3] = texel[3] < 0.3F ? 1 : 0; break;
    case WAVES: /* Red tiles both ways, and green only down. */
        texel[0] = 0.5F + 0.2F * (wave_u + wave_v);
        texel[1] = (float)u;
        texel[2] = 0;
        texel[3] = 1;
        break;
    default: break;
    }
}

static multum_texture paint(content kind, multum_format format, uint32_t width, uint32_t height) {
    float(*texels)[4] = malloc(sizeof *texels * width * height);
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++)
            paint_texel(kind, (x + 0.5) / width, (y + 0.5) / height, texels[y * width + x]);
    const multum_bake_options as_data = {.role = MULTUM_ROLE_DATA, .format = format, .levels = 1};
    const multum_texture painted = bake(texels, MULTUM_FORMAT_RGBA32F, width, height, as_data);
    free(texels);
    return painted;
}

static multum_status bake_layers(const multum_texture *source, size_t count,
                                 const multum_bake_options *options, multum_texture *texture,
                                 multum_bake_report *report) {
    const multum_input inputs[2] = {{.image = image_of(source)}, {.image = image_of(source)}};
    const multum_assembly array = {.inputs = inputs, .input_count = count, .array = true};
    multum_assembly_report whole;
    const multum_status status = multum_assemble(&context, &array, options, texture, &whole);
    *report = whole.bake;
    return status;
}

/* Compares the last layer of `array`. */
static void assert_same_bake(const multum_texture *alone, const multum_bake_report *alone_report,
                             const multum_texture *array, const multum_bake_report *array_report) {
    assert_int_equal(array_report->role, alone_report->role);
    assert_int_equal(array_report->filter, alone_report->filter);
    assert_int_equal(array_report->wrap_u, alone_report->wrap_u);
    assert_int_equal(array_report->wrap_v, alone_report->wrap_v);
    assert_int_equal(array->format, alone->format);
    assert_int_equal(array->srgb, alone->srgb);
    assert_int_equal(array->bottom_up, alone->bottom_up);
    assert_int_equal(array->level_count, alone->level_count);
    for (uint32_t i = 0; i < alone->level_count; i++) {
        const size_t size = alone->levels[i].size;
        const uint8_t *layers = array->levels[i].data;
        assert_int_equal(array->levels[i].size, array->layers * size);
        assert_memory_equal(layers + (array->layers - 1) * size, alone->levels[i].data, size);
    }
}

/* Returns the role, or auto if both bakes are refused. */
static multum_role compare_with_layers(const multum_texture *source, size_t layers,
                                       const multum_bake_options *options) {
    const multum_image image = image_of(source);
    multum_texture alone;
    multum_texture array;
    multum_bake_report alone_report;
    multum_bake_report array_report;
    const multum_status status = multum_bake(&context, &image, options, &alone, &alone_report);
    assert_int_equal(bake_layers(source, layers, options, &array, &array_report), status);
    if (status != MULTUM_OK)
        return MULTUM_ROLE_AUTO;
    assert_same_bake(&alone, &alone_report, &array, &array_report);
    multum_texture_free(&alone);
    multum_texture_free(&array);
    return alone_report.role;
}

TEST(an_array_of_one_layer_is_the_2d_bake) {
    static const multum_format formats[] = {
        MULTUM_FORMAT_R8,     MULTUM_FORMAT_RG8,   MULTUM_FORMAT_RGBA8,   MULTUM_FORMAT_R16,
        MULTUM_FORMAT_RGBA16, MULTUM_FORMAT_RG16F, MULTUM_FORMAT_RGBA16F, MULTUM_FORMAT_RGBA32F};
    int baked_as[MULTUM_ROLE_ORM + 1] = {0};
    seed(13);
    for (size_t i = 0; i < COUNT(formats) * CONTENT_COUNT; i++) {
        const uint32_t width = 16 + 4 * random_below(6);
        const uint32_t height = 16 + 4 * random_below(6);
        multum_texture source =
            paint((content)(i / COUNT(formats)), formats[i % COUNT(formats)], width, height);
        for (multum_role role = MULTUM_ROLE_AUTO; role <= MULTUM_ROLE_ORM; role++) {
            for (multum_target target = 0; target <= MULTUM_TARGET_MOBILE; target++) {
                multum_bake_options options = {
                    .role = role, .target = target, .effort = MULTUM_EFFORT_FAST};
                if (target == MULTUM_TARGET_MOBILE)
                    options.astc_blocks = MULTUM_ASTC_BIT(MULTUM_FORMAT_ASTC_6X6);
                options.flip = random_below(2);
                options.detect_wrap = random_below(2);
                options.levels = random_below(4);
                baked_as[compare_with_layers(&source, 1, &options)]++;
            }
        }
        multum_texture_free(&source);
    }
    for (multum_role role = MULTUM_ROLE_COLOR; role <= MULTUM_ROLE_ORM; role++)
        assert_true(baked_as[role] >= 50);
}

TEST(grey_saved_as_rgba_loses_its_alpha_in_any_number_of_layers) {
    seed(14);
    multum_texture grey = paint(OPAQUE_GREY, MULTUM_FORMAT_RGBA8, 32, 32);
    const multum_bake_options roughness = {.role = MULTUM_ROLE_ROUGHNESS,
                                           .target = MULTUM_TARGET_DESKTOP};
    const multum_bake_options mask = {.role = MULTUM_ROLE_CUTOUT};
    multum_texture array;
    multum_bake_report report;
    assert_done(bake_layers(&grey, 2, &roughness, &array, &report));
    assert_int_equal(array.format, MULTUM_FORMAT_BC4);
    multum_texture_free(&array);
    assert_int_equal(compare_with_layers(&grey, 2, &roughness), MULTUM_ROLE_ROUGHNESS);
    assert_int_equal(compare_with_layers(&grey, 2, &mask), MULTUM_ROLE_CUTOUT);

    /* One texel that is not opaque, in the last layer, is enough to keep it. */
    multum_texture other = paint(OPAQUE_GREY, MULTUM_FORMAT_RGBA8, 32, 32);
    ((uint8_t *)other.levels[0].data)[other.levels[0].size - 1] = 250;
    const multum_input inputs[2] = {{.image = image_of(&grey)}, {.image = image_of(&other)}};
    const multum_assembly both = {.inputs = inputs, .input_count = 2, .array = true};
    assert_done(multum_assemble(&context, &both, &roughness, &array, NULL));
    assert_int_equal(array.format, MULTUM_FORMAT_BC7);
    multum_texture_free(&array);
    multum_texture_free(&other);
    multum_texture_free(&grey);
}

TEST(only_the_channels_that_are_kept_have_a_say_in_the_wrap) {
    multum_texture waves = paint(WAVES, MULTUM_FORMAT_RGBA8, 64, 64);
    multum_bake_options options = {.role = MULTUM_ROLE_DATA, .detect_wrap = true};
    for (size_t layers = 1; layers <= 2; layers++) {
        for (int keeps_green = 0; keeps_green <= 1; keeps_green++) {
            multum_texture array;
            multum_bake_report report;
            options.format = keeps_green ? MULTUM_FORMAT_RG8 : MULTUM_FORMAT_R8;
            assert_done(bake_layers(&waves, layers, &options, &array, &report));
            assert_int_equal(report.wrap_u, keeps_green ? MULTUM_WRAP_CLAMP : MULTUM_WRAP_REPEAT);
            assert_int_equal(report.wrap_v, MULTUM_WRAP_REPEAT);
            multum_texture_free(&array);
        }
    }
    multum_texture_free(&waves);
}

TEST(an_array_repeats_if_most_of_its_layers_tile) {
    seed(16);
    multum_texture tiling = paint(WAVES, MULTUM_FORMAT_R8, 64, 64);
    multum_texture plain = paint(NOISE, MULTUM_FORMAT_R8, 64, 64);
    const multum_bake_options options = {.role = MULTUM_ROLE_DATA, .detect_wrap = true};
    for (int tiling_layers = 1; tiling_layers <= 3; tiling_layers++) {
        multum_input inputs[4];
        for (int i = 0; i < 4; i++)
            inputs[i] = (multum_input){.image = image_of(i < tiling_layers ? &tiling : &plain)};
        const multum_assembly array = {.inputs = inputs, .input_count = 4, .array = true};
        multum_texture texture;
        multum_assembly_report report;
        assert_done(multum_assemble(&context, &array, &options, &texture, &report));
        assert_int_equal(report.bake.wrap_u,
                         tiling_layers == 3 ? MULTUM_WRAP_REPEAT : MULTUM_WRAP_CLAMP);
        multum_texture_free(&texture);
    }
    multum_texture_free(&tiling);
    multum_texture_free(&plain);
}

TEST(a_flipped_roughness_map_is_widened_where_its_bumps_are) {
    enum { SIDE = 8 };
    uint8_t roughness[SIDE][SIDE];
    uint8_t normals[SIDE][SIDE][2];
    memset(roughness, 40, sizeof roughness);
    memset(normals, 128, sizeof normals);
    for (int y = 0; y < SIDE / 2; y++) /* bumps in the top half */
        for (int x = 0; x < SIDE; x++)
            normals[y][x][0] = x % 2 ? 80 : 176;
    multum_bake_options options = {
        .role = MULTUM_ROLE_ROUGHNESS,
        .normal.image = {
            .texels = normals, .width = SIDE, .height = SIDE, .format = MULTUM_FORMAT_RG8}};
    for (uint32_t flip = 0; flip <= 1; flip++) {
        options.flip = flip;
        multum_texture baked = bake(roughness, MULTUM_FORMAT_R8, SIDE, SIDE, options);
        const uint32_t last_row = SIDE / 2 - 1;
        const double top = sample_at(&baked, 1, 0, flip ? last_row : 0, 0);
        const double bottom = sample_at(&baked, 1, 0, flip ? 0 : last_row, 0);
        assert_true(top > bottom + 40);
        multum_texture_free(&baked);
    }
}

/* The estimate must not refuse what would fit, and must refuse what cannot before much is held. */
TEST(the_memory_check_is_early_and_not_too_strict) {
    enum { SIDE = 512 };
    seed(15);
    multum_texture source = paint(NOISE, MULTUM_FORMAT_RGBA8, SIDE, SIDE);
    const multum_input inputs[2] = {{.image = image_of(&source)}, {.image = image_of(&source)}};
    const multum_bake_options options = {.role = MULTUM_ROLE_DATA, .format = MULTUM_FORMAT_RGBA16};
    for (size_t layers = 1; layers <= 2; layers++) {
        const multum_assembly array = {.inputs = inputs, .input_count = layers, .array = true};
        ledger used = {.calls_until_failure = -1};
        multum_context own = {.allocator = ledger_allocator(&used), .threads = 1};
        multum_texture texture;
        assert_int_equal(multum_assemble(&own, &array, &options, &texture, NULL), MULTUM_OK);
        multum_texture_free(&texture);
        const size_t peak = used.peak;

        own.memory_limit = peak + peak / 50;
        assert_int_equal(multum_assemble(&own, &array, &options, &texture, NULL), MULTUM_OK);
        multum_texture_free(&texture);

        own.memory_limit = peak * 3 / 4;
        used.peak = 0;
        assert_int_equal(multum_assemble(&own, &array, &options, &texture, NULL),
                         MULTUM_ERROR_LIMIT);
        assert_true(used.peak < source.levels[0].size / 16);
    }
    multum_texture_free(&source);
}

RUN_TESTS(T(an_array_of_one_layer_is_the_2d_bake),
          T(grey_saved_as_rgba_loses_its_alpha_in_any_number_of_layers),
          T(only_the_channels_that_are_kept_have_a_say_in_the_wrap),
          T(an_array_repeats_if_most_of_its_layers_tile),
          T(a_flipped_roughness_map_is_widened_where_its_bumps_are),
          T(the_memory_check_is_early_and_not_too_strict))
