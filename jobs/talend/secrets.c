#include "jobs/talend/secrets.h"

#include "engine/expr/syntax/lexer.h"
#include "jobs/talend/mapping.h"
#include "jobs/talend/talend.h"

#define SECRET_MEMBER                                                                                        \
  "[\\w.-]*(?:passw|pwd|secret|token|(?:api|access|private|subscription|app)[_-]?key|credential)[\\w.-]*"
/* Of a header or a parameter. */
#define SECRET_NAME                                                                                          \
  SECRET_MEMBER "|[\\w.-]*(?:auth(?!ors?\\b)|signature|cookie|session)[\\w.-]*|(?:[\\w.-]*[_-])?(?:key|sig|" \
                "pass|appid|jwt)"

/* How the name of a holder in code ends. */
#define SECRET_HOLDER                                                                                        \
  "(?:password|passwd|pwd|passphrase|secret|(?:secret|api|access)_?key|(?:access|auth|api|bearer)_?token)"

/* So one that is not given is an error, and not the word null. */
#define READ_VARIABLE "System.getenv(\"%s\").toString()"

/* In each, group 1 names the secret and group 2 is it. */
static const char secrets_in_text[] = "(?|://([^/:@\\s]*):([^/\\s]+)@"
                                      "|(?:^|[?&])(" SECRET_NAME ")=([^&#\\s]+)"
                                      "|[\"'](" SECRET_MEMBER ")[\"']\\s*:\\s*[\"']([^\"']+)"
                                      "|<(?:\\w+:)?(" SECRET_MEMBER ")(?:\\s[^<>]*)?>([^<\\s][^<]*)"
                                      "|hooks\\.(slack)\\.com/services/([\\w/]+)|api\\.(telegram)\\.org/"
                                      "bot([\\w:-]+)|/(webhook)(?:s|b2)?/([\\w/@-]{20,})"
                                      "|\\b(Bearer) +([\\w.~+/=-]{8,}))";
/* In a remark, or in code that is switched off. */
static const char secrets_in_comment[] =
    "(?|(" SECRET_HOLDER ")[\"']?[ \\t]*[=:,(][ \\t]*(?:new +String *\\( *)?\"((?:[^\"\\\\\\n]|\\\\.)+)\""
    "|(" SECRET_HOLDER ")[ \\t]*[=:][ \\t]*([^\\s\"';&=][^\\s\";&]*))";
static const char whole_secret[] =
    "^(?!(?:Bearer|Basic|Token|UTF-?8|ISO-8859-1)\\s*$)()(?:(?:Bearer|Basic|Token) +)?(\\S.{2,})";

static gboolean
is_secret_name (const char *name)
{
  return g_regex_match_simple ("^(" SECRET_NAME ")$", name, G_REGEX_CASELESS, 0);
}

static const char *
spell_variable (MrTalendStep *step, const char *owner, const char *name)
{
  char *variable = (char *) mr_talend_printf (step, "PASSWORD_%s_%s", owner, name);

  for (char *at = variable; *at; at++)
    *at = g_ascii_isalnum (*at) ? g_ascii_toupper (*at) : '_';
  return variable;
}

static const char *
variable_for (MrTalendStep *step, const char *name)
{
  const char *stem = spell_variable (
      step, mr_talend_printf (step, "%s_%s", mr_node_get (step->import->job, "name"), step->id), name);
  const char *variable = stem;

  for (guint number = 2; !g_hash_table_add (step->read, g_strdup (variable)); number++)
    variable = mr_talend_printf (step, "%s_%u", stem, number);
  mr_talend_note (step, "the stored %s is not imported; put it in the environment variable %s", name,
                  variable);
  return variable;
}

/* NULL if the text has none. */
static const char *
hide_in_text (MrTalendStep *step, const char *text, const GRegex *regex, const char *name)
{
  g_autoptr (GMatchInfo) match = NULL;
  const char *java = NULL;
  int done = 0, start, end;

  for (g_regex_match (regex, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL)) {
    g_autofree char *own_name = g_match_info_fetch (match, 1);

    g_match_info_fetch_pos (match, 2, &start, &end);
    if (start > done)
      java =
          mr_talend_join (step, java, " + ",
                          mr_talend_quote (step, mr_talend_printf (step, "%.*s", start - done, text + done)));
    java = mr_talend_join (step, java, " + ",
                           mr_talend_printf (step, READ_VARIABLE,
                                             variable_for (step, text[end] == '@' && !name ? "password"
                                                                 : *own_name || !name      ? own_name
                                                                                           : name)));
    done = end;
  }
  return java && text[done] ? mr_talend_join (step, java, " + ", mr_talend_quote (step, text + done)) : java;
}

/* Whether the literal is the like of "session=" before a +. */
static gboolean
leads_to_value (const MrLexer *lexer)
{
  const char *end = lexer->text.data + lexer->text.size;

  return end[strspn (end, " \t\r\n")] == '+' && strchr (" =:", end[-2]);
}

const char *
mr_talend_hide_secrets (MrTalendStep *step, const char *java, const char *name)
{
  gboolean is_secret = name && is_secret_name (name);
  g_autoptr (GRegex) regex =
      g_regex_new (is_secret ? whole_secret : secrets_in_text, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
  g_autoptr (GString) hidden = g_string_new (NULL);
  MrArena *arena = step->import->arena;
  MrSource source = { .text = java };
  const char *done = java, *before[2] = { "", "" };

  for (MrLexer lexer = mr_lexer_start (&source, java, arena); lexer.kind != MR_TOKEN_END;
       mr_lexer_next (&lexer)) {
    const MrValue *value = lexer.kind == MR_TOKEN_LITERAL ? &lexer.literal->value : NULL;
    gboolean is_key = mr_talend_mentions ("get getProperty getenv getOrDefault", before[0]);
    const char *instead =
        value && value->type == MR_TYPE_STRING && !value->null && !is_key
                && !(is_secret && leads_to_value (&lexer))
            ? hide_in_text (step, mr_text_to_string (value->text, arena), regex, is_secret ? name : NULL)
            : NULL;

    if (instead) {
      g_string_append_printf (hidden, "%.*s(%s)", (int) (lexer.text.data - done), done, instead);
      done = lexer.text.data + lexer.text.size;
    }
    before[0] = before[1];
    before[1] = mr_text_to_string (lexer.text, arena);
  }
  if (!source.error)
    return mr_talend_printf (step, "%s%s", hidden->str, done);
  /* The compiler's message would quote it. */
  g_error_free (source.error);
  mr_talend_problem (step, "%s is not valid Java", name ? name : "a URL, header or body");
  return "\"\"";
}

/* Context variables */

/* One that is not given is blank, as the variable may be set in another way. */
const char *
mr_talend_hide_in_context (MrTalendStep *job, const char *name, const char *value)
{
  g_autoptr (GRegex) regex = g_regex_new (secrets_in_text, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  const char *hidden = "";
  int done = 0, start, end;

  for (g_regex_match (regex, value, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL)) {
    g_autofree char *own_name = g_match_info_fetch (match, 1);

    g_match_info_fetch_pos (match, 2, &start, &end);

    const char *what = value[end] == '@' ? "password" : own_name,
               *variable = spell_variable (job, name, what);
    hidden = mr_talend_printf (job, "%s%.*s${java.util.Objects.toString(System.getenv(\"%s\"), \"\")}",
                               hidden, start - done, value + done, variable);
    if (g_hash_table_add (job->read, g_strdup (variable)))
      mr_talend_note (job, "the %s in context.%s is not imported; put it in the environment variable %s",
                      what, name, variable);
    done = end;
  }
  return mr_talend_printf (job, "%s%s", hidden, value + done);
}

/* Code. A *holder* is a variable, a context variable or a key of a map. */

typedef struct {
  MrText place;
  const char *spelling;
  const char *text; /* NULL unless it is a string */
  gboolean is_word;
  const char *secret; /* the name of the password that this string is */
} Token;

typedef struct {
  MrTalendStep *step;
  MrNode *node;
  GArray *tokens;
} Code;

/* Before the first and after the last are semicolons. */
static const Token *
token_at (const Code *code, int index)
{
  static const Token none = { .spelling = ";" };

  return index >= 0 && index < (int) code->tokens->len ? &g_array_index (code->tokens, Token, index) : &none;
}

static gboolean
is (const Code *code, int index, const char *spelling)
{
  return g_str_equal (token_at (code, index)->spelling, spelling);
}

static gboolean
is_one_of (const Code *code, int index, const char *words)
{
  return token_at (code, index)->is_word && mr_talend_mentions (words, token_at (code, index)->spelling);
}

/* As far as it is Java. */
static GArray *
read_tokens (const char *java, MrArena *arena)
{
  GArray *tokens = g_array_new (FALSE, FALSE, sizeof (Token));
  MrSource source = { .text = java };

  for (MrLexer lexer = mr_lexer_start (&source, java, arena); lexer.kind != MR_TOKEN_END;
       mr_lexer_next (&lexer)) {
    const MrValue *value = lexer.kind == MR_TOKEN_LITERAL ? &lexer.literal->value : NULL;
    Token token = { lexer.text, mr_text_to_string (lexer.text, arena),
                    .is_word = lexer.kind == MR_TOKEN_WORD };

    if (value && value->type == MR_TYPE_STRING && !value->null)
      token.text = mr_text_to_string (value->text, arena);
    g_array_append_val (tokens, token);
  }
  g_clear_error (&source.error);
  return tokens;
}

static void
gather_code (MrTalendStep *step, MrNode *node, GArray *all)
{
  if (node->text) {
    Code code = { step, node, read_tokens (node->text, step->import->arena) };

    g_array_append_val (all, code);
  }
  for (guint i = 0; i < node->children->len; i++)
    gather_code (step, node->children->pdata[i], all);
}

/* The holder that the token names, in `x`, `context.x` or `get("x")`; or NULL. */
static const char *
holder_at (const Code *code, int index)
{
  const Token *token = token_at (code, index);

  if (token->text)
    return is_one_of (code, index - 2, "get getOrDefault getProperty put setProperty")
                   && is (code, index - 1, "(")
               ? token->text
               : NULL;
  return token->is_word && (!is (code, index - 1, ".") || is (code, index - 2, "context"))
                 && !is (code, index + 1, ".") && !is (code, index + 1, "(")
             ? token->spelling
             : NULL;
}

/* Adds the holders that an imported parameter reads in the Java after each match of `lead`. */
static void
add_holders (const char *template, const char *lead, GHashTable *holders, MrArena *arena)
{
  if (!template || !strstr (template, "${"))
    return;

  g_autoptr (GRegex) regex = g_regex_new (lead, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  int end;

  for (g_regex_match (regex, template, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL)) {
    g_match_info_fetch_pos (match, 0, NULL, &end);

    g_autoptr (GArray) tokens = read_tokens (template + end, arena);
    const Code code = { .tokens = tokens };
    /* A text such as "&b=" ends the value. */
    for (int i = 0; i < (int) tokens->len && !is (&code, i, "}")
                    && !(is (&code, i, "+") && g_str_has_prefix (token_at (&code, i + 1)->spelling, "\"&"));
         i++)
      if (holder_at (&code, i))
        g_hash_table_add (holders, (gpointer) holder_at (&code, i));
  }
}

static void
find_logins (const MrNode *node, GHashTable *holders, MrArena *arena)
{
  static const char *const names[] = { "password", "key-password", "proxy-password", "token" };
  static const char anywhere[] = "\\$\\{", in_url[] = "[?&;](?:" SECRET_NAME ")=(?:\\$\\{|\"\\s*\\+)";

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    add_holders (mr_node_get (node, names[i]), anywhere, holders, arena);
  if (mr_talend_mentions ("header query field", node->name)
      && is_secret_name (mr_talend_attribute (node, "name")))
    add_holders (mr_node_get (node, "value"), anywhere, holders, arena);
  add_holders (mr_node_get (node, "url"), in_url, holders, arena);
  for (guint i = 0; i < node->children->len; i++)
    find_logins (node->children->pdata[i], holders, arena);
}

/* Studio encrypts a setting even if it only reads a holder, so a name must be enough. */
static gboolean
holds_secret (const char *name, GHashTable *holders)
{
  return g_hash_table_contains (holders, name)
         || g_regex_match_simple (SECRET_HOLDER "$", name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static gboolean
is_compared (const Code *code, int index)
{
  return is (code, index - 1, "==") || is (code, index - 1, "!=") || is (code, index + 1, "==")
         || is (code, index + 1, "!=") || (is (code, index + 1, ".") && !is (code, index + 2, "toCharArray"));
}

/* Marks the strings that the expression at `start` is made of, but not those that it gives to a method. The
 * holders that it is made of are secrets in turn, unless it joins several. */
static void
mark_value (Code *code, int start, const char *name, GHashTable *holders)
{
  g_autoptr (GPtrArray) sources = g_ptr_array_new ();
  gboolean joins = FALSE;
  int depth = 0, call_depth = G_MAXINT;

  for (int i = start; !is (code, i, ";") && (depth || !(is (code, i, ",") || is (code, i, ")"))); i++) {
    Token *token = &g_array_index (code->tokens, Token, i);

    if (is (code, i, "(") && token_at (code, i - 1)->is_word && !is (code, i - 1, "String"))
      call_depth = MIN (call_depth, depth);
    depth += is (code, i, "(") - is (code, i, ")");
    call_depth = depth > call_depth ? call_depth : G_MAXINT;
    joins |= is (code, i, "+");
    if (is_compared (code, i) || is (code, i, "String") || is (code, i, "null"))
      continue;
    if (holder_at (code, i) && (token->text || call_depth == G_MAXINT))
      g_ptr_array_add (sources, (gpointer) holder_at (code, i));
    else if (token->text && call_depth == G_MAXINT
             && g_regex_match_simple (is (code, i + 1, "+") ? "\\w.*[^ =:]$" : "\\w", token->text,
                                      G_REGEX_RAW, 0))
      token->secret = name;
  }
  for (guint i = 0; i < sources->len && (!joins || sources->len == 1); i++)
    g_hash_table_add (holders, sources->pdata[i]);
}

static void
mark_secrets (Code *code, GHashTable *holders)
{
  for (int i = 0; i < (int) code->tokens->len; i++) {
    gboolean assigns = token_at (code, i)->text
                           ? is_one_of (code, i - 2, "put setProperty") && is (code, i + 1, ",")
                           : is (code, i + 1, "=");
    const char *name = assigns ? holder_at (code, i) : NULL;

    if (name && holds_secret (name, holders))
      mark_value (code, i + 2, name, holders);
  }
}

static char *
mask (const char *text, const char *pattern, GRegex **compiled)
{
  if (g_once_init_enter (compiled))
    g_once_init_leave (compiled, g_regex_new (pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL));

  const GRegex *regex = *compiled;
  g_autoptr (GMatchInfo) match = NULL;
  GString *masked = g_string_new (NULL);
  int done = 0, start, end;

  for (g_regex_match (regex, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL)) {
    g_match_info_fetch_pos (match, 2, &start, &end);
    g_string_append_printf (masked, "%.*s(hidden)", start - done, text + done);
    done = end;
    /* Messages name lines of the code. */
    for (int at = start; at < end; at++)
      if (text[at] == '\n')
        g_string_append_c (masked, '\n');
  }
  return g_string_free (g_string_append (masked, text + done), FALSE);
}

/* Adds the white space and the comments from `at` to no further than `stop`, and gives their end. */
static const char *
add_masked_comments (GString *hidden, const char *at, const char *stop)
{
  static GRegex *in_comment, *in_text;

  for (;;) {
    const char *start = at + strspn (at, " \t\f\r\n");
    gboolean is_line = g_str_has_prefix (start, "//");
    const char *end = is_line                          ? start + strcspn (start, "\r\n")
                      : g_str_has_prefix (start, "/*") ? strstr (start + 2, "*/")
                                                       : NULL;

    if (!end || end + (is_line ? 0 : strlen ("*/")) > stop)
      return at;

    g_autofree char *comment = g_strndup (at, end - at);
    g_autofree char *half = mask (comment, secrets_in_comment, &in_comment);
    g_autofree char *masked = mask (half, secrets_in_text, &in_text);
    g_string_append_printf (hidden, "%s%s", masked, is_line ? "" : "*/");
    at = end + (is_line ? 0 : strlen ("*/"));
  }
}

static void
replace_secrets (const Code *code)
{
  GString *hidden = g_string_new (NULL);
  const char *done = code->node->text;

  for (int i = 0; i < (int) code->tokens->len; i++) {
    const Token *token = token_at (code, i);

    done = add_masked_comments (hidden, done, token->place.data);
    g_string_append_len (hidden, done, token->place.data - done);
    if (token->secret)
      g_string_append_printf (hidden, READ_VARIABLE, variable_for (code->step, token->secret));
    else if (token->text && strstr (token->text, "://"))
      g_string_append (hidden, mr_talend_hide_secrets (code->step, token->spelling, NULL));
    else
      g_string_append (hidden, token->spelling);
    done = token->place.data + token->place.size;
  }
  done = add_masked_comments (hidden, done, done + strlen (done));
  g_string_append (hidden, done);
  g_free (code->node->text);
  code->node->text = g_string_free (hidden, FALSE);
}

static void
hide_in_all (const MrTalendImport *import, const GArray *all)
{
  g_autoptr (GHashTable) holders = g_hash_table_new (g_str_hash, g_str_equal);
  guint known;

  find_logins (import->job, holders, import->arena);
  do {
    known = g_hash_table_size (holders);
    for (guint i = 0; i < all->len; i++)
      mark_secrets (&g_array_index (all, Code, i), holders);
  } while (known < g_hash_table_size (holders));
  for (guint i = 0; i < all->len; i++) {
    replace_secrets (&g_array_index (all, Code, i));
    g_array_unref (g_array_index (all, Code, i).tokens);
  }
}

void
mr_talend_hide_in_code (MrTalendImport *import)
{
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (Code));

  for (guint i = 0; i < import->item->steps->len; i++) {
    MrTalendStep *step = import->item->steps->pdata[i];

    if (step->node && g_str_has_prefix (step->node->name, "java"))
      gather_code (step, step->node, all);
  }
  hide_in_all (import, all);
}

/* It stands in for both a job and its only step. */
MrNode *
mr_talend_import_routine (const char *name, const char *java)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (GHashTable) variables = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (Code));
  MrNode *routine = mr_node_new ("routine");
  MrTalendImport import = { .job = routine, .arena = arena };
  MrTalendStep step = { .import = &import, .element = routine, .id = name, .read = variables };

  mr_node_set (routine, "name", "routine");
  routine->text = g_strdup (java);
  gather_code (&step, routine, all);
  hide_in_all (&import, all);
  return routine;
}
