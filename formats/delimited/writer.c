#include "formats/delimited/writer.h"

#include "engine/data/error.h"
#include "engine/data/flatten.h"

struct MrDelimitedWriter {
  MrFlattener *flattener;
  MrLineWriter *lines;
  MrEscaping escaping;
  MrQuoting quoting;
  char *separator, *line_end;
};

/* Part of a longer separator counts too: "a|" before "||" could not be told from "a" before it. */
static gboolean
needs_quotes (const MrDelimitedWriter *writer, MrText text)
{
  if (text.size == 0)
    return FALSE;
  for (gsize i = 0; i < text.size; i++)
    if (text.data[i] == '"' || text.data[i] == '\n' || text.data[i] == '\r')
      return TRUE;
  for (const char *c = writer->separator; *c; c = g_utf8_next_char (c))
    if (memmem (text.data, text.size, c, g_utf8_next_char (c) - c))
      return TRUE;
  return FALSE;
}

static MrText
escape (MrText text, gconstpointer data, MrArena *arena)
{
  const MrDelimitedWriter *writer = data;
  gboolean enclose = writer->quoting == MR_QUOTE_NEEDED && needs_quotes (writer, text);
  char *start = mr_arena_reserve (arena, 2 * text.size + 2), *out = start;

  if (enclose)
    *out++ = '"';
  for (gsize i = 0; i < text.size; i++) {
    /* Half a character has no UTF-8, and Java writes it as a question mark. */
    if (mr_text_surrogate_at (text, i)) {
      *out++ = '?';
      i += 2;
      continue;
    }
    *out++ = text.data[i];
    if (text.data[i] == '"' && writer->quoting != MR_QUOTE_NEVER)
      *out++ = '"';
  }
  if (enclose)
    *out++ = '"';
  mr_arena_keep (arena, out);
  return (MrText){ start, out - start };
}

static gboolean
check_style (const MrDelimitedStyle *style, GError **error)
{
  if (!g_utf8_validate (style->separator, -1, NULL))
    return mr_fail (error, MR_ERROR_INVALID, "the separator is not UTF-8");
  if (style->quoting != MR_QUOTE_NEVER && (!*style->separator || strpbrk (style->separator, "\"\r\n")))
    return mr_fail (error, MR_ERROR_INVALID,
                    "a separator that is empty, or holds a quote or a line break, could not be read back");
  return TRUE;
}

/* Whether a value of the field could hold the separator, a quote or a line break. */
static gboolean
may_clash (const MrDelimitedWriter *writer, const MrField *field)
{
  if (mr_type_is_number (field->type))
    return writer->quoting == MR_QUOTE_NEEDED && strpbrk (writer->separator, "-.0123456789EINafinty");
  return TRUE;
}

MrDelimitedWriter *
mr_delimited_writer_new (const MrSchema *schema, const MrDelimitedStyle *style, GError **error)
{
  MrFlattener *flattener = check_style (style, error) ? mr_flattener_new (schema, error) : NULL;

  if (!flattener)
    return NULL;

  MrDelimitedWriter *writer = g_new (MrDelimitedWriter, 1);
  const MrSchema *flat = mr_flattener_schema (flattener);
  char mark = style->quoting == MR_QUOTE_ALWAYS ? '"' : '\0';
  MrWatched watched = { '"', style->quoting == MR_QUOTE_NEEDED ? *style->separator : '"', '\r' };

  *writer =
      (MrDelimitedWriter){ flattener,      mr_line_writer_new (style->zone), { watched, escape, writer },
                           style->quoting, g_strdup (style->separator),      g_strdup (style->line_end) };
  mr_line_writer_add_text (writer->lines, mr_text_of (style->line_start ? style->line_start : ""));
  for (guint i = 0; i < flat->count; i++) {
    mr_line_writer_add_text (writer->lines, mr_text_of (i ? style->separator : ""));
    mr_line_writer_add_cell (
        writer->lines, flat->fields[i],
        (MrCellStyle){ .escaping = may_clash (writer, flat->fields[i]) ? &writer->escaping : NULL,
                       .open = mark,
                       .close = mark,
                       .null_text = flat->count == 1 && style->quoting != MR_QUOTE_NEVER ? "\"\"" : NULL });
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
  g_free (writer->line_end);
  g_free (writer);
}

gboolean
mr_delimited_writer_put_header (const MrDelimitedWriter *writer, MrOutput *output, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  const MrSchema *flat = mr_flattener_schema (writer->flattener);
  const char *mark = writer->quoting == MR_QUOTE_ALWAYS ? "\"" : "";
  g_autoptr (GString) line = g_string_new (NULL);

  for (guint i = 0; i < flat->count; i++) {
    MrText name = escape (mr_text_of (flat->fields[i]->name), writer, arena);
    g_string_append_printf (line, "%s%s%.*s%s", i ? writer->separator : "", mark, (int) name.size, name.data,
                            mark);
  }
  g_string_append (line, writer->line_end);
  return mr_output_write (output, line->str, line->len, error);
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
