/* Gives one row that describes a file. */
#include "components/common/values.h"
#include "components/system/operand.h"
#include "engine/io/checksum.h"
#include "engine/io/sys.h"
#include "engine/io/url.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  char *file;
  int checksum, allows_missing;
} Params;

typedef struct {
  gboolean given;
} State;

enum { PATH, FOLDER, NAME, READABLE, WRITABLE, SIZE, MODIFIED, CHECKSUM, N_COLUMNS };

static const MrNamedType columns[N_COLUMNS] = {
  [PATH] = { "path", MR_TYPE_STRING },
  [FOLDER] = { "folder", MR_TYPE_STRING },
  [NAME] = { "name", MR_TYPE_STRING },
  [READABLE] = { "readable", MR_TYPE_BOOLEAN },
  [WRITABLE] = { "writable", MR_TYPE_BOOLEAN },
  [SIZE] = { "size", MR_TYPE_LONG },
  [MODIFIED] = { "modified", MR_TYPE_TIMESTAMP },
  [CHECKSUM] = { "checksum", MR_TYPE_STRING },
};

static gboolean
properties_bind (MrStep *step, GError **error)
{
  mr_declare_columns (step, columns, N_COLUMNS);
  return TRUE;
}

static gboolean
add_checksum (MrStep *step, MrValue *value, MrArena *arena, GError **error)
{
  const Params *params = mr_step_params (step);
  g_auto (MrChecksum) digest;

  mr_checksum_start (&digest, params->checksum);
  if (!mr_read_whole_file (params->file, mr_checksum_take, &digest, mr_step_cancel (step), error))
    return FALSE;
  *value =
      (MrValue){ MR_TYPE_STRING, .text = mr_checksum_spell (mr_checksum_finish (&digest, arena), arena) };
  return TRUE;
}

static gboolean
describe (MrStep *step, MrValue *values, MrArena *arena, GError **error)
{
  const Params *params = mr_step_params (step);
  g_autofree char *whole = mr_path_absolute (params->file), *path = g_utf8_make_valid (whole, -1);
  g_autofree char *folder = g_path_get_dirname (path), *name = g_path_get_basename (path);
  struct stat status;

  for (guint i = 0; i < N_COLUMNS; i++)
    values[i] = (MrValue){ .type = columns[i].type, .null = TRUE };
  if (mr_is_web_url (params->file))
    return mr_fail (error, MR_ERROR_INVALID, "file: this must be a local path, not a URL");
  if (stat (params->file, &status) != 0)
    return (params->allows_missing && (errno == ENOENT || errno == ENOTDIR))
           || mr_sys_fail (error, params->file, "look at it");
  if (params->checksum != MR_UNSET && !add_checksum (step, &values[CHECKSUM], arena, error))
    return FALSE;
  values[PATH] = mr_text_value (mr_arena_printf (arena, "%s", path));
  values[FOLDER] = mr_text_value (mr_arena_printf (arena, "%s", folder));
  values[NAME] = mr_text_value (mr_arena_printf (arena, "%s", name));
  values[READABLE] = mr_whole_value (MR_TYPE_BOOLEAN, access (params->file, R_OK) == 0);
  values[WRITABLE] = mr_whole_value (MR_TYPE_BOOLEAN, access (params->file, W_OK) == 0);
  values[SIZE] = mr_whole_value (MR_TYPE_LONG, status.st_size);
  values[MODIFIED] = mr_whole_value (MR_TYPE_TIMESTAMP, mr_modified_time (&status));
  return TRUE;
}

static gboolean
properties_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  State *state = mr_step_state (step);
  MrArena *arena = mr_task_arena (task);

  origin->count = !state->given;
  state->given = TRUE;
  return !origin->count
         || describe (step, *mr_task_slot (task) = mr_arena_array (arena, MrValue, N_COLUMNS), arena, error);
}

static void
properties_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  mr_give_values (task, batch, columns, N_COLUMNS, *mr_task_slot (task));
}

static const MrParam params_table[] = {
  { .name = "file", MR_PATH (Params, file), .required = TRUE, .doc = "The file or folder." },
  /* In the order of GChecksumType. */
  { .name = "checksum",
    MR_CHOICE (Params, checksum, MR_CHOICES ("md5", "sha1", "sha256")),
    .doc = "The checksum to work out, if any." },
  { .name = "if-missing",
    MR_CHOICE (Params, allows_missing, MR_CHOICES ("fail", "null")),
    .fallback = "fail",
    .doc = "Whether a file that is not there fails the job, or gives a row of nulls." },
  { .name = NULL },
};

const MrComponent mr_file_properties = {
  .name = "file-properties",
  .summary = "Give a row with a file's size, time and checksum.",
  .family = "system",
  .outputs = MR_PORTS (
      { .name = "out",
        .doc = "Its absolute path, folder, name, readable, writable, size, modified and checksum." }),
  .params_size = sizeof (Params),
  .params = params_table,
  .state_size = sizeof (State),
  .bind = properties_bind,
  .frame = properties_frame,
  .push = properties_push,
};
