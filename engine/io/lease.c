#include "engine/io/lease.h"

#include "engine/io/file-ops.h"
#include "engine/io/hidden.h"
#include "engine/io/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* In the list, each path ends in a NUL. */
struct MrLease {
  char *folder, *path;
  int fd; /* or -1 */
  guint64 size;
  gboolean is_tried, has_leftovers;
};

MrLease *
mr_lease_new (const char *folder, const char *name)
{
  MrLease lease = { g_strdup (folder), mr_hidden_name (folder, "lease", name), .fd = -1 };

  return g_rc_box_dup (sizeof lease, &lease);
}

MrLease *
mr_lease_ref (MrLease *lease)
{
  return g_rc_box_acquire (lease);
}

static void
lease_clear (gpointer data)
{
  MrLease *lease = data;

  if (lease->fd >= 0 && !lease->has_leftovers)
    unlink (lease->path);
  if (lease->fd >= 0)
    mr_sys_close (lease->fd);
  g_free (lease->folder);
  g_free (lease->path);
}

void
mr_lease_unref (MrLease *lease)
{
  g_rc_box_release_full (lease, lease_clear);
}

static gboolean
remove_hidden (const char *path)
{
  return unlink (path) == 0 || errno == ENOENT || (errno == EISDIR && mr_remove_path (path, NULL, NULL));
}

static gboolean
remove_listed (const MrLease *lease, int fd, gsize size)
{
  g_autofree char *list = g_try_malloc (size + 1);
  gboolean ok = list && mr_sys_read_all_at (fd, list, size, 0);

  for (const char *at = list, *end; ok && (end = memchr (at, '\0', list + size - at)); at = end + 1) {
    g_autofree char *path = g_canonicalize_filename (at, lease->folder);

    if (g_str_has_prefix (strrchr (path, '/') + 1, MR_HIDDEN))
      ok = remove_hidden (path);
  }
  return ok;
}

/* Its holder removes the list, so a lock counts only if the list still has its name. */
static gboolean
lock (int fd, struct stat *status)
{
  if (flock (fd, LOCK_EX | LOCK_NB) != 0 || fstat (fd, status) != 0)
    return FALSE;
  errno = EWOULDBLOCK;
  return status->st_nlink == 1;
}

/* Another user's list could name any of our hidden files. */
static gboolean
clear_up_after_the_dead (const MrLease *lease)
{
  int fd = mr_sys_open (lease->path, O_RDWR | O_NOFOLLOW | O_NONBLOCK, 0);
  struct stat status;
  gboolean ok = fd >= 0 && lock (fd, &status) && S_ISREG (status.st_mode) && status.st_uid == geteuid ()
                && remove_listed (lease, fd, status.st_size) && mr_sys_unlink (lease->path) == 0;

  if (fd >= 0)
    mr_sys_close (fd);
  return ok;
}

static void
take (MrLease *lease)
{
  struct stat status;

  do
    lease->fd = mr_sys_open (lease->path, O_RDWR | O_CREAT | O_EXCL, 0600);
  while (lease->fd < 0 && errno == EEXIST && clear_up_after_the_dead (lease));
  if (lease->fd < 0 || lock (lease->fd, &status))
    return;
  /* Either another writer has taken the new list for a dead one's, or there are no locks here. */
  if (errno != EWOULDBLOCK)
    unlink (lease->path);
  mr_sys_close (lease->fd);
  lease->fd = -1;
}

void
mr_lease_add (MrLease *lease, const char *hidden)
{
  const char *path = mr_path_within (lease->folder, hidden);
  gsize size = strlen (path) + 1;

  if (!lease->is_tried)
    take (lease);
  lease->is_tried = TRUE;
  if (lease->fd >= 0 && mr_sys_write_all_at (lease->fd, path, size, lease->size))
    lease->size += size;
}

void
mr_lease_remove (MrLease *lease, const char *hidden)
{
  lease->has_leftovers |= !remove_hidden (hidden);
}
