/* The automatic role and wrap. */
#include "support.h"

enum { SIDE = 128 };

typedef enum content {
    PHOTO,
    GREY,
    NORMALS,
    XY_NORMALS,
    OBJECT_NORMALS,
    STEEP_NORMALS,
    ORM,
    SKY,
    LEAVES,
    SPRITES,
    WIRES,
    SMOKE,
    ICON,
    PORTRAIT
} content;

static double wave(double x, double y, int cycles) {
    return sin(2 * M_PI * cycles * x / SIDE + 2 * sin(2 * M_PI * 3 * y / SIDE));
}

static void paint(content kind, int x, int y, double rgba[4]) {
    const double a = wave(x, y, 4), b = wave(y, x, 5), grain = 0.06 * random_unit();
    const double length = sqrt(a * a + b * b + 4), radius = hypot(x - 64, y - 64);
    const double height = y * 2.0 / SIDE - 1, around = sqrt(1 - height * height),
                 turn = x * 2 * M_PI / SIDE;
    const double all[][4] = {
        [PHOTO] = {0.6 + a / 4 + grain, 0.4 + b / 5, 0.3 + grain, 1},
        [GREY] = {0.5 + a / 4, 0.5 + a / 4, 0.5 + a / 4, 1},
        [NORMALS] = {0.5 + a / length / 2, 0.5 + b / length / 2, 0.5 + 1 / length, 1},
        [XY_NORMALS] = {0.5 + a / length / 2, 0.5 + b / length / 2, 0, 1},
        [OBJECT_NORMALS] = {0.5 + around * cos(turn) / 2, 0.5 + height / 2,
                            0.5 + around * sin(turn) / 2, 1},
        [STEEP_NORMALS] = {x % 10  ? 0.5
                           : y % 2 ? 0.98
                                   : 0.02,
                           0.5, x % 10 ? 1 : 0.36, 1},
        [ORM] = {0.9 + grain, 0.5 + a / 4, b > 0.5, 1},
        [SKY] = {0.3 + y / 900.0, 0.55 + y / 900.0, 0.95, 1},
        [LEAVES] = {0.2 + grain, 0.5 + grain, 0.1, fmin(fmax(4 * a * b - 1, 0), 1)},
        [SPRITES] = {0.7 + grain, 0.5, 0.2, fmin(fmax(8 - hypot(x % 32 - 16, y % 32 - 16), 0), 1)},
        [WIRES] = {0.5, 0.5, 0.5, x % 9 == 0 || y % 9 == 0},
        [SMOKE] = {0.5 + grain, 0.5, 0.5, fmin(fmax(1.3 - radius / 45 + a / 9, 0), 1)},
        [PORTRAIT] = {0.6 + grain, 0.4, 0.3, fmin(fmax(50 - radius, 0), 1)},
        [ICON] = {0.9, 0.3, 0.1, fmin(fmax(50 - radius, 0), 1)}};
    memcpy(rgba, all[kind], sizeof all[kind]);
}

/* Bakes the top left `side` texels as a PNG with a name. */
static multum_bake_report report_on(content kind, const char *name, uint32_t side,
                                    multum_bake_options options) {
    multum_texture picture = {MULTUM_FORMAT_RGBA8, side, side, .level_count = 1}, baked;
    assert_done(multum_texture_allocate(&context, &picture));
    uint8_t *out = picture.levels[0].data;
    seed(1);
    for (uint32_t i = 0; i < side * side; i++) {
        double rgba[4];
        paint(kind, (int)(i % side), (int)(i / side), rgba);
        for (int c = 0; c < 4; c++)
            *out++ = (uint8_t)lround(255 * rgba[c]);
    }
    multum_buffer png;
    multum_bake_report report;
    assert_done(multum_write_memory(&context, &picture,
                                    &(multum_write_options){MULTUM_CONTAINER_PNG}, &png));
    options.levels = 1;
    assert_done(multum_bake_source(&context, &(multum_source){name, png.data, png.size}, &options,
                                   &baked, &report));
    multum_buffer_free(&png);
    multum_texture_free(&picture);
    multum_texture_free(&baked);
    return report;
}

#define ROLE(name) MULTUM_ROLE_##name

static const struct {
    const char *name;
    content kind;
    multum_role role;
} roles[] = {{"a.png", PHOTO, ROLE(COLOR)},
             {"a.png", GREY, ROLE(COLOR)},
             {"a.png", SKY, ROLE(COLOR)},
             {"a.png", ORM, ROLE(COLOR)},
             {"a.png", NORMALS, ROLE(NORMAL)},
             {"a.png", LEAVES, ROLE(CUTOUT)},
             {"a.png", WIRES, ROLE(CUTOUT)},
             {"a.png", SPRITES, ROLE(COLOR)},
             {"thorn.png", SPRITES, ROLE(CUTOUT)},
             {"grass_tileset.png", LEAVES, ROLE(COLOR)},
             {"a.png", SMOKE, ROLE(COLOR)},
             {"a.png", ICON, ROLE(COLOR)},
             {"a.png", PORTRAIT, ROLE(COLOR)},
             {"leaf.png", ICON, ROLE(CUTOUT)},
             {"leaf.png", SMOKE, ROLE(COLOR)},
             {"leaf.png", PHOTO, ROLE(COLOR)},
             {"leaf_decal.png", LEAVES, ROLE(COLOR)},
             {"fence_baseColor.png", WIRES, ROLE(CUTOUT)},
             {"lavender_albedo.png", NORMALS, ROLE(COLOR)},
             {"brick_nor_gl_1k.png", XY_NORMALS, ROLE(NORMAL)},
             {"T_BRICK_N.PNG", XY_NORMALS, ROLE(NORMAL)},
             {"Brick NormalMap (2).png", XY_NORMALS, ROLE(NORMAL)},
             {"brick_bump.png", NORMALS, ROLE(NORMAL)},
             {"brick_bump.png", GREY, ROLE(DATA)},
             {"head_normal.png", OBJECT_NORMALS, ROLE(NORMAL)},
             {"button_normal.png", PHOTO, ROLE(COLOR)},
             {"button_normal.png", GREY, ROLE(COLOR)},
             {"button_normal.png", ICON, ROLE(COLOR)},
             {"odd_nrm.png", PHOTO, ROLE(DATA)},
             {"odd_normal.png", PHOTO, ROLE(DATA)},
             {"abnormal.png", PHOTO, ROLE(COLOR)},
             {"normal_guy_diffuse.png", PHOTO, ROLE(COLOR)},
             {"normal/brick.png", PHOTO, ROLE(COLOR)},
             {"rough_stone.png", GREY, ROLE(COLOR)},
             {"manor.png", PHOTO, ROLE(COLOR)},
             {".png", PHOTO, ROLE(COLOR)},
             {"1k", PHOTO, ROLE(COLOR)},
             {"HeightMap.png", GREY, ROLE(DATA)},
             {"hull_arm_1k.png", PHOTO, ROLE(ORM)},
             {"hull_arm.png", ORM, ROLE(ORM)},
             {"grass_opacity.png", GREY, ROLE(DATA)},
             {"Rock_2K-JPG_Roughness.png", GREY, ROLE(ROUGHNESS)},
             {"ROCKROUGHNESS.png", GREY, ROLE(ROUGHNESS)},
             {"rock_rOuGhNeSs.1001.png", GREY, ROLE(ROUGHNESS)},
             {"rock_rough_4k.png", GREY, ROLE(ROUGHNESS)},
             {"stone_rough.png", PHOTO, ROLE(COLOR)},
             {"roughness/a.png", GREY, ROLE(COLOR)},
             {"car_metallicRoughness.png", ORM, ROLE(ORM)},
             {"car_Metallic_Roughness.png", ORM, ROLE(ORM)},
             {"car_OcclusionRoughnessMetallic.png", ORM, ROLE(ORM)},
             {"helmet_OcclusionRoughMetal.png", PHOTO, ROLE(ORM)},
             {"T_Brick_Roughness.png", ORM, ROLE(ORM)},
             {"T_Brick_Roughness.png", PHOTO, ROLE(DATA)},
             {"bark_roughness_stamp_1k.png", GREY, ROLE(ROUGHNESS)},
             {"bark_height_stamp_1k.png", GREY, ROLE(DATA)},
             {"height_chart.png", PHOTO, ROLE(COLOR)},
             {"rock_depth.png", GREY, ROLE(DATA)},
             {"ocean_depth.png", PHOTO, ROLE(COLOR)},
             {"car_ORM.png", PHOTO, ROLE(ORM)},
             {"hull_arm_1k.png", ORM, ROLE(ORM)},
             {"robot_arm.png", PHOTO, ROLE(COLOR)},
             {"storm.png", ORM, ROLE(COLOR)},
             {"gr\xC3\xBCn.png", PHOTO, ROLE(COLOR)},
             {"door_roughness_v2_FINAL.png", GREY, ROLE(ROUGHNESS)},
             {"Hero_Roughness_Utility - Raw.1001.png", GREY, ROLE(ROUGHNESS)},
             {"Hero_Metallic_Non-Color.png", GREY, ROLE(DATA)},
             {"Oak_COL_2K_METALNESS.png", PHOTO, ROLE(COLOR)},
             {"Oak_GLOSS_2K_SPECULAR.png", GREY, ROLE(ROUGHNESS)},
             {"Oak_2K_METALNESS.png", GREY, ROLE(DATA)},
             {"gate_metal_1k.png", GREY, ROLE(DATA)},
             {"rusty_metal_1k.png", PHOTO, ROLE(COLOR)},
             {"scrap_metal.png", GREY, ROLE(COLOR)},
             {"T_Wall_01_R.png", GREY, ROLE(ROUGHNESS)},
             {"T_Wall_01_M.png", ORM, ROLE(DATA)},
             {"T_Wall_ORDp.png", ORM, ROLE(ORM)},
             {"T_Icon_M.png", GREY, ROLE(COLOR)},
             {"arm_R.png", GREY, ROLE(COLOR)},
             {"rock_AO.png", GREY, ROLE(DATA)}};

TEST(names_and_texels_give_the_role) {
    for (size_t i = 0; i < COUNT(roles); i++) {
        const multum_bake_report report =
            report_on(roles[i].kind, roles[i].name, SIDE, (multum_bake_options){0});
        if (report.role != roles[i].role || !report.role_reason)
            fail_msg("%s with content %d got role %d (%s)", roles[i].name, roles[i].kind,
                     report.role, report.role_reason);
    }
}

TEST(names_and_texels_give_the_details) {
    const multum_bake_options none = {0};
    assert_int_equal(report_on(GREY, "a_Smoothness.png", SIDE, none).channels[1],
                     MULTUM_MEANING_GLOSS);
    assert_int_equal(
        report_on(GREY, "a_gloss.png", SIDE, (multum_bake_options){ROLE(ROUGHNESS)}).channels[0],
        MULTUM_MEANING_GLOSS);
    assert_int_equal(report_on(ORM, "a_RMA.png", SIDE, none).channels[0], MULTUM_MEANING_ROUGHNESS);
    assert_int_equal(report_on(SMOKE, "a_MetallicSmoothness.png", SIDE, none).channels[3],
                     MULTUM_MEANING_GLOSS);
    assert_true(report_on(XY_NORMALS, "a_n.png", SIDE, none).z_rebuilt);
    assert_false(report_on(NORMALS, "a_n.png", SIDE, none).z_rebuilt);
    assert_true(report_on(OBJECT_NORMALS, "a_n.png", SIDE, none).object_space);
    assert_false(report_on(STEEP_NORMALS, "a_n.png", SIDE, none).object_space);
}

TEST(other_options_count_as_evidence) {
    assert_int_equal(report_on(SMOKE, "a.png", SIDE, (multum_bake_options){.cutoff = 0.3F}).role,
                     ROLE(CUTOUT));
    assert_int_equal(
        report_on(LEAVES, "leaf.png", SIDE, (multum_bake_options){.premultiply = true}).role,
        ROLE(COLOR));
    assert_int_equal(
        report_on(LEAVES, "leaf.png", SIDE, (multum_bake_options){.alpha = MULTUM_ALPHA_DATA}).role,
        ROLE(COLOR));
    assert_int_equal(
        report_on(NORMALS, "a_n.png", SIDE, (multum_bake_options){.format = MULTUM_FORMAT_R8}).role,
        ROLE(DATA));
    assert_int_equal(
        report_on(GREY, "a_opacity.png", SIDE, (multum_bake_options){.cutoff = 0.5F}).channels[0],
        MULTUM_MEANING_COVERAGE);
    assert_int_equal(
        report_on(WIRES, "a.png", SIDE, (multum_bake_options){ROLE(CUTOUT)}).channels[0],
        MULTUM_MEANING_AUTO);
    const multum_bake_options bc4 = {.format = MULTUM_FORMAT_BC4};
    assert_int_equal(report_on(GREY, "noise.png", SIDE, bc4).role, ROLE(DATA));
    assert_int_equal(report_on(GREY, "a_albedo.png", SIDE, bc4).role, ROLE(COLOR));
    const multum_bake_options paired = {
        .normal.image = {(uint8_t[]){128, 128, 255}, 0, 1, 1, MULTUM_FORMAT_RGB8}};
    assert_true(report_on(GREY, "a.png", SIDE, paired).widened);
    assert_false(report_on(GREY, "a_albedo.png", SIDE, paired).widened);
}

TEST(only_an_axis_that_clearly_tiles_repeats) {
    static const struct {
        content kind;
        uint32_t side;
        bool u, v;
    } cases[] = {{PHOTO, SIDE, true, true},  {NORMALS, SIDE, true, true},
                 {PHOTO, 108, false, false}, {ICON, SIDE, false, false},
                 {SKY, SIDE, true, false},   {OBJECT_NORMALS, SIDE, true, false}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const multum_bake_report report = report_on(cases[i].kind, "a.png", cases[i].side,
                                                    (multum_bake_options){.detect_wrap = true});
        assert_int_equal(report.wrap_u, cases[i].u ? MULTUM_WRAP_REPEAT : MULTUM_WRAP_CLAMP);
        assert_int_equal(report.wrap_v, cases[i].v ? MULTUM_WRAP_REPEAT : MULTUM_WRAP_CLAMP);
    }
    assert_int_equal(report_on(PHOTO, "a.png", SIDE, (multum_bake_options){0}).wrap_u,
                     MULTUM_WRAP_CLAMP);
}

RUN_TESTS(T(names_and_texels_give_the_role), T(names_and_texels_give_the_details),
          T(other_options_count_as_evidence), T(only_an_axis_that_clearly_tiles_repeats))
