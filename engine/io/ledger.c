#include "engine/io/ledger.h"

#include "engine/data/error.h"
#include "engine/io/file-ops.h"
#include "engine/io/folders.h"
#include "engine/io/input.h"
#include "engine/io/staged.h"
#include "engine/io/sys.h"

#include <errno.h>
#include <fcntl.h>

#define LEDGER_NAME ".millrace-ledger"
#define MAGIC "Millrace ledger, format "
#define FORMAT "1\n"

enum { PAGE = 4096, SLOTS = 128 };

/* It never spans two sectors, so a power cut leaves it old or new. */
typedef struct {
  MrLedgerKey key;
  gint64 expires; /* little-endian; 0 if it is free */
  guint64 unused;
} Slot;

typedef struct {
  Slot slots[SLOTS];
} Bucket;

G_STATIC_ASSERT (sizeof (Bucket) == PAGE);

struct MrLedger {
  char *path;
  const MrCancel *cancel;
  int fd;
  guint64 n_buckets; /* a power of two; they follow the header */
};

static gboolean
fail (const MrLedger *self, const char *verb, GError **error)
{
  return mr_sys_fail (error, self->path, verb);
}

static guint64
offset_of (guint64 bucket)
{
  return (bucket + 1) * PAGE;
}

static guint64
hash_of (const MrLedgerKey *key)
{
  guint64 hash;

  memcpy (&hash, key->bytes, sizeof hash);
  return GUINT64_FROM_LE (hash);
}

static gboolean
is_live (const Slot *slot, gint64 now)
{
  return GINT64_FROM_LE (slot->expires) > now;
}

static gboolean
write_header (int fd, guint64 n_buckets)
{
  return mr_sys_truncate (fd, offset_of (n_buckets)) == 0
         && mr_sys_write_all_at (fd, MAGIC FORMAT, strlen (MAGIC FORMAT), 0);
}

/* The header comes last, so a ledger that has one also has a name that lasts. */
static gboolean
initialise (MrLedger *self, GError **error)
{
  self->n_buckets = 1;
  return (mr_sync_folder_of (self->path, FALSE) && write_header (self->fd, 1) && mr_sys_sync (self->fd) == 0)
         || fail (self, "begin it", error);
}

static gboolean
read_header (MrLedger *self, guint64 size, GError **error)
{
  char header[sizeof (MAGIC FORMAT)] = { 0 };

  if (!mr_sys_read_all_at (self->fd, header, MIN (size, sizeof header - 1), 0))
    return fail (self, "read it", error);
  if (size <= offset_of (1) && !header[sizeof header - 2] && g_str_has_prefix (MAGIC FORMAT, header))
    return initialise (self, error);
  self->n_buckets = size / PAGE - 1;
  if (g_str_has_prefix (header, MAGIC) && strcmp (header, MAGIC FORMAT) != 0)
    return mr_fail (error, MR_ERROR_DATA, "%s: a later version of Millrace has written this ledger",
                    self->path);
  return (strcmp (header, MAGIC FORMAT) == 0 && size % PAGE == 0 && size >= offset_of (1)
          && (self->n_buckets & (self->n_buckets - 1)) == 0)
         || mr_fail (error, MR_ERROR_DATA,
                     "%s: this ledger is damaged. Restore it, or delete it, after which a message that comes "
                     "again is written again",
                     self->path);
}

static void
release (MrLedger *self)
{
  if (self->fd >= 0)
    mr_sys_close (self->fd);
  self->fd = -1;
}

/* Whoever had the lock may have replaced the file. */
static gboolean
acquire (MrLedger *self, GError **error)
{
  for (struct stat opened, named;; release (self)) {
    self->fd = mr_sys_open (self->path, O_RDWR | O_CREAT | O_NOFOLLOW, 0666);
    if (self->fd < 0)
      return fail (self, "open it", error);
    if (!mr_lock_file (self->fd, self->path, self->cancel, error))
      return FALSE;
    if (fstat (self->fd, &opened) != 0)
      return fail (self, "find its size", error);
    if (stat (self->path, &named) == 0 && named.st_ino == opened.st_ino)
      return read_header (self, opened.st_size, error);
  }
}

MrLedger *
mr_ledger_lock (const char *folder, const MrCancel *cancel, GError **error)
{
  g_autoptr (MrLedger) self = g_new (MrLedger, 1);

  *self = (MrLedger){ g_build_filename (folder, LEDGER_NAME, NULL), cancel, .fd = -1 };
  return acquire (self, error) ? g_steal_pointer (&self) : NULL;
}

void
mr_ledger_unlock (MrLedger *self)
{
  release (self);
  g_free (self->path);
  g_free (self);
}

static gboolean
read_bucket (const MrLedger *self, guint64 number, Bucket *bucket, GError **error)
{
  return mr_sys_read_all_at (self->fd, bucket, sizeof *bucket, offset_of (number))
         || fail (self, "read it", error);
}

gboolean
mr_ledger_holds (MrLedger *self, const MrLedgerKey *key, gboolean *holds, GError **error)
{
  gint64 now = mr_ledger_now ();
  Bucket bucket;

  *holds = FALSE;
  if (!read_bucket (self, hash_of (key) & (self->n_buckets - 1), &bucket, error))
    return FALSE;
  for (guint i = 0; i < SLOTS; i++)
    *holds |= memcmp (&bucket.slots[i].key, key, sizeof *key) == 0 && is_live (&bucket.slots[i], now);
  /* Whoever added it may have been killed before the sync. */
  return !*holds || mr_sys_sync (self->fd) == 0 || fail (self, "sync it", error);
}

static gboolean
split_bucket (const MrLedger *self, guint64 number, int to, GError **error)
{
  Bucket old, halves[2] = { 0 };
  gint64 now = mr_ledger_now ();

  if (!read_bucket (self, number, &old, error))
    return FALSE;
  for (guint i = 0; i < SLOTS; i++)
    if (is_live (&old.slots[i], now))
      halves[(hash_of (&old.slots[i].key) & self->n_buckets) != 0].slots[i] = old.slots[i];
  return (mr_sys_write_all_at (to, &halves[0], PAGE, offset_of (number))
          && mr_sys_write_all_at (to, &halves[1], PAGE, offset_of (number + self->n_buckets)))
         || fail (self, "enlarge it", error);
}

/* The larger file is locked before it has the name. */
static gboolean
double_size (MrLedger *self, GError **error)
{
  MrStaged larger = mr_staged_for (self->path);
  gboolean ok = mr_staged_aim (&larger, error) && mr_staged_open (&larger, error)
                && mr_lock_file (larger.fd, self->path, NULL, error);

  for (guint64 number = 0; number < self->n_buckets && ok; number++)
    ok = split_bucket (self, number, larger.fd, error);
  ok = ok
       && ((write_header (larger.fd, 2 * self->n_buckets) && mr_sys_sync (larger.fd) == 0
            && mr_staged_publish (&larger, larger.target) && mr_sync_folder_of (larger.target, FALSE))
           || fail (self, "enlarge it", error));
  if (ok) {
    release (self);
    self->fd = larger.fd;
    self->n_buckets *= 2;
    larger.fd = -1;
  }
  mr_staged_clear (&larger);
  return ok;
}

gboolean
mr_ledger_add (MrLedger *self, const MrLedgerEntry *entry, GError **error)
{
  const Slot slot = { entry->key, .expires = GINT64_TO_LE (entry->expires) };
  gint64 now = mr_ledger_now ();
  Bucket bucket;

  do {
    guint64 number = hash_of (&entry->key) & (self->n_buckets - 1);

    if (!read_bucket (self, number, &bucket, error))
      return FALSE;
    for (guint i = 0; i < SLOTS; i++)
      if (!is_live (&bucket.slots[i], now))
        return (mr_sys_write_all_at (self->fd, &slot, sizeof slot, offset_of (number) + i * sizeof slot)
                && mr_sys_sync (self->fd) == 0)
               || fail (self, "add to it", error);
  } while (double_size (self, error));
  return FALSE;
}

gboolean
mr_ledger_look (const char *folder, const MrLedgerKey *key, gboolean *holds, const MrCancel *cancel,
                GError **error)
{
  g_autofree char *path = g_build_filename (folder, LEDGER_NAME, NULL);

  *holds = FALSE;
  if (mr_input_is_missing (path))
    return TRUE;

  g_autoptr (MrLedger) self = mr_ledger_lock (folder, cancel, error);
  return self && mr_ledger_holds (self, key, holds, error);
}
