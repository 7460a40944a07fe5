/* millrace run */
#include "cli/commands.h"
#include "cli/launch.h"

int
mr_command_run (int argc, char **argv)
{
  g_autoptr (MrOptions) options = mr_options_new ("run JOB [OPTION]...", "Runs a job.");
  g_autoptr (MrLaunch) launch = mr_launch_new ();
  int exit_code;

  mr_launch_add_job_options (launch, options);
  mr_launch_add_run_options (launch, options);

  char **operands = mr_options_parse (options, argc, argv, 1, 1, &exit_code);
  return operands ? mr_launch_run_file (launch, operands[0]) : exit_code;
}
