#include "components/network/ftp-choice.h"

#include "components/common/masks.h"
#include "engine/io/listing.h"

enum { DEEPEST = 64 };

static const MrParam wish_params[] = {
  { .name = "mask",
    MR_TEXT (MrFtpWish, mask),
    .main = TRUE,
    .doc = "In its place: what whole names must match, with *, ? and [a-z]. A folder may stand before it." },
  { .name = "recursive",
    MR_BOOLEAN (MrFtpWish, recursive),
    .fallback = "false",
    .doc = "Whether the mask is for the files in all folders below, too." },
  { .name = "name",
    MR_TEXT (MrFtpWish, name),
    .doc = "What the file is to be called, if not as it is. If it ends in a slash, it stands before the "
           "file's own name." },
  { .name = NULL },
};

static const MrParam remote_wish_params[] = {
  { .name = "file",
    MR_TEXT (MrFtpWish, file),
    .main = TRUE,
    .doc = "One file, from `folder`. In single quotes it is an MVS data set." },
  { .kind = MR_PARAM_INCLUDE, .table = wish_params },
  { .name = NULL },
};

static const MrParam local_wish_params[] = {
  { .name = "file", MR_PATH (MrFtpWish, file), .main = TRUE, .doc = "One local file." },
  { .kind = MR_PARAM_INCLUDE, .table = wish_params },
  { .name = NULL },
};

static const MrParam common_params[] = {
  { .name = "regex",
    MR_BOOLEAN (MrFtpChoice, regex),
    .fallback = "false",
    .doc = "Whether the masks are regular expressions." },
  { .name = "if-none",
    MR_CHOICE (MrFtpChoice, needs_some, MR_CHOICES ("pass", "fail")),
    .doc =
        "Whether it is an error to find nothing. By default that is one for a `file`, and none for a mask." },
  { .name = "stay",
    MR_BOOLEAN (MrFtpChoice, stays),
    .fallback = "false",
    .doc = "Whether the connection's later steps start from this step's folder on the server." },
  { .name = NULL },
};

const MrParam mr_ftp_choice_params[] = {
  { .name = "folder",
    MR_TEXT (MrFtpChoice, folder),
    .main = TRUE,
    .doc = "The folder on the server, from that of the URL." },
  { MR_INCLUDE (MrFtpChoice, first, remote_wish_params) },
  { .name = "also",
    MR_ELEMENTS (MrFtpChoice, also, MrFtpWish, remote_wish_params),
    .doc = "A further file or mask." },
  { .kind = MR_PARAM_INCLUDE, .table = common_params },
  { .name = NULL },
};

const MrParam mr_ftp_local_choice_params[] = {
  { .name = "folder",
    MR_PATH (MrFtpChoice, folder),
    .main = TRUE,
    .doc = "The local folder that masks are for." },
  { MR_INCLUDE (MrFtpChoice, first, local_wish_params) },
  { .name = "also",
    MR_ELEMENTS (MrFtpChoice, also, MrFtpWish, local_wish_params),
    .doc = "A further file or mask." },
  { .kind = MR_PARAM_INCLUDE, .table = common_params },
  { .name = NULL },
};

gboolean
mr_ftp_choice_bind (MrStep *step, const MrFtpChoice *choice, gboolean needs_wish, MrFtpNaming naming,
                    GError **error)
{
  for (guint i = 0; i <= choice->also->len; i++) {
    const MrNode *node = i ? ((const MrFtpWish *) choice->also->pdata[i - 1])->node : NULL;
    const char *file = node ? mr_node_get (node, "file") : mr_step_written (step, "file");
    const char *mask = node ? mr_node_get (node, "mask") : mr_step_written (step, "mask");
    const char *name = node ? mr_node_get (node, "name") : mr_step_written (step, "name");

    if (file ? mask != NULL : !mask && (node || (needs_wish && !choice->also->len)))
      return mr_fail (error, MR_ERROR_INVALID, "give either `file` or `mask`");
    if (naming == MR_FTP_KEEPS_NAMES && name)
      return mr_fail (error, MR_ERROR_INVALID, "this step gives no file a `name`");
    if (naming == MR_FTP_NEEDS_NAMES && (file || (mask && *mask)) && !name)
      return mr_fail (error, MR_ERROR_INVALID, "give the new `name`");
    if (mask && !strstr (mask, "${")
        && !mr_mask_check ((MrMaskStyle){ .regex = choice->regex }, mr_remote_name (mask), error))
      return FALSE;
  }
  return mr_ftp_bind (step, error);
}

/* Choosing */

typedef struct {
  MrStep *step;
  const MrFtpChoice *choice;
  MrRemote *remote; /* NULL for local files */
  MrFtpKinds kinds;
  const MrFtpWish *wish;
  GArray *files;
  GHashTable *seen;
} Chooser;

static void
file_clear (gpointer data)
{
  MrFtpFile *file = data;

  g_free (file->path);
  g_free (file->name);
  g_free (file->line);
}

static void
add (const Chooser *chooser, const char *path, const char *way, const char *line, MrRemoteStatus status)
{
  const char *given = chooser->wish->name ? chooser->wish->name : "";
  g_autofree char *name = g_strconcat (given, !*given || g_str_has_suffix (given, "/") ? way : "", NULL);
  gboolean is_unwanted = chooser->kinds == (status.kind == MR_REMOTE_FOLDER ? MR_FTP_FILES : MR_FTP_FOLDERS);

  if (status.kind && !is_unwanted && g_hash_table_add (chooser->seen, g_strconcat (path, "\n", name, NULL)))
    g_array_append_val (chooser->files,
                        ((MrFtpFile){ g_strdup (path), g_strdup (name), g_strdup (line), status }));
}

static guint8 *
match (const Chooser *chooser, const char *mask, const GArray *entries, gsize name_offset, GError **error)
{
  g_autofree const char **names = g_new (const char *, entries->len + 1);
  g_autofree guint8 *marks = g_new0 (guint8, entries->len + 1);
  gsize size = g_array_get_element_size ((GArray *) entries);

  for (guint i = 0; i < entries->len; i++)
    names[i] = G_STRUCT_MEMBER (const char *, entries->data + i * size, name_offset);
  if (!mask)
    memset (marks, TRUE, entries->len);
  return !mask
                 || mr_mask_mark ((MrMaskStyle){ .regex = chooser->choice->regex }, mask,
                                  mr_step_env (chooser->step), names, entries->len, TRUE, marks, error)
             ? g_steal_pointer (&marks)
             : NULL;
}

/* `way` leads to the folder from the one that the mask is for. No link is followed into a folder. */
static gboolean
add_remote (const Chooser *chooser, const char *folder, const char *way, const char *mask, guint depth,
            GError **error)
{
  if (depth > DEEPEST)
    return mr_fail (error, MR_ERROR_IO, "folders are nested past the limit of %d", DEEPEST)
           || mr_remote_blame (chooser->remote, folder, error);

  g_autoptr (GArray) entries = mr_remote_list (chooser->remote, folder, error);
  g_autofree guint8 *marks =
      entries ? match (chooser, mask, entries, offsetof (MrRemoteEntry, name), error) : NULL;
  for (guint i = 0; marks && i < entries->len; i++) {
    const MrRemoteEntry *entry = &g_array_index (entries, MrRemoteEntry, i);
    g_autofree char *path = g_build_path ("/", folder, entry->name, NULL),
                    *name = g_build_path ("/", way, entry->name, NULL);

    if (marks[i] && !(entry->status.kind == MR_REMOTE_LINK && chooser->wish->recursive))
      add (chooser, path, name, entry->line, entry->status);
    if (chooser->wish->recursive && entry->status.kind == MR_REMOTE_FOLDER
        && !add_remote (chooser, path, name, mask, depth + 1, error))
      return FALSE;
  }
  return marks != NULL;
}

static gboolean
add_local (const Chooser *chooser, const char *folder, const char *mask, GError **error)
{
  if (chooser->choice->needs_some == FALSE && !g_file_test (folder, G_FILE_TEST_IS_DIR))
    return TRUE;

  g_autoptr (GArray) entries =
      mr_list_folder (folder, chooser->wish->recursive, mr_step_cancel (chooser->step), error);
  g_autofree guint8 *marks = entries ? match (chooser, mask, entries, offsetof (MrEntry, name), error) : NULL;
  for (guint i = 0; marks && i < entries->len; i++) {
    const MrEntry *entry = &g_array_index (entries, MrEntry, i);
    const char *way = entry->path + strlen (folder);

    if (marks[i] && !entry->is_folder)
      add (chooser, entry->path, way + strspn (way, "/"), NULL,
           (MrRemoteStatus){ MR_REMOTE_FILE, (gint64) entry->size, -1 });
  }
  return marks != NULL;
}

/* Unless it may be missing, the step's own work will tell whether it is. */
static gboolean
add_named (const Chooser *chooser, const char *file, gboolean may_miss, GError **error)
{
  g_autofree char *path =
      chooser->remote ? mr_remote_path (chooser->remote, chooser->choice->folder, file) : g_strdup (file);
  const char *own = mr_remote_name (path);
  gboolean is_quoted = chooser->remote && *own == '\'' && strlen (own) > 2 && g_str_has_suffix (own, "'");
  g_autofree char *name = is_quoted ? g_strndup (own + 1, strlen (own) - 2) : g_strdup (own);
  MrRemoteStatus status = { chooser->kinds == MR_FTP_FOLDERS ? MR_REMOTE_FOLDER : MR_REMOTE_FILE, -1, -1 };
  struct stat local;

  if (!*file || !*name || g_str_equal (name, ".") || g_str_equal (name, ".."))
    return may_miss || mr_fail (error, MR_ERROR_DATA, "file: this does not end in a name");
  if (!chooser->remote && stat (path, &local) == 0)
    status.size = local.st_size;
  else if (may_miss && !chooser->remote)
    status.kind = MR_REMOTE_MISSING;
  else if (may_miss && !mr_remote_look (chooser->remote, path, &status, error))
    return FALSE;
  add (chooser, path, name, NULL, status);
  return TRUE;
}

static gboolean
add_masked (const Chooser *chooser, const char *mask, GError **error)
{
  const char *last = mask ? mr_remote_name (mask) : NULL, *folder = chooser->choice->folder;
  g_autofree char *inner = mask ? g_strndup (mask, last - mask) : NULL;

  if (!chooser->remote && !folder)
    return mr_fail (error, MR_ERROR_INVALID, "a mask needs a `folder`");
  /* One name is found without a listing, which a step in an iteration would read again and again.
   * But only a listing tells a folder of SFTP from a file. */
  if (mask && chooser->remote && !g_str_equal (mr_remote_address (chooser->remote)->scheme, "sftp")
      && chooser->kinds == MR_FTP_FILES && !chooser->choice->regex && !chooser->wish->recursive
      && !strpbrk (last, "*?["))
    return add_named (chooser, mask, TRUE, error);

  g_autofree char *path = chooser->remote ? mr_remote_path (chooser->remote, folder, inner)
                                          : g_build_filename (folder, inner, NULL);
  return chooser->remote ? add_remote (chooser, path, "", last, 0, error)
                         : add_local (chooser, path, last, error);
}

GArray *
mr_ftp_choose (MrStep *step, const MrFtpChoice *choice, MrRemote *remote, MrFtpKinds kinds, GError **error)
{
  g_autoptr (GArray) files = g_array_new (FALSE, FALSE, sizeof (MrFtpFile));
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  g_array_set_clear_func (files, file_clear);
  for (guint i = !choice->first.file && !choice->first.mask && choice->also->len; i <= choice->also->len;
       i++) {
    const MrFtpWish *wish = i ? choice->also->pdata[i - 1] : &choice->first;
    Chooser chooser = { step, choice, remote, kinds, wish, files, seen };
    guint before = files->len;

    if (wish->file ? !add_named (&chooser, wish->file, choice->needs_some == FALSE, error)
                   : !add_masked (&chooser, wish->mask, error))
      return NULL;
    if (wish->name && *wish->name && !g_str_has_suffix (wish->name, "/") && files->len > before + 1)
      return mr_fail (error, MR_ERROR_DATA, "%u files match %s, and cannot all have one name",
                      files->len - before, wish->mask),
             NULL;
  }
  if (files->len == 0 && choice->needs_some == TRUE)
    return mr_fail (error, MR_ERROR_DATA, "no file matches"), NULL;
  return g_steal_pointer (&files);
}

GArray *
mr_ftp_choose_local (MrStep *step, const MrFtpChoice *choice, GError **error)
{
  return mr_ftp_choose (step, choice, NULL, MR_FTP_FILES, error);
}

void
mr_ftp_stay (const MrFtpChoice *choice, MrRemote *remote, const char *folder)
{
  g_autofree char *path = mr_remote_path (remote, folder, NULL);

  if (choice->stays)
    mr_remote_move_to (remote, path);
}

/* Working */

gboolean
mr_ftp_may_write (MrFtpIfExists if_exists, const MrRemoteStatus *old, gint64 size, gboolean *wanted,
                  GError **error)
{
  *wanted =
      !old->kind
      || (if_exists != MR_FTP_SKIP && (if_exists != MR_FTP_SKIP_SAME_SIZE || size < 0 || size != old->size));
  return !old->kind || if_exists != MR_FTP_FAIL
         || mr_fail (error, MR_ERROR_IO, "is there already. Set if-exists to say what is to happen");
}

gboolean
mr_ftp_visit (MrStep *step, MrRemote *remote, GArray *files, MrFtpVisit visit, MrFtpWords words,
              GError **error)
{
  g_autoptr (GArray) owned = files;
  gboolean ok = files != NULL;
  guint count = 0, n_done = 0;

  while (ok && count < files->len) {
    gboolean done = TRUE;

    ok = visit (step, remote, &g_array_index (files, MrFtpFile, count), &done, error);
    count += ok;
    n_done += ok && done;
  }
  mr_step_publish_count (step, "NB_FILE", count);
  mr_step_publish_count (step, "NB_FILE_SKIPPED", count - n_done);
  mr_step_publish_text (step, "CURRENT_STATUS", !ok ? words.failed : n_done ? words.done : words.idle);
  return ok;
}

gboolean
mr_ftp_visit_chosen (MrStep *step, const MrFtpChoice *choice, MrRemote *remote, MrFtpKinds kinds,
                     MrFtpVisit visit, MrFtpWords words, GError **error)
{
  gboolean ok =
      mr_ftp_visit (step, remote, mr_ftp_choose (step, choice, remote, kinds, error), visit, words, error);

  mr_ftp_stay (choice, remote, choice->folder);
  return ok;
}
