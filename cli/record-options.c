/* The options that tell record types apart. */
#include "cli/step-options.h"

/* A <record> for the name before `mark`. Gives what follows the mark, or NULL. */
static const char *
add_record (MrNode *step, const char *value, char mark, MrNode **record)
{
  const char *end = strchr (value, mark);

  if (!end || end == value)
    return NULL;

  g_autofree char *name = g_strndup (value, end - value);
  *record = mr_node_add (step, "record");
  mr_node_set_literal (*record, "name", g_strstrip (name));
  return mark ? end + 1 + strspn (end + 1, " ") : end;
}

static gboolean
add_when (const char *option, const char *value, gpointer step, GError **error)
{
  MrNode *record = NULL;
  const char *condition = add_record (step, value, ':', &record);

  return condition
             ? mr_node_set (record, "when", condition) != NULL
             : mr_fail (error, MR_ERROR_INVALID, "write 'NAME: CONDITION', as in 'PLOT: KIND == \"FL\"'");
}

static gboolean
add_position (const char *option, const char *value, gpointer step, GError **error)
{
  MrNode *record = NULL;

  return add_record (step, value, '\0', &record)
             ? mr_node_set (record, "position", option) != NULL
             : mr_fail (error, MR_ERROR_INVALID, "it takes the name of a record");
}

static gboolean
add_parent (const char *option, const char *value, gpointer step, GError **error)
{
  MrNode *record = NULL;
  const char *parent = add_record (step, value, '=', &record);

  return parent ? mr_node_set_literal (record, "parent", parent) != NULL
                : mr_fail (error, MR_ERROR_INVALID, "write CHILD=PARENT");
}

static gboolean
add_skip (const char *option, const char *value, gpointer step, GError **error)
{
  return mr_node_set (mr_node_add (step, "skip"), "when", value) != NULL;
}

void
mr_record_options_add (MrOptions *options, MrNode *step)
{
  mr_options_add (
      options,
      (MrOption){
          "when", 0, "'NAME: CONDITION'",
          "When the 01 record or REDEFINES branch NAME applies. Repeat it for each; the first match wins.",
          add_when, step });
  mr_options_add (options, (MrOption){ "skip-when", 0, "CONDITION",
                                       "Drops the records for which this is true.", add_skip, step });
  mr_options_add (options, (MrOption){ "first", 0, "NAME", "The 01 record of a file's first record.",
                                       add_position, step });
  mr_options_add (options,
                  (MrOption){ "middle", 0, "NAME", "That of the records between the first and the last.",
                              add_position, step });
  mr_options_add (options, (MrOption){ "last", 0, "NAME", "That of the last record.", add_position, step });
  mr_options_add (options, (MrOption){ "parent", 0, "CHILD=PARENT",
                                       "Nests CHILD records under the last PARENT record before them.",
                                       add_parent, step });
}
