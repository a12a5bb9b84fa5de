#include "bake/option_types.h"

#include "bake/options.h"
#include "base/ascii.h"
#include "texture/convert.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

_Static_assert(sizeof(multum_role) == sizeof(int), "a choice is stored as an int");

/* Adds an item to a list with commas. */
static void append_item(char list[MT_VALUE_SIZE], const char *item) {
    const size_t length = strlen(list);
    snprintf(list + length, MT_VALUE_SIZE - length, "%s%s", length ? "," : "", item);
}

/* Flags */

static bool parse_flag(mt_parser parser, const mt_option *option, const char *text, void *field) {
    (void)option;
    return mt_parse_flag(parser, text, field);
}

const mt_option_type mt_flag_type = {.kind = MULTUM_OPTION_FLAG, .parse = parse_flag};

/* Numbers */

static bool parse_integer(mt_parser parser, const mt_option *option, const char *text,
                          void *field) {
    return mt_parse_number(parser, text, (uint32_t)option->minimum, (uint32_t)option->maximum,
                           field);
}

static const char *spell_integer(const mt_option *option, const void *field,
                                 char text[MT_VALUE_SIZE]) {
    (void)option;
    snprintf(text, MT_VALUE_SIZE, "%u", *(const uint32_t *)field);
    return text;
}

const mt_option_type mt_integer_type = {
    .kind = MULTUM_OPTION_INTEGER,
    .parse = parse_integer,
    .spell = spell_integer,
};

static bool parse_real(mt_parser parser, const mt_option *option, const char *text, void *field) {
    return mt_parse_real(parser, text, (float)option->minimum, (float)option->maximum, field);
}

static const char *spell_real(const mt_option *option, const void *field,
                              char text[MT_VALUE_SIZE]) {
    (void)option;
    return mt_spell_real_exactly(*(const float *)field, text);
}

static bool real_is_set(const void *field) {
    return *(const float *)field != 0;
}

/* Zero is a field's default, so a range that starts above it is extended down to it. */
static bool check_real(mt_parser parser, const mt_option *option, const void *field) {
    const float value = *(const float *)field;
    const double low = fmin(option->minimum, 0);
    if (value >= low && (value <= option->maximum || option->has_no_ceiling))
        return true;
    char from[MT_ITEM_SIZE], to[MT_ITEM_SIZE], given[MT_ITEM_SIZE];
    return mt_refuse_value(parser, "a number from %s to %s, not %s", mt_spell_real(low, from),
                           mt_spell_real(option->maximum, to), mt_spell_real(value, given));
}

const mt_option_type mt_real_type = {
    .kind = MULTUM_OPTION_REAL,
    .parse = parse_real,
    .spell = spell_real,
    .is_set = real_is_set,
    .check = check_real,
};

/* Choices */

static bool parse_choice(mt_parser parser, const mt_option *option, const char *text, void *field) {
    const bool is_role = option->choices == mt_role_names;
    const bool is_meaning = option->choices == mt_meaning_names;
    if (is_role && mt_same_folded(text, "colour"))
        text = "color";
    if (is_meaning && mt_same_folded(text, "smoothness"))
        text = "gloss";
    int index;
    if (!mt_parse_choice(parser, text, option->choices, &index))
        return false;
    *(int *)field = index;
    return true;
}

static const char *spell_choice(const mt_option *option, const void *field,
                                char text[MT_VALUE_SIZE]) {
    append_item(text, option->choices[*(const int *)field]);
    return text;
}

/* The field is one enum or several. */
static bool check_choices(mt_parser parser, const mt_option *option, const void *field) {
    int count = 0;
    while (option->choices[count])
        count++;
    const int *values = field;
    for (size_t i = 0; i < option->size / sizeof *values; i++)
        if (values[i] < 0 || values[i] >= count)
            return mt_refuse_value(parser, "a value of its enum, not %d; start from zeroed options",
                                   values[i]);
    return true;
}

const mt_option_type mt_choice_type = {
    .kind = MULTUM_OPTION_CHOICE,
    .parse = parse_choice,
    .spell = spell_choice,
    .check = check_choices,
};

/* The meanings of channels */

static bool parse_channels(mt_parser parser, const mt_option *option, const char *text,
                           void *field) {
    multum_meaning *channels = field;
    memset(channels, 0, option->size);
    for (int c = 0; text; c++) {
        char name[MT_ITEM_SIZE];
        if (c == 4)
            return mt_refuse_value(parser, "up to four meanings, such as mean,roughness,max");
        if (!parse_choice(parser, option, mt_next_item(&text, ",", name), &channels[c]))
            return false;
    }
    return true;
}

static const char *spell_channels(const mt_option *option, const void *field,
                                  char text[MT_VALUE_SIZE]) {
    const multum_meaning *channels = field;
    int count = 4;
    while (count > 1 && channels[count - 1] == MULTUM_MEANING_AUTO)
        count--;
    for (int c = 0; c < count; c++)
        append_item(text, option->choices[channels[c]]);
    return text;
}

const mt_option_type mt_channels_type = {
    .kind = MULTUM_OPTION_LIST,
    .parse = parse_channels,
    .spell = spell_channels,
    .check = check_choices,
};

/* Wrap modes */

bool mt_parse_wrap(mt_parser parser, const char *text, const char *const *modes,
                   multum_wrap wrap[2]) {
    char first[MT_ITEM_SIZE];
    mt_next_item(&text, ",", first);
    const char *second = text ? text + strspn(text, " ") : first;
    int u, v;
    if (!mt_parse_choice(parser, first, modes, &u) || !mt_parse_choice(parser, second, modes, &v))
        return false;
    wrap[0] = (multum_wrap)u;
    wrap[1] = (multum_wrap)v;
    return true;
}

/* The wrap is the one option that counts as set while its flag, detect_wrap, is false. The flag
 * lies this many bytes after wrap_u. */
enum {
    DETECT_WRAP = offsetof(multum_bake_options, detect_wrap) - offsetof(multum_bake_options, wrap_u)
};

static bool parse_wrap(mt_parser parser, const mt_option *option, const char *text, void *field) {
    const bool detects = mt_same_folded(text, "auto");
    *((bool *)field + DETECT_WRAP) = detects;
    return mt_parse_wrap(parser, detects ? "clamp" : text, option->choices, field);
}

static bool wrap_is_set(const void *field) {
    return !*((const bool *)field + DETECT_WRAP);
}

static const char *spell_wrap(const mt_option *option, const void *field,
                              char text[MT_VALUE_SIZE]) {
    if (!wrap_is_set(field))
        return "auto";
    const multum_wrap *wrap = field;
    append_item(text, option->choices[wrap[0]]);
    append_item(text, option->choices[wrap[1]]);
    return text;
}

const mt_option_type mt_wrap_type = {
    .kind = MULTUM_OPTION_LIST,
    .parse = parse_wrap,
    .spell = spell_wrap,
    .is_set = wrap_is_set,
    .check = check_choices,
};

/* Formats */

static bool parse_format(mt_parser parser, const mt_option *option, const char *text, void *field) {
#define AFTER_A_SPACE(width, height) " " #width "x" #height
    (void)option;
    multum_format *format = field;
    *format = multum_format_from_name(text);
    if (*format || mt_same_folded(text, "auto"))
        return true;
    if (mt_compare_folded(text, "astc", strlen("astc")) == 0) {
        parser.option = "--format astc-WxH";
        return mt_refuse_value(parser, "one of" MULTUM_ASTC_BLOCKS(AFTER_A_SPACE) ", not '%s'",
                               text);
    }
    snprintf(parser.error, MULTUM_ERROR_SIZE,
             "there is no format '%s'; name one like rgba8, bc7 or astc-6x6, and the role says "
             "whether it is sRGB",
             text);
    return false;
}

static const char *spell_format(const mt_option *option, const void *field,
                                char text[MT_VALUE_SIZE]) {
    (void)option;
    const multum_format format = *(const multum_format *)field;
    append_item(text, format ? multum_format_name(format) : "auto");
    return text;
}

static bool check_format(mt_parser parser, const mt_option *option, const void *field) {
    (void)option;
    const multum_format format = *(const multum_format *)field;
    if (mt_can_bake_to(format))
        return true;
    snprintf(parser.error, MULTUM_ERROR_SIZE,
             "this version cannot bake to %s; use a format such as rgba8, bc7 or astc-6x6",
             multum_format_name(format));
    return false;
}

const mt_option_type mt_format_type = {
    .kind = MULTUM_OPTION_TEXT,
    .parse = parse_format,
    .spell = spell_format,
    .check = check_format,
};

/* Sets of ASTC block sizes. Bit i stands for choice i. */

static bool parse_astc_blocks(mt_parser parser, const mt_option *option, const char *text,
                              void *field) {
    uint32_t *blocks = field;
    *blocks = 0;
    while (text) {
        char size[MT_ITEM_SIZE];
        int index;
        if (!mt_parse_choice(parser, mt_next_item(&text, ",", size), option->choices, &index))
            return mt_refuse_value(parser, "some of" MULTUM_ASTC_BLOCKS(AFTER_A_SPACE) ", not '%s'",
                                   size);
        *blocks |= 1U << index;
    }
    return true;
}

static const char *spell_astc_blocks(const mt_option *option, const void *field,
                                     char text[MT_VALUE_SIZE]) {
    for (int i = 0; option->choices[i]; i++)
        if (*(const uint32_t *)field >> i & 1)
            append_item(text, option->choices[i]);
    return text;
}

static bool check_astc_blocks(mt_parser parser, const mt_option *option, const void *field) {
    (void)option;
    if (*(const uint32_t *)field >= 2 * MULTUM_ASTC_BIT(MULTUM_FORMAT_ASTC_12X12))
        return mt_refuse_value(parser, "the MULTUM_ASTC_BIT of LDR formats");
    return true;
}

const mt_option_type mt_astc_blocks_type = {
    .kind = MULTUM_OPTION_LIST,
    .parse = parse_astc_blocks,
    .spell = spell_astc_blocks,
    .check = check_astc_blocks,
};

/* Swizzles */

static bool refuse_swizzle(mt_parser parser, const char *text, int longest) {
    return mt_refuse_value(parser, "four of r g b a 0 1, such as bgr1, not '%.*s'", longest, text);
}

static bool check_swizzle(mt_parser parser, const mt_option *option, const void *field) {
    mt_swizzle parsed;
    if (!mt_parse_swizzle(field, &parsed))
        return refuse_swizzle(parser, field, (int)option->size);
    return true;
}

static bool parse_swizzle(mt_parser parser, const mt_option *option, const char *text,
                          void *field) {
    if (strlen(text) + 1 != option->size)
        return refuse_swizzle(parser, text, MT_VALUE_SIZE);
    memcpy(field, text, option->size);
    return check_swizzle(parser, option, field);
}

static const char *spell_swizzle(const mt_option *option, const void *field,
                                 char text[MT_VALUE_SIZE]) {
    (void)option;
    append_item(text, field);
    return text;
}

static bool swizzle_is_set(const void *field) {
    return *(const char *)field;
}

const mt_option_type mt_swizzle_type = {
    .kind = MULTUM_OPTION_TEXT,
    .parse = parse_swizzle,
    .spell = spell_swizzle,
    .is_set = swizzle_is_set,
    .check = check_swizzle,
};

/* Grids */

static bool parse_grid(mt_parser parser, const mt_option *option, const char *text, void *field) {
    return mt_parse_pair(parser, text, "xX", "8x4", (uint32_t)option->minimum,
                         (uint32_t)option->maximum, field);
}

static const char *spell_grid(const mt_option *option, const void *field,
                              char text[MT_VALUE_SIZE]) {
    (void)option;
    const uint32_t *cells = field;
    snprintf(text, MT_VALUE_SIZE, "%ux%u", cells[0], cells[1]);
    return text;
}

const mt_option_type mt_grid_type = {
    .kind = MULTUM_OPTION_TEXT,
    .parse = parse_grid,
    .spell = spell_grid,
};

/* Files */

static bool parse_source(mt_parser parser, const mt_option *option, const char *text, void *field) {
    (void)parser;
    (void)option;
    ((multum_source *)field)->path = text;
    return true;
}

static const char *spell_source(const mt_option *option, const void *field,
                                char text[MT_VALUE_SIZE]) {
    (void)option;
    (void)text;
    return ((const multum_source *)field)->path;
}

static bool source_is_set(const void *field) {
    const multum_source *source = field;
    return source->path || source->data;
}

const mt_option_type mt_source_type = {
    .kind = MULTUM_OPTION_PATH,
    .parse = parse_source,
    .spell = spell_source,
    .is_set = source_is_set,
};

static bool parse_input(mt_parser parser, const mt_option *option, const char *text, void *field) {
    return parse_source(parser, option, text, &((multum_input *)field)->source);
}

static const char *spell_input(const mt_option *option, const void *field,
                               char text[MT_VALUE_SIZE]) {
    return spell_source(option, &((const multum_input *)field)->source, text);
}

static bool input_is_set(const void *field) {
    return mt_input_is_given(field);
}

const mt_option_type mt_input_type = {
    .kind = MULTUM_OPTION_PATH,
    .parse = parse_input,
    .spell = spell_input,
    .is_set = input_is_set,
};

/* Sets of options */

static bool parse_option_set(mt_parser parser, const mt_option *option, const char *text,
                             void *field) {
    (void)option;
    mt_option_set *set = field;
    *set = 0;
    while (text) {
        char name[MT_ITEM_SIZE];
        const mt_option *member = mt_find_option(mt_next_item(&text, ",", name));
        if (!member)
            return mt_refuse_value(parser, "names of options, such as cutoff,premultiply, not '%s'",
                                   name);
        *set |= mt_option_bit(member);
    }
    return true;
}

static const char *spell_option_set(const mt_option *option, const void *field,
                                    char text[MT_VALUE_SIZE]) {
    (void)option;
    MT_FOR_EACH_OPTION (member, *(const mt_option_set *)field)
        append_item(text, member->name);
    return text;
}

const mt_option_type mt_option_set_type = {
    .kind = MULTUM_OPTION_LIST,
    .parse = parse_option_set,
    .spell = spell_option_set,
};

/* Options of any type */

static const void *field_of(const mt_option *option, const multum_bake_options *options) {
    return (const char *)options + option->offset;
}

bool mt_parse_option(mt_parser parser, const mt_option *option, const char *text, void *record) {
    if (option->set_flag)
        *((bool *)record + option->set_flag) = true;
    return option->type->parse(parser, option, text, (char *)record + option->offset);
}

const char *mt_spell_option(const mt_option *option, const multum_bake_options *options,
                            char text[MT_VALUE_SIZE]) {
    if (mt_option_is_flag(option))
        return NULL;
    text[0] = '\0';
    return option->type->spell(option, field_of(option, options), text);
}

bool mt_option_is_set(const mt_option *option, const multum_bake_options *options) {
    if (option->set_flag)
        return *((const bool *)options + option->set_flag);
    const unsigned char *field = field_of(option, options);
    if (option->type->is_set)
        return option->type->is_set(field);
    for (size_t i = 0; i < option->size; i++)
        if (field[i])
            return true;
    return false;
}

bool mt_check_option_value(mt_parser parser, const mt_option *option,
                           const multum_bake_options *options) {
    const bool is_unused = option->set_flag && !mt_option_is_set(option, options);
    if (is_unused || !option->type->check)
        return true;
    return option->type->check(parser, option, field_of(option, options));
}

void mt_copy_option(const mt_option *option, multum_bake_options *to,
                    const multum_bake_options *from) {
    memcpy((char *)to + option->offset, field_of(option, from), option->size);
    if (option->set_flag)
        *((bool *)to + option->set_flag) = mt_option_is_set(option, from);
    if (option->type == &mt_wrap_type)
        to->detect_wrap = from->detect_wrap;
}
