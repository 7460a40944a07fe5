/* Renames a column. Which steps pass it on is not worked out here, but seen: the uses that are known so far
 * are changed, the job is bound again, and each output that now has the new name has the column. That repeats
 * until it reaches no further. */
#include "engine/run/rename/renaming.h"

typedef struct {
  MrRenaming *renaming;
  const MrSurvey *survey;
  const char *from, *to;
  GArray *written;
  GHashTable *fields;        /* of the job as it was: those that are the column, at any step */
  GHashTable *copies;        /* by element: the use by which it copies a column named `from` */
  const MrNode *variable_of; /* the map, if it is a variable that is renamed */
} Column;

/* At any depth. */
static const MrField *
find_field (const MrSchema *schema, const char *name)
{
  const int column = schema ? mr_schema_find (schema, name) : -1;
  const MrField *found = column < 0 ? NULL : schema->fields[column];

  for (guint i = 0; schema && i < schema->count && !found; i++)
    found = find_field (schema->fields[i]->members, name);
  return found;
}

static gboolean
carries (const Column *self, const MrSchema *schema)
{
  return g_hash_table_contains (self->fields, find_field (schema, self->from));
}

static gboolean
is_variable (const MrNode *element)
{
  return strcmp (element->name, "variable") == 0;
}

/* The schemas of the outputs that get the column which an element makes. */
static GPtrArray *
schemas_of (const Column *self, const MrNode *element)
{
  const MrStep *step = mr_survey_step (self->survey, element);
  const MrNode *parent = mr_survey_parent (self->survey, element, NULL);
  const char *port = strcmp (parent->name, "output") != 0 ? NULL
                     : mr_node_get (parent, "name")       ? mr_node_get (parent, "name")
                                                          : mr_node_get (parent, "into");
  GPtrArray *schemas = g_ptr_array_new ();

  if (step && step->binding == MR_BOUND && !is_variable (element))
    for (guint i = 0; i < mr_step_reject_port (step); i++)
      if (!port || mr_name_equal (mr_step_outlet (step, i)->name, port))
        g_ptr_array_add (schemas, mr_step_outlet (step, i)->schema);
  return schemas;
}

static const MrField *
made_by (const Column *self, const MrNode *element, const char *name)
{
  g_autoptr (GPtrArray) schemas = schemas_of (self, element);
  const MrField *field = NULL;

  for (guint i = 0; i < schemas->len && !field; i++)
    field = find_field (schemas->pdata[i], name);
  return field;
}

static void
add_field (Column *self, const MrField *field)
{
  if (field)
    g_hash_table_add (self->fields, (gpointer) field);
}

static void
add_made (Column *self, const MrNode *element)
{
  g_autoptr (GPtrArray) schemas = schemas_of (self, element);

  for (guint i = 0; i < schemas->len; i++)
    add_field (self, find_field (schemas->pdata[i], self->from));
}

/* Whether the parameter is about an input that has the column. One of a lookup is about that lookup's. */
static gboolean
reads_column (const Column *self, const MrNode *element)
{
  const MrStep *step = mr_survey_step (self->survey, element);
  const MrNode *parent = mr_survey_parent (self->survey, element, NULL);
  gboolean reads = step && carries (self, step->input);

  for (guint i = 0; step && i < step->inlets->len; i++) {
    const MrStep *inlet = step->inlets->pdata[i];

    if (inlet->node == step->node)
      reads |= carries (self, inlet->input);
    else if (mr_survey_element (self->survey, inlet->node) == parent)
      return carries (self, inlet->input);
  }
  return reads;
}

/* Whether the element's name is that of a column of the input, which it does something to. */
static gboolean
follows_input (const Column *self, const MrNode *element)
{
  const MrNode *parent = mr_survey_parent (self->survey, element, NULL);
  const MrParam *param = mr_params_find (mr_survey_table (self->survey, parent), element->name, TRUE);

  return param && param->holds == MR_HOLDS_COLUMN;
}

/* Whether the bare new name would mean something else, or more, in the place of a use of the column. */
static gboolean
meets_namesake (const Column *self, const MrUse *use)
{
  gboolean meets = mr_env_context (mr_survey_run (self->survey)->env, self->to) && !use->is_implied
                   && (use->param->kind == MR_PARAM_SCRIPT || !mr_param_is_code (use->param));

  for (guint i = 0; i < use->visible->len; i++)
    meets |= find_field (use->visible->pdata[i], self->to) != NULL;
  return meets || mr_has_name (mr_use_written (use).text, self->to);
}

/* Whether the column would come between a bare name and what that means now. */
static gboolean
is_captured (const Column *self, const MrUse *use)
{
  gboolean is = mr_survey_top (self->survey, use->element) == self->variable_of;

  for (guint i = 0; i < use->visible->len; i++)
    is |= carries (self, use->visible->pdata[i]);
  return is;
}

static void
change_copy (Column *self, const MrUse *use, const char *name, gboolean qualifies)
{
  const MrParam *origin = mr_origin_param (self->renaming, use->element);
  const gboolean follows =
      name == self->to && use->param->holds == MR_HOLDS_NEW_COLUMN && !made_by (self, use->element, name);
  g_autofree char *code = mr_spell_column (use->row, name, qualifies);

  if (follows)
    add_made (self, use->element);
  if (origin)
    mr_change_attribute (self->renaming, use->element, origin->name, follows && !qualifies ? NULL : code);
}

static void
change_use (Column *self, const MrUse *use, const char *name, gboolean qualifies)
{
  if (use->is_implied)
    change_copy (self, use, name, qualifies);
  else if (use->owner.size < use->whole.size)
    mr_change_use (self->renaming, use, name, qualifies);
}

static void
change_code (Column *self)
{
  const GArray *uses = mr_survey_uses (self->survey);

  for (guint i = 0; i < uses->len; i++) {
    const MrUse *use = &g_array_index (uses, MrUse, i);

    if (use->kind != MR_MENTION_COLUMN)
      continue;
    if (use->is_implied && mr_name_equal (use->name, self->from))
      g_hash_table_insert (self->copies, (gpointer) use->element, (gpointer) use);
    if (g_hash_table_contains (self->fields, use->field) && mr_name_equal (use->name, self->from))
      change_use (self, use, self->to, meets_namesake (self, use));
    else if (!use->owner.size && mr_name_equal (use->name, self->to) && is_captured (self, use))
      change_use (self, use, use->name, TRUE);
  }
}

static gboolean
has_only_words (const char *text, const char *const *words)
{
  g_auto (GStrv) all = g_strsplit (text, " ", -1);
  int choice;

  for (char **word = all; *word; word++)
    if (**word && g_ascii_strcasecmp (*word, "asc") != 0
        && !(words && mr_choose (words, *word, &choice, NULL)))
      return FALSE;
  return TRUE;
}

/* An item may go on, as in "total desc", "HOME.CITY" or "city:last_city". */
static void
change_items (Column *self, MrWritten written, const char *separators)
{
  const gsize size = strlen (self->from);

  for (const char *at = written.text; *(at += strspn (at, " \t\n,"));) {
    g_autofree char *item = g_strndup (at, strcspn (at, separators)), *name = g_strndup (at, size);

    if (strlen (item) >= size && mr_name_equal (name, self->from)
        && (strchr (".:", item[size])
            || (item[size] == ' ' && has_only_words (item + size, written.param->choices))))
      mr_change_stretch (self->renaming, written, (MrStretch){ at - written.text, size }, self->to);
    at += strlen (item);
  }
}

static void
change_marks (Column *self, MrWritten written)
{
  for (const char *at = strchr (written.text, '{'); at; at = strchr (at + 1, '{')) {
    g_autofree char *name = g_strndup (at + 1, strcspn (at + 1, "}"));

    if ((at == written.text || at[-1] != '$') && mr_name_equal (name, self->from))
      mr_change_stretch (self->renaming, written, (MrStretch){ at + 1 - written.text, strlen (name) },
                         self->to);
  }
}

static void
change_declaration (Column *self, MrWritten written)
{
  const MrNode *element = written.element;

  if (follows_input (self, element) && reads_column (self, element))
    add_made (self, element);
  else if ((element != self->renaming->element
            || strcmp (written.param->name, self->renaming->attribute) != 0)
           && !g_hash_table_contains (self->fields, made_by (self, element, self->from)))
    return;
  mr_change_attribute (self->renaming, element, written.param->name, self->to);
  if (strcmp (written.param->name, "name") == 0)
    mr_keep_origin (self->renaming, element, g_hash_table_lookup (self->copies, element));
}

/* A parameter that is left out may name the column through its element's name, as `of` does for a table. */
static void
change_outer_name (Column *self, const MrNode *element)
{
  const MrParam *origin = mr_origin_param (self->renaming, element);

  if (origin && origin->holds == MR_HOLDS_COLUMN && !mr_node_get (element, origin->name)
      && reads_column (self, element))
    mr_change_attribute (self->renaming, element, origin->name, self->to);
}

static gboolean
is_store (const Column *self, guint number)
{
  return strcmp (g_array_index (self->written, MrWritten, number).param->name, "store") == 0;
}

/* Whether the element's step reads a store that another step of the job puts the column in. */
static gboolean
reads_stored (const Column *self, const MrNode *element)
{
  const MrNode *reader = mr_survey_parent (self->survey, element, NULL);
  const char *store = NULL;
  gboolean reads = FALSE;

  for (guint i = 0; i < self->written->len && strcmp (reader->name, "store-input") == 0; i++)
    if (is_store (self, i) && g_array_index (self->written, MrWritten, i).element == reader)
      store = g_array_index (self->written, MrWritten, i).text;
  for (guint i = 0; i < self->written->len && store; i++) {
    const MrWritten other = g_array_index (self->written, MrWritten, i);

    reads |= is_store (self, i) && strcmp (other.text, store) == 0 && reads_column (self, other.element);
  }
  return reads;
}

static void
change_param (Column *self, MrWritten written)
{
  const MrParamContent holds =
      written.param->kind == MR_PARAM_COLUMN ? MR_HOLDS_COLUMN : written.param->holds;
  const gboolean names_origin = written.param->defaults_to_name
                                || (holds == MR_HOLDS_NEW_COLUMN && !mr_node_get (written.element, "of"));

  if (names_origin && mr_name_equal (written.text, self->from) && reads_stored (self, written.element))
    mr_change_attribute (self->renaming, written.element, "of", self->to);
  else if (holds == MR_HOLDS_NEW_COLUMN && mr_name_equal (written.text, self->from))
    change_declaration (self, written);
  else if ((holds == MR_HOLDS_COLUMN || holds == MR_HOLDS_COLUMNS) && reads_column (self, written.element))
    change_items (self, written, holds == MR_HOLDS_COLUMNS ? "," : "");
  else if (holds == MR_HOLDS_COLUMN_MARKS && reads_column (self, written.element))
    change_marks (self, written);
  else if (strcmp (written.param->name, "name") == 0 && mr_name_equal (written.text, self->from))
    change_outer_name (self, written.element);
}

static void
change_all (Column *self)
{
  guint known;

  do {
    known = g_hash_table_size (self->fields);
    mr_changes_end (self->renaming);
    mr_changes_begin (self->renaming);
    mr_change_attribute (self->renaming, self->renaming->element, self->renaming->attribute, self->to);
    change_code (self);
    for (guint i = 0; i < self->written->len; i++)
      change_param (self, g_array_index (self->written, MrWritten, i));
  } while (g_hash_table_size (self->fields) > known);
}

/* Adds the fields of the outputs that the changes so far give the new name. */
static void
follow (Column *self)
{
  const MrNode *job = mr_survey_job (self->survey);
  g_autoptr (GArray) edits = mr_changes_edits (self->renaming);
  g_autoptr (MrSurvey) trial = mr_survey_another (self->survey, job, edits, NULL);

  for (guint i = 0; i < job->children->len; i++) {
    const MrStep *was = mr_survey_step (self->survey, job->children->pdata[i]),
                 *is = mr_survey_step (trial, job->children->pdata[i]);

    if (!was || !is || was->binding != MR_BOUND || is->binding != MR_BOUND)
      continue;
    for (guint port = 0; port < was->outlets->len; port++) {
      const MrOutlet *before = mr_step_outlet (was, port);
      const int twin = mr_step_find_outlet (is, before->name);
      const MrField *namesake = find_field (before->schema, self->to),
                    *now = twin < 0 ? NULL : find_field (mr_step_outlet (is, twin)->schema, self->to);

      if (now && (!namesake || strcmp (namesake->name, now->name) != 0))
        add_field (self, find_field (before->schema, self->from));
    }
  }
}

/* Refuses a name that an output has already, and remarks on the steps at the job's edges. */
static gboolean
review_step (const Column *self, const MrStep *step, GError **error)
{
  const MrNode *element = mr_survey_element (self->survey, step->node);
  MrRenamed *result = self->renaming->result;

  if (!element || step->binding != MR_BOUND)
    return TRUE;
  for (guint port = 0; port < mr_step_reject_port (step); port++) {
    const MrSchema *schema = mr_step_outlet (step, port)->schema;

    if (carries (self, schema) && mr_schema_find (schema, self->to) >= 0
        && !mr_name_equal (self->from, self->to))
      return mr_fail (error, MR_ERROR_INVALID, "%s has a column %s already.", step->id, self->to);
    if (port == 0 && carries (self, schema) && mr_step_is_reader (step)
        && step != mr_survey_step (self->survey, self->renaming->element))
      mr_renaming_remark (self->renaming, result->notes, element,
                          "it takes its columns from another step, so its input must now have %s", self->to);
  }
  if (step->component->outside_effects && !step->component->outputs && carries (self, step->input))
    mr_renaming_remark (self->renaming, result->notes, element, "it now gets the column as %s", self->to);
  return TRUE;
}

/* A column may be put into globalMap under a key that ends in its name. */
static void
doubt_keys (const Column *self)
{
  const GArray *uses = mr_survey_uses (self->survey);
  g_autofree char *end = g_strconcat (".", self->from, NULL);

  for (guint i = 0; i < uses->len; i++) {
    const MrUse *use = &g_array_index (uses, MrUse, i);

    if (use->kind == MR_MENTION_KEY && g_str_has_suffix (use->name, end))
      mr_renaming_remark (self->renaming, self->renaming->result->missed, use->element,
                          "the key \"%s\" of globalMap may stand for the column", use->name);
  }
}

static void
add_variable (Column *self)
{
  const GArray *uses = mr_survey_uses (self->survey);

  self->variable_of = mr_survey_top (self->survey, self->renaming->element);
  for (guint i = 0; i < uses->len; i++) {
    const MrUse *use = &g_array_index (uses, MrUse, i);

    if (g_strcmp0 (use->row, "Var") == 0 && mr_name_equal (use->field->name, self->from)
        && mr_survey_top (self->survey, use->element) == self->variable_of)
      add_field (self, use->field);
  }
}

static gboolean
is_named_in_own_code (const Column *self, const MrNode *element)
{
  const GArray *uses = mr_survey_uses (self->survey);
  const MrField *made = made_by (self, element, self->from);

  for (guint i = 0; i < uses->len && made; i++)
    if (g_array_index (uses, MrUse, i).field == made
        && mr_survey_top (self->survey, g_array_index (uses, MrUse, i).element)
               == mr_survey_top (self->survey, element))
      return TRUE;
  return FALSE;
}

static gboolean
rename_column (Column *self, GError **error)
{
  const MrNode *element = self->renaming->element;
  const MrStep *step = mr_survey_step (self->survey, element);
  const GPtrArray *steps = mr_survey_run (self->survey)->steps;

  /* Such an element can be pointed at another column, but its own is not its to rename. */
  if (step && follows_input (self, element) && find_field (step->input, self->from)
      && !is_named_in_own_code (self, element))
    return find_field (step->input, self->to)
           || mr_fail (error, MR_ERROR_INVALID,
                       "%s comes from the input of %s. Rename it in the step that makes it.", self->from,
                       step->id);
  if (is_variable (element))
    add_variable (self);
  add_made (self, element);
  for (guint known = G_MAXUINT; known != g_hash_table_size (self->fields);) {
    change_all (self);
    known = g_hash_table_size (self->fields);
    follow (self);
  }
  doubt_keys (self);
  for (guint i = 0; i < steps->len; i++)
    if (!review_step (self, steps->pdata[i], error))
      return FALSE;
  return TRUE;
}

gboolean
mr_rename_column (MrRenaming *renaming, GError **error)
{
  g_autoptr (GArray) written = mr_renaming_list (renaming);
  g_autoptr (GHashTable) fields = g_hash_table_new (NULL, NULL), copies = g_hash_table_new (NULL, NULL);

  return rename_column (&(Column){ renaming, renaming->survey, renaming->from, renaming->to, written, fields,
                                   .copies = copies },
                        error);
}
