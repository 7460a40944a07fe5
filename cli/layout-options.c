/* The options about copybooks that may be given more than once. */
#include "cli/step-options.h"

static gboolean
add_copybook (const char *option, const char *value, gpointer step, GError **error)
{
  gsize name_size = strcspn (value, "=/");
  gboolean named = name_size && value[name_size] == '=' && !g_file_test (value, G_FILE_TEST_EXISTS);
  MrNode *copybook = mr_node_add (step, "copybook");

  if (named) {
    g_autofree char *name = g_strndup (value, name_size);
    mr_node_set_literal (copybook, "name", name);
  }
  mr_node_set_literal (copybook, "file", named ? value + name_size + 1 : value);
  return TRUE;
}

void
mr_layout_options_add (MrOptions *options, MrNode *step)
{
  mr_options_add (options,
                  (MrOption){ "copybook", 0, "[NAME=]FILE",
                              "The copybook; repeat it for several. NAME names one that has no 01 level.",
                              add_copybook, step });
}
