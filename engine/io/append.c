#include "engine/io/append.h"

#include "engine/io/journal.h"
#include "engine/io/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

enum { LONGEST_TAIL = 4 << 10 };

struct MrAppend {
  MrStaged *staged;
  MrOnce *once;
  MrJournal journal;
  MrJoint joint;
  gboolean created, unfinished; /* while the target is locked */
};

MrAppend *
mr_append_new (MrStaged *staged, MrOnce *once, const MrCancel *cancel)
{
  MrAppend append = { staged, once, .journal = mr_journal_for (staged, cancel) };

  return g_memdup2 (&append, sizeof append);
}

static gboolean
fail (const MrAppend *append, const char *verb, GError **error)
{
  return mr_sys_fail (error, append->staged->name, verb);
}

static void
release (MrAppend *append)
{
  if (append->journal.fd < 0)
    return;
  if (append->unfinished)
    mr_journal_cut_back (&append->journal);
  if (append->created)
    unlink (append->staged->target);
  flock (append->staged->fd, LOCK_UN);
  mr_sys_close (append->journal.fd);
  append->journal.fd = -1;
  append->created = append->unfinished = FALSE;
}

void
mr_append_free (MrAppend *append)
{
  release (append);
  mr_journal_clear (&append->journal);
  g_free (append);
}

/* Without `create`, a missing file leaves `fd` at -1. */
static gboolean
lock (MrAppend *append, gboolean create, GError **error)
{
  const char *target = append->staged->target;

  for (;; release (append)) {
    MrFileIdentity named;
    guint64 size;

    append->journal.fd = mr_sys_open (target, O_RDWR | O_NOFOLLOW, 0);
    gboolean missing = append->journal.fd < 0 && errno == ENOENT;
    if (missing && !create)
      return TRUE;
    if (missing)
      append->journal.fd = mr_sys_open (target, O_RDWR | O_CREAT | O_EXCL, 0666);
    if (append->journal.fd < 0 && missing && errno == EEXIST)
      continue;
    if (append->journal.fd < 0)
      return fail (append, "open it for appending", error);
    if (!mr_lock_file (append->journal.fd, append->staged->name, append->journal.cancel, error))
      return FALSE;
    if (!mr_file_identify (append->journal.fd, "", &append->journal.file, &append->journal.old_size))
      return fail (append, "find its size", error);
    /* It may have been replaced or removed during the wait. */
    if (mr_file_identify (AT_FDCWD, target, &named, &size)
        && mr_journal_is_about (&append->journal, &named)) {
      append->created = missing && append->journal.old_size == 0;
      return TRUE;
    }
  }
}

static gboolean
join (MrAppend *append, MrText *lead, GError **error)
{
  if (!mr_journal_recover (&append->journal, error))
    return FALSE;

  gsize size = MIN (append->joint.reach, append->journal.old_size), tail_size = MIN (size, LONGEST_TAIL);
  g_autofree char *head = g_malloc (size + 1), *tail = g_malloc (tail_size + 1);
  if (!mr_sys_read_all_at (append->journal.fd, head, size, 0)
      || !mr_sys_read_all_at (append->journal.fd, tail, tail_size, append->journal.old_size - tail_size))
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
  gboolean ok = lock (append, access (append->journal.path, F_OK) == 0, error)
                && (append->journal.fd < 0 || join (append, &lead, error));
  release (append);
  return ok;
}

gboolean
mr_append_prepare (MrAppend *append, guint64 size, GError **error)
{
  MrText lead = mr_text_empty;
  MrOnce *once = append->once;

  /* The attempt that a crash cut short may have had another name for the file, from the clock. */
  if (once->folder && once->is_first && !mr_journal_sweep (&append->journal, error))
    return FALSE;
  if (once->folder
      && !mr_ledger_look (append->journal.folder, &once->entry.key, &once->repeated, append->journal.cancel,
                          error))
    return FALSE;
  if (once->repeated)
    return TRUE;
  if (!lock (append, TRUE, error) || !join (append, &lead, error))
    return FALSE;
  if (size == 0 && append->journal.old_size)
    return TRUE;

  append->unfinished = TRUE;
  return mr_journal_apply (&append->journal, append->staged, size, lead, once->folder ? &once->entry : NULL,
                           error);
}

/* Another process may have had the same message meanwhile. */
static gboolean
enter_in_ledger (MrAppend *append, GError **error)
{
  MrOnce *once = append->once;
  g_autoptr (MrLedger) ledger = mr_ledger_lock (append->journal.folder, append->journal.cancel, error);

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
    if (has_journal && !mr_journal_remove (&append->journal, error))
      return FALSE;
    append->created = append->unfinished = FALSE;
  }
  release (append);
  return TRUE;
}
