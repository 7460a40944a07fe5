/* The options that tell record types apart, and the others that repeat. Each adds a child to the step. */
#include "lib/step-options.h"

/* An option of the form FIRST, or FIRST and a mark and SECOND, whose parts become attributes. */
typedef struct {
  const char *name, *placeholder;
  const char *element, *first;
  char mark;
  const char *second;
  const char *doc;
} Form;

static const Form forms[] = {
  { "when", "'NAME: CONDITION'", "record", "name", ':', "when",
    "When the 01 record or REDEFINES branch NAME applies, as in 'PLOT: KIND == \"FL\"'. Repeat it for each; "
    "the first match wins." },
  { "type-value", "NAME=VALUE", "record", "name", '=', "value",
    "NAME applies when --type-field has this value." },
  { "record", "NAME", "record", "name",
    .doc = "The 01 record or branch of all the records that meet no rule." },
  { "first", "NAME", "record", "name", 0, "position", "The 01 record of a file's first record." },
  { "middle", "NAME", "record", "name", 0, "position",
    "That of the records between the first and the last." },
  { "last", "NAME", "record", "name", 0, "position", "That of the last record." },
  { "skip-when", "CONDITION", "skip", "when", .doc = "Drops the records for which this is true." },
  { "parent", "CHILD=PARENT", "record", "name", '=', "parent",
    "Nests CHILD records under the last PARENT record before them." },
  { "counts", "'TABLE: CODE=N,...'", "counts", "table", ':', "codes",
    "The entries that a table has for each value of the code that it depends on." },
  { "field", "'ITEM: TYPE [PATTERN]'", "field", "name", ':', "type",
    "Gives an item another type, as in 'OPENED: date yyyyMMdd'. A group can be a string, and any item "
    "bytes." },
};

/* Those that only a reader has. */
static const Form reader_forms[] = {
  { "carry", "ITEM[=NAME]", "carry", "name", '=', "as",
    "Adds to each row this item of the last record that has it, such as a header." },
  { "check-count", "ITEM=NAME", "check", "field", '=', "count",
    "Fails unless ITEM of the header or trailer is the number of NAME records." },
  { "check-sum", "ITEM=AMOUNT", "check", "field", '=', "sum",
    "Fails unless ITEM of the header or trailer is the sum of AMOUNT." },
};

static const Form *
find_form (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (forms); i++)
    if (g_str_equal (forms[i].name, name))
      return &forms[i];
  for (gsize i = 0; i < G_N_ELEMENTS (reader_forms); i++)
    if (g_str_equal (reader_forms[i].name, name))
      return &reader_forms[i];
  g_assert_not_reached ();
}

static void
set_part (MrNode *element, const char *attribute, char *text)
{
  char *pattern = g_str_equal (attribute, "type") ? strchr (text, ' ') : NULL;

  if (pattern)
    *pattern++ = '\0';
  (g_str_equal (attribute, "when") ? mr_node_set : mr_node_set_literal) (element, attribute, text);
  if (pattern)
    mr_node_set_literal (element, "pattern", g_strchug (pattern));
}

static gboolean
add_element (const char *option, const char *value, gpointer step, GError **error)
{
  const Form *form = find_form (option);
  const char *end = strchrnul (value, form->mark);
  gboolean optional = g_str_has_suffix (form->placeholder, "]");

  if (end == value || (*end != form->mark && !optional))
    return mr_fail (error, MR_ERROR_INVALID, "write %s", form->placeholder);

  g_autofree char *first = g_strndup (value, end - value), *second = g_strdup (*end ? end + 1 : option);
  MrNode *element = mr_node_add (step, form->element);
  set_part (element, form->first, g_strstrip (first));
  if (form->second && *end == form->mark)
    set_part (element, form->second, form->mark == ':' ? g_strchug (second) : second);
  return TRUE;
}

static void
add_forms (MrOptions *options, MrNode *step, const Form *form, gsize count)
{
  for (const Form *end = form + count; form < end; form++)
    mr_options_add (options, (MrOption){ form->name, 0, form->placeholder, form->doc, add_element, step });
}

void
mr_record_options_add (MrOptions *options, MrNode *step)
{
  add_forms (options, step, forms, G_N_ELEMENTS (forms));
}

void
mr_reader_options_add (MrOptions *options, MrNode *step)
{
  add_forms (options, step, reader_forms, G_N_ELEMENTS (reader_forms));
}
