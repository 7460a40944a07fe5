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

static const char *
respell (MrTalendStep *step, MrText word)
{
  const char *after = word.data + word.size;
  const char *input = after[strspn (after, " \t\r\n")] == '.' ? input_called (step, word) : NULL;

  return input ? input : spell_in_full (step, word);
}

const char *
mr_talend_respell_names (MrTalendStep *step, const char *java)
{
  MrSource source = { .text = java };
  g_autoptr (GString) result = g_string_new (NULL);
  const char *rest = java;
  gboolean is_member = FALSE;

  for (MrLexer lexer = mr_lexer_start (&source, java, step->import->arena); lexer.kind != MR_TOKEN_END;
       mr_lexer_next (&lexer)) {
    const char *full = lexer.kind == MR_TOKEN_WORD && !is_member ? respell (step, lexer.text) : NULL;

    if (full) {
      g_string_append (g_string_append_len (result, rest, lexer.text.data - rest), full);
      rest = lexer.text.data + lexer.text.size;
    }
    is_member = lexer.kind == MR_TOKEN_SYMBOL && *lexer.text.data == '.';
  }
  g_clear_error (&source.error); /* the compiler will say what is wrong */
  return rest != java ? mr_talend_printf (step, "%s%s", result->str, rest) : java;
}
