#include "engine/io/staged.h"

#include "engine/data/error.h"
#include "engine/io/folders.h"
#include "engine/io/hidden.h"
#include "engine/io/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40, LOCK_PAUSE_MICROSECONDS = 2000 };

gboolean
mr_staged_aim (MrStaged *staged, GError **error)
{
  g_autofree char *path = g_strdup (staged->name);

  for (int links = 0; links < MOST_LINKS; links++) {
    g_autofree char *folder = g_path_get_dirname (path), *base = g_path_get_basename (path);
    g_autofree char *real = realpath (folder, NULL);

    if (!real && mr_make_folders (folder, !staged->is_one_of_many))
      real = realpath (folder, NULL);
    if (!real)
      return mr_sys_fail (error, staged->name, "make its folder");

    g_autofree char *link = g_str_has_prefix (real, "/proc/") ? NULL : g_file_read_link (path, NULL);
    if (!link) {
      staged->target = g_build_filename (real, base, NULL);
      return TRUE;
    }
    g_free (path);
    path = g_path_is_absolute (link) ? g_strdup (link) : g_build_filename (real, link, NULL);
  }
  errno = ELOOP;
  return mr_sys_fail (error, staged->name, "open it for writing");
}

void
mr_staged_announce (MrStaged *staged, const char *hidden)
{
  if (!staged->lease) {
    g_autofree char *folder = g_path_get_dirname (staged->target),
                    *base = g_path_get_basename (staged->target);

    staged->lease = mr_lease_new (folder, base);
  }
  mr_lease_add (staged->lease, hidden);
}

static gboolean
create (MrStaged *staged, int mode)
{
  g_autofree char *folder = g_path_get_dirname (staged->target);

  /* A file without a name can be given one only through /proc, and not every file system has them. */
  errno = EOPNOTSUPP;
  if (access ("/proc/self/fd", F_OK) == 0)
    staged->fd = mr_sys_open (folder, O_RDWR | O_TMPFILE, mode);
  if (staged->fd < 0 && (errno == EOPNOTSUPP || errno == EISDIR || errno == ENOENT)) {
    g_autofree char *temporary = mr_temporary_name (staged->target);

    mr_staged_announce (staged, temporary);
    staged->fd = mr_sys_open (temporary, O_RDWR | O_CREAT | O_EXCL, mode);
    if (staged->fd >= 0)
      staged->temporary = g_steal_pointer (&temporary);
  }
  return staged->fd >= 0;
}

gboolean
mr_staged_open (MrStaged *staged, GError **error)
{
  struct stat old;
  gboolean exists = stat (staged->target, &old) == 0;

  if (exists && !S_ISREG (old.st_mode))
    return mr_fail (error, MR_ERROR_IO, "%s: cannot replace it: it is not a plain file", staged->name);
  /* A rename would replace a file that its mode protects. */
  if (exists && access (staged->target, W_OK) != 0)
    return mr_sys_fail (error, staged->name, "replace it");
  if (!create (staged, exists ? 0600 : 0666))
    return mr_sys_fail (error, staged->name, "create it");
  if (!exists)
    return TRUE;

  /* What was granted to the old group is not granted to another. */
  gboolean same_group =
      fchown (staged->fd, old.st_uid, old.st_gid) == 0 || fchown (staged->fd, (uid_t) -1, old.st_gid) == 0;
  return fchmod (staged->fd, old.st_mode & (same_group ? 0777 : 0707)) == 0 || errno == EPERM
         || errno == EOPNOTSUPP || mr_sys_fail (error, staged->name, "keep its mode");
}

void
mr_staged_clear (MrStaged *staged)
{
  if (staged->fd >= 0)
    mr_sys_close (staged->fd);
  if (staged->temporary)
    mr_lease_remove (staged->lease, staged->temporary);
  g_clear_pointer (&staged->lease, mr_lease_unref);
  g_free (staged->name);
  g_free (staged->target);
  g_free (staged->temporary);
}

/* It polls, so that a stop is heard. */
gboolean
mr_lock_file (int fd, const char *name, const MrCancel *cancel, GError **error)
{
  while (flock (fd, LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK && errno != EINTR)
      return mr_sys_fail (error, name, "lock it");
    if (!mr_cancel_check (cancel, error))
      return FALSE;
    g_usleep (LOCK_PAUSE_MICROSECONDS);
  }
  return TRUE;
}

/* Its holder removes the file, so a lock counts only if the file still has the name. */
int
mr_lock_name (const char *path, const MrCancel *cancel, GError **error)
{
  for (;;) {
    int fd = mr_sys_open (path, O_RDWR | O_CREAT | O_NOFOLLOW, 0666);
    struct stat held, named;

    if (fd < 0)
      return mr_sys_fail (error, path, "create it"), -1;

    gboolean ok = mr_lock_file (fd, path, cancel, error);
    if (ok && fstat (fd, &held) == 0 && stat (path, &named) == 0 && held.st_ino == named.st_ino)
      return fd;
    /* Unless a stop has ended the wait, there are no locks here, and so there is no holder. */
    if (!ok && mr_cancel_check (cancel, NULL))
      unlink (path);
    mr_sys_close (fd);
    if (!ok)
      return -1;
  }
}

void
mr_unlock_name (const char *path, int fd)
{
  unlink (path);
  mr_sys_close (fd);
}

gboolean
mr_staged_park (MrStaged *staged, const char *temporary)
{
  if (staged->temporary && access (temporary, F_OK) == 0) {
    errno = EEXIST;
    return FALSE;
  }
  if ((staged->temporary ? mr_sys_rename (staged->temporary, temporary) : mr_sys_link (staged->fd, temporary))
      != 0)
    return FALSE;
  g_free (staged->temporary);
  staged->temporary = g_strdup (temporary);
  return TRUE;
}

gboolean
mr_staged_publish (MrStaged *staged, const char *path)
{
  if (!staged->temporary) {
    if (mr_sys_link (staged->fd, path) == 0)
      return TRUE;
    if (errno != EEXIST)
      return FALSE;

    g_autofree char *temporary = mr_temporary_name (path);
    mr_staged_announce (staged, temporary);
    if (!mr_staged_park (staged, temporary))
      return FALSE;
  }
  if (mr_sys_rename (staged->temporary, path) != 0)
    return FALSE;
  g_clear_pointer (&staged->temporary, g_free);
  return TRUE;
}
