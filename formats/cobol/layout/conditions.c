/* Turns 88 levels into tests in the expression language. A literal is compared the way a program would see
 * it: it is laid into the item's bytes, and decoded like any cell, so that both sides are trimmed alike. */
#include "engine/data/convert.h"
#include "formats/cobol/layout/codec.h"
#include "formats/cobol/layout/tree.h"

/* A range of text is a pattern that nests a group for each character of its bounds. */
enum { LOW_VALUE = 0x00, HIGH_VALUE = 0xFF, LONGEST_BOUND = 100, LONGEST_COMPARED = 1024 };

/* Of all the tests of a layout together, in bytes. */
enum { MOST_TEST_TEXT = 32 << 20 };

typedef struct {
  const MrItemTree *tree;
  const MrItem *item;
  MrArena *arena;
  GString *terms;     /* joined by || */
  const char *reason; /* why it cannot be expressed */
  gboolean exact;     /* see `exact_conditions` */
} Test;

static gboolean
give_up (Test *test, const char *reason)
{
  test->reason = reason;
  return FALSE;
}

static GString *
new_term (Test *test)
{
  return g_string_append (test->terms, test->terms->len ? " || " : "");
}

/* Literals */

static MrCobolLiteral
resolve (const Test *test, const MrCobolLiteral *literal)
{
  const MrCobolLiteral *constant =
      literal->token.kind == MR_TOKEN_WORD ? mr_tree_constant (test->tree, literal->token.text) : NULL;

  return constant ? *constant : *literal;
}

static gboolean
read_hex (const char *digits, MrArena *arena, MrText *bytes)
{
  MrValue value;

  if (mr_value_parse (MR_TYPE_BYTES, mr_text_of (digits), &(MrSpelling){ 0 }, arena, &value))
    return FALSE;
  *bytes = value.text;
  return TRUE;
}

static gboolean
as_number (const Test *test, const MrCobolLiteral *literal, MrDecimal *number)
{
  const MrToken *token = &literal->token;

  if (mr_token_figurative (token) == '0') {
    *number = mr_decimal_of (0, 0);
    return TRUE;
  }
  char *text = mr_arena_printf (test->arena, "%s", token->text);
  if (test->item->decimal_comma)
    g_strdelimit (text, ",", '.');
  return token->kind == MR_TOKEN_WORD && mr_decimal_parse (mr_text_of (text), test->arena, number);
}

/* The literal's own bytes, and whether they repeat. */
static gboolean
spell (Test *test, const MrCobolLiteral *literal, MrText *bytes, gboolean *repeats)
{
  const MrToken *token = &literal->token;
  int figurative = mr_token_figurative (token);
  char *character = mr_arena_printf (test->arena, "%c", figurative);
  MrText text = figurative < 0 ? mr_text_of (token->text) : (MrText){ character, 1 };
  MrDecimal number;

  *repeats = literal->all || figurative >= 0;
  *bytes = text;
  if (figurative == LOW_VALUE || figurative == HIGH_VALUE)
    return TRUE;
  if (strpbrk (token->prefix, "XH"))
    return read_hex (token->text, test->arena, bytes) || give_up (test, "a value is not hexadecimal");
  if (token->kind == MR_TOKEN_WORD && figurative < 0 && !as_number (test, literal, &number))
    return give_up (test, "a value is neither a literal nor a 78 level");
  return mr_code_page_encode (test->item->code_page, text, test->arena, bytes)
         || give_up (test, "a value has a character that the code page lacks, or the copybook is not UTF-8");
}

/* The literal in as many bytes as the item has; NULL in `*cell` if it is longer, and equals no value. */
static gboolean
lay_out (Test *test, const MrCobolLiteral *literal, guint8 **cell)
{
  const MrItem *item = test->item;
  const MrCodePage *page = item->code_page;
  gboolean repeats;
  MrText bytes;

  if (!spell (test, literal, &bytes, &repeats))
    return FALSE;
  *cell = (guint8 *) mr_arena_bytes (test->arena, item->size);
  for (gsize i = 0; i < item->size; i++)
    (*cell)[i] =
        i < bytes.size || (repeats && bytes.size) ? bytes.data[i % bytes.size] : page->pad[i % page->unit];
  for (gsize i = item->size; i < bytes.size && !repeats; i++)
    if ((guint8) bytes.data[i] != page->pad[i % page->unit])
      *cell = NULL;
  return TRUE;
}

/* Writing values */

static void
append_quoted (GString *out, MrText text)
{
  g_string_append_c (out, '"');
  for (const char *at = text.data; at < text.data + text.size; at = g_utf8_next_char (at)) {
    gunichar c = g_utf8_get_char (at);

    if (c == '"' || c == '\\')
      g_string_append_printf (out, "\\%c", c);
    else if (g_unichar_iscntrl (c))
      g_string_append_printf (out, "\\%03o", c);
    else
      g_string_append_unichar (out, c);
  }
  g_string_append_c (out, '"');
}

static void
append_number (GString *out, const MrItem *item, MrDecimal number, MrArena *arena)
{
  MrText text = mr_decimal_format (number, arena);
  gint64 whole;

  if (mr_type_storage (item->type) == MR_STORAGE_REAL)
    g_string_append_printf (out, "%.*s%c", (int) text.size, text.data,
                            item->type == MR_TYPE_FLOAT ? 'f' : 'd');
  else if (mr_decimal_to_whole (number, arena, &whole))
    g_string_append_printf (out, "%" G_GINT64_FORMAT "L", whole);
  else
    g_string_append_printf (out, "new BigDecimal(\"%.*s\")", (int) text.size, text.data);
}

/* Equality */

static gboolean
add_equal_cell (Test *test, const guint8 *cell)
{
  const MrItem *item = test->item;
  MrValue value;

  if (!cell || mr_cell_decode (item, cell, test->arena, &value) == MR_CELL_BAD)
    return TRUE;
  if (value.null)
    return give_up (test, "one of its values is read as null. Compare the item with null instead");
  GString *out = g_string_append (new_term (test), "value == ");
  if (item->type == MR_TYPE_STRING)
    append_quoted (out, test->exact ? mr_without_padding (value.text) : value.text);
  else if (item->type == MR_TYPE_DECIMAL)
    append_number (out, item, value.decimal, test->arena);
  else if (item->type == MR_TYPE_LONG)
    append_number (out, item, mr_decimal_of (value.integer, 0), test->arena);
  else
    return give_up (test, "it compares a float with text");
  return TRUE;
}

static gboolean
add_equal (Test *test, const MrCobolLiteral *literal)
{
  MrDecimal number;
  guint8 *cell;

  if (!mr_type_is_number (test->item->type) || !as_number (test, literal, &number))
    return lay_out (test, literal, &cell) && add_equal_cell (test, cell);
  append_number (g_string_append (new_term (test), "value == "), test->item, number, test->arena);
  return TRUE;
}

/* `1,2,3` is a list where the comma is not the decimal point. */
static gboolean
add_listed (Test *test, MrCobolLiteral literal)
{
  if (literal.token.kind != MR_TOKEN_WORD || test->item->decimal_comma)
    return add_equal (test, &literal);

  g_auto (GStrv) parts = g_strsplit (literal.token.text, ",", -1);
  for (char **part = parts; *part; part++) {
    literal.token.text = *part;
    mr_arena_reset (test->arena);
    if (!add_equal (test, &literal))
      return FALSE;
  }
  return TRUE;
}

/* Ranges */

static gboolean
is_open_bound (const MrCobolLiteral *literal, gboolean upper)
{
  return mr_token_figurative (&literal->token) == (upper ? HIGH_VALUE : LOW_VALUE);
}

static gboolean
append_number_bound (Test *test, const MrCobolLiteral *literal, gboolean upper)
{
  MrCobolLiteral digits = { .token = { MR_TOKEN_WORD, .text = literal->token.text } };
  MrDecimal number;

  if (is_open_bound (literal, upper)) {
    g_string_append (test->terms, "true");
    return TRUE;
  }
  if (*literal->token.prefix || !as_number (test, &digits, &number))
    return give_up (test, "a number has a range that is not of numbers");
  g_string_append (test->terms, upper ? "value <= " : "value >= ");
  append_number (test->terms, test->item, number, test->arena);
  return TRUE;
}

static gunichar
character_of (const MrCodePage *page, guint byte)
{
  return g_utf8_get_char ((const char *) page->to_utf8[byte]);
}

static void
append_run (GString *pattern, gunichar first, gunichar last)
{
  g_string_append_printf (pattern, first == last ? "\\x{%X}" : "\\x{%X}-\\x{%X}", first, last);
}

/* `[...]|` for the characters that sort before `c`, or after it, if there are any. A code page of single
 * bytes sorts by byte, and Unicode by character. */
static void
append_others (GString *pattern, const MrCodePage *page, gunichar c, gboolean before)
{
  enum { LAST_CHARACTER = 0x10FFFF };
  gsize start = g_string_append_c (pattern, '[')->len;
  gboolean passed = FALSE;

  if (!page->single_byte && !page->mixed && c != (before ? 0 : LAST_CHARACTER))
    append_run (pattern, before ? 0 : c + 1, before ? c - 1 : LAST_CHARACTER);
  for (guint byte = 0; (page->single_byte || page->mixed) && byte <= HIGH_VALUE; byte++) {
    gunichar other = character_of (page, byte);

    if (page->to_utf8[byte][3] && other == c)
      passed = TRUE;
    else if (page->to_utf8[byte][3] && passed != before)
      append_run (pattern, other, other);
  }
  if (pattern->len == start)
    g_string_truncate (pattern, start - 1);
  else
    g_string_append (pattern, "]|");
}

/* Looks ahead for text that is the bound or on its inner side. Both go on with spaces for ever. */
static gboolean
append_text_bound (Test *test, GString *pattern, const MrCobolLiteral *literal, gboolean upper)
{
  const MrCodePage *page = test->item->code_page;
  guint8 *cell;
  MrText text;

  if (is_open_bound (literal, upper))
    return TRUE;
  if (!lay_out (test, literal, &cell))
    return FALSE;
  if (!cell || !mr_code_page_decode (page, (MrText){ (char *) cell, test->item->size }, test->arena, &text))
    return give_up (test, "a bound of its range is not text that the item can hold");
  text = mr_without_padding (text);
  if (mr_text_length (text) > LONGEST_BOUND)
    return give_up (test, "a bound of its range is too long");

  g_string_append (pattern, "(?=");
  for (const char *at = text.data; at < text.data + text.size; at = g_utf8_next_char (at)) {
    append_others (g_string_append (pattern, "(?:"), page, g_utf8_get_char (at), upper);
    append_run (pattern, g_utf8_get_char (at), g_utf8_get_char (at));
  }
  append_others (g_string_append (pattern, " *+(?:"), page, ' ', upper);
  g_string_append (pattern, "\\z)");
  for (gsize i = 0; i <= mr_text_length (text); i++)
    g_string_append_c (pattern, ')');
  return TRUE;
}

static gboolean
add_range (Test *test, const MrCobolLiteral *from, const MrCobolLiteral *to)
{
  if (mr_type_is_number (test->item->type)) {
    new_term (test);
    return append_number_bound (test, from, FALSE) && g_string_append (test->terms, " && ")
           && append_number_bound (test, to, TRUE);
  }
  g_autoptr (GString) pattern = g_string_new ("(?s)");
  if (!append_text_bound (test, pattern, from, FALSE) || !append_text_bound (test, pattern, to, TRUE))
    return FALSE;
  g_string_append (pattern, ".*");
  g_string_append_printf (new_term (test), "(value + \"%*s\").matches(",
                          (int) MIN (test->item->size, LONGEST_BOUND), "");
  append_quoted (test->terms, (MrText){ pattern->str, pattern->len });
  g_string_append_c (test->terms, ')');
  return TRUE;
}

/* Conditions */

static char *
express (Test *test, const MrEntry *entry)
{
  const MrItem *item = test->item;

  if (item->type == MR_TYPE_BYTES || (item->varies && !item->depending_on) || item->size > LONGEST_COMPARED) {
    give_up (test, "its item is raw bytes, varies in size or is too long");
    return NULL;
  }
  for (gsize i = 0; i < entry->n_values; i++) {
    MrCobolLiteral from = resolve (test, &entry->values[i].from), to = resolve (test, &entry->values[i].to);

    mr_arena_reset (test->arena);
    if (test->tree->test_text + test->terms->len > MOST_TEST_TEXT) {
      give_up (test, "the conditions before it have too many values");
      return NULL;
    }

    if (to.token.kind == MR_TOKEN_END ? !add_listed (test, from) : !add_range (test, &from, &to))
      return NULL;
  }
  return g_strdup (test->terms->len ? test->terms->str : "false");
}

static GPtrArray *
express_all (MrItemTree *tree, const MrEntries *entries, const MrItem *view, gboolean exact)
{
  GPtrArray *lost = tree->draft->layout->lost_conditions;
  g_autoptr (MrField) holder = mr_field_new (view->name, view->type);

  for (gsize i = 0; i < entries->count; i++) {
    const MrEntry *entry = &entries->entries[i];
    g_autoptr (GString) terms = g_string_new (NULL);
    Test test = { tree, view, tree->scratch, .terms = terms, .exact = exact };
    g_autofree char *source = express (&test, entry);

    if (source)
      mr_field_add_condition (holder, entry->name, source);
    else if (!exact)
      g_ptr_array_add (lost, g_strdup_printf ("%s: %s cannot be used as a condition: %s", entry->where,
                                              entry->name, test.reason));
    tree->test_text += terms->len;
  }
  return g_steal_pointer (&holder->conditions);
}

void
mr_tree_add_conditions (MrItemTree *tree, MrItem *item)
{
  const MrEntries *entries = &mr_tree_sketch (tree, item)->conditions;
  MrItem view = *item;

  /* A group is compared as text. */
  if (item->coding == MR_CODING_GROUP)
    mr_usage_flatten (&view, MR_CODING_TEXT);
  if (entries->count)
    item->conditions = express_all (tree, entries, &view, FALSE);
  view.trim = MR_TRIM_NONE;
  if (entries->count && view.coding == MR_CODING_TEXT)
    item->exact_conditions = express_all (tree, entries, &view, TRUE);
  for (guint i = 0; i < item->children->len; i++)
    mr_tree_add_conditions (tree, item->children->pdata[i]);
}
