/* millrace decode */
#include "cli/commands.h"
#include "cli/launch.h"

static const MrSyntax syntax = { "decode DATA --copybook FILE [OPTION]...",
                                 "Turns a mainframe file into CSV, JSON or Parquet. DATA is a file, a "
                                 "quoted pattern, or - for standard input.\n"
                                 "With -o 'out/{record}.csv' each record type gets a file of its own.",
                                 1, 1 };

int
mr_command_decode (const MrArguments *arguments)
{
  return mr_launch_conversion (&syntax, mr_job_open_decoder, arguments);
}
