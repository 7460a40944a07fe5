/* small-cluster JOB CORES TASK-SIZE BROADCAST-SIZE ATTEMPTS [OPTION VALUE]...
 *
 * Runs a job on a cluster whose tasks run in this process, last first. With several attempts, a task's report
 * is that of its first and its parcels are those of its last, as after the loss of an executor. It prints the
 * number and title of each pass, and exits as `millrace run` does. */
#include "lib/cluster.h"
#include "lib/job.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
  guint pass, sender;
  MrParcel parcel;
} Kept;

static guint attempts;
static GArray *kept;  /* of Kept */
static GArray *inbox; /* of MrParcel */
static guint n_received, task, attempt;
static MrPass *current;

static MrReceipt
receive (MrParcel *parcel)
{
  if (n_received == inbox->len)
    return MR_NO_MORE_PARCELS;
  *parcel = g_array_index (inbox, MrParcel, n_received++);
  return MR_PARCEL_RECEIVED;
}

static gboolean
send (const MrParcel *parcel)
{
  Kept copy = { current->number, task, *parcel };

  if (parcel->exchange == G_MAXUINT) {
    mr_cluster_set_report (current, task, parcel->data, parcel->size);
  } else if (attempt == attempts) {
    g_assert_true (current->sends);
    copy.parcel.data = g_memdup2 (parcel->data, parcel->size);
    g_array_append_val (kept, copy);
  }
  return TRUE;
}

static int
compare_senders (gconstpointer a, gconstpointer b)
{
  return (int) ((const Kept *) a)->sender - (int) ((const Kept *) b)->sender;
}

static void
fill_inbox (void)
{
  g_array_set_size (inbox, 0);
  for (guint number = 0; number < current->n_routes; number++) {
    const MrRoute *route = &current->routes[number];

    g_assert_cmpuint (route->pass, >=, current->oldest);
    for (guint i = 0; i < kept->len; i++) {
      Kept each = g_array_index (kept, Kept, i);

      if (each.pass != route->pass || each.parcel.exchange != route->exchange
          || (route->total && (route->first + each.parcel.bucket) * current->n_tasks / route->total != task))
        continue;
      each.parcel.exchange = number;
      g_array_append_val (inbox, each.parcel);
    }
  }
}

static const char *
run_pass (MrPass *pass)
{
  current = pass;
  printf ("%u %s\n", pass->n_tasks, pass->title);
  for (task = pass->n_tasks; task-- > 0;) {
    fill_inbox ();
    for (attempt = 1; attempt <= attempts; attempt++) {
      n_received = 0;
      mr_cluster_run_task (&(MrWorker){ task, 1 + task % 2, receive, send }, pass->orders, pass->size);
    }
  }
  g_array_sort (kept, compare_senders);
  return NULL;
}

static void
kept_clear (gpointer data)
{
  g_free ((void *) ((Kept *) data)->parcel.data);
}

int
main (int argc, char **argv)
{
  enum { JOB = 1, CORES, TASK_SIZE, BROADCAST_SIZE, ATTEMPTS, OPTIONS };

  g_assert_cmpint (argc, >=, OPTIONS);

  g_autoptr (MrJob) job = mr_job_open (argv[JOB]);
  attempts = g_ascii_strtoull (argv[ATTEMPTS], NULL, 10);
  kept = g_array_new (FALSE, FALSE, sizeof (Kept));
  inbox = g_array_new (FALSE, FALSE, sizeof (MrParcel));
  g_array_set_clear_func (kept, kept_clear);
  for (int i = OPTIONS; i + 1 < argc; i += 2)
    mr_job_set_option (job, argv[i], argv[i + 1]);
  mr_cluster_take_job (job, g_ascii_strtoull (argv[CORES], NULL, 10), argv[TASK_SIZE], argv[BROADCAST_SIZE],
                       run_pass);

  int code = mr_job_run (job);
  if (code)
    fprintf (stderr, "%s\n", mr_job_error (job));
  g_array_unref (kept);
  g_array_unref (inbox);
  return code;
}
