/* `multum info`. */
#include "cli.h"

#include <jansson.h>

static const char usage[] =
    "Usage: multum info FILE [--json]\n"
    "\n"
    "Describes a KTX2, KTX 1, DDS or .astc file, made by any tool, or a source image.\n";

static const char examples[] = "  multum info photo.ktx2 --json\n";

typedef struct arguments {
    bool json;
} arguments;

#define FIELD(field) MT_FIELD(arguments, field)

static const mt_option options[] = {
    {
        .name = "json",
        .type = &mt_flag_type,
        FIELD(json),
        .help = "print one JSON object",
    },
    {0},
};

/* In the order of multum_primaries. */
static const char *const primaries[] = {"bt709",      "none",     "bt2020",
                                        "display-p3", "aces-ap0", "aces-ap1"};

static json_t *describe_levels(const multum_file_info *info) {
    json_t *levels = json_array();
    for (uint32_t i = 0; i < info->texture.level_count; i++) {
        const multum_level *level = &info->texture.levels[i];
        /* clang-format off */
        json_array_append_new(levels, json_pack("{si si si si sI sI}",
            "level", i,
            "width", level->width,
            "height", level->height,
            "depth", level->depth,
            "bytes", (json_int_t)level->size,
            "stored_bytes", (json_int_t)info->stored_sizes[i]));
        /* clang-format on */
    }
    return levels;
}

static bool print_json(const multum_file_info *info) {
    const multum_texture *texture = &info->texture;
    /* json_string gives NULL, and so null, for text that is not UTF-8. */
    /* clang-format off */
    json_t *all = json_pack("{ss ss sI sb si si si si si so ss sb sb ss so? so? ss? sb}",
        "container", info->container,
        "format", info->format_name,
        "vk_format", (json_int_t)info->vk_format,
        "srgb", texture->srgb,
        "width", texture->width,
        "height", texture->height,
        "depth", texture->depth,
        "layers", texture->layers,
        "faces", texture->faces,
        "levels", describe_levels(info),
        "supercompression", info->supercompression,
        "premultiplied", texture->premultiplied,
        "bottom_up", texture->bottom_up,
        "primaries", primaries[texture->primaries],
        "swizzle", json_string(texture->swizzle[0] ? texture->swizzle : "rgba"),
        "writer", info->writer[0] ? json_string(info->writer) : NULL,
        "color_space", info->color_space,
        "wrong_level_count", (info->notes & MULTUM_NOTE_WRONG_LEVEL_COUNT) != 0);
    /* clang-format on */
    const bool printed = all && json_dumpf(all, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII) == 0 &&
                         putchar('\n') != EOF;
    json_decref(all);
    return printed;
}

static void print_field(const char *name, const char *value) {
    if (!*value)
        return;
    printf("%-17s ", name);
    print_text(stdout, value);
    putchar('\n');
}

static void print_table(const multum_file_info *info) {
    const multum_texture *texture = &info->texture;
    const char *transfer = texture->srgb ? "sRGB" : "linear";
    print_field("container", info->container);
    printf("%-17s %s, %s%s (vkFormat %u)\n", "format", info->format_name,
           info->color_space ? "tagged" : transfer, texture->premultiplied ? ", premultiplied" : "",
           info->vk_format);
    printf("%-17s %ux%u, depth %u, layers %u, faces %u\n", "size", texture->width, texture->height,
           texture->depth, texture->layers, texture->faces);
    print_field("primaries", primaries[texture->primaries]);
    print_field("colour tagged", info->color_space ? info->color_space : "");
    if (info->notes & MULTUM_NOTE_WRONG_LEVEL_COUNT)
        print_field("mip count", "does not match the data; these levels are whole");
    print_field("first row", texture->bottom_up ? "bottom" : "top");
    print_field("swizzle", texture->swizzle);
    print_field("supercompression", info->supercompression);
    print_field("writer", info->writer);
    for (uint32_t i = 0; i < texture->level_count; i++) {
        const multum_level *level = &texture->levels[i];
        printf("level %-11u %ux%u", i, level->width, level->height);
        if (texture->depth > 1)
            printf("x%u", level->depth);
        fputs(", ", stdout);
        print_size(info->stored_sizes[i] ? info->stored_sizes[i] : level->size);
        putchar('\n');
    }
}

static int run(const invocation *call) {
    arguments given = {0};
    const operands files = read_arguments(call, &given);
    if (files.count != 1)
        usage_error("info needs one file, as in `multum info photo.ktx2`");
    multum_file_info info;
    if (multum_inspect(call->context, &(multum_source){.path = files.items[0]}, &info)) {
        print_error(call->context->error);
        return EXIT_FAILED;
    }
    if (!given.json) {
        print_table(&info);
    } else if (!print_json(&info)) {
        print_error("cannot write the JSON");
        return EXIT_FAILED;
    }
    return EXIT_DONE;
}

const command info_command = {
    .name = "info",
    .summary = "describe a texture file",
    .usage = usage,
    .examples = examples,
    .options = options,
    .run = run,
};
