/* Takes rows from any output of a job, and changes nothing outside the process.
 *
 * Only what leads to the output runs: its ancestors, the first turn of an iteration around it, and the
 * earlier steps that fill a context, a connection, a store or a key of globalMap that those use. One of them
 * that has an outside effect is an obstacle. A bad row is counted and never fatal, and what is printed goes
 * nowhere. */
#pragma once

#include "engine/run/run.h"

/* Where a source is cut. 0 is no limit. */
typedef struct {
  guint64 records;
  gint64 millis;
} MrCap;

typedef struct {
  const char *output; /* STEP or STEP.OUTPUT */
  MrCap cap;
  MrCap lookup_cap;     /* for what others look rows up in, where a cut gives false misses */
  gboolean hurries;     /* once `take` has enough, the source is read on only for a moment */
  gint64 patience;      /* milliseconds until it is given up; 0 for no limit */
  gboolean may_connect; /* to servers, which are then only read from */

  /* Gets each batch, in order. `tap` is a step that has the output as its input, for trace.h too. FALSE says
   * that no more are wanted. */
  gboolean (*take) (const MrStep *tap, MrTask *task, const MrBatch *batch, gpointer data);
  gpointer data;
} MrPreviewRequest;

typedef enum {
  MR_OBSTACLE_NONE,
  MR_OBSTACLE_EFFECT,
  MR_OBSTACLE_SERVER, /* `may_connect` would lift it */
  MR_OBSTACLE_PROBLEM,
  MR_OBSTACLE_FAILURE, /* there may be rows from before it */
} MrObstacleKind;

typedef struct {
  MrObstacleKind kind;
  char *step; /* NULL if it is the job's */
  char *message;
} MrObstacle;

typedef enum {
  MR_CUT_RECORDS, /* the cap's, or enough of them */
  MR_CUT_TIME,
  MR_CUT_TURN, /* only its first turn was taken */
} MrCutCause;

/* A source that had more to give. */
typedef struct {
  char *step;
  MrCutCause cause;
  gboolean is_lookup;
  guint64 records; /* that it did give */
} MrCut;

typedef struct {
  MrObstacle obstacle;
  const MrStep *tap;  /* NULL if the output's columns are not known */
  guint64 n_rows;     /* that came to the output, also after `take` had enough */
  GPtrArray *steps;   /* of MrStepResult: those that took part */
  GArray *cuts;       /* of MrCut: with any, the rows are a sample */
  GArray *left_out;   /* of MrObstacle: earlier steps that set what the others read, but could not run */
  GPtrArray *effects; /* of ids: the steps with outside effects that a run would have come to before */
  gboolean connects;  /* it has needed `may_connect` */
} MrPreview;

/* `whole` is the job, bound and not run, and outlives the result. It may have problems elsewhere. Its options
 * hold for the preview too. */
MrPreview *mr_preview_run (MrRun *whole, const MrPreviewRequest *request);
void mr_preview_free (MrPreview *preview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrPreview, mr_preview_free)

/* For a component that reads from something that could also be changed through it. */
gboolean mr_step_is_previewed (const MrStep *step);

/* For that step to give as its error, where it would have an effect. Gives FALSE. */
gboolean mr_preview_refuse (const MrStep *step, const char *reason, GError **error);

/* Whether a run of the job would fail at a bad row of that step's. */
gboolean mr_run_dies_of_bad_row (const MrRun *run, const char *id);
