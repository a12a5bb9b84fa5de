/* Baking to files. */
#ifndef MT_BAKE_FILES_H
#define MT_BAKE_FILES_H

#include "base/output.h"
#include "multum/bake.h"

/* Refuses an output that is the source's file. */
bool mt_check_not_read(mt_call *call, const multum_source *source, const char *output);

/* The same for the files that the options name, which may be NULL. */
bool mt_check_side_files(mt_call *call, const multum_bake_options *options, const char *output);

/* Bakes an image, or a texture of any shape, which keeps that shape. The options are checked, or
 * NULL. `path` is checked against the files that they name, but not against the source. */
bool mt_bake_to_file(mt_call *call, const multum_source *source, const char *path,
                     const multum_bake_options *options, multum_bake_report *report);

/* The same, but returns whether it opened the output, which the caller then closes. */
bool mt_bake_to_output(mt_call *call, const multum_source *source, const char *path,
                       const multum_bake_options *options, multum_bake_report *report,
                       mt_output *output);

#endif
