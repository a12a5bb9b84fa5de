/* A camera placed in its scene. */
#ifndef MT_RENDER_CAMERA_H
#define MT_RENDER_CAMERA_H

#include "base/call.h"
#include "multum/render.h"

typedef struct mt_camera {
    double eye[3];
    double axes[3][3]; /* right, down and forward */
    double extent[2];  /* half the view's width and height, at a depth of 1 */
    double near, far;
    double to_clip[4][4];
    double sun[3]; /* the direction to the sun, which stays put as the camera travels */
} mt_camera;

bool mt_check_camera(mt_call *call, const multum_scene *scene, const multum_camera *camera);

mt_camera mt_place_camera(const multum_scene *scene, const multum_camera *options, uint32_t width,
                          uint32_t height);

static inline void mt_to_clip(const mt_camera *camera, const double world[3], double clip[4]) {
    for (int i = 0; i < 4; i++) {
        const double *row = camera->to_clip[i];
        clip[i] = row[0] * world[0] + row[1] * world[1] + row[2] * world[2] + row[3];
    }
}

/* From a depth buffer's value to the distance along the view. */
static inline double mt_view_depth(const mt_camera *camera, double z) {
    return camera->near * camera->far / (camera->far - z * (camera->far - camera->near));
}

#endif
