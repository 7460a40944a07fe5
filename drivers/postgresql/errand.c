#include "drivers/postgresql/errand.h"

#include <pthread.h>

struct MrPgErrand {
  void (*work) (void *data);
  GDestroyNotify discard;
  void *data;
  pthread_t thread;
  gboolean ended; /* there is no thread to wait for */
  int users;
};

static void
release (MrPgErrand *errand)
{
  if (!g_atomic_int_dec_and_test (&errand->users))
    return;
  errand->discard (errand->data);
  g_free (errand);
}

static void *
run (void *data)
{
  MrPgErrand *errand = data;

  errand->work (errand->data);
  release (errand);
  return NULL;
}

MrPgErrand *
mr_pg_errand_start (void (*work) (void *data), GDestroyNotify discard, void *data)
{
  MrPgErrand *errand = g_new (MrPgErrand, 1);

  *errand = (MrPgErrand){ .work = work, .discard = discard, .data = data, .users = 2 };
  if (pthread_create (&errand->thread, NULL, run, errand) != 0) {
    work (data);
    errand->users = 1;
    errand->ended = TRUE;
  }
  return errand;
}

gboolean
mr_pg_errand_wait (MrPgErrand *errand, int milliseconds)
{
  gint64 due = g_get_real_time () + milliseconds * G_TIME_SPAN_MILLISECOND;
  struct timespec until = { due / G_USEC_PER_SEC, due % G_USEC_PER_SEC * 1000 };

  errand->ended = errand->ended || pthread_timedjoin_np (errand->thread, NULL, &until) == 0;
  return errand->ended;
}

void
mr_pg_errand_leave (MrPgErrand *errand)
{
  if (!errand->ended)
    pthread_detach (errand->thread);
  release (errand);
}
