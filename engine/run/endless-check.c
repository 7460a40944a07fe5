/* What cannot follow an endless source, because an item would be acknowledged before it is safe. */
#include "engine/run/plan.h"
#include "engine/run/transaction.h"

const MrStep *
mr_step_endless_source (const MrStep *step)
{
  const MrStep *source = mr_flow_source (step->flow);

  if (source != step && source->component->endless)
    return source;
  for (guint i = 0; i < source->models->len; i++) {
    const MrStep *model = source->models->pdata[i];

    /* The turns around that turn are among the models too. */
    if (model->component == &mr_turn && mr_flow_source (model->flow)->component->endless)
      return mr_flow_source (model->flow);
  }
  return NULL;
}

const MrStep *
mr_step_next_outside (const MrStep *step, const MrComponent *component, guint *at)
{
  while (*at < step->run->steps->len) {
    const MrStep *other = step->run->steps->pdata[(*at)++];

    if (other->component == component && other->flow && !mr_step_endless_source (other))
      return other;
  }
  return NULL;
}

gboolean
mr_step_appends (const MrStep *step)
{
  const char *append = mr_step_written (step, "append");

  return append && g_ascii_strcasecmp (append, "false") != 0;
}

/* A stream is written as the rows come. */
static gboolean
replaces_a_file (const MrStep *step)
{
  const MrParam *param = mr_params_find (step->component->params, "file", FALSE);
  const char *file = mr_step_written (step, "file");

  return step->component->outside_effects && !step->component->fills_by_row && param
         && param->kind == MR_PARAM_PATH && file && strcmp (file, "-") != 0
         && !g_str_has_prefix (file, "/dev/std") && !mr_step_appends (step);
}

gboolean
mr_endless_check (const MrStep *step, GError **error)
{
  const MrStep *source = mr_step_endless_source (step);

  if (source && step->component->endless)
    return mr_fail (error, MR_ERROR_INVALID,
                    "it runs within a transaction of %s, and two endless sources cannot share one",
                    source->id);
  if (!source || source->flow != step->flow)
    return TRUE;
  if (mr_step_is_inlet (step))
    return mr_fail (
        error, MR_ERROR_INVALID,
        "it waits for all its input, and that of %s has no end. Put it in the subjob of an `each` "
        "trigger, where it works within one transaction",
        source->id);
  return !replaces_a_file (step)
         || mr_fail (error, MR_ERROR_INVALID,
                     "each row of %s is committed by itself, and would replace this file. Append to it, or "
                     "write a file for each in the subjob of an `each` trigger",
                     source->id);
}
