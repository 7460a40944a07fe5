/* All that a component needs: its descriptor, the step that it is in a job, and the task that it is for one
 * batch.
 *
 * A step is bound once, upstream first, which fixes its outputs and their columns; `need` then runs
 * downstream first. Each run of its subjob is open (downstream first), frame and push for every batch,
 * finish (upstream first, and only if all went well), prepare, commit, and close. Between prepare and commit
 * the engine syncs the subjob's files, and after commit it renames them.
 *
 * Some inputs are read to their end before the step gives a row: a lookup, or the input of a sort. Such an
 * input is an *inlet*: an MrStep of its own, which shares its owner's parameters and state, and has its own
 * input, scope, needs and stages. The owner gives it those stages in bind. A step that has only inlets is
 * then the source of what follows, through `frame`.
 *
 * A component that only acts, such as one that copies a file, has MR_ACTION and no other stage.
 *
 * Counting, timing, rejects, cancellation and saying where an error is are the engine's work. A GError ends
 * the job. A bad row is a fault: add it to mr_task_faults() and leave it out of the outputs. */
#pragma once

#include "engine/data/batch.h"
#include "engine/data/error.h"
#include "engine/io/fence.h"
#include "engine/io/file-set.h"
#include "engine/io/output.h"
#include "engine/io/workspace.h"
#include "engine/run/param.h"

typedef struct MrStep MrStep;
typedef struct MrTask MrTask;
typedef struct MrRecordPlace MrRecordPlace; /* see trace.h */
typedef struct MrReads MrReads;             /* likewise */
typedef struct MrEvent MrEvent;             /* see event.h */
typedef struct MrEndlessKind MrEndlessKind; /* see endless.h */
typedef struct MrExchange MrExchange;       /* see exchange.h */
typedef struct MrProposal MrProposal;       /* see proposal.h */

typedef struct {
  const char *name;
  const char *doc;
  gboolean optional;  /* an input that may be left out: the step then runs once, for one row of no columns */
  gboolean collected; /* `from` is read to its end first, through mr_step_inlet() */
  /* In place of `collected`, where that depends on the early parameters. */
  gboolean (*collects) (const void *params);
} MrPort;

#define MR_PORTS(...) ((const MrPort[]){ __VA_ARGS__, { .name = NULL } })

/* Works on one batch, which is never empty. It may read the step's parameters and state, but change the
 * state only in an ordered stage. */
typedef void (*MrStageFunc) (MrStep *step, MrTask *task, const MrBatch *batch);

/* When a subjob runs if no trigger points at it. */
typedef enum { MR_PHASE_BEFORE = -1, MR_PHASE_MAIN, MR_PHASE_AFTER } MrPhase;

typedef struct {
  const char *name;
  const char *summary;
  const char *family;       /* as listed by `millrace components` */
  gboolean outside_effects; /* it writes, prints or sends, so a preview must not run it */
  gboolean is_contained;   /* but they are only prints, or those of code and child jobs, which a preview holds
                              back */
  gboolean connects;       /* to a server, even if it has no URL */
  const char *shares;      /* the parameter that names what one step fills and a source then reads; or NULL */
  gboolean text_records;   /* a source whose records are UTF-8, so that rejects show them as text */
  gboolean fills_by_row;   /* `${...}` may read the input row, and waits for mr_task_fill() */
  gboolean loads_contexts; /* so a file that shapes columns, if a variable names it, is read only when due */
  MrPhase phase;           /* of the subjob that it starts */
  const MrEndlessKind *endless; /* a source whose input has no end */
  const char *const *publishes; /* its own keys of globalMap, for editors: "String CURRENT_FILE"; or NULL */
  const MrPort *inputs;
  const MrPort *outputs; /* the first is the main one; each has the input's columns unless bind says so */

  /* The struct that `params` describes. It may have further members for what bind works out. */
  gsize params_size;
  const MrParam *params;
  /* A struct for one run of the subjob, zeroed before open. */
  gsize state_size;

  /* Every callback is optional. */
  gboolean (*bind) (MrStep *step, GError **error);
  /* The columns that the step would like, for a source that declares none. It comes before bind. */
  const MrSchema *(*wants) (MrStep *step, GError **error);
  /* Says which input columns the step reads, given mr_step_needed() of its outputs. Without this callback
   * it reads them all. Those that its expressions name are counted already. */
  void (*need) (MrStep *step);
  gboolean (*open) (MrStep *step, GError **error);
  /* An inlet has had all its rows. */
  gboolean (*collected) (MrStep *inlet, GError **error);
  /* Makes the step a source. Cuts the next records from the input, at most `most` of them, into the task's
   * arena, and gives a count of 0 at the end. Calls come one at a time. The stages then get a batch of one
   * row for each record, and no columns. A source that reads no file sets only the count. */
  gboolean (*frame) (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error);
  /* One parallel stage, for a step that adds none in bind. */
  MrStageFunc push;
  /* In place of stages; see MR_ACTION. */
  gboolean (*act) (MrStep *step, GError **error);
  gboolean (*finish) (MrStep *step, GError **error);
  /* For a step whose effects lie outside the engine's files. `prepare` does all that can fail and still be
   * undone, and `commit` makes them last. A stop does not interrupt the commits. */
  gboolean (*prepare) (MrStep *step, GError **error);
  gboolean (*commit) (MrStep *step, GError **error);
  /* Follows every open, even one that failed, and undoes what was not committed. */
  void (*close) (MrStep *step);

  /* Why the bound step needs all the rows in one process, or NULL; see split.h. A source that has this reads
   * mr_step_share(), and a sink that has it writes parts. Any other step needs it only if it has `finish` or
   * an ordered stage. */
  const char *(*why_whole) (const MrStep *step);

  /* For a step with inlets: how their rows travel on a cluster, which refuses the step without it. */
  const MrExchange *exchange;

  /* Whether the step fills this inlet itself, with mr_step_fill(). It is asked before bind. */
  gboolean (*on_demand) (const MrStep *inlet);
  /* Makes the step a catcher, whose subjob runs whenever this gives TRUE, and at no other time. */
  gboolean (*hear) (MrStep *step, const MrEvent *event);
  /* In place of bind, when a user asks: looks at a sample of the data, and says how to read it. */
  gboolean (*propose) (MrStep *step, MrProposal *proposal, GError **error);

  /* For showing where a value has come from. A source adds the fields of one of the task's records. A step
   * whose columns are not simply their namesakes in its input says what one of them reads. */
  void (*locate) (MrStep *step, MrTask *task, guint32 record, MrRecordPlace *place);
  void (*trace) (const MrStep *step, guint port, guint column, MrReads *reads);
} MrComponent;

/* Stands for the ports and stages of a component that only acts. `func` is called once each time its subjob
 * runs or, if the step has a `from`, once for each row, which then passes on. Just before each call `${...}`
 * is evaluated, and can read that row. Nothing else runs meanwhile, and all earlier rows have taken effect.
 * An error makes the row bad, so it fails the job unless the step has die-on-error="false" or a `reject`. */
#define MR_ACTION(func)                                                                                      \
  .inputs = MR_PORTS ({ .name = "from", .optional = TRUE }),                                                 \
  .outputs = MR_PORTS ({ .name = "out", .doc = "The input rows, each once the step has acted for it." }),    \
  .fills_by_row = TRUE, .act = (func)

/* At any time */

void *mr_step_params (const MrStep *step);
void *mr_step_state (const MrStep *step);
const char *mr_step_id (const MrStep *step);
MrEnv *mr_step_env (const MrStep *step);

/* A parameter as the job writes it, with `${...}` in place; or NULL. */
const char *mr_step_written (const MrStep *step, const char *param);

/* For g_free(): its text before the first `${...}` that reads more than context variables; NULL if none does.
 */
char *mr_step_fixed_start (const MrStep *step, const char *param);

/* The columns of the input; none if there is no input. */
const MrSchema *mr_step_input (const MrStep *step);

/* The inlet for a `collected` port. Its input is the step's, and it needs what the step needs. */
MrStep *mr_step_inlet (const MrStep *step);

/* Of an inlet: the struct that holds its parameter, which is an element's or the step's own. */
void *mr_step_element (const MrStep *inlet);

/* In the order of the job, the Nth of the steps in this subjob that have the same component, itself among
 * them, or NULL. For steps that write to one file together. */
MrStep *mr_step_sibling (const MrStep *step, guint number);

/* The input as the job names it, for a message: `read` or `route.large`. */
const char *mr_step_from (const MrStep *step);

/* What expressions call the input row. */
const char *mr_step_row_name (const MrStep *step);

/* Says something in the closing summary, or in `check` if it is said in bind. Not from a stage. */
void mr_step_note (MrStep *step, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Says something on standard error at once. Not from a stage. */
void mr_step_warn (MrStep *step, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* In bind */

/* Whether the context variables surely keep the values that they have now. */
gboolean mr_step_contexts_are_final (const MrStep *step);

typedef enum {
  MR_BIND_AHEAD, /* the data may not be there yet */
  MR_BIND_TRIAL, /* the job is only being checked, and nothing would run before this subjob */
  MR_BIND_DUE,   /* the subjob is about to run for the first time, and `${...}` has been evaluated */
} MrBindTime;

/* For a source that takes its columns from its data. If it cannot yet, it defers and gives TRUE, and is bound
 * again when it is due. So are the steps that follow it. */
MrBindTime mr_step_bind_time (const MrStep *step);
void mr_step_defer (MrStep *step);

/* Gives `data` back, and destroys it with the step. */
void *mr_step_own (MrStep *step, void *data, GDestroyNotify destroy);

/* Makes the error that bind is about to give point at a child element. Gives FALSE. */
gboolean mr_step_blame (MrStep *step, const MrNode *element);

/* For a source: what a step that it feeds wants. NULL and no error if none says. */
const MrSchema *mr_step_wanted_schema (MrStep *step, GError **error);

void mr_step_set_schema (MrStep *step, guint port, const MrSchema *schema);

/* An output beyond the declared ones. Gives its number, or -1 if the name is taken. */
int mr_step_add_output (MrStep *step, const char *name, const MrSchema *schema, GError **error);

/* For a source whose main output has a value or a null also in its bad rows: its rejects start with those. */
void mr_step_show_values_in_rejects (MrStep *step);

/* Says that an output takes rows that would otherwise be rejected, so that the others have lost them. */
void mr_step_catch_bad_rows (MrStep *step, guint port);

typedef enum {
  MR_STAGE_PARALLEL, /* any number of batches at once */
  MR_STAGE_ORDERED,  /* one batch at a time, in input order */
} MrStageKind;

/* Each stage of a step gets the step's input batch; they pass work on through mr_task_slot(). */
void mr_step_add_stage (MrStep *step, MrStageKind kind, MrStageFunc func);

/* For a step that makes many bytes of each row: has the source cut batches of at most `most` records. */
void mr_step_limit_batches (MrStep *step, guint32 most);

/* Gives a step that holds rows a share of memory, as every inlet has. See mr_step_workspace(). */
void mr_step_ask_for_workspace (MrStep *step);

/* For a step whose stages write globalMap or context variables, or run other subjobs: its flow then takes one
 * row at a time, on one thread. An action need say so only if it sets context variables. */
void mr_step_change_state (MrStep *step);

/* A scope with the input row in slot 0, and the rows and variables of the steps before it. */
MrScope *mr_step_scope (const MrStep *step);

/* For open and finish: a scope with only those of the turns that the step runs in. */
MrScope *mr_step_outer_scope (const MrStep *step);

/* For finish alone: that, and the variables of the steps before it. */
MrScope *mr_step_closing_scope (const MrStep *step);

/* For the step's code to declare variables in, which the steps after it can then use. */
struct MrVariables *mr_step_new_variables (MrStep *step);

/* Takes over code that runs in open or finish, and so does not bear on how the rows go. */
const MrExpr *mr_step_adopt_apart (MrStep *step, MrExpr *expr);

/* Takes over an expression whose slot 0 is the input row, and plans for what it reads and does. */
const MrExpr *mr_step_adopt (MrStep *step, MrExpr *expr);

/* A count for the closing summary, which prints the number and then `what`. */
guint mr_step_add_tally (MrStep *step, const char *what);

/* In need, and later */

gboolean mr_step_connected (const MrStep *step, guint port);

/* For each column of an output, whether anything reads it. One that nothing reads may be left zeroed. */
const gboolean *mr_step_needed (const MrStep *step, guint port);

void mr_step_need (MrStep *step, guint column);

/* Needs whatever is needed of an output that has the input's columns. */
void mr_step_need_for (MrStep *step, guint port);

/* From open to close */

/* A file that the engine commits with the subjob, or standard output for "-". Open and finish write to it
 * directly; a stage does so through mr_task_write(). */
MrOutput *mr_step_open_output (MrStep *step, const char *path, GError **error);

/* Files in or below `folder` that the engine commits with the subjob. A stage gets to write to them through
 * mr_task_hand_over(). */
MrFileSet *mr_step_open_file_set (MrStep *step, const char *folder, GError **error);

/* In open, for a step that uses mr_task_slot_ahead(): lets the source run far enough ahead that so many
 * batches can wait while as many are being worked on. */
void mr_step_look_ahead (MrStep *step, guint batches);

/* An inlet's share of the run's memory, and where to put the rest. Any other step has only the latter. */
MrWorkspace *mr_step_workspace (MrStep *inlet);

/* The rows that have come to an inlet. On a cluster, those of all its tasks. */
guint64 mr_step_rows_collected (const MrStep *inlet);

/* The rows that the steps which lead to an inlet have rejected so far. */
guint64 mr_step_rejected_upstream (const MrStep *inlet);

/* For mr_input_open_in(): where the step's `file` must lie, whenever it opens. It may be kept from bind on.
 */
const MrFence *mr_step_fence (const MrStep *step);

/* For mr_input_open(). It is set when the subjob ends early, for whatever reason. */
const MrCancel *mr_step_cancel (const MrStep *step);

/* Records the value that open found for a parameter that was not given, for `--print-job`. */
void mr_step_worked_out (MrStep *step, const char *param, const char *value);

/* How far a source is, in bytes. The total is 0 if unknown. From frame. */
void mr_step_progress (MrStep *step, guint64 done, guint64 total);

/* Whether its flow takes one row at a time, so that a piece should have only one. */
gboolean mr_step_goes_row_by_row (const MrStep *step);

/* Whether the job goes on after a bad row of the step's. */
gboolean mr_step_outlasts_bad_rows (const MrStep *step);

/* In finish: NB_LINE. */
guint64 mr_step_lines (const MrStep *step);

/* From open to close, but in a stage only after mr_step_change_state() */

/* Puts a value in globalMap as ID_`key`. A count is an Integer for as long as that can hold it, and NULL text
 * is null. A step that publishes NB_LINE or NB_LINE_REJECT itself is not overruled by the engine. */
void mr_step_publish (MrStep *step, const char *key, const MrValue *value);
void mr_step_publish_text (MrStep *step, const char *key, const char *text);
void mr_step_publish_count (MrStep *step, const char *key, guint64 count);
void mr_step_publish_flag (MrStep *step, const char *key, gboolean flag);

/* Sets a context variable from text, which is read as -c would be. An error leaves the old value. One that is
 * not declared is a string until the job ends. For a value of the variable's type there is
 * mr_env_set_context(). */
gboolean mr_step_set_context (MrStep *step, const char *name, const char *text, GError **error);

/* The way back, for g_free(). NULL for a null. */
char *mr_step_spell_context (const MrStep *step, const char *name);

/* Those that the job declares, in its order, and then the others. They end in NULL. Free the array alone. */
const char **mr_step_context_names (const MrStep *step);

/* Runs the subjob that leads to an on-demand inlet, and its triggers. It calls the inlet's stages and
 * `collected`. Pass an error on as it is, from a stage with mr_task_fail_with(). */
gboolean mr_step_fill (MrStep *inlet, GError **error);

/* In frame and the stages. Rows are those of the step's input batch. */

/* It lives until the batch has left the last step. */
MrArena *mr_task_arena (MrTask *task);

const MrOrigin *mr_task_origin (const MrTask *task);

/* For a source that knows its records only once it has parsed them: frame gives any count but 0, and a stage
 * then says what they are. Later stages get a row for each, and are passed over if there is none. */
void mr_task_set_origin (MrTask *task, const MrOrigin *origin);

MrFaults *mr_task_faults (MrTask *task);

/* From frame: what messages say before one of the origin's `lines`, in place of "line". */
void mr_task_name_lines (MrTask *task, const char *name);

/* In an inlet's stages: how many rows it had before this batch. */
guint64 mr_task_rows_before (const MrTask *task);

/* The step's own pointer for this batch, at first NULL. */
void **mr_task_slot (MrTask *task);

/* In an ordered stage that is not the step's first: the slot of the batch that comes so many after this one,
 * if it is waiting for the stage already; else NULL. That is a matter of timing, which no result may show. */
void *mr_task_slot_ahead (MrTask *task, guint distance);

/* Has the input row in slot 0. Its faults are the task's, and its prints reach the console. */
MrFrame *mr_task_frame (MrTask *task);

/* At most once for each output. */
void mr_task_emit (MrTask *task, guint port, MrBatch batch);

/* Accounts for rows that are left out on purpose. At most once. */
void mr_task_filter (MrTask *task, MrRows rows);

/* Writes the lines once every earlier row has passed every step. At most once. */
void mr_task_write (MrTask *task, MrOutput *output, MrLines lines);

/* Takes those of the rows from number `first` to before `end`. */
typedef gboolean (*MrHandOver) (void *data, guint32 first, guint32 end, GError **error);

/* In place of mr_task_write(), for a step that must see its rows in order to know where they go: `func` is
 * called when they would be written. */
void mr_task_hand_over (MrTask *task, MrRows rows, MrHandOver func, void *data);

void mr_task_tally (MrTask *task, guint tally, guint64 count);

/* For the last stage of a step that makes several rows of one. From here on `piece`, which is derived from
 * the input and has the input's columns, stands in for the input: faults, the frame and all else that is by
 * row are of its rows. Every input row must be the parent of a row of some piece. */
void mr_task_begin_piece (MrTask *task, const MrBatch *piece);

/* Between two pieces: takes the one so far through the rest of the job, after which the arena may be rewound
 * to where the piece began. This gives up running in parallel, so a piece should be allowed MR_PIECE_ROWS or
 * MR_PIECE_BYTES. FALSE means that the subjob is ending, and the stage should too. */
gboolean mr_task_flush (MrTask *task);

enum { MR_PIECE_ROWS = 8192, MR_PIECE_BYTES = 1 << 20 };

/* For a component that `fills_by_row`, in an ordered stage: evaluates `${...}` in its parameters. FALSE means
 * that the row has a fault. */
gboolean mr_task_fill (MrTask *task, guint32 row);

/* Fails the subjob on purpose, with an exit code. With `at_once` the job ends there, as do those that called
 * it: no handler runs, and no step after the job. */
void mr_task_die (MrTask *task, guint32 row, int exit_code, gboolean at_once, const char *reason);

/* Fails the subjob at the batch's first row. Takes over `error`. */
void mr_task_fail_with (MrTask *task, GError *error);

/* Fails the subjob at a row, whatever becomes of bad rows. An `exit_code` of 0 means the usual one. */
void mr_task_fail (MrTask *task, guint32 row, int exit_code, const char *reason);
