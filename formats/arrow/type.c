#include "formats/arrow/type.h"

#include "engine/data/decimal.h"
#include "engine/data/error.h"
#include "formats/delimited/names.h"

enum { DEEPEST = 100, UINT64_DIGITS = 20, MOST_DIGITS = 76 };

/* A format that ends in a colon has parameters after it. */
static const struct {
  const char *format;
  MrArrowKind kind;
  MrType type;
  guint width;
  gint64 ticks;
} formats[] = {
  { "n", MR_ARROW_NULL, MR_TYPE_STRING, 0, 0 },
  { "b", MR_ARROW_BOOLEAN, MR_TYPE_BOOLEAN, 0, 0 },
  { "c", MR_ARROW_SIGNED, MR_TYPE_BYTE, 1, 0 },
  { "s", MR_ARROW_SIGNED, MR_TYPE_SHORT, 2, 0 },
  { "i", MR_ARROW_SIGNED, MR_TYPE_INT, 4, 0 },
  { "l", MR_ARROW_SIGNED, MR_TYPE_LONG, 8, 0 },
  { "C", MR_ARROW_UNSIGNED, MR_TYPE_SHORT, 1, 0 },
  { "S", MR_ARROW_UNSIGNED, MR_TYPE_INT, 2, 0 },
  { "I", MR_ARROW_UNSIGNED, MR_TYPE_LONG, 4, 0 },
  { "L", MR_ARROW_UNSIGNED, MR_TYPE_DECIMAL, 8, 0 },
  { "e", MR_ARROW_REAL, MR_TYPE_FLOAT, 2, 0 },
  { "f", MR_ARROW_REAL, MR_TYPE_FLOAT, 4, 0 },
  { "g", MR_ARROW_REAL, MR_TYPE_DOUBLE, 8, 0 },
  { "d:", MR_ARROW_DECIMAL, MR_TYPE_DECIMAL, 16, 0 },
  { "tdD", MR_ARROW_DATE, MR_TYPE_DATE, 4, 1 },
  { "tdm", MR_ARROW_DATE, MR_TYPE_DATE, 8, 86400000 },
  { "tss:", MR_ARROW_TIMESTAMP, MR_TYPE_TIMESTAMP, 8, 1 },
  { "tsm:", MR_ARROW_TIMESTAMP, MR_TYPE_TIMESTAMP, 8, 1000 },
  { "tsu:", MR_ARROW_TIMESTAMP, MR_TYPE_TIMESTAMP, 8, 1000000 },
  { "tsn:", MR_ARROW_TIMESTAMP, MR_TYPE_TIMESTAMP, 8, 1000000000 },
  { "u", MR_ARROW_TEXT, MR_TYPE_STRING, 4, 0 },
  { "U", MR_ARROW_TEXT, MR_TYPE_STRING, 8, 0 },
  { "vu", MR_ARROW_TEXT_VIEW, MR_TYPE_STRING, 16, 0 },
  { "z", MR_ARROW_TEXT, MR_TYPE_BYTES, 4, 0 },
  { "Z", MR_ARROW_TEXT, MR_TYPE_BYTES, 8, 0 },
  { "vz", MR_ARROW_TEXT_VIEW, MR_TYPE_BYTES, 16, 0 },
  { "w:", MR_ARROW_FIXED_TEXT, MR_TYPE_BYTES, 0, 0 },
  { "+l", MR_ARROW_LIST, MR_TYPE_LIST, 4, 0 },
  { "+L", MR_ARROW_LIST, MR_TYPE_LIST, 8, 0 },
  { "+m", MR_ARROW_LIST, MR_TYPE_LIST, 4, 0 },
  { "+vl", MR_ARROW_LIST_VIEW, MR_TYPE_LIST, 4, 0 },
  { "+vL", MR_ARROW_LIST_VIEW, MR_TYPE_LIST, 8, 0 },
  { "+w:", MR_ARROW_FIXED_LIST, MR_TYPE_LIST, 0, 0 },
  { "+s", MR_ARROW_STRUCT, MR_TYPE_STRUCT, 0, 0 },
};

static const struct {
  const char *start, *name;
} refused[] = { { "tt", "a time of day" }, { "tD", "a duration" },      { "ti", "an interval" },
                { "+u", "a union" },       { "+r", "run-end encoded" }, { "", "of an unknown type" } };

static gboolean
read_number (const char *text, gint64 least, gint64 most, gint64 *number)
{
  return text && g_ascii_string_to_signed (text, 10, least, most, number, NULL);
}

/* From `digits,scale` or `digits,scale,bits`. */
static gboolean
read_decimal (MrArrowType *type, const char *parameters)
{
  g_auto (GStrv) parts = g_strsplit (parameters, ",", 3);
  gint64 digits, scale, bits = 128;

  if (!read_number (parts[0], 1, MOST_DIGITS, &digits)
      || !read_number (parts[1], -MR_DECIMAL_LIMIT / 2, MR_DECIMAL_LIMIT / 2, &scale)
      || (parts[2] && !read_number (parts[2], 32, 256, &bits)) || bits & (bits - 1))
    return FALSE;
  type->width = bits / 8;
  type->scale = (gint32) scale;
  type->field->scale = (gint32) MAX (scale, 0);
  type->field->length = (gint32) MAX (digits - MIN (scale, 0), scale);
  return TRUE;
}

static gboolean
read_parameters (MrArrowType *type, const char *parameters)
{
  gint64 width;

  if (type->kind == MR_ARROW_DECIMAL)
    return read_decimal (type, parameters);
  if (type->kind == MR_ARROW_TIMESTAMP) {
    type->is_local = !*parameters;
    return TRUE;
  }
  if (!read_number (parameters, 0, G_MAXINT32, &width))
    return FALSE;
  type->width = width;
  return TRUE;
}

static gboolean
read_format (MrArrowType *type, const char *format, const char *name)
{
  gsize length = strcspn (format, ":") + (strchr (format, ':') != NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    if (!mr_text_equal (mr_text_of (formats[i].format), (MrText){ format, length }))
      continue;
    type->kind = formats[i].kind;
    type->width = formats[i].width;
    type->ticks = formats[i].ticks;
    type->field = mr_field_new (name, formats[i].type);
    if (type->kind == MR_ARROW_UNSIGNED && formats[i].type == MR_TYPE_DECIMAL) {
      type->field->length = UINT64_DIGITS;
      type->field->scale = 0;
    }
    return format[length - 1] != ':' || read_parameters (type, format + length);
  }
  return FALSE;
}

static gboolean
refuse (const char *path, const char *format, GError **error)
{
  gsize i = 0;

  while (!g_str_has_prefix (format, refused[i].start))
    i++;
  return mr_fail (
      error, MR_ERROR_INVALID,
      "the stream's column %s is %s (Arrow's \"%s\"), which a job has no type for. Cast it, or leave it "
      "out",
      path, refused[i].name, format);
}

static MrArrowType *type_new (const struct ArrowSchema *schema, const char *name, const char *path,
                              guint depth, GError **error);

static gboolean
add_children (MrArrowType *type, const struct ArrowSchema *schema, const char *path, guint depth,
              GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  const char **names = mr_arrow_names (schema, arena);
  gboolean is_list = type->field->type == MR_TYPE_LIST;

  if (is_list && schema->n_children != 1)
    return refuse (path, schema->format, error);
  for (guint i = 0; names[i]; i++) {
    MrArrowType *child =
        type_new (schema->children[i], is_list ? type->field->name : names[i],
                  is_list ? path : mr_arena_printf (arena, "%s.%s", path, names[i]), depth + 1, error);

    if (!child)
      return FALSE;
    g_ptr_array_add (type->children, child);
    mr_schema_add (type->field->members, mr_field_ref (child->field));
  }
  return TRUE;
}

static MrArrowType *
blank_type (void)
{
  MrArrowType *type = g_new0 (MrArrowType, 1);

  type->children = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_arrow_type_free);
  return type;
}

/* Takes over `values`. */
static MrArrowType *
dictionary_new (MrArrowType *indices, MrArrowType *values)
{
  MrArrowType *type = blank_type ();

  type->kind = MR_ARROW_DICTIONARY;
  type->field = mr_field_ref (values->field);
  g_ptr_array_add (type->children, indices);
  g_ptr_array_add (type->children, values);
  return type;
}

static MrArrowType *
type_new (const struct ArrowSchema *schema, const char *name, const char *path, guint depth, GError **error)
{
  g_autoptr (MrArrowType) type = blank_type ();

  if (depth > DEEPEST) {
    mr_fail (error, MR_ERROR_INVALID, "the stream's column %s lies more than %d levels deep", name, DEEPEST);
    return NULL;
  }
  if (!read_format (type, schema->format, name)
      || (schema->dictionary && type->kind != MR_ARROW_SIGNED && type->kind != MR_ARROW_UNSIGNED)) {
    refuse (path, schema->format, error);
    return NULL;
  }
  if (!schema->dictionary)
    return !type->field->members || add_children (type, schema, path, depth, error) ? g_steal_pointer (&type)
                                                                                    : NULL;

  MrArrowType *values = type_new (schema->dictionary, name, path, depth + 1, error);
  return values ? dictionary_new (g_steal_pointer (&type), values) : NULL;
}

MrArrowType *
mr_arrow_type_new (const struct ArrowSchema *schema, const char *name, GError **error)
{
  return type_new (schema, name, name, 0, error);
}

void
mr_arrow_type_free (MrArrowType *type)
{
  g_clear_pointer (&type->field, mr_field_unref);
  g_ptr_array_unref (type->children);
  g_free (type);
}

const char **
mr_arrow_names (const struct ArrowSchema *schema, MrArena *arena)
{
  MrText *cells = mr_arena_array (arena, MrText, schema->n_children);

  for (gint64 i = 0; i < schema->n_children; i++) {
    g_autofree char *name =
        g_utf8_make_valid (schema->children[i]->name ? schema->children[i]->name : "", -1);

    cells[i] = mr_text_copy (mr_text_of (name), arena);
  }
  return mr_names_of_cells (cells, schema->n_children, TRUE, arena);
}

static gint64
least_buffers (MrArrowKind kind)
{
  if (kind == MR_ARROW_STRUCT || kind == MR_ARROW_FIXED_LIST)
    return 1;
  if (kind == MR_ARROW_TEXT || kind == MR_ARROW_TEXT_VIEW || kind == MR_ARROW_LIST_VIEW)
    return 3;
  return kind == MR_ARROW_NULL ? 0 : 2;
}

gboolean
mr_arrow_type_describes (const MrArrowType *type, const struct ArrowArray *array, gint64 length)
{
  if (!array || array->length < length || array->offset < 0 || array->n_buffers < least_buffers (type->kind))
    return FALSE;
  if (type->kind == MR_ARROW_DICTIONARY)
    return mr_arrow_type_describes (type->children->pdata[1], array->dictionary, 0);

  gint64 each = type->kind == MR_ARROW_STRUCT ? 1 : type->kind == MR_ARROW_FIXED_LIST ? type->width : 0;
  gboolean fits = array->n_children == type->children->len;
  for (guint i = 0; fits && i < type->children->len; i++)
    fits = mr_arrow_type_describes (type->children->pdata[i], array->children[i],
                                    (array->offset + array->length) * each);
  return fits;
}
