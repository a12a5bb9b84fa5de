/* The table of options as a binding sees it, and how errors name an option. */
#include "support.h"

enum { TEXT_SIZE = 64 };

static const uint8_t texels[4 * 4 * 4] = {0};
static const multum_image image = {texels, 0, 4, 4, MULTUM_FORMAT_RGBA8};

static multum_status set(const char *name, const char *value) {
    multum_bake_options options = {0};
    return multum_set_option(&context, &options, name, value);
}

static multum_status set_number(const char *name, double value) {
    char text[TEXT_SIZE];
    snprintf(text, sizeof text, "%.10g", value);
    return set(name, text);
}

static multum_status try_bake(multum_bake_options options) {
    multum_texture texture = {0};
    const multum_status status = multum_bake(&context, &image, &options, &texture, NULL);
    multum_texture_free(&texture);
    return status;
}

TEST(what_is_listed_is_what_is_taken) {
    multum_option_info info;
    size_t count = 0;
    for (; multum_describe_option(count, &info); count++) {
        assert_true(*info.help);
        assert_int_equal(info.value_name == NULL, info.kind == MULTUM_OPTION_FLAG);
        for (size_t i = 0; info.choices && info.choices[i]; i++)
            assert_done(set(info.name, info.choices[i]));
        if (info.kind == MULTUM_OPTION_INTEGER || info.kind == MULTUM_OPTION_REAL) {
            assert_done(set_number(info.name, info.minimum));
            assert_done(set_number(info.name, info.maximum));
            assert_refused(set_number(info.name, info.minimum - 1), MULTUM_ERROR_ARGUMENT, "from");
            assert_refused(set_number(info.name, info.maximum + 1), MULTUM_ERROR_ARGUMENT, "from");
        }
        if (info.kind == MULTUM_OPTION_PATH)
            assert_done(set(info.name, "?"));
        else
            assert_refused(set(info.name, "?"), MULTUM_ERROR_ARGUMENT, "'?'");
    }
    assert_true(count >= 36);
}

/* The first choice is the default, which some help leaves unsaid. */
TEST(help_names_every_choice) {
    multum_option_info info;
    for (size_t index = 0; multum_describe_option(index, &info); index++)
        for (size_t i = 1; info.kind == MULTUM_OPTION_CHOICE && info.choices[i]; i++)
            if (!strstr(info.help, info.choices[i]))
                fail_msg("the help of %s lacks %s", info.name, info.choices[i]);
}

/* Two rows that shared a field by mistake would give the same struct. */
TEST(each_option_has_a_field_of_its_own) {
    static const char *const values[][2] = {
        {"format", "bc7"}, {"swizzle", "bgr1"}, {"grid", "2x3"}, {"where-suited", "flip"}};
    unsigned char taken[sizeof(multum_bake_options)] = {0};
    multum_option_info info;
    for (size_t index = 0; multum_describe_option(index, &info); index++) {
        const char *value = info.choices ? info.choices[1] : "1";
        for (size_t i = 0; i < COUNT(values); i++)
            if (strcmp(info.name, values[i][0]) == 0)
                value = values[i][1];
        multum_bake_options options;
        memset(&options, 0, sizeof options);
        assert_done(multum_set_option(&context, &options, info.name, value));
        const unsigned char *bytes = (const unsigned char *)&options;
        bool has_changed = false;
        for (size_t i = 0; i < sizeof options; i++) {
            if (bytes[i] && taken[i])
                fail_msg("%s writes to another option's field", info.name);
            taken[i] |= bytes[i];
            has_changed |= bytes[i] != 0;
        }
        assert_true(has_changed);
    }
}

TEST(text_reaches_the_fields) {
    static const char *const settings[][2] = {
        {"max_size", "64"},
        {"wrap", "mirror,repeat"},
        {"grid", "8x4"},
        {"normal-scale", "0"},
        {"astc-blocks", "4x4, 10x5"},
        {"channels", "max,smoothness"},
        {"--flip-green", NULL},
        {"keep-z", "yes"},
        {"keep-z", "no"},
    };
    multum_bake_options options = {.detect_wrap = true};
    for (size_t i = 0; i < COUNT(settings); i++)
        assert_done(multum_set_option(&context, &options, settings[i][0], settings[i][1]));
    assert_int_equal(options.max_size, 64);
    assert_true(options.wrap_u == MULTUM_WRAP_MIRROR && options.wrap_v == MULTUM_WRAP_REPEAT);
    assert_false(options.detect_wrap);
    assert_true(options.atlas.columns == 8 && options.atlas.rows == 4);
    assert_true(options.has_normal_scale && options.normal_scale == 0);
    assert_int_equal(options.astc_blocks, MULTUM_ASTC_BIT(MULTUM_FORMAT_ASTC_4X4) |
                                              MULTUM_ASTC_BIT(MULTUM_FORMAT_ASTC_10X5));
    assert_int_equal(options.channels[1], MULTUM_MEANING_GLOSS);
    assert_true(options.flip_green && !options.keep_z);

    assert_refused(multum_set_option(&context, &options, "channels", "min,least"),
                   MULTUM_ERROR_ARGUMENT, "least");
    assert_int_equal(options.channels[0], MULTUM_MEANING_MAX);
}

TEST(fields_are_checked) {
    const struct {
        multum_bake_options options;
        const char *words;
    } cases[] = {
        {{.filter = (multum_filter)7}, "`filter` takes a value of its enum"},
        {{.wrap_v = MULTUM_WRAP_BORDER}, "`wrap`"},
        {{.swizzle = "rgb"}, "`swizzle`"},
        {{.cutoff = 1.5F}, "`cutoff` takes a number from 0 to 1, not 1.5"},
        {{.has_roughness_factor = true, .roughness_factor = -1}, "`roughness_factor`"},
        {{.target = MULTUM_TARGET_MOBILE, .astc_blocks = 1U << 14}, "`astc_blocks`"},
        {{.resize = true, .atlas = {.columns = 2, .rows = 2}}, "`resize` would move"},
        {{.premultiply = true, .alpha = MULTUM_ALPHA_DATA}, "leave `premultiply` out"},
        {{.role = MULTUM_ROLE_CUTOUT, .alpha = MULTUM_ALPHA_DATA}, "straight alpha"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(try_bake(cases[i].options), MULTUM_ERROR_ARGUMENT, cases[i].words);
    assert_done(try_bake((multum_bake_options){.roughness_factor = -1}));
    assert_done(try_bake((multum_bake_options){.cutoff = 1e-5F}));
    assert_done(
        try_bake((multum_bake_options){.target = MULTUM_TARGET_MOBILE, .quality_floor = INFINITY}));
}

TEST(errors_name_options_for_their_reader) {
    const multum_bake_options wrong = {.role = MULTUM_ROLE_DATA, .flip_green = true};
    assert_refused(try_bake(wrong), MULTUM_ERROR_ARGUMENT,
                   "`flip_green`, `object_space` and `store_length` need `role` normal");
    assert_refused(set("levels", "--flip"), MULTUM_ERROR_ARGUMENT, "not '--flip'");
    multum_file_info info;
    assert_refused(multum_inspect(&context, &(multum_source){.path = "a --flip b.png"}, &info),
                   MULTUM_ERROR_IO, "a --flip b.png: ");
    context.memory_limit = 16;
    assert_refused(try_bake((multum_bake_options){0}), MULTUM_ERROR_LIMIT,
                   "`max_memory` (multum_context.memory_limit)");

    context = (multum_context){.command_line_errors = true};
    assert_refused(try_bake(wrong), MULTUM_ERROR_ARGUMENT,
                   "--flip-green, --object-space and --store-length need --role normal");
    context = (multum_context){0};
}

RUN_TESTS(T(what_is_listed_is_what_is_taken), T(help_names_every_choice),
          T(each_option_has_a_field_of_its_own), T(text_reaches_the_fields), T(fields_are_checked),
          T(errors_name_options_for_their_reader))
