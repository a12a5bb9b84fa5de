/* Prints a command's help from the rows of its options. The scripts in packaging/ make the man page
 * and the shells' completions from this text, and rely on its columns. */
#include "cli.h"

#include <string.h>

enum { HELP_COLUMN = 22, LINE_WIDTH = 96, LEAST_GAP = 2 };

static const char audit_section[] = "How the texture is meant to be used, as for `multum bake`";

static bool is_borrowed_by_audit(const command *self, struct listed_option option) {
    return self->bake_options == AUDIT_OPTIONS && option.owner == OWNER_BAKE;
}

/* "" for the options that come before the first heading. */
static const char *section_of(const command *self, struct listed_option option) {
    if (is_borrowed_by_audit(self, option))
        return audit_section;
    return option.row->section ? option.row->section : "";
}

static const char *help_of(const command *self, struct listed_option option) {
    if (is_borrowed_by_audit(self, option) && option.row->audit_help)
        return option.row->audit_help;
    return option.row->help;
}

/* Prints `text` from `column` on. A line that is too long breaks after its last semicolon, or else
 * at its last space. */
static void print_wrapped(const char *text, int column) {
    while (column + (int)strlen(text) > LINE_WIDTH) {
        int last_space = 0;
        int last_clause = 0;
        for (int i = 1; i <= LINE_WIDTH - column; i++) {
            if (text[i] == ' ')
                last_space = i;
            if (text[i] == ' ' && text[i - 1] == ';')
                last_clause = i;
        }
        const int length = last_clause ? last_clause : last_space;
        if (!length)
            break;
        printf("%.*s\n%*s", length, text, HELP_COLUMN, "");
        text += length + 1;
        column = HELP_COLUMN;
    }
    puts(text);
}

static void print_option(const mt_option *option, const char *help) {
    int column = printf("  ");
    if (short_name(option))
        column += printf("-%c, ", short_name(option));
    column += printf("--%s", option->name);
    if (option->value_name)
        column += printf(" %s", option->value_name);
    const int gap = column + LEAST_GAP > HELP_COLUMN ? LEAST_GAP : HELP_COLUMN - column;
    printf("%*s", gap, "");
    print_wrapped(help, column + gap);
}

static void print_section(const command *self, const option_list *list, const char *section) {
    if (*section)
        printf("%s:\n", section);
    for (int i = 0; i < list->count; i++) {
        const char *help = help_of(self, list->items[i]);
        if (help && strcmp(section_of(self, list->items[i]), section) == 0)
            print_option(list->items[i].row, help);
    }
    putchar('\n');
}

static bool starts_section(const command *self, const option_list *list, int index) {
    const char *section = section_of(self, list->items[index]);
    for (int i = 0; i < index; i++)
        if (strcmp(section_of(self, list->items[i]), section) == 0)
            return false;
    return *section;
}

void print_command_help(const command *self) {
    option_list list;
    list_options(self, &list);
    printf("%s\n", self->usage);
    print_section(self, &list, "");
    for (int i = 0; i < list.count; i++)
        if (starts_section(self, &list, i))
            print_section(self, &list, section_of(self, list.items[i]));
    printf("Examples:\n%s", self->examples);
}
