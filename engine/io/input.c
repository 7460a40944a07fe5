#include "engine/io/input.h"

#include "engine/data/error.h"
#include "engine/io/download.h"
#include "engine/io/http.h"
#include "engine/io/inflate.h"
#include "engine/io/sys.h"
#include "engine/io/url.h"
#include "engine/io/zipped.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STORED_BUFFER = 64 << 10, PIPE_BUFFER = 1 << 20, LONGEST_MAGIC = 8 };
enum { SMALL_READ = 8 << 10, SLURP_STEP = 16 << 10 };

const char *const mr_compression_names[] = { "auto", "none", "gzip", "zstd", "zip", NULL };

struct MrInput {
  char *name;
  int fd;
  MrDownload *download; /* in its place */
  gboolean owns_fd;
  gboolean waits; /* it is no regular file, so a read may block */
  gboolean ended; /* a terminal says so only once */
  gboolean is_fresh;
  struct timespec modified;
  const MrCancel *cancel;
  guint64 position, size;

  MrCompression compression; /* "auto" until the first read */
  MrInflater *inflater;
  MrUnzipper *unzipper; /* which reads the file by itself */
  gboolean takes_members;
  guint8 *buffer;
  MrWindow stored; /* bytes in `buffer` that are read but not yet passed on */
  GError *failure; /* held back until the good bytes before it are taken */
};

/* How compressed files start. Those that are not read here are known too, so that nobody takes one for data.
 */
static const struct {
  const char *bytes;
  gsize size;
  MrCompression compression;
  const char *unpacker;
} magics[] = {
  { "\x1F\x8B\x08", 3, MR_COMPRESSION_GZIP, NULL },
  { "\x28\xB5\x2F\xFD", 4, MR_COMPRESSION_ZSTD, NULL },
  { "\x50\x2A\x4D\x18\x04\0\0\0", 8, MR_COMPRESSION_ZSTD, NULL }, /* the index that pzstd puts first */
  { "BZh91AY&", 8, MR_COMPRESSION_NONE, "bzip2 -dc" },
  { "\xFD\x37zXZ\0", 6, MR_COMPRESSION_NONE, "xz -dc" },
};

static gboolean
examine (MrInput *input, GError **error)
{
  struct stat status;

  if (fstat (input->fd, &status) != 0)
    return mr_sys_fail (error, input->name, "read");
  if (S_ISDIR (status.st_mode))
    return mr_fail (error, MR_ERROR_IO, "%s: is a folder, not a file", input->name);
  input->modified = status.st_mtim;
  input->waits = !S_ISREG (status.st_mode);
  if (S_ISREG (status.st_mode))
    input->size = MAX (status.st_size - (input->owns_fd ? 0 : lseek (input->fd, 0, SEEK_CUR)), 0);
  /* Fewer and larger reads. If the system says no, the pipe works all the same. */
  if (S_ISFIFO (status.st_mode) && fcntl (input->fd, F_GETPIPE_SZ) < PIPE_BUFFER)
    fcntl (input->fd, F_SETPIPE_SZ, PIPE_BUFFER);
  return TRUE;
}

const char *
mr_input_show (const char *path)
{
  g_autofree char *shown = mr_is_web_url (path) ? mr_http_show (path) : NULL;

  return shown ? g_intern_string (shown) : g_str_equal (path, "-") ? "standard input" : path;
}

static MrInput *
open_url (const char *url, MrCompression compression, const MrCancel *cancel, GError **error)
{
  MrInput input = {
    .fd = -1, .download = mr_download_open (url, cancel, error), .cancel = cancel, .compression = compression
  };

  if (!input.download)
    return NULL;
  input.name = mr_http_show (url);
  return g_memdup2 (&input, sizeof input);
}

MrInput *
mr_input_open (const char *path, MrCompression compression, const MrCancel *cancel, GError **error)
{
  return mr_input_open_in (NULL, path, compression, cancel, error);
}

MrInput *
mr_input_open_in (const MrFence *fence, const char *path, MrCompression compression, const MrCancel *cancel,
                  GError **error)
{
  if (mr_is_web_url (path) && compression == MR_COMPRESSION_ZIP) {
    mr_fail (error, MR_ERROR_INVALID, "a ZIP file cannot be read from a URL. Fetch it first.");
    return NULL;
  }
  if (mr_is_web_url (path) && !mr_fence_stands (fence))
    return open_url (path, compression, cancel, error);

  gboolean standard = g_str_equal (path, "-") && !mr_fence_stands (fence);
  int fd = standard ? STDIN_FILENO : mr_fence_open (fence, path, cancel, error);

  if (fd < 0)
    return NULL;

  g_autoptr (MrInput) input = g_new0 (MrInput, 1);

  input->name = g_strdup (mr_input_show (path));
  input->fd = fd;
  input->owns_fd = !standard;
  input->is_fresh = mr_fence_stands (fence) && fence->is_fresh;
  input->cancel = cancel;
  input->compression = compression;
  if (compression == MR_COMPRESSION_ZIP)
    return (input->unzipper = mr_unzipper_open (fence, path, cancel, error)) ? g_steal_pointer (&input)
                                                                             : NULL;
  return examine (input, error) ? g_steal_pointer (&input) : NULL;
}

gboolean
mr_input_is_missing (const char *path)
{
  struct stat status;

  return !g_str_equal (path, "-") && !mr_is_web_url (path) && lstat (path, &status) < 0 && errno == ENOENT;
}

gboolean
mr_input_is_pipe (const char *path)
{
  struct stat status;

  return g_str_equal (path, "-")
         || (stat (path, &status) == 0 && (S_ISFIFO (status.st_mode) || S_ISSOCK (status.st_mode)));
}

gboolean
mr_input_is_stream (const char *path)
{
  return mr_is_web_url (path) || mr_input_is_pipe (path);
}

void
mr_input_close (MrInput *input)
{
  if (!input)
    return;
  if (input->owns_fd)
    mr_sys_close (input->fd);
  g_clear_pointer (&input->download, mr_download_close);
  g_clear_pointer (&input->inflater, mr_inflater_free);
  g_clear_pointer (&input->unzipper, mr_unzipper_close);
  g_clear_error (&input->failure);
  g_free (input->buffer);
  g_free (input->name);
  g_free (input);
}

const char *
mr_input_name (const MrInput *input)
{
  return input->name;
}

guint64
mr_input_position (const MrInput *input)
{
  return __atomic_load_n (&input->position, __ATOMIC_RELAXED);
}

guint64
mr_input_size (const MrInput *input)
{
  return input->size;
}

guint64
mr_input_length (const MrInput *input)
{
  return input->inflater ? 0 : input->size;
}

gboolean
mr_input_is_ready (const MrInput *input)
{
  struct pollfd watched = { .fd = input->fd, .events = POLLIN };

  return !input->waits || (!input->inflater && input->stored.next < input->stored.end)
         || poll (&watched, 1, 0) > 0;
}

static gboolean
check_unchanged (const MrInput *input, GError **error)
{
  struct stat status;

  return (!mr_file_has_writer (input->fd) && fstat (input->fd, &status) == 0
          && (guint64) status.st_size == input->size
          && memcmp (&status.st_mtim, &input->modified, sizeof input->modified) == 0)
         || mr_fail (error, MR_ERROR_DATA, "%s: has changed while it was read, so it is still being written",
                     input->name);
}

/* One read of the file as stored, which moves `to` on unless the file has ended. */
static gboolean
read_stored (MrInput *input, MrWindow *to, GError **error)
{
  gssize got = 0;

  while (!input->ended) {
    if (input->waits && !mr_cancel_wait (input->cancel, input->fd, POLLIN, error))
      return FALSE;
    got = input->download ? mr_download_read (input->download, to->next, to->end - to->next, error)
                          : mr_sys_read (input->fd, to->next, to->end - to->next);
    if (got > 0)
      break;
    if (got < 0 && input->download)
      return FALSE;
    if (got < 0 && !(errno == EAGAIN && input->waits))
      return mr_sys_fail (error, input->name, "read");
    input->ended = got == 0;
    if (input->ended && input->is_fresh && !check_unchanged (input, error))
      return FALSE;
  }
  to->next += got;
  __atomic_store_n (&input->position, input->position + got, __ATOMIC_RELAXED);
  return TRUE;
}

/* The first of the magics that agrees with the bytes at hand as far as both go, or -1. */
static int
find_magic (MrWindow start)
{
  for (guint i = 0; i < G_N_ELEMENTS (magics); i++)
    if (memcmp (start.next, magics[i].bytes, MIN ((gsize) (start.end - start.next), magics[i].size)) == 0)
      return (int) i;
  return -1;
}

/* Waits for no more bytes than it needs, so that a short line in a pipe is not held up. */
static gboolean
recognise (MrInput *input, GError **error)
{
  MrWindow room = { input->buffer, input->buffer + LONGEST_MAGIC };
  int magic;

  input->compression = MR_COMPRESSION_NONE;
  do {
    if (!read_stored (input, &room, error))
      return FALSE;
    input->stored = (MrWindow){ input->buffer, room.next };
    magic = find_magic (input->stored);
    if (magic < 0 || input->ended)
      return TRUE;
  } while (room.next < input->buffer + magics[magic].size);

  if (magics[magic].unpacker)
    return mr_fail (error, MR_ERROR_DATA,
                    "%s: is compressed, but not with gzip or zstd. Unpack it first, or pipe it through `%s`.",
                    input->name, magics[magic].unpacker);
  input->compression = magics[magic].compression;
  return TRUE;
}

static gboolean
start (MrInput *input, GError **error)
{
  input->buffer = g_malloc (STORED_BUFFER);
  input->stored = (MrWindow){ input->buffer, input->buffer };
  if (input->compression == MR_COMPRESSION_AUTO && !recognise (input, error))
    return FALSE;
  if (input->compression != MR_COMPRESSION_NONE)
    input->inflater = mr_inflater_new (input->compression);
  return TRUE;
}

gboolean
mr_input_is_compressed (MrInput *input)
{
  if (!input->unzipper && !input->buffer)
    start (input, &input->failure);
  return input->unzipper || input->inflater;
}

static void
take_held (MrInput *input, MrWindow *to)
{
  gsize held = MIN (input->stored.end - input->stored.next, to->end - to->next);

  to->next = mempcpy (to->next, input->stored.next, held);
  input->stored.next += held;
}

static gboolean
refill (MrInput *input, gsize size, GError **error)
{
  MrWindow room = { input->buffer, input->buffer + size };

  if (!read_stored (input, &room, error))
    return FALSE;
  input->stored = (MrWindow){ input->buffer, room.next };
  return TRUE;
}

/* A flow that goes row by row asks for a record at a time, which is not worth a system call. */
static gboolean
read_plain (MrInput *input, MrWindow *to, GError **error)
{
  const guint8 *first = to->next;
  const gboolean is_small = to->end - first < SMALL_READ;

  take_held (input, to);
  while (to->next < to->end && !input->ended && (to->next == first || mr_input_is_ready (input))) {
    if (!(is_small ? refill (input, SMALL_READ, error) : read_stored (input, to, error)))
      return FALSE;
    take_held (input, to);
  }
  return TRUE;
}

static gboolean
read_compressed (MrInput *input, MrWindow *to, GError **error)
{
  const guint8 *first = to->next;
  const char *kind = mr_compression_names[input->compression];

  while (to->next < to->end) {
    const guint8 *before = to->next;
    const char *damage = mr_inflater_run (input->inflater, &input->stored, to);

    if (damage)
      return mr_fail (error, MR_ERROR_DATA,
                      "%s: the %s data is damaged (%s). Fetch the file again, in binary mode. If it is not "
                      "compressed at all, set compression to none.",
                      input->name, kind, damage);
    if (to->next > before || input->stored.next < input->stored.end)
      continue;
    if (input->ended)
      return mr_inflater_is_complete (input->inflater)
             || mr_fail (error, MR_ERROR_DATA,
                         "%s: the %s data is cut short after %" G_GUINT64_FORMAT
                         " bytes. Fetch the file again.",
                         input->name, kind, input->position);
    if (to->next > first && !mr_input_is_ready (input))
      break;
    if (!mr_cancel_check (input->cancel, error) || !refill (input, STORED_BUFFER, error))
      return FALSE;
  }
  return TRUE;
}

void
mr_input_take_members (MrInput *input)
{
  input->takes_members = TRUE;
}

gboolean
mr_input_go_on (MrInput *input)
{
  if (!input->unzipper || !mr_unzipper_has_more (input->unzipper))
    return FALSE;
  mr_unzipper_go_on (input->unzipper);
  return TRUE;
}

static gssize
read_zipped (const MrInput *input, void *buffer, gsize size, GError **error)
{
  gssize got = mr_unzipper_read (input->unzipper, buffer, size, error);

  if (got < 0 || input->takes_members || !mr_unzipper_has_more (input->unzipper))
    return got;
  mr_fail (error, MR_ERROR_DATA, "%s: holds several files, and this step reads one. Unpack it first.",
           input->name);
  return -1;
}

gssize
mr_input_read (MrInput *input, void *buffer, gsize size, GError **error)
{
  MrWindow to = { buffer, (guint8 *) buffer + size };

  if (input->unzipper)
    return read_zipped (input, buffer, size, error);
  if (!input->failure && (input->buffer || start (input, &input->failure)))
    (input->inflater ? read_compressed : read_plain) (input, &to, &input->failure);
  if (input->failure && to.next == buffer) {
    g_propagate_error (error, g_error_copy (input->failure));
    return -1;
  }
  return to.next - (guint8 *) buffer;
}

/* Only the first read shows whether a file is compressed. */
static gboolean
can_seek (const MrInput *input)
{
  return input->size && input->buffer && !input->inflater && input->stored.next == input->stored.end;
}

gboolean
mr_input_skip (MrInput *input, guint64 size, GError **error)
{
  char scrap[SLURP_STEP];

  while (size && !can_seek (input)) {
    gsize held = input->inflater ? 0 : input->stored.end - input->stored.next;
    gssize got = mr_input_read (input, scrap, MIN (size, held ? held : sizeof scrap), error);

    if (got <= 0)
      return got == 0;
    size -= got;
  }
  size = MIN (size, input->size - MIN (input->position, input->size));
  if (size && lseek (input->fd, (off_t) size, SEEK_CUR) < 0)
    return mr_sys_fail (error, input->name, "read");
  __atomic_store_n (&input->position, input->position + size, __ATOMIC_RELAXED);
  return TRUE;
}

GString *
mr_input_slurp (const char *path, gsize limit, GError **error)
{
  /* Such files are read when a job is only checked, too. */
  if (mr_is_web_url (path))
    return mr_fail (error, MR_ERROR_INVALID, "%s: only rows can come from a URL. Save this as a file",
                    mr_input_show (path)),
           NULL;
  return mr_input_slurp_in (NULL, path, limit, NULL, error);
}

GString *
mr_input_slurp_in (const MrFence *fence, const char *path, gsize limit, const MrCancel *cancel,
                   GError **error)
{
  g_autoptr (MrInput) input = mr_input_open_in (fence, path, MR_COMPRESSION_NONE, cancel, error);
  g_autoptr (GString) text = g_string_new (NULL);

  if (!input)
    return NULL;
  while (MAX (text->len, input->size) <= limit) {
    gsize used = text->len;

    g_string_set_size (text, used + SLURP_STEP);

    gssize got = mr_input_read (input, text->str + used, SLURP_STEP, error);

    if (got < 0)
      return NULL;
    g_string_truncate (text, used + got);
    if (got == 0)
      return g_steal_pointer (&text);
  }
  g_set_error (error, MR_ERROR, MR_ERROR_INVALID,
               "%s: is larger than the limit of %" G_GSIZE_FORMAT " bytes. Is it the right file?",
               input->name, limit);
  return NULL;
}
