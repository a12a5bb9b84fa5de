#include "project/atlas_models.h"

#include "base/attempt.h"
#include "base/memory.h"
#include "import/model/model.h"
#include "import/model/uv_layout.h"

#include <stdlib.h>

static int by_atlas(const void *left, const void *right) {
    const mt_job *a = *(mt_job *const *)left;
    const mt_job *b = *(mt_job *const *)right;
    return strcmp(a->settings.options.atlas.file.path, b->settings.options.atlas.file.path);
}

static void share_model(mt_call *call, mt_hasher hasher, mt_job *const *jobs, size_t count) {
    mt_atlas_model *model = mt_allocate(call, sizeof *model);
    mt_attempt attempt;
    if (!model)
        return;
    mt_hash_model(mt_begin_attempt(&attempt, call), hasher,
                  jobs[0]->settings.options.atlas.file.path, model);
    if (mt_end_attempt(&attempt) != MULTUM_OK)
        return;
    for (size_t i = 0; i < count; i++)
        jobs[i]->atlas_model = model;
}

bool mt_share_atlas_models(mt_call *call, mt_hasher hasher, mt_job *jobs, size_t count) {
    mt_job **users = mt_allocate(call, count * sizeof(void *));
    size_t user_count = 0;
    if (!users)
        return false;
    for (mt_job *job = jobs; job < jobs + count; job++) {
        const char *atlas = job->settings.options.atlas.file.path;
        if (!job->reason && atlas && mt_is_model(atlas))
            users[user_count++] = job;
    }
    qsort(users, user_count, sizeof(void *), by_atlas);
    for (size_t first = 0, end = 0; first < user_count && mt_ok(call); first = end) {
        while (end < user_count && by_atlas(&users[first], &users[end]) == 0)
            end++;
        if (end - first >= MT_LEAST_LAYOUT_USERS)
            share_model(call, hasher, users + first, end - first);
    }
    return mt_ok(call);
}

void mt_expect_atlas_bake(mt_call *call, const mt_job *job) {
    mt_atlas_model *model = job->atlas_model;
    if (!model)
        return;
    model->bake_count++;
    if (model->bake_count == MT_LEAST_LAYOUT_USERS)
        model->layout = mt_try_uv_layout(call, job->settings.options.atlas.file.path);
}
