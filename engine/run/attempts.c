#include "engine/run/attempts.h"

#include "engine/io/file-ops.h"
#include "engine/io/input.h"

static char *
path_of (const char *folder, const MrLedgerKey *item)
{
  g_autofree char *name = g_strconcat ("failures-", mr_ledger_key_spell (item).digits, NULL);

  return folder ? g_build_filename (folder, name, NULL)
                : g_build_filename (g_get_user_state_dir (), "millrace", name, NULL);
}

guint64
mr_attempts_add (const char *folder, const MrLedgerKey *item, GError **error)
{
  enum { LONGEST = 32 };
  g_autofree char *path = path_of (folder, item);
  g_autoptr (GString) old =
      mr_input_is_missing (path) ? g_string_new (NULL) : mr_input_slurp (path, LONGEST, error);

  if (!old)
    return 0;

  guint64 count = MIN (g_ascii_strtoull (old->str, NULL, 10), G_MAXINT64) + 1;
  g_autofree char *text = g_strdup_printf ("%" G_GUINT64_FORMAT "\n", count);
  return mr_write_whole_file (path, mr_text_of (text), error) ? count : 0;
}

void
mr_attempts_forget (const char *folder, const MrLedgerKey *item)
{
  g_autofree char *path = path_of (folder, item);

  if (!mr_input_is_missing (path))
    mr_remove_path (path, NULL, NULL);
}
