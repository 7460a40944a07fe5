#include "config.h"

#include "cli/commands.h"
#include "cli/terminal.h"
#include "engine/run/run.h"
#include "lib/guest.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static const struct {
  const char *name, *summary;
  int (*main) (int argc, char **argv);
} commands[] = {
  { "run", "Run a job.", mr_command_run },
  { "check", "Say whether jobs would run.", mr_command_check },
  { "decode", "Turn a mainframe file into CSV or JSON.", mr_command_decode },
  { "encode", "Turn JSON Lines into a mainframe file.", mr_command_encode },
  { "inspect", "Show a copybook's layout, and why a file does not fit it.", mr_command_inspect },
  { "import", "Write Talend jobs as Millrace jobs.", mr_command_import },
  { "design", "Build and try jobs in the browser.", mr_command_design },
  { "graph", "Draw a job as SVG or Mermaid.", mr_command_graph },
  { "components", "List the components, or describe one.", mr_command_components },
};

static void
print_usage (FILE *stream)
{
  fputs ("Usage: millrace COMMAND [ARGUMENT]...\n\n", stream);
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    fprintf (stream, "  %-12s%s\n", commands[i].name, commands[i].summary);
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
dispatch (int argc, char **argv)
{
  const char *names[G_N_ELEMENTS (commands) + 1] = { NULL };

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
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++) {
    if (strcmp (argv[1], commands[i].name) == 0)
      return commands[i].main (argc - 1, argv + 1);
    names[i] = commands[i].name;
  }

  g_autofree char *hint = mr_suggest (argv[1], names);
  return mr_complain (MR_EXIT_USAGE, "there is no command \"%s\".%s", argv[1], hint);
}

int
main (int argc, char **argv)
{
  occupy_standard_streams ();
  /* If the parent left it ignored, the exit codes of the programs that a job runs would be lost. */
  signal (SIGCHLD, SIG_DFL);
  mr_guest_own_process ();

  int code = dispatch (argc, argv);
  if (fflush (stdout) != 0 || ferror (stdout))
    return mr_complain (MR_EXIT_FAILED, "standard output: cannot write: %s", g_strerror (errno));
  return code;
}
