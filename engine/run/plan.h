/* The inside of a run, for engine/run only.
 *
 * graph.c turns the job's elements into steps, flows.c groups them into flows and subjobs, bind.c gives them
 * their columns, and plan.c lines up the stages. chain.c follows the triggers; subjob.c opens, commits and
 * closes; and scheduler.c carries a flow's batches through its stages, as the tasks of task.h. */
#pragma once

#include "engine/io/ledger-key.h"
#include "engine/io/part-folder.h"
#include "engine/io/share.h"
#include "engine/run/child.h"
#include "engine/run/run.h"

typedef struct MrSubjob MrSubjob;
typedef struct MrFlow MrFlow;

typedef struct {
  void *data;
  GDestroyNotify destroy;
} MrOwned;

/* An output of a step. */
typedef struct {
  char *name;
  MrSchema *schema;
  gboolean connected;
  gboolean *needed;      /* for each column */
  guint64 given;         /* rows, in the current run */
  gboolean has_bad_rows; /* it is `reject`, or catches rows that would go there */
  GHashTable *ports;     /* in the first of a step that has many: the port of each name */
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
  char *max_rejects, *counters, *under;
  gboolean reject_at_source, statistics;
} MrCommonParams;

typedef enum {
  MR_UNBOUND,
  MR_BOUND,
  MR_DEFERRED, /* until its subjob is due */
  MR_BROKEN,   /* it has a problem, or follows a step that has */
} MrBinding;

/* A step of the job, or an inlet of one. */
struct MrStep {
  MrRun *run;
  const MrNode *node;
  const MrComponent *component;
  char *id;
  MrCommonParams common;
  void *params;
  GPtrArray *pending; /* of MrSetting: the parameters that wait for bind or for open */
  GPtrArray *paths;   /* of MrSetting: its own parameters that are paths */
  const MrNode *blamed;
  MrBinding binding;
  struct MrUnbound *unbound; /* for rebind.c, or NULL */
  gboolean is_stale;         /* it is bound with parameters that have changed since */
  gboolean is_binding;       /* what it takes rows or columns from is being bound */

  /* Its place in the job. */
  MrStep *owner;      /* itself, unless it is an inlet */
  void *element;      /* of an inlet */
  gboolean on_demand; /* an inlet that is in another subjob than its owner */
  GPtrArray *inlets;  /* of MrStep */
  GPtrArray *models;  /* of MrStep: those whose columns a parameter refers to, or whose turns it runs in */
  MrStep *main_inlet; /* for a collected `from` */
  MrStep *upstream;   /* NULL for the first of a flow */
  guint upstream_port;
  const char *row_name;
  GPtrArray *consumers; /* of MrStep, in file order */
  MrSubjob *subjob;
  MrFlow *flow;
  guint rank, last_rank;  /* its own in the flow, depth first, and that of the last step that it leads to */
  gboolean keeps_rejects; /* it is downstream of a `reject` output */
  MrShare share;          /* no count if it has all the rows */
  gboolean names_parts;   /* its path has {partition} */
  gboolean is_echo;       /* an earlier partition has the same rows, and tells of the bad ones */

  /* What bind fixes. */
  MrSchema *input;
  gboolean *input_needed;
  GPtrArray *outlets; /* of MrOutlet; after bind, `reject` is the last */
  GArray *stages;     /* of MrStage */
  guint32 most_rows;  /* in a batch that reaches it, or 0 for any number */
  guint look_ahead;   /* batches */
  GPtrArray *exprs;   /* of MrExpr over the input row */
  gboolean changes_state;
  struct MrVariables *variables,
      *row_variables; /* of its code and for its input row, or NULL; see visible.c */
  gboolean rejects_have_values;
  guint64 most_rejects;
  double most_reject_share;

  /* The current run of its subjob. */
  void *state;
  gboolean opened, finished, published;
  gboolean own_lines, own_rejects; /* it has published NB_LINE or NB_LINE_REJECT itself */
  gint64 began;                    /* on the monotonic clock, for `statistics`; 0 once its end is announced */
  gboolean wrote;                  /* a line, so the joiner is due from now on */
  gboolean prints;                 /* it writes to standard output or error */
  gboolean is_repeat;              /* its target holds its key */
  MrFence fence; /* of its main path; no folder if it has none. These three are step-paths.c's */
  char *fixed_folder;
  gboolean has_computed_path;
  MrCounts counts;
  guint64 caught; /* bad rows that left by an output other than `reject` */
  char *error_message;
  guint64 rows_seen;   /* framed by a source, or come to an inlet; ahead of what is settled */
  gboolean holds_rows; /* so it needs a workspace, though it is no inlet */
  MrWorkspace workspace;
  struct MrPost *post;        /* of an inlet in a cluster's task, or NULL */
  guint64 rejected_elsewhere; /* there: on its way, by the tasks before */

  gboolean has_committed; /* a file, in any run */
  MrStepResult result;
};

/* In the order of the choices of `on`. */
typedef enum {
  MR_ON_SUBJOB_OK,
  MR_ON_SUBJOB_ERROR,
  MR_ON_OK,
  MR_ON_ERROR,
  MR_ON_EACH,
  MR_ON_START,
} MrTriggerKind;

typedef enum { MR_FAILURE_STOPS, MR_FAILURE_CONTINUES, MR_FAILURE_WAITS } MrOnFailure;

/* The values of mr_trigger_params, and what they refer to. */
typedef struct {
  const MrNode *node;
  char *from, *to, *as, *source;
  int on;         /* an MrTriggerKind */
  int on_failure; /* an MrOnFailure */
  gboolean own_failures;

  MrStep *step; /* for `each`, the one that takes the turns */
  MrSubjob *target;
  MrExpr *condition;
} MrTrigger;

/* A file that the current run of a subjob writes. */
typedef struct {
  MrStep *step;
  MrOutput *output; /* or one of these: */
  MrFileSet *set;
  MrPartFolder *parts;
  gboolean committed;
} MrStagedFile;

static inline gboolean
mr_fail_shared_file (GError **error, const char *path, const MrStep *other)
{
  return mr_fail (error, MR_ERROR_INVALID,
                  "%s: the step %s writes this file too, and a subjob can write a file only once", path,
                  mr_step_id (other));
}

/* What a failure does to the job, beyond the usual. */
typedef struct {
  gboolean on_purpose; /* it is no news to catchers, and no handler makes up for it */
  gboolean at_once;
  gboolean has_code;
  int code;
} MrEnding;

/* Why a subjob ended early. */
typedef struct {
  MrStep *step;
  GError *error;
  MrEnding ending;
} MrFailure;

/* A failure on its way out of the subjobs that were running, each of which it fails too. */
typedef struct {
  MrFailure failure;  /* no error if there is none */
  GPtrArray *subjobs; /* of MrSubjob, the innermost first */
  guint n_own;        /* those of them in whose own steps or turns it arose */
  gboolean foreign;   /* it has left a subjob that some other kind of trigger ran */
} MrUnwinding;

/* The values of mr_job_params. */
typedef struct {
  char *name;
  gint64 format;
  char *project, *version, *id, *context, *time_zone;
  int lenient_contexts;
  int wrap_overflow, lenient_dates;
  int on_failure; /* an MrOnFailure */
  int forgives_handled, forgets_code, opens_late;
} MrJobParams;

/* A source and the steps that its batches stream through, down to sinks and inlets. */
struct MrFlow {
  MrSubjob *subjob;
  GPtrArray *steps;                /* of MrStep, by rank; the first is the source */
  GArray *stages;                  /* of MrStage, in the order in which a batch meets them */
  gboolean row_by_row;             /* its steps share changing state */
  guint64 bytes_done, bytes_total; /* as the source last said */
};

/* Steps joined by rows. */
struct MrSubjob {
  MrRun *run;
  GPtrArray *flows;    /* of MrFlow; each comes after those that fill its steps' inlets */
  GPtrArray *steps;    /* of MrStep: those of all the flows, in that order */
  GPtrArray *triggers; /* of MrTrigger that start here; those on `ok` in the order in which steps finish */
  MrSubjob *caller;    /* the one whose on-demand inlet it fills, or NULL */
  gboolean triggered;  /* it does not start by itself */
  gboolean nests;      /* another runs during it, or it is `within` */
  gboolean within;     /* it runs during another */
  gboolean is_certain; /* it runs unless something fails, whatever the conditions */
  gboolean planned;
  gboolean is_spoiled; /* it was bound when due, in vain and for good */
  MrBindTime time;

  /* The current run. */
  gboolean running;        /* it, or something that it has triggered */
  gboolean listens;        /* its endless source is open, and it runs once for each item */
  MrSubjob *taker;         /* the one in whose turn it runs, or NULL */
  GArray *kept;            /* of MrOwned: what its turns keep from one to the next; or NULL */
  GArray *sequels;         /* of sequels.c's; NULL unless the subjob is under way and has not committed */
  GArray *files;           /* of MrStagedFile */
  struct MrSpread *spread; /* while a cluster has its rows */
  MrLedgerKey key;         /* within a transaction */
  MrFailure failure;
};

struct MrRun {
  MrRunOptions options;
  MrNode *job;
  char *name;
  MrJobParams params;
  MrEnv *env;
  MrIdentity identity;
  char pid[7];

  GPtrArray *variables;       /* of contexts.c's declarations, in file order */
  GHashTable *contexts;       /* the same by name */
  gboolean lacks_set;         /* the chosen set of contexts is unknown, and the job goes on without values */
  GHashTable *typed_contexts; /* the names of those given on the command line */
  GPtrArray *steps;           /* of MrStep, in file order */
  GPtrArray *results;         /* of MrStepResult: those of the steps that the job names */
  GPtrArray *catchers;        /* of MrStep */
  gboolean iterates;
  GHashTable *steps_by_id;
  GHashTable *visible_names; /* the census of MrFarVariables */
  GPtrArray *subjobs;        /* of MrSubjob, in the file order of their sources */
  GArray *owned;             /* what mr_run_own() was given */
  GPtrArray *problems, *notes;
  GPtrArray *doubts; /* of MrRemark: problems, unless the job sets context variables as it runs */
  gboolean writes_state;
  gboolean defers_shapers; /* its early parameters wait for the contexts that it sets */
  gboolean is_vetted;      /* so a twin that did not wait has found no problem */
  const MrStep *stdin_reader;
  MrStep *split_source; /* of a partition */

  MrRun *root;           /* itself, unless it is a child job */
  const MrJobCall *call; /* of a child job, while it is being bound or runs */
  const MrRun *caller;
  GPtrArray *children;               /* of the root: child.c's, at any depth */
  GPtrArray *shapers;                /* of MrSetting: the early ones that have `${...}` */
  GArray *shared;                    /* of shared.c's */
  struct MrTransaction *transaction; /* of the root: the one under way, or NULL */
  MrWorkspace lasting;               /* no memory unless a step has asked for it */
  guint depth;                       /* of the current execution: 0 for the root */
  gboolean executes;                 /* it is past being checked */

  /* A child job borrows these from the root. */
  guint cores;
  const char *spill_folder;
  MrOutput *out, *log;
  MrOutput *err;  /* for rows: `out` if both lead to the same place, so that they are merged, else `log` */
  MrCancel *halt; /* set while a subjob is ending early */
  GPtrArray *spare_tasks; /* of MrTask */
  MrUnwinding unwinding;
  gboolean reporting; /* catchers are hearing of a failure */
  MrEnd end;
  gboolean failed, has_code;
  char *last_failure; /* of this execution, with its step */
  int code;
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
mr_flow_source (const MrFlow *flow)
{
  return flow->steps->pdata[0];
}

static inline MrStep *
mr_subjob_source (const MrSubjob *subjob)
{
  return subjob->steps->pdata[0];
}

static inline gboolean
mr_step_is_inlet (const MrStep *step)
{
  return step->owner != step;
}

/* turn.c: the step that an `each` trigger is. */
extern const MrComponent mr_turn;

/* Whether its rows come from outside the job, and not from inlets. */
static inline gboolean
mr_step_is_reader (const MrStep *step)
{
  return step->component->frame && !step->upstream && !mr_step_is_inlet (step) && step->inlets->len == 0;
}

/* The memory for batches under way. Inlets share the rest. */
static inline guint64
mr_run_batch_memory (const MrRun *run)
{
  return run->options.memory / 4;
}

/* run.c */
guint64 mr_run_usual_memory (void);
void *mr_run_own (MrRun *run, void *data, GDestroyNotify destroy);
void mr_run_remark (GPtrArray *list, const MrNode *node, guint line, const MrStep *step, const char *format,
                    ...) G_GNUC_PRINTF (5, 6);
void mr_run_log (MrRun *run, MrLogLevel level, const char *format, ...) G_GNUC_PRINTF (3, 4);
const char *mr_log_line (MrLogLevel level, const char *message, MrArena *arena);
void mr_run_clear_console (MrRun *run);

/* run.c: mr_run_new(), or with a call, for a child job of `caller`. */
MrRun *mr_run_load (MrNode *job, const MrRunOptions *options, const MrJobCall *call, const MrRun *caller);

/* chain.c: runs the subjobs, and gives the exit code. */
int mr_run_phases (MrRun *run);

/* job.c: gives the run a new identity. `caller` is NULL for the root. */
void mr_job_identify (MrRun *run, const MrStep *caller);

/* contexts.c: gives the variables their values for an execution. */
gboolean mr_contexts_assign (MrRun *run, GError **error);
gboolean mr_contexts_check_name (const MrRun *run, const char *name, GError **error);

/* child.c: mr_run_try_ahead() for the root's child jobs. */
void mr_children_try_ahead (MrRun *root);

/* sequels.c: before a run of the subjob, and after its commit. They take place only if it has not failed. */
void mr_sequels_begin (MrSubjob *subjob);
void mr_sequels_end (MrSubjob *subjob);

/* shared.c */
GArray *mr_shared_new (void);
void mr_shared_reset (MrRun *run);
void mr_shared_end (MrRun *run);

/* job.c, contexts.c, graph.c, flows.c, triggers.c and bind.c, in the order of their calls. Each adds to the
 * run's problems. */
void mr_job_load (MrRun *run);
void mr_contexts_load (MrRun *run);

/* routines.c */
void mr_routines_load (MrRun *run);

/* visible.c: the scope of a condition, and the needs of the steps whose rows others read. */
MrScope *mr_trigger_scope (const MrTrigger *trigger);
void mr_plan_visible_rows (MrStep *step);

/* visible.c: sets the variables that stand for the one row that the step is about to get. */
void mr_task_show_row (MrTask *task, const MrStep *step);
void mr_step_hide_row (const MrStep *step);
void mr_graph_load (MrRun *run);
void mr_flows_form (MrRun *run);
void mr_triggers_load (MrRun *run);
void mr_bind_steps (MrRun *run);

/* triggers.c: fills in a trigger from its element. FALSE after a problem. */
gboolean mr_trigger_fill (MrRun *run, const MrNode *node, MrTrigger *trigger);

/* triggers.c: compiles the conditions, once the subjob's steps are bound. */
void mr_triggers_bind (MrSubjob *subjob);
gboolean mr_trigger_bind (MrTrigger *trigger, GError **error);

/* chain.c: runs the target and all that it triggers, if the condition holds. FALSE leaves the run unwinding.
 */
gboolean mr_trigger_fire (MrTrigger *trigger);

/* chain.c: for a step under which something has failed. Gives FALSE, with an error for it to pass on. */
gboolean mr_run_pass_failure (const MrRun *run, GError **error);

/* chain.c: for the subjob of an endless source, after a pass has failed. Absorbing reports the failure and
 * runs its handlers, but leaves the job unharmed; it gives FALSE if one of those ends the job. */
gboolean mr_subjob_ends_job (const MrSubjob *subjob);
gboolean mr_subjob_absorb_failure (MrSubjob *subjob);
void mr_subjob_forget_failure (MrSubjob *subjob);

/* endless.c: before the source is bound; and, once it is open, a pass for each item. */
void mr_endless_add_tallies (MrStep *source);
void mr_endless_run (MrStep *source);

/* endless-check.c: before a step or an inlet is bound. */
gboolean mr_endless_check (const MrStep *step, GError **error);

/* endless-check.c: whether the job says `append`. */
gboolean mr_step_appends (const MrStep *step);

/* ledgers.c: before the step opens; before a file is prepared; and after its commit. */
gboolean mr_step_recover_files (const MrStep *step, GError **error);
void mr_staged_file_key (const MrStagedFile *file, gboolean has_failed);
void mr_staged_file_note_commit (const MrStagedFile *file);

/* Has a subjob do its work while a failure is unwinding, unless that ends the job. A failure of the work is
 * only reported. */
void mr_run_aside (MrSubjob *subjob, void (*work) (MrSubjob *subjob));

/* action.c: the stage of a component that has `act`. */
void mr_action_stage (MrStep *step, MrTask *task, const MrBatch *batch);

/* publish.c: puts the step's counts in globalMap. */
void mr_step_publish_counts (MrStep *step);
gboolean mr_step_check_counters (MrStep *step, GError **error);

/* graph.c: the step whose id is `reference` up to any period. If there is none, that is a problem of the
 * attribute `what` of `node`. */
MrStep *mr_graph_find (MrRun *run, const char *reference, const char *what, const MrNode *node,
                       const MrStep *asker);

/* graph.c: a step without a component, for a <todo> that names one which is not there. */
MrStep *mr_graph_stand_in (MrRun *run, const MrNode *node, const char *id);

/* layout.c */
void mr_layout_check (MrRun *run);

/* todos.c: a <todo> or a <note>, once the steps are there. */
void mr_todo_load (MrRun *run, const MrNode *node);

/* graph.c: makes the step's input wait in a buffer until it has all come. */
void mr_graph_buffer (MrStep *step);

/* bind.c: has the component fix the step's outlets and stages. */
gboolean mr_bind_component (MrStep *step, GError **error);

/* bind.c: binds what waits for a file's columns in every subjob, as though none could change that file. */
void mr_bind_on_trial (MrRun *run);

/* bind.c: binds what was deferred, now that the subjob is due. */
gboolean mr_bind_due (MrSubjob *subjob);

/* bind.c: the columns of STEP or STEP.OUTPUT, which is bound by now. */
const MrSchema *mr_bind_schema_of (const MrStep *step, const char *reference, GError **error);

/* plan.c: once all the subjob's steps are bound. */
void mr_plan_subjob (MrSubjob *subjob);

/* step.c */
MrStep *mr_step_new (MrRun *run, const MrNode *node, const MrComponent *component, const char *id);
void mr_step_free (MrStep *step);
GPtrArray *mr_outlets_new (void);
GArray *mr_tallies_new (void);
MrStep *mr_step_add_inlet (MrStep *step, const MrNode *node, const char *from, void *element);
void mr_step_name_row (MrStep *step, const char *name);
void mr_step_add_outlet (MrStep *step, const char *name, const MrSchema *schema);
int mr_step_find_outlet (const MrStep *step, const char *name);

/* subjob.c */
MrSubjob *mr_subjob_new (MrRun *run);
void mr_subjob_free (MrSubjob *subjob);

/* Opens, runs, commits and closes. After FALSE, `failure` says why until the next run. */
gboolean mr_subjob_run (MrSubjob *subjob);
/* The same without the triggers on `start`, for one item of an endless source, which stays open. */
gboolean mr_subjob_pass (MrSubjob *subjob);
/* For a cluster's task: opens only from `start` on, and calls `load`. If `start` is a source, its flow then
 * runs. */
gboolean mr_subjob_run_part (MrStep *start, gboolean (*load) (MrSubjob *subjob));
gboolean mr_subjob_probe (MrSubjob *subjob, GError **error);
gboolean mr_step_probe (MrStep *source, GError **error);

/* Takes over `error`. The first failure of a run is the one that counts. Gives FALSE. */
gboolean mr_subjob_fail (MrSubjob *subjob, MrStep *step, GError *error);

/* scheduler.c and row-by-row.c: the two ways to carry the rows of an opened flow through its stages. */
void mr_run_in_batches (MrFlow *flow);
void mr_run_row_by_row (MrFlow *flow);
