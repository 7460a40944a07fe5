#include "formats/text/separator.h"

char *
mr_separator_unescape (const char *text)
{
  GString *plain = g_string_new (text);

  g_string_replace (plain, "\\t", "\t", 0);
  g_string_replace (plain, "\\n", "\n", 0);
  g_string_replace (plain, "\\r", "\r", 0);
  return g_string_free (plain, FALSE);
}

gsize
mr_separator_count (MrText text, MrText separator)
{
  const char *end = text.data + text.size;
  gsize count = 0;

  for (const char *at = text.data; (at = mr_separator_find (at, end, separator)); at += separator.size)
    count++;
  return count;
}
