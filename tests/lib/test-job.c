/* The public calls. */
#include "tests/lib/support.h"

#include <glib/gstdio.h>
#include <pthread.h>
#include <signal.h>

#define NUMBERS(count)                                                                                       \
  "<generate-rows id='make' count='" count "'><column name='n' value='row_number'/></generate-rows>"
#define DIVIDE(attributes) "<filter id='keep' from='make' condition='6 / (n - 2) > 0' " attributes "/>"
#define WRITE(from) "<file-output-delimited id='write' from='" from "' file='out.csv'/>"

static void
test_file_with_contexts (void)
{
  g_autoptr (MrJob) job = mr_job_open ("jobs/job.xml");

  assert_failure (job, 2, "jobs/job.xml");
  mr_job_free (job);
  g_mkdir ("jobs", 0700);
  write_file ("jobs/job.xml", "<job><context name='rows' type='int' default='1'/>" NUMBERS ("${rows}")
                                  WRITE ("make") "</job>");
  job = mr_job_open ("jobs/job.xml");
  g_assert_cmpint (mr_job_set_context (job, "rows", "3"), ==, 0);
  g_assert_cmpint (mr_job_set_option (job, "set", "write.header=false"), ==, 0);
  g_assert_null (mr_job_global (job, "make_NB_LINE"));
  g_assert_cmpint (mr_job_run (job), ==, 0);
  g_assert_null (mr_job_error (job));
  g_assert_cmpstr (mr_job_global (job, "make_NB_LINE"), ==, "3");
  assert_file ("jobs/out.csv", "1\n2\n3\n");

  /* It runs once. */
  g_remove ("jobs/out.csv");
  g_assert_cmpint (mr_job_run (job), ==, 0);
  assert_file ("jobs/out.csv", NULL);
}

static void
test_talend_job (void)
{
  g_autoptr (MrJob) job =
      mr_job_open (g_test_get_filename (G_TEST_DIST, "examples/talend-job/Invoices_0.1.item", NULL));

  g_assert_cmpint (mr_job_check (job), ==, 0);
}

static void
test_where_paths_start (void)
{
  g_autoptr (MrJob) job =
      mr_job_open_text ("<job><context name='copy' type='path'/>" NUMBERS ("1")
                            WRITE ("make") "<file-output-json from='make' file='${copy}'/><file-output-json "
                                           "id='more' from='make' file='x'/></job>",
                        "home/unsaved.xml");

  mr_job_set_context (job, "copy", "copy.jsonl");
  mr_job_set_option (job, "set", "more.file=more.jsonl");
  mr_job_set_option (job, "report", "report.json");
  mr_job_set_option (job, "folder", "caller");
  g_assert_cmpint (mr_job_run (job), ==, 0);
  assert_file ("home/out.csv", "n\n1\n");
  assert_file ("caller/copy.jsonl", "{\"n\":1}\n");
  assert_file ("caller/more.jsonl", "{\"n\":1}\n");
  g_assert_true (g_file_test ("caller/report.json", G_FILE_TEST_EXISTS));
}

static void
test_wrong_usage (void)
{
  static const char *const cases[][3] = {
    { "treads", "2", "there is no option treads. Did you mean \"threads\"?" },
    { "threads", "0", "\"0\" is not a whole number from 1" },
    { "quiet", "true", "there is no option quiet" },
    { "set", "nobody.count=1", "nobody" },
    { "memory", NULL, "needs a name and a value" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (MrJob) job = open_steps (NUMBERS ("1") WRITE ("make"));

    mr_job_set_option (job, cases[i][0], cases[i][1]);
    mr_job_set_option (job, "threads", "1");
    assert_failure (job, 2, cases[i][2]);
    assert_file ("out.csv", NULL);
  }

  g_autoptr (MrJob) nameless = mr_job_open (NULL), broken = mr_job_open_text ("<job>", NULL);
  g_autoptr (MrJob) late = run_steps (NUMBERS ("1") WRITE ("make")), odd = open_steps ("");
  assert_failure (nameless, 2, "no job");
  assert_failure (broken, 2, "job:1");
  g_assert_cmpstr (mr_job_globals (broken), ==, "{}");
  g_assert_nonnull (strstr (mr_job_report (broken), "\"exit_code\": 2"));
  g_assert_cmpint (mr_job_set_option (late, "threads", "1"), ==, 2);
  assert_failure (late, 2, "once it has started");
  mr_job_set_context (odd, "a=b", "c");
  assert_failure (odd, 2, "without =");
  mr_job_free (NULL);
}

static void
test_check (void)
{
  g_autoptr (MrJob) good = open_steps (NUMBERS ("1") WRITE ("make"));
  g_autoptr (MrJob) bad =
      open_steps (NUMBERS ("1") "<log-row from='made'/><log-row from='make' mod='table'/>");

  g_assert_cmpint (mr_job_check (good), ==, 0);
  assert_file ("out.csv", NULL);
  mr_job_set_option (good, "set", "make.count=2");
  g_assert_cmpint (mr_job_check (good), ==, 0);
  g_assert_cmpint (mr_job_run (good), ==, 0);
  assert_file ("out.csv", "n\n1\n2\n");

  g_assert_cmpint (mr_job_check (bad), ==, 2);
  assert_failure (bad, 2, "\"made\"");
  assert_failure (bad, 2, "\"mod\"");
}

static void
test_globals (void)
{
  g_autoptr (MrJob) job = run_steps (
      "<java>globalMap.clear(); globalMap.put(\"sum\", new BigDecimal(\"12345678901234567890.50\"));"
      "globalMap.put(\"ok\", true); globalMap.put(\"text\", \"a\\\"é\"); globalMap.put(\"none\", null);"
      "globalMap.put(\"ratio\", 0.25); globalMap.put(\"odd\", Double.NaN);"
      "globalMap.put(\"list\", Arrays.asList(1, 2));</java>");
  const char *sum = mr_job_global (job, "sum");

  g_assert_true (g_str_has_prefix (
      mr_job_globals (job), "{\"sum\": 12345678901234567890.50, \"ok\": true, \"text\": \"a\\\"é\", "
                            "\"none\": null, \"ratio\": 0.25, \"odd\": \"NaN\", \"list\": \"[1, 2]\""));
  g_assert_cmpstr (mr_job_global (job, "text"), ==, "a\"é");
  g_assert_null (mr_job_global (job, "none"));
  g_assert_null (mr_job_global (job, "missing"));
  g_assert_cmpstr (sum, ==, "12345678901234567890.50");
}

static void
test_failures_are_not_printed (void)
{
  if (!g_test_subprocess ()) {
    g_test_trap_subprocess (NULL, 0, 0);
    g_test_trap_assert_passed ();
    g_test_trap_assert_stderr ("");
    return;
  }

  g_autoptr (MrJob) job = open_steps (NUMBERS ("3") DIVIDE ("") WRITE ("keep"));
  g_autoptr (MrJob) dying = open_steps ("<die id='end' code='7' message='enough'/>");
  assert_failure (job, 1, "keep: ");
  assert_file ("out.csv", NULL);
  g_assert_cmpstr (mr_job_global (job, "FAILED_STEP"), ==, "keep");
  g_assert_nonnull (strstr (mr_job_report (job), "\"exit_code\": 1"));
  assert_failure (dying, 7, "end: enough");
}

static void
test_what_a_job_outlives_is_printed (void)
{
  if (!g_test_subprocess ()) {
    g_test_trap_subprocess (NULL, 0, 0);
    g_test_trap_assert_passed ();
    g_test_trap_assert_stderr ("millrace: warning: keep: dropped a row: *\nmillrace: error: keep: *");
    return;
  }

  g_autoptr (MrJob) handled = mr_job_open_text (
      "<job handled-errors='pass'>" NUMBERS ("3") DIVIDE ("") WRITE (
          "keep") "<java id='note'>int i;</java><trigger from='make' on='subjob-error' to='note'/></job>",
      NULL);
  mr_job_free (run_steps (NUMBERS ("3") DIVIDE ("die-on-error='false'") WRITE ("keep")));
  g_assert_cmpint (mr_job_run (handled), ==, 0);
}

static MrJob *
open_accounts (const char *data)
{
  MrJob *job = mr_job_open_decoder (data);

  mr_job_set_option (job, "copybook", example_file ("accounts.cpy"));
  mr_job_set_option (job, "skip-when", "BALANCE > -10000");
  return job;
}

static void
test_decoder (void)
{
  const char *row = "100021,van der Berg,Nadia,-12800.33,10000.00,30,61,92\n";
  g_autoptr (MrJob) job = open_accounts (example_file ("accounts.dat"));

  mr_job_set_option (job, "output", "out.txt");
  mr_job_set_option (job, "to", "csv");
  mr_job_set_option (job, "write", "header=false");
  g_assert_cmpint (mr_job_run (job), ==, 0);
  assert_file ("out.txt", row);

  g_autoptr (MrJob) twice = open_accounts ("accounts.dat");
  mr_job_set_option (twice, "data", "accounts.dat");
  mr_job_set_option (twice, "folder", example_file ("."));
  g_assert_cmpint (mr_job_run (twice), ==, 0);
  g_assert_cmpstr (mr_job_global (twice, "read_NB_LINE"), ==, "2");

  g_autoptr (MrJob) destroyer = open_accounts ("out.txt"), aimless = open_accounts ("out.txt");
  mr_job_set_option (destroyer, "report", "./out.txt");
  assert_failure (destroyer, 2, "is the input");
  assert_file ("out.txt", row);
  mr_job_set_option (aimless, "to", "csv");
  assert_failure (aimless, 2, "need an `output`");
}

static gint64
count_rows (struct ArrowArrayStream *rows)
{
  for (gint64 count = 0;;) {
    struct ArrowArray batch;

    if (rows->get_next (rows, &batch) != 0)
      return -1;
    if (!batch.release)
      return count;
    count += batch.length;
    batch.release (&batch);
  }
}

static void
test_streams_outlive_their_job (void)
{
  MrJob *giver = open_steps (NUMBERS ("5000"));
  g_autoptr (MrJob) taker = open_steps ("<file-input-json id='read' file='none.jsonl'/>" WRITE ("read"));
  struct ArrowArrayStream between, rows;

  g_assert_cmpint (mr_job_take (giver, "make", &between), ==, 0);
  mr_job_free (giver);
  g_assert_cmpint (mr_job_feed (taker, "read", &between), ==, 0);
  g_assert_cmpint (mr_job_take (taker, "read", &rows), ==, 0);
  g_assert_cmpint (count_rows (&rows), ==, 5000);
  g_assert_true (g_file_test ("out.csv", G_FILE_TEST_EXISTS));
  g_assert_cmpstr (mr_job_global (taker, "write_NB_LINE"), ==, "5000");
  rows.release (&rows);
  g_assert_cmpint (mr_job_run (taker), ==, 0);
}

static void
test_streams_of_a_failed_job (void)
{
  g_autoptr (MrJob) job = open_steps (NUMBERS ("3") DIVIDE ("")), giver = open_steps (NUMBERS ("1"));
  struct ArrowArrayStream rows;

  mr_job_take (job, "keep", &rows);
  g_assert_cmpint (count_rows (&rows), ==, -1);
  g_assert_cmpstr (rows.get_last_error (&rows), ==, mr_job_error (job));
  rows.release (&rows);

  g_assert_cmpint (mr_job_take (job, "make", &rows), ==, 1);
  g_assert_null (rows.release);
  mr_job_take (giver, "make", &rows);
  g_assert_cmpint (mr_job_feed (job, "make", &rows), ==, 1);
  g_assert_null (rows.release);
  assert_failure (job, 1, "keep: ");
}

static MrJob *running;

static void
cancel_running (int number)
{
  mr_job_cancel (running);
}

static void *
signal_once_started (void *unused)
{
  while (!g_file_test ("started", G_FILE_TEST_EXISTS))
    g_usleep (1000);
  g_assert_cmpint (raise (SIGUSR1), ==, 0);
  return NULL;
}

static void
test_cancel (void)
{
  g_autoptr (MrJob) early = open_steps (NUMBERS ("1") WRITE ("make"));
  g_autoptr (MrJob) job = running =
      open_steps ("<java>new java.io.File(\"started\").createNewFile();</java>" NUMBERS (
          "1000000000000") "<filter id='none' from='make' condition='n == 1'/>" WRITE ("none"));
  pthread_t thread;

  mr_job_cancel (early);
  assert_failure (early, 1, "cancelled");

  sigaction (SIGUSR1, &(struct sigaction){ .sa_handler = cancel_running }, NULL);
  pthread_create (&thread, NULL, signal_once_started, NULL);
  assert_failure (job, 1, "cancelled");
  pthread_join (thread, NULL);
  assert_file ("out.csv", NULL);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test ("/job/file-with-contexts", test_file_with_contexts);
  add_test ("/job/talend-job", test_talend_job);
  add_test ("/job/where-paths-start", test_where_paths_start);
  add_test ("/job/wrong-usage", test_wrong_usage);
  add_test ("/job/check", test_check);
  add_test ("/job/globals", test_globals);
  add_test ("/job/failures-are-not-printed", test_failures_are_not_printed);
  add_test ("/job/what-a-job-outlives-is-printed", test_what_a_job_outlives_is_printed);
  add_test ("/job/decoder", test_decoder);
  add_test ("/job/streams-outlive-their-job", test_streams_outlive_their_job);
  add_test ("/job/streams-of-a-failed-job", test_streams_of_a_failed_job);
  add_test ("/job/cancel", test_cancel);
  return g_test_run ();
}
