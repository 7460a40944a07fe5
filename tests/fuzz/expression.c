/* Java: an expression, statements, a template or a class with main(). It is compiled and evaluated over a few
 * rows, and can reach no file. A comment at its start asks for Talend's habits. */
#include "engine/data/error.h"
#include "engine/data/zone.h"
#include "tests/engine/expr/rig.h"
#include "tests/fuzz/target.h"

enum { N_ROWS = 3, OBJECT_MEMORY = 8 << 20 };

static const struct {
  const char *name;
  MrType type;
  const char *values[N_ROWS];
} columns[] = {
  { "name", MR_TYPE_STRING, { "\"Ann 12\"", "null", "\"z\\u00fc\\ud83d\\ude00\"" } },
  { "quantity", MR_TYPE_INT, { "3", "-2147483648", "2147483647" } },
  { "ACCT-ID", MR_TYPE_LONG, { "0", "Long.MIN_VALUE", "Long.MAX_VALUE" } },
  { "price", MR_TYPE_DECIMAL, { "1.50", "-92233720368547758.07", "0.00" } },
  { "rate", MR_TYPE_DOUBLE, { "0.1", "-1e300", "Double.NaN" } },
  { "flag", MR_TYPE_BOOLEAN, { "true", "false", "null" } },
  { "at", MR_TYPE_TIMESTAMP, { "new Date(-1L)", "new Date(1709633730123L)", "null" } },
  { "raw", MR_TYPE_BYTES, { "new byte[] {-1, 0}", "\"\".getBytes()", "\"ab\".getBytes()" } },
};

static char *
lead_nowhere (const char *path, gconstpointer data)
{
  return g_strdup ("/dev/null/nowhere");
}

static gboolean
refuse_files (const char *path, gconstpointer data, GError **error)
{
  return mr_fail (error, MR_ERROR_INVALID, "there are no files");
}

static Rig *
new_rig (gboolean as_talend)
{
  static Rig *table;
  static GTimeZone *paris;

  if (!table) {
    table = rig_new (&(MrEnvSettings){ 0 }, N_ROWS);
    paris = mr_zone_new_named ("Europe/Paris");
    for (gsize i = 0; i < G_N_ELEMENTS (columns); i++)
      rig_add (table, mr_field_new (columns[i].name, columns[i].type),
               rig_column (table, columns[i].type, columns[i].values, N_ROWS));
  }

  Rig *rig = rig_new (&(MrEnvSettings){ .zone = as_talend ? paris : NULL,
                                        .wrap_overflow = as_talend,
                                        .lenient_dates = as_talend,
                                        .object_memory = OBJECT_MEMORY,
                                        .resolve_path = lead_nowhere,
                                        .admits = refuse_files,
                                        .cancel = fuzz_deadline () },
                      N_ROWS);
  for (guint i = 0; i < table->schema->count; i++)
    rig_add (rig, mr_field_ref (table->schema->fields[i]), table->columns[i]);
  mr_env_set_context (rig->env, "folder", &(MrValue){ .type = MR_TYPE_STRING, .text = mr_text_of ("/data") });
  mr_env_put (rig->env, "read_NB_LINE", &(MrValue){ .type = MR_TYPE_LONG, .integer = 42 });
  return rig;
}

static MrExpr *
compile (Rig *rig, const char *code)
{
  const char *class = strstr (code, "public class ");
  MrExpr *expr;

  if (class && mr_env_add_routine (rig->env, mr_text_of (code), NULL)) {
    const char *name = class + strlen ("public class ");

    return mr_expr_compile_statements (
        rig->scope,
        mr_arena_printf (rig->arena, "%.*s.main(new String[] {\".\"});", (int) strcspn (name, " {"), name),
        NULL);
  }
  if (strstr (code, "${") && (expr = mr_expr_compile_template (rig->scope, code, NULL)))
    return expr;
  if (strchr (code, ';') && (expr = mr_expr_compile_statements (rig->scope, code, NULL)))
    return expr;
  return mr_expr_compile (rig->scope, code, NULL);
}

gboolean
fuzz_expression (MrText input)
{
  g_autofree char *code = g_utf8_make_valid (input.size ? input.data : "", (gssize) input.size);
  g_autoptr (Rig) rig = new_rig (g_str_has_prefix (code, "/*"));
  g_autoptr (MrExpr) expr = compile (rig, code);
  const MrColumn *slot = rig->columns;
  MrFrame frame = {
    .env = rig->env, .arena = rig->arena, .length = N_ROWS, .slots = &slot, .faults = &(MrFaults){ 0 }
  };

  if (!expr)
    return FALSE;
  for (guint32 row = 0; row < N_ROWS; row++)
    mr_expr_eval (expr, &frame, &(MrRows){ &row, 1 });
  if (!(mr_expr_effects (expr) & MR_EXPR_WRITES_STATE)) {
    MrRows all = mr_rows_all (N_ROWS);

    frame.faults = &(MrFaults){ 0 };
    mr_expr_eval (expr, &frame, &all);
  }
  return TRUE;
}
