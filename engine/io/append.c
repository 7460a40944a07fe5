#include "engine/io/append.h"

#include "engine/data/error.h"
#include "engine/io/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK = 256 << 10, LONGEST_TAIL = 4 << 10 };

/* How what follows a file's old length compares with a journal. */
typedef enum { UNLIKE, BEGUN, COMPLETE } Likeness;

/* Inode numbers are reused, so the time of birth counts too where the file system has it. */
typedef struct {
  guint64 inode, born_seconds, born_nanoseconds;
} Identity;

/* A journal is the staged bytes, the lead, any MrLedgerEntry, and this. */
typedef struct {
  Identity file;
  guint64 old_size, size, lead_size;
} Record;

struct MrAppend {
  MrStaged *staged;
  MrOnce *once;
  const MrCancel *cancel;
  char *folder, *journal;
  MrJoint joint;

  /* While the target is locked. */
  int fd;
  Identity file;
  guint64 old_size;
  gboolean created, unfinished;
};

MrAppend *
mr_append_new (MrStaged *staged, MrOnce *once, const MrCancel *cancel)
{
  g_autofree char *folder = g_path_get_dirname (staged->target), *base = g_path_get_basename (staged->target);
  /* The name itself may be as long as names can be. */
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, base, -1);
  MrAppend append = {
    staged,  once, cancel, g_strdup (folder), g_strdup_printf ("%s/.millrace-append-%.16s", folder, digest),
    .fd = -1
  };

  return g_memdup2 (&append, sizeof append);
}

static gboolean
fail (const MrAppend *append, const char *verb, GError **error)
{
  return mr_sys_fail (error, append->staged->name, verb);
}

/* The journal goes only once the old length is durable. */
static gboolean
cut_back (const MrAppend *append)
{
  return mr_sys_truncate (append->fd, append->old_size) == 0 && mr_sys_sync (append->fd) == 0
         && (mr_sys_unlink (append->journal) == 0 || errno == ENOENT);
}

static void
release (MrAppend *append)
{
  if (append->fd < 0)
    return;
  if (append->unfinished)
    cut_back (append);
  if (append->created)
    unlink (append->staged->target);
  flock (append->staged->fd, LOCK_UN);
  mr_sys_close (append->fd);
  append->fd = -1;
  append->created = append->unfinished = FALSE;
}

void
mr_append_free (MrAppend *append)
{
  release (append);
  g_free (append->folder);
  g_free (append->journal);
  g_free (append);
}

static gboolean
identify (int fd, const char *path, Identity *identity, guint64 *size)
{
  struct statx status;

  if (statx (fd, path, AT_EMPTY_PATH, STATX_INO | STATX_SIZE | STATX_BTIME, &status) != 0)
    return FALSE;

  gboolean born = (status.stx_mask & STATX_BTIME) != 0;
  *identity =
      (Identity){ status.stx_ino, born ? status.stx_btime.tv_sec : 0, born ? status.stx_btime.tv_nsec : 0 };
  *size = status.stx_size;
  return TRUE;
}

static gboolean
is_target (const MrAppend *append, const Identity *identity)
{
  return memcmp (identity, &append->file, sizeof *identity) == 0;
}

/* Without `create`, a missing file leaves `fd` at -1. */
static gboolean
lock (MrAppend *append, gboolean create, GError **error)
{
  const char *target = append->staged->target;

  for (;; release (append)) {
    Identity named;
    guint64 size;

    append->fd = mr_sys_open (target, O_RDWR | O_NOFOLLOW, 0);
    gboolean missing = append->fd < 0 && errno == ENOENT;
    if (missing && !create)
      return TRUE;
    if (missing)
      append->fd = mr_sys_open (target, O_RDWR | O_CREAT | O_EXCL, 0666);
    if (append->fd < 0 && missing && errno == EEXIST)
      continue;
    if (append->fd < 0)
      return fail (append, "open it for appending", error);
    if (!mr_lock_file (append->fd, append->staged->name, append->cancel, error))
      return FALSE;
    if (!identify (append->fd, "", &append->file, &append->old_size))
      return fail (append, "find its size", error);
    /* It may have been replaced or removed during the wait. */
    if (identify (AT_FDCWD, target, &named, &size) && is_target (append, &named)) {
      append->created = missing && append->old_size == 0;
      return TRUE;
    }
  }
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
compare_added (const MrAppend *append, int journal, const Record *record, Likeness *likeness)
{
  g_autofree char *ours = g_malloc (BLOCK), *found = g_malloc (BLOCK);
  guint64 added = append->old_size - record->old_size;
  guint64 whole = record->lead_size + record->size;

  *likeness = added > whole ? UNLIKE : added < whole ? BEGUN : COMPLETE;
  for (guint64 at = 0; at < added && *likeness != UNLIKE;) {
    gsize size = read_added (journal, record, at, added - at, ours);

    if (!size || !mr_sys_read_all_at (append->fd, found, size, record->old_size + at))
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
is_trusted (const MrAppend *append, int journal)
{
  struct stat folder, file, own;

  return stat (append->folder, &folder) == 0 && fstat (append->fd, &file) == 0 && fstat (journal, &own) == 0
         && (!(folder.st_mode & S_ISVTX) || own.st_uid == file.st_uid || own.st_uid == geteuid ());
}

static gboolean
undo (MrAppend *append, int journal, const Record *record, GError **error)
{
  Likeness likeness = UNLIKE;

  if (is_target (append, &record->file) && append->old_size > record->old_size) {
    if (!compare_added (append, journal, record, &likeness))
      return fail (append, "check an unfinished append", error);
    if (likeness == UNLIKE)
      return mr_fail (error, MR_ERROR_DATA,
                      "%s: an earlier append, from byte %" G_GUINT64_FORMAT
                      " on, was not finished, and something "
                      "else has changed the file since. Mend the file, and then delete %s",
                      append->staged->name, record->old_size, append->journal);
    append->old_size = record->old_size;
  }
  return cut_back (append) || fail (append, "cut off an unfinished append", error);
}

static gboolean
remove_journal (const MrAppend *append, GError **error)
{
  return (mr_sys_unlink (append->journal) == 0 && mr_sync_folder_of (append->journal, FALSE))
         || fail (append, "complete the append", error);
}

/* The file that a journal is about, if it has only got another name in its folder; else -1. */
static int
open_rotated (const MrAppend *append, const Identity *wanted)
{
  g_autoptr (GDir) folder = g_dir_open (append->folder, 0, NULL);

  for (const char *name; folder && (name = g_dir_read_name (folder));) {
    g_autofree char *path = g_build_filename (append->folder, name, NULL);
    Identity identity;
    guint64 size;

    if (identify (AT_FDCWD, path, &identity, &size) && memcmp (&identity, wanted, sizeof identity) == 0)
      return mr_sys_open (path, O_RDWR, 0);
  }
  return -1;
}

/* Someone may have read a rotated file by now, so rows that it has in full are committed, not cut off. */
static gboolean
settle_rotated (MrAppend *rotated, int journal, const Record *record, const MrLedgerEntry *entry,
                GError **error)
{
  Likeness likeness = UNLIKE;

  if (!identify (rotated->fd, "", &rotated->file, &rotated->old_size)
      || (rotated->old_size > record->old_size && !compare_added (rotated, journal, record, &likeness))
      || mr_sys_sync (rotated->fd) != 0)
    return fail (rotated, "check an unfinished append", error);
  if (likeness != COMPLETE)
    return undo (rotated, journal, record, error);

  g_autoptr (MrLedger) ledger = mr_ledger_lock (rotated->folder, rotated->cancel, error);
  return ledger && mr_ledger_add (ledger, entry, error) && remove_journal (rotated, error);
}

static gboolean
settle_keyed (MrAppend *append, int journal, const Record *record, GError **error)
{
  MrAppend rotated = *append;
  MrLedgerEntry entry;
  gboolean committed;

  if (!mr_sys_read_all_at (journal, &entry, sizeof entry, record->size + record->lead_size))
    return fail (append, "check an unfinished append", error);
  if (!mr_ledger_look (append->folder, &entry.key, &committed, append->cancel, error))
    return FALSE;
  if (committed)
    return remove_journal (append, error);
  if (is_target (append, &record->file) || (rotated.fd = open_rotated (append, &record->file)) < 0)
    return undo (append, journal, record, error);

  gboolean ok = settle_rotated (&rotated, journal, record, &entry, error);
  mr_sys_close (rotated.fd);
  return ok;
}

static gboolean
settle (MrAppend *append, int journal, GError **error)
{
  off_t end = lseek (journal, -(off_t) sizeof (Record), SEEK_END);
  struct stat status;
  Record record;

  if (!is_trusted (append, journal))
    return mr_fail (error, MR_ERROR_IO,
                    "%s: another user has left an unfinished append, in %s; their next run cuts it off",
                    append->staged->name, append->journal);
  /* If the target has just been rotated, the journal's writer may still be at work on the old one. */
  if (flock (journal, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK
      && !mr_lock_file (journal, append->journal, append->cancel, error))
    return FALSE;
  if (fstat (journal, &status) == 0 && status.st_nlink == 0)
    return TRUE;
  if (end < 0 || !mr_sys_read_all_at (journal, &record, sizeof record, end))
    return mr_sys_fail (error, append->journal, "read this record of an unfinished append");
  return ((guint64) end > record.size + record.lead_size ? settle_keyed : undo) (append, journal, &record,
                                                                                 error);
}

static gboolean
recover (MrAppend *append, GError **error)
{
  int journal = mr_sys_open (append->journal, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, 0);

  if (journal < 0)
    return errno == ENOENT || fail (append, "look for an unfinished append", error);

  gboolean ok = settle (append, journal, error);
  mr_sys_close (journal);
  return ok;
}

static gboolean
join (MrAppend *append, MrText *lead, GError **error)
{
  if (!recover (append, error))
    return FALSE;

  gsize size = MIN (append->joint.reach, append->old_size), tail_size = MIN (size, LONGEST_TAIL);
  g_autofree char *head = g_malloc (size + 1), *tail = g_malloc (tail_size + 1);
  if (!mr_sys_read_all_at (append->fd, head, size, 0)
      || !mr_sys_read_all_at (append->fd, tail, tail_size, append->old_size - tail_size))
    return fail (append, "read it", error);
  if (append->joint.fit (append->joint.data, (MrText){ head, size }, (MrText){ tail, tail_size }, lead,
                         error))
    return TRUE;
  g_prefix_error (error, "%s: ", append->staged->name);
  return FALSE;
}

gboolean
mr_append_look (MrAppend *append, MrJoint joint, GError **error)
{
  MrText lead = mr_text_empty;

  append->joint = joint;
  /* A journal may have outlasted its file. */
  gboolean ok = lock (append, access (append->journal, F_OK) == 0, error)
                && (append->fd < 0 || join (append, &lead, error));
  release (append);
  return ok;
}

static gboolean
write_journal (MrAppend *append, const Record *record, MrText lead)
{
  g_autoptr (GString) end = g_string_new_len (lead.data, (gssize) lead.size);
  int fd = append->staged->fd;

  if (append->once->folder)
    g_string_append_len (end, (const char *) &append->once->entry, sizeof append->once->entry);
  g_string_append_len (end, (const char *) record, sizeof *record);
  return mr_sys_write_all_at (fd, end->str, end->len, record->size) && flock (fd, LOCK_EX) == 0
         && mr_sys_sync (fd) == 0 && mr_staged_publish (append->staged, append->journal)
         && mr_sync_folder_of (append->journal, FALSE);
}

static gboolean
copy (const MrAppend *append, const Record *record, GError **error)
{
  g_autofree char *block = g_malloc (BLOCK);

  for (guint64 at = 0; at < record->lead_size + record->size;) {
    gsize size = read_added (append->staged->fd, record, at, BLOCK, block);

    if (!size || !mr_sys_write_all_at (append->fd, block, size, record->old_size + at))
      return fail (append, "append to it", error);
    if (!mr_cancel_check (append->cancel, error))
      return FALSE;
    at += size;
  }
  return mr_sys_sync (append->fd) == 0 || fail (append, "append to it", error);
}

gboolean
mr_append_prepare (MrAppend *append, guint64 size, GError **error)
{
  MrText lead = mr_text_empty;
  MrOnce *once = append->once;

  if (once->folder
      && !mr_ledger_look (append->folder, &once->entry.key, &once->repeated, append->cancel, error))
    return FALSE;
  if (once->repeated)
    return TRUE;
  if (!lock (append, TRUE, error) || !join (append, &lead, error))
    return FALSE;
  if (size == 0 && append->old_size)
    return TRUE;

  Record record = { append->file, append->old_size, size, lead.size };
  append->unfinished = TRUE;
  return (write_journal (append, &record, lead) || fail (append, "record its length before appending", error))
         && copy (append, &record, error);
}

/* Another process may have had the same message meanwhile. */
static gboolean
enter_in_ledger (MrAppend *append, GError **error)
{
  MrOnce *once = append->once;
  g_autoptr (MrLedger) ledger = mr_ledger_lock (append->folder, append->cancel, error);

  if (!ledger || !mr_ledger_holds (ledger, &once->entry.key, &once->repeated, error))
    return FALSE;
  if (once->repeated)
    return TRUE;
  /* Even after a failure here, only the ledger can say what is to become of the journal. */
  append->created = append->unfinished = FALSE;
  return mr_ledger_add (ledger, &once->entry, error);
}

gboolean
mr_append_commit (MrAppend *append, GError **error)
{
  gboolean has_journal = append->unfinished;

  if (append->once->folder && !append->once->repeated && !enter_in_ledger (append, error))
    return FALSE;
  if (!append->once->repeated) {
    if (has_journal && !remove_journal (append, error))
      return FALSE;
    append->created = append->unfinished = FALSE;
  }
  release (append);
  return TRUE;
}
