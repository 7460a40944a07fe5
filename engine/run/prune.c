/* Makes the job that a preview runs. It is a job like any other, so the problems of the steps that it leaves
 * out do not matter, and those steps cannot run by accident. */
#include "engine/run/previewer.h"

typedef struct {
  const MrRun *whole;
  const MrAncestry *ancestry;
  MrNode *job;
  GHashTable *steps; /* of the whole job, by their nodes */
} Pruner;

static gboolean
is_kept (const Pruner *self, const MrStep *step)
{
  return g_hash_table_contains (self->ancestry->steps, step);
}

static void
unset (MrNode *node, const char *name)
{
  g_ptr_array_remove (node->attributes, (gpointer) mr_node_attribute (node, name));
}

static MrNode *
add_copy (const Pruner *self, const MrNode *node)
{
  MrNode *copy = mr_node_copy (node);

  g_ptr_array_add (self->job->children, copy);
  return copy;
}

/* A step that is kept and that triggers can name for the subjob; or NULL. */
static const MrStep *
find_member (const Pruner *self, MrSubjob *home)
{
  const MrStep *feeder = NULL;

  for (guint i = 0; i < self->whole->job->children->len; i++) {
    const MrStep *step = g_hash_table_lookup (self->steps, self->whole->job->children->pdata[i]);

    if (!step || !is_kept (self, step) || step->component == &mr_turn)
      continue;
    if (step->subjob == home)
      return step;
    if (!feeder && step->subjob && mr_subjob_home (step->subjob) == home)
      feeder = step;
  }
  return feeder;
}

static const char *
name_subjob (const Pruner *self, MrSubjob *subjob)
{
  const MrStep *member = find_member (self, mr_subjob_home (subjob));

  return member ? member->id : mr_subjob_source (mr_subjob_home (subjob))->id;
}

/* The way to the output is taken whatever its conditions say, and even if only a failure would lead there. */
static void
add_trigger (const Pruner *self, const MrTrigger *trigger)
{
  MrNode *node = add_copy (self, trigger->node);

  if (trigger->on != MR_ON_EACH && !is_kept (self, trigger->step))
    mr_node_set (node, "from", name_subjob (self, trigger->step->subjob));
  mr_node_set (node, "to", name_subjob (self, trigger->target));
  if (trigger->on == MR_ON_ERROR || trigger->on == MR_ON_SUBJOB_ERROR)
    mr_node_set (node, "on", "subjob-ok");
  if (g_hash_table_contains (self->ancestry->way, trigger)) {
    unset (node, "if");
    unset (node, "own-failures");
    unset (node, "on-failure");
  }
}

static void
add_triggers_of (const Pruner *self, const MrNode *node)
{
  GHashTableIter each;

  g_hash_table_iter_init (&each, self->ancestry->triggers);
  for (MrTrigger *trigger; g_hash_table_iter_next (&each, (gpointer *) &trigger, NULL);)
    if (trigger->node == node && (trigger->on != MR_ON_EACH || is_kept (self, trigger->step)))
      add_trigger (self, trigger);
}

/* A step that stands alone has no rows to spare, so its error is a failure as ever. */
static void
add_step (const Pruner *self, const MrStep *step)
{
  MrNode *node = add_copy (self, step->node);

  mr_node_set (node, "id", step->id);
  if (step->component && (step->common.from || step->component->frame)) {
    mr_node_set (node, "die-on-error", "false");
    mr_node_set (node, "max-rejects", "100%");
  }
}

/* It keeps the place of a subjob that only leads on, or says what columns a step would like of a source. */
static void
add_stand_in (const Pruner *self, const MrStep *step)
{
  gboolean leads_on = step->subjob && step == mr_subjob_source (step->subjob)
                      && g_hash_table_contains (self->ancestry->subjobs, step->subjob)
                      && !find_member (self, step->subjob);
  gboolean wants = step->component && step->component->wants && step->upstream && !step->upstream->upstream
                   && is_kept (self, step->upstream) && step->upstream->binding != MR_BROKEN;

  if (!leads_on && !wants)
    return;

  MrNode *node = mr_node_add (self->job, mr_preview_stand_in.name);
  mr_node_set (node, "id", step->id);
  if (wants)
    mr_node_set (node, "from", step->common.from);
}

static gboolean
is_for_kept_step (const Pruner *self, const MrNode *todo)
{
  const char *id = mr_node_get (todo, "step");

  return id && is_kept (self, g_hash_table_lookup (self->whole->steps_by_id, id));
}

static void
add_part (const Pruner *self, const MrNode *node)
{
  const MrStep *step = g_hash_table_lookup (self->steps, node);

  if (strcmp (node->name, "trigger") == 0)
    add_triggers_of (self, node);
  else if (step)
    (is_kept (self, step) ? add_step : add_stand_in) (self, step);
  else if (strcmp (node->name, "context") == 0 || strcmp (node->name, "routine") == 0
           || (strcmp (node->name, "todo") == 0 && is_for_kept_step (self, node)))
    add_copy (self, node);
}

MrNode *
mr_prune (const MrRun *whole, const MrAncestry *ancestry, const char *output)
{
  g_autoptr (GHashTable) steps = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) no_children = g_ptr_array_new ();
  MrNode bare = *whole->job;

  bare.children = no_children;

  Pruner self = { whole, ancestry, mr_node_copy (&bare), steps };
  unset (self.job, "on-failure");
  for (guint i = 0; i < whole->steps->len; i++)
    g_hash_table_insert (steps, (MrNode *) ((const MrStep *) whole->steps->pdata[i])->node,
                         whole->steps->pdata[i]);
  for (guint i = 0; i < whole->job->children->len; i++)
    add_part (&self, whole->job->children->pdata[i]);
  mr_node_set_literal (mr_node_add (self.job, mr_preview_tap.name), "from", output);
  return self.job;
}
