#include "tests/fuzz/target.h"

#include "lib/guest.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

enum { MOST_SECONDS = 10, DEADLINE_NANOSECONDS = 200 * 1000 * 1000 };

static const FuzzTarget targets[] = {
  { "job", fuzz_job, FUZZ_BUNDLE, 85 },           { "item", fuzz_job, FUZZ_BUNDLE, 85 },
  { "copybook", fuzz_copybook, FUZZ_BUNDLE, 10 }, { "records", fuzz_readers, FUZZ_BUNDLE, 30 },
  { "delimited", fuzz_readers, FUZZ_BUNDLE, 35 }, { "workbook", fuzz_readers, FUZZ_BUNDLE, 10 },
  { "json", fuzz_readers, FUZZ_BUNDLE, 40 },      { "xml", fuzz_readers, FUZZ_BUNDLE, 40 },
  { "designer", fuzz_designer, FUZZ_BUNDLE, 50 }, { "expression", fuzz_expression, FUZZ_CODE, 0 },
  { "date", fuzz_date, FUZZ_BYTES, 0 },           { "amqp", fuzz_amqp, FUZZ_BYTES, 0 },
};

static MrCancel *deadline;
static timer_t deadline_timer;

static void
on_deadline (int number)
{
  mr_cancel_set (deadline);
}

static void
on_overwork (int number)
{
  static const char message[] = "the input has taken too long\n";

  if (write (STDERR_FILENO, message, sizeof message - 1) > 0)
    abort ();
  _exit (EXIT_FAILURE);
}

static void
leave_surroundings (void)
{
  g_autofree char *folder = g_dir_make_tmp ("millrace-fuzz-XXXXXX", NULL);

  g_assert_true (folder && chdir (folder) == 0);
  g_assert_cmpint (dup2 (open ("/dev/null", O_RDONLY), STDIN_FILENO), ==, STDIN_FILENO);
  clearenv ();
  g_setenv ("TMPDIR", folder, TRUE);
  /* Only drivers reach servers. */
  g_setenv ("MILLRACE_DRIVERS", "/dev/null", TRUE);
}

const FuzzTarget *
fuzz_start (const char *name)
{
  const FuzzTarget *target = targets;

  while (g_strcmp0 (target->name, name) != 0)
    if (++target == targets + G_N_ELEMENTS (targets))
      g_error ("there is no target %s", name);
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  mr_guest_own_process ();
  leave_surroundings ();
  deadline = mr_cancel_new (NULL);
  sigaction (SIGRTMIN, &(struct sigaction){ .sa_handler = on_deadline, .sa_flags = SA_RESTART }, NULL);
  signal (SIGPROF, on_overwork);
  timer_create (CLOCK_MONOTONIC, &(struct sigevent){ .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMIN },
                &deadline_timer);
  return target;
}

MrCancel *
fuzz_deadline (void)
{
  mr_cancel_reset (deadline);
  timer_settime (deadline_timer, 0, &(struct itimerspec){ .it_value.tv_nsec = DEADLINE_NANOSECONDS }, NULL);
  return deadline;
}

gboolean
fuzz_run (const FuzzTarget *target, MrText input)
{
  setitimer (ITIMER_PROF, &(struct itimerval){ .it_value.tv_sec = MOST_SECONDS }, NULL);

  gboolean was_good = target->run (input);
  setitimer (ITIMER_PROF, &(struct itimerval){ 0 }, NULL);
  timer_settime (deadline_timer, 0, &(struct itimerspec){ 0 }, NULL);
  return was_good;
}
