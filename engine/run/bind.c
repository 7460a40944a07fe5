/* Gives each step its input's columns, and lets its component fix its outputs. Upstream comes first. */
#include "engine/expr/code.h"
#include "engine/run/cluster-hooks.h"
#include "engine/run/fill.h"
#include "engine/run/partition.h"
#include "engine/run/rebind.h"
#include "engine/run/rejects.h"
#include "engine/run/step-paths.h"

/* `reference` is the step's id, with or without a period and an output. Gives -1 on an error. */
static int
choose_port (const MrStep *step, const char *reference, GError **error)
{
  const char *period = strchr (reference, '.');
  guint n_ordinary = mr_step_reject_port (step);
  gboolean has_main = step->component->outputs || n_ordinary == 1;
  int port = period ? mr_step_find_outlet (step, period + 1) : has_main ? 0 : -1;

  if (port >= 0)
    return port;

  g_autofree const char **names = g_new0 (const char *, step->outlets->len + 1);
  for (guint i = 0; i < step->outlets->len; i++)
    names[i] = mr_step_outlet (step, i)->name;

  g_autofree char *hint = period ? mr_suggest (period + 1, names) : g_strjoinv (", ", (char **) names);
  if (period)
    mr_fail (error, MR_ERROR_INVALID, "%s has no output \"%s\".%s", step->id, period + 1, hint);
  else if (n_ordinary == 0)
    mr_fail (error, MR_ERROR_INVALID, "%s passes no rows on; take them from where it does", step->id);
  else
    mr_fail (error, MR_ERROR_INVALID, "%s has several outputs (%s); write \"%s.%s\"", step->id, hint,
             step->id, names[0]);
  return -1;
}

const MrSchema *
mr_bind_schema_of (const MrStep *step, const char *reference, GError **error)
{
  const MrStep *model = mr_graph_find (step->run, reference, "schema", step->node, step);
  int port = choose_port (model, reference, error);

  return port < 0 ? NULL : mr_step_outlet (model, port)->schema;
}

static gboolean
bind_input (MrStep *step, GError **error)
{
  const MrStep *upstream = step->upstream;
  int port = upstream ? choose_port (upstream, step->common.from, error) : 0;

  if (port < 0) {
    g_prefix_error (error, "from: ");
    return FALSE;
  }
  if (upstream) {
    mr_step_outlet (upstream, port)->connected = TRUE;
    step->upstream_port = port;
    step->keeps_rejects = upstream->keeps_rejects || step->upstream_port == mr_step_reject_port (upstream);
  }
  step->input = upstream           ? mr_schema_ref (mr_step_outlet (upstream, port)->schema)
                : step->main_inlet ? mr_schema_ref (step->main_inlet->input)
                                   : mr_schema_new ();
  step->input_needed = g_new0 (gboolean, step->input->count + 1);
  return TRUE;
}

/* The source's rejects must be complete before any other step has its rows. */
static gboolean
check_reject_at_source (const MrStep *step, GError **error)
{
  return !step->common.reject_at_source || (step->rank == 1 && step->outlets->len == 0)
         || mr_fail (error, MR_ERROR_INVALID,
                     "reject-at-source is only for a writer that is the first step after its source");
}

static void
add_reject_outlet (MrStep *step)
{
  /* The rows of a step that starts a flow are its own, whatever went into its inlets. */
  g_autoptr (MrSchema) row = step->rejects_have_values ? mr_schema_ref (mr_step_outlet (step, 0)->schema)
                             : step->upstream          ? mr_schema_ref (step->input)
                                                       : mr_schema_new ();
  g_autoptr (MrSchema) rejects =
      mr_rejects_schema (row, mr_flow_source (step->flow)->component->text_records);

  mr_step_add_outlet (step, "reject", rejects);
  mr_step_catch_bad_rows (step, mr_step_reject_port (step));
}

/* An inlet has only what its owner gives it. */
static gboolean
bind_inlet (MrStep *inlet, GError **error)
{
  if (!bind_input (inlet, error) || !mr_endless_check (inlet, error))
    return FALSE;
  mr_step_add_stage (inlet, MR_STAGE_ORDERED, mr_task_number_rows);
  add_reject_outlet (inlet);
  return TRUE;
}

static gboolean
call_bind (MrStep *step, GError **error)
{
  MrCodeWatcher *watcher = step->run->options.code_watcher;

  if (watcher)
    watcher->owner = step->node;

  gboolean is_bound = step->component->bind (step, error);
  if (watcher)
    watcher->owner = NULL;
  return is_bound;
}

gboolean
mr_bind_component (MrStep *step, GError **error)
{
  const MrComponent *component = step->component;

  /* A step that deferred may have begun on these. */
  g_ptr_array_set_size (step->outlets, 0);
  g_array_set_size (step->stages, 0);
  for (const MrPort *port = component->outputs; port && port->name; port++)
    mr_step_add_outlet (step, port->name, step->input);
  step->binding = MR_BOUND;
  if (component->endless)
    mr_endless_add_tallies (step);
  if ((component->bind && !call_bind (step, error)) || !check_reject_at_source (step, error))
    return FALSE;
  if (step->stages->len == 0 && component->push)
    mr_step_add_stage (step, MR_STAGE_PARALLEL, component->push);
  if (component->act)
    mr_step_add_stage (step, MR_STAGE_ORDERED, mr_action_stage);
  step->changes_state |= component->act || component->endless;
  add_reject_outlet (step);
  return step->binding == MR_DEFERRED || mr_step_check_counters (step, error);
}

static gboolean
bind_component (MrStep *step, GError **error)
{
  if (!step->input
      && (!bind_input (step, error) || !mr_endless_check (step, error) || !mr_fill_bind (step)
          || !mr_step_paths_bind (step, error)))
    return FALSE;
  if (mr_fill_awaits_contexts (step)) {
    mr_step_defer (step);
    return TRUE;
  }
  if (step->binding == MR_DEFERRED && step->subjob->time == MR_BIND_TRIAL && !mr_fill_open (step, NULL))
    return TRUE;
  if ((step->binding == MR_DEFERRED && !mr_fill_open (step, error)) || !mr_rejects_read_limit (step, error))
    return FALSE;

  mr_rebind_prepare (step);
  return mr_bind_component (step, error);
}

static MrBinding bind_step (MrStep *step);

/* MR_BOUND if all that the step takes rows or columns from is, and otherwise the worst of them. */
static MrBinding
bind_forerunners (MrStep *step)
{
  MrBinding worst = step->upstream ? bind_step (step->upstream) : MR_BOUND;
  const GPtrArray *lists[] = { step->inlets, step->models };

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    for (guint k = 0; k < lists[i]->len; k++) {
      MrBinding binding = bind_step (lists[i]->pdata[k]);
      worst = MAX (worst, binding);
    }
  return worst;
}

static MrBinding
bind_step (MrStep *step)
{
  g_autoptr (GError) error = NULL;

  if (step->binding != MR_UNBOUND && !(step->binding == MR_DEFERRED && step->subjob->time != MR_BIND_AHEAD))
    return step->binding;

  if (step->is_binding) {
    mr_run_remark (step->run->problems, step->node, step->node->line, step,
                   "its columns depend on those of a step that runs in its own turns; declare them");
    return MR_BROKEN;
  }
  step->is_binding = TRUE;

  MrBinding before = bind_forerunners (step);
  step->is_binding = FALSE;
  if (before != MR_BOUND)
    return step->binding = before;
  if (mr_step_is_inlet (step) && bind_inlet (step, &error))
    return step->binding = MR_BOUND;
  if (!mr_step_is_inlet (step) && bind_component (step, &error))
    return step->binding;
  if (error) {
    const MrNode *node = step->blamed ? step->blamed : step->node;
    mr_run_remark (step->run->problems, node, node->line, step, "%s", error->message);
  }
  return step->binding = MR_BROKEN;
}

static void
set_time (MrSubjob *subjob, MrBindTime time)
{
  const GPtrArray *all = subjob->run->subjobs;

  subjob->time = time;
  for (guint i = 0; i < all->len; i++)
    if (((const MrSubjob *) all->pdata[i])->caller == subjob)
      set_time (all->pdata[i], time);
}

/* With the subjobs that fill its on-demand inlets. Gives the first step that stands in the way. */
static MrStep *
bind_members (MrSubjob *subjob)
{
  const GPtrArray *all = subjob->run->subjobs;
  MrStep *obstacle = NULL;

  for (guint i = 0; i < all->len; i++)
    if (((const MrSubjob *) all->pdata[i])->caller == subjob) {
      MrStep *found = bind_members (all->pdata[i]);
      obstacle = obstacle ? obstacle : found;
    }
  for (guint i = 0; i < subjob->steps->len; i++)
    if (bind_step (subjob->steps->pdata[i]) != MR_BOUND && !obstacle)
      obstacle = subjob->steps->pdata[i];
  if (!obstacle)
    mr_triggers_bind (subjob);
  return obstacle;
}

/* One that is due is looked at as it begins. */
static void
check_for_cluster (const MrSubjob *subjob)
{
  g_autoptr (GError) error = NULL;
  const MrStep *refused = subjob->planned && subjob->time != MR_BIND_DUE && mr_subjob_is_spread (subjob)
                              ? mr_subjob_find_refusal (subjob, &error)
                              : NULL;

  if (refused)
    mr_run_remark (subjob->run->problems, refused->node, refused->node->line, refused, "%s", error->message);
}

/* Plans the subjob too, if it can. */
static MrStep *
bind_subjob (MrSubjob *subjob)
{
  MrStep *obstacle = bind_members (subjob);

  if (!obstacle && subjob->run->problems->len == 0)
    mr_plan_subjob (subjob);
  check_for_cluster (subjob);
  return obstacle;
}

/* Nearly every lenient job writes to globalMap, so there it takes a closer look. */
static gboolean
may_change_contexts (const MrRun *run)
{
  return run->writes_state && (!run->params.lenient_contexts || run->call || mr_fill_sets_contexts (run));
}

void
mr_bind_steps (MrRun *run)
{
  for (guint i = 0; i < run->subjobs->len; i++)
    if (!((const MrSubjob *) run->subjobs->pdata[i])->caller)
      bind_subjob (run->subjobs->pdata[i]);
  if (run->doubts->len == 0 || may_change_contexts (run))
    return;
  while (run->doubts->len) {
    MrRemark *doubt = g_ptr_array_steal_index (run->doubts, 0);
    const MrStep *step = g_hash_table_lookup (run->steps_by_id, doubt->step);
    gboolean may_pass = run->params.lenient_contexts && step && step->subjob && !step->subjob->is_certain;

    g_ptr_array_add (may_pass ? run->notes : run->problems, doubt);
  }
}

void
mr_bind_on_trial (MrRun *run)
{
  for (guint i = 0; i < run->subjobs->len; i++) {
    MrSubjob *subjob = run->subjobs->pdata[i];
    gboolean waits = FALSE;

    for (guint k = 0; k < subjob->steps->len; k++)
      waits |= ((const MrStep *) subjob->steps->pdata[k])->binding == MR_DEFERRED;
    set_time (subjob, MR_BIND_TRIAL);
    if (waits && !subjob->caller)
      bind_subjob (subjob);
  }
}

static gboolean
has_start_trigger (const MrSubjob *subjob)
{
  for (guint i = 0; i < subjob->triggers->len; i++)
    if (((const MrTrigger *) subjob->triggers->pdata[i])->on == MR_ON_START)
      return TRUE;
  return FALSE;
}

void
mr_run_try_ahead (MrRun *run)
{
  gboolean is_first = run->root == run;

  for (guint i = 0; i < run->steps->len; i++) {
    const MrComponent *component = ((const MrStep *) run->steps->pdata[i])->component;

    is_first &= component && component->phase != MR_PHASE_BEFORE;
  }
  for (guint i = 0; i < run->subjobs->len && run->problems->len == 0; i++) {
    MrSubjob *subjob = run->subjobs->pdata[i];

    if (is_first && !subjob->triggered && !subjob->planned && !has_start_trigger (subjob)) {
      set_time (subjob, MR_BIND_TRIAL);
      bind_subjob (subjob);
    }
    is_first &= subjob->triggered;
    for (guint k = 0; k < subjob->steps->len; k++) {
      MrStep *step = subjob->steps->pdata[k];

      if (run->is_vetted)
        continue;
      if (mr_fill_awaits_contexts (step))
        mr_step_note (step, "the job may load a context that shapes its columns, so neither it nor the steps "
                            "that follow it were checked");
      else if (step->binding == MR_DEFERRED && mr_step_is_reader (step))
        mr_step_note (step, "its columns are not known until it runs, so the steps that follow it were not "
                            "checked. Declare the columns to have them checked.");
    }
  }
  mr_partition_check (run);
  if (run->children)
    mr_children_try_ahead (run);
}

/* With the subjobs that are bound together with it. Sets `last` to the step that it has come to. */
static gboolean
fill_members (const MrSubjob *subjob, MrStep **last, GError **error)
{
  const GPtrArray *all = subjob->run->subjobs;

  for (guint i = 0; i < subjob->steps->len; i++) {
    *last = subjob->steps->pdata[i];
    if (!mr_fill_due (*last, error) || ((*last)->is_stale && !mr_rebind (*last, error)))
      return FALSE;
  }
  for (guint i = 0; i < all->len && !subjob->planned; i++)
    if (((const MrSubjob *) all->pdata[i])->caller == subjob && !fill_members (all->pdata[i], last, error))
      return FALSE;
  return TRUE;
}

/* A reader that could not learn its columns may try again with its next input. Any other step has been given
 * those that the reader did learn. */
static gboolean
mend (MrSubjob *subjob)
{
  for (guint i = 0; i < subjob->steps->len; i++) {
    MrStep *step = subjob->steps->pdata[i];

    if (step->binding == MR_BROKEN && step->input && !mr_step_is_reader (step))
      return FALSE;
    if (step->binding == MR_BROKEN)
      step->binding = MR_DEFERRED;
  }
  return TRUE;
}

/* Every later item would fail too, and be set aside for no fault of its own. */
static gboolean
end_job (MrSubjob *subjob)
{
  GError *error = NULL;

  mr_fail (&error, MR_ERROR_INVALID,
           "it has taken its columns from an earlier input, and cannot work with those. Declare them, or run "
           "the job again");
  mr_subjob_fail (subjob, mr_subjob_source (subjob), error);
  subjob->failure.ending = (MrEnding){ .at_once = TRUE, .has_code = TRUE, .code = MR_EXIT_FAILED };
  return FALSE;
}

gboolean
mr_bind_due (MrSubjob *subjob)
{
  GPtrArray *problems = subjob->run->problems;
  GError *error = NULL;
  MrStep *last = NULL;

  if (!fill_members (subjob, &last, &error)) {
    mr_subjob_fail (subjob, last, error);
    return FALSE;
  }
  if (subjob->planned)
    return TRUE;
  if (subjob->is_spoiled && subjob->run->root->transaction)
    return end_job (subjob);
  set_time (subjob, MR_BIND_DUE);

  MrStep *obstacle = bind_subjob (subjob);
  if (subjob->planned)
    return TRUE;

  /* The job has started, so what would have been a problem is a failure, unless a stop brought it about. */
  const MrRemark *first = problems->len ? problems->pdata[0] : NULL;
  g_autofree char *text =
      first ? mr_remark_text (&(MrRemark){ .where = first->where, .message = first->message }) : NULL;
  if (mr_cancel_check (subjob->run->options.cancel, &error))
    mr_fail (&error, MR_ERROR_INVALID, "%s", text ? text : "its columns are not known when it is to run");
  mr_subjob_fail (subjob, obstacle ? obstacle : mr_subjob_source (subjob), error);
  g_ptr_array_set_size (problems, 0);
  subjob->is_spoiled = !mend (subjob);
  return FALSE;
}
