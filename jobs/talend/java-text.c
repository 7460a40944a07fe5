/* Talend's settings are Java expressions, and Millrace's parameters are text with ${...} in it. */
#include "engine/expr/syntax/lexer.h"
#include "jobs/talend/mapping.h"

/* One operand of a chain of + at the top of an expression. */
typedef struct {
  MrText source;
  const MrValue *literal; /* or NULL */
  const char *context;    /* the variable, if it is only that */
} Operand;

typedef struct {
  Operand *operands;
  guint count; /* 0 if the source is not such a chain */
} Chain;

typedef enum { AS_TEXT, AS_PATH, AS_PARTS } Manner;

static gboolean
is_token (const MrLexer *lexer, const char *text)
{
  return lexer->kind != MR_TOKEN_LITERAL && mr_text_equal (lexer->text, mr_text_of (text));
}

static gboolean
is_one_of (const MrLexer *lexer, const char *marks)
{
  return lexer->kind == MR_TOKEN_SYMBOL && lexer->text.size == 1 && strchr (marks, *lexer->text.data);
}

/* Reads up to the next + outside brackets. FALSE at any other operator there. */
static gboolean
read_operand (MrLexer *lexer, Operand *operand)
{
  guint tokens = 0;
  int depth = 0;

  mr_lexer_join_sign (lexer);

  MrLexer first = *lexer, last = *lexer;
  for (; lexer->kind != MR_TOKEN_END && (depth || !is_token (lexer, "+")); mr_lexer_next (lexer), tokens++) {
    if (!depth && lexer->kind == MR_TOKEN_SYMBOL && !is_one_of (lexer, "([."))
      return FALSE;
    depth += is_one_of (lexer, "([") - is_one_of (lexer, ")]");
    last = *lexer;
  }
  *operand = (Operand){ .source = { first.text.data, last.text.data + last.text.size - first.text.data } };
  if (tokens == 1 && first.kind == MR_TOKEN_LITERAL)
    operand->literal = &first.literal->value;
  if (tokens == 3 && is_token (&first, "context") && last.kind == MR_TOKEN_WORD)
    operand->context = mr_text_to_string (last.text, lexer->arena);
  return tokens > 0;
}

/* Studio's default for a quote is three of them, which is no Java. */
static Chain
read_chain (const char *java, MrArena *arena)
{
  MrSource source = { .text = strcmp (java, "\"\"\"") == 0 ? "\"\\\"\"" : java };
  Chain chain = { 0 };
  Operand operand;

  for (MrLexer lexer = mr_lexer_start (&source, source.text, arena);; mr_lexer_next (&lexer)) {
    if (!read_operand (&lexer, &operand) || source.error) {
      g_clear_error (&source.error);
      return (Chain){ 0 };
    }
    mr_arena_append (arena, chain.operands, chain.count, operand);
    if (lexer.kind == MR_TOKEN_END)
      return chain;
  }
}

/* NULL unless the operand is a literal. */
static const char *
literal_text (const Operand *operand, MrArena *arena)
{
  const MrValue *value = operand->literal;

  if (!value || value->null)
    return NULL;
  if (value->type == MR_TYPE_STRING)
    return memchr (value->text.data, 0, value->text.size) ? NULL : mr_text_to_string (value->text, arena);
  if (value->type == MR_TYPE_CHAR) {
    char *text = mr_arena_array0 (arena, char, 8);

    g_unichar_to_utf8 (value->integer, text);
    return value->integer ? text : NULL;
  }
  if (mr_type_is_whole (value->type))
    return mr_arena_printf (arena, "%" G_GINT64_FORMAT, value->integer);

  MrText source = operand->source;
  source.size -= value->type != MR_TYPE_BOOLEAN && strchr ("dDfF", source.data[source.size - 1]);
  return mr_text_to_string (source, arena);
}

static const char *
context_type (const MrTalendImport *import, const char *name)
{
  MR_EACH_CHILD (context, import->job, "context")
    if (strcmp (mr_node_get (context, "name"), name) == 0)
      return mr_node_get (context, "type") ? mr_node_get (context, "type") : "string";
  return "";
}

static gboolean
is_string (const MrTalendImport *import, const Operand *operand)
{
  return operand->literal
             ? operand->literal->type == MR_TYPE_STRING
             : operand->context && strcmp (context_type (import, operand->context), "string") == 0;
}

/* Whether each + joins text, and does not add. */
static gboolean
joins_text (const MrTalendImport *import, Chain chain)
{
  return chain.count == 1
         || (chain.count
             && (is_string (import, &chain.operands[0]) || is_string (import, &chain.operands[1])));
}

const char *
mr_talend_constant (MrTalendStep *step, const char *java)
{
  Chain chain = read_chain (java, step->import->arena);
  g_autoptr (GString) text = g_string_new (NULL);

  if (!joins_text (step->import, chain))
    return NULL;
  for (guint i = 0; i < chain.count; i++) {
    const char *part = literal_text (&chain.operands[i], step->import->arena);

    if (!part)
      return NULL;
    g_string_append (text, part);
  }
  return mr_talend_printf (step, "%s", text->str);
}

const char *
mr_talend_quote (MrTalendStep *step, const char *text)
{
  static const char plain[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
  g_autoptr (GString) java = g_string_new (NULL);

  for (; *text; text++)
    if (strchr (plain, *text))
      g_string_append_printf (java, "\\%c", letters[strchr (plain, *text) - plain]);
    else if ((guchar) *text < ' ')
      g_string_append_printf (java, "\\%03o", *text);
    else
      g_string_append_c (java, *text);
  return mr_talend_printf (step, "\"%s\"", java->str);
}

/* XML has no way to hold most control characters. */
static void
append_text (MrTalendStep *step, GString *template, const char *text)
{
  gboolean is_plain = !g_str_has_suffix (text, "$") && !strstr (text, "${");

  for (const char *c = text; *c; c++)
    is_plain &= (guchar) *c >= ' ' || strchr ("\t\n\r", *c);
  if (is_plain)
    g_string_append (template, text);
  else
    g_string_append_printf (template, "${%s}", mr_talend_quote (step, text));
}

/* ${...} spells decimals and dates in its own way and refuses a null, which suits a path. Any other text is
 * taken apart only where that changes nothing. */
static gboolean
may_split (const MrTalendImport *import, Chain chain, gboolean is_path)
{
  if (!joins_text (import, chain))
    return FALSE;
  for (guint i = 0; i < chain.count; i++) {
    const Operand *operand = &chain.operands[i];

    if (operand->context ? !is_string (import, operand) : !operand->literal && !is_path)
      return chain.count == 1;
  }
  return TRUE;
}

static const char *
make_template (MrTalendStep *step, const char *java, Manner manner)
{
  const char *tidy = strcmp (java, "\"\"\"") == 0 ? java : mr_talend_expression (step, java);
  Chain chain = tidy ? read_chain (tidy, step->import->arena) : (Chain){ 0 };
  g_autoptr (GString) template = g_string_new (NULL);

  if (manner == AS_PARTS ? !joins_text (step->import, chain)
                         : !may_split (step->import, chain, manner == AS_PATH))
    return tidy ? mr_talend_printf (step, "${%s}", tidy) : "";
  for (guint i = 0; i < chain.count; i++) {
    const Operand *operand = &chain.operands[i];
    const char *text = literal_text (operand, step->import->arena);

    if (text)
      append_text (step, template, text);
    else if (manner == AS_PARTS && chain.count > 1 && !is_string (step->import, operand))
      g_string_append_printf (template, "${\"\" + %.*s}", (int) operand->source.size, operand->source.data);
    else if (operand->context)
      g_string_append_printf (template, "${%s}", operand->context);
    else
      g_string_append_printf (template, "${%.*s}", (int) operand->source.size, operand->source.data);
  }
  return mr_talend_printf (step, "%s", template->str);
}

const char *
mr_talend_template (MrTalendStep *step, const char *java)
{
  return make_template (step, java, AS_TEXT);
}

const char *
mr_talend_path_template (MrTalendStep *step, const char *java)
{
  return make_template (step, java, AS_PATH);
}

const char *
mr_talend_joined_template (MrTalendStep *step, const char *java)
{
  return make_template (step, java, AS_PARTS);
}

/* Past the comment or the literal of a character that starts here, in which a quote starts no string. */
static const char *
skip_unquoted (const char *c)
{
  const char *end = g_str_has_prefix (c, "/*") ? strstr (c + 2, "*/") : NULL;

  if (g_str_has_prefix (c, "//"))
    return c + strcspn (c, "\n");
  if (g_str_has_prefix (c, "'\"'") || g_str_has_prefix (c, "'\\\""))
    return c + strlen ("'\"'");
  return end ? end + 2 : c + 1;
}

const char *
mr_talend_memo (MrTalendStep *step, const char *name)
{
  g_autoptr (GString) java = g_string_new (NULL);
  gboolean is_quoted = FALSE;

  for (const char *c = mr_talend_get (step, name, ""), *next; *c; c = next) {
    is_quoted ^= *c == '"';
    next = is_quoted ? c + 1 + (*c == '\\' && c[1]) : skip_unquoted (c);
    if (is_quoted && *c == '\n')
      g_string_append (java, "\\n");
    else if (*c != '\r')
      g_string_append_len (java, c, next - c);
  }
  return mr_talend_printf (step, "%s", java->str);
}

const char *
mr_talend_expression (MrTalendStep *step, const char *java)
{
  MrSource source = { .text = java };
  const char *start = NULL, *end = NULL;

  for (MrLexer lexer = mr_lexer_start (&source, java, step->import->arena); lexer.kind != MR_TOKEN_END;
       mr_lexer_next (&lexer))
    if (!is_token (&lexer, ";")) {
      start = start ? start : lexer.text.data;
      end = lexer.text.data + lexer.text.size;
    }
  /* The compiler will say what is wrong with it. */
  if (source.error) {
    g_error_free (source.error);
    return java;
  }
  if (!start)
    return NULL;
  return mr_talend_respell_names (step,
                                  mr_text_to_string ((MrText){ start, end - start }, step->import->arena));
}

static gboolean
is_name_part (char c)
{
  return g_ascii_isalnum (c) || c == '_' || c & 0x80;
}

gboolean
mr_talend_mentions (const char *text, const char *word)
{
  for (const char *at = text; *word && (at = strstr (at, word)); at++)
    if ((at == text || !is_name_part (at[-1])) && !is_name_part (at[strlen (word)]))
      return TRUE;
  return FALSE;
}

/* The code from the token on, with `value_` for ROW.COLUMN. */
static void
append_renamed (GString *code, MrLexer lexer, const char *row, const char *column)
{
  const char *done = lexer.text.data;

  for (; lexer.kind != MR_TOKEN_END; mr_lexer_next (&lexer)) {
    MrLexer period = lexer, member;

    mr_lexer_next (&period);
    member = period;
    mr_lexer_next (&member);
    if (!is_token (&lexer, row) || !is_token (&period, ".") || !is_token (&member, column))
      continue;
    g_string_append (g_string_append_len (code, done, lexer.text.data - done), "value_");
    done = member.text.data + member.text.size;
  }
  g_string_append (code, done);
}

const char *
mr_talend_assigned (MrTalendStep *step, const char *java, const char *row, const MrTalendColumn *column)
{
  MrSource source = { .text = java };
  MrLexer lexer = mr_lexer_start (&source, java, step->import->arena);

  for (int depth = 0; lexer.kind != MR_TOKEN_END && (depth || !is_token (&lexer, ";"));
       mr_lexer_next (&lexer))
    depth += is_one_of (&lexer, "({") - is_one_of (&lexer, ")}");

  g_autoptr (GString) code = g_string_new (NULL);
  if (lexer.kind != MR_TOKEN_END) {
    g_string_printf (code, "{ %s value_ = %.*s", column->type, (int) (lexer.text.data - java), java);
    append_renamed (code, lexer, row, column->name);
  }
  g_clear_error (&source.error);
  return code->len ? mr_talend_printf (step, "%s; return value_; }", code->str) : java;
}
