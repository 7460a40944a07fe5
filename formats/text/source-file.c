/* The files of a text source, one after another: reading, and all that comes before the first record. */
#include "engine/data/error.h"
#include "formats/text/scan-kernels.h"
#include "formats/text/separator.h"
#include "formats/text/source-private.h"

enum { LINE_END_SEARCH = 64 << 10 };

gsize
mr_text_file_read (MrTextSource *self, char *buffer, gsize size)
{
  gssize got = self->ended ? 0 : mr_decoding_read (self->decoding, buffer, size, &self->failure);

  self->ended = got <= 0;
  return MAX (got, 0);
}

gboolean
mr_text_file_check (const MrTextSource *self, GError **error)
{
  if (self->failure)
    g_propagate_error (error, g_error_copy (self->failure));
  return !self->failure;
}

/* FALSE at the end of the file. */
static gboolean
hold_more (MrTextSource *self)
{
  gsize size = held_text (self).size, step = MAX (size, FIRST_READ);

  g_string_erase (self->held, 0, (gssize) self->given);
  self->given = 0;
  g_string_set_size (self->held, size + step);
  g_string_truncate (self->held, size + mr_text_file_read (self, self->held->str + size, step));
  return self->held->len > size;
}

/* The start of a file */

/* The byte at an offset in the file's first lines, or -1. */
static int
byte_at (MrTextSource *self, gsize at)
{
  return at < LINE_END_SEARCH && (at < held_text (self).size || hold_more (self))
             ? (guint8) held_text (self).data[at]
             : -1;
}

static const char *
find_line_end (MrTextSource *self)
{
  gboolean quoted = FALSE;
  int byte, before = ' ';
  gsize at = 0;

  for (; (byte = byte_at (self, at)) >= 0 && (quoted || (byte != '\n' && byte != '\r')); before = byte, at++)
    if (byte && byte == self->cutter.quote)
      quoted = !quoted && !g_ascii_isalnum (before);
  if (byte != '\r')
    return "\n";
  while (byte == '\r')
    byte = byte_at (self, ++at);
  return byte == '\n' ? "\n" : "\r";
}

/* Holds the next `count` lines and gives their size; fewer if the file ends or they pass `most` bytes. */
static gsize
hold_lines (MrTextSource *self, guint count, gsize most)
{
  gsize size = 0, searched = 0;

  while (count > 0 && searched <= most) {
    MrText held = held_text (self);
    const char *found = mr_separator_find (held.data + searched, held.data + held.size, self->line_end);

    if (found) {
      searched = found + self->line_end.size - held.data;
      size = searched <= most ? searched : size;
      count--;
      continue;
    }
    searched = MAX (searched, held.size - MIN (held.size, self->line_end.size - 1));
    if (!hold_more (self))
      return held.size <= most ? held.size : size;
  }
  return size;
}

gboolean
mr_text_file_fail_too_long (const MrTextSource *self, MrText start, GError **error)
{
  gboolean spans =
      self->line_end.size && mr_separator_find (start.data, start.data + start.size - 1, self->line_end);

  return mr_fail (error, MR_ERROR_DATA, "%s: line %" G_GUINT64_FORMAT ": %s %" G_GINT64_FORMAT " bytes. %s%s",
                  self->name, self->line,
                  spans ? "a quote is not closed within" : "the record is longer than", self->options.longest,
                  spans                 ? "Mend the file, set quote=\"\" if quotes are plain text"
                  : self->line_end.size ? "Check `row-separator` and `encoding`"
                                        : "Is it the right file?",
                  self->options.is_longest_fixed ? "" : ", or raise max-record-size");
}

static gboolean
hold_whole_lines (MrTextSource *self, guint count, MrText *lines, GError **error)
{
  gsize size = hold_lines (self, count, self->options.longest);
  MrText held = held_text (self);

  *lines = (MrText){ held.data, size };
  if (size == 0 && held.size)
    return mr_text_file_fail_too_long (self, (MrText){ held.data, 1 }, error);
  return size < held.size || mr_text_file_check (self, error);
}

gboolean
mr_text_source_peek (MrTextSource *self, guint count, MrArena *arena, MrText *text, GError **error)
{
  MrEncoding encoding = mr_decoding_encoding (self->decoding);

  if (!hold_whole_lines (self, count, text, error))
    return FALSE;
  *text = mr_text_copy (*text, arena);
  if (encoding.table) {
    char *wide = mr_arena_alloc (arena, 3 * text->size);

    *text = (MrText){
      wide, MR_KERNELS (mr_scan_kernels)->widen (*text, encoding.table, &(guint32){ text->size }, 1, wide)
    };
  }
  return TRUE;
}

gboolean
mr_text_source_drop (MrTextSource *self, guint64 count, GError **error)
{
  for (MrText line = { .size = 1 }; count > 0 && line.size; count--) {
    if (!hold_whole_lines (self, 1, &line, error))
      return FALSE;
    self->given += line.size;
    self->offset += line.size;
    self->line++;
  }
  return TRUE;
}

void
mr_text_file_close (MrTextSource *self)
{
  self->bytes_before += self->input ? mr_input_position (self->input) : 0;
  g_clear_pointer (&self->decoding, mr_decoding_free);
  g_clear_pointer (&self->input, mr_input_close);
  g_clear_error (&self->failure);
}

gboolean
mr_text_file_begin (MrTextSource *self, GError **error)
{
  const MrTextOptions *options = &self->options;
  const char *separator = options->row_separator;

  g_clear_pointer (&self->decoding, mr_decoding_free);
  self->decoding =
      mr_decoding_new (self->input, options->encoding,
                       self->cutter.needs_utf8 || (separator && !g_str_is_ascii (separator)), error);
  if (!self->decoding)
    return FALSE;
  g_string_truncate (self->held, self->given = 0);
  self->offset = mr_decoding_mark_size (self->decoding);
  self->line = 1;
  self->ended = FALSE;
  self->line_end = mr_text_of (separator ? separator : self->cutter.unended ? "\n" : find_line_end (self));
  if (!mr_text_source_drop (self, MAX (options->skip, 0), error)
      || (self->cutter.begin && !self->cutter.begin (self->cutter.data, self, error)))
    return FALSE;
  if (self->cutter.unended)
    self->line_end.size = 0;
  return TRUE;
}

guint64
mr_text_source_counted (const MrTextSource *self)
{
  return self->options.limit < 0 ? 0 : self->options.limit - self->left;
}

void
mr_text_source_set_counted (MrTextSource *self, guint64 count)
{
  if (self->options.limit >= 0)
    self->left = self->options.limit - MIN (count, (guint64) self->options.limit);
}

static gboolean
find_range (MrTextSource *self, GError **error)
{
  const MrTextOptions *options = &self->options;
  g_autoptr (GString) framing = g_string_new_len (self->line_end.data, (gssize) self->line_end.size);
  const gint64 numbers[] = { (gint64) self->offset, options->footer, options->limit, self->cutter.needs_utf8,
                             self->cutter.is_blank != NULL };

  g_string_append (framing, mr_text_source_encoding (self));
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    g_string_append_printf (framing, " %" G_GINT64_FORMAT, numbers[i]);
  if (self->cutter.describe)
    self->cutter.describe (self->cutter.data, framing);
  return mr_file_walk_begin (self->walk, self->input, mr_decoding_unit (self->decoding), framing->str,
                             &self->range, error);
}

gboolean
mr_text_file_open_next (MrTextSource *self, GError **error)
{
  guint64 count = mr_text_source_counted (self);
  const char *path = mr_file_walk_next (self->walk, &count);

  mr_text_file_close (self);
  mr_text_source_set_counted (self, count);
  if (!path || (count && !self->left))
    return TRUE;
  /* Batches name the file after it is closed. */
  self->name = mr_input_show (path);
  self->input = mr_input_open_in (self->options.fence, path, self->options.compression, self->cancel, error);
  if (self->input)
    mr_input_take_members (self->input);
  return self->input && mr_text_file_begin (self, error) && find_range (self, error);
}
