#include "assemble.h"

#include "base/ascii.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static multum_wrap parse_wrap_mode(const char *text) {
    char problem[MULTUM_ERROR_SIZE];
    int mode;
    if (!mt_parse_choice((mt_parser){"--wrap", problem}, text, mt_wrap_names, &mode))
        usage_error("%s", problem);
    return (multum_wrap)mode;
}

/* One mode is for all three axes, and two leave the depth clamped. */
void take_depth_wrap(char *text, assembly_arguments *arguments) {
    if (mt_same_folded(text, "auto"))
        return;
    char *last_comma = strrchr(text, ',');
    arguments->has_depth_wrap = last_comma && last_comma != strchr(text, ',');
    if (arguments->has_depth_wrap) {
        arguments->assembly.wrap_w = parse_wrap_mode(last_comma + strspn(last_comma, ", "));
        *last_comma = '\0';
    } else {
        arguments->assembly.wrap_w = last_comma ? MULTUM_WRAP_CLAMP : parse_wrap_mode(text);
    }
}

void add_normal_map(const char *path, assembly_arguments *arguments) {
    const size_t index = arguments->normal_count++;
    if (!index) {
        arguments->first_normal = path;
        return;
    }
    arguments->normals = must_have(realloc(arguments->normals, (index + 1) * sizeof(multum_input)));
    arguments->normals[0] = (multum_input){.source.path = arguments->first_normal};
    arguments->normals[index] = (multum_input){.source.path = path};
}

bool settle_assembly(assembly_arguments *arguments) {
    multum_assembly *assembly = &arguments->assembly;
    const bool is_pack = arguments->is_pack || arguments->has_roughness;
    if (arguments->is_cube + arguments->is_volume + is_pack > 1)
        usage_error("give only one of --cube, --volume, --pack and --roughness");
    if (arguments->is_cube)
        assembly->arrangement = MULTUM_ARRANGE_CUBE;
    else if (arguments->is_volume)
        assembly->arrangement = MULTUM_ARRANGE_VOLUME;
    else if (is_pack)
        assembly->arrangement = MULTUM_ARRANGE_PACK;
    if (arguments->has_depth_wrap && assembly->arrangement != MULTUM_ARRANGE_VOLUME)
        usage_error("--wrap takes a third mode only with --volume");
    if (assembly->arrangement || assembly->array || assembly->given_levels || assembly->face_size)
        return true;
    if (arguments->normal_count > 1)
        usage_error("--normal may be repeated only with --array or --cube, once for each input");
    return false;
}

/* Reads one input of --pack: FILE, FILE:CHANNEL or a number. A file that exists is always taken for
 * a file. Returns a path to free, or NULL for a number. */
static char *parse_pick(const char *text, multum_pick *pick) {
    const size_t length = strlen(text);
    const bool exists = access(text, F_OK) == 0;
    if (!exists && length && strspn(text, "0123456789.,+-") == length) {
        char problem[MULTUM_ERROR_SIZE];
        const mt_parser parser = {"a constant of --pack", problem};
        if (!mt_parse_real(parser, text, 0, 1, &pick->constant))
            usage_error("%s", problem);
        return NULL;
    }
    char *path = must_have(strdup(text));
    if (!exists && length > 2 && text[length - 2] == ':') {
        pick->channel = mt_fold(text[length - 1]);
        path[length - 2] = '\0';
    }
    return path;
}

static void check_counts(const assembly_arguments *arguments, size_t inputs, multum_role role) {
    if (arguments->has_roughness &&
        (inputs || arguments->normal_count != 1 || (role && role != MULTUM_ROLE_ROUGHNESS)))
        usage_error(
            "--roughness takes a normal map and no input or role, as in `multum bake "
            "--roughness 0.4 --normal bumps.png -o rough.ktx2`; --pack takes constants too");
    if (arguments->assembly.arrangement == MULTUM_ARRANGE_PACK && inputs > 4)
        usage_error("--pack takes at most 4 channels, not %zu", inputs);
    if (arguments->normal_count > 1 && arguments->normal_count != inputs)
        usage_error("give --normal once, or once for each of the %zu inputs", inputs);
}

/* What the summary calls the inputs. */
static void describe(const multum_batch *batch, const multum_assembly_report *report, char *text,
                     size_t size) {
    if (batch->input_count < 2)
        snprintf(text, size, "%s", batch->input_count ? batch->inputs[0] : "a constant");
    else
        snprintf(text, size, "%s and %zu more%s%s", batch->inputs[0], batch->input_count - 1,
                 report->reordered ? " (reordered by their names)" : "",
                 report->enlarged ? " (enlarged to one size)" : "");
}

multum_status run_assembly(multum_context *context, assembly_arguments *arguments,
                           const multum_batch *batch, multum_bake_options options) {
    multum_assembly assembly = arguments->assembly;
    check_counts(arguments, batch->input_count, options.role);
    multum_input *inputs = must_have(calloc(batch->input_count + 1, sizeof *inputs));
    char *picked[4] = {0};
    for (size_t i = 0; i < batch->input_count; i++) {
        inputs[i].source.path = batch->inputs[i];
        if (assembly.arrangement == MULTUM_ARRANGE_PACK) {
            picked[i] = parse_pick(batch->inputs[i], &assembly.picks[i]);
            inputs[i].source.path = picked[i];
        }
    }
    assembly.inputs = inputs;
    assembly.input_count = arguments->has_roughness ? 1 : batch->input_count;
    assembly.normals = arguments->normals;
    if (arguments->has_roughness)
        options.role = MULTUM_ROLE_ROUGHNESS;
    multum_assembly_report report;
    const multum_status status =
        multum_assemble_file(context, &assembly, batch->output, &options, &report);
    if (!status) {
        char name[MULTUM_ERROR_SIZE];
        describe(batch, &report, name, sizeof name);
        batch->finished(batch->user, name, batch->output, &report.bake, NULL);
    }
    for (int i = 0; i < 4; i++)
        free(picked[i]);
    free(inputs);
    free(arguments->normals);
    return status;
}
