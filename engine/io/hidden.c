#include "engine/io/hidden.h"

#include "engine/io/unique.h"

char *
mr_temporary_name (const char *target)
{
  g_autofree char *folder = g_path_get_dirname (target);

  return g_strdup_printf ("%s/" MR_HIDDEN "%016" G_GINT64_MODIFIER "x", folder, mr_unique_bits ());
}

char *
mr_hidden_name (const char *folder, const char *kind, const char *name)
{
  /* The name itself may be as long as names can be. */
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, name, -1);

  return g_strdup_printf ("%s/" MR_HIDDEN "%s-%.16s", folder, kind, digest);
}

const char *
mr_path_within (const char *folder, const char *path)
{
  gsize size = strlen (folder);

  return strncmp (path, folder, size) == 0 && path[size] == '/' ? path + size + 1 : path;
}
