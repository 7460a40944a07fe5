/* The `folder`'s name, and its `files`, the nearest first. `more` says that there were too many to list. */
#include "designer/answers/answer.h"
#include "engine/io/input.h"
#include "engine/io/listing.h"

enum { MOST_FILES = 10000, MOST_FOLDERS = 2000, HEAD_SIZE = 4096 };

static gboolean
has_root (const char *path, const char *name)
{
  g_autoptr (MrInput) input = g_file_test (path, G_FILE_TEST_IS_REGULAR)
                                  ? mr_input_open (path, MR_COMPRESSION_NONE, NULL, NULL)
                                  : NULL;
  char head[HEAD_SIZE + 1] = "";
  gssize size = input ? mr_input_read (input, head, HEAD_SIZE, NULL) : 0;
  gsize kept = 0;

  /* Without its zeros, markup in UTF-16 is ASCII. */
  for (gssize i = 0; i < size; i++)
    if (head[i])
      head[kept++] = head[i];
  head[kept] = '\0';

  g_autofree char *pattern =
      g_strdup_printf ("^(?:[^<]|<\\?.*?\\?>|<!--.*?-->)*+<(?:\\w+:)?(?:%s)[\\s/>]", name);
  return g_regex_match_simple (pattern, head, G_REGEX_RAW | G_REGEX_DOTALL, 0);
}

static const char *
kind_of (const MrEntry *entry)
{
  const char *period = strrchr (entry->name, '.');
  g_autofree char *extension = g_ascii_strdown (period ? period + 1 : "", -1);

  if (g_strv_contains (MR_CHOICES ("cpy", "cob", "cbl", "copy", "copybook"), extension))
    return "copybook";
  if (strcmp (extension, "item") == 0 && has_root (entry->path, "ProcessType|XMI"))
    return "talend";
  return strcmp (extension, "xml") == 0 && has_root (entry->path, "job") ? "job" : "data";
}

static gboolean
is_listed (const MrEntry *entry)
{
  return *entry->name != '.' && g_utf8_validate (entry->name, -1, NULL)
         && strcmp (entry->name, "node_modules") != 0
         && (!g_file_test (entry->path, G_FILE_TEST_IS_SYMLINK)
             || (!entry->is_folder && mr_path_is_served (entry->path, NULL)));
}

MR_ANSWER (files)
{
  g_autofree char *home = g_get_current_dir (), *name = g_path_get_basename (home);
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);
  guint count = 0, done = 0;

  g_ptr_array_add (folders, g_strdup ("."));
  mr_say_text (answer, "folder", name);
  mr_say_list (answer, "files");
  for (; done < MIN (folders->len, MOST_FOLDERS) && count <= MOST_FILES; done++) {
    /* One that may not be read is no reason to show none. */
    g_autoptr (GArray) entries = mr_list_folder (folders->pdata[done], FALSE, NULL, NULL);

    for (guint i = 0; entries && i < entries->len; i++) {
      const MrEntry *entry = &g_array_index (entries, MrEntry, i);

      if (!is_listed (entry))
        continue;
      if (entry->is_folder) {
        g_ptr_array_add (folders, g_strdup (entry->path));
      } else if (++count <= MOST_FILES) {
        mr_say_object (answer, NULL);
        mr_say_text (answer, "path", entry->path + strlen ("./"));
        mr_say_text (answer, "kind", kind_of (entry));
        mr_say_number (answer, "size", (gint64) entry->size);
        mr_say_end (answer);
      }
    }
  }
  mr_say_end (answer);
  mr_say_flag (answer, "more", count > MOST_FILES || done < folders->len);
  return TRUE;
}
