#include "engine/store/parallel.h"

#include "engine/io/thread.h"

typedef struct {
  MrTurnFunc func;
  gpointer data;
  gsize count;
  _Atomic gsize next_turn;
  _Atomic guint next_worker;
} Loop;

static void
take_turns (void *data)
{
  Loop *loop = data;
  guint worker = loop->next_worker++;

  for (gsize turn; (turn = loop->next_turn++) < loop->count;)
    loop->func (loop->data, turn, worker);
}

void
mr_parallel_for (guint threads, gsize count, MrTurnFunc func, gpointer data)
{
  Loop loop = { .func = func, .data = data, .count = count };
  gsize wanted = MAX (MIN (threads, count), 1) - 1, started = 0;
  g_autofree uv_thread_t *others = g_new (uv_thread_t, wanted);

  /* Threads that cannot be had only make it slower. */
  while (started < wanted && mr_thread_start (&others[started], take_turns, &loop))
    started++;
  take_turns (&loop);
  while (started)
    uv_thread_join (&others[--started]);
}
