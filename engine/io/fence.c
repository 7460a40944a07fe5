#include "engine/io/fence.h"

#include "engine/data/error.h"
#include "engine/io/sys.h"
#include "engine/io/url.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

enum { MOST_LINKS = 40, WRITER_SECONDS = 5, WRITER_PAUSE_MILLIS = 10 };

/* Without O_NONBLOCK, opening a named pipe would wait for its writer beyond the reach of a stop. */
enum { READING = O_RDONLY | O_NONBLOCK | O_NOCTTY };

static char *
resolve (const char *path, int links)
{
  g_autofree char *real = realpath (path, NULL);

  if (real || errno != ENOENT || !*path)
    return g_steal_pointer (&real);

  g_autofree char *bare = g_strdup (path);
  for (gsize size = strlen (bare); size > 1 && bare[size - 1] == '/';)
    bare[--size] = '\0';

  g_autofree char *folder = g_path_get_dirname (bare), *base = g_path_get_basename (bare);
  /* What lies above a folder that is not there cannot be known. */
  if (strcmp (base, "..") == 0 || strcmp (folder, bare) == 0 || !(real = resolve (folder, links)))
    return NULL;

  g_autofree char *whole = g_canonicalize_filename (base, real), *link = g_file_read_link (whole, NULL);
  if (!link)
    return g_steal_pointer (&whole);

  g_autofree char *next = g_path_is_absolute (link) ? g_strdup (link) : g_build_filename (real, link, NULL);
  errno = ELOOP;
  return links < MOST_LINKS ? resolve (next, links + 1) : NULL;
}

char *
mr_path_real (const char *path)
{
  return resolve (path, 0);
}

static gboolean
refuse (const MrFence *fence, const char *path, GError **error)
{
  return mr_fail (error, MR_ERROR_DATA, "%s: is outside the folder %s, which it must lie under", path,
                  fence->folder);
}

/* Sets the real folder, and the way from there, which is empty for the folder itself. */
static gboolean
locate (const MrFence *fence, const char *path, char **folder, char **way, GError **error)
{
  if (!(*folder = mr_path_real (fence->folder)))
    return mr_sys_fail (error, fence->folder, "find this folder");
  /* A URL may hold a password. */
  if (strcmp (path, "-") == 0 || mr_is_web_url (path))
    return refuse (fence, *path == '-' ? "standard input" : "a URL", error);

  g_autofree char *real = mr_path_real (path);
  gsize size = strcmp (*folder, "/") == 0 ? 0 : strlen (*folder);
  if (!real)
    return errno == ENOENT ? refuse (fence, path, error) : mr_sys_fail (error, path, "find it");
  if (strncmp (real, *folder, size) != 0 || (real[size] && real[size] != '/'))
    return refuse (fence, path, error);
  if (strstr (real + size, "/.millrace-"))
    return mr_fail (error, MR_ERROR_DATA, "%s: names that start with .millrace- are for Millrace's own files",
                    path);
  *way = g_strdup (real + size + (real[size] == '/'));
  return TRUE;
}

gboolean
mr_fence_check (const MrFence *fence, const char *path, gboolean or_itself, GError **error)
{
  g_autofree char *folder = NULL, *way = NULL;

  return locate (fence, path, &folder, &way, error)
         && (g_strcmp0 (way, "") != 0 || or_itself
             || mr_fail (error, MR_ERROR_DATA, "%s: is the folder itself, and no file in it", path));
}

/* The way has no links, so one that is met has just been put there. */
static int
descend (const char *folder, const char *way)
{
  g_auto (GStrv) names = g_strsplit (way, "/", -1);
  int fd = mr_sys_open (folder, O_PATH | O_DIRECTORY, 0);

  for (char **name = names; *name && fd >= 0; name++) {
    int outer = fd;

    fd = mr_sys_open_at (outer, *name, O_NOFOLLOW | (name[1] ? O_PATH | O_DIRECTORY : READING), 0);

    int code = errno;
    close (outer);
    errno = code;
  }
  return fd;
}

gboolean
mr_file_is_remote (int fd)
{
  static const guint32 kinds[] = { NFS_SUPER_MAGIC,  CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC,
                                   CEPH_SUPER_MAGIC, FUSE_SUPER_MAGIC, V9FS_MAGIC };
  struct statfs system;

  if (fstatfs (fd, &system) != 0)
    return TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if ((guint32) system.f_type == kinds[i])
      return TRUE;
  return FALSE;
}

gboolean
mr_file_has_writer (int fd)
{
  /* A writer that comes while we hold the lease would raise SIGIO, which kills. SIGURG is ignored. */
  if (fcntl (fd, F_SETSIG, SIGURG) != 0)
    return FALSE;
  if (fcntl (fd, F_SETLEASE, F_RDLCK) != 0)
    return errno == EAGAIN && !mr_file_is_remote (fd);
  fcntl (fd, F_SETLEASE, F_UNLCK);
  return FALSE;
}

gboolean
mr_path_has_writer (const char *path)
{
  int fd = mr_sys_open (path, READING, 0);
  gboolean has_writer = fd >= 0 && mr_file_has_writer (fd);

  if (fd >= 0)
    mr_sys_close (fd);
  return has_writer;
}

static gboolean
await_writer (int fd, const char *path, const MrCancel *cancel, GError **error)
{
  for (gint64 until = g_get_monotonic_time () + WRITER_SECONDS * G_TIME_SPAN_SECOND;
       mr_file_has_writer (fd);) {
    if (g_get_monotonic_time () > until)
      return mr_fail (error, MR_ERROR_DATA,
                      "%s: is still being written, after a wait of %d seconds. It should be announced only "
                      "once it is closed",
                      path, WRITER_SECONDS);
    if (!mr_cancel_sleep (cancel, WRITER_PAUSE_MILLIS, error))
      return FALSE;
  }
  return TRUE;
}

static int
open_inside (const MrFence *fence, const char *path, const MrCancel *cancel, GError **error)
{
  g_autofree char *folder = NULL, *way = NULL;
  struct stat status;

  if (!locate (fence, path, &folder, &way, error))
    return -1;

  int fd = descend (folder, way);
  if (fd < 0 || fstat (fd, &status) != 0)
    mr_sys_fail (error, path, "open");
  else if (!S_ISREG (status.st_mode))
    mr_fail (error, MR_ERROR_DATA, "%s: is no plain file", path);
  else if (!fence->is_fresh || await_writer (fd, path, cancel, error))
    return fd;
  if (fd >= 0)
    mr_sys_close (fd);
  return -1;
}

int
mr_fence_open (const MrFence *fence, const char *path, const MrCancel *cancel, GError **error)
{
  if (mr_fence_stands (fence))
    return open_inside (fence, path, cancel, error);

  int fd = mr_sys_open (path, READING, 0);
  if (fd < 0)
    mr_sys_fail (error, path, "open");
  return fd;
}
