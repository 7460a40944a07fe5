/* millrace encode */
#include "cli/commands.h"
#include "cli/launch.h"
#include "lib/conversion.h"

static const MrSyntax syntax = { "encode JSONL --copybook FILE [OPTION]...",
                                 "Turns JSON Lines, as `millrace decode` writes them, into a mainframe file. "
                                 "JSONL is a file, or - for standard input.",
                                 1, 1 };

int
mr_command_encode (const MrArguments *arguments)
{
  return mr_launch_conversion (&syntax, mr_job_open_encoder, arguments);
}
