#include "cli/signals.h"

#include <signal.h>
#include <unistd.h>

static MrCancel *token;
static int received;

static void
on_signal (int number)
{
  g_atomic_int_set (&received, number);
  if (!mr_cancel_request (token))
    mr_signals_die (number);
}

MrCancel *
mr_signals_catch (void)
{
  struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_NODEFER }, hangup;

  if (token)
    return token;
  token = mr_cancel_new (NULL);
  sigaction (SIGINT, &action, NULL);
  sigaction (SIGTERM, &action, NULL);
  /* Unless nohup has asked otherwise. */
  if (sigaction (SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
    sigaction (SIGHUP, &action, NULL);
  signal (SIGPIPE, SIG_IGN);
  signal (SIGXFSZ, SIG_IGN);
  return token;
}

int
mr_signals_received (void)
{
  return g_atomic_int_get (&received);
}

void
mr_signals_die (int number)
{
  enum { SHELL_BASE = 128 };

  signal (number, SIG_DFL);
  raise (number);
  _exit (SHELL_BASE + number);
}
