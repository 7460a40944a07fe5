#include "drivers/errand.h"

#include <pthread.h>

struct MrErrand {
  void (*work) (void *data);
  GDestroyNotify discard;
  void *data;
  pthread_t thread;
  gboolean ended; /* there is no thread to wait for */
  int users;
};

static void
release (MrErrand *errand)
{
  if (!g_atomic_int_dec_and_test (&errand->users))
    return;
  errand->discard (errand->data);
  g_free (errand);
}

static void *
run (void *data)
{
  MrErrand *errand = data;

  errand->work (errand->data);
  release (errand);
  return NULL;
}

MrErrand *
mr_errand_start (void (*work) (void *data), GDestroyNotify discard, void *data)
{
  MrErrand *errand = g_new (MrErrand, 1);

  *errand = (MrErrand){ .work = work, .discard = discard, .data = data, .users = 2 };
  if (pthread_create (&errand->thread, NULL, run, errand) != 0) {
    work (data);
    errand->users = 1;
    errand->ended = TRUE;
  }
  return errand;
}

gboolean
mr_errand_wait (MrErrand *errand, int milliseconds)
{
  gint64 due = g_get_real_time () + milliseconds * G_TIME_SPAN_MILLISECOND;
  struct timespec until = { due / G_USEC_PER_SEC, due % G_USEC_PER_SEC * 1000 };

  errand->ended = errand->ended || pthread_timedjoin_np (errand->thread, NULL, &until) == 0;
  return errand->ended;
}

void
mr_errand_leave (MrErrand *errand)
{
  if (!errand->ended)
    pthread_detach (errand->thread);
  release (errand);
}
