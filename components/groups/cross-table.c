/* Lays values out as a table whose columns come from the data. No step can have such columns, so its rows are
 * lines of text. All values are held in memory; an aggregate before it makes them few. */
#include "engine/expr/utf16.h"
#include "engine/run/component.h"
#include "engine/store/key-table.h"
#include "engine/store/keys.h"
#include "formats/text/separator.h"

typedef struct {
  char *by, *separator, *quote, *escape;
  int on, of, none_if_empty;

  const MrKeys *row_keys, *column_keys;
} CrossParams;

typedef struct Cell Cell;
struct Cell {
  const Cell *earlier; /* of its line */
  guint32 column;
  MrText text;
};

typedef struct {
  const MrText *keys;
  const Cell *last;
} Line;

typedef struct {
  MrArena *arena;
  MrKeyTable *row_numbers, *column_numbers;
  GArray *lines; /* of Line; the first is the header */
  guint32 n_given;
} CrossState;

static MrText
keep_text (const MrColumn *column, guint32 row, MrArena *arena)
{
  return mr_column_is_null (column, row) ? mr_text_empty : mr_text_copy (column->texts[row], arena);
}

static void
add_cell (CrossState *state, guint32 line, guint32 column, MrText text)
{
  const Cell **last = &g_array_index (state->lines, Line, line).last;
  char *room = mr_arena_bytes (state->arena, sizeof (Cell) + G_ALIGNOF (Cell));
  Cell *cell = (Cell *) (room + (-(guintptr) room & (G_ALIGNOF (Cell) - 1)));

  *cell = (Cell){ *last, column, text };
  *last = cell;
}

/* Without `columns` it is the header, which has their names. */
static void
add_line (const CrossParams *params, CrossState *state, const MrColumn *columns, guint32 row)
{
  const MrKeys *keys = params->row_keys;
  MrText *texts = mr_arena_array (state->arena, MrText, mr_keys_count (keys));

  for (guint i = 0; i < mr_keys_count (keys); i++)
    texts[i] = columns ? keep_text (&columns[mr_keys_column (keys, i)], row, state->arena)
                       : mr_text_copy (mr_text_of (mr_keys_field (keys, i)->name), state->arena);
  g_array_append_val (state->lines, ((Line){ texts, NULL }));
}

static const guint32 *
number_keys (MrKeyTable *table, const MrKeys *keys, const MrBatch *batch, MrArena *arena)
{
  guint32 *numbers = mr_arena_array (arena, guint32, batch->rows.count);

  mr_key_table_add (table, mr_keys_encode (keys, batch->columns, batch->rows, arena), batch->rows.count,
                    numbers);
  return numbers;
}

static void
add_rows (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  const CrossParams *params = mr_step_params (inlet);
  CrossState *state = mr_step_state (inlet);
  guint32 n_columns = mr_key_table_count (state->column_numbers);
  const guint32 *lines = number_keys (state->row_numbers, params->row_keys, batch, mr_task_arena (task));
  const guint32 *columns =
      number_keys (state->column_numbers, params->column_keys, batch, mr_task_arena (task));

  MR_EACH_ROW (row, batch->rows) {
    if (lines[row_i] + 1 == state->lines->len)
      add_line (params, state, batch->columns, row);
    if (columns[row_i] == n_columns)
      add_cell (state, 0, n_columns++, keep_text (&batch->columns[params->on], row, state->arena));
    add_cell (state, lines[row_i] + 1, columns[row_i],
              keep_text (&batch->columns[params->of], row, state->arena));
  }
}

static void
add_field (const CrossParams *params, MrBuilder *line, MrText text)
{
  const MrText quote = mr_text_of (params->quote),
               escape = params->escape ? mr_text_of (params->escape) : quote;
  gsize done = 0;

  mr_builder_add (line, quote);
  for (gsize i = 0; quote.size && i < text.size; i++)
    if (text.data[i] == *quote.data || text.data[i] == *escape.data) {
      mr_builder_add (line, (MrText){ text.data + done, i - done });
      mr_builder_add (line, escape);
      done = i;
    }
  mr_builder_add (line, (MrText){ text.data + done, text.size - done });
  mr_builder_add (line, quote);
}

/* A table without values still has one column for them. */
static MrBuilder
spell_line (const CrossParams *params, const CrossState *state, const Line *line, MrArena *arena)
{
  const guint32 n_keys = mr_keys_count (params->row_keys),
                count = n_keys + MAX (mr_key_table_count (state->column_numbers), 1);
  MrText *fields = memcpy (mr_arena_array0 (arena, MrText, count), line->keys, n_keys * sizeof *fields);
  MrBuilder text = { .arena = arena };

  for (const Cell *cell = line->last; cell; cell = cell->earlier)
    if (!fields[n_keys + cell->column].data)
      fields[n_keys + cell->column] = cell->text;
  for (guint32 i = 0; i < count; i++) {
    mr_builder_add (&text, i ? mr_text_of (params->separator) : mr_text_empty);
    add_field (params, &text, fields[i].data ? fields[i] : mr_text_empty);
  }
  return text;
}

static gboolean
cross_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  const CrossParams *params = mr_step_params (step);
  CrossState *state = mr_step_state (step);
  const guint32 total = params->none_if_empty && state->lines->len == 1 ? 0 : state->lines->len;
  const gsize fitting =
      MR_PIECE_BYTES / sizeof (MrText) / (mr_key_table_count (state->column_numbers) + 1) + 1;

  *origin =
      (MrOrigin){ .first = state->n_given + 1, .count = MIN (MIN (most, fitting), total - state->n_given) };
  state->n_given += origin->count;
  return TRUE;
}

static void
cross_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const CrossState *state = mr_step_state (step);
  const Line *lines = &g_array_index (state->lines, Line, mr_task_origin (task)->first - 1);
  MrArena *arena = mr_task_arena (task);
  MrColumn *column = mr_arena_array (arena, MrColumn, 1);

  *column = mr_column_new (MR_TYPE_STRING, batch->length, arena);
  MR_EACH_ROW (row, batch->rows) {
    MrBuilder text = spell_line (mr_step_params (step), state, &lines[row], arena);

    if (text.too_long)
      mr_task_fail (task, row, 0,
                    mr_arena_printf (arena, "a line is longer than the limit of %d MiB", MR_MOST_TEXT >> 20));
    column->texts[row] = mr_builder_finish (&text);
  }
  mr_task_emit (task, 0, (MrBatch){ column, batch->length, .rows = batch->rows });
}

static gboolean
bind_keys (MrStep *step, CrossParams *params, GError **error)
{
  const MrSchema *input = mr_step_input (step);
  MrKeys *columns = mr_step_own (step, mr_keys_new (), (GDestroyNotify) mr_keys_free);
  MrKeys *rows = params->by ? mr_keys_parse (params->by, input, FALSE, 0, error) : mr_keys_new ();

  if (!rows) {
    g_prefix_error (error, "by: ");
    return FALSE;
  }
  params->row_keys = mr_step_own (step, rows, (GDestroyNotify) mr_keys_free);
  params->column_keys = columns;
  for (guint i = 0; i < mr_keys_count (rows); i++)
    if (!mr_field_expect_text (input->fields[mr_keys_column (rows, i)], "by", error))
      return FALSE;
  return mr_field_expect_text (input->fields[params->on], "on", error)
         && mr_field_expect_text (input->fields[params->of], "of", error)
         && mr_keys_add (columns, (guint) params->on, input->fields[params->on], 0, error);
}

static gboolean
cross_bind (MrStep *step, GError **error)
{
  CrossParams *params = mr_step_params (step);
  g_autoptr (MrSchema) schema = mr_schema_new ();

  if (strlen (params->quote) > 1 || (params->escape && strlen (params->escape) != 1))
    return mr_fail (error, MR_ERROR_INVALID, "a quote or an escape must be one ASCII character");
  params->separator = mr_step_own (step, mr_separator_unescape (params->separator), g_free);
  mr_schema_add (schema, mr_field_new ("line", MR_TYPE_STRING));
  mr_step_set_schema (step, 0, schema);
  mr_step_add_stage (mr_step_inlet (step), MR_STAGE_ORDERED, add_rows);
  return bind_keys (step, params, error);
}

static gboolean
cross_open (MrStep *step, GError **error)
{
  CrossState *state = mr_step_state (step);

  *state = (CrossState){ mr_arena_new (), mr_key_table_new (G_MAXSIZE), mr_key_table_new (G_MAXSIZE),
                         g_array_new (FALSE, FALSE, sizeof (Line)), 0 };
  add_line (mr_step_params (step), state, NULL, 0);
  return TRUE;
}

static void
cross_close (MrStep *step)
{
  CrossState *state = mr_step_state (step);

  mr_arena_free (state->arena);
  mr_key_table_free (state->row_numbers);
  mr_key_table_free (state->column_numbers);
  g_array_unref (state->lines);
}

static const MrParam cross_params[] = {
  { .name = "by",
    MR_TEXT (CrossParams, by),
    .early = TRUE,
    .main = TRUE,
    .holds = MR_HOLDS_COLUMNS,
    .doc = "The columns whose values make a line, with commas between them." },
  { .name = "on",
    MR_COLUMN (CrossParams, on),
    .required = TRUE,
    .doc = "The column whose values are headings." },
  { .name = "of",
    MR_COLUMN (CrossParams, of),
    .required = TRUE,
    .doc = "The column with the cells. Of several for one place, the last counts." },
  { .name = "separator",
    MR_TEXT (CrossParams, separator),
    .fallback = ",",
    .early = TRUE,
    .doc = "The text between cells. \\t is a tab." },
  { .name = "quote",
    MR_TEXT (CrossParams, quote),
    .fallback = "\"",
    .early = TRUE,
    .doc = "What every cell is enclosed in. Empty for nothing." },
  { .name = "escape",
    MR_TEXT (CrossParams, escape),
    .early = TRUE,
    .doc = "What stands before a quote in a cell, and before itself; by default the quote." },
  { .name = "if-empty",
    MR_CHOICE (CrossParams, none_if_empty, MR_CHOICES ("header", "nothing")),
    .fallback = "header",
    .doc = "What it gives if no row comes." },
  { .name = NULL },
};

const MrComponent mr_cross_table = {
  .name = "cross-table",
  .summary = "Lay values out as the lines of a table whose headings come from the data.",
  .family = "rows",
  .inputs = MR_PORTS ({ .name = "from", .collected = TRUE }),
  .outputs =
      MR_PORTS ({ .name = "out", .doc = "The column `line`: the header, and then a line for each key." }),
  .params_size = sizeof (CrossParams),
  .params = cross_params,
  .state_size = sizeof (CrossState),
  .bind = cross_bind,
  .open = cross_open,
  .frame = cross_frame,
  .push = cross_push,
  .close = cross_close,
};
