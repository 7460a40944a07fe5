/* What can be known of a job that is still being written. It reads no rows and reaches no server.
 *
 * A run stops checking at a step's first mistake, and knows nothing of the steps that follow it. A sketch
 * then patches that mistake in a copy of the job, and binds it again, for as long as that leads further. What
 * may only come of a patch is not reported. */
#pragma once

#include "engine/run/finding.h"

typedef struct MrSketch MrSketch;

typedef struct {
  const char *name;
  const MrSchema *schema; /* NULL if it is not known */
} MrSketchOutput;

typedef struct {
  const char *id;
  const MrNode *element;
  const MrComponent *component; /* NULL if there is none of that name */
  const MrSchema *input;        /* or NULL */
  GArray *outputs;              /* of MrSketchOutput; `reject` is the last */
} MrSketchStep;

/* mr_run_new(), or a function that adds to the options and calls it. */
typedef MrRun *(*MrBinder) (MrNode *job, const MrRunOptions *options);

/* Takes over `job`. Its elements stay where they are, but their attributes may be patched. */
MrSketch *mr_sketch_new (MrNode *job, const MrRunOptions *options, MrBinder bind);
void mr_sketch_free (MrSketch *sketch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrSketch, mr_sketch_free)

/* Of MrSketchStep, in the job's order. */
const GArray *mr_sketch_steps (const MrSketch *sketch);

MrEnv *mr_sketch_env (const MrSketch *sketch);

/* Of MrFinding. */
const GPtrArray *mr_sketch_problems (const MrSketch *sketch);
const GPtrArray *mr_sketch_notes (const MrSketch *sketch);

/* NULL for the job itself. Sets `number` to the element's among its parent's children. */
const MrNode *mr_sketch_parent (const MrSketch *sketch, const MrNode *element, guint *number);

/* The step as it was last bound, or NULL. */
MrStep *mr_sketch_find (const MrSketch *sketch, const MrNode *element);

/* That last run, which has a copy of the job; and for an element of the copy, the job's own or else NULL. */
const MrRun *mr_sketch_run (const MrSketch *sketch);
const MrNode *mr_sketch_original (const MrSketch *sketch, const MrNode *copy);

/* What describes the element, or NULL. */
const MrParam *mr_sketch_table (const MrSketch *sketch, const MrNode *element);
