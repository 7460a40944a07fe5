/* Says whether a file is there, for a trigger's condition. */
#include "components/system/operand.h"

typedef struct {
  char *file;
} Params;

static gboolean
exists_act (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);

  mr_step_publish_flag (step, "EXISTS", g_file_test (params->file, G_FILE_TEST_EXISTS));
  mr_operand_publish (step, params->file, "FILENAME", NULL, NULL);
  return TRUE;
}

static const MrParam params_table[] = {
  { .name = "file", MR_PATH (Params, file), .required = TRUE, .doc = "The file or folder." },
  { .name = NULL },
};

const MrComponent mr_file_exists = {
  .name = "file-exists",
  .summary = "Put in globalMap whether a file or folder exists, as ID_EXISTS.",
  .publishes = MR_CHOICES ("Boolean EXISTS", "String FILENAME"),
  .family = "system",
  MR_ACTION (exists_act),
  .params_size = sizeof (Params),
  .params = params_table,
};
