#include "cli.h"

static const char help[] = "Usage: multum view\n\nExample:\n  multum view --help\n";
static const struct option options[] = {COMMON_OPTIONS};

static int run(const command *self, int argc, char **argv, multum_context *context) {
    next_option(self, argc, argv, context);
    usage_error("this version has no view yet");
}

const command view_command = {
    "view", "write a page that shows textures on your GPU", {help}, options, run};
