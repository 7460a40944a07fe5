/* The methods of String that take a regular expression. */
#include "engine/expr/library/regex.h"

#include "engine/data/error.h"
#include "engine/expr/library/cache.h"
#include "engine/expr/library/matcher.h"
#include "engine/expr/library/regex-syntax.h"
#include "engine/expr/library/table.h"
#include "engine/expr/library/values.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { MOST_HEAP_KIB = 64 << 10, DEEPEST_GROUP = 250 };

G_STATIC_ASSERT (PCRE2_UNSET == MR_NO_SPAN);

typedef struct MrRegex {
  pcre2_code *code;
  pcre2_match_data *match;
  pcre2_match_context *context;
} Regex;

static void
regex_free (gpointer data)
{
  Regex *regex = data;

  pcre2_match_context_free (regex->context);
  pcre2_match_data_free (regex->match);
  pcre2_code_free (regex->code);
  g_free (regex);
}

static Regex *
regex_new (MrText pattern, guint32 options, GError **error)
{
  g_autoptr (GString) source = g_string_new_len (pattern.data, (gssize) pattern.size);
  g_autoptr (GString) translated = g_string_new (NULL);
  PCRE2_SIZE offset;
  int problem;

  if (!mr_regex_translate (source->str, source->str + source->len, translated, error))
    return NULL;

  pcre2_compile_context *context = pcre2_compile_context_create (NULL);
  pcre2_set_newline (context, PCRE2_NEWLINE_ANY);
  pcre2_set_parens_nest_limit (context, DEEPEST_GROUP);
  pcre2_code *code = pcre2_compile ((PCRE2_SPTR) translated->str, translated->len,
                                    options | PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C,
                                    &problem, &offset, context);
  pcre2_compile_context_free (context);
  if (!code && problem == PCRE2_ERROR_PATTERN_TOO_LARGE)
    return mr_fail (error, MR_ERROR_INVALID,
                    "the regular expression is past the limit of 64 KiB once it is compiled. Split it"),
           NULL;
  if (!code && problem == PCRE2_ERROR_PARENTHESES_NEST_TOO_DEEP)
    return mr_fail (error, MR_ERROR_INVALID, "the regular expression has groups nested more than %d deep",
                    DEEPEST_GROUP),
           NULL;
  if (!code) {
    PCRE2_UCHAR message[200];
    pcre2_get_error_message (problem, message, sizeof message);
    g_set_error (error, MR_ERROR, MR_ERROR_INVALID, "the regular expression is wrong: %s", message);
    return NULL;
  }

  Regex regex = { code, pcre2_match_data_create_from_pattern (code, NULL),
                  pcre2_match_context_create (NULL) };
  pcre2_set_heap_limit (regex.context, MOST_HEAP_KIB);
  /* Where there is no JIT, pcre2_match() interprets. */
  pcre2_jit_compile (code, PCRE2_JIT_COMPLETE);
  return g_memdup2 (&regex, sizeof regex);
}

static gpointer
compile_search (MrText pattern, GError **error)
{
  return regex_new (pattern, 0, error);
}

static gpointer
compile_whole (MrText pattern, GError **error)
{
  return regex_new (pattern, PCRE2_ANCHORED | PCRE2_ENDANCHORED, error);
}

static gpointer
compile_start (MrText pattern, GError **error)
{
  return regex_new (pattern, PCRE2_ANCHORED, error);
}

MrMatcher
mr_matcher_new (MrCall *call, MrAnchoring anchoring, MrText pattern, MrText text)
{
  static MrCache caches[] = {
    [MR_MATCH_ANYWHERE] = { MR_CACHE_ENTRIES, compile_search, regex_free },
    [MR_MATCH_AT_START] = { MR_CACHE_ENTRIES, compile_start, regex_free },
    [MR_MATCH_WHOLE] = { MR_CACHE_ENTRIES, compile_whole, regex_free },
  };
  Regex *regex = mr_cache_get (&caches[anchoring], call, pattern);

  return (MrMatcher){ call, regex, text, 0, regex ? pcre2_get_ovector_pointer (regex->match) : NULL };
}

/* For the matches of argument 1 in argument 0. */
static MrMatcher
matcher_new (MrCall *call, MrAnchoring anchoring)
{
  return mr_matcher_new (call, anchoring, MR_TEXT (1), MR_TEXT (0));
}

guint
mr_matcher_count_groups (const MrMatcher *m)
{
  return m->regex ? pcre2_get_ovector_count (m->regex->match) - 1 : 0;
}

int
mr_matcher_group_named (const MrMatcher *m, MrText name)
{
  return m->regex ? pcre2_substring_number_from_name (m->regex->code,
                                                      (PCRE2_SPTR) mr_text_to_string (name, m->call->arena))
                  : -1;
}

gboolean
mr_matcher_find (MrMatcher *m)
{
  if (!m->regex || m->from > m->text.size)
    return FALSE;

  /* The JIT's stack is small and fast. The interpreter keeps its own on the heap. */
  int outcome = PCRE2_ERROR_JIT_STACKLIMIT;
  for (guint32 options = 0; outcome == PCRE2_ERROR_JIT_STACKLIMIT; options = PCRE2_NO_JIT)
    outcome = pcre2_match (m->regex->code, (PCRE2_SPTR) m->text.data, m->text.size, m->from, options,
                           m->regex->match, m->regex->context);
  if (outcome < 0)
    return outcome != PCRE2_ERROR_NOMATCH
           && mr_call_fail (m->call, "the regular expression needs too much backtracking for %s",
                            mr_text_show (m->text, m->call->arena));

  m->from = m->spans[1];
  if (m->spans[0] == m->spans[1])
    do
      m->from++;
    while (m->from < m->text.size && (m->text.data[m->from] & 0xC0) == 0x80);
  return TRUE;
}

static MrText
between (MrText text, gsize start, gsize end)
{
  return (MrText){ text.data + start, end - start };
}

/* `*at` is just past a $. Gives the number of the group that follows, or a negative one. */
static int
read_group (const MrMatcher *m, const char **at, const char *end)
{
  int n_groups = (int) mr_matcher_count_groups (m) + 1, group = 0;
  const char *close = *at < end && **at == '{' ? memchr (*at, '}', end - *at) : NULL, *first = *at;

  if (close) {
    *at = close + 1;
    return mr_matcher_group_named (m, (MrText){ first + 1, close - first - 1 });
  }
  while (*at < end && g_ascii_isdigit (**at) && group * 10 + (**at - '0') < n_groups)
    group = group * 10 + (*(*at)++ - '0');
  return *at > first ? group : -1;
}

gboolean
mr_matcher_add_replacement (const MrMatcher *m, MrBuilder *builder, MrText replacement)
{
  const char *at = replacement.data, *end = at + replacement.size, *plain = at;

  while (at < end) {
    char c = *at++;

    if (c != '\\' && c != '$')
      continue;
    mr_builder_add (builder, (MrText){ plain, at - 1 - plain });
    if (c == '\\' && at < end) {
      plain = at++;
      continue;
    }

    gssize group = c == '$' ? read_group (m, &at, end) : -1;
    if (group < 0)
      return mr_call_fail (
          m->call, "in the replacement %s, $ must name a group and \\ must be followed by a character",
          mr_text_show (replacement, builder->arena));
    if (m->spans[2 * group] != PCRE2_UNSET)
      mr_builder_add (builder, between (m->text, m->spans[2 * group], m->spans[2 * group + 1]));
    plain = at;
  }
  mr_builder_add (builder, (MrText){ plain, end - plain });
  return TRUE;
}

MrText
mr_matcher_replace (MrMatcher m, MrText replacement, gboolean all)
{
  MrCall *call = m.call;
  MrBuilder builder = { .arena = call->arena };
  gsize done = 0;

  if (!mr_matcher_find (&m))
    return m.text;
  do {
    mr_builder_add (&builder, between (m.text, done, m.spans[0]));
    done = m.spans[1];
  } while (mr_matcher_add_replacement (&m, &builder, replacement) && all && !builder.too_long
           && mr_matcher_find (&m));
  mr_builder_add (&builder, between (m.text, done, m.text.size));
  return mr_call_finish (call, &builder);
}

MrText
mr_call_replace_matches (MrCall *call)
{
  return mr_matcher_replace (matcher_new (call, MR_MATCH_ANYWHERE), MR_TEXT (2),
                             call->function->variant != 0);
}

MrText
mr_matcher_split (MrMatcher m, gint64 limit)
{
  MrCall *call = m.call;
  MrText *found = NULL;
  gsize count = 0, done = 0;

  while ((limit <= 0 || (gint64) count < limit - 1) && mr_matcher_find (&m))
    if (m.spans[1] > 0) {
      mr_arena_append (call->arena, found, count, between (m.text, done, m.spans[0]));
      done = m.spans[1];
    }
  mr_arena_append (call->arena, found, count, between (m.text, done, m.text.size));
  while (limit == 0 && done > 0 && count > 0 && found[count - 1].size == 0)
    count--;
  return (MrText){ (const char *) found, count };
}

static gboolean
matches_whole (MrCall *call)
{
  MrMatcher m = matcher_new (call, MR_MATCH_WHOLE);

  return mr_matcher_find (&m);
}

char **
mr_regex_groups (const char *pattern, GError **error)
{
  Regex *regex = compile_search (mr_text_of (pattern), error);
  guint32 n_groups, n_names, entry_size;
  const guint8 *entry;

  if (!regex)
    return NULL;
  pcre2_pattern_info (regex->code, PCRE2_INFO_CAPTURECOUNT, &n_groups);
  pcre2_pattern_info (regex->code, PCRE2_INFO_NAMECOUNT, &n_names);
  pcre2_pattern_info (regex->code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
  pcre2_pattern_info (regex->code, PCRE2_INFO_NAMETABLE, (void *) &entry);

  g_autofree const char **names = g_new0 (const char *, n_groups + 1);
  for (guint i = 0; i < n_groups; i++)
    names[i] = "";
  /* An entry is the group's number in two bytes, and then its name. */
  for (; n_names--; entry += entry_size)
    names[(entry[0] << 8 | entry[1]) - 1] = (const char *) entry + 2;

  char **copy = g_strdupv ((char **) names);
  regex_free (regex);
  return copy;
}

/* A call of some method on `texts` with the pattern. */
typedef struct {
  MrText pattern;
  MrVector args[2];
  MrCall call;
} Search;

static MrCall *
search_init (Search *search, const MrCapture *capture, const MrColumn *texts, MrFrame *frame)
{
  *search = (Search){ mr_text_of (capture->pattern),
                      { mr_vector_of (*texts), { .column.texts = &search->pattern } },
                      { .args = search->args,
                        .arena = frame->arena,
                        .faults = frame->faults,
                        .source = mr_text_of (capture->name) } };
  return &search->call;
}

MrTexts
mr_regex_find_all (const MrCapture *capture, const MrColumn *texts, guint32 row, MrFrame *frame)
{
  Search search;
  MrText *found = NULL;
  gsize count = 0;

  search_init (&search, capture, texts, frame)->row = row;
  for (MrMatcher m = matcher_new (&search.call, MR_MATCH_ANYWHERE); mr_matcher_find (&m);)
    for (guint i = 0; i < capture->n_groups; i++) {
      const PCRE2_SIZE *span = m.spans + 2 * (gsize) capture->groups[i];

      mr_arena_append (frame->arena, found, count,
                       *span == PCRE2_UNSET ? (MrText){ 0 } : between (m.text, span[0], span[1]));
    }
  return (MrTexts){ found, count };
}

MrTexts
mr_regex_split (const MrCapture *capture, const MrColumn *texts, guint32 row, MrFrame *frame)
{
  Search search;

  search_init (&search, capture, texts, frame)->row = row;

  MrText all = mr_matcher_split (matcher_new (&search.call, MR_MATCH_ANYWHERE), -1);
  return (MrTexts){ (const MrText *) all.data, all.size };
}

MrRows
mr_regex_capture (const MrCapture *capture, const MrColumn *texts, MrRows rows, MrFrame *frame,
                  MrColumn *cells)
{
  Search search;
  MrCall *call = search_init (&search, capture, texts, frame);
  guint32 *unmatched = mr_arena_array (frame->arena, guint32, rows.count), count = 0,
          known = frame->faults->count;

  for (guint i = 0; i < capture->n_groups; i++)
    cells[i] = mr_column_new (MR_TYPE_STRING, texts->length, frame->arena);
  call->rows = rows;
  MR_EACH_CALL (call) {
    MrMatcher m = matcher_new (call, capture->whole ? MR_MATCH_WHOLE : MR_MATCH_ANYWHERE);
    gboolean found = mr_matcher_find (&m);

    if (!found)
      unmatched[count++] = call->row;
    for (guint i = 0; i < capture->n_groups; i++) {
      gsize start = 2 * (gsize) capture->groups[i];

      if (found && m.spans[start] != PCRE2_UNSET)
        cells[i].texts[call->row] = between (m.text, m.spans[start], m.spans[start + 1]);
      else
        mr_column_set_null (&cells[i], call->row, frame->arena);
    }
  }
  for (; known < frame->faults->count; known++)
    frame->faults->items[known].column = capture->name;
  return (MrRows){ unmatched, count };
}

void
mr_regex_refuse (const MrCapture *capture, const MrColumn *texts, MrRows rows, MrFrame *frame)
{
  MrArena *arena = frame->arena;

  MR_EACH_ROW (row, rows)
    mr_faults_add (frame->faults, arena,
                   (MrFault){ row, 0, capture->name,
                              mr_arena_printf (arena, "%s: %s does not match %s", capture->name,
                                               mr_text_show (texts->texts[row], arena),
                                               mr_text_show (mr_text_of (capture->pattern), arena)) });
}

MR_FUNCTION (matches, flags, matches_whole (call))
MR_FUNCTION (replace, texts, mr_call_replace_matches (call))
MR_FUNCTION (split, texts, mr_matcher_split (matcher_new (call, MR_MATCH_ANYWHERE), MR_INT_OR (2, 0)))

const MrFunction mr_regex_functions[] = {
  { "boolean String.matches(String regex)", .run = matches, .pattern = 2, .throws = "PatternSyntaxException",
    .help = "Whether all of it matches." },
  { "String String.replaceAll(String regex, String replacement)", .run = replace, .pattern = 2,
    .throws = "PatternSyntaxException", .variant = TRUE,
    .help = "With the matches replaced. `$1` and `${name}` stand for groups." },
  { "String String.replaceFirst(String regex, String replacement)", .run = replace, .pattern = 2,
    .throws = "PatternSyntaxException", .variant = FALSE },
  { "String[] String.split(String regex)", .run = split, .pattern = 2, .throws = "PatternSyntaxException",
    .help = "The pieces between the matches. Empty ones at the end are dropped, unless there is a limit, "
            "which may be -1." },
  { "String[] String.split(String regex, int limit)", .run = split, .pattern = 2,
    .throws = "PatternSyntaxException" },
  { 0 },
};
