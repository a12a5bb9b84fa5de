/* Whole jobs, with each allocation failing in turn, and cancelled at each report of progress. */
#include "support.h"

#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

static multum_texture source;
static multum_buffer file;

static multum_status bake_as(multum_context *c, multum_bake_options options) {
    const multum_image image = image_of(&source);
    multum_texture texture;
    const multum_status status = multum_bake(c, &image, &options, &texture, NULL);
    assert_true(!status == (texture.memory != NULL));
    multum_texture_free(&texture);
    return status;
}

static multum_status bake_a_cutout_for_mobile(multum_context *c) {
    return bake_as(c, (multum_bake_options){MULTUM_ROLE_CUTOUT, .levels = 2,
                                            .target = MULTUM_TARGET_MOBILE,
                                            .astc_blocks = MULTUM_ASTC_BIT(MULTUM_FORMAT_ASTC_4X4),
                                            .effort = MULTUM_EFFORT_FAST});
}

static multum_status bake_a_cutout_for_the_desktop(multum_context *c) {
    return bake_as(c, (multum_bake_options){MULTUM_ROLE_CUTOUT, .target = MULTUM_TARGET_DESKTOP,
                                            .resize = true});
}

static multum_status read_and_sample(multum_context *c) {
    multum_texture texture;
    multum_sampled *sampled = NULL;
    multum_status status = multum_read(c, &(multum_source){NULL, file.data, file.size}, &texture);
    if (!status)
        status =
            multum_sampled_create(c, &texture, &(multum_sampled_options){.ripmap = true}, &sampled);
    multum_sampled_free(sampled);
    multum_texture_free(&texture);
    return status;
}

static multum_status stream(multum_context *c) {
    multum_streamer *streamer = NULL;
    const multum_sampled *texture;
    multum_status status = multum_streamer_create(c, 1 << 20, &streamer);
    if (!status)
        status = multum_streamer_open(c, streamer, &(multum_source){NULL, file.data, file.size},
                                      &texture);
    if (!status) {
        multum_sample(texture, NULL, &(multum_lookup){0}, (float[4]){0});
        status = multum_streamer_update(c, streamer, NULL);
        assert_true(status || multum_resident_level(texture) == 0);
    }
    multum_streamer_free(streamer);
    return status;
}

static int check_whole(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status;
    (void)place;
    multum_texture texture = {0};
    assert_null(strstr(path, ".tmp"));
    if (kind == FTW_F && strstr(path, ".ktx2"))
        assert_done(multum_read(&context, &(multum_source){path}, &texture));
    multum_texture_free(&texture);
    return remove(path);
}

static multum_status bake_a_project(multum_context *c) {
    const multum_project project = {(const char *[]){"in"},           1, "out",
                                    &(multum_setting){"levels", "2"}, 1, .depfile = "out/d"};
    const multum_status status = multum_bake_project(c, &project);
    assert_true(status || (access("out/a_roughness.ktx2", F_OK) == 0 &&
                           access("out/" MULTUM_MANIFEST, F_OK) == 0));
    nftw("out", check_whole, 4, FTW_DEPTH);
    return status;
}

static void count_job(void *user, const char *line) {
    *(int *)user += line[0] != 0;
}

static multum_status list_a_projects_jobs(multum_context *c) {
    int count = 0;
    const multum_status status =
        multum_list_jobs(c, &(multum_project){(const char *[]){"in"}, 1, "o u t", .user = &count},
                         "multum", count_job);
    assert_true(status || count == 2);
    return status;
}

static multum_status (*const jobs[])(multum_context *) = {
    bake_a_cutout_for_mobile, bake_a_cutout_for_the_desktop, read_and_sample, stream,
    bake_a_project,           list_a_projects_jobs};

TEST(any_allocation_may_fail) {
    for (size_t k = 0; k < COUNT(jobs); k++) {
        for (int calls = 0;; calls++) {
            ledger l = {.calls_until_failure = calls};
            multum_context c = {.allocator = ledger_allocator(&l)};
            const multum_status status = jobs[k](&c);
            if (l.held || status != (l.calls_until_failure < 0 ? MULTUM_ERROR_MEMORY : MULTUM_OK))
                fail_msg("job %zu, allocation %d: %zu bytes held; %s", k, calls, l.held, c.error);
            if (!status) {
                assert_true(calls > 2);
                break;
            }
            assert_non_null(strstr(c.error, "out of memory"));
        }
    }
}

static bool count_down(void *user, const char *stage, float fraction) {
    (void)stage;
    (void)fraction;
    return (*(int *)user)-- != 0;
}

TEST(any_report_may_cancel) {
    for (size_t k = 0; k < COUNT(jobs); k++) {
        for (int reports = 0, left = -1; left < 0; reports += 1 + reports / 8) {
            left = reports;
            multum_context c = {.progress = {count_down, &left}, .threads = 1};
            const multum_status status = jobs[k](&c);
            assert_int_equal(status, left < 0 ? MULTUM_ERROR_CANCELLED : MULTUM_OK);
        }
    }
}

static void save(const char *path, const char *text) {
    FILE *stream = fopen(path, "w");
    assert_true(stream && fputs(text, stream) >= 0 && fclose(stream) == 0);
}

static int set_up(void **state) {
    static char folder[] = "/tmp/multum-test-XXXXXX";
    seed(1);
    source = noise(MULTUM_FORMAT_RGBA8, 70, 9, true);
    multum_texture baked =
                       bake_texture(&source, (multum_bake_options){.format = MULTUM_FORMAT_BC3}),
                   grey = noise(MULTUM_FORMAT_R8, 8, 8, false),
                   flat = bake((uint8_t[]){128, 128, 255, 255}, MULTUM_FORMAT_RGBA8, 1, 1,
                               (multum_bake_options){0});
    assert_true((*state = mkdtemp(folder)) && chdir(folder) == 0 && mkdir("in", 0700) == 0);
    assert_done(multum_write_memory(&context, &baked, &(multum_write_options){.zstd = 1}, &file));
    assert_done(multum_write_file(&context, &grey, "in/a_roughness.png", NULL));
    assert_done(multum_write_file(&context, &grey, "in/a_height.png", NULL));
    assert_done(multum_write_file(&context, &flat, "in/a_normal.png", NULL));
    save("in/multum.ini", "[*rough*]\nfilter = box\n");
    save("in/m.gltf",
         "{\"asset\":{\"version\":\"2.0\"},\"images\":[{\"uri\":\"a_normal.png\"}],\"textures\":[{"
         "\"source\":0}],\"materials\":[{\"normalTexture\":{\"index\":0}}]}");
    multum_texture_free(&baked);
    multum_texture_free(&grey);
    multum_texture_free(&flat);
    return 0;
}

static int tear_down(void **state) {
    multum_texture_free(&source);
    multum_buffer_free(&file);
    return nftw(*state, check_whole, 4, FTW_DEPTH);
}

int main(void) {
    const struct CMUnitTest tests[] = {T(any_allocation_may_fail), T(any_report_may_cancel)};
    return cmocka_run_group_tests(tests, set_up, tear_down) != 0;
}
