/* Checking a bake's options, and the public functions that reach them by name. */
#include "bake/options.h"

#include "bake/atlas.h"
#include "bake/option_types.h"
#include "bake/suit.h"

#include <stdio.h>
#include <string.h>

/* Room for an option's name with its two dashes. */
enum { FLAG_SIZE = 80 };

bool mt_can_bake_to(multum_format format) {
    if (!format || format == MULTUM_FORMAT_ANY_ASTC)
        return true;
    return mt_format_of(format)->family == MT_FAMILY_PLAIN || mt_has_encoder(format);
}

/* Zero is each option's default, and needs no check. That spares a small bake most of the table. */
static mt_option_set find_touched(const multum_bake_options *options) {
    static const multum_bake_options zeroed;
    mt_option_set touched = 0;
    for (int i = 0; i < mt_option_count; i++) {
        const mt_option *option = &mt_options[i];
        const char *field = (const char *)options + option->offset;
        if (option->set_flag || memcmp(field, &zeroed, option->size) != 0)
            touched |= (mt_option_set)1 << i;
    }
    return touched;
}

static bool check_values(mt_call *call, const multum_bake_options *options, mt_option_set set) {
    MT_FOR_EACH_OPTION (option, set) {
        char flag[FLAG_SIZE] = "--", problem[MULTUM_ERROR_SIZE];
        strncat(flag, option->name, sizeof flag - sizeof "--");
        if (!mt_check_option_value((mt_parser){flag, problem}, option, options))
            return MT_FAIL(call, ARGUMENT, "%s", problem);
    }
    return true;
}

static bool check_rule(mt_call *call, mt_option_rule rule, const multum_bake_options *options) {
    if (rule.holds && !rule.holds(options))
        return MT_FAIL(call, ARGUMENT, "%s", rule.error);
    return true;
}

static bool check_rules(mt_call *call, const multum_bake_options *options, mt_option_set set) {
    MT_FOR_EACH_OPTION (option, set) {
        if (!mt_option_is_set(option, options))
            continue;
        if (!check_rule(call, option->needs, options))
            return false;
        if (options->role && !check_rule(call, option->needs_of_role, options))
            return false;
    }
    return true;
}

bool mt_check_bake_options(mt_call *call, const multum_bake_options *options) {
    if (!options)
        return true;
    const mt_option_set touched = find_touched(options);
    if (!check_values(call, options, touched))
        return false;
    multum_bake_options suited = *options;
    if (suited.role)
        mt_drop_unsuited(&suited);
    return check_rules(call, &suited, touched) && mt_check_atlas(call, &options->atlas);
}

static bool set_option(mt_call *call, multum_bake_options *options, const char *name,
                       const char *value) {
    char flag[FLAG_SIZE], problem[MULTUM_ERROR_SIZE];
    snprintf(flag, sizeof flag, "--%s", name);
    const mt_option *option = mt_find_option(name);
    if (!option)
        return MT_FAIL(call, ARGUMENT, "there is no option %s; %s", flag,
                       call->context->command_line_errors ? "see `multum bake --help`"
                                                          : "multum_describe_option lists them");
    multum_bake_options changed = *options;
    if (!mt_parse_option((mt_parser){flag, problem}, option, value, &changed))
        return MT_FAIL(call, ARGUMENT, "%s", problem);
    *options = changed;
    return true;
}

multum_status multum_set_option(multum_context *context, multum_bake_options *options,
                                const char *name, const char *value) {
    mt_call call;
    if (mt_begin(&call, context) && mt_require(&call, options && name, "options and a name"))
        set_option(&call, options, name + strspn(name, "-"), value ? value : "");
    return mt_end(&call);
}

bool multum_describe_option(size_t index, multum_option_info *info) {
    if (index >= (size_t)mt_option_count || !info)
        return false;
    const mt_option *option = &mt_options[index];
    *info = (multum_option_info){
        .name = option->name,
        .kind = option->type->kind,
        .choices = option->choices,
        .minimum = option->minimum,
        .maximum = option->maximum,
        .value_name = option->value_name,
        .help = option->help,
        .section = option->section,
        .applies_to_audit = option->describes_use,
    };
    return true;
}
