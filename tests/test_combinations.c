/* Roles, channels, atlases and the other options in any combination. */
#include "support.h"

typedef struct job {
    multum_texture source, normals;
    multum_bake_options options;
} job;

static bool one_in(uint32_t n) {
    return random_below(n) == 0;
}

static job random_job(uint32_t longest) {
    const uint32_t columns = 1 + random_below(3), rows = 1 + random_below(3);
    const uint32_t width = columns * (1 + random_below(longest / columns)),
                   height = rows * (1 + random_below(longest / rows));
    const multum_format format =
        one_in(2) ? MULTUM_FORMAT_RGBA8 : MULTUM_FORMAT_R8 + random_below(PLAIN_FORMATS);
    job j = {noise(format, width, height, one_in(2)),
             noise(MULTUM_FORMAT_RGBA8, one_in(2) ? width : 1 + random_below(2 * longest),
                   one_in(2) ? height : 1 + random_below(2 * longest), false),
             {random_below(MULTUM_ROLE_ORM + 1)}};
    multum_bake_options *o = &j.options;
    o->format = one_in(3) ? MULTUM_FORMAT_R8 + random_below(PLAIN_FORMATS) : MULTUM_FORMAT_NONE;
    o->filter = one_in(2) ? random_below(MULTUM_FILTER_FIT + 1) : MULTUM_FILTER_AUTO;
    o->wrap_u = random_below(3);
    o->wrap_v = random_below(3);
    o->detect_wrap = one_in(4);
    o->levels = one_in(4) ? random_below(4) : 0;
    o->max_size = one_in(4) ? random_below(30) : 0;
    o->flip = one_in(4);
    o->effort = random_below(3);
    if (o->role == MULTUM_ROLE_NORMAL) {
        o->flip_green = one_in(3);
        o->store_length = one_in(3);
        o->object_space = one_in(5);
    }
    if (o->role == MULTUM_ROLE_COLOR)
        o->premultiply = one_in(4);
    if (o->role == MULTUM_ROLE_CUTOUT)
        o->cutoff = (float)random_unit();
    for (int c = 0; c < 4 && o->role == MULTUM_ROLE_DATA; c++)
        o->channels[c] = random_below(MULTUM_MEANING_NEAREST + 1);
    if (o->role == MULTUM_ROLE_ORM || o->channels[0] == MULTUM_MEANING_GLOSS ||
        (o->role == MULTUM_ROLE_ROUGHNESS && channels_of(format) == 1)) {
        o->normal.image = image_of(&j.normals);
        o->widening = random_below(2);
    }
    if (one_in(3))
        o->atlas = (multum_atlas){.columns = columns, .rows = rows, .stop_when_mixed = one_in(4)};
    if (is_float(format) && one_in(2)) /* all ones is NaN in either width */
        memset(j.source.levels[0].data, 0xFF, multum_image_size(format, 1, 1));
    return j;
}

static void free_job(job *j) {
    multum_texture_free(&j->source);
    multum_texture_free(&j->normals);
}

static multum_status run(const job *j, multum_texture *baked) {
    const multum_image image = image_of(&j->source);
    return multum_bake(&context, &image, &j->options, baked, NULL);
}

static void assert_finite(const multum_texture *texture) {
    for (uint32_t level = 0; level < texture->level_count && is_float(texture->format); level++)
        for (int c = 0; c < channels_of(texture->format); c++)
            assert_true(isfinite(mean_of(texture, level, c)));
}

TEST(results_are_finite_and_the_same_on_any_processor_and_leave_the_source_alone) {
    int refusals = 0;
    for (uint32_t i = 0; i < 500; i++) {
        seed(i);
        job j = random_job(i % 100 == 99 ? 700 : i % 2 ? 9 : 60);
        seed(i);
        job untouched = random_job(i % 100 == 99 ? 700 : i % 2 ? 9 : 60);
        multum_texture first, second;
        context = (multum_context){.threads = 1, .cpu = MULTUM_CPU_BASELINE};
        if (run(&j, &first) ==
            MULTUM_ERROR_ARGUMENT) { /* normals that are grey or in too few channels */
            assert_int_equal(j.options.role, MULTUM_ROLE_NORMAL);
            refusals++;
        } else {
            const multum_cpu cpu = i / 2 % 2 ? MULTUM_CPU_AVX2 : MULTUM_CPU_AVX512;
            context = (multum_context){.threads = 3,
                                       .cpu = multum_cpu_supported(cpu) ? cpu : MULTUM_CPU_BEST};
            assert_done(run(&j, &second));
            assert_same_texture(&first, &second);
            assert_finite(&first);
            assert_same_texture(&j.source, &untouched.source);
            multum_texture_free(&first);
            multum_texture_free(&second);
        }
        free_job(&j);
        free_job(&untouched);
    }
    assert_in_range(refusals, 1, 50);
    context = (multum_context){0};
}

TEST(each_allocation_may_fail_and_nothing_leaks) {
    for (uint32_t i = 0; i < 60; i++) {
        seed(1000 + i);
        job j = random_job(20);
        for (int calls = 0;; calls++) {
            ledger l = {.calls_until_failure = calls};
            multum_texture baked;
            context = (multum_context){.allocator = ledger_allocator(&l), .threads = 1};
            const multum_status status = run(&j, &baked);
            multum_texture_free(&baked);
            assert_int_equal(l.held, 0);
            if (status != MULTUM_ERROR_MEMORY) {
                assert_true(l.calls_until_failure >= 0);
                break;
            }
        }
        context = (multum_context){0};
        free_job(&j);
    }
}

RUN_TESTS(T(results_are_finite_and_the_same_on_any_processor_and_leave_the_source_alone),
          T(each_allocation_may_fail_and_nothing_leaks))
