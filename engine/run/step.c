/* What a component can ask of its step; see component.h. */
#include "engine/io/compression.h"
#include "engine/io/hidden.h"
#include "engine/run/fill.h"
#include "engine/run/step-paths.h"
#include "engine/run/template.h"

static void
outlet_free (gpointer data)
{
  MrOutlet *outlet = data;

  g_free (outlet->name);
  mr_schema_unref (outlet->schema);
  g_free (outlet->needed);
  g_clear_pointer (&outlet->ports, g_hash_table_unref);
  g_free (outlet);
}

static void
tally_clear (gpointer data)
{
  g_free (((MrTally *) data)->name);
}

GPtrArray *
mr_outlets_new (void)
{
  return g_ptr_array_new_with_free_func (outlet_free);
}

GArray *
mr_tallies_new (void)
{
  GArray *tallies = g_array_new (FALSE, FALSE, sizeof (MrTally));

  g_array_set_clear_func (tallies, tally_clear);
  return tallies;
}

MrStep *
mr_step_new (MrRun *run, const MrNode *node, const MrComponent *component, const char *id)
{
  MrStep *step = g_new0 (MrStep, 1);

  step->run = run;
  step->node = node;
  step->component = component;
  step->id = g_strdup (id);
  step->params = component ? g_malloc0 (component->params_size) : NULL;
  step->state = component ? g_malloc0 (component->state_size) : NULL;
  step->pending = g_ptr_array_new ();
  step->paths = g_ptr_array_new ();
  step->owner = step;
  step->workspace = (MrWorkspace){ .threads = 1, .folder = run->spill_folder, .cancel = run->halt };
  step->inlets = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_step_free);
  step->models = g_ptr_array_new ();
  step->consumers = g_ptr_array_new ();
  step->outlets = mr_outlets_new ();
  step->stages = g_array_new (FALSE, FALSE, sizeof (MrStage));
  step->exprs = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_expr_free);
  step->result = (MrStepResult){
    .id = step->id, .component = component, .outputs = mr_tallies_new (), .tallies = mr_tallies_new ()
  };
  return step;
}

void
mr_step_free (MrStep *step)
{
  g_free (step->id);
  g_free (step->params);
  g_free (step->state);
  g_ptr_array_unref (step->pending);
  g_ptr_array_unref (step->paths);
  g_free ((char *) step->fence.folder);
  g_free (step->fixed_folder);
  g_ptr_array_unref (step->inlets);
  g_ptr_array_unref (step->models);
  g_ptr_array_unref (step->consumers);
  g_clear_pointer (&step->input, mr_schema_unref);
  g_free (step->input_needed);
  g_ptr_array_unref (step->outlets);
  g_array_unref (step->stages);
  g_ptr_array_unref (step->exprs);
  g_free (step->error_message);
  g_array_unref (step->result.outputs);
  g_array_unref (step->result.tallies);
  g_free (step->result.error_message);
  g_free (step);
}

MrStep *
mr_step_add_inlet (MrStep *step, const MrNode *node, const char *from, void *element)
{
  MrStep *inlet = mr_step_new (step->run, node, NULL, step->id);

  inlet->component = step->component;
  inlet->owner = step;
  inlet->element = element;
  inlet->common = (MrCommonParams){ .from = (char *) from,
                                    .as = (char *) mr_node_get (node, "as"),
                                    .die_on_error = step->common.die_on_error };
  g_ptr_array_add (step->inlets, inlet);
  return inlet;
}

MrStep *
mr_step_inlet (const MrStep *step)
{
  return step->main_inlet;
}

void *
mr_step_element (const MrStep *inlet)
{
  return inlet->element;
}

const char *
mr_step_from (const MrStep *step)
{
  return step->common.from;
}

const char *
mr_step_row_name (const MrStep *step)
{
  return step->row_name;
}

MrBindTime
mr_step_bind_time (const MrStep *step)
{
  return step->subjob->time;
}

void
mr_step_defer (MrStep *step)
{
  step->binding = MR_DEFERRED;
}

void
mr_step_ask_for_workspace (MrStep *step)
{
  step->holds_rows = TRUE;
}

MrStep *
mr_step_sibling (const MrStep *step, guint number)
{
  for (guint i = 0; i < step->run->steps->len; i++) {
    MrStep *other = step->run->steps->pdata[i];

    if (other->component == step->component && other->subjob == step->subjob && !mr_step_is_inlet (other)
        && number-- == 0)
      return other;
  }
  return NULL;
}

MrWorkspace *
mr_step_workspace (MrStep *inlet)
{
  return &inlet->workspace;
}

guint64
mr_step_rows_collected (const MrStep *inlet)
{
  return inlet->rows_seen;
}

guint64
mr_step_rejected_upstream (const MrStep *inlet)
{
  const MrStep *upstream = inlet->upstream;

  if (!upstream || inlet->rejected_elsewhere)
    return inlet->rejected_elsewhere;

  guint64 count = mr_step_rejected_upstream (upstream);
  /* Rows that came this way because they were rejected are not lost. */
  if (inlet->upstream_port != mr_step_reject_port (upstream))
    count += upstream->counts.rejected;
  if (!mr_step_outlet (upstream, inlet->upstream_port)->has_bad_rows)
    count += upstream->caught;
  for (guint i = 0; i < upstream->inlets->len && !count; i++)
    count += mr_step_rejected_upstream (upstream->inlets->pdata[i]);
  return count;
}

void *
mr_step_params (const MrStep *step)
{
  return step->owner->params;
}

void *
mr_step_state (const MrStep *step)
{
  return step->owner->state;
}

const char *
mr_step_id (const MrStep *step)
{
  return step->id;
}

MrEnv *
mr_step_env (const MrStep *step)
{
  return step->run->env;
}

const char *
mr_step_written (const MrStep *step, const char *param)
{
  return mr_node_get (step->node, param);
}

char *
mr_step_fixed_start (const MrStep *step, const char *param)
{
  const char *written = mr_step_written (step, param);
  g_autoptr (MrScope) contexts = mr_scope_new (step->run->env);
  MrTemplate *parts = mr_template_split (contexts, step->run->env, written ? written : "", FALSE);
  char *start = mr_template_lead (parts, NULL);

  mr_template_free (parts);
  return start;
}

const MrSchema *
mr_step_input (const MrStep *step)
{
  return step->input;
}

void
mr_step_warn (MrStep *step, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *message = g_strdup_vprintf (format, args);
  va_end (args);
  mr_run_log (step->run, MR_LOG_WARNING, "%s: %s", step->id, message);
}

void
mr_step_show_values_in_rejects (MrStep *step)
{
  step->rejects_have_values = TRUE;
}

void
mr_step_note (MrStep *step, const char *format, ...)
{
  enum { MOST_NOTES = 200 };
  GPtrArray *notes = step->run->notes;
  va_list args;

  va_start (args, format);
  g_autofree char *message = g_strdup_vprintf (format, args);
  va_end (args);

  /* A subjob that runs many times would say the same each time. */
  for (guint i = 0; i < notes->len; i++) {
    const MrRemark *note = notes->pdata[i];
    if (i == MOST_NOTES || (g_strcmp0 (note->step, step->id) == 0 && strcmp (note->message, message) == 0))
      return;
  }
  mr_run_remark (notes, NULL, 0, step, "%s", message);
}

void *
mr_step_own (MrStep *step, void *data, GDestroyNotify destroy)
{
  return mr_run_own (step->run, data, destroy);
}

gboolean
mr_step_blame (MrStep *step, const MrNode *element)
{
  step->owner->blamed = element;
  return FALSE;
}

const MrSchema *
mr_step_wanted_schema (MrStep *step, GError **error)
{
  for (guint i = 0; i < step->consumers->len; i++) {
    MrStep *consumer = step->consumers->pdata[i];

    if (consumer->binding == MR_BROKEN || mr_step_is_inlet (consumer) || !consumer->component->wants
        || g_str_has_suffix (consumer->common.from, ".reject") || mr_fill_awaits_contexts (consumer))
      continue;
    const MrSchema *schema = consumer->component->wants (consumer, error);
    if (!schema)
      mr_step_blame (step, consumer->blamed ? consumer->blamed : consumer->node);
    return schema;
  }
  return NULL;
}

void
mr_step_add_outlet (MrStep *step, const char *name, const MrSchema *schema)
{
  MrOutlet outlet = { .name = g_strdup (name), .schema = mr_schema_ref (schema) };

  g_ptr_array_add (step->outlets, g_memdup2 (&outlet, sizeof outlet));
}

static int
find_among_many (const MrStep *step, const char *name)
{
  MrOutlet *first = mr_step_outlet (step, 0);
  g_autofree char *wanted = g_strdelimit (g_strdup (name), "-", '_');

  if (!first->ports)
    first->ports = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  /* No two outlets have one name, so the table's size says how many it has seen. */
  for (guint port = g_hash_table_size (first->ports); port < step->outlets->len; port++)
    g_hash_table_insert (first->ports, g_strdelimit (g_strdup (mr_step_outlet (step, port)->name), "-", '_'),
                         GUINT_TO_POINTER (port + 1));
  return GPOINTER_TO_INT (g_hash_table_lookup (first->ports, wanted)) - 1;
}

int
mr_step_find_outlet (const MrStep *step, const char *name)
{
  enum { FEW = 32 };

  if (step->outlets->len > FEW)
    return find_among_many (step, name);
  for (guint port = 0; port < step->outlets->len; port++)
    if (mr_name_equal (mr_step_outlet (step, port)->name, name))
      return (int) port;
  return -1;
}

void
mr_step_set_schema (MrStep *step, guint port, const MrSchema *schema)
{
  MrOutlet *outlet = mr_step_outlet (step, port);
  g_autoptr (MrSchema) old = outlet->schema;

  outlet->schema = mr_schema_ref (schema);
}

int
mr_step_add_output (MrStep *step, const char *name, const MrSchema *schema, GError **error)
{
  if (strcmp (name, "reject") == 0) {
    mr_fail (error, MR_ERROR_INVALID, "\"reject\" is every step's output of bad rows; choose another name");
    return -1;
  }
  if (mr_step_find_outlet (step, name) >= 0) {
    mr_fail (error, MR_ERROR_INVALID, "two outputs are named \"%s\"", name);
    return -1;
  }
  mr_step_add_outlet (step, name, schema);
  return (int) step->outlets->len - 1;
}

void
mr_step_catch_bad_rows (MrStep *step, guint port)
{
  mr_step_outlet (step, port)->has_bad_rows = TRUE;
}

void
mr_step_limit_batches (MrStep *step, guint32 most)
{
  step->most_rows = MAX (most, 1);
}

void
mr_step_look_ahead (MrStep *step, guint batches)
{
  step->look_ahead = batches;
}

void
mr_step_add_stage (MrStep *step, MrStageKind kind, MrStageFunc func)
{
  GArray *stages = step->stages;

  if (stages->len)
    g_array_index (stages, MrStage, stages->len - 1).last = FALSE;
  g_array_append_val (stages, ((MrStage){ step, kind, func, .first = stages->len == 0, .last = TRUE }));
}

void
mr_step_change_state (MrStep *step)
{
  step->changes_state = step->run->writes_state = TRUE;
}

const MrExpr *
mr_step_adopt_apart (MrStep *step, MrExpr *expr)
{
  step->run->writes_state |= (mr_expr_effects (expr) & MR_EXPR_WRITES_STATE) != 0;
  return mr_step_own (step, expr, (GDestroyNotify) mr_expr_free);
}

const MrExpr *
mr_step_adopt (MrStep *step, MrExpr *expr)
{
  step->run->writes_state |= (mr_expr_effects (expr) & MR_EXPR_WRITES_STATE) != 0;
  g_ptr_array_add (step->exprs, expr);
  return expr;
}

guint
mr_step_add_tally (MrStep *step, const char *what)
{
  GArray *tallies = step->owner->result.tallies;

  g_array_append_val (tallies, ((MrTally){ g_strdup (what), 0 }));
  return tallies->len - 1;
}

gboolean
mr_step_connected (const MrStep *step, guint port)
{
  return mr_step_outlet (step, port)->connected;
}

const gboolean *
mr_step_needed (const MrStep *step, guint port)
{
  return mr_step_outlet (step, port)->needed;
}

void
mr_step_need (MrStep *step, guint column)
{
  step->input_needed[column] = TRUE;
}

void
mr_step_need_for (MrStep *step, guint port)
{
  for (guint column = 0; column < step->input->count; column++)
    step->input_needed[column] |= mr_step_needed (step, port)[column];
}

MrOutput *
mr_step_open_output (MrStep *step, const char *path, GError **error)
{
  MrRun *run = step->run;
  GArray *files = step->subjob->files;
  MrOutput *console = strcmp (path, "-") == 0 || strcmp (path, "/dev/stdout") == 0 ? run->out
                      : strcmp (path, "/dev/stderr") == 0                          ? run->err
                                                                                   : NULL;

  step->prints = console != NULL;
  if (console)
    return console;

  g_autoptr (MrOutput) output = mr_output_open (path, run->options.cancel, error);
  if (!output)
    return NULL;
  for (guint i = 0; i < files->len; i++) {
    const MrStagedFile *other = &g_array_index (files, MrStagedFile, i);

    if (!other->output || !mr_output_same (output, other->output))
      continue;
    if (mr_output_is_direct (output) && mr_output_share (other->output))
      return other->output;
    mr_fail_shared_file (error, path, other->step);
    return NULL;
  }
  g_array_append_val (files, ((MrStagedFile){ .step = step, .output = output }));
  return g_steal_pointer (&output);
}

MrFileSet *
mr_step_open_file_set (MrStep *step, const char *folder, GError **error)
{
  const char *name = mr_path_within (folder, mr_step_path (step));
  MrFileSet *set = mr_file_set_open (folder, name, step->run->options.cancel, error);

  if (set)
    g_array_append_val (step->subjob->files, ((MrStagedFile){ .step = step, .set = set }));
  return set;
}

const MrCancel *
mr_step_cancel (const MrStep *step)
{
  return step->run->halt;
}

void
mr_step_worked_out (MrStep *step, const char *param, const char *value)
{
  if (!mr_node_get (step->node, param))
    mr_node_set_literal ((MrNode *) step->node, param, value);
  mr_run_log (step->run, MR_LOG_DEBUG, "%s: worked out %s=\"%s\"", step->id, param, value);
}

void
mr_step_progress (MrStep *step, guint64 done, guint64 total)
{
  step->flow->bytes_done = done;
  step->flow->bytes_total = total;
}

gboolean
mr_step_goes_row_by_row (const MrStep *step)
{
  return step->flow->row_by_row;
}

gboolean
mr_step_outlasts_bad_rows (const MrStep *step)
{
  return !step->common.die_on_error || mr_step_connected (step, mr_step_reject_port (step));
}

guint64
mr_step_lines (const MrStep *step)
{
  return step->owner->counts.lines;
}
