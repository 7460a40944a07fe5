#include "engine/io/sys.h"

#include "engine/data/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static MrSysHook installed_hook;

void
mr_sys_set_hook (MrSysHook hook)
{
  installed_hook = hook;
}

static gboolean
refused (MrSysCall call, gsize *size)
{
  gsize none = 0;
  int code = installed_hook ? installed_hook (call, size ? size : &none) : 0;

  if (code)
    errno = code;
  return code != 0;
}

int
mr_sys_open_at (int folder, const char *path, int flags, int mode)
{
  return refused (MR_SYS_OPEN, NULL)
             ? -1
             : (int) TEMP_FAILURE_RETRY (openat (folder, path, flags | O_CLOEXEC, mode));
}

/* Not by openat(): TSan misses that, and takes a descriptor whose number was once another's for a race. */
int
mr_sys_open (const char *path, int flags, int mode)
{
  return refused (MR_SYS_OPEN, NULL) ? -1 : (int) TEMP_FAILURE_RETRY (open (path, flags | O_CLOEXEC, mode));
}

gssize
mr_sys_read (int fd, void *buffer, gsize size)
{
  return refused (MR_SYS_READ, &size) ? -1 : TEMP_FAILURE_RETRY (read (fd, buffer, size));
}

gssize
mr_sys_write (int fd, const void *data, gsize size)
{
  return refused (MR_SYS_WRITE, &size) ? -1 : TEMP_FAILURE_RETRY (write (fd, data, size));
}

gssize
mr_sys_read_at (int fd, void *buffer, gsize size, guint64 offset)
{
  return refused (MR_SYS_READ, &size) ? -1 : TEMP_FAILURE_RETRY (pread (fd, buffer, size, (off_t) offset));
}

gssize
mr_sys_write_at (int fd, const void *data, gsize size, guint64 offset)
{
  return refused (MR_SYS_WRITE, &size) ? -1 : TEMP_FAILURE_RETRY (pwrite (fd, data, size, (off_t) offset));
}

int
mr_sys_sync (int fd)
{
  return refused (MR_SYS_SYNC, NULL) ? -1 : (int) TEMP_FAILURE_RETRY (fsync (fd));
}

int
mr_sys_sync_file_system (int fd)
{
  return refused (MR_SYS_SYNC, NULL) ? -1 : syncfs (fd);
}

int
mr_sys_truncate (int fd, guint64 size)
{
  return refused (MR_SYS_TRUNCATE, NULL) ? -1 : (int) TEMP_FAILURE_RETRY (ftruncate (fd, (off_t) size));
}

int
mr_sys_unlink (const char *path)
{
  return refused (MR_SYS_UNLINK, NULL) ? -1 : unlink (path);
}

gboolean
mr_sys_read_all_at (int fd, void *buffer, gsize size, guint64 offset)
{
  for (gsize done = 0; done < size;) {
    gssize got = mr_sys_read_at (fd, (char *) buffer + done, size - done, offset + done);

    if (got == 0)
      errno = ENODATA;
    if (got <= 0)
      return FALSE;
    done += got;
  }
  return TRUE;
}

gboolean
mr_sys_write_all_at (int fd, const void *data, gsize size, guint64 offset)
{
  for (gsize done = 0; done < size;) {
    gssize sent = mr_sys_write_at (fd, (const char *) data + done, size - done, offset + done);

    if (sent < 0)
      return FALSE;
    done += sent;
  }
  return TRUE;
}

int
mr_sys_link (int fd, const char *path)
{
  char name[32];

  g_snprintf (name, sizeof name, "/proc/self/fd/%d", fd);
  return refused (MR_SYS_LINK, NULL) ? -1 : linkat (AT_FDCWD, name, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
}

int
mr_sys_rename (const char *from, const char *to)
{
  return refused (MR_SYS_RENAME, NULL) ? -1 : rename (from, to);
}

int
mr_sys_rename_anew (const char *from, const char *to)
{
  int result =
      refused (MR_SYS_RENAME, NULL) ? -1 : renameat2 (AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);

  if (result == 0 || errno != EINVAL)
    return result;
  /* NFS has no such rename. */
  if (access (to, F_OK) != 0)
    return rename (from, to);
  errno = EEXIST;
  return -1;
}

int
mr_sys_swap (const char *a, const char *b)
{
  return refused (MR_SYS_RENAME, NULL) ? -1 : renameat2 (AT_FDCWD, a, AT_FDCWD, b, RENAME_EXCHANGE);
}

int
mr_sys_close (int fd)
{
  int result = close (fd);

  return refused (MR_SYS_CLOSE, NULL) ? -1 : result;
}

gboolean
mr_sys_fail (GError **error, const char *path, const char *verb)
{
  int code = errno;

  return mr_fail (error, code == EPIPE ? MR_ERROR_CLOSED : MR_ERROR_IO, "%s: cannot %s: %s", path, verb,
                  g_strerror (code));
}
