#include "cli/commands.h"

#include <string.h>

const MrCommand mr_commands[] = {
  { "run", "Run a job.", mr_command_run },
  { "check", "Say whether jobs would run.", mr_command_check },
  { "decode", "Turn a mainframe file into CSV or JSON.", mr_command_decode },
  { "encode", "Turn JSON Lines into a mainframe file.", mr_command_encode },
  { "inspect", "Show a copybook's layout, and why a file does not fit it.", mr_command_inspect },
  { "import", "Write Talend jobs as Millrace jobs.", mr_command_import },
  { "design", "Build and try jobs in the browser.", mr_command_design },
  { "graph", "Draw a job as SVG or Mermaid.", mr_command_graph },
  { "components", "List the components, or describe one.", mr_command_components },
  { "xsd", "Print the XML Schema of job files.", mr_command_xsd },
  { "--manual", NULL, mr_command_manual },
  { "--complete", NULL, mr_command_complete },
  { .name = NULL },
};

const MrCommand *
mr_command_find (const char *name)
{
  for (const MrCommand *command = mr_commands; command->name; command++)
    if (strcmp (command->name, name) == 0)
      return command;
  return NULL;
}
