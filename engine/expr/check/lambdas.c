/* Lambdas, method references and comparators, and the methods that take them. Each such method is a sketch:
 * Java with holes, which is checked in its place. */
#include "engine/expr/check/checker.h"

#include "engine/expr/library/table.h"

enum { MOST_APPLIED = 12, MOST_HOLES = 4 };

/* Sketches */

typedef struct {
  const MrSyntax *where, *const *holes;
  guint number;
  MrTree *noted[MR_MOST_TYPE_ARGUMENTS];
} Sketch;

static const MrSyntax *
hole_of (const Sketch *sketch, const MrSyntax *syntax)
{
  return syntax->name && syntax->name[0] == '$' && g_ascii_isdigit (syntax->name[1])
             ? sketch->holes[g_ascii_strtoull (syntax->name + 1, NULL, 10)]
             : NULL;
}

/* Whatever is wrong with it is said of the code that it stands for. */
static MrSyntax *
fill (MrChecker *c, Sketch *sketch, MrSyntax *syntax)
{
  const MrSyntax *hole = hole_of (sketch, syntax);
  const gboolean is_own = syntax->name && syntax->name[0] == '$',
                 is_call = syntax->kind == MR_SYNTAX_FUNCTION;

  if (hole && !is_call)
    return (MrSyntax *) hole;
  syntax->span = sketch->where->span;
  syntax->at = sketch->where->at;
  if (syntax->type)
    fill (c, sketch, (MrSyntax *) syntax->type);
  for (guint i = 0; i < syntax->n_parts; i++)
    syntax->parts[i] = fill (c, sketch, syntax->parts[i]);
  if (hole) {
    syntax->kind = MR_SYNTAX_APPLY;
    syntax->type = hole;
  } else if (is_own && is_call) {
    syntax->kind = MR_SYNTAX_NOTED;
    syntax->tree = &sketch->noted[syntax->name[1] == 'V'];
  } else if (is_own) {
    syntax->name = mr_arena_printf (c->scratch, "%s %u", syntax->name, sketch->number);
  }
  return syntax;
}

MrTree *
mr_check_sketch (MrChecker *c, const MrSyntax *where, const char *java, const MrSyntax *const *holes)
{
  Sketch sketch = { where, holes, ++c->n_sketches, { NULL } };
  MrSource source = { .text = java };
  MrSyntax *syntax = mr_parse_expression (&source, c->scratch);

  if (source.error) {
    g_error_free (source.error);
    return mr_check_fail (c, where, "this has too many stages");
  }

  MrTree *tree = mr_check (c, fill (c, &sketch, syntax));
  if (!sketch.noted[0] || c->source->error)
    return tree;

  MrJavaType *arguments = mr_arena_array (c->expr->arena, MrJavaType, MR_MOST_TYPE_ARGUMENTS);
  for (guint i = 0; i < MR_MOST_TYPE_ARGUMENTS; i++) {
    arguments[i] = sketch.noted[i] ? sketch.noted[i]->type : MR_REFERENCE (MR_TYPE_OBJECT);
    arguments[i].primitive = FALSE;
  }
  return mr_check_retyped (c, tree, (MrJavaType){ tree->type.kind, FALSE, arguments }, where);
}

const MrSyntax *
mr_check_as_syntax (MrChecker *c, MrTree *tree, const MrSyntax *where)
{
  MrSyntax *syntax = mr_arena_array (c->scratch, MrSyntax, 1);

  *syntax = (MrSyntax){ MR_SYNTAX_CHECKED, tree->source, where->at,
                        .tree = mr_arena_array (c->scratch, MrTree *, 1) };
  *syntax->tree = tree;
  return syntax;
}

/* Functions */

/* What makes a comparator of others. $0 and $1 are the values, $2 is before the period, and $3 the argument.
 */
typedef struct {
  const char *name;
  guint n_arguments;
  const char *java;
} Order;

#define BY_KEY "$3($0).compareTo($3($1))"
#define THEN(java) "{ int $first = $2($0, $1); return $first != 0 ? $first : " java "; }"

static const Order orders[] = {
  { "comparing", 1, BY_KEY },
  { "comparingInt", 1, "Integer.compare($3($0), $3($1))" },
  { "comparingLong", 1, "Long.compare($3($0), $3($1))" },
  { "comparingDouble", 1, "Double.compare($3($0), $3($1))" },
  { "comparingByKey", 0, "$0.getKey().compareTo($1.getKey())" },
  { "comparingByValue", 0, "$0.getValue().compareTo($1.getValue())" },
  { "naturalOrder", 0, "$0.compareTo($1)" },
  { "reverseOrder", 0, "$1.compareTo($0)" },
  { "reversed", 0, "$2($1, $0)" },
  { "thenComparing", 1, THEN (BY_KEY) },
};

static const Order *
order_of (const MrSyntax *syntax)
{
  for (gsize i = 0; i < G_N_ELEMENTS (orders) && syntax->kind == MR_SYNTAX_METHOD; i++)
    if (g_str_equal (orders[i].name, syntax->name) && orders[i].n_arguments == syntax->n_parts - 1)
      return &orders[i];
  return NULL;
}

/* The plain orders are objects of the library too. */
static gboolean
is_function (const MrSyntax *syntax)
{
  return syntax->kind == MR_SYNTAX_LAMBDA || syntax->kind == MR_SYNTAX_REFERENCE
         || (order_of (syntax) && (strstr (syntax->name, "omparing") || is_function (syntax->parts[0])));
}

static MrTree *
apply_order (MrChecker *c, const MrSyntax *order, const MrSyntax *const *values)
{
  const MrSyntax *argument = order->n_parts > 1 ? order->parts[1] : NULL;
  const gboolean is_comparator =
      argument && (order_of (argument) || (argument->kind == MR_SYNTAX_LAMBDA && argument->n_parts == 3));

  return mr_check_sketch (c, order, is_comparator ? THEN ("$3($0, $1)") : order_of (order)->java,
                          (const MrSyntax *[]){ values[0], values[1], order->parts[0], argument });
}

static MrTree *
apply_lambda (MrChecker *c, const MrSyntax *lambda, const MrSyntax *const *values, MrTree *block)
{
  const MrSyntax *body = lambda->parts[lambda->n_parts - 1];
  const MrBlockScope outer = mr_check_open_scope (c, lambda);

  for (guint i = 0; i + 1 < lambda->n_parts; i++) {
    const MrSyntax *parameter = lambda->parts[i];
    MrTree *value = mr_check (c, values[i]);
    MrLocal *local = mr_check_declare (
        c, parameter, parameter->type ? mr_check_variable_type (c, parameter, value) : value->type);

    value = mr_check_assignable (c, value, local->type, MR_CAST_CHECKED, parameter);
    mr_check_add (c, block, mr_check_assign_local (c, local, value, parameter));
  }

  MrTree *result = body->kind == MR_SYNTAX_BLOCK ? mr_check_inline (c, body) : mr_check (c, body);
  mr_check_close_scope (c, outer);
  return result;
}

/* Whether CLASS::method is called on its first argument. */
static gboolean
takes_instance (MrChecker *c, const MrSyntax *method, guint count)
{
  const char *owner = mr_check_routine (c, method) ? NULL : mr_check_class (c, method);

  for (const MrOverload *each = owner ? mr_overloads_find (owner, method->name) : NULL; each;
       each = each->next)
    if (each->is_static && (each->n_parameters == count || each->variadic))
      return FALSE;
  return owner && count;
}

static MrTree *
apply_reference (MrChecker *c, const MrSyntax *reference, const MrSyntax *const *values, guint count)
{
  MrSyntax call = { MR_SYNTAX_METHOD, reference->span,           reference->at,
                    reference->name,  .parts = reference->parts, .n_parts = 1 };
  const char *root,
      *class = g_str_equal (reference->name, "new") ? mr_check_dotted (c, reference->parts[0], &root) : NULL;
  const MrSyntax type = { MR_SYNTAX_TYPE, reference->span, reference->at, .name = class };
  const guint first = !class && !takes_instance (c, &call, count);

  if (class)
    call = (MrSyntax){ MR_SYNTAX_NEW, reference->span, reference->at, class, .type = &type };
  call.n_parts = first + count;
  call.parts = mr_arena_array (c->scratch, MrSyntax *, count + 1);
  call.parts[0] = reference->parts[0];
  memcpy (call.parts + first, values, count * sizeof *values);
  return mr_check (c, &call);
}

static MrTree *
apply (MrChecker *c, const MrSyntax *function, const MrSyntax *const *values, guint count, MrTree *block)
{
  if (c->n_applied > MOST_APPLIED)
    return mr_check_fail (c, function, "lambdas are nested more than %d deep", MOST_APPLIED);
  if (function->kind == MR_SYNTAX_REFERENCE && !function->dimensions)
    return apply_reference (c, function, values, count);
  if (function->kind == MR_SYNTAX_LAMBDA && function->n_parts == count + 1)
    return apply_lambda (c, function, values, block);
  if (order_of (function) && count == 2)
    return apply_order (c, function, values);
  if (function->kind == MR_SYNTAX_METHOD && g_str_equal (function->name, "identity") && count == 1)
    return mr_check (c, values[0]);
  return mr_check_fail (c, function, "a lambda or a method reference with %u parameter%s is needed here",
                        count, count == 1 ? "" : "s");
}

MrTree *
mr_check_applied (MrChecker *c, const MrSyntax *application)
{
  MrTree *block = mr_check_tree (c, MR_TREE_BLOCK, MR_VOID, application);
  const MrSyntax **values = mr_arena_array (c->scratch, const MrSyntax *, application->n_parts);

  for (guint i = 0; i < application->n_parts; i++)
    values[i] = mr_check_as_syntax (
        c, mr_check_keep (c, block, mr_check (c, application->parts[i]), application), application);
  c->n_applied++;

  MrTree *result = apply (c, application->type, values, application->n_parts, block);
  c->n_applied--;
  mr_check_add (c, block, result);
  block->type = result->type;
  block->holder = result->holder;
  return block;
}

/* Methods */

/* $0 is the instance. The function is the last argument. */
static const struct {
  const char *owner, *name;
  guint n_arguments;
  const char *java;
} methods[] = {
  { "Iterable", "forEach", 1, "{ for (var $x : $0) $1($x); }" },
  { "Map", "forEach", 1, "{ for (var $e : $0.entrySet()) $1($e.getKey(), $e.getValue()); }" },
  { "Collection", "removeIf", 1,
    "{ boolean $any = false;"
    "  for (var $i = $0.iterator(); $i.hasNext();) if ($1($i.next())) { $i.remove(); $any = true; }"
    "  return $any; }" },
  { "List", "replaceAll", 1,
    "{ var $l = $0; for (int $i = 0; $i < $l.size(); $i++) $l.set($i, $1($l.get($i))); }" },
  { "Map", "computeIfAbsent", 2,
    "{ var $m = $0; var $k = $1; var $v = $m.get($k);"
    "  if ($v == null && ($v = $2($k)) != null) $m.put($k, $v);"
    "  return $v; }" },
  { "Map", "merge", 3,
    "{ var $m = $0; var $k = $1; var $v = $m.get($k);"
    "  var $given = $2;"
    "  if ($v == null) $v = $given; else $v = $3($v, $given);"
    "  if ($v == null) $m.remove($k); else $m.put($k, $v);"
    "  return $v; }" },
  /* A merge sort, which keeps equal elements in their order. */
  { "List", "sort", 1,
    "{ var $l = $0;"
    "  for (int $n = $l.size(), $run = 1; $run < $n; $run *= 2) {"
    "    var $old = new ArrayList<>($l);"
    "    for (int $to = 0; $to < $n;) {"
    "      int $a = $to, $middle = Math.min($a + $run, $n), $b = $middle, $end = Math.min($b + $run, $n);"
    "      while ($to < $end)"
    "        $l.set($to++, $old.get($b == $end || ($a < $middle && $1($old.get($b), $old.get($a)) >= 0) ? "
    "$a++ : $b++));"
    "    } } }" },
  { "Collections", "sort", 2, "$1.sort($2)" },
  { "Arrays", "sort", 2, "Arrays.asList($1).sort($2)" },
  { "Optional", "map", 1,
    "{ var $o = $0; return Optional.ofNullable($o.isPresent() ? (Object) $E($1($o.get())) : null); }" },
  { "Optional", "filter", 1,
    "{ var $o = $0; if ($o.isPresent() && !$1($o.get())) $o = Optional.empty(); return $o; }" },
  { "Optional", "ifPresent", 1, "{ var $o = $0; if ($o.isPresent()) $1($o.get()); }" },
  { "Optional", "orElseGet", 1, "{ var $v = $0.orElse(null); if ($v == null) $v = $1(); return $v; }" },
  { "Optional", "orElseThrow", 1, "{ var $o = $0; if (!$o.isPresent()) throw $1(); return $o.get(); }" },
};

MrTree *
mr_check_with_function (MrChecker *c, const char *owner, MrTree *instance, const MrSyntax *syntax)
{
  const MrSyntax *holes[MOST_HOLES];

  if (syntax->n_parts < 2 || !is_function (syntax->parts[syntax->n_parts - 1]))
    return NULL;
  /* It is a map by another name. */
  if (g_strcmp0 (owner, "globalMap") == 0)
    instance = mr_check (c, syntax->parts[0]);
  for (gsize i = 0; i < G_N_ELEMENTS (methods); i++) {
    if (!g_str_equal (methods[i].name, syntax->name) || methods[i].n_arguments != syntax->n_parts - 1
        || !(instance ? mr_class_find (methods[i].owner)
                            && mr_kind_is_a (instance->type.kind, mr_class_find (methods[i].owner))
                      : g_str_equal (owner, methods[i].owner)))
      continue;
    memcpy (holes, syntax->parts, syntax->n_parts * sizeof *holes);
    holes[0] = instance ? mr_check_as_syntax (c, instance, syntax) : NULL;
    return mr_check_sketch (c, syntax, methods[i].java, holes);
  }
  return NULL;
}
