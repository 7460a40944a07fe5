#include "engine/io/output.h"

#include "engine/data/error.h"
#include "engine/io/compression.h"
#include "engine/io/deflate.h"
#include "engine/io/folders.h"
#include "engine/io/huge-pages.h"
#include "engine/io/staged.h"
#include "engine/io/sys.h"
#include "engine/io/url.h"
#include "engine/io/zipped.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

enum {
  MOST_GATHERED = 32 << 10,
  PIPE_SIZE = 1 << 20,
  WRITE_BEHIND = 8 << 20,
};

struct MrOutput {
  MrStaged file;    /* a direct output has no target */
  MrAppend *append; /* or NULL */
  MrOnce once;
  MrZipper *zipper;     /* or NULL */
  MrDeflater *deflater; /* likewise */
  gboolean owns_fd, prepared, is_shared;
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

  output->file = mr_staged_for (name);
  output->cancel = cancel;
  output->gathered = g_string_new (NULL);
  return output;
}

/* Gives whether it is a pipe. */
static gboolean
identify (MrOutput *output)
{
  struct stat status;

  if (fstat (output->file.fd, &status) != 0)
    return FALSE;
  output->device = status.st_dev;
  output->inode = status.st_ino;
  return S_ISFIFO (status.st_mode);
}

MrOutput *
mr_output_wrap (int fd, const char *name, const MrCancel *cancel)
{
  MrOutput *output = output_new (name, cancel);

  output->file.fd = fd;
  if (identify (output) && cancel) {
    /* A wait for a stalled reader can be cancelled only if writes do not block. Other processes share the
     * flags of `fd`, so the pipe is opened anew. */
    g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", fd);
    int own = open (path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);

    output->owns_fd = own >= 0;
    output->file.fd = output->owns_fd ? own : fd;
  }
  return output;
}

static gboolean
open_direct (MrOutput *output, GError **error)
{
  /* A named pipe refuses until it has a reader. */
  while ((output->file.fd = mr_sys_open (output->file.name, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY, 0))
         < 0) {
    struct stat status;

    if (errno != ENXIO || stat (output->file.name, &status) != 0 || !S_ISFIFO (status.st_mode))
      return mr_sys_fail (error, output->file.name, "open it for writing");
    if (!mr_cancel_check (output->cancel, error))
      return FALSE;
    g_usleep (G_USEC_PER_SEC / 100);
  }
  identify (output);
  return TRUE;
}

MrOutput *
mr_output_open (const char *path, const MrCancel *cancel, GError **error)
{
  g_autoptr (MrOutput) output = output_new (path, cancel);
  struct stat old;
  gboolean exists = stat (path, &old) == 0;

  output->owns_fd = TRUE;
  if (mr_is_web_url (path)) {
    mr_fail (error, MR_ERROR_IO, "a URL cannot be written. Write a file, and send it with <http-request>");
    return NULL;
  }
  if (!*path || g_str_has_suffix (path, "/") || (exists && S_ISDIR (old.st_mode))) {
    mr_fail (error, MR_ERROR_IO, "\"%s\" names a folder, not a file to write", path);
    return NULL;
  }
  if (!exists || S_ISREG (old.st_mode)) {
    if (!mr_staged_aim (&output->file, error))
      return NULL;
    /* /dev/stdout and its like lead to a descriptor, which whoever started us has set up as they want it. */
    if (g_str_has_prefix (output->file.target, "/proc/"))
      g_clear_pointer (&output->file.target, g_free);
  }
  if (output->file.target ? !mr_staged_open (&output->file, error) : !open_direct (output, error))
    return NULL;
  if (output->file.target)
    output->huge_pages = mr_huge_pages_for (output->file.fd);
  return g_steal_pointer (&output);
}

void
mr_output_limit_mode (MrOutput *output, guint mode)
{
  struct stat status;

  if (output->file.target && fstat (output->file.fd, &status) == 0)
    fchmod (output->file.fd, status.st_mode & mode & 0777);
}

gboolean
mr_output_append (MrOutput *output, MrJoint joint, GError **error)
{
  if (!output->append)
    output->append = mr_append_new (&output->file, &output->once, output->cancel);
  return mr_append_look (output->append, joint, error);
}

MrOnce *
mr_output_once (MrOutput *output)
{
  return &output->once;
}

void
mr_output_close (MrOutput *output)
{
  g_clear_pointer (&output->zipper, mr_zipper_free);
  g_clear_pointer (&output->deflater, mr_deflater_free);
  g_clear_pointer (&output->append, mr_append_free);
  if (!output->owns_fd)
    output->file.fd = -1;
  mr_staged_clear (&output->file);
  g_free (output->once.folder);
  g_string_free (output->gathered, TRUE);
  g_clear_error (&output->failure);
  g_free (output);
}

static gboolean
wait_for_reader (MrOutput *output)
{
  /* A pipe that has filled once is worth enlarging. */
  if (fcntl (output->file.fd, F_GETPIPE_SZ) < PIPE_SIZE)
    fcntl (output->file.fd, F_SETPIPE_SZ, PIPE_SIZE);
  return mr_cancel_wait (output->cancel, output->file.fd, POLLOUT, &output->failure);
}

/* Leaves an error in `failure`. */
static void
send_all (MrOutput *output, const char *data, gsize size)
{
  while (size && !output->failure) {
    guint64 started = uv_hrtime ();
    gssize sent = mr_sys_write (output->file.fd, data, size);

    if (sent >= 0) {
      mr_huge_pages_wrote (&output->huge_pages, output->written, sent, uv_hrtime () - started);
      data += sent;
      size -= sent;
      output->written += sent;
    } else if (errno == EAGAIN) {
      wait_for_reader (output);
    } else {
      mr_sys_fail (&output->failure, output->file.name, "write");
    }
  }
  /* The disk works while we do, so that little is left for the sync at the end. */
  if (output->file.target && output->written - output->written_behind >= WRITE_BEHIND) {
    sync_file_range (output->file.fd, (off_t) output->written_behind,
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

static gboolean
store (MrOutput *output, const void *data, gsize size, GError **error)
{
  if (output->gathered->len + size > MOST_GATHERED)
    send_gathered (output);
  if (size > MOST_GATHERED)
    send_all (output, data, size);
  else
    g_string_append_len (output->gathered, data, (gssize) size);
  return is_sound (output, error);
}

static gboolean
store_zipped (void *output, MrText bytes, GError **error)
{
  return store (output, bytes.data, bytes.size, error);
}

static gboolean
check_unshared (const MrOutput *output, GError **error)
{
  return !output->is_shared
         || mr_fail (error, MR_ERROR_INVALID, "%s: another step writes to it too, so it cannot be compressed",
                     output->file.name);
}

gboolean
mr_output_zip (MrOutput *output, const char *entry, GError **error)
{
  if (!check_unshared (output, error))
    return FALSE;
  output->zipper = mr_zipper_new (output->file.name, entry, store_zipped, output, error);
  return output->zipper != NULL;
}

MrCompression
mr_compression_of_name (const char *path)
{
  const char *extension = strrchr (path, '.');

  return !extension                                    ? MR_COMPRESSION_NONE
         : g_ascii_strcasecmp (extension, ".gz") == 0  ? MR_COMPRESSION_GZIP
         : g_ascii_strcasecmp (extension, ".zst") == 0 ? MR_COMPRESSION_ZSTD
                                                       : MR_COMPRESSION_NONE;
}

gboolean
mr_output_share (MrOutput *output)
{
  return output->is_shared = !output->zipper && !output->deflater;
}

gboolean
mr_output_compress (MrOutput *output, MrCompression compression, GError **error)
{
  if (compression == MR_COMPRESSION_NONE)
    return TRUE;
  if (!check_unshared (output, error))
    return FALSE;
  output->deflater = mr_deflater_new (compression, store_zipped, output);
  return TRUE;
}

gboolean
mr_output_write (MrOutput *output, const void *data, gsize size, GError **error)
{
  if (output->deflater)
    return mr_deflater_write (output->deflater, (MrText){ data, size }, error);
  return output->zipper ? mr_zipper_write (output->zipper, (MrText){ data, size }, error)
                        : store (output, data, size, error);
}

void
mr_output_make_room (MrOutput *output)
{
  mr_huge_pages_extend (&output->huge_pages, output->file.fd, output->written);
}

gboolean
mr_output_flush (MrOutput *output, GError **error)
{
  if (!output->file.target)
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
  if ((output->zipper && !mr_zipper_finish (output->zipper, error))
      || (output->deflater && !mr_deflater_finish (output->deflater, error)))
    return FALSE;
  g_clear_pointer (&output->deflater, mr_deflater_free);
  g_clear_pointer (&output->zipper, mr_zipper_free);
  send_gathered (output);
  if (!output->file.target || output->failure || output->prepared)
    return is_sound (output, error);
  output->prepared = TRUE;
  if (mr_sys_truncate (output->file.fd, output->written) != 0
      || (!output->append && mr_sys_sync (output->file.fd) != 0))
    mr_sys_fail (&output->failure, output->file.name, "write");
  else if (output->append)
    mr_append_prepare (output->append, output->written, &output->failure);
  return is_sound (output, error);
}

gboolean
mr_output_commit (MrOutput *output, GError **error)
{
  if (!is_sound (output, error))
    return FALSE;
  if (!output->file.target)
    return TRUE;
  if (output->append)
    return mr_append_commit (output->append, error);
  if (output->once.folder) {
    g_autoptr (GPtrArray) files = g_ptr_array_new ();

    g_ptr_array_add (files, &output->file);
    return mr_once_publish (&output->once, files, output->cancel, error);
  }
  if (!mr_staged_publish (&output->file, output->file.target))
    return mr_sys_fail (error, output->file.name, "put it in place");
  return mr_sync_folder_of (output->file.target, FALSE)
         || mr_sys_fail (error, output->file.name, "make sure that the new file would survive a power cut");
}

gboolean
mr_output_same (const MrOutput *a, const MrOutput *b)
{
  if (a->file.target || b->file.target)
    return g_strcmp0 (a->file.target, b->file.target) == 0;
  return a->device == b->device && a->inode == b->inode;
}

gboolean
mr_output_is_direct (const MrOutput *output)
{
  return !output->file.target;
}

gboolean
mr_output_appends (const MrOutput *output)
{
  return output->append != NULL;
}

const char *
mr_output_target (const MrOutput *output)
{
  return output->file.target;
}

int
mr_output_compare (const MrOutput *a, const MrOutput *b)
{
  return g_strcmp0 (a->append ? a->file.target : NULL, b->append ? b->file.target : NULL);
}

gboolean
mr_output_share_lock (const MrOutput *a, const MrOutput *b)
{
  struct stat x, y;

  return a->append && b->append && stat (a->file.target, &x) == 0 && stat (b->file.target, &y) == 0
         && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}
