/* A line with the `version` of the file at `path` whenever that is no longer the last one; null if it is
 * gone. */
#include "designer/answers/answer.h"
#include "designer/answers/text-file.h"
#include "engine/io/file-ops.h"

/* Looking works on file servers too, which send no events. */
enum { MICROSECONDS_BETWEEN_LOOKS = 200000 };

static gboolean
looks_same (const struct stat *a, const struct stat *b)
{
  return a->st_ino == b->st_ino && a->st_size == b->st_size && mr_modified_time (a) == mr_modified_time (b)
         && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

MR_ANSWER (watch)
{
  const char *path = mr_question_path (question, "path", error);
  g_autofree char *known = g_strdup (mr_question_text (question, "version", NULL));

  for (struct stat last = { .st_size = -1 }, now; path && mr_path_is_served (path, error); last = now) {
    if (stat (path, &now) != 0)
      now = (struct stat){ 0 };
    if (looks_same (&now, &last)) {
      g_usleep (MICROSECONDS_BETWEEN_LOOKS);
      continue;
    }

    g_autoptr (GString) bytes = mr_text_file_load (path, NULL);
    g_autofree char *version = bytes ? mr_text_file_version (bytes) : NULL;
    if (g_strcmp0 (version, known) == 0)
      continue;
    g_free (known);
    known = g_steal_pointer (&version);
    mr_say_text (answer, "version", known);
    if (!mr_say_line (answer))
      return TRUE;
  }
  return FALSE;
}
