#include "jobs/talend/subjobs.h"
#include "jobs/talend/unite.h"

static gboolean
joins_subjob (const MrTalendLink *link)
{
  return link->style == MR_LINK_MAIN || link->style == MR_LINK_MERGE || link->style == MR_LINK_ITERATE;
}

static gboolean
collects_turns (const MrTalendStep *step)
{
  return strcmp (step->kind, "tIterateToFlow") == 0;
}

/* The main input or the iterate link; NULL for the first step of a subjob, and for a tUnite. */
static MrTalendLink *
link_into (const MrTalendStep *step)
{
  for (guint i = 0; i < step->inputs->len; i++) {
    MrTalendLink *link = step->inputs->pdata[i];

    if (link->style == MR_LINK_MAIN || link->style == MR_LINK_ITERATE)
      return link;
  }
  return NULL;
}

/* Whether an iterate link leads to the step. One that ends in a tIterateToFlow counts only if `at_all`. A
 * file may hold a circle, so every walk is bounded. */
static gboolean
follows_turns (const MrTalendStep *step, gboolean at_all)
{
  for (guint hops = step->import->item->steps->len; hops; hops--) {
    const MrTalendLink *link = link_into (step);

    if (collects_turns (step))
      return at_all;
    if (!link || link->style == MR_LINK_ITERATE)
      return link != NULL;
    step = link->source;
  }
  return FALSE;
}

static gboolean
gathers (const MrTalendStep *step)
{
  for (guint i = 0; i < step->inputs->len; i++) {
    const MrTalendLink *link = step->inputs->pdata[i];

    if (link->style == MR_LINK_MERGE && follows_turns (link->source, TRUE))
      return TRUE;
  }
  return FALSE;
}

MrTalendStep *
mr_talend_top (MrTalendStep *step)
{
  for (guint hops = step->import->item->steps->len; hops && link_into (step); hops--)
    step = link_into (step)->source;
  return step;
}

static void
add_members (MrTalendStep *step, gboolean upstream_too, GPtrArray *members)
{
  if (g_ptr_array_find (members, step, NULL))
    return;
  g_ptr_array_add (members, step);
  for (guint i = 0; i < step->outputs->len; i++)
    if (joins_subjob (step->outputs->pdata[i]))
      add_members (((MrTalendLink *) step->outputs->pdata[i])->target, upstream_too, members);
  for (guint i = 0; i < step->inputs->len && upstream_too; i++)
    if (joins_subjob (step->inputs->pdata[i]))
      add_members (((MrTalendLink *) step->inputs->pdata[i])->source, TRUE, members);
}

GPtrArray *
mr_talend_members (MrTalendStep *step)
{
  GPtrArray *members = g_ptr_array_new ();

  add_members (step, TRUE, members);
  return members;
}

MrTalendStep *
mr_talend_head (MrTalendStep *step)
{
  MrTalendStep *head = mr_talend_top (step);
  g_autoptr (GPtrArray) later = g_ptr_array_new ();

  add_members (head, FALSE, later);
  for (guint i = 0; i < later->len; i++)
    if (gathers (later->pdata[i]))
      head = later->pdata[i];
  return head;
}

static gboolean
has_step (const MrNode *job, const char *id)
{
  for (guint i = 0; i < job->children->len; i++) {
    const MrNode *node = job->children->pdata[i];

    if (g_strcmp0 (mr_node_get (node, strcmp (node->name, "todo") == 0 ? "step" : "id"), id) == 0)
      return TRUE;
  }
  return FALSE;
}

/* A component that only routes rows may have become no step at all. */
const char *
mr_talend_last_id (MrTalendStep *step)
{
  for (guint hops = step->import->item->steps->len; hops; hops--) {
    const MrTalendLink *input = mr_talend_input (step);

    if (!input || has_step (step->import->job, step->id))
      break;
    step = input->source;
  }
  return step->id;
}

const char *
mr_talend_first_id (MrTalendStep *step)
{
  const char *row = mr_talend_printf (step, "%s_row", step->id);

  return collects_turns (step) && has_step (step->import->job, row) ? row : mr_talend_last_id (step);
}

MrNode *
mr_talend_add_trigger (MrTalendStep *step, const char *from, const char *on, const char *to)
{
  MrNode *node = mr_node_add (step->import->job, "trigger");

  node->line = step->element->line;
  mr_talend_set (node, "from", from, NULL);
  mr_talend_set (node, "on", on, NULL);
  mr_talend_set (node, "to", to, NULL);
  return node;
}

static gboolean
is_reloaded (const MrTalendLink *link)
{
  MR_EACH_CHILD (data, link->target->element, "nodeData")
    for (guint i = 0; i < data->children->len; i++) {
      const MrNode *table = data->children->pdata[i];

      if (strcmp (mr_talend_attribute (table, "name"), link->name) == 0
          && g_str_has_suffix (mr_talend_attribute (table, "lookupMode"), "RELOAD"))
        return TRUE;
    }
  return FALSE;
}

static gboolean
starts_triggers (const GPtrArray *steps)
{
  for (guint i = 0; i < steps->len; i++) {
    const GPtrArray *outputs = ((const MrTalendStep *) steps->pdata[i])->outputs;

    for (guint k = 0; k < outputs->len; k++) {
      const MrTalendLink *link = outputs->pdata[k];

      if (link->style != MR_LINK_LOOKUP && !joins_subjob (link))
        return TRUE;
    }
  }
  return FALSE;
}

static gboolean
is_staged (const MrTalendLink *link)
{
  if (link->style != MR_LINK_LOOKUP)
    return link->style == MR_LINK_MERGE && follows_turns (link->source, TRUE);

  g_autoptr (GPtrArray) feeders = mr_talend_members (link->source);
  if (g_ptr_array_find (feeders, link->target, NULL))
    return FALSE;
  return follows_turns (link->source, TRUE)
         || (!is_reloaded (link) && (follows_turns (link->target, FALSE) || starts_triggers (feeders)));
}

static const char *
stage_id (const MrTalendLink *link)
{
  return mr_talend_printf (link->target, "%s_%s", link->target->id, link->name);
}

void
mr_talend_prepare_link (MrTalendLink *link)
{
  mr_talend_monitor_link (link);
  mr_talend_fit_for_unite (link);
  if (!is_staged (link))
    return;

  MrTalendStep *target = link->target;
  gboolean is_lookup = link->style == MR_LINK_LOOKUP;
  MrNode *writer = mr_talend_add_helper (target, "store-output",
                                         mr_talend_printf (target, "%s_keep", link->name), link->from);
  MrNode *reader = mr_talend_add_helper (target, "store-input", link->name, NULL);

  mr_talend_set (writer, "store", stage_id (link), NULL);
  /* Of an iterated lookup, only the last turn counts. */
  mr_talend_set (writer, "append", is_lookup ? "false" : NULL, NULL);
  mr_talend_set (reader, "store", stage_id (link), NULL);
  mr_talend_set (reader, "clear", !is_lookup || is_reloaded (link) ? "true" : NULL, NULL);
  mr_talend_set (reader, "if-missing", follows_turns (link->source, TRUE) ? "empty" : NULL, NULL);
  for (guint i = 0; i < link->schema->count; i++)
    mr_talend_declare (target, reader, &link->schema->columns[i]);
  link->from = stage_id (link);
}

/* The store does not change during the turns, so one index of it serves them all. */
static void
span_turns (const MrTalendLink *link)
{
  if (!link->target->node || !follows_turns (link->target, FALSE))
    return;
  MR_EACH_CHILD (lookup, link->target->node, "lookup")
    if (strcmp (mr_talend_attribute (lookup, "from"), link->from) == 0)
      mr_talend_set ((MrNode *) lookup, "span-turns", "true", NULL);
}

/* Adds the step, those in its turns, and what those trigger. */
static void
add_turn_members (MrTalendStep *step, gboolean in_turn, GPtrArray *members)
{
  if (g_ptr_array_find (members, step, NULL))
    return;
  g_ptr_array_add (members, step);
  for (guint i = 0; i < step->outputs->len; i++) {
    const MrTalendLink *link = step->outputs->pdata[i];

    if (link->style != MR_LINK_MERGE && (in_turn || joins_subjob (link)))
      add_turn_members (link->target, in_turn || link->style == MR_LINK_ITERATE, members);
  }
}

static gboolean
removes_file (const MrNode *node)
{
  return node && (g_str_equal (node->name, "file-delete") || mr_talend_has (node, "move"));
}

static gboolean
makes_files (const MrTalendStep *step)
{
  return g_str_has_prefix (step->kind, "tFileOutput") || g_str_has_suffix (step->kind, "Get")
         || mr_talend_mentions ("tFileUnarchive tFileFetch tFileTouch tCreateTemporaryFile tSystem tXSLT "
                                "tChangeFileEncoding tRunJob",
                                step->kind);
}

/* Gathered rows are safe only once the subjob of `gatherer` has committed, so their files stay until then.
 * Scratch files cannot, as the next turn may want their names. Gives whether anything goes at once. */
static gboolean
postpone_removals (MrTalendStep *feeder, const char *gatherer)
{
  g_autoptr (GPtrArray) members = g_ptr_array_new ();
  const char *current = mr_talend_printf (feeder, "%s_CURRENT_", feeder->id);
  gboolean has_scratch = FALSE, goes_at_once = FALSE;

  add_turn_members (feeder, FALSE, members);
  for (guint i = 0; i < members->len; i++)
    has_scratch |= makes_files (members->pdata[i]);
  for (guint i = 0; i < members->len; i++) {
    const MrTalendStep *step = members->pdata[i];

    if (removes_file (step->node)
        && (!has_scratch || strstr (mr_talend_attribute (step->node, "file"), current)))
      mr_talend_set (step->node, "after-commit", gatherer, NULL);
    else
      goes_at_once |= removes_file (step->node) || g_str_has_suffix (step->kind, "Delete");
  }
  return goes_at_once;
}

/* Lookups come first. */
static int
compare_stages (gconstpointer a, gconstpointer b)
{
  const MrTalendLink *x = *(MrTalendLink *const *) a, *y = *(MrTalendLink *const *) b;

  return x->style != y->style ? (int) x->style - (int) y->style : x->merge_order - y->merge_order;
}

void
mr_talend_trigger_stages (MrTalendImport *import)
{
  g_autoptr (GPtrArray) links = g_ptr_array_copy (import->item->links, NULL, NULL);

  g_ptr_array_set_free_func (links, NULL);
  g_ptr_array_sort (links, compare_stages);
  for (guint i = 0; i < links->len; i++) {
    const MrTalendLink *link = links->pdata[i];

    if (!is_staged (link))
      continue;

    gboolean is_lookup = link->style == MR_LINK_LOOKUP;
    const char *reader = is_lookup && !is_reloaded (link) ? mr_talend_first_id (mr_talend_head (link->target))
                                                          : stage_id (link);
    MrTalendStep *feeder = is_lookup ? mr_talend_head (link->source) : mr_talend_top (link->source);
    MrNode *trigger = mr_talend_add_trigger (link->target, reader, "start", mr_talend_first_id (feeder));

    /* The rows of the turns before a failure would be lost with their files. */
    if (!is_lookup && postpone_removals (feeder, reader))
      mr_talend_set (trigger, "on-failure", "commit", NULL);
    if (is_lookup && !is_reloaded (link))
      span_turns (link);
  }
}
