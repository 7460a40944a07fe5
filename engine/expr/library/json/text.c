/* JSON text as org.json reads it, with single quotes, bare words and a comma too many; and as it writes it.
 */
#include "engine/data/convert.h"
#include "engine/expr/library/json/json.h"

typedef struct {
  MrCall *call;
  const char *start, *at, *end;
  guint depth;
} Reader;

static MrValue
refuse (const Reader *r, const char *what)
{
  return mr_call_has_failed (r->call) ? MR_NULL
                                      : MR_JSON_THROW (r->call, "%s at %td", what, r->at - r->start);
}

/* The next character that is no space, which stays unread; or 0. */
static char
peek (Reader *r)
{
  while (r->at < r->end && *r->at && (guint8) *r->at <= ' ')
    r->at++;
  return r->at < r->end ? *r->at : 0;
}

static gboolean
accept (Reader *r, char c)
{
  return peek (r) == c && r->at++;
}

/* From after the backslash. */
static gboolean
read_escape (Reader *r, MrBuilder *text)
{
  static const char letters[] = "btnfr\"'\\/", meanings[] = "\b\t\n\f\r\"'\\/";
  const char *letter = r->at < r->end && *r->at ? strchr (letters, *r->at) : NULL;
  gunichar unit = 0;

  if (letter) {
    mr_builder_add_char (text, meanings[letter - letters]);
    return ++r->at != NULL;
  }
  if (r->end - r->at < 5 || *r->at++ != 'u')
    return FALSE;
  for (const char *stop = r->at + 4; r->at < stop; r->at++) {
    if (!g_ascii_isxdigit (*r->at))
      return FALSE;
    unit = unit * 16 + g_ascii_xdigit_value (*r->at);
  }
  mr_builder_add (text, mr_call_char_text (r->call, unit));
  return TRUE;
}

static MrValue
read_string (Reader *r)
{
  const char quote = *r->at++;
  MrBuilder text = { .arena = r->call->arena };

  for (;;) {
    const char *plain = r->at;

    while (r->at < r->end && *r->at != quote && *r->at && *r->at != '\\' && *r->at != '\n' && *r->at != '\r')
      r->at++;
    mr_builder_add (&text, mr_text_copy ((MrText){ plain, r->at - plain }, r->call->arena));
    if (r->at == r->end || (*r->at != quote && *r->at != '\\'))
      return refuse (r, "Unterminated string");
    if (*r->at++ == quote)
      return mr_text_value (mr_call_finish (r->call, &text));
    if (!read_escape (r, &text))
      return refuse (r, "Illegal escape");
  }
}

/* 007 is text. */
static gboolean
looks_like_number (MrText word)
{
  const gsize first = word.size && word.data[0] == '-';

  return word.size > first && g_ascii_isdigit (word.data[first])
         && !(word.data[first] == '0' && word.size > first + 1 && g_ascii_isdigit (word.data[first + 1]));
}

MrValue
mr_json_word (MrCall *call, MrText word)
{
  static const MrType types[] = { MR_TYPE_INT, MR_TYPE_LONG, MR_TYPE_DECIMAL };

  if (mr_text_is_word (word, "true") || mr_text_is_word (word, "false"))
    return mr_whole_value (MR_TYPE_BOOLEAN, mr_text_is_word (word, "true"));
  if (mr_text_is_word (word, "null"))
    return mr_object_value (mr_object_new (call, &mr_json_null_class));
  for (gsize i = memchr (word.data, '.', word.size) ? 2 : 0;
       i < G_N_ELEMENTS (types) && looks_like_number (word); i++) {
    MrValue number = { .type = types[i] };

    if (!mr_value_parse (types[i], word, &(MrSpelling){ 0 }, call->arena, &number))
      return number;
  }
  return mr_text_value (word);
}

static MrValue read_value (Reader *r);

static MrValue
read_array (Reader *r)
{
  MrList *array = mr_object_new (r->call, &mr_json_array_class);

  while (!accept (r, ']') && !mr_call_has_failed (r->call)) {
    mr_list_insert (r->call, array, array->length,
                    peek (r) == ',' ? mr_json_word (r->call, mr_text_of ("null")) : read_value (r));
    if (peek (r) != ']' && !accept (r, ','))
      return refuse (r, "Expected a ',' or ']'");
  }
  return mr_object_value (array);
}

static MrValue
read_object (Reader *r)
{
  MrMap *object = mr_object_new (r->call, &mr_json_object_class);

  while (!accept (r, '}') && !mr_call_has_failed (r->call)) {
    const MrValue key = mr_text_value (mr_call_to_string (r->call, read_value (r)));

    if (!accept (r, ':'))
      return refuse (r, "Expected a ':' after a key");
    if (mr_map_find (r->call, object, key))
      return refuse (r, "Duplicate key");
    mr_map_put (r->call, object, key, read_value (r), TRUE);
    if (peek (r) != '}' && !accept (r, ',') && !accept (r, ';'))
      return refuse (r, "Expected a ',' or '}'");
  }
  return mr_object_value (object);
}

static MrValue
read_value (Reader *r)
{
  const char first = peek (r), *start = r->at;

  if (first == '"' || first == '\'')
    return read_string (r);
  if (first == '{' || first == '[') {
    r->at++;

    MrValue value = ++r->depth > MR_JSON_DEEPEST ? refuse (r, "The text is nested too deep")
                    : first == '{'               ? read_object (r)
                                                 : read_array (r);
    r->depth--;
    return value;
  }
  while (r->at < r->end && (guint8) *r->at >= ' ' && !strchr (",:]}/\\\"[{;=#", *r->at))
    r->at++;
  return r->at == start
             ? refuse (r, "Missing value")
             : mr_json_word (r->call,
                             mr_text_trim (mr_text_copy ((MrText){ start, r->at - start }, r->call->arena)));
}

MrValue
mr_json_parse (MrCall *call, MrText text, char opening)
{
  Reader r = { call, text.data, text.data, text.data + text.size, 0 };

  return peek (&r) == opening ? read_value (&r)
                              : MR_JSON_THROW (call, "The text must begin with '%c'", opening);
}

/* Writing */

static void
write_string (MrCall *call, MrText string, MrBuilder *text)
{
  static const char escaped[] = "\b\t\n\f\r\"\\", letters[] = "btnfr\"\\";
  const char *plain = string.data, *end = plain + string.size;

  mr_builder_add_char (text, '"');
  for (const char *at = plain, *start; (start = at) < end;) {
    const gunichar c = mr_utf8_next (&at, end);
    const char *known = c && c <= '\\' ? strchr (escaped, (int) c) : NULL;
    const gboolean closes_tag = c == '/' && start > string.data && start[-1] == '<';

    if (!known && !closes_tag && c >= ' ' && !(c >= 0x80 && c < 0xA0) && !(c >= 0x2000 && c < 0x2100))
      continue;
    mr_builder_add (text, (MrText){ plain, start - plain });
    mr_builder_add (text, mr_text_of (known || closes_tag ? mr_arena_printf (
                                          call->arena, "\\%c", known ? letters[known - escaped] : '/')
                                                          : mr_arena_printf (call->arena, "\\u%04x", c)));
    plain = at;
  }
  mr_builder_add (text, (MrText){ plain, end - plain });
  mr_builder_add_char (text, '"');
}

/* Without zeros at the end of a fraction. */
static MrText
spell_number (MrCall *call, MrValue number)
{
  MrText text = mr_call_to_string (call, number);

  if (!memchr (text.data, '.', text.size) || memchr (text.data, 'E', text.size))
    return text;
  while (text.data[text.size - 1] == '0')
    text.size--;
  text.size -= text.data[text.size - 1] == '.';
  return text;
}

static void
begin_line (gint64 indent, guint depth, MrBuilder *text)
{
  mr_builder_repeat (text, mr_text_of ("\n"), indent > 0);
  mr_builder_repeat (text, mr_text_of (" "), MAX (indent, 0) * depth);
}

/* One that has a single member stays on its line. */
static void
write_members (MrCall *call, MrObject *all, gboolean has_keys, gint64 indent, guint depth, MrBuilder *text)
{
  const gsize count = has_keys ? ((MrMap *) all)->count : ((MrList *) all)->length;
  const MrMapEntry *entry = NULL;

  mr_builder_add_char (text, has_keys ? '{' : '[');
  for (gsize i = 0; i < count && !text->too_long && !mr_call_has_failed (call); i++) {
    mr_builder_repeat (text, mr_text_of (","), i > 0);
    begin_line (count > 1 ? indent : 0, depth + 1, text);
    if (has_keys) {
      entry = mr_map_after ((MrMap *) all, entry);
      write_string (call, mr_cell_get (&entry->key, call->arena).text, text);
      mr_builder_add (text, mr_text_of (indent > 0 ? ": " : ":"));
    }
    mr_json_write (call, mr_cell_get (has_keys ? &entry->value : &((MrList *) all)->cells[i], call->arena),
                   indent, depth + (count > 1), text);
  }
  begin_line (count > 1 ? indent : 0, depth, text);
  mr_builder_add_char (text, has_keys ? '}' : ']');
}

void
mr_json_write (MrCall *call, MrValue value, gint64 indent, guint depth, MrBuilder *text)
{
  const gboolean is_object = mr_value_is (value, &mr_json_object_class);

  if (++call->nesting > MR_JSON_DEEPEST)
    mr_call_throw (call, "StackOverflowError", "the JSON value is nested too deep");
  else if (is_object || mr_value_is (value, &mr_json_array_class))
    write_members (call, value.object, is_object, indent, depth, text);
  else if (value.null || value.type == MR_TYPE_BOOLEAN || mr_value_is (value, &mr_json_null_class))
    mr_value_describe (call, value, text);
  else if (mr_type_is_number (value.type))
    mr_builder_add (text, spell_number (call, value));
  else
    write_string (call, mr_call_to_string (call, value), text);
  call->nesting--;
}
