#include "engine/run/partition.h"

#include "engine/io/file-ops.h"
#include "engine/io/input.h"
#include "engine/run/fill.h"
#include "engine/run/split.h"
#include "engine/run/step-paths.h"

#include <fnmatch.h>

#define REFUSAL "the job cannot run in partitions: %s"

typedef struct {
  MrStep *step;
  const char *why; /* NULL if nothing is refused */
} Refusal;

static void
add_problem (MrRun *run, Refusal refusal)
{
  if (refusal.why)
    mr_run_remark (run->problems, refusal.step->node, refusal.step->node->line, refusal.step, REFUSAL,
                   refusal.why);
}

/* The source to split */

static MrStep *
find_step (const GPtrArray *steps, gboolean (*test) (const MrStep *step))
{
  for (guint i = 0; i < steps->len; i++)
    if (test (steps->pdata[i]))
      return steps->pdata[i];
  return NULL;
}

static gboolean
has_effects (const MrStep *step)
{
  return step->component->outside_effects;
}

/* The source of the first flow that no step collects. Without one, the job will be refused for a step that
 * does, and it is the source at the far end of those. */
static MrStep *
find_driver (const MrSubjob *subjob)
{
  MrStep *source = NULL;

  for (guint i = 0; i < subjob->flows->len; i++) {
    const MrFlow *flow = subjob->flows->pdata[i];

    source = mr_flow_source (flow);
    if (source->inlets->len == 0 && !find_step (flow->steps, mr_step_is_inlet))
      return source;
  }
  while (source && source->inlets->len)
    source = mr_flow_source (
        (source->main_inlet ? source->main_inlet : (MrStep *) source->inlets->pdata[0])->flow);
  return source;
}

/* Of the subjobs, the first that both reads a file which can be split and writes; else the next best. */
static MrStep *
choose_source (const MrRun *run)
{
  MrStep *best = NULL;
  int best_score = -1;

  for (guint i = 0; i < run->subjobs->len; i++) {
    const MrSubjob *subjob = run->subjobs->pdata[i];
    MrStep *source = find_driver (subjob);
    int score = 4 * (find_step (subjob->steps, has_effects) && mr_step_is_reader (source))
                + 2 * (source->component->why_whole != NULL) + !subjob->caller;

    if (score > best_score) {
      best = source;
      best_score = score;
    }
  }
  return best;
}

/* Other subjobs */

static gboolean
leads_to (const MrSubjob *from, const MrSubjob *to, GHashTable *seen)
{
  if (from == to)
    return TRUE;
  if (!g_hash_table_add (seen, (gpointer) from))
    return FALSE;
  for (guint i = 0; i < from->triggers->len; i++)
    if (leads_to (((const MrTrigger *) from->triggers->pdata[i])->target, to, seen))
      return TRUE;
  return FALSE;
}

static gboolean
triggers (const MrSubjob *from, const MrSubjob *to)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  return leads_to (from, to, seen);
}

/* When the first subjob that starts by itself and leads to this one runs, as a number to compare. */
static gint64
turn_of (const MrSubjob *subjob)
{
  const GPtrArray *all = subjob->run->subjobs;

  for (guint i = 0; i < all->len; i++) {
    const MrSubjob *first = all->pdata[i];
    const MrComponent *component = mr_subjob_source (first)->component;

    if (!first->triggered && !first->caller && !component->hear && triggers (first, subjob))
      return (gint64) component->phase * all->len + i;
  }
  return G_MAXINT64;
}

static gboolean
surely_runs_before (const MrSubjob *subjob, const MrSubjob *split)
{
  if (subjob->caller)
    return subjob->caller == split || surely_runs_before (subjob->caller, split);
  for (guint i = 0; i < split->triggers->len; i++) {
    const MrTrigger *trigger = split->triggers->pdata[i];

    if (triggers (trigger->target, subjob))
      return trigger->on == MR_ON_START;
  }
  return triggers (subjob, split) || turn_of (subjob) < turn_of (split);
}

static Refusal
check_other_subjob (const MrSubjob *subjob, const MrSubjob *split)
{
  MrStep *actor = find_step (subjob->steps, has_effects);

  if (!surely_runs_before (subjob, split))
    return (Refusal){ mr_subjob_source (subjob),
                      "it may run after the rows that are split, when only one share of them is done and "
                      "counted. Put it in a job of its own" };
  return (Refusal){ actor,
                    actor ? "each partition would repeat what it does. Put it in a job of its own" : NULL };
}

/* Flows that are read whole */

static void
discard (MrStep *step, MrTask *task, const MrBatch *batch)
{
}

static void
mute (MrStep *sink)
{
  const MrComponent *loud = sink->component;
  MrComponent quiet = { .name = loud->name,
                        .inputs = loud->inputs,
                        .outputs = loud->outputs,
                        .params_size = loud->params_size,
                        .params = loud->params,
                        .fills_by_row = loud->fills_by_row,
                        .wants = loud->wants,
                        .push = discard };

  sink->component = mr_step_own (sink, g_memdup2 (&quiet, sizeof quiet), g_free);
}

static Refusal
plan_whole_flow (const MrFlow *flow, guint number)
{
  for (guint i = 0; i < flow->steps->len; i++) {
    MrStep *step = flow->steps->pdata[i];

    step->is_echo = number > 1;
    if (!has_effects (step) || mr_step_is_inlet (step))
      continue;
    if (step->consumers->len || step->inlets->len)
      return (Refusal){ step, "each partition reads all of its rows, and would repeat what it does" };
    if (step->is_echo)
      mute (step);
  }
  return (Refusal){ 0 };
}

/* The flow that is split */

static Refusal
plan_split_flow (MrStep *source)
{
  const MrRunOptions *options = &source->run->options;
  const GPtrArray *steps = source->flow->steps;
  MrStep *inlet = find_step (steps, mr_step_is_inlet);

  for (guint i = 0; i < steps->len; i++)
    mr_step_set_share (steps->pdata[i], options->partition, options->n_partitions, i ? NULL : options->index);
  if (!source->component->why_whole)
    return (Refusal){ source, mr_source_why_whole (source) };
  if (source->subjob->within)
    return (Refusal){ source, "it runs again and again, so its parts would not join in order" };
  return inlet ? (Refusal){ inlet->owner, "it needs all the rows together" } : (Refusal){ 0 };
}

void
mr_partition_plan (MrRun *run)
{
  if (!run->options.n_partitions || run->root != run || run->problems->len || run->subjobs->len == 0)
    return;

  MrStep *source = run->split_source = choose_source (run);
  Refusal refusal = plan_split_flow (source);
  for (guint i = 0; i < source->subjob->flows->len && !refusal.why; i++)
    if (source->subjob->flows->pdata[i] != source->flow)
      refusal = plan_whole_flow (source->subjob->flows->pdata[i], run->options.partition);
  for (guint i = 0; i < run->subjobs->len && !refusal.why; i++)
    if (run->subjobs->pdata[i] != source->subjob)
      refusal = check_other_subjob (run->subjobs->pdata[i], source->subjob);
  add_problem (run, refusal);
}

static gboolean
reads_a_stream (const MrStep *step)
{
  return mr_step_is_reader (step) && mr_step_path (step) && mr_input_is_pipe (mr_step_path (step));
}

/* A new file that matches the pattern would move the shares of the partitions that start later. */
static gboolean
would_read (const char *patterns, const char *path)
{
  g_auto (GStrv) lines = g_strsplit (patterns, "\n", -1), files = mr_input_expand (patterns, NULL);
  g_autofree char *full = g_canonicalize_filename (path, NULL);

  for (char **line = lines; *line; line++) {
    g_autofree char *pattern = g_canonicalize_filename (*line, NULL);

    if (strpbrk (*line, "*?[") && fnmatch (pattern, full, FNM_PATHNAME | FNM_PERIOD) == 0)
      return TRUE;
  }
  for (char **file = files; file && *file; file++)
    if (mr_path_is_same_file (*file, path) && g_file_test (path, G_FILE_TEST_IS_REGULAR))
      return TRUE;
  return FALSE;
}

static gboolean
writes_an_input (const MrStep *sink)
{
  g_autofree char *path = mr_step_path (sink) ? mr_step_name_part (sink, mr_step_path (sink)) : NULL;

  for (guint i = 0; path && strcmp (path, "-") != 0 && i < sink->run->steps->len; i++) {
    const MrStep *step = sink->run->steps->pdata[i];

    if (mr_step_is_reader (step) && mr_step_path (step) && would_read (mr_step_path (step), path))
      return TRUE;
  }
  return FALSE;
}

static const char *
why_whole (const MrStep *step)
{
  if (has_effects (step) && writes_an_input (step))
    return "it writes among the files that the other partitions still have to read";
  if (!mr_step_share (step))
    return NULL;
  if (step->common.max_rejects && strcmp (step->common.max_rejects, "100%") != 0
      && (step->most_rejects != 0 && step->most_reject_share != 0))
    return "max-rejects is a limit for all the rows together";
  if (!step->upstream)
    return mr_source_why_whole (step);

  const char *why = mr_step_why_whole (step);
  if (why || !has_effects (step))
    return why;
  if (mr_step_appends (step))
    return "partitions that append cannot keep the order of the rows. Write a file for each, with "
           "{partition} in its name";
  return step->component->why_whole || step->component->is_contained
             ? NULL
             : "what it does would depend on the order in which the partitions run";
}

static Refusal
check_steps (const MrSubjob *subjob)
{
  MrStep *reader = find_step (subjob->run->steps, reads_a_stream);

  if (reader)
    return (Refusal){ reader, "standard input or a pipe cannot be read by several processes" };
  for (guint i = 0; i < subjob->steps->len; i++) {
    Refusal refusal = { subjob->steps->pdata[i], why_whole (subjob->steps->pdata[i]) };

    if (refusal.why)
      return refusal;
  }
  return (Refusal){ 0 };
}

void
mr_partition_check (MrRun *run)
{
  if (run->split_source && run->split_source->subjob->planned && run->problems->len == 0)
    add_problem (run, check_steps (run->split_source->subjob));
}

static gboolean
may_be_filled_twice (const MrStep *step)
{
  for (guint i = 0; i < step->pending->len; i++) {
    const MrSetting *setting = step->pending->pdata[i];

    if (setting->template && mr_expr_effects (setting->template) & ~MR_EXPR_READS_STATE)
      return FALSE;
  }
  return !mr_step_is_inlet (step);
}

gboolean
mr_partition_admits (MrSubjob *subjob)
{
  const MrStep *source = subjob->run->split_source;
  GError *error = NULL;

  if (!source || source->subjob != subjob)
    return TRUE;
  /* One that cannot be filled in fails when it opens. */
  for (guint i = 0; i < subjob->steps->len; i++)
    if (may_be_filled_twice (subjob->steps->pdata[i]))
      mr_fill_open (subjob->steps->pdata[i], NULL);

  Refusal refusal = check_steps (subjob);
  if (!refusal.why)
    return TRUE;
  mr_fail (&error, MR_ERROR_INVALID, REFUSAL, refusal.why);
  mr_subjob_fail (subjob, refusal.step, error);
  subjob->failure.ending = (MrEnding){ .at_once = TRUE, .has_code = TRUE, .code = MR_EXIT_USAGE };
  return FALSE;
}

GBytes *
mr_run_make_index (MrRun *run, guint count, GError **error)
{
  MrStep *source = choose_source (run);
  GBytes *index = NULL;

  if (!source) {
    mr_fail (error, MR_ERROR_INVALID, "the job reads nothing");
    return NULL;
  }
  if (source->binding != MR_BOUND && !mr_bind_due (source->subjob)) {
    source = source->subjob->failure.step;
    g_propagate_error (error, g_error_copy (source->subjob->failure.error));
  } else {
    index = mr_source_make_index (source, count, error);
  }
  if (!index)
    g_prefix_error (error, "%s: ", source->id);
  return index;
}
