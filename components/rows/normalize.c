/* Makes a row of each item of a delimited value or a list. Items are found as they are given out, a piece of
 * rows at a time, so a value with millions of them takes no more memory than one with few. */
#include "engine/expr/library/regex.h"
#include "engine/expr/utf16.h"
#include "engine/run/component.h"
#include "engine/store/keys.h"
#include "formats/delimited/split.h"
#include "formats/text/cell-reader.h"
#include "formats/text/separator.h"

enum { IF_NONE_NULL, IF_NONE_DROP, IF_NONE_KEEP_NULL };
enum { DROPPED = -1 }; /* in place of a position */
enum { FEW_ITEMS = 16 };

typedef struct {
  int field, if_none;
  char *separator, *regex, *quote, *escape, *position_column;
  gboolean trim, drop_empty, drop_trailing, drop_repeats;

  MrDialect dialect;         /* if there is a quote */
  gboolean is_list, is_text; /* the field is a list; its items are strings */
  const MrKeys *keys;        /* of items that are not strings, to tell repeats by */
} NormalizeParams;

/* The items that one value has had. */
typedef struct {
  MrText few[FEW_ITEMS];
  guint n_few;
  GTree *more;
} Seen;

typedef struct {
  guint32 entry; /* in a list; 0 in a text; MR_NO_ROW for the null that stands in for no items */
  MrText text;   /* no data if it is null, or not a string */
  gint64 position;
} Item;

/* The output rows so far. */
typedef struct {
  MrArenaMark mark;
  guint32 count, n_none;
  gsize bytes;
  guint32 *parents, *entries;
  MrText *texts;
  gint64 *positions;
} Piece;

typedef struct {
  MrStep *step;
  MrTask *task;
  MrArena *arena;
  NormalizeParams params;
  MrBatch input;
  const MrColumn *values;
  const MrText *entry_keys;
  const MrTexts *splits; /* by row, if it takes more than a search for the separator */
  MrText separator;
  gsize row_bytes; /* of the current input row, which each of its items repeats */
  Seen seen;
  Piece piece;
} Work;

static int
compare_texts (gconstpointer first, gconstpointer second, gpointer unused)
{
  const MrText *a = first, *b = second;

  return a->size == b->size ? memcmp (a->data, b->data, a->size) : a->size < b->size ? -1 : 1;
}

/* Whether it is new. */
static gboolean
see (Seen *seen, MrText key)
{
  for (guint i = 0; i < seen->n_few; i++)
    if (mr_text_equal (seen->few[i], key))
      return FALSE;
  if (seen->n_few < FEW_ITEMS) {
    seen->few[seen->n_few++] = key;
    return TRUE;
  }
  if (!seen->more)
    seen->more = g_tree_new_full (compare_texts, NULL, g_free, NULL);
  if (g_tree_lookup_node (seen->more, &key))
    return FALSE;
  g_tree_insert (seen->more, g_memdup2 (&key, sizeof key), NULL);
  return TRUE;
}

static void
start_piece (Work *work)
{
  MrArenaMark mark = mr_arena_mark (work->arena);

  work->piece = (Piece){ .mark = mark,
                         .parents = mr_arena_array (work->arena, guint32, MR_PIECE_ROWS),
                         .entries = mr_arena_array (work->arena, guint32, MR_PIECE_ROWS),
                         .texts = mr_arena_array (work->arena, MrText, MR_PIECE_ROWS),
                         .positions = mr_arena_array (work->arena, gint64, MR_PIECE_ROWS) };
}

static MrColumn
item_column (const Work *work)
{
  const Piece *piece = &work->piece;
  MrColumn items = { .type = MR_TYPE_STRING, .length = piece->count, .texts = piece->texts };

  if (!work->params.is_text)
    return mr_column_take (&work->values->members[0], piece->entries, piece->count, work->arena);
  for (guint32 row = 0; (piece->n_none || work->params.is_list) && row < piece->count; row++)
    if (!piece->texts[row].data)
      mr_column_set_null (&items, row, work->arena);
  return items;
}

static void
emit_piece (Work *work)
{
  const Piece *piece = &work->piece;
  const gboolean *needed = mr_step_needed (work->step, 0);
  guint n_input = mr_step_input (work->step)->count, field = work->params.field;
  MrColumn *columns = mr_arena_array0 (work->arena, MrColumn, n_input + 1), *positions = &columns[n_input];

  for (guint i = 0; i < n_input; i++)
    if (needed[i])
      columns[i] = i == field
                       ? item_column (work)
                       : mr_column_take (&work->input.columns[i], piece->parents, piece->count, work->arena);
  *positions = (MrColumn){ .type = MR_TYPE_LONG, .length = piece->count, .ints = piece->positions };
  for (guint32 row = 0; piece->n_none && row < piece->count; row++)
    if (piece->entries[row] == MR_NO_ROW)
      mr_column_set_null (positions, row, work->arena);

  /* No row is ever bad here, so nothing reads the piece as if it had the input's columns. */
  MrBatch batch = mr_batch_derive (&work->input, columns, piece->parents, piece->count, work->arena);
  mr_task_begin_piece (work->task, &batch);
  if (piece->n_none && work->params.if_none != IF_NONE_NULL) {
    guint8 *dropped = mr_arena_array (work->arena, guint8, piece->count);

    for (guint32 row = 0; row < piece->count; row++)
      dropped[row] = piece->positions[row] == DROPPED;
    mr_task_filter (work->task, mr_rows_where (batch.rows, dropped, TRUE, work->arena));
    batch.rows = mr_rows_where (batch.rows, dropped, FALSE, work->arena);
  }
  mr_task_emit (work->task, 0, batch);
}

static gboolean
next_piece (Work *work)
{
  emit_piece (work);
  if (!mr_task_flush (work->task))
    return FALSE;
  mr_arena_rewind (work->arena, work->piece.mark);
  start_piece (work);
  return TRUE;
}

/* This and those that call it give FALSE if the subjob is ending. */
static inline gboolean
add_item (Work *work, guint32 row, Item item)
{
  Piece *piece = &work->piece;

  if (G_UNLIKELY (piece->count == MR_PIECE_ROWS || piece->bytes >= MR_PIECE_BYTES) && !next_piece (work))
    return FALSE;

  guint32 at = piece->count++;
  piece->parents[at] = row;
  piece->entries[at] = item.entry;
  piece->texts[at] = item.text;
  piece->positions[at] = item.position;
  piece->n_none += item.entry == MR_NO_ROW;
  piece->bytes += work->row_bytes;
  return TRUE;
}

static inline gboolean
is_wanted (Work *work, Item *item, gboolean null)
{
  /* No text holds the byte FF. */
  static const MrText null_key = { "\xFF", 1 };

  if (work->params.trim && item->text.data)
    item->text = mr_text_strip (item->text, MR_STRIP_BOTH);
  if (work->params.drop_empty && (null || (item->text.data && !item->text.size)))
    return FALSE;
  return !work->params.drop_repeats
         || see (&work->seen, work->entry_keys  ? work->entry_keys[item->entry]
                              : item->text.data ? item->text
                                                : null_key);
}

/* Sets `*any` if the item is wanted. */
static inline gboolean
offer_item (Work *work, guint32 row, Item item, gboolean null, gboolean *any)
{
  if (!is_wanted (work, &item, null))
    return TRUE;
  *any = TRUE;
  return add_item (work, row, item);
}

static const char *
skip_empty (const char *at, const char *end, MrText separator)
{
  while ((gsize) (end - at) >= separator.size && memcmp (at, separator.data, separator.size) == 0)
    at += separator.size;
  return at;
}

static gboolean
split_text (Work *work, guint32 row, gboolean *any)
{
  const MrText separator = work->separator;
  const char *at = work->values->texts[row].data, *end = at + work->values->texts[row].size;
  const char *filled = NULL; /* where the next item starts that is not empty */

  for (gint64 position = 1; at <= end; position++) {
    if (work->params.drop_trailing && (!filled || filled < at)
        && (filled = skip_empty (at, end, separator)) == end)
      break;

    const char *stop = mr_text_find (at, end, separator);
    Item item = { 0, { at, (stop ? stop : end) - at }, position };

    at = stop ? stop + separator.size : end + 1;
    if (!offer_item (work, row, item, FALSE, any))
      return FALSE;
  }
  return TRUE;
}

static gboolean
give_items (Work *work, guint32 row, gboolean *any)
{
  MrTexts split = work->splits[row];

  while (work->params.drop_trailing && split.count && split.items[split.count - 1].size == 0)
    split.count--;
  for (gsize i = 0; i < split.count; i++) {
    Item item = { 0, split.items[i], (gint64) i + 1 };

    if (!offer_item (work, row, item, FALSE, any))
      return FALSE;
  }
  return TRUE;
}

static gboolean
split_list (Work *work, guint32 row, gboolean *any)
{
  const MrColumn *entries = &work->values->members[0];
  const guint32 first = work->values->offsets[row], end = work->values->offsets[row + 1];

  for (guint32 entry = first; entry < end; entry++) {
    gboolean null = mr_column_is_null (entries, entry);
    Item item = { entry, work->params.is_text && !null ? entries->texts[entry] : (MrText){ 0 },
                  entry - first + 1 };

    if (!offer_item (work, row, item, null, any))
      return FALSE;
  }
  return TRUE;
}

static gboolean
split_row (Work *work, guint32 row)
{
  gboolean any = FALSE, going = mr_column_is_null (work->values, row)
                                || (work->params.is_list ? split_list
                                    : work->splits       ? give_items
                                                         : split_text) (work, row, &any);

  work->seen.n_few = 0;
  g_clear_pointer (&work->seen.more, g_tree_unref);
  if (!going || any)
    return going;

  gboolean is_dropped =
      work->params.if_none == IF_NONE_DROP
      || (work->params.if_none == IF_NONE_KEEP_NULL && !mr_column_is_null (work->values, row));
  return add_item (work, row, (Item){ .entry = MR_NO_ROW, .position = is_dropped ? DROPPED : 0 });
}

/* By the number of the entry. */
static const MrText *
encode_entries (const MrKeys *keys, const MrColumn *list, MrRows rows, MrArena *arena)
{
  guint32 *index = mr_arena_array (arena, guint32, list->members[0].length), count = 0;
  MrText *by_entry = mr_arena_array (arena, MrText, list->members[0].length);

  MR_EACH_ROW (row, rows)
    for (guint32 entry = list->offsets[row]; !mr_column_is_null (list, row) && entry < list->offsets[row + 1];
         entry++)
      index[count++] = entry;

  const MrText *encoded = mr_keys_encode (keys, list->members, (MrRows){ index, count }, arena);
  for (guint32 i = 0; i < count; i++)
    by_entry[index[i]] = encoded[i];
  return by_entry;
}

static MrTexts
split_quoted (const Work *work, guint32 row, MrFaults *faults)
{
  const MrDialect *dialect = &work->params.dialect;
  const MrText text = work->values->texts[row];
  const gsize count = mr_delimited_split (dialect, text, NULL, 0, work->arena).count;
  MrText *items = mr_arena_array (work->arena, MrText, count);
  MrSplitting split = mr_delimited_split (dialect, text, items, count, work->arena);

  if (split.flaw)
    mr_faults_add (faults, work->arena,
                   (MrFault){ .row = row, .reason = mr_split_explain (&split, work->arena) });
  return (MrTexts){ items, count };
}

/* The step has no bad rows, so a value that cannot be split fails the job. */
static const MrTexts *
split_ahead (const Work *work)
{
  const MrCapture search = { mr_step_input (work->step)->fields[work->params.field]->name, work->params.regex,
                             .whole = FALSE };
  const MrRows rows = mr_column_present (work->values, work->input.rows, work->arena);
  MrTexts *splits = mr_arena_array (work->arena, MrTexts, work->input.length);
  MrFrame frame = { .arena = work->arena, .faults = &(MrFaults){ 0 } };

  MR_EACH_ROW (row, rows)
    splits[row] = search.pattern ? mr_regex_split (&search, work->values, row, &frame)
                                 : split_quoted (work, row, frame.faults);
  if (frame.faults->count)
    mr_task_fail (work->task, frame.faults->items[0].row, 0, frame.faults->items[0].reason);
  return splits;
}

/* For each row, about the bytes of the columns that its items repeat. */
static const gsize *
weigh_rows (const Work *work)
{
  gsize *bytes = mr_arena_array0 (work->arena, gsize, work->input.length);

  for (guint i = 0; i < mr_step_input (work->step)->count; i++)
    if (i != (guint) work->params.field && mr_step_needed (work->step, 0)[i])
      mr_column_weigh (&work->input.columns[i], work->input.rows, bytes);
  return bytes;
}

static void
normalize_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const NormalizeParams *params = mr_step_params (step);
  Work work = { .step = step,
                .task = task,
                .arena = mr_task_arena (task),
                .params = *params,
                .input = *batch,
                .values = &batch->columns[params->field],
                .separator = mr_text_of (params->separator) };
  const gsize *bytes = weigh_rows (&work);

  if (params->keys)
    work.entry_keys = encode_entries (params->keys, work.values, batch->rows, work.arena);
  if (!params->is_list && (params->regex || params->quote))
    work.splits = split_ahead (&work);
  start_piece (&work);
  MR_EACH_ROW (row, work.input.rows) {
    work.row_bytes = bytes[row];
    if (!split_row (&work, row))
      return;
  }
  emit_piece (&work);
}

static gboolean
bind_items (MrStep *step, NormalizeParams *params, const MrField *item, GError **error)
{
  params->is_text = item->type == MR_TYPE_STRING;
  if (!params->is_list && !params->is_text)
    return mr_fail (error, MR_ERROR_INVALID, "field: %s is of type %s, where a string or a list is needed",
                    item->name, mr_type_name (item->type));
  if (params->is_text || !params->drop_repeats)
    return TRUE;

  MrKeys *keys = mr_step_own (step, mr_keys_new (), (GDestroyNotify) mr_keys_free);
  params->keys = keys;
  return mr_keys_add (keys, 0, item, 0, error);
}

static gboolean
bind_separator (MrStep *step, NormalizeParams *params, GError **error)
{
  params->separator = mr_step_own (step, mr_separator_unescape (params->separator), g_free);
  if (!*params->separator)
    return mr_fail (error, MR_ERROR_INVALID, "separator: it cannot be empty");
  if (params->regex && params->quote)
    return mr_fail (error, MR_ERROR_INVALID, "a quote cannot go with separator-regex");
  if (!params->regex)
    return !params->quote
           || mr_dialect_init (&params->dialect, params->separator, params->quote, params->escape, error);

  g_auto (GStrv) groups = mr_regex_groups (params->regex, error);
  return groups != NULL;
}

static gboolean
normalize_bind (MrStep *step, GError **error)
{
  NormalizeParams *params = mr_step_params (step);
  const MrSchema *input = mr_step_input (step);
  const MrField *field = input->fields[params->field];
  g_autoptr (MrSchema) schema = mr_schema_new ();

  params->is_list = field->type == MR_TYPE_LIST;

  g_autoptr (MrField) item = mr_field_copy (params->is_list ? field->members->fields[0] : field, field->name);
  item->required = FALSE;
  item->variant = field->variant;
  if (!bind_items (step, params, item, error) || !bind_separator (step, params, error))
    return FALSE;
  if (params->position_column
      && (!*params->position_column || mr_schema_find (input, params->position_column) >= 0))
    return mr_fail (error, MR_ERROR_INVALID, "position-column: \"%s\" is not a new name",
                    params->position_column);
  for (guint i = 0; i < input->count; i++)
    mr_schema_add (schema, mr_field_ref (i == (guint) params->field ? item : input->fields[i]));
  if (params->position_column)
    mr_schema_add (schema, mr_field_new (params->position_column, MR_TYPE_LONG));
  mr_step_set_schema (step, 0, schema);
  return TRUE;
}

static void
normalize_need (MrStep *step)
{
  const NormalizeParams *params = mr_step_params (step);

  mr_step_need (step, params->field);
  mr_step_need_for (step, 0);
}

static const MrParam normalize_params[] = {
  { .name = "field",
    MR_COLUMN (NormalizeParams, field),
    .required = TRUE,
    .doc = "The column to take apart: text, or a list such as an OCCURS table." },
  { .name = "separator",
    MR_TEXT (NormalizeParams, separator),
    .fallback = ",",
    .early = TRUE,
    .main = TRUE,
    .doc = "The text between items. \\t is a tab and \\n a line feed." },
  { .name = "separator-regex",
    MR_TEXT (NormalizeParams, regex),
    .early = TRUE,
    .doc = "In place of `separator`: a regular expression for what lies between items." },
  { .name = "quote",
    MR_TEXT (NormalizeParams, quote),
    .early = TRUE,
    .doc = "What an item that holds the separator is enclosed in, by default nothing." },
  { .name = "escape",
    MR_TEXT (NormalizeParams, escape),
    .early = TRUE,
    .doc = "With a quote: what makes data of a quote or separator after it, such as a backslash." },
  { .name = "trim",
    MR_BOOLEAN (NormalizeParams, trim),
    .fallback = "false",
    .doc = "Takes spaces and tabs off both ends of each item." },
  { .name = "drop-empty",
    MR_BOOLEAN (NormalizeParams, drop_empty),
    .fallback = "false",
    .doc = "Leaves out items that are empty or null." },
  { .name = "drop-trailing",
    MR_BOOLEAN (NormalizeParams, drop_trailing),
    .fallback = "false",
    .doc = "Leaves out the empty items at the end of a text." },
  { .name = "drop-repeats",
    MR_BOOLEAN (NormalizeParams, drop_repeats),
    .fallback = "false",
    .early = TRUE,
    .doc = "Leaves out items that the same value has had before." },
  { .name = "position-column",
    MR_TEXT (NormalizeParams, position_column),
    .holds = MR_HOLDS_NEW_COLUMN,
    .early = TRUE,
    .doc = "Adds a column with each item's place in its value, from 1." },
  { .name = "if-none",
    MR_CHOICE (NormalizeParams, if_none, MR_CHOICES ("null", "drop", "keep-null")),
    .fallback = "null",
    .doc = "For a value that is null or has no item left: one row with a null, or no row, which counts as "
           "filtered. With keep-null, only a null gives its row." },
  { .name = NULL },
};

const MrComponent mr_normalize = {
  .name = "normalize",
  .summary = "Make a row of each item of a delimited value or a list.",
  .family = "rows",
  .inputs = MR_PORTS ({ .name = "from" }),
  .outputs = MR_PORTS ({ .name = "out", .doc = "The same columns, with one item in place of `field`." }),
  .params_size = sizeof (NormalizeParams),
  .params = normalize_params,
  .bind = normalize_bind,
  .need = normalize_need,
  .push = normalize_push,
};
