#include "components/system/removal.h"

#include "engine/io/file-ops.h"
#include "engine/run/sequels.h"
#include "engine/run/shared.h"

#include <stdint.h>

typedef struct {
  char *path, *stamp;
  GHashTable *waiting;
} Removal;

static void *
stamps_new (MrStep *step)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

/* The stamps of all that waits. */
static const MrSharedKind waiting_kind = { .make = stamps_new, .free = (GDestroyNotify) g_hash_table_unref };

/* What tells a file from any other, and from itself with other contents. NULL if nothing is there. */
static char *
stamp_of (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  struct stat status;

  if (lstat (path, &status) != 0)
    return NULL;

  const gboolean is_folder = S_ISDIR (status.st_mode);
  return g_strdup_printf ("%ju %ju %jd %" G_GINT64_FORMAT " %s", (uintmax_t) status.st_dev,
                          (uintmax_t) status.st_ino, is_folder ? 0 : (intmax_t) status.st_size,
                          is_folder ? 0 : mr_modified_time (&status), name);
}

static void
removal_free (gpointer data)
{
  Removal *removal = data;

  g_hash_table_remove (removal->waiting, removal->stamp);
  g_free (removal->path);
  g_free (removal->stamp);
  g_free (removal);
}

/* The rows are committed by now, so a stop must not leave their files to be read again. */
static gboolean
remove_if_unchanged (MrStep *step, void *data, GError **error)
{
  const Removal *removal = data;
  g_autofree char *stamp = stamp_of (removal->path);

  return g_strcmp0 (stamp, removal->stamp) != 0 || mr_remove_path (removal->path, NULL, error);
}

gboolean
mr_removal_bind (MrStep *step, const char *after, GError **error)
{
  return !after || mr_step_find (step, after)
         || mr_fail (error, MR_ERROR_INVALID, "after-commit: there is no step \"%s\"", after);
}

gboolean
mr_removal_add (MrStep *step, const char *path, const char *after, GError **error)
{
  char *stamp = after ? stamp_of (path) : NULL;

  if (!stamp)
    return mr_remove_path (path, mr_step_cancel (step), error);

  const Removal removal = { g_strdup (path), stamp, mr_step_shared (step, &waiting_kind) };
  g_hash_table_add (removal.waiting, g_strdup (stamp));
  return mr_step_add_sequel (
      step, after, (MrSequel){ remove_if_unchanged, g_memdup2 (&removal, sizeof removal), removal_free },
      error);
}

gboolean
mr_removal_is_due (MrStep *step, const char *path)
{
  GHashTable *waiting = mr_step_shared (step, &waiting_kind);
  g_autofree char *stamp = g_hash_table_size (waiting) ? stamp_of (path) : NULL;

  return stamp && g_hash_table_contains (waiting, stamp);
}
