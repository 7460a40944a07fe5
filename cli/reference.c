#include "cli/reference.h"

#include "cli/terminal.h"
#include "lib/catalog.h"
#include "lib/step-options.h"

/* Prints a term and what is said of it, as mr_print_entry() does. The outermost are indented by 2. */
typedef void (*Printer) (const char *term, const char *paragraph, int indent);

typedef struct {
  Printer print;
  GHashTable *described; /* tables are shared, and each parameter is described only once */
  int indent;
  gboolean elements;
  GString *repeated;
} Pass;

static const char reject_doc[] = "Bad rows, each with its reason, file, record number and original bytes.";

static void print_params (const MrParam *table, Pass pass);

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
  pass->print (term, doc, pass->indent);
  /* An element may hold others of its own kind. */
  if (pass->elements && g_hash_table_add (pass->described, (gpointer) param))
    print_params (param->table, (Pass){ pass->print, pass->described, .indent = pass->indent + 2 });
  return TRUE;
}

static void
print_params (const MrParam *table, Pass pass)
{
  g_autoptr (GString) repeated = g_string_new (NULL);

  pass.repeated = repeated;
  mr_params_visit (table, print_param, &pass);
  if (repeated->len)
    pass.print ("(as above)", repeated->str, pass.indent);
  if (mr_params_find (table, "column", TRUE))
    pass.print (mr_shared_schema_param.name, mr_shared_schema_param.doc, pass.indent);
  pass.repeated = NULL;
  pass.elements = TRUE;
  mr_params_visit (table, print_param, &pass);
}

static void
print_table (const MrParam *table, Printer print)
{
  g_autoptr (GHashTable) described = g_hash_table_new (NULL, NULL);

  print_params (table, (Pass){ print, described, .indent = 2 });
}

/* But for `reject`, which every step has. */
static void
print_outputs (const MrComponent *component, Printer print)
{
  for (const MrPort *port = component->outputs; port && port->name; port++)
    print (port->name, port->doc, 2);
  if (mr_params_find (component->params, "output", TRUE))
    print ("NAME", "One for each <output>.", 2);
}

/* `mark` goes around each key. */
static void
print_keys (const MrComponent *component, const char *mark)
{
  for (const char *const *key = component->publishes; *key; key++) {
    const char *space = strchr (*key, ' ');

    printf ("%s%sID_%s%s (%.*s)", key == component->publishes ? "" : ", ", mark, space + 1, mark,
            (int) (space - *key), *key);
  }
  putchar ('\n');
}

/* Calls `visit` for each component, a family at a time, and then for the other elements. `heading` is NULL
 * but for the first of each. */
static void
visit_by_family (void (*visit) (const MrComponent *component, const char *heading))
{
  g_autoptr (GHashTable) visited = g_hash_table_new (g_str_hash, g_str_equal);

  for (const MrComponent *const *first = mr_components; *first; first++) {
    if (!g_hash_table_add (visited, (gpointer) (*first)->family))
      continue;
    for (const MrComponent *const *component = first; *component; component++)
      if (strcmp ((*component)->family, (*first)->family) == 0)
        visit (*component, component == first ? (*first)->family : NULL);
  }
  for (const MrComponent *other = mr_other_elements; other->name; other++)
    visit (other, other == mr_other_elements ? "other elements" : NULL);
}

/* For a terminal */

static void
print_summary (const MrComponent *component, const char *heading)
{
  if (heading)
    printf ("%s:\n", heading);
  mr_print_entry (component->name, component->summary, 2);
}

void
mr_reference_print_list (void)
{
  visit_by_family (print_summary);
}

void
mr_reference_print_one (const MrComponent *component)
{
  printf ("<%s>: %s\n\nParameters:\n", component->name, component->summary);
  print_table (component->params, mr_print_entry);
  if (!component->family)
    return;

  puts ("\nOf every step:");
  for (const MrParam *param = mr_step_params_table; param->name; param++)
    if (component->inputs || !g_strv_contains (MR_CHOICES ("from", "as"), param->name))
      print_param (param, 0, TRUE, &(Pass){ mr_print_entry, .indent = 2 });
  puts ("\nOutputs:");
  print_outputs (component, mr_print_entry);
  mr_print_entry ("reject", reject_doc, 2);
  if (component->publishes) {
    printf ("\nIn globalMap:\n  ");
    print_keys (component, "");
  }
}

/* Markdown */

/* What stands in backquotes is code already. */
static void
print_escaped (const char *paragraph)
{
  gboolean in_code = FALSE;

  for (const char *at = paragraph; *at; at++) {
    in_code ^= *at == '`';
    if (!in_code && strchr ("\\<*[$~&", *at))
      putchar ('\\');
    putchar (*at);
  }
  putchar ('\n');
}

static void
print_item (const char *term, const char *paragraph, int indent)
{
  printf (*term == '(' ? "%*s- %s " : "%*s- `%s`: ", indent - 2, "", term);
  print_escaped (paragraph);
}

static void
print_link (const MrComponent *component, const char *heading)
{
  if (heading)
    printf ("\n- **%c%s:** ", g_ascii_toupper (*heading), heading + 1);
  printf ("%s[%s](#%s)", heading ? "" : ", ", component->name, component->name);
}

static const char *
describe_input (const MrComponent *component)
{
  if (!component->family)
    return "";
  if (!component->inputs || strcmp (component->inputs->name, "from") != 0)
    return " It takes no `from`.";
  return component->inputs->optional ? " Its `from` may be left out." : "";
}

static void
print_section (const MrComponent *component, const char *heading)
{
  g_autofree char *lead = g_strconcat (component->summary, describe_input (component), NULL);

  if (heading)
    printf ("\n## %s%s\n", component->family ? "Steps: " : "The ", heading);
  printf ("\n### %s\n\n", component->name);
  print_escaped (lead);
  if (component->params && !mr_param_ends_table (component->params)) {
    putchar ('\n');
    print_table (component->params, print_item);
  }
  if (component->outputs || mr_params_find (component->params, "output", TRUE)) {
    puts ("\nOutputs:\n");
    print_outputs (component, print_item);
  }
  if (component->publishes) {
    printf ("\nIn `globalMap`: ");
    print_keys (component, "`");
  }
}

void
mr_reference_print_page (void)
{
  puts ("# Components\n\nAll that a [job](jobs.md) can hold. `millrace components --markdown` writes this "
        "page from the "
        "components' own\ndeclarations, and `millrace components NAME` prints one of them.");
  visit_by_family (print_link);
  puts ("\n\n## Every step\n");
  print_table (mr_step_params_table, print_item);
  puts ("\nOutputs:\n");
  print_item ("reject", reject_doc, 2);
  visit_by_family (print_section);
}
