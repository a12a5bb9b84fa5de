/* Times the sampler and the rasteriser, turn about with Mesa's llvmpipe on one thread.
 *
 * Usage: bench_render [MODEL...]   the default models are the corpus's, if it is there.
 * The loader's own variables choose another Mesa. MULTUM_CPU is avx2 or baseline. */
#include "../tests/mesa.h"
#include "../tests/ramp.h"
#include "bench.h"

#include <limits.h>
#include <unistd.h>

enum { WIDTH = 1920, HEIGHT = 1080, ROUNDS = 15, MAX_MESHES = 64 };

static multum_context context;

typedef struct contest {
    void (*ours)(void *job), (*theirs)(void *job);
    void *job;
} contest;

static void race(const char *name, contest c) {
    double times[3][ROUNDS];
    for (int turn = -3; turn < 3 * ROUNDS; turn++) { /* the first round compiles shaders */
        const int who = (turn + 3) % 3;
        context.threads = (unsigned)who + 1;
        const double start = seconds();
        if (who < 2) {
            c.ours(c.job);
        } else if (c.theirs) {
            c.theirs(c.job);
            glFinish();
        }
        times[who][turn < 0 ? 0 : turn / 3] = seconds() - start;
    }
    const double one = median(times[0], ROUNDS), two = median(times[1], ROUNDS),
                 peer = median(times[2], ROUNDS);
    char versus[32] = "";
    if (c.theirs)
        snprintf(versus, sizeof versus, "%9.1f %6.1fx", WIDTH * HEIGHT / peer / 1e6, peer / one);
    printf("%-36s %8.1f %17s %11.2fx\n", name, WIDTH * HEIGHT / one / 1e6, versus, one / two);
    fflush(stdout);
}

typedef struct ramp_job {
    multum_draw draw;
    multum_texture target;
    GLuint geometry;
} ramp_job;

static void our_ramp(void *job) {
    const ramp_job *ramp = job;
    must(multum_rasterize(&context, &(multum_pass){&ramp->draw, 1}, &ramp->target), &context);
}

static void their_ramp(void *job) {
    const ramp_job *ramp = job;
    mesa_draw(ramp->geometry, &ramp->draw);
}

static void race_ramps(void) {
    multum_texture texture = {MULTUM_FORMAT_RGBA8, 2048, 2048, .srgb = true};
    must(multum_texture_allocate(&context, &texture), &context);
    paint(texture.levels[0].data, 2048, 2048, OPAQUE);
    must(multum_generate_levels(&context, &texture, NULL, NULL), &context);
    multum_sampled *sampled;
    must(multum_sampled_create(&context, &texture, &(multum_sampled_options){.ripmap = true},
                               &sampled),
         &context);
    multum_map map = {sampled, {.wrap = {MULTUM_WRAP_REPEAT, MULTUM_WRAP_REPEAT}}};
    float vertices[4][6];
    ramp_job job = {ramp_draw(vertices, 16, 0.8F, 0.6F, &map),
                    {MULTUM_FORMAT_RGBA8, WIDTH, HEIGHT, .level_count = 1, .srgb = true}};
    must(multum_texture_allocate(&context, &job.target), &context);
    job.geometry = mesa_geometry(&job.draw);
    const GLuint theirs = mesa_texture(&texture);
    mesa_program("color = texture(t0, v0.xy);");
    static const char *const names[] = {"ramp, trilinear", "ramp, 16x anisotropic", "ramp, EWA",
                                        "ramp, ripmap"};
    for (multum_method method = MULTUM_METHOD_ISOTROPIC; method <= MULTUM_METHOD_RIPMAP; method++) {
        map.sampler.method = method;
        mesa_bind(0, theirs, &map.sampler);
        race(names[method],
             (contest){our_ramp, method <= MULTUM_METHOD_ANISOTROPIC ? their_ramp : NULL, &job});
    }
    multum_sampled_free(sampled);
    multum_texture_free(&texture);
    multum_texture_free(&job.target);
}

/* The work of the built-in shader: u[0] is the colour, u[1] the roughness, metalness and cutoff,
 * and u[2] the eye. Each line is added only where the material has that part. */
static GLuint material_program(const multum_material *m, bool lit) {
    char body[4000];
    snprintf(body, sizeof body,
             "color = u[0] * vec4(v0.zw, v1.xy); %s %s %s %s %s %s color.a = 1.0;",
             m->color_map.texture ? "color *= texture(t0, v0.xy);" : "",
             m->opacity == MULTUM_OPACITY_TEST ? "if (color.a < u[1].z) discard;" : "",
             lit ? "vec3 p = vec3(v1.zw, v2.x), n = normalize(v2.yzw), e = normalize(u[2].xyz - "
                   "p); vec2 s = u[1].xy;"
                 : "",
             lit && m->normal_map.texture
                 ? "vec3 dx = dFdx(p), dy = dFdy(p), b = texture(t1, v0.xy).xyz * 2.0 - 1.0;"
                   "vec2 a = dFdx(v0.xy), c = dFdy(v0.xy); float k = sign(a.x * c.y - c.x * a.y);"
                   "vec3 r = (dx * c.y - dy * a.y) * k, t = (dx * c.x - dy * a.x) * k;"
                   "n = normalize(normalize(r - n * dot(r, n)) * b.x + normalize(t - n * dot(t, "
                   "n)) * b.y + n * b.z);"
                 : "",
             lit && m->roughness_map.texture ? "s *= texture(t2, v0.xy).gb;" : "",
             lit ? "vec3 l = vec3(-0.133, 0.643, 0.754), h = normalize(e + l); if "
                   "(!gl_FrontFacing) n = -n;"
                   "float nl = max(dot(n, l), 0.0), nv = max(dot(n, e), 0.001), nh = max(dot(n, "
                   "h), 0.0), q = max(s.x, 0.089);"
                   "q *= q; q *= q; float d = nh * nh * (q - 1.0) + 1.0, g = 1.0 - dot(e, h);"
                   "float lobe = q * 0.159 / (d * d * (nl * sqrt(nv * nv * (1.0 - q) + q) + nv * "
                   "sqrt(nl * nl * (1.0 - q) + q)));"
                   "vec3 f = mix(mix(vec3(0.04), color.rgb, s.y), vec3(1.0), g * g * g * g * g);"
                   "color.rgb = (color.rgb * (1.0 - s.y) * (1.0 - f) * 0.318 + f * lobe) * nl * "
                   "2.6 + color.rgb * (0.22 + 0.11 * n.y);"
                 : "");
    return mesa_program(body);
}

/* Reads a texture back through lookups at its texel centres, as sRGB or linear rgba8. */
static GLuint upload(const multum_sampled *sampled) {
    const multum_texture *shape = multum_sampled_shape(sampled);
    multum_texture texture = {MULTUM_FORMAT_RGBA8, shape->width, shape->height,
                              .level_count = shape->level_count, .srgb = shape->srgb};
    must(multum_texture_allocate(&context, &texture), &context);
    for (uint32_t i = 0; i < texture.level_count; i++) {
        const multum_level *level = &texture.levels[i];
        multum_map map = {sampled,
                          {.mag = MULTUM_TEXEL_NEAREST,
                           .min = MULTUM_TEXEL_NEAREST,
                           .min_lod = (float)i,
                           .max_lod = (float)i + 1e-9F}};
        const float vertices[3][6] = {
            {-1, -1, 0, 1, 0, 0}, {3, -1, 0, 1, 2, 0}, {-1, 3, 0, 1, 0, 2}};
        const multum_texture target = {texture.format, level->width,      level->height, 1, 1, 1, 1,
                                       texture.srgb,   .levels = {*level}};
        must(multum_rasterize(
                 &context,
                 &(multum_pass){&(multum_draw){vertices[0], 3, 0, 2, NULL, 1, shade_with_map, &map},
                                1},
                 &target),
             &context);
    }
    const GLuint name = mesa_texture(&texture);
    multum_texture_free(&texture);
    return name;
}

typedef struct model_job {
    multum_scene scene;
    multum_render_options options;
    float eye[4];
    struct {
        multum_draw draw;
        GLuint geometry, program, textures[3];
    } meshes[MAX_MESHES];
} model_job;

static void our_model(void *job) {
    const model_job *model = job;
    multum_texture picture;
    must(multum_render(&context, &model->scene, &model->options, &picture, NULL), &context);
    multum_texture_free(&picture);
}

static void their_model(void *job) {
    const model_job *model = job;
    glClearColor(0.32F, 0.42F, 0.55F, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    for (size_t i = 0; i < model->scene.mesh_count; i++) {
        const multum_material *m = model->scene.meshes[i].material;
        const multum_map *maps[] = {&m->color_map, &m->normal_map, &m->roughness_map};
        glUseProgram(model->meshes[i].program);
        mesa_uniform(model->meshes[i].program, 0, m->color);
        mesa_uniform(model->meshes[i].program, 1,
                     (float[]){m->roughness, m->metalness, m->cutoff, 0});
        mesa_uniform(model->meshes[i].program, 2, model->eye);
        for (int unit = 0; unit < 3; unit++) {
            multum_sampler sampler = {
                .mag = maps[unit]->sampler.mag,
                .wrap = {maps[unit]->sampler.wrap[0], maps[unit]->sampler.wrap[1]}};
            mesa_bind(unit, model->meshes[i].textures[unit], &sampler);
        }
        mesa_draw(model->meshes[i].geometry, &model->meshes[i].draw);
    }
}

/* Mesa gets its vertices already transformed, which Multum does within its time. */
static void prepare_mesh(model_job *job, size_t index, float matrix[4][4]) {
    const multum_mesh *mesh = &job->scene.meshes[index];
    float *vertices = malloc(mesh->vertex_count * sizeof(float[16])), *out = vertices;
    for (const multum_vertex *v = mesh->vertices; v < mesh->vertices + mesh->vertex_count;
         v++, out += 16) {
        for (int i = 0; i < 4; i++)
            out[i] = matrix[i][0] * v->position[0] + matrix[i][1] * v->position[1] +
                     matrix[i][2] * v->position[2] + matrix[i][3];
        memcpy(out + 4, v, sizeof *v);
    }
    const multum_material *m = mesh->material;
    job->meshes[index].draw =
        (multum_draw){vertices,
                      mesh->vertex_count,
                      0,
                      12,
                      mesh->indices,
                      mesh->triangle_count,
                      .cull = m->double_sided ? MULTUM_CULL_NONE : MULTUM_CULL_BACK};
    job->meshes[index].geometry = mesa_geometry(&job->meshes[index].draw);
    free(vertices);
    const multum_sampled *maps[] = {m->color_map.texture, m->normal_map.texture,
                                    m->roughness_map.texture};
    for (int unit = 0; unit < 3; unit++)
        job->meshes[index].textures[unit] = maps[unit] ? upload(maps[unit]) : 0;
}

/* The mean difference between the two pictures, which shows that they did the same job. */
static double difference(const model_job *job) {
    multum_texture ours;
    uint8_t *theirs = malloc((size_t)WIDTH * HEIGHT * 4);
    mesa_read(WIDTH, HEIGHT, theirs);
    must(multum_render(&context, &job->scene, &job->options, &ours, NULL), &context);
    double sum = 0;
    for (size_t i = 0; i < ours.levels[0].size; i++)
        sum += abs(theirs[i] - ((uint8_t *)ours.levels[0].data)[i]);
    multum_texture_free(&ours);
    free(theirs);
    return sum / (3.0 * WIDTH * HEIGHT);
}

static void race_model(const char *path) {
    model_job job = {.options = {WIDTH, HEIGHT, MULTUM_RENDER_TRILINEAR}};
    must(multum_scene_load(&context, path, NULL, &job.scene), &context);
    float matrix[4][4];
    must(multum_camera_matrix(&context, &job.scene, &job.options, matrix, job.eye), &context);
    for (int lit = 0; lit < 2 && job.scene.mesh_count <= MAX_MESHES; lit++) {
        for (size_t i = 0; i < job.scene.mesh_count; i++) {
            if (!lit)
                prepare_mesh(&job, i, matrix);
            job.meshes[i].program = material_program(job.scene.meshes[i].material, lit);
        }
        char name[64];
        snprintf(name, sizeof name, "%.24s, %s", strrchr(path, '/') ? strrchr(path, '/') + 1 : path,
                 lit ? "GGX" : "unlit");
        job.options.shading = lit ? MULTUM_SHADING_GGX : MULTUM_SHADING_UNLIT;
        race(name, (contest){our_model, their_model, &job});
        if (difference(&job) > 0.5)
            printf("  (the two pictures differ by %.2f steps on average)\n", difference(&job));
    }
    multum_scene_free(&job.scene);
}

int main(int argc, char **argv) {
    const char *mesa = mesa_start();
    if (!mesa) {
        fputs("Mesa's EGL could not be started\n", stderr);
        return 1;
    }
    context.cpu = chosen_cpu();
    printf("\n1920x1080 in sRGB, million pixels a second on one thread, beside %s\n\n", mesa);
    printf("%-36s %8s %9s %7s %12s\n", "case", "multum", "llvmpipe", "ratio", "two threads");
    mesa_target(WIDTH, HEIGHT, true);
    race_ramps();
    glEnable(GL_DEPTH_TEST);
    for (int i = 1; i < argc; i++)
        race_model(argv[i]);
    static const char *const models[] = {"monobloc_chair/plastic_monobloc_chair_01_1k.gltf",
                                         "bush/Bush_Common_Flowers.gltf", "portal/portal.glb",
                                         "obj_fox/animal-fox.obj"};
    for (size_t i = 0; argc == 1 && i < COUNT(models); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/scenes/%s", setting("MULTUM_CORPUS", "../shared/corpus"),
                 models[i]);
        if (access(path, R_OK) == 0)
            race_model(path);
    }
    return 0;
}
