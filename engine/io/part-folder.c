#include "engine/io/part-folder.h"

#include "engine/data/error.h"
#include "engine/io/file-ops.h"
#include "engine/io/folders.h"
#include "engine/io/hidden.h"
#include "engine/io/staged.h"
#include "engine/io/sys.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define PART "part"
#define MARKER "_SUCCESS"

struct MrPartFolder {
  MrStaged staged; /* only its names */
  char *hidden, *attempts, *parts;
};

static gboolean
is_ours (const char *name)
{
  /* Hadoop keeps a hidden checksum beside each file. */
  return g_str_has_prefix (name + (*name == '.'), PART "-")
         || g_str_has_prefix (name + (*name == '.'), MARKER);
}

static gboolean
check_target (const MrPartFolder *self, GError **error)
{
  const char *target = self->staged.target, *name = self->staged.name;
  struct stat old;

  if (stat (target, &old) != 0)
    return errno == ENOENT || mr_sys_fail (error, name, "replace it");
  if (!S_ISREG (old.st_mode) && !S_ISDIR (old.st_mode))
    return mr_fail (error, MR_ERROR_IO, "%s: cannot replace it: it is not a plain file or a folder", name);

  g_autoptr (GPtrArray) entries = S_ISDIR (old.st_mode) ? mr_folder_names (target) : g_ptr_array_new ();
  if (!entries || access (target, W_OK) != 0)
    return mr_sys_fail (error, name, "replace it");
  for (guint i = 0; i < entries->len; i++) {
    const char *entry = entries->pdata[i];
    g_autofree char *path = g_build_filename (target, entry, NULL);

    if (!is_ours (entry) || g_file_test (path, G_FILE_TEST_IS_DIR))
      return mr_fail (error, MR_ERROR_IO,
                      "%s: cannot replace it: the folder has %s, which is no part of an earlier run", name,
                      entry);
  }
  return TRUE;
}

/* Nobody may get at the parts who could not read what they replace. */
static int
mode_for (const char *target)
{
  struct stat old;

  if (stat (target, &old) != 0)
    return 0777;
  return (int) (S_IRWXU | (old.st_mode & 0777) | (S_ISREG (old.st_mode) ? (old.st_mode & 0444) >> 2 : 0));
}

/* Where the old target waits, if it is replaced in two steps. */
static char *
aside_path (const MrPartFolder *self)
{
  g_autofree char *folder = g_path_get_dirname (self->staged.target);
  g_autofree char *base = g_path_get_basename (self->staged.target);

  return mr_hidden_name (folder, "replaced", base);
}

/* It goes back if nothing has taken its place, and else away. */
static void
settle_aside (const MrPartFolder *self)
{
  g_autofree char *aside = aside_path (self);

  if (access (aside, F_OK) == 0 && mr_sys_rename_anew (aside, self->staged.target) != 0 && errno == EEXIST)
    mr_remove_path (aside, NULL, NULL);
}

MrPartFolder *
mr_part_folder_open (const char *path, GError **error)
{
  MrPartFolder *self = g_new0 (MrPartFolder, 1);

  self->staged = mr_staged_for (path);

  gboolean is_aimed = mr_staged_aim (&self->staged, error);
  if (is_aimed)
    settle_aside (self);
  if (is_aimed && check_target (self, error)) {
    const int mode = mode_for (self->staged.target);

    self->hidden = mr_temporary_name (self->staged.target);
    self->attempts = g_build_filename (self->hidden, "attempts", NULL);
    self->parts = g_build_filename (self->hidden, "parts", NULL);
    mr_staged_announce (&self->staged, self->hidden);
    if (mkdir (self->hidden, mode) == 0 && mkdir (self->attempts, mode) == 0
        && mkdir (self->parts, mode) == 0)
      return self;
    mr_sys_fail (error, path, "create it");
  }
  mr_part_folder_close (self);
  return NULL;
}

void
mr_part_folder_close (MrPartFolder *self)
{
  if (self->hidden)
    mr_lease_remove (self->staged.lease, self->hidden);
  mr_staged_clear (&self->staged);
  g_free (self->hidden);
  g_free (self->attempts);
  g_free (self->parts);
  g_free (self);
}

const char *
mr_part_folder_target (const MrPartFolder *self)
{
  return self->staged.target;
}

char *
mr_part_folder_draft_path (const MrPartFolder *self)
{
  g_autofree char *name = g_path_get_basename (self->staged.name);
  const char *extension = strrchr (name, '.');

  return g_strconcat (self->attempts, "/" PART, extension ? extension : "", NULL);
}

gboolean
mr_part_folder_adopt (MrPartFolder *self, const char *attempt, guint part, GError **error)
{
  g_autofree char *path = g_build_filename (self->attempts, attempt, NULL);
  g_autoptr (GPtrArray) names = mr_folder_names (path);

  if (!names && errno == ENOENT)
    return mr_fail (error, MR_ERROR_IO, "%s: what a task has written is not there", self->staged.name);
  if (!names)
    return mr_sys_fail (error, self->staged.name, "take a part of it");
  for (guint i = 0; i < names->len; i++) {
    const char *name = names->pdata[i];

    if (!g_str_has_prefix (name, PART))
      continue;

    g_autofree char *from = g_build_filename (path, name, NULL);
    g_autofree char *to = g_strdup_printf ("%s/" PART "-%05u%s", self->parts, part, name + strlen (PART));

    if (mr_sys_rename (from, to) != 0)
      return mr_sys_fail (error, self->staged.name, "take a part of it");
  }
  return TRUE;
}

gboolean
mr_part_folder_prepare (MrPartFolder *self, GError **error)
{
  g_autofree char *marker = g_build_filename (self->parts, MARKER, NULL);

  return check_target (self, error)
         && (mr_create_file (marker, 0666) || mr_sys_fail (error, self->staged.name, "mark it as complete"));
}

/* Without a way to swap two names, as on NFS, the target is missing for a moment. */
static gboolean
replace_in_two_steps (MrPartFolder *self)
{
  g_autofree char *aside = aside_path (self);

  return mr_sys_rename (self->staged.target, aside) == 0
         && mr_sys_rename (self->parts, self->staged.target) == 0;
}

gboolean
mr_part_folder_commit (MrPartFolder *self, GError **error)
{
  const char *target = self->staged.target;
  gboolean is_there =
      mr_sys_rename_anew (self->parts, target) == 0
      || (errno == EEXIST
          && (mr_sys_swap (self->parts, target) == 0 || (errno == EINVAL && replace_in_two_steps (self))));
  gboolean ok = (is_there && mr_sync_folder_of (target, FALSE))
                || mr_sys_fail (error, self->staged.name, "give it its name");

  settle_aside (self);
  return ok;
}
