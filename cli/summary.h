/* What the command says about a bake. */
#ifndef MULTUM_CLI_SUMMARY_H
#define MULTUM_CLI_SUMMARY_H

#include "bake/settings.h"
#include "cli.h"

void print_summary(const char *input, const char *output, const multum_bake_options *options,
                   const multum_bake_report *report);

/* `alone` says that the options were meant for this input only. */
void print_warnings(const char *input, const multum_bake_options *options, bool alone,
                    const multum_bake_report *report);

#endif
