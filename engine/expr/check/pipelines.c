/* A stream, from its source to its end in one expression, becomes a loop that takes each element through all
 * the stages. One that has no end is the list of its elements. */
#include "engine/expr/check/checker.h"

/* Java in which @f is the argument, @x the element, and @v a variable of the stage's own. */
typedef struct {
  const char *name;
  guint n_arguments;
  const char *before;  /* the loop */
  const char *passes;  /* the type of the element that goes on, or NULL if that is the same one */
  const char *value;   /* of that */
  const char *guard;   /* the statement that the rest stands under */
  const char *is_full; /* when nothing more is wanted */
} Stage;

#define NOT_NEGATIVE "if (@v < 0) throw new IllegalArgumentException(\"\" + @v);"

static const Stage stages[] = {
  { "filter", 1, .guard = "if (@f(@x))" },
  { "map", 1, .passes = "var", .value = "@f(@x)" },
  { "mapToObj", 1, .passes = "var", .value = "@f(@x)" },
  { "mapToInt", 1, .passes = "int", .value = "@f(@x)" },
  { "mapToLong", 1, .passes = "long", .value = "@f(@x)" },
  { "mapToDouble", 1, .passes = "double", .value = "@f(@x)" },
  { "boxed", 0, .passes = "var", .value = "Arrays.asList(@x).get(0)" },
  { "peek", 1, .guard = "@f(@x);" },
  { "distinct", 0, "var @v = new HashSet();", .guard = "if (@v.add(@x))" },
  { "skip", 1, "long @v = @f; " NOT_NEGATIVE, .guard = "if (@v > 0) @v--; else" },
  { "limit", 1, "long @v = @f; " NOT_NEGATIVE, .guard = "@v--;", .is_full = "@v == 0" },
};

typedef struct {
  MrChecker *checker;
  const MrSyntax **holes;
  guint n_holes, n_names;
} Pipeline;

/* What becomes of each element. */
typedef struct {
  const char *element, *code;
  const char *is_full; /* or NULL, if it takes all */
} Drain;

static const Stage *
stage_of (const MrSyntax *syntax)
{
  for (gsize i = 0; i < G_N_ELEMENTS (stages); i++)
    if (g_str_equal (stages[i].name, syntax->name) && stages[i].n_arguments == syntax->n_parts - 1)
      return &stages[i];
  return NULL;
}

static gboolean
is_called (const MrSyntax *syntax, const char *name, guint n_arguments)
{
  return syntax->kind == MR_SYNTAX_METHOD && g_str_equal (syntax->name, name)
         && syntax->n_parts == n_arguments + 1;
}

/* Whether it is CLASS.name(...), with or without a package. */
static gboolean
is_static (const MrSyntax *syntax, const char *class, const char *name)
{
  return syntax->kind == MR_SYNTAX_METHOD && g_str_equal (syntax->name, name)
         && (syntax->parts[0]->kind == MR_SYNTAX_NAME || syntax->parts[0]->kind == MR_SYNTAX_MEMBER)
         && g_str_equal (syntax->parts[0]->name, class);
}

static gboolean
is_range (const MrSyntax *syntax)
{
  return syntax->n_parts == 3
         && (is_static (syntax, "IntStream", "range") || is_static (syntax, "IntStream", "rangeClosed"));
}

/* These read what comes before them to its end, or start a loop of their own. */
static gboolean
is_barrier (const MrSyntax *syntax)
{
  return is_called (syntax, "sorted", 0) || is_called (syntax, "sorted", 1)
         || is_called (syntax, "flatMap", 1);
}

static gboolean
is_stream (const MrSyntax *syntax)
{
  while (syntax->kind == MR_SYNTAX_METHOD && (stage_of (syntax) || is_barrier (syntax)))
    syntax = syntax->parts[0];
  return is_called (syntax, "stream", 0) || is_called (syntax, "parallelStream", 0) || is_range (syntax)
         || is_static (syntax, "Stream", "of") || is_static (syntax, "IntStream", "of")
         || (is_static (syntax, "Arrays", "stream") && syntax->n_parts == 2)
         || is_static (syntax, "Files", "lines");
}

#define JAVA(...) mr_arena_printf (p->checker->scratch, __VA_ARGS__)

static const char *
hole (Pipeline *p, const MrSyntax *syntax)
{
  mr_arena_append (p->checker->scratch, p->holes, p->n_holes, syntax);
  return JAVA ("$%u", p->n_holes - 1);
}

static const char *
new_name (Pipeline *p)
{
  return JAVA ("$v%u", ++p->n_names);
}

/* The same call of another method. */
static const MrSyntax *
redirected (Pipeline *p, const MrSyntax *call, const char *class, const char *name)
{
  MrSyntax *copy = mr_arena_array (p->checker->scratch, MrSyntax, 2), *owner = copy + 1;

  *copy = *call;
  *owner = (MrSyntax){ MR_SYNTAX_NAME, call->span, call->at, .name = class };
  copy->name = name;
  copy->parts = memcpy (mr_arena_array (p->checker->scratch, MrSyntax *, call->n_parts), call->parts,
                        call->n_parts * sizeof (MrSyntax *));
  copy->parts[0] = owner;
  return copy;
}

/* Java for an array or a collection. */
static const char *
elements_of (Pipeline *p, const MrSyntax *source)
{
  if (is_static (source, "Arrays", "stream"))
    return hole (p, source->parts[1]);
  if (is_static (source, "Files", "lines"))
    return hole (p, redirected (p, source, "Files", "readAllLines"));
  return hole (p, g_str_equal (source->name, "of") ? redirected (p, source, "Arrays", "asList")
                                                   : source->parts[0]);
}

static const char *
loop (Pipeline *p, const char *head, Drain drain)
{
  if (!drain.is_full)
    return JAVA ("for (%s) { %s }", head, drain.code);
  return JAVA ("if (!(%s)) for (%s) { %s if (%s) break; }", drain.is_full, head, drain.code, drain.is_full);
}

static const char *
loop_over (Pipeline *p, const char *all, Drain drain)
{
  return loop (p, JAVA ("var %s : %s", drain.element, all), drain);
}

static const char *
spell (Pipeline *p, const char *java, const char *const values[3])
{
  static const char *const marks[] = { "@f", "@x", "@v" };
  g_autoptr (GString) text = g_string_new (java);

  for (gsize i = 0; i < G_N_ELEMENTS (marks); i++)
    g_string_replace (text, marks[i], values[i], 0);
  return JAVA ("%s", text->str);
}

static const char *pour (Pipeline *p, const MrSyntax *stream, Drain drain);

static const char *
pour_through (Pipeline *p, const MrSyntax *stream, const Stage *stage, Drain drain)
{
  const char *element = stage->passes ? new_name (p) : drain.element;
  const char *const values[] = { stage->n_arguments ? hole (p, stream->parts[1]) : "", element,
                                 new_name (p) };
  const char *start =
      stage->passes ? JAVA ("%s %s = %s;", stage->passes, drain.element, stage->value) : stage->guard;
  const char *is_full = stage->is_full ? spell (p, stage->is_full, values) : NULL;
  const Drain earlier = { element, JAVA ("%s { %s }", spell (p, start, values), drain.code),
                          is_full && drain.is_full ? JAVA ("%s || %s", drain.is_full, is_full)
                          : is_full                ? is_full
                                                   : drain.is_full };

  return JAVA ("%s %s", spell (p, stage->before, values), pour (p, stream->parts[0], earlier));
}

/* Statements that give the drain each element. */
static const char *
pour (Pipeline *p, const MrSyntax *stream, Drain drain)
{
  const char *own = new_name (p);

  if (stage_of (stream))
    return pour_through (p, stream, stage_of (stream), drain);
  if (is_called (stream, "flatMap", 1))
    return pour (p, stream->parts[0],
                 (Drain){ own, loop_over (p, JAVA ("%s(%s)", hole (p, stream->parts[1]), own), drain),
                          drain.is_full });
  if (is_barrier (stream))
    return JAVA ("var %s = %s; %s.sort(%s); %s", own, hole (p, stream->parts[0]), own,
                 stream->n_parts > 1 ? hole (p, stream->parts[1]) : "null", loop_over (p, own, drain));
  if (!is_range (stream))
    return loop_over (p, elements_of (p, stream), drain);

  const char *last = new_name (p);
  drain.code = JAVA ("int %s = (int) %s; %s", drain.element, own, drain.code);
  return loop (p,
               JAVA ("long %s = %s, %s = %s; %s %s %s; %s++", own, hole (p, stream->parts[1]), last,
                     hole (p, stream->parts[2]), own, g_str_equal (stream->name, "range") ? "<" : "<=", last,
                     own),
               drain);
}

/* An end, or a collector, that takes the elements one by one, as $x, and may stop early by setting $done. Its
 * arguments count from $0. */
typedef struct {
  const char *name;
  guint n_arguments;
  const char *before, *each, *after;
} Outlet;

#define FINDS                                                                                                \
  "Object $found = null;", "$found = $E($x); $done = true;",                                                 \
      "return $done ? Optional.of($found) : Optional.empty();"

#define JOINS(arguments)                                                                                     \
  "var $j = new StringJoiner(" arguments ");", "$j.add((String) $x);", "return $j.toString();"
#define COUNTS "long $count = 0;", "$count++;", "return $count;"

static const Outlet listing = { "", 0, "List $all = new ArrayList();", "$all.add($E($x));", "return $all;" };
static const Outlet outlets[] = {
  { "forEach", 1, "", "$0($x);", "" },
  { "forEachOrdered", 1, "", "$0($x);", "" },
  { "count", 0, COUNTS },
  { "counting", 0, COUNTS },
  { "toSet", 0, "Set $s = new HashSet();", "$s.add($E($x));", "return $s;" },
  { "joining", 0, JOINS ("\"\"") },
  { "joining", 1, JOINS ("$0") },
  { "joining", 3, JOINS ("$0, $1, $2") },
  { "summingInt", 1, "int $sum = 0;", "$sum += $0($x);", "return $sum;" },
  { "summingLong", 1, "long $sum = 0;", "$sum += $0($x);", "return $sum;" },
  { "anyMatch", 1, "", "$done = $0($x);", "return $done;" },
  { "allMatch", 1, "", "$done = !$0($x);", "return !$done;" },
  { "noneMatch", 1, "", "$done = $0($x);", "return !$done;" },
  { "findFirst", 0, FINDS },
  { "findAny", 0, FINDS },
};

static MrTree *
check_outlet (MrChecker *c, const MrSyntax *stream, const Outlet *outlet, const MrSyntax *where)
{
  Pipeline *p = &(Pipeline){ .checker = c };

  for (guint i = 1; i <= outlet->n_arguments; i++)
    hole (p, where->parts[i]);

  const char *code =
      pour (p, stream, (Drain){ "$x", outlet->each, strstr (outlet->each, "$done") ? "$done" : NULL });
  return mr_check_sketch (
      c, where, JAVA ("{ boolean $done = false; %s %s %s }", outlet->before, code, outlet->after), p->holes);
}

/* An end, or a collector, that works on the list of all the elements. That is $0, and its arguments follow.
 */
typedef struct {
  const char *name;
  guint n_arguments;
  const char *java;
  MrKind only; /* the type of the elements, or 0 for any */
} Summary;

#define FOLD(step)                                                                                           \
  "{ var $all = $0; if ($all.isEmpty()) return Optional.empty();"                                            \
  "  var $r = $E($all.get(0)); for (int $i = 1; $i < $all.size(); $i++) { var $x = $all.get($i); " step " }" \
  "  return Optional.of($r); }"
#define SUM(type) "{ " type " $sum = 0; for (" type " $x : $0) $sum += $x; return $sum; }"
#define AVERAGE                                                                                              \
  "{ var $all = $0; long $sum = 0; for (long $x : $all) $sum += $x;"                                         \
  "  return Optional.ofNullable($all.isEmpty() ? null : Double.valueOf((double) $sum / $all.size())); }"
#define MAP(each) "{ Map $m = new HashMap(); for (var $x : $0) { var $k = $E($1($x)); " each " } return $m; }"
#define PUT_FIRST "var $v = $V($2($x)); Objects.requireNonNull($v); if ($m.putIfAbsent($k, $v) != null) "

static const Summary summaries[] = {
  { "toList", 0, .java = "$0" },
  { "toMap", 2, .java = MAP (PUT_FIRST "throw new IllegalStateException(\"Duplicate key \" + $k);") },
  { "toMap", 3, .java = MAP (PUT_FIRST "{ var $new = $v; $v = $m.get($k); $m.put($k, $3($v, $new)); }") },
  { "groupingBy", 1,
    .java =
        MAP ("var $l = $V(new ArrayList<>(Collections.singletonList($x)));"
             "if ($m.putIfAbsent(Objects.requireNonNull($k), $l) != null) ((List) $m.get($k)).add($x);") },
  { "toArray", 0, "$0.toArray()", MR_TYPE_STRING },
  { "toArray", 1, "$0.toArray(new String[0])", MR_TYPE_STRING },
  { "sum", 0, SUM ("int"), MR_TYPE_INT },
  { "sum", 0, SUM ("long"), MR_TYPE_LONG },
  { "average", 0, AVERAGE, MR_TYPE_INT },
  { "average", 0, AVERAGE, MR_TYPE_LONG },
  { "min", 0, .java = FOLD ("$r = Math.min($r, $x);") },
  { "max", 0, .java = FOLD ("$r = Math.max($r, $x);") },
  { "min", 1, .java = FOLD ("if ($1($r, $x) > 0) $r = $x;") },
  { "max", 1, .java = FOLD ("if ($1($r, $x) < 0) $r = $x;") },
  { "reduce", 1, .java = FOLD ("$r = $1($r, $x);") },
  { "reduce", 2, .java = "{ var $all = $0; var $r = $1; for (var $x : $all) $r = $2($r, $x); return $r; }" },
};

static MrTree *summarise (MrChecker *c, MrTree *all, const MrSyntax *end);

/* groupingBy() with a collector for each group. */
static MrTree *
summarise_groups (MrChecker *c, MrTree *all, const MrSyntax *end)
{
  MrSyntax plain = *end;
  MrSyntax group = { MR_SYNTAX_NAME, end->span, end->at,
                     .name = mr_arena_printf (c->scratch, "$group %u", c->n_sketches) };
  MrSyntax parameter = { MR_SYNTAX_VARIABLE, end->span, end->at, .name = group.name };
  MrSyntax source = { MR_SYNTAX_METHOD, end->span, end->at, "stream", .parts = (MrSyntax *[]){ &group },
                      .n_parts = 1 };
  MrSyntax body = {
    MR_SYNTAX_METHOD, end->span, end->at, "collect", .parts = (MrSyntax *[]){ &source, end->parts[2] },
    .n_parts = 2
  };
  const MrSyntax lambda = { MR_SYNTAX_LAMBDA, end->span, end->at,
                            .parts = (MrSyntax *[]){ &parameter, &body }, .n_parts = 2 };

  plain.n_parts--;
  return mr_check_sketch (
      c, end,
      "{ var $groups = $0; for (var $e : $groups.entrySet()) { var $k = $E($e.getKey());"
      "    ((Map) $groups).put($k, $V($1($e.getValue()))); }"
      "  return $groups; }",
      (const MrSyntax *[]){ mr_check_as_syntax (c, summarise (c, all, &plain), end), &lambda });
}

static MrTree *
summarise (MrChecker *c, MrTree *all, const MrSyntax *end)
{
  if (is_called (end, "groupingBy", 2))
    return summarise_groups (c, all, end);

  const MrSyntax *holes[] = { mr_check_as_syntax (c, all, end), NULL, NULL, NULL };

  for (const Summary *each = summaries; each < summaries + G_N_ELEMENTS (summaries) && !c->source->error;
       each++)
    if (is_called (end, each->name, each->n_arguments)
        && (!each->only || each->only == all->type.arguments->kind)) {
      memcpy (holes + 1, end->parts + 1, each->n_arguments * sizeof *holes);
      return mr_check_sketch (c, end, each->java, holes);
    }
  return mr_check_fail (c, end, "this use of %s is not supported for a stream",
                        end->name ? end->name : "collect");
}

/* An Optional that lives within one expression is just a value that may be null, and so runs by column. */

static gboolean
is_optional (const MrSyntax *syntax)
{
  while (is_called (syntax, "map", 1) || is_called (syntax, "filter", 1))
    syntax = syntax->parts[0];
  return is_static (syntax, "Optional", "ofNullable") && syntax->n_parts == 2;
}

static MrTree *
keep_as (MrChecker *c, MrTree *block, MrTree *value, MrJavaType type, const MrSyntax *where)
{
  type.primitive = FALSE;
  type.kind = type.kind == MR_KIND_NULL ? MR_TYPE_OBJECT : type.kind;
  return mr_check_keep (c, block, mr_check_assignable (c, value, type, MR_CAST_CHECKED, where), where);
}

static MrTree *
keep_optional (MrChecker *c, MrTree *block, const MrSyntax *syntax)
{
  MrTree *value;

  if (g_str_equal (syntax->name, "ofNullable")) {
    value = mr_check (c, syntax->parts[1]);
  } else {
    const MrSyntax *holes[] = { mr_check_as_syntax (c, keep_optional (c, block, syntax->parts[0]), syntax),
                                syntax->parts[1] };

    value = mr_check_sketch (c, syntax,
                             g_str_equal (syntax->name, "map") ? "$0 == null ? null : $1($0)"
                                                               : "$0 != null && $1($0) ? $0 : null",
                             holes);
  }
  return keep_as (c, block, value, value->type, syntax);
}

static MrTree *
check_or_else (MrChecker *c, const MrSyntax *syntax)
{
  MrTree *block = mr_check_tree (c, MR_TREE_BLOCK, MR_VOID, syntax);
  MrTree *value = keep_optional (c, block, syntax->parts[0]);
  /* An object's class may be narrower here than in Java, and the other value of neither. */
  gboolean is_plain = value->holder != MR_TYPE_OBJECT && value->type.kind != MR_KIND_STRINGS;
  MrTree *other = mr_check (c, syntax->parts[1]);
  const MrSyntax *holes[] = {
    mr_check_as_syntax (c, value, syntax),
    mr_check_as_syntax (c, is_plain ? keep_as (c, block, other, value->type, syntax) : other, syntax)
  };
  MrTree *result = mr_check_sketch (c, syntax,
                                    is_plain ? "$0 != null ? $0 : $1"
                                             : "{ var $o = Optional.ofNullable($0); return $o.orElse($1); }",
                                    holes);

  mr_check_add (c, block, result);
  block->type = result->type;
  block->holder = result->holder;
  return block;
}

MrTree *
mr_check_pipeline (MrChecker *c, const MrSyntax *syntax)
{
  if (is_called (syntax, "orElse", 1) && is_optional (syntax->parts[0]))
    return check_or_else (c, syntax);
  if (is_stream (syntax))
    return check_outlet (c, syntax, &listing, syntax);
  if (!is_stream (syntax->parts[0]))
    return NULL;

  const MrSyntax *end = is_called (syntax, "collect", 1) ? syntax->parts[1] : syntax;
  for (gsize i = 0; i < G_N_ELEMENTS (outlets); i++)
    if (is_called (end, outlets[i].name, outlets[i].n_arguments))
      return check_outlet (c, syntax->parts[0], &outlets[i], end);
  return summarise (c, check_outlet (c, syntax->parts[0], &listing, syntax), end);
}
