/* Looks at a file through the file-input-ebcdic step that would read it, and runs nothing.
 *
 * Make one, and see whether it has a layout. Then open a file, which gives what a survey, a cursor or a
 * diagnosis needs. */
#pragma once

#include "engine/run/run.h"
#include "formats/cobol/inspect/diagnosis.h"

typedef struct MrInspection MrInspection;

/* The job's last child is its only step. The arguments outlive the inspection. */
MrInspection *mr_inspection_new (const MrNode *job, const MrRunOptions *options);
void mr_inspection_free (MrInspection *inspection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrInspection, mr_inspection_free)

/* It has the problems, if the last call gave NULL. */
const MrRun *mr_inspection_run (const MrInspection *inspection);

const MrLayout *mr_inspection_layout (const MrInspection *inspection);

/* The step's `file`, which may be known even if the layout is not; or NULL. */
const char *mr_inspection_file (const MrInspection *inspection, MrCompression *compression);

/* Call it once, and only with a layout. If several 01 levels lack rules, one stands in for all: that which
 * the `wanted` record fits, or else that which most records do. The path outlives the inspection. */
const MrPatient *mr_inspection_open (MrInspection *inspection, const char *path, guint64 wanted);
