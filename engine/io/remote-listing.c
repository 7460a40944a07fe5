#include "engine/io/remote-listing.h"

#include "engine/data/error.h"

enum { UNIX_SIZE_FIELD = 4, DOS_SIZE_FIELD = 2 };

static void
entry_clear (gpointer data)
{
  g_free (((MrRemoteEntry *) data)->name);
  g_free (((MrRemoteEntry *) data)->line);
}

static int
compare_names (const void *a, const void *b)
{
  return strcmp (((const MrRemoteEntry *) a)->name, ((const MrRemoteEntry *) b)->name);
}

static MrRemoteEntry *
find (GArray *entries, const char *name)
{
  return bsearch (&(MrRemoteEntry){ .name = (char *) name }, entries->data, entries->len,
                  sizeof (MrRemoteEntry), compare_names);
}

static const char *
field_at (const char *line, guint number)
{
  for (; number; number--) {
    line += strcspn (line, " ");
    line += strspn (line, " ");
  }
  return line;
}

static gint64
number_at (const char *field)
{
  return g_ascii_isdigit (*field) && field[strspn (field, "0123456789")] == ' '
             ? g_ascii_strtoll (field, NULL, 10)
             : -1;
}

static MrRemoteStatus
read_status (const char *line)
{
  gboolean is_unix = strspn (line, "-dlrwxsStT") >= strlen ("-rw-r--r--");
  gboolean is_dos = g_ascii_isdigit (line[0]) && g_ascii_isdigit (line[1]) && line[2] == '-';
  const char *size = field_at (line, is_unix ? UNIX_SIZE_FIELD : DOS_SIZE_FIELD);

  if (is_unix ? *line == 'd' : is_dos && g_str_has_prefix (size, "<DIR>"))
    return (MrRemoteStatus){ MR_REMOTE_FOLDER, -1, -1 };
  if (is_unix && *line == 'l')
    return (MrRemoteStatus){ MR_REMOTE_LINK, -1, -1 };
  return (MrRemoteStatus){ MR_REMOTE_FILE, is_unix || is_dos ? number_at (size) : -1, -1 };
}

/* The longest end of the line that is a name counts. */
static void
take_line (GArray *entries, const char *line)
{
  const char *arrow = *line == 'l' ? strstr (line, " -> ") : NULL;
  g_autofree char *own = arrow ? g_strndup (line, arrow - line) : g_strdup (line);

  for (const char *space = own; (space = strchr (space, ' '));) {
    MrRemoteEntry *entry = find (entries, ++space);

    if (entry && !entry->line) {
      entry->line = g_strdup (line);
      entry->status = read_status (line);
      return;
    }
  }
}

static char *
next_line (char **rest)
{
  char *line = strsep (rest, "\n");

  if (line && g_str_has_suffix (line, "\r"))
    line[strlen (line) - 1] = '\0';
  return line;
}

GArray *
mr_remote_entries (char *names, char *lines, GError **error)
{
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (MrRemoteEntry));

  g_array_set_clear_func (entries, entry_clear);
  for (char *name; (name = next_line (&names));) {
    name += g_str_has_prefix (name, "./") ? strlen ("./") : 0;
    if (g_str_has_suffix (name, "/"))
      name[strlen (name) - 1] = '\0';
    if (strchr (name, '/')) {
      g_autofree char *shown = mr_show_reply (name);

      return mr_fail (error, MR_ERROR_IO, "the server lists \"%s\", which is no name in this folder", shown),
             NULL;
    }
    if (*name && !g_str_equal (name, ".") && !g_str_equal (name, ".."))
      g_array_append_val (entries, ((MrRemoteEntry){ g_strdup (name), NULL, { MR_REMOTE_FILE, -1, -1 } }));
  }
  g_array_sort (entries, compare_names);
  for (char *line; entries->len && (line = next_line (&lines));)
    take_line (entries, line);
  return g_steal_pointer (&entries);
}
