/* The clauses that name another item of the record: DEPENDING ON and RENAMES. */
#include "formats/cobol/layout/names.h"
#include "formats/cobol/layout/tree.h"

/* Each one looks through its record. */
enum { MOST_RENAMES = 1000 };

typedef struct {
  MrItemTree *tree;
  guint renames;
  GHashTable *earlier; /* the items so far: an array for each folded name */
} Linker;

static const MrItem *
common_group (const MrItem *a, const MrItem *b)
{
  while (!mr_is_within (b, a))
    a = a->parent;
  return a;
}

/* Of several earlier items of that name, the one that shares the innermost group with `item` is meant. */
static gboolean
find_earlier (const Linker *linker, const MrItem *item, const char *clause, const char *name,
              const MrItem **found, GError **error)
{
  g_auto (GStrv) parts = mr_name_split (name);
  g_autofree char *folded = mr_name_fold (parts[0]);
  const GPtrArray *namesakes = g_hash_table_lookup (linker->earlier, folded);

  *found = NULL;
  for (guint i = namesakes ? namesakes->len : 0; i > 0; i--) {
    const MrItem *other = namesakes->pdata[i - 1];

    if (*found && !mr_is_within (other, common_group (*found, item)))
      break;
    if (!mr_item_answers_to (other, parts))
      continue;
    if (*found)
      return mr_item_fail (item, error,
                           "has %s %s, which could be the item at %s or at %s. Qualify it with OF", clause,
                           name, other->where, (*found)->where);
    *found = other;
  }
  return *found
         || mr_item_fail (item, error, "has %s %s, but no item before it in its record has that name", clause,
                          name);
}

/* The innermost table around an item that is not also around `user`, the item itself included. */
static const MrItem *
table_apart (const MrItem *item, const MrItem *user)
{
  for (; !mr_is_within (user, item); item = item->parent)
    if (item->table)
      return item;
  return NULL;
}

static gboolean
link_count (const Linker *linker, MrItem *table, const char *name, GError **error)
{
  const MrItem *count;

  if (!find_earlier (linker, table, "DEPENDING ON", name, &count, error))
    return FALSE;
  if (count->children->len || count->scale > 0 || table_apart (count, table))
    return mr_item_fail (
        table, error, "depends on %s, which must be one whole number, not a group or part of another table",
        count->name);
  table->depending_on = count;
  return TRUE;
}

static gboolean
is_characters (const MrItem *item, guint32 start, guint32 end, const MrCodePage *page)
{
  if (item->renames || item->offset >= end || item->offset + item->area_size <= start)
    return TRUE;
  for (guint i = 0; i < item->children->len; i++)
    if (!is_characters (item->children->pdata[i], start, end, page))
      return FALSE;
  return item->children->len
         || (item->code_page == page
             && (item->coding == MR_CODING_TEXT || item->coding == MR_CODING_ZONED
                 || item->coding == MR_CODING_EDITED));
}

/* Another name for one elementary item is that item over again. */
static void
copy_value (MrItem *item, const MrItem *source)
{
  MrItem copy = *source;

  copy.name = item->name;
  copy.where = item->where;
  copy.filler = item->filler;
  copy.level = item->level;
  copy.id = item->id;
  copy.parent = item->parent;
  copy.children = item->children;
  copy.picture = g_strdup (source->picture);
  copy.description = g_strdup (source->description);
  copy.redefines = NULL;
  copy.redefined = FALSE;
  copy.renames = TRUE;
  *item = copy;
}

static gboolean
link_renames (const Linker *linker, MrItem *item, const MrEntry *entry, GError **error)
{
  const MrItem *first, *last;

  if (!find_earlier (linker, item, "RENAMES", entry->renames, &first, error)
      || !find_earlier (linker, item, "THRU",
                        entry->renames_through ? entry->renames_through : entry->renames, &last, error))
    return FALSE;
  if (table_apart (first, item) || table_apart (last, item) || first->varies || last->varies
      || last->offset + last->size <= first->offset || last->offset < first->offset)
    return mr_item_fail (item, error, "must rename items that are in order, of a fixed size and in no table");

  if (first == last && first->children->len == 0) {
    copy_value (item, first);
  } else {
    guint32 end = last->offset + last->size;
    gboolean text = is_characters (item->parent, first->offset, end, first->code_page);

    item->offset = first->offset;
    item->size = end - first->offset;
    item->code_page = first->code_page;
    item->description = g_strdup_printf ("X(%u)", item->size);
    mr_usage_flatten (item, text ? MR_CODING_TEXT : MR_CODING_BYTES);
  }
  item->area_size = item->size;
  item->renamed = first;
  return TRUE;
}

static void
remember (Linker *linker, MrItem *item)
{
  g_autofree char *folded = mr_name_fold (item->name);
  GPtrArray *namesakes = g_hash_table_lookup (linker->earlier, folded);

  if (!namesakes) {
    namesakes = g_ptr_array_new ();
    g_hash_table_insert (linker->earlier, g_steal_pointer (&folded), namesakes);
  }
  g_ptr_array_add (namesakes, item);
}

static gboolean
link_item (Linker *linker, MrItem *item, GError **error)
{
  const MrEntry *entry = &mr_tree_sketch (linker->tree, item)->entry;

  if (item->renames && ++linker->renames > MOST_RENAMES)
    return mr_item_fail (item, error, "is one too many: a record may have %d RENAMES", MOST_RENAMES);
  if (item->renames)
    return link_renames (linker, item, entry, error);
  if (entry->depending_on && !link_count (linker, item, entry->depending_on, error))
    return FALSE;
  remember (linker, item);
  for (guint i = 0; i < item->children->len; i++)
    if (!link_item (linker, item->children->pdata[i], error))
      return FALSE;
  return TRUE;
}

gboolean
mr_tree_link (MrItemTree *tree, MrItem *record, GError **error)
{
  g_autoptr (GHashTable) earlier =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref);

  return link_item (&(Linker){ tree, .earlier = earlier }, record, error);
}
