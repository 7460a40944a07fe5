#include "engine/io/part-claims.h"

#include "engine/data/error.h"
#include "engine/io/file-ops.h"
#include "engine/io/input.h"
#include "engine/io/share.h"
#include "engine/io/staged.h"
#include "engine/io/sys.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/xattr.h>

#define ATTRIBUTE "user.millrace.partition"

enum { LONGEST_MARK = 80 };

typedef struct {
  char *lock, *target;
  void *owner;
  int fd; /* of the lock, in the first of those that have it; else -1 */
} Claim;

struct MrPartClaims {
  guint number, count;
  GArray *all; /* of Claim */
};

static void
claim_clear (gpointer data)
{
  Claim *claim = data;

  if (claim->fd >= 0)
    mr_unlock_name (claim->lock, claim->fd);
  g_free (claim->lock);
  g_free (claim->target);
}

MrPartClaims *
mr_part_claims_new (guint number, guint count)
{
  MrPartClaims claims = { number, count, g_array_new (FALSE, FALSE, sizeof (Claim)) };

  g_array_set_clear_func (claims.all, claim_clear);
  return g_memdup2 (&claims, sizeof claims);
}

void
mr_part_claims_free (MrPartClaims *claims)
{
  g_array_unref (claims->all);
  g_free (claims);
}

void
mr_part_claims_add (MrPartClaims *claims, const char *folder, const char *target, void *owner)
{
  g_autofree char *real = realpath (folder, NULL);
  Claim claim = { g_build_filename (real ? real : folder, ".millrace-lock", NULL), g_strdup (target), owner,
                  -1 };

  g_array_append_val (claims->all, claim);
}

static int
compare_locks (gconstpointer a, gconstpointer b)
{
  return strcmp (((const Claim *) a)->lock, ((const Claim *) b)->lock);
}

/* Marks, which read "K/N SIZE TIME" */

static char *
beside (const char *target)
{
  g_autofree char *folder = g_path_get_dirname (target), *name = g_path_get_basename (target);

  return g_strdup_printf ("%s/.%s.partition", folder, name);
}

/* NULL if there is no such file. Only opening it has NFS ask the server. */
static char *
identify (const char *target)
{
  int fd = mr_sys_open (target, O_RDONLY | O_NONBLOCK, 0);
  struct stat status;
  gboolean exists = (fd >= 0 ? fstat (fd, &status) : stat (target, &status)) == 0;

  if (fd >= 0)
    mr_sys_close (fd);
  return exists ? g_strdup_printf ("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT, (gint64) status.st_size,
                                   mr_modified_time (&status))
                : NULL;
}

static GString *
read_mark (const char *target)
{
  char mark[LONGEST_MARK];
  gssize size = getxattr (target, ATTRIBUTE, mark, sizeof mark);
  g_autofree char *other = beside (target);

  return size >= 0 ? g_string_new_len (mark, size) : mr_input_slurp (other, LONGEST_MARK, NULL);
}

static gboolean
check_mark (const MrPartClaims *claims, const char *target, GError **error)
{
  g_autofree char *identity = identify (target);
  g_autoptr (GString) mark = identity ? read_mark (target) : NULL;
  g_auto (GStrv) words = g_strsplit (mark ? mark->str : "", " ", 2);
  guint number, count;

  if (g_strv_length (words) != 2 || g_strcmp0 (words[1], identity) != 0
      || !mr_share_parse (words[0], &number, &count, NULL) || count != claims->count
      || number == claims->number)
    return TRUE;
  return mr_fail (
      error, MR_ERROR_INVALID,
      "%s: holds partition %s, which %u/%u would replace. Put {partition} in the name, so that each "
      "has a file of its own; or remove the file, if it is left from an earlier run",
      target, words[0], claims->number, count);
}

static gboolean
write_mark (const MrPartClaims *claims, const char *target, GError **error)
{
  g_autofree char *identity = identify (target), *other = beside (target);
  g_autofree char *mark =
      identity ? g_strdup_printf ("%u/%u %s", claims->number, claims->count, identity) : NULL;

  return !mark || setxattr (target, ATTRIBUTE, mark, strlen (mark), 0) == 0
         || mr_write_whole_file (other, mr_text_of (mark), error);
}

gboolean
mr_part_claims_take (MrPartClaims *claims, const MrCancel *cancel, void **owner, GError **error)
{
  /* In one order for all, so that no two wait for each other. */
  g_array_sort (claims->all, compare_locks);
  for (guint i = 0; i < claims->all->len; i++) {
    Claim *claim = &g_array_index (claims->all, Claim, i);
    gboolean is_locked = i > 0 && compare_locks (claim - 1, claim) == 0;

    *owner = claim->owner;
    if (!(is_locked || (claim->fd = mr_lock_name (claim->lock, cancel, error)) >= 0)
        || !check_mark (claims, claim->target, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
mr_part_claims_mark (const MrPartClaims *claims, void **owner, GError **error)
{
  for (guint i = 0; i < claims->all->len; i++) {
    const Claim *claim = &g_array_index (claims->all, Claim, i);

    *owner = claim->owner;
    if (!write_mark (claims, claim->target, error))
      return FALSE;
  }
  return TRUE;
}
