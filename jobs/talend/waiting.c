/* The components that iterate without end, or until a file comes. */
#include "jobs/talend/mapping.h"

/* The pause is worked out anew after each turn. */
static void
translate_infinite_loop (MrTalendStep *step)
{
  MrNode *node = mr_talend_add (step, "java-flex");

  mr_node_add (node, "start")->text = g_strdup_printf (
      "for (int %s_turn = 1; %s_turn > 0; %s_turn++) {\n  globalMap.put(\"%s_CURRENT_ITERATION\", %s_turn);",
      step->id, step->id, step->id, step->id, step->id);
  mr_node_add (node, "end")->text = g_strdup_printf (
      "  Thread.sleep(%s);\n}", mr_talend_expression (step, mr_talend_get (step, "WAIT_MS", "1000")));
}

static const char *
event_of (MrTalendStep *step)
{
  const char *action = mr_talend_get (step, "ACTION_ON", "filecreated");
  gboolean waits_for_rest = mr_talend_flag (step, "NON_UPDATE", FALSE);

  return g_str_equal (action, "filedeleted")   ? "deleted"
         : g_str_equal (action, "fileupdated") ? (waits_for_rest ? "unchanged" : "updated")
         : g_str_equal (action, "fileall")     ? "any"
                                               : NULL;
}

/* Each column is what globalMap has under its name, which may be from an earlier event. */
static void
route_events (MrTalendStep *step)
{
  const MrTalendSchema *schema = mr_talend_schema (step);
  MrNode *map = mr_talend_add_helper (step, "map", "row", step->id), *output = mr_node_add (map, "output");

  mr_talend_set (output, "name", "out", NULL);
  for (guint i = 0; i < schema->count; i++) {
    const MrTalendColumn *column = &schema->columns[i];

    mr_talend_set (mr_talend_declare (step, output, column), "value",
                   mr_talend_printf (step, "(%s) globalMap.get(\"%s_%s\")",
                                     g_str_equal (column->name, "CURRENT_ITERATION") ? "Integer" : "String",
                                     step->id, column->name),
                   NULL);
  }
  mr_talend_route (step, "FLOW", mr_node_get (map, "id"));
}

static void
translate_wait_for_file (MrTalendStep *step)
{
  MrNode *node = mr_talend_add (step, "wait-for-file");

  mr_talend_set_path (step, node, "folder", "DIRECTORY");
  mr_talend_set (node, "mask", mr_talend_text (step, "FILEMASK", "\"*.txt\""), NULL);
  mr_talend_set (node, "syntax", "mixed", NULL);
  mr_talend_set (node, "ignore-case", mr_talend_flag (step, "CASE_SENSITIVE", TRUE) ? NULL : "true", NULL);
  mr_talend_set (node, "recursive", mr_talend_flag (step, "INCLUDE_SUBDIR", FALSE) ? "true" : NULL, NULL);
  mr_talend_set (node, "on", event_of (step), NULL);
  mr_talend_set (node, "present", mr_talend_flag (step, "INCLUDE_PRESENT", FALSE) ? "true" : NULL, NULL);
  mr_talend_set (node, "then",
                 g_str_equal (mr_talend_get (step, "THEN", "continue"), "exitloop") ? "stop" : NULL, NULL);
  mr_talend_set (node, "interval", mr_talend_printf (step, "%ss", mr_talend_text (step, "WAIT", "1")), "1s");
  mr_talend_set (node, "scans", mr_talend_text (step, "MAX_ITERATIONS", NULL), NULL);
  mr_talend_set (node, "quiet-time",
                 mr_talend_flag (step, "WAIT_RELEASE", FALSE)
                     ? mr_talend_printf (step, "%sms", mr_talend_text (step, "INTERVAL_CHECK", "500"))
                     : "0s",
                 "500ms");
  if (mr_talend_output (step, "FLOW") && mr_talend_schema (step)->count)
    route_events (step);
}

const MrTalendTranslator mr_talend_waiting[] = {
  { "tInfiniteLoop", translate_infinite_loop, .becomes = "java-flex" },
  { "tWaitForFile", translate_wait_for_file, .becomes = "wait-for-file map" },
  { .kind = NULL },
};
