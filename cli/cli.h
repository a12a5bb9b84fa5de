/* What the commands share: reading arguments and talking to the terminal. */
#ifndef MULTUM_CLI_H
#define MULTUM_CLI_H

#include <getopt.h>
#include <multum/multum.h>
#include <stdio.h>

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_FINDINGS = 3 };

static inline int exit_status_for(multum_status status) {
    return !status ? EXIT_DONE : status == MULTUM_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILED;
}

typedef struct command {
    const char *name, *summary;
    const char *help[2]; /* in parts, since C promises no string over 4095 characters */
    const struct option *options;
    int (*run)(const struct command *self, int argc, char **argv, multum_context *context);
} command;

/* As the command was called. */
extern const char *program_name;

/* Exits if an allocation failed. */
void *must_have(void *memory);

void print_command_help(const command *self);

extern const command bake_command, info_command, extract_command, render_command, audit_command,
    view_command;

/* Every command's option list ends with these; its own long options count from OPTION_OWN. */
enum { OPTION_THREADS = 256, OPTION_CPU, OPTION_MAX_MEMORY, OPTION_OWN };
#define VALUE(name, code) \
    { name, required_argument, NULL, code }
#define FLAG(name, code) \
    { name, no_argument, NULL, code }
#define COMMON_OPTIONS                                               \
    VALUE("threads", OPTION_THREADS), VALUE("cpu", OPTION_CPU),      \
        VALUE("max-memory", OPTION_MAX_MEMORY), FLAG("help", 'h'), { \
        0                                                            \
    }
#define COMMON_HELP                                                             \
    "  --threads N         default: one per core\n"                             \
    "  --cpu SET           baseline, avx2 or avx512; all give the same bytes\n" \
    "  --max-memory SIZE   refuse a job that needs more, such as 512M or 4G\n"

/* The next of the command's own options, or -1. Deals with the common ones, and exits after --help
 * or on wrong usage, as do the parse_ functions. */
int next_option(const command *self, int argc, char **argv, multum_context *context);

__attribute__((format(printf, 1, 2))) _Noreturn void usage_error(const char *format, ...);

uint32_t parse_number(const char *option, const char *text, uint32_t low, uint32_t high);

/* The index of `text` in a NULL-terminated list, in any letter case. */
int parse_choice(const char *option, const char *text, const char *const *choices);

float parse_real(const char *option, const char *text, float low, float high);

/* Ends `text` at the first separator, and returns what follows. */
char *split_value(const char *option, char *text, const char *separators, const char *example);

/* "MODE" or "U,V". */
void parse_wrap(const char *text, const char *const *modes, multum_wrap *u, multum_wrap *v);

/* Draws a progress bar if standard error is a terminal, and turns an interrupt into a cancel, so
 * that no temporary file stays behind. */
void watch_progress(multum_context *context, bool quiet);
void clear_progress(void);

/* Ends the process by the signal that cancelled it, if one did. */
void resume_interrupt(void);

/* With control characters replaced, so that a file's name or metadata cannot drive the terminal. */
void print_text(FILE *stream, const char *text);

void print_error(const char *message);

/* Such as "21.3 MiB". */
void print_size(uint64_t bytes);

#endif
