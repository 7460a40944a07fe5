/* Pattern, Matcher and StringTokenizer. The objects hold only text: each thread compiles what it needs. */
#include "engine/expr/collections/collection.h"
#include "engine/expr/library/matcher.h"
#include "engine/expr/library/table.h"
#include "engine/expr/library/values.h"

enum {
  UNIX_LINES = 1,
  CASE_INSENSITIVE = 2,
  COMMENTS = 4,
  MULTILINE = 8,
  LITERAL = 16,
  DOTALL = 32,
  UNICODE_CASE = 64
};

typedef struct {
  MrWord word;  /* as it was written */
  MrCell regex; /* with the flags in it */
  gint64 flags;
} Pattern;

static void
pattern_clear (MrObject *object)
{
  mr_word_clear (object);
  mr_cell_clear (&((Pattern *) object)->regex);
}

static const MrClass pattern_class = { "java.util.regex",        "Pattern",
                                       .size = sizeof (Pattern), .immutable = TRUE,
                                       .clear = pattern_clear,   .describe = mr_word_describe };

static MrText
quoted (MrCall *call, MrText text)
{
  MrBuilder result = { .arena = call->arena };

  mr_builder_add (&result, mr_text_of ("\\Q"));
  mr_builder_add (&result,
                  mr_call_replace (call, text, mr_call_text (call, "\\E"), mr_text_of ("\\E\\\\E\\Q")));
  mr_builder_add (&result, mr_text_of ("\\E"));
  return mr_call_finish (call, &result);
}

static MrValue
compiled (MrCall *call, MrText source, gint64 flags)
{
  MrValue value = mr_word_new (call, &pattern_class, source);
  Pattern *self = (Pattern *) value.object;
  MrBuilder regex = { .arena = call->arena };

  if (flags < 0 || flags >= 2 * UNICODE_CASE)
    mr_call_throw (call, "IllegalArgumentException", "the flags %d are not supported", (int) flags);
  mr_builder_repeat (&regex, mr_text_of ("(*LF)"), flags & UNIX_LINES);
  mr_builder_repeat (&regex, mr_text_of ("(?i)"), (flags & CASE_INSENSITIVE) != 0);
  mr_builder_repeat (&regex, mr_text_of ("(?x)"), (flags & COMMENTS) != 0);
  mr_builder_repeat (&regex, mr_text_of ("(?m)"), (flags & MULTILINE) != 0);
  mr_builder_repeat (&regex, mr_text_of ("(?s)"), (flags & DOTALL) != 0);
  mr_builder_add (&regex, flags & LITERAL ? quoted (call, source) : source);
  source = mr_call_finish (call, &regex);
  mr_matcher_new (call, MR_MATCH_ANYWHERE, source, mr_text_empty);
  mr_cell_set (call, value.object, &self->regex, mr_text_value (source));
  self->flags = flags;
  return value;
}

static MrMatcher
search_with (MrCall *call, const Pattern *pattern, MrAnchoring anchoring, MrText text)
{
  return mr_matcher_new (call, anchoring, mr_cell_peek (&pattern->regex).text, text);
}

static gboolean
matches_at_once (MrCall *call)
{
  MrMatcher m = mr_matcher_new (call, MR_MATCH_WHOLE, MR_TEXT (0), MR_TEXT (1));

  return mr_matcher_find (&m);
}

typedef struct {
  MrObject object;
  MrCell pattern, text;
  gsize from, appended;
  gboolean found;
  gsize *spans; /* of the last match */
  /* A place in bytes and in UTF-16 units, from which the next is not far. */
  gsize known_byte, known_unit;
} Matcher;

static void
matcher_clear (MrObject *object)
{
  Matcher *self = (Matcher *) object;

  mr_cell_clear (&self->pattern);
  mr_cell_clear (&self->text);
  g_free (self->spans);
}

static const MrClass matcher_class = { "java.util.regex", "Matcher", .size = sizeof (Matcher),
                                       .clear = matcher_clear };

#define MATCHER MR_OBJECT (Matcher, 0)

static MrValue
restarted (MrCall *call, Matcher *self)
{
  if (call->n_args > 1)
    mr_cell_set (call, &self->object, &self->text, MR_VALUE (1));
  self->from = self->appended = self->known_byte = self->known_unit = 0;
  self->found = FALSE;
  return mr_object_value (self);
}

static MrValue
created_matcher (MrCall *call)
{
  Matcher *self = mr_object_new (call, &matcher_class);

  mr_cell_set (call, &self->object, &self->pattern, MR_VALUE (0));
  return restarted (call, self);
}

static MrMatcher
search_of (MrCall *call, MrAnchoring anchoring)
{
  return search_with (call, (Pattern *) MATCHER->pattern.object, anchoring,
                      mr_cell_peek (&MATCHER->text).text);
}

static gboolean
matched (MrCall *call, MrAnchoring anchoring)
{
  Matcher *self = MATCHER;
  MrMatcher m = search_of (call, anchoring);
  gsize size = 2 * sizeof *m.spans * (mr_matcher_count_groups (&m) + 1);

  if (call->n_args > 1)
    m.from = mr_call_substring (call, m.text, 0, MR_INT (1)).size;
  else if (anchoring == MR_MATCH_ANYWHERE)
    m.from = self->from;
  self->found = mr_matcher_find (&m);
  if (self->found) {
    self->from = m.from;
    self->spans = memcpy (self->spans ? self->spans : g_malloc (size), m.spans, size);
  }
  return self->found;
}

/* The start and end of the group that argument 1 names, or NULL if it has none. */
static const gsize *
span_of (MrCall *call)
{
  MrMatcher m = search_of (call, MR_MATCH_ANYWHERE);
  gint64 group = call->n_args == 1                             ? 0
                 : call->args[1].column.type == MR_TYPE_STRING ? mr_matcher_group_named (&m, MR_TEXT (1))
                                                               : MR_INT (1);

  if (!MATCHER->found)
    mr_call_throw (call, "IllegalStateException", "No match found");
  else if (group < 0 || group > mr_matcher_count_groups (&m))
    mr_call_throw (call, "IndexOutOfBoundsException", "No group %s",
                   mr_text_to_string (mr_call_to_string (call, MR_VALUE (1)), call->arena));
  else if (MATCHER->spans[2 * group] != MR_NO_SPAN)
    return MATCHER->spans + 2 * group;
  return NULL;
}

static MrValue
group_text (MrCall *call, const gsize *span)
{
  return span ? mr_text_value (mr_text_copy (
             (MrText){ mr_cell_peek (&MATCHER->text).text.data + span[0], span[1] - span[0] }, call->arena))
              : MR_NULL;
}

static gint64
group_place (MrCall *call, const gsize *span)
{
  Matcher *self = MATCHER;

  if (!span)
    return -1;

  gsize byte = span[call->function->variant], low = MIN (byte, self->known_byte),
        high = MAX (byte, self->known_byte);
  gsize units = mr_utf16_length ((MrText){ mr_cell_peek (&self->text).text.data + low, high - low });
  self->known_unit += byte == high ? units : -units;
  self->known_byte = byte;
  return (gint64) self->known_unit;
}

/* Gives the builder of argument 1 the text up to the match and then argument 2, or with none the rest. */
static void
append_to (MrCall *call, Matcher *self)
{
  MrMatcher m = search_of (call, MR_MATCH_ANYWHERE);
  MrBuilder text = { .arena = call->arena };
  gboolean replaces = call->n_args > 2;

  if (replaces && (!self->found || self->spans[0] < self->appended)) {
    mr_call_throw (call, "IllegalStateException", "No match available");
    return;
  }
  m.spans = self->spans;
  mr_builder_add (&text, (MrText){ m.text.data + self->appended,
                                   (replaces ? m.spans[0] : m.text.size) - self->appended });
  if (replaces && !mr_matcher_add_replacement (&m, &text, MR_TEXT (2)))
    return;
  mr_string_builder_append (call, MR_OBJECT (MrObject, 1), mr_call_finish (call, &text));
  if (replaces)
    self->appended = m.spans[1];
}

static gint64
groups_of (MrMatcher m)
{
  return mr_matcher_count_groups (&m);
}

static MrText
quoted_replacement (MrCall *call, MrText text)
{
  text = mr_call_replace (call, text, mr_call_text (call, "\\"), mr_text_of ("\\\\"));
  return mr_call_replace (call, text, mr_call_text (call, "$"), mr_text_of ("\\$"));
}

typedef struct {
  MrObject object;
  MrCell text, delimiters;
  guint64 first_bytes[4]; /* a bit for each that a delimiter starts with */
  gboolean gives_delimiters;
  gsize from;
} Tokenizer;

static void
tokenizer_clear (MrObject *object)
{
  mr_cell_clear (&((Tokenizer *) object)->text);
  mr_cell_clear (&((Tokenizer *) object)->delimiters);
}

static const MrClass tokenizer_class = { "java.util", "StringTokenizer", .size = sizeof (Tokenizer),
                                         .clear = tokenizer_clear };

static void
set_delimiters (MrCall *call, Tokenizer *self, MrText delimiters)
{
  mr_cell_set (call, &self->object, &self->delimiters, mr_text_value (delimiters));
  memset (self->first_bytes, 0, sizeof self->first_bytes);
  for (gsize i = 0; i < delimiters.size; i += (guint8) g_utf8_skip[(guint8) delimiters.data[i]])
    self->first_bytes[(guint8) delimiters.data[i] / 64] |= 1ULL << (guint8) delimiters.data[i] % 64;
}

static MrValue
created_tokenizer (MrCall *call)
{
  Tokenizer *self = mr_object_new (call, &tokenizer_class);

  mr_cell_set (call, &self->object, &self->text, MR_VALUE (0));
  set_delimiters (call, self, MR_TEXT_OR (1, mr_text_of (" \t\n\r\f")));
  self->gives_delimiters = MR_FLAG_OR (2, FALSE);
  return mr_object_value (self);
}

/* Never in the middle of a character. */
static inline gboolean
delimits (const Tokenizer *self, const char *at)
{
  const guint8 first = *at;

  if (!(self->first_bytes[first / 64] >> first % 64 & 1))
    return FALSE;
  if (first < 0x80)
    return TRUE;

  const MrText all = mr_cell_peek (&self->delimiters).text;
  return memmem (all.data, all.size, at, g_utf8_next_char (at) - at) != NULL;
}

/* The token at or after `*from`, which moves past it. It is empty if there is none. */
static MrText
token_at (const Tokenizer *self, gsize *from)
{
  const MrText text = mr_cell_peek (&self->text).text;
  const char *start = text.data + *from, *end = text.data + text.size;

  while (start < end && !self->gives_delimiters && delimits (self, start))
    start = g_utf8_next_char (start);

  const char *at = start;
  while (at < end && !delimits (self, at))
    at++;
  at = at == start && at < end ? g_utf8_next_char (at) : at;
  *from = at - text.data;
  return (MrText){ start, at - start };
}

/* The variant is the most to count. */
static gint64
tokens_left (MrCall *call, const Tokenizer *self)
{
  gint64 count = 0;

  for (gsize from = self->from; count < call->function->variant && token_at (self, &from).size;)
    count++;
  return count;
}

static MrText
next_token_of (MrCall *call, Tokenizer *self)
{
  if (call->n_args > 1)
    set_delimiters (call, self, MR_TEXT (1));

  MrText token = token_at (self, &self->from);
  if (!token.size)
    mr_call_throw (call, "NoSuchElementException", "%s", "");
  return mr_text_copy (token, call->arena);
}

MR_VALUE_FUNCTION (compile, compiled (call, MR_TEXT (0), MR_INT_OR (1, 0)))
MR_FUNCTION (matches_text, flags, matches_at_once (call))
MR_FUNCTION (quote, texts, quoted (call, MR_TEXT (0)))
MR_FUNCTION (get_flags, ints, MR_OBJECT (Pattern, 0)->flags)
MR_FUNCTION (split, texts,
             mr_matcher_split (search_with (call, MR_OBJECT (Pattern, 0), MR_MATCH_ANYWHERE, MR_TEXT (1)),
                               MR_INT_OR (2, 0)))
MR_VALUE_FUNCTION (new_matcher, created_matcher (call))
MR_VALUE_FUNCTION (reset, restarted (call, MATCHER))
MR_FUNCTION (match, flags, matched (call, call->function->variant))
MR_VALUE_FUNCTION (group, group_text (call, span_of (call)))
MR_FUNCTION (place, ints, group_place (call, span_of (call)))
MR_FUNCTION (count_groups, ints, groups_of (search_of (call, MR_MATCH_ANYWHERE)))
MR_FUNCTION (replace, texts,
             mr_text_copy (mr_matcher_replace (search_of (call, MR_MATCH_ANYWHERE), MR_TEXT (1),
                                               call->function->variant),
                           call->arena))
MR_VALUE_FUNCTION (append, (append_to (call, MATCHER), MR_VALUE (call->function->variant)))
MR_FUNCTION (quote_replacement, texts, quoted_replacement (call, MR_TEXT (0)))
MR_VALUE_FUNCTION (new_tokenizer, created_tokenizer (call))
MR_FUNCTION (count_tokens, ints, tokens_left (call, MR_OBJECT (Tokenizer, 0)))
MR_FUNCTION (has_token, flags, tokens_left (call, MR_OBJECT (Tokenizer, 0)))
MR_VALUE_FUNCTION (next_token, mr_text_value (next_token_of (call, MR_OBJECT (Tokenizer, 0))))

#define CHANGES .flags = MR_FUNCTION_MUTATES
#define APPENDS .types = "StringBuilder StringBuffer", .flags = (MR_FUNCTION_MUTATES | MR_FUNCTION_VIEWS)
#define FLAG(name)                                                                                           \
  {                                                                                                          \
    "static int Pattern." #name, .run = mr_give_constant, .variant = (name)                                  \
  }

const MrFunction mr_pattern_functions[] = {
  { "class Pattern", .declares = &pattern_class, .help = "A regular expression, and its flags." },
  { "static Pattern Pattern.compile(String regex)", .run = compile, .throws = "PatternSyntaxException",
    .pattern = 1 },
  { "static Pattern Pattern.compile(String regex, int flags)", .run = compile,
    .throws = "PatternSyntaxException" },
  { "String Pattern.pattern()", .run = mr_to_string },
  { "int Pattern.flags()", .run = get_flags },
  FLAG (CASE_INSENSITIVE),
  FLAG (COMMENTS),
  FLAG (DOTALL),
  FLAG (LITERAL),
  FLAG (MULTILINE),
  FLAG (UNICODE_CASE),
  FLAG (UNIX_LINES),
  { "static boolean Pattern.matches(String regex, String text)", .run = matches_text, .pattern = 1,
    .help = "As the methods of String." },
  { "String[] Pattern.split(String text)", .run = split },
  { "String[] Pattern.split(String text, int limit)", .run = split },
  { "String Matcher.replaceAll(String replacement)", .run = replace, .variant = TRUE },
  { "String Matcher.replaceFirst(String replacement)", .run = replace, .variant = FALSE },
  { "static String Pattern.quote(String text)", .run = quote,
    .help = "Spelled so that it stands for itself." },
  { "static String Matcher.quoteReplacement(String text)", .run = quote_replacement },
  { "class Matcher", .declares = &matcher_class,
    .help = "Matches all of a text, its start, or the next part that it can." },
  { "Matcher Pattern.matcher(String text)", .run = new_matcher },
  { "boolean Matcher.matches()", .run = match, .variant = MR_MATCH_WHOLE, CHANGES },
  { "boolean Matcher.lookingAt()", .run = match, .variant = MR_MATCH_AT_START, CHANGES },
  { "boolean Matcher.find()", .run = match, .variant = MR_MATCH_ANYWHERE, CHANGES },
  { "boolean Matcher.find(int from)", .run = match, .variant = MR_MATCH_ANYWHERE, CHANGES },
  { "Matcher Matcher.reset()", .run = reset, CHANGES },
  { "Matcher Matcher.reset(String text)", .run = reset, CHANGES },
  { "String Matcher.group()", .run = group,
    .help = "The last match or one of its groups, and where that starts and ends." },
  { "String Matcher.group(int number)", .run = group },
  { "String Matcher.group(String name)", .run = group },
  { "int Matcher.start()", .run = place, .variant = 0, CHANGES },
  { "int Matcher.start(int number)", .run = place, .variant = 0, CHANGES },
  { "int Matcher.end()", .run = place, .variant = 1, CHANGES },
  { "int Matcher.end(int number)", .run = place, .variant = 1, CHANGES },
  { "int Matcher.groupCount()", .run = count_groups },
  { "Matcher Matcher.appendReplacement(Box to, String replacement)", .run = append, .variant = 0, APPENDS,
    .help = "Builds the text with each match replaced." },
  { "Box Matcher.appendTail(Box to)", .run = append, .variant = 1, APPENDS },
  { "class StringTokenizer", .declares = &tokenizer_class,
    .help = "The runs of text between any of the delimiters, by default white space." },
  { "new StringTokenizer(String text)", .run = new_tokenizer },
  { "new StringTokenizer(String text, String delimiters)", .run = new_tokenizer },
  { "new StringTokenizer(String text, String delimiters, boolean withDelimiters)", .run = new_tokenizer },
  { "boolean StringTokenizer.hasMoreTokens()", .run = has_token, .variant = 1 },
  { "boolean StringTokenizer.hasMoreElements()", .run = has_token, .variant = 1 },
  { "int StringTokenizer.countTokens()", .run = count_tokens, .variant = G_MAXINT32 },
  { "String StringTokenizer.nextToken()", .run = next_token, CHANGES },
  { "String StringTokenizer.nextToken(String delimiters)", .run = next_token, CHANGES },
  { "Object StringTokenizer.nextElement()", .run = next_token, CHANGES },
  { 0 },
};
