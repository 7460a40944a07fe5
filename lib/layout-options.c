/* The options about copybooks that may be given more than once. */
#include "lib/step-options.h"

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

static gboolean
add_item (const char *option, const char *value, gpointer step, GError **error)
{
  const char *colon = strchr (value, ':');
  g_autofree char *name = g_strndup (value, colon ? colon - value : 0);
  g_auto (GStrv) settings = g_strsplit_set (colon ? colon + 1 : "", " ,", -1);
  MrNode *item = mr_node_add (step, "item");
  gboolean well_formed = *g_strstrip (name) != '\0';

  for (char **setting = settings; *setting; setting++) {
    char *equals = strchr (*setting, '=');

    if (equals) {
      *equals = '\0';
      mr_node_set_literal (item, *setting, equals + 1);
    }
    well_formed &= equals || !**setting;
  }
  well_formed &= item->attributes->len > 0;
  mr_node_set_literal (item, "name", name);
  return well_formed
         || mr_fail (error, MR_ERROR_INVALID, "write 'ITEM: OPTION=VALUE', as in 'CITY: encoding=IBM273'");
}

void
mr_layout_options_add (MrOptions *options, MrNode *step)
{
  mr_options_add (options,
                  (MrOption){ "copybook", 0, "[NAME=]FILE",
                              "The copybook; repeat it for several. NAME names one that has no 01 level.",
                              add_copybook, step });
  mr_options_add (options,
                  (MrOption){ "item", 0, "'ITEM: OPTION=VALUE...'",
                              "Sets options such as encoding, trim or byte-order for one item and those "
                              "under it. as=text or as=bytes takes it as one value of that kind.",
                              add_item, step });
}
