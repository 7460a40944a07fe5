#include "engine/run/paths.h"

#include "engine/io/url.h"

#include <string.h>

static gboolean
is_slash (char c)
{
  return c == '/' || c == '\\';
}

/* Whole names only: C:/data does not match C:/database. */
static gboolean
starts_with (const char *path, const char *from, gsize size)
{
  for (gsize i = 0; i < size; i++)
    if (path[i] != from[i] && !(is_slash (path[i]) && is_slash (from[i])))
      return FALSE;
  return !path[size] || is_slash (path[size]) || is_slash (from[size - 1]);
}

char *
mr_path_map (const char *path, const char *const *maps)
{
  const char *best = NULL;
  gsize longest = 0;

  for (; maps && *maps; maps++) {
    gsize size = strcspn (*maps, "=");

    if (size > longest && (*maps)[size] && starts_with (path, *maps, size)) {
      best = *maps + size + 1;
      longest = size;
    }
  }
  if (!best)
    return NULL;

  g_autofree char *rest = g_strdelimit (g_strdup (path + longest), "\\", '/');
  return g_build_filename (*best ? best : ".", rest, NULL);
}

static char *
path_of_url (const char *url, const char *const *maps)
{
  g_autofree char *path = g_filename_from_uri (url, NULL, NULL);

  return path ? mr_path_resolve (path, NULL, maps) : g_strdup (url);
}

char *
mr_path_resolve (const char *path, const char *job_file, const char *const *maps)
{
  char *mapped = mr_path_map (path, maps);

  if (mapped)
    return mapped;
  if (g_str_has_prefix (path, "file:/"))
    return path_of_url (path, maps);
  if (!job_file || mr_is_web_url (path) || !*path || strcmp (path, "-") == 0 || g_path_is_absolute (path))
    return g_strdup (path);

  g_autofree char *folder = g_path_get_dirname (job_file);
  if (strcmp (folder, ".") == 0)
    return g_strdup (path);

  /* A map may be meant for the whole path, of which the job spells only the end. */
  g_autofree char *joined = g_build_filename (folder, path, NULL);
  mapped = mr_path_map (joined, maps);
  return mapped ? mapped : g_steal_pointer (&joined);
}

/* One may have a colon in it, as jdbc:sqlite has. */
static const char *
find_scheme (const char *url, const char *const *schemes)
{
  for (; schemes && *schemes; schemes++)
    if (g_ascii_strncasecmp (url, *schemes, strlen (*schemes)) == 0 && url[strlen (*schemes)] == ':')
      return *schemes;
  return NULL;
}

char *
mr_url_resolve (const char *url, const char *const *file_schemes, const char *job_file,
                const char *const *maps)
{
  g_autofree char *mapped = mr_path_map (url, maps);
  const char *scheme = find_scheme (url = mapped ? mapped : url, file_schemes);

  if (!scheme)
    return g_strdup (url);

  const char *path = url + strlen (scheme) + 1;
  path += g_str_has_prefix (path, "//") ? strlen ("//") : 0;

  g_autofree char *resolved =
      *path == ':' ? g_strdup (path) : mr_path_resolve (path, mapped ? NULL : job_file, maps);
  /* Two slashes would start a host. */
  return g_strconcat (scheme, ":",
                      resolved + (g_str_has_prefix (resolved, "//") ? strspn (resolved, "/") - 1 : 0), NULL);
}
