#include "formats/delimited/split.h"

#include "engine/data/cpu.h"
#include "engine/data/error.h"
#include "formats/text/cell-reader.h"

/* A walk over the cells of one record. */
typedef struct {
  const MrDialect *dialect;
  const char *end;
  MrText line_end; /* empty if the record ends at `end` alone */
} Walk;

typedef struct {
  MrText content;   /* within its quotes */
  const char *next; /* the separator or line end after it, or the end */
  gboolean quoted;
  gboolean coded; /* it holds escapes or doubled quotes */
  MrSplitFlaw flaw;
} Cell;

static gboolean
read_mark (const char *name, const char *text, const char *separator, char *mark, GError **error)
{
  *mark = text ? *text : 0;
  if (*mark && (text[1] || !g_ascii_ispunct (*mark)))
    return mr_fail (error, MR_ERROR_INVALID, "%s: \"%s\" is neither empty nor one punctuation mark of ASCII",
                    name, text);
  return !*mark || !strchr (separator, *mark)
         || mr_fail (error, MR_ERROR_INVALID, "separator: \"%s\" holds the %s", separator, name);
}

gboolean
mr_dialect_init (MrDialect *dialect, const char *separator, const char *quote, const char *escape,
                 GError **error)
{
  *dialect = (MrDialect){ .separator = mr_text_of (separator) };
  if (!*separator)
    return mr_fail (error, MR_ERROR_INVALID, "separator: cannot be empty");
  if (!read_mark ("quote", quote, separator, &dialect->quote, error)
      || !read_mark ("escape", escape, separator, &dialect->escape, error))
    return FALSE;
  if (dialect->escape == dialect->quote)
    dialect->escape = 0;
  return TRUE;
}

static inline gboolean
stands_at (const Walk *walk, const char *at, MrText mark)
{
  return mark.size && (gsize) (walk->end - at) >= mark.size && *at == *mark.data
         && (mark.size == 1 || memcmp (at, mark.data, mark.size) == 0);
}

static inline gboolean
ends_cell (const Walk *walk, const char *at)
{
  return at == walk->end || stands_at (walk, at, walk->dialect->separator)
         || stands_at (walk, at, walk->line_end);
}

static inline gboolean
escapes (const MrDialect *dialect, const char *at, const char *end)
{
  return dialect->escape && *at == dialect->escape && at + 1 < end
         && (at[1] == dialect->escape || (dialect->quote && at[1] == dialect->quote)
             || at[1] == *dialect->separator.data || at[1] == '\n' || at[1] == '\r');
}

static inline char
first_byte (MrText mark)
{
  return (char) (mark.size ? *mark.data : 0);
}

/* Its lowest bit that is set lies in the first byte that is zero. */
static inline guint64
zero_bytes (guint64 word)
{
  return (word - MR_EACH_BYTE (1)) & ~word & MR_EACH_BYTE (0x80);
}

static inline const char *
pass_spaces (const Walk *walk, const char *at)
{
  while (at < walk->end && *at == ' ' && !ends_cell (walk, at))
    at++;
  return at;
}

/* Passes over bytes that are none of the three, a word at a time. It may stop early. */
static inline const char *
pass_others (const char *at, const char *end, char a, char b, char c)
{
  for (guint64 word; end - at >= (gssize) sizeof word; at += sizeof word) {
    memcpy (&word, at, sizeof word);

    guint64 found = zero_bytes (word ^ MR_EACH_BYTE (a)) | zero_bytes (word ^ MR_EACH_BYTE (b))
                    | zero_bytes (word ^ MR_EACH_BYTE (c));
    if (found)
      return at + __builtin_ctzll (found) / 8;
  }
  return at;
}

static inline const char *
pass_plain (const Walk *walk, const char *at, gboolean *coded)
{
  char separator = first_byte (walk->dialect->separator), line_end = first_byte (walk->line_end);

  for (; !ends_cell (walk, at = pass_others (at, walk->end, separator, line_end, walk->dialect->escape));
       at++)
    if (escapes (walk->dialect, at, walk->end)) {
      *coded = TRUE;
      at++;
    }
  return at;
}

/* Gives the closing quote, or the end. */
static inline const char *
pass_quoted (const Walk *walk, const char *at, gboolean *coded)
{
  char quote = walk->dialect->quote;

  for (; (at = pass_others (at, walk->end, quote, quote, walk->dialect->escape)) < walk->end; at++) {
    if (*at == quote ? at + 1 < walk->end && at[1] == quote : escapes (walk->dialect, at, walk->end)) {
      *coded = TRUE;
      at++;
    } else if (*at == quote) {
      break;
    }
  }
  return at;
}

static inline Cell
next_cell (const Walk *walk, const char *start)
{
  const char *opening = pass_spaces (walk, start);
  Cell cell = { .quoted = walk->dialect->quote && opening < walk->end && *opening == walk->dialect->quote };

  if (!cell.quoted) {
    start = walk->dialect->spaced ? opening : start;
    cell.next = pass_plain (walk, opening, &cell.coded);
    cell.content = (MrText){ start, cell.next - start };
    return cell;
  }

  const char *closing = pass_quoted (walk, opening + 1, &cell.coded);
  cell.content = (MrText){ opening + 1, closing - opening - 1 };
  if (closing == walk->end) {
    cell.next = closing;
    cell.flaw = MR_SPLIT_UNCLOSED;
    return cell;
  }

  const char *after = pass_spaces (walk, closing + 1);
  cell.next = pass_plain (walk, after, &cell.coded);
  cell.flaw = cell.next > after ? MR_SPLIT_TEXT_AFTER_QUOTE : MR_SPLIT_GOOD;
  return cell;
}

static MrText
decode (const MrDialect *dialect, const Cell *cell, MrArena *arena)
{
  const char *end = cell->content.data + cell->content.size;
  char *start = mr_arena_reserve (arena, cell->content.size), *out = start;

  for (const char *at = cell->content.data; at < end; at++) {
    at += (cell->quoted && *at == dialect->quote) || escapes (dialect, at, end);
    *out++ = *at;
  }
  mr_arena_keep (arena, out);
  return (MrText){ start, out - start };
}

MrSplitting
mr_delimited_split (const MrDialect *dialect, MrText text, MrText *cells, gsize most, MrArena *arena)
{
  const Walk walk = { .dialect = dialect, .end = text.data + text.size };
  MrSplitting split = { 0 };

  for (const char *at = text.data;;) {
    Cell cell = next_cell (&walk, at);

    if (split.count < most)
      cells[split.count] = cell.coded ? decode (dialect, &cell, arena) : cell.content;
    split.count++;
    if (mr_text_strip (cell.content, MR_STRIP_LEFT).size)
      split.filled = split.count;
    if (cell.flaw && !split.flaw) {
      split.flaw = cell.flaw;
      split.flawed = (MrText){ at, cell.next - at };
    }
    if (cell.next == walk.end)
      return split;
    at = cell.next + dialect->separator.size;
  }
}

gsize
mr_delimited_locate (const MrDialect *dialect, MrText text, MrText *cells, gsize most)
{
  const Walk walk = { .dialect = dialect, .end = text.data + text.size };
  gsize count = 0;

  for (const char *at = text.data; count < most;) {
    const char *next = next_cell (&walk, at).next;

    cells[count++] = (MrText){ at, next - at };
    if (next == walk.end)
      break;
    at = next + dialect->separator.size;
  }
  return count;
}

gboolean
mr_delimited_is_blank (const MrDialect *dialect, MrText text)
{
  const Walk walk = { .dialect = dialect, .end = text.data + text.size };
  const char *at = text.data;

  while (at < walk.end)
    if (stands_at (&walk, at, dialect->separator))
      at += dialect->separator.size;
    else if (*at == ' ' || *at == '\t')
      at++;
    else
      return FALSE;
  return TRUE;
}

const char *
mr_split_explain (const MrSplitting *split, MrArena *arena)
{
  return mr_arena_printf (arena, "%s %s. If quotes are plain text here, set quote=\"\"",
                          mr_text_show (split->flawed, arena),
                          split->flaw == MR_SPLIT_UNCLOSED
                              ? "has a quote that is not closed"
                              : "has text after its closing quote. A quote inside quotes is doubled, or "
                                "follows the character that `escape` names");
}

gsize
mr_delimited_measure (const MrDialect *dialect, MrText text, MrText line_end)
{
  const Walk walk = { dialect, text.data + text.size, line_end };
  const char *first = mr_separator_find (text.data, walk.end, line_end);

  if (!first)
    return 0;
  if (!(dialect->quote && memchr (text.data, dialect->quote, first - text.data))
      && !(dialect->escape && memchr (text.data, dialect->escape, first - text.data)))
    return first + line_end.size - text.data;
  for (const char *at = text.data; (at = next_cell (&walk, at).next) < walk.end;
       at += dialect->separator.size)
    if (stands_at (&walk, at, line_end))
      return at + line_end.size - text.data;
  return 0;
}
