/* A map with a variable for each column that can fail, which lists that column's faults in Talend's words. */
#include "jobs/talend/compliance.h"

#include "jobs/talend/conversions.h"

#define DIGITS "[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?"

/* What one column must be. */
typedef struct {
  MrTalendStep *step;
  const MrTalendColumn *column;
  MrTalendColumn wanted;
  const char *java; /* the value */
  gboolean empty_is_null, checks_length, is_other_schema;
  const char *faults; /* Java for them all, each after a bar; NULL while there are none */
} Check;

static void
add_fault (Check *check, const char *condition, const char *fault)
{
  const char *java = condition ? mr_talend_printf (check->step, "(%s ? \"|%s\" : \"\")", condition, fault)
                               : mr_talend_printf (check->step, "\"|%s\"", fault);

  mr_talend_append (check->step, &check->faults, " + ", java);
}

/* `condition`, for a value that is there. */
static const char *
if_given (const Check *check, const char *condition)
{
  if (mr_talend_is_primitive (check->column))
    return condition;
  if (check->wanted.nullable && check->empty_is_null)
    condition = mr_talend_printf (check->step, "!\"\".equals(%s) && %s", check->java, condition);
  return mr_talend_printf (check->step, "%s != null && %s", check->java, condition);
}

static const char *
text_of (const Check *check)
{
  return mr_talend_is (check->column, "String")
             ? check->java
             : mr_talend_printf (check->step,
                                 mr_talend_is (check->column, "BigDecimal") ? "%s.toPlainString()"
                                                                            : "String.valueOf(%s)",
                                 check->java);
}

static const char *
matches (const Check *check, const char *regex)
{
  return mr_talend_printf (check->step, "%s.matches(%s)", text_of (check),
                           mr_talend_quote (check->step, regex));
}

/* Whether the text is of the wanted type; NULL if any is. */
static const char *
has_type (const Check *check)
{
  const MrTalendColumn *wanted = &check->wanted;
  const char *text = text_of (check);

  /* So many characters always fit. */
  const int few = mr_talend_is (wanted, "Byte")      ? 2
                  : mr_talend_is (wanted, "Short")   ? 4
                  : mr_talend_is (wanted, "Integer") ? 9
                                                     : 18;

  if (mr_talend_mentions ("Byte Short Integer Long", wanted->type))
    return mr_talend_printf (check->step,
                             "(%s && (%s.length() <= %d || new BigDecimal(%s) >= %s.MIN_VALUE && new "
                             "BigDecimal(%s) <= %s.MAX_VALUE))",
                             matches (check, "[+-]?\\d{1,99}"), text, few, text, wanted->type, text,
                             wanted->type);
  if (mr_talend_mentions ("Float Double", wanted->type))
    return matches (check, "\\s*([+-]?(NaN|Infinity)|" DIGITS "[fFdD]?)\\s*");
  if (mr_talend_is (wanted, "Character"))
    return mr_talend_printf (check->step, "(%s.length() == 1)", text);
  return mr_talend_is (wanted, "BigDecimal") ? matches (check, DIGITS)
         : mr_talend_is (wanted, "Boolean")  ? matches (check, "true|false")
                                             : NULL;
}

static void
check_date (Check *check, gboolean is_text)
{
  static const char wrong[] = "wrong DATE pattern or wrong DATE data";
  const char *pattern = check->wanted.pattern;

  if (!pattern || !*pattern)
    add_fault (check, NULL, "Date format not defined");
  else if (is_text)
    add_fault (check,
               if_given (check, mr_talend_printf (check->step, "!TalendDate.isDate(%s, %s)", text_of (check),
                                                  pattern)),
               wrong);
  else if (!mr_talend_is (check->column, "Date"))
    add_fault (check, NULL, "The TYPE of inputting data is error. (one of OBJECT, STRING, DATE)");
  else if (g_strcmp0 (check->column->pattern, pattern) != 0)
    add_fault (check, NULL, wrong);
}

static void
check_type (Check *check)
{
  const gboolean is_text = mr_talend_mentions ("String Object", check->column->type);
  const char *fits = is_text ? has_type (check) : NULL;

  if (g_str_has_suffix (check->wanted.type, "Date"))
    check_date (check, is_text);
  else if (fits)
    add_fault (check, if_given (check, mr_talend_printf (check->step, "!%s", fits)), "wrong type");
}

static void
check_length (Check *check, gboolean cuts)
{
  const MrTalendColumn *typed = check->is_other_schema ? &check->wanted : check->column;
  const int most = check->wanted.length;

  if (!check->checks_length || most <= 0 || !mr_talend_mentions ("String Integer", typed->type))
    return;

  const char *is_long =
      if_given (check, mr_talend_printf (check->step, "%s.length() > %d", text_of (check), most));
  if (cuts && mr_talend_is (check->column, "String"))
    check->java = mr_talend_printf (check->step, "(%s ? %s.substring(0, %d) : %s)", is_long, check->java,
                                    most, check->java);
  else
    add_fault (check, is_long, "exceed max length");
}

/* Zeros at either end do not count. */
static void
check_precision (Check *check)
{
  const int scale = check->wanted.precision, room = MAX (check->wanted.length, 0) - scale;

  if (scale == MR_UNSET
      || !mr_talend_is (check->is_other_schema ? &check->wanted : check->column, "BigDecimal"))
    return;

  const char *too_fine = matches (check, mr_talend_printf (check->step, "[^.]*\\..{%d}.*[^0].*", scale));
  const char *too_large =
      room < 0 ? "true" : matches (check, mr_talend_printf (check->step, "-?0*[^0.-][^.]{%d}.*", room));
  add_fault (check, mr_talend_printf (check->step, "%s != null && %s", check->java, too_fine),
             "precision Non-matches");
  add_fault (check,
             mr_talend_printf (check->step, "%s != null && !%s && %s", check->java, too_fine, too_large),
             "invalid Length setting is unsuitable for Precision");
}

static void
check_column (Check *check)
{
  if (!check->wanted.nullable && !mr_talend_is_primitive (check->column))
    add_fault (check,
               mr_talend_printf (check->step,
                                 check->empty_is_null ? "%1$s == null || \"\".equals(%1$s)" : "%1$s == null",
                                 check->java),
               "empty or null");
  check_type (check);
  check_length (check, mr_talend_flag (check->step, "SUB_STRING", FALSE));
  check_precision (check);
}

static const MrTalendSchema *
wanted_schema (MrTalendStep *step, gboolean is_other)
{
  for (guint i = 0; is_other && i < step->schemas->len; i++)
    if (g_str_equal (((const MrTalendSchema *) step->schemas->pdata[i])->connector, "OTHER"))
      return step->schemas->pdata[i];
  return mr_talend_schema (step);
}

/* Columns and what they must be go by place. */
static Check
read_check (MrTalendStep *step, const MrTalendLink *input, const MrTalendColumn *wanted, guint place)
{
  const MrTalendColumn *column = &input->schema->columns[place];
  const gboolean is_other = mr_talend_flag (step, "CHECK_ANOTHER", FALSE);
  const MrTalendTable custom = mr_talend_table (step, "CHECKCOLS");
  Check check = { step,
                  column,
                  *wanted,
                  mr_talend_printf (step, "%s.%s", input->name, column->name),
                  .checks_length = TRUE,
                  .is_other_schema = is_other };

  check.empty_is_null =
      mr_talend_mentions ("String Object", column->type)
      && (mr_talend_flag (step, "ALL_EMPTY_ARE_NULL", TRUE)
          || mr_talend_ticked (mr_talend_table (step, "EMPTY_NULL_TABLE"), column->name, "EMPTY_NULL"));
  if (is_other || mr_talend_flag (step, "CHECK_ALL", TRUE) || place >= custom.count)
    return check;
  check.wanted.type = mr_talend_cell (custom, place, "SELECTED_TYPE");
  check.wanted.pattern = mr_talend_cell (custom, place, "DATEPATTERN");
  check.wanted.nullable = g_str_equal (mr_talend_cell (custom, place, "NULLABLE"), "true");
  check.wanted.precision = MR_UNSET;
  check.checks_length = g_str_equal (mr_talend_cell (custom, place, "MAX_LENGTH"), "true");
  return check;
}

static const char *
add_variable (MrTalendStep *step, const char *name, const char *java)
{
  MrNode *variable = mr_node_add (step->node, "variable");

  mr_talend_set (variable, "name", name, NULL);
  mr_talend_set (variable, "value", java, NULL);
  return mr_talend_printf (step, "Var.%s", name);
}

/* The sum of the codes of one column's faults, or 16 for several columns. */
static const char error_code[] =
    "String.valueOf(Var.faults.lastIndexOf(';') > 0 ? 16 : (Var.faults.contains(\"empty or null\") ? 4 : 0)"
    " + (Var.faults.matches(\".*(wrong|Date|TYPE) .*\") ? 2 : 0) + (Var.faults.contains(\"exceed max\") ? 8 "
    ": 0)"
    " + (Var.faults.matches(\".*(precision|invalid) .*\") ? 8 : 0))";

static void
add_output (const MrTalendMapping *mapping, const char *connector, const char *const *checked)
{
  MrTalendStep *step = mapping->step;
  const gboolean is_reject = g_str_equal (connector, "REJECT");
  const MrTalendLink *link = mr_talend_output (step, connector);
  const MrTalendSchema *input = mapping->rows[0].schema, *schema = link ? link->schema : input;
  const char **values = mr_arena_array0 (step->import->arena, const char *, schema->count);
  const char *name = is_reject ? "failed" : "out";

  for (guint i = 0; i < schema->count; i++) {
    const MrTalendColumn *source = mr_talend_column (input, schema->columns[i].name);

    if (is_reject && mr_talend_mentions ("errorCode errorMessage", schema->columns[i].name))
      values[i] = g_str_equal (schema->columns[i].name, "errorCode") ? error_code : "Var.faults.substring(1)";
    else if (source)
      values[i] = checked[source - input->columns];
  }
  mr_talend_set (mr_talend_mapping_output (mapping, name, schema, values), is_reject ? "catch" : "filter",
                 is_reject ? "unfiltered" : "Var.faults.isEmpty()", NULL);
  mr_talend_route (step, connector, mr_talend_printf (step, "%s.%s", step->id, name));
}

void
mr_talend_translate_compliance (MrTalendStep *step)
{
  const MrTalendSchema *wanted = wanted_schema (step, mr_talend_flag (step, "CHECK_ANOTHER", FALSE));
  const MrTalendLink *input = mr_talend_needed_input (step);
  MrTalendSchema variables = { 0 };
  const char *all = NULL;

  if (!input)
    return;

  MrTalendMapping mapping = mr_talend_mapping (step, mr_talend_add (step, "map"), mr_talend_row_of (input));
  const char **values = mr_talend_by_name (step, mapping.rows[0], input->schema);
  for (guint i = 0; i < MIN (input->schema->count, wanted->count); i++) {
    Check check = read_check (step, input, &wanted->columns[i], i);

    check_column (&check);
    values[i] = check.java;
    if (!check.faults)
      continue;

    const char *name = mr_talend_printf (step, "%s_faults", check.column->name),
               *faults = add_variable (step, name, check.faults);
    mr_talend_extend (step, &variables, check.column, name, "String");
    mr_talend_append (step, &all, " + ",
                      mr_talend_printf (step, "(%s.isEmpty() ? \"\" : \";%s:\" + %s.substring(1))", faults,
                                        check.column->name, faults));
  }
  add_variable (step, "faults", all ? all : "\"\"");
  mr_talend_extend (step, &variables, &(MrTalendColumn){ 0 }, "faults", "String");
  mr_talend_mapping_add_row (&mapping, (MrTalendRow){ "Var", &variables });
  add_output (&mapping, "FLOW", values);
  if (mr_talend_output (step, "REJECT"))
    add_output (&mapping, "REJECT", values);
}
