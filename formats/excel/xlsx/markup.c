#include "formats/excel/xlsx/markup.h"

static const char unended[] = "an element does not end where it should";

static const char *
past (const char *at, const char *end, const char *word)
{
  const char *found = memmem (at, end - at, word, strlen (word));

  return found ? found + strlen (word) : NULL;
}

const char *
mr_markup_skip_aside (const char *at, const char *end)
{
  if (mr_looks_at (at, end, "<!--"))
    return past (at + 4, end, "-->");
  if (mr_looks_at (at, end, "<![CDATA["))
    return past (at, end, "]]>");
  return mr_looks_at (at, end, "<?") ? past (at, end, "?>") : NULL;
}

static inline gboolean
is_space (char c)
{
  return (guint8) c <= ' ';
}

static gboolean
read_tag (MrMarkup *markup, MrTag *tag)
{
  const char *end = markup->end, *first = markup->at + 1 + (markup->at[1] == '/'), *name = first, *at = first;

  for (; at < end && !is_space (*at) && *at != '>' && *at != '/'; at++)
    if (*at == ':')
      name = at + 1;
  *tag = (MrTag){ MR_TAG_OPEN, markup->at, { first, name - first }, { name, at - name }, { at, at } };
  for (char quote = 0; at < end && *at != '<' && (quote || *at != '>'); at++)
    if (quote ? *at == quote : *at == '"' || *at == '\'')
      quote ^= *at;
  if (at >= end || *at != '>' || tag->name.size == 0)
    return FALSE;
  tag->kind = tag->start[1] == '/' ? MR_TAG_CLOSE : at[-1] == '/' ? MR_TAG_EMPTY : MR_TAG_OPEN;
  tag->attributes.end = at - (tag->kind == MR_TAG_EMPTY);
  markup->at = at + 1;
  return TRUE;
}

gboolean
mr_markup_tag (MrMarkup *markup, MrTag *tag)
{
  while (markup->at < markup->end) {
    const char *at = *markup->at == '<' ? markup->at : memchr (markup->at, '<', markup->end - markup->at);

    markup->at = at ? at : markup->end;
    if (at && at[1] != '!' && at[1] != '?')
      return read_tag (markup, tag);
    if (!at || !(at = mr_markup_skip_aside (at, markup->end)))
      break;
    markup->at = at;
  }
  return FALSE;
}

gboolean
mr_markup_attribute (MrMarkup *attributes, MrText *name, MrText *value)
{
  const char *at = attributes->at, *end = attributes->end;

  while (at < end && is_space (*at))
    at++;
  attributes->at = name->data = at;
  while (at < end && *at != '=' && !is_space (*at))
    at++;
  name->size = at - name->data;
  while (at < end && (*at == '=' || is_space (*at)))
    at++;
  if (at >= end || (*at != '"' && *at != '\''))
    return FALSE;

  char quote = *at++;
  for (value->data = at; at < end && *at != quote;)
    at++;
  value->size = at - value->data;
  attributes->at = MIN (at + 1, end);
  return TRUE;
}

const char *
mr_markup_skip (MrMarkup *markup, const MrTag *tag)
{
  MrTag inner = *tag;

  for (guint depth = tag->kind == MR_TAG_OPEN; depth;) {
    if (!mr_markup_tag (markup, &inner))
      return unended;
    depth += (inner.kind == MR_TAG_OPEN) - (inner.kind == MR_TAG_CLOSE);
  }
  return mr_text_equal (inner.name, tag->name) ? NULL : unended;
}

static gboolean
read_digits (const char *at, const char *end, guint base, guint32 *number)
{
  guint64 value = 0;

  for (const char *digit = at; digit < end; digit++) {
    guint own = base == 10 ? (guint) (*digit - '0') : (guint) g_ascii_xdigit_value (*digit);

    if (own >= base || (value = value * base + own) > G_MAXUINT32)
      return FALSE;
  }
  *number = value;
  return at < end;
}

gboolean
mr_markup_number (MrText text, guint32 *number)
{
  return read_digits (text.data, text.data + text.size, 10, number);
}

/* The character that the reference at `*at` stands for, or 0. */
static gunichar
read_reference (const char **at, const char *end)
{
  static const char *const names[] = { "<lt", ">gt", "&amp", "\"quot", "'apos" };
  const char *start = *at + 1, *stop = memchr (start, ';', end - start);
  guint32 code;

  if (!stop)
    return 0;
  *at = stop + 1;
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (mr_markup_is ((MrText){ start, stop - start }, names[i] + 1))
      return *names[i];
  if (*start != '#' || !read_digits (start + 1 + (start[1] == 'x'), stop, start[1] == 'x' ? 16 : 10, &code))
    return 0;
  return g_unichar_validate (code) ? code : 0;
}

static char *
put_raw (char *out, const char *at, const char *end)
{
  for (; at < end; at++)
    if (*at != '\r' || at[1] != '\n')
      *out++ = *at == '\r' ? '\n' : *at;
  return out;
}

/* XML's part of the work. NULL if there is an element inside, or a reference that means nothing. */
static char *
put_content (char *out, const char *at, const char *end)
{
  while (at < end) {
    const char *start = at;

    if (*at == '&') {
      gunichar character = read_reference (&at, end);

      if (!character)
        return NULL;
      out += g_unichar_to_utf8 (character, out);
    } else if (*at == '<') {
      if (!(at = mr_markup_skip_aside (at, end)))
        return NULL;
      if (start[1] == '!' && start[2] == '[')
        out = put_raw (out, start + strlen ("<![CDATA["), at - strlen ("]]>"));
    } else {
      while (at < end && *at != '&' && *at != '<')
        at++;
      out = put_raw (out, start, at);
    }
  }
  return out;
}

static gboolean
read_escape (const char *at, const char *end, gunichar *unit)
{
  return end - at >= 7 && at[0] == '_' && at[1] == 'x' && at[6] == '_'
         && read_digits (at + 2, at + 6, 16, unit);
}

/* Excel's part, in place. */
static char *
undo_escapes (char *start, const char *end)
{
  char *out = start;

  for (const char *at = start; at < end;) {
    gunichar unit, low;

    if (!read_escape (at, end, &unit)) {
      *out++ = *at++;
      continue;
    }
    at += 7;
    if ((unit & 0xFC00) == 0xD800 && read_escape (at, end, &low) && (low & 0xFC00) == 0xDC00) {
      unit = 0x10000 + ((unit & 0x3FF) << 10 | (low & 0x3FF));
      at += 7;
    }
    out += g_unichar_to_utf8 (unit, out);
  }
  return out;
}

const char *
mr_markup_text (MrMarkup *markup, const MrTag *tag, MrArena *arena, MrText *text)
{
  const char *start = markup->at;
  MrTag close;

  *text = mr_text_empty;
  if (tag->kind == MR_TAG_EMPTY)
    return NULL;
  if (!mr_markup_tag (markup, &close) || close.kind != MR_TAG_CLOSE || !mr_text_equal (close.name, tag->name))
    return unended;
  if (!g_utf8_validate_len (start, close.start - start, NULL))
    return "its text is not UTF-8";

  char *data = mr_arena_reserve (arena, close.start - start), *end = put_content (data, start, close.start);
  if (!end)
    return "an & in its text starts no reference";
  if (memchr (data, '_', end - data))
    end = undo_escapes (data, end);
  mr_arena_keep (arena, end);
  *text = (MrText){ data, end - data };
  return NULL;
}

const char *
mr_markup_string (MrMarkup *markup, const MrTag *tag, MrArena *arena, MrText *text)
{
  MrMarkup whole = *markup;
  const char *damage = mr_markup_skip (markup, tag);
  MrTag inner;
  MrText run;

  whole.end = markup->at;

  char *data = mr_arena_bytes (arena, whole.end - whole.at), *out = data;
  while (!damage && mr_markup_tag (&whole, &inner)) {
    if (inner.kind == MR_TAG_CLOSE || mr_markup_is (inner.name, "r"))
      continue;
    if (!mr_markup_is (inner.name, "t"))
      damage = mr_markup_skip (&whole, &inner);
    else if (!(damage = mr_markup_text (&whole, &inner, arena, &run)))
      out = mempcpy (out, run.data, run.size);
  }
  *text = (MrText){ data, out - data };
  return damage;
}
