/* JKS is a count and then entries, each with a tag, an alias and a time. Certificates lie in the clear, so
 * they need no password. Numbers are big-endian. */
#include "engine/io/authorities.h"

#include "engine/data/error.h"
#include "engine/io/input.h"
#include "engine/io/payload.h"

#include <string.h>

enum { LARGEST_FILE = 16 << 20, TAG_OF_KEY = 1, SIZE_OF_TIME = 8 };

#define JKS_START "\xFE\xED\xFE\xED\0\0\0\2"
#define PEM_START "-----BEGIN CERTIFICATE-----"

typedef struct {
  const guint8 *at, *end;
  gboolean is_short;
} Cursor;

static const guint8 *
take (Cursor *cursor, gsize size)
{
  cursor->is_short |= size > (gsize) (cursor->end - cursor->at);
  return cursor->is_short ? NULL : (cursor->at += size) - size;
}

static guint32
take_number (Cursor *cursor, guint size)
{
  const guint8 *bytes = take (cursor, size);
  guint32 number = 0;

  for (guint i = 0; bytes && i < size; i++)
    number = number << 8 | bytes[i];
  return number;
}

/* Of a private key's chain, Java trusts the first. */
static void
take_entry (Cursor *cursor, GString *pem)
{
  gboolean has_key = take_number (cursor, 4) == TAG_OF_KEY;

  take (cursor, take_number (cursor, 2) + SIZE_OF_TIME);
  if (has_key)
    take (cursor, take_number (cursor, 4));
  for (guint32 i = 0, count = has_key ? take_number (cursor, 4) : 1; i < count && !cursor->is_short; i++) {
    take (cursor, take_number (cursor, 2));

    guint32 size = take_number (cursor, 4);
    const guint8 *certificate = take (cursor, size);
    if (certificate && i == 0) {
      mr_append_base64_lines (g_string_append (pem, PEM_START "\n"), certificate, size);
      g_string_append (pem, "-----END CERTIFICATE-----\n");
    }
  }
}

GString *
mr_read_authorities (const char *path, GError **error)
{
  g_autoptr (GString) file = mr_input_slurp (path, LARGEST_FILE, error);

  if (!file || strstr (file->str, PEM_START))
    return g_steal_pointer (&file);

  g_autoptr (GString) pem = g_string_new (NULL);
  Cursor cursor = { (guint8 *) file->str, (guint8 *) file->str + file->len, FALSE };
  const guint8 *start = take (&cursor, sizeof JKS_START - 1);
  if (start && memcmp (start, JKS_START, sizeof JKS_START - 1) == 0)
    for (guint32 count = take_number (&cursor, 4); count && !cursor.is_short; count--)
      take_entry (&cursor, pem);
  if (pem->len && !cursor.is_short)
    return g_steal_pointer (&pem);
  mr_fail (
      error, MR_ERROR_INVALID,
      "%s: holds no certificates as PEM or JKS. For another key store, `keytool -list -rfc -keystore FILE` "
      "prints them as PEM",
      mr_input_show (path));
  return NULL;
}
