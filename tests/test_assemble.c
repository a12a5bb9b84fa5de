/* Arrays, cubes, panoramas, volumes, given levels and packs. */
#include "support.h"

#define PI 3.14159265358979323846

enum { MOST_INPUTS = 80 };

/* Inputs, and the textures that hold their texels. */
typedef struct pile {
    multum_texture textures[MOST_INPUTS];
    multum_input inputs[MOST_INPUTS];
    size_t count;
} pile;

static pile held;

static void *add(multum_texture texture) {
    assert_true(held.count < MOST_INPUTS);
    held.textures[held.count] = texture;
    held.inputs[held.count++] = (multum_input){.image = image_of(&texture)};
    return texture.levels[0].data;
}

static void *add_blank(multum_format format, uint32_t width, uint32_t height) {
    multum_texture t = {.format = format, .width = width, .height = height, .level_count = 1};
    assert_done(multum_texture_allocate(&context, &t));
    return memset(add(t), 0, t.levels[0].size);
}

static void add_noise(size_t count, multum_format format, uint32_t width, uint32_t height,
                      bool holes) {
    while (count--)
        add(noise(format, width, height, holes));
}

static void drop_inputs(void) {
    while (held.count)
        multum_texture_free(&held.textures[--held.count]);
}

static int start_afresh(void **state) {
    (void)state;
    drop_inputs();
    return 0;
}

static multum_status attempt(multum_context *in, multum_assembly assembly,
                             multum_bake_options options, multum_texture *texture) {
    assembly.inputs = held.inputs;
    assembly.input_count = held.count;
    return multum_assemble(in, &assembly, &options, texture, NULL);
}

static multum_texture assemble(multum_assembly assembly, multum_bake_options options) {
    multum_texture texture;
    assert_done(attempt(&context, assembly, options, &texture));
    return texture;
}

static void refuse(multum_assembly assembly, multum_bake_options options, const char *words) {
    multum_texture texture;
    assert_refused(attempt(&context, assembly, options, &texture), MULTUM_ERROR_ARGUMENT, words);
}

static const multum_assembly array = {.array = true}, cube = {.arrangement = MULTUM_ARRANGE_CUBE},
                             volume = {.arrangement = MULTUM_ARRANGE_VOLUME};

static multum_bake_options as(multum_role role, multum_filter filter) {
    return (multum_bake_options){.role = role, .filter = filter};
}

/* `image` counts layers, faces and slices as they are stored. */
static double value_at(const multum_texture *t, uint32_t level, uint32_t image, uint32_t x,
                       uint32_t y, int channel) {
    return sample_at(t, level, x, image * t->levels[level].height + y, channel);
}

static double mean_of_all(const multum_texture *t, uint32_t level, uint32_t first, uint32_t count) {
    const multum_level *l = &t->levels[level];
    double sum = 0;
    for (uint32_t i = 0; i < count * l->width * l->height; i++)
        sum += value_at(t, level, first, i % l->width, i / l->width, 0);
    return sum / count / l->width / l->height;
}

static void assert_layer_is(const multum_texture *t, uint32_t layer, const multum_texture *alone) {
    assert_int_equal(t->format, alone->format);
    assert_int_equal(t->level_count, alone->level_count);
    for (uint32_t i = 0; i < t->level_count; i++) {
        const size_t size = alone->levels[i].size;
        assert_memory_equal((uint8_t *)t->levels[i].data + layer * size, alone->levels[i].data,
                            size);
    }
}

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

/* Cubes */

/* Vulkan's table, with s and t from -1 to 1. */
static void direction_of(uint32_t face, double s, double t, double d[3]) {
    const double all[6][3] = {{1, -t, -s}, {-1, -t, s}, {s, 1, t},
                              {s, -1, -t}, {s, -t, 1},  {-s, -t, -1}};
    memcpy(d, all[face], sizeof all[0]);
}

static double coordinate(double texel, uint32_t side) {
    return 2 * texel / side - 1;
}

/* Texels are numbered as they are stored. Turns one about an axis. */
static uint32_t turned(uint32_t texel, uint32_t side, int axis, int quarters) {
    if (quarters > 1)
        texel = turned(texel, side, axis, quarters - 1);
    double d[3], r[3], s_axis[3], t_axis[3], middle[3];
    const uint32_t row = texel / side;
    direction_of(row / side, coordinate(texel % side + 0.5, side),
                 coordinate(row % side + 0.5, side), d);
    r[axis] = d[axis];
    r[(axis + 1) % 3] = -d[(axis + 2) % 3];
    r[(axis + 2) % 3] = d[(axis + 1) % 3];
    const int major = fabs(r[0]) == 1 ? 0 : fabs(r[1]) == 1 ? 1 : 2;
    const uint32_t face = 2 * (uint32_t)major + (r[major] < 0);
    direction_of(face, 0, 0, middle);
    direction_of(face, 1, 0, s_axis);
    direction_of(face, 0, 1, t_axis);
    double s = 0, t = 0;
    for (int i = 0; i < 3; i++) {
        s += r[i] * (s_axis[i] - middle[i]);
        t += r[i] * (t_axis[i] - middle[i]);
    }
    return (face * side + (uint32_t)((t + 1) / 2 * side)) * side + (uint32_t)((s + 1) / 2 * side);
}

TEST(the_four_neighbours_of_a_white_face_get_equal_light) {
    for (uint32_t white = 0; white < 6; white++) {
        for (uint32_t face = 0; face < 6; face++)
            memset(add_blank(MULTUM_FORMAT_R8, 8, 8), face == white ? 255 : 0, 64);
        multum_texture t = assemble(cube, as(MULTUM_ROLE_DATA, MULTUM_FILTER_LANCZOS));
        for (uint32_t level = 1; level < 4; level++) {
            const double light = mean_of_all(&t, level, (white + 2) % 6, 1);
            assert_true(light > 1);
            for (uint32_t face = 0; face < 6; face++)
                if (face / 2 != white / 2)
                    assert_near(mean_of_all(&t, level, face, 1), light, 0);
        }
        assert_near(mean_of_all(&t, 1, white ^ 1, 1), 0, 0);
        multum_texture_free(&t);
        drop_inputs();
    }
}

static const uint32_t face_sides[] = {1, 2, 3, 4, 5, 7, 12, 31, 130, 201, 392};

TEST(a_turned_cube_gives_the_turned_chain_and_keeps_its_light) {
    seed(2);
    for (uint32_t i = 0; i < 3 * COUNT(face_sides); i++) {
        const uint32_t side = face_sides[i / 3];
        const multum_filter filter =
            (multum_filter[]){MULTUM_FILTER_KAISER, MULTUM_FILTER_FIT, MULTUM_FILTER_TENT}[i % 3];
        /* Fit takes rows before columns, which a half turn leaves as they are. */
        const int axis = (int)random_below(3), quarters = filter == MULTUM_FILTER_FIT ? 2 : 1;
        add_noise(6, MULTUM_FORMAT_R32F, side, side, false);
        multum_texture t = assemble(cube, as(MULTUM_ROLE_DATA, filter));
        for (uint32_t at = 0; at < 6 * side * side; at++) {
            const uint32_t to = turned(at, side, axis, quarters);
            ((float *)held.textures[to / side / side].levels[0].data)[to % (side * side)] =
                ((float *)t.levels[0].data)[at];
        }
        multum_texture other = assemble(cube, as(MULTUM_ROLE_DATA, filter));
        for (uint32_t level = 1; level < t.level_count; level++) {
            const uint32_t n = t.levels[level].width;
            const float *a = t.levels[level].data, *b = other.levels[level].data;
            for (uint32_t at = 0; at < 6 * n * n; at++)
                assert_near(b[turned(at, n, axis, quarters)], a[at], 1e-4);
            assert_near(mean_of_all(&t, level, 0, 6), mean_of_all(&t, 0, 0, 6),
                        filter == MULTUM_FILTER_FIT ? 2e-3 : 1e-5);
        }
        multum_texture_free(&t);
        multum_texture_free(&other);
        drop_inputs();
    }
}

TEST(away_from_the_poles_the_side_faces_are_one_repeating_image) {
    static const uint32_t around[4] = {4, 0, 5, 1};
    seed(3);
    for (uint32_t i = 0; i < 4; i++) {
        const uint32_t side = i % 2 ? 400 : 128;
        multum_bake_options options =
            as(MULTUM_ROLE_COLOR, i / 2 ? MULTUM_FILTER_FIT : MULTUM_FILTER_LANCZOS);
        options.alpha = MULTUM_ALPHA_DATA;
        options.levels = 4;
        add_noise(6, MULTUM_FORMAT_RGBA8, side, side, false);
        multum_texture t = assemble(cube, options);
        uint32_t *belt = add_blank(MULTUM_FORMAT_RGBA8, 4 * side, side);
        for (size_t row = 0; row < (size_t)4 * side; row++)
            memcpy(belt + row * side,
                   (uint32_t *)held.textures[around[row % 4]].levels[0].data + row / 4 * side,
                   (size_t)4 * side);
        options.wrap_u = MULTUM_WRAP_REPEAT;
        multum_texture flat = bake_texture(&held.textures[6], options);
        for (uint32_t level = 1; level < 4; level++)
            for (uint32_t n = side >> level, y = 6; y < n - 6; y++)
                for (uint32_t x = 0; x < 4 * n; x++)
                    assert_near(value_at(&t, level, around[x / n], x % n, y, 1),
                                sample_at(&flat, level, x, y, 1), 1);
        multum_texture_free(&t);
        multum_texture_free(&flat);
        drop_inputs();
    }
}

TEST(a_face_that_is_hidden_takes_its_color_from_across_the_seam) {
    for (int face = 0; face < 6; face++) {
        uint8_t(*texels)[4] = add_blank(MULTUM_FORMAT_RGBA8, 8, 8);
        for (int i = 0; i < 64; i++)
            memcpy(texels[i], face == 4 ? (uint8_t[]){255, 0, 0, 255} : (uint8_t[]){0, 255, 0, 0},
                   4);
    }
    multum_texture t = assemble(cube, as(MULTUM_ROLE_COLOR, MULTUM_FILTER_BOX));
    for (uint32_t level = 0; level < 4; level++)
        for (uint32_t y = 0; y < 8U >> level; y++)
            assert_texel(&t, level, 0, y, RGBA(255, 0, 0, 0)); /* +X, beside +Z */
    multum_texture_free(&t);
}

TEST(a_box_cube_is_its_faces_each_with_its_own_normal_map) {
    static const multum_role roles[] = {MULTUM_ROLE_NORMAL, MULTUM_ROLE_ORM, MULTUM_ROLE_CUTOUT};
    seed(11);
    for (uint32_t i = 0; i < 12; i++) {
        add_noise(12, MULTUM_FORMAT_RGBA8, 16 + i, 16 + i, false);
        multum_bake_options options =
            as(roles[i % 3], i % 3 ? MULTUM_FILTER_BOX : MULTUM_FILTER_AUTO);
        options.max_size = i / 6 * 8;
        const multum_assembly assembly = {
            held.inputs, 6, i % 2 ? MULTUM_ARRANGE_CUBE : MULTUM_ARRANGE_FLAT, .array = true,
            .normals = options.role == MULTUM_ROLE_ORM ? held.inputs + 6 : NULL};
        multum_texture t;
        assert_done(multum_assemble(&context, &assembly, &options, &t, NULL));
        for (uint32_t face = 0; face < 6; face++) {
            if (assembly.normals)
                options.normal = assembly.normals[face];
            multum_texture alone = bake_texture(&held.textures[face], options);
            for (uint32_t level = 0; level < t.level_count; level++)
                for (uint32_t n = t.levels[level].width, at = 0; at < n * n; at++) {
                    const int channel = options.role == MULTUM_ROLE_CUTOUT ? 3 : 1;
                    assert_near(value_at(&t, level, face, at, 0, channel),
                                sample_at(&alone, level, at, 0, channel), 0);
                }
            multum_texture_free(&alone);
        }
        multum_texture_free(&t);
        drop_inputs();
    }
}

/* Panoramas */

static double corner_angle(double s, double t) {
    return atan2(s * t, sqrt(s * s + t * t + 1));
}

static double solid_angle(uint32_t x, uint32_t y, uint32_t side) {
    const double left = coordinate(x, side), right = coordinate(x + 1, side),
                 top = coordinate(y, side), bottom = coordinate(y + 1, side);
    return corner_angle(left, top) - corner_angle(left, bottom) - corner_angle(right, top) +
           corner_angle(right, bottom);
}

static multum_texture project(uint32_t side) {
    return assemble((multum_assembly){.arrangement = MULTUM_ARRANGE_CUBE, .face_size = side},
                    (multum_bake_options){.role = MULTUM_ROLE_DATA, .levels = 1});
}

TEST(each_texel_from_a_panorama_looks_in_its_own_direction) {
    static const uint32_t sizes[][2] = {{256, 64}, {256, 17},  {252, 63},
                                        {250, 40}, {128, 100}, {600, 150}};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        const uint32_t width = sizes[i][0], height = width / 2, side = sizes[i][1];
        float(*texel)[4] = add_blank(MULTUM_FORMAT_RGBA32F, width, height);
        for (uint32_t y = 0; y < height; y++) {
            for (uint32_t x = 0; x < width; x++, texel++) {
                const double turn = 2 * PI * (x + 0.5) / width - PI, down = PI * (y + 0.5) / height;
                memcpy(texel,
                       (float[]){(float)(sin(down) * sin(turn)), (float)cos(down),
                                 (float)(sin(down) * cos(turn)), 1},
                       16);
            }
        }
        multum_texture t = project(side);
        for (uint32_t row = 0; row < 6 * side; row++) {
            for (uint32_t x = 0; x < side; x++) {
                double d[3];
                direction_of(row / side, coordinate(x + 0.5, side),
                             coordinate(row % side + 0.5, side), d);
                for (int c = 0; c < 3; c++)
                    assert_near(sample_at(&t, 0, x, row, c), d[c] / hypot(hypot(d[0], d[1]), d[2]),
                                PI / height / 2);
                assert_near(sample_at(&t, 0, x, row, 3), 1, 1e-5);
            }
        }
        multum_texture_free(&t);
        drop_inputs();
    }
}

TEST(a_sun_keeps_its_energy_wherever_it_is) {
    enum { WIDTH = 256, HEIGHT = WIDTH / 2 };
    static const uint32_t sides[] = {1, 2, 3, 8, 21, 33, 64, 80};
    seed(4);
    for (uint32_t i = 0; i < 200; i++) {
        const uint32_t side = sides[i % COUNT(sides)],
                       y = i < 16 ? i / 8 * (HEIGHT - 1) : random_below(HEIGHT);
        ((float *)add_blank(MULTUM_FORMAT_R32F, WIDTH, HEIGHT))[y * WIDTH + random_below(WIDTH)] =
            50000;
        const double given =
            50000 * 2 * PI / WIDTH * (cos(PI * y / HEIGHT) - cos(PI * (y + 1) / HEIGHT));
        multum_texture t = project(side);
        double kept = 0;
        for (uint32_t row = 0; row < 6 * side; row++)
            for (uint32_t x = 0; x < side; x++)
                kept += sample_at(&t, 0, x, row, 0) * solid_angle(x, row % side, side);
        assert_near(kept / given, 1, 0.01);
        multum_texture_free(&t);
        drop_inputs();
    }
}

TEST(fine_checks_in_a_panorama_average_in_linear_light) {
    enum { WIDTH = 512 };
    uint32_t *texels = add_blank(MULTUM_FORMAT_RGBA8, WIDTH, WIDTH / 2);
    for (uint32_t i = 0; i < WIDTH * WIDTH / 2; i++)
        texels[i] = (i + i / WIDTH) % 2 ? 0xFFFFFFFF : 0xFF000000;
    multum_texture t =
        assemble((multum_assembly){.arrangement = MULTUM_ARRANGE_CUBE, .face_size = 12},
                 as(MULTUM_ROLE_COLOR, 0));
    for (uint32_t i = 0; i < 6 * 12 * 12; i++)
        assert_near(sample_at(&t, 0, i % 12, i / 12, 0), 188, 3);
    multum_texture_free(&t);
}

/* Volumes */

/* How much of texel `i` of `side` lies under output `to`, as a share of that output. */
static double box_share(uint32_t i, uint32_t side, uint32_t to) {
    const uint32_t outputs = side > 1 ? side / 2 : 1;
    const double step = (double)side / outputs;
    return fmax(fmin(i + 1, (to + 1) * step) - fmax(i, to * step), 0) / step;
}

static void place_of(const multum_level *level, uint32_t i, uint32_t at[3]) {
    at[0] = i % level->width;
    at[1] = i / level->width % level->height;
    at[2] = i / level->width / level->height;
}

static uint32_t texels_of(const multum_level *level) {
    return level->width * level->height * level->depth;
}

/* How much of texel `i` of a level goes into texel `to` of a later one, if that is the next. */
static double volume_share(const multum_level *from, uint32_t i, const multum_level *next,
                           uint32_t to) {
    uint32_t a[3], b[3];
    place_of(from, i, a);
    place_of(next, to, b);
    return box_share(a[0], from->width, b[0]) * box_share(a[1], from->height, b[1]) *
           box_share(a[2], from->depth, b[2]);
}

TEST(a_volume_is_averaged_along_all_three_axes) {
    seed(5);
    for (uint32_t i = 0; i < 60; i++) {
        const uint32_t depth = 2 + random_below(i % 2 ? 70 : 6);
        add_noise(depth, MULTUM_FORMAT_R32F, 1 + random_below(7), 1 + random_below(7), false);
        multum_texture t = assemble(volume, as(MULTUM_ROLE_DATA, 0));
        assert_int_equal(t.depth, depth);
        assert_int_equal(texels_of(&t.levels[t.level_count - 1]), 1);
        for (const multum_level *from = t.levels; from + 1 < t.levels + t.level_count; from++) {
            for (uint32_t to = 0; to < texels_of(from + 1); to++) {
                double mean = 0;
                for (uint32_t k = 0; k < texels_of(from); k++)
                    mean += ((float *)from->data)[k] * volume_share(from, k, from + 1, to);
                assert_near(((float *)from[1].data)[to], mean, 1e-5);
            }
        }
        multum_texture_free(&t);
        drop_inputs();
    }
}

TEST(a_volume_has_bounds_and_ids_in_three_dimensions) {
    seed(10);
    for (uint32_t i = 0; i < 40; i++) {
        add_noise(2 + random_below(i % 2 ? 40 : 6),
                  i % 3 ? MULTUM_FORMAT_RGBA8 : MULTUM_FORMAT_RGBA32F, 1 + random_below(9),
                  1 + random_below(9), false);
        multum_bake_options options = {
            .channels = {MULTUM_MEANING_MIN, MULTUM_MEANING_MAX, MULTUM_MEANING_NEAREST}};
        multum_texture t = assemble(volume, options),
                       means = assemble(volume, as(MULTUM_ROLE_DATA, 0));
        for (uint32_t level = 1; level < t.level_count; level++) {
            const multum_level *own = &t.levels[level];
            for (uint32_t to = 0, at[3]; to < texels_of(own); to++) {
                double least = INFINITY, most = 0;
                for (uint32_t k = 0; k < texels_of(own - 1); k++) {
                    if (volume_share(own - 1, k, own, to) > 1e-9) {
                        least = fmin(least, sample_at(&t, level - 1, k, 0, 0));
                        most = fmax(most, sample_at(&t, level - 1, k, 0, 1));
                    }
                }
                place_of(own, to, at);
                const double id = value_at(&t, 0, (2 * at[2] + 1) * t.depth / (2 * own->depth),
                                           (2 * at[0] + 1) * t.width / (2 * own->width),
                                           (2 * at[1] + 1) * t.height / (2 * own->height), 2);
                assert_texel(&t, level, to, 0,
                             RGBA(least, most, id, sample_at(&means, level, to, 0, 3)));
            }
        }
        multum_texture_free(&means);
        options.max_size = 1;
        multum_texture last = assemble(volume, options);
        assert_memory_equal(last.levels[0].data, t.levels[t.level_count - 1].data,
                            last.levels[0].size);
        multum_texture_free(&last);
        multum_texture_free(&t);
        drop_inputs();
    }
}

TEST(depth_is_filtered_as_height_is) {
    seed(6);
    for (uint32_t i = 0; i < 90; i++) {
        const uint32_t width = 1 + random_below(20), depth = 2 + random_below(60);
        multum_bake_options options = as(i % 2 ? MULTUM_ROLE_COLOR : MULTUM_ROLE_DATA, 1 + i % 5);
        multum_assembly slices = volume;
        options.alpha = MULTUM_ALPHA_DATA;
        options.wrap_v = slices.wrap_w = i % 3;
        multum_texture picture = noise(MULTUM_FORMAT_RGBA8, width, depth, false);
        for (size_t at = 3; at < picture.levels[0].size && i % 4 < 2; at += 4)
            ((uint8_t *)picture.levels[0].data)[at] = 255;
        multum_texture flat = bake_texture(&picture, options);
        for (size_t z = 0; z < depth; z++)
            memcpy(add_blank(picture.format, width, 1),
                   (uint32_t *)picture.levels[0].data + z * width, (size_t)4 * width);
        multum_texture t = assemble(slices, options);
        assert_int_equal(t.level_count, flat.level_count);
        for (uint32_t level = 0; level < t.level_count; level++)
            for (size_t at = 0; at < t.levels[level].size; at++)
                assert_near(((uint8_t *)t.levels[level].data)[at],
                            ((uint8_t *)flat.levels[level].data)[at], 1);
        multum_texture_free(&picture);
        multum_texture_free(&flat);
        multum_texture_free(&t);
        drop_inputs();
    }
}

TEST(a_hidden_slice_neither_tints_a_volume_nor_shows_a_halo) {
    for (int z = 0; z < 4; z++)
        memcpy(add_blank(MULTUM_FORMAT_RGBA8, 1, 1),
               z == 1 ? (uint8_t[]){255, 0, 0, 255} : (uint8_t[]){0, 255, 0, 0}, 4);
    multum_texture t = assemble(volume, as(MULTUM_ROLE_AUTO, MULTUM_FILTER_BOX));
    assert_texel(&t, 0, 0, 2, RGBA(255, 0, 0, 0));
    assert_texel(&t, 1, 0, 0, RGBA(255, 0, 0, 128));
    assert_texel(&t, 1, 0, 1, RGBA(255, 0, 0, 0));
    multum_texture_free(&t);
}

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

#define CASE(name) cmocka_unit_test_teardown(name, start_afresh)
RUN_TESTS(CASE(each_layer_is_what_a_bake_of_it_alone_gives),
          CASE(a_later_layer_keeps_its_depth_and_alpha),
          CASE(srgb_beside_floats_becomes_light_but_data_stays),
          CASE(the_four_neighbours_of_a_white_face_get_equal_light),
          CASE(a_turned_cube_gives_the_turned_chain_and_keeps_its_light),
          CASE(away_from_the_poles_the_side_faces_are_one_repeating_image),
          CASE(a_face_that_is_hidden_takes_its_color_from_across_the_seam),
          CASE(a_box_cube_is_its_faces_each_with_its_own_normal_map),
          CASE(each_texel_from_a_panorama_looks_in_its_own_direction),
          CASE(a_sun_keeps_its_energy_wherever_it_is),
          CASE(fine_checks_in_a_panorama_average_in_linear_light),
          CASE(a_volume_is_averaged_along_all_three_axes),
          CASE(a_volume_has_bounds_and_ids_in_three_dimensions),
          CASE(depth_is_filtered_as_height_is),
          CASE(a_hidden_slice_neither_tints_a_volume_nor_shows_a_halo),
          CASE(what_a_shape_cannot_have_is_refused_by_name),
          CASE(given_levels_are_stored_as_they_are_and_the_rest_come_from_the_last),
          CASE(a_volume_takes_half_the_slices_on_each_given_level),
          CASE(a_pack_is_as_large_and_as_deep_as_any_input),
          CASE(threads_and_instruction_sets_give_the_same_bytes),
          CASE(any_allocation_may_fail_and_any_step_be_cancelled),
          CASE(memory_stays_near_the_size_of_the_result))
