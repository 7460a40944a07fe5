/* The components that set and show variables, and time, wait and tell, and run commands. */
#include "jobs/talend/mapping.h"

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* The Java of a setting or cell, in brackets unless it is a single word or text. */
static const char *
operand (MrTalendStep *step, const char *java, const char *fallback)
{
  const char *expression = mr_talend_expression (step, java);

  if (!expression)
    return fallback;
  return mr_talend_constant (step, expression) ? expression : mr_talend_printf (step, "(%s)", expression);
}

static void
pass_on (MrTalendStep *step)
{
  const MrTalendLink *input = mr_talend_input (step);

  mr_talend_route_by_name (step, "FLOW", step->id, input ? input->schema : &(MrTalendSchema){ 0 });
}

/* A step that runs the code once, or for each row if there are any. */
static void
add_java (MrTalendStep *step, const char *code)
{
  mr_talend_add (step, "java")->text = g_strdup (code);
  pass_on (step);
}

static void
translate_set_globals (MrTalendStep *step)
{
  MrTalendTable table = mr_talend_table (step, "VARIABLES");
  const char *code = NULL;

  for (guint i = 0; i < table.count; i++) {
    const char *key = mr_talend_expression (step, mr_talend_cell (table, i, "KEY")),
               *value = mr_talend_expression (step, mr_talend_cell (table, i, "VALUE"));

    if (key && value)
      mr_talend_append (step, &code, "\n", mr_talend_printf (step, "globalMap.put(%s, %s);", key, value));
    else
      mr_talend_problem (step, "variable %u has no %s", i + 1, key ? "value" : "key");
  }
  add_java (step, code ? code : ";");
}

static void
translate_sleep (MrTalendStep *step)
{
  add_java (step, mr_talend_printf (step, "Thread.sleep(%s * 1000);",
                                    operand (step, mr_talend_get (step, "PAUSE", ""), "1")));
}

static void
translate_start (MrTalendStep *step)
{
  add_java (step, mr_talend_printf (step,
                                    "globalMap.put(\"%s\", System.currentTimeMillis());\n"
                                    "globalMap.put(\"%s_STARTTIME\", globalMap.get(\"%s\"));",
                                    step->id, step->id, step->id));
}

static void
translate_stop (MrTalendStep *step)
{
  const char *id = step->id, *starter = mr_talend_get (step, "STARTER", "");
  gboolean has_starter = mr_talend_flag (step, "SINCE_STARTER", FALSE),
           shows_name = mr_talend_flag (step, "DISPLAY_COMPONENT_NAME", TRUE),
           shows_seconds = mr_talend_flag (step, "DISPLAY_READABLE_DURATION", FALSE);
  g_autoptr (GString) code = g_string_new (NULL);

  if (has_starter && !mr_talend_find_step (step->import->item, starter))
    mr_talend_problem (step, "its starter \"%s\" is not in the job", starter);
  g_string_append_printf (code, "long time%s = System.currentTimeMillis() - %s;\n", id,
                          has_starter ? mr_talend_printf (step, "(Long) globalMap.get(\"%s\")", starter)
                                      : "job.startTime");
  if (mr_talend_flag (step, "DISPLAY", TRUE))
    g_string_append_printf (
        code, "System.out.println(%s%s%s + \"  \" + time%s + \" milliseconds\");\n",
        shows_name ? mr_talend_printf (step, "\"[ %s ]  \" + ", id) : "",
        shows_seconds ? mr_talend_printf (step, "\"   \" + time%s / 1000 + \"seconds   \" + ", id) : "",
        operand (step, mr_talend_get (step, "CAPTION", ""), "\"\""), id);
  g_string_append_printf (code,
                          "globalMap.put(\"%s\", System.currentTimeMillis());\n"
                          "globalMap.put(\"%s_STOPTIME\", globalMap.get(\"%s\"));\n"
                          "globalMap.put(\"%s_DURATION\", time%s);",
                          id, id, id, id, id);
  add_java (step, code->str);
}

static const char *
memo_of (MrTalendStep *step, const char *name)
{
  return operand (step, mr_talend_memo (step, name), "\"\"");
}

static void
translate_message_box (MrTalendStep *step)
{
  static const char *const choices[] = {
    NULL, "OK/Cancel", "Abort/Retry/Ignore", "Yes/No/Cancel", "Yes/No", "Retry/Cancel", NULL
  };
  enum { OK = 0, QUESTION = 6 };
  guint64 buttons;

  if (!g_ascii_string_to_unsigned (mr_talend_get (step, "BUTTONS", "0"), 10, OK, QUESTION, &buttons, NULL)) {
    mr_talend_problem (step, "its buttons are of an unknown kind");
    return;
  }

  const char *text = mr_talend_printf (step, "%s + \": \" + %s", memo_of (step, "TITLE"),
                                       memo_of (step, buttons == QUESTION ? "QUESTION_LABEL" : "MESSAGE"));
  gboolean is_hidden = mr_talend_flag (step, "ANSWER_MASK", FALSE) && buttons == QUESTION;
  if (buttons == OK) {
    const char *result = mr_talend_printf (step, "\nglobalMap.put(\"%s_RESULT\", \"1\");", step->id);

    add_java (step, mr_talend_printf (step, "System.err.println(%s);%s", text,
                                      mr_talend_is_read (step, "RESULT") ? result : ""));
    return;
  }

  MrNode *node = mr_talend_add (step, "ask");
  const char *constant = mr_talend_constant (step, text);
  if (constant)
    mr_node_set_literal (node, "question", constant);
  else
    mr_talend_set (node, "question", mr_talend_printf (step, "${%s}", text), NULL);
  mr_talend_set (node, "choices", choices[buttons], NULL);
  mr_talend_set (node, "hidden", is_hidden ? "true" : NULL, NULL);
  mr_talend_note (step, "it asks on the console, and needs an answer on standard input");
  pass_on (step);
}

static const char *
level_of (MrTalendStep *step, const char *name)
{
  const char *level = mr_talend_get (step, name, "Warning");
  gboolean dies = mr_talend_flag (step, "DIEONERROR", FALSE),
           no_errors = mr_talend_flag (step, "DISABLE_ERROR", FALSE),
           no_warnings = mr_talend_flag (step, "DISABLE_WARNINGS", TRUE),
           no_info = mr_talend_flag (step, "DISABLE_INFO", TRUE);

  if (strcmp (level, "Error") == 0 && !no_errors)
    return dies ? "fail" : "error";
  if (strcmp (level, "Warning") == 0 && !no_warnings)
    return "warning";
  return strcmp (level, "Info") == 0 && !no_info ? "info" : "ignore";
}

static void
translate_load (MrTalendStep *step)
{
  const MrTalendSchema *schema = mr_talend_schema (step);
  const MrTalendLink *input = mr_talend_needed_input (step);

  if (!input)
    return;

  MrNode *node = mr_talend_add (step, "context-load");
  for (guint i = 0; i < 2 && i < schema->count; i++) {
    const MrTalendColumn *column = mr_talend_needed_column (step, input->schema, schema->columns[i].name);

    if (column && column != &input->schema->columns[i])
      mr_talend_set (node, i ? "value" : "key", column->name, NULL);
  }
  mr_talend_set (node, "lenient", "true", NULL);
  mr_talend_set (node, "on-unknown", level_of (step, "LOAD_NEW_VARIABLE"), "fail");
  mr_talend_set (node, "on-missing", level_of (step, "NOT_LOAD_OLD_VARIABLE"), "ignore");
  /* The box may be set from a context variable. */
  const char *prints = mr_talend_get (step, "PRINT_OPERATIONS", "false");
  mr_talend_set (node, "print",
                 mr_talend_mentions ("true false", prints) ? prints : mr_talend_template (step, prints),
                 "false");
  pass_on (step);
}

static const char *
list_passwords (MrTalendStep *step)
{
  const char *list = NULL;

  MR_EACH_CHILD (declared, step->import->job, "context") {
    const char *name = mr_node_get (declared, "name");
    gboolean is_password = FALSE;

    MR_EACH_CHILD (set, step->import->item->process, "context")
      MR_EACH_CHILD (variable, set, "contextParameter")
        is_password |= strcmp (mr_talend_attribute (variable, "name"), name) == 0
                       && strcmp (mr_talend_attribute (variable, "type"), "id_Password") == 0;
    list = is_password ? mr_talend_join (step, list, ", ", name) : list;
  }
  return list;
}

/* Has the FLOW links take the text columns `names` of the step, as the columns `as`. */
static void
route_texts (MrTalendStep *step, const char *const *names, const char *const *as)
{
  const MrTalendLink *output = mr_talend_output (step, "FLOW");
  MrTalendSchema have = { 0 };

  if (!output)
    return;

  const char **values = mr_arena_array (step->import->arena, const char *, output->schema->count + 1);
  for (guint k = 0; k < output->schema->count; k++)
    values[k] = NULL;
  for (guint i = 0; names[i]; i++) {
    const MrTalendColumn *column = mr_talend_column (output->schema, as[i]);

    mr_talend_extend (step, &have, &(MrTalendColumn){ .nullable = TRUE }, names[i], "String");
    if (column)
      values[column - output->schema->columns] = mr_talend_printf (step, "%s.%s", step->id, names[i]);
  }
  mr_talend_route (step, "FLOW",
                   mr_talend_reshape (step, "columns", step->id, (MrTalendRow){ step->id, &have },
                                      output->schema, values));
}

static void
translate_dump (MrTalendStep *step)
{
  const MrTalendSchema *schema = mr_talend_schema (step);
  MrNode *node = mr_talend_add (step, "context-dump");

  mr_talend_set (node, "order", "java-properties", NULL);
  mr_talend_set (node, "null", "", NULL);
  mr_talend_set (node, "hide", mr_talend_flag (step, "HIDE_PASSWORD", TRUE) ? list_passwords (step) : NULL,
                 NULL);
  route_texts (step, NAMES ("key", "value"),
               schema->count < 2 ? NAMES ("key", "value")
                                 : NAMES (schema->columns[0].name, schema->columns[1].name));
}

static const char *
destination_of (MrTalendStep *step, const char *name)
{
  const char *choice = mr_talend_get (step, name, "OUTPUT_TO_CONSOLE");

  if (strcmp (choice, "NORMAL_OUTPUT") == 0)
    return mr_talend_output (step, "FLOW") ? "rows" : "nowhere";
  if (strcmp (choice, "RETRIEVE_OUTPUT") == 0)
    return "global";
  return strcmp (choice, "OUTPUT_TO_CONSOLE_AND_RETRIVE_OUTPUT") == 0 ? "both" : "console";
}

/* Java splits it into words once it is computed. */
static void
set_command_line (MrNode *node, const char *line)
{
  if (!line || !strstr (line, "${")) {
    mr_talend_set (node, "line", line, NULL);
    return;
  }

  MrNode *argument = mr_node_add (node, "argument");
  mr_talend_set (argument, "value", line, NULL);
  mr_talend_set (argument, "split", "true", NULL);
}

static void
translate_system (MrTalendStep *step)
{
  const char *output = destination_of (step, "OUTPUT"), *errors = destination_of (step, "ERROROUTPUT");
  gboolean gives_rows = strcmp (output, "rows") == 0 || strcmp (errors, "rows") == 0;
  MrNode *node = mr_talend_add (step, gives_rows ? "command-input" : "command");
  MrTalendTable arguments = mr_talend_table (step, "ARRAY_COMMAND"),
                variables = mr_talend_table (step, "PARAMS");

  if (mr_talend_input (step))
    mr_talend_problem (step,
                       "an input is not supported, as the command would run before its rows; use a trigger");
  if (!mr_talend_flag (step, "USE_ARRAY_COMMAND", FALSE)) {
    set_command_line (node, mr_talend_text (step, "COMMAND", NULL));
    arguments.count = 0;
  }
  for (guint i = 0; i < arguments.count; i++)
    mr_talend_set (mr_node_add (node, "argument"), "value",
                   mr_talend_template (step, mr_talend_cell (arguments, i, "VALUE")), NULL);
  for (guint i = 0; i < variables.count; i++) {
    MrNode *variable = mr_node_add (node, "variable");

    mr_talend_set (variable, "name", mr_talend_template (step, mr_talend_cell (variables, i, "NAME")), NULL);
    mr_talend_set (variable, "value", mr_talend_template (step, mr_talend_cell (variables, i, "VALUE")),
                   NULL);
  }
  if (mr_talend_flag (step, "ROOTDIR", FALSE))
    mr_talend_set_path (step, node, "folder", "DIRECTORY");
  mr_talend_set (node, "output", output, gives_rows ? "rows" : "console");
  mr_talend_set (node, "errors", errors, "console");
  mr_talend_set (node, "on-failure", "continue", NULL);
  if (gives_rows)
    route_texts (step, NAMES ("line"), NAMES ("outputline"));
  else
    pass_on (step);
}

const MrTalendTranslator mr_talend_context[] = {
  { "tSetGlobalVar", translate_set_globals, .becomes = "java" },
  { "tContextLoad", translate_load, .becomes = "context-load" },
  { "tContextDump", translate_dump, .becomes = "context-dump" },
  { "tSystem", translate_system, .becomes = "command command-input", .limits = "an input of rows",
    .ignores = "USE_SINGLE_COMMAND" },
  { "tSleep", translate_sleep, .becomes = "java" },
  { "tMsgBox", translate_message_box, .becomes = "java ask", .limits = "windows: it uses the console" },
  { "tChronometerStart", translate_start, .becomes = "java" },
  { "tChronometerStop", translate_stop, .becomes = "java", .ignores = "SINCE_BEGINNING" },
  { .kind = NULL },
};
