#include "formats/delimited/writer.h"

#include "engine/data/error.h"
#include "engine/data/flatten.h"
#include "formats/delimited/split.h"

struct MrDelimitedWriter {
  MrFlattener *flattener;
  MrLineWriter *lines;
  MrEscaping escaping;
  MrQuoting quoting;
  MrDialect dialect; /* without a quote if values are neither quoted nor escaped */
  char *separator;
  char two_quotes[3];
  GString *header;
};

/* Part of a longer separator counts too: "a|" before "||" could not be told from "a" before it. */
static gboolean
needs_quotes (const MrDelimitedWriter *writer, MrText text)
{
  char quote = writer->dialect.quote, escape = writer->dialect.escape ? writer->dialect.escape : quote;

  if (text.size == 0)
    return FALSE;
  for (gsize i = 0; i < text.size; i++)
    if (text.data[i] == quote || text.data[i] == escape || text.data[i] == '\n' || text.data[i] == '\r')
      return TRUE;
  for (const char *c = writer->separator; *c; c = g_utf8_next_char (c))
    if (memmem (text.data, text.size, c, g_utf8_next_char (c) - c))
      return TRUE;
  return FALSE;
}

/* What must stand before the first byte of `rest`, or 0. */
static char
guard (const MrDelimitedWriter *writer, MrText rest)
{
  const MrDialect *dialect = &writer->dialect;
  char c = *rest.data;

  if (!dialect->escape)
    return (char) (c == dialect->quote ? c : 0);

  gboolean splits = writer->quoting == MR_QUOTE_NEVER
                    && (c == '\n' || c == '\r'
                        || (rest.size >= dialect->separator.size
                            && !memcmp (rest.data, writer->separator, dialect->separator.size)));
  return (char) (splits || c == dialect->quote || c == dialect->escape ? dialect->escape : 0);
}

static MrText
escape (MrText text, gconstpointer data, MrArena *arena)
{
  const MrDelimitedWriter *writer = data;
  gboolean enclose = writer->quoting == MR_QUOTE_NEEDED && needs_quotes (writer, text);
  char *start = mr_arena_reserve (arena, 2 * text.size + 2), *out = start;

  if (enclose)
    *out++ = writer->dialect.quote;
  for (gsize i = 0; i < text.size; i++) {
    /* Half a character has no UTF-8, and Java writes it as a question mark. */
    if (mr_text_surrogate_at (text, i)) {
      *out++ = '?';
      i += 2;
      continue;
    }
    *out = guard (writer, (MrText){ text.data + i, text.size - i });
    out += *out != 0;
    *out++ = text.data[i];
  }
  if (enclose)
    *out++ = writer->dialect.quote;
  mr_arena_keep (arena, out);
  return (MrText){ start, out - start };
}

static MrDialect
dialect_of (const MrDelimitedStyle *style)
{
  char quote = (char) (style->quote ? style->quote : '"');

  return (MrDialect){ .separator = mr_text_of (style->separator),
                      .quote = (char) (style->quoting != MR_QUOTE_NEVER || style->escape ? quote : 0),
                      .escape = (char) (style->escape == quote ? 0 : style->escape) };
}

static gboolean
check_style (const MrDelimitedStyle *style, GError **error)
{
  MrDialect dialect = dialect_of (style);
  const char marks[] = { '\r', '\n', dialect.quote, dialect.escape, 0 };

  if (!g_utf8_validate (style->separator, -1, NULL))
    return mr_fail (error, MR_ERROR_INVALID, "the separator is not UTF-8");
  if (dialect.quote && (!*style->separator || strpbrk (style->separator, marks)))
    return mr_fail (error, MR_ERROR_INVALID,
                    "a separator that is empty, or holds a quote or a line break, could not be read back");
  if (style->quoting == MR_QUOTE_NEVER && style->escape
      && (!dialect.escape || g_utf8_strlen (style->separator, -1) > 1))
    return mr_fail (
        error, MR_ERROR_INVALID,
        "without quotes, an escape must differ from the quote, and the separator be one character");
  return TRUE;
}

/* The kernel watches two bytes and all up to a third, so the lowest mark is caught with the controls. */
static MrWatched
find_watched (const MrDelimitedWriter *writer)
{
  guint8 quote = writer->dialect.quote, escape = writer->dialect.escape, separator = *writer->separator;

  if (writer->quoting == MR_QUOTE_ALWAYS || !quote)
    return (MrWatched){ .first = quote, .second = escape, .last_control = '\r' };
  if (!escape)
    return (MrWatched){ .first = quote, .second = separator, .last_control = '\r' };

  guint8 low = MIN (quote, escape), high = MAX (quote, escape);
  return (MrWatched){ .first = high,
                      .second = MAX (low, separator),
                      .last_control = MAX (MIN (low, separator), '\r') };
}

/* Whether a value of the field could hold the separator, a quote or a line break. */
static gboolean
may_clash (const MrDelimitedWriter *writer, const MrField *field)
{
  static const char in_numbers[] = "-.0123456789EINafinty";
  const char marks[] = { writer->dialect.quote, writer->dialect.escape, 0 };

  return !mr_type_is_number (field->type) || strpbrk (marks, in_numbers)
         || (*marks && strpbrk (writer->separator, in_numbers));
}

static GString *
make_header (const MrDelimitedWriter *writer, const MrDelimitedStyle *style)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  const MrSchema *flat = mr_flattener_schema (writer->flattener);
  const char *mark = writer->quoting == MR_QUOTE_ALWAYS && !style->bare_header ? writer->two_quotes + 1 : "";
  GString *line = g_string_new (NULL);

  for (guint i = 0; i < flat->count; i++) {
    MrText name = escape (mr_text_of (flat->fields[i]->name), writer, arena);
    g_string_append_printf (line, "%s%s%.*s%s", i ? writer->separator : "", mark, (int) name.size, name.data,
                            mark);
  }
  return g_string_append (line, style->line_end);
}

MrDelimitedWriter *
mr_delimited_writer_new (const MrSchema *schema, const MrDelimitedStyle *style, GError **error)
{
  MrFlattener *flattener = check_style (style, error) ? mr_flattener_new (schema, error) : NULL;

  if (!flattener)
    return NULL;

  MrDelimitedWriter *writer = g_new (MrDelimitedWriter, 1);
  const MrSchema *flat = mr_flattener_schema (flattener);
  MrDialect dialect = dialect_of (style);
  char mark = (char) (style->quoting == MR_QUOTE_ALWAYS ? dialect.quote : 0);

  *writer = (MrDelimitedWriter){ .flattener = flattener,
                                 .lines = mr_line_writer_new (style->zone),
                                 .quoting = style->quoting,
                                 .dialect = dialect,
                                 .separator = g_strdup (style->separator),
                                 .two_quotes = { dialect.quote, dialect.quote } };
  writer->dialect.separator.data = writer->separator;
  writer->escaping = (MrEscaping){ find_watched (writer), escape, writer };
  writer->header = make_header (writer, style);
  mr_line_writer_add_text (writer->lines, mr_text_of (style->line_start ? style->line_start : ""));
  for (guint i = 0; i < flat->count; i++) {
    mr_line_writer_add_text (writer->lines, mr_text_of (i ? style->separator : ""));
    mr_line_writer_add_cell (
        writer->lines, flat->fields[i],
        (MrCellStyle){ .escaping = may_clash (writer, flat->fields[i]) ? &writer->escaping : NULL,
                       .open = (char[]){ mark, 0 },
                       .close = (char[]){ mark, 0 },
                       .null_text =
                           style->null_text ? style->null_text
                           : (flat->count == 1 || style->quotes_nulls) && style->quoting != MR_QUOTE_NEVER
                               ? writer->two_quotes
                               : NULL });
  }
  mr_line_writer_add_text (writer->lines, mr_text_of (style->line_end));
  mr_line_writer_seal (writer->lines);
  return writer;
}

void
mr_delimited_writer_free (MrDelimitedWriter *writer)
{
  mr_flattener_free (writer->flattener);
  mr_line_writer_free (writer->lines);
  g_free (writer->separator);
  g_string_free (writer->header, TRUE);
  g_free (writer);
}

MrText
mr_delimited_writer_header (const MrDelimitedWriter *writer)
{
  return (MrText){ writer->header->str, writer->header->len };
}

static MrText
first_record (const MrDialect *dialect, MrText text)
{
  MrText line_end = mr_text_of (memchr (text.data, '\n', text.size) ? "\n" : "\r");
  gsize size = mr_delimited_measure (dialect, text, line_end);

  return size ? mr_text_chomp ((MrText){ text.data, size }, line_end) : text;
}

gboolean
mr_delimited_writer_check_header (const MrDelimitedWriter *writer, MrText start, GError **error)
{
  MrText own = mr_delimited_writer_header (writer);

  if (start.size >= own.size && memcmp (start.data, own.data, own.size) == 0)
    return TRUE;

  g_autoptr (MrArena) arena = mr_arena_new ();
  const MrSchema *flat = mr_flattener_schema (writer->flattener);
  MrDialect dialect = { .separator = mr_text_of (*writer->separator ? writer->separator : "\n"),
                        .quote = writer->dialect.quote,
                        .escape = writer->dialect.escape };
  MrText *names = mr_arena_array (arena, MrText, flat->count), record = first_record (&dialect, start);
  MrSplitting split = mr_delimited_split (&dialect, record, names, flat->count, arena);

  if (split.count != flat->count || split.flaw)
    return mr_fail (error, MR_ERROR_DATA, "cannot append: its header is %s, but that of the rows is %s",
                    mr_text_show (record, arena), mr_text_show (first_record (&dialect, own), arena));
  for (guint i = 0; i < flat->count; i++)
    if (!mr_text_equal (names[i], mr_text_of (flat->fields[i]->name)))
      return mr_fail (error, MR_ERROR_DATA,
                      "cannot append: column %u of its header is %s, but that of the rows is \"%s\"", i + 1,
                      mr_text_show (names[i], arena), flat->fields[i]->name);
  return TRUE;
}

/* A row of one empty value would be an empty line, which readers pass over. It is written as "", like a null.
 */
static const MrColumn *
with_empty_as_null (const MrColumn *column, MrRows rows, MrArena *arena)
{
  MrColumn *copy = mr_arena_array (arena, MrColumn, 1);

  *copy = *column;
  copy->nulls = NULL;
  MR_EACH_ROW (row, rows) {
    MrValue value = mr_column_get (column, row);

    if (value.null || (mr_type_storage (value.type) == MR_STORAGE_TEXT && value.text.size == 0))
      mr_column_set_null (copy, row, arena);
  }
  return copy;
}

MrLines
mr_delimited_writer_write (const MrDelimitedWriter *writer, const MrBatch *batch, MrArena *arena)
{
  if (writer->quoting != MR_QUOTE_ALWAYS && mr_flattener_schema (writer->flattener)->count > 1)
    return mr_line_writer_write_view (writer->lines, mr_flatten_view (writer->flattener, batch, arena),
                                      batch->rows, arena);

  const MrColumn *columns = mr_flatten (writer->flattener, batch, arena);
  if (writer->quoting == MR_QUOTE_NEEDED && mr_flattener_schema (writer->flattener)->count == 1)
    columns = with_empty_as_null (columns, batch->rows, arena);
  return mr_line_writer_write (writer->lines, columns, batch->rows, arena);
}
