/* The Talend job at `path` as the `text` of a Millrace job, with Studio's positions, and the file's
 * `version`. */
#include "designer/answers/answer.h"
#include "designer/answers/text-file.h"
#include "jobs/talend/talend.h"
#include "jobs/xml/xml.h"

MR_ANSWER (import)
{
  const char *path = mr_question_path (question, "path", error);
  g_autoptr (GString) bytes = path ? mr_text_file_load (path, error) : NULL;
  g_autoptr (MrNode) root = bytes ? mr_xml_read (path, error) : NULL;

  if (!root)
    return FALSE;
  if (!mr_talend_is_job (root))
    return mr_fail (error, MR_ERROR_INVALID, "%s is not a Talend job", path);

  g_autoptr (MrNode) job = mr_talend_import (root);
  mr_talend_add_layout (job, root);

  g_autofree char *text = mr_job_write (job), *version = mr_text_file_version (bytes);
  mr_say_text (answer, "text", text);
  mr_say_text (answer, "version", version);
  return TRUE;
}
