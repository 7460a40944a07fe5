/* What only a program can see of a run: every file operation failing in turn, and memory over many runs. */
#include "engine/io/sys.h"
#include "lib/catalog.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N_ROWS = 20000 };

#define READER                                                                                               \
  "<job><file-input-ebcdic id='read' file='in.dat' encoding='ASCII' record-format='fixed'>"                  \
  "<column name='n' picture='9(8)'/></file-input-ebcdic>"

static const char two_outputs[] =
    READER "<file-output-delimited from='read' file='out/a.csv' header='false'/>"
           "<file-output-delimited from='read' file='out/b.csv' header='false'/></job>";

static void
put_file (const char *path, const char *text)
{
  g_remove (path);
  g_assert_true (g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
}

static MrRun *
bind_job (const char *xml, const MrRunOptions *options)
{
  put_file ("job.xml", xml);

  MrRun *run = mr_job_bind (mr_job_read ("job.xml", NULL), options);
  g_assert_cmpuint (mr_run_problems (run)->len, ==, 0);
  return run;
}

static guint
count_entries (const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  guint count = 0;

  while (g_dir_read_name (dir))
    count++;
  return count;
}

/* Writes the input, and gives the output that it should lead to. */
static char *
make_input (guint n_rows)
{
  g_autoptr (GString) input = g_string_new (NULL);
  GString *expected = g_string_new (NULL);

  for (guint i = 0; i < n_rows; i++) {
    g_string_append_printf (input, "%08u", i * 997);
    g_string_append_printf (expected, "%u\n", i * 997);
  }
  put_file ("in.dat", input->str);
  g_mkdir ("out", 0777);
  return g_string_free (expected, FALSE);
}

static struct {
  int countdown;     /* calls to go before the one that fails */
  gboolean lasting;  /* all after it fail too */
  gboolean renamed;  /* a file got its name, or was about to */
  GString *sequence; /* of the calls that order a commit */
} fault;

static int
inject (MrSysCall call, gsize *size)
{
  int left = g_atomic_int_add (&fault.countdown, -1);

  if (left == 0 || (left < 0 && fault.lasting))
    return ENOSPC;
  if (call == MR_SYS_RENAME)
    fault.renamed = TRUE;
  return 0;
}

/* Whether the file is new. It has to be that or old, wholly. */
static gboolean
is_new (const char *path, const char *expected)
{
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  g_assert_true (strcmp (text, expected) == 0 || strcmp (text, "old") == 0);
  return strcmp (text, expected) == 0;
}

static void
start_afresh (int at, gboolean lasting)
{
  put_file ("out/a.csv", "old");
  put_file ("out/b.csv", "old");
  fault.countdown = at;
  fault.lasting = lasting;
  fault.renamed = FALSE;
}

/* Gives whether the run came to the fault. */
static gboolean
run_with_fault (int at, gboolean lasting, const char *expected)
{
  guint descriptors = count_entries ("/proc/self/fd");
  MrRun *run = bind_job (two_outputs, &(MrRunOptions){ .threads = 2, .batch_rows = 8192 });

  start_afresh (at, lasting);
  mr_sys_set_hook (inject);
  int exit_code = mr_run_execute (run);
  mr_sys_set_hook (NULL);

  guint n_new = is_new ("out/a.csv", expected) + is_new ("out/b.csv", expected), n_explained = 0;
  for (guint i = 0; i < mr_run_n_steps (run); i++) {
    const char *message = mr_run_step (run, i)->error_message;
    n_explained += message && strstr (message, g_strerror (ENOSPC));
  }
  g_assert_cmpuint (n_explained, ==, exit_code != MR_EXIT_DONE);
  g_assert_true (exit_code == MR_EXIT_DONE ? n_new == 2 : n_new == 0 || fault.renamed);
  g_assert_cmpuint (count_entries ("out"), ==, 2);
  mr_run_free (run);
  g_assert_cmpuint (count_entries ("/proc/self/fd"), ==, descriptors);
  return fault.countdown < 0;
}

typedef gboolean (*FaultyRun) (int at, gboolean lasting, const char *expected);

static void
fail_each_call (FaultyRun run, const char *expected)
{
  int messages = dup (STDERR_FILENO), nowhere = open ("/dev/null", O_WRONLY), at = 0;

  if (!g_test_verbose ())
    dup2 (nowhere, STDERR_FILENO);
  while (run (at, FALSE, expected) && run (at, TRUE, expected))
    at++;
  dup2 (messages, STDERR_FILENO);
  close (messages);
  close (nowhere);
  g_assert_cmpint (at, >, 15);
}

static void
test_every_call_fails_in_turn (void)
{
  g_autofree char *expected = make_input (N_ROWS);

  fail_each_call (run_with_fault, expected);
}

static const char one_append[] =
    READER "<file-output-delimited from='read' file='out/a.csv' header='false' append='true'/></job>";

static int
run_with_hook (const char *xml, MrSysHook hook)
{
  g_autoptr (MrRun) run = bind_job (xml, &(MrRunOptions){ .threads = 1 });

  mr_sys_set_hook (hook);
  int exit_code = mr_run_execute (run);
  mr_sys_set_hook (NULL);
  return exit_code;
}

/* An append of no rows. */
static int
recover (void)
{
  return run_with_hook (
      READER "<filter id='none' from='read' condition='n &lt; 0'/>"
             "<file-output-delimited from='none' file='out/a.csv' header='false' append='true'/></job>",
      NULL);
}

static int
inject_amid_writes (MrSysCall call, gsize *size)
{
  if (call == MR_SYS_WRITE)
    *size = MIN (*size, 200);
  return inject (call, size);
}

static gboolean
append_with_fault (int at, gboolean lasting, const char *expected)
{
  guint descriptors = count_entries ("/proc/self/fd");

  start_afresh (at, lasting);
  gboolean done = run_with_hook (one_append, inject_amid_writes) == MR_EXIT_DONE;

  /* Where even taking it back fails, that is left to the next run. With the journal gone, the rows are whole.
   */
  gboolean journalled = count_entries ("out") > 2;
  if (lasting)
    g_assert_cmpint (recover (), ==, MR_EXIT_DONE);
  g_assert_true (is_new ("out/a.csv", expected) == done || (lasting && !done && !journalled));
  g_assert_cmpuint (count_entries ("out"), ==, 2);
  g_assert_cmpuint (count_entries ("/proc/self/fd"), ==, descriptors);
  return fault.countdown < 0;
}

static void
test_every_call_of_an_append_fails_in_turn (void)
{
  g_autofree char *rows = make_input (100), *expected = g_strconcat ("old\n", rows, NULL);

  fail_each_call (append_with_fault, expected);
}

static int
die_amid_writes (MrSysCall call, gsize *size)
{
  return inject_amid_writes (call, size) ? raise (SIGKILL) : 0;
}

/* Gives the size that the killed run left, or -1 if it got to its end. */
static gssize
kill_append (int at)
{
  GStatBuf file;
  int status;

  start_afresh (at, FALSE);
  pid_t child = fork ();
  if (child == 0)
    _exit (run_with_hook (one_append, die_amid_writes));
  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_cmpint (g_stat ("out/a.csv", &file), ==, 0);
  g_assert_true (WIFSIGNALED (status) || WEXITSTATUS (status) == MR_EXIT_DONE);
  return WIFSIGNALED (status) ? file.st_size : -1;
}

static void
test_the_next_run_cuts_off_a_killed_append (void)
{
  g_autofree char *rows = make_input (100), *expected = g_strconcat ("old\n", rows, NULL);
  int torn_at = -1;
  gssize size;

  for (int at = 0; (size = kill_append (at)) >= 0; at++) {
    gboolean journalled = count_entries ("out") > 2, whole = (gsize) size == strlen (expected);

    torn_at = size > 100 && !whole ? at : torn_at;
    g_assert_cmpint (recover (), ==, MR_EXIT_DONE);
    g_assert_cmpint (is_new ("out/a.csv", expected), ==, whole && !journalled);
    g_assert_cmpuint (count_entries ("out"), ==, 2);
  }
  g_assert_cmpint (torn_at, >, 0);

  /* What something else has added since is never cut. */
  size = kill_append (torn_at);
  int fd = open ("out/a.csv", O_WRONLY | O_APPEND);
  g_assert_cmpint (write (fd, "x", 1), ==, 1);
  g_assert_cmpint (recover (), ==, MR_EXIT_FAILED);
  g_assert_cmpint (lseek (fd, 0, SEEK_END), ==, size + 1);

  /* Nor is a file that has taken its place, even with the same rows. */
  put_file ("out/a.csv", expected);
  close (fd);
  g_assert_cmpint (recover (), ==, MR_EXIT_DONE);
  g_assert_true (is_new ("out/a.csv", expected));
  g_assert_cmpuint (count_entries ("out"), ==, 2);
}

/* The parts are in folders that do not exist yet, so that all go through the spool. */
static gboolean
split_with_fault (int at, gboolean lasting, const char *expected)
{
  guint n_new = 0;

  start_afresh (at, lasting);
  int exit_code =
      run_with_hook (READER "<file-output-delimited from='read' file='out/{part}/rows' header='false' "
                            "split-rows='2'/></job>",
                     inject);
  g_autoptr (GString) rows = g_string_new (NULL);
  for (const char *const *folder = MR_CHOICES ("out/00001", "out/00002"); *folder; folder++) {
    g_autofree char *path = g_build_filename (*folder, "rows", NULL), *text = NULL;

    if (g_file_get_contents (path, &text, NULL, NULL)) {
      g_string_append (rows, text);
      n_new++;
    }
    g_remove (path);
    g_assert_true (g_rmdir (*folder) == 0 || errno == ENOENT);
  }
  g_assert_true (exit_code == MR_EXIT_DONE ? strcmp (rows->str, expected) == 0 : n_new == 0 || fault.renamed);
  g_assert_cmpuint (count_entries ("out"), ==, 2);
  return fault.countdown < 0;
}

static void
test_every_call_of_a_split_fails_in_turn (void)
{
  g_autofree char *expected = make_input (3);

  fail_each_call (split_with_fault, expected);
}

static int
shorten_and_record (MrSysCall call, gsize *size)
{
  *size = MIN (*size, 1001);
  if (call == MR_SYS_SYNC || call == MR_SYS_RENAME)
    g_string_append (fault.sequence, call == MR_SYS_SYNC ? "sync " : "rename ");
  return 0;
}

static void
test_short_transfers_and_the_order_of_a_commit (void)
{
  g_autofree char *expected = make_input (N_ROWS);
  g_autoptr (MrRun) run = bind_job (two_outputs, &(MrRunOptions){ 0 });
  g_autoptr (GString) sequence = fault.sequence = g_string_new (NULL);

  put_file ("out/a.csv", "old");
  put_file ("out/b.csv", "old");
  mr_sys_set_hook (shorten_and_record);
  g_assert_cmpint (mr_run_execute (run), ==, MR_EXIT_DONE);
  mr_sys_set_hook (NULL);
  g_assert_true (is_new ("out/a.csv", expected) && is_new ("out/b.csv", expected));
  /* Both files are durable before either is renamed, and each rename is made durable. */
  g_assert_cmpstr (sequence->str, ==, "sync sync rename sync rename sync ");
}

typedef struct {
  MrCancel *cancel;
  guint batches_to_go;
} Canceller;

static void
cancel_later (const MrProgress *progress, gpointer data)
{
  Canceller *canceller = data;

  if (progress && canceller->batches_to_go-- == 0)
    mr_cancel_set (canceller->cancel);
}

static void
test_a_stop_after_any_batch_publishes_nothing (void)
{
  enum { N_BATCHES = 20 };
  g_autofree char *expected = make_input (N_ROWS);

  put_file ("out/a.csv", "old");
  for (guint at = 0; at < N_BATCHES; at++) {
    g_autoptr (MrCancel) cancel = mr_cancel_new (NULL);
    MrRunOptions options = { .threads = 7,
                             .batch_rows = N_ROWS / N_BATCHES,
                             .cancel = cancel,
                             .progress = cancel_later,
                             .progress_data = &(Canceller){ cancel, at } };
    g_autoptr (MrRun) run = bind_job (two_outputs, &options);

    g_assert_cmpint (mr_run_execute (run), ==, MR_EXIT_FAILED);
    g_assert_cmpint (mr_run_end (run), ==, MR_END_STOPPED);
    g_assert_false (is_new ("out/a.csv", expected));
  }
}

static gsize
heap_in_use (void)
{
  struct mallinfo2 heap = mallinfo2 ();

  return heap.uordblks + heap.hblkhd;
}

static void
test_a_rerun_subjob_keeps_memory_flat (void)
{
  enum { WARM_UP = 1000, RUNS = 100000, ALLOWED_GROWTH = 64 << 10 };
  static const char xml[] =
      "<job><context name='file' default='in.dat'/>"
      "<file-input-ebcdic id='read' file='${file}' encoding='ASCII'>"
      "<column name='n' picture='9(8)'/></file-input-ebcdic>"
      "<map id='m' from='read' die-on-error='false'><output name='o'>"
      "<column name='text' value='\"share \" + 1000 / n'/></output></map>"
      "<file-output-delimited from='m' file='/dev/null'/>"
      "<java id='j'>globalMap.put(\"last\", \"rows: \" + globalMap.get(\"read_NB_LINE\"));</java>"
      "<trigger from='read' on='subjob-ok' to='j'/></job>";
  g_autofree char *unused = make_input (3);
  g_autoptr (MrRun) run = bind_job (xml, &(MrRunOptions){ 0 });
  gsize before = 0;

  if (heap_in_use () == 0) {
    g_test_skip ("a sanitizer has the heap, and looks for leaks itself");
    return;
  }
  for (guint i = 0; i < RUNS; i++) {
    g_assert_cmpint (mr_run_execute (run), ==, MR_EXIT_DONE);
    if (i == WARM_UP)
      before = heap_in_use ();
  }
  g_assert_cmpuint (heap_in_use (), <, before + ALLOWED_GROWTH);
  g_assert_cmpuint (mr_run_step (run, 1)->counts.rejected, ==, RUNS);
  g_assert_cmpuint (mr_run_step (run, 2)->counts.lines, ==, 2 * RUNS);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/run/every-call-fails-in-turn", test_every_call_fails_in_turn);
  g_test_add_func ("/run/append/every-call-fails-in-turn", test_every_call_of_an_append_fails_in_turn);
  g_test_add_func ("/run/append/killed", test_the_next_run_cuts_off_a_killed_append);
  g_test_add_func ("/run/split/every-call-fails-in-turn", test_every_call_of_a_split_fails_in_turn);
  g_test_add_func ("/run/short-transfers-and-commit-order", test_short_transfers_and_the_order_of_a_commit);
  g_test_add_func ("/run/stop-after-any-batch", test_a_stop_after_any_batch_publishes_nothing);
  g_test_add_func ("/run/rerun-keeps-memory-flat", test_a_rerun_subjob_keeps_memory_flat);

  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_assert_cmpint (g_chdir (folder), ==, 0);
  int result = g_test_run ();
  for (const char *const *path = MR_CHOICES ("out/a.csv", "out/b.csv", "out", "in.dat", "job.xml", folder);
       *path; path++)
    g_remove (*path);
  return result;
}
