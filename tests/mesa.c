#include "mesa.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES2/gl2ext.h>
#include <stdio.h>
#include <stdlib.h>

const char *mesa_start(void) {
    static char name[200];
    setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1);
    setenv("LP_NUM_THREADS", "0", 0);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    EGLDisplay display =
        eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    /* Desktop OpenGL takes the same calls and shaders, and some builds of Mesa have nothing else.
     */
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
        return NULL;
    EGLContext context = eglCreateContext(
        display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT,
        (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE});
    if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
        return NULL;
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glDisable(GL_DITHER);
    glEnable(GL_FRAMEBUFFER_SRGB_EXT);
    glFrontFace(GL_CW); /* anticlockwise once y runs down */
    snprintf(name, sizeof name, "%s, %s", glGetString(GL_RENDERER), glGetString(GL_VERSION));
    return name;
}

void mesa_target(int width, int height, bool srgb) {
    GLuint frame, buffers[2];
    glGenFramebuffers(1, &frame);
    glBindFramebuffer(GL_FRAMEBUFFER, frame);
    glGenRenderbuffers(2, buffers);
    for (int i = 0; i < 2; i++) {
        glBindRenderbuffer(GL_RENDERBUFFER, buffers[i]);
        glRenderbufferStorage(GL_RENDERBUFFER,
                              i      ? GL_DEPTH_COMPONENT32F
                              : srgb ? GL_SRGB8_ALPHA8
                                     : GL_RGBA8,
                              width, height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, i ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                                  GL_RENDERBUFFER, buffers[i]);
    }
    glViewport(0, 0, width, height);
}

void mesa_read(int width, int height, uint8_t *texels) {
    glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, texels);
}

GLuint mesa_program(const char *body) {
    return mesa_program_using("", body);
}

GLuint mesa_program_using(const char *functions, const char *body) {
    const char *vertex[] = {
        "#version 300 es\n"
        "layout(location = 0) in vec4 p; layout(location = 1) in vec4 a0;\n"
        "layout(location = 2) in vec4 a1; layout(location = 3) in vec4 a2; out vec4 v0, v1, v2;\n",
        "void main() { gl_Position = vec4(p.xy, 2.0 * p.z - p.w, p.w); v0 = a0; v1 = a1; v2 = a2;",
        "}"};
    const char *declarations =
        "#version 300 es\nprecision highp float; uniform highp sampler2D t0, t1, t2;\n"
        "uniform vec4 u[4]; in vec4 v0, v1, v2; out vec4 color;\n";
    const char *fragment[] = {declarations, functions, "void main() {", body, "}"};
    const GLuint program = glCreateProgram();
    for (int i = 0; i < 2; i++) {
        const GLuint shader = glCreateShader(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        char log[1000] = "";
        glShaderSource(shader, i ? 5 : 3, i ? fragment : vertex, NULL);
        glCompileShader(shader);
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        fputs(log, stderr);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    glUseProgram(program);
    for (int unit = 0; unit < 3; unit++)
        glUniform1i(glGetUniformLocation(program, (char[]){'t', (char)('0' + unit), '\0'}), unit);
    return program;
}

void mesa_uniform(GLuint program, int index, const float values[4]) {
    glUniform4fv(glGetUniformLocation(program, (char[]){'u', '[', (char)('0' + index), ']', '\0'}),
                 1, values);
}

GLuint mesa_texture(const multum_texture *texture) {
    const bool grey = texture->format == MULTUM_FORMAT_R8;
    GLuint name;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    glTexStorage2D(GL_TEXTURE_2D, (GLsizei)texture->level_count,
                   grey            ? GL_R8
                   : texture->srgb ? GL_SRGB8_ALPHA8
                                   : GL_RGBA8,
                   (GLsizei)texture->width, (GLsizei)texture->height);
    for (uint32_t i = 0; i < texture->level_count; i++)
        glTexSubImage2D(GL_TEXTURE_2D, (GLint)i, 0, 0, (GLsizei)texture->levels[i].width,
                        (GLsizei)texture->levels[i].height, grey ? GL_RED : GL_RGBA,
                        GL_UNSIGNED_BYTE, texture->levels[i].data);
    return name;
}

void mesa_bind(int unit, GLuint texture, const multum_sampler *s) {
    static const GLint wraps[] = {GL_CLAMP_TO_EDGE, GL_REPEAT, GL_MIRRORED_REPEAT,
                                  GL_CLAMP_TO_BORDER_EXT};
    static const GLint filters[3][2] = {{GL_LINEAR_MIPMAP_LINEAR, GL_NEAREST_MIPMAP_LINEAR},
                                        {GL_LINEAR_MIPMAP_NEAREST, GL_NEAREST_MIPMAP_NEAREST},
                                        {GL_LINEAR, GL_NEAREST}};
    glActiveTexture(GL_TEXTURE0 + (GLenum)unit);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filters[s->mip][s->min]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filters[MULTUM_LEVEL_NONE][s->mag]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wraps[s->wrap[0]]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wraps[s->wrap[1]]);
    glTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR_EXT, s->border);
    glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_MAX_ANISOTROPY_EXT,
                    s->method == MULTUM_METHOD_ANISOTROPIC ? 16 : 1);
}

GLuint mesa_geometry(const multum_draw *draw) {
    const size_t floats = 4 + (size_t)draw->varying_count,
                 stride = (draw->stride ? draw->stride : floats) * sizeof(float);
    GLuint geometry, buffers[2];
    glGenVertexArrays(1, &geometry);
    glBindVertexArray(geometry);
    glGenBuffers(2, buffers);
    glBindBuffer(GL_ARRAY_BUFFER, buffers[0]);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(draw->vertex_count * stride), draw->vertices,
                 GL_STATIC_DRAW);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[1]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(draw->triangle_count * sizeof(uint32_t[3])),
                 draw->indices, GL_STATIC_DRAW);
    for (size_t first = 0; first < floats; first += 4) {
        glEnableVertexAttribArray((GLuint)first / 4);
        glVertexAttribPointer(
            (GLuint)first / 4, floats - first < 4 ? (GLint)(floats - first) : 4, GL_FLOAT, GL_FALSE,
            (GLsizei)stride,
            (const void *)(first * sizeof(float))); /* NOLINT(performance-no-int-to-ptr) */
    }
    return geometry;
}

void mesa_draw(GLuint geometry, const multum_draw *draw) {
    (draw->cull ? glEnable : glDisable)(GL_CULL_FACE);
    glBindVertexArray(geometry);
    glDrawElements(GL_TRIANGLES, (GLsizei)(3 * draw->triangle_count), GL_UNSIGNED_INT, NULL);
}

void mesa_decode(const multum_texture *blocks, GLenum gl_format, float *texels) {
    typedef void getter(GLenum target, GLint level, GLenum layout, GLenum type, void *texels);
    GLuint name;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    glCompressedTexImage2D(GL_TEXTURE_2D, 0, gl_format, (GLsizei)blocks->width,
                           (GLsizei)blocks->height, 0, (GLsizei)blocks->levels[0].size,
                           blocks->levels[0].data);
    ((getter *)eglGetProcAddress("glGetTexImage"))(GL_TEXTURE_2D, 0, GL_RGBA, GL_FLOAT, texels);
    glDeleteTextures(1, &name);
}
