#include "import/source.h"

#include "import/model/gltf.h"

bool mt_open_source(mt_call *call, const multum_source *source, mt_input *input) {
    if (!source || source->data || !source->path || !mt_embedded_mark(source->path))
        return mt_open_input(call, source, input);
    multum_source embedded;
    return mt_read_embedded_image(call, source->path, &embedded) &&
           mt_open_input(call, &embedded, input);
}
