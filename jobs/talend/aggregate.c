/* tAggregateRow and tAggregateSortedRow. The aggregate computes what it can under the names of the output's
 * columns, and a map follows only where something is left to do. */
#include "jobs/talend/conversions.h"

typedef struct {
  MrTalendStep *step;
  const MrTalendLink *input;
  gboolean is_sorted, is_financial;
  MrTalendSchema given; /* the aggregate's columns, as the row `group` */
} Aggregation;

typedef struct {
  const char *function;
  const MrTalendColumn *in, *out;
  const char *java; /* the input's column */
  gboolean skips_nulls;
} Operation;

static const MrTalendColumn row_count = { .name = "rows", .type = "Long" };

static gboolean
is_real (const MrTalendColumn *column)
{
  return mr_talend_mentions ("Float Double", column->type);
}

static gboolean
has_fraction (const MrTalendColumn *column)
{
  return is_real (column) || mr_talend_is (column, "BigDecimal");
}

/* Adds a column of the Java type `type`, and gives what the map calls it. `value` is an expression over the
 * input's column, or NULL for that as it is. */
static const char *
add_measure (Aggregation *aggregation, const Operation *operation, const char *function, const char *type,
             const char *value, MrNode **added)
{
  MrTalendStep *step = aggregation->step;
  const char *name = operation->out->name;
  MrNode *node = *added = mr_node_add (step->node, "column");

  while (mr_talend_column (&aggregation->given, name))
    name = mr_talend_printf (step, "%s_", name);
  mr_talend_extend (step, &aggregation->given, operation->out, name, type);
  mr_talend_set (node, "name", name, NULL);
  mr_talend_set (node, "type", mr_talend_type (step, type), "string");
  mr_talend_set (node, "function", function, NULL);
  /* A cast to a class keeps a null as it is. */
  if (value && g_str_has_prefix (value, "(BigDecimal) "))
    mr_talend_set (node, "value", value, NULL);
  else if (value)
    mr_talend_set (node, "value", mr_talend_unless_null (step, operation->java, operation->in, value), NULL);
  else if (operation->skips_nulls || !g_str_equal (function, "count"))
    mr_talend_set (node, "of", operation->in->name, NULL);
  return mr_talend_printf (step, "group.%s", name);
}

static void
settle_nulls (const Operation *operation, MrNode *node)
{
  if (!operation->skips_nulls && !mr_talend_is_primitive (operation->in))
    mr_talend_set (node, "nulls", "take", NULL);
}

static const char *
spell (const Aggregation *aggregation, const char *format, const char *java)
{
  g_autoptr (GString) text = g_string_new (format);

  g_string_replace (text, "$", java, 0);
  return mr_talend_printf (aggregation->step, "%s", text->str);
}

/* The input's value as the Java type `type` that it is added up in; NULL if it is that as it is. */
static const char *
addend (const Aggregation *aggregation, const Operation *operation, const char *type, gboolean by_digits)
{
  const MrTalendColumn *in = operation->in;
  const char *primitive = mr_talend_type (aggregation->step, type);

  if (g_str_equal (type, "BigDecimal"))
    return !is_real (in)
               ? NULL
               : spell (aggregation,
                        !by_digits                                    ? "new BigDecimal($)"
                        : mr_talend_is (operation->out, "BigDecimal") ? "new BigDecimal(String.valueOf($))"
                                                                      : "(BigDecimal) $",
                        operation->java);
  if (mr_talend_is (in, type) || (!has_fraction (in) && !mr_talend_mentions ("Float Double", type)))
    return NULL;
  return mr_talend_is (in, "BigDecimal")
             ? mr_talend_printf (aggregation->step, "%s.%sValue()", operation->java, primitive)
             : mr_talend_printf (aggregation->step, "(%s) %s", primitive, operation->java);
}

/* Whether the values are added as the decimals that they are written as. */
static gboolean
adds_digits (const Aggregation *aggregation, const Operation *operation)
{
  return aggregation->is_financial && has_fraction (operation->in) && has_fraction (operation->out);
}

static const char *
add_sum (Aggregation *aggregation, const Operation *operation)
{
  const MrTalendColumn *out = operation->out;
  const gboolean by_digits = adds_digits (aggregation, operation);
  const char *value = addend (aggregation, operation, by_digits ? "BigDecimal" : out->type, by_digits);
  MrNode *node;
  const char *sum = add_measure (aggregation, operation, "sum", out->type, value, &node);

  settle_nulls (operation, node);
  mr_talend_set (node, "single-precision", mr_talend_is (out, "Float") && !by_digits ? "true" : NULL, NULL);
  if (mr_talend_is_primitive (out) && operation->skips_nulls)
    mr_talend_set (node, "default", "0", NULL);
  if (!mr_talend_is (out, "BigDecimal") || out->precision <= 0)
    return sum;
  /* The sum starts as a zero with the column's precision. */
  return mr_talend_printf (aggregation->step, "%s == null ? null : %s.add(BigDecimal.ZERO.setScale(%d))", sum,
                           sum, out->precision);
}

static const char *
add_average (Aggregation *aggregation, const Operation *operation)
{
  MrTalendStep *step = aggregation->step;
  const MrTalendColumn *out = operation->out;
  const gboolean by_digits = adds_digits (aggregation, operation) || mr_talend_is (out, "Long");
  const char *type = by_digits || mr_talend_is (out, "BigDecimal") ? "BigDecimal" : "Double";
  MrNode *node;
  const char *mean = add_measure (aggregation, operation, "avg", type,
                                  addend (aggregation, operation, type, by_digits), &node);

  settle_nulls (operation, node);
  if (g_str_equal (type, "BigDecimal")) {
    mr_talend_set (node, "scale", mr_talend_printf (step, "%d", out->precision > 0 ? out->precision : 10),
                   NULL);
    mr_talend_set (node, "rounding", "half-up", NULL);
  }
  if (mr_talend_is (out, "BigDecimal"))
    return operation->skips_nulls ? spell (aggregation, "$ == null ? BigDecimal.ZERO : $", mean) : mean;
  mr_talend_set (node, "default", operation->skips_nulls ? "0" : NULL, NULL);
  if (mr_talend_is (out, type))
    return mean;
  return g_str_equal (type, "Double")
             ? mr_talend_printf (step, "(%s) (double) %s", mr_talend_type (step, out->type), mean)
             : mr_talend_printf (step, "%s.%sValue()", mean, mr_talend_type (step, out->type));
}

/* By Talend's own formula, whose last digits differ from those of the function stddev. */
static const char *
add_deviation (Aggregation *aggregation, const Operation *given)
{
  MrTalendStep *step = aggregation->step;
  Operation operation = *given;
  const char *value = spell (aggregation, "$.doubleValue()", operation.java);
  MrNode *node;

  operation.skips_nulls = TRUE;

  const char *n = add_measure (aggregation, &operation, "count", "Double", NULL, &node);
  const char *sum = add_measure (aggregation, &operation, "sum", "Double", value, &node);
  const char *squares =
      add_measure (aggregation, &operation, "sum", "Double", spell (aggregation, "$ * $", value), &node);
  const char *deviation =
      mr_talend_printf (step, "%s < 2 ? Double.NaN : Math.sqrt((%s * %s - %s * %s) / %s / (%s - 1))", n, n,
                        squares, sum, sum, n, n);
  if (mr_talend_is (operation.out, "BigDecimal"))
    return spell (aggregation, "Double.isNaN($) ? null : new BigDecimal($)", deviation);
  return mr_talend_printf (step, "(%s) (%s)", mr_talend_type (step, operation.out->type), deviation);
}

static const char *
add_list (Aggregation *aggregation, const Operation *operation)
{
  const gboolean is_plain =
      mr_talend_mentions ("String Byte Short Integer Long Boolean Character", operation->in->type);
  const char *format = mr_talend_is (operation->in, "byte[]") ? "Arrays.toString($)" : "String.valueOf($)";
  MrNode *node;
  const char *list = add_measure (aggregation, operation, "list", "String",
                                  is_plain ? NULL : spell (aggregation, format, operation->java), &node);

  settle_nulls (operation, node);
  mr_talend_set (node, "separator", mr_talend_text (aggregation->step, "LIST_DELIMITER", "\",\""), ",");
  mr_talend_set (node, "default", operation->skips_nulls ? "" : NULL, NULL);
  return list;
}

/* count, distinct, min, max, first and last. */
static const char *
add_plain (Aggregation *aggregation, const Operation *operation)
{
  const gboolean by_text =
      g_str_equal (operation->function, "distinct") && mr_talend_is (operation->in, "BigDecimal");
  MrNode *node;
  const char *result =
      add_measure (aggregation, operation, operation->function, operation->out->type,
                   by_text ? spell (aggregation, "$.toString()", operation->java) : NULL, &node);

  if (mr_talend_mentions ("distinct first last", operation->function))
    settle_nulls (operation, node);
  if (mr_talend_is_primitive (operation->out) && operation->skips_nulls
      && !mr_talend_mentions ("count distinct", operation->function))
    mr_talend_set (node, "default", mr_talend_blank_cell (operation->out), NULL);
  return result;
}

static gboolean
suits_types (const Operation *operation)
{
  const MrTalendColumn *in = operation->in, *out = operation->out;

  if (mr_talend_mentions ("sum avg std_dev", operation->function))
    return mr_talend_is_number (in) && mr_talend_is_number (out);
  if (mr_talend_mentions ("count distinct", operation->function))
    return mr_talend_is_number (out);
  if (mr_talend_mentions ("min max", operation->function)
      && mr_talend_mentions ("List byte[] Boolean", in->type))
    return FALSE;
  return mr_talend_is (out, g_str_equal (operation->function, "list") ? "String" : in->type);
}

/* A value goes to a column of another type by way of its text. */
static const char *
through_text (const Aggregation *aggregation, const char *java, const MrTalendColumn *in,
              const MrTalendColumn *out)
{
  if (mr_talend_is (in, out->type))
    return java;
  if (mr_talend_mentions ("String Object", out->type))
    return spell (aggregation, "String.valueOf($)", java);
  if (mr_talend_is (out, "Date"))
    return mr_talend_conversion (aggregation->step, java, in, out, FALSE);
  return mr_talend_printf (aggregation->step, "ParserUtils.parseTo_%s(String.valueOf(%s))", out->type, java);
}

/* tAggregateSortedRow computes in types of its own, and converts last. */

static const char *
convert_result (const Aggregation *aggregation, const char *java, const char *type, const MrTalendColumn *out)
{
  MrTalendStep *step = aggregation->step;
  const MrTalendColumn result = { .type = type };

  if (mr_talend_is (out, type) || !mr_talend_is_number (&result) || !mr_talend_is_number (out))
    return through_text (aggregation, java, &result, out);
  if (mr_talend_is (out, "BigDecimal"))
    return spell (aggregation, "BigDecimal.valueOf($)", java);
  return mr_talend_printf (step, "(%s) (%s).%sValue()", mr_talend_type (step, out->type), java,
                           has_fraction (&result) ? "double" : "long");
}

static const char *
add_sorted_total (Aggregation *aggregation, const Operation *operation)
{
  const gboolean is_exact = mr_talend_is (operation->in, "BigDecimal");
  const char *type = is_exact ? "BigDecimal" : "Double";
  const MrTalendColumn *out = operation->out;
  MrNode *node;
  const char *sum =
      add_measure (aggregation, operation, "sum", type, addend (aggregation, operation, type, FALSE), &node);

  mr_talend_set (node, "default", "0.0", NULL);
  if (g_str_equal (operation->function, "sum"))
    return convert_result (aggregation, sum, type, out);

  const char *count = add_measure (aggregation, operation, "count", "Long", NULL, &node);
  if (!is_exact && !mr_talend_is (out, "BigDecimal"))
    return convert_result (
        aggregation,
        mr_talend_printf (aggregation->step, "Double.valueOf(%s / Math.max(%s, 1L))", sum, count), type, out);

  const char *mean = mr_talend_printf (
      aggregation->step,
      "(%s == 0 ? new BigDecimal(\"0.0\") : %s.divide(BigDecimal.valueOf(%s), %d, BigDecimal.ROUND_HALF_UP))",
      count, is_exact ? sum : spell (aggregation, "BigDecimal.valueOf($)", sum), count,
      out->precision > 0 ? out->precision : 10);
  return convert_result (aggregation, mean, "BigDecimal", out);
}

static const char *
add_sorted (Aggregation *aggregation, const Operation *given)
{
  MrTalendColumn result = *given->out;
  Operation operation = *given;
  const gboolean is_list = g_str_equal (given->function, "list");

  if (mr_talend_mentions ("sum avg", given->function))
    return add_sorted_total (aggregation, given);
  result.type = is_list                                                  ? "String"
                : mr_talend_mentions ("count distinct", given->function) ? "Long"
                                                                         : given->in->type;
  operation.out = &result;
  return convert_result (aggregation, (is_list ? add_list : add_plain) (aggregation, &operation), result.type,
                         given->out);
}

/* Gives the value of the output's column, or NULL if it stays unset. */
static const char *
add_operation (Aggregation *aggregation, MrTalendTable table, guint row, const MrTalendColumn *out)
{
  MrTalendStep *step = aggregation->step;
  const char *name = mr_talend_cell (table, row, "INPUT_COLUMN"),
             *function = mr_talend_cell (table, row, "FUNCTION");
  const MrTalendColumn *in = mr_talend_needed_column (step, aggregation->input->schema, name);

  if (!in)
    return NULL;

  const Operation operation = { function, in, out,
                                mr_talend_printf (step, "%s.%s", aggregation->input->name, name),
                                g_str_equal (mr_talend_cell (table, row, "IGNORE_NULL"), "true")
                                    && !mr_talend_is_primitive (in) };
  if (!mr_talend_mentions ("count distinct min max first last sum avg std_dev list", function)) {
    mr_talend_problem (step, "the function %s is not supported", function);
    return NULL;
  }
  if (aggregation->is_sorted && !g_str_equal (function, "std_dev"))
    return add_sorted (aggregation, &operation);
  if (!suits_types (&operation)) {
    mr_talend_note (step, "%s cannot make %s of %s, so as in Talend the column %s stays unset", function,
                    out->type, in->type, out->name);
    return NULL;
  }
  return (g_str_equal (function, "sum")       ? add_sum
          : g_str_equal (function, "avg")     ? add_average
          : g_str_equal (function, "std_dev") ? add_deviation
          : g_str_equal (function, "list")    ? add_list
                                              : add_plain) (aggregation, &operation);
}

/* The first row of a table for a column of the output, or -1. */
static int
row_for (MrTalendTable table, const MrTalendColumn *out)
{
  guint row = mr_talend_find_row (table, "OUTPUT_COLUMN", out->name);

  return row < table.count ? (int) row : -1;
}

static const char *
key_value (const Aggregation *aggregation, const char *name, const MrTalendColumn *out)
{
  const MrTalendColumn *in = mr_talend_column (&aggregation->given, name);
  const char *java = spell (aggregation, "group.$", name);

  return in ? through_text (aggregation, java, in, out) : java;
}

static void
add_keys (Aggregation *aggregation, MrTalendTable keys)
{
  MrTalendStep *step = aggregation->step;
  const char *by = NULL, *cast = NULL;

  for (guint row = 0; row < keys.count; row++) {
    const MrTalendColumn *in = mr_talend_needed_column (step, aggregation->input->schema,
                                                        mr_talend_cell (keys, row, "INPUT_COLUMN"));

    if (!in || mr_talend_column (&aggregation->given, in->name))
      continue;
    mr_talend_extend (step, &aggregation->given, in, NULL, NULL);
    mr_talend_append (step, &by, ", ",
                      mr_talend_is (in, "BigDecimal") ? spell (aggregation, "$ same-scale", in->name)
                                                      : in->name);
    if (mr_talend_is_primitive (in) && (is_real (in) || mr_talend_is (in, "Long")))
      mr_talend_append (step, &cast, ", ", in->name);
  }
  if (aggregation->is_sorted && by) {
    mr_talend_set (step->node, "by", mr_talend_join (step, by, ", ", MR_TALEND_RUN), NULL);
    mr_talend_extend (step, &aggregation->given, &row_count, MR_TALEND_RUN, NULL);
    return;
  }
  mr_talend_set (step->node, "by", by, NULL);
  mr_talend_set (step->node, by ? "order" : "if-empty", by ? "hash-map" : "nothing", NULL);
  mr_talend_set (step->node, "hash-as-int", cast, NULL);
}

static const char *
number_groups (MrTalendStep *step, const MrTalendLink *input, MrTalendTable keys)
{
  MrTalendSchema columns = { 0 };

  for (guint row = 0; row < keys.count; row++) {
    const MrTalendColumn *in = mr_talend_column (input->schema, mr_talend_cell (keys, row, "INPUT_COLUMN"));

    if (in && !mr_talend_column (&columns, in->name))
      mr_talend_extend (step, &columns, in, NULL, NULL);
  }
  return columns.count ? mr_talend_number_runs (step, input->from, &columns) : input->from;
}

/* tAggregateSortedRow needs ROW_COUNT only to know the last row, and loses the last group if it is wrong. */
static void
aggregate (MrTalendStep *step)
{
  const gboolean is_sorted = g_str_equal (step->kind, "tAggregateSortedRow");
  Aggregation aggregation = { .step = step,
                              .is_sorted = is_sorted,
                              .is_financial =
                                  !is_sorted && mr_talend_flag (step, "USE_FINANCIAL_PRECISION", TRUE),
                              .input = mr_talend_needed_input (step) };
  const MrTalendSchema *schema = mr_talend_schema (step);
  MrTalendTable keys = mr_talend_table (step, "GROUPBYS"), operations = mr_talend_table (step, "OPERATIONS");
  const char **values = mr_arena_array0 (step->import->arena, const char *, schema->count);

  if (!aggregation.input)
    return;

  const char *from = is_sorted ? number_groups (step, aggregation.input, keys) : NULL;
  mr_talend_count (step, mr_talend_add (step, "aggregate"), "NB_LINE", "out");
  mr_talend_set (step->node, "from", from, NULL);
  add_keys (&aggregation, keys);
  for (guint i = 0; i < schema->count; i++) {
    const MrTalendColumn *out = &schema->columns[i];
    const int key = row_for (keys, out), operation = row_for (operations, out);

    if (key >= 0)
      values[i] = key_value (&aggregation, mr_talend_cell (keys, (guint) key, "INPUT_COLUMN"), out);
    else if (operation >= 0)
      values[i] = add_operation (&aggregation, operations, (guint) operation, out);
  }
  /* With nothing to compute, there is still one row. */
  if (aggregation.given.count == 0)
    add_plain (&aggregation, &(Operation){ "count", &row_count, &row_count, .java = NULL });
  mr_talend_route (step, "FLOW",
                   mr_talend_reshape (step, "columns", step->id, (MrTalendRow){ "group", &aggregation.given },
                                      schema, values));
}

const MrTalendTranslator mr_talend_aggregates[] = {
  { "tAggregateSortedRow", aggregate, .becomes = "aggregate map",
    .limits = "the function list (object); keys of type Object" },
  { "tAggregateRow", aggregate, .becomes = "aggregate map",
    .limits = "the function list (object); keys of type Object", .ignores = "CHECK_TYPE_OVERFLOW" },
  { .kind = NULL },
};
