#include "engine/io/known-hosts.h"

#include "engine/io/input.h"
#include "engine/io/sys.h"

#include <string.h>
#include <sys/mman.h>

enum { LARGEST_FILE = 64 << 20, USUAL_PORT = 22, HASH_SIZE = 20 };

/* |1|SALT|HASH, both in Base64. */
static gboolean
matches_hash (const char *hashed, const char *name)
{
  g_auto (GStrv) parts = g_strsplit (hashed + strlen ("|1|"), "|", 2);
  guint8 digest[HASH_SIZE];
  gsize size = 0;

  if (g_strv_length (parts) != 2)
    return FALSE;

  g_autofree guchar *salt = g_base64_decode (parts[0], &size);
  g_autoptr (GHmac) hmac = g_hmac_new (G_CHECKSUM_SHA1, salt, size);
  size = sizeof digest;
  g_hmac_update (hmac, (const guchar *) name, -1);
  g_hmac_get_digest (hmac, digest, &size);

  g_autofree char *text = g_base64_encode (digest, size);
  return g_str_equal (text, parts[1]);
}

static gboolean
matches (const char *hosts, const char *name)
{
  if (g_str_has_prefix (hosts, "|1|"))
    return matches_hash (hosts, name);

  g_autofree char *lower = g_ascii_strdown (hosts, -1);
  g_auto (GStrv) patterns = g_strsplit (lower, ",", -1);
  gboolean found = FALSE;
  for (char **pattern = patterns; *pattern; pattern++)
    if (g_pattern_match_simple (*pattern + (**pattern == '!'), name) && !(found = **pattern != '!'))
      return FALSE;
  return found;
}

/* Adds `TYPE KEY` to one of the lists, if the line is for that name. */
static void
take_line (char *line, const char *name, GPtrArray *keys, GPtrArray *revoked)
{
  static const char spaces[] = " \t\r";
  char *rest = NULL, *first = strtok_r (line, spaces, &rest);
  gboolean is_revoked = g_strcmp0 (first, "@revoked") == 0;
  const char *hosts = is_revoked ? strtok_r (NULL, spaces, &rest) : first;
  const char *type = strtok_r (NULL, spaces, &rest), *key = strtok_r (NULL, spaces, &rest);

  if (key && !strchr ("#@", *hosts) && matches (hosts, name))
    g_ptr_array_add (is_revoked ? revoked : keys, g_strconcat (type, " ", key, NULL));
}

/* The first is the type that is asked for, and the one that it does best comes first. */
static void
append_keys (GString *lines, const char *name, const GPtrArray *keys, GPtrArray *revoked)
{
  static const char *const types[] = { "ssh-ed25519 ", "ecdsa-", "ssh-rsa ", "ssh-dss " };

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    for (guint k = 0; k < keys->len; k++)
      if (g_str_has_prefix ((char *) keys->pdata[k], types[i])
          && !g_ptr_array_find_with_equal_func (revoked, keys->pdata[k], g_str_equal, NULL))
        g_string_append_printf (lines, "%s %s\n", name, (char *) keys->pdata[k]);
}

int
mr_known_keys_open (const char *path, const MrAddress *server, GError **error)
{
  g_autofree char *usual = g_build_filename (g_get_home_dir (), ".ssh", "known_hosts", NULL);
  g_autoptr (GString) text = !path && mr_input_is_missing (usual)
                                 ? g_string_new (NULL)
                                 : mr_input_slurp (path ? path : usual, LARGEST_FILE, error);

  if (!text)
    return -1;

  g_autofree char *name = server->port && server->port != USUAL_PORT
                              ? g_strdup_printf ("[%s]:%d", server->host, server->port)
                              : g_strdup (server->host);
  g_autofree char *lower = g_ascii_strdown (name, -1);
  g_autoptr (GPtrArray) keys = g_ptr_array_new_with_free_func (g_free),
                        revoked = g_ptr_array_new_with_free_func (g_free);
  for (char *rest = text->str, *line; (line = strsep (&rest, "\n"));)
    take_line (line, lower, keys, revoked);
  append_keys (g_string_truncate (text, 0), name, keys, revoked);

  int fd = memfd_create ("known-hosts", MFD_CLOEXEC);
  if (fd >= 0 && mr_sys_write_all_at (fd, text->str, text->len, 0))
    return fd;
  mr_sys_fail (error, "the known hosts", "hold them");
  if (fd >= 0)
    mr_sys_close (fd);
  return -1;
}
