/* The `text` of the file at `path`, and its `version`. */
#include "designer/answers/answer.h"
#include "designer/answers/text-file.h"

MR_ANSWER (read)
{
  const char *path = mr_question_path (question, "path", error);
  g_autoptr (GString) bytes = path ? mr_text_file_load (path, error) : NULL;
  g_autofree char *text = bytes ? mr_text_file_decode (path, bytes, error) : NULL;

  if (!text)
    return FALSE;

  g_autofree char *version = mr_text_file_version (bytes);
  mr_say_text (answer, "text", text);
  mr_say_text (answer, "version", version);
  return TRUE;
}
