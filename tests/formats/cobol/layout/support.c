#include "tests/formats/cobol/layout/support.h"

#include "formats/cobol/layout/copybook.h"

#include <glib/gstdio.h>

static char *folder;

static void
remove_folder (void)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);

  for (const char *name; (name = g_dir_read_name (listing));) {
    g_autofree char *path = g_build_filename (folder, name, NULL);
    g_remove (path);
  }
  g_rmdir (folder);
}

char *
test_file (const char *name, const char *text)
{
  if (!folder) {
    folder = g_dir_make_tmp ("millrace-XXXXXX", NULL);
    g_assert_nonnull (folder);
    g_assert_cmpint (atexit (remove_folder), ==, 0);
  }
  char *path = g_build_filename (folder, name, NULL);
  /* The call that does not wait for the disk does not truncate either. */
  g_remove (path);
  g_assert_true (g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  return path;
}

MrLayout *
test_layout (const char *copybook, const MrLayoutOptions *options, GError **error)
{
  g_autofree char *path = test_file ("test.cpy", copybook);
  g_autoptr (MrDraft) draft = mr_draft_new (options ? options : &mr_layout_options_unset);
  g_autoptr (GError) unexpected = NULL;

  if (!error)
    error = &unexpected;
  MrLayout *layout = mr_copybook_read (draft, &(MrCopybook){ path, NULL, MR_UNSET }, error)
                         ? mr_draft_finish (draft, error)
                         : NULL;
  if (unexpected)
    g_error ("%s, in:\n%s", unexpected->message, copybook);
  return layout;
}

const MrItem *
test_item (const MrLayout *layout, const char *name)
{
  g_autoptr (GError) error = NULL;
  const MrItem *item = mr_layout_find (layout, NULL, name, &error);

  g_assert_no_error (error);
  return item;
}

MrText
test_bytes (const char *hex, MrArena *arena)
{
  char *bytes = mr_arena_alloc (arena, strlen (hex));
  gsize size = 0;

  for (; *(hex += strspn (hex, " ")); hex += 2)
    bytes[size++] = (char) (g_ascii_xdigit_value (hex[0]) << 4 | g_ascii_xdigit_value (hex[1]));
  return (MrText){ bytes, size };
}
