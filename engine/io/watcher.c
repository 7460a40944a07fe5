#include "engine/io/watcher.h"

#include "engine/data/error.h"
#include "engine/io/fence.h"
#include "engine/io/listing.h"
#include "engine/io/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>
#include <uv.h>

enum { USUAL_QUEUED_EVENTS = 16384, HELD_PAUSE_MILLIS = 100 };

/* A name at which to look. Times are milliseconds on the monotonic clock. */
typedef struct {
  char *name;
  GSequenceIter *place;
  gint64 due;
  guint64 serial;
  /* libuv does not tell a rename from a creation, but only a file that was renamed has bytes without a write
   * having been heard. */
  gboolean seems_renamed;
  gint64 seen; /* since when it has had `status`, or 0 */
  struct stat status;
  gboolean is_held; /* it is quiet, but someone has it open */
} Candidate;

struct MrWatcher {
  MrWatchOptions options;
  uv_loop_t loop;
  uv_fs_event_t handle;
  gboolean has_loop, is_remote;
  struct stat folder; /* the one that is watched */

  GHashTable *candidates; /* by name */
  GSequence *queue;       /* the same, by when they are due */
  guint n_held;
  guint64 serial;
  guint64 n_events, most_events; /* since the last were taken; and what the kernel keeps */
  gint64 scan_due;
};

static int
compare_candidates (gconstpointer a, gconstpointer b, gpointer unused)
{
  const Candidate *x = a, *y = b;

  return x->due != y->due ? (x->due > y->due) - (x->due < y->due)
                          : (x->serial > y->serial) - (x->serial < y->serial);
}

static void
candidate_free (gpointer data)
{
  g_free (((Candidate *) data)->name);
  g_free (data);
}

static void
schedule (MrWatcher *self, Candidate *candidate, gint64 due, gboolean is_held)
{
  self->n_held += is_held - candidate->is_held;
  candidate->is_held = is_held;
  candidate->due = due;
  if (candidate->place)
    g_sequence_sort_changed (candidate->place, compare_candidates, NULL);
  else
    candidate->place = g_sequence_insert_sorted (self->queue, candidate, compare_candidates, NULL);
}

static Candidate *
find_or_add (MrWatcher *self, const char *name)
{
  Candidate *candidate = g_hash_table_lookup (self->candidates, name);

  if (!candidate) {
    candidate = g_new (Candidate, 1);
    *candidate = (Candidate){ g_strdup (name), .serial = self->serial++ };
    g_hash_table_insert (self->candidates, candidate->name, candidate);
    schedule (self, candidate, mr_millis (), FALSE);
  }
  return candidate;
}

static void
forget (MrWatcher *self, Candidate *candidate)
{
  self->n_held -= candidate->is_held;
  g_sequence_remove (candidate->place);
  g_hash_table_remove (self->candidates, candidate->name);
}

static void
on_event (uv_fs_event_t *handle, const char *name, int events, int status)
{
  MrWatcher *self = handle->data;

  self->n_events++;
  if (status < 0 || !name || *name == '.')
    return;

  Candidate *candidate = find_or_add (self, name);
  candidate->seems_renamed = !(events & UV_CHANGE);
  if (candidate->seems_renamed && candidate->due > mr_millis ())
    schedule (self, candidate, mr_millis (), FALSE);
}

static void
take_events (MrWatcher *self)
{
  self->n_events = 0;
  uv_run (&self->loop, UV_RUN_NOWAIT);
  /* libuv does not pass on the kernel's word that its queue was full. */
  if (self->n_events < self->most_events)
    return;

  GHashTableIter each;
  Candidate *candidate;
  g_hash_table_iter_init (&each, self->candidates);
  while (g_hash_table_iter_next (&each, NULL, (gpointer *) &candidate))
    candidate->seems_renamed = FALSE;
  self->scan_due = 0;
}

static void G_GNUC_PRINTF (2, 3) warn (const MrWatcher *self, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *message = g_strdup_vprintf (format, args);
  va_end (args);
  self->options.warn (self->options.data, message);
}

static gboolean
is_same_file (const struct stat *a, const struct stat *b)
{
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static gboolean
is_same_state (const struct stat *a, const struct stat *b)
{
  return is_same_file (a, b) && a->st_size == b->st_size && a->st_mtim.tv_sec == b->st_mtim.tv_sec
         && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* Also for another folder that has taken the name. */
static gboolean
watch (MrWatcher *self, GError **error)
{
  const char *folder = self->options.folder;
  int fd = mr_sys_open (folder, O_PATH | O_DIRECTORY, 0);
  struct stat status;

  if (fd < 0)
    return mr_sys_fail (error, folder, "watch this folder");
  fstat (fd, &status);
  self->is_remote = mr_file_is_remote (fd);
  close (fd);
  if (is_same_file (&status, &self->folder))
    return TRUE;
  self->folder = status;
  uv_fs_event_stop (&self->handle);

  int code = uv_fs_event_start (&self->handle, on_event, folder, 0);
  if (code != 0)
    warn (self, "%s: the system gives no events for it (%s), so it is only listed from time to time", folder,
          uv_strerror (code));
  return TRUE;
}

static int
compare_ages (gconstpointer a, gconstpointer b)
{
  gint64 x = ((const MrEntry *) a)->modified, y = ((const MrEntry *) b)->modified;

  return (x > y) - (x < y);
}

static gboolean
scan (MrWatcher *self, const MrCancel *cancel, GError **error)
{
  g_autoptr (GArray) entries =
      watch (self, error) ? mr_list_folder (self->options.folder, FALSE, cancel, error) : NULL;

  if (!entries)
    return FALSE;
  g_array_sort (entries, compare_ages);
  for (guint i = 0; i < entries->len; i++) {
    const MrEntry *entry = &g_array_index (entries, MrEntry, i);

    if (!entry->is_folder && *entry->name != '.')
      find_or_add (self, entry->name);
  }
  self->scan_due = mr_millis () + self->options.rescan_time;
  return TRUE;
}

static guint64
most_queued_events (void)
{
  g_autofree char *text = NULL;

  return g_file_get_contents ("/proc/sys/fs/inotify/max_queued_events", &text, NULL, NULL)
             ? MAX (g_ascii_strtoull (text, NULL, 10), 1)
             : USUAL_QUEUED_EVENTS;
}

MrWatcher *
mr_watcher_new (const MrWatchOptions *options, GError **error)
{
  MrWatcher *self = g_new (MrWatcher, 1);

  *self = (MrWatcher){ *options,
                       .candidates = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, candidate_free),
                       .queue = g_sequence_new (NULL), .most_events = most_queued_events () };

  int code = uv_loop_init (&self->loop);
  self->has_loop = code == 0;
  if (self->has_loop) {
    uv_fs_event_init (&self->loop, &self->handle);
    self->handle.data = self;
  } else {
    mr_fail (error, MR_ERROR_IO, "%s: cannot watch this folder: %s", options->folder, uv_strerror (code));
  }
  if (self->has_loop && scan (self, NULL, error))
    return self;
  mr_watcher_free (self);
  return NULL;
}

void
mr_watcher_free (MrWatcher *self)
{
  if (self->has_loop) {
    uv_close ((uv_handle_t *) &self->handle, NULL);
    uv_run (&self->loop, UV_RUN_DEFAULT);
    uv_loop_close (&self->loop);
  }
  g_sequence_free (self->queue);
  g_hash_table_unref (self->candidates);
  g_free (self);
}

void
mr_drop_free (MrDrop *drop)
{
  if (drop->fd >= 0)
    mr_sys_close (drop->fd);
  g_free (drop->name);
  g_free (drop->path);
  g_free (drop);
}

gboolean
mr_drop_is_unchanged (const MrDrop *drop, const char *path)
{
  struct stat opened, named;

  /* On another file system it is a copy. */
  if (lstat (path, &named) == 0 && named.st_dev == drop->status.st_dev
      && !is_same_state (&named, &drop->status))
    return FALSE;
  return drop->fd < 0
         || (!mr_file_has_writer (drop->fd) && fstat (drop->fd, &opened) == 0
             && is_same_state (&opened, &drop->status));
}

/* When it will have been quiet for long enough. Unlike its other times, a file's ctime cannot be set. */
static gint64
quiet_at (const MrWatcher *self, const Candidate *candidate)
{
  const struct timespec *changed = &candidate->status.st_ctim;
  gint64 age = g_get_real_time () / 1000 - (changed->tv_sec * 1000 + changed->tv_nsec / 1000000);

  if (candidate->seems_renamed && candidate->status.st_size > 0)
    return 0;
  return (self->is_remote ? candidate->seen : MIN (candidate->seen, mr_millis () - age))
         + self->options.quiet_time;
}

/* FALSE if it is nothing to take. */
static gboolean
examine (MrWatcher *self, Candidate *candidate, const char *path, GError **error)
{
  struct stat status;

  if (lstat (path, &status) != 0)
    return errno != ENOENT && mr_sys_fail (error, path, "look at it");
  if (!S_ISREG (status.st_mode)
      || (!candidate->seen && !self->options.wants (self->options.data, candidate->name, error)))
    return FALSE;
  if (!candidate->seen || !is_same_state (&status, &candidate->status))
    candidate->seen = mr_millis ();
  candidate->status = status;
  return TRUE;
}

static void
hold (MrWatcher *self, Candidate *candidate, const MrDrop *drop, gboolean has_writer)
{
  gboolean is_quiet = mr_millis () >= candidate->seen + self->options.quiet_time;

  if (has_writer && is_quiet && !candidate->is_held)
    warn (self, "%s: is still open for writing, so it waits until it is closed", drop->path);
  schedule (self, candidate, mr_millis () + HELD_PAUSE_MILLIS, is_quiet);
}

/* NULL if it is not complete after all. */
static MrDrop *
claim (MrWatcher *self, Candidate *candidate, const char *path)
{
  g_autoptr (MrDrop) drop = g_new (MrDrop, 1);

  *drop = (MrDrop){ g_strdup (candidate->name), g_strdup (path), .status = candidate->status };
  drop->fd = mr_sys_open (path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY, 0);

  gboolean has_writer = drop->fd >= 0 && mr_file_has_writer (drop->fd);
  if (has_writer || (drop->fd >= 0 && flock (drop->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)) {
    hold (self, candidate, drop, has_writer);
    return NULL;
  }
  /* If it was written a moment ago, the event is there by now. */
  take_events (self);
  if (!g_file_test (path, G_FILE_TEST_EXISTS) || !mr_drop_is_unchanged (drop, path)
      || quiet_at (self, candidate) > mr_millis ())
    return NULL;
  forget (self, candidate);
  return g_steal_pointer (&drop);
}

static MrDrop *
consider (MrWatcher *self, Candidate *candidate, GError **error)
{
  g_autofree char *path = g_build_filename (self->options.folder, candidate->name, NULL);

  if (!examine (self, candidate, path, error))
    forget (self, candidate);
  else if (quiet_at (self, candidate) > mr_millis ())
    schedule (self, candidate, quiet_at (self, candidate), FALSE);
  else
    return claim (self, candidate, path);
  return NULL;
}

MrDrop *
mr_watcher_next (MrWatcher *self, gint64 millis, const MrCancel *cancel, GError **error)
{
  gint64 until = mr_millis () + millis;

  for (take_events (self); !*error && mr_cancel_check (cancel, error);) {
    GSequenceIter *first = g_sequence_get_begin_iter (self->queue);
    Candidate *candidate = g_sequence_iter_is_end (first) ? NULL : g_sequence_get (first);
    gint64 due = candidate ? candidate->due : G_MAXINT64;
    MrDrop *drop = NULL;

    if (candidate && due <= mr_millis ()) {
      if ((drop = consider (self, candidate, error)))
        return drop;
    } else if (self->scan_due <= mr_millis ()) {
      scan (self, cancel, error);
    } else if (until <= mr_millis ()) {
      break;
    } else if (mr_cancel_wait_for (cancel, uv_backend_fd (&self->loop), POLLIN,
                                   MIN (MIN (due, self->scan_due), until) - mr_millis (), error)) {
      take_events (self);
    }
  }
  return NULL;
}

gboolean
mr_watcher_is_busy (const MrWatcher *self)
{
  return g_hash_table_size (self->candidates) > self->n_held;
}

void
mr_watcher_put_back (MrWatcher *self, const char *name)
{
  take_events (self);
  find_or_add (self, name)->seems_renamed = FALSE;
}
