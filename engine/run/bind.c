/* Gives each step its input's columns, and lets its component fix its outputs. Upstream comes first. */
#include "engine/run/fill.h"
#include "engine/run/rejects.h"

static gboolean
choose_port (MrStep *step, GError **error)
{
  const MrStep *upstream = step->upstream;
  const char *period = strchr (step->common.from, '.');
  guint n_ordinary = mr_step_reject_port (upstream);
  gboolean has_main = upstream->component->outputs || n_ordinary == 1;
  int port = period ? mr_step_find_outlet (upstream, period + 1) : has_main ? 0 : -1;

  if (port >= 0) {
    step->upstream_port = port;
    return TRUE;
  }

  g_autofree const char **names = g_new0 (const char *, upstream->outlets->len + 1);
  for (guint i = 0; i < upstream->outlets->len; i++)
    names[i] = mr_step_outlet (upstream, i)->name;
  if (period) {
    g_autofree char *hint = mr_suggest (period + 1, names);
    return mr_fail (error, MR_ERROR_INVALID, "from: %s has no output \"%s\".%s", upstream->id, period + 1,
                    hint);
  }
  if (n_ordinary == 0)
    return mr_fail (error, MR_ERROR_INVALID, "from: %s passes no rows on; take them from where it does",
                    upstream->id);

  g_autofree char *list = g_strjoinv (", ", (char **) names);
  return mr_fail (error, MR_ERROR_INVALID, "from: %s has several outputs (%s); write from=\"%s.%s\"",
                  upstream->id, list, upstream->id, names[0]);
}

static gboolean
bind_input (MrStep *step, GError **error)
{
  MrStep *upstream = step->upstream;

  if (upstream && !choose_port (step, error))
    return FALSE;
  if (upstream) {
    MrOutlet *outlet = mr_step_outlet (upstream, step->upstream_port);

    outlet->connected = TRUE;
    step->input = mr_schema_ref (outlet->schema);
    step->keeps_rejects = upstream->keeps_rejects || step->upstream_port == mr_step_reject_port (upstream);
  } else {
    step->input = mr_schema_new ();
  }
  step->input_needed = g_new0 (gboolean, step->input->count + 1);
  for (const MrPort *port = step->component->outputs; port && port->name; port++)
    mr_step_add_outlet (step, port->name, step->input);
  return TRUE;
}

/* Steps are bound in the order in which a batch meets them. */
static gboolean
check_reject_order (const MrStep *step, GError **error)
{
  const MrStep *source = mr_subjob_source (step->subjob);

  return !step->common.reject_at_source || step == source
         || !mr_step_connected (source, mr_step_reject_port (source))
         || mr_fail (
             error, MR_ERROR_INVALID,
             "reject-at-source: the step that takes %s.reject must come after the others that %s feeds",
             source->id, source->id);
}

static gboolean
bind_component (MrStep *step, GError **error)
{
  const MrComponent *component = step->component;

  if (!check_reject_order (step, error) || !mr_rejects_read_limit (step, error)
      || (component->bind && !component->bind (step, error)))
    return FALSE;
  if (step->stages->len == 0 && component->push)
    mr_step_add_stage (step, MR_STAGE_PARALLEL, component->push);

  g_autoptr (MrSchema) rejects =
      mr_rejects_schema (step->input, mr_subjob_source (step->subjob)->component->text_records);
  mr_step_add_outlet (step, "reject", rejects);
  return TRUE;
}

static gboolean
bind_step (MrStep *step)
{
  g_autoptr (GError) error = NULL;

  if (step->broken || (step->upstream && step->upstream->broken))
    return FALSE;
  if (bind_input (step, &error) && mr_fill_bind (step) && bind_component (step, &error))
    return TRUE;
  if (error) {
    const MrNode *node = step->blamed ? step->blamed : step->node;
    mr_run_remark (step->run->problems, node, node->line, step, "%s", error->message);
  }
  return FALSE;
}

void
mr_bind_steps (MrRun *run)
{
  for (guint s = 0; s < run->subjobs->len; s++) {
    const MrSubjob *subjob = run->subjobs->pdata[s];

    for (guint i = 0; i < subjob->steps->len; i++) {
      MrStep *step = subjob->steps->pdata[i];
      step->broken = !bind_step (step);
    }
  }
  if (!run->writes_state)
    while (run->doubts->len)
      g_ptr_array_add (run->problems, g_ptr_array_steal_index (run->doubts, 0));
}
