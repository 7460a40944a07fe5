#include "engine/io/file-ops.h"

#include "engine/data/calendar.h"
#include "engine/io/folders.h"
#include "engine/io/input.h"
#include "engine/io/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { PIECE_SIZE = 256 << 10 };

char *
mr_path_absolute (const char *path)
{
  g_autofree char *here = g_path_is_absolute (path) ? NULL : g_get_current_dir ();

  return here ? g_build_filename (here, g_str_has_prefix (path, "./") ? path + 2 : path, NULL)
              : g_strdup (path);
}

gboolean
mr_path_is_same_file (const char *a, const char *b)
{
  struct stat x, y;

  return stat (a, &x) == 0 && stat (b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

gboolean
mr_read_whole_file (const char *path, MrBytesFunc take, void *data, const MrCancel *cancel, GError **error)
{
  g_autoptr (MrInput) input = mr_input_open (path, MR_COMPRESSION_NONE, cancel, error);
  g_autofree char *piece = g_malloc (PIECE_SIZE);

  while (input && mr_cancel_check (cancel, error)) {
    gssize got = mr_input_read (input, piece, PIECE_SIZE, error);

    if (got <= 0)
      return got == 0;
    if (!take (data, (MrText){ piece, got }, error))
      break;
  }
  return FALSE;
}

static gboolean
hash_bytes (void *hash, MrText bytes, GError **error)
{
  XXH3_128bits_update (hash, bytes.data, bytes.size);
  return TRUE;
}

gboolean
mr_digest_file (const char *path, MrDigest *digest, const MrCancel *cancel, GError **error)
{
  XXH3_state_t hash;

  XXH3_128bits_reset (&hash);

  gboolean ok = mr_read_whole_file (path, hash_bytes, &hash, cancel, error);
  XXH128_hash_t sum = XXH3_128bits_digest (&hash);
  *digest = (MrDigest){ sum.high64, sum.low64 };
  return ok;
}

gboolean
mr_output_take (void *output, MrText bytes, GError **error)
{
  mr_output_make_room (output);
  return mr_output_write (output, bytes.data, bytes.size, error);
}

gboolean
mr_write_whole_file (const char *path, MrText bytes, GError **error)
{
  g_autoptr (MrOutput) output = mr_output_open (path, NULL, error);

  return output && mr_output_write (output, bytes.data, bytes.size, error)
         && mr_output_prepare (output, error) && mr_output_commit (output, error);
}

gboolean
mr_copy_file (const char *from, const char *to, const MrCancel *cancel, GError **error)
{
  struct stat original;

  if (stat (from, &original) != 0)
    return mr_sys_fail (error, from, "open");

  gboolean is_new = !g_file_test (to, G_FILE_TEST_EXISTS);
  g_autoptr (MrOutput) output = mr_output_open (to, cancel, error);
  if (output && is_new)
    mr_output_limit_mode (output, original.st_mode | S_IRUSR | S_IWUSR);
  return output && mr_read_whole_file (from, mr_output_take, output, cancel, error)
         && mr_output_prepare (output, error) && mr_output_commit (output, error);
}

static gboolean
sync_both_folders (const char *from, const char *to, GError **error)
{
  return (mr_sync_folder_of (to, FALSE) && mr_sync_folder_of (from, FALSE))
         || mr_sys_fail (error, to, "sync its folder");
}

gboolean
mr_move_file (const char *from, const char *to, const MrCancel *cancel, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (to);
  struct stat original, old;

  if (stat (from, &original) != 0)
    return mr_sys_fail (error, from, "move it");
  if (!mr_make_folder (folder, error))
    return FALSE;
  /* A link might lead nowhere from another folder, and one that is in the way is written through. */
  if (!g_file_test (from, G_FILE_TEST_IS_SYMLINK) && (lstat (to, &old) != 0 || S_ISREG (old.st_mode))) {
    if (mr_sys_rename (from, to) == 0)
      return sync_both_folders (from, to, error);
    if (errno != EXDEV)
      return mr_sys_fail (error, from, "move it");
  }
  return mr_copy_file (from, to, cancel, error)
         && (!g_file_test (to, G_FILE_TEST_IS_REGULAR)
             || mr_set_file_time (to, mr_modified_time (&original), error))
         && mr_remove_path (from, cancel, error);
}

char *
mr_free_path (const char *folder, const char *name)
{
  enum { LONGEST_STEM = 180, LONGEST_EXTENSION = 32 };
  const char *period = strrchr (name, '.');
  const char *extension = period && strlen (period) <= LONGEST_EXTENSION ? period : name + strlen (name);
  char *path = g_build_filename (folder, name, NULL);
  struct stat status;

  while (lstat (path, &status) == 0 || (errno == ENAMETOOLONG && g_str_has_suffix (path, name))) {
    g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
    g_autofree char *time = g_date_time_format (now, "%Y%m%dT%H%M%S.%fZ");

    g_free (path);
    path = g_strdup_printf ("%s/%.*s.%s%s", folder, (int) MIN (extension - name, LONGEST_STEM), name, time,
                            extension);
  }
  return path;
}

char *
mr_move_into (const char *from, const char *folder, const char *name, GError **error)
{
  if (!mr_make_folder (folder, error))
    return NULL;
  for (;;) {
    g_autofree char *to = mr_free_path (folder, name);
    int code = mr_sys_rename_anew (from, to) == 0 ? 0 : errno;

    if (code == EEXIST)
      continue;

    gboolean ok = code == EXDEV ? mr_move_file (from, to, NULL, error)
                  : code        ? mr_sys_fail (error, from, "move it")
                                : sync_both_folders (from, to, error);
    return ok ? g_steal_pointer (&to) : NULL;
  }
}

static gboolean
remove_tree (const char *path, const MrCancel *cancel, GError **error)
{
  struct stat status;

  if (lstat (path, &status) != 0 || !S_ISDIR (status.st_mode))
    return mr_sys_unlink (path) == 0 || mr_sys_fail (error, path, "delete it");

  /* One that may not be read may still be empty. */
  g_autoptr (GPtrArray) names = mr_folder_names (path);
  if (!names && errno != EACCES)
    return mr_sys_fail (error, path, "delete it");
  for (guint i = 0; names && i < names->len; i++) {
    g_autofree char *inner = g_build_filename (path, names->pdata[i], NULL);

    if (!mr_cancel_check (cancel, error) || !remove_tree (inner, cancel, error))
      return FALSE;
  }
  return rmdir (path) == 0 || mr_sys_fail (error, path, "delete it");
}

gboolean
mr_remove_path (const char *path, const MrCancel *cancel, GError **error)
{
  g_autofree char *bare = g_strdup (path);

  /* With a slash at its end, the name of a link would stand for what it leads to. */
  for (gsize size = strlen (bare); size > 1 && bare[size - 1] == '/';)
    bare[--size] = '\0';
  return remove_tree (bare, cancel, error)
         && (mr_sync_folder_of (bare, FALSE) || mr_sys_fail (error, path, "sync its folder"));
}

gboolean
mr_create_file (const char *path, int mode)
{
  g_autofree char *folder = g_path_get_dirname (path);
  int fd = mr_make_folders (folder, TRUE) ? mr_sys_open (path, O_WRONLY | O_CREAT | O_EXCL, mode) : -1;

  return fd >= 0 && mr_sys_close (fd) == 0 && mr_sync_folder_of (path, FALSE);
}

gboolean
mr_set_file_time (const char *path, gint64 modified, GError **error)
{
  struct timespec times[2] = { { .tv_nsec = UTIME_OMIT },
                               { mr_floor_divide (modified, G_USEC_PER_SEC),
                                 mr_floor_modulo (modified, G_USEC_PER_SEC) * 1000 } };

  return utimensat (AT_FDCWD, path, times, 0) == 0 || mr_sys_fail (error, path, "set its time");
}

gboolean
mr_make_folder (const char *path, GError **error)
{
  return mr_make_folders (path, TRUE) || mr_sys_fail (error, path, "make the folder");
}
