#include "formats/cobol/layout/names.h"

#include "engine/data/error.h"

enum { MOST_LISTED = 4 };

static char
fold (char c)
{
  return c == '_' ? '-' : g_ascii_toupper (c);
}

char *
mr_name_fold (const char *name)
{
  char *folded = g_strdup (name);

  for (char *at = folded; *at; at++)
    *at = fold (*at);
  return folded;
}

GStrv
mr_name_split (const char *name)
{
  g_auto (GStrv) words = g_strsplit (name, " ", -1);
  g_autoptr (GStrvBuilder) parts = g_strv_builder_new ();
  gboolean any = FALSE;

  for (char **word = words; *word; word++) {
    if (!**word || (any && (g_ascii_strcasecmp (*word, "OF") == 0 || g_ascii_strcasecmp (*word, "IN") == 0)))
      continue;
    g_auto (GStrv) path = g_strsplit (*word, ".", -1);
    for (guint i = g_strv_length (path); i > 0; i--)
      g_strv_builder_add (parts, path[i - 1]);
    any = TRUE;
  }
  if (!any)
    g_strv_builder_add (parts, "");
  return g_strv_builder_end (parts);
}

gboolean
mr_item_is_called (const MrItem *item, const char *name)
{
  const char *own = item->name;

  for (; *own && fold (*own) == fold (*name); name++)
    own++;
  return !*own && !*name;
}

gboolean
mr_item_answers_to (const MrItem *item, char *const *parts)
{
  if (!mr_item_is_called (item, *parts++))
    return FALSE;
  for (item = item->parent; item && *parts; item = item->parent)
    parts += mr_item_is_called (item, *parts);
  return !*parts;
}

/* The names of inline columns may have spaces and periods in them, so the whole name is tried too. */
static void
collect (const GPtrArray *items, const char *name, char *const *parts, GPtrArray *found)
{
  for (guint i = 0; i < items->len; i++) {
    MrItem *item = items->pdata[i];

    if (mr_item_is_called (item, name) || mr_item_answers_to (item, parts))
      g_ptr_array_add (found, item);
    collect (item->children, name, parts, found);
  }
}

static GPtrArray *
find_among (const GPtrArray *items, const char *name)
{
  g_auto (GStrv) parts = mr_name_split (name);
  GPtrArray *found = g_ptr_array_new ();

  collect (items, name, parts, found);
  return found;
}

static void
list_names (const GPtrArray *items, GPtrArray *names)
{
  for (guint i = 0; i < items->len; i++) {
    const MrItem *item = items->pdata[i];

    if (!item->filler)
      g_ptr_array_add (names, item->name);
    list_names (item->children, names);
  }
}

GPtrArray *
mr_layout_find_all (const MrLayout *layout, const char *name, GError **error)
{
  g_autoptr (GPtrArray) found = find_among (layout->records, name);

  if (found->len)
    return g_steal_pointer (&found);
  list_names (layout->records, found);
  g_ptr_array_add (found, NULL);

  g_autofree char *suggestion = mr_suggest (name, (const char *const *) found->pdata);
  mr_fail (error, MR_ERROR_INVALID, "the layout has no item \"%s\".%s", name, suggestion);
  return NULL;
}

static void
append_path (GString *text, const MrItem *item)
{
  if (item->parent)
    append_path (text, item->parent);
  if (!item->filler)
    g_string_append_printf (text, "%s%s", item->parent ? "." : "", item->name);
}

static const MrItem *
the_one (const GPtrArray *found, const char *name, GError **error)
{
  const MrItem *first = found->pdata[0];

  /* An elementary 01 level is both a record and its one item. */
  if (found->len == 1
      || (found->len == 2 && ((const MrItem *) found->pdata[1])->parent == first && !first->parent))
    return first;

  g_autoptr (GString) paths = g_string_new (NULL);
  for (guint i = 0; i < MIN (found->len, MOST_LISTED); i++) {
    g_string_append (paths, i ? " or " : "");
    append_path (paths, found->pdata[i]);
  }
  mr_fail (error, MR_ERROR_INVALID, "%u items are called \"%s\". Say which, as in %s", found->len, name,
           paths->str);
  return NULL;
}

const MrItem *
mr_layout_find (const MrLayout *layout, const MrItem *within, const char *name, GError **error)
{
  g_autoptr (GPtrArray) near = within ? find_among (within->children, name) : NULL;

  if (near && near->len)
    return the_one (near, name, error);

  g_autoptr (GPtrArray) found = mr_layout_find_all (layout, name, error);
  return found ? the_one (found, name, error) : NULL;
}
