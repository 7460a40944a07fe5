/* Holds random expressions and statements against a real JDK: the same value of the same class, the same
 * output, and a fault in just the rows where Java throws. MILLRACE_SEED picks other programs. */
#include "engine/data/convert.h"
#include "engine/expr/utf16.h"
#include "tests/engine/expr/random-java.h"
#include "tests/engine/expr/rig.h"

#include <glib/gstdio.h>
#include <math.h>

enum { N_PROGRAMS = 2500, N_ROWS = 16, MOST_REPORTED = 10 };

/* Prints a line for each program and row, as describe() does. */
static const char java_head[] =
    "import java.math.*; import java.text.*; import java.util.*;\n"
    "public class Programs {\n"
    "  static StringBuilder printed;\n"
    "  static void print(Object o) { printed.append(o); }\n"
    "  static void println(Object o) { printed.append(o).append('\\n'); }\n"
    "  static BigDecimal quotient(BigDecimal a, BigDecimal b) {\n"
    "    BigDecimal q = a.divide(b, MathContext.DECIMAL128);\n"
    "    return q.setScale(Math.max(q.scale(), 0));\n"
    "  }\n"
    "  static String quote(String text) {\n"
    "    StringBuilder out = new StringBuilder();\n"
    "    text.codePoints().forEach(c -> out.append(c >= 32 && c < 127 ? (char) c : \"<\" + c + \">\"));\n"
    "    return out.toString();\n"
    "  }\n"
    "  static String show(Object o) {\n"
    "    if (o == null) return \"null\";\n"
    "    Object shown = o instanceof Date ? (Object) ((Date) o).getTime()\n"
    "      : o instanceof Double || o instanceof Float ? (Object) Double.doubleToLongBits(((Number) "
    "o).doubleValue()) : o;\n"
    "    return o.getClass().getSimpleName() + \" \" + quote(shown.toString());\n"
    "  }\n"
    "  public static void main(String[] args) throws Exception {\n"
    "    Locale.setDefault(Locale.US);\n"
    "    TimeZone.setDefault(TimeZone.getTimeZone(args[1]));\n"
    "    StringBuilder out = new StringBuilder();\n"
    "    for (int n = 0; n < Integer.parseInt(args[0]); n++) {\n"
    "      java.lang.reflect.Method program = Programs.class.getDeclaredMethod(\"program\" + n);\n"
    "      for (int row = 0; load(row); row++) {\n"
    "        printed = new StringBuilder();\n"
    "        try { out.append(show(program.invoke(null))); }\n"
    "        catch (java.lang.reflect.InvocationTargetException e) { out.append(\"throws\"); }\n"
    "        out.append(' ').append(quote(printed.toString())).append('\\n');\n"
    "      }\n"
    "    }\n"
    "    System.out.print(out);\n"
    "  }\n";

static void
quote (GString *out, MrText text)
{
  for (const char *at = text.data, *end = at + text.size; at < end;) {
    gunichar c = mr_utf8_next (&at, end);
    g_string_append_printf (out, c >= 32 && c < 127 ? "%c" : "<%u>", c);
  }
}

static void
show (GString *out, MrValue value, MrArena *arena)
{
  g_string_append_printf (out, "%s ", mr_kind_class (value.type));
  if (mr_type_storage (value.type) == MR_STORAGE_REAL)
    g_string_append_printf (out, "%" G_GINT64_FORMAT,
                            isnan (value.real) ? 0x7FF8000000000000 : value.integer);
  else if (value.type == MR_TYPE_TIMESTAMP)
    g_string_append_printf (out, "%" G_GINT64_FORMAT, value.integer / 1000);
  else if (value.type == MR_TYPE_DECIMAL)
    quote (out, mr_decimal_format_scientific (value.decimal, arena));
  else
    quote (out, mr_value_format (&value, NULL, arena));
}

static char *
describe (const Outcome *outcome, MrArena *arena)
{
  GString *out = g_string_new (NULL);

  if (outcome->fault || outcome->value.null)
    g_string_append (out, outcome->fault ? "throws" : "null");
  else
    show (out, outcome->value, arena);
  quote (g_string_append_c (out, ' '), outcome->printed);
  return g_string_free (out, FALSE);
}

/* Fills the rig, and gives the class the same rows as fields. */
static void
make_rows (RandomJava *java, Rig *rig, GString *class)
{
  g_autoptr (GString) load = g_string_new (NULL);

  for (const RandomColumn *column = random_columns; column->name; column++) {
    const char *values[N_ROWS + 1] = { 0 }, *type = mr_kind_class (column->type);

    for (guint row = 0; row < N_ROWS; row++)
      values[row] = random_java_value (java, column);
    rig_add (rig, mr_field_new (column->name, column->type), rig_column (rig, column->type, values, N_ROWS));

    g_autofree char *list = g_strjoinv (", ", (char **) values);
    g_string_append_printf (class, "  static %s %s; static %s[] all_%s = { %s };\n", type, column->name, type,
                            column->name, list);
    g_string_append_printf (load, "%s = all_%s[row]; ", column->name, column->name);
  }
  g_string_append_printf (class,
                          "  static boolean load(int row) { if (row == %d) return false; %sreturn true; }\n",
                          N_ROWS, load->str);
}

static gboolean
is_statements (guint program)
{
  return program % 10 == 0;
}

static char *
run (const char *folder, const char *const *argv)
{
  g_autoptr (GError) error = NULL;
  char *output;
  int status;

  g_spawn_sync (folder, (char **) argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, &status,
                &error);
  g_assert_no_error (error);
  g_assert_cmpint (status, ==, 0);
  return output;
}

static GStrv
run_java (const char *class, const char *zone)
{
  g_autofree char *folder = g_dir_make_tmp ("millrace-jdk-XXXXXX", NULL),
                  *count = g_strdup_printf ("%d", N_PROGRAMS);
  g_autofree char *source = g_build_filename (folder, "Programs.java", NULL),
                  *compiled = g_build_filename (folder, "Programs.class", NULL);

  g_assert_true (g_file_set_contents (source, class, -1, NULL));
  g_free (
      run (folder, (const char *[]){ "javac", "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-nowarn",
                                     "-XDstringConcat=inline", "-XDsuppressNotes", source, NULL }));

  g_autofree char *output =
      run (folder,
           (const char *[]){ "java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8",
                             "-Duser.language=en", "-Duser.country=US", "-Dsun.reflect.inflationThreshold=99",
                             "-cp", folder, "Programs", count, zone, NULL });
  g_unlink (source);
  g_unlink (compiled);
  g_rmdir (folder);
  return g_strsplit (output, "\n", -1);
}

/* Gives whether all rows agree, and counts those that have a value. */
static gboolean
agrees (Rig *rig, const char *source, gboolean statements, char **expected, guint *n_values)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (MrExpr) expr =
      (statements ? mr_expr_compile_statements : mr_expr_compile) (rig->scope, source, &error);

  if (!expr) {
    g_test_message ("%s\n  %s", source, error->message);
    return FALSE;
  }

  const Outcome *outcomes = rig_run (rig, expr);
  for (guint row = 0; row < N_ROWS; row++) {
    g_autofree char *found = describe (&outcomes[row], rig->arena);
    const char *fault = outcomes[row].fault;

    *n_values += !fault;
    if (!g_str_equal (found, expected[row]) && !(fault && strstr (fault, "past the limit"))) {
      g_test_message ("%s\n  row %u: Java: %s\n  Millrace: %s %s", source, row, expected[row], found,
                      fault ? fault : "");
      return FALSE;
    }
  }
  return TRUE;
}

static void
add_program (GString *class, guint number, GString *code)
{
  g_string_replace (code, "System.out.", "", 0);
  g_string_append_printf (class, "  static Object program%u() throws Exception { %s%s }\n", number,
                          is_statements (number) ? code->str : "return ",
                          is_statements (number) ? " return null;" : g_string_append_c (code, ';')->str);
}

static void
test_jdk (void)
{
  g_autofree char *javac = g_find_program_in_path ("javac");
  g_autoptr (GTimeZone) zone = g_time_zone_new_identifier ("America/New_York");
  const char *seed = g_getenv ("MILLRACE_SEED");

  if (!javac) {
    g_test_skip ("no JDK is installed");
    return;
  }

  g_autoptr (GRand) rand = g_rand_new_with_seed (seed ? g_ascii_strtoull (seed, NULL, 10) : 1);
  g_autoptr (RandomJava) java = random_java_new (rand);
  g_autoptr (Rig) rig = rig_new (&(MrEnvSettings){ .zone = zone, .wrap_overflow = TRUE }, N_ROWS);
  g_autoptr (GString) class = g_string_new (java_head);
  g_autoptr (GPtrArray) sources = g_ptr_array_new_with_free_func (g_free);
  make_rows (java, rig, class);
  for (guint i = 0; i < N_PROGRAMS; i++) {
    g_auto (RandomCode) code =
        is_statements (i) ? random_java_statements (java) : random_java_expression (java);

    g_ptr_array_add (sources, g_strdup (code.ours->str));
    add_program (class, i, code.theirs);
  }

  g_auto (GStrv) lines =
      run_java (g_string_append (class, "}\n")->str, zone ? g_time_zone_get_identifier (zone) : "UTC");
  guint n_wrong = 0, n_values = 0;
  MrArenaMark mark = mr_arena_mark (rig->arena);
  g_assert_cmpuint (g_strv_length (lines), ==, N_PROGRAMS * N_ROWS + 1);
  for (gsize i = 0; i < N_PROGRAMS && n_wrong < MOST_REPORTED; i++) {
    n_wrong += !agrees (rig, sources->pdata[i], is_statements (i), lines + i * N_ROWS, &n_values);
    mr_arena_rewind (rig->arena, mark);
  }
  g_assert_cmpuint (n_wrong, ==, 0);
  /* Programs that nearly always threw would show little. */
  g_assert_cmpuint (n_values, >, N_PROGRAMS * N_ROWS / 2);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/expr/jdk", test_jdk);
  return g_test_run ();
}
