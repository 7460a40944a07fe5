/* Columns that stand for those of several inputs, which are matched by name. Each has a type that holds the
 * values of every input exactly: an int and a long make a long, and either with a decimal a decimal.
 *
 * In bind, add each inlet and then take the schema. */
#pragma once

#include "engine/run/component.h"

typedef struct MrAlignment MrAlignment;

/* It lives as long as the step. */
MrAlignment *mr_alignment_new (MrStep *step);

/* Inputs are numbered as they are added. New names become further columns, and `skipped`, unless it is
 * MR_UNSET, is a column of the inlet that takes no part. */
gboolean mr_alignment_add (MrAlignment *alignment, MrStep *inlet, int skipped, GError **error);

const MrSchema *mr_alignment_schema (const MrAlignment *alignment);

/* Fails if an input lacks a column. The message ends in `advice`. */
gboolean mr_alignment_require (const MrAlignment *alignment, guint input, guint column, const char *advice,
                               GError **error);

/* In need: makes each inlet need what stands behind the `needed` columns. */
void mr_alignment_need (const MrAlignment *alignment, const gboolean *needed);

/* The columns of an input's batch as the schema has them, null where the input has none. */
const MrColumn *mr_alignment_columns (const MrAlignment *alignment, guint input, const MrBatch *batch,
                                      MrArena *arena);
