/* What the engine relies on: scopes, fields, effects, splits, limits, and the manual's list of functions. */
#include "engine/expr/library/table.h"
#include "engine/expr/syntax/source.h"
#include "tests/engine/expr/rig.h"

static MrExpr *
compile (const MrScope *scope, const char *source)
{
  g_autoptr (GError) error = NULL;
  MrExpr *expr = mr_expr_compile (scope, source, &error);

  g_assert_no_error (error);
  return expr;
}

static Rig *
new_rig (void)
{
  Rig *rig = rig_new (&(MrEnvSettings){ 0 }, 4);

  rig_add (rig, mr_field_new ("n", MR_TYPE_LONG),
           rig_column (rig, MR_TYPE_LONG, (const char *[]){ "1", "null", "3", "0" }, 4))
      ->length = 9;
  return rig;
}

static gboolean
uses (const MrScope *scope, const char *source, guint slot, guint column)
{
  g_autoptr (MrExpr) expr = compile (scope, source);
  gboolean used[4] = { 0 };

  mr_expr_mark_used (expr, slot, used);
  return used[column];
}

static void
test_scope (void)
{
  g_autoptr (Rig) rig = new_rig ();
  g_autoptr (MrSchema) lookup = mr_schema_new ();
  g_autoptr (MrSchema) spare = mr_schema_new ();
  g_autoptr (GError) error = NULL;

  g_assert_cmpuint (mr_scope_add_row (rig->scope, "look-up", lookup), ==, 1);
  mr_scope_add_fallback (rig->scope);
  mr_schema_add (spare, mr_field_new ("n", MR_TYPE_INT));
  mr_schema_add (spare, mr_field_new ("A-B", MR_TYPE_INT));
  mr_schema_add (spare, mr_field_new ("A_B", MR_TYPE_INT));
  mr_schema_add (spare, mr_field_new ("spare", MR_TYPE_STRING));
  mr_scope_add_row (rig->scope, "spare", spare);
  g_assert_true (uses (rig->scope, "n", 0, 0));
  g_assert_false (uses (rig->scope, "n", 2, 0));
  g_assert_true (uses (rig->scope, "A_B", 2, 2));
  g_assert_true (uses (rig->scope, "spare[\"A-B\"]", 2, 1));
  g_assert_true (uses (rig->scope, "spare.length()", 2, 3));

  mr_schema_add (lookup, mr_field_new ("n", MR_TYPE_INT));
  g_assert_true (uses (rig->scope, "look_up.n", 1, 0));
  g_assert_null (mr_expr_compile (rig->scope, "n", &error));
  g_assert_cmpstr (error->message, ==, "column 1: \"n\" is ambiguous. Write row1.n or look_up.n.");
}

static void
test_bare_column (void)
{
  g_autoptr (Rig) rig = new_rig ();
  g_autoptr (MrExpr) bare = compile (rig->scope, "(row1.n)");
  g_autoptr (MrExpr) sum = compile (rig->scope, "n + 0");
  g_autoptr (MrField) kept = mr_expr_field (bare, "copy");
  g_autoptr (MrField) made = mr_expr_field (sum, "sum");
  MrFrame frame = { .env = rig->env,
                    .arena = rig->arena,
                    .length = 4,
                    .slots = (const MrColumn *[]){ rig->columns },
                    .faults = &(MrFaults){ 0 } };
  MrRows rows = mr_rows_all (4);

  g_assert_cmpstr (kept->name, ==, "copy");
  g_assert_cmpint (kept->length, ==, 9);
  g_assert_cmpint (made->type, ==, MR_TYPE_LONG);
  g_assert_cmpint (made->length, ==, MR_UNSET);
  g_assert_true (mr_expr_eval (bare, &frame, &rows).ints == rig->columns[0].ints);
}

static char *
list_rows (MrRows rows)
{
  GString *text = g_string_new (NULL);

  MR_EACH_ROW (row, rows)
    g_string_append_printf (text, "%u", row);
  return g_string_free (text, FALSE);
}

static void
test_split (void)
{
  static const struct {
    const char *source, *yes, *no;
    guint n_faults;
  } cases[] = {
    { "n > 0", "02", "3", 1 },
    { "n != null && 6 / n > 2", "0", "12", 1 },
    { "1 < 2", "0123", "", 0 },
    { "n == null ? null : n == 7", "", "023", 1 },
  };
  g_autoptr (Rig) rig = new_rig ();

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (MrExpr) expr = compile (rig->scope, cases[i].source);
    MrFrame frame = { .env = rig->env,
                      .arena = rig->arena,
                      .length = 4,
                      .slots = (const MrColumn *[]){ rig->columns },
                      .faults = &(MrFaults){ 0 } };
    MrSplit split = mr_expr_test (expr, &frame, mr_rows_all (4));
    g_autofree char *yes = list_rows (split.yes), *no = list_rows (split.no);

    g_assert_cmpstr (yes, ==, cases[i].yes);
    g_assert_cmpstr (no, ==, cases[i].no);
    g_assert_cmpuint (frame.faults->count, ==, cases[i].n_faults);
  }
}

static void
test_effects (void)
{
  static const char routine[] =
      "class R { static int count; static final Map<Integer, String> CODES = new HashMap<>();"
      "  static { CODES.put(1, \"a\"); }"
      "  static String pure(int n) { List<String> all = new ArrayList<>(); StringBuilder b = new "
      "StringBuilder();"
      "    for (String code : CODES.values()) all.add(code); return b.append(all).append(n).toString(); }"
      "  static void counts() { count++; } static void clears(Map map) { map.keySet().clear(); } }";
  static const struct {
    const char *source;
    MrExprEffects effects;
  } cases[] = {
    { "long x = n + context.c; x++;", 0 },
    { "Date now = new Date();", MR_EXPR_READS_STATE },
    { "if (n > 0) System.err.println(Math.random());", MR_EXPR_READS_STATE | MR_EXPR_PRINTS },
    { "context.c++;", MR_EXPR_WRITES_STATE },
    { "globalMap.put(\"a\", 1);", MR_EXPR_READS_STATE | MR_EXPR_WRITES_STATE },
    { "List<Long> own = new ArrayList<>(); own.add(1L); own.clear();", 0 },
    { "((List) globalMap.get(\"a\")).size(); new ArrayList().add(1);", MR_EXPR_READS_STATE },
    { "List l = (List) globalMap.get(\"a\"); l.add(1);", MR_EXPR_READS_STATE | MR_EXPR_WRITES_STATE },
    { "R.pure(1);", 0 },
    { "R.pure(R.count);", MR_EXPR_READS_STATE },
    { "R.counts();", MR_EXPR_READS_STATE | MR_EXPR_WRITES_STATE },
    { "R.clears(R.CODES);", MR_EXPR_READS_STATE | MR_EXPR_WRITES_STATE },
  };
  g_autoptr (Rig) rig = new_rig ();

  mr_env_set_context (rig->env, "c", &(MrValue){ .type = MR_TYPE_INT });
  g_assert_true (mr_env_add_routine (rig->env, mr_text_of (routine), NULL));
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (MrExpr) expr = mr_expr_compile_statements (rig->scope, cases[i].source, NULL);
    g_assert_cmpint (mr_expr_effects (expr), ==, cases[i].effects);
  }
}

static char *
surround (const char *before, const char *middle, const char *after, guint times)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i <= 2 * times; i++)
    g_string_append (text, i < times ? before : i == times ? middle : after);
  return g_string_free (text, FALSE);
}

/* Each shape runs just under the limit of depth, and is refused far over it. */
static void
test_depth (void)
{
  static const char *const shapes[][3] = {
    { "(", "n", ")" },         { "", "n", " + 1" },          { "- ", "n", "" },
    { "(long) ", "n", "" },    { "n == 7 ? 7 : ", "n", "" }, { "n > 0 ? ", "n", " : 0" },
    { "Math.abs(", "n", ")" }, { "", "n", ".longValue()" },
  };
  g_autoptr (Rig) rig = new_rig ();

  for (gsize i = 0; i < G_N_ELEMENTS (shapes); i++) {
    g_autofree char *deep = surround (shapes[i][0], shapes[i][1], shapes[i][2], MR_SOURCE_MOST_DEPTH - 2);
    g_autofree char *deeper = surround (shapes[i][0], shapes[i][1], shapes[i][2], 20 * MR_SOURCE_MOST_DEPTH);
    g_autoptr (MrExpr) expr = compile (rig->scope, deep);
    g_autoptr (GError) error = NULL;

    g_assert_cmpint (rig_run (rig, expr)[2].value.integer, ==, i == 1 ? MR_SOURCE_MOST_DEPTH + 1 : 3);
    g_assert_null (mr_expr_compile (rig->scope, deeper, &error));
    g_assert_true (g_str_has_suffix (error->message, "this is nested more than 2500 deep"));
  }
}

static void
test_size (void)
{
  g_autoptr (Rig) rig = new_rig ();
  g_autofree char *list = surround ("n == 9 || ", "n == 3", "", 2 * MR_SOURCE_MOST_DEPTH);
  g_autofree char *blocks = surround ("{ if (true) ", ";", "}", 20 * MR_SOURCE_MOST_DEPTH);
  g_autofree char *blank = g_strnfill (MR_SOURCE_MOST_BYTES + 1, ' ');
  g_autoptr (MrExpr) expr = compile (rig->scope, list);
  g_autoptr (GError) too_deep = NULL;
  g_autoptr (GError) too_long = NULL;

  g_assert_true (rig_run (rig, expr)[2].value.integer);
  g_assert_null (mr_expr_compile_statements (rig->scope, blocks, &too_deep));
  g_assert_true (g_str_has_suffix (too_deep->message, "this is nested more than 2500 deep"));
  g_assert_null (mr_expr_compile (rig->scope, blank, &too_long));
  g_assert_cmpstr (too_long->message, ==, "the code is past the limit of 1 MiB");
}

static void
test_long_text_is_stopped (void)
{
  static const char *const sources[] = { "\"ab\".repeat(1 << 20).length()",
                                         "TalendString.getAsciiRandomString(60000000).length()" };
  g_autoptr (MrCancel) cancel = mr_cancel_new (NULL);
  g_autoptr (Rig) rig = rig_new (&(MrEnvSettings){ .cancel = cancel }, 1);

  mr_cancel_set (cancel);
  for (gsize i = 0; i < G_N_ELEMENTS (sources); i++) {
    g_autoptr (MrExpr) expr = compile (rig->scope, sources[i]);

    g_assert_true (g_str_has_suffix (rig_run (rig, expr)->fault, "the code was stopped"));
  }
}

/* However long the chain, the arena ends up holding little more than the result. */
static void
test_long_sum (void)
{
  enum { LENGTH = 2048, N_TERMS = 2000 };
  g_autoptr (Rig) rig = new_rig ();
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autofree char *source = surround ("", "n", " + n", N_TERMS - 1);
  g_autoptr (MrExpr) expr = compile (rig->scope, source);
  MrColumn column = mr_column_new (MR_TYPE_LONG, LENGTH, rig->arena);
  MrFrame frame = { .env = rig->env,
                    .arena = arena,
                    .length = LENGTH,
                    .slots = (const MrColumn *[]){ &column },
                    .faults = &(MrFaults){ 0 } };
  MrRows rows = mr_rows_all (LENGTH);
  const char *start = mr_arena_reserve (arena, 1 << 20);

  for (guint32 row = 0; row < LENGTH; row++)
    column.ints[row] = row;

  MrColumn sums = mr_expr_eval (expr, &frame, &rows);
  for (guint32 row = 0; row < LENGTH; row++)
    g_assert_cmpint (sums.ints[row], ==, (gint64) row * N_TERMS);
  g_assert_cmpuint ((guintptr) arena->next - (guintptr) start, <, 1 << 17);
}

/* Source that is mostly wrong gets an error or runs; it never crashes. */
static void
test_jumbles (void)
{
  static const char *const tokens[] = {
    "n",
    "row1",
    "x",
    "context",
    "c",
    "null",
    "1",
    "2.5",
    "\"a\"",
    "'b'",
    "true",
    "(",
    ")",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ".",
    ".",
    ",",
    ";",
    "?",
    ":",
    "+",
    "-",
    "*",
    "<",
    ">",
    "==",
    "!",
    "&&",
    "=",
    "+=",
    "++",
    "int",
    "String",
    "Object",
    "var",
    "new",
    "if",
    "else",
    "instanceof",
    "Math",
    "abs",
    "length",
    "globalMap.get(\"k\")",
    "System.out.println()",
    "\"a,b\".split(\",\")",
    "RoundingMode.UP",
    "new Date(0)",
    "equals",
    "${",
    "\\",
    "\"",
  };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (Rig) rig = new_rig ();
  MrArenaMark mark = mr_arena_mark (rig->arena);
  guint n_compiled = 0;

  mr_env_set_context (rig->env, "c", &(MrValue){ .type = MR_TYPE_INT });
  for (guint i = 0; i < 60000; i++) {
    g_autoptr (GString) source = g_string_new (i % 3 == 1 ? "Object x = " : i % 3 == 2 ? "${" : "");
    g_autoptr (GError) error = NULL;

    for (gint32 left = g_rand_int_range (rand, 1, 7); left > 0; left--)
      g_string_append_printf (source, "%s ", tokens[g_rand_int_range (rand, 0, G_N_ELEMENTS (tokens))]);
    g_string_append (source, i % 3 == 2 ? "}" : "");

    g_autoptr (MrExpr) expr = (i % 3 == 1   ? mr_expr_compile_statements
                               : i % 3 == 2 ? mr_expr_compile_template
                                            : mr_expr_compile) (rig->scope, source->str, &error);
    g_assert_true (expr || g_str_has_prefix (error->message, "column "));
    if (expr)
      rig_run (rig, expr);
    n_compiled += expr != NULL;
    mr_arena_rewind (rig->arena, mark);
  }
  g_assert_cmpuint (n_compiled, >, 1000);
}

/* A row for each entry with help, and for the entries after it that have none. */
static char *
function_list (void)
{
  GString *list = g_string_new ("| Functions | |\n|---|---|\n");

  for (const MrFunction *const *table = mr_function_tables; *table; table++)
    for (const MrFunction *first = *table, *next; first->signature; first = next) {
      g_string_append (list, "| ");
      for (next = first; next == first || (next->signature && !next->help); next++) {
        g_string_append_printf (list, "%s`%s`", next == first ? "" : "<br>", next->signature);
        if (next->types)
          g_string_append_printf (list, " for %s", next->types);
      }
      g_assert_nonnull (first->help);
      g_string_append_printf (list, " | %s |\n", first->help);
    }
  return g_string_free (list, FALSE);
}

/* The list ends the page. With MILLRACE_UPDATE set, this writes it. */
static void
test_manual (void)
{
  g_autofree char *path = g_test_build_filename (G_TEST_DIST, "docs", "expression-functions.md", NULL);
  g_autofree char *list = function_list (), *page = NULL;

  g_assert_true (g_file_get_contents (path, &page, NULL, NULL));

  const char *table = strstr (page, "| Functions |");
  g_assert_nonnull (table);
  if (g_getenv ("MILLRACE_UPDATE")) {
    g_autofree char *updated = g_strdup_printf ("%.*s%s", (int) (table - page), page, list);
    g_assert_true (g_file_set_contents (path, updated, -1, NULL));
  } else if (!g_str_equal (table, list)) {
    g_test_fail_printf ("%s is out of date. Run this test with MILLRACE_UPDATE=1.", path);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/expr/scope", test_scope);
  g_test_add_func ("/expr/bare-column", test_bare_column);
  g_test_add_func ("/expr/split", test_split);
  g_test_add_func ("/expr/effects", test_effects);
  g_test_add_func ("/expr/depth", test_depth);
  g_test_add_func ("/expr/size", test_size);
  g_test_add_func ("/expr/long-text-is-stopped", test_long_text_is_stopped);
  g_test_add_func ("/expr/long-sum", test_long_sum);
  g_test_add_func ("/expr/jumbles", test_jumbles);
  g_test_add_func ("/expr/manual", test_manual);
  return g_test_run ();
}
