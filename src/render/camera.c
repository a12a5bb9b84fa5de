#include "render/camera.h"

#include <math.h>

static const double DEGREE = 3.14159265358979323846 / 180;

bool mt_check_camera(mt_call *call, const multum_scene *scene, const multum_camera *camera) {
    const float largest = 1e4F;
    if (!(camera->fov >= 0 && camera->fov < 180) || !(fabsf(camera->pitch) <= 90) ||
        !isfinite(camera->yaw + camera->travel))
        return MT_FAIL(
            call, ARGUMENT,
            "the field of view must be under 180 degrees, and the pitch within -90 to 90");
    if (!(camera->distance >= 0 && camera->distance <= largest) ||
        !(fabsf(camera->height) <= largest) ||
        (scene->kind == MULTUM_SCENE_FLOOR && camera->height < 0))
        return MT_FAIL(
            call, ARGUMENT,
            "the camera must be above the floor, with a height and a distance of at most %g",
            largest);
    return true;
}

static void aim(mt_camera *c, double yaw, double pitch) {
    const double sy = sin(yaw), cy = cos(yaw), sp = sin(pitch), cp = cos(pitch);
    const double axes[3][3] = {{cy, 0, -sy}, {sy * sp, -cp, cy * sp}, {-sy * cp, -sp, -cy * cp}};
    for (int i = 0; i < 9; i++)
        c->axes[i / 3][i % 3] = axes[i / 3][i % 3];
}

static void place_sun(mt_camera *c, double yaw, double elevation) {
    c->sun[0] = -sin(yaw) * cos(elevation), c->sun[1] = sin(elevation),
    c->sun[2] = -cos(yaw) * cos(elevation);
}

static void stand_on_floor(mt_camera *c, const multum_camera *camera, double pitch, uint32_t rows) {
    const double height = camera->height > 0 ? camera->height : 1, yaw = camera->yaw * DEGREE;
    aim(c, yaw, pitch);
    place_sun(c, yaw - 12 * DEGREE, 22 * DEGREE); /* ahead, so that its highlight is in view */
    c->eye[0] = -sin(yaw) * camera->travel, c->eye[1] = height,
    c->eye[2] = -cos(yaw) * camera->travel;
    c->far = camera->distance > 0 ? camera->distance : 100 * height;
    /* The floor ends between two rows of pixels. Its edge then adds no error to a sampler's. */
    const double drop_per_row = 2 * c->extent[1] * cos(pitch) / rows,
                 drop_at_top = sin(pitch) - drop_per_row * rows / 2;
    const double row = ceil((height / c->far - drop_at_top) / drop_per_row);
    if (row > 0 && row < rows)
        c->far = height / (drop_at_top + row * drop_per_row);
    c->near = fmin(height, c->far) / 20;
}

static double find_bounds(const multum_scene *scene, double centre[3]) {
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY},
           squared_radius = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (const multum_mesh *mesh = scene->meshes; mesh < scene->meshes + scene->mesh_count;
             mesh++) {
            for (const multum_vertex *v = mesh->vertices; v < mesh->vertices + mesh->vertex_count;
                 v++) {
                if (!isfinite(v->position[0] + v->position[1] + v->position[2]))
                    continue;
                double squared = 0;
                for (int i = 0; i < 3; i++) {
                    const double p = v->position[i];
                    low[i] = p < low[i] ? p : low[i], high[i] = p > high[i] ? p : high[i];
                    centre[i] = (low[i] + high[i]) / 2;
                    squared += (p - centre[i]) * (p - centre[i]);
                }
                squared_radius = pass && squared > squared_radius ? squared : squared_radius;
            }
        }
    }
    return squared_radius > 0 ? sqrt(squared_radius) : 1;
}

static void circle_model(mt_camera *c, const multum_scene *scene, const multum_camera *camera,
                         double pitch) {
    const double radius = find_bounds(scene, c->eye), yaw = (30 + camera->yaw) * DEGREE,
                 narrower = fmin(c->extent[0], c->extent[1]);
    const double distance =
        radius *
        (camera->distance > 0 ? camera->distance : 1.05 * sqrt(1 + narrower * narrower) / narrower);
    aim(c, yaw + camera->travel * DEGREE, pitch);
    place_sun(c, yaw + 140 * DEGREE, 40 * DEGREE); /* over the left shoulder */
    c->eye[1] += camera->height * radius;
    for (int i = 0; i < 3; i++)
        c->eye[i] -= c->axes[2][i] * distance;
    const double reach = radius * (1.01 + fabsf(camera->height));
    c->near = fmax(distance - reach, radius / 100), c->far = distance + reach;
}

mt_camera mt_place_camera(const multum_scene *scene, const multum_camera *camera, uint32_t width,
                          uint32_t height) {
    const double extent = tan((camera->fov > 0 ? camera->fov : 50) * DEGREE / 2),
                 pitch = (camera->has_pitch ? camera->pitch : 15) * DEGREE;
    mt_camera c = {.extent = {extent * width / height, extent}};
    if (scene->kind == MULTUM_SCENE_FLOOR)
        stand_on_floor(&c, camera, pitch, height);
    else
        circle_model(&c, scene, camera, pitch);
    const double scales[4] = {1 / c.extent[0], 1 / c.extent[1], c.far / (c.far - c.near), 1};
    for (int row = 0; row < 4; row++) {
        for (int k = 0; k < 3; k++) {
            c.to_clip[row][k] = c.axes[row < 2 ? row : 2][k] * scales[row];
            c.to_clip[row][3] -= c.to_clip[row][k] * c.eye[k];
        }
    }
    c.to_clip[2][3] -= c.near * scales[2];
    return c;
}
