#include "engine/run/split.h"

#include "engine/io/input.h"
#include "engine/run/fill.h"
#include "engine/run/step-paths.h"

#include <sys/stat.h>

const char *
mr_splits_freely (const MrStep *step)
{
  return NULL;
}

const MrShare *
mr_step_share (const MrStep *step)
{
  return step->share.count ? &step->share : NULL;
}

gboolean
mr_step_writes_header (const MrStep *step)
{
  return step->share.number <= 1;
}

static gboolean
names_files_by_partition_column (const MrStep *step)
{
  const MrParam *file = mr_params_find (step->component->params, "file", FALSE);

  return file && file->holds == MR_HOLDS_COLUMN_MARKS && mr_schema_find (step->input, "partition") >= 0;
}

char *
mr_step_name_part (const MrStep *step, const char *path)
{
  if (names_files_by_partition_column (step))
    return g_strdup (path);
  return mr_share_name (path, step->share.number, MAX (step->share.count, step->run->options.n_partitions));
}

void
mr_step_set_share (MrStep *step, guint number, guint count, GBytes *index)
{
  step->share = (MrShare){ number, count, index, NULL };
  if (index)
    mr_step_own (step, g_bytes_ref (index), (GDestroyNotify) g_bytes_unref);
}

/* Sources */

const char *
mr_source_why_whole (const MrStep *source)
{
  if (!mr_step_is_reader (source) || !source->component->why_whole)
    return "its kind of input cannot be read in shares";
  if (mr_step_path (source) && mr_input_is_stream (mr_step_path (source)))
    return "standard input, a pipe or a URL cannot be read in shares";
  return source->component->why_whole (source);
}

static gboolean
check_source (MrStep *source, GError **error)
{
  if (!mr_fill_open (source, error))
    return FALSE;

  const char *why = mr_source_why_whole (source);
  return !why || mr_fail (error, MR_ERROR_INVALID, "%s", why);
}

gboolean
mr_source_measure (MrStep *source, guint64 *bytes, GError **error)
{
  *bytes = 0;
  if (!check_source (source, error))
    return FALSE;

  /* Whether a missing file matters is for the step to say when it opens. */
  g_auto (GStrv) paths = mr_input_expand (mr_step_path (source), NULL);
  for (char **path = paths; path && *path; path++) {
    struct stat status;

    *bytes += stat (*path, &status) == 0 ? status.st_size : 0;
  }
  return TRUE;
}

GBytes *
mr_source_make_index (MrStep *source, guint count, GError **error)
{
  const MrShare before = source->share;
  g_autoptr (GBytes) index = NULL;

  if (!check_source (source, error))
    return NULL;
  source->share = (MrShare){ .number = 1, .count = count, .made = &index };

  gboolean ok = mr_step_probe (source, error);
  source->share = before;
  if (!ok)
    return NULL;
  /* The step does without a file that is not there. */
  return index ? g_steal_pointer (&index) : g_bytes_new (NULL, 0);
}

/* Other steps */

const char *
mr_step_why_code_is_whole (const MrStep *step)
{
  MrExprEffects effects = 0;

  for (guint i = 0; i < step->exprs->len; i++)
    effects |= mr_expr_effects (step->exprs->pdata[i]);
  if (effects & MR_EXPR_COUNTS)
    return "it draws from a sequence, which would start anew in each share";
  return effects & MR_EXPR_WRITES_STATE ? "it sets a variable, which the other shares would not see" : NULL;
}

static const char *
why_stages_are_whole (const MrStep *step)
{
  for (guint i = 0; i < step->stages->len; i++)
    if (g_array_index (step->stages, MrStage, i).kind == MR_STAGE_ORDERED)
      return "what it does with a row depends on the rows before it";
  return step->component->finish ? "it does something after the last row, which each share would do anew"
                                 : NULL;
}

const char *
mr_step_why_whole (const MrStep *step)
{
  const MrComponent *component = step->component;
  const char *why = mr_step_why_code_is_whole (step);

  if (why)
    return why;
  if (step->changes_state)
    return "it acts for one row after another, and the job's state may change with each";
  if (component->why_whole)
    return component->why_whole (step);
  if (step->main_inlet || (component->outside_effects && !component->is_contained))
    return NULL;
  return why_stages_are_whole (step);
}
