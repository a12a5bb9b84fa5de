/* Places the camera and the sun for a scene: above the floor, or on an orbit around a sphere or a
 * model. The world is right-handed with y up, and at a yaw of 0 the camera looks along -z. */
#include "render/camera.h"

#include "base/maths.h"

#include <math.h>
#include <string.h>

static const double DEGREE = MT_PI / 180;

/* In degrees. */
enum { DEFAULT_FOV = 50, DEFAULT_PITCH = 15, ORBIT_START_YAW = 30 };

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

static void aim(mt_camera *camera, double yaw, double pitch) {
    const double axes[3][3] = {{cos(yaw), 0, -sin(yaw)},
                               {sin(yaw) * sin(pitch), -cos(pitch), cos(yaw) * sin(pitch)},
                               {-sin(yaw) * cos(pitch), -sin(pitch), -cos(yaw) * cos(pitch)}};
    memcpy(camera->axes, axes, sizeof axes);
}

static void place_sun(mt_camera *camera, double yaw, double elevation) {
    camera->sun[0] = -sin(yaw) * cos(elevation);
    camera->sun[1] = sin(elevation);
    camera->sun[2] = -cos(yaw) * cos(elevation);
}

/* Pulls the far plane in until the floor ends between two rows of pixels. Its edge then adds no
 * error to a sampler's. A ray's drop is how far it falls for each unit of depth. */
static void snap_far_plane(mt_camera *camera, double pitch, uint32_t rows) {
    const double height = camera->eye[1];
    const double drop_per_row = 2 * camera->extent[1] * cos(pitch) / rows;
    const double drop_at_top = sin(pitch) - drop_per_row * rows / 2;
    const double row = ceil((height / camera->far - drop_at_top) / drop_per_row);
    if (row > 0 && row < rows)
        camera->far = height / (drop_at_top + row * drop_per_row);
}

static void stand_on_floor(mt_camera *camera, const multum_camera *options, double pitch,
                           uint32_t rows) {
    const double height = options->height > 0 ? options->height : 1;
    const double yaw = options->yaw * DEGREE;
    aim(camera, yaw, pitch);
    place_sun(camera, yaw - 12 * DEGREE, 22 * DEGREE); /* ahead, so its highlight is in view */
    camera->eye[0] = -sin(yaw) * options->travel;
    camera->eye[1] = height;
    camera->eye[2] = -cos(yaw) * options->travel;
    camera->far = options->distance > 0 ? options->distance : 100 * height;
    snap_far_plane(camera, pitch, rows);
    camera->near = fmin(height, camera->far) / 20;
}

static bool is_finite(const float position[3]) {
    return isfinite(position[0] + position[1] + position[2]);
}

/* The centre of the scene's bounding box. It is left as it was if no vertex is finite. */
static void find_centre(const multum_scene *scene, double centre[3]) {
    double low[3] = {INFINITY, INFINITY, INFINITY};
    double high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t m = 0; m < scene->mesh_count; m++) {
        for (size_t v = 0; v < scene->meshes[m].vertex_count; v++) {
            const float *position = scene->meshes[m].vertices[v].position;
            if (!is_finite(position))
                continue;
            for (int i = 0; i < 3; i++) {
                low[i] = position[i] < low[i] ? position[i] : low[i];
                high[i] = position[i] > high[i] ? position[i] : high[i];
                centre[i] = (low[i] + high[i]) / 2;
            }
        }
    }
}

/* The distance from `centre` to the farthest vertex, or 1 if the scene is a point. */
static double find_radius(const multum_scene *scene, const double centre[3]) {
    double largest = 0;
    for (size_t m = 0; m < scene->mesh_count; m++) {
        for (size_t v = 0; v < scene->meshes[m].vertex_count; v++) {
            const float *position = scene->meshes[m].vertices[v].position;
            double squared = 0;
            for (int i = 0; i < 3; i++)
                squared += (position[i] - centre[i]) * (position[i] - centre[i]);
            if (is_finite(position) && squared > largest)
                largest = squared;
        }
    }
    return largest > 0 ? sqrt(largest) : 1;
}

static void orbit_model(mt_camera *camera, const multum_scene *scene, const multum_camera *options,
                        double pitch) {
    find_centre(scene, camera->eye);
    const double radius = find_radius(scene, camera->eye);
    const double yaw = (ORBIT_START_YAW + options->yaw) * DEGREE;
    /* By default the bounding sphere fills the view's narrower side, with 5% to spare. */
    const double narrower = fmin(camera->extent[0], camera->extent[1]);
    const double radii =
        options->distance > 0 ? options->distance : 1.05 * sqrt(1 + narrower * narrower) / narrower;
    const double distance = radius * radii;
    aim(camera, yaw + options->travel * DEGREE, pitch);
    place_sun(camera, yaw + 140 * DEGREE, 40 * DEGREE); /* over the left shoulder */
    camera->eye[1] += options->height * radius;
    for (int i = 0; i < 3; i++)
        camera->eye[i] -= camera->axes[2][i] * distance;
    const double half_depth = radius * (1.01 + fabsf(options->height));
    camera->near = fmax(distance - half_depth, radius / 100);
    camera->far = distance + half_depth;
}

/* The product of the view and the projection, with depth from 0 to 1 and y down, as in Vulkan. */
static void make_matrix(mt_camera *camera) {
    const double scales[4] = {1 / camera->extent[0], 1 / camera->extent[1],
                              camera->far / (camera->far - camera->near), 1};
    for (int row = 0; row < 4; row++) {
        for (int k = 0; k < 3; k++) {
            camera->to_clip[row][k] = camera->axes[row < 2 ? row : 2][k] * scales[row];
            camera->to_clip[row][3] -= camera->to_clip[row][k] * camera->eye[k];
        }
    }
    camera->to_clip[2][3] -= camera->near * scales[2];
}

mt_camera mt_place_camera(const multum_scene *scene, const multum_camera *options, uint32_t width,
                          uint32_t height) {
    const double extent = tan((options->fov > 0 ? options->fov : DEFAULT_FOV) * DEGREE / 2);
    const double pitch = (options->has_pitch ? options->pitch : DEFAULT_PITCH) * DEGREE;
    mt_camera camera = {.extent = {extent * width / height, extent}};
    if (scene->kind == MULTUM_SCENE_FLOOR)
        stand_on_floor(&camera, options, pitch, height);
    else
        orbit_model(&camera, scene, options, pitch);
    make_matrix(&camera);
    return camera;
}
