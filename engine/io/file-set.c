#include "engine/io/file-set.h"

#include "engine/data/error.h"
#include "engine/io/folders.h"
#include "engine/io/hidden.h"
#include "engine/io/staged.h"
#include "engine/io/sys.h"
#include "engine/io/unique.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum {
  MOST_OPEN = 64,
  SHARE_OF_DESCRIPTORS = 16,
  FEW_FILES = 16, /* for more, one sync of the file system is faster than one of each */
  LARGEST_CHUNK = 128 << 10,
  MOST_HELD = 12 << 20,
  SPOOL_BUFFER = 4 * LARGEST_CHUNK,
};

/* Some bytes of a file in the spool. They follow the Chunk that describes the file's bytes before them. */
typedef struct {
  guint64 offset, size;
} Chunk;

typedef struct {
  MrStaged staged; /* not open, while its bytes go to the spool */
  guint64 size;    /* of what has left memory */
  Chunk last;
  char *held;
  guint32 n_held, room;
  gboolean unwanted;
} Member;

struct MrFileSet {
  const MrCancel *cancel;
  GArray *members;
  guint most_open;
  gsize room; /* of all members */
  MrStaged spool;
  guint64 spooled;
  char *buffer; /* the end of the spool, which is not written yet */
  gsize buffered;
  guint64 tag; /* for hidden names */
  guint n_prepared;
  MrOnce once;
  char *lock;
  void (*in_turn) (void *data); /* or NULL */
  void *data;
};

static Member *
member_at (const MrFileSet *set, guint file)
{
  return &g_array_index (set->members, Member, file);
}

static void
member_clear (gpointer data)
{
  mr_staged_clear (&((Member *) data)->staged);
  g_free (((Member *) data)->held);
}

/* Its lease is that of all the files. */
static gboolean
open_spool (MrFileSet *set, const char *name, GError **error)
{
  if (!mr_staged_aim (&set->spool, error))
    return FALSE;

  g_autofree char *folder = g_path_get_dirname (set->spool.target);
  set->spool.lease = mr_lease_new (folder, name);
  set->lock = mr_hidden_name (folder, "lock", name);
  return mr_staged_open (&set->spool, error);
}

MrFileSet *
mr_file_set_open (const char *folder, const char *name, const MrCancel *cancel, GError **error)
{
  MrFileSet *set = g_new0 (MrFileSet, 1);
  g_autofree char *spool = g_build_filename (folder, ".millrace-spool", NULL);
  struct rlimit limit = { 0 };

  getrlimit (RLIMIT_NOFILE, &limit);
  *set = (MrFileSet){ .cancel = cancel,
                      .members = g_array_new (FALSE, FALSE, sizeof (Member)),
                      .most_open = MIN (limit.rlim_cur / SHARE_OF_DESCRIPTORS, MOST_OPEN),
                      .spool = mr_staged_for (spool),
                      .buffer = g_malloc (SPOOL_BUFFER),
                      .tag = mr_unique_bits () };
  g_array_set_clear_func (set->members, member_clear);
  if (open_spool (set, name, error)) {
    fchmod (set->spool.fd, 0600);
    return set;
  }
  mr_file_set_close (set);
  return NULL;
}

MrOnce *
mr_file_set_once (MrFileSet *set)
{
  return &set->once;
}

void
mr_file_set_close (MrFileSet *set)
{
  g_array_unref (set->members);
  mr_staged_clear (&set->spool);
  g_free (set->once.folder);
  g_free (set->lock);
  g_free (set->buffer);
  g_free (set);
}

static gboolean
open_member (Member *member, GError **error)
{
  return mr_staged_aim (&member->staged, error) && mr_staged_open (&member->staged, error);
}

gboolean
mr_file_set_add (MrFileSet *set, const char *path, GError **error)
{
  guint file = set->members->len;
  g_autofree char *folder = file < set->most_open ? g_path_get_dirname (path) : NULL;
  Member member = { .staged = mr_staged_for (path) };

  member.staged.lease = mr_lease_ref (set->spool.lease);
  g_array_append_val (set->members, member);
  /* A folder is not made for a file that may never be published. */
  return !folder || !g_file_test (folder, G_FILE_TEST_IS_DIR) || open_member (member_at (set, file), error);
}

void
mr_file_set_remove (MrFileSet *set, const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path), *real = realpath (folder, NULL);
  g_autofree char *base = g_path_get_basename (path);
  Member member = { .staged = mr_staged_for (path), .unwanted = TRUE };

  /* Of a symbolic link, it is the link that goes. */
  member.staged.target = g_build_filename (real ? real : folder, base, NULL);
  g_array_append_val (set->members, member);
}

void
mr_file_set_take_turns (MrFileSet *set, void (*func) (void *data), void *data)
{
  set->in_turn = func;
  set->data = data;
}

static gboolean
flush_spool (MrFileSet *set)
{
  gsize size = set->buffered;

  set->buffered = 0;
  return mr_sys_write_all_at (set->spool.fd, set->buffer, size, set->spooled - size);
}

/* At most LARGEST_CHUNK bytes. */
static gboolean
send_chunk (MrFileSet *set, Member *member, const char *data, gsize size)
{
  gsize whole = sizeof (Chunk) + size;

  if (size == 0)
    return TRUE;
  member->size += size;
  if (member->staged.fd >= 0)
    return mr_sys_write_all_at (member->staged.fd, data, size, member->size - size);
  if (set->buffered + whole > SPOOL_BUFFER && !flush_spool (set))
    return FALSE;
  memcpy (mempcpy (set->buffer + set->buffered, &member->last, sizeof (Chunk)), data, size);
  member->last = (Chunk){ set->spooled, size };
  set->buffered += whole;
  set->spooled += whole;
  return TRUE;
}

static gboolean
send_held (MrFileSet *set, Member *member, GError **error)
{
  gsize size = member->n_held;

  member->n_held = 0;
  return send_chunk (set, member, member->held, size) || mr_sys_fail (error, member->staged.name, "write");
}

static gboolean
send_all_held (MrFileSet *set, GError **error)
{
  for (guint i = 0; i < set->members->len; i++) {
    Member *member = member_at (set, i);

    if (!send_held (set, member, error))
      return FALSE;
    g_clear_pointer (&member->held, g_free);
    member->room = 0;
  }
  set->room = 0;
  return TRUE;
}

/* Makes room for some more bytes, and if it can for `wanted`. */
static gboolean
make_room (MrFileSet *set, Member *member, gsize wanted, GError **error)
{
  if (member->room == LARGEST_CHUNK)
    return send_held (set, member, error);
  if (set->room >= MOST_HELD && !send_all_held (set, error))
    return FALSE;

  gsize room = MIN (MAX (member->n_held + wanted, 2 * (gsize) member->room), LARGEST_CHUNK);
  set->room += room - member->room;
  member->held = g_realloc (member->held, room);
  member->room = room;
  return TRUE;
}

gboolean
mr_file_set_write (MrFileSet *set, guint file, MrText bytes, GError **error)
{
  Member *member = member_at (set, file);

  while (bytes.size) {
    if (member->n_held == member->room && !make_room (set, member, bytes.size, error))
      return FALSE;

    gsize size = MIN (bytes.size, member->room - member->n_held);
    memcpy (member->held + member->n_held, bytes.data, size);
    member->n_held += size;
    bytes = (MrText){ bytes.data + size, bytes.size - size };
  }
  return TRUE;
}

/* The chunks are linked backward, so the buffer and the file fill from their ends. */
static gboolean
unspool (MrFileSet *set, Member *member)
{
  guint64 left = member->size;

  while (member->last.size) {
    char *end = set->buffer + SPOOL_BUFFER, *start = end;

    while (member->last.size && sizeof (Chunk) + member->last.size <= (gsize) (start - set->buffer)) {
      Chunk chunk = member->last;

      start -= chunk.size;
      if (!mr_sys_read_all_at (set->spool.fd, start - sizeof chunk, sizeof chunk + chunk.size, chunk.offset))
        return FALSE;
      memcpy (&member->last, start - sizeof chunk, sizeof chunk);
    }
    left -= end - start;
    if (!mr_sys_write_all_at (member->staged.fd, start, end - start, left))
      return FALSE;
  }
  return TRUE;
}

/* The hidden name ends in the real one, so two that the file system takes for the same meet here. */
static gboolean
park (const MrFileSet *set, MrStaged *staged, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (staged->target), *base = g_path_get_basename (staged->target);
  g_autofree char *hidden =
      g_strdup_printf ("%s/" MR_HIDDEN "%016" G_GINT64_MODIFIER "x-%s~", folder, set->tag, base);

  mr_staged_announce (staged, hidden);
  if (mr_staged_park (staged, hidden))
    return TRUE;
  if (errno != EEXIST)
    return mr_sys_fail (error, staged->name, "create it");
  return mr_fail (
      error, MR_ERROR_IO,
      "%s: other rows go to this file under another name, as happens through a symbolic link or where "
      "the file system ignores case",
      staged->name);
}

static gboolean
is_few (const MrFileSet *set)
{
  return set->members->len <= FEW_FILES;
}

static gboolean
prepare_member (MrFileSet *set, Member *member, GError **error)
{
  MrStaged *staged = &member->staged;

  if (member->unwanted)
    return TRUE;
  staged->is_one_of_many = !is_few (set);
  if (!mr_cancel_check (set->cancel, error) || (staged->fd < 0 && !open_member (member, error)))
    return FALSE;
  if (!unspool (set, member) || (is_few (set) && mr_sys_sync (staged->fd) != 0))
    return mr_sys_fail (error, staged->name, "write");
  if (!park (set, staged, error))
    return FALSE;

  int closed = mr_sys_close (staged->fd);
  staged->fd = -1;
  return closed == 0 || mr_sys_fail (error, staged->name, "write");
}

/* Each folder once, or for many files each file system once. */
static gboolean
sync_folders (const MrFileSet *set, GError **error)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) devices = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < set->members->len; i++) {
    const MrStaged *staged = &member_at (set, i)->staged;
    char *folder = g_path_get_dirname (staged->target);
    struct stat status;

    if (!g_hash_table_add (seen, folder))
      continue;
    if (!is_few (set) && stat (folder, &status) == 0
        && !g_hash_table_add (devices, GSIZE_TO_POINTER (status.st_dev)))
      continue;
    if (!mr_sync_folder_of (staged->target, !is_few (set)))
      return mr_sys_fail (error, staged->name, "make sure that it would survive a power cut");
  }
  return TRUE;
}

gboolean
mr_file_set_prepare (MrFileSet *set, GError **error)
{
  if (!send_all_held (set, error))
    return FALSE;
  if (!flush_spool (set))
    return mr_sys_fail (error, set->spool.name, "write");
  for (; set->n_prepared < set->members->len; set->n_prepared++)
    if (!prepare_member (set, member_at (set, set->n_prepared), error))
      return FALSE;
  /* The spool's bytes need not reach the disk. */
  if (mr_sys_truncate (set->spool.fd, 0) != 0)
    return mr_sys_fail (error, set->spool.name, "empty it");
  return is_few (set) || sync_folders (set, error);
}

static gboolean
publish (MrFileSet *set, GError **error)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new ();

  for (guint i = 0; i < set->members->len; i++)
    if (!member_at (set, i)->unwanted)
      g_ptr_array_add (files, &member_at (set, i)->staged);
  if (set->once.folder)
    return mr_once_publish (&set->once, files, set->cancel, error);
  for (guint i = 0; i < files->len; i++) {
    MrStaged *staged = files->pdata[i];

    if (!mr_staged_publish (staged, staged->target))
      return mr_sys_fail (error, staged->name, "put it in place");
  }
  return TRUE;
}

static gboolean
commit (MrFileSet *set, GError **error)
{
  if (!publish (set, error))
    return FALSE;
  for (guint i = set->members->len; i-- > 0 && !set->once.repeated;) {
    const Member *member = member_at (set, i);

    if (member->unwanted && mr_sys_unlink (member->staged.target) != 0 && errno != ENOENT)
      return mr_sys_fail (error, member->staged.name, "remove this part of an earlier run");
  }
  return sync_folders (set, error);
}

gboolean
mr_file_set_commit (MrFileSet *set, GError **error)
{
  if (!set->in_turn)
    return commit (set, error);

  /* Where no lock can be had, a run that is alone should still succeed. */
  int lock = mr_lock_name (set->lock, set->cancel, NULL);
  if (lock < 0 && !mr_cancel_check (set->cancel, error))
    return FALSE;
  set->in_turn (set->data);

  gboolean ok = commit (set, error);
  if (lock >= 0)
    mr_unlock_name (set->lock, lock);
  return ok;
}

guint
mr_file_set_count (const MrFileSet *set)
{
  return set->members->len;
}

const char *
mr_file_set_target (const MrFileSet *set, guint file)
{
  return member_at (set, file)->staged.target;
}
