/* Links subjobs by the job's <trigger> elements, and by the inlets that are filled on demand. */
#include "engine/run/fill.h"

const MrParam mr_trigger_params[] = {
  { .name = "from",
    MR_TEXT (MrTrigger, from),
    .required = TRUE,
    .holds = MR_HOLDS_STEP,
    .doc = "The step that it starts from. For `each`, STEP or STEP.OUTPUT." },
  { .name = "on",
    MR_CHOICE (MrTrigger, on, MR_CHOICES ("subjob-ok", "subjob-error", "ok", "error", "each", "start")),
    .required = TRUE,
    .doc = "When it fires: once that step's subjob has committed or has failed; the same for that step "
           "alone, which comes first; for each of its rows; or before its subjob opens." },
  { .name = "to",
    MR_TEXT (MrTrigger, to),
    .required = TRUE,
    .holds = MR_HOLDS_STEP,
    .doc = "Any step of the subjob to run." },
  { .name = "if",
    MR_SOURCE (MrTrigger, source),
    .main = TRUE,
    .doc = "It fires only if this is true at that time." },
  { .name = "as",
    MR_TEXT (MrTrigger, as),
    .main = TRUE,
    .when = "on=each",
    .doc = "For `each`: what expressions call the turn's row; by default the id of the step." },
  { .name = "on-failure",
    MR_CHOICE (MrTrigger, on_failure, MR_CHOICES ("stop", "continue", "commit")),
    .fallback = "stop",
    .doc = "Whether the next turn or trigger still runs after a failure under this one. The job has failed "
           "all the same. For `start`, with commit the subjob still runs and commits, and fails only then." },
  { .name = "own-failures",
    MR_BOOLEAN (MrTrigger, own_failures),
    .fallback = "false",
    .when = "on=subjob-error",
    .doc = "For `subjob-error`: whether it is only for the steps of the subjob and of its turns, and not for "
           "what those trigger in their turn." },
  { .name = NULL },
};

gboolean
mr_trigger_fill (MrRun *run, const MrNode *node, MrTrigger *trigger)
{
  if (!mr_fill (run, NULL, node, mr_trigger_params, NULL, trigger))
    return FALSE;

  const char *misplaced = trigger->as && trigger->on != MR_ON_EACH                     ? "as"
                          : trigger->own_failures && trigger->on != MR_ON_SUBJOB_ERROR ? "own-failures"
                          : trigger->on_failure == MR_FAILURE_WAITS && trigger->on != MR_ON_START ? "commit"
                                                                                                  : NULL;
  if (misplaced)
    mr_run_remark (run->problems, node, node->line, NULL, "a trigger on \"%s\" has no \"%s\"",
                   mr_node_get (node, "on"), misplaced);
  trigger->node = node;
  return !misplaced;
}

/* Adds the subjob and all that it may cause to run. */
static void
reach (MrSubjob *subjob, GHashTable *reached)
{
  if (!g_hash_table_add (reached, subjob))
    return;
  for (guint i = 0; i < subjob->triggers->len; i++)
    reach (((const MrTrigger *) subjob->triggers->pdata[i])->target, reached);
  for (guint i = 0; i < subjob->steps->len; i++) {
    const GPtrArray *inlets = ((const MrStep *) subjob->steps->pdata[i])->inlets;

    for (guint k = 0; k < inlets->len; k++)
      if (((const MrStep *) inlets->pdata[k])->subjob)
        reach (((const MrStep *) inlets->pdata[k])->subjob, reached);
  }
}

static GHashTable *
reached_from (MrSubjob *subjob)
{
  GHashTable *reached = g_hash_table_new (NULL, NULL);

  reach (subjob, reached);
  return reached;
}

static void
link_inlet (MrStep *inlet)
{
  MrSubjob *feeder = inlet->subjob, *caller = inlet->owner->subjob;
  g_autoptr (GHashTable) reached = reached_from (feeder);

  if (feeder->caller || g_hash_table_contains (reached, caller)) {
    mr_run_remark (inlet->run->problems, inlet->node, inlet->node->line, inlet,
                   "%s is read anew while this step runs, so it needs a source of its own",
                   inlet->common.from);
    return;
  }
  feeder->caller = caller;
  feeder->triggered = TRUE;
}

static void
link_trigger (MrRun *run, MrTrigger *trigger, MrStep *from)
{
  const MrNode *node = trigger->node;
  const MrStep *to = mr_graph_find (run, trigger->to, "to", node, NULL);

  if (!from || !to || !from->subjob || !to->subjob)
    return;

  g_autoptr (GHashTable) reached = reached_from (to->subjob);
  if (from->subjob == to->subjob) {
    mr_run_remark (run->problems, node, node->line, NULL,
                   "%s and %s are in one subjob, so neither can wait for the other", from->id, to->id);
  } else if (g_hash_table_contains (reached, from->subjob)) {
    mr_run_remark (run->problems, node, node->line, NULL,
                   "this trigger closes a circle: %s already leads to %s", to->id, from->id);
  } else if (to->subjob->caller) {
    mr_run_remark (run->problems, node, node->line, NULL, "%s runs only when %s asks for its rows", to->id,
                   mr_subjob_source (to->subjob->caller)->id);
  } else {
    trigger->step = from;
    trigger->target = to->subjob;
    g_ptr_array_add (from->subjob->triggers, trigger);
    to->subjob->triggered = TRUE;
  }
}

static void
add_trigger (MrRun *run, const MrNode *node)
{
  MrTrigger *trigger = mr_run_own (run, g_new0 (MrTrigger, 1), g_free);

  if (mr_trigger_fill (run, node, trigger))
    link_trigger (run, trigger, mr_graph_find (run, trigger->from, "from", node, NULL));
}

/* A step in a turn may read the turn's row, so it is bound after the step that takes the turns. */
static void
nest (MrSubjob *outer, MrSubjob *inner, MrStep *turn)
{
  g_autoptr (GHashTable) reached = reached_from (inner);
  const GPtrArray *all = outer->run->subjobs;

  outer->nests = TRUE;
  for (guint i = 0; i < all->len; i++) {
    MrSubjob *subjob = all->pdata[i];

    if (!g_hash_table_contains (reached, subjob))
      continue;
    subjob->nests = subjob->within = TRUE;
    for (guint k = 0; k < subjob->flows->len && turn; k++)
      g_ptr_array_add (mr_flow_source (subjob->flows->pdata[k])->models, turn);
  }
}

static guint
place_of (const MrTrigger *trigger)
{
  guint place = G_MAXUINT;

  if (trigger->on == MR_ON_OK)
    g_ptr_array_find (trigger->step->subjob->steps, trigger->step, &place);
  return place;
}

static int
compare_triggers (gconstpointer a, gconstpointer b)
{
  guint x = place_of (*(MrTrigger *const *) a), y = place_of (*(MrTrigger *const *) b);

  return (x > y) - (x < y);
}

static void
arrange (MrSubjob *subjob)
{
  /* The sort is stable. */
  g_ptr_array_sort (subjob->triggers, compare_triggers);
  if (subjob->caller)
    nest (subjob->caller, subjob, NULL);
  for (guint i = 0; i < subjob->triggers->len; i++) {
    const MrTrigger *trigger = subjob->triggers->pdata[i];

    if (trigger->on == MR_ON_EACH)
      nest (subjob, trigger->target, trigger->step);
  }
}

static void
mark_certain (MrSubjob *subjob)
{
  if (subjob->is_certain)
    return;
  subjob->is_certain = TRUE;
  for (guint i = 0; i < subjob->triggers->len; i++) {
    const MrTrigger *trigger = subjob->triggers->pdata[i];

    if (!trigger->source && trigger->on != MR_ON_ERROR && trigger->on != MR_ON_SUBJOB_ERROR)
      mark_certain (trigger->target);
  }
}

void
mr_triggers_load (MrRun *run)
{
  g_autoptr (GHashTable) turns = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < run->steps->len; i++) {
    MrStep *step = run->steps->pdata[i];

    if (step->component == &mr_turn)
      g_hash_table_insert (turns, (MrNode *) step->node, step);
    if (step->subjob && step->component && step->component->hear)
      step->subjob->triggered = TRUE;
    for (guint k = 0; k < step->inlets->len && step->subjob; k++)
      if (((const MrStep *) step->inlets->pdata[k])->on_demand
          && ((const MrStep *) step->inlets->pdata[k])->subjob)
        link_inlet (step->inlets->pdata[k]);
  }
  for (guint i = 0; i < run->job->children->len; i++) {
    const MrNode *node = run->job->children->pdata[i];
    MrStep *turn = g_hash_table_lookup (turns, node);

    if (turn && turn->binding != MR_BROKEN)
      link_trigger (run, turn->params, turn);
    else if (!turn && strcmp (node->name, "trigger") == 0)
      add_trigger (run, node);
  }
  for (guint i = 0; i < run->subjobs->len; i++) {
    MrSubjob *subjob = run->subjobs->pdata[i];

    arrange (subjob);
    if (!subjob->triggered || subjob->caller)
      mark_certain (subjob);
  }
}

gboolean
mr_trigger_bind (MrTrigger *trigger, GError **error)
{
  MrRun *run = trigger->step->run;

  if (!trigger->source || trigger->condition)
    return TRUE;

  g_autoptr (MrScope) scope = mr_trigger_scope (trigger);
  trigger->condition = mr_run_own (run, mr_expr_compile_as (scope, trigger->source, MR_TYPE_BOOLEAN, error),
                                   (GDestroyNotify) mr_expr_free);
  if (trigger->condition && (mr_expr_effects (trigger->condition) & MR_EXPR_PRINTS))
    return mr_fail (error, MR_ERROR_INVALID, "a condition cannot print; use a <java> step");
  run->writes_state |= trigger->condition && (mr_expr_effects (trigger->condition) & MR_EXPR_WRITES_STATE);
  return trigger->condition != NULL;
}

void
mr_triggers_bind (MrSubjob *subjob)
{
  for (guint i = 0; i < subjob->triggers->len; i++) {
    MrTrigger *trigger = subjob->triggers->pdata[i];
    g_autoptr (GError) error = NULL;

    if (!mr_trigger_bind (trigger, &error))
      mr_run_remark (subjob->run->problems, trigger->node, trigger->node->line, trigger->step, "if: %s",
                     error->message);
  }
}
