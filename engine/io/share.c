#include "engine/io/share.h"

#include "engine/data/error.h"

char *
mr_share_name (const char *path, guint number, guint count)
{
  g_autofree char *widest = g_strdup_printf ("%u", count);
  g_autofree char *digits = g_strdup_printf ("%0*u", (int) strlen (widest), MAX (number, 1));
  GString *named = g_string_new (path);

  g_string_replace (named, "{partition}", digits, 0);
  return g_string_free (named, FALSE);
}

static gboolean
read_number (const char *text, guint most, guint *number)
{
  guint64 value = 0;
  gboolean ok = g_ascii_string_to_unsigned (text, 10, 1, most, &value, NULL);

  *number = value;
  return ok;
}

gboolean
mr_share_parse_count (const char *text, guint *count, GError **error)
{
  return read_number (text, MR_MOST_SHARES, count)
         || mr_fail (error, MR_ERROR_INVALID, "\"%s\" is not a number of partitions from 1 to %d", text,
                     MR_MOST_SHARES);
}

gboolean
mr_share_parse (const char *text, guint *number, guint *count, GError **error)
{
  g_auto (GStrv) halves = g_strsplit (text, "/", 2);

  return (g_strv_length (halves) == 2 && read_number (halves[1], MR_MOST_SHARES, count)
          && read_number (halves[0], *count, number))
         || mr_fail (error, MR_ERROR_INVALID,
                     "\"%s\" is not K/N, such as 3/8. K counts from 1 to N, and N is at most %d", text,
                     MR_MOST_SHARES);
}
