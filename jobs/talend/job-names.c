/* Names that mean more in Talend's code. A bare `pid` is the job's own, where Millrace would take a column of
 * that name first; and the rows of earlier links can be named, where Millrace knows only a step's input. */
#include "engine/expr/syntax/lexer.h"
#include "jobs/talend/translate.h"

static const char *const names[] = { "jobName",    "pid",         "fatherPid",  "rootPid",    "fatherNode",
                                     "isChildJob", "projectName", "jobVersion", "contextStr", "startTime" };

/* Whether a column or a Var has the name. */
static gboolean
names_column (const MrNode *element, const char *name)
{
  for (guint i = 0; i < element->children->len; i++)
    if (names_column (element->children->pdata[i], name))
      return TRUE;
  return (g_str_equal (element->name, "column") || g_str_equal (element->name, "mapperTableEntries"))
         && g_str_equal (mr_talend_attribute (element, "name"), name);
}

static gboolean
is_declared (MrTalendStep *step, const char *name)
{
  const char *pattern = mr_talend_printf (step, "\\w[ \\t]+%s\\s*(=[^=]|[;:])", name);

  MR_EACH_CHILD (node, step->import->item->process, "node")
    MR_EACH_CHILD (setting, node, "elementParameter")
      if (g_str_has_prefix (mr_talend_attribute (setting, "name"), "CODE")
          && g_regex_match_simple (pattern, mr_talend_attribute (setting, "value"), 0, 0))
        return TRUE;
  return FALSE;
}

/* NULL unless the word is such a name, and could be hidden. */
static const char *
spell_in_full (MrTalendStep *step, MrText word)
{
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (mr_text_equal (word, mr_text_of (names[i])) && names_column (step->import->item->process, names[i])
        && !is_declared (step, names[i]))
      return g_str_equal (names[i], "jobName")
                 ? mr_talend_quote (step, mr_node_get (step->import->job, "name"))
                 : mr_talend_printf (step, "job.%s", names[i]);
  return NULL;
}

static gboolean
hands_rows_on (const MrTalendStep *step)
{
  return g_str_has_prefix (step->kind, "tFileOutput")
         || mr_talend_mentions (
             "tLogRow tFilterRow tReplicate tSampleRow tUniqRow tFlowMeter tMemorizeRows "
             "tSendMail tWarn tAssert tSleep tSetGlobalVar tMsgBox tBufferOutput tHashOutput",
             step->kind);
}

/* The name of the step's input, if the word names an earlier link that has the same row; or NULL. */
static const char *
input_called (MrTalendStep *step, MrText word)
{
  const MrTalendLink *input = mr_talend_input (step), *link = input;

  /* The links may run in a circle. */
  for (guint left = step->import->item->links->len; left && link && hands_rows_on (link->source); left--)
    if ((link = mr_talend_input (link->source)) && mr_text_equal (word, mr_text_of (link->name)))
      return input->name;
  return NULL;
}

static gboolean
is_list_var (const MrNode *element, const char *name)
{
  for (guint i = 0; i < element->children->len; i++) {
    const MrNode *child = element->children->pdata[i];

    if (g_str_equal (element->name, "varTables")
            ? g_str_equal (mr_talend_attribute (child, "name"), name)
                  && g_str_equal (mr_talend_attribute (child, "type"), "id_List")
            : (g_str_equal (child->name, "nodeData") || g_str_equal (child->name, "varTables"))
                  && is_list_var (child, name))
      return TRUE;
  }
  return FALSE;
}

/* What a reader puts in a List column is text. */
static gboolean
reads_lists (const MrTalendItem *item)
{
  for (guint i = 0; i < item->links->len; i++) {
    const MrTalendLink *link = item->links->pdata[i];

    if (link->schema && (strstr (link->source->kind, "Input") || strstr (link->source->kind, "Extract")))
      for (guint k = 0; k < link->schema->count; k++)
        if (g_str_equal (link->schema->columns[k].type, "List"))
          return TRUE;
  }
  return FALSE;
}

static gboolean
is_list (MrTalendStep *step, const char *row, const char *name)
{
  const MrTalendSchema *schema = g_str_equal (row, "output_row") ? mr_talend_schema (step) : NULL;

  if (g_str_equal (row, "Var"))
    return is_list_var (step->element, name);
  for (guint i = 0; i < step->inputs->len; i++) {
    const MrTalendLink *link = step->inputs->pdata[i];

    if (g_str_equal (row, "input_row") ? link->style == MR_LINK_MAIN : g_str_equal (row, link->name))
      schema = link->schema;
  }

  const MrTalendColumn *column = mr_talend_column (schema, name);
  return column && g_str_equal (column->type, "List");
}

static gboolean
is_symbol (const MrLexer *lexer, char symbol)
{
  return lexer->kind == MR_TOKEN_SYMBOL && *lexer->text.data == symbol;
}

/* What stands for the word, or NULL. A List column, which is an object to Millrace, is cast where code calls
 * a method of it or loops over it; the lexer then moves on to the column. */
static const char *
respell (MrTalendStep *step, MrLexer *lexer, gboolean follows_colon)
{
  MrLexer column = *lexer, after;

  mr_lexer_next (&column);
  if (!is_symbol (&column, '.'))
    return spell_in_full (step, lexer->text);
  mr_lexer_next (&column);
  after = column;
  mr_lexer_next (&after);

  const char *input = input_called (step, lexer->text);
  if (is_symbol (&after, '.') || (follows_colon && is_symbol (&after, ')'))) {
    const char *row = input ? input : mr_text_to_string (lexer->text, step->import->arena);
    const char *name = mr_text_to_string (column.text, step->import->arena);

    if (is_list (step, row, name) && !reads_lists (step->import->item)) {
      *lexer = column;
      return mr_talend_printf (step, "((List) %s.%s)", row, name);
    }
  }
  return input ? input : spell_in_full (step, lexer->text);
}

const char *
mr_talend_respell_names (MrTalendStep *step, const char *java)
{
  MrSource source = { .text = java };
  g_autoptr (GString) result = g_string_new (NULL);
  const char *rest = java;
  MrLexer before = { .kind = MR_TOKEN_END };

  for (MrLexer lexer = mr_lexer_start (&source, java, step->import->arena); lexer.kind != MR_TOKEN_END;
       before = lexer, mr_lexer_next (&lexer)) {
    const char *start = lexer.text.data;
    const char *full = lexer.kind == MR_TOKEN_WORD && !is_symbol (&before, '.')
                           ? respell (step, &lexer, is_symbol (&before, ':'))
                           : NULL;

    if (full) {
      g_string_append (g_string_append_len (result, rest, start - rest), full);
      rest = lexer.text.data + lexer.text.size;
    }
  }
  g_clear_error (&source.error); /* the compiler will say what is wrong */
  return rest != java ? mr_talend_printf (step, "%s%s", result->str, rest) : java;
}
