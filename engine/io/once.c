#include "engine/io/once.h"

#include "engine/data/error.h"
#include "engine/io/folders.h"
#include "engine/io/hidden.h"
#include "engine/io/input.h"
#include "engine/io/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIST_NAME ".millrace-pending"
#define LIST_MAGIC "Millrace pending, format 1\n"

enum { LONGEST_LIST = 1 << 30, LIST_HEAD = sizeof LIST_MAGIC - 1 + sizeof (MrLedgerKey) };

/* After its head, a list has the hidden and the final path of each file, each ending in a NUL. */
typedef struct {
  const char *folder;
  char *path;
  GString *text;
} List;

static void
list_clear (List *list)
{
  g_free (list->path);
  if (list->text)
    g_string_free (list->text, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (List, list_clear)

static void
list_add (const List *list, const char *path)
{
  path = mr_path_within (list->folder, path);
  g_string_append_len (list->text, path, (gssize) strlen (path) + 1);
}

static char *
list_next (const List *list, gsize *at)
{
  const char *path = list->text->str + *at;

  if (*at >= list->text->len)
    return NULL;
  *at += strlen (path) + 1;
  return g_canonicalize_filename (path, list->folder);
}

static gboolean
sync_folders (const List *list, GError **error)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (gsize at = LIST_HEAD; at < list->text->len;) {
    g_autofree char *path = list_next (list, &at);

    if (g_hash_table_add (seen, g_path_get_dirname (path)) && !mr_sync_folder_of (path, FALSE)
        && errno != ENOENT)
      return mr_sys_fail (error, path, "make sure that it would survive a power cut");
  }
  return TRUE;
}

/* A hidden file that is missing has been dealt with. */
static gboolean
conclude (const List *list, gboolean committed, GError **error)
{
  for (gsize at = LIST_HEAD; at < list->text->len;) {
    g_autofree char *hidden = list_next (list, &at), *target = list_next (list, &at);

    if (target && (committed ? mr_sys_rename (hidden, target) : mr_sys_unlink (hidden)) != 0
        && errno != ENOENT)
      return mr_sys_fail (error, target, committed ? "put it in place" : "remove its unfinished copy");
  }
  return sync_folders (list, error)
         && (mr_sys_unlink (list->path) == 0 || mr_sys_fail (error, list->path, "delete it"));
}

static gboolean
recover (MrLedger *ledger, const char *folder, GError **error)
{
  g_auto (List) list = { folder, .path = g_build_filename (folder, LIST_NAME, NULL) };
  gboolean committed = FALSE;
  struct stat status;
  MrLedgerKey key;

  if (lstat (list.path, &status) != 0)
    return errno == ENOENT || mr_sys_fail (error, list.path, "look for it");
  /* Anyone who may write to the folder could otherwise have any of our files renamed. */
  if (status.st_uid != geteuid () || !S_ISREG (status.st_mode))
    return mr_fail (error, MR_ERROR_IO,
                    "%s: another user has left an unfinished commit; their next run completes it", list.path);
  if (!(list.text = mr_input_slurp (list.path, LONGEST_LIST, error)))
    return FALSE;
  if (list.text->len < LIST_HEAD || !g_str_has_prefix (list.text->str, LIST_MAGIC))
    return mr_fail (error, MR_ERROR_DATA, "%s: is damaged, or a later version of Millrace has written it",
                    list.path);
  memcpy (&key, list.text->str + strlen (LIST_MAGIC), sizeof key);
  return mr_ledger_holds (ledger, &key, &committed, error) && conclude (&list, committed, error);
}

gboolean
mr_once_recover (const char *folder, const MrCancel *cancel, GError **error)
{
  g_autofree char *path = g_build_filename (folder, LIST_NAME, NULL);

  if (mr_input_is_missing (path))
    return TRUE;

  g_autoptr (MrLedger) ledger = mr_ledger_lock (folder, cancel, error);
  return ledger && recover (ledger, folder, error);
}

static gboolean
write_list (const List *list, GError **error)
{
  MrStaged staged = mr_staged_for (list->path);

  staged.target = g_strdup (list->path);
  gboolean ok = mr_staged_open (&staged, error)
                && ((mr_sys_write_all_at (staged.fd, list->text->str, list->text->len, 0)
                     && mr_sys_sync (staged.fd) == 0 && mr_staged_publish (&staged, list->path)
                     && mr_sync_folder_of (list->path, FALSE))
                    || mr_sys_fail (error, list->path, "write"));
  mr_staged_clear (&staged);
  return ok;
}

/* The list comes first, so that a kill leaves no hidden file that nothing knows of. From here on the files
 * are the list's to delete, so they get names that no lease has. */
static gboolean
hide (const List *list, const GPtrArray *files, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < files->len; i++) {
    const MrStaged *file = files->pdata[i];

    g_ptr_array_add (names, mr_temporary_name (file->target));
    list_add (list, names->pdata[i]);
    list_add (list, file->target);
  }
  if (!write_list (list, error))
    return FALSE;
  for (guint i = 0; i < files->len; i++) {
    MrStaged *file = files->pdata[i];

    if (!mr_staged_park (file, names->pdata[i]))
      return mr_sys_fail (error, file->name, "create it");
    g_clear_pointer (&file->temporary, g_free);
  }
  return sync_folders (list, error);
}

gboolean
mr_once_publish (MrOnce *once, const GPtrArray *files, const MrCancel *cancel, GError **error)
{
  g_autoptr (MrLedger) ledger = mr_ledger_lock (once->folder, cancel, error);

  if (!ledger || !recover (ledger, once->folder, error)
      || !mr_ledger_holds (ledger, &once->entry.key, &once->repeated, error))
    return FALSE;
  if (once->repeated)
    return TRUE;

  g_auto (List) list = { once->folder, g_build_filename (once->folder, LIST_NAME, NULL),
                         g_string_new (LIST_MAGIC) };
  g_string_append_len (list.text, (const char *) &once->entry.key, sizeof once->entry.key);
  if (hide (&list, files, error) && mr_ledger_add (ledger, &once->entry, error))
    return conclude (&list, TRUE, error);
  recover (ledger, once->folder, NULL);
  return FALSE;
}
