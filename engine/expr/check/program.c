/* A whole program: an expression, or statements with the rows that they fill. */
#include "engine/expr/check/checker.h"
#include "engine/expr/check/mentions.h"

#include "engine/expr/eval/interpret.h"

MrChecker
mr_checker_start (MrExpr *expr, const MrScope *scope, MrSource *source, const MrCodeOptions *code,
                  MrArena *scratch)
{
  static const MrCodeOptions plain = { 0 };

  return (MrChecker){ .source = source,
                      .scope = scope,
                      .code = code ? code : &plain,
                      .expr = expr,
                      .scratch = scratch,
                      .imports = g_ptr_array_new (),
                      .locals = g_hash_table_new (g_str_hash, g_str_equal),
                      .declared = g_ptr_array_new (),
                      .assigned = g_ptr_array_new () };
}

void
mr_checker_end (MrChecker *c)
{
  g_ptr_array_unref (c->imports);
  g_hash_table_unref (c->locals);
  g_ptr_array_unref (c->declared);
  g_ptr_array_unref (c->assigned);
}

void
mr_check_add_imports (MrChecker *c, const MrSyntax *block)
{
  for (guint i = 0; i < block->n_parts && block->parts[i]->kind == MR_SYNTAX_IMPORT; i++)
    g_ptr_array_add (c->imports, block->parts[i]);
}

/* The value of a whole expression, as something that a column can hold. */
static MrTree *
check_result (MrChecker *c, const MrSyntax *syntax, const MrType *type)
{
  MrTree *tree = mr_check (c, syntax);
  MrSyntax whole = { .span = syntax->span, .at = syntax->span.data };

  if (type)
    return mr_check_assignable (c, tree, MR_REFERENCE (*type), MR_CAST_EXACT, &whole);
  if (tree->type.kind == MR_KIND_VOID)
    return mr_check_fail (c, &whole, "%s has no value", mr_check_excerpt (c, tree));
  if (tree->type.kind > MR_KIND_VOID && !mr_kind_is_counted (tree->type.kind))
    return mr_check_fail (c, &whole, "a column cannot hold a %s", mr_java_type_name (tree->type));
  return tree;
}

/* For `row.column` or `row["column"]`, the names of both. */
static gboolean
split_column (MrChecker *c, const MrSyntax *syntax, const char **row, const char **column)
{
  if ((syntax->kind != MR_SYNTAX_MEMBER && !mr_check_names_member (syntax))
      || syntax->parts[0]->kind != MR_SYNTAX_NAME)
    return FALSE;
  *row = syntax->parts[0]->name;
  *column = syntax->kind == MR_SYNTAX_MEMBER
                ? syntax->name
                : mr_text_to_string (syntax->parts[1]->literal->value.text, c->scratch);
  return !g_hash_table_contains (c->locals, *row);
}

static MrLocal *
column_local (MrChecker *c, MrLocal **locals, const MrSchema *schema, guint column)
{
  const MrField *field = schema->fields[column];

  if (!locals[column]) {
    locals[column] =
        mr_check_unnamed_local (c, mr_java_type (field->type, field->required && c->code->has_primitives));
    locals[column]->branches = 0;
    locals[column]->aliased = TRUE;
  }
  return locals[column];
}

static MrLocal *
output_local (MrChecker *c, const char *row, const char *name, const MrSyntax *syntax)
{
  const MrSchema *schema = c->code->output;
  int column = mr_schema_find (schema, name);

  if (column >= 0 && schema->fields[column]->type < MR_TYPE_STRUCT) {
    mr_mention_column (c, syntax, row, schema->fields[column]);
    return column_local (c, c->outputs, schema, column);
  }

  GPtrArray *names = g_ptr_array_new ();
  mr_scope_list_names (c->scope, schema, names);

  const char *suggestion = mr_check_suggest (c, name, names);
  if (column >= 0)
    mr_check_fail (c, syntax, "%s.%s is a group or a list, which code cannot change", row, name);
  else
    mr_check_fail (c, syntax, "%s has no column \"%s\".%s", row, name, suggestion);
  return mr_check_unnamed_local (c, MR_REFERENCE (MR_TYPE_OBJECT));
}

/* The column of the input that code with an output row names, or -1. */
static int
input_column (MrChecker *c, const MrSyntax *syntax)
{
  const char *row, *name;

  if (!c->inputs || !split_column (c, syntax, &row, &name) || mr_scope_find_row (c->scope, row) != 0)
    return -1;

  const MrSchema *schema = mr_scope_row (c->scope, 0)->schema;
  int column = mr_schema_find (schema, name);
  return column >= 0 && schema->fields[column]->type < MR_TYPE_STRUCT ? column : -1;
}

/* `name[a=1,b=2]`, from syntax that the code might have had. */
static MrTree *
row_as_text (MrChecker *c, const MrSyntax *row, const MrSchema *schema)
{
  const MrSyntax plus = { MR_SYNTAX_BINARY, row->span, row->at, .name = "+" };
  MrTree *text = mr_check_constant (
      c, MR_TYPE_STRING, (MrValue){ .text = mr_text_of (mr_arena_printf (c->scratch, "%s[", row->name)) },
      row);

  for (guint i = 0; i <= schema->count; i++) {
    const char *name = i < schema->count ? schema->fields[i]->name : NULL;
    const char *label = name ? mr_arena_printf (c->scratch, "%s%s=", i ? "," : "", name) : "]";
    const MrSyntax column = { MR_SYNTAX_MEMBER, row->span, row->at, name, .parts = (MrSyntax **) &row,
                              .n_parts = 1 };

    text = mr_check_binary (
        c, &plus, text, mr_check_constant (c, MR_TYPE_STRING, (MrValue){ .text = mr_text_of (label) }, row));
    if (name)
      text = mr_check_binary (c, &plus, text, mr_check (c, &column));
  }
  return text;
}

static gboolean
names_output (const MrChecker *c, const char *name)
{
  return c->outputs
         && (g_str_equal (name, c->code->output_names[0]) || g_strcmp0 (name, c->code->output_names[1]) == 0);
}

MrTree *
mr_check_printable (MrChecker *c, const MrSyntax *syntax)
{
  if (syntax->kind != MR_SYNTAX_NAME || mr_check_names_value (c, syntax->name))
    return mr_check (c, syntax);
  if (names_output (c, syntax->name))
    return row_as_text (c, syntax, c->code->output);

  int slot = mr_scope_find_row (c->scope, syntax->name);
  return slot >= 0 ? row_as_text (c, syntax, mr_scope_row (c->scope, slot)->schema) : mr_check (c, syntax);
}

MrLocal *
mr_check_row_local (MrChecker *c, const MrSyntax *syntax)
{
  const char *row, *name;

  if (!c->outputs || !split_column (c, syntax, &row, &name))
    return NULL;
  if (names_output (c, row))
    return output_local (c, row, name, syntax);

  int column = input_column (c, syntax);
  if (column < 0)
    return NULL;
  mr_mention_column (c, syntax, row, mr_scope_row (c->scope, 0)->schema->fields[column]);
  return c->inputs[column];
}

/* A column of the input that the code assigns to is a variable throughout. So is the place of emit() needed
 * before the declarations that come before it. */
static void
survey (MrChecker *c, const MrSyntax *syntax)
{
  int column = syntax->kind == MR_SYNTAX_ASSIGN || syntax->kind == MR_SYNTAX_POSTFIX
                   ? input_column (c, syntax->parts[0])
                   : -1;

  if (column >= 0)
    column_local (c, c->inputs, mr_scope_row (c->scope, 0)->schema, column);
  if (c->code->emits && c->code->declares && mr_syntax_is_emit (syntax))
    c->shares_until = syntax->at;
  for (guint i = 0; i < syntax->n_parts; i++)
    survey (c, syntax->parts[i]);
}

MrTree *
mr_check_emit (MrChecker *c, const MrSyntax *syntax)
{
  MrTree *tree = mr_check_by_row (c, MR_TREE_EMIT, syntax);

  if (c->catches)
    return mr_check_fail (c, syntax, "a catch around the steps that follow is not supported");
  tree->index = c->code->output->count;
  return tree;
}

static MrTree *
input_value (MrChecker *c, guint column, const MrLocal *local)
{
  const char *name = mr_scope_row (c->scope, 0)->schema->fields[column]->name;
  const MrSyntax place = { .span = mr_text_copy (mr_text_of (name), c->expr->arena), .at = c->source->text };

  return mr_check_assignable (c, mr_check_column (c, 0, column, &place), local->type, MR_CAST_EXACT, &place);
}

/* For a column that the code never reads before it has assigned it: each assignment notes that it has been
 * made, and afterwards the gaps are filled. So the code can still run by column. */
static void
fill_down (MrChecker *c, MrLocal *local, MrTree *before, MrTree *after, const MrSyntax *syntax)
{
  static const MrFunction keep_last = { .run = mr_keep_last,
                                        .flags = MR_FUNCTION_EACH_ROW | MR_FUNCTION_UNFOLDED };
  MrTree *assigned =
      mr_check_keep (c, before, mr_check_default (c, MR_PRIMITIVE (MR_TYPE_BOOLEAN), syntax), syntax);
  MrTree *yes = mr_check_constant (c, MR_TYPE_BOOLEAN, (MrValue){ .integer = TRUE }, syntax);

  for (guint i = 0; i < local->n_assignments; i++) {
    MrTree *both = local->assignments[i], *note = mr_check_set_local (c, assigned->local, yes, syntax);
    MrTree *assignment = mr_check_retyped (c, both, both->type, &(MrSyntax){ .span = both->source });

    note->kind = assignment->kind;
    *both = *mr_check_tree (c, MR_TREE_BLOCK, both->type, &(MrSyntax){ .span = both->source });
    mr_check_add (c, both, note);
    mr_check_add (c, both, assignment);
  }

  MrTree *filled = mr_check_apply (c, &keep_last, local->type, 1, syntax,
                                   mr_check_read_local (c, local, syntax), assigned);
  filled->target = mr_variables_add (c->code->variables, "", local->type);
  c->expr->changed = c->code->variables;
  mr_check_add (c, after, mr_check_set_local (c, local, filled, syntax));
}

/* Adds what an output column starts as to `before`, and to `after` what keeps it for the next row. */
static void
start_output (MrChecker *c, guint column, MrTree *before, MrTree *after, const MrSyntax *syntax)
{
  const MrField *field = c->code->output->fields[column];
  const MrSchema *input = c->code->passes_on ? mr_scope_row (c->scope, 0)->schema : NULL;
  int same = input ? mr_schema_find (input, field->name) : -1;

  if (!c->outputs[column]
      && (same >= 0 ? input->fields[same]->type == field->type
                    : !mr_java_type (field->type, field->required && c->code->has_primitives).primitive))
    return;

  MrLocal *local = column_local (c, c->outputs, c->code->output, column);
  gboolean is_seen = local->read_early || !local->assigned || c->code->emits;
  MrTree *value =
      is_seen && same >= 0 ? input_value (c, same, local) : mr_check_default (c, local->type, syntax);
  gboolean is_kept = is_seen && same < 0 && local->n_assignments && c->code->keeps_values;
  if (is_kept && !local->read_early && !c->expr->by_row) {
    fill_down (c, local, before, after, syntax);
  } else if (is_kept) {
    MrVariable *kept = mr_variables_add (c->code->variables, "", local->type);

    value = mr_check_read_variable (c, kept, syntax);
    mr_check_add (c, after,
                  mr_check_write_variable (c, kept, mr_check_read_local (c, local, syntax), syntax));
  }
  mr_check_add (c, before, mr_check_set_local (c, local, value, syntax));
  mr_arena_append (c->expr->arena, c->expr->outputs, c->expr->n_outputs,
                   (MrOutputColumn){ column, local->index, field->type });
}

static MrTree *
with_rows (MrChecker *c, MrTree *body, const MrSyntax *syntax)
{
  MrTree *before = mr_check_tree (c, MR_TREE_BLOCK, MR_VOID, syntax),
         *after = mr_check_tree (c, MR_TREE_BLOCK, MR_VOID, syntax);

  for (guint i = 0; c->inputs && i < mr_scope_row (c->scope, 0)->schema->count; i++)
    if (c->inputs[i])
      mr_check_add (c, before,
                    mr_check_set_local (c, c->inputs[i], input_value (c, i, c->inputs[i]), syntax));
  for (guint i = 0; i < c->code->output->count; i++)
    start_output (c, i, before, after, syntax);
  /* A row that is left out has still left its values. */
  if (after->n_parts && c->expr->by_row) {
    MrTree *guarded = mr_check_by_row (c, MR_TREE_TRY, syntax);

    mr_check_add (c, guarded, body);
    mr_check_add (c, guarded, after);
    mr_check_add (c, before, guarded);
  } else {
    mr_check_add (c, before, body);
    mr_check_add (c, before, after);
  }
  return before;
}

static MrTree *
export_local (MrChecker *c, MrLocal *local, const MrSyntax *syntax)
{
  static const MrFunction show = { .run = mr_show_variable,
                                   .flags = MR_FUNCTION_EACH_ROW | MR_FUNCTION_UNFOLDED };
  MrVariable *variable = mr_variables_add (c->code->variables, local->name, local->type);

  mr_check_note_assigned (c, local);

  MrTree *value = mr_check_read_local (c, local, syntax);
  if (c->code->declares)
    return mr_check_write_variable (c, variable, value, syntax);

  MrTree *call = mr_check_apply (c, &show, MR_VOID, 1, syntax, value, NULL);
  call->target = variable;
  variable->is_per_row = TRUE;
  c->expr->shown = variable->owner;
  return call;
}

static MrTree *
check_statements (MrChecker *c, const MrSyntax *syntax)
{
  const MrCodeOptions *code = c->code;

  mr_check_add_imports (c, syntax);
  if (code->imports && g_utf8_validate (code->imports, -1, NULL))
    mr_check_add_imports (c, mr_parse_imports (code->imports, c->scratch));
  if (code->output)
    c->outputs = mr_arena_array0 (c->scratch, MrLocal *, code->output->count);
  if (code->output && c->scope->rows->len)
    c->inputs = mr_arena_array0 (c->scratch, MrLocal *, mr_scope_row (c->scope, 0)->schema->count);

  /* It alone reaches past the last statement, which may be a block too. */
  MrSyntax whole = *syntax;
  whole.span.size++;
  if (code->declares || code->shows)
    c->shares_until = whole.span.data + whole.span.size;
  survey (c, syntax);

  MrTree *body = mr_check_block (c, &whole);
  for (guint i = 0; i < c->n_exports; i++)
    mr_check_add (c, body, export_local (c, c->exports[i], syntax));
  mr_join_arrive (c, &c->end);
  mr_join_finish (c, &c->end);
  return code->output && !c->source->error ? with_rows (c, body, syntax) : body;
}

void
mr_check_settle_counting (MrExpr *expr, gboolean is_interpreted)
{
  if (expr->effects & MR_EXPR_COUNTS && is_interpreted)
    expr->effects |= MR_EXPR_WRITES_STATE;
}

void
mr_check_program (MrExpr *expr, const MrScope *scope, MrSource *source, const MrSyntax *syntax,
                  const MrType *type, const MrCodeOptions *code, MrArena *scratch)
{
  g_auto (MrChecker) c = mr_checker_start (expr, scope, source, code, scratch);

  c.in_template = source->is_hole;
  expr->root =
      syntax->kind == MR_SYNTAX_BLOCK ? check_statements (&c, syntax) : check_result (&c, syntax, type);
  if (expr->root->field)
    expr->field = mr_field_ref (expr->root->field);

  /* From here on it is known what writes state other than by a call of its own. */
  const MrExprEffects of_calls = expr->effects;
  expr->effects &= ~MR_EXPR_WRITES_STATE;
  mr_check_settle_mutations (&c);
  mr_check_settle_counting (expr, expr->by_row);
  mr_check_callees (&c);
  for (guint i = 0; i < expr->mutated.count; i++)
    if (mr_kinds_have (&expr->shared, expr->mutated.items[i]))
      expr->effects |= MR_EXPR_READS_STATE | MR_EXPR_WRITES_STATE;
  expr->only_puts = of_calls & MR_EXPR_WRITES_STATE
                    && !(expr->effects & (MR_EXPR_WRITES_STATE | MR_EXPR_COUNTS)) && code && !code->emits
                    && !source->error && mr_check_only_puts (expr, scratch);
  expr->effects |= of_calls;
}
