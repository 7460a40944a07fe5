/* Prints the nanoseconds that each expression takes for a row, over batches of made-up orders that are in
 * cache. With no arguments, it times one of each family. */
#include "tests/engine/expr/rig.h"

enum { N_ROWS = 1024, N_BATCHES = 64, N_ROUNDS = 8 };

static const char *const families[] = { "quantity >= 3",
                                        "status != \"cancelled\" && quantity >= 3",
                                        "quantity * 2 + 1",
                                        "price * quantity",
                                        "price + 0.5 > 100",
                                        "price.setScale(1, RoundingMode.HALF_UP)",
                                        "price / quantity",
                                        "weight * 1.5 + quantity",
                                        "quantity > 5 ? \"bulk\" : status",
                                        "status.toUpperCase()",
                                        "status + \":\" + product",
                                        "product + quantity",
                                        "product.trim().length()",
                                        "product.substring(0, 3)",
                                        "product.startsWith(\"gar\")",
                                        "product.contains(\"en\")",
                                        "product < \"m\"",
                                        "status.equalsIgnoreCase(\"PAID\")",
                                        "product.replace(\"e\", \"\")",
                                        "product.matches(\"[a-z]+ .*\")",
                                        "new SimpleDateFormat(\"dd/MM/yyyy\").format(day)",
                                        "new SimpleDateFormat(\"yyyy-MM-dd\").parse(text)",
                                        "Integer.parseInt(text.substring(0, 4))",
                                        "String.valueOf(weight)",
                                        "String.format(\"%05d\", quantity)",
                                        NULL };

static char *
make_value (const char *name, GRand *rand)
{
  static const char *const statuses[] = { "new", "paid", "shipped", "delivered", "cancelled" };
  static const char *const products[] = { "pen", "garden hose", "kettle", "reading lamp, green", " chair " };
  gint32 number = g_rand_int_range (rand, 0, 100000);

  if (g_str_equal (name, "status") || g_str_equal (name, "product"))
    return g_strdup_printf ("\"%s\"", (*name == 's' ? statuses : products)[number % 5]);
  if (g_str_equal (name, "quantity"))
    return g_strdup_printf ("%d", number % 9 + 1);
  if (g_str_equal (name, "day"))
    return g_strdup_printf ("new Date(%d * 86400000L)", 16000 + number % 3650);
  if (g_str_equal (name, "text"))
    return g_strdup_printf ("\"20%02d-%02d-%02d\"", number % 25, number % 12 + 1, number % 28 + 1);
  return g_strdup_printf ("%d.%02d", number / 100, number % 100);
}

/* Batches differ, or the processor would learn the branches of one by heart. */
static void
fill (Rig *rig, MrColumn *batches[N_BATCHES])
{
  static const struct {
    const char *name;
    MrType type;
  } fields[] = { { "status", MR_TYPE_STRING }, { "product", MR_TYPE_STRING }, { "quantity", MR_TYPE_INT },
                 { "price", MR_TYPE_DECIMAL }, { "weight", MR_TYPE_DOUBLE },  { "day", MR_TYPE_DATE },
                 { "text", MR_TYPE_STRING } };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  guint32 order[N_ROWS];

  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++) {
    g_autoptr (GPtrArray) values = g_ptr_array_new_with_free_func (g_free);

    while (values->len < N_ROWS)
      g_ptr_array_add (values, make_value (fields[i].name, rand));
    rig_add (rig, mr_field_new (fields[i].name, fields[i].type),
             rig_column (rig, fields[i].type, (const char *const *) values->pdata, N_ROWS));
  }
  for (guint batch = 0; batch < N_BATCHES; batch++) {
    batches[batch] = mr_arena_array (rig->arena, MrColumn, rig->schema->count);
    for (guint row = 0; row < N_ROWS; row++)
      order[row] = g_rand_int_range (rand, 0, N_ROWS);
    for (guint i = 0; i < rig->schema->count; i++)
      batches[batch][i] = mr_column_take (&rig->columns[i], order, N_ROWS, rig->arena);
  }
}

static double
best_time (Rig *rig, const MrExpr *expr, MrColumn *const *batches)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (MrField) field = mr_expr_field (expr, "result");
  gint64 best = G_MAXINT64;

  for (guint round = 0; round < N_ROUNDS; round++) {
    gint64 start = g_get_monotonic_time ();

    for (guint batch = 0; batch < N_BATCHES; batch++) {
      MrFrame frame = { .env = rig->env,
                        .arena = arena,
                        .length = N_ROWS,
                        .slots = (const MrColumn *const *) &batches[batch],
                        .faults = &(MrFaults){ 0 } };
      MrRows rows = mr_rows_all (N_ROWS);

      if (field->type == MR_TYPE_BOOLEAN)
        mr_expr_test (expr, &frame, rows);
      else
        mr_expr_eval (expr, &frame, &rows);
      mr_arena_reset (arena);
    }

    gint64 micros = g_get_monotonic_time () - start;
    best = MIN (best, micros);
  }
  return 1000.0 * (double) best / (N_ROWS * N_BATCHES);
}

int
main (int argc, char **argv)
{
  g_autoptr (Rig) rig = rig_new (&(MrEnvSettings){ 0 }, N_ROWS);
  MrColumn *batches[N_BATCHES];

  fill (rig, batches);
  for (const char *const *source = argc > 1 ? (const char *const *) argv + 1 : families; *source; source++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (MrExpr) expr = mr_expr_compile (rig->scope, *source, &error);

    if (!expr) {
      g_printerr ("%s\n", error->message);
      return 1;
    }
    g_print ("%6.1f  %s\n", best_time (rig, expr, batches), *source);
  }
  return 0;
}
