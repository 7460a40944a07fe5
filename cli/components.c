/* millrace components */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/reference.h"
#include "cli/terminal.h"
#include "lib/catalog.h"

static int
describe_by_name (const char *name)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (0, NULL, TRUE);
  const MrComponent *found = mr_component_find (name);

  for (const MrComponent *other = mr_other_elements; other->name; other++)
    if (strcmp (name, other->name) == 0)
      found = other;
  if (found) {
    mr_reference_print_one (found);
    return MR_EXIT_DONE;
  }
  for (const MrComponent *const *component = mr_components; *component; component++)
    g_ptr_array_add (names, (char *) (*component)->name);

  g_autofree char *hint = mr_suggest (name, (const char *const *) names->pdata);
  return mr_complain (MR_EXIT_USAGE, "there is no component \"%s\".%s", name, hint);
}

int
mr_command_components (const MrArguments *arguments)
{
  static const MrSyntax syntax = { "components [NAME]", "Lists the components, or describes one.", 0, 1 };
  g_autoptr (MrOptions) options = mr_options_new ();
  gboolean markdown = FALSE;
  int exit_code;

  mr_options_add (options, (MrOption){ "markdown", 0, NULL, "Describes them all, as one page of Markdown.",
                                       mr_option_flag, &markdown });

  char **operands = mr_arguments_parse (&syntax, options, arguments, &exit_code);
  if (!operands)
    return exit_code;
  if (operands[0])
    return markdown ? mr_complain (MR_EXIT_USAGE, "--markdown describes all components, and takes no name")
                    : describe_by_name (operands[0]);
  if (markdown)
    mr_reference_print_page ();
  else
    mr_reference_print_list ();
  return MR_EXIT_DONE;
}
