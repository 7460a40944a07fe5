/* The components that keep rows in memory, for a later subjob or for the calling job. */
#include "jobs/talend/mapping.h"

/* The tHashOutput that a chain of links leads to, or the step itself if it has none. NULL is a problem. */
static MrTalendStep *
find_origin (MrTalendStep *step)
{
  MrTalendStep *origin = step;

  for (guint hops = step->import->item->steps->len; origin && hops; hops--) {
    if (!mr_talend_flag (origin, "LINK_WITH", FALSE))
      return origin;
    origin = mr_talend_find_step (step->import->item, mr_talend_get (origin, "LIST", ""));
  }
  mr_talend_problem (step, "it is linked with \"%s\", which leads to no active tHashOutput",
                     mr_talend_get (step, "LIST", ""));
  return NULL;
}

/* A reader that gives no rows to anything, and a writer that gets none, do nothing. */
static gboolean
is_idle (MrTalendStep *step, const MrTalendLink *link)
{
  if (!link)
    mr_talend_add (step, "branch");
  return !link;
}

static void
translate_hash_output (MrTalendStep *step)
{
  MrTalendStep *origin = find_origin (step);
  gboolean replaces = !mr_talend_flag (step, "APPEND", TRUE) && origin == step;

  if (!origin || is_idle (step, mr_talend_input (step)))
    return;

  MrNode *node = mr_talend_add (step, "store-output");
  mr_talend_set (node, "store", origin->id, NULL);
  mr_talend_set (node, "append", replaces ? "false" : NULL, NULL);
  mr_talend_pass_on (step);
}

static void
declare_by_position (MrTalendStep *step, MrNode *node)
{
  const MrTalendSchema *schema = mr_talend_schema (step);

  mr_talend_set (node, "match", "position", NULL);
  for (guint i = 0; i < schema->count; i++)
    mr_talend_declare (step, node, &schema->columns[i]);
}

/* The reader's names for the key columns of a hash that keeps only the first row of each key; or NULL. */
static const char *
list_keys (MrTalendStep *step, MrTalendStep *origin)
{
  const MrTalendSchema *own = mr_talend_schema (step);
  const MrTalendLink *written = mr_talend_input (origin);
  const char *keys = NULL;

  if (!written || strcmp (mr_talend_get (origin, "KEYS_MANAGEMENT", ""), "KEEP_FIRST") != 0)
    return NULL;
  for (guint i = 0; i < written->schema->count; i++)
    if (written->schema->columns[i].key && i < own->count)
      mr_talend_append (step, &keys, ", ", own->columns[i].name);
    else if (written->schema->columns[i].key)
      mr_talend_problem (step, "it lacks the key column %s of %s", written->schema->columns[i].name,
                         origin->id);
  return keys;
}

static void
translate_hash_input (MrTalendStep *step)
{
  MrTalendStep *origin = find_origin (step);
  gboolean clears = mr_talend_flag (step, "RELEASE_CACHE", FALSE);

  if (!origin || is_idle (step, mr_talend_output (step, "FLOW")))
    return;

  MrNode *node = mr_talend_add (step, "store-input");
  const char *keys = list_keys (step, origin);
  mr_talend_set (node, "store", origin->id, NULL);
  mr_talend_set (node, "clear", clears ? "true" : NULL, NULL);
  mr_talend_set (node, "if-missing", mr_talend_input (origin) ? NULL : "empty", NULL);
  declare_by_position (step, node);
  if (keys) {
    MrNode *unique = mr_talend_add_helper (step, "unique", "first", step->id);

    mr_talend_set (unique, "by", keys, NULL);
    mr_talend_route (step, "FLOW", mr_node_get (unique, "id"));
  }
}

static void
translate_buffer_output (MrTalendStep *step)
{
  const MrTalendSchema *schema = mr_talend_schema (step);

  if (is_idle (step, mr_talend_input (step)))
    return;

  MrNode *node = mr_talend_add_writer (step, "store-output");
  for (guint i = 0; i < schema->count; i++)
    if (mr_talend_is (&schema->columns[i], "Date"))
      mr_talend_set (node, "as-text", "true", NULL);
}

static void
translate_buffer_input (MrTalendStep *step)
{
  if (is_idle (step, mr_talend_output (step, "FLOW")))
    return;

  MrNode *node = mr_talend_add (step, "store-input");
  mr_talend_set (node, "if-missing", "empty", NULL);
  declare_by_position (step, node);
}

const MrTalendTranslator mr_talend_stores[] = {
  { "tHashOutput", translate_hash_output, .becomes = "store-output",
    .ignores = "HASH_KEY_FROM_INPUT_CONNECTOR" },
  { "tHashInput", translate_hash_input, .becomes = "store-input unique" },
  { "tBufferOutput", translate_buffer_output, .becomes = "store-output" },
  { "tBufferInput", translate_buffer_input, .becomes = "store-input", .limits = "number separators" },
  { .kind = NULL },
};
