#include "engine/io/file-ops.h"
#include "engine/io/ledger.h"
#include "engine/io/sys.h"
#include "tests/engine/io/scratch.h"

#include <glib/gstdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define LEDGER ".millrace-ledger"

enum { HOUR = 3600 * 1000 };

static MrLedgerKey
key_of (guint32 number)
{
  return mr_ledger_key_derive ((MrLedgerKey){ 0 }, (MrText){ (const char *) &number, sizeof number });
}

static void
add (guint32 number, gint64 lifetime)
{
  g_autoptr (MrLedger) ledger = mr_ledger_lock (".", NULL, NULL);

  g_assert_true (
      mr_ledger_add (ledger, &(MrLedgerEntry){ key_of (number), mr_ledger_now () + lifetime }, NULL));
}

static gboolean
holds (guint32 number)
{
  MrLedgerKey key = key_of (number);
  gboolean found = FALSE;

  g_assert_true (mr_ledger_look (".", &key, &found, NULL, NULL));
  return found;
}

static gint64
size_on_disk (void)
{
  GStatBuf status;

  g_assert_cmpint (g_stat (LEDGER, &status), ==, 0);
  return status.st_size;
}

static gsize bytes_read;

static int
count_reads (MrSysCall call, gsize *size)
{
  bytes_read += call == MR_SYS_READ ? *size : 0;
  return 0;
}

static void
test_many_keys_cost_one_page_each (void)
{
  const guint32 count = 20000;

  g_remove (LEDGER);
  for (guint32 i = 0; i < count; i++)
    add (2 * i, HOUR);
  mr_sys_set_hook (count_reads);
  for (guint32 i = 0; i < 2 * count; i++)
    g_assert_cmpint (holds (i), ==, i % 2 == 0);
  mr_sys_set_hook (NULL);
  g_assert_cmpuint (bytes_read / 2 / count, <, 4200);
  g_assert_cmpint (size_on_disk () / count, <, 128);
}

static void
test_expired_keys_make_room (void)
{
  g_remove (LEDGER);
  add (0, HOUR);
  for (guint32 i = 1; i < 1000; i++)
    add (i, -1);
  g_assert_true (holds (0));
  g_assert_false (holds (999));
  g_assert_cmpint (size_on_disk (), ==, 8192);
}

static void
test_processes_share_one_as_it_grows (void)
{
  enum { PROCESSES = 3, EACH = 1000 };

  g_remove (LEDGER);
  for (guint32 process = 0; process < PROCESSES; process++)
    if (fork () == 0) {
      for (guint32 i = 0; i < EACH; i++)
        add (process * EACH + i, HOUR);
      _exit (0);
    }
  for (int status; wait (&status) > 0;)
    g_assert_cmpint (status, ==, 0);
  for (guint32 i = 0; i < PROCESSES * EACH; i++)
    g_assert_true (holds (i));
}

static void
check_refused (const char *text, const char *message)
{
  g_autoptr (GError) error = NULL;

  g_assert_true (g_file_set_contents (LEDGER, text, -1, NULL));
  g_assert_null (mr_ledger_lock (".", NULL, &error));
  g_assert_nonnull (strstr (error->message, message));
}

static void
test_other_files_are_refused (void)
{
  check_refused ("Millrace ledger, format 2\n", "a later version");
  check_refused ("Millrace ledger, format 1\n", "is damaged");
  check_refused ("rows", "is damaged");
}

/* A ledger that is on someone's disk must stay readable. */
static void
test_keys_stay_the_same (void)
{
  MrLedgerKey key = mr_ledger_key_derive ((MrLedgerKey){ 0 }, mr_text_of ("42"));

  g_assert_cmpstr (mr_ledger_key_spell (&key).digits, ==, "3076cf22759f6d8e5b10a51e798f9d9a");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/ledger/many-keys", test_many_keys_cost_one_page_each);
  g_test_add_func ("/ledger/expired-keys", test_expired_keys_make_room);
  g_test_add_func ("/ledger/several-processes", test_processes_share_one_as_it_grows);
  g_test_add_func ("/ledger/other-files", test_other_files_are_refused);
  g_test_add_func ("/ledger/stable-keys", test_keys_stay_the_same);

  g_autofree char *folder = enter_scratch_folder ();
  int result = g_test_run ();
  mr_remove_path (folder, NULL, NULL);
  return result;
}
