#include "project.h"

#include "summary.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct tally {
    bool quiet, dry_run;
    size_t counts[MULTUM_OUTCOME_FAILED + 1];
    FILE *failures; /* their names */
} tally;

static void print_line(FILE *stream, const multum_project_item *item, const char *what) {
    print_text(stream, item->source);
    fprintf(stream, ": %s", what);
    print_text(stream, item->reason);
    putc('\n', stream);
}

static void print_reasons(const multum_project_item *item) {
    printf("  because %s", item->reason);
    fputs(*item->origin ? "; settings: " : "", stdout);
    print_text(stdout, item->origin);
    putchar('\n');
}

static void finished(void *user, const multum_project_item *item) {
    tally *t = user;
    t->counts[item->outcome]++;
    if (item->outcome == MULTUM_OUTCOME_UP_TO_DATE && !t->dry_run)
        return;
    clear_progress();
    if (item->outcome == MULTUM_OUTCOME_FAILED) {
        print_error(item->reason);
        fputs("  ", t->failures), print_text(t->failures, item->source), putc('\n', t->failures);
    } else if (item->outcome == MULTUM_OUTCOME_SKIPPED) {
        if (!t->quiet)
            print_line(stderr, item, "skipped: ");
    } else if (!t->quiet) {
        if (item->report)
            print_summary(item->source, item->output, item->options, item->report);
        else
            print_line(stdout, item, item->options ? "to be baked: " : "up to date");
        if (t->dry_run && item->report)
            print_reasons(item);
    }
    if (item->report)
        print_warnings(item->source, item->options, false, item->report);
}

static void print_job(void *user, const char *line) {
    (void)user;
    puts(line);
}

/* Jobs run in other folders, so a command that was not found on the PATH needs its whole path. */
static const char *find_program(char path[PATH_MAX]) {
    return strchr(program_name, '/') && realpath(program_name, path) ? path : program_name;
}

int run_project(multum_context *context, multum_project project, bool print_jobs, bool quiet) {
    char *names = NULL, path[PATH_MAX];
    size_t size;
    tally t = {quiet, project.dry_run, .failures = must_have(open_memstream(&names, &size))};
    project.finished = finished, project.user = &t;
    watch_progress(context, quiet);
    const multum_status status =
        print_jobs ? multum_list_jobs(context, &project, find_program(path), print_job)
                   : multum_bake_project(context, &project);
    clear_progress();
    fclose(t.failures);
    const size_t *counts = t.counts, failed = counts[MULTUM_OUTCOME_FAILED];
    /* The call's error is one of the items', unless the run as a whole failed. */
    const bool ran = !status || (failed && status != MULTUM_ERROR_CANCELLED);
    if (!ran)
        print_error(context->error);
    if (ran && !print_jobs && (!quiet || failed))
        printf("%zu %s, %zu up to date, %zu failed%s\n%s",
               counts[MULTUM_OUTCOME_BAKED] + counts[MULTUM_OUTCOME_PLANNED],
               project.dry_run ? "to bake" : "baked", counts[MULTUM_OUTCOME_UP_TO_DATE], failed,
               failed ? ":" : "", names);
    free(names);
    return failed ? EXIT_FAILED : exit_status_for(status);
}
