#include "engine/run/rename/renaming.h"

typedef enum { KIND_NONE, KIND_COLUMN, KIND_STEP, KIND_ROW, KIND_OUTPUT, KIND_CONTEXT } Kind;

/* What the row that the element takes in is called, or NULL. */
static const char *
row_name_of (const MrRenaming *self, const MrStep *step)
{
  for (guint i = 0; i < step->inlets->len; i++)
    if (mr_survey_element (self->survey, ((const MrStep *) step->inlets->pdata[i])->node) == self->element)
      return ((const MrStep *) step->inlets->pdata[i])->row_name;
  return step->row_name;
}

/* Sets `from`, if there is an old name. */
static Kind
kind_of (MrRenaming *self)
{
  const MrNode *element = self->element;
  const MrParam *table = mr_survey_table (self->survey, element);
  const MrParam *param = table ? mr_params_find (table, self->attribute, FALSE) : NULL;
  const MrStep *step = mr_survey_step (self->survey, element);
  const gboolean is_name = strcmp (self->attribute, "name") == 0;

  self->from = mr_node_get (element, self->attribute);
  if (param && param->holds == MR_HOLDS_NEW_COLUMN) {
    const MrParam *other = mr_params_find (table, "as", FALSE);

    /* An element that gives an item another name has the item's own as its `name`. */
    if (!self->from)
      self->from = param == other ? mr_node_get (element, "name") : param->fallback;
    return is_name && other && other->holds == MR_HOLDS_NEW_COLUMN ? KIND_NONE : KIND_COLUMN;
  }
  if (step && strcmp (self->attribute, "as") == 0) {
    self->from = row_name_of (self, step);
    return KIND_ROW;
  }
  if (step && strcmp (self->attribute, "id") == 0) {
    self->from = step->id;
    return KIND_STEP;
  }
  if (step && is_name && strcmp (element->name, "output") == 0)
    return KIND_OUTPUT;
  return !step && is_name && strcmp (element->name, "context") == 0 ? KIND_CONTEXT : KIND_NONE;
}

static gboolean
check_siblings (const MrRenaming *self, GError **error)
{
  const GPtrArray *siblings = mr_survey_parent (self->survey, self->element, NULL)->children;

  for (guint i = 0; i < siblings->len; i++) {
    const MrNode *sibling = siblings->pdata[i];
    const char *name = mr_node_get (sibling, "name");

    if (sibling != self->element && name && strcmp (sibling->name, self->element->name) == 0
        && mr_name_equal (name, self->to))
      return mr_fail (error, MR_ERROR_INVALID, "Another %s is called %s already.", sibling->name, name);
  }
  return TRUE;
}

static gboolean
check_name (const MrRenaming *self, Kind kind, GError **error)
{
  const MrStep *namesake = g_hash_table_lookup (mr_survey_run (self->survey)->steps_by_id, self->to);

  if (!*self->to || strstr (self->to, "${") || strpbrk (self->to, "\t\r\n"))
    return mr_fail (error, MR_ERROR_INVALID, "A name cannot be empty, or hold ${, a tab or a line end.");
  if (kind == KIND_STEP && namesake && namesake != mr_survey_step (self->survey, self->element))
    return mr_fail (error, MR_ERROR_INVALID, "Another step is called %s already.", self->to);
  return strcmp (self->attribute, "name") != 0 || check_siblings (self, error);
}

/* The elements that have a problem. */
static GHashTable *
faulty_elements (const MrSurvey *survey)
{
  const GPtrArray *problems = mr_survey_problems (survey);
  GHashTable *elements = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < problems->len; i++)
    g_hash_table_add (
        elements, (gpointer) mr_survey_element (survey, ((const MrFinding *) problems->pdata[i])->element));
  return elements;
}

static gboolean
may_hold_name (MrWritten written, Kind kind)
{
  const MrParamContent holds = written.param->holds;

  return (mr_param_is_code (written.param) && holds != MR_HOLDS_TEXT) || strstr (written.text, "${")
         || (kind == KIND_COLUMN
             && (written.param->kind == MR_PARAM_COLUMN || holds == MR_HOLDS_COLUMN
                 || holds == MR_HOLDS_COLUMNS));
}

/* Code that has not compiled has told nothing of its names. */
static void
list_missed (const MrRenaming *self, Kind kind, GHashTable *faulty)
{
  g_autoptr (GArray) all = mr_renaming_list (self);

  for (guint i = 0; i < all->len && kind != KIND_OUTPUT; i++) {
    const MrWritten written = g_array_index (all, MrWritten, i);
    const MrStep *step = mr_survey_step (self->survey, written.element);
    const gboolean has_problem = g_hash_table_contains (faulty, written.element);

    if ((has_problem || (step && step->binding != MR_BOUND)) && may_hold_name (written, kind)
        && !mr_is_changed (self, written.element, written.param->name)
        && mr_has_name (written.text, self->from))
      mr_renaming_remark (self, self->result->missed, written.element, "%s still has %s, since %s",
                          written.param->name, self->from,
                          has_problem ? "it has a problem" : "the step could not be checked");
  }
}

static gboolean
check_problems (const MrSurvey *trial, GHashTable *faulty, GError **error)
{
  const GPtrArray *problems = mr_survey_problems (trial);

  for (guint i = 0; i < problems->len; i++) {
    const MrFinding *problem = problems->pdata[i];

    if (!g_hash_table_contains (faulty, mr_survey_element (trial, problem->element)))
      return mr_fail (error, MR_ERROR_INVALID, "The new name would break %s: %s",
                      problem->step ? problem->step : "the job", problem->message);
  }
  return TRUE;
}

static gboolean
is_alike (const MrRenaming *self, const MrSchema *was, const MrSchema *is)
{
  gboolean alike = was->count == is->count;

  for (guint i = 0; i < was->count && alike; i++)
    alike = was->fields[i]->type == is->fields[i]->type
            && (strcmp (was->fields[i]->name, is->fields[i]->name) == 0
                || (mr_name_equal (was->fields[i]->name, self->from)
                    && strcmp (is->fields[i]->name, self->to) == 0));
  return alike;
}

static gboolean
keeps_columns (const MrRenaming *self, const MrSurvey *trial, const MrNode *element)
{
  const MrStep *was = mr_survey_step (self->survey, element), *is = mr_survey_step (trial, element);
  gboolean keeps = TRUE;

  if (was && is && was->binding == MR_BOUND && is->binding == MR_BOUND)
    for (guint port = 0; port < MIN (mr_step_reject_port (was), mr_step_reject_port (is)); port++)
      keeps &= is_alike (self, mr_step_outlet (was, port)->schema, mr_step_outlet (is, port)->schema);
  return keeps;
}

/* A column that took the place of one of its name is meant to stand beside that from now on. */
static gboolean
check_columns (const MrRenaming *self, const MrSurvey *trial, GError **error)
{
  const GPtrArray *children = mr_survey_job (trial)->children;

  if (!keeps_columns (self, trial, self->element))
    return TRUE;
  for (guint i = 0; i < children->len; i++)
    if (!keeps_columns (self, trial, children->pdata[i]))
      return mr_fail (error, MR_ERROR_INVALID,
                      "The new name would change the columns of %s, which matches them by name.",
                      mr_survey_step (trial, children->pdata[i])->id);
  return TRUE;
}

/* The values that are given for the job's variables, with the one that is renamed under its new name. */
static GStrv
given_contexts (const MrRenaming *self, Kind kind)
{
  GStrv given = g_strdupv ((GStrv) mr_survey_run (self->survey)->options.contexts);

  for (char **each = given; kind == KIND_CONTEXT && each && *each; each++)
    if (g_str_has_prefix (*each, self->from) && (*each)[strlen (self->from)] == '=') {
      g_autofree char *old = *each;

      *each = g_strconcat (self->to, old + strlen (self->from), NULL);
    }
  return given;
}

static gboolean
follow_uses (MrRenaming *self, Kind kind, GError **error)
{
  static void (*const renamers[]) (MrRenaming *) = {
    [KIND_STEP] = mr_rename_step,
    [KIND_ROW] = mr_rename_row,
    [KIND_OUTPUT] = mr_rename_output,
    [KIND_CONTEXT] = mr_rename_context,
  };

  if (kind != KIND_COLUMN)
    renamers[kind](self);
  else if (!mr_rename_column (self, error))
    return FALSE;

  g_autoptr (GArray) edits = mr_changes_edits (self);
  g_auto (GStrv) contexts = given_contexts (self, kind);
  g_autoptr (MrSurvey) trial =
      mr_survey_another (self->survey, mr_survey_job (self->survey), edits, (const char *const *) contexts);
  g_autoptr (GHashTable) faulty = faulty_elements (self->survey);

  list_missed (self, kind, faulty);
  /* The new name may have mended the declaration, and so brought to light what that was hiding. */
  if (g_hash_table_contains (faulty, self->element) && kind == KIND_COLUMN)
    return TRUE;
  return check_problems (trial, faulty, error) && check_columns (self, trial, error);
}

MrRenamed *
mr_rename (const MrSurvey *survey, const MrNode *element, const char *attribute, const char *to,
           GError **error)
{
  g_autoptr (MrRenamed) result = g_new0 (MrRenamed, 1);
  MrRenaming self = { survey, element, attribute, .to = to, .result = result };
  const Kind kind = kind_of (&self);

  result->missed = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_finding_free);
  result->notes = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_finding_free);
  mr_changes_begin (&self);
  mr_change_attribute (&self, element, attribute, to);

  const gboolean has_uses = self.from && *self.from && strcmp (self.from, to) != 0;
  const gboolean is_done =
      kind == KIND_NONE
      || (check_name (&self, kind, error) && (!has_uses || follow_uses (&self, kind, error)));
  result->edits = mr_changes_edits (&self);
  mr_changes_end (&self);
  return is_done ? g_steal_pointer (&result) : NULL;
}

void
mr_renamed_free (MrRenamed *renamed)
{
  g_array_unref (renamed->edits);
  g_ptr_array_unref (renamed->missed);
  g_ptr_array_unref (renamed->notes);
  g_free (renamed);
}
