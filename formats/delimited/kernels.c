/* The parity of the quotes before a byte says whether it is inside them, once the bare quotes are taken out.
 * A quote is bare if parity has it open a cell anywhere but at the cell's start, and that is seldom. */
#include "formats/delimited/kernels.h"

#include "formats/text/simd-block.h"

/* The quotes of one block. */
typedef struct {
  guint64 inside;  /* from an opening quote to before its closing one */
  guint64 closing; /* the first of a doubled quote closes, and the second opens again */
  guint64 spaced;  /* opening quotes that follow spaces */
} Quotes;

static inline guint64
running_parity (guint64 bits)
{
#pragma GCC unroll 6
  for (int shift = 1; shift < MR_BLOCK; shift *= 2)
    bits ^= bits << shift;
  return bits;
}

static inline gboolean
ends_cell (MrDelimiters marks, char byte)
{
  return byte == marks.separator || byte == marks.line_end;
}

static inline gboolean
follows_spaces (const char *text, gsize at, MrDelimiters marks)
{
  while (at > 0 && text[at - 1] == ' ')
    at--;
  return at == 0 || ends_cell (marks, text[at - 1]);
}

/* `quotes` are all those of the block at `at`, and `bounds` its separators and line ends. */
static inline Quotes
follow_quotes (const char *text, gsize at, MrDelimiters marks, guint64 quotes, guint64 bounds, Quotes before)
{
  guint64 was_inside = -(before.inside >> 63), spaced = 0;
  guint64 may_open = bounds << 1 | before.closing >> 63 | (at == 0 || ends_cell (marks, text[at - 1]));

  for (;;) {
    guint64 inside = running_parity (quotes) ^ was_inside, closing = quotes & ~inside;
    guint64 stray = quotes & inside & ~(may_open | closing << 1 | spaced);

    if (G_LIKELY (!stray))
      return (Quotes){ inside, closing, spaced };
    if (follows_spaces (text, at + __builtin_ctzll (stray), marks))
      spaced |= stray & -stray;
    else
      quotes ^= stray & -stray;
  }
}

static void
cut (MrText text, MrDelimiters marks, MrTextCuts *cuts)
{
  guint64 has_quote = marks.quote ? G_MAXUINT64 : 0, inner = 0;
  guint32 *list = cuts->ends, count = 0, most = cuts->most;
  Quotes state = { 0 };

  for (gsize at = 0; at < text.size && count < most; at += MR_BLOCK) {
    const char *block = text.data + at;
    guint64 within = mr_block_within (text.size - at);
    guint64 ends = mr_block_equal (block, marks.line_end) & within;
    guint64 quotes = mr_block_equal (block, marks.quote) & has_quote & within;

    if (quotes | state.inside >> 63) {
      state =
          follow_quotes (text.data, at, marks, quotes, ends | mr_block_equal (block, marks.separator), state);
      inner |= ends & state.inside;
      ends &= ~state.inside;
    } else {
      state.closing = 0;
    }
    count += mr_block_list (ends, at + 1, 2, list + count);
  }
  cuts->count = MIN (count, most);
  cuts->span_lines = inner != 0;
}

static inline gboolean
is_awkward (const char *block, MrDelimiters marks, Quotes quotes, guint64 bounds)
{
  for (guint64 rest = quotes.closing & ~(bounds >> 1); rest; rest &= rest - 1) {
    const char *next = block + __builtin_ctzll (rest) + 1;

    if (!ends_cell (marks, *next) && !(marks.line_end == '\n' && next[0] == '\r' && next[1] == '\n'))
      return TRUE;
  }
  return quotes.spaced != 0;
}

/* Flags the records that touch the block at `at`, and gives the first of them. */
static inline guint32
flag_records (const guint32 *ends, guint32 count, guint32 record, gsize at, guint8 flag, guint8 *flags)
{
  while (ends[record] <= at)
    record++;
  flags[record] |= flag;
  for (guint32 next = record + 1; next < count && ends[next - 1] < at + MR_BLOCK; next++)
    flags[next] |= flag;
  return record;
}

static gboolean
index_cells (const MrTextChunk *chunk, MrDelimiters marks, MrCellIndex *index)
{
  MrText text = chunk->text;
  guint64 has_quote = marks.quote ? G_MAXUINT64 : 0;
  guint32 *starts = index->starts, record = 0;
  gsize count = 0, most = index->most;
  Quotes state = { 0 };

  for (gsize at = 0; at < text.size && count <= most; at += MR_BLOCK) {
    const char *block = text.data + at;
    guint64 within = mr_block_within (text.size - at);
    guint64 bounds =
        (mr_block_equal (block, marks.separator) | mr_block_equal (block, marks.line_end)) & within;
    guint64 quotes = mr_block_equal (block, marks.quote) & has_quote & within;

    if (quotes | state.inside >> 63) {
      state = follow_quotes (text.data, at, marks, quotes, bounds, state);
      record = flag_records (chunk->ends, chunk->count, record, at,
                             is_awkward (block, marks, state, bounds) ? MR_RECORD_AWKWARD : MR_RECORD_QUOTED,
                             index->flags);
      bounds &= ~state.inside;
    } else {
      state.closing = 0;
    }
    count += mr_block_list (bounds, at + 1, 10, starts + count);
  }
  index->count = count;
  return count <= most;
}

const MrDelimitedKernels MR_KERNEL (mr_delimited_kernels) = { cut, index_cells };
