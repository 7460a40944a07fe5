/* Replaces text in columns. Each rule becomes a call of one of String's methods. */
#include "components/rows/formula.h"
#include "engine/expr/library/regex.h"

typedef enum { MATCH_TEXT, MATCH_WHOLE, MATCH_REGEX } Match;

typedef struct {
  const MrNode *node;
  int column, match;
  char *search, *with;
  gboolean ignore_case, with_null;

  const MrExpr *formula;
} Rule;

typedef struct {
  GPtrArray *rules;
} ReplaceParams;

/* The text, such that a regular expression or its replacement takes it as it is. */
static char *
escape (const char *text)
{
  GString *escaped = g_string_new (NULL);

  for (; *text; text++)
    g_string_append_printf (escaped, g_ascii_ispunct (*text) ? "\\%c" : "%c", *text);
  return g_string_free (escaped, FALSE);
}

static char *
write_regex_call (const char *pattern, gboolean ignore_case, const char *replacement)
{
  g_autofree char *flagged = g_strconcat (ignore_case ? "(?i)" : "", pattern, NULL);
  g_autofree char *search = mr_formula_quote (flagged), *with = mr_formula_quote (replacement);

  return g_strdup_printf ("value.replaceAll(%s, %s)", search, with);
}

static char *
write_formula (const Rule *rule)
{
  if (rule->match == MATCH_REGEX)
    return write_regex_call (rule->search, rule->ignore_case, rule->with);
  if (rule->match == MATCH_TEXT && rule->ignore_case) {
    g_autofree char *pattern = escape (rule->search), *replacement = escape (rule->with);
    return write_regex_call (pattern, TRUE, replacement);
  }

  g_autofree char *search = mr_formula_quote (rule->search), *with = mr_formula_quote (rule->with);
  if (rule->match == MATCH_TEXT)
    return g_strdup_printf ("value.replace(%s, %s)", search, with);
  return g_strdup_printf ("value.%s(%s) ? %s : value", rule->ignore_case ? "equalsIgnoreCase" : "equals",
                          search, rule->with_null ? "null" : with);
}

/* A wrong replacement would show only at the first match, so it is tried with a pattern that always matches.
 */
static gboolean
try_regex (MrStep *step, const Rule *rule, GError **error)
{
  g_auto (GStrv) groups = mr_regex_groups (rule->search, error);

  if (!groups) {
    g_prefix_error (error, "search: ");
    return FALSE;
  }

  g_autofree char *pattern = g_strconcat ("|", rule->search, NULL),
                  *source = write_regex_call (pattern, FALSE, rule->with);
  g_autoptr (MrField) field = mr_field_new ("with", MR_TYPE_STRING);
  const MrExpr *trial = mr_formula_new (step, field, source, MR_TYPE_STRING, error);
  if (!trial)
    return FALSE;

  g_autoptr (MrArena) arena = mr_arena_new ();
  MrColumn empty = mr_column_new (MR_TYPE_STRING, 1, arena);
  MrFaults faults = { 0 };
  empty.texts[0] = mr_text_empty;
  mr_formula_apply (trial, &empty, field->name,
                    &(MrFrame){ .env = mr_step_env (step), .arena = arena, .faults = &faults },
                    &(MrRows){ .count = 1 });
  return !faults.count || mr_fail (error, MR_ERROR_INVALID, "%s", faults.items[0].reason);
}

static gboolean
bind_rule (MrStep *step, Rule *rule, const MrField *field, GError **error)
{
  if (!mr_field_expect_text (field, "column", error))
    return FALSE;
  if (!*rule->search && rule->match != MATCH_WHOLE)
    return mr_fail (error, MR_ERROR_INVALID, "search is empty; to replace empty values, add match=\"whole\"");
  if (rule->with_null && (rule->match != MATCH_WHOLE || *rule->with))
    return mr_fail (error, MR_ERROR_INVALID,
                    "with-null takes the place of `with`, and needs match=\"whole\"");
  if (rule->match == MATCH_REGEX && !try_regex (step, rule, error))
    return FALSE;

  g_autofree char *source = write_formula (rule);
  rule->formula = mr_formula_new (step, field, source, MR_TYPE_STRING, error);
  return rule->formula != NULL;
}

static gboolean
replace_bind (MrStep *step, GError **error)
{
  const ReplaceParams *params = mr_step_params (step);
  const MrSchema *input = mr_step_input (step);
  g_autoptr (MrSchema) schema = mr_schema_new ();

  for (guint i = 0; i < input->count; i++)
    mr_schema_add (schema, mr_field_copy (input->fields[i], input->fields[i]->name));
  for (guint i = 0; i < params->rules->len; i++) {
    Rule *rule = params->rules->pdata[i];
    MrField *field = schema->fields[rule->column];

    if (!bind_rule (step, rule, field, error))
      return mr_step_blame (step, rule->node);
    field->length = MR_UNSET;
    field->required &= !rule->with_null;
  }
  mr_step_set_schema (step, 0, schema);
  return TRUE;
}

static void
replace_need (MrStep *step)
{
  mr_step_need_for (step, 0);
}

static void
replace_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const ReplaceParams *params = mr_step_params (step);
  const MrSchema *input = mr_step_input (step);
  MrBatch result = *batch;
  MrColumn *columns = mr_batch_own_columns (&result, input->count, mr_task_arena (task));

  for (guint i = 0; i < params->rules->len; i++) {
    const Rule *rule = params->rules->pdata[i];
    MrColumn *column = &columns[rule->column];

    if (mr_step_needed (step, 0)[rule->column])
      *column = mr_formula_apply (rule->formula, column, input->fields[rule->column]->name,
                                  mr_task_frame (task), &result.rows);
  }
  mr_task_emit (task, 0, result);
}

static const MrParam rule_params[] = {
  { .name = "column",
    MR_COLUMN (Rule, column),
    .required = TRUE,
    .doc = "The column of text. A null in it stays null." },
  { .name = "search", MR_TEXT (Rule, search), .required = TRUE, .doc = "What to look for." },
  { .name = "with",
    MR_TEXT (Rule, with),
    .fallback = "",
    .main = TRUE,
    .doc = "What takes its place. After a regular expression, $1 and $${name} stand for groups." },
  { .name = "with-null",
    MR_BOOLEAN (Rule, with_null),
    .fallback = "false",
    .doc = "Makes a whole value that matches null." },
  { .name = "match",
    MR_CHOICE (Rule, match, MR_CHOICES ("text", "whole", "regex")),
    .fallback = "text",
    .main = TRUE,
    .doc = "Whether `search` is plain text anywhere in the value, the whole value, or a regular expression. "
           "Every match is replaced." },
  { .name = "ignore-case",
    MR_BOOLEAN (Rule, ignore_case),
    .fallback = "false",
    .doc = "Whether upper and lower case match each other." },
  { .name = NULL },
};

const MrComponent mr_replace = {
  .name = "replace",
  .summary = "Replace text, whole values or matches of a regular expression.",
  .family = "rows",
  .inputs = MR_PORTS ({ .name = "from" }),
  .outputs = MR_PORTS ({ .name = "out", .doc = "The same columns, with the replacements made." }),
  .params_size = sizeof (ReplaceParams),
  .params = MR_PARAMS ({ .name = "rule",
                         MR_ELEMENTS (ReplaceParams, rules, Rule, rule_params),
                         .required = TRUE,
                         .early = TRUE,
                         .doc = "A replacement. Each works on what those before it left." }),
  .bind = replace_bind,
  .need = replace_need,
  .push = replace_push,
};
