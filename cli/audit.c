#include "cli.h"

static const char help[] = "Usage: multum audit\n\nExample:\n  multum audit --help\n";
static const struct option options[] = {COMMON_OPTIONS};

static int run(const command *self, int argc, char **argv, multum_context *context) {
    next_option(self, argc, argv, context);
    usage_error("this version has no audit yet");
}

const command audit_command = {
    "audit", "measure baked textures against their sources", {help}, options, run};
