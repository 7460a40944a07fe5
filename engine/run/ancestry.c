/* Finds what must run for a step to have its rows.
 *
 * Links say that of rows. What a step takes from an earlier subjob has no link, so it is found by name: a
 * connection by its id, a store by its name, a key of globalMap by its spelling, and contexts by any use. */
#include "engine/run/fill.h"
#include "engine/run/previewer.h"

typedef struct {
  MrAncestry *found;
  MrRun *run;
  GHashTable *barred;
  GHashTable *places; /* from subjobs to their places in a run, from 1 */
  GHashTable *texts;  /* from nodes to all that they say */
  GPtrArray *queue;   /* the steps, in the order in which they were found */
} Search;

/* The order of a run */

static gboolean
is_handler (const MrTrigger *trigger)
{
  return trigger->on == MR_ON_ERROR || trigger->on == MR_ON_SUBJOB_ERROR;
}

static void number_chain (Search *self, MrSubjob *subjob);

static void
number_targets (Search *self, const MrSubjob *subjob, MrTriggerKind on)
{
  for (guint i = 0; i < subjob->triggers->len; i++) {
    const MrTrigger *trigger = subjob->triggers->pdata[i];

    if (trigger->on == (int) on)
      number_chain (self, trigger->target);
  }
}

static void
number_chain (Search *self, MrSubjob *subjob)
{
  if (g_hash_table_contains (self->places, subjob))
    return;
  number_targets (self, subjob, MR_ON_START);
  g_hash_table_insert (self->places, subjob, GUINT_TO_POINTER (g_hash_table_size (self->places) + 1));
  number_targets (self, subjob, MR_ON_EACH);
  number_targets (self, subjob, MR_ON_OK);
  number_targets (self, subjob, MR_ON_SUBJOB_OK);
}

/* Handlers and catchers come last, since no other subjob can count on them. */
static void
number_subjobs (Search *self)
{
  const GPtrArray *all = self->run->subjobs;

  for (int phase = MR_PHASE_BEFORE; phase <= MR_PHASE_AFTER; phase++)
    for (guint i = 0; i < all->len; i++) {
      MrSubjob *subjob = all->pdata[i];
      const MrComponent *component = mr_subjob_source (subjob)->component;

      if (!subjob->triggered && (component ? component->phase : MR_PHASE_MAIN) == phase)
        number_chain (self, subjob);
    }
  for (guint i = 0; i < all->len; i++)
    number_chain (self, all->pdata[i]);
}

static gboolean
runs_before (const Search *self, const MrStep *step, const MrStep *later)
{
  return step->subjob && later->subjob
         && GPOINTER_TO_UINT (g_hash_table_lookup (self->places, mr_subjob_home (step->subjob)))
                < GPOINTER_TO_UINT (g_hash_table_lookup (self->places, mr_subjob_home (later->subjob)));
}

/* Links */

static void keep (Search *self, MrStep *step, gboolean is_lookup);

static void
keep_subjob (Search *self, MrSubjob *subjob, gboolean is_on_way)
{
  MrAncestry *found = self->found;
  MrStep *source = mr_subjob_source (subjob);

  if (!g_hash_table_add (found->subjobs, subjob))
    return;
  for (guint i = 0; i < self->run->subjobs->len; i++) {
    const GPtrArray *triggers = ((const MrSubjob *) self->run->subjobs->pdata[i])->triggers;

    for (guint k = 0; k < triggers->len; k++) {
      MrTrigger *trigger = triggers->pdata[k];

      if (trigger->target != subjob || (is_handler (trigger) && !is_on_way))
        continue;
      g_hash_table_add (found->triggers, trigger);
      if (is_on_way)
        g_hash_table_add (found->way, trigger);
      keep_subjob (self, mr_subjob_home (trigger->step->subjob), is_on_way);
    }
  }
  if (source->component && source->component->phase != MR_PHASE_MAIN)
    keep (self, source, FALSE);
}

static void
keep (Search *self, MrStep *step, gboolean is_lookup)
{
  if (!step)
    return;

  gboolean is_new = g_hash_table_add (self->found->steps, step);
  if (is_new)
    g_ptr_array_add (self->queue, step);
  if (!(is_lookup && g_hash_table_add (self->found->lookups, step)) && !is_new)
    return;
  if (step->subjob)
    keep_subjob (self, mr_subjob_home (step->subjob), FALSE);
  keep (self, step->upstream, is_lookup);
  for (guint i = 0; i < step->inlets->len; i++) {
    const MrStep *inlet = step->inlets->pdata[i];

    keep (self, inlet->upstream, is_lookup || step->upstream);
  }
  for (guint i = 0; i < step->models->len; i++)
    keep (self, step->models->pdata[i], FALSE);
}

static gboolean
needs_barred (const Search *self, MrStep *step, GHashTable *seen)
{
  if (!step || !g_hash_table_add (seen, step))
    return FALSE;

  gboolean needs = g_hash_table_contains (self->barred, step) || needs_barred (self, step->upstream, seen);
  for (guint i = 0; i < step->inlets->len && !needs; i++)
    needs = needs_barred (self, step->inlets->pdata[i], seen);
  for (guint i = 0; i < step->models->len && !needs; i++)
    needs = needs_barred (self, step->models->pdata[i], seen);
  return needs;
}

/* Names */

static void
append_node (GString *text, const MrNode *node)
{
  for (guint i = 0; i < node->attributes->len; i++) {
    const MrAttribute *attribute = node->attributes->pdata[i];

    g_string_append_printf (text, "%s %s\n", attribute->name, attribute->value);
  }
  g_string_append (text, node->text ? node->text : "");
  for (guint i = 0; i < node->children->len; i++)
    append_node (text, node->children->pdata[i]);
}

static const char *
text_of (const Search *self, const MrNode *node)
{
  if (!g_hash_table_contains (self->texts, node)) {
    GString *text = g_string_new (NULL);

    append_node (text, node);
    g_hash_table_insert (self->texts, (MrNode *) node, g_string_free (text, FALSE));
  }
  return g_hash_table_lookup (self->texts, node);
}

/* The value of the parameter that names what the step shares. */
static const char *
shared_name (const MrStep *step)
{
  const char *param = step->component->shares, *written = mr_node_get (step->node, param);

  return written ? written : mr_params_find (step->component->params, param, FALSE)->fallback;
}

static gboolean
fills_for (const MrStep *giver, const MrStep *taker)
{
  return taker->component && taker->component->shares && taker->component->frame && !giver->component->frame
         && g_strcmp0 (giver->component->shares, taker->component->shares) == 0
         && (strcmp (shared_name (giver), shared_name (taker)) == 0 || strstr (shared_name (giver), "${")
             || strstr (shared_name (taker), "${"));
}

typedef struct {
  const MrNode *node;
  const char *id;
} Naming;

static gboolean
names_another (const MrParam *param, gsize offset, gboolean early, gpointer data)
{
  const Naming *naming = data;

  return param->holds != MR_HOLDS_STEP
         || g_strcmp0 (mr_node_get (naming->node, param->name), naming->id) != 0;
}

static gboolean
opens_for (const MrStep *giver, const MrStep *taker)
{
  return giver->component->act && taker->component && taker->component->params
         && !mr_params_visit (taker->component->params, names_another, &(Naming){ taker->node, giver->id });
}

static gboolean
starts_with_name (const char *key, const char *name, char joiner)
{
  return name && g_str_has_prefix (key, name) && key[strlen (name)] == joiner;
}

static gboolean
puts_key (const Search *self, const MrStep *giver, const char *key)
{
  const char *text = text_of (self, giver->node);
  gboolean publishes = giver->changes_state && !giver->component->act;

  return starts_with_name (key, giver->id, '_') || (publishes && starts_with_name (key, giver->row_name, '.'))
         || ((publishes || strstr (text, "globalMap.put")) && strstr (text, key));
}

static gboolean
sets_for (const Search *self, const MrStep *giver, const char *text)
{
  if ((strstr (text, "context") || strstr (text, "${"))
      && (giver->component->loads_contexts || mr_node_assigns_context (giver->node)))
    return TRUE;
  for (const char *at = text; (at = strstr (at, "globalMap")) && (at = strchr (at, '"'));) {
    g_autofree char *key = g_strndup (at + 1, strcspn (at + 1, "\""));

    if (*key && puts_key (self, giver, key))
      return TRUE;
  }
  return FALSE;
}

static void
keep_setter (Search *self, MrStep *giver)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  if (!needs_barred (self, giver, seen))
    keep (self, giver, TRUE);
}

/* Whether the giver bears on a condition that is still to be tested. */
static gboolean
sets_for_condition (const Search *self, const MrStep *giver)
{
  GHashTableIter each;

  g_hash_table_iter_init (&each, self->found->triggers);
  for (MrTrigger *trigger; g_hash_table_iter_next (&each, (gpointer *) &trigger, NULL);)
    if (trigger->source && !g_hash_table_contains (self->found->way, trigger)
        && sets_for (self, giver, trigger->source))
      return TRUE;
  return FALSE;
}

static void
keep_givers (Search *self, gboolean with_setters)
{
  for (guint next = 0; next < self->queue->len; next++) {
    const MrStep *taker = self->queue->pdata[next];

    for (guint i = 0; i < self->run->steps->len; i++) {
      MrStep *giver = self->run->steps->pdata[i];

      if (!giver->component || giver->component == &mr_turn || !runs_before (self, giver, taker))
        continue;
      if (fills_for (giver, taker) || opens_for (giver, taker))
        keep (self, giver, g_hash_table_contains (self->found->lookups, taker));
      else if (with_setters && !g_hash_table_contains (self->found->steps, giver)
               && (sets_for (self, giver, text_of (self, taker->node)) || sets_for_condition (self, giver)))
        keep_setter (self, giver);
    }
  }
}

static void
list_effects (const Search *self, const MrStep *target)
{
  for (guint i = 0; i < self->run->steps->len; i++) {
    MrStep *step = self->run->steps->pdata[i];

    if (step->component && step->component->outside_effects && !step->component->is_contained
        && runs_before (self, step, target))
      g_ptr_array_add (self->found->effects, step->id);
  }
}

MrAncestry *
mr_ancestry_new (MrStep *target, GHashTable *barred)
{
  MrAncestry *found = g_new (MrAncestry, 1);
  g_autoptr (GHashTable) places = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) texts = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GPtrArray) queue = g_ptr_array_new ();
  Search self = { found, target->run, barred, places, texts, queue };

  *found = (MrAncestry){ g_hash_table_new (NULL, NULL),
                         g_hash_table_new (NULL, NULL),
                         g_hash_table_new (NULL, NULL),
                         g_hash_table_new (NULL, NULL),
                         g_hash_table_new (NULL, NULL),
                         g_hash_table_new (NULL, NULL),
                         g_ptr_array_new () };
  number_subjobs (&self);
  if (target->subjob)
    keep_subjob (&self, mr_subjob_home (target->subjob), TRUE);
  keep (&self, target, FALSE);
  keep_givers (&self, FALSE);
  for (guint i = 0; i < queue->len; i++)
    g_hash_table_add (found->vital, queue->pdata[i]);
  keep_givers (&self, TRUE);
  list_effects (&self, target);
  return found;
}

void
mr_ancestry_free (MrAncestry *ancestry)
{
  g_hash_table_unref (ancestry->steps);
  g_hash_table_unref (ancestry->vital);
  g_hash_table_unref (ancestry->lookups);
  g_hash_table_unref (ancestry->subjobs);
  g_hash_table_unref (ancestry->triggers);
  g_hash_table_unref (ancestry->way);
  g_ptr_array_unref (ancestry->effects);
  g_free (ancestry);
}
