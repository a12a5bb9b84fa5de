/* Reads a texture file, and makes the JSON from which the page's script uploads it to WebGL2.
 *
 * Desktop GPUs lack ASTC and phones lack BCn, so a page holds each level decoded. It holds the
 * blocks too, for a GPU that has their format. The swizzle and the flip are left to the shader,
 * which then serves both. */
#include "viewer/texture_data.h"

#include "bake/analyse/name.h"
#include "base/memory.h"
#include "codec/decode.h"
#include "import/read.h"
#include "texture/convert.h"
#include "viewer/pack.h"

/* The format that texels are decoded to. WebGL2 filters these two everywhere. */
static multum_format shown_format(const multum_texture *shape) {
    return mt_format_of(shape->format)->sample == MT_U8 ? MULTUM_FORMAT_RGBA8
                                                        : MULTUM_FORMAT_RGBA16F;
}

uint32_t mt_first_shown_level(const multum_texture *shape, uint32_t max_size) {
    uint32_t first = 0;
    for (const multum_level *level = shape->levels; first + 1 < shape->level_count; level++) {
        if (level->width <= max_size && level->height <= max_size && level->depth <= max_size)
            break;
        first++;
    }
    return first;
}

static uint64_t level_bytes(const multum_texture *shape, uint32_t level) {
    return (uint64_t)mt_image_count(shape, level) * multum_image_size(shown_format(shape),
                                                                      shape->levels[level].width,
                                                                      shape->levels[level].height);
}

uint64_t mt_shown_bytes(const multum_texture *shape, uint32_t first_level) {
    uint64_t bytes = 0;
    for (uint32_t level = first_level; level < shape->level_count; level++)
        bytes += level_bytes(shape, level);
    return bytes;
}

/* Decodes one image in a call of its own, which frees the decoder's working memory as it ends and
 * reports no progress. */
static bool decode_image(mt_call *call, const multum_texture *texture, multum_slice slice,
                         uint8_t *texels) {
    multum_context context = *call->context;
    context.progress.report = NULL;
    mt_call own;
    multum_texture decoded;
    if (mt_begin(&own, &context) &&
        mt_decode(&own, texture, slice, shown_format(texture), &decoded))
        memcpy(texels, decoded.levels[0].data, decoded.levels[0].size);
    const multum_status status = mt_end(&own);
    if (status)
        mt_record_error(call, status, "%s", context.error);
    return !status;
}

static bool pack_decoded(mt_call *call, const multum_texture *texture, uint32_t level,
                         json_t *pieces) {
    const multum_format format = shown_format(texture);
    const uint32_t images = mt_image_count(texture, level);
    const size_t size = level_bytes(texture, level);
    const size_t texel_size = mt_format_of(format)->block_size;
    /* Texels that are already in the shown format need no copy. */
    if (texture->format == format && (format == MULTUM_FORMAT_RGBA8 || !texture->srgb))
        return mt_pack_texels(call, texture->levels[level].data, size, texel_size, pieces);
    uint8_t *texels = mt_allocate(call, size);
    bool done = texels;
    for (uint32_t i = 0; done && i < images; i++)
        done = decode_image(call, texture, mt_nth_slice(texture, level, i),
                            texels + size / images * i);
    done = done && mt_pack_texels(call, texels, size, texel_size, pieces);
    mt_release(call, texels);
    return done;
}

static bool add_level(mt_call *call, const multum_texture *texture, uint32_t index,
                      json_t *levels) {
    const multum_level *level = &texture->levels[index];
    json_t *entry = json_pack("{si si si s[] s[]}", "width", level->width, "height", level->height,
                              "depth", level->depth, "texels", "blocks");
    const bool done = mt_append_to_page(call, levels, entry) &&
                      pack_decoded(call, texture, index, json_object_get(entry, "texels"));
    /* WebGL2 has no compressed volumes to speak of. */
    return done &&
           (!mt_has_blocks(texture->format) || texture->depth > 1 ||
            mt_pack_texels(call, level->data, level->size, 0, json_object_get(entry, "blocks")));
}

/* "normal", "data" or "color". Only KTX2 tells colour from data, and only the name a normal map of
 * three channels. */
static const char *guess_content(const multum_texture *texture, mt_ending ending) {
    if (texture->srgb)
        return "color";
    const bool is_data = texture->primaries == MULTUM_PRIMARIES_NONE;
    if (mt_holds_x_and_y(texture) || texture->format == MULTUM_FORMAT_BC5_SNORM ||
        ending == MT_ENDS_NORMAL || (ending == MT_MAYBE_NORMAL && is_data))
        return "normal";
    return is_data || ending > MT_ENDS_COLOR ? "data" : "color";
}

/* What the file's name says of its alpha. */
static const char *alpha_by_name(const mt_name *name) {
    if (name->suggests_blending)
        return "blend";
    return name->suggests_cutout ? "test" : "";
}

/* All but the levels, whose array starts empty. NULL if memory runs out. */
static json_t *describe(const char *path, const multum_file_info *info, uint32_t first_level) {
    const multum_texture *shape = &info->texture;
    const mt_format *format = mt_format_of(shape->format);
    const mt_name name = mt_read_name(path);
    const char *content = guess_content(shape, name.ending);
    const bool is_stated_linear =
        strcmp(info->container, "ktx2") == 0 || mt_is_float(format->sample);
    const bool is_light = shape->srgb || (is_stated_linear && strcmp(content, "color") == 0);
    const bool has_only_xy = mt_holds_x_and_y(shape) || mt_visible_channels(shape) == 2;
    json_t *object = json_object();
    mt_json_set(&object, "name", mt_json_text(path ? path : "texture"));
    mt_json_set(&object, "format", json_string(info->format_name));
    mt_json_set(&object, "content", json_string(content));
    mt_json_set(&object, "alphaByName", json_string(alpha_by_name(&name)));
    mt_json_set(&object, "swizzle", json_string(shape->swizzle));
    mt_json_set(&object, "channels", json_integer(format->channels));
    mt_json_set(&object, "width", json_integer(shape->width));
    mt_json_set(&object, "height", json_integer(shape->height));
    mt_json_set(&object, "depth", json_integer(shape->depth));
    mt_json_set(&object, "layers", json_integer(shape->layers));
    mt_json_set(&object, "faces", json_integer(shape->faces));
    mt_json_set(&object, "bytes", json_integer((json_int_t)mt_texture_bytes(shape, 0)));
    mt_json_set(&object, "firstLevel", json_integer(first_level));
    mt_json_set(&object, "halves", json_boolean(shown_format(shape) == MULTUM_FORMAT_RGBA16F));
    mt_json_set(&object, "srgb", json_boolean(shape->srgb));
    mt_json_set(&object, "isLight", json_boolean(is_light));
    mt_json_set(&object, "premultiplied", json_boolean(shape->premultiplied));
    mt_json_set(&object, "bottomUp", json_boolean(shape->bottom_up));
    mt_json_set(&object, "onlyXY", json_boolean(has_only_xy));
    mt_json_set(&object, "wideGamut", json_boolean(shape->primaries > MULTUM_PRIMARIES_NONE));
    mt_json_set(&object, "levels", json_array());
    return object;
}

static bool add_texture(mt_call *call, const char *path, const multum_file_info *info,
                        multum_texture texture, uint32_t first, json_t *textures) {
    /* The swizzle is checked here, but applied by the shader. */
    if (!mt_texture_swizzle(call, &texture, &(mt_swizzle){0}))
        return false;
    texture.swizzle[0] = '\0';
    json_t *description = describe(path, info, first);
    const uint64_t blocks = mt_has_blocks(texture.format) ? mt_texture_bytes(&texture, first) : 0;
    bool done = mt_append_to_page(call, textures, description) &&
                mt_start_stage(call, "encode", mt_shown_bytes(&texture, first) + blocks);
    for (uint32_t level = first; done && level < texture.level_count; level++)
        done = add_level(call, &texture, level, json_object_get(description, "levels"));
    return done;
}

/* Gives a 2D texture's shape the data of its levels from `first` on, which the call owns. */
static bool read_last_levels(mt_call *call, const multum_source *source, uint32_t first,
                             multum_texture *texture) {
    for (uint32_t i = first; i < texture->level_count; i++) {
        multum_texture level;
        if (!mt_read_slice(call, source, (multum_slice){.level = i}, &level))
            return false;
        if (level.levels[0].size != texture->levels[i].size)
            return MT_FAIL(call, IO, "changed while it was read; try again");
        texture->levels[i].data = level.levels[0].data;
    }
    return true;
}

bool mt_add_texture_data(mt_call *call, const multum_source *source, const multum_file_info *info,
                         uint32_t max_size, json_t *textures) {
    multum_context context = *call->context;
    multum_texture texture = info->texture;
    const uint32_t first = mt_first_shown_level(&texture, max_size);
    const bool in_part = first > 0 && mt_is_single_2d(&texture);
    call->subject = source->path;
    const bool is_read = in_part
                             ? read_last_levels(call, source, first, &texture)
                             : mt_pass_on(call, multum_read(&context, source, &texture), &context);
    const bool done = is_read && add_texture(call, source->path, info, texture, first, textures);
    for (uint32_t i = first; in_part && i < texture.level_count; i++)
        mt_release(call, texture.levels[i].data);
    multum_texture_free(&texture);
    return done;
}
