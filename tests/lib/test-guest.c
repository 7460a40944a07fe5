/* The library in programs with habits of their own. */
#include "tests/lib/support.h"

#include <fcntl.h>
#include <locale.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define ROWS "<generate-rows id='make' count='20000'><column name='n' value='row_number'/></generate-rows>"
#define EVENTFUL                                                                                             \
  "<generate-rows id='make' count='50'><column name='n' value='row_number'/></generate-rows>"                \
  "<sort id='sorted' from='make' by='n desc'/><file-output-parquet from='sorted' file='/dev/null'/>"

static void
assert_is_default (int number)
{
  struct sigaction action;
  sigset_t blocked;

  sigaction (number, NULL, &action);
  pthread_sigmask (SIG_BLOCK, NULL, &blocked);
  g_assert_true (action.sa_handler == SIG_DFL);
  g_assert_false (sigismember (&blocked, number));
}

static void
test_closed_pipe (void)
{
  int ends[2], saved = dup (STDOUT_FILENO);
  g_autoptr (MrJob) job = open_steps (ROWS "<log-row from='make'/>");

  signal (SIGPIPE, SIG_DFL);
  fflush (stdout);
  g_assert_cmpint (pipe (ends), ==, 0);
  close (ends[0]);
  dup2 (ends[1], STDOUT_FILENO);
  mr_job_run (job);
  dup2 (saved, STDOUT_FILENO);
  close (ends[1]);
  close (saved);
  assert_failure (job, 1, "the reader of standard output has gone");
  assert_is_default (SIGPIPE);
  assert_is_default (SIGINT);
}

static void
test_limit_on_file_size (void)
{
  g_autoptr (MrJob) job = open_steps (ROWS "<file-output-json from='make' file='out.jsonl'/>");
  struct rlimit usual;

  signal (SIGXFSZ, SIG_DFL);
  getrlimit (RLIMIT_FSIZE, &usual);
  setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 1000, usual.rlim_max });
  mr_job_run (job);
  setrlimit (RLIMIT_FSIZE, &usual);
  assert_failure (job, 1, "File too large");
}

static void
test_programs (void)
{
  g_autoptr (MrJob) piped = open_steps ("<command shell='kill -PIPE $$'/>");
  g_autoptr (MrJob) unseen = open_steps ("<command line='false'/>");

  assert_failure (piped, 1, "exit code 141");
  signal (SIGCHLD, SIG_IGN);
  mr_job_run (unseen);
  signal (SIGCHLD, SIG_DFL);
  assert_failure (unseen, 1, "exit code is unknown");
}

static void
take_locale_with_comma (void)
{
  g_autofree char *here = g_get_current_dir ();
  char text[sizeof "0,5"];

  write_file (
      "map",
      "<code_set_name> ANSI_X3.4-1968\n<escape_char> /\nCHARMAP\n<U0000>..<U007F> /x00\nEND CHARMAP\n");
  write_file ("source", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
  g_assert_true (g_spawn_command_line_sync ("localedef --quiet -c -f ./map -i ./source ./comma", NULL, NULL,
                                            NULL, NULL));
  g_setenv ("LOCPATH", here, TRUE);
  g_assert_nonnull (setlocale (LC_NUMERIC, "comma"));
  g_snprintf (text, sizeof text, "%.1f", 0.5);
  g_assert_cmpstr (text, ==, "0,5");
}

static void
test_decimal_comma (void)
{
  take_locale_with_comma ();
  write_file ("in.csv", "x\n1.5\n2.5e-3\n");

  g_autoptr (MrJob) job = run_steps (
      "<file-input-delimited id='read' file='in.csv'><column name='x' type='double'/></file-input-delimited>"
      "<map id='more' from='read'><output name='out'><column name='x' value='x * 0.5'/>"
      "<column name='text' value='String.format(\"%.2f\", x)'/></output></map>"
      "<file-output-json from='more.out' file='out.jsonl'/>");
  assert_file ("out.jsonl", "{\"x\":0.75,\"text\":\"1.50\"}\n{\"x\":0.00125,\"text\":\"0.00\"}\n");
  g_assert_false (g_regex_match_simple ("\\d,\\d", mr_job_report (job), 0, 0));
  g_assert_cmpstr (setlocale (LC_NUMERIC, NULL), ==, "comma");
  setlocale (LC_NUMERIC, "C");
}

static void *
run_deep_code (void *unused)
{
  g_autofree char *opening = g_strnfill (1000, '('), *closing = g_strnfill (1000, ')');
  g_autofree char *steps =
      g_strconcat ("<java>globalMap.put(\"n\", ", opening, "1", closing, ");</java>", NULL);
  g_autoptr (MrJob) job = open_steps (steps);

  g_assert_cmpint (mr_job_check (job), ==, 0);
  g_assert_cmpint (mr_job_run (job), ==, 0);
  g_assert_cmpstr (mr_job_global (job, "n"), ==, "1");
  return NULL;
}

static void
test_small_stack (void)
{
  pthread_attr_t attributes;
  pthread_t thread;

  pthread_attr_init (&attributes);
  pthread_attr_setstacksize (&attributes, MAX (PTHREAD_STACK_MIN, 48 << 10));
  g_assert_cmpint (pthread_create (&thread, &attributes, run_deep_code, NULL), ==, 0);
  pthread_join (thread, NULL);
  pthread_attr_destroy (&attributes);
}

static const char *accounts, *copybook;

static void *
run_some (void *data)
{
  const char *name = data;
  g_autofree char *steps = g_strdup_printf (
      ROWS "<aggregate id='sum' from='make'><column name='n' function='sum' of='n'/></aggregate>"
           "<file-output-xml from='sum' file='%s.xml'/><xml-validate file='%s.xml' xsd='any.xsd'/>"
           "<xml-transform file='%s.xml' stylesheet='text.xsl' to='%s'/>",
      name, name, name, name);

  for (int i = 0; i < 5; i++) {
    g_autoptr (MrJob) decoder = mr_job_open_decoder (accounts);

    mr_job_set_option (decoder, "copybook", copybook);
    g_assert_cmpint (mr_job_run (decoder), ==, 0);
    g_assert_cmpstr (mr_job_global (decoder, "read_NB_LINE"), ==, "6");

    g_autoptr (MrJob) job = run_steps (steps);
    g_assert_cmpstr (mr_job_global (job, "make_NB_LINE"), ==, "20000");
    assert_file (name, "200010000");
  }
  return NULL;
}

static void
test_jobs_at_once (void)
{
  static char names[][2] = { "a", "b", "c", "d" };
  pthread_t threads[G_N_ELEMENTS (names)];

  accounts = example_file ("accounts.dat");
  copybook = example_file ("accounts.cpy");
  write_file ("any.xsd", "<schema xmlns='http://www.w3.org/2001/XMLSchema'><element name='rows'/></schema>");
  write_file (
      "text.xsl",
      "<transform xmlns='http://www.w3.org/1999/XSL/Transform' version='1.0'><output "
      "method='text'/><template match='/'><value-of select='normalize-space(.)'/></template></transform>");
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    pthread_create (&threads[i], NULL, run_some, names[i]);
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    pthread_join (threads[i], NULL);
}

static guint
count_entries (const char *folder)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  guint count = 0;

  while (g_dir_read_name (entries))
    count++;
  return count;
}

enum { JOBS = 200 };

static void *
run_many (void *unused)
{
  for (int i = 0; i < JOBS; i++) {
    g_autoptr (MrJob) good = run_steps (EVENTFUL), bad = mr_job_open_decoder ("missing.dat");

    g_assert_nonnull (mr_job_global (good, "make_NB_LINE"));
    mr_job_set_option (bad, "copybook", copybook);
    mr_job_set_option (bad, "output", "out.csv");
    assert_failure (bad, 1, "missing.dat");
  }
  return NULL;
}

/* A thread holds on to some blocks that it has freed, until it ends. */
static gsize
bytes_after_many (void)
{
  pthread_t thread;

  copybook = example_file ("accounts.cpy");
  pthread_create (&thread, NULL, run_many, NULL);
  pthread_join (thread, NULL);
  return mallinfo2 ().uordblks;
}

static void
test_jobs_leave_nothing (void)
{
  enum { MOST_BYTES_FOR_EACH = 64 };
  gsize bytes = bytes_after_many ();
  guint descriptors = count_entries ("/proc/self/fd");

  g_assert_cmpuint (bytes_after_many (), <=, bytes + (gsize) JOBS * MOST_BYTES_FOR_EACH);
  g_assert_cmpuint (count_entries ("/proc/self/fd"), ==, descriptors);
}

static char *
make_up_names (void)
{
  g_autoptr (MrJob) job =
      run_steps ("<temporary-file id='file'/><java>globalMap.put(\"id\", UUID.randomUUID());</java>");

  return g_strconcat (mr_job_global (job, "file_FILEPATH"), "\n", mr_job_global (job, "id"), NULL);
}

static void
test_fork (void)
{
  int status = 0;

  g_free (make_up_names ());

  pid_t child = fork ();
  if (child == 0) {
    write_file ("child", make_up_names ());
    _exit (0);
  }
  waitpid (child, &status, 0);
  g_assert_cmpint (status, ==, 0);

  g_autofree char *ours = make_up_names (), *theirs = NULL;
  g_assert_true (g_file_get_contents ("child", &theirs, NULL, NULL));

  g_auto (GStrv) names = g_strsplit (ours, "\n", 0);
  g_assert_null (strstr (theirs, names[0]));
  g_assert_null (strstr (theirs, names[1]));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  /* Whoever starts the tests may have these ignored. */
  (void) signal (SIGINT, SIG_DFL);
  (void) signal (SIGPIPE, SIG_DFL);
  add_test ("/guest/jobs-at-once", test_jobs_at_once);
  add_test ("/guest/closed-pipe", test_closed_pipe);
  add_test ("/guest/limit-on-file-size", test_limit_on_file_size);
  add_test ("/guest/programs", test_programs);
  add_test ("/guest/decimal-comma", test_decimal_comma);
  add_test ("/guest/small-stack", test_small_stack);
  add_test ("/guest/jobs-leave-nothing", test_jobs_leave_nothing);
  add_test ("/guest/fork", test_fork);
  return g_test_run ();
}
