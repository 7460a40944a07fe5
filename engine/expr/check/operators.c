/* The typing of operators: Java's promotions, with BigDecimal as the widest number. */
#include "engine/expr/check/checker.h"

#include "engine/data/convert.h"

static const MrJavaType boolean_type = { MR_TYPE_BOOLEAN, TRUE, NULL },
                        string_type = { MR_TYPE_STRING, FALSE, NULL };
static const MrFunction concatenate = { .run = mr_concatenate };

typedef enum { ARITHMETIC, BITWISE, SHIFT, ORDER, EQUALITY } Family;

typedef struct {
  const char *symbol;
  Family family;
  MrFunction function;
} Operator;

static const Operator operators[] = {
  { "+", ARITHMETIC, { .run = mr_arithmetic, .variant = '+' } },
  { "-", ARITHMETIC, { .run = mr_arithmetic, .variant = '-' } },
  { "*", ARITHMETIC, { .run = mr_arithmetic, .variant = '*' } },
  { "/", ARITHMETIC, { .run = mr_arithmetic, .variant = '/' } },
  { "%", ARITHMETIC, { .run = mr_arithmetic, .variant = '%' } },
  { "&", BITWISE, { .run = mr_bitwise, .variant = '&' } },
  { "|", BITWISE, { .run = mr_bitwise, .variant = '|' } },
  { "^", BITWISE, { .run = mr_bitwise, .variant = '^' } },
  { "<<", SHIFT, { .run = mr_bitwise, .variant = '<' } },
  { ">>", SHIFT, { .run = mr_bitwise, .variant = '>' } },
  { ">>>", SHIFT, { .run = mr_bitwise, .variant = 'u' } },
  { "<", ORDER, { .run = mr_compare, .variant = MR_LESS } },
  { "<=", ORDER, { .run = mr_compare, .variant = MR_LESS | MR_EQUAL } },
  { ">", ORDER, { .run = mr_compare, .variant = MR_GREATER } },
  { ">=", ORDER, { .run = mr_compare, .variant = MR_GREATER | MR_EQUAL } },
  { "==", EQUALITY, { .run = mr_compare, .variant = MR_EQUAL } },
  { "!=", EQUALITY, { .run = mr_compare, .variant = MR_UNEQUAL } },
};

static MrKind
promoted (MrKind kind)
{
  return kind == MR_TYPE_CHAR ? MR_TYPE_INT : MAX (kind, MR_TYPE_INT);
}

static MrTree *
widen (MrChecker *c, MrTree *tree, MrKind kind)
{
  return mr_check_convert (c, tree, kind, MR_CAST_CHECKED);
}

static const char *
advice_for (MrKind a, MrKind b)
{
  if (mr_kind_is_object (a) || mr_kind_is_object (b))
    return ". Cast the Object first, as in (Integer) or (String).";
  if ((a == MR_TYPE_STRING && mr_kind_is_numeric (b)) || (b == MR_TYPE_STRING && mr_kind_is_numeric (a)))
    return ". Put the number in quotes, or parse the text with Long.parseLong() or new BigDecimal().";
  return "";
}

static MrTree *
refuse_operands (MrChecker *c, const MrSyntax *syntax, const MrTree *a, const MrTree *b)
{
  return mr_check_fail (c, syntax, "%s cannot take %s and %s%s", syntax->name, mr_java_type_name (a->type),
                        mr_java_type_name (b->type), advice_for (a->type.kind, b->type.kind));
}

MrTree *
mr_check_unary (MrChecker *c, const MrSyntax *syntax)
{
  static const MrFunction plus = { .run = mr_give_argument }, minus = { .run = mr_negate },
                          complement = { .run = mr_complement };
  char symbol = syntax->name[0];

  if (symbol == '!')
    return mr_check_apply (c, &complement, boolean_type, 0, syntax, mr_check_condition (c, syntax->parts[0]),
                           NULL);

  MrTree *operand = mr_check (c, syntax->parts[0]);
  MrKind kind = operand->type.kind;
  if (!(symbol == '~' ? mr_kind_is_integral (kind) : mr_kind_is_numeric (kind)))
    return mr_check_fail (c, syntax, "%c cannot take %s%s", symbol, mr_java_type_name (operand->type),
                          advice_for (kind, kind));
  kind = promoted (kind);
  return mr_check_apply (c,
                         symbol == '+'   ? &plus
                         : symbol == '-' ? &minus
                                         : &complement,
                         mr_java_type (kind, TRUE), 0, syntax, widen (c, operand, kind), NULL);
}

MrTree *
mr_check_is_null (MrChecker *c, MrTree *tree, gboolean wanted, const MrSyntax *syntax)
{
  static const MrFunction tests[] = { { .run = mr_test_null, .variant = FALSE },
                                      { .run = mr_test_null, .variant = TRUE } };

  c->wants_null |= wanted && tree == c->subject;
  return mr_check_apply (c, &tests[wanted], boolean_type, 1, syntax, tree, NULL);
}

static void
add_text (MrChecker *c, MrTree *joined, MrTree *part)
{
  static const MrFunction to_string = { .run = mr_to_string };

  if (part->type.kind != MR_TYPE_STRING)
    part = mr_check_apply (c, &to_string, string_type, 1, &(MrSyntax){ .span = part->source }, part, NULL);
  mr_check_add (c, joined, part);
}

/* a + b + c is one call, so that each byte is copied once. */
static MrTree *
check_concatenation (MrChecker *c, const MrSyntax *syntax, MrTree *left, MrTree *right)
{
  MrTree *joined = left;

  if (!mr_kind_is_value (left->type.kind) || !mr_kind_is_value (right->type.kind))
    return refuse_operands (c, syntax, left, right);
  if (left->function != &concatenate) {
    joined = mr_check_call (c, &concatenate, string_type, G_MAXUINT32, syntax);
    add_text (c, joined, left);
  }
  joined->source = syntax->span;
  add_text (c, joined, right);
  /* A longer one has been tried already. */
  return joined->n_parts == 2 ? mr_check_fold (c, joined) : joined;
}

/* A string constant beside a date is read as one. */
static MrTree *
date_if_constant (MrChecker *c, MrTree *tree, MrKind other)
{
  const MrSyntax place = { .span = tree->source, .at = tree->source.data };
  const MrSpelling spelling = { .zone = mr_env_settings (c->scope->env)->zone };
  MrValue date;

  if (!mr_kind_is_date (other) || tree->kind != MR_TREE_CONSTANT || tree->type.kind != MR_TYPE_STRING
      || tree->constant.column.nulls)
    return tree;

  MrText text = tree->constant.column.texts[0];
  const char *why = mr_value_parse (other, text, &spelling, c->scratch, &date);
  if (why && mr_value_parse (MR_TYPE_TIMESTAMP, text, &spelling, c->scratch, &date))
    return mr_check_fail (c, &place, "%s", why);
  return mr_check_constant (c, date.type, date, &place);
}

/* The kind in which two values meet, or void. */
static MrKind
common_kind (MrKind a, MrKind b)
{
  if (a == b || b == MR_KIND_NULL)
    return a;
  if (a == MR_KIND_NULL)
    return b;
  if (mr_kind_is_counted (a) && mr_kind_is_counted (b) && (mr_kind_is_a (a, b) || mr_kind_is_a (b, a)))
    return mr_kind_is_a (a, b) ? b : a;
  if (mr_kind_is_numeric (a) && mr_kind_is_numeric (b))
    return MAX (promoted (a), promoted (b));
  return mr_kind_is_date (a) && mr_kind_is_date (b) ? MR_TYPE_TIMESTAMP : MR_KIND_VOID;
}

static MrKind
compared_kind (MrKind a, MrKind b, Family family)
{
  MrKind kind = common_kind (a, b);

  if ((a == MR_TYPE_STRING && b == MR_TYPE_CHAR) || (a == MR_TYPE_CHAR && b == MR_TYPE_STRING))
    return MR_TYPE_STRING;
  if (family == ORDER)
    return kind <= MR_TYPE_BYTES && kind != MR_TYPE_BOOLEAN && a != MR_KIND_NULL && b != MR_KIND_NULL
               ? kind
               : MR_KIND_VOID;
  if ((mr_kind_is_object (a) || mr_kind_is_object (b)) && mr_kind_is_value (a) && mr_kind_is_value (b))
    return MR_TYPE_OBJECT;
  return mr_kind_is_value (kind) || kind == MR_KIND_ROUNDING ? kind : MR_KIND_VOID;
}

static MrTree *
check_comparison (MrChecker *c, const MrSyntax *syntax, const Operator *op, MrTree *left, MrTree *right)
{
  if (op->family == EQUALITY && left->type.kind != MR_KIND_VOID && right->type.kind != MR_KIND_VOID)
    for (guint i = 0; i < syntax->n_parts; i++)
      if (syntax->parts[i]->kind == MR_SYNTAX_NULL)
        return mr_check_is_null (c, i ? left : right, op->function.variant == MR_EQUAL, syntax);
  left = date_if_constant (c, left, right->type.kind);
  right = date_if_constant (c, right, left->type.kind);

  MrKind kind = compared_kind (left->type.kind, right->type.kind, op->family);
  if (kind == MR_KIND_VOID)
    return refuse_operands (c, syntax, left, right);

  /* Two references may be null, as in Java; beside a primitive, one is unboxed. */
  gboolean unboxes =
      op->family == ORDER || (kind != MR_TYPE_STRING && (left->type.primitive || right->type.primitive));
  left = widen (c, left, kind);
  return mr_check_apply (c, &op->function, boolean_type, unboxes ? 0 : 3, syntax, left,
                         widen (c, right, kind));
}

/* The kind of the operands and of the result, or void. */
static MrKind
operand_kind (Family family, MrKind a, MrKind b)
{
  if (family == BITWISE && a == MR_TYPE_BOOLEAN && b == MR_TYPE_BOOLEAN)
    return a;
  if (family == ARITHMETIC ? !mr_kind_is_numeric (a) || !mr_kind_is_numeric (b)
                           : !mr_kind_is_integral (a) || !mr_kind_is_integral (b))
    return MR_KIND_VOID;
  return family == SHIFT ? promoted (a) : MAX (promoted (a), promoted (b));
}

MrTree *
mr_check_binary (MrChecker *c, const MrSyntax *syntax, MrTree *left, MrTree *right)
{
  mr_check_note_glance (left);
  mr_check_note_glance (right);

  const Operator *op = operators;

  while (!g_str_equal (op->symbol, syntax->name))
    op++;
  if (op->family == ORDER || op->family == EQUALITY)
    return check_comparison (c, syntax, op, left, right);
  if (op == operators && (left->type.kind == MR_TYPE_STRING || right->type.kind == MR_TYPE_STRING))
    return check_concatenation (c, syntax, left, right);

  MrKind kind = operand_kind (op->family, left->type.kind, right->type.kind);
  if (kind == MR_KIND_VOID)
    return refuse_operands (c, syntax, left, right);
  left = widen (c, left, kind);
  return mr_check_apply (c, &op->function, mr_java_type (kind, TRUE), 0, syntax, left,
                         op->family == SHIFT ? right : widen (c, right, kind));
}

MrTree *
mr_check_logical (MrChecker *c, const MrSyntax *syntax)
{
  MrTree *tree = mr_check_tree (c, syntax->name[0] == '&' ? MR_TREE_AND : MR_TREE_OR, boolean_type, syntax);

  c->branches++;
  for (guint i = 0; i < syntax->n_parts; i++)
    mr_check_add (c, tree, mr_check_condition (c, syntax->parts[i]));
  c->branches--;
  return mr_check_fold (c, tree);
}

/* An int constant takes the type of a byte, short or char that can hold it. */
static gboolean
adopts (const MrTree *tree, MrKind other)
{
  return tree->kind == MR_TREE_CONSTANT && tree->type.kind == MR_TYPE_INT && tree->type.primitive
         && mr_kind_is_integral (other) && other != MR_TYPE_LONG
         && mr_whole_fits ((MrType) other, tree->constant.column.ints[0]);
}

static MrJavaType
conditional_type (const MrTree *yes, const MrTree *no)
{
  MrKind a = yes->type.kind, b = no->type.kind, kind = common_kind (a, b);

  if (kind == MR_KIND_VOID && mr_kind_is_value (a) && mr_kind_is_value (b))
    return MR_REFERENCE (MR_TYPE_OBJECT);
  if (mr_kind_is_counted (kind))
    return (MrJavaType){ kind, FALSE, yes->type.arguments ? yes->type.arguments : no->type.arguments };
  if (adopts (yes, b) || adopts (no, a))
    kind = adopts (yes, b) ? b : a;
  else if (MIN (a, b) == MR_TYPE_BYTE && MAX (a, b) == MR_TYPE_SHORT)
    kind = MR_TYPE_SHORT;
  return mr_java_type (kind, a != MR_KIND_NULL && b != MR_KIND_NULL
                                 && (a != b || yes->type.primitive || no->type.primitive));
}

MrTree *
mr_check_conditional (MrChecker *c, const MrSyntax *syntax)
{
  MrTree *condition = mr_check_condition (c, syntax->parts[0]), *branches[2];

  mr_check_branches (c, syntax, mr_check, branches);

  MrJavaType type = conditional_type (branches[0], branches[1]);
  if (type.kind == MR_KIND_VOID || type.kind == MR_TYPE_STRUCT || type.kind == MR_TYPE_LIST)
    return mr_check_fail (c, syntax, "?: cannot choose between %s and %s",
                          mr_java_type_name (branches[0]->type), mr_java_type_name (branches[1]->type));

  MrTree *tree = mr_check_tree (c, MR_TREE_CHOICE, type, syntax);
  mr_check_add (c, tree, condition);
  for (guint i = 0; i < 2; i++) {
    MrTree *branch = widen (c, branches[i], type.kind);
    mr_check_add (c, tree, type.primitive ? mr_check_unbox (c, branch, syntax) : branch);
  }
  return mr_check_fold (c, tree);
}

MrTree *
mr_check_instanceof (MrChecker *c, const MrSyntax *syntax)
{
  static const MrFunction instance_of = { .run = mr_instance_of };
  MrTree *operand = mr_check (c, syntax->parts[0]);
  MrJavaType type = mr_check_type (c, syntax->type);

  if (type.primitive)
    return mr_check_fail (c, syntax, "instanceof takes a class, such as %s", mr_kind_class (type.kind));
  operand = mr_check_assignable (c, operand, MR_REFERENCE (MR_TYPE_OBJECT), MR_CAST_EXACT, syntax);
  return mr_check_apply (c, &instance_of, boolean_type, 1, syntax, operand,
                         mr_check_constant (c, MR_TYPE_INT, (MrValue){ .integer = type.kind }, syntax));
}

/* Messages quote just the `${...}` of a part, since the text around it may be a password. */
static MrSyntax
with_braces (const MrSyntax *template, const MrSyntax *part)
{
  const char *start = part->span.data, *end = strchr (start + part->span.size, '}');
  MrSyntax hole = *part;

  while (start > template->at && !g_str_has_prefix (start, "${"))
    start--;
  hole.span = end ? (MrText){ start, end + 1 - start } : part->span;
  return hole;
}

MrTree *
mr_check_template (MrChecker *c, const MrSyntax *syntax)
{
  static const MrFunction to_plain_string = { .run = mr_to_plain_string };
  MrTree *joined = mr_check_call (c, &concatenate, string_type, 0, syntax);

  c->in_template = TRUE;
  for (guint i = 0; i < syntax->n_parts; i++) {
    MrTree *part = mr_check (c, syntax->parts[i]);

    if (!mr_kind_is_value (part->type.kind))
      return mr_check_fail (c, syntax->parts[i], "%s has the type %s, which has no text",
                            mr_check_excerpt (c, part), mr_java_type_name (part->type));

    const MrSyntax *inner = syntax->parts[i];
    MrSyntax hole = inner->kind == MR_SYNTAX_LITERAL ? *inner : with_braces (syntax, inner);
    mr_check_add (c, joined, mr_check_apply (c, &to_plain_string, string_type, 0, &hole, part, NULL));
  }
  return mr_check_fold (c, joined);
}
