/* Fills the struct that a table of parameters describes from an element of the job.
 *
 * mr_fill() does all that can be done when the job is loaded. What needs the input's columns waits for
 * mr_fill_bind(), and mr_fill_open() evaluates `${...}` for each run. The run owns what they allocate. */
#pragma once

#include "engine/run/plan.h"

/* `step` is NULL for an element outside any step, all of whose parameters are early. Each mistake is added to
 * the run's problems. `also` is NULL, or a second table whose attributes the element may have. */
gboolean mr_fill (MrRun *run, MrStep *step, const MrNode *node, const MrParam *table, const MrParam *also,
                  void *target);

/* The same for the attributes of `table` alone, leaving whatever else the element has. */
gboolean mr_fill_part (MrRun *run, MrStep *step, const MrNode *node, const MrParam *table, void *target);

gboolean mr_fill_bind (MrStep *step);
gboolean mr_fill_open (MrStep *step, GError **error);

/* The same for a step that does not run, even if it would fill by row. */
gboolean mr_fill_without_row (MrStep *step, GError **error);

/* A *shaper* is an early parameter with `${...}`. */
gboolean mr_fill_has_shapers (const MrStep *step);

/* Whether the step has one that waits for the job to set contexts. It is then not set yet. */
gboolean mr_fill_awaits_contexts (const MrStep *step);

/* Whether there is code in the element that assigns to a context variable. */
gboolean mr_node_assigns_context (const MrNode *node);

/* Whether the job has such code, or a step that loads them. */
gboolean mr_fill_sets_contexts (const MrRun *run);

/* For a run that did not wait: whether it should, as the job sets contexts and has no problem that might not
 * come of a shaper's being blank until then. */
gboolean mr_fill_should_wait (const MrRun *run);

/* Before each run: sets those that waited, and marks the step as stale if it is bound with other values. */
gboolean mr_fill_due (MrStep *step, GError **error);

/* Gives a step whose structs were put back as they were before bind the values that it now has. */
gboolean mr_fill_again (MrStep *step, GError **error);
