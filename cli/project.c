#include "project.h"

#include "summary.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct tally {
    bool quiet, dry_run;
    size_t counts[MULTUM_OUTCOME_FAILED + 1];
    FILE *failures; /* collects their names, for the last lines */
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

static void print_texture(const tally *so_far, const multum_project_item *item) {
    if (!item->report) {
        print_line(stdout, item, item->options ? "to be baked: " : "up to date");
        return;
    }
    print_summary(item->source, item->output, item->options, item->report);
    if (so_far->dry_run)
        print_reasons(item);
}

static void finished(void *user, const multum_project_item *item) {
    tally *so_far = user;
    so_far->counts[item->outcome]++;
    if (item->outcome == MULTUM_OUTCOME_UP_TO_DATE && !so_far->dry_run)
        return;
    clear_progress();
    if (item->outcome == MULTUM_OUTCOME_FAILED) {
        print_error(item->reason);
        fputs("  ", so_far->failures);
        print_text(so_far->failures, item->source);
        putc('\n', so_far->failures);
    } else if (item->outcome == MULTUM_OUTCOME_SKIPPED && !so_far->quiet) {
        print_line(stderr, item, "skipped: ");
    } else if (!so_far->quiet) {
        print_texture(so_far, item);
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
    char *failed_names = NULL;
    char path[PATH_MAX];
    size_t size;
    tally so_far = {
        .quiet = quiet,
        .dry_run = project.dry_run,
        .failures = must_have(open_memstream(&failed_names, &size)),
    };
    project.finished = finished;
    project.user = &so_far;
    watch_progress(context, quiet);
    const multum_status status =
        print_jobs ? multum_list_jobs(context, &project, find_program(path), print_job)
                   : multum_bake_project(context, &project);
    clear_progress();
    fclose(so_far.failures);
    const size_t *counts = so_far.counts;
    const size_t failed = counts[MULTUM_OUTCOME_FAILED];
    /* The call's error is one of the items', unless the run as a whole failed. */
    const bool ran = !status || (failed && status != MULTUM_ERROR_CANCELLED);
    if (!ran)
        print_error(context->error);
    if (ran && !print_jobs && (!quiet || failed))
        printf("%zu %s, %zu up to date, %zu failed%s\n%s",
               counts[MULTUM_OUTCOME_BAKED] + counts[MULTUM_OUTCOME_PLANNED],
               project.dry_run ? "to bake" : "baked", counts[MULTUM_OUTCOME_UP_TO_DATE], failed,
               failed ? ":" : "", failed_names);
    free(failed_names);
    return failed ? EXIT_FAILED : exit_status_for(status);
}
