/* Saves `text` at `path`, if the file there still has that `version`, or with none if there is no file. Gives
 * the new `version`. */
#include "designer/answers/answer.h"
#include "designer/answers/text-file.h"
#include "engine/io/file-ops.h"
#include "engine/io/input.h"

#include <signal.h>

static gboolean
load_expected (const char *path, const char *expected, GString **bytes, GError **error)
{
  if (!mr_input_is_missing (path) && !(*bytes = mr_text_file_load (path, error)))
    return FALSE;

  g_autofree char *version = *bytes ? mr_text_file_version (*bytes) : NULL;
  if (g_strcmp0 (version, expected) == 0)
    return TRUE;
  g_set_error (error, MR_REFUSAL, MR_REFUSAL_CHANGED,
               !expected ? "%s is there already"
               : version ? "%s has changed on disk"
                         : "%s has been deleted",
               path);
  return FALSE;
}

MR_ANSWER (write)
{
  const char *path = mr_question_path (question, "path", error);
  const char *text = path ? mr_question_need (question, "text", error) : NULL;
  g_autoptr (GString) old = NULL;

  /* A page that is closed right after saving must not take the saving with it. */
  signal (SIGTERM, SIG_IGN);
  if (!text || !load_expected (path, mr_question_text (question, "version", NULL), &old, error))
    return FALSE;

  g_autoptr (GString) bytes = mr_text_file_encode (path, text, old, error);
  if (!bytes
      || (!(old && g_string_equal (old, bytes))
          && !mr_write_whole_file (path, (MrText){ bytes->str, bytes->len }, error)))
    return FALSE;

  g_autofree char *version = mr_text_file_version (bytes);
  mr_say_text (answer, "version", version);
  return TRUE;
}
