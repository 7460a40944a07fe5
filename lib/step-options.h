/* A step's parameters as options of a command, which sets them on the step's element. */
#pragma once

#include "engine/run/param.h"
#include "lib/options.h"

/* An option for each attribute in the table, but for those in `except`, which ends in NULL. */
void mr_step_options_add (MrOptions *options, const MrParam *table, const char *const *except, MrNode *step);

/* The parameter's doc, followed by its choices and its default. */
char *mr_param_describe (const MrParam *param);

/* The options that repeat, and so become child elements. They go in before mr_step_options_add(). */
void mr_layout_options_add (MrOptions *options, MrNode *step);
void mr_record_options_add (MrOptions *options, MrNode *step);
void mr_reader_options_add (MrOptions *options, MrNode *step);
