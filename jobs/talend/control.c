/* The components that say when subjobs and other jobs run, and that fail or warn. */
#include "jobs/talend/mapping.h"
#include "jobs/talend/passwords.h"
#include "jobs/xml/xml.h"

static void
translate_prejob (MrTalendStep *step)
{
  mr_talend_add (step, "before-job");
}

static void
translate_postjob (MrTalendStep *step)
{
  mr_talend_add (step, "after-job");
}

static void
translate_parallelize (MrTalendStep *step)
{
  mr_talend_add (step, "branch");
  mr_talend_note (step, "its branches run one after another, and not in parallel");
}

/* Java writes a null as the word, where `${...}` would refuse it. */
static void
set_message (MrTalendStep *step, MrNode *node, const char *fallback)
{
  const char *java = mr_talend_expression (step, mr_talend_get (step, "MESSAGE", fallback));
  const char *text = mr_talend_template (step, java ? java : "\"\"");

  if (java && *java != '"' && strstr (text, "${"))
    text = mr_talend_printf (step, "${\"\" + (%s)}", java);
  mr_talend_set (node, "message", text, NULL);
}

static void
translate_die (MrTalendStep *step)
{
  MrNode *node = mr_talend_add (step, "die");

  set_message (step, node, "\"the end is near\"");
  mr_talend_set (node, "code", mr_talend_text (step, "CODE", "4"), "1");
  mr_talend_set (node, "priority", mr_talend_text (step, "PRIORITY", "5"), "5");
  mr_talend_set (node, "at-once", mr_talend_flag (step, "EXIT_JVM", FALSE) ? "true" : NULL, NULL);
  mr_talend_pass_on (step);
}

static void
translate_warn (MrTalendStep *step)
{
  MrNode *node = mr_talend_add (step, "warn");
  const MrTalendLink *input = mr_talend_input (step);

  set_message (step, node, "\"this is a warning\"");
  mr_talend_set (node, "code", mr_talend_text (step, "CODE", "42"), "0");
  mr_talend_set (node, "priority", mr_talend_text (step, "PRIORITY", "4"), "4");
  mr_talend_set (node, "quiet", "true", NULL);
  mr_talend_route_by_name (step, "FLOW", step->id, input ? input->schema : &(MrTalendSchema){ 0 });
}

/* Sets the node's `file`. The id may have a project before it, and may be NULL, as may the name. */
static const MrTalendEntry *
set_child (MrTalendStep *step, MrNode *node, const char *id, const char *name, const char *version)
{
  const char *colon = id ? strrchr (id, ':') : NULL;

  if (!id && !name) {
    mr_talend_problem (step, "no child job is chosen");
    return NULL;
  }

  const MrTalendEntry *entry = mr_talend_project_find (step->import->project, MR_TALEND_JOBS,
                                                       colon ? colon + 1 : id, name ? name : "", version);
  g_autofree char *file = entry ? mr_relative_path (step->import->path, entry->path) : NULL;
  if (entry)
    mr_node_set_literal (node, "file", file);
  else
    mr_talend_problem (step, "the child job %s is not in the project", name ? name : id);
  return entry;
}

/* The ids and the names are lists. The context's name may have quotes around it, but is no Java. */
static void
set_choices (MrTalendStep *step, MrNode *node)
{
  g_auto (GStrv) ids = g_strsplit (mr_talend_get (step, "PROCESS:PROCESS_TYPE_PROCESS", ""), ";", -1);
  g_auto (GStrv) names = g_strsplit (mr_talend_get (step, "PROCESS", ""), ";", -1);
  const char *context = mr_talend_get (step, "CONTEXT_NAME", "Default");

  mr_talend_set (node, "choose", mr_talend_text (step, "CONTEXT_JOB", "\"\""), NULL);
  mr_talend_set (node, "context-set", *context == '"' ? mr_talend_template (step, context) : context, NULL);
  for (guint i = 0; ids[i]; i++) {
    MrNode *choice = mr_node_add (node, "job");
    const MrTalendEntry *entry =
        set_child (step, choice, ids[i], i < g_strv_length (names) ? names[i] : NULL, NULL);

    mr_talend_set (choice, "name", entry ? entry->name : NULL, NULL);
  }
}

static gboolean
buffers_rows (const char *path)
{
  g_autoptr (MrNode) root = mr_xml_read (path, NULL);

  if (!root)
    return FALSE;
  MR_EACH_CHILD (node, root, "node")
    if (strcmp (mr_talend_attribute (node, "componentName"), "tBufferOutput") == 0
        && strcmp (mr_talend_value (node, "ACTIVATE"), "false") != 0)
      return TRUE;
  return FALSE;
}

/* Without a buffer, the child gives one row, whose first column is its exit code. */
static void
route_exit_code (MrTalendStep *step, const MrTalendSchema *schema)
{
  MrTalendRow none = { step->id, &(MrTalendSchema){ 0 } };
  const char **values = mr_talend_by_name (step, none, schema);
  const char *code = mr_talend_printf (step, "(Integer) globalMap.get(\"%s_CHILD_RETURN_CODE\")", step->id);

  if (mr_talend_is (schema->columns, "String"))
    values[0] = mr_talend_printf (step, "String.valueOf(%s)", code);
  else if (mr_talend_is (schema->columns, "Integer"))
    values[0] = code;
  mr_talend_route (step, "FLOW", mr_talend_reshape (step, "code", step->id, none, schema, values));
}

static void
route_result (MrTalendStep *step, MrNode *node, const MrTalendEntry *child, gboolean propagates)
{
  const MrTalendLink *input = mr_talend_input (step), *output = mr_talend_output (step, "FLOW");
  gboolean takes_rows =
      child && output && output->schema->count && !mr_node_get (node, "isolated") && (!input || propagates);

  if (takes_rows && buffers_rows (child->path)) {
    mr_talend_set (node, "match", "position", NULL);
    for (guint i = 0; i < output->schema->count; i++)
      mr_talend_declare (step, node, &output->schema->columns[i]);
  } else if (takes_rows && !input) {
    route_exit_code (step, output->schema);
  } else {
    mr_talend_route_by_name (step, "FLOW", step->id, input ? input->schema : &(MrTalendSchema){ 0 });
  }
}

/* Talend goes on to list the values of contexts, passwords among them. */
static void
set_print (MrTalendStep *step, MrNode *node, const MrTalendEntry *child)
{
  const char *chosen = mr_talend_attribute (node, "choose");

  if (mr_talend_flag (step, "PRINT_PARAMETER", FALSE))
    mr_talend_set (node, "print",
                   mr_talend_printf (step,
                                     "%s in ${jobName} call %s with:\n\n[--father_pid=${job.pid}, "
                                     "--root_pid=${job.rootPid}, --father_node=%s, --context=%s]\n",
                                     step->id, child ? child->name : chosen, step->id,
                                     mr_talend_attribute (node, "context-set")),
                   NULL);
}

static void
translate_run_job (MrTalendStep *step)
{
  gboolean propagates = mr_talend_flag (step, "PROPAGATE_CHILD_RESULT", FALSE);
  MrTalendTable arguments = mr_talend_table (step, "CONTEXTPARAMS");
  gboolean is_dynamic = mr_talend_flag (step, "USE_DYNAMIC_JOB", FALSE);
  MrNode *node = mr_talend_add (step, "run-job");
  const MrTalendEntry *child = NULL;

  if (is_dynamic) {
    set_choices (step, node);
  } else {
    child = set_child (step, node, mr_talend_get (step, "PROCESS:PROCESS_TYPE_PROCESS", NULL),
                       mr_talend_get (step, "PROCESS", NULL),
                       mr_talend_get (step, "PROCESS:PROCESS_TYPE_VERSION", NULL));
    /* The set that is called Default need not be the child's default. */
    mr_talend_set (node, "context-set", mr_talend_get (step, "PROCESS:PROCESS_TYPE_CONTEXT", NULL), NULL);
  }
  mr_talend_set (node, "whole-context",
                 mr_talend_flag (step, "TRANSMIT_WHOLE_CONTEXT", FALSE) ? "true" : NULL, NULL);
  mr_talend_set (node, "on-failure", mr_talend_flag (step, "DIE_ON_CHILD_ERROR", TRUE) ? NULL : "continue",
                 NULL);
  mr_talend_set (node, "isolated",
                 mr_talend_flag (step, "USE_INDEPENDENT_PROCESS", FALSE) || is_dynamic ? "true" : NULL, NULL);
  for (guint i = 0; i < arguments.count; i++) {
    const char *value = mr_talend_expression (step, mr_talend_cell (arguments, i, "PARAM_VALUE_COLUMN"));

    if (value
        && !mr_talend_withholds_argument (step, mr_talend_cell (arguments, i, "PARAM_NAME_COLUMN"), value)) {
      MrNode *argument = mr_node_add (node, "context");

      mr_talend_set (argument, "name", mr_talend_cell (arguments, i, "PARAM_NAME_COLUMN"), NULL);
      mr_talend_set (argument, "value", value, NULL);
    }
  }
  set_print (step, node, child);
  route_result (step, node, child, propagates);
}

const MrTalendTranslator mr_talend_control[] = {
  { "tPrejob", translate_prejob, .becomes = "before-job" },
  { "tPostjob", translate_postjob, .becomes = "after-job" },
  { "tParallelize", translate_parallelize, .becomes = "branch", .ignores = "DIE_ON_ERROR" },
  { "tRunJob", translate_run_job, .becomes = "run-job",
    .ignores = "TRANSMIT_ORIGINAL_CONTEXT USE_CHILD_JVM_SETTING USE_CUSTOM_JVM_SETTING USE_BASE64 "
               "USE_EXTRA_CLASSPATH" },
  { "tDie", translate_die, .becomes = "die" },
  { "tWarn", translate_warn, .becomes = "warn" },
  { .kind = NULL },
};
