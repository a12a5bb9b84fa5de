/* Baking from files to files. */
#ifndef MT_BAKE_FILES_H
#define MT_BAKE_FILES_H

#include "base/output.h"
#include "multum/bake.h"

/* Makes a texture, with the other arguments as for mt_bake. */
typedef bool mt_baker(mt_call *call, const void *job, const multum_bake_options *options,
                      mt_output *ktx2, multum_texture *texture, multum_bake_report *report);

/* Refuses an output that is the source's file. */
bool mt_check_not_read(mt_call *call, const multum_source *source, const char *output);

/* The same for the files that the options name, which may be NULL. */
bool mt_check_side_files(mt_call *call, const multum_bake_options *options, const char *output);

/* Checks the output against the files that the options name, but not against the job's own. */
bool mt_bake_to_file(mt_call *call, const char *path, const multum_bake_options *options,
                     mt_baker *bake, const void *job, multum_bake_report *report);

/* The same, but returns whether it opened the output, which the caller then closes. */
bool mt_bake_to_output(mt_call *call, const char *path, const multum_bake_options *options,
                       mt_baker *bake, const void *job, multum_bake_report *report,
                       mt_output *output);

#endif
