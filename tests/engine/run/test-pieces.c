/* Random jobs around a step that multiplies rows. However small its pieces, and whatever the threads and
 * batches, the output, the counts and the failure are those of a run in which it makes no pieces. */
#include "lib/catalog.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

enum { SEED = 4711, N_JOBS = 150, N_ROWS = 40 };

typedef struct {
  gint64 piece_rows;
} RepeatParams;

/* Makes one to four rows of each, in which the one column is ten times as much, plus the copy's number. */
static void
repeat_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  guint32 most = ((const RepeatParams *) mr_step_params (step))->piece_rows, next = 0, copy = 0;
  MrArena *arena = mr_task_arena (task);
  MrArenaMark mark = mr_arena_mark (arena);

  for (;;) {
    guint32 *parents = mr_arena_array (arena, guint32, most), count = 0;
    MrColumn *column = mr_arena_array (arena, MrColumn, 1);

    *column = mr_column_new (MR_TYPE_LONG, most, arena);
    for (; count < most && next < batch->rows.count; count++) {
      gint64 value = batch->columns->ints[parents[count] = mr_rows_at (batch->rows, next)];

      column->ints[count] = 10 * value + copy;
      copy = (copy + 1) % (1 + value % 4);
      next += copy == 0;
    }

    MrBatch piece = mr_batch_derive (batch, column, parents, count, arena);
    mr_task_begin_piece (task, &piece);
    mr_task_emit (task, 0, piece);
    if (next == batch->rows.count || !mr_task_flush (task))
      return;
    /* Whatever still points here will show. */
    mr_arena_rewind (arena, mark);
    memset (mark.next, 0xAA, mark.end - mark.next);
  }
}

static const MrComponent repeat = {
  .name = "repeat",
  .inputs = MR_PORTS ({ .name = "from" }),
  .outputs = MR_PORTS ({ .name = "out" }),
  .params_size = sizeof (RepeatParams),
  .params = MR_PARAMS ({ .name = "piece", MR_INTEGER (RepeatParams, piece_rows, 1, G_MAXINT32) }),
  .push = repeat_push,
};

static void
add_random_step (GRand *random, MrNode *job, guint number)
{
  static const char *const kinds[] = { "repeat", "log-row", "log-row", "filter", "filter" };
  const char *kind = kinds[g_rand_int_range (random, 0, G_N_ELEMENTS (kinds))];
  g_autofree char *id = g_strdup_printf ("s%u", number);
  g_autofree char *from = g_strdup_printf ("s%u", g_rand_int_range (random, (int) number / 2, (int) number));
  g_autofree char *fails =
      g_strdup_printf ("7 / (n %% %d) >= 0 && n %% 5 != 0", g_rand_int_range (random, 9, 200));
  MrNode *step = mr_node_add (job, kind);

  mr_node_set (step, "id", id);
  mr_node_set (step, "from", from);
  if (strcmp (kind, "repeat") == 0)
    mr_node_set (step, "piece", "${piece}");
  if (strcmp (kind, "log-row") == 0)
    mr_node_set (step, "print-name", "true");
  if (strcmp (kind, "log-row") == 0 && g_rand_int_range (random, 0, 4) == 0)
    mr_node_set (step, "mode", "vertical");
  if (strcmp (kind, "filter") == 0) {
    mr_node_set (step, "condition", fails);
    mr_node_set (step, "die-on-error", g_rand_int_range (random, 0, 4) ? "false" : "true");
    mr_node_set (step, "max-rejects", g_rand_int_range (random, 0, 3) ? "9999" : "2");
  }
}

static MrNode *
random_job (GRand *random)
{
  MrNode *job = mr_node_new ("job"), *source;

  mr_node_set (mr_node_add (job, "context"), "name", "piece");
  source = mr_node_add (job, "file-input-ebcdic");
  mr_node_set (source, "id", "s0");
  mr_node_set (source, "file", "in.dat");
  mr_node_set (source, "encoding", "ASCII");
  mr_node_set (source, "record-format", "fixed");
  source = mr_node_add (source, "column");
  mr_node_set (source, "name", "n");
  mr_node_set (source, "picture", "99");
  for (guint number = 1; number < 9; number++)
    add_random_step (random, job, number);
  return job;
}

/* All that the run prints, and its counts. */
static char *
transcript (const MrNode *job, const char *piece, guint threads, guint32 batch_rows)
{
  MrRunOptions options = { .components =
                               (const MrComponent *[]){ &repeat, mr_component_find ("filter"),
                                                        mr_component_find ("log-row"),
                                                        mr_component_find ("file-input-ebcdic"), NULL },
                           .contexts = MR_CHOICES (piece),
                           .threads = threads,
                           .batch_rows = batch_rows,
                           .log_level = MR_LOG_WARNING };
  int file = open ("console", O_WRONLY | O_CREAT | O_TRUNC, 0600), out = dup (STDOUT_FILENO),
      err = dup (STDERR_FILENO);
  g_autofree char *printed = NULL;

  dup2 (file, STDOUT_FILENO);
  dup2 (file, STDERR_FILENO);
  g_autoptr (MrRun) run = mr_run_new (mr_node_copy (job), &options);
  int exit_code = mr_run_execute (run);
  dup2 (out, STDOUT_FILENO);
  dup2 (err, STDERR_FILENO);
  close (file);
  close (out);
  close (err);
  g_assert_cmpint (exit_code, !=, MR_EXIT_USAGE);
  g_assert_true (g_file_get_contents ("console", &printed, NULL, NULL));

  GString *text = g_string_new (printed);
  for (guint i = 0; i < mr_run_n_steps (run); i++) {
    const MrStepResult *step = mr_run_step (run, i);

    g_string_append_printf (text, "%s: %lu in, %lu out, %lu filtered, %lu bad, %s\n", step->id,
                            step->counts.rows_in, g_array_index (step->outputs, MrTally, 0).count,
                            step->counts.filtered, step->counts.rejected,
                            step->error_message ? step->error_message : "");
  }
  return g_string_free (text, FALSE);
}

static void
test_pieces_change_nothing (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);
  guint n_failed = 0;

  for (guint i = 0; i < N_JOBS; i++) {
    g_autoptr (MrNode) job = random_job (random);
    g_autofree char *whole = transcript (job, "piece=70000", 1, 1);
    g_autofree char *ones = transcript (job, "piece=1", 1, 0), *threes = transcript (job, "piece=3", 7, 5);
    g_autofree char *some = transcript (job, "piece=17", 2, 9);

    g_assert_cmpstr (ones, ==, whole);
    g_assert_cmpstr (threes, ==, whole);
    g_assert_cmpstr (some, ==, whole);
    n_failed += strstr (whole, "millrace: error") != NULL;
  }
  g_assert_cmpuint (n_failed, >, N_JOBS / 10);
  g_assert_cmpuint (n_failed, <, N_JOBS - N_JOBS / 10);
}

int
main (int argc, char **argv)
{
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autoptr (GString) input = g_string_new (NULL);

  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/pieces/change-nothing", test_pieces_change_nothing);
  for (guint n = 1; n <= N_ROWS; n++)
    g_string_append_printf (input, "%02u", n);
  g_assert_cmpint (g_chdir (folder), ==, 0);
  g_assert_true (g_file_set_contents ("in.dat", input->str, -1, NULL));

  int result = g_test_run ();
  g_remove ("in.dat");
  g_remove ("console");
  g_remove (folder);
  return result;
}
