#include "formats/parquet/crew.h"

#include "engine/io/thread.h"

typedef struct Ticket Ticket;
struct Ticket {
  gpointer job;
  gboolean done;
  Ticket *next;
};

struct MrCrew {
  MrCrewFunc func;
  gpointer data;
  guint workers, n_threads;
  uv_thread_t *threads;

  /* The lock guards all below. */
  uv_mutex_t lock;
  uv_cond_t submitted, finished;
  Ticket *oldest, *unstarted, *newest;
  guint n_named;
  gboolean closing;
};

MrCrew *
mr_crew_new (guint workers, MrCrewFunc func, gpointer data)
{
  MrCrew *crew = g_new (MrCrew, 1);

  *crew = (MrCrew){ .func = func, .data = data, .workers = workers, .threads = g_new (uv_thread_t, workers) };
  if (uv_mutex_init (&crew->lock) != 0 || uv_cond_init (&crew->submitted) != 0
      || uv_cond_init (&crew->finished) != 0)
    g_error ("cannot make a lock");
  return crew;
}

void
mr_crew_free (MrCrew *crew)
{
  uv_mutex_lock (&crew->lock);
  crew->closing = TRUE;
  uv_cond_broadcast (&crew->submitted);
  uv_mutex_unlock (&crew->lock);
  while (crew->n_threads)
    uv_thread_join (&crew->threads[--crew->n_threads]);
  while (crew->oldest) {
    g_autofree Ticket *ticket = crew->oldest;
    crew->oldest = ticket->next;
  }
  uv_cond_destroy (&crew->finished);
  uv_cond_destroy (&crew->submitted);
  uv_mutex_destroy (&crew->lock);
  g_free (crew->threads);
  g_free (crew);
}

/* Does a job, or else waits for `news`. Called and left with the lock. */
static void
work_or_wait (MrCrew *crew, guint worker, uv_cond_t *news)
{
  Ticket *ticket = crew->unstarted;

  if (!ticket) {
    uv_cond_wait (news, &crew->lock);
    return;
  }
  crew->unstarted = ticket->next;
  uv_mutex_unlock (&crew->lock);
  crew->func (crew->data, ticket->job, worker);
  uv_mutex_lock (&crew->lock);
  ticket->done = TRUE;
  uv_cond_signal (&crew->finished);
}

static void
serve (void *data)
{
  MrCrew *crew = data;

  uv_mutex_lock (&crew->lock);
  for (guint worker = ++crew->n_named; !crew->closing;)
    work_or_wait (crew, worker, &crew->submitted);
  uv_mutex_unlock (&crew->lock);
}

/* Threads that cannot be had only make it slower. */
void
mr_crew_hire (MrCrew *crew)
{
  while (crew->n_threads + 1 < crew->workers
         && mr_thread_start (&crew->threads[crew->n_threads], serve, crew))
    crew->n_threads++;
}

void
mr_crew_submit (MrCrew *crew, gpointer job)
{
  Ticket *ticket = g_memdup2 (&(Ticket){ .job = job }, sizeof *ticket);

  uv_mutex_lock (&crew->lock);
  *(crew->oldest ? &crew->newest->next : &crew->oldest) = ticket;
  crew->newest = ticket;
  if (!crew->unstarted)
    crew->unstarted = ticket;
  uv_cond_signal (&crew->submitted);
  uv_mutex_unlock (&crew->lock);
}

gpointer
mr_crew_collect (MrCrew *crew, gboolean wait)
{
  g_autofree Ticket *ticket = NULL;

  uv_mutex_lock (&crew->lock);
  while (wait && crew->oldest && !crew->oldest->done)
    work_or_wait (crew, 0, &crew->finished);
  if (crew->oldest && crew->oldest->done) {
    ticket = crew->oldest;
    crew->oldest = ticket->next;
  }
  uv_mutex_unlock (&crew->lock);
  return ticket ? ticket->job : NULL;
}
