#include "file/model/opener.h"

#include "base/list.h"
#include "base/maths.h"
#include "base/memory.h"
#include "file/gltf.h"
#include "file/input.h"
#include "file/path.h"
#include "file/text.h"

#include <string.h>
#include <sys/stat.h>

typedef struct open_file {
    struct aiFile file;
    mt_input input;
    size_t start, at; /* assimp sees the file from `start` on */
} open_file;

static size_t read_items(struct aiFile *file, char *bytes, size_t size, size_t count) {
    open_file *f = (open_file *)file;
    const size_t done = mt_read_some(&f->input, f->start + f->at, bytes, size * count);
    f->at += done;
    return done ? done / size : 0;
}

static size_t tell(struct aiFile *file) {
    return ((open_file *)file)->at;
}

static size_t size_of(struct aiFile *file) {
    const open_file *f = (open_file *)file;
    return (size_t)f->input.size - f->start;
}

static enum aiReturn seek(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    ((open_file *)file)->at = offset + (origin == aiOrigin_CUR   ? tell(file)
                                        : origin == aiOrigin_END ? size_of(file)
                                                                 : 0);
    return aiReturn_SUCCESS;
}

/* assimp finds no mesh in an OBJ that is UTF-16. It crashes on such an MTL, and on a map that comes
 * before it has seen a material, which it does not on an indented first line. */
static bool check_text(const open_file *f, bool is_library) {
    const mt_input *input = &f->input;
    char text[4096];
    const size_t size = mt_read_some(input, 0, text, sizeof text - 1);
    text[size] = '\0';
    if (strlen(text) < mt_min_size(size, 4))
        return MT_FAIL(input->call, CORRUPT, "is not UTF-8 text; save it as UTF-8");
    for (const char *line = text + f->start; is_library && *line && strncmp(line, "newmtl", 6) != 0;
         line += strcspn(line, "\r\n"), line += strspn(line, " \t\r\n"))
        if (strchr("mbnd", mt_fold(*line))) /* map_Kd, bump, norm, disp and the like */
            return MT_FAIL(input->call, CORRUPT,
                           "it must start with newmtl, in small letters and not indented");
    return true;
}

/* assimp puts the model's folder before the name, and tries other spellings until one opens. */
static bool find_part(mt_opener *opener, const char *name, multum_source *source) {
    const size_t folder = (size_t)(mt_file_name(opener->model) - opener->model);
    struct stat status;
    const char *path = stat(name, &status) != 0 && strncmp(name, opener->model, folder) == 0
                           ? mt_resolve_model_name(opener->call, opener->model, name + folder)
                           : mt_text(opener->call, "%s", name);
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        if (!opener->missing && !opener->found.count)
            opener->missing = path;
        return false;
    }
    opener->missing = NULL;
    /* A blank MTL is legal, but assimp refuses text of under 8 bytes, not counting a mark. */
    const bool blank = status.st_size < 8 + MT_MARK_SIZE && !mt_is_gltf(opener->model);
    *source = blank ? (multum_source){path, "# blank\n", 8} : (multum_source){path};
    return mt_add_path(opener->call, &opener->found, path);
}

static void close_part(struct aiFileIO *io, struct aiFile *file) {
    mt_close_input(&((open_file *)file)->input);
    mt_release(((mt_opener *)io)->call, file);
}

static struct aiFile *open_part(struct aiFileIO *io, const char *name, const char *mode) {
    (void)mode;
    mt_opener *opener = (mt_opener *)io;
    const bool is_model = strcmp(name, opener->model) == 0;
    multum_source source = {opener->model};
    if (!mt_ok(opener->call) || !(is_model || find_part(opener, name, &source)))
        return NULL;
    open_file *f = mt_allocate(opener->call, sizeof *f);
    if (!f)
        return NULL;
    *f = (open_file){
        {.ReadProc = read_items, .TellProc = tell, .FileSizeProc = size_of, .SeekProc = seek}};
    if (!mt_open_input(opener->call, &source, &f->input))
        return NULL;
    /* assimp takes a byte order mark for text. A glTF's other files are binary. */
    const bool is_gltf = mt_is_gltf(opener->model);
    char head[MT_MARK_SIZE];
    if (is_model || !is_gltf)
        f->start = mt_mark_size(head, mt_read_some(&f->input, 0, head, sizeof head));
    if (is_gltf || check_text(f, !is_model))
        return &f->file;
    close_part(io, &f->file);
    return NULL;
}

mt_opener mt_model_opener(mt_call *call, const char *model) {
    return (mt_opener){{open_part, close_part}, call, model};
}
