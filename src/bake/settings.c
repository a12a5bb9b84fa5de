#include "bake/settings.h"

#include <string.h>

const mt_settings mt_no_settings = {.options.detect_wrap = true};

void mt_give_wrap(mt_settings *settings, multum_wrap u, multum_wrap v) {
    MT_GIVE(settings, wrap_u, u);
    settings->options.wrap_v = v;
    settings->options.detect_wrap = false;
}

void mt_give_swizzle(mt_settings *settings, const char swizzle[5]) {
    memcpy(settings->options.swizzle, swizzle, sizeof settings->options.swizzle);
    settings->given |= MT_OPTION(swizzle);
}

void mt_give_channels(mt_settings *settings, const multum_meaning channels[4]) {
    memcpy(settings->options.channels, channels, sizeof settings->options.channels);
    settings->given |= MT_OPTION(channels);
}

void mt_copy_settings(mt_settings *to, const mt_settings *from, mt_option_set set) {
    MT_FOR_EACH_OPTION (option, set)
        mt_copy_option(option, &to->options, &from->options);
    to->given = (to->given & ~set) | (from->given & set);
}

mt_settings mt_settings_of_use(const multum_bake_options *options) {
    mt_settings settings = mt_no_settings;
    MT_FOR_EACH_OPTION (option, MT_ALL_OPTIONS) {
        if (option->describes_use && mt_option_is_set(option, options)) {
            mt_copy_option(option, &settings.options, options);
            settings.given |= mt_option_bit(option);
        }
    }
    return settings;
}

int mt_compare_settings(const mt_settings *a, const mt_settings *b) {
    MT_FOR_EACH_OPTION (option, a->given | b->given) {
        if (!(a->given & mt_option_bit(option)))
            return 1;
        if (!(b->given & mt_option_bit(option)))
            return -1;
        char a_text[MT_VALUE_SIZE], b_text[MT_VALUE_SIZE];
        const char *a_value = mt_spell_option(option, &a->options, a_text);
        const char *b_value = mt_spell_option(option, &b->options, b_text);
        const int order = a_value && b_value ? strcmp(a_value, b_value) : 0;
        if (order)
            return order;
    }
    return 0;
}
