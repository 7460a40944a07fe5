/* Merges sorted runs of a spill file into one sequence of records. For the sorter only. */
#pragma once

#include "engine/store/run-file.h"

typedef struct MrRunMerge MrRunMerge;

/* Where the runs are too many to read at once in `memory`, it first merges some into longer ones, which
 * replace them in `runs`. */
MrRunMerge *mr_merge_new (MrSpill *spill, GArray *runs, gsize memory, GError **error);
void mr_merge_free (MrRunMerge *merge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrRunMerge, mr_merge_free)

/* The least record that is left, which is empty at the end. It lasts until the merge advances. */
MrText mr_merge_record (const MrRunMerge *merge);
gboolean mr_merge_advance (MrRunMerge *merge, GError **error);
