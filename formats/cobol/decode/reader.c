#include "formats/cobol/decode/reader.h"

#include "formats/cobol/decode/length.h"

enum { MOST_VALUES = 1 << 19 };

struct MrReader {
  const MrRules *rules;
  const MrFamilies *families;
  GPtrArray *validators; /* of MrDecoder, for each 01 level in use */
  GPtrArray *streams, *carries, *totals;
  gboolean takes_all; /* its one stream has a row for every record that has a type */
  gboolean gives_keys;
};

struct MrReaderState {
  MrFamilyState *families;
  GPtrArray *carries; /* of MrCarryState */
  MrSubtotal *totals;
  GPtrArray *arenas; /* for each total */
};

MrReader *
mr_reader_new (const MrRules *rules, const MrFamilies *families, gboolean any_surplus)
{
  const GPtrArray *records = mr_rules_records (rules);
  MrReader reader = { rules,
                      families,
                      g_ptr_array_new_with_free_func ((GDestroyNotify) mr_decoder_free),
                      g_ptr_array_new_with_free_func ((GDestroyNotify) mr_stream_free),
                      g_ptr_array_new_with_free_func ((GDestroyNotify) mr_carry_free),
                      .totals = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_total_free) };

  /* Only a field's own pattern can make this fail, and the layout has checked those. */
  for (guint i = 0; i < records->len; i++)
    g_ptr_array_add (reader.validators,
                     mr_decoder_new (rules, records->pdata[i], &(MrShapeOptions){ 0 }, any_surplus, NULL));
  return g_memdup2 (&reader, sizeof reader);
}

void
mr_reader_free (MrReader *reader)
{
  g_ptr_array_unref (reader->validators);
  g_ptr_array_unref (reader->streams);
  g_ptr_array_unref (reader->carries);
  g_ptr_array_unref (reader->totals);
  g_free (reader);
}

const MrStream *
mr_reader_add_stream (MrReader *reader, const MrStreamOptions *options, GError **error)
{
  MrStream *stream = mr_stream_new (reader->rules, reader->families, options, error);

  if (stream)
    g_ptr_array_add (reader->streams, stream);
  reader->gives_keys |= options->extras[MR_EXTRA_KEY] || options->extras[MR_EXTRA_PARENT_KEY];
  reader->takes_all = reader->streams->len == 1 && !options->type && !options->table
                      && !mr_families_have (reader->families, TRUE);
  return stream;
}

const MrCarry *
mr_reader_add_carry (MrReader *reader, const MrItem *holder, const MrItem *item, const MrField *field,
                     gboolean required, GError **error)
{
  MrCarry *carry = mr_carry_new (holder, item, field, reader->carries->len, required, error);

  if (carry)
    g_ptr_array_add (reader->carries, carry);
  return carry;
}

void
mr_reader_add_total (MrReader *reader, MrTotal *total)
{
  g_ptr_array_add (reader->totals, total);
}

static gboolean
has_families (const MrReader *reader)
{
  return mr_families_have (reader->families, TRUE) || mr_families_have (reader->families, FALSE);
}

gboolean
mr_reader_is_ordered (const MrReader *reader)
{
  return has_families (reader) || reader->carries->len || reader->totals->len;
}

gboolean
mr_reader_gives_keys (const MrReader *reader)
{
  return reader->gives_keys;
}

const char *
mr_reader_why_whole (const MrReader *reader)
{
  if (reader->totals->len)
    return "a control total is checked over the whole file";
  if (reader->carries->len)
    return "it carries an item to later records, which may be in another share";
  return mr_families_are_apart (reader->families)
             ? NULL
             : "it has several kinds of family with keys, so a parent may be in another share";
}

const MrItem *
mr_reader_required (const MrReader *reader)
{
  const MrItem *item = mr_rules_required (reader->rules);

  return item || !reader->totals->len ? item : mr_total_holder (reader->totals->pdata[0]);
}

guint32
mr_reader_most_records (const MrReader *reader, MrEnding ending)
{
  guint64 weight = 1;

  for (guint i = 0; i < reader->validators->len; i++)
    weight = MAX (weight, mr_decoder_weight (reader->validators->pdata[i], ending));
  for (guint i = 0; i < reader->streams->len; i++)
    weight = MAX (weight, mr_stream_weight (reader->streams->pdata[i], ending));
  return MAX (MOST_VALUES / weight, 1);
}

MrReaderState *
mr_reader_state_new (const MrReader *reader)
{
  MrReaderState state = { mr_family_state_new (reader->families),
                          g_ptr_array_new_with_free_func ((GDestroyNotify) mr_carry_state_free),
                          g_new0 (MrSubtotal, reader->totals->len),
                          g_ptr_array_new_with_free_func ((GDestroyNotify) mr_arena_free) };

  for (guint i = 0; i < reader->carries->len; i++)
    g_ptr_array_add (state.carries, mr_carry_state_new ());
  for (guint i = 0; i < reader->totals->len; i++)
    g_ptr_array_add (state.arenas, mr_arena_new ());
  return g_memdup2 (&state, sizeof state);
}

void
mr_reader_state_free (MrReaderState *state)
{
  g_free (state->families);
  g_ptr_array_unref (state->carries);
  g_free (state->totals);
  g_ptr_array_unref (state->arenas);
  g_free (state);
}

void
mr_reader_sort (const MrReader *reader, MrReading *reading)
{
  mr_length_check_last (reading->pass);
  reading->types = mr_rules_sort (reader->rules, reading->pass);
  reading->subtotals = mr_arena_array (reading->pass->arena, MrSubtotal, reader->totals->len);
  for (guint i = 0; i < reader->totals->len; i++)
    reading->subtotals[i] = mr_total_read (reader->totals->pdata[i], reading);
}

void
mr_reader_follow (const MrReader *reader, MrReaderState *state, MrReading *reading)
{
  if (has_families (reader))
    mr_families_link (reader->families, state->families, reading);
  reading->carried = mr_arena_array0 (reading->pass->arena, MrCarried, reader->carries->len);
  for (guint i = 0; i < reader->carries->len; i++)
    mr_carry_follow (reader->carries->pdata[i], state->carries->pdata[i], reading);
  for (guint i = 0; i < reader->totals->len; i++)
    mr_total_follow (reader->totals->pdata[i], &state->totals[i], state->arenas->pdata[i],
                     reading->subtotals[i], reading);
}

/* Whether a record is bad does not depend on whether a stream takes it. */
static void
validate_rest (const MrReader *reader, MrReading *reading)
{
  MrPass *pass = reading->pass;

  for (guint i = 0; i < reader->validators->len; i++) {
    const MrShape *shape = mr_decoder_shape (reader->validators->pdata[i]);
    MrRows records = mr_reading_select (reading, shape->item);

    if (pass->tallied)
      records = mr_rows_where (records, pass->tallied, FALSE, pass->arena);
    if (records.count)
      mr_decoder_run (reader->validators->pdata[i], pass, records, NULL,
                      mr_arena_array (pass->arena, MrColumn, shape->fields->count));
  }
}

void
mr_reader_validate (const MrReader *reader, MrReading *reading)
{
  reading->types = mr_rules_sort (reader->rules, reading->pass);
  validate_rest (reader, reading);
}

void
mr_reader_judge (const MrReader *reader, MrReading *reading)
{
  MrPass *pass = reading->pass;

  mr_length_check_last (pass);
  reading->types = mr_rules_sort (reader->rules, pass);
  pass->tallied = mr_arena_alloc0 (pass->arena, pass->count);
  for (guint i = 0; i < reader->streams->len; i++)
    mr_stream_judge (reader->streams->pdata[i], reading);
  validate_rest (reader, reading);
}

static MrRows
left_out (const MrReading *reading, const guint8 *given)
{
  const MrPass *pass = reading->pass;
  guint32 skipped = mr_rules_types (reading->rules)->len + MR_SKIPPED, count = 0;
  guint32 *index = mr_arena_array (pass->arena, guint32, pass->count);

  for (guint32 record = 0; (given || pass->matches) && record < pass->count; record++)
    if ((given ? !given[record] : reading->types[record] == skipped) && !mr_reading_trouble (reading, record))
      index[count++] = record;
  return (MrRows){ index, count };
}

MrRows
mr_reader_decode (const MrReader *reader, MrReading *reading, const gboolean *const *needed,
                  MrStreamRows *rows)
{
  MrPass *pass = reading->pass;
  MrStreamWork **work = mr_arena_array (pass->arena, MrStreamWork *, reader->streams->len);
  guint8 *given = reader->takes_all ? NULL : mr_arena_alloc0 (pass->arena, pass->count);
  guint32 record;

  pass->tallied = reader->takes_all ? NULL : mr_arena_alloc0 (pass->arena, pass->count);
  for (guint i = 0; i < reader->streams->len; i++)
    work[i] = mr_stream_decode (reader->streams->pdata[i], reading, needed[i]);
  if (!reader->takes_all)
    validate_rest (reader, reading);
  mr_families_disown (reader->families, reading);

  for (guint i = 0; i < reader->totals->len; i++)
    mr_total_check_holders (reader->totals->pdata[i], reading);
  const char *failure = mr_rules_check_ends (reader->rules, pass, reading->types, &record);
  if (failure)
    mr_reading_fail (reading, record, failure);

  for (guint i = 0; i < reader->streams->len; i++)
    rows[i] = mr_stream_assemble (reader->streams->pdata[i], work[i], reading, given);
  return left_out (reading, given);
}
