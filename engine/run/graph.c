/* Turns the job's elements into steps, and connects each input to the step that feeds it. */
#include "engine/io/address.h"
#include "engine/run/fill.h"
#include "engine/run/previewer.h"

enum { MOST_STEPS = 5000, MOST_HINTED = 100 };

/* For making up the ids of steps that have none. */
typedef struct {
  GHashTable *written; /* the ids in the job */
  GHashTable *numbers; /* by stem: the last that was taken */
} Naming;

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
  { .name = "counters",
    MR_TEXT (MrCommonParams, counters),
    .early = TRUE,
    .doc = "Further counts for globalMap, where they follow the step's id: NB_GOOD=out, "
           "NB_BAD=filtered+rejected. "
           "A term is the name of an output, or in, filtered or rejected." },
  { .name = "reject-at-source",
    MR_BOOLEAN (MrCommonParams, reject_at_source),
    .fallback = "false",
    .early = TRUE,
    .doc = "For a writer that comes first after a source: whether its bad rows leave by the source's reject "
           "output, as the records that they came from." },
  { .name = "under",
    MR_PATH (MrCommonParams, under),
    .holds = MR_HOLDS_FOLDER,
    .doc = "The folder that its file must lie under, once links are followed. A path from a message needs "
           "one, unless it starts with a folder of its own." },
  { .name = "statistics",
    MR_BOOLEAN (MrCommonParams, statistics),
    .fallback = "false",
    .early = TRUE,
    .doc = "Whether catch-statistics hears when the step begins and ends." },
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
  g_ptr_array_add (names, "routine");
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

static char *
make_id (const MrRun *run, const char *stem, const Naming *naming)
{
  guint number = naming ? GPOINTER_TO_UINT (g_hash_table_lookup (naming->numbers, stem)) : 0;
  char *id = NULL;

  do {
    g_free (id);
    id = g_strdelimit (g_strdup_printf ("%s_%u", stem, ++number), "-", '_');
  } while ((naming && g_hash_table_contains (naming->written, id))
           || g_hash_table_contains (run->steps_by_id, id));
  if (naming)
    g_hash_table_insert (naming->numbers, (char *) stem, GUINT_TO_POINTER (number));
  return id;
}

static MrStep *
add_step (MrRun *run, const MrNode *node, const MrComponent *component, const char *stem,
          const Naming *naming)
{
  const char *written = mr_node_get (node, "id");
  g_autofree char *id = written ? g_strdup (written) : make_id (run, stem, naming);
  const MrStep *twin = g_hash_table_lookup (run->steps_by_id, id);
  MrStep *step = mr_step_new (run, node, component, id);
  if (twin)
    mr_run_remark (run->problems, node, node->line, NULL, "the id \"%s\" is already used on line %u", id,
                   twin->node->line);
  else if (!is_valid_id (id))
    mr_run_remark (run->problems, node, node->line, NULL,
                   "the id \"%s\" may hold only letters, digits, _ and -", id);
  step->binding = !component || twin ? MR_BROKEN : MR_UNBOUND;
  g_ptr_array_add (run->steps, step);
  g_ptr_array_add (run->results, &step->result);
  if (component && component->hear)
    g_ptr_array_add (run->catchers, step);
  if (!twin)
    g_hash_table_insert (run->steps_by_id, step->id, step);
  return step;
}

MrStep *
mr_graph_stand_in (MrRun *run, const MrNode *node, const char *id)
{
  MrNode *twin = mr_run_own (run, mr_node_copy (node), (GDestroyNotify) mr_node_free);

  mr_node_set (twin, "id", id);
  return add_step (run, twin, NULL, NULL, NULL);
}

static gboolean
is_remark (const MrNode *node)
{
  return strcmp (node->name, "todo") == 0 || strcmp (node->name, "note") == 0;
}

static gboolean
is_step (const MrNode *node)
{
  return strcmp (node->name, "context") != 0 && strcmp (node->name, "trigger") != 0
         && strcmp (node->name, "routine") != 0 && strcmp (node->name, "layout") != 0 && !is_remark (node);
}

static gboolean
is_turn (const MrNode *node)
{
  const char *on = mr_node_get (node, "on");

  return strcmp (node->name, "trigger") == 0 && on && g_ascii_strcasecmp (on, "each") == 0;
}

/* It goes by the name of the step whose rows it takes, and no other step can refer to it. */
static void
add_turn (MrRun *run, const MrNode *node)
{
  const char *from = mr_node_get (node, "from");
  g_autofree char *id = from ? g_strndup (from, strcspn (from, ".")) : g_strdup (node->name);

  g_ptr_array_add (run->steps, mr_step_new (run, node, &mr_turn, id));
  run->iterates = TRUE;
}

static gboolean
add_steps (MrRun *run)
{
  g_autoptr (GHashTable) written_ids = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) numbers = g_hash_table_new (g_str_hash, g_str_equal);
  const GPtrArray *nodes = run->job->children;
  guint count = 0;

  for (guint i = 0; i < nodes->len; i++) {
    count += is_step (nodes->pdata[i]) || is_turn (nodes->pdata[i]);
    if (mr_node_get (nodes->pdata[i], "id"))
      g_hash_table_add (written_ids, (char *) mr_node_get (nodes->pdata[i], "id"));
  }
  if (count > MOST_STEPS) {
    mr_run_remark (run->problems, run->job, run->job->line, NULL,
                   "the job has %u steps, and the limit is %d. Move some to a job that run-job calls", count,
                   MOST_STEPS);
    return FALSE;
  }
  for (guint i = 0; i < nodes->len; i++) {
    const MrNode *node = nodes->pdata[i];

    if (is_step (node))
      add_step (run, node, find_component (run, node), node->name, &(Naming){ written_ids, numbers });
    else if (is_turn (node))
      add_turn (run, node);
  }
  return TRUE;
}

MrStep *
mr_graph_find (MrRun *run, const char *reference, const char *what, const MrNode *node, const MrStep *asker)
{
  g_autofree char *id = g_strndup (reference, strcspn (reference, "."));
  MrStep *step = g_hash_table_lookup (run->steps_by_id, id);

  if (step)
    return step;

  /* Each hint takes a look at every step. */
  guint n_ids = run->problems->len < MOST_HINTED ? run->results->len : 0;
  g_autofree const char **ids = g_new0 (const char *, n_ids + 1);
  for (guint i = 0; i < n_ids; i++)
    ids[i] = mr_run_step (run, i)->id;
  g_autofree char *hint = mr_suggest (id, ids);
  const MrAttribute *attribute = mr_node_attribute (node, what);
  mr_run_remark (run->problems, node, attribute ? attribute->line : 0, asker,
                 "%s: there is no step \"%s\".%s", what, id, hint);
  return NULL;
}

/* The job's own password was for the server that the URL replaces. */
static void
drop_replaced_password (MrNode *node, const char *url)
{
  g_autoptr (MrAddress) address = mr_address_parse (url, NULL);
  const MrAttribute *password = mr_node_attribute (node, "password");

  if (address && address->password && password && !password->from_command_line)
    g_ptr_array_remove (node->attributes, (gpointer) password);
}

static void
apply_override (MrRun *run, const char *override)
{
  gsize id_size = strcspn (override, ".="), key_size = strcspn (override, "=");

  if (override[id_size] != '.' || !override[key_size]) {
    mr_run_remark (run->problems, run->job, 0, NULL, "--set takes STEP.PARAMETER=VALUE");
    return;
  }

  MrStep *step = mr_graph_find (run, override, "--set", run->job, NULL);
  g_autofree char *name = g_strndup (override + id_size + 1, key_size - id_size - 1);
  if (step) {
    MrAttribute *attribute = mr_node_set ((MrNode *) step->node, name, override + key_size + 1);
    attribute->from_command_line = TRUE;
    if (strcmp (name, "url") == 0)
      drop_replaced_password ((MrNode *) step->node, attribute->value);
  }
}

static gboolean
connect (MrStep *step)
{
  step->upstream = mr_graph_find (step->run, step->common.from, "from", step->node, step);
  if (!step->upstream)
    return FALSE;
  g_ptr_array_add (step->upstream->consumers, step);
  mr_step_name_row (step, step->common.as ? step->common.as : step->upstream->id);
  return TRUE;
}

static gboolean
check_from (const MrStep *step)
{
  const MrPort *input = step->component->inputs;
  const MrNode *node = step->node;

  if (!step->common.from && input && !input->optional)
    mr_run_remark (step->run->problems, node, node->line, step,
                   "<%s> needs rows: add from=\"STEP\" or from=\"STEP.OUTPUT\"", node->name);
  else if (step->common.from && !input)
    mr_run_remark (step->run->problems, node, node->line, step,
                   "<%s> has no \"from\"; to run it after another step, use a <trigger>", node->name);
  else
    return TRUE;
  return FALSE;
}

static gboolean
connect_inputs (MrStep *step)
{
  const MrPort *port = step->component->inputs;
  gboolean ok = TRUE;

  if (step->common.from && (port->collects ? port->collects (step->params) : port->collected)) {
    step->main_inlet = mr_step_add_inlet (step, step->node, step->common.from, step->params);
    g_ptr_array_insert (step->inlets, 0, g_ptr_array_steal_index (step->inlets, step->inlets->len - 1));
  } else if (step->common.from) {
    ok = connect (step);
  }
  for (guint i = 0; i < step->inlets->len; i++) {
    MrStep *inlet = step->inlets->pdata[i];

    ok &= connect (inlet);
    inlet->on_demand = step->component->on_demand && step->component->on_demand (inlet);
  }
  if (step->main_inlet)
    step->row_name = step->main_inlet->row_name;
  return ok;
}

static void
load_turn (MrStep *step)
{
  MrTrigger *trigger = step->params;
  gboolean filled = mr_trigger_fill (step->run, step->node, trigger);

  step->common = (MrCommonParams){ .from = trigger->from, .as = trigger->as, .die_on_error = TRUE };
  if (!filled || !connect (step))
    step->binding = MR_BROKEN;
}

static gboolean
admit (const MrStep *step)
{
  g_autoptr (GError) error = NULL;

  if (!mr_preview_admits_step (step, &error))
    mr_run_remark (step->run->problems, step->node, step->node->line, step, "%s", error->message);
  return !error;
}

static void
load_step (MrStep *step)
{
  MrRun *run = step->run;

  if (step->binding == MR_BROKEN || !admit (step)) {
    step->binding = MR_BROKEN;
    return;
  }

  gboolean placed = mr_fill_part (run, step, step->node, mr_step_params_table, &step->common);
  gboolean filled =
      mr_fill (run, step, step->node, step->component->params, mr_step_params_table, step->params);
  /* A missing `from` may be among the misspelled attributes, which have been reported. */
  if (!placed || (!filled && !step->common.from) || !check_from (step) || !connect_inputs (step) || !filled)
    step->binding = MR_BROKEN;
}

void
mr_graph_buffer (MrStep *step)
{
  MrRun *run = step->run;
  MrNode *node = mr_run_own (run, mr_node_new (run->options.buffer->name), (GDestroyNotify) mr_node_free);
  g_autofree char *stem = g_strconcat (step->id, "_buffer", NULL);
  GPtrArray *siblings = step->upstream->consumers;
  guint place = 0;

  node->file = step->node->file ? g_ref_string_acquire (step->node->file) : NULL;
  node->line = step->node->line;
  mr_node_set_literal (node, "from", step->common.from);

  MrStep *buffer = add_step (run, node, run->options.buffer, stem, NULL);
  load_step (buffer);
  /* The buffer takes the step's turn among its siblings. */
  g_ptr_array_find (siblings, step, &place);
  g_ptr_array_remove_index_fast (siblings, place);
  step->upstream = buffer;
  step->common.from = buffer->id;
  g_ptr_array_add (buffer->consumers, step);
}

void
mr_graph_load (MrRun *run)
{
  if (!add_steps (run))
    return;
  for (guint i = 0; i < run->job->children->len; i++)
    if (is_remark (run->job->children->pdata[i]))
      mr_todo_load (run, run->job->children->pdata[i]);
  mr_layout_check (run);
  for (const char *const *override = run->options.overrides; override && *override; override++)
    apply_override (run, *override);
  for (guint i = 0; i < run->steps->len; i++) {
    MrStep *step = run->steps->pdata[i];

    (step->component == &mr_turn ? load_turn : load_step) (step);
  }
}
