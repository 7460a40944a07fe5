/* Makes up calls from the table of functions, with the columns of expression.c and values at the edges. */
#include "engine/expr/library/table.h"
#include "tests/fuzz/mutate.h"

enum { DEEPEST = 3 };

#define VALUES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static const char *const *const leaves[MR_N_KINDS] = {
  [MR_TYPE_STRING] = VALUES ("name", "name", "\"\"", "\"a\"", "\" a,b \"", "\"-12.50\"", "\"\\ud83d\"",
                             "\"(a)|b*\"", "\"$1\"", "\"%5s %d\"", "\"yyyy-MM-dd\"", "\"2024-02-29\"",
                             "\"dd\"", "\"#,##0.0E0\"", "\"UTF-16\"", "\"MD5\"", "\"Europe/Paris\"",
                             "\"1e999999999\"", "\"{\\\"a\\\":[1]}\"", "\"<a>1</a>\"", "(String) null"),
  [MR_TYPE_BOOLEAN] = VALUES ("flag", "true", "false"),
  [MR_TYPE_BYTE] = VALUES ("(byte) quantity", "(byte) -128"),
  [MR_TYPE_SHORT] = VALUES ("(short) quantity", "(short) -32768"),
  [MR_TYPE_INT] = VALUES ("quantity", "quantity", "0", "1", "2", "5", "-1", "64", "1000"),
  [MR_TYPE_LONG] = VALUES ("ACCT_ID", "ACCT_ID", "0L", "7L", "-1L", "1709633730123L"),
  [MR_TYPE_FLOAT] = VALUES ("(float) rate", "1.5f"),
  [MR_TYPE_DOUBLE] = VALUES ("rate", "-0.0", "2.5", "4.9e-324", "(1 / 0.0)"),
  [MR_TYPE_DECIMAL] = VALUES ("price", "price", "BigDecimal.ZERO", "new BigDecimal(\"1e40\")",
                              "new BigDecimal(\"-1.5e-40\")"),
  [MR_TYPE_CHAR] = VALUES ("'a'", "'\\0'", "'\\ud83d'", "(char) quantity"),
  [MR_TYPE_TIMESTAMP] = VALUES ("at", "at", "new Date(ACCT_ID / 1000)", "new Date(-62135769600001L)"),
  [MR_TYPE_BYTES] = VALUES ("raw"),
};

static GPtrArray *overloads;
static GHashTable *by_result; /* from a kind to an array of overloads */

static void
index_overload (const MrOverload *overload)
{
  gpointer kind = GUINT_TO_POINTER (overload->result.kind);

  if (!g_hash_table_contains (by_result, kind))
    g_hash_table_insert (by_result, kind, g_ptr_array_new ());
  g_ptr_array_add (g_hash_table_lookup (by_result, kind), (gpointer) overload);
  g_ptr_array_add (overloads, (gpointer) overload);
}

static void
index_overloads (void)
{
  g_autoptr (GPtrArray) owners = g_ptr_array_new ();

  overloads = g_ptr_array_new ();
  by_result = g_hash_table_new (NULL, NULL);
  mr_overloads_list (NULL, owners);
  for (guint i = 0; i < owners->len; i++) {
    g_autoptr (GPtrArray) names = g_ptr_array_new ();

    mr_overloads_list (owners->pdata[i], names);
    if (!g_ptr_array_find_with_equal_func (names, "new", g_str_equal, NULL))
      g_ptr_array_add (names, (char *) "new");
    for (guint k = 0; k < names->len; k++)
      for (const MrOverload *each = mr_overloads_find (owners->pdata[i], names->pdata[k]); each;
           each = each->next)
        index_overload (each);
  }
}

static void add_value (const FuzzMutator *self, GString *code, MrKind kind, guint depth);

static void
add_call (const FuzzMutator *self, GString *code, const GPtrArray *choices, guint depth)
{
  const MrOverload *call = choices->pdata[fuzz_below (self, choices->len)];
  guint first = 0, count = call->n_parameters + (call->variadic ? fuzz_below (self, 3) : 0);

  if (g_str_equal (call->name, "new"))
    g_string_append_printf (code, "new %s", call->owner);
  else if (call->is_static)
    g_string_append_printf (code, "%s.%s", call->owner, call->name);
  else {
    add_value (self, g_string_append_c (code, '('), call->parameters[first++].kind, depth);
    g_string_append_printf (code, ").%s", call->name);
  }
  if (call->is_field)
    return;
  g_string_append_c (code, '(');
  for (guint i = first; i < count; i++)
    add_value (self, g_string_append (code, i > first ? ", " : ""),
               (i < call->n_parameters ? call->parameters[i] : call->rest).kind, depth);
  g_string_append_c (code, ')');
}

static void
add_value (const FuzzMutator *self, GString *code, MrKind kind, guint depth)
{
  const GPtrArray *makers = g_hash_table_lookup (by_result, GUINT_TO_POINTER (kind));
  const char *const *values = kind < MR_N_KINDS ? leaves[kind] : NULL;

  if (values && (depth >= DEEPEST || !makers || fuzz_chance (self, 75)))
    g_string_append (code, fuzz_pick (self, values));
  else if (mr_kind_is_numeric (kind) && fuzz_chance (self, 40)) {
    add_value (self, g_string_append_c (code, '('), kind, depth + 1);
    add_value (self,
               g_string_append (code, fuzz_pick (self, VALUES (" + ", " - ", " * ", " / ", " % ", " << "))),
               kind, depth + 1);
    g_string_append_c (code, ')');
  } else if (makers && depth < 3 * DEEPEST && kind != MR_TYPE_OBJECT && kind != MR_KIND_E
             && kind != MR_KIND_V)
    add_call (self, code, makers, depth + 1);
  else if (fuzz_chance (self, 30) && depth < DEEPEST)
    add_call (self, code, overloads, depth + 1);
  else
    g_string_append (code,
                     fuzz_pick (self, VALUES ("name", "quantity", "price", "rate", "at", "null",
                                              "new ArrayList<>(List.of(1, 2))", "x -> x", "(x, y) -> 1")));
}

/* The whole becomes a call, or a name or a number in it becomes a value. */
void
fuzz_mutate_code (const FuzzMutator *self, GString *code)
{
  static const char word[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_";
  g_autoptr (GString) value = g_string_new (NULL);
  gsize start = fuzz_below (self, code->len);

  if (!overloads)
    index_overloads ();
  start += strcspn (code->str + start, "(,=");
  if (start < code->len && fuzz_chance (self, 40)) {
    start += 1 + strspn (code->str + start + 1, " ");

    gsize size = strspn (code->str + start, word);
    add_value (self, value,
               g_ascii_isdigit (code->str[start]) ? MR_TYPE_INT : fuzz_below (self, MR_TYPE_BYTES), 1);
    g_string_insert (g_string_erase (code, (gssize) start, (gssize) size), (gssize) start, value->str);
    return;
  }

  gboolean is_statement = fuzz_chance (self, 30);
  g_string_assign (code, fuzz_chance (self, 30) ? "/**/" : "");
  add_call (self, g_string_append (code, is_statement ? "" : "\"\" + "), overloads, 0);
  g_string_append (code, is_statement ? ";" : "");
}
