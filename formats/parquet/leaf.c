#include "formats/parquet/leaf.h"

enum { SURROGATE_LEAD = 0xED };

static void
fill_gaps (MrColumn *merged, const MrColumn *column, MrRows rows, MrArena *arena)
{
  gboolean alike = merged->wide == column->wide && merged->scale == column->scale;
  MrStorage storage = mr_column_storage (merged);

  for (guint32 i = 0; i < rows.count; i++) {
    guint32 row = mr_rows_at (rows, i);

    if (row == MR_NO_ROW || mr_column_is_null (column, row) || !mr_column_is_null (merged, i))
      continue;
    merged->nulls[i] = FALSE;
    if (storage == MR_STORAGE_TEXT) {
      merged->texts[i] = column->texts[row];
    } else if (alike && storage == MR_STORAGE_INT) {
      merged->ints[i] = column->ints[row];
    } else {
      MrValue value = mr_column_get (column, row);
      mr_column_set (merged, i, &value, arena);
    }
  }
}

void
mr_parquet_merge (MrColumn *merged, const MrColumn *column, MrRows rows, MrArena *arena)
{
  if (merged->data)
    fill_gaps (merged, column, rows, arena);
  else
    *merged = mr_column_take (column, mr_rows_index (rows, arena), rows.count, arena);
}

/* Readers refuse a whole file for one string that is not UTF-8. */
const char *
mr_parquet_vet_text (MrText text)
{
  for (const char *at = text.data; (at = memchr (at, SURROGATE_LEAD, text.data + text.size - at)); at++)
    if (mr_text_surrogate_at (text, at - text.data))
      return "the text holds half of a surrogate pair, which UTF-8 cannot hold";
  return NULL;
}

const char *
mr_parquet_fit_decimal (const MrParquetNode *leaf, MrDecimal *value, MrArena *arena)
{
  MrDecimal given = *value;

  if ((given.scale == leaf->scale || mr_decimal_rescale (given, leaf->scale, arena, value))
      && mr_decimal_precision (*value) <= leaf->precision)
    return NULL;
  return mr_arena_printf (
      arena, "%s does not fit decimal(%d,%d); give the column a length and scale that hold it",
      mr_text_show (mr_decimal_format (given, arena), arena), leaf->precision, leaf->scale);
}
