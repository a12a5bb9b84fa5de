#ifndef MT_SCENE_SCENE_H
#define MT_SCENE_SCENE_H

#include "base/call.h"
#include "multum/scene.h"

/* Refuses an output that is one of the files that a loaded scene's textures came from. */
bool mt_check_not_scene_input(mt_call *call, const multum_scene *scene, const char *output);

#endif
