/* Renames what is known by one name throughout: a step, a row, an output or a context variable. */
#include "engine/run/rename/renaming.h"

static gboolean
names_step (const MrParam *param)
{
  return param->kind == MR_PARAM_INLET || param->kind == MR_PARAM_SCHEMA || param->holds == MR_HOLDS_STEP
         || param == mr_params_find (mr_step_params_table, "from", FALSE);
}

/* Whether the text is STEP or STEP.OUTPUT for that step. */
static gboolean
refers_to (MrWritten written, const char *id)
{
  return names_step (written.param) && g_str_has_prefix (written.text, id)
         && strchr (".", written.text[strlen (id)]);
}

static gboolean
has_row (const MrStep *step, const char *name)
{
  return step->row_name && mr_name_equal (step->row_name, name);
}

static const MrStep *
find_holder_upstream (const MrStep *step, const char *name)
{
  for (guint i = 0; i < step->inlets->len; i++)
    if (has_row (step->inlets->pdata[i], name))
      return step->inlets->pdata[i];
  for (const MrStep *each = step; each; each = each->upstream)
    if (has_row (each, name))
      return each;
  return NULL;
}

/* The step or inlet whose incoming row a step's code knows by that name, in the order of visible.c. */
static const MrStep *
find_holder (const MrStep *step, const char *name)
{
  const GPtrArray *models = step->flow ? mr_flow_source (step->flow)->models : NULL;
  const MrStep *holder = find_holder_upstream (step, name);

  for (guint i = models ? models->len : 0; i-- > 0 && !holder;)
    if (((const MrStep *) models->pdata[i])->component == &mr_turn)
      holder = find_holder_upstream (models->pdata[i], name);
  return holder;
}

/* The element that says where the use's row comes from, or NULL. */
static const MrNode *
row_element (const MrRenaming *self, const MrUse *use)
{
  const MrStep *step = mr_survey_step (self->survey, use->element);
  const char *from = step ? NULL : mr_node_get (use->element, "from");

  if (from)
    step = g_hash_table_lookup (mr_survey_run (self->survey)->steps_by_id, from);

  const MrStep *holder = step ? find_holder (step, use->row) : NULL;
  return holder ? mr_survey_element (self->survey, holder->node) : NULL;
}

static gboolean
spells_row (const MrRenaming *self, const MrUse *use)
{
  g_autofree char *owner = g_strndup (mr_use_written (use).text + use->owner.start, use->owner.size);

  return use->kind == MR_MENTION_COLUMN && mr_name_equal (owner, self->from);
}

static void
change_owner (MrRenaming *self, const MrUse *use)
{
  g_autofree char *word = g_strdelimit (g_strdup (self->to), "-", '_');

  mr_change_stretch (self, mr_use_written (use), use->owner, word);
}

void
mr_rename_row (MrRenaming *self)
{
  const GArray *uses = mr_survey_uses (self->survey);

  for (guint i = 0; i < uses->len; i++) {
    const MrUse *use = &g_array_index (uses, MrUse, i);

    if (spells_row (self, use) && row_element (self, use) == self->element)
      change_owner (self, use);
  }
}

/* What a step publishes follows its id in capitals, unless a longer id or the job's own code has that key. */
static gboolean
is_key_of_step (const MrRenaming *self, const char *key)
{
  const gsize size = strlen (self->from);

  if (!g_str_has_prefix (key, self->from) || key[size] != '_' || g_ascii_islower (key[size + 1]))
    return FALSE;
  for (const char *end = strchr (key + size + 1, '_'); end; end = strchr (end + 1, '_')) {
    g_autofree char *id = g_strndup (key, end - key);

    if (g_hash_table_contains (mr_survey_run (self->survey)->steps_by_id, id))
      return FALSE;
  }
  return TRUE;
}

static void
move_places (MrRenaming *self, const MrNode *layout)
{
  for (guint i = 0; i < layout->children->len; i++)
    if (g_strcmp0 (mr_node_get (layout->children->pdata[i], "step"), self->from) == 0)
      mr_change_attribute (self, layout->children->pdata[i], "step", self->to);
}

void
mr_rename_step (MrRenaming *self)
{
  const GArray *uses = mr_survey_uses (self->survey);
  const GPtrArray *children = mr_survey_job (self->survey)->children;
  g_autoptr (GArray) all = mr_renaming_list (self);

  for (guint i = 0; i < all->len; i++)
    if (refers_to (g_array_index (all, MrWritten, i), self->from))
      mr_change_stretch (self, g_array_index (all, MrWritten, i), (MrStretch){ 0, strlen (self->from) },
                         self->to);
  for (guint i = 0; i < children->len; i++)
    if (strcmp (((const MrNode *) children->pdata[i])->name, "layout") == 0)
      move_places (self, children->pdata[i]);
  for (guint i = 0; i < uses->len; i++) {
    const MrUse *use = &g_array_index (uses, MrUse, i);
    const MrNode *row = spells_row (self, use) ? row_element (self, use) : NULL;

    if (row && !mr_node_get (row, "as"))
      change_owner (self, use);
    else if (use->kind == MR_MENTION_KEY && is_key_of_step (self, use->name))
      mr_change_stretch (self, mr_use_written (use), (MrStretch){ use->word.start, strlen (self->from) },
                         self->to);
  }
}

/* In NB_GOOD=out+other, NB_BAD=rejected. */
static void
change_terms (MrRenaming *self, MrWritten counters)
{
  for (const char *at = counters.text; *(at += strspn (at, " =+,"));) {
    const gsize size = strcspn (at, " =+,");
    g_autofree char *term = g_strndup (at, size);

    if (mr_name_equal (term, self->from) && at[size + strspn (at + size, " ")] != '=')
      mr_change_stretch (self, counters, (MrStretch){ at - counters.text, size }, self->to);
    at += size;
  }
}

void
mr_rename_output (MrRenaming *self)
{
  const MrStep *step = mr_survey_step (self->survey, self->element);
  const gsize start = strlen (step->id) + 1;
  g_autoptr (GArray) all = mr_renaming_list (self);

  for (guint i = 0; i < all->len; i++) {
    const MrWritten written = g_array_index (all, MrWritten, i);
    const gboolean is_own = mr_survey_step (self->survey, written.element) == step;

    if (refers_to (written, step->id) && written.text[start - 1]
        && mr_name_equal (written.text + start, self->from))
      mr_change_stretch (self, written, (MrStretch){ start, strlen (self->from) }, self->to);
    else if (is_own && strcmp (written.param->name, "into") == 0 && mr_name_equal (written.text, self->from))
      mr_change_attribute (self, written.element, "into", self->to);
    else if (is_own && strcmp (written.param->name, "counters") == 0)
      change_terms (self, written);
  }
}

void
mr_rename_context (MrRenaming *self)
{
  const GArray *uses = mr_survey_uses (self->survey);
  const GPtrArray *steps = mr_survey_run (self->survey)->steps;

  for (guint i = 0; i < uses->len; i++) {
    const MrUse *use = &g_array_index (uses, MrUse, i);
    const gboolean is_template = use->param->kind == MR_PARAM_SCRIPT || !mr_param_is_code (use->param);

    /* Within `${...}` a context variable hides a column. */
    if (use->kind == MR_MENTION_CONTEXT && mr_name_equal (use->name, self->from))
      mr_change_use (self, use, self->to, FALSE);
    else if (use->kind == MR_MENTION_COLUMN && is_template && !use->is_implied && !use->owner.size
             && mr_name_equal (use->name, self->to))
      mr_change_use (self, use, use->name, TRUE);
  }
  for (guint i = 0; i < steps->len; i++) {
    const MrStep *step = steps->pdata[i];

    if (step->component && step->component->loads_contexts)
      mr_renaming_remark (self, self->result->missed, mr_survey_element (self->survey, step->node),
                          "its rows may set the variable by its old name, %s", self->from);
  }
}
