#include "engine/store/spill.h"

#include "engine/data/error.h"
#include "engine/io/sys.h"
#include "engine/io/unique.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct MrSpill {
  MrWorkspace *workspace;
  int fd; /* -1 until the first write */
  guint64 size;
};

MrSpill *
mr_spill_new (MrWorkspace *workspace)
{
  MrSpill *spill = g_new (MrSpill, 1);

  *spill = (MrSpill){ workspace, -1, 0 };
  return spill;
}

void
mr_spill_free (MrSpill *spill)
{
  if (spill && spill->fd >= 0)
    mr_sys_close (spill->fd);
  g_free (spill);
}

guint64
mr_spill_size (const MrSpill *spill)
{
  return spill->size;
}

static gboolean
fail (const MrSpill *spill, const char *verb, GError **error)
{
  return mr_fail (error, MR_ERROR_IO,
                  "%s: cannot %s a spill file for rows that do not fit in memory: %s. Set TMPDIR to another "
                  "folder, or raise --memory.",
                  spill->workspace->folder, verb, g_strerror (errno));
}

static gboolean
create (MrSpill *spill, GError **error)
{
  const char *folder = spill->workspace->folder;

  spill->fd = mr_sys_open (folder, O_RDWR | O_TMPFILE | O_EXCL, 0600);
  if (spill->fd >= 0 || (errno != EOPNOTSUPP && errno != EISDIR))
    return spill->fd >= 0 || fail (spill, "create", error);

  /* This file system has no files without a name, so this one has one for a moment, while it is empty. */
  g_autofree char *path =
      g_strdup_printf ("%s/.millrace-spill-%016" G_GINT64_MODIFIER "x", folder, mr_unique_bits ());
  spill->fd = mr_sys_open (path, O_RDWR | O_CREAT | O_EXCL, 0600);
  return (spill->fd >= 0 && unlink (path) == 0) || fail (spill, "create", error);
}

gboolean
mr_spill_append (MrSpill *spill, const void *data, gsize size, GError **error)
{
  if (!mr_cancel_check (spill->workspace->cancel, error) || (spill->fd < 0 && !create (spill, error)))
    return FALSE;
  for (gsize done = 0; done < size;) {
    gssize written = mr_sys_write_at (spill->fd, (const char *) data + done, size - done, spill->size + done);

    if (written < 0)
      return fail (spill, "write", error);
    done += (gsize) written;
  }
  spill->size += size;
  spill->workspace->spilled += size;
  return TRUE;
}

gboolean
mr_spill_read (const MrSpill *spill, guint64 offset, void *buffer, gsize size, GError **error)
{
  if (!mr_cancel_check (spill->workspace->cancel, error))
    return FALSE;
  for (gsize done = 0; done < size;) {
    gssize got = mr_sys_read_at (spill->fd, (char *) buffer + done, size - done, offset + done);

    if (got == 0)
      errno = ENODATA;
    if (got <= 0)
      return fail (spill, "read", error);
    done += (gsize) got;
  }
  return TRUE;
}

void
mr_spill_discard (MrSpill *spill, guint64 offset, guint64 size)
{
  fallocate (spill->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t) offset, (off_t) size);
}
