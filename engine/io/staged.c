#include "engine/io/staged.h"

#include "engine/data/error.h"
#include "engine/io/sys.h"
#include "engine/io/unique.h"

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

    if (!real && g_mkdir_with_parents (folder, 0777) == 0)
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

char *
mr_temporary_name (const char *target)
{
  g_autofree char *folder = g_path_get_dirname (target);

  return g_strdup_printf ("%s/.millrace-%016" G_GINT64_MODIFIER "x", folder, mr_unique_bits ());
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
    unlink (staged->temporary);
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

    g_autofree char *temporary = errno == EEXIST ? mr_temporary_name (path) : NULL;
    if (!temporary || !mr_staged_park (staged, temporary))
      return FALSE;
  }
  if (mr_sys_rename (staged->temporary, path) != 0)
    return FALSE;
  g_clear_pointer (&staged->temporary, g_free);
  return TRUE;
}

gboolean
mr_sync_folder_of (const char *path, gboolean everything)
{
  g_autofree char *folder = g_path_get_dirname (path);
  int fd = mr_sys_open (folder, O_RDONLY | O_DIRECTORY, 0);

  /* A drop folder may not be read, and some file systems do not sync folders. */
  if (fd < 0 && errno == EACCES && everything)
    sync ();
  if (fd < 0)
    return errno == EACCES;

  int code = (everything ? mr_sys_sync_file_system (fd) : mr_sys_sync (fd)) == 0 ? 0 : errno;
  mr_sys_close (fd);
  errno = code;
  return code == 0 || code == EINVAL;
}
