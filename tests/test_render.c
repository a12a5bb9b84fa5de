/* Scenes, shading, the reference, views and motion. */
#include "support.h"

static multum_scene scene_of_texels(const void *texels, uint32_t width, uint32_t height,
                                    multum_scene_options options) {
    multum_texture baked = bake(texels, MULTUM_FORMAT_RGBA8, width, height,
                                (multum_bake_options){.filter = MULTUM_FILTER_BOX});
    const multum_scene scene = scene_of(&baked, options);
    multum_texture_free(&baked);
    return scene;
}

static multum_texture render(const multum_scene *scene, multum_render_options options,
                             multum_render_report *report) {
    multum_texture picture;
    assert_done(multum_render(&context, scene, &options, &picture, report));
    return picture;
}

static const uint8_t checks[4][4] = {
    {0, 0, 0, 255}, {255, 255, 255, 255}, {255, 255, 255, 255}, {0, 0, 0, 255}};
static const multum_camera looking_down = {.has_pitch = true, .pitch = 70};

TEST(one_texel_checks_far_away_are_an_even_grey) {
    multum_scene scene =
        scene_of_texels(checks, 2, 2, (multum_scene_options){.tiling = 777, .ripmaps = true});
    for (multum_render_sampler sampler = MULTUM_RENDER_OWN; sampler <= MULTUM_RENDER_REFERENCE;
         sampler++) {
        multum_texture picture =
            render(&scene, (multum_render_options){48, 32, sampler, .camera = looking_down}, NULL);
        double worst = 0;
        for (uint32_t i = 0; i < 48 * 32; i++)
            worst = fmax(worst, fabs(sample_at(&picture, 0, i, 0, 1) - 188));
        const bool aliases = sampler == MULTUM_RENDER_NEAREST || sampler == MULTUM_RENDER_BILINEAR;
        assert_true(aliases ? worst > 50 : worst <= 2);
        multum_texture_free(&picture);
    }
    multum_scene_free(&scene);
}

/* Wires one texel wide in eight: their mean alpha fails the test, but they cover an eighth. */
TEST(the_reference_averages_after_the_alpha_test) {
    uint8_t wires[8][4] = {{0, 0, 0, 255}};
    multum_scene scene =
        scene_of_texels(wires, 8, 1, (multum_scene_options){.tiling = 300, .cutoff = 0.5F});
    multum_texture erased =
        render(&scene, (multum_render_options){16, 16, .camera = looking_down}, NULL);
    multum_texture truth = render(
        &scene, (multum_render_options){16, 16, MULTUM_RENDER_REFERENCE, .camera = looking_down},
        NULL);
    assert_near(srgb_to_linear(mean_of(&erased, 0, 2) / 255), 0.55, 0.005);
    assert_near(srgb_to_linear(mean_of(&truth, 0, 2) / 255), 0.55 * 7 / 8, 0.005);
    multum_texture_free(&erased);
    multum_texture_free(&truth);
    multum_scene_free(&scene);
}

TEST(a_translucent_picture_is_blended_whether_or_not_it_is_premultiplied) {
    for (int premultiply = 0; premultiply < 2; premultiply++) {
        multum_texture baked = bake((uint8_t[]){255, 0, 0, 102}, MULTUM_FORMAT_RGBA8, 1, 1,
                                    (multum_bake_options){.premultiply = premultiply});
        multum_scene scene = scene_of(&baked, (multum_scene_options){0});
        multum_texture picture =
            render(&scene, (multum_render_options){4, 4, .camera = looking_down}, NULL);
        assert_near(mean_of(&picture, 0, 0), 255 * linear_to_srgb(0.4 + 0.6 * 0.32), 1);
        assert_near(mean_of(&picture, 0, 2), 255 * linear_to_srgb(0.6 * 0.55), 1);
        multum_texture_free(&picture);
        multum_texture_free(&baked);
        multum_scene_free(&scene);
    }
}

TEST(a_probe_looking_straight_down_reports_the_true_footprint) {
    multum_texture source = noise(MULTUM_FORMAT_RGBA8, 256, 256, false),
                   baked = bake_texture(&source, (multum_bake_options){0});
    multum_scene scene = scene_of(&baked, (multum_scene_options){.opacity = MULTUM_OPACITY_OPAQUE});
    multum_render_report report;
    /* The view is 4 units, or 512 texels, high. */
    multum_render_options options = {50,
                                     50,
                                     .camera = {2, .has_pitch = true, .pitch = 90, .fov = 90},
                                     .view = MULTUM_VIEW_LOD,
                                     .strength = 1,
                                     .probe = true,
                                     7,
                                     30};
    multum_texture picture = render(&scene, options, &report);
    assert_true(report.probe_hit && report.probe.probes == 1);
    assert_near(report.probe.long_axis, 10.24, 0.01);
    assert_near(report.probe.lod, log2(10.24), 0.01);
    assert_near(report.probe_uv[0], 0.5 + (7.5 - 25) / 25, 1e-4);
    assert_true(mean_of(&picture, 0, 1) > 200 &&
                mean_of(&picture, 0, 0) < 70); /* level 3 is green */
    multum_texture_free(&picture);
    options.camera = (multum_camera){0};
    options.probe_y = 0;
    picture = render(&scene, options, &report);
    assert_false(report.probe_hit);
    multum_texture_free(&picture);
    multum_texture_free(&source);
    multum_texture_free(&baked);
    multum_scene_free(&scene);
}

static double brightness_with_normal(const uint8_t normal[2], float roughness) {
    multum_texture map = bake(normal, MULTUM_FORMAT_RG8, 1, 1, (multum_bake_options){0});
    multum_scene scene = scene_of_texels(checks[1], 1, 1, (multum_scene_options){0});
    multum_material material = {{0.2F, 0.2F, 0.2F, 1}, roughness, .lit = true};
    multum_sampled *sampled;
    assert_done(multum_sampled_create(&context, &map, NULL, &sampled));
    material.normal_map.texture = sampled;
    multum_mesh mesh = scene.meshes[0];
    mesh.material = &material;
    /* The sun is 22 degrees up and 12 to the right, and this view is of its mirror image. */
    const multum_render_options options = {2, 2,
                                           .camera = {.has_pitch = true, .pitch = 22, .fov = 1}};
    multum_texture picture = render(&(multum_scene){MULTUM_SCENE_FLOOR, &mesh, 1}, options, NULL);
    const double light = srgb_to_linear(mean_of(&picture, 0, 0) / 255);
    multum_texture_free(&picture);
    multum_texture_free(&map);
    multum_sampled_free(sampled);
    multum_scene_free(&scene);
    return light;
}

TEST(ggx_follows_its_formula_and_normal_maps_have_green_up) {
    const double up = 22 * M_PI / 180, turn = 12 * M_PI / 180, cosine = sin(up);
    const double half[3] = {sin(turn) * cos(up), 2 * cosine, (1 - cos(turn)) * cos(up)},
                 length = sqrt(half[0] * half[0] + half[1] * half[1] + half[2] * half[2]);
    const double alpha2 = pow(0.8, 4),
                 d = alpha2 / (M_PI * pow(pow(half[1] / length, 2) * (alpha2 - 1) + 1, 2));
    const double visibility = 0.25 / (cosine * sqrt(cosine * cosine * (1 - alpha2) + alpha2)),
                 fresnel = 0.04 + 0.96 * pow(1 - length / 2, 5);
    const double flat = brightness_with_normal((uint8_t[]){128, 128}, 0.8F);
    assert_near(flat,
                (0.2 * (1 - fresnel) / M_PI + fresnel * d * visibility) * cosine * 2.6 + 0.2 * 0.33,
                0.01);
    /* The top of the picture, and its right, are towards the sun. */
    assert_true(brightness_with_normal((uint8_t[]){128, 160}, 1) >
                1.3 * brightness_with_normal((uint8_t[]){128, 96}, 1));
    assert_true(brightness_with_normal((uint8_t[]){200, 128}, 1) >
                1.1 * brightness_with_normal((uint8_t[]){56, 128}, 1));
}

static bool count_frame(void *user, uint32_t index, const multum_texture *picture) {
    assert_true(index == (*(uint32_t *)user)++ && picture->width == 96);
    return index < 20;
}

TEST(taa_calms_shimmer_but_less_than_mips_do) {
    seed(1);
    multum_texture source = noise(MULTUM_FORMAT_RGBA8, 64, 64, false);
    multum_scene scene = scene_of_texels(source.levels[0].data, 64, 64,
                                         (multum_scene_options){.opacity = MULTUM_OPACITY_OPAQUE});
    multum_render_report reports[3];
    for (int i = 0; i < 3; i++) {
        uint32_t seen = 0;
        const multum_render_options options = {
            96, 54, i < 2 ? MULTUM_RENDER_BILINEAR : MULTUM_RENDER_ANISO};
        assert_done(multum_render_motion(
            &context, &scene, &options,
            &(multum_motion){4, .taa = i == 1, .frame = count_frame, .user = &seen}, &reports[i]));
        assert_int_equal(seen, 4);
    }
    assert_true(reports[1].flicker < reports[0].flicker / 3 &&
                reports[1].score.psnr > reports[0].score.psnr + 3);
    assert_true(reports[2].flicker < reports[0].flicker / 3 &&
                reports[2].score.psnr > reports[1].score.psnr);
    multum_texture_free(&source);
    multum_scene_free(&scene);
}

/* Without reprojection, history from 3 pixels away would smear these checks. */
TEST(taa_follows_a_fast_camera) {
    multum_scene scene = scene_of_texels(checks, 2, 2, (multum_scene_options){.tiling = 6});
    multum_render_report report;
    assert_done(multum_render_motion(&context, &scene,
                                     &(multum_render_options){64, 64, .camera = looking_down},
                                     &(multum_motion){1, 0.05F, true}, &report));
    assert_true(report.score.psnr > 32);
    multum_scene_free(&scene);
}

/* An upright square that faces along z, centred on the z axis. */
static multum_mesh square(float half_side, float z, const multum_material *material,
                          multum_vertex vertices[4]) {
    static const uint32_t indices[] = {0, 1, 2, 2, 1, 3};
    for (int i = 0; i < 4; i++) {
        const float u = i % 2 ? 1 : 0;
        const float v = i / 2 ? 1 : 0;
        vertices[i] =
            (multum_vertex){.uv = {u, v},
                            .color = {1, 1, 1, 1},
                            .position = {(2 * u - 1) * half_side, (2 * v - 1) * half_side, z}};
    }
    return (multum_mesh){.vertices = vertices,
                         .vertex_count = 4,
                         .indices = indices,
                         .triangle_count = 2,
                         .material = material};
}

static const multum_camera looking_along_z = {.yaw = -30, .has_pitch = true};

TEST(blended_meshes_are_drawn_from_far_to_near_in_any_order) {
    const multum_material red = {.color = {1, 0, 0, 0.5F}, .opacity = MULTUM_OPACITY_BLEND};
    const multum_material green = {.color = {0, 1, 0, 0.5F}, .opacity = MULTUM_OPACITY_BLEND};
    for (int near = 0; near < 2; near++) {
        multum_vertex vertices[2][4];
        multum_mesh meshes[2];
        meshes[near] = square(1, 0.5F, &red, vertices[0]);
        meshes[1 - near] = square(1, -0.5F, &green, vertices[1]);
        const multum_scene scene = {.kind = MULTUM_SCENE_MODEL, .meshes = meshes, .mesh_count = 2};
        multum_texture picture = render(
            &scene, (multum_render_options){.width = 16, .height = 16, .camera = looking_along_z},
            NULL);
        /* Half of the near square, a quarter of the far one, and a quarter of the sky. */
        assert_near(srgb_to_linear(sample_at(&picture, 0, 8, 8, 0) / 255), 0.5 + 0.32 / 4, 0.01);
        assert_near(srgb_to_linear(sample_at(&picture, 0, 8, 8, 1) / 255), 0.25 + 0.42 / 4, 0.01);
        multum_texture_free(&picture);
    }
}

/* As the camera orbits, a white square uncovers the checks behind it. White is among their colours,
 * so only its depth tells its history from theirs. */
TEST(taa_leaves_no_ghost_of_what_has_moved_away) {
    multum_scene checked = scene_of_texels(checks, 2, 2, (multum_scene_options){0});
    multum_material wall = {.color = {1, 1, 1, 1},
                            .color_map = checked.meshes->material->color_map};
    wall.color_map.sampler.wrap[0] = MULTUM_WRAP_REPEAT;
    wall.color_map.sampler.wrap[1] = MULTUM_WRAP_REPEAT;
    const multum_material white = {.color = {1, 1, 1, 1}};
    multum_vertex vertices[2][4];
    const multum_mesh meshes[2] = {square(1, -0.7F, &wall, vertices[0]),
                                   square(0.25F, 0.7F, &white, vertices[1])};
    for (int i = 0; i < 4; i++) {
        vertices[0][i].uv[0] *= 6;
        vertices[0][i].uv[1] *= 6;
    }
    const multum_scene scene = {.kind = MULTUM_SCENE_MODEL, .meshes = meshes, .mesh_count = 2};
    const multum_render_options options = {.width = 64, .height = 64, .camera = looking_along_z};
    multum_render_report report;
    assert_done(multum_render_motion(&context, &scene, &options,
                                     &(multum_motion){.frames = 1, .speed = 4, .taa = true},
                                     &report));
    assert_true(report.score.psnr > 33.3); /* 32 without the depth test or the clamp */
    multum_scene_free(&checked);
}

TEST(a_scene_and_its_pictures_survive_any_failed_allocation) {
    multum_texture source = noise(MULTUM_FORMAT_RGBA8, 4, 4, true), picture = {0};
    char path[TEMPORARY_PATH_SIZE];
    write_temporary(&source, path);
    int failures = 0;
    for (multum_status status = MULTUM_ERROR_MEMORY; status; failures++) {
        ledger l = {.calls_until_failure = failures};
        multum_context watched = {.allocator = ledger_allocator(&l), .threads = 1};
        multum_scene scene;
        status = multum_scene_load(
            &watched, path, &(multum_scene_options){.ripmaps = true, .normal_map = path}, &scene);
        if (!status)
            status = multum_render(
                &watched, &scene,
                &(multum_render_options){2, 2, .camera = looking_down, .view = MULTUM_VIEW_ERROR},
                &picture, NULL);
        multum_texture_free(&picture);
        multum_scene_free(&scene);
        assert_true((status == MULTUM_OK || status == MULTUM_ERROR_MEMORY) && l.held == 0);
    }
    assert_true(failures > 20);
    remove(path);
    multum_texture_free(&source);
}

RUN_TESTS(T(one_texel_checks_far_away_are_an_even_grey),
          T(the_reference_averages_after_the_alpha_test),
          T(a_translucent_picture_is_blended_whether_or_not_it_is_premultiplied),
          T(a_probe_looking_straight_down_reports_the_true_footprint),
          T(ggx_follows_its_formula_and_normal_maps_have_green_up),
          T(taa_calms_shimmer_but_less_than_mips_do), T(taa_follows_a_fast_camera),
          T(blended_meshes_are_drawn_from_far_to_near_in_any_order),
          T(taa_leaves_no_ghost_of_what_has_moved_away),
          T(a_scene_and_its_pictures_survive_any_failed_allocation))
