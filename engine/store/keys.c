/* Which columns make a key, and how. The bytes are key-bytes.c's. */
#include "engine/data/convert.h"
#include "engine/data/error.h"
#include "engine/store/key-parts.h"

MrKeys *
mr_keys_new (void)
{
  MrKeys *keys = g_new0 (MrKeys, 1);

  keys->firsts = g_hash_table_new (NULL, NULL);
  return keys;
}

void
mr_keys_free (MrKeys *keys)
{
  if (!keys)
    return;
  for (guint i = 0; i < keys->count; i++) {
    g_free (keys->parts[i].path);
    mr_field_unref (keys->parts[i].field);
    mr_keys_free (keys->parts[i].members);
  }
  g_hash_table_unref (keys->firsts);
  g_free (keys->parts);
  g_free (keys);
}

static gboolean
add_part (MrKeys *keys, const guint *path, guint depth, const MrField *field, MrKeyFlags flags,
          GError **error)
{
  g_autoptr (MrKeys) members = field->members ? mr_keys_new () : NULL;

  if (field->type == MR_TYPE_OBJECT)
    return mr_fail (error, MR_ERROR_INVALID,
                    "column \"%s\" holds objects, which cannot be compared. Give it a type first.",
                    field->name);
  for (guint i = 0; members && i < field->members->count; i++)
    if (!mr_keys_add (members, i, field->members->fields[i], flags & ~MR_KEY_DESCENDING, error))
      return FALSE;
  if (!g_hash_table_contains (keys->firsts, GUINT_TO_POINTER (*path)))
    g_hash_table_insert (keys->firsts, GUINT_TO_POINTER (*path), GUINT_TO_POINTER (keys->count));
  if ((keys->count & (keys->count - 1)) == 0)
    keys->parts = g_renew (MrKeyPart, keys->parts, MAX (1, 2 * keys->count));
  keys->parts[keys->count++] =
      (MrKeyPart){ g_memdup2 (path, depth * sizeof *path), depth, mr_field_ref (field), flags,
                   .members = g_steal_pointer (&members) };
  return TRUE;
}

gboolean
mr_keys_add (MrKeys *keys, guint column, const MrField *field, MrKeyFlags flags, GError **error)
{
  return add_part (keys, &column, 1, field, flags, error);
}

/* The shallowest part that is at the path or within it, or NULL. */
static const MrKeyPart *
part_within (const MrKeys *keys, const guint *path, guint depth)
{
  const MrKeyPart *found = NULL;
  gpointer first;

  if (!g_hash_table_lookup_extended (keys->firsts, GUINT_TO_POINTER (*path), NULL, &first))
    return NULL;
  for (const MrKeyPart *part = keys->parts + GPOINTER_TO_UINT (first);
       part < keys->parts + keys->count && !(found && found->depth == depth); part++)
    if (part->depth >= depth && memcmp (part->path, path, depth * sizeof *path) == 0
        && (!found || part->depth < found->depth))
      found = part;
  return found;
}

static void
add_rest (MrKeys *keys, const MrSchema *schema, const MrKeys *listed, GArray *path)
{
  for (guint i = 0; i < schema->count; i++) {
    const guint *numbers = (const void *) g_array_append_val (path, i)->data;
    const MrKeyPart *part = part_within (listed, numbers, path->len);

    if (!part)
      add_part (keys, numbers, path->len, schema->fields[i], 0, NULL);
    else if (part->depth > path->len)
      add_rest (keys, schema->fields[i]->members, listed, path);
    g_array_set_size (path, path->len - 1);
  }
}

void
mr_keys_add_rest (MrKeys *keys, const MrSchema *schema, const MrKeys *listed)
{
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (guint));

  add_rest (keys, schema, listed, path);
}

/* The fields that a name could mean. */
typedef struct {
  GArray *path; /* of guint, to the last that was found */
  const MrField *field;
  guint count;
} Found;

static void
found_clear (Found *found)
{
  g_array_unref (found->path);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Found, found_clear)

/* Each of `names` must be met on the way down, in their order, and the last must be the field's own. */
static void
find_members (const MrSchema *schema, char *const *names, Found *found)
{
  for (guint i = 0; i < schema->count; i++) {
    const MrField *field = schema->fields[i];
    gboolean met = mr_name_equal (field->name, names[0]);
    guint count = found->count;

    if (met && !names[1]) {
      g_array_set_size (found->path, 0);
      found->field = field;
      found->count++;
    } else if (field->type == MR_TYPE_STRUCT) {
      find_members (field->members, names + met, found);
    }
    if (found->count > count)
      g_array_prepend_val (found->path, i);
  }
}

static gboolean
find (const MrSchema *schema, const char *name, Found *found)
{
  int column = mr_schema_find (schema, name);

  if (column >= 0) {
    *found = (Found){ g_array_append_val (found->path, column), schema->fields[column], 1 };
  } else {
    g_auto (GStrv) names = g_strsplit (name, ".", -1);

    find_members (schema, names, found);
  }
  return found->count > 0;
}

static gboolean
check_found (const MrSchema *schema, const char *name, const Found *found, GError **error)
{
  if (found->count > 1)
    return mr_fail (error, MR_ERROR_INVALID, "several groups have a member \"%s\"; write GROUP.%s", name,
                    name);
  if (found->count == 1)
    return TRUE;

  g_autofree char *hint = mr_schema_suggest (schema, name);
  return mr_fail (error, MR_ERROR_INVALID, "there is no column \"%s\".%s", name, hint);
}

gboolean
mr_keys_add_named (MrKeys *keys, const char *name, const MrSchema *schema, MrKeyFlags flags, GError **error)
{
  g_auto (Found) found = { .path = g_array_new (FALSE, FALSE, sizeof (guint)) };

  if (!*name)
    return mr_fail (error, MR_ERROR_INVALID, "the column's name is empty");
  find (schema, name, &found);
  return check_found (schema, name, &found, error)
         && add_part (keys, (const void *) found.path->data, found.path->len, found.field, flags, error);
}

/* Takes a last `word` off `item`. */
static gboolean
drop_word (char *item, const char *word)
{
  gsize size = strlen (item), word_size = strlen (word);

  if (size <= word_size || !g_ascii_isspace (item[size - word_size - 1])
      || g_ascii_strcasecmp (item + size - word_size, word) != 0)
    return FALSE;
  item[size - word_size] = '\0';
  g_strchomp (item);
  return TRUE;
}

static gboolean
parse_part (MrKeys *keys, char *item, const MrSchema *schema, gboolean ordering, MrKeyFlags flags,
            GError **error)
{
  g_auto (Found) found = { .path = g_array_new (FALSE, FALSE, sizeof (guint)) };

  if (!*item)
    return mr_fail (error, MR_ERROR_INVALID, "a column's name is missing from the list");
  /* A name may hold spaces, so words are only taken off until one is found. */
  while (!find (schema, item, &found)) {
    if (drop_word (item, "ignore-case")) {
      flags |= MR_KEY_IGNORE_CASE;
    } else if (drop_word (item, "same-scale")) {
      flags |= MR_KEY_SAME_SCALE;
    } else if (ordering && drop_word (item, "desc")) {
      flags |= MR_KEY_DESCENDING;
      ordering = FALSE;
    } else if (ordering && drop_word (item, "asc")) {
      ordering = FALSE;
    } else {
      break;
    }
  }
  if (!check_found (schema, item, &found, error))
    return FALSE;

  const guint *path = (const void *) found.path->data;
  const MrKeyPart *earlier = part_within (keys, path, found.path->len);
  if (earlier && earlier->depth == found.path->len && !((earlier->flags ^ flags) & MR_KEY_IGNORE_CASE))
    return mr_fail (error, MR_ERROR_INVALID, "column \"%s\" is listed twice", item);
  return add_part (keys, path, found.path->len, found.field, flags, error);
}

MrKeys *
mr_keys_parse (const char *list, const MrSchema *schema, gboolean ordering, MrKeyFlags flags, GError **error)
{
  g_autoptr (MrKeys) keys = mr_keys_new ();
  g_auto (GStrv) items = g_strsplit (*list ? list : " ", ",", -1);

  for (char **item = items; *item; item++)
    if (!parse_part (keys, g_strstrip (*item), schema, ordering, flags, error))
      return NULL;
  return g_steal_pointer (&keys);
}

MrKeys *
mr_keys_of_column (const MrKeys *keys, guint column)
{
  MrKeys *some = mr_keys_new ();

  for (const MrKeyPart *part = keys->parts; keys->count && part < keys->parts + keys->count; part++)
    if (part->path[0] == column)
      add_part (some, part->path, part->depth, part->field, part->flags, NULL);
  return some;
}

static gboolean
is_exact (MrType type)
{
  return mr_type_is_whole (type) || type == MR_TYPE_DECIMAL;
}

static gboolean
match_parts (MrKeyPart *a, MrKeyPart *b, GError **error)
{
  MrType type_a = a->field->type, type_b = b->field->type;

  if (is_exact (type_a) && is_exact (type_b)) {
    a->as_decimal = b->as_decimal = type_a == MR_TYPE_DECIMAL || type_b == MR_TYPE_DECIMAL;
    return TRUE;
  }
  if (mr_type_storage (type_a) == MR_STORAGE_REAL && mr_type_storage (type_b) == MR_STORAGE_REAL)
    return TRUE;
  if (type_a != type_b)
    return mr_fail (error, MR_ERROR_INVALID,
                    "\"%s\" (%s) cannot be compared with \"%s\" (%s). Convert one of them first.",
                    a->field->name, mr_type_name (type_a), b->field->name, mr_type_name (type_b));
  if (a->members && a->members->count != b->members->count)
    return mr_fail (error, MR_ERROR_INVALID, "\"%s\" and \"%s\" do not have the same members", a->field->name,
                    b->field->name);
  return !a->members || mr_keys_match (a->members, b->members, error);
}

gboolean
mr_keys_match (MrKeys *a, MrKeys *b, GError **error)
{
  for (guint i = 0; i < a->count; i++)
    if (!match_parts (&a->parts[i], &b->parts[i], error))
      return FALSE;
  return TRUE;
}

guint
mr_keys_count (const MrKeys *keys)
{
  return keys->count;
}

guint
mr_keys_column (const MrKeys *keys, guint part)
{
  return keys->parts[part].path[0];
}

const MrField *
mr_keys_field (const MrKeys *keys, guint part)
{
  return keys->parts[part].field;
}

MrColumn
mr_keys_values (const MrKeys *keys, guint part, const MrColumn *columns, MrRows rows, MrArena *arena)
{
  return mr_key_part_column (&keys->parts[part], columns, rows, arena);
}

gboolean
mr_keys_have_column (const MrKeys *keys, guint column)
{
  return part_within (keys, &column, 1) != NULL;
}

static const char *
show_value (const MrKeyPart *part, const MrColumn *column, guint32 row, MrArena *arena)
{
  if (mr_column_is_null (column, row))
    return "null";
  if (column->type == MR_TYPE_LIST)
    return "[...]";
  if (column->type == MR_TYPE_STRUCT)
    return mr_arena_printf (arena, "{%s}",
                            mr_keys_show (part->members, column->members,
                                          column->member_rows ? column->member_rows[row] : row, arena));

  MrValue value = mr_column_get (column, row);
  MrText text = mr_value_format (&value, &(MrSpelling){ 0 }, arena);
  return value.type == MR_TYPE_STRING || value.type == MR_TYPE_CHAR ? mr_text_show (text, arena)
                                                                    : mr_text_to_string (text, arena);
}

const char *
mr_keys_show (const MrKeys *keys, const MrColumn *columns, guint32 row, MrArena *arena)
{
  g_autoptr (GString) shown = g_string_new (NULL);

  for (guint i = 0; i < keys->count; i++) {
    const MrKeyPart *part = &keys->parts[i];
    MrColumn column = mr_key_part_column (part, columns, (MrRows){ &row, 1 }, arena);

    g_string_append_printf (shown, "%s%s = %s", i ? ", " : "", part->field->name,
                            show_value (part, &column, row, arena));
  }
  return mr_arena_printf (arena, "%s", shown->str);
}
