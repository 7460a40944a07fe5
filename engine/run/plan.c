/* Works out, for a job that has bound, which columns are read and which stages a batch passes through. */
#include "engine/run/plan.h"

#include "engine/run/state.h"

/* An owner comes before its inlets, and says what they need. */
static void
need_columns (MrStep *step)
{
  for (guint i = 0; step->rejects_have_values && i < mr_step_outlet (step, 0)->schema->count; i++)
    mr_step_outlet (step, 0)->needed[i] |= mr_step_outlet (step, mr_step_reject_port (step))->needed[i];
  if (step->component->need && !mr_step_is_inlet (step)) {
    step->component->need (step);
    if (step->upstream)
      mr_step_need_for (step, mr_step_reject_port (step));
  } else if (!step->component->need) {
    for (guint column = 0; column < step->input->count; column++)
      mr_step_need (step, column);
  }
  if (!step->upstream && !step->main_inlet)
    return;
  for (guint i = 0; i < step->exprs->len; i++)
    mr_expr_mark_used (step->exprs->pdata[i], 0, step->input_needed);

  gboolean *before = step->main_inlet ? step->main_inlet->input_needed
                                      : mr_step_outlet (step->upstream, step->upstream_port)->needed;
  for (guint column = 0; column < step->input->count; column++)
    before[column] |= step->input_needed[column];
}

static void
prepare_outlets (MrStep *step)
{
  for (guint port = 0; port < step->outlets->len; port++) {
    MrOutlet *outlet = mr_step_outlet (step, port);
    gboolean added_by_job = !step->component->outputs && port != mr_step_reject_port (step);

    outlet->needed = g_new0 (gboolean, outlet->schema->count + 1);
    g_array_append_val (step->result.outputs, ((MrTally){ g_strdup (outlet->name), 0 }));
    if (added_by_job && !outlet->connected)
      mr_step_note (step, "nothing takes the rows of its output \"%s\"", outlet->name);
  }
}

static guint
count_inlets (const MrSubjob *subjob)
{
  guint count = 0;

  for (guint i = 0; i < subjob->steps->len; i++) {
    const MrStep *step = subjob->steps->pdata[i];

    count += mr_step_is_inlet (step) || step->holds_rows;
  }
  return count;
}

/* Inlets may all be full at once, also those of subjobs that run within each other, so each gets an equal
 * share. */
static void
share_memory (const MrSubjob *subjob)
{
  const MrRun *run = subjob->run;
  guint n_inlets = 0;

  for (guint i = 0; i < run->subjobs->len; i++) {
    const MrSubjob *other = run->subjobs->pdata[i];

    if (other == subjob || (other->nests && subjob->nests))
      n_inlets += count_inlets (other);
  }
  for (guint i = 0; i < subjob->steps->len && n_inlets; i++) {
    MrWorkspace *workspace = &((MrStep *) subjob->steps->pdata[i])->workspace;

    workspace->memory = (run->options.memory - mr_run_batch_memory (run) - run->lasting.memory) / n_inlets;
    workspace->threads = run->options.threads;
  }
}

void
mr_plan_subjob (MrSubjob *subjob)
{
  const GPtrArray *steps = subjob->steps;

  for (guint i = 0; i < steps->len; i++)
    prepare_outlets (steps->pdata[i]);
  for (guint i = 0; i < steps->len; i++)
    mr_plan_visible_rows (steps->pdata[i]);
  for (guint i = steps->len; i-- > 0;)
    need_columns (steps->pdata[i]);
  for (guint i = 0; i < subjob->flows->len; i++)
    mr_plan_state (subjob->flows->pdata[i]);
  for (guint i = 0; i < steps->len; i++) {
    const MrStep *step = steps->pdata[i];

    g_array_append_vals (step->flow->stages, step->stages->data, step->stages->len);
  }
  share_memory (subjob);
  subjob->planned = TRUE;
  /* Only now is it known what the on-demand inlets need. */
  for (guint i = 0; i < subjob->run->subjobs->len; i++)
    if (((const MrSubjob *) subjob->run->subjobs->pdata[i])->caller == subjob)
      mr_plan_subjob (subjob->run->subjobs->pdata[i]);
}
