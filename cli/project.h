/* `multum bake` on folders and models. */
#ifndef MULTUM_CLI_PROJECT_H
#define MULTUM_CLI_PROJECT_H

#include "cli.h"

/* Returns the exit status. */
int run_project(multum_context *context, multum_project project, bool print_jobs, bool quiet);

#endif
