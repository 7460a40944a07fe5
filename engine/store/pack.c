/* A row is its values one after the other. Each starts with a code (codes.h), which is 0 for a null.
 * Otherwise:
 *
 *   whole     the code holds the value, if that is small; else 8 bytes follow
 *   decimal   the code holds value and scale, if both are small; else 16 bytes or limbs follow, and the scale
 *   real      8 bytes follow
 *   text      the code is the size plus 1, and the bytes follow
 *   nested    as text that holds each entry's packed members, as text again
 *   object    as text that holds a byte for the value's own type, and then the value
 *
 * Both ways work on a band of rows and a column at a time, with a position in each row's string. */
#include "engine/store/pack.h"

#include "engine/store/code-kernels.h"
#include "engine/store/codes.h"
#include "engine/store/row-strings.h"

#include <uv.h>

enum { MOST_CODE = 8, MOST_PLAIN = 9, MOST_DECIMAL = 1 + sizeof (MrInt128) + 5 /* without limbs */ };

typedef struct {
  uv_mutex_t lock;
  GPtrArray *objects;
} Kept;

struct MrPacker {
  MrSchema *schema;
  gboolean *needed;
  MrPacker **members; /* for each field that is nested */
  Kept *kept;
};

MrPacker *
mr_packer_new (const MrSchema *schema, const gboolean *needed)
{
  MrPacker *packer = g_new (MrPacker, 1);

  *packer = (MrPacker){ mr_schema_ref (schema), g_new (gboolean, schema->count),
                        g_new0 (MrPacker *, schema->count), g_new (Kept, 1) };
  uv_mutex_init (&packer->kept->lock);
  packer->kept->objects = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_object_unref);
  for (guint i = 0; i < schema->count; i++) {
    packer->needed[i] = !needed || needed[i];
    if (schema->fields[i]->members)
      packer->members[i] = mr_packer_new (schema->fields[i]->members, NULL);
  }
  return packer;
}

void
mr_packer_free (MrPacker *packer)
{
  if (!packer)
    return;
  for (guint i = 0; i < packer->schema->count; i++)
    mr_packer_free (packer->members[i]);
  mr_schema_unref (packer->schema);
  uv_mutex_destroy (&packer->kept->lock);
  g_ptr_array_unref (packer->kept->objects);
  g_free (packer->kept);
  g_free (packer->members);
  g_free (packer->needed);
  g_free (packer);
}

void
mr_packer_release (const MrPacker *packer)
{
  g_ptr_array_set_size (packer->kept->objects, 0);
}

/* Packing */

static inline char *
put_raw (char *to, guint code, const void *data, gsize size)
{
  return (char *) memcpy (mr_code_put (to, code), data, size) + size;
}

static inline guint64
fold (gint64 value)
{
  return (guint64) value << 1 ^ (guint64) (value >> 63);
}

static char *
put_int (char *to, gint64 value)
{
  if (fold (value) >> MR_CODE_SMALL_BITS)
    return put_raw (to, MR_CODE_64, &value, sizeof value);
  return mr_code_put (to, fold (value) + MR_CODE_SMALL);
}

G_NO_INLINE static char *
put_any_text (char *to, MrText text)
{
  return mr_copy_over (mr_code_put (to, text.size + 1), text);
}

/* The code is 0 where `null` is 1, and the text then empty. */
static inline char *
put_text (char *to, MrText text, gsize null)
{
  if (G_UNLIKELY (text.size >= G_MAXUINT8 >> MR_CODE_SIZE_BITS))
    return put_any_text (to, text);
  *to = (char) ((text.size + 1 - null) << MR_CODE_SIZE_BITS);
  mr_copy_step (to + 1, text.data);
  return to + 1 + text.size;
}

static gboolean
is_small_scale (gint32 scale)
{
  return (guint32) scale >> MR_CODE_SCALE_BITS == 0;
}

static gsize
limbs_size (MrDecimal value)
{
  return sizeof (guint64) * (gsize) ABS (value.n_limbs);
}

static char *
put_decimal (char *to, MrDecimal value)
{
  if (value.n_limbs) {
    to = put_int (mr_code_put (to, MR_CODE_LIMBS), value.n_limbs);
    return put_int ((char *) memcpy (to, value.limbs, limbs_size (value)) + limbs_size (value), value.scale);
  }

  guint64 folded = fold ((gint64) value.unscaled);
  if (value.unscaled != (gint64) value.unscaled || folded >> (MR_CODE_SMALL_BITS - MR_CODE_SCALE_BITS)
      || !is_small_scale (value.scale))
    return put_int (put_raw (to, MR_CODE_128, &value.unscaled, sizeof value.unscaled), value.scale);
  return mr_code_put (to, (folded << MR_CODE_SCALE_BITS | (guint) value.scale) + MR_CODE_SMALL);
}

/* Whether the kernels can take a column's values, and with what tag. */
static gboolean
suits_kernels (const MrColumn *column, MrCodeTag *tag)
{
  gboolean decimal = column->type == MR_TYPE_DECIMAL;

  *tag = decimal ? (MrCodeTag){ MR_CODE_SCALE_BITS, (guint) column->scale } : (MrCodeTag){ 0 };
  return mr_column_storage (column) == MR_STORAGE_INT && (!decimal || is_small_scale (column->scale));
}

/* A struct or list as a column of text. */
static const MrColumn *
pack_nested (const MrPacker *members, MrStringCells cells, MrArena *arena)
{
  MrInnerRows inner = mr_cells_descend (cells, arena);
  const MrText *entries = mr_pack (members, cells.column->members, inner.rows, arena);
  MrColumn *packed = mr_arena_array (arena, MrColumn, 1);

  *packed = mr_column_new (MR_TYPE_BYTES, cells.column->length, arena);
  packed->nulls = cells.column->nulls;
  for (guint32 i = 0; i < cells.count; i++) {
    gsize most = 0;

    for (guint32 n = 0; n < inner.counts[i]; n++)
      most += MOST_CODE + entries[n].size;

    char *start = mr_arena_reserve (arena, most), *to = start;
    for (guint32 n = 0; n < inner.counts[i]; n++)
      to = put_any_text (to, *entries++);
    mr_arena_keep (arena, to);
    packed->texts[cells.rows[i]] = (MrText){ start, (gsize) (to - start) };
  }
  return packed;
}

static MrText
pack_object (Kept *kept, MrValue value, MrArena *arena)
{
  MrStorage storage = mr_type_storage (value.type);
  gsize size = storage == MR_STORAGE_TEXT      ? value.text.size
               : storage == MR_STORAGE_DECIMAL ? limbs_size (value.decimal)
                                               : 0;
  char *start = mr_arena_bytes (arena, 1 + MOST_DECIMAL + MOST_CODE + size), *to = start + 1;

  *start = (char) value.type;
  if (storage == MR_STORAGE_TEXT)
    to = mempcpy (to, value.text.data, size);
  else if (storage == MR_STORAGE_DECIMAL)
    to = put_decimal (to, value.decimal);
  else
    to = mempcpy (to, &value.integer, sizeof value.integer);
  if (storage == MR_STORAGE_OBJECT) {
    uv_mutex_lock (&kept->lock);
    g_ptr_array_add (kept->objects, mr_object_ref (value.object));
    uv_mutex_unlock (&kept->lock);
  }
  return (MrText){ start, (gsize) (to - start) };
}

/* Objects as a column of text. */
static const MrColumn *
pack_objects (Kept *kept, MrStringCells cells, MrArena *arena)
{
  MrColumn *packed = mr_arena_array (arena, MrColumn, 1);

  *packed = mr_column_new (MR_TYPE_BYTES, cells.column->length, arena);
  for (guint32 i = 0; i < cells.count; i++) {
    MrValue value = mr_column_get (cells.column, cells.rows[i]);

    if (value.null)
      mr_column_set_null (packed, cells.rows[i], arena);
    else
      packed->texts[cells.rows[i]] = pack_object (kept, value, arena);
  }
  return packed;
}

/* Counts what differs from row to row, and gives the most that a value needs besides. */
static gsize
allow_for (MrText *strings, MrStringCells cells)
{
  const MrColumn *column = cells.column;

  if (mr_column_storage (column) == MR_STORAGE_TEXT)
    mr_strings_allow_text (strings, cells);
  if (column->type != MR_TYPE_DECIMAL)
    return MOST_PLAIN;
  for (guint32 i = 0; column->wide && i < cells.count; i++)
    if (!mr_column_is_null (column, cells.rows[i]))
      strings[i].size += limbs_size (column->decimals[cells.rows[i]]);
  return MOST_DECIMAL;
}

static gboolean
pack_small (MrStringCells cells, MrCodeTag tag, char **ends)
{
  const MrCodeKernels *kernels = MR_KERNELS (mr_code_kernels);
  const gint64 *ints = cells.column->ints;
  const guint8 *nulls = cells.column->nulls;
  gint64 picked[MR_BAND_ROWS];
  guint8 picked_nulls[MR_BAND_ROWS + sizeof (guint64)];

  if (cells.in_a_row)
    return kernels->put (ints + *cells.rows, nulls ? nulls + *cells.rows : NULL, cells.count, tag, ends);
  for (guint32 i = 0; i < cells.count; i++)
    picked[i] = ints[cells.rows[i]];
  for (guint32 i = 0; nulls && i < cells.count; i++)
    picked_nulls[i] = nulls[cells.rows[i]];
  return kernels->put (picked, nulls ? picked_nulls : NULL, cells.count, tag, ends);
}

static void
pack_texts (MrStringCells cells, char **ends)
{
  const MrText *texts = cells.column->texts;
  const guint8 *nulls = cells.column->nulls;

  if (!nulls) {
#pragma GCC unroll 2
    for (gsize i = 0; i < cells.count; i++)
      ends[i] = put_text (ends[i], texts[cells.rows[i]], 0);
    return;
  }
  for (gsize i = 0; i < cells.count; i++) {
    const MrText *either[] = { &texts[cells.rows[i]], &mr_text_empty };

    /* Nulls are hard to foretell, and a compiler would make a branch of a conditional. */
    ends[i] = put_text (ends[i], *either[nulls[cells.rows[i]]], nulls[cells.rows[i]]);
  }
}

/* Appends to each string what `PUT` writes at `to` for `row`. */
#define PACK_EACH(PUT)                                                                                       \
  for (gsize i = 0; i < cells.count; i++) {                                                                  \
    guint32 row = cells.rows[i];                                                                             \
    char *to = ends[i];                                                                                      \
                                                                                                             \
    ends[i] = mr_column_is_null (&column, row) ? mr_code_put (to, MR_CODE_NULL) : (PUT);                     \
  }

G_NO_INLINE static void
pack_band (const MrColumn *from, const MrStringCells *band, char **ends)
{
  const MrColumn column = *from;
  const MrStringCells cells = { from, band->rows, band->count, band->in_a_row };
  MrStorage storage = mr_column_storage (&column);
  MrCodeTag tag;

  if (suits_kernels (&column, &tag) && pack_small (cells, tag, ends))
    return;
  if (storage == MR_STORAGE_TEXT)
    pack_texts (cells, ends);
  else if (column.type == MR_TYPE_DECIMAL)
    PACK_EACH (put_decimal (to, mr_column_decimal (&column, row)))
  else if (storage == MR_STORAGE_INT)
    PACK_EACH (put_int (to, column.ints[row]))
  else if (storage == MR_STORAGE_FLAG)
    PACK_EACH (mr_code_put (to, 1U + column.flags[row]))
  else
    PACK_EACH (put_raw (to, MR_CODE_64, &column.reals[row], sizeof (double)))
}

MrText *
mr_pack (const MrPacker *packer, const MrColumn *columns, MrRows rows, MrArena *arena)
{
  MrText *strings = mr_strings_new (rows.count, arena);
  const guint32 *index = mr_rows_index (rows, arena);
  const MrColumn **flat = mr_arena_array (arena, const MrColumn *, packer->schema->count);
  guint n_flat = 0;
  gsize more = 0;

  for (guint c = 0; c < packer->schema->count; c++) {
    MrStringCells cells = { &columns[c], index, rows.count, !rows.index };

    if (!packer->needed[c])
      continue;
    if (packer->members[c])
      cells.column = pack_nested (packer->members[c], cells, arena);
    else if (columns[c].type == MR_TYPE_OBJECT)
      cells.column = pack_objects (packer->kept, cells, arena);
    more += allow_for (strings, cells);
    flat[n_flat++] = cells.column;
  }
  mr_strings_place (strings, rows.count, more, arena);
  for (guint32 first = 0; first < rows.count; first += MR_BAND_ROWS) {
    guint32 count = MIN (MR_BAND_ROWS, rows.count - first);
    const MrStringCells band = { NULL, index + first, count, !rows.index };
    char *ends[MR_BAND_ROWS];

    for (guint32 i = 0; i < count; i++)
      ends[i] = mr_string_end (&strings[first + i]);
    for (guint c = 0; c < n_flat; c++)
      pack_band (flat[c], &band, ends);
    for (guint32 i = 0; i < count; i++)
      mr_string_end_at (&strings[first + i], ends[i]);
  }
  return strings;
}

/* Unpacking */

static inline void
get_raw (const char **at, void *data, gsize size)
{
  memcpy (data, *at, size);
  *at += size;
}

static inline gint64
unfold (guint64 folded)
{
  return (gint64) (folded >> 1 ^ -(folded & 1));
}

/* Of a null, some number. */
static inline gint64
get_int (const char **at, guint64 code)
{
  gint64 value = unfold (code - MR_CODE_SMALL);

  if (code == MR_CODE_64)
    get_raw (at, &value, sizeof value);
  return value;
}

static inline MrText
get_text (const char **at, guint64 code)
{
  MrText text = { *at, code - (code != MR_CODE_NULL) };

  *at += text.size;
  return text;
}

static MrDecimal
get_decimal (const char **at, guint64 code, MrArena *arena)
{
  MrDecimal value = { 0 };

  if (code >= MR_CODE_SMALL)
    return mr_decimal_of (unfold ((code - MR_CODE_SMALL) >> MR_CODE_SCALE_BITS),
                          (gint32) ((code - MR_CODE_SMALL) % (1 << MR_CODE_SCALE_BITS)));
  if (code == MR_CODE_LIMBS) {
    value.n_limbs = (gint32) get_int (at, mr_code_get (at));

    guint64 *limbs = mr_arena_alloc (arena, limbs_size (value));
    get_raw (at, limbs, limbs_size (value));
    value.limbs = limbs;
  } else {
    get_raw (at, &value.unscaled, sizeof value.unscaled);
  }
  value.scale = (gint32) get_int (at, mr_code_get (at));
  return value;
}

/* Runs `GET` for each `row` of the band, with its `code` read and `at` past that. */
#define UNPACK_EACH(GET)                                                                                     \
  for (gsize i = 0, row = first; i < count; i++, row++) {                                                    \
    const char *at = positions[i];                                                                           \
    guint64 code = mr_code_get (&at);                                                                        \
                                                                                                             \
    column.nulls[row] = code == MR_CODE_NULL;                                                                \
    GET;                                                                                                     \
    positions[i] = at;                                                                                       \
  }

/* The column stays narrow while its values have the scale of the first. Gives the end of the value. */
static const char *
unpack_decimal (MrColumn *column, guint32 row, const char *at, guint64 code, MrArena *arena)
{
  if (code == MR_CODE_NULL)
    return at;

  MrValue value = { .type = MR_TYPE_DECIMAL, .decimal = get_decimal (&at, code, arena) };
  if (!column->wide && value.decimal.scale != column->scale && !memchr (column->nulls, FALSE, row))
    column->scale = value.decimal.scale;
  mr_column_set (column, row, &value, arena);
  return at;
}

G_NO_INLINE static void
unpack_band (MrColumn *into, gsize first, gsize count, const char **positions, MrArena *arena)
{
  const MrColumn column = *into;
  MrStorage storage = mr_type_storage (column.type);
  MrCodeTag tag;

  if (suits_kernels (&column, &tag)
      && MR_KERNELS (mr_code_kernels)->get (positions, count, tag, column.ints + first, column.nulls + first))
    return;
  if (storage == MR_STORAGE_INT)
    UNPACK_EACH (column.ints[row] = get_int (&at, code))
  else if (storage == MR_STORAGE_TEXT)
    UNPACK_EACH (column.texts[row] = get_text (&at, code))
  else if (storage == MR_STORAGE_FLAG)
    UNPACK_EACH (column.flags[row] = code > 1)
  else if (storage == MR_STORAGE_REAL)
    UNPACK_EACH (memcpy (&column.reals[row], at, sizeof (double)); at += code ? sizeof (double) : 0)
  else
    UNPACK_EACH (at = unpack_decimal (into, (guint32) row, at, code, arena))
}

/* A struct or list from the text that pack_nested() made of it. */
static MrColumn
unpack_nested (const MrPacker *members, MrType type, MrColumn packed, MrArena *arena)
{
  guint32 *starts = mr_arena_array (arena, guint32, packed.length + 1), total = 0;

  for (guint32 i = 0; i < packed.length; i++) {
    starts[i] = total;
    for (const char *at = packed.texts[i].data; at < mr_string_end (&packed.texts[i]); total++)
      get_text (&at, mr_code_get (&at));
  }
  starts[packed.length] = total;

  MrText *entries = mr_arena_array (arena, MrText, total);
  for (guint32 i = 0; i < packed.length; i++) {
    const char *at = packed.texts[i].data;

    for (guint32 n = starts[i]; n < starts[i + 1]; n++)
      entries[n] = get_text (&at, mr_code_get (&at));
  }
  return (MrColumn){ .type = type,
                     .length = packed.length,
                     .nulls = packed.nulls,
                     .data = type == MR_TYPE_LIST || packed.nulls ? starts : NULL,
                     .members = mr_unpack (members, entries, total, arena),
                     .n_members = members->schema->count };
}

static MrColumn
unpack_objects (MrColumn packed, MrArena *arena)
{
  MrColumn column = mr_column_new (MR_TYPE_OBJECT, packed.length, arena);
  MrRows rows = mr_column_present (&packed, mr_rows_all (packed.length), arena);

  column.nulls = packed.nulls;
  MR_EACH_ROW (row, rows) {
    const char *at = packed.texts[row].data + 1;
    MrValue value = { .type = (MrType) at[-1] };

    if (mr_type_storage (value.type) == MR_STORAGE_TEXT)
      value.text = (MrText){ at, packed.texts[row].size - 1 };
    else if (value.type == MR_TYPE_DECIMAL)
      value.decimal = get_decimal (&at, mr_code_get (&at), arena);
    else
      get_raw (&at, &value.integer, sizeof value.integer);
    column.objects[row] = value;
  }
  return column;
}

static MrColumn
flat_column (const MrField *field, guint32 count, MrArena *arena)
{
  MrColumn column = mr_column_new (
      field->members || field->type == MR_TYPE_OBJECT ? MR_TYPE_BYTES : field->type, count, arena);

  column.nulls = mr_arena_alloc (arena, count);
  column.scale = field->type == MR_TYPE_DECIMAL ? MAX (field->scale, 0) : 0;
  return column;
}

MrColumn *
mr_unpack (const MrPacker *packer, const MrText *packed, guint32 count, MrArena *arena)
{
  const MrSchema *schema = packer->schema;
  MrColumn *columns = mr_arena_array0 (arena, MrColumn, schema->count);

  for (guint c = 0; c < schema->count; c++)
    if (packer->needed[c])
      columns[c] = flat_column (schema->fields[c], count, arena);
  for (guint32 first = 0; first < count; first += MR_BAND_ROWS) {
    guint32 size = MIN (MR_BAND_ROWS, count - first);
    const char *positions[MR_BAND_ROWS];

    for (guint32 i = 0; i < size; i++)
      positions[i] = packed[first + i].data;
    for (guint c = 0; c < schema->count; c++)
      if (packer->needed[c])
        unpack_band (&columns[c], first, size, positions, arena);
  }
  for (guint c = 0; c < schema->count; c++) {
    if (packer->needed[c] && !memchr (columns[c].nulls, TRUE, count))
      columns[c].nulls = NULL;
    if (packer->needed[c] && packer->members[c])
      columns[c] = unpack_nested (packer->members[c], schema->fields[c]->type, columns[c], arena);
    else if (packer->needed[c] && schema->fields[c]->type == MR_TYPE_OBJECT)
      columns[c] = unpack_objects (columns[c], arena);
  }
  return columns;
}
