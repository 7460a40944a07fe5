/* Turns the job's elements into steps, joins them into subjobs, and links those by triggers. */
#include "engine/run/fill.h"

enum { MOST_STEPS = 5000 };

const MrParam mr_step_params_table[] = {
  { .name = "id",
    MR_TEXT (MrCommonParams, id),
    .early = TRUE,
    .doc = "The name by which other steps, globalMap and reports know this one." },
  { .name = "from",
    MR_TEXT (MrCommonParams, from),
    .early = TRUE,
    .doc = "Where its rows come from: STEP for a main output, or STEP.OUTPUT." },
  { .name = "as",
    MR_TEXT (MrCommonParams, as),
    .early = TRUE,
    .doc = "What expressions call the incoming row; by default the id of the step that it comes from." },
  { .name = "die-on-error",
    MR_BOOLEAN (MrCommonParams, die_on_error),
    .fallback = "true",
    .early = TRUE,
    .doc = "Whether a bad row fails the job if nothing takes the reject output. If not, it is reported and "
           "dropped." },
  { .name = "max-rejects",
    MR_TEXT (MrCommonParams, max_rejects),
    .early = TRUE,
    .doc = "The most bad rows before the job fails all the same: a number, or a share such as 5%." },
  { .name = "reject-at-source",
    MR_BOOLEAN (MrCommonParams, reject_at_source),
    .fallback = "false",
    .early = TRUE,
    .doc = "Whether its bad rows leave by the source's reject output instead, as the records that they came "
           "from." },
  { .name = NULL },
};

typedef struct {
  char *from, *to;
  int on;
} TriggerParams;

const MrParam mr_trigger_params[] = {
  { .name = "from",
    MR_TEXT (TriggerParams, from),
    .required = TRUE,
    .doc = "Any step of the earlier subjob." },
  { .name = "on",
    MR_CHOICE (TriggerParams, on, MR_CHOICES ("subjob-ok", "subjob-error")),
    .required = TRUE,
    .doc = "Whether to go on once that subjob has committed, or once it has failed." },
  { .name = "to", MR_TEXT (TriggerParams, to), .required = TRUE, .doc = "Any step of the subjob to run." },
  { .name = NULL },
};

static const MrComponent *
find_component (MrRun *run, const MrNode *node)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  for (const MrComponent *const *component = run->options.components; *component; component++) {
    if (strcmp ((*component)->name, node->name) == 0)
      return *component;
    g_ptr_array_add (names, (char *) (*component)->name);
  }
  g_ptr_array_add (names, "context");
  g_ptr_array_add (names, "trigger");
  g_ptr_array_add (names, NULL);

  g_autofree char *hint = mr_suggest (node->name, (const char *const *) names->pdata);
  mr_run_remark (run->problems, node, node->line, NULL, "there is no component <%s>.%s", node->name, hint);
  return NULL;
}

static gboolean
is_valid_id (const char *id)
{
  for (const char *c = id; *c; c++)
    if (!g_ascii_isalnum (*c) && *c != '_' && *c != '-' && !(*c & 0x80))
      return FALSE;
  return *id != '\0';
}

static void
add_step (MrRun *run, MrNode *node, GHashTable *written_ids)
{
  const MrComponent *component = find_component (run, node);
  g_autofree char *id = g_strdup (mr_node_get (node, "id"));

  for (guint n = 1; !id; n++) {
    id = g_strdelimit (g_strdup_printf ("%s_%u", node->name, n), "-", '_');
    if (g_hash_table_contains (written_ids, id) || g_hash_table_contains (run->steps_by_id, id))
      g_clear_pointer (&id, g_free);
  }

  const MrStep *twin = g_hash_table_lookup (run->steps_by_id, id);
  MrStep *step = mr_step_new (run, node, component, id);
  if (twin)
    mr_run_remark (run->problems, node, node->line, NULL, "the id \"%s\" is already used on line %u", id,
                   twin->node->line);
  else if (!is_valid_id (id))
    mr_run_remark (run->problems, node, node->line, NULL,
                   "the id \"%s\" may hold only letters, digits, _ and -", id);
  step->broken = !component || twin;
  g_ptr_array_add (run->steps, step);
  if (!twin)
    g_hash_table_insert (run->steps_by_id, step->id, step);
}

static gboolean
is_step (const MrNode *node)
{
  return strcmp (node->name, "context") != 0 && strcmp (node->name, "trigger") != 0;
}

static gboolean
add_steps (MrRun *run)
{
  g_autoptr (GHashTable) written_ids = g_hash_table_new (g_str_hash, g_str_equal);
  const GPtrArray *nodes = run->job->children;
  guint count = 0;

  for (guint i = 0; i < nodes->len; i++) {
    count += is_step (nodes->pdata[i]);
    if (mr_node_get (nodes->pdata[i], "id"))
      g_hash_table_add (written_ids, (char *) mr_node_get (nodes->pdata[i], "id"));
  }
  if (count > MOST_STEPS) {
    mr_run_remark (run->problems, run->job, run->job->line, NULL, "the job has %u steps, and the limit is %d",
                   count, MOST_STEPS);
    return FALSE;
  }
  for (guint i = 0; i < nodes->len; i++)
    if (is_step (nodes->pdata[i]))
      add_step (run, nodes->pdata[i], written_ids);
  return TRUE;
}

/* The step whose id is `reference` up to any period. `what` starts the message if there is none. */
static MrStep *
find_step (MrRun *run, const char *reference, const char *what, const MrNode *node, const MrStep *asker)
{
  g_autofree char *id = g_strndup (reference, strcspn (reference, "."));
  MrStep *step = g_hash_table_lookup (run->steps_by_id, id);

  if (step)
    return step;

  g_autofree const char **ids = g_new0 (const char *, run->steps->len + 1);
  for (guint i = 0; i < run->steps->len; i++)
    ids[i] = ((const MrStep *) run->steps->pdata[i])->id;
  g_autofree char *hint = mr_suggest (id, ids);
  const MrAttribute *attribute = mr_node_attribute (node, what);
  mr_run_remark (run->problems, node, attribute ? attribute->line : 0, asker,
                 "%s: there is no step \"%s\".%s", what, id, hint);
  return NULL;
}

static void
apply_override (MrRun *run, const char *override)
{
  gsize id_size = strcspn (override, ".="), key_size = strcspn (override, "=");

  if (override[id_size] != '.' || !override[key_size]) {
    mr_run_remark (run->problems, run->job, 0, NULL, "--set takes STEP.PARAMETER=VALUE");
    return;
  }

  MrStep *step = find_step (run, override, "--set", run->job, NULL);
  g_autofree char *name = g_strndup (override + id_size + 1, key_size - id_size - 1);
  if (step) {
    MrAttribute *attribute = mr_node_set (step->node, name, override + key_size + 1);
    attribute->from_command_line = TRUE;
  }
}

static gboolean
connect_input (MrStep *step)
{
  MrRun *run = step->run;
  const MrPort *input = step->component->inputs;
  const char *from = step->common.from;

  if (!from && input && !input->optional)
    mr_run_remark (run->problems, step->node, step->node->line, step,
                   "<%s> needs rows: add from=\"STEP\" or from=\"STEP.OUTPUT\"", step->node->name);
  else if (from && !input)
    mr_run_remark (run->problems, step->node, step->node->line, step,
                   "<%s> takes no rows, so it has no \"from\"; to run it after another step, use a <trigger>",
                   step->node->name);
  else if (from && (step->upstream = find_step (run, from, "from", step->node, step)))
    g_ptr_array_add (step->upstream->consumers, step);
  else
    return !from;
  return step->upstream != NULL;
}

static void
load_step (MrStep *step)
{
  MrRun *run = step->run;

  if (step->broken)
    return;

  gboolean placed = mr_fill_part (run, step, step->node, mr_step_params_table, &step->common);
  gboolean filled =
      mr_fill (run, step, step->node, step->component->params, mr_step_params_table, step->params);
  /* A missing `from` may be among the misspelled attributes, which have been reported. */
  step->broken = !placed || (!filled && !step->common.from) || !connect_input (step) || !filled;
}

static void
join_subjob (MrSubjob *subjob, MrStep *step)
{
  step->subjob = subjob;
  step->rank = subjob->steps->len;
  g_ptr_array_add (subjob->steps, step);
  for (guint i = 0; i < step->consumers->len; i++)
    join_subjob (subjob, step->consumers->pdata[i]);
}

static void
form_subjobs (MrRun *run)
{
  for (guint i = 0; i < run->steps->len; i++) {
    MrStep *step = run->steps->pdata[i];

    if (!step->upstream) {
      MrSubjob *subjob = mr_subjob_new (run);
      g_ptr_array_add (run->subjobs, subjob);
      join_subjob (subjob, step);
    }
  }
  for (guint i = 0; i < run->steps->len; i++) {
    const MrStep *step = run->steps->pdata[i];

    if (!step->subjob) {
      mr_run_remark (run->problems, step->node, step->node->line, step,
                     "from: following the rows back leads in a circle, not to a source");
      break;
    }
  }
}

static gboolean
leads_to (const MrSubjob *from, const MrSubjob *to, GHashTable *seen)
{
  if (from == to)
    return TRUE;
  if (!g_hash_table_add (seen, (gpointer) from))
    return FALSE;
  for (guint i = 0; i < from->triggers->len; i++)
    if (leads_to (g_array_index (from->triggers, MrTrigger, i).target, to, seen))
      return TRUE;
  return FALSE;
}

static void
add_trigger (MrRun *run, const MrNode *node)
{
  TriggerParams params = { 0 };

  if (!mr_fill (run, NULL, node, mr_trigger_params, NULL, &params))
    return;

  const MrStep *from = find_step (run, params.from, "from", node, NULL);
  const MrStep *to = find_step (run, params.to, "to", node, NULL);
  if (!from || !to || !from->subjob || !to->subjob)
    return;

  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  if (from->subjob == to->subjob) {
    mr_run_remark (run->problems, node, node->line, NULL,
                   "%s and %s are in one subjob, so neither can wait for the other", from->id, to->id);
  } else if (leads_to (to->subjob, from->subjob, seen)) {
    mr_run_remark (run->problems, node, node->line, NULL,
                   "this trigger closes a circle: %s already leads to %s", to->id, from->id);
  } else {
    g_array_append_val (from->subjob->triggers, ((MrTrigger){ params.on, to->subjob }));
    to->subjob->triggered = TRUE;
  }
}

void
mr_graph_load (MrRun *run)
{
  if (!add_steps (run))
    return;
  for (const char *const *override = run->options.overrides; override && *override; override++)
    apply_override (run, *override);
  for (guint i = 0; i < run->steps->len; i++)
    load_step (run->steps->pdata[i]);
  form_subjobs (run);
  for (guint i = 0; i < run->job->children->len; i++) {
    const MrNode *node = run->job->children->pdata[i];

    if (strcmp (node->name, "trigger") == 0)
      add_trigger (run, node);
  }
}
