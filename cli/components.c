/* millrace components: the reference, straight from the descriptors. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "lib/catalog.h"
#include "lib/step-options.h"

typedef struct {
  int indent;
  gboolean elements;
  GHashTable *described; /* tables are shared, and each parameter is described only once */
  GString *repeated;
} Pass;

static void print_params (const MrParam *table, int indent, GHashTable *described);

static gboolean
print_param (const MrParam *param, gsize offset, gboolean early, gpointer data)
{
  const Pass *pass = data;

  if ((param->kind == MR_PARAM_ELEMENTS) != pass->elements)
    return TRUE;
  if (pass->repeated && !g_hash_table_add (pass->described, (gpointer) param)) {
    g_string_append_printf (pass->repeated, "%s%s", pass->repeated->len ? ", " : "", param->name);
    return TRUE;
  }

  g_autofree char *term = g_strdup_printf (pass->elements ? "<%s>" : "%s", param->name);
  g_autofree char *doc = mr_param_describe (param);
  mr_print_entry (term, doc, pass->indent);
  /* An element may hold others of its own kind. */
  if (pass->elements && g_hash_table_add (pass->described, (gpointer) param))
    print_params (param->table, pass->indent + 2, pass->described);
  return TRUE;
}

static void
print_params (const MrParam *table, int indent, GHashTable *described)
{
  g_autoptr (GString) repeated = g_string_new (NULL);

  mr_params_visit (table, print_param, &(Pass){ indent, FALSE, described, repeated });
  if (repeated->len)
    mr_print_entry ("(as above)", repeated->str, indent);
  if (mr_params_find (table, "column", TRUE))
    mr_print_entry (mr_shared_schema_param.name, mr_shared_schema_param.doc, indent);
  mr_params_visit (table, print_param, &(Pass){ indent, TRUE, described, NULL });
}

static void
describe (const MrComponent *component)
{
  g_autoptr (GHashTable) described = g_hash_table_new (NULL, NULL);

  printf ("<%s>: %s\n\nParameters:\n", component->name, component->summary);
  print_params (component->params, 2, described);
  if (!component->family)
    return;

  puts ("\nOf every step:");
  for (const MrParam *param = mr_step_params_table; param->name; param++)
    if (component->inputs || !g_strv_contains (MR_CHOICES ("from", "as"), param->name))
      print_param (param, 0, TRUE, &(Pass){ .indent = 2, .described = described });
  puts ("\nOutputs:");
  for (const MrPort *port = component->outputs; port && port->name; port++)
    mr_print_entry (port->name, port->doc, 2);
  if (mr_params_find (component->params, "output", TRUE))
    mr_print_entry ("NAME", "One for each <output>.", 2);
  mr_print_entry ("reject", "Bad rows, each with its reason, file, record number and original bytes.", 2);
}

static void
list (void)
{
  g_autoptr (GHashTable) listed = g_hash_table_new (g_str_hash, g_str_equal);

  for (const MrComponent *const *first = mr_components; *first; first++) {
    if (!g_hash_table_add (listed, (gpointer) (*first)->family))
      continue;
    printf ("%s:\n", (*first)->family);
    for (const MrComponent *const *component = first; *component; component++)
      if (strcmp ((*component)->family, (*first)->family) == 0)
        mr_print_entry ((*component)->name, (*component)->summary, 2);
  }
  puts ("other elements:");
  for (const MrComponent *other = mr_other_elements; other->name; other++)
    mr_print_entry (other->name, other->summary, 2);
}

static int
describe_by_name (const char *name)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (0, NULL, TRUE);
  const MrComponent *found = mr_component_find (name);

  for (const MrComponent *other = mr_other_elements; other->name; other++)
    if (strcmp (name, other->name) == 0)
      found = other;
  if (found) {
    describe (found);
    return MR_EXIT_DONE;
  }
  for (const MrComponent *const *component = mr_components; *component; component++)
    g_ptr_array_add (names, (char *) (*component)->name);

  g_autofree char *hint = mr_suggest (name, (const char *const *) names->pdata);
  return mr_complain (MR_EXIT_USAGE, "there is no component \"%s\".%s", name, hint);
}

int
mr_command_components (int argc, char **argv)
{
  static const MrSyntax syntax = { "components [NAME]", "Lists the components, or describes one.", 0, 1 };
  g_autoptr (MrOptions) options = mr_options_new ();
  int exit_code;
  char **operands = mr_arguments_parse (&syntax, options, argc, argv, &exit_code);

  if (operands && operands[0])
    return describe_by_name (operands[0]);
  if (operands)
    list ();
  return exit_code;
}
