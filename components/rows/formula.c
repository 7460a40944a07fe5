#include "components/rows/formula.h"

const MrExpr *
mr_formula_new (MrStep *step, const MrField *field, const char *source, MrType type, GError **error)
{
  g_autoptr (MrScope) scope = mr_scope_new (mr_step_env (step));
  g_autoptr (MrSchema) schema = mr_schema_new ();

  mr_schema_add (schema, mr_field_new ("value", field->type));
  mr_scope_add_row (scope, "row", schema);

  MrExpr *formula = mr_expr_compile_as (scope, source, type, error);
  if (!formula)
    return NULL;
  mr_expr_set_label (formula, field->name);
  return mr_step_own (step, formula, (GDestroyNotify) mr_expr_free);
}

/* Either may be NULL. */
static guint8 *
either_null (guint8 *a, guint8 *b, guint32 length, MrArena *arena)
{
  if (!a || !b)
    return a ? a : b;

  guint8 *nulls = mr_arena_alloc (arena, length);
  for (guint32 row = 0; row < length; row++)
    nulls[row] = a[row] || b[row];
  return nulls;
}

MrColumn
mr_formula_apply (const MrExpr *formula, const MrColumn *column, const char *name, const MrFrame *frame,
                  MrRows *rows)
{
  MrFrame own = { .env = frame->env,
                  .arena = frame->arena,
                  .length = column->length,
                  .slots = &column,
                  .faults = frame->faults };
  guint32 known = own.faults->count;
  MrRows present = mr_column_present (column, *rows, own.arena);
  MrColumn result = mr_expr_eval (formula, &own, &present);

  result.nulls = either_null (column->nulls, result.nulls, column->length, own.arena);
  *rows = mr_faults_spare (own.faults, known, *rows, own.arena);
  for (; known < own.faults->count; known++)
    own.faults->items[known].column = name;
  return result;
}

char *
mr_formula_quote (const char *text)
{
  GString *literal = g_string_new ("\"");

  for (; *text; text++)
    if (g_ascii_iscntrl (*text) || *text == '"' || *text == '\\')
      g_string_append_printf (literal, "\\%03o", *text);
    else
      g_string_append_c (literal, *text);
  return g_string_free (g_string_append_c (literal, '"'), FALSE);
}
