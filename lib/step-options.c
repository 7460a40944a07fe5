#include "lib/step-options.h"

typedef struct {
  MrOptions *options;
  const char *const *except;
  MrNode *step;
} Adder;

char *
mr_param_describe (const MrParam *param)
{
  GString *text = g_string_new (param->doc);

  if (param->kind == MR_PARAM_CHOICE) {
    g_autofree char *choices = g_strjoinv (", ", (char **) param->choices);
    g_string_append_printf (text, " One of: %s.", choices);
  }
  if (param->fallback)
    g_string_append_printf (text, param->kind == MR_PARAM_TEXT ? " Default: \"%s\"." : " Default: %s.",
                            param->fallback);
  if (param->required)
    g_string_append (text, " Required.");
  return g_string_free (text, FALSE);
}

static gboolean
set_literal (const char *name, const char *value, gpointer step, GError **error)
{
  mr_node_set_literal (step, name, value);
  return TRUE;
}

static gboolean
set_code (const char *name, const char *value, gpointer step, GError **error)
{
  mr_node_set (step, name, value);
  return TRUE;
}

static gboolean
add_option (const MrParam *param, gsize offset, gboolean early, gpointer data)
{
  static const char *const placeholders[] = {
    [MR_PARAM_TEXT] = "TEXT",     [MR_PARAM_PATH] = "FILE",     [MR_PARAM_BOOLEAN] = NULL,
    [MR_PARAM_INTEGER] = "N",     [MR_PARAM_DURATION] = "TIME", [MR_PARAM_CHOICE] = "NAME",
    [MR_PARAM_COLUMN] = "COLUMN", [MR_PARAM_URL] = "URL",       [MR_PARAM_SCRIPT] = "CODE",
    [MR_PARAM_EXPR] = "CODE",     [MR_PARAM_SOURCE] = "CODE",   [MR_PARAM_STATEMENTS] = "CODE",
    [MR_PARAM_SIZE] = "SIZE",
  };
  const Adder *adder = data;

  if (param->kind == MR_PARAM_ELEMENTS || g_strv_contains (adder->except, param->name))
    return TRUE;

  g_autofree char *doc = mr_param_describe (param);
  mr_options_add_choice (adder->options,
                         (MrOption){ param->name, 0,
                                     param->holds == MR_HOLDS_FOLDER ? "FOLDER" : placeholders[param->kind],
                                     doc, mr_param_is_code (param) ? set_code : set_literal, adder->step },
                         param->kind == MR_PARAM_CHOICE ? param->choices : NULL);
  return TRUE;
}

void
mr_step_options_add (MrOptions *options, const MrParam *table, const char *const *except, MrNode *step)
{
  mr_params_visit (table, add_option, &(Adder){ options, except, step });
}
