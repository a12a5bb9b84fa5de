/* Uploads every level of a baked file to OpenGL, and draws one of them into a PNG. It needs no
 * window. Usage: upload_opengl BAKED LEVEL OUT.png */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>

#include <GLES2/gl2ext.h>
#include <multum/multum.h>
#include <stdio.h>
#include <stdlib.h>

static GLenum internal_format(const multum_texture *t) {
    if (t->format >= MULTUM_FORMAT_ASTC_4X4 && t->format <= MULTUM_FORMAT_ASTC_12X12)
        return (t->srgb ? GL_COMPRESSED_SRGB8_ALPHA8_ASTC_4x4_KHR
                        : GL_COMPRESSED_RGBA_ASTC_4x4_KHR) +
               (t->format - MULTUM_FORMAT_ASTC_4X4);
    if (t->format == MULTUM_FORMAT_BC7)
        return t->srgb ? GL_COMPRESSED_SRGB_ALPHA_BPTC_UNORM_EXT
                       : GL_COMPRESSED_RGBA_BPTC_UNORM_EXT;
    return t->format != MULTUM_FORMAT_RGBA8 ? GL_NONE : t->srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8;
}

static bool upload(const multum_texture *t) {
    const GLenum format = internal_format(t);
    GLuint name;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    glTexStorage2D(GL_TEXTURE_2D, (GLsizei)t->level_count, format, (GLsizei)t->width,
                   (GLsizei)t->height);
    for (GLint i = 0; i < (GLint)t->level_count; i++) {
        const multum_level *level = &t->levels[i];
        const GLsizei width = (GLsizei)level->width, height = (GLsizei)level->height;
        if (t->format == MULTUM_FORMAT_RGBA8)
            glTexSubImage2D(GL_TEXTURE_2D, i, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE,
                            level->data);
        else
            glCompressedTexSubImage2D(GL_TEXTURE_2D, i, 0, 0, width, height, format,
                                      (GLsizei)level->size, level->data);
    }
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    return glGetError() == GL_NO_ERROR;
}

static bool start_opengl(void) {
    EGLDisplay display =
        eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
        return false;
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    return context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

static void attach(GLuint program, GLenum stage, const char *source) {
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

/* The texture fills the picture, so the GPU picks the level of the picture's size. */
static void draw(const multum_texture *picture) {
    const GLsizei width = (GLsizei)picture->width, height = (GLsizei)picture->height;
    const GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER,
           "#version 430\nout vec2 uv; void main() { uv = vec2(gl_VertexID & 1, gl_VertexID / 2);"
           "gl_Position = vec4(2 * uv - 1, 0, 1); }");
    attach(program, GL_FRAGMENT_SHADER,
           "#version 430\nin vec2 uv; out vec4 color; uniform sampler2D map;"
           "void main() { color = texture(map, uv); }");
    glLinkProgram(program);
    glUseProgram(program);
    GLuint frame, target, vertices;
    glGenVertexArrays(1, &vertices);
    glBindVertexArray(vertices);
    glGenRenderbuffers(1, &target);
    glBindRenderbuffer(GL_RENDERBUFFER, target);
    glRenderbufferStorage(GL_RENDERBUFFER, picture->srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8, width,
                          height);
    glGenFramebuffers(1, &frame);
    glBindFramebuffer(GL_FRAMEBUFFER, frame);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, target);
    glEnable(GL_FRAMEBUFFER_SRGB_EXT);
    glViewport(0, 0, width, height);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, picture->levels[0].data);
}

static const char *run(multum_context *context, char **argv, multum_texture *baked,
                       multum_texture *picture) {
    if (multum_read(context, &(multum_source){argv[1]}, baked))
        return context->error;
    const unsigned long level = strtoul(argv[2], NULL, 10);
    if (level >= baked->level_count)
        return "the file has no such level";
    if (!start_opengl())
        return "EGL gives no OpenGL 4.3 context";
    if (!upload(baked))
        return "this example takes rgba8, and bc7 or ASTC where the driver does";
    *picture = (multum_texture){MULTUM_FORMAT_RGBA8, baked->levels[level].width,
                                baked->levels[level].height, .level_count = 1, .srgb = baked->srgb};
    if (multum_texture_allocate(context, picture))
        return context->error;
    draw(picture);
    return multum_write_file(context, picture, argv[3], NULL) ? context->error : NULL;
}

int main(int argc, char **argv) {
    multum_context context = {0};
    multum_texture baked = {0}, picture = {0};
    const char *error = argc == 4 ? run(&context, argv, &baked, &picture)
                                  : "usage: upload_opengl BAKED LEVEL OUT.png";
    if (error)
        fprintf(stderr, "%s\n", error);
    multum_texture_free(&baked);
    multum_texture_free(&picture);
    return error != NULL;
}
