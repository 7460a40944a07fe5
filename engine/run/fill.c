#include "engine/run/fill.h"

#include "engine/run/step-paths.h"
#include "engine/run/task.h"
#include "engine/run/transaction.h"
#include "engine/run/vet.h"

typedef struct {
  MrRun *run;
  MrStep *step;
  const MrNode *node;
  char *target;
  gboolean early;
} Filler;

static gboolean fill_param (const MrParam *param, gsize offset, gboolean early, gpointer data);

static void
complain (GPtrArray *list, const MrSetting *setting, const MrStep *step, const GError *error)
{
  mr_run_remark (list, setting->node, setting->line, step, "%s: %s", setting->param->name, error->message);
}

/* NULL if the job leaves the parameter out. */
static MrSetting *
find_setting (const Filler *filler, const MrParam *param, void *member)
{
  const MrNode *node = filler->node;
  const MrAttribute *attribute = mr_node_attribute (node, param->name);
  MrSetting setting = {
    .run = filler->run, .node = node, .param = param, .target = filler->target, .member = member
  };

  mr_setting_reset (&setting);
  if (attribute) {
    setting.text = attribute->value;
    setting.line = attribute->line;
    setting.from_command_line = attribute->from_command_line;
  } else if (mr_param_is_content (param) && node->text) {
    setting.text = node->text;
    setting.line = node->text_line;
  } else {
    if (param->required)
      mr_run_remark (filler->run->problems, node, node->line, filler->step, "<%s> needs \"%s\". %s",
                     node->name, param->name, param->doc);
    return NULL;
  }
  return mr_run_own (filler->run, g_memdup2 (&setting, sizeof setting), (GDestroyNotify) mr_setting_free);
}

static gboolean
check_effects (const MrSetting *setting, GError **error)
{
  if (setting->template && (mr_expr_effects (setting->template) & (MR_EXPR_WRITES_STATE | MR_EXPR_PRINTS)))
    return mr_fail (error, MR_ERROR_INVALID, "${...} cannot print or change anything; use a <java> step");
  return TRUE;
}

static gboolean
loads_contexts (const MrRun *run)
{
  for (const MrComponent *const *component = run->options.components; *component; component++)
    for (guint i = 0; i < run->job->children->len && (*component)->loads_contexts; i++)
      if (strcmp (((const MrNode *) run->job->children->pdata[i])->name, (*component)->name) == 0)
        return TRUE;
  return FALSE;
}

/* Whether the value matters only to the component's bind, and not to the shape of the job. */
static gboolean
is_for_component (const MrSetting *setting)
{
  const MrParamKind kind = setting->param->kind;

  return setting->target != &setting->step->common && strcmp (setting->param->name, "schema") != 0
         && (kind == MR_PARAM_TEXT || kind == MR_PARAM_PATH || kind == MR_PARAM_INTEGER);
}

/* A shared schema cannot wait, as its columns are filled in with the rest. */
static void
add_shaper (const Filler *filler, MrSetting *setting)
{
  setting->step = filler->step;
  setting->awaits_contexts = is_for_component (setting)
                             && (filler->run->defers_shapers
                                 || (setting->param->kind == MR_PARAM_PATH && loads_contexts (filler->run)));
  setting->shape = setting->awaits_contexts ? NULL : mr_setting_evaluate (setting, NULL, 0, NULL);
  g_ptr_array_add (filler->run->shapers, setting);
}

/* A file, a server or a password, which a check takes as given. */
static gboolean
is_of_surroundings (const MrSetting *setting)
{
  return setting->param->kind == MR_PARAM_PATH || setting->param->kind == MR_PARAM_URL
         || setting->param->holds == MR_HOLDS_SECRET || strstr (setting->text, "System.getenv");
}

/* Assigns what the contexts give so far; the value that counts is taken when the step opens. A lenient job
 * leaves variables blank for its code or its caller to fill, and may never come to the step. */
static void
try_value (const Filler *filler, MrSetting *setting)
{
  g_autoptr (GError) doubt = NULL;
  g_autofree char *text = mr_setting_evaluate (setting, NULL, 0, &doubt);
  gboolean is_lenient = filler->run->params.lenient_contexts;
  gboolean may_wait = is_lenient && is_of_surroundings (setting);

  if (is_lenient && text && !*text
      && (setting->param->kind == MR_PARAM_TEXT || setting->param->kind == MR_PARAM_URL))
    return;
  if (text && mr_setting_store (setting, filler->step, text, &doubt))
    return;
  if (may_wait)
    g_prefix_error (&doubt, "needs a value from -c or from the job's caller: ");
  complain (may_wait ? filler->run->notes : filler->run->doubts, setting, filler->step, doubt);
}

static gboolean
apply (const Filler *filler, MrSetting *setting, gboolean early, GError **error)
{
  gboolean may_read_rows =
      !early && filler->step && (filler->run->iterates || filler->step->component->fills_by_row);

  if (!mr_setting_compile (setting, NULL, may_read_rows ? NULL : error)) {
    if (may_read_rows)
      g_ptr_array_add (filler->step->pending, setting);
    return setting->waits = may_read_rows;
  }
  if (!check_effects (setting, error))
    return FALSE;

  gboolean varies = setting->template && mr_expr_effects (setting->template);
  /* What lies outside the steps is evaluated once anyway, so it may as well read the clock. */
  if (varies && early && filler->step)
    return mr_fail (error, MR_ERROR_INVALID,
                    "this must be known before the job starts, so it can use context variables only");

  if (setting->param->kind == MR_PARAM_SCHEMA && filler->step) {
    MrStep *model =
        mr_graph_find (filler->run, setting->text, setting->param->name, setting->node, filler->step);

    if (model)
      g_ptr_array_add (filler->step->models, model);
  }

  gboolean late = setting->template && !early;
  if (setting->template && early && filler->step)
    add_shaper (filler, setting);
  if (filler->step && (late || mr_setting_needs_input (setting)))
    g_ptr_array_add (filler->step->pending, setting);
  if (mr_setting_needs_input (setting) || (late && varies) || setting->awaits_contexts)
    return TRUE;
  if (!late)
    return mr_setting_assign (setting, filler->step, error);

  try_value (filler, setting);
  return TRUE;
}

static void
fill_attribute (const Filler *filler, const MrParam *param, void *member, gboolean early)
{
  MrSetting *setting = find_setting (filler, param, member);
  g_autoptr (GError) error = NULL;

  if (setting && filler->step && filler->target == filler->step->params && param->kind == MR_PARAM_PATH)
    g_ptr_array_add (filler->step->paths, setting);
  if (setting && !apply (filler, setting, early, &error))
    complain (filler->run->problems, setting, filler->step, error);
}

static gboolean
has_too_many_columns (const Filler *filler, const MrNode *parent, guint count)
{
  enum { MOST_COLUMNS = 100000 };

  for (guint i = 0; count + parent->children->len > MOST_COLUMNS && i < parent->children->len; i++)
    count += strcmp (((const MrNode *) parent->children->pdata[i])->name, "column") == 0;
  if (count > MOST_COLUMNS)
    mr_run_remark (filler->run->problems, parent, parent->line, filler->step,
                   "<%s> has %u columns, and the limit is %d", parent->name, count, MOST_COLUMNS);
  return count > MOST_COLUMNS;
}

static void
add_elements (const Filler *filler, const MrParam *param, const MrNode *parent, GPtrArray *elements,
              gboolean early)
{
  if (strcmp (param->name, "column") == 0 && has_too_many_columns (filler, parent, elements->len))
    return;
  for (guint i = 0; i < parent->children->len; i++) {
    const MrNode *child = parent->children->pdata[i];

    if (strcmp (child->name, param->name) != 0)
      continue;
    Filler inner = { filler->run, filler->step, child, g_malloc0 (param->element_size), early };
    *(const MrNode **) inner.target = child;
    g_ptr_array_add (elements, inner.target);
    mr_vet (filler->run, filler->step, child, param->table, NULL, parent != filler->node);
    mr_params_visit (param->table, fill_param, &inner);
  }
}

/* The root of the file that the element's `schema` names, or NULL. */
static const MrNode *
read_shared_schema (const Filler *filler)
{
  static const MrParam contents[] = { { .name = "column", .kind = MR_PARAM_ELEMENTS }, { .name = NULL } };
  MrRun *run = filler->run;
  char **path = mr_run_own (run, g_new0 (char *, 1), g_free);
  g_autoptr (GError) error = NULL;

  fill_attribute (filler, &mr_shared_schema_param, path, TRUE);
  if (!*path)
    return NULL;

  MrNode *root = run->options.read_file (*path, &error);
  if (root && strcmp (root->name, "schema") != 0)
    mr_fail (&error, MR_ERROR_INVALID, "%s starts with <%s>, not <schema>", *path, root->name);
  if (root)
    mr_run_own (run, root, (GDestroyNotify) mr_node_free);
  if (!root || error) {
    mr_run_remark (run->problems, filler->node, mr_node_attribute (filler->node, "schema")->line,
                   filler->step, "schema: %s", error->message);
    return NULL;
  }
  mr_vet (run, filler->step, root, NULL, contents, FALSE);
  return root;
}

static gboolean
has_child (const MrNode *node, const char *name)
{
  for (guint i = 0; i < node->children->len; i++)
    if (strcmp (((const MrNode *) node->children->pdata[i])->name, name) == 0)
      return TRUE;
  return FALSE;
}

static void
fill_elements (const Filler *filler, const MrParam *param, GPtrArray **member, gboolean early)
{
  const MrNode *node = filler->node;
  gboolean has_schema = strcmp (param->name, "column") == 0 && mr_node_get (node, "schema");
  const MrNode *shared = has_schema ? read_shared_schema (filler) : NULL;

  *member =
      mr_run_own (filler->run, g_ptr_array_new_with_free_func (g_free), (GDestroyNotify) g_ptr_array_unref);
  if (shared)
    add_elements (filler, param, shared, *member, early);
  add_elements (filler, param, node, *member, early);
  if (param->required && !has_schema && !has_child (node, param->name))
    mr_run_remark (filler->run->problems, node, node->line, filler->step, "<%s> needs at least one <%s>. %s",
                   node->name, param->name, param->doc);
}

static gboolean
fill_param (const MrParam *param, gsize offset, gboolean early, gpointer data)
{
  const Filler *filler = data;
  void *member = filler->target + offset;

  if (param->kind == MR_PARAM_ELEMENTS)
    fill_elements (filler, param, member, early || filler->early);
  else
    fill_attribute (filler, param, member, early || filler->early);
  return TRUE;
}

gboolean
mr_fill_part (MrRun *run, MrStep *step, const MrNode *node, const MrParam *table, void *target)
{
  guint before = run->problems->len;

  mr_params_visit (table, fill_param, &(Filler){ run, step, node, target, step == NULL });
  return run->problems->len == before;
}

gboolean
mr_fill (MrRun *run, MrStep *step, const MrNode *node, const MrParam *table, const MrParam *also,
         void *target)
{
  /* A misspelled attribute is one mistake, not also a missing one. */
  return mr_vet (run, step, node, table, also, FALSE) && mr_fill_part (run, step, node, table, target);
}

static gboolean
compile_late (MrSetting *setting, MrStep *step, GError **error)
{
  if (!mr_setting_compile (setting, step, error))
    return FALSE;
  if (step->component->fills_by_row && step->upstream)
    mr_expr_mark_used (setting->template, 0, step->input_needed);
  return check_effects (setting, error);
}

gboolean
mr_fill_bind (MrStep *step)
{
  guint before = step->run->problems->len;

  for (guint i = 0; i < step->pending->len; i++) {
    MrSetting *setting = step->pending->pdata[i];
    g_autoptr (GError) error = NULL;

    if (setting->waits ? !compile_late (setting, step, &error)
                       : mr_setting_needs_input (setting) && !mr_setting_assign (setting, step, &error))
      complain (step->run->problems, setting, step, error);
  }
  return step->run->problems->len == before;
}

gboolean
mr_fill_awaits_contexts (const MrStep *step)
{
  for (guint i = 0; i < step->run->shapers->len; i++) {
    const MrSetting *setting = step->run->shapers->pdata[i];

    if (setting->step == step && setting->awaits_contexts)
      return TRUE;
  }
  return FALSE;
}

gboolean
mr_fill_has_shapers (const MrStep *step)
{
  for (guint i = 0; i < step->run->shapers->len; i++)
    if (((const MrSetting *) step->run->shapers->pdata[i])->step == step)
      return TRUE;
  return FALSE;
}

static gboolean
assigns_context (const char *code)
{
  return code && strstr (code, "context")
         && g_regex_match_simple (
             "\\bcontext\\s*\\.\\s*\\w+\\s*([-+*/%&|^]?=(?!=)|\\+\\+|--)|(\\+\\+|--)\\s*context\\b", code,
             G_REGEX_RAW, 0);
}

gboolean
mr_node_assigns_context (const MrNode *node)
{
  if (assigns_context (node->text))
    return TRUE;
  for (guint i = 0; i < node->attributes->len; i++)
    if (assigns_context (((const MrAttribute *) node->attributes->pdata[i])->value))
      return TRUE;
  for (guint i = 0; i < node->children->len; i++)
    if (mr_node_assigns_context (node->children->pdata[i]))
      return TRUE;
  return FALSE;
}

gboolean
mr_fill_sets_contexts (const MrRun *run)
{
  return loads_contexts (run) || mr_node_assigns_context (run->job);
}

/* Other than as ${context.NAME}, which only reads one. */
static gboolean
has_context (const char *text)
{
  return text && strstr (text, "context")
         && g_regex_match_simple ("context(?!\\.\\w+\\s*\\})", text, G_REGEX_RAW, 0);
}

static gboolean
mentions_context (const MrNode *node)
{
  gboolean found = has_context (node->text);

  for (guint i = 0; i < node->attributes->len && !found; i++)
    found = has_context (((const MrAttribute *) node->attributes->pdata[i])->value);
  for (guint i = 0; i < node->children->len && !found; i++)
    found = mentions_context (node->children->pdata[i]);
  return found;
}

gboolean
mr_step_contexts_are_final (const MrStep *step)
{
  const MrRun *run = step->run;

  return run == run->root && !run->params.lenient_contexts && !loads_contexts (run)
         && !mentions_context (run->job);
}

static gboolean
has_blank_shaper (const MrRun *run, const char *id)
{
  for (guint i = 0; i < run->shapers->len; i++) {
    const MrSetting *setting = run->shapers->pdata[i];

    if (g_strcmp0 (setting->step->id, id) == 0 && (!setting->shape || !*setting->shape))
      return TRUE;
  }
  return FALSE;
}

gboolean
mr_fill_should_wait (const MrRun *run)
{
  gboolean would_wait = FALSE;

  for (guint i = 0; i < run->shapers->len; i++) {
    const MrSetting *setting = run->shapers->pdata[i];

    would_wait |= is_for_component (setting) && !setting->awaits_contexts;
  }
  for (guint i = 0; i < run->problems->len; i++)
    would_wait &= has_blank_shaper (run, ((const MrRemark *) run->problems->pdata[i])->step);
  return would_wait && mr_fill_sets_contexts (run);
}

static gboolean
update_shaper (MrSetting *setting, MrStep *step, GError **error)
{
  g_autofree char *text = mr_setting_evaluate (setting, NULL, 0, error);

  if (!text || g_strcmp0 (text, setting->shape) == 0)
    return text != NULL;
  if (!is_for_component (setting) || (step->unbound && !step->subjob->planned))
    return mr_fail (
        error, MR_ERROR_INVALID,
        "the job has changed this from \"%s\" to \"%s\", but the step's columns were fixed by then. "
        "Set the variable with -c, or run the step in a child job",
        setting->shape, text);
  if (!mr_setting_store (setting, step, text, error))
    return FALSE;
  step->is_stale = step->unbound != NULL;
  g_free (setting->shape);
  setting->shape = g_steal_pointer (&text);
  setting->awaits_contexts = FALSE;
  return TRUE;
}

gboolean
mr_fill_due (MrStep *step, GError **error)
{
  for (guint i = 0; i < step->run->shapers->len; i++) {
    MrSetting *setting = step->run->shapers->pdata[i];

    if (setting->step == step && !update_shaper (setting, step, error)) {
      g_prefix_error (error, "%s: ", setting->param->name);
      return FALSE;
    }
  }
  return TRUE;
}

gboolean
mr_fill_again (MrStep *step, GError **error)
{
  for (guint i = 0; i < step->run->shapers->len; i++) {
    MrSetting *setting = step->run->shapers->pdata[i];

    if (setting->step == step && is_for_component (setting)
        && !mr_setting_store (setting, step, setting->shape, error))
      return FALSE;
  }
  return mr_fill_open (step, error);
}

/* Tools such as echo and println leave one at the end of a message's body. */
static void
drop_line_end (char *path)
{
  for (gsize size = strlen (path); size && strchr ("\r\n", path[size - 1]);)
    path[--size] = '\0';
}

static gboolean
evaluate_pending (MrStep *step, const MrFrame *frame, guint32 row, GError **error)
{
  for (guint i = 0; i < step->pending->len; i++) {
    MrSetting *setting = step->pending->pdata[i];

    if (mr_setting_needs_input (setting))
      continue;
    g_autofree char *text = mr_setting_evaluate (setting, frame, row, error);
    if (text && setting->param->kind == MR_PARAM_PATH && mr_step_serves_strangers (step))
      drop_line_end (text);
    if (!text || !mr_setting_store (setting, step, text, error)) {
      g_prefix_error (error, "%s: ", setting->param->name);
      return FALSE;
    }
  }
  return mr_step_paths_check (step, error);
}

gboolean
mr_fill_open (MrStep *step, GError **error)
{
  return step->component->fills_by_row || evaluate_pending (step, NULL, 0, error);
}

gboolean
mr_fill_without_row (MrStep *step, GError **error)
{
  for (guint i = 0; i < step->pending->len && step->component->fills_by_row; i++) {
    const MrSetting *setting = step->pending->pdata[i];

    if (setting->waits)
      return mr_fail (error, MR_ERROR_INVALID, "%s: it depends on a row", setting->param->name);
  }
  return evaluate_pending (step, NULL, 0, error);
}

gboolean
mr_task_fill (MrTask *task, guint32 row)
{
  g_autoptr (GError) error = NULL;

  if (evaluate_pending (task->step, mr_task_frame (task), row, &error))
    return TRUE;
  mr_faults_add (mr_task_faults (task), task->arena,
                 (MrFault){ .row = row, .reason = mr_arena_printf (task->arena, "%s", error->message) });
  return FALSE;
}
