#include "engine/io/journal.h"

#include "engine/data/error.h"
#include "engine/io/folders.h"
#include "engine/io/hidden.h"
#include "engine/io/ledger.h"
#include "engine/io/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define KIND "append"
#define LINK_SUFFIX ".link"

enum { BLOCK = 256 << 10, READING = O_RDONLY | O_NOFOLLOW | O_NONBLOCK };

/* How what follows a file's old length compares with a journal. */
typedef enum { UNLIKE, BEGUN, COMPLETE } Likeness;

/* A journal is the staged bytes, the lead, any MrLedgerEntry, and this. */
typedef struct {
  MrFileIdentity file;
  guint64 old_size, size, lead_size;
} Record;

MrJournal
mr_journal_for (const MrStaged *staged, const MrCancel *cancel)
{
  char *folder = g_path_get_dirname (staged->target);
  g_autofree char *base = g_path_get_basename (staged->target);

  return (MrJournal){ staged->name, folder, mr_hidden_name (folder, KIND, base), cancel, .fd = -1 };
}

void
mr_journal_clear (MrJournal *self)
{
  g_free (self->folder);
  g_free (self->path);
}

static gboolean
fail (const MrJournal *self, const char *verb, GError **error)
{
  return mr_sys_fail (error, self->name, verb);
}

static char *
link_path (const MrJournal *self)
{
  return g_strconcat (self->path, LINK_SUFFIX, NULL);
}

/* A second name for the target, by which it is found after a crash even if it has been moved or deleted. Not
 * every file system has such links. */
static void
link_target (const MrJournal *self)
{
  g_autofree char *path = link_path (self);

  if (mr_sys_link (self->fd, path) != 0 && errno == EEXIST && mr_sys_unlink (path) == 0)
    mr_sys_link (self->fd, path);
}

static gboolean
unlink_journal (const MrJournal *self)
{
  g_autofree char *link = link_path (self);

  return (access (link, F_OK) != 0 || mr_sys_unlink (link) == 0) && mr_sys_unlink (self->path) == 0;
}

/* The journal goes only once the old length is durable. */
gboolean
mr_journal_cut_back (const MrJournal *self)
{
  return mr_sys_truncate (self->fd, self->old_size) == 0 && mr_sys_sync (self->fd) == 0
         && (unlink_journal (self) || errno == ENOENT);
}

gboolean
mr_file_identify (int fd, const char *path, MrFileIdentity *identity, guint64 *size)
{
  struct statx status;

  if (statx (fd, path, AT_EMPTY_PATH, STATX_INO | STATX_SIZE | STATX_BTIME, &status) != 0)
    return FALSE;

  gboolean born = (status.stx_mask & STATX_BTIME) != 0;
  *identity = (MrFileIdentity){ status.stx_ino, born ? status.stx_btime.tv_sec : 0,
                                born ? status.stx_btime.tv_nsec : 0 };
  *size = status.stx_size;
  return TRUE;
}

gboolean
mr_journal_is_about (const MrJournal *self, const MrFileIdentity *identity)
{
  return memcmp (identity, &self->file, sizeof *identity) == 0;
}

/* Up to `most` of the bytes that the journal adds, from number `at` on. Gives how many, or 0 with errno. */
static gsize
read_added (int journal, const Record *record, guint64 at, guint64 most, char *block)
{
  gboolean in_lead = at < record->lead_size;
  gsize size = MIN (MIN (most, BLOCK), record->lead_size + (in_lead ? 0 : record->size) - at);

  return mr_sys_read_all_at (journal, block, size, in_lead ? record->size + at : at - record->lead_size)
             ? size
             : 0;
}

/* A power cut can leave zeros in place of what was added. */
static gboolean
compare_added (const MrJournal *self, int journal, const Record *record, Likeness *likeness)
{
  g_autofree char *ours = g_malloc (BLOCK), *found = g_malloc (BLOCK);
  guint64 added = self->old_size - record->old_size;
  guint64 whole = record->lead_size + record->size;

  *likeness = added > whole ? UNLIKE : added < whole ? BEGUN : COMPLETE;
  for (guint64 at = 0; at < added && *likeness != UNLIKE;) {
    gsize size = read_added (journal, record, at, added - at, ours);

    if (!size || !mr_sys_read_all_at (self->fd, found, size, record->old_size + at))
      return FALSE;
    for (gsize i = 0; i < size; i++)
      if (found[i] != ours[i])
        *likeness = MIN (*likeness, found[i] ? UNLIKE : BEGUN);
    at += size;
  }
  return TRUE;
}

/* In a folder such as /tmp, anyone can put a journal beside a file that they could not change. */
static gboolean
is_trusted (const MrJournal *self, int journal)
{
  struct stat folder, file, own;

  return stat (self->folder, &folder) == 0 && fstat (self->fd, &file) == 0 && fstat (journal, &own) == 0
         && (!(folder.st_mode & S_ISVTX) || own.st_uid == file.st_uid || own.st_uid == geteuid ());
}

static gboolean
undo (MrJournal *self, int journal, const Record *record, GError **error)
{
  Likeness likeness = UNLIKE;

  if (mr_journal_is_about (self, &record->file) && self->old_size > record->old_size) {
    if (!compare_added (self, journal, record, &likeness))
      return fail (self, "check an unfinished append", error);
    if (likeness == UNLIKE)
      return mr_fail (error, MR_ERROR_DATA,
                      "%s: an earlier append, from byte %" G_GUINT64_FORMAT
                      " on, was not finished, and something "
                      "else has changed the file since. Mend the file, and then delete %s",
                      self->name, record->old_size, self->path);
    self->old_size = record->old_size;
  }
  return mr_journal_cut_back (self) || fail (self, "cut off an unfinished append", error);
}

gboolean
mr_journal_remove (const MrJournal *self, GError **error)
{
  return (unlink_journal (self) && mr_sync_folder_of (self->path, FALSE))
         || fail (self, "complete the append", error);
}

/* The file that a journal is about, under its link or whatever other name it has in the folder; else -1 with
 * errno. */
static int
open_rotated (const MrJournal *self, const MrFileIdentity *wanted)
{
  g_autoptr (GPtrArray) names = mr_folder_names (self->folder);

  if (!names && errno != EACCES)
    return -1;
  for (guint i = 0; names && i < names->len; i++) {
    g_autofree char *path = g_build_filename (self->folder, names->pdata[i], NULL);
    MrFileIdentity identity;
    guint64 size;

    if (mr_file_identify (AT_FDCWD, path, &identity, &size)
        && memcmp (&identity, wanted, sizeof identity) == 0)
      return mr_sys_open (path, O_RDWR, 0);
  }
  errno = ENOENT;
  return -1;
}

/* Someone may have read a rotated file by now, so rows that it has in full are committed, not cut off. */
static gboolean
settle_rotated (MrJournal *rotated, int journal, const Record *record, const MrLedgerEntry *entry,
                GError **error)
{
  Likeness likeness = UNLIKE;

  if (!mr_file_identify (rotated->fd, "", &rotated->file, &rotated->old_size)
      || (rotated->old_size > record->old_size && !compare_added (rotated, journal, record, &likeness))
      || mr_sys_sync (rotated->fd) != 0)
    return fail (rotated, "check an unfinished append", error);
  if (likeness != COMPLETE)
    return undo (rotated, journal, record, error);

  g_autoptr (MrLedger) ledger = mr_ledger_lock (rotated->folder, rotated->cancel, error);
  return ledger && mr_ledger_add (ledger, entry, error) && mr_journal_remove (rotated, error);
}

static gboolean
settle_keyed (MrJournal *self, int journal, const Record *record, GError **error)
{
  MrJournal rotated = *self;
  MrLedgerEntry entry;
  gboolean committed;

  if (!mr_sys_read_all_at (journal, &entry, sizeof entry, record->size + record->lead_size))
    return fail (self, "check an unfinished append", error);
  if (!mr_ledger_look (self->folder, &entry.key, &committed, self->cancel, error))
    return FALSE;
  if (!committed && mr_journal_is_about (self, &record->file))
    return undo (self, journal, record, error);
  if (committed || (rotated.fd = open_rotated (self, &record->file)) < 0)
    return (committed || errno == ENOENT || fail (self, "open the file of an unfinished append", error))
           && mr_journal_remove (self, error);

  gboolean ok = settle_rotated (&rotated, journal, record, &entry, error);
  mr_sys_close (rotated.fd);
  return ok;
}

static gboolean
is_gone (int journal)
{
  struct stat status;

  return fstat (journal, &status) == 0 && status.st_nlink == 0;
}

static gboolean
read_record (const MrJournal *self, int journal, Record *record, gboolean *has_key, GError **error)
{
  off_t end = lseek (journal, -(off_t) sizeof (Record), SEEK_END);

  if (end < 0 || !mr_sys_read_all_at (journal, record, sizeof *record, end))
    return mr_sys_fail (error, self->path, "read this record of an unfinished append");
  *has_key = (guint64) end > record->size + record->lead_size;
  return TRUE;
}

static gboolean
is_busy (int journal)
{
  return flock (journal, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

static gboolean
settle (MrJournal *self, int journal, GError **error)
{
  gboolean has_key = FALSE;
  Record record = { 0 };

  if (!is_trusted (self, journal))
    return mr_fail (error, MR_ERROR_IO,
                    "%s: another user has left an unfinished append, in %s; their next run cuts it off",
                    self->name, self->path);
  /* Its writer may be at work on a target that has just been rotated, or a sweep may have it. */
  if (is_busy (journal) && !mr_lock_file (journal, self->path, self->cancel, error))
    return FALSE;
  return is_gone (journal)
         || (read_record (self, journal, &record, &has_key, error)
             && (has_key ? settle_keyed : undo) (self, journal, &record, error));
}

gboolean
mr_journal_recover (MrJournal *self, GError **error)
{
  int journal = mr_sys_open (self->path, READING, 0);
  gboolean ok = journal < 0 ? errno == ENOENT || fail (self, "look for an unfinished append", error)
                            : settle (self, journal, error);

  if (journal >= 0)
    mr_sys_close (journal);
  /* A sweep takes no lock on the target. */
  return ok
         && (mr_file_identify (self->fd, "", &self->file, &self->old_size)
             || fail (self, "find its size", error));
}

static gboolean
sweep_one (MrJournal *stray, GError **error)
{
  int journal = mr_sys_open (stray->path, READING, 0);
  gboolean has_key = FALSE;
  struct stat status;
  Record record = { 0 };

  if (journal < 0)
    return TRUE;

  gboolean ok = fstat (journal, &status) != 0 || status.st_uid != geteuid () || is_busy (journal)
                || is_gone (journal)
                || (read_record (stray, journal, &record, &has_key, error)
                    && (!has_key || settle_keyed (stray, journal, &record, error)));
  mr_sys_close (journal);
  return ok;
}

gboolean
mr_journal_sweep (const MrJournal *self, GError **error)
{
  g_autoptr (GPtrArray) names = mr_folder_names (self->folder);

  /* A drop folder may not be read. */
  if (!names && errno != EACCES)
    return fail (self, "look for unfinished appends", error);
  for (guint i = 0; names && i < names->len; i++) {
    const char *name = names->pdata[i];
    g_autofree char *path =
        g_str_has_prefix (name, MR_HIDDEN KIND "-") && !g_str_has_suffix (name, LINK_SUFFIX)
            ? g_build_filename (self->folder, name, NULL)
            : NULL;

    if (path && !sweep_one (&(MrJournal){ path, self->folder, path, self->cancel, .fd = -1 }, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
write_journal (const MrJournal *self, MrStaged *staged, const Record *record, MrText lead,
               const MrLedgerEntry *entry)
{
  g_autoptr (GString) end = g_string_new_len (lead.data, (gssize) lead.size);

  if (entry)
    g_string_append_len (end, (const char *) entry, sizeof *entry);
  g_string_append_len (end, (const char *) record, sizeof *record);
  if (!mr_sys_write_all_at (staged->fd, end->str, end->len, record->size) || flock (staged->fd, LOCK_EX) != 0
      || mr_sys_sync (staged->fd) != 0 || !mr_staged_publish (staged, self->path))
    return FALSE;
  if (entry)
    link_target (self);
  return mr_sync_folder_of (self->path, FALSE);
}

static gboolean
copy (const MrJournal *self, int journal, const Record *record, GError **error)
{
  g_autofree char *block = g_malloc (BLOCK);

  for (guint64 at = 0; at < record->lead_size + record->size;) {
    gsize size = read_added (journal, record, at, BLOCK, block);

    if (!size || !mr_sys_write_all_at (self->fd, block, size, record->old_size + at))
      return fail (self, "append to it", error);
    if (!mr_cancel_check (self->cancel, error))
      return FALSE;
    at += size;
  }
  return mr_sys_sync (self->fd) == 0 || fail (self, "append to it", error);
}

gboolean
mr_journal_apply (const MrJournal *self, MrStaged *staged, guint64 size, MrText lead,
                  const MrLedgerEntry *entry, GError **error)
{
  Record record = { self->file, self->old_size, size, lead.size };

  return (write_journal (self, staged, &record, lead, entry)
          || fail (self, "record its length before appending", error))
         && copy (self, staged->fd, &record, error);
}
