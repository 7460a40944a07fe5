#include "engine/io/output.h"

#include "engine/data/error.h"
#include "engine/io/huge-pages.h"
#include "engine/io/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  MOST_GATHERED = 32 << 10,
  MOST_LINKS = 40,
  PIPE_SIZE = 1 << 20,
  WRITE_BEHIND = 8 << 20,
};

struct MrOutput {
  char *name;      /* as the user gave it */
  char *target;    /* the absolute path to publish at; NULL for a direct output */
  char *temporary; /* the name that the staged file has for now, if any */
  int fd;
  gboolean owns_fd;
  dev_t device; /* of a direct output */
  ino_t inode;
  const MrCancel *cancel;
  GString *gathered;
  _Atomic guint64 written;
  guint64 written_behind;
  MrHugePages huge_pages;
  GError *failure;
};

static MrOutput *
output_new (const char *name, const MrCancel *cancel)
{
  MrOutput *output = g_new0 (MrOutput, 1);

  output->name = g_strdup (name);
  output->fd = -1;
  output->cancel = cancel;
  output->gathered = g_string_new (NULL);
  return output;
}

/* Gives whether it is a pipe. */
static gboolean
identify (MrOutput *output)
{
  struct stat status;

  if (fstat (output->fd, &status) != 0)
    return FALSE;
  output->device = status.st_dev;
  output->inode = status.st_ino;
  return S_ISFIFO (status.st_mode);
}

MrOutput *
mr_output_wrap (int fd, const char *name, const MrCancel *cancel)
{
  MrOutput *output = output_new (name, cancel);

  output->fd = fd;
  if (identify (output) && cancel) {
    /* A wait for a stalled reader can be cancelled only if writes do not block. Other processes share the
     * flags of `fd`, so the pipe is opened anew. */
    g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", fd);
    int own = open (path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);

    output->owns_fd = own >= 0;
    output->fd = output->owns_fd ? own : fd;
  }
  return output;
}

static gboolean
open_direct (MrOutput *output, GError **error)
{
  /* A named pipe refuses until it has a reader. */
  while ((output->fd = mr_sys_open (output->name, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY, 0)) < 0) {
    struct stat status;

    if (errno != ENXIO || stat (output->name, &status) != 0 || !S_ISFIFO (status.st_mode))
      return mr_sys_fail (error, output->name, "open it for writing");
    if (!mr_cancel_check (output->cancel, error))
      return FALSE;
    g_usleep (G_USEC_PER_SEC / 100);
  }
  identify (output);
  return TRUE;
}

/* The path with every symbolic link followed, a dangling last one too. Makes the folder. */
static char *
resolve (const char *name, GError **error)
{
  g_autofree char *path = g_strdup (name);

  for (int links = 0; links < MOST_LINKS; links++) {
    g_autofree char *folder = g_path_get_dirname (path), *base = g_path_get_basename (path);
    g_autofree char *real = g_mkdir_with_parents (folder, 0777) == 0 ? realpath (folder, NULL) : NULL;

    if (!real) {
      mr_sys_fail (error, name, "make its folder");
      return NULL;
    }
    g_autofree char *link = g_str_has_prefix (real, "/proc/") ? NULL : g_file_read_link (path, NULL);
    if (!link)
      return g_build_filename (real, base, NULL);
    g_free (path);
    path = g_path_is_absolute (link) ? g_strdup (link) : g_build_filename (real, link, NULL);
  }
  errno = ELOOP;
  mr_sys_fail (error, name, "open it for writing");
  return NULL;
}

static char *
temporary_name (const char *target)
{
  g_autofree char *folder = g_path_get_dirname (target);

  return g_strdup_printf ("%s/.millrace-%08x%08x", folder, g_random_int (), g_random_int ());
}

static gboolean
open_staged (MrOutput *output, const struct stat *old, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (output->target);
  int mode = old ? 0600 : 0666;

  /* A rename would replace a file that its mode protects. */
  if (old && access (output->target, W_OK) != 0)
    return mr_sys_fail (error, output->name, "replace it");

  /* A file without a name can be given one only through /proc, and not every file system has them. */
  errno = EOPNOTSUPP;
  if (access ("/proc/self/fd", F_OK) == 0)
    output->fd = mr_sys_open (folder, O_RDWR | O_TMPFILE, mode);
  if (output->fd < 0 && (errno == EOPNOTSUPP || errno == EISDIR || errno == ENOENT)) {
    g_autofree char *temporary = temporary_name (output->target);

    output->fd = mr_sys_open (temporary, O_RDWR | O_CREAT | O_EXCL, mode);
    if (output->fd >= 0)
      output->temporary = g_steal_pointer (&temporary);
  }
  if (output->fd < 0)
    return mr_sys_fail (error, output->name, "create it");
  output->huge_pages = mr_huge_pages_for (output->fd);
  if (!old)
    return TRUE;

  /* What was granted to the old group is not granted to another. */
  gboolean same_group =
      fchown (output->fd, old->st_uid, old->st_gid) == 0 || fchown (output->fd, (uid_t) -1, old->st_gid) == 0;
  return fchmod (output->fd, old->st_mode & (same_group ? 0777 : 0707)) == 0 || errno == EPERM
         || errno == EOPNOTSUPP || mr_sys_fail (error, output->name, "keep its mode");
}

MrOutput *
mr_output_open (const char *path, const MrCancel *cancel, GError **error)
{
  g_autoptr (MrOutput) output = output_new (path, cancel);
  struct stat old;
  gboolean exists = stat (path, &old) == 0;

  output->owns_fd = TRUE;
  if (!*path || g_str_has_suffix (path, "/") || (exists && S_ISDIR (old.st_mode))) {
    mr_fail (error, MR_ERROR_IO, "\"%s\" names a folder, not a file to write", path);
    return NULL;
  }
  if (!exists || S_ISREG (old.st_mode)) {
    if (!(output->target = resolve (path, error)))
      return NULL;
    /* /dev/stdout and its like lead to a descriptor, which whoever started us has set up as they want it. */
    if (g_str_has_prefix (output->target, "/proc/"))
      g_clear_pointer (&output->target, g_free);
  }
  if (output->target ? !open_staged (output, exists ? &old : NULL, error) : !open_direct (output, error))
    return NULL;
  return g_steal_pointer (&output);
}

void
mr_output_close (MrOutput *output)
{
  if (output->owns_fd && output->fd >= 0)
    mr_sys_close (output->fd);
  if (output->temporary)
    unlink (output->temporary);
  g_free (output->name);
  g_free (output->target);
  g_free (output->temporary);
  g_string_free (output->gathered, TRUE);
  g_clear_error (&output->failure);
  g_free (output);
}

static gboolean
wait_for_reader (MrOutput *output)
{
  /* A pipe that has filled once is worth enlarging. */
  if (fcntl (output->fd, F_GETPIPE_SZ) < PIPE_SIZE)
    fcntl (output->fd, F_SETPIPE_SZ, PIPE_SIZE);
  return mr_cancel_wait (output->cancel, output->fd, POLLOUT, &output->failure);
}

/* Leaves an error in `failure`. */
static void
send_all (MrOutput *output, const char *data, gsize size)
{
  while (size && !output->failure) {
    gssize sent = mr_sys_write (output->fd, data, size);

    if (sent >= 0) {
      data += sent;
      size -= sent;
      output->written += sent;
    } else if (errno == EAGAIN) {
      wait_for_reader (output);
    } else {
      mr_sys_fail (&output->failure, output->name, "write");
    }
  }
  /* The disk works while we do, so that little is left for the sync at the end. */
  if (output->target && output->written - output->written_behind >= WRITE_BEHIND) {
    sync_file_range (output->fd, (off_t) output->written_behind,
                     (off_t) (output->written - output->written_behind), SYNC_FILE_RANGE_WRITE);
    output->written_behind = output->written;
  }
}

static void
send_gathered (MrOutput *output)
{
  send_all (output, output->gathered->str, output->gathered->len);
  mr_output_discard (output);
}

static gboolean
is_sound (const MrOutput *output, GError **error)
{
  if (output->failure)
    g_propagate_error (error, g_error_copy (output->failure));
  return !output->failure;
}

gboolean
mr_output_write (MrOutput *output, const void *data, gsize size, GError **error)
{
  if (output->gathered->len + size > MOST_GATHERED)
    send_gathered (output);
  if (size > MOST_GATHERED)
    send_all (output, data, size);
  else
    g_string_append_len (output->gathered, data, (gssize) size);
  return is_sound (output, error);
}

void
mr_output_make_room (MrOutput *output)
{
  mr_huge_pages_extend (&output->huge_pages, output->fd, output->written);
}

gboolean
mr_output_flush (MrOutput *output, GError **error)
{
  if (!output->target)
    send_gathered (output);
  return is_sound (output, error);
}

void
mr_output_discard (MrOutput *output)
{
  g_string_truncate (output->gathered, 0);
}

gboolean
mr_output_prepare (MrOutput *output, GError **error)
{
  send_gathered (output);
  if (output->target && !output->failure
      && (ftruncate (output->fd, (off_t) output->written) != 0 || mr_sys_sync (output->fd) != 0))
    mr_sys_fail (&output->failure, output->name, "write");
  return is_sound (output, error);
}

static gboolean
publish (MrOutput *output)
{
  if (!output->temporary) {
    if (mr_sys_link (output->fd, output->target) == 0)
      return TRUE;

    g_autofree char *temporary = errno == EEXIST ? temporary_name (output->target) : NULL;
    if (!temporary || mr_sys_link (output->fd, temporary) != 0)
      return FALSE;
    output->temporary = g_steal_pointer (&temporary);
  }
  if (mr_sys_rename (output->temporary, output->target) != 0)
    return FALSE;
  g_clear_pointer (&output->temporary, g_free);
  return TRUE;
}

static gboolean
sync_folder (const char *target)
{
  g_autofree char *folder = g_path_get_dirname (target);
  int fd = mr_sys_open (folder, O_RDONLY | O_DIRECTORY, 0);

  /* A drop folder may not be read, and some file systems do not sync folders. */
  if (fd < 0)
    return errno == EACCES;

  int code = mr_sys_sync (fd) == 0 ? 0 : errno;
  mr_sys_close (fd);
  errno = code;
  return code == 0 || code == EINVAL;
}

gboolean
mr_output_commit (MrOutput *output, GError **error)
{
  if (!is_sound (output, error))
    return FALSE;
  if (!output->target)
    return TRUE;
  if (!publish (output))
    return mr_sys_fail (error, output->name, "put it in place");
  return sync_folder (output->target)
         || mr_sys_fail (error, output->name, "make sure that the new file would survive a power cut");
}

gboolean
mr_output_same (const MrOutput *a, const MrOutput *b)
{
  if (a->target || b->target)
    return g_strcmp0 (a->target, b->target) == 0;
  return a->device == b->device && a->inode == b->inode;
}

gboolean
mr_output_is_direct (const MrOutput *output)
{
  return !output->target;
}
