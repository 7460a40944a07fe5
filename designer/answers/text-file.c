#include "designer/answers/text-file.h"

#include "designer/answers/question.h"
#include "engine/io/input.h"

enum { LARGEST_FILE = 64 << 20 };

GString *
mr_text_file_load (const char *path, GError **error)
{
  if (mr_input_is_missing (path))
    g_set_error (error, MR_REFUSAL, MR_REFUSAL_MISSING, "%s: there is no such file", path);
  else if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    mr_fail (error, MR_ERROR_IO, "%s: is not a plain file", path);
  else
    return mr_input_slurp (path, LARGEST_FILE, error);
  return NULL;
}

char *
mr_text_file_version (const GString *bytes)
{
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, bytes->str, (gssize) bytes->len);
}

/* `text` is the bytes, or what is to become them. */
static char *
encoding_of (const GString *bytes, const char *text)
{
  g_autoptr (GRegex) declaration =
      g_regex_new ("^<\\?xml[^>]*encoding\\s*=\\s*[\"']([\\w.:-]+)", G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (bytes && g_str_has_prefix (bytes->str, "\xFF\xFE"))
    return g_strdup ("UTF-16LE");
  if (bytes && g_str_has_prefix (bytes->str, "\xFE\xFF"))
    return g_strdup ("UTF-16BE");
  return g_regex_match (declaration, text, 0, &match) ? g_match_info_fetch (match, 1) : g_strdup ("UTF-8");
}

char *
mr_text_file_decode (const char *path, const GString *bytes, GError **error)
{
  g_autofree char *encoding = encoding_of (bytes, bytes->str);
  gsize size = 0;
  g_autofree char *text = g_convert (bytes->str, (gssize) bytes->len, "UTF-8", encoding, NULL, &size, NULL);

  if (text && strlen (text) == size)
    return g_steal_pointer (&text);
  mr_fail (error, MR_ERROR_DATA, "%s: is not text in %s", path, encoding);
  return NULL;
}

GString *
mr_text_file_encode (const char *path, const char *text, const GString *old, GError **error)
{
  g_autofree char *encoding = encoding_of (old, text);
  gsize size = 0;
  g_autofree char *bytes = g_convert (text, -1, encoding, "UTF-8", NULL, &size, NULL);

  if (!bytes)
    mr_fail (error, MR_ERROR_DATA,
             "%s: the text has a character that %s lacks. Change its first line to encoding=\"UTF-8\"", path,
             encoding);
  return bytes ? g_string_new_len (bytes, (gssize) size) : NULL;
}
