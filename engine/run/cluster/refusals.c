/* Which subjobs go to the cluster, and what in them would give another result there, or be done twice. */
#include "engine/io/input.h"
#include "engine/run/cluster-hooks.h"
#include "engine/run/cluster/snapshot.h"
#include "engine/run/split.h"
#include "engine/run/step-paths.h"

/* Rows that set variables or start other subjobs steer the job, and so stay with the driver. */
gboolean
mr_subjob_is_spread (const MrSubjob *subjob)
{
  gboolean reads_files = FALSE;

  if (!subjob->run->options.cluster || subjob->caller)
    return FALSE;
  for (guint i = 0; i < subjob->steps->len; i++) {
    const MrStep *step = subjob->steps->pdata[i];

    if (step->component == &mr_turn || step->component->loads_contexts)
      return FALSE;
    reads_files |= mr_step_is_reader (step) && step->component->why_whole;
  }
  return reads_files;
}

gboolean
mr_step_writes_file (const MrStep *step)
{
  return step->component->outside_effects && step->component->why_whole && mr_step_main_path (step)
         && !mr_step_is_inlet (step);
}

static MrExprEffects
effects_of (const MrStep *step)
{
  MrExprEffects effects = 0;

  for (guint i = 0; i < step->exprs->len; i++)
    effects |= mr_expr_effects (step->exprs->pdata[i]);
  for (guint i = 0; i < step->pending->len; i++) {
    const MrSetting *setting = step->pending->pdata[i];

    if (setting->template && !mr_step_writes_file (step))
      effects |= mr_expr_effects (setting->template);
  }
  return effects;
}

static gboolean
has_objects (const MrSchema *schema, const gboolean *needed)
{
  for (guint i = 0; i < schema->count; i++)
    if ((!needed || needed[i])
        && (schema->fields[i]->type == MR_TYPE_OBJECT
            || (schema->fields[i]->members && has_objects (schema->fields[i]->members, NULL))))
      return TRUE;
  return FALSE;
}

static const char *
why_not_inlet (const MrStep *inlet)
{
  const MrStep *owner = inlet->owner;

  if (!inlet->component->exchange)
    return "it needs all the rows in one process";
  if (has_objects (inlet->input, inlet->input_needed)
      || (!owner->upstream && has_objects (mr_step_outlet (owner, 0)->schema, NULL)))
    return "a column of the type object cannot leave its process. Convert it first";
  return NULL;
}

static const char *
why_not_reader (const MrStep *step)
{
  if (mr_step_path (step) && mr_input_is_pipe (mr_step_path (step)))
    return "standard input or a pipe cannot be read by a task";
  if (step->component->shares || mr_step_written (step, "connection"))
    return "it reads what only the driver has. Write that to a file first";
  return NULL;
}

static const char *
why_not_file (const MrStep *step)
{
  const char *path = mr_step_path (step);

  if (mr_step_appends (step))
    return "a task that is tried again would append its rows twice. Write them to a folder of their own";
  if (path
      && (g_str_has_prefix (path, "/dev/") ? !g_str_has_prefix (path, "/dev/shm/") : mr_input_is_pipe (path)))
    return "a task that is tried again would write its rows twice to a pipe or a device. Name a file";
  if (path && strchr (path, '{'))
    return "each task writes a part of its own, so the rows cannot name their files";
  return NULL;
}

static gboolean
is_no_statement (const MrParam *param, gsize offset, gboolean early, gpointer data)
{
  return param->kind != MR_PARAM_STATEMENTS;
}

/* Its effects are then those of its expressions. */
static gboolean
is_only_code (const MrComponent *component)
{
  return component->is_contained && !mr_params_visit (component->params, is_no_statement, NULL);
}

static const char *
why_not_step (const MrStep *step)
{
  const MrComponent *component = step->component;
  const char *why = mr_step_is_inlet (step)      ? why_not_inlet (step)
                    : mr_step_is_reader (step)   ? why_not_reader (step)
                    : mr_step_writes_file (step) ? why_not_file (step)
                                                 : NULL;

  if (why)
    return why;
  for (guint i = 0; i < step->inlets->len; i++)
    if (((const MrStep *) step->inlets->pdata[i])->on_demand)
      return "a lookup that is reloaded, or spans turns, cannot be sent to the tasks";
  if (effects_of (step) & MR_EXPR_PRINTS)
    return "it prints, and a task that is tried again would do so twice";
  if (component->outside_effects && !is_only_code (component) && !mr_step_writes_file (step))
    return "a task that is tried again would repeat what it does. Write the rows to a file, and go on from "
           "that "
           "in a job of its own";
  if (component->fills_by_row)
    return "what it tells the job about a row would stay in that row's task";
  /* A source that cannot be split has one task, and what collects its rows has an exchange. */
  return step->upstream && !mr_step_is_inlet (step) ? mr_step_why_whole (step)
                                                    : mr_step_why_code_is_whole (step);
}

static MrStep *
find_endless_source (const MrRun *run)
{
  for (guint i = 0; i < run->steps->len; i++) {
    MrStep *step = run->steps->pdata[i];

    if (step->component && step->component->endless)
      return step;
  }
  return NULL;
}

MrStep *
mr_subjob_find_refusal (const MrSubjob *subjob, GError **error)
{
  const MrStep *endless = find_endless_source (subjob->run->root);
  g_autofree char *gap = mr_snapshot_find_gap (subjob->run);

  for (guint i = 0; i < subjob->steps->len; i++) {
    MrStep *step = subjob->steps->pdata[i];
    g_autofree char *why =
        endless ? g_strdup_printf ("its files cannot be part of a transaction of %s", endless->id)
                : g_strdup (why_not_step (step));

    if (!why && gap && effects_of (step) & MR_EXPR_READS_STATE)
      why = g_strdup_printf ("its code could read %s, which stays with the driver", gap);
    if (why) {
      mr_fail (error, MR_ERROR_INVALID, "the job cannot run on a cluster: %s", why);
      return step->owner;
    }
  }
  return NULL;
}
