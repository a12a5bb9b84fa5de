/* Cubes, from six faces or from a panorama. */
#include "assembly.h"

/* Faces */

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
                const double turn = 2 * M_PI * (x + 0.5) / width - M_PI,
                             down = M_PI * (y + 0.5) / height;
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
                                M_PI / height / 2);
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
            50000 * 2 * M_PI / WIDTH * (cos(M_PI * y / HEIGHT) - cos(M_PI * (y + 1) / HEIGHT));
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

RUN_TESTS(CASE(the_four_neighbours_of_a_white_face_get_equal_light),
          CASE(a_turned_cube_gives_the_turned_chain_and_keeps_its_light),
          CASE(away_from_the_poles_the_side_faces_are_one_repeating_image),
          CASE(a_face_that_is_hidden_takes_its_color_from_across_the_seam),
          CASE(a_box_cube_is_its_faces_each_with_its_own_normal_map),
          CASE(each_texel_from_a_panorama_looks_in_its_own_direction),
          CASE(a_sun_keeps_its_energy_wherever_it_is),
          CASE(fine_checks_in_a_panorama_average_in_linear_light))
