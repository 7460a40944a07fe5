/* The inside of a run, for engine/run only.
 *
 * graph.c turns the job's elements into steps and triggers, bind.c gives the steps their columns, and plan.c
 * lines up the stages of each subjob. run.c follows the triggers; subjob.c opens, commits and closes; and
 * scheduler.c carries batches through the stages, as the tasks of task.h. */
#pragma once

#include "engine/run/run.h"

typedef struct MrSubjob MrSubjob;

/* An output of a step. */
typedef struct {
  char *name;
  MrSchema *schema;
  gboolean connected;
  gboolean *needed; /* for each column */
} MrOutlet;

typedef struct {
  MrStep *step;
  MrStageKind kind;
  MrStageFunc func;
  gboolean first, last; /* of its step */
} MrStage;

/* The values of mr_step_params_table. */
typedef struct {
  char *id, *from, *as;
  gboolean die_on_error;
  char *max_rejects;
  gboolean reject_at_source;
} MrCommonParams;

struct MrStep {
  MrRun *run;
  MrNode *node;
  const MrComponent *component;
  char *id;
  MrCommonParams common;
  void *params;
  GPtrArray *pending; /* of MrSetting: the parameters that wait for bind or for open */
  const MrNode *blamed;
  gboolean broken; /* it has a problem, or follows a step that has */

  /* Its place in the job. */
  MrStep *upstream; /* NULL for the first of a subjob */
  guint upstream_port;
  GPtrArray *consumers; /* of MrStep, in file order */
  MrSubjob *subjob;
  guint rank;             /* in the subjob, depth first: the order in which one row meets the steps */
  gboolean keeps_rejects; /* it is downstream of a `reject` output */

  /* What bind fixes. */
  MrSchema *input;
  gboolean *input_needed;
  GPtrArray *outlets; /* of MrOutlet; after bind, `reject` is the last */
  GArray *stages;     /* of MrStage */
  GPtrArray *exprs;   /* of MrExpr over the input row */
  guint64 most_rejects;
  double most_reject_share;

  /* The current run of its subjob. */
  void *state;
  gboolean opened, finished;
  gboolean wrote; /* a line, so the joiner is due from now on */
  MrCounts counts;
  char *error_message;

  MrStepResult result;
};

typedef enum { MR_ON_SUBJOB_OK, MR_ON_SUBJOB_ERROR } MrTriggerKind;

typedef struct {
  MrTriggerKind on;
  MrSubjob *target;
} MrTrigger;

/* A file that the current run of a subjob writes. */
typedef struct {
  MrStep *step;
  MrOutput *output;
  gboolean committed;
} MrStagedFile;

/* Why a subjob ended early. */
typedef struct {
  MrStep *step;
  GError *error;
  int exit_code; /* 0 for the usual one */
} MrFailure;

/* Steps joined by rows. */
struct MrSubjob {
  MrRun *run;
  GPtrArray *steps; /* of MrStep, by rank; the first is the source */
  GArray *stages;   /* of MrStage, in the order in which a batch meets them */
  GArray *triggers; /* of MrTrigger that start here */
  gboolean triggered;
  gboolean row_by_row; /* its steps share changing state */

  /* The current run. */
  GArray *files; /* of MrStagedFile */
  MrFailure failure;
  guint64 bytes_done, bytes_total; /* as the source last said */
};

struct MrRun {
  MrRunOptions options;
  MrNode *job;
  char *name;
  MrEnv *env;
  GHashTable *typed_contexts; /* the names of those given on the command line */
  GPtrArray *steps;           /* of MrStep, in file order */
  GHashTable *steps_by_id;
  GPtrArray *subjobs; /* of MrSubjob, in the file order of their sources */
  GArray *owned;      /* what mr_run_own() was given */
  GPtrArray *problems, *notes;
  GPtrArray *doubts; /* of MrRemark: problems, unless the job sets context variables as it runs */
  gboolean writes_state;

  guint cores;
  MrOutput *out, *log;
  MrOutput *err;  /* for rows: `out` if both lead to the same place, so that they are merged, else `log` */
  MrCancel *halt; /* set while a subjob is ending early */
  GPtrArray *spare_tasks; /* of MrTask */
  MrEnd end;
  int exit_code;
};

static inline MrOutlet *
mr_step_outlet (const MrStep *step, guint port)
{
  return step->outlets->pdata[port];
}

static inline guint
mr_step_reject_port (const MrStep *step)
{
  return step->outlets->len - 1;
}

static inline MrStep *
mr_subjob_source (const MrSubjob *subjob)
{
  return subjob->steps->pdata[0];
}

/* run.c */
void *mr_run_own (MrRun *run, void *data, GDestroyNotify destroy);
void mr_run_remark (GPtrArray *list, const MrNode *node, guint line, const MrStep *step, const char *format,
                    ...) G_GNUC_PRINTF (5, 6);
void mr_run_log (MrRun *run, MrLogLevel level, const char *format, ...) G_GNUC_PRINTF (3, 4);
const char *mr_log_line (MrLogLevel level, const char *message, MrArena *arena);
void mr_run_clear_console (MrRun *run);

/* contexts.c, graph.c, bind.c and plan.c, in the order of their calls. Each adds to the run's problems. */
void mr_contexts_load (MrRun *run);
void mr_graph_load (MrRun *run);
void mr_bind_steps (MrRun *run);
void mr_plan_subjobs (MrRun *run);

/* step.c */
MrStep *mr_step_new (MrRun *run, MrNode *node, const MrComponent *component, const char *id);
void mr_step_free (MrStep *step);
void mr_step_add_outlet (MrStep *step, const char *name, const MrSchema *schema);
int mr_step_find_outlet (const MrStep *step, const char *name);

/* subjob.c */
MrSubjob *mr_subjob_new (MrRun *run);
void mr_subjob_free (MrSubjob *subjob);

/* Opens, runs, commits and closes. After FALSE, `failure` says why until the next run. */
gboolean mr_subjob_run (MrSubjob *subjob);
gboolean mr_subjob_probe (MrSubjob *subjob, GError **error);

/* Takes over `error`. The first failure of a run is the one that counts. Gives FALSE. */
gboolean mr_subjob_fail (MrSubjob *subjob, MrStep *step, GError *error);

/* scheduler.c and row-by-row.c: the two ways to carry the rows of an opened subjob through its stages. */
void mr_run_in_batches (MrSubjob *subjob);
void mr_run_row_by_row (MrSubjob *subjob);
