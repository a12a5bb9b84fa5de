/* What the commands share: reading arguments, printing help and talking to the terminal. */
#ifndef MULTUM_CLI_H
#define MULTUM_CLI_H

#include "bake/option_types.h"

#include <multum/multum.h>
#include <stdio.h>

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_FINDINGS = 3 };

static inline int exit_status_for(multum_status status) {
    if (status == MULTUM_OK)
        return EXIT_DONE;
    return status == MULTUM_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILED;
}

/* Commands */

/* Which rows of the library's table of options a command takes. */
typedef enum bake_option_use { NO_BAKE_OPTIONS, ALL_BAKE_OPTIONS, AUDIT_OPTIONS } bake_option_use;

/* One run of a command. argv[0] is the command's name. */
typedef struct invocation {
    const struct command *command;
    int argc;
    char **argv;
    multum_context *context;
} invocation;

typedef struct command {
    const char *name, *summary;
    const char *usage, *examples; /* the help's text before and after the options */
    /* Its own options, whose fields lie in the struct that it passes to read_arguments. The last
     * row has no name. A row without help is left to `usage` to describe. */
    const mt_option *options;
    bake_option_use bake_options;
    /* Gets each of those with its value, which is NULL for a flag. */
    void (*take_bake_option)(multum_context *context, void *arguments, const mt_option *option,
                             char *value);
    int (*run)(const invocation *call);
} command;

extern const command bake_command, info_command, extract_command, render_command, audit_command,
    view_command;

/* As the program was called. */
extern const char *program_name;

/* arguments.c */

/* The type of an option whose field is a `const char *`. */
extern const mt_option_type text_type;

/* Where an option's value goes. */
typedef enum option_owner { OWNER_COMMAND, OWNER_BAKE, OWNER_CONTEXT } option_owner;

enum { MAX_COMMAND_OPTIONS = 128 };

/* Every option that a command takes: a bake's, its own, and those common to all. */
typedef struct option_list {
    struct listed_option {
        const mt_option *row;
        option_owner owner;
    } items[MAX_COMMAND_OPTIONS];
    int count;
} option_list;

void list_options(const command *self, option_list *list);

/* The letter of an option's short form, or 0. */
char short_name(const mt_option *option);

/* The arguments that are not options. */
typedef struct operands {
    char **items;
    size_t count;
} operands;

/* Stores each option's value in `arguments` or in the context. Exits after --help, and on wrong
 * usage. */
operands read_arguments(const invocation *call, void *arguments);

/* As multum_set_option, but exits on wrong usage. */
void set_bake_option(multum_context *context, multum_bake_options *options, const mt_option *option,
                     const char *value);

__attribute__((format(printf, 1, 2))) _Noreturn void usage_error(const char *format, ...);

/* Exits if an allocation failed. */
void *must_have(void *memory);

/* help.c */

void print_command_help(const command *self);

/* terminal.c */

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
