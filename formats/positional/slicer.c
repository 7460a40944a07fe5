#include "formats/positional/slicer.h"

#include "engine/data/words.h"
#include "engine/expr/utf16.h"

enum { MOST_UTF8 = 4 };

typedef struct {
  MrSpan span;
  guint first, last; /* its edges */
  char padding[MOST_UTF8 + 2];
  gsize padding_size;
} Cut;

struct MrSlicer {
  MrCutStyle style;
  Cut *cuts;
  guint n_cuts;
  GArray *edges; /* of gsize: every position at which a span starts or ends, ascending */
  gsize width;   /* the last edge */
};

static gsize
span_end (const MrSpan *span)
{
  return (gsize) span->start + (span->width == MR_REST_OF_LINE ? 0 : span->width);
}

static int
compare_positions (gconstpointer a, gconstpointer b)
{
  return (*(const gsize *) a > *(const gsize *) b) - (*(const gsize *) a < *(const gsize *) b);
}

static GArray *
list_edges (const MrSpan *spans, guint n_spans)
{
  GArray *edges = g_array_new (FALSE, FALSE, sizeof (gsize));
  guint count = 0;

  for (guint i = 0; i < n_spans; i++)
    g_array_append_vals (edges, (gsize[]){ spans[i].start, span_end (&spans[i]) }, 2);
  g_array_sort (edges, compare_positions);
  for (guint i = 0; i < edges->len; i++)
    if (!count || g_array_index (edges, gsize, i) != g_array_index (edges, gsize, count - 1))
      g_array_index (edges, gsize, count++) = g_array_index (edges, gsize, i);
  return g_array_set_size (edges, count);
}

MrSlicer *
mr_slicer_new (const MrSpan *spans, guint n_spans, MrCutStyle style)
{
  MrSlicer slicer = { style, g_new0 (Cut, n_spans), n_spans, list_edges (spans, n_spans), 0 };

  for (guint i = 0; i < n_spans; i++) {
    Cut *cut = &slicer.cuts[i];

    cut->span = spans[i];
    cut->padding_size = spans[i].padding ? g_unichar_to_utf8 (spans[i].padding, cut->padding) : 0;
    g_array_binary_search (slicer.edges, &(gsize){ spans[i].start }, compare_positions, &cut->first);
    g_array_binary_search (slicer.edges, &(gsize){ span_end (&spans[i]) }, compare_positions, &cut->last);
    slicer.width = MAX (slicer.width, span_end (&spans[i]));
    slicer.style.allow_long |= spans[i].width == MR_REST_OF_LINE;
  }
  return g_memdup2 (&slicer, sizeof slicer);
}

void
mr_slicer_free (MrSlicer *slicer)
{
  g_array_unref (slicer->edges);
  g_free (slicer->cuts);
  g_free (slicer);
}

static inline gboolean
is_inside_character (MrText text, gsize at)
{
  return at < text.size && (text.data[at] & 0xC0) == 0x80;
}

/* The byte offset of each edge in a line that is counted in characters. Past its end, each counts as one. */
static const gsize *
find_edges (const MrSlicer *slicer, MrText line, MrArena *arena)
{
  gsize *offsets = mr_arena_array (arena, gsize, slicer->edges->len), at = 0, position = 0;

  for (guint i = 0; i < slicer->edges->len; i++) {
    gsize edge = g_array_index (slicer->edges, gsize, i);

    for (; position < edge && at < line.size; position++)
      do
        at++;
      while (is_inside_character (line, at));
    offsets[i] = at + edge - position;
  }
  return offsets;
}

MrText *
mr_slicer_locate (const MrSlicer *slicer, MrText line, MrArena *arena)
{
  const gsize *edges = slicer->style.unit == MR_UNIT_BYTES ? (const gsize *) slicer->edges->data
                                                           : find_edges (slicer, line, arena);
  MrText *cells = mr_arena_array (arena, MrText, slicer->n_cuts);

  for (guint i = 0; i < slicer->n_cuts; i++) {
    const Cut *cut = &slicer->cuts[i];
    gsize start = MIN (edges[cut->first], line.size);
    gsize end = cut->span.width == MR_REST_OF_LINE ? line.size : MIN (edges[cut->last], line.size);

    cells[i] = (MrText){ line.data + start, end - start };
  }
  return cells;
}

static gboolean
is_blank_from (MrText line, gsize at)
{
  while (at < line.size && line.data[at] == ' ')
    at++;
  return at >= line.size;
}

static MrFault
wrong_length (const MrSlicer *slicer, MrText line, const char *remedy, MrArena *arena)
{
  gboolean bytes = slicer->style.unit == MR_UNIT_BYTES;

  return (MrFault){ .reason = mr_arena_printf (arena, "the text has %zu %s, but its columns take %zu; %s",
                                               bytes ? line.size : mr_text_length (line),
                                               bytes ? "bytes" : "characters", slicer->width, remedy) };
}

static MrFault
find_split_character (const MrSlicer *slicer, MrText line, MrArena *arena)
{
  for (guint i = 0; i < slicer->n_cuts; i++) {
    const MrSpan *span = &slicer->cuts[i].span;

    if (is_inside_character (line, span->start) || is_inside_character (line, span_end (span)))
      return (MrFault){ 0, span->start, span->name,
                        mr_arena_printf (arena,
                                         "%s starts or ends inside a character; if the widths count "
                                         "characters, set unit=\"characters\"",
                                         span->name) };
  }
  return (MrFault){ 0 };
}

/* A value at the left of its span has lost only padding where the line ends early. One at the right has lost
 * its end, and 1234 would pass for 12. */
static MrFault
find_cut_value (const MrSlicer *slicer, MrText line, const gsize *edges, MrArena *arena)
{
  for (const Cut *cut = slicer->cuts; cut < slicer->cuts + slicer->n_cuts; cut++)
    if (cut->span.alignment == MR_ALIGN_RIGHT && cut->span.width != MR_REST_OF_LINE
        && edges[cut->last] > line.size && !is_blank_from (line, edges[cut->first]))
      return (MrFault){ 0, edges[cut->first], cut->span.name,
                        mr_arena_printf (
                            arena,
                            "the text ends inside %s; if its values stand at the left, set align=\"left\"",
                            cut->span.name) };
  return (MrFault){ 0 };
}

/* Sets `*edges` to the line's edges in bytes. The fault has no reason if the line fits. */
static MrFault
measure (const MrSlicer *slicer, MrText line, const gsize **edges, MrArena *arena)
{
  gboolean ascii = mr_text_is_ascii (line), bytes = slicer->style.unit == MR_UNIT_BYTES;

  *edges = ascii || bytes ? &g_array_index (slicer->edges, gsize, 0) : find_edges (slicer, line, arena);

  gsize end = (*edges)[slicer->edges->len - 1];
  if (line.size < end && !slicer->style.allow_short)
    return wrong_length (slicer, line, "to take the rest as missing, set short-rows=\"null\"", arena);
  if (!slicer->style.allow_long && !is_blank_from (line, end))
    return wrong_length (slicer, line, "to pass over the rest, set long-rows=\"ignore\"", arena);

  MrFault fault = line.size < end ? find_cut_value (slicer, line, *edges, arena) : (MrFault){ 0 };
  return !fault.reason && bytes && !ascii ? find_split_character (slicer, line, arena) : fault;
}

/* A word at a time: the number of padding bytes is where the word first differs from eight of them. */
static inline MrText
without_byte (MrText cell, MrAlignment alignment, guint8 byte)
{
  guint64 eight = byte * G_GUINT64_CONSTANT (0x0101010101010101);

  for (gsize run = 8; alignment != MR_ALIGN_LEFT && run == 8;) {
    guint64 other = mr_load_little_64 (cell.data) ^ eight;

    run = MIN (other ? (gsize) __builtin_ctzll (other) / 8 : 8, cell.size);
    cell = (MrText){ cell.data + run, cell.size - run };
  }
  for (gsize run = 8; alignment != MR_ALIGN_RIGHT && run == 8; cell.size -= run) {
    guint64 other = mr_load_little_64 (cell.data + cell.size - 8) ^ eight;

    run = MIN (other ? (gsize) __builtin_clzll (other) / 8 : 8, cell.size);
  }
  return cell;
}

static MrText
without_character (MrText cell, const Cut *cut)
{
  gsize size = cut->padding_size;

  while (cut->span.alignment != MR_ALIGN_LEFT && cell.size >= size && !memcmp (cell.data, cut->padding, size))
    cell = (MrText){ cell.data + size, cell.size - size };
  while (cut->span.alignment != MR_ALIGN_RIGHT && cell.size >= size
         && !memcmp (cell.data + cell.size - size, cut->padding, size))
    cell.size -= size;
  return cell;
}

static MrColumn
cut_column (const Cut *shared, const MrColumn *lines, const gsize *const *edges, MrRows rows, MrArena *arena)
{
  const Cut cut = *shared;
  MrColumn cells = mr_column_new (MR_TYPE_STRING, lines->length, arena);
  gboolean rest = cut.span.width == MR_REST_OF_LINE;

  MR_EACH_ROW (row, rows) {
    MrText line = lines->texts[row];
    gsize start = edges[row][cut.first], end = rest ? line.size : MIN (edges[row][cut.last], line.size);

    if (G_UNLIKELY (start >= line.size + rest)) {
      mr_column_set_null (&cells, row, arena);
      cells.texts[row] = mr_text_empty;
      continue;
    }

    MrText cell = { line.data + start, end - start };
    cells.texts[row] = cut.padding_size == 1 ? without_byte (cell, cut.span.alignment, cut.padding[0])
                       : cut.padding_size    ? without_character (cell, &cut)
                                             : cell;
  }
  return cells;
}

MrRows
mr_slicer_cut (const MrSlicer *slicer, const MrColumn *lines, MrRows rows, const gboolean *wanted,
               MrColumn *cells, MrArena *arena, MrFaults *faults)
{
  const gsize **edges = mr_arena_array (arena, const gsize *, lines->length);
  guint32 known = faults->count;

  MR_EACH_ROW (row, rows) {
    MrFault fault = measure (slicer, lines->texts[row], &edges[row], arena);

    fault.row = row;
    if (fault.reason)
      mr_faults_add (faults, arena, fault);
  }
  rows = mr_faults_spare (faults, known, rows, arena);
  for (guint i = 0; i < slicer->n_cuts; i++)
    if (wanted[i]) {
      cells[i] = cut_column (&slicer->cuts[i], lines, edges, rows, arena);
      cells[i].nulls = slicer->style.allow_short == MR_SHORT_IS_EMPTY ? NULL : cells[i].nulls;
    }
  return rows;
}

gsize
mr_slicer_width (const MrSlicer *slicer)
{
  return slicer->width;
}
