#include "components/system/unpack.h"

enum { PIECE_SIZE = 256 << 10, MOST_MEMBERS = 1000000 };

typedef struct {
  const MrArchiveDriver *driver;
  const MrUnpackOptions *options;
  void *archive;
  const char *root, *stem;
  MrFileSet *files;
  GPtrArray *paths, *folders;
  GArray *times;     /* of gint64, for each of `paths` */
  GHashTable *taken; /* the same paths */
  guint64 unpacked;
  char *piece;
} Unpacking;

/* The archive's name without .zip or .tar.gz. */
static char *
stem_of (const char *file)
{
  char *name = g_path_get_basename (file), *period = strrchr (name, '.');

  /* What is left must not be . or .. */
  if (!period || period - name <= (gssize) strspn (name, "."))
    return name;
  *period = '\0';
  if (period - name > 4 + (gssize) strspn (name, ".") && g_ascii_strcasecmp (period - 4, ".tar") == 0)
    period[-4] = '\0';
  return name;
}

static char *
refuse (const Unpacking *u, const char *name, const char *why, GError **error)
{
  mr_fail (error, MR_ERROR_DATA, "%s: its entry \"%s\" %s, so nothing is unpacked", u->options->file, name,
           why);
  return NULL;
}

/* Archives from Windows may have its separators and drives. */
static char *
place_of (const Unpacking *u, const char *name, GError **error)
{
  g_auto (GStrv) parts = g_strsplit_set (name, "/\\", -1);
  g_autofree char *path = g_strdup (u->root);

  if (*name == '/' || *name == '\\'
      || (g_ascii_isalpha (*name) && name[1] == ':' && name[2] && strchr ("/\\", name[2]))
      || g_strv_contains ((const char *const *) parts, ".."))
    return refuse (u, name, "would lie outside the folder", error);
  for (char **part = parts; *part; part++) {
    if (!**part || g_str_equal (*part, ".") || (u->options->flattens && part[1]))
      continue;

    g_autofree char *outer = g_steal_pointer (&path);
    path = g_build_filename (outer, *part, NULL);
    if (g_file_test (path, G_FILE_TEST_IS_SYMLINK))
      return refuse (u, name, "would be written through a link", error);
  }
  return g_steal_pointer (&path);
}

static gboolean
check_size (const Unpacking *u, guint64 more, GError **error)
{
  return more <= (guint64) u->options->most_unpacked - u->unpacked
         || mr_fail (error, MR_ERROR_DATA,
                     "%s: unpacks to more than the limit of %" G_GINT64_FORMAT
                     " bytes. If that is as it should be, raise max-unpacked-size",
                     u->options->file, u->options->most_unpacked);
}

static gboolean
unpack_file (Unpacking *u, const MrArchiveMember *member, const char *path, GError **error)
{
  guint file = mr_file_set_count (u->files);
  gboolean wanted;
  gssize got;

  if (!mr_operand_may_write (path, u->options->if_exists, &wanted, error))
    return FALSE;
  if (!wanted)
    return TRUE;
  if (g_hash_table_contains (u->taken, path))
    return mr_fail (error, MR_ERROR_DATA, "%s: two of its entries would be %s, so nothing is unpacked",
                    u->options->file, path);
  if (!check_size (u, member->size, error) || !mr_file_set_add (u->files, path, error))
    return FALSE;
  g_ptr_array_add (u->paths, g_strdup (path));
  g_hash_table_add (u->taken, u->paths->pdata[u->paths->len - 1]);
  g_array_append_val (u->times, member->modified);
  while ((got = u->driver->read (u->archive, u->piece, PIECE_SIZE, error)) > 0) {
    if (!check_size (u, got, error) || !mr_file_set_write (u->files, file, (MrText){ u->piece, got }, error))
      return FALSE;
    u->unpacked += got;
  }
  return got == 0;
}

static gboolean
unpack_member (Unpacking *u, const MrArchiveMember *member, GError **error)
{
  const char *bytes = member->name ? member->name : u->stem;
  g_autofree char *name = g_utf8_validate (bytes, -1, NULL)
                              ? g_strdup (bytes)
                              : g_convert (bytes, -1, "UTF-8", u->options->encoding, NULL, NULL, NULL);

  if (!name)
    return mr_fail (error, MR_ERROR_DATA, "%s: has a name that is neither UTF-8 nor %s. Set `encoding`",
                    u->options->file, u->options->encoding);
  if (member->kind == MR_MEMBER_OTHER)
    return refuse (u, name, "is a link or a device, which links=\"skip\" would leave out", error) != NULL;
  if (member->kind == MR_MEMBER_FOLDER && u->options->flattens)
    return TRUE;

  g_autofree char *path = place_of (u, name, error);
  if (!path || member->kind == MR_MEMBER_FILE)
    return path && unpack_file (u, member, path, error);
  g_ptr_array_add (u->folders, g_steal_pointer (&path));
  return TRUE;
}

static gboolean
read_members (Unpacking *u, guint *n_links, GError **error)
{
  MrArchiveMember member;

  for (guint count = 0; u->driver->next (u->archive, &member, error); count++) {
    if (member.kind == MR_MEMBER_END)
      return TRUE;
    if (count == MOST_MEMBERS)
      return mr_fail (error, MR_ERROR_DATA, "%s: has more than the limit of a million entries",
                      u->options->file);
    if (member.kind == MR_MEMBER_OTHER && u->options->skips_links)
      ++*n_links;
    else if (!unpack_member (u, &member, error))
      break;
  }
  return FALSE;
}

static gboolean
publish (const Unpacking *u, GError **error)
{
  gboolean ok = mr_file_set_prepare (u->files, error) && mr_file_set_commit (u->files, error);

  for (guint i = 0; ok && i < u->folders->len; i++)
    ok = mr_make_folder (u->folders->pdata[i], error);
  for (guint i = 0; ok && i < u->paths->len; i++) {
    gint64 seconds = g_array_index (u->times, gint64, i);

    if (seconds > 0 && seconds < G_MAXINT64 / G_USEC_PER_SEC)
      ok = mr_set_file_time (u->paths->pdata[i], seconds * G_USEC_PER_SEC, error);
  }
  return ok;
}

gboolean
mr_unpack_archive (const MrArchiveDriver *driver, const MrUnpackOptions *options, const MrCancel *cancel,
                   GPtrArray *paths, guint *n_links, GError **error)
{
  g_autoptr (MrSeekable) file = mr_seekable_open (NULL, options->file, cancel, error);
  g_autofree char *stem = stem_of (options->file), *to = mr_path_absolute (options->to),
                  *piece = g_malloc (PIECE_SIZE);
  g_autofree char *root = g_build_filename (to, options->has_own_folder ? stem : NULL, NULL);
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autoptr (GHashTable) taken = g_hash_table_new (g_str_hash, g_str_equal);
  Unpacking u = { driver,         options,        .root = root,
                  .stem = stem,   .paths = paths, .folders = folders,
                  .times = times, .taken = taken, .piece = piece };

  if (options->has_own_folder && g_file_test (root, G_FILE_TEST_IS_SYMLINK))
    return mr_fail (error, MR_ERROR_IO, "%s: is a link, so nothing is unpacked there", root);
  if (!file
      || !(u.archive = driver->open ((MrArchiveSource){ file, mr_seekable_size (file), mr_seekable_read },
                                     mr_seekable_name (file), MR_ERROR, error)))
    return FALSE;

  gboolean ok = (u.files = mr_file_set_open (root, stem, cancel, error)) && read_members (&u, n_links, error)
                && publish (&u, error);
  g_clear_pointer (&u.files, mr_file_set_close);
  driver->close (u.archive);
  return ok;
}
