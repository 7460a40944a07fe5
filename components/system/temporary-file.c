/* Makes an empty file under a name that nothing else has. */
#include "components/system/operand.h"
#include "engine/io/sys.h"
#include "engine/io/unique.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_TRIES = 1000 };

typedef struct {
  char *folder, *name;
  gboolean keeps;

  GPtrArray *made; /* paths, which go when the job ends */
} Params;

static void
remove_made (gpointer path)
{
  mr_sys_unlink (path);
  g_free (path);
}

static gboolean
temporary_bind (MrStep *step, GError **error)
{
  Params *params = mr_step_params (step);

  params->made =
      mr_step_own (step, g_ptr_array_new_with_free_func (remove_made), (GDestroyNotify) g_ptr_array_unref);
  return TRUE;
}

static char *
draw_name (const char *template)
{
  static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  char *name = g_strdup (template);

  for (char *at = name; (at = strstr (at, "XXXX"));)
    for (const char *end = at + strspn (at, "X"); at < end; at++)
      *at = letters[mr_unique_bits () % (sizeof letters - 1)];
  return name;
}

/* In a folder that all may write to, anything else may be a trap. */
static gboolean
is_our_file (const char *path)
{
  struct stat status;

  return lstat (path, &status) == 0 && S_ISREG (status.st_mode) && status.st_uid == geteuid ();
}

static gboolean
temporary_act (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  gboolean is_random = strstr (params->name, "XXXX") != NULL;

  for (guint tries = 1;; tries++) {
    g_autofree char *name = draw_name (params->name);
    g_autofree char *path = g_build_filename (params->folder ? params->folder : g_get_tmp_dir (), name, NULL);
    gboolean made = mr_create_file (path, 0600);

    if (!made && errno == EEXIST && is_random && tries < MOST_TRIES)
      continue;
    if (!made && (errno != EEXIST || is_random || !is_our_file (path)))
      return mr_sys_fail (error, path, "create it");
    mr_operand_publish (step, path, "FILEPATH", NULL, NULL);
    if (made && !params->keeps)
      g_ptr_array_add (params->made, mr_path_absolute (path));
    return TRUE;
  }
}

static const MrParam params_table[] = {
  { .name = "folder",
    MR_PATH (Params, folder),
    .holds = MR_HOLDS_FOLDER,
    .doc = "Where to make it, by default in TMPDIR." },
  { .name = "name",
    MR_TEXT (Params, name),
    .fallback = "millrace-XXXXXXXX.tmp",
    .doc = "A run of four X or more becomes random. Without one, a file of the user's that is there is taken "
           "as it is." },
  { .name = "keep",
    MR_BOOLEAN (Params, keeps),
    .fallback = "false",
    .doc = "Whether it stays when the job ends." },
  { .name = NULL },
};

const MrComponent mr_temporary_file = {
  .name = "temporary-file",
  .summary = "Make an empty file, and put its path in globalMap as ID_FILEPATH.",
  .publishes = MR_CHOICES ("String FILEPATH"),
  .family = "system",
  .outside_effects = TRUE,
  MR_ACTION (temporary_act),
  .params_size = sizeof (Params),
  .params = params_table,
  .bind = temporary_bind,
};
