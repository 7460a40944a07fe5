/* Packs a file, or what is in a folder. */
#include "components/system/operand.h"
#include "engine/io/archive.h"
#include "engine/io/listing.h"
#include "engine/io/sys.h"

#include <fnmatch.h>
#include <sys/stat.h>

typedef struct {
  const MrNode *node;
  char *mask;
} Include;

typedef struct {
  char *file, *to;
  int format, if_exists;
  gint64 level;
  gboolean recursive;
  GPtrArray *includes; /* of Include */

  const MrArchiveDriver *driver;
} Params;

typedef struct {
  const Params *params;
  const MrCancel *cancel;
  void *archive;
  guint64 taken; /* of the current file */
} Packing;

static gboolean
archive_bind (MrStep *step, GError **error)
{
  Params *params = mr_step_params (step);

  return (params->driver = mr_archive_driver (error)) != NULL;
}

static MrArchiveFormat
format_of (const Params *params)
{
  g_autofree char *name = g_ascii_strdown (params->to, -1);

  if (params->format != MR_UNSET)
    return params->format;
  if (g_str_has_suffix (name, ".tar.gz") || g_str_has_suffix (name, ".tgz"))
    return MR_ARCHIVE_TAR_GZIP;
  return g_str_has_suffix (name, ".tar")  ? MR_ARCHIVE_TAR
         : g_str_has_suffix (name, ".gz") ? MR_ARCHIVE_GZIP
                                          : MR_ARCHIVE_ZIP;
}

static gboolean
take (void *data, MrText bytes, GError **error)
{
  Packing *packing = data;

  packing->taken += bytes.size;
  return packing->params->driver->write (packing->archive, bytes, error);
}

static gboolean
pack (Packing *packing, const char *path, const char *name, GError **error)
{
  struct stat status;

  if (stat (path, &status) != 0)
    return mr_sys_fail (error, path, "open");
  if (!S_ISDIR (status.st_mode) && !S_ISREG (status.st_mode))
    return mr_fail (error, MR_ERROR_IO, "%s: is no plain file", path);

  gboolean is_folder = S_ISDIR (status.st_mode);
  MrArchiveMember member = { is_folder ? MR_MEMBER_FOLDER : MR_MEMBER_FILE, name,
                             is_folder ? 0 : status.st_size, status.st_mtime, status.st_mode & 0777 };
  packing->taken = 0;
  return packing->params->driver->add (packing->archive, &member, error)
         && (is_folder || mr_read_whole_file (path, take, packing, packing->cancel, error))
         && (packing->taken == member.size
             || mr_fail (error, MR_ERROR_IO, "%s: changed while it was being packed", path));
}

static gboolean
is_included (const Params *params, const MrEntry *entry)
{
  if (entry->is_folder)
    return params->recursive && params->includes->len == 0;
  if (mr_path_is_same_file (entry->path, params->to))
    return FALSE;
  for (guint i = 0; i < params->includes->len; i++)
    if (fnmatch (((const Include *) params->includes->pdata[i])->mask, entry->name, 0) == 0)
      return TRUE;
  return params->includes->len == 0;
}

/* Without `entries`, it is one file. */
static gboolean
pack_all (Packing *packing, const char *folder, const GArray *entries, GError **error)
{
  const Params *params = packing->params;
  g_autofree char *name = g_path_get_basename (params->file);
  gboolean ok = entries || pack (packing, params->file, name, error);

  for (guint i = 0; ok && entries && i < entries->len; i++) {
    const MrEntry *entry = &g_array_index (entries, MrEntry, i);

    ok = !is_included (params, entry) || pack (packing, entry->path, entry->path + strlen (folder), error);
  }
  return ok && params->driver->finish (packing->archive, error);
}

static gboolean
write_archive (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  Packing packing = { .params = params, .cancel = mr_step_cancel (step) };
  g_autofree char *folder = g_build_filename (params->file, "/", NULL);
  gboolean is_folder = g_file_test (folder, G_FILE_TEST_IS_DIR);

  if (is_folder && format_of (params) == MR_ARCHIVE_GZIP)
    return mr_fail (error, MR_ERROR_INVALID, "%s: is a folder, and gzip holds one file. Write a .tar.gz",
                    params->file);
  if (mr_path_is_same_file (params->file, params->to))
    return mr_fail (error, MR_ERROR_INVALID, "%s: cannot be packed into itself", params->file);

  g_autoptr (GArray) entries =
      is_folder ? mr_list_folder (folder, params->recursive, packing.cancel, error) : NULL;
  g_autoptr (MrOutput) output =
      entries || !is_folder ? mr_output_open (params->to, packing.cancel, error) : NULL;
  if (!output
      || !(packing.archive = params->driver->create (format_of (params), (int) params->level, mr_output_take,
                                                     output, params->to, MR_ERROR, error)))
    return FALSE;

  gboolean ok = pack_all (&packing, folder, entries, error);
  params->driver->close (packing.archive);
  return ok && mr_output_prepare (output, error) && mr_output_commit (output, error);
}

static gboolean
archive_act (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  gboolean wanted;

  mr_operand_publish (step, params->to, "ARCHIVE_FILEPATH", "ARCHIVE_FILENAME", NULL);
  return mr_operand_check (params->file, MR_OPERAND_ANY, error)
         && mr_operand_may_write (params->to, params->if_exists, &wanted, error)
         && (!wanted || write_archive (step, error));
}

static const MrParam include_params[] = {
  { .name = "mask",
    MR_TEXT (Include, mask),
    .required = TRUE,
    .doc = "What a file's name must match, with *, ? and [a-z]." },
  { .name = NULL },
};

static const MrParam params_table[] = {
  { .name = "file",
    MR_PATH (Params, file),
    .required = TRUE,
    .doc = "The file, or the folder whose contents are packed." },
  { .name = "to", MR_PATH (Params, to), .required = TRUE, .doc = "The archive." },
  { .name = "format",
    MR_CHOICE (Params, format, MR_CHOICES ("zip", "tar", "tar.gz", "gzip")),
    .doc = "By default what the archive's name says, and else zip." },
  { .name = "level",
    MR_INTEGER (Params, level, 0, 9),
    .fallback = "6",
    .doc = "From the fastest to the smallest." },
  { .name = "recursive",
    MR_BOOLEAN (Params, recursive),
    .fallback = "true",
    .doc = "Whether the folders in it are packed too." },
  { .name = "if-exists",
    MR_CHOICE (Params, if_exists, mr_if_exists_choices),
    .fallback = "replace",
    .doc = "What happens if the archive is there." },
  { .name = "include",
    MR_ELEMENTS (Params, includes, Include, include_params),
    .doc = "Files to pack. With none, all are." },
  { .name = NULL },
};

const MrComponent mr_file_archive = {
  .name = "file-archive",
  .summary = "Pack a file or a folder as ZIP, tar or gzip.",
  .publishes = MR_CHOICES ("String ARCHIVE_FILEPATH", "String ARCHIVE_FILENAME"),
  .family = "system",
  .outside_effects = TRUE,
  MR_ACTION (archive_act),
  .params_size = sizeof (Params),
  .params = params_table,
  .bind = archive_bind,
};
