/* millrace run */
#include "cli/commands.h"
#include "cli/launch.h"

/* Talend's launcher takes such an option and its value as one argument too. */
static void
join_with_value (char *argument)
{
  if (g_str_has_prefix (argument, "--context_param ") || g_str_has_prefix (argument, "--context_type "))
    *strchr (argument, ' ') = '=';
}

int
mr_command_run (const MrArguments *arguments)
{
  static const MrSyntax syntax = { "run JOB [OPTION]...", "Runs a job.", 1, 1 };
  g_autoptr (MrOptions) options = mr_options_new ();
  g_autoptr (MrLaunch) launch = mr_launch_new (mr_job_open (NULL), options);
  int exit_code;

  mr_launch_add_terminal_options (launch, options);
  mr_options_add (options,
                  (MrOption){ "watch", 0, NULL,
                              "Prints how many milliseconds the job took, as Talend's launcher does.",
                              mr_option_flag, &launch->watch });
  for (int i = 0; i < arguments->argc; i++)
    join_with_value (arguments->argv[i]);

  char **operands = mr_arguments_parse (&syntax, options, arguments, &exit_code);
  return operands ? mr_launch_run (launch, mr_job_open, operands[0]) : exit_code;
}
