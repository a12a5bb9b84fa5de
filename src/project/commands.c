/* A project as shell commands, for a build farm. Each line bakes the textures of one material, with
 * every setting spelt out, so it needs neither multum.ini nor the models. */
#include "base/list.h"
#include "base/memory.h"
#include "project/quote.h"
#include "project/wraps.h"

#include <stdlib.h>

static int by_material(const void *first, const void *second) {
    const mt_job *a = first;
    const mt_job *b = second;
    const int order = strcmp(a->material, b->material);
    return order ? order : strcmp(a->name, b->name);
}

/* NULL stands for a text that could not be made, which has failed the call already. */
static void put(mt_output *line, const char *text) {
    if (text)
        mt_write(line, text, strlen(text));
}

static void put_job(mt_call *call, mt_output *line, const char *program,
                    const mt_project_plan *plan, const mt_job *job) {
    put(line, mt_shell_word(call, program));
    put(line, " bake ");
    put(line, mt_shell_path(call, job->source));
    put(line, " -o ");
    put(line, mt_shell_path(call, job->output));
    put(line, mt_shell_options(call, &job->settings));
    put(line, " --in-project ");
    put(line, mt_shell_path(call, plan->output));
    if (plan->owners.overwrite)
        put(line, " --overwrite");
}

/* One map that fails does not stop the others, but fails the line. */
static void list_material(mt_call *call, const multum_project *project, const char *program,
                          const mt_project_plan *plan, const mt_job *jobs, size_t count,
                          void (*command)(void *user, const char *line)) {
    size_t listed = 0;
    mt_output line;
    mt_open_output(call, NULL, &line);
    put(&line, "( failed=0; ");
    for (const mt_job *job = jobs; job < jobs + count; job++) {
        if (job->reason)
            continue;
        put_job(call, &line, program, plan, job);
        listed++;
        put(&line, " || failed=1; ");
    }
    put(&line, "exit $failed )");
    if (mt_write(&line, "", 1) && mt_ok(call) && listed)
        command(project->user, (const char *)line.memory);
}

static bool settle_wraps(mt_call *call, mt_project_plan *plan) {
    mt_journal journal;
    const bool done = mt_open_journal(call, plan->output, plan->count, false, &journal) &&
                      mt_agree_on_wraps(call, &journal, plan);
    mt_close_journal(&journal);
    return done;
}

static void list_jobs(mt_call *call, const multum_project *project, const char *program,
                      mt_project_plan *plan, void (*command)(void *user, const char *line)) {
    mt_job *jobs = plan->jobs;
    mt_tell_left_out(project, plan);
    qsort(jobs, plan->count, sizeof *jobs, by_material);
    size_t end = 0;
    for (size_t first = 0; first < plan->count && mt_advance(call, 0); first = end) {
        while (end < plan->count && strcmp(jobs[end].material, jobs[first].material) == 0)
            end++;
        /* A call of its own, since releasing a block searches all those that its call has. */
        multum_context context = *call->context;
        mt_call listing;
        if (mt_begin(&listing, &context))
            list_material(&listing, project, program, plan, jobs + first, end - first, command);
        mt_pass_on(call, mt_end(&listing), &context);
    }
    mt_pass_on_failure(call, plan);
}

multum_status multum_list_jobs(multum_context *context, const multum_project *project,
                               const char *program, void (*command)(void *user, const char *line)) {
    mt_call call;
    mt_project_plan plan = {0};
    if (mt_begin(&call, context) &&
        mt_require(&call, program && command, "a program and a callback") &&
        mt_plan_project(&call, project, &plan) && settle_wraps(&call, &plan))
        list_jobs(&call, project, program, &plan, command);
    mt_close_plan(&plan);
    return mt_end(&call);
}
