#include "engine/io/thread.h"

#include <locale.h>
#include <signal.h>

enum { STACK_SIZE = 8 << 20 };

typedef struct {
  void (*work) (void *data);
  void *data;
} Errand;

/* The system sends these to the thread that wrote, and forgets them when it ends. */
static void
block_write_signals (void)
{
  sigset_t signals;

  sigemptyset (&signals);
  sigaddset (&signals, SIGPIPE);
  sigaddset (&signals, SIGXFSZ);
  pthread_sigmask (SIG_BLOCK, &signals, NULL);
}

static void
begin (void *data)
{
  g_autofree Errand *errand = data;
  locale_t plain = newlocale (LC_ALL_MASK, "C", NULL);

  block_write_signals ();
  uselocale (plain);
  errand->work (errand->data);
  uselocale (LC_GLOBAL_LOCALE);
  freelocale (plain);
}

gboolean
mr_thread_start (uv_thread_t *thread, void (*work) (void *data), void *data)
{
  const uv_thread_options_t options = { .flags = UV_THREAD_HAS_STACK_SIZE, .stack_size = STACK_SIZE };
  Errand *errand = g_memdup2 (&(Errand){ work, data }, sizeof *errand);
  gboolean started = uv_thread_create_ex (thread, &options, begin, errand) == 0;

  if (!started)
    g_free (errand);
  return started;
}

void
mr_thread_restore_signals (gpointer unused)
{
  sigset_t none;

  sigemptyset (&none);
  pthread_sigmask (SIG_SETMASK, &none, NULL);
}
