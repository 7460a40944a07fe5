/* millrace xsd */
#include "jobs/xml/xsd.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "lib/catalog.h"

int
mr_command_xsd (const MrArguments *arguments)
{
  static const MrSyntax syntax = {
    "xsd", "Prints the XML Schema of job files, by which an editor checks and completes them.", 0, 0
  };
  g_autoptr (MrOptions) options = mr_options_new ();
  int exit_code;

  if (mr_arguments_parse (&syntax, options, arguments, &exit_code)) {
    g_autofree char *xsd = mr_xsd_write (mr_components);
    fputs (xsd, stdout);
  }
  return exit_code;
}
