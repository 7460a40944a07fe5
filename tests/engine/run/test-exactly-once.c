/* Kills a real-time job at each of its file operations in turn, or fails that one, and runs it again: every
 * row must then be in every target once. */
#include "engine/io/file-ops.h"
#include "engine/io/listing.h"
#include "engine/io/sys.h"
#include "lib/catalog.h"
#include "tests/engine/io/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define WATCH "<job><watch-folder id='drop' folder='inbox' done='done' quiet-time='0s' idle-time='0s'/>"
#define READ(file) "<file-input-lines id='read' file='" file "'/>"
#define EACH "<trigger from='drop' on='each' to='read'/>" READ ("${drop.path}")
#define WRITE(attributes) "<file-output-delimited from='read' header='false' " attributes "/>"
#define APPEND WRITE ("file='out/all.csv' append='true'")

typedef struct {
  const char *job;
  const char *expected; /* the lines of all that is under `out`, sorted */
  const char *dump;     /* a job that puts there what is elsewhere, or NULL */
} Case;

/* clang-format off */
static const Case one_of_each = {
  .job = WATCH EACH APPEND
    WRITE ("file='out/each/${drop.name}'")
    "<database-output from='read' url='sqlite:more/all.db' table='t' table-action='create-if-missing'/>"
    "</job>",
  .expected = "a1 a1 a1 a2 a2 a2 b1 b1 b1 b2 b2 b2",
  .dump = "<job>"
    "<database-input id='read' url='sqlite:more/all.db'>select * from t<column name='line'/></database-input>"
    WRITE ("file='out/table'") "</job>",
};

static const Case many_files = {
  .job = WATCH EACH
    WRITE ("file='out/{line}.csv' append='true'")
    WRITE ("file='out/${drop.stem}/{part}' split-rows='1'") "</job>",
  .expected = "a1 a1 a2 a2 b1 b1 b2 b2",
};

/* No two attempts have the same names for their files. */
static const Case timed = {
  .job = WATCH EACH
    WRITE ("file='out/${System.nanoTime()}.csv' append='true'")
    WRITE ("file='out/${System.nanoTime()}/rows'") "</job>",
  .expected = "a1 a1 a2 a2 b1 b1 b2 b2",
};

/* Two turns and a child job all append to one file. */
static const Case nested = {
  .job = WATCH
    "<trigger from='drop' on='each' to='twice'/><loop id='twice' last='2'/>"
    "<trigger from='twice' on='each' to='read'/>" READ ("${drop.path}") APPEND
    "<trigger from='twice' on='subjob-ok' to='child'/>"
    "<run-job id='child' file='child.xml'><context name='file' value='drop.path'/></run-job></job>",
  .expected = "a1 a1 a1 a2 a2 a2 b1 b1 b1 b2 b2 b2",
};

static const char child_job[] =
  "<job><context name='file' type='path' default='x'/>" READ ("${file}") APPEND "</job>";

/* The first file's turn loads and deletes the files of another folder, so a second attempt finds fewer. */
static const Case shrinking = {
  .job = WATCH
    "<trigger from='drop' on='each' to='list'/><file-list id='list' folder='more'/>"
    "<trigger from='list' on='each' to='read'/>" READ ("${list.path}") APPEND
    "<trigger from='read' on='subjob-ok' to='delete'/><file-delete id='delete' file='${list.path}'/></job>",
  .expected = "a1 a2 b1 b2",
};

/* Each file names another, which is gone once it is loaded. */
static const Case announced = {
  .job = WATCH
    "<trigger from='drop' on='each' to='read'/>" READ ("more/${drop.name}") APPEND
    "<trigger from='read' on='subjob-ok' to='gone'/><file-delete id='gone' file='more/${drop.name}'/></job>",
  .expected = "a1 a2 b1 b2",
};

/* The one file is read and written anew for each item. */
static const Case rewritten = {
  .job = WATCH EACH
    "<file-input-lines id='old' file='out/all.csv' if-missing='empty'/>"
    "<unite id='both' from='old'><input from='read'/></unite>"
    "<file-output-delimited from='both' header='false' file='out/all.csv'/></job>",
  .expected = "a1 a2 b1 b2",
};
/* clang-format on */

static void
put_file (const char *path, const char *text)
{
  g_assert_true (mr_write_whole_file (path, mr_text_of (text), NULL));
}

static void
start_afresh (const Case *test)
{
  for (const char *const *folder = MR_CHOICES ("inbox", "done", "more", "out", "taken"); *folder; folder++) {
    mr_remove_path (*folder, NULL, NULL);
    g_mkdir (*folder, 0777);
  }
  put_file ("job.xml", test->job);
  put_file ("child.xml", child_job);
  put_file ("inbox/a", "a1\na2\n");
  put_file ("inbox/b", "b1\nb2\n");
  put_file ("more/a", "a1\na2\n");
  put_file ("more/b", "b1\nb2\n");
}

static int
run_job (MrSysHook hook)
{
  g_autoptr (MrRun) run = mr_job_bind (mr_job_read ("job.xml", NULL), &(MrRunOptions){ .threads = 1 });

  for (guint i = 0; i < mr_run_problems (run)->len; i++)
    g_error ("%s", mr_remark_text (mr_run_problems (run)->pdata[i]));
  mr_sys_set_hook (hook);

  int code = mr_run_execute (run);
  mr_sys_set_hook (NULL);
  return code;
}

static int countdown;

/* Nothing that lasts changes with a read or a close. A write is cut short first. */
static int
kill_in_time (MrSysCall call, gsize *size)
{
  if (call == MR_SYS_READ || call == MR_SYS_CLOSE || call == MR_SYS_OPEN)
    return 0;
  if (countdown-- == 0)
    raise (SIGKILL);
  if (countdown == 0 && *size > 1 && *size < sizeof (MrLedgerEntry))
    *size /= 2;
  return 0;
}

static int
fail_in_time (MrSysCall call, gsize *size)
{
  return call != MR_SYS_CLOSE && countdown-- == 0 ? EIO : 0;
}

/* Gives whether the job came that far. */
static gboolean
run_and_kill (int at)
{
  pid_t child = fork ();
  int status = 0;

  countdown = at;
  if (child == 0) {
    /* Hidden names are random, and no two processes may draw the same. */
    g_random_set_seed (getpid ());
    _exit (run_job (kill_in_time));
  }
  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_true (WIFSIGNALED (status) ? WTERMSIG (status) == SIGKILL : WEXITSTATUS (status) == 0);
  return WIFSIGNALED (status);
}

static gboolean
run_and_fail (int at)
{
  int log = dup (STDERR_FILENO), null = open ("/dev/null", O_WRONLY);

  countdown = at;
  dup2 (null, STDERR_FILENO);
  run_job (fail_in_time);
  dup2 (log, STDERR_FILENO);
  close (null);
  close (log);
  return countdown < 0;
}

static gboolean rotates_away; /* to another folder */

/* As others would: the files that are written for one item are taken away, and appended ones are rotated. */
static void
consume (void)
{
  static guint count;
  g_autoptr (GArray) entries = mr_list_folder ("out", TRUE, NULL, NULL);

  for (guint i = 0; i < entries->len; i++) {
    const MrEntry *entry = &g_array_index (entries, MrEntry, i);
    gboolean stays = g_str_has_suffix (entry->name, ".csv") && !rotates_away;
    g_autofree char *to = g_strdup_printf (stays ? "out/%u.old" : "taken/%u", count++);

    if (!entry->is_folder && *entry->name != '.' && !g_str_has_suffix (entry->name, ".old"))
      g_assert_cmpint (g_rename (entry->path, to), ==, 0);
  }
}

static void
add_lines (const char *folder, GPtrArray *lines)
{
  g_autoptr (GArray) entries = mr_list_folder (folder, TRUE, NULL, NULL);

  for (guint i = 0; i < entries->len; i++) {
    const MrEntry *entry = &g_array_index (entries, MrEntry, i);
    g_autofree char *text = NULL;

    /* Only the parts of a split file can be left lying, under their hidden names. */
    if (*entry->name == '.' && !g_str_has_suffix (entry->name, "~"))
      g_assert_cmpstr (entry->name, ==, ".millrace-ledger");
    if (entry->is_folder || *entry->name == '.')
      continue;
    g_assert_true (g_file_get_contents (entry->path, &text, NULL, NULL));

    g_auto (GStrv) own = g_strsplit (g_strchomp (text), "\n", -1);
    for (char **line = own; *line; line++)
      g_ptr_array_add (lines, g_strdup (*line));
  }
}

static void
finish_and_check (const Case *test, int at)
{
  g_autoptr (GPtrArray) lines = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  g_assert_cmpint (run_job (NULL), ==, MR_EXIT_DONE);
  if (test->dump) {
    put_file ("job.xml", test->dump);
    g_assert_cmpint (run_job (NULL), ==, MR_EXIT_DONE);
  }
  add_lines ("out", lines);
  add_lines ("taken", lines);
  g_ptr_array_sort (lines, mr_compare_strings);

  g_autofree char *found = g_strjoinv (" ", (char **) lines->pdata);
  if (strcmp (found, test->expected) != 0)
    g_error ("after operation %d the targets have: %s", at, found);
  g_assert_cmpint (g_rmdir ("inbox"), ==, 0);
}

static void
sweep (const Case *test, gboolean (*disturb) (int at), gboolean consumes)
{
  int at = 0;

  for (gboolean came = TRUE; came; at++) {
    start_afresh (test);
    came = disturb (at);
    if (consumes)
      consume ();
    finish_and_check (test, at);
  }
  g_assert_cmpint (at, >, 20);
}

static void
test_killed (gconstpointer test)
{
  sweep (test, run_and_kill, FALSE);
}

static void
test_killed_and_consumed (gconstpointer test)
{
  sweep (test, run_and_kill, TRUE);
}

static void
test_killed_and_rotated_away (gconstpointer test)
{
  rotates_away = TRUE;
  sweep (test, run_and_kill, TRUE);
  rotates_away = FALSE;
}

static void
test_failed (gconstpointer test)
{
  sweep (test, run_and_fail, FALSE);
}

/* So also while it recovers. */
static void
test_killed_again_and_again (gconstpointer test)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (8);

  for (int round = 0; round < 10; round++) {
    start_afresh (test);
    for (int kills = 0; run_and_kill (g_rand_int_range (random, 0, 12 + 2 * kills)); kills++)
      consume ();
    finish_and_check (test, round);
  }
}

static GString *sequence;

static int
record (MrSysCall call, gsize *size)
{
  static const char *const names[] = {
    [MR_SYS_WRITE] = "write ",   [MR_SYS_SYNC] = "sync ",     [MR_SYS_LINK] = "link ",
    [MR_SYS_RENAME] = "rename ", [MR_SYS_UNLINK] = "unlink ", [MR_SYS_TRUNCATE] = NULL
  };

  if (names[call])
    g_string_append (sequence, names[call]);
  return 0;
}

static void
check_sequence (const char *job, const char *expected)
{
  g_autoptr (GString) calls = sequence = g_string_new (NULL);

  start_afresh (&(Case){ .job = job });
  g_assert_cmpint (run_job (record), ==, MR_EXIT_DONE);
  if (!g_str_has_suffix (calls->str, expected))
    g_error ("the last calls are: %s", calls->str);
}

/* What survives a power cut is what was synced, so each step must be before the next begins. */
static void
test_each_step_is_durable_before_the_next (void)
{
#define DURABLY_WRITTEN "write sync "
#define DURABLY_NAMED "link sync "
#define LEDGER DURABLY_WRITTEN
#define MOVED "rename sync sync "
  /* The journal, the link to the target, the rows, the key, and the end of link and journal. */
  check_sequence (WATCH EACH APPEND "</job>",
                  DURABLY_WRITTEN "link " DURABLY_NAMED DURABLY_WRITTEN LEDGER "unlink unlink sync " MOVED);
  /* The rows, the list, the hidden name, the key, the final name, and the end of the list. */
  check_sequence (WATCH EACH WRITE ("file='out/${drop.name}'") "</job>",
                  DURABLY_WRITTEN DURABLY_WRITTEN DURABLY_NAMED DURABLY_NAMED LEDGER
                  "rename sync unlink " MOVED);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/once/killed/one-of-each", &one_of_each, test_killed);
  g_test_add_data_func ("/once/killed/timed", &timed, test_killed);
  g_test_add_data_func ("/once/killed/nested", &nested, test_killed);
  g_test_add_data_func ("/once/killed/shrinking", &shrinking, test_killed);
  g_test_add_data_func ("/once/killed/announced", &announced, test_killed);
  g_test_add_data_func ("/once/killed/rewritten", &rewritten, test_killed);
  g_test_add_data_func ("/once/consumed/one-of-each", &one_of_each, test_killed_and_consumed);
  g_test_add_data_func ("/once/consumed/many-files", &many_files, test_killed_and_consumed);
  g_test_add_data_func ("/once/rotated-away/nested", &nested, test_killed_and_rotated_away);
  g_test_add_data_func ("/once/failed/one-of-each", &one_of_each, test_failed);
  g_test_add_data_func ("/once/again-and-again/one-of-each", &one_of_each, test_killed_again_and_again);
  g_test_add_func ("/once/order", test_each_step_is_durable_before_the_next);

  g_autofree char *folder = enter_scratch_folder ();
  int result = g_test_run ();
  mr_remove_path (folder, NULL, NULL);
  return result;
}
