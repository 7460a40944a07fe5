#include "engine/expr/check/checker.h"

#include "engine/data/error.h"
#include "engine/expr/eval/eval.h"
#include "engine/expr/eval/interpret.h"

/* A longer string is not worth its memory as a constant. */
enum { LONGEST_FOLDED = 4096 };

MrTree *
mr_check_tree (MrChecker *c, MrTreeKind kind, MrJavaType type, const MrSyntax *syntax)
{
  MrTree *tree = mr_arena_array (c->expr->arena, MrTree, 1);

  *tree =
      (MrTree){ .kind = kind, .type = type, .holder = mr_kind_holder (type.kind), .source = syntax->span };
  return tree;
}

void
mr_check_add (MrChecker *c, MrTree *tree, MrTree *part)
{
  mr_arena_append (c->expr->arena, tree->parts, tree->n_parts, part);
  if (tree->kind == MR_TREE_CALL)
    tree->shortcut = mr_shortcut_for (tree);
}

static void
make_constant (MrChecker *c, MrTree *tree, const MrValue *value)
{
  MrValue kept = mr_value_copy (value, c->expr->arena);

  *tree = (MrTree){ .kind = MR_TREE_CONSTANT,
                    .type = tree->type,
                    .holder = tree->holder,
                    .source = tree->source,
                    .value = kept,
                    .constant = mr_vector_scalar (mr_kind_holder (tree->type.kind), &kept, c->expr->arena) };
}

MrTree *
mr_check_constant (MrChecker *c, MrKind kind, MrValue value, const MrSyntax *syntax)
{
  MrTree *tree = mr_check_tree (c, MR_TREE_CONSTANT, mr_java_type (kind, !value.null), syntax);

  value.type = mr_kind_holder (kind);
  make_constant (c, tree, &value);
  return tree;
}

MrTree *
mr_check_fail (MrChecker *c, const MrSyntax *syntax, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  mr_source_fail (c->source, syntax->at, "%s", mr_arena_vprintf (c->scratch, format, args));
  va_end (args);
  return mr_check_constant (c, MR_KIND_NULL, (MrValue){ .null = TRUE }, syntax);
}

const char *
mr_check_suggest (MrChecker *c, const char *word, GPtrArray *names)
{
  g_ptr_array_add (names, NULL);

  g_autofree char **known = (char **) g_ptr_array_free (names, FALSE);
  g_autofree char *suggestion = mr_suggest (word, (const char *const *) known);
  return mr_arena_printf (c->scratch, "%s", suggestion);
}

static gboolean
is_foldable (const MrTree *tree)
{
  /* A String[] points at more than a value can keep. */
  if (tree->type.kind == MR_KIND_STRINGS || tree->type.kind == MR_KIND_VOID
      || (tree->kind != MR_TREE_CALL && tree->kind != MR_TREE_AND && tree->kind != MR_TREE_OR
          && tree->kind != MR_TREE_CHOICE))
    return FALSE;
  if (tree->function
      && (tree->function->effects || tree->function->flags & (MR_FUNCTION_UNFOLDED | MR_FUNCTION_MUTATES)))
    return FALSE;
  for (guint i = 0; i < tree->n_parts; i++)
    if (tree->parts[i]->kind != MR_TREE_CONSTANT)
      return FALSE;
  return TRUE;
}

static gboolean
is_mutable (MrKind kind)
{
  return mr_kind_is_counted (kind) && !mr_kind_description (kind)->immutable;
}

MrTree *
mr_check_fold (MrChecker *c, MrTree *tree)
{
  c->unfolded = NULL;
  return is_mutable (tree->type.kind) ? tree : mr_check_fold_object (c, tree);
}

MrTree *
mr_check_fold_object (MrChecker *c, MrTree *tree)
{
  c->unfolded = NULL;
  if (c->source->error || !is_foldable (tree))
    return tree;

  MrArenaMark mark = mr_arena_mark (c->scratch);
  MrValue value;
  /* What fails is left as it is: it may be in a branch that no row takes. */
  c->unfolded = mr_eval_constant (tree, c->scope->env, c->scratch, &value);
  if (c->unfolded)
    return tree;
  if (value.null || mr_type_storage (value.type) != MR_STORAGE_TEXT || value.text.size <= LONGEST_FOLDED)
    make_constant (c, tree, &value);
  mr_arena_rewind (c->scratch, mark);
  return tree;
}

static void
admit_change (MrChecker *c, const MrSyntax *syntax)
{
  const MrEnvSettings *settings = mr_env_settings (c->scope->env);
  g_autoptr (GError) error = NULL;

  if (settings->admits && !settings->admits (NULL, settings->path_data, &error))
    mr_check_fail (c, syntax, "%s", error->message);
}

MrTree *
mr_check_call (MrChecker *c, const MrFunction *function, MrJavaType type, guint32 takes_null,
               const MrSyntax *syntax)
{
  MrTree *call = mr_check_tree (c, MR_TREE_CALL, type, syntax);

  call->function = function;
  call->takes_null = takes_null;
  call->each_row = function->flags & (MR_FUNCTION_EACH_ROW | MR_FUNCTION_MUTATES)
                   || function->effects & (MR_EXPR_WRITES_STATE | MR_EXPR_PRINTS)
                   || (is_mutable (type.kind) && function->run != mr_give_argument);
  c->expr->effects |= function->effects;
  if (function->flags & MR_FUNCTION_CHANGES_FILES)
    admit_change (c, syntax);
  return call;
}

MrTree *
mr_check_apply (MrChecker *c, const MrFunction *function, MrJavaType type, guint32 takes_null,
                const MrSyntax *syntax, MrTree *a, MrTree *b)
{
  MrTree *call = mr_check_call (c, function, type, takes_null, syntax);

  mr_check_add (c, call, a);
  if (b)
    mr_check_add (c, call, b);
  return mr_check_fold (c, call);
}

MrTree *
mr_check_by_row (MrChecker *c, MrTreeKind kind, const MrSyntax *syntax)
{
  c->expr->by_row = TRUE;
  return mr_check_tree (c, kind, MR_VOID, syntax);
}

MrTree *
mr_check_default (MrChecker *c, MrJavaType type, const MrSyntax *syntax)
{
  return mr_check_constant (c, type.kind, mr_java_default (type), syntax);
}

MrTree *
mr_check_retyped (MrChecker *c, const MrTree *tree, MrJavaType type, const MrSyntax *syntax)
{
  MrTree *copy = mr_arena_array (c->expr->arena, MrTree, 1);

  *copy = *tree;
  copy->type = type;
  copy->source = syntax->span;
  return copy;
}

static MrTree *
check_literal (MrChecker *c, const MrSyntax *syntax)
{
  MrTree *tree = mr_check_constant (c, syntax->literal->value.type, syntax->literal->value, syntax);

  tree->written = syntax->literal->written;
  return tree;
}

static MrTree *
check_operation (MrChecker *c, const MrSyntax *syntax)
{
  MrTree *left = mr_check (c, syntax->parts[0]);
  gboolean joins = left->type.kind == MR_TYPE_STRING && *syntax->name == '+';

  return mr_check_binary (c, syntax, left, (joins ? mr_check_printable : mr_check) (c, syntax->parts[1]));
}

MrTree *
mr_check (MrChecker *c, const MrSyntax *syntax)
{
  switch (c->source->error ? MR_SYNTAX_NULL : syntax->kind) {
  case MR_SYNTAX_LITERAL:
    return check_literal (c, syntax);
  case MR_SYNTAX_NAME:
    return mr_check_name (c, syntax);
  case MR_SYNTAX_MEMBER:
    return mr_check_member (c, syntax);
  case MR_SYNTAX_METHOD:
    return mr_check_method (c, syntax);
  case MR_SYNTAX_FUNCTION:
    return mr_check_function (c, syntax);
  case MR_SYNTAX_NEW:
    return mr_check_new (c, syntax);
  case MR_SYNTAX_NEW_ARRAY:
    return mr_check_new_array (c, syntax);
  case MR_SYNTAX_ELEMENTS:
    return mr_check_elements (c, syntax,
                              syntax->type ? mr_check_type (c, syntax->type) : MR_REFERENCE (MR_TYPE_OBJECT));
  case MR_SYNTAX_INDEX:
    return mr_check_index (c, syntax);
  case MR_SYNTAX_CAST: {
    MrJavaType type = mr_check_type (c, syntax->type);
    return mr_check_cast (c, mr_check (c, syntax->parts[0]), type, syntax);
  }
  case MR_SYNTAX_INSTANCEOF:
    return mr_check_instanceof (c, syntax);
  case MR_SYNTAX_UNARY:
    return mr_check_unary (c, syntax);
  case MR_SYNTAX_BINARY:
    return check_operation (c, syntax);
  case MR_SYNTAX_LOGICAL:
    return mr_check_logical (c, syntax);
  case MR_SYNTAX_CONDITIONAL:
    return mr_check_conditional (c, syntax);
  case MR_SYNTAX_ASSIGN:
  case MR_SYNTAX_POSTFIX:
    return mr_check_assignment (c, syntax, FALSE);
  case MR_SYNTAX_TEMPLATE:
    return mr_check_template (c, syntax);
  case MR_SYNTAX_LAMBDA:
  case MR_SYNTAX_REFERENCE:
    return mr_check_fail (
        c, syntax, "a lambda is not supported here, but only as an argument of a collection or a stream");
  case MR_SYNTAX_VALUE_BLOCK:
    return mr_check_inline (c, syntax->parts[0]);
  case MR_SYNTAX_APPLY:
    return mr_check_applied (c, syntax);
  case MR_SYNTAX_CHECKED:
    return *syntax->tree;
  case MR_SYNTAX_NOTED:
    return *syntax->tree = mr_check (c, syntax->parts[0]);
  default:
    return mr_check_constant (c, MR_KIND_NULL, (MrValue){ .null = TRUE }, syntax);
  }
}
