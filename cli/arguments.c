#include "cli.h"

#include "base/parse.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

static char problem[MULTUM_ERROR_SIZE];

static void insist(bool parsed) {
    if (!parsed)
        usage_error("%s", problem);
}

uint32_t parse_number(const char *option, const char *text, uint32_t low, uint32_t high) {
    uint32_t value;
    insist(mt_parse_number((mt_parser){option, problem}, text, low, high, &value));
    return value;
}

int parse_choice(const char *option, const char *text, const char *const *choices) {
    int index;
    insist(mt_parse_choice((mt_parser){option, problem}, text, choices, &index));
    return index;
}

float parse_real(const char *option, const char *text, float low, float high) {
    float value;
    insist(mt_parse_real((mt_parser){option, problem}, text, low, high, &value));
    return value;
}

char *split_value(const char *option, char *text, const char *separators, const char *example) {
    char *cut = strpbrk(text, separators);
    if (!cut || cut == text || !cut[1])
        usage_error("%s takes a value such as %s, not '%s'", option, example, text);
    *cut = '\0';
    return cut + 1;
}

void parse_wrap(const char *text, const char *const *modes, multum_wrap *u, multum_wrap *v) {
    insist(mt_parse_wrap((mt_parser){"--wrap", problem}, text, modes, u, v));
}

/* A bare number would be ambiguous between bytes and megabytes. */
static size_t parse_size(const char *text) {
    static const char units[] = "KMGT";
    char *end;
    double size = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (!isdigit((unsigned char)*text) || !unit || !(size > 0) ||
        (end[1] && strcasecmp(end + 1, "B") != 0 && strcasecmp(end + 1, "iB") != 0))
        usage_error("--max-memory takes a size with a unit, such as 512M or 4G, not '%s'", text);
    size *= (double)((uint64_t)1024 << 10 * (unit - units));
    return size < 0x1p62 ? (size_t)size + (size < 1) : SIZE_MAX;
}

void print_command_help(const command *self) {
    printf("%s%s", self->help[0], self->help[1] ? self->help[1] : "");
}

int next_option(const command *self, int argc, char **argv, multum_context *context) {
    static const char *const cpus[] = {"best", "baseline", "avx2", "avx512", NULL};
    for (;;) {
        const int option = getopt_long(argc, argv, ":ho:q", self->options, NULL);
        switch (option) {
        case OPTION_THREADS:
            context->threads = parse_number("--threads", optarg, 0, MULTUM_MAX_THREADS);
            break;
        case OPTION_CPU: context->cpu = (multum_cpu)parse_choice("--cpu", optarg, cpus); break;
        case OPTION_MAX_MEMORY: context->memory_limit = parse_size(optarg); break;
        case 'h': print_command_help(self); exit(EXIT_DONE);
        case ':':
            usage_error("%s needs a value; see `multum %s --help`", argv[optind - 1], self->name);
        case '?':
            if (optopt > 0 && optopt < OPTION_THREADS)
                usage_error("there is no option -%c; see `multum %s --help`", optopt, self->name);
            usage_error("there is no option %s; see `multum %s --help`", argv[optind - 1],
                        self->name);
        default: return option;
        }
    }
}
