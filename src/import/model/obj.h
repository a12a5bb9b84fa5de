/* An open OBJ model, between the reader of its materials and that of its meshes. */
#ifndef MT_IMPORT_MODEL_OBJ_H
#define MT_IMPORT_MODEL_OBJ_H

#include "import/model/model.h"
#include "import/model/obj_text.h"

typedef struct mt_material_name {
    const char *name;
    size_t index; /* in the model's materials */
} mt_material_name;

typedef struct mt_obj {
    mt_obj_text text;
    mt_material_name *names; /* sorted */
    size_t name_count;
    mt_folder_cache folders;
} mt_obj;

/* The first material of that name, or else the model's last, which has none. */
size_t mt_find_obj_material(const mt_model *model, const char *name);

#endif
