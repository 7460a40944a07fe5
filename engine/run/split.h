/* What can be split among processes, step by step. partition.h does it for a whole job.
 *
 * All of this is for bound steps. A reason is a phrase that can follow the step's id, and lasts as long as
 * the run. */
#pragma once

#include "engine/io/share.h"
#include "engine/run/component.h"

/* For components */

/* For `why_whole`, where there never is a reason. */
const char *mr_splits_freely (const MrStep *step);

/* What a source is to read, or which part a sink writes; NULL for the whole. */
const MrShare *mr_step_share (const MrStep *step);

/* Whether a sink's part gets the header of a file whose parts are to be joined. */
gboolean mr_step_writes_header (const MrStep *step);

/* For g_free(): the path with the number of the step's share for {partition}, unless that is a column. The
 * engine has done this to a sink's paths by the time that it opens. */
char *mr_step_name_part (const MrStep *step, const char *path);

/* For planners */

/* NULL if the source can be read in shares. Its `file` counts as far as it is known yet. */
const char *mr_source_why_whole (const MrStep *source);

/* Fills in the parameters of such a source, and gives the bytes of its files as they are stored. */
gboolean mr_source_measure (MrStep *source, guint64 *bytes, GError **error);

/* Opens it, frames as much as that takes, and closes it. */
GBytes *mr_source_make_index (MrStep *source, guint count, GError **error);

/* Before the step opens. `index` may be NULL, and is referenced. An index that does not suit fails the open.
 * A sink with a share numbers its {partition} by it, and heeds mr_step_writes_header(). */
void mr_step_set_share (MrStep *step, guint number, guint count, GBytes *index);

/* For a step that is neither a source nor an inlet: NULL, or why its rows would change if those of its flow
 * were split. It is silent on max-rejects, on collecting the input, and on whether effects may be repeated.
 */
const char *mr_step_why_whole (const MrStep *step);

/* The part of that which concerns its expressions, for any step. */
const char *mr_step_why_code_is_whole (const MrStep *step);
