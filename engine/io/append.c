#include "engine/io/append.h"

#include "engine/data/error.h"
#include "engine/io/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK = 256 << 10, LOCK_PAUSE_MICROSECONDS = 2000 };

/* Inode numbers are reused, so the time of birth counts too where the file system has it. */
typedef struct {
  guint64 inode, born_seconds, born_nanoseconds;
} Identity;

/* A journal is the staged bytes, the lead, and this. */
typedef struct {
  Identity file;
  guint64 old_size, size, lead_size;
} Record;

struct MrAppend {
  MrStaged *staged;
  const MrCancel *cancel;
  char *journal;
  MrJoint joint;

  /* While the target is locked. */
  int fd;
  Identity file;
  guint64 old_size;
  gboolean created, unfinished;
};

MrAppend *
mr_append_new (MrStaged *staged, const MrCancel *cancel)
{
  g_autofree char *folder = g_path_get_dirname (staged->target), *base = g_path_get_basename (staged->target);
  /* The name itself may be as long as names can be. */
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, base, -1);
  MrAppend append = { staged, cancel, g_strdup_printf ("%s/.millrace-append-%.16s", folder, digest),
                      .fd = -1 };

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
  mr_sys_close (append->fd);
  append->fd = -1;
  append->created = append->unfinished = FALSE;
}

void
mr_append_free (MrAppend *append)
{
  release (append);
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

/* It polls, so that a stop is heard. */
static gboolean
wait_for_lock (const MrAppend *append, GError **error)
{
  while (flock (append->fd, LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK && errno != EINTR)
      return fail (append, "lock it", error);
    if (!mr_cancel_check (append->cancel, error))
      return FALSE;
    g_usleep (LOCK_PAUSE_MICROSECONDS);
  }
  return TRUE;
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
    if (!wait_for_lock (append, error))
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

/* Whether all that follows the old length came from the journal. A power cut can leave zeros in its place. */
static gboolean
compare_added (const MrAppend *append, int journal, const Record *record, gboolean *same)
{
  g_autofree char *ours = g_malloc (BLOCK), *found = g_malloc (BLOCK);
  guint64 added = append->old_size - record->old_size;

  *same = added <= record->lead_size + record->size;
  for (guint64 at = 0; at < added && *same;) {
    gsize size = read_added (journal, record, at, added - at, ours);

    if (!size || !mr_sys_read_all_at (append->fd, found, size, record->old_size + at))
      return FALSE;
    for (gsize i = 0; i < size; i++)
      *same &= found[i] == ours[i] || found[i] == 0;
    at += size;
  }
  return TRUE;
}

/* In a folder such as /tmp, anyone can put a journal beside a file that they could not change. */
static gboolean
is_trusted (const MrAppend *append, int journal)
{
  g_autofree char *path = g_path_get_dirname (append->journal);
  struct stat folder, file, own;

  return stat (path, &folder) == 0 && fstat (append->fd, &file) == 0 && fstat (journal, &own) == 0
         && (!(folder.st_mode & S_ISVTX) || own.st_uid == file.st_uid || own.st_uid == geteuid ());
}

static gboolean
undo (MrAppend *append, int journal, GError **error)
{
  off_t end = lseek (journal, -(off_t) sizeof (Record), SEEK_END);
  Record record;
  gboolean same = FALSE;

  if (!is_trusted (append, journal))
    return mr_fail (error, MR_ERROR_IO,
                    "%s: another user has left an unfinished append, in %s; their next run cuts it off",
                    append->staged->name, append->journal);
  if (end < 0 || !mr_sys_read_all_at (journal, &record, sizeof record, end))
    return mr_sys_fail (error, append->journal, "read this record of an unfinished append");
  if (is_target (append, &record.file) && append->old_size > record.old_size) {
    if (!compare_added (append, journal, &record, &same))
      return fail (append, "check an unfinished append", error);
    if (!same)
      return mr_fail (error, MR_ERROR_DATA,
                      "%s: an earlier append, from byte %" G_GUINT64_FORMAT
                      " on, was not finished, and something "
                      "else has changed the file since. Mend the file, and then delete %s",
                      append->staged->name, record.old_size, append->journal);
    append->old_size = record.old_size;
  }
  return cut_back (append) || fail (append, "cut off an unfinished append", error);
}

static gboolean
recover (MrAppend *append, GError **error)
{
  int journal = mr_sys_open (append->journal, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, 0);

  if (journal < 0)
    return errno == ENOENT || fail (append, "look for an unfinished append", error);

  gboolean ok = undo (append, journal, error);
  mr_sys_close (journal);
  return ok;
}

static gboolean
join (MrAppend *append, MrText *lead, GError **error)
{
  if (!recover (append, error))
    return FALSE;

  gsize size = MIN (append->joint.reach, append->old_size);
  g_autofree char *head = g_malloc (size + 1), *tail = g_malloc (size + 1);
  if (!mr_sys_read_all_at (append->fd, head, size, 0)
      || !mr_sys_read_all_at (append->fd, tail, size, append->old_size - size))
    return fail (append, "read it", error);
  if (append->joint.fit (append->joint.data, (MrText){ head, size }, (MrText){ tail, size }, lead, error))
    return TRUE;
  g_prefix_error (error, "%s: ", append->staged->name);
  return FALSE;
}

gboolean
mr_append_look (MrAppend *append, MrJoint joint, GError **error)
{
  MrText lead = mr_text_empty;

  append->joint = joint;
  gboolean ok = lock (append, FALSE, error) && (append->fd < 0 || join (append, &lead, error));
  release (append);
  return ok;
}

static gboolean
write_journal (MrAppend *append, const Record *record, MrText lead)
{
  int fd = append->staged->fd;

  return mr_sys_write_all_at (fd, lead.data, lead.size, record->size)
         && mr_sys_write_all_at (fd, record, sizeof *record, record->size + lead.size)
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

  if (!lock (append, TRUE, error) || !join (append, &lead, error))
    return FALSE;
  if (size == 0 && append->old_size)
    return TRUE;

  Record record = { append->file, append->old_size, size, lead.size };
  append->unfinished = TRUE;
  return (write_journal (append, &record, lead) || fail (append, "record its length before appending", error))
         && copy (append, &record, error);
}

gboolean
mr_append_commit (MrAppend *append, GError **error)
{
  if (append->unfinished
      && (mr_sys_unlink (append->journal) != 0 || !mr_sync_folder_of (append->journal, FALSE)))
    return fail (append, "complete the append", error);
  append->created = append->unfinished = FALSE;
  release (append);
  return TRUE;
}
