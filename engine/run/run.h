/* One run of a job.
 *
 * mr_run_new() checks and binds the job, and touches no data. If it leaves no problems, mr_run_execute()
 * runs it. The results can be read at any time afterwards. A run shares nothing with any other. */
#pragma once

#include "engine/run/component.h"

typedef struct MrRun MrRun;

enum { MR_EXIT_DONE, MR_EXIT_FAILED, MR_EXIT_USAGE };

typedef enum { MR_LOG_ERROR, MR_LOG_WARNING, MR_LOG_INFO, MR_LOG_DEBUG } MrLogLevel;

/* In the order of MrLogLevel, ending in NULL. */
extern const char *const mr_log_level_names[];

typedef struct {
  const char *step;
  guint64 records, bytes_done, bytes_total; /* the total is 0 if unknown */
} MrProgress;

/* Everything in it outlives the run. Lists end in NULL, and may be NULL. */
typedef struct {
  const MrComponent *const *components;
  const MrComponent *buffer;                               /* one that collects its input and gives it back */
  MrNode *(*read_file) (const char *path, GError **error); /* for shared schemas */
  MrNode *(*read_job) (const char *path, GError **error);  /* for child jobs */

  const char *context_set;
  const char *const *contexts;       /* NAME=VALUE */
  const char *const *context_params; /* the same, but a job whose values are lenient reads escapes in them */
  const char *const *overrides;      /* STEP.PARAM=VALUE */
  const char *const *path_maps;      /* FROM=TO */
  const char *origin; /* a file from whose folder paths start that would from the working folder; or NULL */

  const char *pid, *father_pid, *root_pid, *father_node; /* see MrIdentity; each may be NULL */

  guint threads;      /* 0 for one for each core */
  guint32 batch_rows; /* the most rows in a batch; 0 for the usual */
  guint64 memory;     /* for all rows that are held at once; 0 for a share of the machine's */

  guint partition, n_partitions; /* K of N, from 1; both 0 for a whole run */
  GBytes *index;                 /* for those, from mr_run_make_index(); or NULL */

  MrLogLevel log_level;
  /* Hears of each error, from any one thread at a time. Gives whether it is also to be logged. */
  gboolean (*erred) (const char *message, gpointer data);
  gpointer erred_data;
  MrCancel *cancel;
  /* After each batch, from any one thread at a time; and with NULL before the console is written to. */
  void (*progress) (const MrProgress *progress, gpointer data);
  gpointer progress_data;
  /* About twice a second while an endless source waits or is between items. The results may be read. */
  void (*pulse) (const MrRun *run, gpointer data);
  gpointer pulse_data;
  /* For the bad rows of the job's own steps, in order, from any one thread at a time. `step` and `task` are
   * for trace.h. FALSE passes over the rest of those that the step has in this batch. */
  gboolean (*rejected) (const MrStep *step, MrTask *task, const MrFault *fault, gpointer data);
  gpointer rejected_data;
  struct MrCluster *cluster;          /* see cluster/cluster.h; or NULL */
  struct MrAssignment *assignment;    /* of a task of one */
  struct MrPreviewer *previewer;      /* preview.c's own */
  struct MrCodeWatcher *code_watcher; /* see code.h; or NULL */
} MrRunOptions;

/* A problem or a note. */
typedef struct {
  char *where; /* "job.xml:12", or NULL */
  char *step;  /* or NULL */
  char *message;
  const MrNode *node; /* only to be compared with the job's elements, since it may be gone; or NULL */
} MrRemark;

/* Rows that went through a step. Each that came in has left by an output, or was filtered or rejected, unless
 * the step is a sink. A source takes in records. */
typedef struct {
  guint64 lines; /* NB_LINE */
  guint64 rows_in, filtered, rejected;
} MrCounts;

static inline MrCounts
mr_counts_add (MrCounts a, MrCounts b)
{
  return (MrCounts){ a.lines + b.lines, a.rows_in + b.rows_in, a.filtered + b.filtered,
                     a.rejected + b.rejected };
}

typedef struct {
  char *name;
  guint64 count;
} MrTally;

/* Summed over all the runs of the step's subjob. */
typedef struct {
  const char *id;
  const MrComponent *component;
  guint64 runs;
  MrCounts counts;
  const MrCounts *current; /* of a run that is under way, and not yet among those; or NULL */
  GArray *outputs;         /* of MrTally: the rows that left by each, `reject` last */
  GArray *tallies;         /* of MrTally: the component's own */
  char *error_message;     /* of the failure, or else of the last bad row */
  guint64 spilled;         /* bytes */
  guint64 nanoseconds;     /* of work, on all threads together */
} MrStepResult;

typedef enum {
  MR_END_FINISHED, /* well or badly */
  MR_END_EXITED,   /* at once, because a step said so */
  MR_END_STOPPED,  /* by `cancel` */
  MR_END_CLOSED,   /* because the reader of standard output has gone */
} MrEnd;

/* Takes over `job`. */
MrRun *mr_run_new (MrNode *job, const MrRunOptions *options);
void mr_run_free (MrRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrRun, mr_run_free)

const char *mr_run_name (const MrRun *run);

/* Of MrRemark. */
const GPtrArray *mr_run_problems (const MrRun *run);
const GPtrArray *mr_run_notes (const MrRun *run);

/* `where: step: message`, with the parts that it has. */
char *mr_remark_text (const MrRemark *remark);

/* Gives the exit code. It may be called again. */
int mr_run_execute (MrRun *run);
MrEnd mr_run_end (const MrRun *run);

/* Its contexts and globals. */
const MrEnv *mr_run_env (const MrRun *run);

/* In the order of the job file. */
guint mr_run_n_steps (const MrRun *run);
const MrStepResult *mr_run_step (const MrRun *run, guint index);

/* In place of running: binds what waits for a file's columns, where no earlier subjob could change that file,
 * and notes the rest. It may add problems. */
void mr_run_try_ahead (MrRun *run);

/* Opens and closes each source, which fills in the job with what they work out. */
gboolean mr_run_probe (MrRun *run, GError **error);

/* In place of running: the framing pass over the source that `count` partitions would split. */
GBytes *mr_run_make_index (MrRun *run, guint count, GError **error);

/* The attributes that every step has, and those of the elements that are not steps. */
extern const MrParam mr_step_params_table[], mr_job_params[], mr_context_params[], mr_trigger_params[],
    mr_routine_params[], mr_todo_params[], mr_places_params[];

/* Those elements, described as components are. It ends in one with no name. */
extern const MrComponent mr_other_elements[];
