/* Many a column's name also says where its values come from: a heading, a key, or the column that it copies.
 * Once it is renamed, another parameter has to say that. */
#include "engine/run/rename/renaming.h"

typedef struct {
  const MrNode *element;
  const MrParam *last;
  const MrAttribute *given;
} Origin;

static gboolean
note_origin (const MrParam *param, gsize offset, gboolean early, gpointer data)
{
  Origin *origin = data;

  if (param->defaults_to_name) {
    origin->last = param;
    origin->given = origin->given ? origin->given : mr_node_attribute (origin->element, param->name);
  }
  return TRUE;
}

static Origin
origin_of (const MrRenaming *self, const MrNode *element)
{
  Origin origin = { .element = element };

  mr_params_visit (mr_survey_table (self->survey, element), note_origin, &origin);
  return origin;
}

const MrParam *
mr_origin_param (const MrRenaming *self, const MrNode *element)
{
  return origin_of (self, element).last;
}

static gboolean
has_heading (const MrSchema *schema, const char *name)
{
  g_autofree char *wanted = g_strdelimit (g_utf8_casefold (name, -1), " -", '_');
  gboolean has = FALSE;

  for (guint i = 0; i < schema->count && !has; i++) {
    g_autofree char *heading = g_strdelimit (g_utf8_casefold (schema->fields[i]->name, -1), " -", '_');

    has = strcmp (heading, wanted) == 0;
  }
  return has;
}

/* The columns of a reader's file, or NULL. It tells them when it is alone in the job and declares none. */
static MrSchema *
read_headings (const MrRenaming *self, const MrNode *reader)
{
  const MrNode *whole = mr_survey_job (self->survey);
  g_autoptr (MrNode) job = mr_node_copy (whole);
  MrNode *bare = NULL;

  for (guint i = job->children->len; i-- > 0;)
    if (whole->children->pdata[i] == reader)
      bare = job->children->pdata[i];
    else if (strcmp (((const MrNode *) job->children->pdata[i])->name, "context") != 0)
      g_ptr_array_remove_index (job->children, i);
  if (!bare || mr_node_get (reader, "from"))
    return NULL;
  g_ptr_array_set_size (bare->children, 0);

  g_autoptr (MrSurvey) survey = mr_survey_another (self->survey, job, NULL, NULL);
  const MrStep *step = mr_survey_step (survey, bare);
  return step && step->binding == MR_BOUND ? mr_schema_ref (mr_step_outlet (step, 0)->schema) : NULL;
}

/* The old name found nothing if it was a mistake that the new one puts right, or only stood in for a name. */
static gboolean
is_read_by_name (const MrRenaming *self, const MrNode *element)
{
  const MrNode *step = mr_survey_top (self->survey, element);

  if (g_strcmp0 (mr_node_get (step, "header"), "false") == 0)
    return FALSE;

  g_autoptr (MrSchema) headings = read_headings (self, step);
  if (headings && has_heading (headings, self->from))
    return TRUE;
  return !(headings && has_heading (headings, self->to))
         && !g_regex_match_simple ("^column\\d+$", self->from, 0, 0);
}

void
mr_keep_origin (MrRenaming *self, const MrNode *element, const MrUse *copy)
{
  const Origin origin = origin_of (self, element);

  if (!origin.last || mr_is_changed (self, element, origin.last->name))
    return;
  if (origin.given) {
    if (strcmp (origin.given->name, origin.last->name) == 0 && strcmp (origin.given->value, self->to) == 0)
      mr_change_attribute (self, element, origin.last->name, NULL);
  } else if (copy) {
    g_autofree char *code = mr_spell_column (copy->row, copy->name, FALSE);

    mr_change_attribute (self, element, origin.last->name, code);
  } else if (!mr_param_is_code (origin.last) && is_read_by_name (self, element)) {
    mr_change_attribute (self, element, origin.last->name, self->from);
  }
}
