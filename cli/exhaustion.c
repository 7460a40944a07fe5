#include "cli/exhaustion.h"

#include "cli/signals.h"
#include "engine/run/run.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

/* Nothing can be tidied without memory, and nothing need be: a job's files and tables are safe from a kill.
 */
static void
give_up (void)
{
  static const char message[] =
      "millrace: error: out of memory. Lower --memory or --threads, or let the process have more\n";
  G_GNUC_UNUSED gssize written = write (STDERR_FILENO, message, sizeof message - 1);

  _exit (MR_EXIT_FAILED);
}

static void
on_fatal_message (const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
  if (strstr (message, "failed to allocate"))
    give_up ();
  g_log_default_handler (domain, level, message, data);
}

/* For where there is not even memory for a message. */
static void
on_abort (int number)
{
  if (errno == ENOMEM)
    give_up ();
  mr_signals_die (number);
}

void
mr_exhaustion_catch (void)
{
  g_log_set_handler ("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_fatal_message, NULL);
  sigaction (SIGABRT, &(struct sigaction){ .sa_handler = on_abort, .sa_flags = SA_NODEFER }, NULL);
}
