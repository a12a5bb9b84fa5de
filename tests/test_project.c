/* Projects and batches as their callbacks see them: progress, cancels, and files that change while
 * they are baked. */
#include "support.h"

#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[] = "/tmp/multum-project-XXXXXX";

static int enter_scratch(void **state) {
    (void)state;
    return !mkdtemp(folder) || chdir(folder) != 0 || mkdir("art", 0777) != 0;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

static int remove_tree(const char *path) {
    return nftw(path, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static int leave_scratch(void **state) {
    (void)state;
    return remove_tree(folder);
}

static void paint(const char *path, uint64_t picture, uint32_t side) {
    seed(picture);
    multum_texture texture = noise(MULTUM_FORMAT_RGBA8, side, side, true);
    assert_done(multum_write_file(&context, &texture, path, NULL));
    multum_texture_free(&texture);
}

static void assert_same_file(const char *a, const char *b) {
    multum_texture textures[2];
    assert_done(multum_read(&context, &(multum_source){.path = a}, &textures[0]));
    assert_done(multum_read(&context, &(multum_source){.path = b}, &textures[1]));
    assert_same_texture(&textures[0], &textures[1]);
    multum_texture_free(&textures[0]);
    multum_texture_free(&textures[1]);
}

static const char *const art[] = {"art"};

typedef struct meddler {
    int reports, first, last; /* the source is another picture from report `first` to `last` */
} meddler;

static bool meddle(void *user, const char *stage, float fraction) {
    (void)stage;
    (void)fraction;
    meddler *m = user;
    if (m->reports == m->first)
        paint("art/a.png", 2, 16);
    if (m->reports == m->last)
        paint("art/a.png", 1, 16);
    m->reports++;
    return true;
}

TEST(a_source_that_changes_during_a_bake_and_changes_back_is_baked_again) {
    multum_project project = {.inputs = art, .input_count = 1, .output = "right"};
    meddler counter = {.first = -1, .last = -1};
    multum_context watched = {.threads = 1, .progress = {meddle, &counter}};
    paint("art/a.png", 1, 16);
    assert_int_equal(multum_bake_project(&watched, &project), MULTUM_OK);
    project.output = "out";
    for (int first = 0; first < counter.reports; first++) {
        for (int last = first + 1; last <= counter.reports; last += 2) {
            watched.progress.user = &(meddler){.first = first, .last = last};
            assert_int_equal(multum_bake_project(&watched, &project), MULTUM_OK);
            paint("art/a.png", 1, 16);
            assert_done(multum_bake_project(&context, &project));
            assert_same_file("out/a.ktx2", "right/a.ktx2");
            remove_tree("out");
        }
    }
}

static bool cancel_in(void *user, const char *stage, float fraction) {
    (void)fraction;
    return strcmp(stage, user) != 0;
}

TEST(a_project_can_be_cancelled_in_each_of_its_stages) {
    const multum_project project = {.inputs = art, .input_count = 1, .output = "cancelled"};
    static char stages[][8] = {"plan", "check", "bake"};
    paint("art/a.png", 1, 16);
    for (size_t i = 0; i < COUNT(stages); i++) {
        multum_context watched = {.progress = {cancel_in, stages[i]}};
        assert_int_equal(multum_bake_project(&watched, &project), MULTUM_ERROR_CANCELLED);
        assert_int_not_equal(access("cancelled/a.ktx2", F_OK), 0);
    }
}

typedef struct watcher {
    float reached;
    int rises;
} watcher;

static bool watch(void *user, const char *stage, float fraction) {
    watcher *w = user;
    if (strcmp(stage, "bake") != 0)
        return true;
    assert_true(fraction >= w->reached);
    /* Each file is half of the batch, and is not done before it is written. */
    assert_true(fraction < 0.5F || access("batch/a.ktx2", F_OK) == 0);
    assert_true(fraction < 1 || access("batch/b.ktx2", F_OK) == 0);
    w->rises += fraction > w->reached;
    w->reached = fraction;
    return true;
}

TEST(a_batch_counts_every_stage_of_its_files) {
    static const char *const inputs[] = {"a.png", "b.png"};
    const multum_batch batch = {.inputs = inputs, .input_count = 2, .output = "batch"};
    const multum_bake_options jobs[] = {
        {.role = MULTUM_ROLE_CUTOUT, .target = MULTUM_TARGET_MOBILE},
        {.atlas = {.columns = 3, .rows = 3}, .target = MULTUM_TARGET_DESKTOP},
        {.role = MULTUM_ROLE_ORM, .normal.source.path = "a.png"}};
    paint("a.png", 1, 96);
    paint("b.png", 2, 96);
    for (size_t i = 0; i < COUNT(jobs); i++) {
        watcher w = {0};
        multum_context watched = {.threads = 1, .progress = {watch, &w}};
        assert_int_equal(multum_bake_batch(&watched, &batch, &jobs[i]), MULTUM_OK);
        assert_true(w.reached == 1 && w.rises >= 8);
        remove_tree("batch");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        T(a_source_that_changes_during_a_bake_and_changes_back_is_baked_again),
        T(a_project_can_be_cancelled_in_each_of_its_stages),
        T(a_batch_counts_every_stage_of_its_files)};
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch) != 0;
}
