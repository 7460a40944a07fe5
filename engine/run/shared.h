/* What several steps of a job have in common, beyond the run of any one subjob. */
#pragma once

#include "engine/run/run.h"

/* Its address names the thing, of which a job has one. */
typedef struct {
  void *(*make) (MrStep *step);
  void (*reset) (void *thing); /* before each execution of the job; may be NULL */
  GDestroyNotify free;
  /* After each execution; may be NULL. FALSE fails the job, and with TRUE an error is a warning. */
  gboolean (*end) (void *thing, gboolean failed, GError **error);
  gboolean spans_jobs; /* it is the outermost job's, and its child jobs share it */
} MrSharedKind;

/* In bind. It is made for the first step that asks. */
void *mr_step_shared (MrStep *step, const MrSharedKind *kind);

/* NULL if no step of that job has asked. */
void *mr_run_shared (const MrRun *run, const MrSharedKind *kind);

/* In bind: memory that is set aside for the whole job, and where to put the rest. */
MrWorkspace *mr_step_lasting_workspace (MrStep *step);

/* From open to close, outside the stages: has `destroy` called once the last turn that the step's subjob runs
 * in has ended, those of enclosing iterations too; outside any iteration, once the subjob has closed. */
void mr_step_keep_for_turns (MrStep *step, void *data, GDestroyNotify destroy);

/* In bind: the next step of the same component that the step's batches stream through, or NULL. Start with
 * `*at` 0. */
const MrStep *mr_step_next_namesake (const MrStep *step, guint *at);

/* What two steps have the same of if their batches stream together, and if they commit together. */
gconstpointer mr_step_flow (const MrStep *step);
gconstpointer mr_step_subjob (const MrStep *step);

/* The step of that id in the same job, or NULL. It need not be bound. */
MrStep *mr_step_find (const MrStep *step, const char *id);
const MrComponent *mr_step_component (const MrStep *step);

/* For what outlives the step's subjob, and so its mr_step_cancel(): set when the run is stopped. */
const MrCancel *mr_step_run_cancel (const MrStep *step);

/* Whether a subjob has failed in this execution of the step's job, and no handler has made up for it. */
gboolean mr_step_job_has_failed (const MrStep *step);

/* In close, for g_free(): why the step's subjob has failed, or NULL if it has committed. */
char *mr_step_subjob_failure (const MrStep *step);
