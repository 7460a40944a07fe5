#include "formats/text/chunk.h"

#include "engine/data/utf8.h"
#include "formats/text/scan-kernels.h"
#include "formats/text/separator.h"

const char *
mr_text_check_utf8 (MrText text, const char *encoding, MrArena *arena)
{
  const char *bad = text.data + mr_utf8_measure (text);

  if (bad == text.data + text.size)
    return NULL;
  if (!g_str_equal (encoding, "UTF-8"))
    return mr_arena_printf (arena, "character %zu is not text in %s. Is `encoding` right?",
                            mr_text_length ((MrText){ text.data, bad - text.data }) + 1, encoding);
  return mr_arena_printf (arena,
                          "byte %td (%02X) is not UTF-8. Set the file's `encoding`, such as windows-1252",
                          bad - text.data + 1, (guint8) *bad);
}

static void
locate_records (MrTextChunk *chunk)
{
  const guint32 *restrict ends = chunk->ends;
  guint64 *restrict offsets = chunk->offsets, *restrict lines = chunk->lines;
  guint64 offset = chunk->offset, line = chunk->line;

  for (guint32 i = 0, start = 0, count = chunk->count; i < count; start = ends[i++]) {
    offsets[i] = offset + start;
    lines[i] = line + i;
  }
  for (guint32 i = 0, start = 0; chunk->span_lines && i < chunk->count; start = ends[i++]) {
    lines[i] = line;
    line += mr_separator_count ((MrText){ chunk->text.data + start, ends[i] - start }, chunk->line_end);
  }
}

static void
view_records (MrTextChunk *chunk)
{
  const char *text = chunk->text.data;
  const guint32 *ends = chunk->ends;
  MrText *records = chunk->records;
  gboolean ends_in_lf = mr_text_equal (chunk->line_end, mr_text_of ("\n"));
  gsize ending = chunk->line_end.size;

  for (guint32 i = 0, start = 0, count = chunk->count; i < count; start = ends[i++]) {
    MrText whole = { text + start, ends[i] - start };

    records[i] =
        ends_in_lf ? mr_text_chomp (whole, (MrText){ "\n", 1 }) : (MrText){ whole.data, whole.size - ending };
  }
}

static void
replace_bad_bytes (MrTextChunk *chunk, MrArena *arena)
{
  static const char replacement[] = "\uFFFD";
  char *start = mr_arena_reserve (arena, strlen (replacement) * chunk->text.size), *out = start;
  const char *at = chunk->text.data;

  for (guint32 i = 0; i < chunk->count; i++) {
    for (const char *end = chunk->text.data + chunk->ends[i], *bad; at < end;) {
      g_utf8_validate_len (at, end - at, &bad);
      out = mempcpy (out, at, bad - at);
      at = bad + (bad < end);
      /* One stands for all that there is of a character that is cut short. */
      while (at < end && at < bad + g_utf8_skip[(guint8) *bad] && (guint8) *bad < 0xF5
             && (*at & 0xC0) == 0x80)
        at++;
      if (bad < end)
        out = *bad ? stpcpy (out, replacement) : mempcpy (out, bad, 1);
    }
    chunk->ends[i] = out - start;
  }
  mr_arena_keep (arena, out);
  chunk->text = (MrText){ start, out - start };
}

MrRows
mr_text_chunk_decode (MrTextChunk *chunk, MrArena *arena, MrFaults *faults)
{
  const MrScanKernels *kernels = MR_KERNELS (mr_scan_kernels);
  MrRows rows = mr_rows_all (chunk->count);
  gboolean ascii = kernels->is_ascii (chunk->text);
  guint32 first = faults->count;

  locate_records (chunk);
  if (!ascii && chunk->encoding.table) {
    char *wide = mr_arena_reserve (arena, 3 * chunk->text.size);

    chunk->text = (MrText){ wide, kernels->widen (chunk->text, chunk->encoding.table, chunk->ends,
                                                  chunk->count, wide) };
    mr_arena_keep (arena, wide + chunk->text.size);
  }

  gboolean is_text = ascii || mr_is_utf8 (chunk->text);
  if (!is_text && chunk->replaces)
    replace_bad_bytes (chunk, arena);
  view_records (chunk);
  if (is_text || chunk->replaces)
    return rows;
  MR_EACH_ROW (row, rows) {
    const char *why = mr_text_check_utf8 (chunk->records[row], chunk->encoding.name, arena);

    if (why)
      mr_faults_add (faults, arena, (MrFault){ .row = row, .reason = why });
  }
  return mr_faults_spare (faults, first, rows, arena);
}
