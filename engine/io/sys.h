/* The system calls behind all file access. They pass through here so that a test can fail the Nth one.
 * Each retries after a signal, and otherwise behaves as its namesake. For engine/io and spill files only. */
#pragma once

#include <glib.h>

typedef enum {
  MR_SYS_OPEN,
  MR_SYS_READ,
  MR_SYS_WRITE,
  MR_SYS_SYNC,
  MR_SYS_LINK,
  MR_SYS_RENAME,
  MR_SYS_CLOSE,
  MR_SYS_UNLINK,
  MR_SYS_TRUNCATE,
} MrSysCall;

/* Runs before each call, and gives 0 to let it through or the errno to fail it with. For a read or a write
 * it may lower `*size` instead. */
typedef int (*MrSysHook) (MrSysCall call, gsize *size);

/* Not while a job runs. */
void mr_sys_set_hook (MrSysHook hook);

int mr_sys_open (const char *path, int flags, int mode);
int mr_sys_open_at (int folder, const char *path, int flags, int mode);
gssize mr_sys_read (int fd, void *buffer, gsize size);
gssize mr_sys_write (int fd, const void *data, gsize size);
gssize mr_sys_read_at (int fd, void *buffer, gsize size, guint64 offset);
gssize mr_sys_write_at (int fd, const void *data, gsize size, guint64 offset);
int mr_sys_sync (int fd);
int mr_sys_sync_file_system (int fd);
int mr_sys_truncate (int fd, guint64 size);
int mr_sys_unlink (const char *path);

/* Exactly `size` bytes, or FALSE with errno. */
gboolean mr_sys_read_all_at (int fd, void *buffer, gsize size, guint64 offset);
gboolean mr_sys_write_all_at (int fd, const void *data, gsize size, guint64 offset);

/* Names a file that was opened with O_TMPFILE. */
int mr_sys_link (int fd, const char *path);
int mr_sys_rename (const char *from, const char *to);

/* Fails with EEXIST if anything has the name. */
int mr_sys_rename_anew (const char *from, const char *to);

/* Gives each of two files or folders the other's name, at once. Fails with EINVAL where that cannot be done.
 */
int mr_sys_swap (const char *a, const char *b);

/* The descriptor is gone even after a failure. */
int mr_sys_close (int fd);

/* Sets `error` to "PATH: cannot VERB: reason" from errno, and gives FALSE. */
gboolean mr_sys_fail (GError **error, const char *path, const char *verb);
