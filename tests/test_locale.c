/* A host program whose locale has a comma for decimals, and in which "I" is not the capital of "i",
 * as a Turkish one. */
#include "support.h"

#include <ctype.h>
#include <ftw.h>
#include <locale.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[] = "/tmp/multum-test-XXXXXX";

static void save(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

/* Made here, since few machines have such a locale installed. */
static int enter_locale(void **state) {
    (void)state;
    assert_true(mkdtemp(folder) && chdir(folder) == 0);
    save("ascii", "<code_set_name> ANSI_X3.4-1968\nCHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n");
    save("rules",
         "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n"
         "LC_CTYPE\ntoupper (<U0061>,<U0041>)\ntolower (<U0041>,<U0061>)\nEND LC_CTYPE\n");
    char *words[] = {"localedef", "-c",      "--quiet", "-f", "./ascii",
                     "-i",        "./rules", "./comma", NULL};
    pid_t child;
    assert_int_equal(posix_spawnp(&child, words[0], NULL, NULL, words, environ), 0);
    waitpid(child, NULL, 0);
    setenv("LOCPATH", folder, 1);
    assert_non_null(setlocale(LC_NUMERIC, "comma"));
    assert_non_null(setlocale(LC_CTYPE, "comma"));
    assert_int_equal(tolower('I'), 'I');
    assert_string_equal(localeconv()->decimal_point, ",");
    return 0;
}

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

static int leave_locale(void **state) {
    (void)state;
    setlocale(LC_ALL, "C");
    return nftw(folder, remove_file, 4, FTW_DEPTH);
}

TEST(options_take_a_point) {
    multum_bake_options options = {0};
    assert_done(multum_set_option(&context, &options, "--cutoff", "0.25"));
    assert_true(options.cutoff == 0.25F);
    assert_refused(multum_set_option(&context, &options, "cutoff", "0,25"), MULTUM_ERROR_ARGUMENT,
                   "from 0.001 to 1");
}

static void keep_job(void *user, const char *line) {
    snprintf(user, MULTUM_ERROR_SIZE, "%s", line);
}

static void assert_manifest_has(const char *words) {
    char text[1024];
    FILE *manifest = fopen("out/" MULTUM_MANIFEST, "r");
    assert_non_null(manifest);
    text[fread(text, 1, sizeof text - 1, manifest)] = '\0';
    fclose(manifest);
    assert_non_null(strstr(text, words));
}

TEST(jobs_and_the_manifest_give_a_point) {
    multum_texture leaf = noise(MULTUM_FORMAT_RGBA8, 8, 8, true);
    assert_done(multum_write_file(&context, &leaf, "leaf.png", NULL));
    multum_texture_free(&leaf);
    save("leaf.gltf",
         "{\"asset\":{\"version\":\"2.0\"},\"images\":[{\"uri\":\"leaf.png\"}],"
         "\"textures\":[{\"source\":0}],\"materials\":[{\"alphaMode\":\"MASK\","
         "\"alphaCutoff\":0.25,\"pbrMetallicRoughness\":{\"baseColorTexture\":{\"index\":0}}}]}");
    char text[MULTUM_ERROR_SIZE] = "";
    const multum_project project = {(const char *[]){"leaf.gltf"}, 1, "out", .user = text};
    assert_done(multum_list_jobs(&context, &project, "multum", keep_job));
    assert_non_null(strstr(text, "--cutoff 0.25"));
    assert_done(multum_bake_project(&context, &project));
    assert_manifest_has("\"cutoff\": 0.25,");
}

typedef struct audit_text {
    char fix[MULTUM_ERROR_SIZE];
    multum_audit_report report;
} audit_text;

static void keep_text(void *user, const multum_audit_entry *entry) {
    audit_text *text = user;
    snprintf(text->fix, sizeof text->fix, "%s", entry->mend ? entry->mend : "");
    text->report = *entry->report;
}

TEST(the_audit_prints_numbers_with_a_point) {
    multum_texture fence = noise(MULTUM_FORMAT_RGBA8, 64, 64, true);
    assert_done(multum_write_file(&context, &fence, "fence.png", NULL));
    multum_texture_free(&fence);
    const multum_bake_options careless = {.role = MULTUM_ROLE_DATA, .levels = 2};
    assert_done(multum_bake_file(&context, "fence.png", "fence.ktx2", &careless, NULL));
    audit_text text = {0};
    const multum_audit_job job = {
        .source = "fence.png", .baked = "fence.ktx2", .finished = keep_text, .user = &text};
    const multum_audit_options options = {.meant = {.role = MULTUM_ROLE_CUTOUT, .cutoff = 0.75F}};
    assert_done(multum_audit(&context, &job, &options));
    assert_non_null(strstr(text.fix, "--cutoff 0.75"));

    /* Each finding reads as it does in the C locale, and some finding has decimals. */
    const multum_audit_report localised = text.report;
    setlocale(LC_NUMERIC, "C");
    const multum_status status = multum_audit(&context, &job, &options);
    assert_non_null(setlocale(LC_NUMERIC, "comma"));
    assert_done(status);
    assert_int_equal(localised.finding_count, text.report.finding_count);
    bool has_decimals = false;
    for (uint32_t i = 0; i < localised.finding_count; i++) {
        assert_string_equal(localised.findings[i].seen, text.report.findings[i].seen);
        has_decimals |= localised.findings[i].fault == MULTUM_FAULT_COVERAGE;
    }
    assert_true(has_decimals);
}

TEST(a_radiance_header_has_a_point) {
    save("dim.hdr", "#?RADIANCE\nEXPOSURE=0.5\n\n-Y 1 +X 1\n\x08\x08\x08\x88");
    multum_texture dim;
    assert_done(multum_read(&context, &(multum_source){.path = "dim.hdr"}, &dim));
    assert_true(sample_at(&dim, 0, 0, 0, 0) == 16);
    multum_texture_free(&dim);
}

TEST(names_keys_and_globs_match_in_any_case) {
    multum_texture wall = noise(MULTUM_FORMAT_RGBA8, 8, 8, false);
    assert_done(multum_write_file(&context, &wall, "WALL_HEIGHT.PNG", NULL));
    multum_texture_free(&wall);
    save("case.ini", "[*_height.png]\nFILTER = MITCHELL\n");
    const multum_project project = {(const char *[]){"WALL_HEIGHT.PNG"}, 1, "out",
                                    .config = "case.ini"};
    assert_done(multum_bake_project(&context, &project));
    assert_manifest_has("\"role\": \"data\"");
    assert_manifest_has("\"filter\": \"mitchell\"");
}

static multum_texture render_sheet(const multum_scene *scene) {
    const multum_render_options options = {.width = 96, .height = 16, .view = MULTUM_VIEW_SHEET};
    multum_texture sheet;
    assert_done(multum_render(&context, scene, &options, &sheet, NULL));
    return sheet;
}

/* The first label starts "nearest  12.3 dB". The time that follows differs from run to run. */
TEST(a_sheets_labels_are_the_same_as_in_the_c_locale) {
    enum { COLUMNS = 80, ROWS = 15 };
    multum_texture floor = noise(MULTUM_FORMAT_RGBA8, 4, 4, false);
    multum_scene scene = scene_of(&floor, (multum_scene_options){.ripmaps = true});
    multum_texture with_comma = render_sheet(&scene);
    assert_non_null(setlocale(LC_NUMERIC, "C"));
    multum_texture with_point = render_sheet(&scene);
    assert_non_null(setlocale(LC_NUMERIC, "comma"));
    for (uint32_t y = 0; y < ROWS; y++)
        for (uint32_t x = 0; x < COLUMNS; x++)
            assert_true(sample_at(&with_comma, 0, x, y, 0) == sample_at(&with_point, 0, x, y, 0));
    multum_texture_free(&with_point);
    multum_texture_free(&with_comma);
    multum_scene_free(&scene);
    multum_texture_free(&floor);
}

int main(void) {
    const struct CMUnitTest tests[] = {T(options_take_a_point),
                                       T(jobs_and_the_manifest_give_a_point),
                                       T(the_audit_prints_numbers_with_a_point),
                                       T(a_radiance_header_has_a_point),
                                       T(a_sheets_labels_are_the_same_as_in_the_c_locale),
                                       T(names_keys_and_globs_match_in_any_case)};
    return cmocka_run_group_tests(tests, enter_locale, leave_locale) != 0;
}
