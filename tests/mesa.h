/* OpenGL through Mesa's software driver, with no display: the peer of the sampler and the
 * rasteriser, for tests and benchmarks. Row 0 of a picture is at y = -1, as in Multum. */
#ifndef MULTUM_TESTS_MESA_H
#define MULTUM_TESTS_MESA_H

#include <GLES3/gl3.h>
#include <multum/multum.h>

/* On one thread. Returns the renderer and its version, or NULL if there is no Mesa. */
const char *mesa_start(void);

/* Makes and binds an rgba8 target with a depth buffer. */
void mesa_target(int width, int height, bool srgb);
void mesa_read(int width, int height, uint8_t *texels);

/* The vertex shader passes on `gl_Position`, `v0`, `v1` and `v2`; `body` may use samplers t0 to t2
 * and the vec4 uniforms u[0] to u[3], and sets `color`. The program becomes current. */
GLuint mesa_program(const char *body);
GLuint mesa_program_using(const char *functions, const char *body);
void mesa_uniform(GLuint program, int index, const float values[4]);

/* A 2D texture of r8 or rgba8, with all its levels. */
GLuint mesa_texture(const multum_texture *texture);

/* Level 0 of a compressed texture, as RGBA floats. */
void mesa_decode(const multum_texture *blocks, GLenum gl_format, float *texels);

/* Binds a texture to a unit, with a sampler's state. */
void mesa_bind(int unit, GLuint texture, const multum_sampler *sampler);

/* A draw's vertices and indices, with up to 12 varyings. It becomes current. */
GLuint mesa_geometry(const multum_draw *draw);
void mesa_draw(GLuint geometry, const multum_draw *draw);

#endif
