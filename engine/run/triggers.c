/* Links subjobs by the job's <trigger> elements. */
#include "engine/run/fill.h"

typedef struct {
  char *from, *to;
  int on;
} TriggerParams;

const MrParam mr_trigger_params[] = {
  { .name = "from",
    MR_TEXT (TriggerParams, from),
    .required = TRUE,
    .doc = "Any step of the earlier subjob." },
  { .name = "on",
    MR_CHOICE (TriggerParams, on, MR_CHOICES ("subjob-ok", "subjob-error")),
    .required = TRUE,
    .doc = "Whether to go on once that subjob has committed, or once it has failed." },
  { .name = "to", MR_TEXT (TriggerParams, to), .required = TRUE, .doc = "Any step of the subjob to run." },
  { .name = NULL },
};

static gboolean
leads_to (const MrSubjob *from, const MrSubjob *to, GHashTable *seen)
{
  if (from == to)
    return TRUE;
  if (!g_hash_table_add (seen, (gpointer) from))
    return FALSE;
  for (guint i = 0; i < from->triggers->len; i++)
    if (leads_to (g_array_index (from->triggers, MrTrigger, i).target, to, seen))
      return TRUE;
  return FALSE;
}

static void
add_trigger (MrRun *run, const MrNode *node)
{
  TriggerParams params = { 0 };

  if (!mr_fill (run, NULL, node, mr_trigger_params, NULL, &params))
    return;

  const MrStep *from = mr_graph_find (run, params.from, "from", node, NULL);
  const MrStep *to = mr_graph_find (run, params.to, "to", node, NULL);
  if (!from || !to || !from->subjob || !to->subjob)
    return;

  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  if (from->subjob == to->subjob) {
    mr_run_remark (run->problems, node, node->line, NULL,
                   "%s and %s are in one subjob, so neither can wait for the other", from->id, to->id);
  } else if (leads_to (to->subjob, from->subjob, seen)) {
    mr_run_remark (run->problems, node, node->line, NULL,
                   "this trigger closes a circle: %s already leads to %s", to->id, from->id);
  } else {
    g_array_append_val (from->subjob->triggers, ((MrTrigger){ params.on, to->subjob }));
    to->subjob->triggered = TRUE;
  }
}

void
mr_triggers_load (MrRun *run)
{
  for (guint i = 0; i < run->job->children->len; i++) {
    const MrNode *node = run->job->children->pdata[i];

    if (strcmp (node->name, "trigger") == 0)
      add_trigger (run, node);
  }
}
