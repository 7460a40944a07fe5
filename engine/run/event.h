/* What catchers hear: warnings, failures, the beginning and end of jobs and steps, and counts of rows. */
#pragma once

#include "engine/run/component.h"

typedef enum {
  MR_EVENT_WARNING,
  MR_EVENT_DEATH,   /* a failure on purpose */
  MR_EVENT_FAILURE, /* any other, once its handlers have run */
  MR_EVENT_ASSERTION,
  MR_EVENT_BEGIN,
  MR_EVENT_END,
  MR_EVENT_COUNT,
  MR_EVENT_COMMIT, /* of a subjob that does not run within another */
} MrEventKind;

/* It lasts until the catcher's subjob has ended. */
struct MrEvent {
  MrEventKind kind;
  const char *step;    /* NULL for the job itself */
  const char *message; /* for a count, its label */
  int priority, code;

  gboolean failed; /* of an end or an assertion */
  gint64 microseconds;

  gint64 count;
  gint64 reference; /* another count to hold it against, or -1 */
  const char *thresholds;
};

/* Runs the subjob of each catcher that wants the event, unless that subjob is the cause. From open to close,
 * but in a stage only of a flow that goes row by row. Pass an error on as it is. */
gboolean mr_step_announce (MrStep *step, MrEvent event, GError **error);

/* In close: whether the step has ended its subjob by mr_task_die(). */
gboolean mr_step_has_died (const MrStep *step);

/* NB_LINE of the current or the last run of the step with that id, or -1 if there is no such step. */
gint64 mr_step_lines_of (const MrStep *step, const char *id);
