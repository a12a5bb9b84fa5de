/* The progress bar, interrupts, and printing that is safe for a terminal. */
#include "cli.h"

#include <signal.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

/* Short jobs end before a bar would appear. */
static const double REDRAW_SECONDS = 0.1;

/* The share of a stage that must be done before its time left is estimated. */
static const float ENOUGH_TO_ESTIMATE = 0.02F;

static volatile sig_atomic_t interrupted_by;

static struct {
    bool wanted, on_screen;
    double drawn_at, stage_started_at;
    float fraction;
} bar;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static bool report_progress(void *user, const char *stage, float fraction) {
    static const char filled[] = "##############################";
    enum { WIDTH = sizeof filled - 1 };
    (void)user;
    if (fraction < bar.fraction || fraction == 0)
        bar.stage_started_at = now();
    bar.fraction = fraction;
    if (bar.wanted && now() - bar.drawn_at >= REDRAW_SECONDS) {
        fprintf(stderr, "\r%-6s [%-*.*s] %3d%%", stage, WIDTH, (int)(fraction * WIDTH), filled,
                (int)(fraction * 100));
        if (fraction > ENOUGH_TO_ESTIMATE) {
            const double spent = now() - bar.stage_started_at;
            const int left = (int)(spent * (1 - fraction) / fraction + 0.999);
            fprintf(stderr, ", %d:%02d left", left / 60, left % 60);
        }
        fputs("\033[K", stderr);
        bar.on_screen = true;
        bar.drawn_at = now();
    }
    return !interrupted_by;
}

/* Some steps cannot be cancelled, such as another library's decoding of a huge image. No output has
 * its name before it is whole, so the process may end in the middle of one. */
static void end_now(int signal_number) {
    (void)signal_number;
    raise(interrupted_by);
}

static void note_interrupt(int signal_number) {
    static const struct itimerval grace_period = {.it_value.tv_usec = 500000};
    interrupted_by = signal_number;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = end_now}, NULL);
    setitimer(ITIMER_REAL, &grace_period, NULL);
}

void watch_progress(multum_context *context, bool quiet) {
    bar.wanted = !quiet && isatty(STDERR_FILENO);
    bar.drawn_at = now();
    context->progress.report = report_progress;
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof signals / sizeof signals[0]; i++) {
        /* A second one ends the process at once. One that is ignored, as under nohup, stays so. */
        struct sigaction action = {.sa_handler = note_interrupt,
                                   .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
        struct sigaction before;
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
}

void clear_progress(void) {
    if (bar.on_screen)
        fputs("\r\033[K", stderr);
    bar.on_screen = false;
}

void resume_interrupt(void) {
    if (interrupted_by)
        raise(interrupted_by);
}

void print_text(FILE *stream, const char *text) {
    for (; *text; text++)
        putc((unsigned char)*text < ' ' || *text == 0x7F ? '?' : *text, stream);
}

void print_error(const char *message) {
    clear_progress();
    fflush(stdout);
    fputs("multum: ", stderr);
    print_text(stderr, message);
    putc('\n', stderr);
}

void print_size(uint64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    int unit = 0;
    while (bytes >> 10 * unit >= 1024)
        unit++;
    printf("%.*f %s", unit > 0, (double)bytes / (double)((uint64_t)1 << 10 * unit), units[unit]);
}
