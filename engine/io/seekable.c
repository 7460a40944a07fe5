#include "engine/io/seekable.h"

#include "engine/data/error.h"
#include "engine/io/input.h"
#include "engine/io/sys.h"

#include <string.h>
#include <sys/stat.h>

enum { PIPE_STEP = 1 << 20, MOST_PIPED = 1 << 30 };

struct MrSeekable {
  char *name;
  const MrCancel *cancel;
  int fd;
  struct stat status;
  GString *piped; /* in place of those two */
};

static gboolean
read_pipe (MrSeekable *file, const char *path, GError **error)
{
  g_autoptr (MrInput) input = mr_input_open (path, MR_COMPRESSION_NONE, file->cancel, error);
  GString *bytes = file->piped = g_string_new (NULL);

  if (!input)
    return FALSE;
  file->name = g_strdup (mr_input_name (input));
  while (bytes->len <= MOST_PIPED) {
    gsize used = bytes->len;
    gssize got =
        mr_input_read (input, g_string_set_size (bytes, used + PIPE_STEP)->str + used, PIPE_STEP, error);

    g_string_truncate (bytes, used + MAX (got, 0));
    if (got <= 0)
      return got == 0;
  }
  return mr_fail (
      error, MR_ERROR_DATA,
      "%s: must be held in memory, and is past the limit of 1 GiB for that. Save it as a file first",
      file->name);
}

MrSeekable *
mr_seekable_open (const MrFence *fence, const char *path, const MrCancel *cancel, GError **error)
{
  g_autoptr (MrSeekable) file = g_new (MrSeekable, 1);

  *file = (MrSeekable){ .cancel = cancel, .fd = -1 };
  if (!mr_fence_stands (fence) && (g_str_equal (path, "-") || !g_file_test (path, G_FILE_TEST_IS_REGULAR)))
    return read_pipe (file, path, error) ? g_steal_pointer (&file) : NULL;
  file->name = g_strdup (path);
  file->fd = mr_fence_open (fence, path, cancel, error);
  return file->fd >= 0 && (fstat (file->fd, &file->status) == 0 || mr_sys_fail (error, path, "open"))
             ? g_steal_pointer (&file)
             : NULL;
}

void
mr_seekable_close (MrSeekable *file)
{
  if (file->fd >= 0)
    mr_sys_close (file->fd);
  if (file->piped)
    g_string_free (file->piped, TRUE);
  g_free (file->name);
  g_free (file);
}

const char *
mr_seekable_name (const MrSeekable *file)
{
  return file->name;
}

guint64
mr_seekable_size (const MrSeekable *file)
{
  return file->piped ? file->piped->len : (guint64) file->status.st_size;
}

gboolean
mr_seekable_read (const MrSeekable *file, guint64 offset, void *buffer, gsize size, GError **error)
{
  guint64 all = mr_seekable_size (file);

  if (!mr_cancel_check (file->cancel, error))
    return FALSE;
  if (offset > all || size > all - offset)
    return mr_fail (error, MR_ERROR_DATA,
                    "%s: is cut short after %" G_GUINT64_FORMAT " bytes, or damaged. Fetch the file again.",
                    file->name, all);
  if (!file->piped)
    return mr_sys_read_all_at (file->fd, buffer, size, offset) || mr_sys_fail (error, file->name, "read");
  memcpy (buffer, file->piped->str + offset, size);
  return TRUE;
}

gboolean
mr_seekable_is_current (const MrSeekable *file)
{
  const struct stat *then = &file->status;
  struct stat now;

  return !file->piped && stat (file->name, &now) == 0 && now.st_dev == then->st_dev
         && now.st_ino == then->st_ino && now.st_size == then->st_size
         && now.st_mtim.tv_sec == then->st_mtim.tv_sec && now.st_mtim.tv_nsec == then->st_mtim.tv_nsec;
}
