/* The catalogue: every component and every other element of a job, with the tables of their parameters. */
#include "designer/answers/answer.h"

typedef struct {
  MrAnswer *answer;
  GPtrArray *tables; /* that have been given a number so far */
} Catalogue;

static guint
number_table (Catalogue *self, const MrParam *table)
{
  guint number;

  if (g_ptr_array_find (self->tables, table, &number))
    return number;
  g_ptr_array_add (self->tables, (gpointer) table);
  return self->tables->len - 1;
}

static void
say_given (MrAnswer *answer, const char *key, const char *text)
{
  if (text)
    mr_say_text (answer, key, text);
}

static gboolean
say_param (const MrParam *param, gsize offset, gboolean early, gpointer data)
{
  static const char *const kinds[] = {
    [MR_PARAM_TEXT] = "text",         [MR_PARAM_PATH] = "path",         [MR_PARAM_URL] = "url",
    [MR_PARAM_BOOLEAN] = "boolean",   [MR_PARAM_INTEGER] = "integer",   [MR_PARAM_DURATION] = "duration",
    [MR_PARAM_SIZE] = "size",         [MR_PARAM_CHOICE] = "choice",     [MR_PARAM_COLUMN] = "column",
    [MR_PARAM_EXPR] = "expression",   [MR_PARAM_SOURCE] = "expression", [MR_PARAM_STATEMENTS] = "statements",
    [MR_PARAM_SCRIPT] = "script",     [MR_PARAM_INLET] = "inlet",       [MR_PARAM_SCHEMA] = "schema",
    [MR_PARAM_ELEMENTS] = "elements",
  };
  static const char *const contents[] = {
    [MR_HOLDS_SECRET] = "secret",         [MR_HOLDS_LINES] = "lines",
    [MR_HOLDS_FOLDER] = "folder",         [MR_HOLDS_STEP] = "step",
    [MR_HOLDS_COLUMN] = "column",         [MR_HOLDS_COLUMNS] = "columns",
    [MR_HOLDS_NEW_COLUMN] = "new-column",
  };
  Catalogue *self = data;
  MrAnswer *answer = self->answer;

  mr_say_object (answer, NULL);
  mr_say_text (answer, "name", param->name);
  mr_say_text (answer, "kind", param->holds == MR_HOLDS_TEXT ? "text" : kinds[param->kind]);
  mr_say_text (answer, "doc", param->doc);
  mr_say_flag (answer, "required", param->required);
  say_given (answer, "fallback", param->fallback);
  say_given (answer, "holds", contents[param->holds]);
  say_given (answer, "when", param->when);
  if (param->main)
    mr_say_flag (answer, "main", TRUE);
  if (param->holds == MR_HOLDS_STEP)
    mr_say_flag (answer, "namesStep", TRUE);
  if (param->kind == MR_PARAM_ELEMENTS)
    mr_say_number (answer, "table", number_table (self, param->table));
  if (param->choices) {
    mr_say_list (answer, "choices");
    for (const char *const *choice = param->choices; *choice; choice++)
      mr_say_text (answer, NULL, *choice);
    mr_say_end (answer);
  }
  mr_say_end (answer);
  return TRUE;
}

static void
say_ports (MrAnswer *answer, const char *key, const MrPort *ports)
{
  mr_say_list (answer, key);
  for (const MrPort *port = ports; port && port->name; port++) {
    mr_say_object (answer, NULL);
    mr_say_text (answer, "name", port->name);
    say_given (answer, "doc", port->doc);
    mr_say_flag (answer, "optional", port->optional);
    mr_say_end (answer);
  }
  mr_say_end (answer);
}

static void
say_component (Catalogue *self, const MrComponent *component)
{
  MrAnswer *answer = self->answer;

  mr_say_object (answer, NULL);
  mr_say_text (answer, "name", component->name);
  mr_say_text (answer, "summary", component->summary);
  mr_say_text (answer, "family", component->family ? component->family : "");
  mr_say_flag (answer, "outsideEffects", component->outside_effects);
  mr_say_flag (answer, "proposes", component->propose != NULL);
  say_ports (answer, "inputs", component->inputs);
  say_ports (answer, "outputs", component->outputs);
  mr_say_number (answer, "table", number_table (self, component->params));
  mr_say_end (answer);
}

MR_ANSWER (components)
{
  g_autoptr (GPtrArray) tables = g_ptr_array_new ();
  Catalogue self = { answer, tables };

  mr_say_number (answer, "common", number_table (&self, mr_step_params_table));
  mr_say_list (answer, "components");
  for (const MrComponent *const *component = mr_components; *component; component++)
    say_component (&self, *component);
  mr_say_end (answer);
  mr_say_list (answer, "others");
  for (const MrComponent *other = mr_other_elements; other->name; other++)
    say_component (&self, other);
  mr_say_end (answer);

  /* The list grows while it is written, as elements bring their own tables. */
  mr_say_list (answer, "tables");
  for (guint i = 0; i < tables->len; i++) {
    mr_say_list (answer, NULL);
    mr_params_visit (tables->pdata[i], say_param, &self);
    if (mr_params_find (tables->pdata[i], "column", TRUE))
      say_param (&mr_shared_schema_param, 0, TRUE, &self);
    mr_say_end (answer);
  }
  mr_say_end (answer);
  return TRUE;
}
