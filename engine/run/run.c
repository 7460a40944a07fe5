/* The life of a run. */
#include "engine/io/memory.h"
#include "engine/run/fill.h"
#include "engine/run/partition.h"
#include "engine/run/previewer.h"
#include "engine/run/task.h"

#include <unistd.h>
#include <uv.h>

enum { MEMORY_SHARE = 4 };

const char *const mr_log_level_names[] = { "error", "warning", "info", "debug", NULL };

void *
mr_run_own (MrRun *run, void *data, GDestroyNotify destroy)
{
  if (data)
    g_array_append_val (run->owned, ((MrOwned){ data, destroy }));
  return data;
}

static void
remark_free (gpointer data)
{
  MrRemark *remark = data;

  g_free (remark->where);
  g_free (remark->step);
  g_free (remark->message);
  g_free (remark);
}

void
mr_run_remark (GPtrArray *list, const MrNode *node, guint line, const MrStep *step, const char *format, ...)
{
  MrRemark *remark = g_new0 (MrRemark, 1);
  va_list args;

  if (node && node->file)
    remark->where = line ? g_strdup_printf ("%s:%u", node->file, line) : g_strdup (node->file);
  remark->node = node;
  remark->step = step ? g_strdup (step->id) : NULL;
  va_start (args, format);
  remark->message = g_strdup_vprintf (format, args);
  va_end (args);
  g_ptr_array_add (list, remark);
}

char *
mr_remark_text (const MrRemark *remark)
{
  return g_strconcat (remark->where ? remark->where : "", remark->where ? ": " : "",
                      remark->step ? remark->step : "", remark->step ? ": " : "", remark->message, NULL);
}

const char *
mr_log_line (MrLogLevel level, const char *message, MrArena *arena)
{
  return mr_arena_printf (arena, "millrace: %s: %s\n", mr_log_level_names[level], message);
}

void
mr_run_clear_console (MrRun *run)
{
  if (run->options.progress)
    run->options.progress (NULL, run->options.progress_data);
}

void
mr_run_log (MrRun *run, MrLogLevel level, const char *format, ...)
{
  if (level > run->options.log_level)
    return;

  g_autoptr (MrArena) arena = mr_arena_new ();
  va_list args;
  va_start (args, format);
  const char *message = mr_arena_vprintf (arena, format, args);
  va_end (args);
  if (level == MR_LOG_ERROR && run->options.erred && !run->options.erred (message, run->options.erred_data))
    return;

  const char *line = mr_log_line (level, message, arena);
  mr_run_clear_console (run);
  mr_output_write (run->log, line, strlen (line), NULL);
  mr_output_flush (run->log, NULL);
}

guint64
mr_run_usual_memory (void)
{
  return mr_memory_available () / MEMORY_SHARE;
}

static void
settle_options (MrRun *run)
{
  MrRunOptions *options = &run->options;
  const char *folder = g_getenv ("TMPDIR");

  /* Not /tmp, which is often memory itself. */
  run->spill_folder = folder && *folder ? folder : "/var/tmp";
  run->cores = uv_available_parallelism ();
  if (!options->threads)
    options->threads = run->cores;
  if (!options->memory)
    options->memory = mr_run_usual_memory ();
}

static void
open_console (MrRun *run)
{
  const MrPreviewer *previewer = run->options.previewer;

  /* Messages are written even after a stop. */
  run->log = mr_output_wrap (previewer ? previewer->nowhere : STDERR_FILENO, "standard error", NULL);
  run->out =
      mr_output_wrap (previewer ? previewer->nowhere : STDOUT_FILENO, "standard output", run->options.cancel);
  run->err = mr_output_same (run->out, run->log) ? run->out : run->log;
}

static void
start_root (MrRun *run)
{
  run->root = run;
  run->halt = mr_cancel_new (run->options.cancel);
  run->spare_tasks = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_task_free);
  settle_options (run);
  open_console (run);
}

static void
join_root (MrRun *run, const MrRun *caller)
{
  run->root = caller->root;
  run->depth = caller->depth + 1;
  run->cores = caller->cores;
  run->spill_folder = caller->spill_folder;
  run->out = caller->out;
  run->log = caller->log;
  run->err = caller->err;
  run->halt = caller->halt;
  run->spare_tasks = caller->spare_tasks;
}

static MrRun *
load (MrNode *job, const MrRunOptions *options, const MrJobCall *call, const MrRun *caller,
      gboolean defers_shapers)
{
  MrRun *run = g_new0 (MrRun, 1);

  run->defers_shapers = defers_shapers;
  run->options = *options;
  run->job = job;
  run->call = call;
  run->caller = caller;
  run->typed_contexts = g_hash_table_new (g_str_hash, g_str_equal);
  run->steps = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_step_free);
  run->contexts = g_hash_table_new (g_str_hash, g_str_equal);
  run->results = g_ptr_array_new ();
  run->catchers = g_ptr_array_new ();
  run->steps_by_id = g_hash_table_new (g_str_hash, g_str_equal);
  run->visible_names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  run->subjobs = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_subjob_free);
  run->owned = g_array_new (FALSE, FALSE, sizeof (MrOwned));
  run->problems = g_ptr_array_new_with_free_func (remark_free);
  run->notes = g_ptr_array_new_with_free_func (remark_free);
  run->doubts = g_ptr_array_new_with_free_func (remark_free);
  run->variables = g_ptr_array_new ();
  run->shapers = g_ptr_array_new ();
  run->shared = mr_shared_new ();
  if (caller)
    join_root (run, caller);
  else
    start_root (run);
  /* The values that it is bound with need not be those that it runs with. */
  run->writes_state = call && (call->n_arguments || call->is_partial || call->whole_context);

  mr_job_load (run);
  if (run->problems->len == 0)
    mr_contexts_load (run);
  if (run->problems->len == 0)
    mr_routines_load (run);
  if (run->problems->len == 0)
    mr_graph_load (run);
  /* A job with too many steps is given none, and its triggers would all miss theirs. */
  if (run->problems->len == 0 || run->steps->len) {
    mr_flows_form (run);
    mr_triggers_load (run);
    mr_partition_plan (run);
    mr_bind_steps (run);
    mr_partition_check (run);
  }
  return run;
}

/* Steps that wait for their contexts are not checked, so a twin that does not wait is bound first. */
MrRun *
mr_run_load (MrNode *job, const MrRunOptions *options, const MrJobCall *call, const MrRun *caller)
{
  MrRun *twin = load (job, options, call, caller, FALSE);

  if (!mr_fill_should_wait (twin))
    return twin;

  MrRun *run = load (g_steal_pointer (&twin->job), options, call, caller, TRUE);
  run->is_vetted = twin->problems->len == 0;
  if (run->is_vetted) {
    GPtrArray *fewer = run->notes;

    run->notes = twin->notes;
    twin->notes = fewer;
  }
  mr_run_free (twin);
  return run;
}

MrRun *
mr_run_new (MrNode *job, const MrRunOptions *options)
{
  return mr_run_load (job, options, NULL, NULL);
}

int
mr_run_execute (MrRun *run)
{
  g_autoptr (GError) error = NULL;

  if (run->problems->len)
    return MR_EXIT_USAGE;
  if (run->executes)
    mr_env_restart (run->env, NULL);
  /* The first time, this only gives the warnings that a check keeps to itself. */
  if (run->executes || run->params.lenient_contexts) {
    run->executes = TRUE;
    if (!mr_contexts_assign (run, &error)) {
      mr_run_log (run, MR_LOG_ERROR, "%s", error->message);
      return MR_EXIT_FAILED;
    }
  }
  run->executes = TRUE;

  int code = mr_run_phases (run);
  /* The system keeps only the low byte, and a failure must not pass for a success. */
  return code && !(code & G_MAXUINT8) ? MR_EXIT_FAILED : code & G_MAXUINT8;
}

void
mr_run_free (MrRun *run)
{
  g_array_unref (run->shared);
  if (run->root == run)
    g_ptr_array_unref (run->spare_tasks);
  g_clear_pointer (&run->children, g_ptr_array_unref);
  /* Last first, since what was made later may point into what was made earlier. */
  for (guint i = run->owned->len; i-- > 0;) {
    const MrOwned *owned = &g_array_index (run->owned, MrOwned, i);
    owned->destroy (owned->data);
  }
  g_array_unref (run->owned);
  g_ptr_array_unref (run->variables);
  g_ptr_array_unref (run->shapers);
  g_free (run->last_failure);
  g_ptr_array_unref (run->subjobs);
  g_hash_table_unref (run->steps_by_id);
  g_hash_table_unref (run->visible_names);
  g_ptr_array_unref (run->steps);
  g_ptr_array_unref (run->results);
  g_ptr_array_unref (run->catchers);
  g_hash_table_unref (run->contexts);
  g_hash_table_unref (run->typed_contexts);
  g_ptr_array_unref (run->problems);
  g_ptr_array_unref (run->notes);
  g_ptr_array_unref (run->doubts);
  if (run->root == run) {
    mr_output_close (run->out);
    mr_output_close (run->log);
    mr_cancel_free (run->halt);
  }
  mr_env_free (run->env);
  g_free (run->name);
  g_clear_pointer (&run->job, mr_node_free);
  g_free (run);
}

gboolean
mr_run_probe (MrRun *run, GError **error)
{
  for (guint i = 0; i < run->subjobs->len; i++)
    if (!mr_subjob_probe (run->subjobs->pdata[i], error))
      return FALSE;
  return TRUE;
}

const char *
mr_run_name (const MrRun *run)
{
  return run->name;
}

const GPtrArray *
mr_run_problems (const MrRun *run)
{
  return run->problems;
}

const GPtrArray *
mr_run_notes (const MrRun *run)
{
  return run->notes;
}

MrEnd
mr_run_end (const MrRun *run)
{
  return run->end;
}

const MrEnv *
mr_run_env (const MrRun *run)
{
  return run->env;
}

guint
mr_run_n_steps (const MrRun *run)
{
  return run->results->len;
}

const MrStepResult *
mr_run_step (const MrRun *run, guint index)
{
  return run->results->pdata[index];
}
