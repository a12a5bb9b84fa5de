/* Reads a command's arguments. getopt_long finds the options, and their rows say how to read each
 * value and where to store it. */
#include "cli.h"

#include <assert.h>
#include <ctype.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* getopt_long returns this plus an option's place in the list, or a short option's letter. */
enum { FIRST_LONG_OPTION = 256 };

void usage_error(const char *format, ...) {
    char message[MULTUM_ERROR_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    print_error(message);
    exit(EXIT_USAGE);
}

void *must_have(void *memory) {
    if (!memory) {
        print_error("out of memory reading the arguments");
        exit(EXIT_FAILED);
    }
    return memory;
}

static bool parse_text(mt_parser parser, const mt_option *option, const char *text, void *field) {
    (void)parser;
    (void)option;
    *(const char **)field = text;
    return true;
}

const mt_option_type text_type = {.kind = MULTUM_OPTION_TEXT, .parse = parse_text};

/* The unit is required, since a bare number could mean bytes or megabytes. */
static bool parse_size(mt_parser parser, const mt_option *option, const char *text, void *field) {
    static const char units[] = "KMGT";
    (void)option;
    char *end;
    const double number = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    const bool has_unit =
        unit && (!end[1] || strcasecmp(end + 1, "B") == 0 || strcasecmp(end + 1, "iB") == 0);
    if (!isdigit((unsigned char)*text) || !has_unit || !(number > 0))
        return mt_refuse_value(parser, "a size with a unit, such as 512M or 4G, not '%s'", text);
    const double bytes = number * (double)((uint64_t)1024 << 10 * (unit - units));
    /* A size under one byte must not become 0, which means no limit. */
    *(size_t *)field = bytes < 0x1p62 ? (size_t)bytes + (bytes < 1) : SIZE_MAX;
    return true;
}

static const mt_option_type size_type = {.kind = MULTUM_OPTION_TEXT, .parse = parse_size};

static const char *const cpu_names[] = {"best", "baseline", "avx2", "avx512", NULL};

static const mt_option common_options[] = {
    {
        .name = "threads",
        .type = &mt_integer_type,
        MT_FIELD(multum_context, threads),
        .maximum = MULTUM_MAX_THREADS,
        .value_name = "N",
        .help = "default: one per core",
    },
    {
        .name = "cpu",
        .type = &mt_choice_type,
        MT_FIELD(multum_context, cpu),
        .choices = cpu_names,
        .value_name = "SET",
        .help = "baseline, avx2 or avx512; all give the same bytes",
    },
    {
        .name = "max-memory",
        .type = &size_type,
        MT_FIELD(multum_context, memory_limit),
        .value_name = "SIZE",
        .help = "refuse a job that needs more, such as 512M or 4G",
    },
    {.name = "help", .type = &mt_flag_type},
    {0},
};

char short_name(const mt_option *option) {
    static const char *const names[] = {"help", "output", "quiet"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(option->name, names[i]) == 0)
            return names[i][0];
    return '\0';
}

static void add_option(option_list *list, const mt_option *row, option_owner owner) {
    assert(list->count < MAX_COMMAND_OPTIONS);
    list->items[list->count++] = (struct listed_option){row, owner};
}

void list_options(const command *self, option_list *list) {
    list->count = 0;
    MT_FOR_EACH_OPTION (row, MT_ALL_OPTIONS)
        if (self->bake_options == ALL_BAKE_OPTIONS ||
            (self->bake_options == AUDIT_OPTIONS && row->describes_use))
            add_option(list, row, OWNER_BAKE);
    for (const mt_option *row = self->options; row->name; row++)
        add_option(list, row, OWNER_COMMAND);
    for (const mt_option *row = common_options; row->name; row++)
        add_option(list, row, OWNER_CONTEXT);
}

/* Exits unless `code`, which getopt_long has just returned, is one of the listed options. */
static struct listed_option identify(const invocation *call, const option_list *list, int code) {
    const char *name = call->command->name;
    const char *typed = call->argv[optind - 1];
    if (code >= FIRST_LONG_OPTION)
        return list->items[code - FIRST_LONG_OPTION];
    if (code == ':')
        usage_error("%s needs a value; see `multum %s --help`", typed, name);
    const int letter = code == '?' ? optopt : code;
    if (letter <= 0 || letter >= FIRST_LONG_OPTION)
        usage_error("there is no option %s; see `multum %s --help`", typed, name);
    for (int i = 0; i < list->count; i++)
        if (short_name(list->items[i].row) == letter)
            return list->items[i];
    usage_error("there is no option -%c; see `multum %s --help`", letter, name);
}

static void store_value(const mt_option *option, const char *value, void *record) {
    char flag[MULTUM_ERROR_SIZE], problem[MULTUM_ERROR_SIZE];
    snprintf(flag, sizeof flag, "--%s", option->name);
    if (!mt_parse_option((mt_parser){flag, problem}, option, value ? value : "", record))
        usage_error("%s", problem);
}

void set_bake_option(multum_context *context, multum_bake_options *options, const mt_option *option,
                     const char *value) {
    if (multum_set_option(context, options, option->name, value))
        usage_error("%s", context->error);
}

operands read_arguments(const invocation *call, void *arguments) {
    option_list list;
    list_options(call->command, &list);
    struct option long_options[MAX_COMMAND_OPTIONS + 1] = {{0}};
    for (int i = 0; i < list.count; i++) {
        const mt_option *row = list.items[i].row;
        long_options[i] = (struct option){
            .name = row->name,
            .has_arg = mt_option_is_flag(row) ? no_argument : required_argument,
            .val = FIRST_LONG_OPTION + i,
        };
    }
    for (;;) {
        const int code = getopt_long(call->argc, call->argv, ":ho:q", long_options, NULL);
        if (code == -1)
            return (operands){call->argv + optind, (size_t)(call->argc - optind)};
        const struct listed_option option = identify(call, &list, code);
        char *value = mt_option_is_flag(option.row) ? NULL : optarg;
        if (short_name(option.row) == 'h') {
            print_command_help(call->command);
            exit(EXIT_DONE);
        }
        switch (option.owner) {
        case OWNER_COMMAND: store_value(option.row, value, arguments); break;
        case OWNER_CONTEXT: store_value(option.row, value, call->context); break;
        case OWNER_BAKE:
            call->command->take_bake_option(call->context, arguments, option.row, value);
            break;
        }
    }
}
