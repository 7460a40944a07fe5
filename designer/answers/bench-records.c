/* A page of records, and one record with its fields. */
#include "designer/answers/bench.h"
#include "designer/answers/bytes.h"
#include "engine/data/convert.h"
#include "formats/cobol/inspect/fields.h"

enum {
  USUAL_PAGE = 100,
  LONGEST_PAGE = 1000,
  START_SIZE = 240, /* of a record in a page */
  REST_SIZE = 16 << 10,
  MOST_BYTES = 1 << 20,
  MOST_FIELDS = 20000,
  LONGEST_VALUE = 2000,
};

/* Bytes that are in no record. It reads the file once more, and forwards only. */

typedef struct {
  MrInput *input;
  guint64 offset;
} Peeker;

static gboolean
say_peeked (MrBench *bench, Peeker *peeker, const char *key, guint64 offset, gsize size, GError **error)
{
  g_autofree char *bytes = g_malloc (size);

  if (!peeker->input && !(peeker->input = mr_input_open (bench->path, bench->compression, NULL, error)))
    return FALSE;

  gssize got = mr_input_skip (peeker->input, offset - peeker->offset, error)
                   ? mr_input_read (peeker->input, bytes, size, error)
                   : -1;
  if (got < 0)
    return FALSE;
  peeker->offset = offset + got;
  mr_say_hex (bench->answer, key, (MrText){ bytes, got });
  return TRUE;
}

/* The file from where no more records can be read. If that is for its compression, it has no bytes to show.
 */
static void
say_rest (MrBench *bench, Peeker *peeker, gsize size)
{
  mr_say_number (bench->answer, "number", (gint64) bench->records + 1);
  mr_say_number (bench->answer, "offset", (gint64) bench->end);
  mr_say_number (bench->answer, "bad", 1);
  mr_say_flag (bench->answer, "isRest", TRUE);
  if (bench->cursor)
    mr_say_text (bench->answer, "reason", bench->cursor->failure->message);
  if (!say_peeked (bench, peeker, "bytes", bench->end, size, NULL))
    mr_say_text (bench->answer, "bytes", "");
}

/* Records */

static void
say_head (MrBench *bench, const MrReading *reading, guint32 record, const MrShownRecord *shown,
          gsize most_bytes)
{
  const MrOrigin *batch = &bench->cursor->batch;
  MrText bytes = batch->records[record];

  mr_say_number (bench->answer, "number", (gint64) (batch->first + record));
  mr_say_number (bench->answer, "offset", (gint64) batch->offsets[record]);
  mr_say_number (bench->answer, "length", (gint64) bytes.size);
  mr_say_number (bench->answer, "bad", shown->bad);
  if (shown->type)
    mr_say_text (bench->answer, "type", shown->type->name);
  if (shown->bad)
    mr_say_text (bench->answer, "reason", mr_state_trouble (reading, record));
  mr_say_hex (bench->answer, "bytes", (MrText){ bytes.data, MIN (bytes.size, most_bytes) });
}

/* The record's length word, after its block's if it is the first there. `before` is where the last record
 * ends. */
static gboolean
say_words (MrBench *bench, Peeker *peeker, guint64 before, guint64 offset, GError **error)
{
  const MrFraming *framing = mr_framer_framing (bench->cursor->framer);
  guint64 size = framing->keeps_word ? 0 : mr_framer_word_size (bench->cursor->framer);
  guint64 gap = offset - (before ? before + framing->record_suffix : (guint64) framing->file_prefix);

  if (!size)
    return TRUE;
  if (framing->format != MR_FORMAT_RDW && gap == 2 * size
      && !say_peeked (bench, peeker, "blockWord", offset - gap, size, error))
    return FALSE;
  return say_peeked (bench, peeker, "word", offset - size, size, error);
}

/* Lists those records of the batch that are from `from` to `last`. */
static gboolean
say_rows (MrBench *bench, Peeker *peeker, guint64 from, guint64 last, guint64 before, GError **error)
{
  const MrOrigin *batch = &bench->cursor->batch;
  MrReading *reading = mr_record_cursor_read (bench->cursor);

  for (guint32 i = MAX (from, batch->first) - batch->first; i < batch->count && batch->first + i <= last;
       i++) {
    MrShownRecord shown = { mr_reading_type (reading, i), .bad = mr_count_bad_fields (reading, i) };

    mr_say_object (bench->answer, NULL);
    say_head (bench, reading, i, &shown, START_SIZE);
    if (!say_words (bench, peeker, i ? batch->offsets[i - 1] + batch->records[i - 1].size : before,
                    batch->offsets[i], error))
      return FALSE;
    mr_say_end (bench->answer);
  }
  return TRUE;
}

/* Gives the `rows` of up to `count` records, `from` a number on. Each has the first of its `bytes`. */
gboolean
mr_bench_say_page (MrBench *bench, GError **error)
{
  guint64 from = MAX (mr_question_number (bench->question, "from", 1), 1);
  guint64 last =
      from - 1 + CLAMP (mr_question_number (bench->question, "count", USUAL_PAGE), 1, LONGEST_PAGE);
  Peeker peeker = { 0 };
  gboolean ok = TRUE;

  /* From the record before, which shows whether a block starts. */
  mr_bench_reach (bench, MAX (from - 1, 1));
  mr_say_list (bench->answer, "rows");
  for (guint64 before = 0; ok;) {
    ok = !bench->cursor->batch.count || say_rows (bench, &peeker, from, last, before, error);
    before = bench->end;
    if (bench->records >= last || !mr_bench_next (bench))
      break;
  }
  if (ok && bench->cursor->failure && bench->records + 1 >= from) {
    mr_say_object (bench->answer, NULL);
    say_rest (bench, &peeker, START_SIZE);
    mr_say_end (bench->answer);
  }
  mr_say_end (bench->answer);
  mr_input_close (peeker.input);
  return ok;
}

/* Fields */

static void
say_item (MrAnswer *answer, const MrItem *item, MrArena *arena)
{
  mr_say_number (answer, "level", item->level);
  mr_say_number (answer, "depth", mr_item_depth (item));
  mr_say_text (answer, "clauses", mr_item_clauses (item, arena));
  if (item->children->len)
    mr_say_flag (answer, "isGroup", TRUE);
}

static void
say_value (MrAnswer *answer, const MrValue *value, MrArena *arena)
{
  MrText text = mr_value_format (value, &(MrSpelling){ 0 }, arena);
  g_autoptr (GString) shown = g_string_new (NULL);
  gsize at = 0;

  /* Control characters become their pictures, so that they can be seen. */
  for (; at < text.size && (at < LONGEST_VALUE || (text.data[at] & 0xC0) == 0x80); at++)
    if ((guint8) text.data[at] < ' ')
      g_string_append_unichar (shown, 0x2400 + text.data[at]);
    else
      g_string_append_c (shown, text.data[at]);
  mr_say_text (answer, "value", g_string_append (shown, at < text.size ? "…" : "")->str);
}

static void
say_field (MrAnswer *answer, const MrReading *reading, guint32 record, const MrShownField *field)
{
  const MrVisited *place = &field->place;
  const char *fault = mr_state_fault (reading, record, field), *state = mr_shown_state_name (field->state);

  mr_say_object (answer, NULL);
  mr_say_text (answer, "name", field->name);
  mr_say_number (answer, "offset", place->offset);
  mr_say_number (answer, "size", field->size);
  if (place->item)
    say_item (answer, place->item, reading->pass->arena);
  if (place->n_subscripts) {
    mr_say_list (answer, "subscripts");
    for (guint i = 0; i < place->n_subscripts; i++)
      mr_say_number (answer, NULL, place->subscripts[i]);
    mr_say_end (answer);
  }
  if (place->on_trial)
    mr_say_text (answer, "branch", place->passed_over ? "passed over" : "on trial");
  if (field->state == MR_SHOWN_VALUE)
    say_value (answer, &field->value, reading->pass->arena);
  if (state)
    mr_say_text (answer, "state", state);
  if (fault)
    mr_say_text (answer, "fault", fault);
  if (field->bad)
    mr_say_flag (answer, "isBad", TRUE);
  mr_say_end (answer);
}

static void
say_fields (MrBench *bench, guint32 record)
{
  MrReading *reading = mr_record_cursor_read (bench->cursor);
  MrShownRecord shown = mr_show_record (reading, record, MR_BRANCHES_ALL);
  gsize said = 0;

  say_head (bench, reading, record, &shown, MOST_BYTES);
  mr_say_list (bench->answer, "fields");
  /* A bad field is worth showing however far on it is. */
  for (gsize i = 0; i < shown.count; i++)
    if (said < MOST_FIELDS || (shown.fields[i].bad && said < 2 * MOST_FIELDS)) {
      say_field (bench->answer, reading, record, &shown.fields[i]);
      said++;
    }
  mr_say_end (bench->answer);
  mr_say_number (bench->answer, "fieldsLeftOut", (gint64) (shown.count - said));
}

static void
say_items (MrAnswer *answer, const GPtrArray *items, MrArena *arena)
{
  for (guint i = 0; i < items->len; i++) {
    const MrItem *item = items->pdata[i];

    mr_say_object (answer, NULL);
    mr_say_text (answer, "name", item->name);
    mr_say_number (answer, "offset", item->offset);
    mr_say_number (answer, "size", item->size);
    say_item (answer, item, arena);
    mr_say_end (answer);
    say_items (answer, item->children, arena);
  }
}

/* Gives the `record` of a `number`, or else the last, with its `bytes` and `fields`; none of an empty file.
 * Without a file it gives the `layout`, as fields that have no values. */
gboolean
mr_bench_say_record (MrBench *bench, GError **error)
{
  guint64 number = MAX (mr_question_number (bench->question, "number", 1), 1);
  const MrLayout *layout = mr_inspection_layout (bench->inspection);
  g_autoptr (MrArena) arena = mr_arena_new ();
  Peeker peeker = { 0 };

  if (!bench->path && layout) {
    mr_say_list (bench->answer, "layout");
    say_items (bench->answer, layout->records, arena);
    mr_say_end (bench->answer);
  }
  if (bench->cursor)
    mr_bench_reach (bench, number);

  gboolean is_rest = !bench->cursor || bench->cursor->failure;
  if (!bench->path || (!is_rest && !bench->records))
    return TRUE;
  mr_say_object (bench->answer, "record");
  if (is_rest)
    say_rest (bench, &peeker, REST_SIZE);
  else
    say_fields (bench, MIN (number, bench->records) - bench->cursor->batch.first);
  mr_say_end (bench->answer);
  mr_input_close (peeker.input);
  return TRUE;
}
