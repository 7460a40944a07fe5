#include "formats/cobol/decode/carry.h"

#include "formats/cobol/decode/shape.h"

struct MrCarry {
  const MrItem *holder, *item;
  MrField *field;
  guint number;
  gboolean required;
  MrItem *view;
  MrItemCells cells;
};

MrCarry *
mr_carry_new (const MrItem *holder, const MrItem *item, const MrField *field, guint number, gboolean required,
              GError **error)
{
  MrCarry *carry = g_new (MrCarry, 1);

  *carry = (MrCarry){ holder, item, mr_field_ref (field), number, .required = required };
  if (mr_cells_plan (&carry->cells, mr_item_read_as (item, field, &carry->view), field, mr_simd_level (),
                     error))
    return carry;
  mr_carry_free (carry);
  return NULL;
}

void
mr_carry_free (MrCarry *carry)
{
  mr_cells_clear (&carry->cells);
  mr_field_unref (carry->field);
  g_free (carry->view);
  g_free (carry);
}

const MrItem *
mr_carry_item (const MrCarry *carry)
{
  return carry->item;
}

const MrField *
mr_carry_field (const MrCarry *carry)
{
  return carry->field;
}

void
mr_carry_follow (const MrCarry *carry, GByteArray **kept, MrReading *reading)
{
  const MrPass *pass = reading->pass;
  MrRows holders = mr_reading_select (reading, carry->holder);

  if (pass->starts_file)
    g_clear_pointer (kept, g_byte_array_unref);
  if (*kept)
    reading->carried[carry->number] =
        mr_text_copy ((MrText){ (const char *) (*kept)->data, (*kept)->len }, pass->arena);
  if (holders.count == 0)
    return;

  MrText last = pass->records[mr_rows_at (holders, holders.count - 1)];
  if (!*kept)
    *kept = g_byte_array_sized_new (last.size + 1);
  g_byte_array_append (g_byte_array_set_size (*kept, 0), (const guint8 *) last.data, last.size);
}

/* A pass over the holders that the reading's records may take their value from. */
static MrPass *
gather_holders (const MrReading *reading, MrText before, MrRows holders)
{
  const MrPass *pass = reading->pass;
  MrText *records = mr_arena_array (pass->arena, MrText, holders.count + 1);
  guint32 count = 0;

  if (before.data)
    records[count++] = before;
  MR_EACH_ROW (record, holders)
    records[count++] = pass->records[record];

  MrPass *gathered = mr_rules_pass (reading->rules, records, count, pass->arena);
  gathered->ending = pass->ending;
  return gathered;
}

static void
blame (const MrCarry *carry, MrPass *pass, guint32 record, const char *cause)
{
  /* The record's own troubles come first. */
  mr_pass_blame (pass, record,
                 mr_trouble_said (NULL, (gint64) pass->records[record].size,
                                  mr_arena_printf (pass->arena, "%s cannot be carried from %s: %s",
                                                   carry->item->name, carry->holder->name, cause)));
}

MrColumn
mr_carry_read (const MrCarry *carry, MrReading *reading, MrRows records)
{
  MrPass *pass = reading->pass;
  MrRows holders = mr_reading_select (reading, carry->holder);
  MrPass *sources = gather_holders (reading, reading->carried[carry->number], holders);
  guint32 *from = mr_arena_array (pass->arena, guint32, pass->count),
          source = sources->count - holders.count - 1;
  MrVerdicts verdicts;
  MrColumn values =
      mr_cells_probe (&carry->cells, mr_site_new (sources, NULL, mr_rows_all (sources->count)), &verdicts);

  /* Before the first holder, `source` is one less than 0, which is MR_NO_ROW. */
  for (guint32 record = 0, next = 0; record < pass->count; record++) {
    gboolean holds = next < holders.count && mr_rows_at (holders, next) == record;

    next += holds;
    from[record] = source += holds;
  }
  MR_EACH_ROW (record, records) {
    const MrTrouble *trouble = from[record] == MR_NO_ROW ? NULL : mr_verdicts_get (&verdicts, from[record]);

    if (trouble)
      blame (carry, pass, record, mr_pass_explain (sources, from[record], trouble));
    else if (from[record] == MR_NO_ROW && carry->required)
      blame (carry, pass, record, "none comes before this record");
  }
  return mr_column_take (&values, from, pass->count, pass->arena);
}
