/* A job as it stands on the driver, for a task to make its own of: the tree, the options, and the values of
 * its context variables, globalMap, properties and variables. Java objects stay behind. */
#pragma once

#include "engine/run/plan.h"

/* Floating. */
GVariant *mr_snapshot_take (const MrRun *run);

/* For g_free(): something that a snapshot would lack, as a message names it; or NULL. */
char *mr_snapshot_find_gap (const MrRun *run);

/* The tree. It fills in `options`, with memory of the snapshot's and the arena's. */
MrNode *mr_snapshot_open (GVariant *snapshot, MrRunOptions *options, MrArena *arena);

/* Before the steps are bound; and for all else, once they are. */
void mr_snapshot_set_contexts (GVariant *snapshot, MrRun *run);
void mr_snapshot_set_rest (GVariant *snapshot, MrRun *run);
