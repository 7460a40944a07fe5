/* Taking and feeding through the public calls: round trips, and the life of streams and arrays. */
#include "engine/data/cpu.h"
#include "formats/arrow/layout.h"
#include "tests/lib/support.h"

#include <errno.h>
#include <uv.h>

typedef struct ArrowArrayStream Stream;
typedef struct ArrowArray Array;

static GRand *dice;

/* About 100 MB, which is more than a queue holds. */
#define MANY 100000
#define NUMBERS(count)                                                                                       \
  "<generate-rows id='in' count='" G_STRINGIFY (                                                             \
      count) "'><column name='n' type='long' value='row_number'/>"                                           \
             "<column name='pad' value='\"x\".repeat(1000)'/></generate-rows>"

static Stream
take (MrJob *job, const char *output)
{
  Stream rows;

  g_assert_cmpint (mr_job_take (job, output, &rows), ==, 0);
  return rows;
}

static Array
next (Stream *rows)
{
  Array array;
  int code = rows->get_next (rows, &array);

  g_assert_cmpstr (code ? rows->get_last_error (rows) : NULL, ==, NULL);
  return array;
}

/* Expects the first column to count on from `*count`. */
static void
count_on (Array *array, gint64 *count)
{
  const gint64 *numbers = array->children[0]->buffers[1];

  g_assert_cmpint (array->children[0]->length, ==, array->length);
  for (gint64 i = 0; i < array->length; i++)
    g_assert_cmpint (numbers[i], ==, ++*count);
  array->release (array);
}

/* Gives the number of rows, and releases the stream. `failure` is part of the message that it must end with.
 */
static gint64
drain (Stream *rows, const char *failure)
{
  gint64 count = 0;
  Array array;
  int code;

  while (!(code = rows->get_next (rows, &array)) && array.release)
    count_on (&array, &count);
  g_assert_cmpstr (code && !(failure && strstr (rows->get_last_error (rows), failure))
                       ? rows->get_last_error (rows)
                       : NULL,
                   ==, NULL);
  g_assert_cmpint (code, ==, failure ? EIO : 0);
  g_assert_cmpint (rows->get_next (rows, &array), ==, code);
  rows->release (rows);
  return count;
}

/* Round trips */

static void
vary (MrJob *job)
{
  g_autofree char *threads = g_strdup_printf ("%d", g_rand_int_range (dice, 1, 5));
  g_autofree char *batch_rows =
      g_strdup_printf ("%d", g_rand_int_range (dice, 1, 1 << g_rand_int_range (dice, 3, 12)));

  g_assert_cmpint (mr_job_set_option (job, "threads", threads), ==, 0);
  g_assert_cmpint (mr_job_set_option (job, "batch-rows", batch_rows), ==, 0);
}

/* The rows of the step `out` give the same JSON after they have been through Arrow. */
static void
assert_round_trip (const char *steps)
{
  g_autofree char *all = g_strconcat (steps, "<file-output-json from='out' file='direct.jsonl'/>", NULL);

  for (int round = 0; round < 4; round++) {
    g_autoptr (MrJob) giver = open_steps (all);
    g_autoptr (MrJob) taker =
        open_steps ("<fixed-rows id='in'/><file-output-json from='in' file='fed.jsonl'/>");
    g_autofree char *direct = NULL;

    vary (giver);
    vary (taker);

    Stream rows = take (giver, "out");
    mr_job_feed (taker, "in", &rows);
    g_assert_null (rows.release);
    mr_job_run (taker);
    g_assert_cmpstr (mr_job_error (taker), ==, NULL);
    g_assert_true (g_file_get_contents ("direct.jsonl", &direct, NULL, NULL));
    g_assert_cmpuint (strlen (direct), >, 10000);
    assert_file ("fed.jsonl", direct);
  }
}

static void
test_every_type (void)
{
  static const char *const columns[][2] = {
    { "type='boolean'", "r % 3 == 0" },
    { "type='byte'", "r % 128" },
    { "type='short'", "r % 32768" },
    { "type='int'", "r % 2147483648L" },
    { "type='long'", "r * 99999999" },
    { "type='float'", "(float) r / 7" },
    { "type='double'", "r / 7.0" },
    { "type='decimal' length='15' scale='2'", "BigDecimal.valueOf(r, 2)" },
    { "type='decimal' scale='4'", "BigDecimal.valueOf(r, 2).multiply(BigDecimal.valueOf(r, 2))" },
    { "type='string'", "\"aé€\".repeat((int) (Math.random() * 20))" },
    { "type='bytes'", "String.valueOf(r).getBytes()" },
    { "type='date'", "new java.util.Date(r / 1000000 * 86400000L)" },
    { "type='timestamp'", "new java.util.Date(r)" },
  };
  g_autoptr (GString) steps = g_string_new (NULL);

  g_string_printf (steps, "<generate-rows id='in' count='3000' seed='%d'>", g_rand_int_range (dice, 0, 1000));
  g_string_append (steps, "<column name='r' type='long' value='(long) ((Math.random() - 0.5) * 1e11)'/>");
  for (gsize i = 0; i < G_N_ELEMENTS (columns); i++)
    g_string_append_printf (
        steps,
        "<column name='a%zu' %s value='%s'/>"
        "<column name='b%zu' %s value='row_number > 700 &amp;&amp; Math.random() > 0.7 ? null : a%zu'/>",
        i, columns[i][0], columns[i][1], i, columns[i][0], i);
  g_string_append (steps, "</generate-rows><filter id='out' from='in' condition='r % 5 != 0'/>");
  assert_round_trip (steps->str);
}

/* In EBCDIC. A blank is a null. */
static int
add_digit (GString *record, int most, gboolean may_be_blank)
{
  int digit = g_rand_int_range (dice, 0, most + 1);

  g_string_append_c (record, may_be_blank && g_rand_boolean (dice) ? 0x40 : 0xF0 + digit);
  return digit;
}

static void
test_nesting (void)
{
  g_autoptr (GString) data = g_string_new (NULL);

  write_file ("in.cpy", "       01 R.\n"
                        "       05 A PIC 9.\n"
                        "       05 G.\n"
                        "       10 B PIC V9.\n"
                        "       05 N PIC 9.\n"
                        "       05 LINE OCCURS 0 TO 4 DEPENDING ON N.\n"
                        "       10 K PIC X.\n"
                        "       10 M PIC 9.\n"
                        "       10 TAG PIC 9 OCCURS 0 TO 3 DEPENDING ON M.\n");
  for (int i = 0; i < 2000; i++) {
    gsize start = data->len;

    g_string_append_len (data, "\0\0\0\0", 4);
    add_digit (data, 9, FALSE);
    add_digit (data, 9, TRUE);
    for (int lines = add_digit (data, 4, FALSE); lines > 0; lines--) {
      add_digit (data, 9, TRUE);
      for (int tags = add_digit (data, 3, FALSE); tags > 0; tags--)
        add_digit (data, 9, TRUE);
    }
    data->str[start + 1] = (char) (data->len - start);
  }
  g_assert_true (g_file_set_contents ("in.dat", data->str, (gssize) data->len, NULL));
  assert_round_trip ("<file-input-ebcdic id='out' file='in.dat' copybook='in.cpy'/>");
  assert_round_trip ("<file-input-ebcdic id='in' file='in.dat' copybook='in.cpy'/>"
                     "<filter id='out' from='in' condition='A != 3'/>");
}

static void
test_each_instruction_set (void)
{
  for (MrSimd level = 0; level < mr_simd_level (); level++) {
    g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
    g_auto (GStrv) environment =
        g_environ_setenv (g_get_environ (), "MILLRACE_SIMD", mr_simd_names[level], TRUE);
    int status;

    g_assert_true (g_spawn_sync (NULL, (char *[]){ program, "-p", "/arrow/round-trip", NULL }, environment,
                                 G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, NULL, &status, NULL));
    g_assert_cmpint (status, ==, 0);
  }
}

/* The life of a stream */

static void
test_schema_before_the_start (void)
{
  g_autoptr (MrJob) job = open_steps (
      "<file-input-delimited id='in' file='in.csv'/><file-output-json from='in' file='out.jsonl'/>");
  Stream rows = take (job, "in");
  struct ArrowSchema schema;
  Array array;

  write_file ("in.csv", "id,name\n1,a\n");
  g_assert_cmpint (rows.get_schema (&rows, &schema), ==, 0);
  g_assert_cmpint (schema.n_children, ==, 2);
  g_assert_cmpstr (schema.children[1]->name, ==, "name");
  schema.release (&schema);

  write_file ("in.csv", "id,town\n1,a\n");
  g_assert_cmpint (rows.get_next (&rows, &array), ==, EIO);
  g_assert_nonnull (strstr (rows.get_last_error (&rows), "the columns have changed"));
  g_assert_false (g_file_test ("out.jsonl", G_FILE_TEST_EXISTS));
  rows.release (&rows);
}

static void
test_schema_of_a_later_subjob (void)
{
  g_autoptr (MrJob) job = open_steps (NUMBERS (3) "<file-output-delimited from='in' file='a.csv'/>"
                                                  "<trigger from='in' on='ok' to='again'/>"
                                                  "<file-input-delimited id='again' file='a.csv'/>");
  Stream rows = take (job, "again");
  struct ArrowSchema schema;

  g_assert_cmpint (rows.get_schema (&rows, &schema), ==, 0);
  g_assert_cmpstr (schema.children[1]->name, ==, "pad");
  schema.release (&schema);
  rows.release (&rows);
}

static void
test_unknown_output (void)
{
  g_autoptr (MrJob) job = open_steps (NUMBERS (3));
  Stream rows = take (job, "in.rejects");
  struct ArrowSchema schema;

  g_assert_cmpint (rows.get_schema (&rows, &schema), ==, EIO);
  drain (&rows, "Did you mean \"reject\"?");
}

#define FAILING_AT(row) "<filter id='check' from='in' condition='1 / (n - " #row ") != 7'/>"

static void
test_rows_before_a_failure (void)
{
  g_autoptr (MrJob) job = open_steps (NUMBERS (9000) FAILING_AT (5000));
  vary (job);

  Stream rows = take (job, "check");
  g_assert_cmpint (drain (&rows, "row 5000 of in"), ==, 4999);
  assert_failure (job, 1, "row 5000 of in");
}

static void
test_failure_after_the_last_row (void)
{
  g_autoptr (MrJob) job =
      open_steps (NUMBERS (10) "<trigger from='in' on='ok' to='end'/><die id='end' message='no'/>");
  Stream rows = take (job, "in");

  g_assert_cmpint (drain (&rows, "end: no"), ==, 10);
}

static void
test_failure_that_the_job_outlives (void)
{
  g_autoptr (MrJob) job = mr_job_open_text (
      "<job name='test' format='1' handled-errors='pass'>" NUMBERS (10) FAILING_AT (
          5) "<trigger from='in' on='subjob-error' to='note'/><file-touch id='note' file='failed'/></job>",
      NULL);
  Stream rows = take (job, "check");

  g_assert_cmpint (drain (&rows, "row 5 of in"), ==, 4);
  g_assert_cmpint (mr_job_run (job), ==, 0);
}

static void
test_turns_and_pieces (void)
{
  g_autoptr (MrJob) job = open_steps (
      "<loop id='turn' first='0' last='2'/><trigger from='turn' on='each' to='in'/>"
      "<generate-rows id='in' count='10'><column name='n' type='long' value='turn.value * 10 + row_number'/>"
      "<column name='items' value='\"a,\".repeat(4999) + \"a\"'/></generate-rows>"
      "<normalize id='split' from='in' field='items'/>"
      "<map id='number' from='split'><output name='out'>"
      "<column name='n' type='long' value='Numeric.sequence(\"s\", 1, 1)'/></output></map>");
  Stream rows = take (job, "in"), pieces = take (job, "number");

  g_assert_cmpint (drain (&rows, NULL), ==, 30);
  g_assert_cmpint (drain (&pieces, NULL), ==, 150000);
}

static void
test_streams_in_any_order (void)
{
  g_autoptr (MrJob) job = open_steps (NUMBERS (MANY));
  Stream begun = take (job, "in"), rejects = take (job, "in.reject");
  gint64 count = 0;

  mr_job_set_option (job, "memory", "16M");
  Array array = next (&begun);
  g_assert_cmpint (drain (&rejects, NULL), ==, 0);
  for (; array.release; array = next (&begun))
    count_on (&array, &count);
  g_assert_cmpint (count, ==, MANY);
  begun.release (&begun);
}

static void
test_run_before_reading (void)
{
  MrJob *job = open_steps (NUMBERS (MANY));
  Stream rows = take (job, "in");

  g_assert_cmpint (mr_job_run (job), ==, 0);
  mr_job_free (job);
  g_assert_cmpint (drain (&rows, NULL), ==, MANY);
}

static void
test_consumer_holds_the_job_back (void)
{
  g_autoptr (MrJob) job = open_steps (NUMBERS (MANY));
  Stream rows = take (job, "in");
  Array array = next (&rows);

  array.release (&array);
  g_usleep (G_USEC_PER_SEC);
  mr_job_cancel (job);
  assert_failure (job, 1, "cancelled");
  rows.release (&rows);
}

static void
test_release_stops_the_job (void)
{
  g_autoptr (MrJob) job = open_steps (NUMBERS (2000000000));
  Stream rows = take (job, "in");
  Array array = next (&rows);

  rows.release (&rows);
  assert_failure (job, 1, "cancelled");
  count_on (&array, &(gint64){ 0 });
}

static void
test_release_spares_other_outputs (void)
{
  MrJob *job = open_steps (NUMBERS (MANY) "<map id='last' from='in'><output name='out' filter='n == 100000'>"
                                          "<column name='n'/></output></map>"
                                          "<file-output-delimited from='last' file='out.csv'/>");
  Stream rows = take (job, "in");
  Array array = next (&rows);

  mr_job_free (job);
  array.release (&array);
  rows.release (&rows);
  assert_file ("out.csv", "n\n100000\n");
}

static void
test_an_item_waits_for_its_reader (void)
{
  MrJob *job = open_steps (
      "<watch-folder id='drop' folder='in' done='done' quiet-time='0s'/>"
      "<trigger from='drop' on='each' to='read'/><file-input-delimited id='read' file='${drop.path}'>"
      "<column name='n' type='long'/></file-input-delimited>");
  Stream rows = take (job, "read");

  g_assert_cmpint (g_mkdir_with_parents ("in", 0777), ==, 0);
  write_file ("in/a.csv", "n\n1\n");
  write_file ("in/b.csv", "n\n2\n");

  Array array = next (&rows);
  count_on (&array, &(gint64){ 0 });
  while (!g_file_test ("done/a.csv", G_FILE_TEST_EXISTS))
    g_usleep (G_USEC_PER_SEC / 100);
  g_usleep (G_USEC_PER_SEC / 10);
  rows.release (&rows);
  mr_job_free (job);
  assert_file ("in/b.csv", "n\n2\n");
}

static void
release_array (void *array)
{
  mr_arrow_release ((Array *) array);
}

static void
test_children_outlive_all_else (void)
{
  MrJob *job = open_steps (NUMBERS (5000));
  Stream rows = take (job, "in");
  Array array = next (&rows), numbers = *array.children[0];
  uv_thread_t thread;

  array.children[0]->release = NULL;
  g_assert_cmpint (uv_thread_create (&thread, release_array, &array), ==, 0);
  rows.release (&rows);
  mr_job_free (job);
  uv_thread_join (&thread);
  g_assert_cmpint (((const gint64 *) numbers.buffers[1])[numbers.length - 1], ==, numbers.length);
  numbers.release (&numbers);
}

/* Feeding */

/* Expects the job to fail on the rows of the step `check` of another, and to release them. */
static void
assert_fed_failure (const char *steps, const char *source, int code, const char *message)
{
  g_autoptr (MrJob) giver = open_steps (NUMBERS (9000) FAILING_AT (5000));
  g_autoptr (MrJob) job = open_steps (steps);
  Stream rows = take (giver, "check");

  mr_job_feed (job, source, &rows);
  assert_failure (job, code, message);
  g_assert_false (g_file_test ("out.csv", G_FILE_TEST_EXISTS));
}

#define WRITE "<file-output-delimited id='write' from='in' file='out.csv'/>"

static void
test_feeding_fails (void)
{
  assert_fed_failure ("<fixed-rows id='in'/>" WRITE, "in", 1, "in: the stream has failed: check: row 5000");
  assert_fed_failure ("<fixed-rows id='in'><column name='n' type='byte'/></fixed-rows>" WRITE, "in", 1,
                      "row 128 of in");
  assert_fed_failure ("<fixed-rows id='in'><column name='pod'/></fixed-rows>" WRITE, "in", 2,
                      "no column \"pod\"");
  assert_fed_failure ("<fixed-rows id='in'/>" WRITE, "inn", 2, "Did you mean \"in\"?");
  assert_fed_failure ("<fixed-rows id='in'/>" WRITE, "write", 2, "write is no source");
}

static void
test_a_feed_is_read_once (void)
{
  g_autoptr (MrJob) giver = open_steps (NUMBERS (3));
  g_autoptr (MrJob) job =
      open_steps ("<loop id='turn' first='1' last='2'/><trigger from='turn' on='each' to='in'/>"
                  "<fixed-rows id='in'/>");
  Stream rows = take (giver, "in");

  mr_job_feed (job, "in", &rows);
  assert_failure (job, 1, "can be read only once");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  dice = g_rand_new_with_seed (g_test_thorough () ? g_test_rand_int () : 1);
  add_test ("/arrow/round-trip/every-type", test_every_type);
  add_test ("/arrow/round-trip/nesting", test_nesting);
  add_test ("/arrow/each-instruction-set", test_each_instruction_set);
  add_test ("/arrow/take/schema-before-the-start", test_schema_before_the_start);
  add_test ("/arrow/take/schema-of-a-later-subjob", test_schema_of_a_later_subjob);
  add_test ("/arrow/take/unknown-output", test_unknown_output);
  add_test ("/arrow/take/rows-before-a-failure", test_rows_before_a_failure);
  add_test ("/arrow/take/failure-after-the-last-row", test_failure_after_the_last_row);
  add_test ("/arrow/take/failure-that-the-job-outlives", test_failure_that_the_job_outlives);
  add_test ("/arrow/take/turns-and-pieces", test_turns_and_pieces);
  add_test ("/arrow/take/streams-in-any-order", test_streams_in_any_order);
  add_test ("/arrow/take/run-before-reading", test_run_before_reading);
  add_test ("/arrow/take/consumer-holds-the-job-back", test_consumer_holds_the_job_back);
  add_test ("/arrow/take/release-stops-the-job", test_release_stops_the_job);
  add_test ("/arrow/take/release-spares-other-outputs", test_release_spares_other_outputs);
  add_test ("/arrow/take/an-item-waits-for-its-reader", test_an_item_waits_for_its_reader);
  add_test ("/arrow/take/children-outlive-all-else", test_children_outlive_all_else);
  add_test ("/arrow/feed/failures", test_feeding_fails);
  add_test ("/arrow/feed/read-once", test_a_feed_is_read_once);
  return g_test_run ();
}
