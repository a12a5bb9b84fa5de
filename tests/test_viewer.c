/* The viewer from C. tests/command/view.test.mjs looks at what its pages draw. */
#include "support.h"

#include <sys/stat.h>
#include <unistd.h>

TEST(textures_in_memory_make_a_page_and_a_failure_leaves_none) {
    seed(1);
    multum_texture source = noise(MULTUM_FORMAT_RGBA8, 16, 8, false),
                   baked =
                       bake_texture(&source, (multum_bake_options){.format = MULTUM_FORMAT_BC7});
    multum_buffer file;
    assert_done(multum_write_memory(&context, &baked, NULL, &file));
    char folder[] = "/tmp/multum-XXXXXX", path[TEMPORARY_PATH_SIZE];
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/page.html", folder);
    const multum_source inputs[] = {{NULL, file.data, file.size}, {"b", file.data, file.size}};
    const multum_viewer_job job = {inputs, 2, path, .max_size = 8};

    multum_viewer_report report;
    int failures = 0;
    for (;; failures++) {
        ledger book = {.calls_until_failure = failures};
        multum_context counted = {.allocator = ledger_allocator(&book)};
        const multum_status status = multum_write_viewer(&counted, &job, &report);
        assert_int_equal(book.held, 0);
        if (!status)
            break;
        assert_int_equal(status, MULTUM_ERROR_MEMORY);
        assert_int_equal(access(path, F_OK), -1);
    }
    struct stat about;
    assert_int_equal(stat(path, &about), 0);
    assert_true(failures > 20);
    assert_int_equal(report.page_size, about.st_size);
    assert_int_equal(report.reduced_count, 2);
    assert_int_equal(unlink(path) | rmdir(folder), 0);

    assert_int_equal(multum_write_viewer(NULL, NULL, NULL), MULTUM_ERROR_ARGUMENT);
    assert_refused(
        multum_write_viewer(&context, &(multum_viewer_job){inputs, 1, path, .cutoff = NAN}, NULL),
        MULTUM_ERROR_ARGUMENT, "cutoff");
    multum_buffer_free(&file);
    multum_texture_free(&source);
    multum_texture_free(&baked);
}

RUN_TESTS(T(textures_in_memory_make_a_page_and_a_failure_leaves_none))
