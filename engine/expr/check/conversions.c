/* Which types convert to which, and the trees that do it. */
#include "engine/expr/check/checker.h"

enum { COST_OF_NARROWING = 20, COST_OF_NUMBER = 30, COST_OF_OBJECT = 40 };

/* Java's widening, continued from double to BigDecimal. */
static gboolean
widens (MrKind from, MrKind to)
{
  if (from == MR_TYPE_CHAR)
    return to >= MR_TYPE_INT && to <= MR_TYPE_DECIMAL;
  return mr_kind_is_numeric (from) && from < to && to <= MR_TYPE_DECIMAL;
}

guint
mr_conversion_cost (MrKind from, MrKind to)
{
  if (from == to)
    return 0;
  if (to == MR_TYPE_OBJECT)
    return mr_kind_is_value (from) ? COST_OF_OBJECT : MR_NO_CONVERSION;
  if (to == MR_KIND_NUMBER && mr_kind_is_numeric (from) && from != MR_TYPE_CHAR)
    return COST_OF_NUMBER;
  if (from == MR_KIND_NULL || (from == MR_TYPE_DATE && to == MR_TYPE_TIMESTAMP))
    return 1;
  if (widens (from, to))
    return to - (from == MR_TYPE_CHAR ? MR_TYPE_SHORT : from);
  /* A copybook's whole numbers are all long, and must serve as indices. */
  return from == MR_TYPE_LONG && to == MR_TYPE_INT ? COST_OF_NARROWING : MR_NO_CONVERSION;
}

MrTree *
mr_check_convert (MrChecker *c, MrTree *tree, MrKind kind, MrCastMode mode)
{
  static const MrFunction casts[] = {
    { .run = mr_cast, .flags = MR_FUNCTION_KEEPS_NULL, .variant = MR_CAST_CHECKED },
    { .run = mr_cast, .flags = MR_FUNCTION_KEEPS_NULL, .variant = MR_CAST_WRAPPING },
    { .run = mr_cast, .flags = MR_FUNCTION_KEEPS_NULL, .variant = MR_CAST_EXACT },
  };
  static const MrFunction to_number = { .run = mr_cast_to_number, .flags = MR_FUNCTION_KEEPS_NULL };
  const MrSyntax same = { .span = tree->source };

  c->unfolded = NULL;
  if (tree->type.kind == kind)
    return tree;
  if (tree->type.kind == MR_KIND_NULL && tree->kind == MR_TREE_CONSTANT)
    return mr_check_constant (c, kind, (MrValue){ .null = TRUE }, &same);
  if (tree->written && kind == MR_TYPE_DECIMAL)
    return mr_check_constant (c, kind, (MrValue){ .decimal = *tree->written }, &same);
  return mr_check_apply (c, kind == MR_KIND_NUMBER ? &to_number : &casts[mode],
                         mr_java_type (kind, tree->type.primitive), 1, &same, tree, NULL);
}

MrTree *
mr_check_unbox (MrChecker *c, MrTree *tree, const MrSyntax *syntax)
{
  static const MrFunction unbox = { .run = mr_give_argument };

  if (tree->type.primitive)
    return tree;
  return mr_check_apply (c, &unbox, mr_java_type (tree->type.kind, TRUE), 0, syntax, tree, NULL);
}

static MrTree *
refuse (MrChecker *c, const MrTree *tree, MrJavaType type, const MrSyntax *syntax)
{
  const char *excerpt = mr_check_excerpt (c, tree), *advice = "";
  MrKind from = tree->type.kind;

  if (from == MR_KIND_VOID)
    return mr_check_fail (c, syntax, "%s has no value", excerpt);
  if (type.kind == MR_TYPE_STRING && mr_kind_is_value (from))
    advice = ". Convert it with String.valueOf().";
  else if (from == MR_TYPE_STRING && type.kind == MR_TYPE_DECIMAL)
    advice = ". Convert it with new BigDecimal().";
  else if (from == MR_TYPE_STRING && mr_kind_is_date (type.kind))
    advice = ". Convert it with new SimpleDateFormat(pattern).parse().";
  else if (from == MR_TYPE_STRING && type.kind >= MR_TYPE_BOOLEAN && type.kind <= MR_TYPE_DOUBLE)
    advice = mr_arena_printf (c->scratch, ". Convert it with %s.valueOf().", mr_kind_class (type.kind));
  return mr_check_fail (c, syntax, "%s has the type %s, where %s is needed%s", excerpt,
                        mr_java_type_name (tree->type), mr_java_type_name (mr_java_type (type.kind, TRUE)),
                        advice);
}

/* Whether some value of the one kind is also one of the other. */
static gboolean
may_convert (MrKind from, MrKind to)
{
  return mr_conversion_cost (from, to) < MR_NO_CONVERSION
         || (mr_kind_is_numeric (from) && mr_kind_is_numeric (to))
         || (mr_kind_is_date (from) && mr_kind_is_date (to))
         || (mr_kind_is_object (from) && mr_kind_is_value (to))
         || (from == MR_TYPE_CHAR && to == MR_TYPE_STRING);
}

MrTree *
mr_check_assignable (MrChecker *c, MrTree *tree, MrJavaType type, MrCastMode widening, const MrSyntax *syntax)
{
  if (!may_convert (tree->type.kind, type.kind) || (tree->type.kind == MR_KIND_NULL && type.primitive))
    return refuse (c, tree, type, syntax);
  tree =
      mr_check_convert (c, tree, type.kind, widens (tree->type.kind, type.kind) ? widening : MR_CAST_EXACT);
  if (c->unfolded)
    return mr_check_fail (c, syntax, "%s", c->unfolded);
  return type.primitive ? mr_check_unbox (c, tree, syntax) : tree;
}

MrTree *
mr_check_cast (MrChecker *c, MrTree *tree, MrJavaType type, const MrSyntax *syntax)
{
  static const MrFunction box = { .run = mr_give_argument };
  MrKind from = tree->type.kind;

  if (!may_convert (from, type.kind) || (from == MR_KIND_NULL && type.primitive))
    return refuse (c, tree, type, syntax);
  /* Whoever writes (byte) 0xC1 can see what is lost. */
  tree = mr_check_convert (c, tree, type.kind,
                           mr_kind_is_object (from)         ? MR_CAST_EXACT
                           : tree->kind == MR_TREE_CONSTANT ? MR_CAST_WRAPPING
                                                            : MR_CAST_CHECKED);
  if (from != type.kind)
    tree->source = syntax->span;
  if (type.primitive)
    return mr_check_unbox (c, tree, syntax);
  return tree->type.primitive ? mr_check_apply (c, &box, type, 1, syntax, tree, NULL) : tree;
}

MrTree *
mr_check_condition (MrChecker *c, const MrSyntax *syntax)
{
  const MrSyntax whole = { .span = syntax->span, .at = syntax->span.data };

  return mr_check_assignable (c, mr_check (c, syntax), (MrJavaType){ MR_TYPE_BOOLEAN, FALSE }, MR_CAST_EXACT,
                              &whole);
}
