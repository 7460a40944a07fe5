#include "formats/cobol/decode/extras.h"

static MrType
type_of (MrExtra extra)
{
  return extra == MR_EXTRA_TYPE || extra == MR_EXTRA_FILE ? MR_TYPE_STRING : MR_TYPE_LONG;
}

MrField *
mr_extra_field (MrExtra extra, const char *name)
{
  return mr_field_new (name, type_of (extra));
}

static void
fill_types (MrText *texts, const MrReading *reading, const guint32 *records, guint32 count)
{
  const GPtrArray *types = mr_rules_types (reading->rules);
  MrText *names = mr_arena_array (reading->pass->arena, MrText, types->len);

  for (guint i = 0; i < types->len; i++)
    names[i] = mr_text_copy (mr_text_of (((const MrItem *) types->pdata[i])->name), reading->pass->arena);
  for (guint32 row = 0; row < count; row++)
    texts[row] = names[reading->types[records[row]]];
}

static void
fill_file (MrText *texts, const MrReading *reading, guint32 count)
{
  g_autofree char *valid = g_utf8_make_valid (reading->file, -1);
  MrText name = mr_text_copy (mr_text_of (valid), reading->pass->arena);

  for (guint32 row = 0; row < count; row++)
    texts[row] = name;
}

static gint64
number_of (MrExtra extra, const MrReading *reading, guint32 record)
{
  switch (extra) {
  case MR_EXTRA_NUMBER:
    return (gint64) (reading->first_number + record);
  case MR_EXTRA_LENGTH:
    return (gint64) reading->pass->records[record].size;
  case MR_EXTRA_KEY:
    return (gint64) (reading->first_key + record);
  default:
    return reading->parents ? reading->parents[record] : 0;
  }
}

MrColumn
mr_extra_column (MrExtra extra, const MrReading *reading, const guint32 *records, guint32 count)
{
  MrColumn column = mr_column_new (type_of (extra), count, reading->pass->arena);

  if (extra == MR_EXTRA_TYPE)
    fill_types (column.texts, reading, records, count);
  else if (extra == MR_EXTRA_FILE)
    fill_file (column.texts, reading, count);
  else
    for (guint32 row = 0; row < count; row++)
      column.ints[row] = number_of (extra, reading, records[row]);
  for (guint32 row = 0; extra == MR_EXTRA_PARENT_KEY && row < count; row++)
    if (!column.ints[row])
      mr_column_set_null (&column, row, reading->pass->arena);
  return column;
}
