/* String: joining, cutting and searching. Cuts are views, and copy nothing. */
#include "engine/data/utf8.h"
#include "engine/expr/library/table.h"
#include "engine/expr/library/values.h"

enum { FEW_PARTS = 8 };

/* A string argument, in the form that the loop below reads fastest. */
typedef struct {
  const MrText *texts;
  const guint8 *nulls;
  gsize mask;
} Part;

static MrText
concatenate_carefully (MrCall *call)
{
  MrBuilder builder = { .arena = call->arena };

  for (guint i = 0; i < call->n_args; i++)
    mr_builder_add (&builder, MR_IS_NULL (i) ? mr_text_of ("null") : MR_TEXT (i));
  return mr_call_finish (call, &builder);
}

/* Copies each part as two chunks, whatever its size. Gives the end, or NULL for a row that needs care: one
 * with a null, a longer part, or what may be half a surrogate pair. */
static inline char *
concatenate_short (const Part *parts, guint n_parts, guint32 row, char *out)
{
  for (const Part *part = parts; part < parts + n_parts; part++) {
    MrText text = part->texts[row & part->mask];

    if (G_UNLIKELY ((part->nulls && part->nulls[row & part->mask]) || text.size > 2 * sizeof (MrChunk)
                    || (guint8) text.data[0] == 0xED))
      return NULL;

    MrChunk low = mr_chunk_load (text.data), high = mr_chunk_load (text.data + sizeof low);
    memcpy (out, &low, sizeof low);
    memcpy (out + sizeof low, &high, sizeof high);
    out += text.size;
  }
  return out;
}

void
mr_concatenate (MrCall *call)
{
  MrText *results = mr_call_allocate (call);
  MrArena *arena = call->arena;
  const MrRows rows = call->rows;
  const guint n_parts = call->n_args;
  Part few[FEW_PARTS], *parts = n_parts <= FEW_PARTS ? few : mr_arena_array (arena, Part, n_parts);

  for (guint i = 0; i < n_parts; i++)
    parts[i] = (Part){ call->args[i].column.texts, call->args[i].column.nulls, call->args[i].mask };
  MR_EACH_ROW (row, rows) {
    char *start = mr_arena_reserve (arena, 2 * sizeof (MrChunk) * n_parts);
    char *end = concatenate_short (parts, n_parts, row, start);

    if (G_LIKELY (end)) {
      mr_arena_keep (arena, end);
      results[row] = (MrText){ start, end - start };
    } else {
      call->row = row;
      results[row] = concatenate_carefully (call);
    }
  }
}

static inline MrText
slice (MrCall *call, MrText text, gint64 begin, gint64 end)
{
  /* What follows the slice does not matter, so a prefix of a long text is cheap. */
  if (begin >= 0 && begin <= end && end <= (gint64) text.size
      && mr_text_is_ascii ((MrText){ text.data, end }))
    return (MrText){ text.data + begin, end - begin };

  gint64 length = (gint64) mr_utf16_length (text);
  if (begin >= 0 && begin <= end && end <= length)
    return mr_utf16_slice (text, begin, end, call->arena);
  mr_call_fail (call,
                "%" G_GINT64_FORMAT " to %" G_GINT64_FORMAT
                " is out of range for %s, of length %" G_GINT64_FORMAT,
                begin, end, mr_text_show (text, call->arena), length);
  mr_call_throw (call, "StringIndexOutOfBoundsException",
                 "begin %" G_GINT64_FORMAT ", end %" G_GINT64_FORMAT ", length %" G_GINT64_FORMAT, begin, end,
                 length);
  return mr_text_empty;
}

MrText
mr_call_substring (MrCall *call, MrText text, gint64 begin, gint64 end)
{
  return slice (call, text, begin, end);
}

static inline gint64
first_char (MrText text)
{
  return text.size ? mr_utf8_next (&text.data, text.data + text.size) : 0;
}

enum { LEADING = 1, TRAILING = 2 };

static MrText
stripped (MrText text, gint64 sides)
{
  const char *start = text.data, *end = start + text.size, *at = start;

  while (sides & LEADING && at < end && mr_char_is_whitespace (mr_utf8_next (&at, end)))
    start = at;
  while (sides & TRAILING && (at = g_utf8_find_prev_char (start, end))
         && mr_char_is_whitespace (first_char ((MrText){ at, end - at })))
    end = at;
  return (MrText){ start, end - start };
}

MR_FUNCTION (length, ints, (gint64) mr_utf16_length (MR_TEXT (0)))
MR_FUNCTION (is_empty, flags, MR_TEXT (0).size == 0)
MR_FUNCTION (is_blank, flags, stripped (MR_TEXT (0), LEADING).size == 0)
MR_FUNCTION (char_at, ints, first_char (slice (call, MR_TEXT (0), MR_INT (1), MR_INT (1) + 1)))
MR_FUNCTION (substring, texts, slice (call, MR_TEXT (0), MR_INT (1), MR_INT (2)))
MR_FUNCTION (substring_from, texts,
             slice (call, MR_TEXT (0), MR_INT (1), (gint64) mr_utf16_length (MR_TEXT (0))))
MR_FUNCTION (trim, texts, mr_text_trim (MR_TEXT (0)))
MR_FUNCTION (strip, texts, stripped (MR_TEXT (0), call->function->variant))
MR_FUNCTION (compare_to, ints, mr_utf16_compare (MR_TEXT (0), MR_TEXT (1)))
MR_FUNCTION (hash_code, ints, mr_utf16_hash (MR_TEXT (0)))

/* A text and what is looked for in it, such that a match of bytes is a match of UTF-16 units. */
typedef struct {
  MrText text, wanted;
  gboolean split; /* their surrogate pairs were taken apart */
} Search;

MrText
mr_call_char_text (MrCall *call, gunichar c)
{
  /* No text holds the byte FF, which stands for a number that is no character. */
  char *bytes = mr_arena_bytes (call->arena, 4);

  *bytes = (char) 0xFF;
  return (MrText){ bytes, c <= 0x10FFFF ? g_unichar_to_utf8 (c, bytes) : 1 };
}

/* A string argument as it is, or a char or an int as the string of that character. */
static inline MrText
text_argument (MrCall *call, guint i)
{
  return call->args[i].column.type == MR_TYPE_STRING ? MR_TEXT (i) : mr_call_char_text (call, MR_INT (i));
}

/* Whether bytes that match could be other than units that do. */
static inline gboolean
may_cut_pair (MrText text, MrText wanted)
{
  if (wanted.size == 0)
    return !mr_text_is_ascii (text);
  return wanted.size >= 3
         && (mr_is_surrogate (wanted.data, TRUE) || mr_is_surrogate (wanted.data + wanted.size - 3, FALSE));
}

static inline __attribute__ ((always_inline)) Search
search_for (MrCall *call, MrText text, MrText wanted)
{
  if (G_LIKELY (!may_cut_pair (text, wanted)))
    return (Search){ text, wanted, FALSE };
  return (Search){ mr_utf16_split_pairs (text, call->arena), mr_utf16_split_pairs (wanted, call->arena),
                   TRUE };
}

static inline __attribute__ ((always_inline)) Search
start_search (MrCall *call)
{
  return search_for (call, MR_TEXT (0), text_argument (call, 1));
}

static inline gboolean
matches_at (Search search, gsize offset)
{
  if (offset > search.text.size)
    return FALSE;

  const char *at = search.text.data + offset;
  gboolean has_room = search.text.size - offset >= search.wanted.size;
  if (search.wanted.size > sizeof (MrChunk))
    return has_room && memcmp (at, search.wanted.data, search.wanted.size) == 0;
  return has_room
         & !mr_chunk_fold ((mr_chunk_load (at) ^ mr_chunk_load (search.wanted.data))
                           & mr_chunk_mask (search.wanted.size));
}

static inline const char *
find_from (Search search, gsize offset)
{
  return mr_text_find (search.text.data + offset, search.text.data + search.text.size, search.wanted);
}

/* The byte at which unit `index` starts, clamped to the text. Inside a pair, it is the pair's start or end.
 */
static gsize
offset_of (MrText text, gint64 index, gboolean round_up)
{
  const char *at = text.data, *end = at + text.size;

  for (; at < end && index > 0; index--)
    if (mr_utf8_next (&at, end) > G_MAXUINT16 && --index == 0 && !round_up)
      at -= 4;
  return at - text.data;
}

static gint64
index_at (MrText text, const char *found)
{
  return found ? (gint64) mr_utf16_length ((MrText){ text.data, found - text.data }) : -1;
}

static gint64
first_index (Search search, gint64 from)
{
  return index_at (search.text, find_from (search, offset_of (search.text, from, TRUE)));
}

static gint64
last_index (Search search, gint64 from)
{
  if (from >= 0)
    for (gsize offset =
             (from >= (gint64) search.text.size ? search.text.size : offset_of (search.text, from, FALSE))
             + 1;
         offset-- > 0;)
      if (matches_at (search, offset))
        return index_at (search.text, search.text.data + offset);
  return -1;
}

static gboolean
starts_at (Search search, gint64 index)
{
  gsize offset = offset_of (search.text, index, TRUE);

  return index_at (search.text, search.text.data + offset) == index && matches_at (search, offset);
}

static inline gboolean
ends (Search search)
{
  return matches_at (search, search.text.size - search.wanted.size);
}

static MrText
replaced (MrCall *call, Search search, MrText replacement)
{
  MrBuilder builder = { .arena = call->arena };
  const char *at = search.text.data, *end = at + search.text.size;

  if (!find_from (search, 0))
    return search.split ? mr_utf16_join_pairs (search.text, call->arena) : search.text;
  for (const char *found, *from = at; from <= end && (found = find_from (search, from - search.text.data));) {
    mr_builder_add (&builder, (MrText){ at, found - at });
    mr_builder_add (&builder, replacement);
    from = at = found + search.wanted.size;
    /* The empty string is found once before each unit, and at the end. */
    if (!search.wanted.size && at == end)
      break;
    if (!search.wanted.size)
      mr_utf8_next (&from, end);
  }
  mr_builder_add (&builder, (MrText){ at, end - at });

  MrText result = mr_call_finish (call, &builder);
  return search.split ? mr_utf16_join_pairs (result, call->arena) : result;
}

gint64
mr_call_index_of (MrCall *call, MrText text, MrText wanted, gint64 from)
{
  return first_index (search_for (call, text, wanted), from);
}

gint64
mr_call_last_index_of (MrCall *call, MrText text, MrText wanted, gint64 from)
{
  return last_index (search_for (call, text, wanted), from);
}

MrText
mr_call_replace (MrCall *call, MrText text, MrText wanted, MrText replacement)
{
  return replaced (call, search_for (call, text, wanted), replacement);
}

MR_FUNCTION (contains, flags, find_from (start_search (call), 0) != NULL)
MR_FUNCTION (starts_with, flags, matches_at (start_search (call), 0))
MR_FUNCTION (starts_with_at, flags, starts_at (start_search (call), MR_INT (2)))
MR_FUNCTION (ends_with, flags, ends (start_search (call)))
MR_FUNCTION (index_of, ints, first_index (start_search (call), call->n_args > 2 ? MR_INT (2) : 0))
MR_FUNCTION (last_index_of, ints,
             last_index (start_search (call), call->n_args > 2 ? MR_INT (2) : G_MAXINT32))
MR_FUNCTION (replace, texts, replaced (call, start_search (call), text_argument (call, 2)))

MrText
mr_call_pad (MrCall *call, MrText text, gint64 length, MrText filler, gboolean at_right)
{
  gint64 gap = length - (gint64) mr_utf16_length (text);
  MrBuilder result = { .arena = call->arena };

  if (gap <= 0)
    return text;

  gint64 unit = (gint64) mr_utf16_length (filler);
  if (unit == 0) {
    filler = mr_call_text (call, " ");
    unit = 1;
  }
  mr_builder_repeat (&result, text, at_right);
  mr_builder_repeat (&result, filler, gap / unit);
  mr_builder_add (&result, slice (call, filler, 0, gap % unit));
  mr_builder_repeat (&result, text, !at_right);
  return mr_call_finish (call, &result);
}

static MrText
repeated (MrCall *call)
{
  MrBuilder builder = { .arena = call->arena };

  if (MR_INT (1) < 0)
    mr_call_fail (call, "the count %" G_GINT64_FORMAT " is negative", MR_INT (1));
  mr_builder_repeat (&builder, MR_TEXT (0), MR_INT (1));
  return mr_call_finish (call, &builder);
}

static MrText
joined_values (MrCall *call)
{
  MrBuilder builder = { .arena = call->arena };

  for (guint i = 1; i < call->n_args; i++) {
    mr_builder_repeat (&builder, MR_TEXT (0), i > 1);
    mr_builder_add (&builder, mr_call_to_string (call, MR_VALUE (i)));
  }
  return mr_call_finish (call, &builder);
}

static MrText
joined_array (MrCall *call)
{
  MrBuilder builder = { .arena = call->arena };

  for (gsize i = 0; i < MR_TEXT (1).size; i++) {
    mr_builder_repeat (&builder, MR_TEXT (0), i > 0);
    mr_builder_add (&builder, ((const MrText *) MR_TEXT (1).data)[i]);
  }
  return mr_call_finish (call, &builder);
}

static MrText
decoded (MrCall *call, MrText bytes)
{
  if (!mr_is_utf8 (bytes))
    mr_call_fail (call, "the bytes %s are not UTF-8", mr_text_show_bytes (bytes, 16, call->arena));
  return bytes;
}

MR_FUNCTION (repeat, texts, repeated (call))
MR_FUNCTION (join_values, texts, joined_values (call))
MR_FUNCTION (join_array, texts, joined_array (call))
MR_FUNCTION (from_bytes, texts, decoded (call, MR_TEXT (0)))

const MrFunction mr_string_functions[] = {
  { "int String.length()", .run = length, .help = "The number of UTF-16 units, which indices count too." },
  { "boolean String.isEmpty()", .run = is_empty, .help = "Whether it has no characters." },
  { "boolean String.isBlank()", .run = is_blank, .help = "Whether it has only white space." },
  { "char String.charAt(int index)", .run = char_at, .help = "The character at an index, from 0." },
  { "String String.substring(int begin)", .run = substring_from,
    .help = "From `begin` to before `end`, or to the end." },
  { "String String.substring(int begin, int end)", .run = substring },
  { "String String.subSequence(int begin, int end)", .run = substring },
  { "String String.trim()", .run = trim, .help = "Without spaces and control characters at either end." },
  { "String String.strip()", .run = strip, .variant = LEADING | TRAILING,
    .help = "Without Unicode white space at both ends, or at one." },
  { "String String.stripLeading()", .run = strip, .variant = LEADING },
  { "String String.stripTrailing()", .run = strip, .variant = TRAILING },
  { "int String.compareTo(String other)", .run = compare_to,
    .help = "Negative, 0 or positive, by UTF-16 units." },
  { "int String.hashCode()", .run = hash_code, .help = "The number that Java gives." },
  { "boolean String.contains(String part)", .run = contains,
    .help = "Whether it holds, starts with or ends with `part`." },
  { "boolean String.startsWith(String part)", .run = starts_with },
  { "boolean String.startsWith(String part, int from)", .run = starts_with_at },
  { "boolean String.endsWith(String part)", .run = ends_with },
  { "int String.indexOf(String part)", .run = index_of, .help = "Where the first match starts, or -1." },
  { "int String.indexOf(String part, int from)", .run = index_of },
  { "int String.indexOf(int c)", .run = index_of },
  { "int String.indexOf(int c, int from)", .run = index_of },
  { "int String.lastIndexOf(String part)", .run = last_index_of,
    .help = "Where the last match starts, or -1." },
  { "int String.lastIndexOf(String part, int from)", .run = last_index_of },
  { "int String.lastIndexOf(int c)", .run = last_index_of },
  { "int String.lastIndexOf(int c, int from)", .run = last_index_of },
  { "String String.replace(String part, String replacement)", .run = replace,
    .help = "With every match replaced. This is plain text, not a pattern." },
  { "String String.replace(char c, char replacement)", .run = replace },
  { "String String.concat(String other)", .run = mr_concatenate, .help = "As `+`, but a null is an error." },
  { "String String.repeat(int count)", .run = repeat, .help = "So many copies." },
  { "static String String.join(String separator, Object... parts)", .run = join_values,
    .help = "The parts, with the separator between them." },
  { "static String String.join(String separator, String[] parts)", .run = join_array },
  { "new String(String text)", .run = mr_give_argument, .help = "The same text." },
  { "String String.intern()", .run = mr_give_argument },
  { "new String()", .run = mr_give_word, .word = "", .help = "Empty text." },
  { "new String(byte[] bytes)", .run = from_bytes, .help = "From UTF-8, and to it." },
  { "byte[] String.getBytes()", .run = mr_give_argument },
  { 0 },
};
