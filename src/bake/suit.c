#include "bake/suit.h"

#include "bake/settings.h"

bool mt_depends_on_role(const mt_option *option, const multum_bake_options *options) {
    if (option->suits_every_role && option->suits_every_role(options))
        return false;
    return option->suits_role != NULL;
}

mt_option_set mt_unsuited_options(const multum_bake_options *options, mt_option_set candidates) {
    mt_option_set unsuited = 0;
    MT_FOR_EACH_OPTION (option, candidates)
        if (option->suits_role && !option->suits_role(options))
            unsuited |= mt_option_bit(option);
    return unsuited;
}

void mt_clear_settings(multum_bake_options *options, mt_option_set set) {
    MT_FOR_EACH_OPTION (option, set)
        if (option->suits_role)
            mt_copy_option(option, options, &mt_no_settings.options);
}

void mt_drop_unsuited(multum_bake_options *options) {
    mt_clear_settings(options, mt_unsuited_options(options, options->where_suited));
    options->where_suited = 0;
}
