/* The files that one name stands for: a pattern, a list, or a folder of parts. */
#include "engine/data/error.h"
#include "engine/data/text.h"
#include "engine/io/input.h"
#include "engine/io/sys.h"
#include "engine/io/url.h"

#include <errno.h>
#include <glob.h>
#include <string.h>

/* A folder that cannot be read may hold files that match, so it is no mere lack of a match. */
static int
stop_at_unreadable (const char *path, int code)
{
  errno = code;
  return code != ENOENT && code != ENOTDIR;
}

static gboolean
add_matches (GStrvBuilder *files, const char *pattern, GError **error)
{
  glob_t found = { 0 };
  gsize count = 0;
  int status = glob (pattern, GLOB_MARK | GLOB_NOSORT, stop_at_unreadable, &found);

  if (status == 0)
    qsort (found.gl_pathv, found.gl_pathc, sizeof (char *), mr_compare_strings);
  for (gsize i = 0; status == 0 && i < found.gl_pathc; i++)
    if (!g_str_has_suffix (found.gl_pathv[i], "/")) {
      g_strv_builder_add (files, found.gl_pathv[i]);
      count++;
    }
  if (status != 0 && status != GLOB_NOMATCH)
    mr_sys_fail (error, pattern, "list the files");
  else if (count == 0)
    g_set_error (error, MR_ERROR, MR_ERROR_IO, "%s: no file matches", pattern);
  globfree (&found);
  return count > 0;
}

static gboolean
holds_parts (const char *path)
{
  g_autofree char *success = g_build_filename (path, "_SUCCESS", NULL);

  return *path && g_file_test (success, G_FILE_TEST_IS_REGULAR);
}

static gboolean
add_parts (GStrvBuilder *files, const char *folder, GError **error)
{
  g_autoptr (GString) literal = g_string_new (NULL);

  for (const char *at = folder; *at; at++)
    g_string_append_printf (literal, strchr ("*?[\\", *at) ? "\\%c" : "%c", *at);

  g_autofree char *pattern = g_build_filename (literal->str, "part-*", NULL);
  return add_matches (files, pattern, error);
}

static gboolean
add_files (GStrvBuilder *files, const char *pattern, GError **error)
{
  if (holds_parts (pattern))
    return add_parts (files, pattern, error);
  if (!strpbrk (pattern, "*?[\n") || mr_is_web_url (pattern) || g_file_test (pattern, G_FILE_TEST_EXISTS)) {
    g_strv_builder_add (files, pattern);
    return TRUE;
  }
  if (!strchr (pattern, '\n'))
    return add_matches (files, pattern, error);

  g_auto (GStrv) lines = g_strsplit (pattern, "\n", -1);
  for (char **line = lines; *line; line++)
    if (!add_files (files, *line, error))
      return FALSE;
  return TRUE;
}

GStrv
mr_input_expand (const char *pattern, GError **error)
{
  g_autoptr (GStrvBuilder) files = g_strv_builder_new ();

  return add_files (files, pattern, error) ? g_strv_builder_end (files) : NULL;
}
