#include "config.h"

#include "cli/commands.h"
#include "cli/exhaustion.h"
#include "cli/terminal.h"
#include "engine/run/run.h"
#include "lib/guest.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static void
print_usage (FILE *stream)
{
  fputs ("Usage: millrace COMMAND [ARGUMENT]...\n\n", stream);
  for (const MrCommand *command = mr_commands; command->summary; command++)
    fprintf (stream, "  %-12s%s\n", command->name, command->summary);
  fputs ("\n`millrace COMMAND --help` has each one's options.\n", stream);
}

/* Otherwise the first file that we open would take the place of a closed standard stream. Each is opened
 * the wrong way round, so that using it is still an error. */
static void
occupy_standard_streams (void)
{
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (fcntl (fd, F_GETFD) < 0)
      open ("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static int
refuse (const char *name)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (0, NULL, TRUE);

  for (const MrCommand *command = mr_commands; command->summary; command++)
    g_ptr_array_add (names, (char *) command->name);

  g_autofree char *hint = mr_suggest (name, (const char *const *) names->pdata);
  return mr_complain (MR_EXIT_USAGE, "there is no command \"%s\".%s", name, hint);
}

static int
dispatch (int argc, char **argv)
{
  if (argc < 2) {
    print_usage (stderr);
    return MR_EXIT_USAGE;
  }
  if (g_strv_contains (MR_CHOICES ("--help", "-h", "help"), argv[1])) {
    print_usage (stdout);
    return MR_EXIT_DONE;
  }
  if (strcmp (argv[1], "--version") == 0) {
    puts ("millrace " PACKAGE_VERSION);
    return MR_EXIT_DONE;
  }

  const MrCommand *command = mr_command_find (argv[1]);
  return command ? command->main (&(MrArguments){ .argc = argc - 1, .argv = argv + 1 }) : refuse (argv[1]);
}

int
main (int argc, char **argv)
{
  occupy_standard_streams ();
  /* If the parent left it ignored, the exit codes of the programs that a job runs would be lost. */
  signal (SIGCHLD, SIG_DFL);
  mr_guest_own_process ();
  mr_exhaustion_catch ();

  int code = dispatch (argc, argv);
  if (fflush (stdout) != 0 || ferror (stdout))
    return mr_complain (MR_EXIT_FAILED, "standard output: cannot write: %s", g_strerror (errno));
  return code;
}
