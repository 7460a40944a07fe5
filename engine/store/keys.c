/* Which columns make a key, and how. The bytes are key-bytes.c's. */
#include "engine/data/convert.h"
#include "engine/data/error.h"
#include "engine/store/key-parts.h"

MrKeys *
mr_keys_new (void)
{
  return g_new0 (MrKeys, 1);
}

void
mr_keys_free (MrKeys *keys)
{
  if (!keys)
    return;
  for (guint i = 0; i < keys->count; i++) {
    mr_field_unref (keys->parts[i].field);
    mr_keys_free (keys->parts[i].members);
  }
  g_free (keys->parts);
  g_free (keys);
}

gboolean
mr_keys_add (MrKeys *keys, guint column, const MrField *field, MrKeyFlags flags, GError **error)
{
  g_autoptr (MrKeys) members = field->members ? mr_keys_new () : NULL;

  if (field->type == MR_TYPE_OBJECT)
    return mr_fail (error, MR_ERROR_INVALID,
                    "column \"%s\" holds objects, which cannot be compared. Give it a type first.",
                    field->name);
  for (guint i = 0; members && i < field->members->count; i++)
    if (!mr_keys_add (members, i, field->members->fields[i], flags & MR_KEY_IGNORE_CASE, error))
      return FALSE;
  keys->parts = g_renew (MrKeyPart, keys->parts, keys->count + 1);
  keys->parts[keys->count++] =
      (MrKeyPart){ column, mr_field_ref (field), flags, .members = g_steal_pointer (&members) };
  return TRUE;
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
  int column;

  if (!*item)
    return mr_fail (error, MR_ERROR_INVALID, "a column's name is missing from the list");
  /* A name may hold spaces, so words are only taken off until one is found. */
  while ((column = mr_schema_find (schema, item)) < 0) {
    if (drop_word (item, "ignore-case")) {
      flags |= MR_KEY_IGNORE_CASE;
    } else if (ordering && drop_word (item, "desc")) {
      flags |= MR_KEY_DESCENDING;
      ordering = FALSE;
    } else if (ordering && drop_word (item, "asc")) {
      ordering = FALSE;
    } else {
      g_autofree char *hint = mr_schema_suggest (schema, item);

      return mr_fail (error, MR_ERROR_INVALID, "there is no column \"%s\".%s", item, hint);
    }
  }
  for (guint i = 0; i < keys->count; i++)
    if (keys->parts[i].column == (guint) column && !((keys->parts[i].flags ^ flags) & MR_KEY_IGNORE_CASE))
      return mr_fail (error, MR_ERROR_INVALID, "column \"%s\" is listed twice", item);
  return mr_keys_add (keys, (guint) column, schema->fields[column], flags, error);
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
  return keys->parts[part].column;
}

gboolean
mr_keys_have_column (const MrKeys *keys, guint column)
{
  for (guint i = 0; i < keys->count; i++)
    if (keys->parts[i].column == column)
      return TRUE;
  return FALSE;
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

    g_string_append_printf (shown, "%s%s = %s", i ? ", " : "", part->field->name,
                            show_value (part, &columns[part->column], row, arena));
  }
  return mr_arena_printf (arena, "%s", shown->str);
}
