#include "formats/cobol/decode/total.h"

#include "engine/data/error.h"
#include "engine/data/value.h"

typedef struct {
  const MrItem *type;
  gboolean counts; /* it has no cells */
  MrItemCells cells;
} Term;

struct MrTotal {
  Term stated;
  GArray *terms;
};

static gboolean
term_init (Term *term, const MrItem *type, const MrItem *item, GError **error)
{
  *term = (Term){ type, .counts = !item };
  if (!item)
    return TRUE;
  if (item->type == MR_TYPE_STRUCT || item->type == MR_TYPE_BYTES)
    return mr_fail (error, MR_ERROR_INVALID, "%s (%s) is no number", item->name, item->where);

  g_autoptr (MrField) exact = mr_field_new (item->name, MR_TYPE_DECIMAL);
  gboolean is_exact = item->type == MR_TYPE_LONG || item->type == MR_TYPE_DECIMAL;
  return mr_cells_plan (&term->cells, item, is_exact ? NULL : exact, mr_simd_level (), error);
}

static void
term_clear (gpointer term)
{
  mr_cells_clear (&((Term *) term)->cells);
}

MrTotal *
mr_total_new (const MrItem *holder, const MrItem *item, GError **error)
{
  MrTotal *total = g_new (MrTotal, 1);

  total->terms = g_array_new (FALSE, FALSE, sizeof (Term));
  g_array_set_clear_func (total->terms, term_clear);
  if (term_init (&total->stated, holder, item, error))
    return total;
  mr_total_free (total);
  return NULL;
}

void
mr_total_free (MrTotal *total)
{
  term_clear (&total->stated);
  g_array_unref (total->terms);
  g_free (total);
}

gboolean
mr_total_add (MrTotal *total, const MrItem *type, const MrItem *item, GError **error)
{
  g_array_set_size (total->terms, total->terms->len + 1);
  return term_init (&g_array_index (total->terms, Term, total->terms->len - 1), type, item, error);
}

const MrItem *
mr_total_holder (const MrTotal *total)
{
  return total->stated.type;
}

static MrColumn
read_term (const Term *term, MrReading *reading, MrRows records)
{
  return mr_cells_probe (&term->cells, mr_site_new (reading->pass, NULL, records), NULL);
}

static MrDecimal
sum (const MrColumn *column, MrArena *arena)
{
  MrDecimal total = mr_decimal_of (0, column->scale);

  for (guint32 row = 0; row < column->length; row++)
    if (column->wide && !mr_column_is_null (column, row))
      total = mr_decimal_add (total, column->decimals[row], arena);
    else if (!column->wide)
      total.unscaled += mr_column_is_null (column, row) ? 0 : column->ints[row];
  return total;
}

MrSubtotal
mr_total_read (const MrTotal *total, MrReading *reading)
{
  MrArena *arena = reading->pass->arena;
  MrRows holders = mr_reading_select (reading, total->stated.type);
  MrColumn stated = read_term (&total->stated, reading, holders);
  MrSubtotal part = { .holders = holders.count, .stated = sum (&stated, arena) };

  MR_EACH_ROW (record, holders)
    if (mr_column_is_null (&stated, record_i))
      mr_reading_fail (reading, record,
                       mr_arena_printf (arena, "%s holds no number, so the file cannot be checked",
                                        total->stated.cells.item->name));
  for (guint i = 0; i < total->terms->len; i++) {
    const Term *term = &g_array_index (total->terms, Term, i);
    MrRows records =
        term->type ? mr_reading_select (reading, term->type) : mr_rows_all (reading->pass->count);
    MrColumn values = term->counts ? (MrColumn){ 0 } : read_term (term, reading, records);

    part.found = mr_decimal_add (
        part.found, term->counts ? mr_decimal_of (records.count, 0) : sum (&values, arena), arena);
  }
  return part;
}

static const char *
describe_terms (const MrTotal *total, MrArena *arena)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < total->terms->len; i++) {
    const Term *term = &g_array_index (total->terms, Term, i);

    g_string_append (text, i ? " and " : term->counts ? "the count of " : "the sum of ");
    g_string_append (text, !term->counts ? term->cells.item->name
                           : term->type  ? term->type->name
                                         : "all records");
  }
  return mr_arena_printf (arena, "%s", text->str);
}

/* NULL if all is well. */
static const char *
verify (const MrTotal *total, const MrSubtotal *file, MrArena *arena)
{
  const char *name = total->stated.cells.item->name;

  if (file->holders == 0)
    return mr_arena_printf (arena,
                            "%s is missing, so there is no %s to check the file by. Is the file complete?",
                            total->stated.type->name, name);
  if (mr_decimal_compare (file->stated, file->found) == 0)
    return NULL;

  MrText stated = mr_decimal_format (file->stated, arena), found = mr_decimal_format (file->found, arena);
  return mr_arena_printf (arena, "the check fails: %s of %s is %.*s, but %s is %.*s", name,
                          total->stated.type->name, (int) stated.size, stated.data,
                          describe_terms (total, arena), (int) found.size, found.data);
}

static MrDecimal
keep (MrDecimal decimal, MrArena *arena)
{
  return mr_value_copy (&(MrValue){ .type = MR_TYPE_DECIMAL, .decimal = decimal }, arena).decimal;
}

void
mr_total_follow (const MrTotal *total, MrSubtotal *file, MrArena *arena, MrSubtotal part, MrReading *reading)
{
  const MrPass *pass = reading->pass;

  if (!pass->starts_file)
    part = (MrSubtotal){ file->holders + part.holders,
                         mr_decimal_add (keep (file->stated, pass->arena), part.stated, pass->arena),
                         mr_decimal_add (keep (file->found, pass->arena), part.found, pass->arena) };
  mr_arena_reset (arena);
  *file = (MrSubtotal){ part.holders, keep (part.stated, arena), keep (part.found, arena) };

  const char *reason = pass->ends_file && !reading->failure ? verify (total, file, pass->arena) : NULL;
  if (reason)
    mr_reading_fail (reading, pass->count - 1, reason);
}

void
mr_total_check_holders (const MrTotal *total, MrReading *reading)
{
  MrRows holders =
      reading->pass->verdicts.troubles ? mr_reading_select (reading, total->stated.type) : (MrRows){ 0 };

  MR_EACH_ROW (record, holders) {
    const MrTrouble *trouble = mr_reading_trouble (reading, record);

    if (trouble)
      mr_reading_fail (
          reading, record,
          mr_arena_printf (reading->pass->arena, "the file cannot be checked, since this %s is bad: %s",
                           total->stated.type->name, mr_pass_explain (reading->pass, record, trouble)));
  }
}
