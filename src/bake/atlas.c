#include "bake/atlas.h"

bool mt_check_atlas(mt_call *call, const multum_atlas *atlas) {
    (void)call, (void)atlas;
    return true;
}

bool mt_load_atlas(mt_call *call, mt_base *base, mt_atlas **atlas, multum_bake_report *report) {
    (void)base, (void)atlas, (void)report;
    return MT_FAIL(call, UNSUPPORTED, "this version cannot bake atlases");
}

bool mt_build_atlas_levels(mt_call *call, const mt_base *base, mt_atlas *atlas,
                           const multum_texture *plain, multum_bake_report *report) {
    (void)base, (void)atlas, (void)plain, (void)report;
    return MT_FAIL(call, UNSUPPORTED, "this version cannot bake atlases");
}
