#include "formats/parquet/plain.h"

#include "engine/data/convert.h"
#include "formats/parquet/bytes.h"
#include "formats/parquet/decimals.h"
#include "formats/parquet/leaf.h"

enum { BLOCK = 32 };

static void
refuse (MrParquetValues *values, guint32 i, const char *reason)
{
  const char *name = mr_parquet_node_name (values->leaf);

  mr_faults_add (&values->faults, values->arena,
                 (MrFault){ .row = i,
                            .column = name,
                            .reason = mr_arena_printf (values->arena, "%s: %s", name, reason) });
}

static MrText
between (const char *start, const char *end)
{
  return (MrText){ start, end - start };
}

/* Each of the values as `Type`. */
#define CONVERT(Type, values, member)                                                                        \
  ({                                                                                                         \
    const MrRows rows = (values)->rows;                                                                      \
    const typeof (*(values)->column->member) *from = (values)->column->member;                               \
    typeof (Type) *to = mr_arena_array ((values)->arena, Type, rows.count);                                  \
                                                                                                             \
    for (guint32 i = 0; i < rows.count; i++)                                                                 \
      to[i] = (Type) from[mr_rows_at (rows, i)];                                                             \
    (MrText){ (const char *) to, rows.count * sizeof *to };                                                  \
  })

static MrText
plain_words (const MrParquetValues *values)
{
  if (values->rows.index)
    return CONVERT (gint64, values, ints);
  return (MrText){ values->column->data, values->rows.count * sizeof (gint64) };
}

static MrText
plain_wholes (const MrParquetValues *values)
{
  return values->leaf->physical == MR_PARQUET_INT32 ? CONVERT (gint32, values, ints) : plain_words (values);
}

/* Text */

static void
refuse_surrogates (MrParquetValues *values, const MrText *texts, MrRows rows)
{
  for (guint32 i = 0; i < rows.count; i++) {
    const char *reason = mr_parquet_vet_text (texts[mr_rows_at (rows, i)]);

    if (reason)
      refuse (values, i, reason);
  }
}

static MrText
plain_texts (MrParquetValues *values, const MrText *texts, MrRows rows)
{
  guint32 *sizes = mr_arena_array (values->arena, guint32, rows.count);
  gsize total = (gsize) rows.count * MR_PARQUET_LENGTH;

  for (guint32 i = 0; i < rows.count; i++) {
    gsize size = texts[mr_rows_at (rows, i)].size;

    sizes[i] = MIN (size, G_MAXUINT32);
    total += size;
  }

  char *start = mr_arena_alloc (values->arena, total), *out = start;
  for (guint32 i = 0; i < rows.count; i++) {
    MrText text = texts[mr_rows_at (rows, i)];

    out = mr_parquet_put_length (out, text.size);
    if (G_LIKELY (text.size <= 2 * (gsize) BLOCK)) {
      memcpy (out, text.data, BLOCK);
      if (text.size > BLOCK)
        memcpy (out + BLOCK, text.data + BLOCK, BLOCK);
    } else {
      memcpy (out, text.data, text.size);
    }
    out += text.size;
  }
  if (values->leaf->type == MR_TYPE_STRING && mr_parquet_vet_text (between (start, out)))
    refuse_surrogates (values, texts, rows);
  values->sizes = sizes;
  return between (start, out);
}

static MrText
plain_spelled (MrParquetValues *values)
{
  MrText *texts = mr_arena_array (values->arena, MrText, values->rows.count);

  for (guint32 i = 0; i < values->rows.count; i++) {
    MrValue value = mr_column_get (values->column, mr_rows_at (values->rows, i));

    texts[i] = mr_text_copy (mr_value_format (&value, &(MrSpelling){ 0 }, values->arena), values->arena);
  }
  return plain_texts (values, texts, mr_rows_all (values->rows.count));
}

/* Decimals */

static MrText
plain_measured (MrParquetValues *values)
{
  guint32 *sizes = mr_arena_array (values->arena, guint32, values->rows.count);
  gsize most = 0;

  MR_EACH_ROW (row, values->rows)
    most += mr_parquet_held_size (mr_column_decimal (values->column, row));

  char *start = mr_arena_alloc (values->arena, most), *out = start;
  for (guint32 i = 0; i < values->rows.count; i++) {
    char *end = mr_parquet_hold_decimal (mr_column_decimal (values->column, mr_rows_at (values->rows, i)),
                                         out, values->arena);

    sizes[i] = end - out - MR_PARQUET_LENGTH;
    out = end;
  }
  values->sizes = sizes;
  return between (start, out);
}

/* Whether a column's 64-bit integers are what the leaf takes, as they are. */
static gboolean
is_ready (const MrParquetValues *values)
{
  const MrParquetNode *leaf = values->leaf;
  const gint64 *ints = values->column->ints;

  if (values->column->wide || values->column->scale != leaf->scale || leaf->width > sizeof (MrInt128))
    return FALSE;
  if (leaf->physical == MR_PARQUET_FIXED)
    return TRUE;

  guint64 most = (guint64) mr_powers_of_ten[leaf->precision] - 1;
  gboolean beyond = FALSE;
  MR_EACH_ROW (row, values->rows)
    beyond |= (guint64) ints[row] + most > 2 * most;
  return !beyond;
}

static char *
put_fitted (MrParquetValues *values, guint32 i, char *out)
{
  MrDecimal value = mr_column_decimal (values->column, mr_rows_at (values->rows, i));
  const char *reason = mr_parquet_fit_decimal (values->leaf, &value, values->arena);

  if (!reason)
    return mr_parquet_put_decimal (values->leaf, value, out);
  refuse (values, i, reason);
  return out;
}

static MrText
plain_decimals (MrParquetValues *values)
{
  const MrRows rows = values->rows;
  guint width = values->leaf->width;
  gboolean ready = is_ready (values);

  if (ready && values->leaf->physical != MR_PARQUET_FIXED)
    return plain_wholes (values);

  const gint64 *ints = values->column->ints;
  char *start = mr_arena_alloc (values->arena, (gsize) rows.count * width), *out = start;
  for (guint32 i = 0; i < rows.count; i++)
    out = ready ? mr_parquet_put_wide (ints[mr_rows_at (rows, i)], width, out) : put_fitted (values, i, out);
  return between (start, out);
}

MrText
mr_parquet_plain (MrParquetValues *values)
{
  if (values->rows.count == 0)
    return mr_text_empty;
  if (values->leaf->measured)
    return plain_measured (values);
  switch (values->leaf->type) {
  case MR_TYPE_BOOLEAN:
    return CONVERT (guint8, values, flags);
  case MR_TYPE_FLOAT:
    return CONVERT (float, values, reals);
  case MR_TYPE_DOUBLE:
    return plain_words (values);
  case MR_TYPE_DECIMAL:
    return plain_decimals (values);
  case MR_TYPE_STRING:
  case MR_TYPE_BYTES:
    return mr_column_storage (values->column) == MR_STORAGE_TEXT
               ? plain_texts (values, values->column->texts, values->rows)
               : plain_spelled (values);
  default:
    return plain_wholes (values);
  }
}
