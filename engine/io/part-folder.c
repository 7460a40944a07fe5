#include "engine/io/part-folder.h"

#include "engine/data/error.h"
#include "engine/io/file-ops.h"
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

  g_autoptr (GDir) folder = S_ISDIR (old.st_mode) ? g_dir_open (target, 0, NULL) : NULL;
  if (access (target, W_OK) != 0 || (S_ISDIR (old.st_mode) && !folder))
    return mr_sys_fail (error, name, "replace it");
  for (const char *entry; folder && (entry = g_dir_read_name (folder));) {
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

MrPartFolder *
mr_part_folder_open (const char *path, GError **error)
{
  MrPartFolder *self = g_new0 (MrPartFolder, 1);

  self->staged = mr_staged_for (path);
  if (mr_staged_aim (&self->staged, error) && check_target (self, error)) {
    const int mode = mode_for (self->staged.target);

    self->hidden = mr_temporary_name (self->staged.target);
    self->attempts = g_build_filename (self->hidden, "attempts", NULL);
    self->parts = g_build_filename (self->hidden, "parts", NULL);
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
    mr_remove_path (self->hidden, NULL, NULL);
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
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  if (!folder)
    return mr_fail (error, MR_ERROR_IO, "%s: what a task has written is not there", self->staged.name);
  for (const char *name; (name = g_dir_read_name (folder));)
    if (g_str_has_prefix (name, PART))
      g_ptr_array_add (names, g_strdup (name));
  for (guint i = 0; i < names->len; i++) {
    const char *name = names->pdata[i];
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

  return check_target (self, error) && mr_write_whole_file (marker, mr_text_empty, error);
}

/* Without a way to swap two names, as on NFS, the target is missing for a moment. */
static gboolean
replace_in_two_steps (MrPartFolder *self)
{
  g_autofree char *old = g_build_filename (self->hidden, "replaced", NULL);

  if (mr_sys_rename (self->staged.target, old) != 0)
    return FALSE;
  if (mr_sys_rename (self->parts, self->staged.target) == 0)
    return TRUE;

  /* If the old one cannot be put back, it stays in the hidden folder. */
  int reason = errno;
  if (rename (old, self->staged.target) != 0)
    g_clear_pointer (&self->hidden, g_free);
  errno = reason;
  return FALSE;
}

gboolean
mr_part_folder_commit (MrPartFolder *self, GError **error)
{
  const char *target = self->staged.target;
  gboolean is_there =
      mr_sys_rename_anew (self->parts, target) == 0
      || (errno == EEXIST
          && (mr_sys_swap (self->parts, target) == 0 || (errno == EINVAL && replace_in_two_steps (self))));

  return (is_there && mr_sync_folder_of (target, FALSE))
         || mr_sys_fail (error, self->staged.name, "give it its name");
}
