/* What the command says about a bake. */
#ifndef MULTUM_CLI_SUMMARY_H
#define MULTUM_CLI_SUMMARY_H

#include "cli.h"

void print_summary(const char *input, const char *output, const multum_bake_options *options,
                   const multum_bake_report *report);

/* `is_one_texture` says that the options were meant for this input only, so that any which it did
 * not use deserves a warning. */
void print_warnings(const char *input, const multum_bake_options *options, bool is_one_texture,
                    const multum_bake_report *report);

#endif
