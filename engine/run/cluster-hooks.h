/* Where engine/run hands over to a cluster. The files named are in cluster/. */
#pragma once

#include "engine/run/plan.h"

/* refusals.c: whether the subjob's rows are for the cluster, if there is one. */
gboolean mr_subjob_is_spread (const MrSubjob *subjob);

/* refusals.c: the first step of such a subjob, once that is planned, that a cluster cannot run; or NULL. */
MrStep *mr_subjob_find_refusal (const MrSubjob *subjob, GError **error);

/* refusals.c: whether the step is one whose file becomes a folder of parts. */
gboolean mr_step_writes_file (const MrStep *step);

/* spread.c: around a run of such a subjob. The former sets its `spread`, or fails it. */
gboolean mr_spread_begin (MrSubjob *subjob);
void mr_spread_end (MrSubjob *subjob);

/* spread.c: in place of opening a step, and of running a flow. */
gboolean mr_spread_open (MrStep *step, GError **error);
void mr_spread_flow (MrFlow *flow);

/* assignment.c: gives the run of a task the context variables that the driver has. */
void mr_assignment_set_contexts (MrRun *run);
