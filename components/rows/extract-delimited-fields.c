/* Splits a column of text as a line of a delimited file is split. */
#include "components/rows/extract.h"
#include "engine/expr/library/regex.h"
#include "engine/expr/utf16.h"
#include "formats/delimited/split.h"

enum { SHORT_REJECT, SHORT_NULL, SHORT_EMPTY };
enum { LONG_REJECT, LONG_IGNORE, LONG_REJECT_BLANK };

typedef struct {
  MrExtract extract;
  char *separator, *regex, *quote, *escape;
  int short_rows, long_rows;

  MrDialect dialect;
} DelimitedParams;

static gboolean
delimited_bind (MrStep *step, GError **error)
{
  DelimitedParams *params = mr_step_params (step);
  const char *separator = mr_step_own (step, mr_separator_unescape (params->separator), g_free);
  g_auto (GStrv) groups = params->regex ? mr_regex_groups (params->regex, error) : NULL;

  params->extract.null_is_empty = params->short_rows == SHORT_EMPTY;
  return (params->regex ? groups != NULL
                        : mr_dialect_init (&params->dialect, separator, params->quote, params->escape, error))
         && mr_extract_bind (step, error);
}

/* NULL if there is no fault in it. */
static inline const char *
find_fault (const DelimitedParams *params, MrText text, const MrSplitting *split, MrArena *arena)
{
  guint n_columns = params->extract.columns->len;
  gboolean is_short = split->count < n_columns && params->short_rows == SHORT_REJECT;
  gsize counted = params->long_rows == LONG_REJECT_BLANK ? split->count : split->filled;

  if (split->flaw)
    return mr_split_explain (split, arena);
  if (!is_short && (counted <= n_columns || params->long_rows == LONG_IGNORE))
    return NULL;
  return mr_arena_printf (arena, "%s has %zu %s, not %u; %s", mr_text_show (text, arena), split->count,
                          split->count == 1 ? "field" : "fields", n_columns,
                          is_short ? "to take the rest as missing, set short-rows=\"null\""
                                   : "to pass over the rest, set long-rows=\"ignore\"");
}

static inline gboolean
holds (MrText text, const char *mark)
{
  return *mark && mr_text_find (text.data, text.data + text.size, (MrText){ mark, 1 });
}

/* The usual text has just the right fields and no quote or escape, so only its separators need be found. */
static inline gboolean
split_plainly (const MrDialect *dialect, MrText text, MrText *cells, guint count)
{
  const char *at = text.data, *end = at + text.size, *stop;

  if (holds (text, &dialect->quote) || holds (text, &dialect->escape))
    return FALSE;
  for (; (stop = mr_text_find (at, end, dialect->separator)); at = stop + dialect->separator.size) {
    if (--count == 0)
      return FALSE;
    *cells++ = (MrText){ at, stop - at };
  }
  *cells = (MrText){ at, end - at };
  return count == 1;
}

static MrSplitting
split_by_regex (MrStep *step, MrTask *task, const MrColumn *texts, guint32 row, MrText *cells)
{
  const DelimitedParams *params = mr_step_params (step);
  const MrCapture search = { mr_step_input (step)->fields[params->extract.field]->name, params->regex,
                             .whole = FALSE };
  const MrTexts all = mr_regex_split (&search, texts, row, mr_task_frame (task));
  MrSplitting split = { .count = all.count, .filled = all.count };

  memcpy (cells, all.items, MIN (all.count, params->extract.columns->len) * sizeof *cells);
  while (split.filled && mr_text_strip (all.items[split.filled - 1], MR_STRIP_BOTH).size == 0)
    split.filled--;
  return split;
}

static MrRows
split_texts (MrStep *step, MrTask *task, const MrColumn *texts, MrRows rows, const gboolean *wanted,
             MrColumn *cells)
{
  const DelimitedParams *params = mr_step_params (step);
  const guint n_columns = params->extract.columns->len;
  MrArena *arena = mr_task_arena (task);
  MrText *found = mr_arena_array (arena, MrText, n_columns);

  for (guint i = 0; i < n_columns; i++)
    if (wanted[i])
      cells[i] = mr_column_new (MR_TYPE_STRING, texts->length, arena);
  MR_EACH_ROW (row, rows) {
    MrSplitting split =
        params->regex ? split_by_regex (step, task, texts, row, found)
        : split_plainly (&params->dialect, texts->texts[row], found, n_columns)
            ? (MrSplitting){ .count = n_columns }
            : mr_delimited_split (&params->dialect, texts->texts[row], found, n_columns, arena);
    const char *reason = find_fault (params, texts->texts[row], &split, arena);

    if (reason)
      mr_faults_add (mr_task_faults (task), arena, (MrFault){ .row = row, .reason = reason });
    for (guint i = 0; i < n_columns; i++)
      if (wanted[i] && (i < split.count || params->short_rows == SHORT_EMPTY))
        cells[i].texts[row] = i < split.count ? found[i] : mr_text_empty;
      else if (wanted[i])
        mr_column_set_null (&cells[i], row, arena);
  }
  return mr_rows_all (0);
}

static void
delimited_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  mr_extract_push (step, task, batch, split_texts);
}

static const MrParam delimited_params[] = {
  { MR_INCLUDE (DelimitedParams, extract, mr_extract_params) },
  { .name = "separator",
    MR_TEXT (DelimitedParams, separator),
    .fallback = ",",
    .early = TRUE,
    .main = TRUE,
    .doc = "The text between fields. \\t is a tab." },
  { .name = "separator-regex",
    MR_TEXT (DelimitedParams, regex),
    .early = TRUE,
    .doc = "In place of `separator` and `quote`: a regular expression for what lies between fields." },
  { .name = "quote",
    MR_TEXT (DelimitedParams, quote),
    .fallback = "\"",
    .early = TRUE,
    .doc = "What a field that holds the separator is enclosed in. Empty for none." },
  { .name = "escape",
    MR_TEXT (DelimitedParams, escape),
    .early = TRUE,
    .doc = "What makes data of a quote or separator after it, such as a backslash." },
  { .name = "short-rows",
    MR_CHOICE (DelimitedParams, short_rows, MR_CHOICES ("reject", "null", "empty")),
    .fallback = "reject",
    .early = TRUE,
    .doc = "For a text with too few fields: a bad row, or null for those that are missing. With empty they "
           "are empty cells, as are all those of a null." },
  { .name = "long-rows",
    MR_CHOICE (DelimitedParams, long_rows, MR_CHOICES ("reject", "ignore", "reject-blank")),
    .fallback = "reject",
    .doc = "For a text with further fields that are not blank: a bad row, or they are passed over. With "
           "reject-blank, blank ones make a bad row too." },
  { .name = "column",
    MR_ELEMENTS (DelimitedParams, extract.columns, MrCellColumn, mr_cell_column_params),
    .required = TRUE,
    .early = TRUE,
    .doc = "A column for the next field." },
  { .name = NULL },
};

const MrComponent mr_extract_delimited_fields = {
  .name = "extract-delimited-fields",
  .summary = "Split a column of text at a separator into typed columns.",
  .family = "rows",
  .inputs = MR_PORTS ({ .name = "from" }),
  .outputs = MR_EXTRACT_OUTPUTS,
  .params_size = sizeof (DelimitedParams),
  .params = delimited_params,
  .bind = delimited_bind,
  .need = mr_extract_need,
  .push = delimited_push,
};
