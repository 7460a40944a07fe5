#include "engine/io/folders.h"

#include "engine/io/sys.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

gboolean
mr_sync_folder_of (const char *path, gboolean everything)
{
  g_autofree char *folder = g_path_get_dirname (path);
  int fd = mr_sys_open (folder, O_RDONLY | O_DIRECTORY, 0);

  /* A drop folder may not be read, and some file systems do not sync folders. */
  if (fd < 0 && errno == EACCES && everything)
    sync ();
  if (fd < 0)
    return errno == EACCES;

  int code = (everything ? mr_sys_sync_file_system (fd) : mr_sys_sync (fd)) == 0 ? 0 : errno;
  mr_sys_close (fd);
  errno = code;
  return code == 0 || code == EINVAL;
}

static gboolean
is_folder (const char *path)
{
  struct stat status;

  if (stat (path, &status) != 0)
    return FALSE;
  errno = ENOTDIR;
  return S_ISDIR (status.st_mode);
}

gboolean
mr_make_folders (const char *path, gboolean syncs)
{
  if (is_folder (path))
    return TRUE;
  if (errno != ENOENT || !*path)
    return FALSE;

  g_autofree char *above = g_path_get_dirname (path);
  if (strcmp (above, path) == 0 || !mr_make_folders (above, syncs))
    return FALSE;
  if (mkdir (path, 0777) != 0)
    return errno == EEXIST && is_folder (path);
  return !syncs || mr_sync_folder_of (path, FALSE);
}

GPtrArray *
mr_folder_names (const char *path)
{
  DIR *stream = opendir (path);

  if (!stream)
    return NULL;

  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);
  for (const struct dirent *found; errno = 0, (found = readdir (stream));)
    if (strcmp (found->d_name, ".") != 0 && strcmp (found->d_name, "..") != 0)
      g_ptr_array_add (names, g_strdup (found->d_name));

  int code = errno;
  closedir (stream);
  if (code)
    g_clear_pointer (&names, g_ptr_array_unref);
  errno = code;
  return names;
}
