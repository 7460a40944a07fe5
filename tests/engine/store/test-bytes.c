/* Keys against plain comparison, and packed rows against the values that they were made of. */
#include "engine/data/convert.h"
#include "engine/data/dice.h"
#include "engine/store/code-kernels.h"
#include "engine/store/codes.h"
#include "engine/store/keys.h"
#include "engine/store/pack.h"

#include <math.h>

enum { N_ROWS = 150 };

static MrDice dice = 1;

typedef struct {
  MrType type;
  const char *values; /* with `|` between them */
} Kind;

static const Kind kinds[] = {
  { MR_TYPE_LONG,
    "0|1|-1|2|-2|61|62|127|128|255|256|-255|-256|-257|65535|65536|576460752303423487|576460752303423488|"
    "-576460752303423488|-576460752303423489|9223372036854775807|-9223372036854775808" },
  { MR_TYPE_BOOLEAN, "true|false" },
  { MR_TYPE_CHAR, "a|A|b|é" },
  { MR_TYPE_DATE, "1970-01-01|1969-12-31|0001-01-01|2024-02-29|9999-12-31" },
  { MR_TYPE_DOUBLE, "0.0|-0.0|1|-1|1e-320|-1e-320|1e308|-1e308|Infinity|-Infinity|NaN" },
  { MR_TYPE_DECIMAL, "0.000|1.500|-1.500|1.050|1.005|-0.001|0.999|-0.999|1.000|-1.000|9223372036854775.807|-"
                     "9223372036854775.808" },
  { MR_TYPE_DECIMAL,
    "0|0.00|1.5|1.50|1.500000000000000000000000000000000000000000000|1.5000000000000000000001|-1.5|-1.50|"
    "1.05|0.1|0.01|0.001|0.101|1E+3|1000|0.999999999999999999|-0.000000000000000001|1E-30|-1E-30|"
    "9223372036854775807|9223372036854775807.5|9223372036854775808|-9223372036854775808|"
    "-9223372036854775808.5|-9223372036854775809|1E+19|10000000000000000000.0|1E+300|2E+300|-1E+300|"
    "-2E+300|-1E+299|-123456789012345678901234567890123456789012345678901234567890.25|0E+5" },
  { MR_TYPE_STRING,
    "|a|A|ab|a "
    "b|b|\x01|a\x01|é|É|\xef\xbf\xbd|\xf0\x9f\x98\x80|\xf4\x8f\xbf\xbf|0123456789abcdef|0123456789abcdefg|"
    "a text of more than sixty-four bytes, which is more than two steps of a copy" },
  { MR_TYPE_BYTES, "|00|0000|00FF|0001|01|FF|FF00|FFFF" },
  { MR_TYPE_DECIMAL, "0.000|-0.001|1.500|18014398509481.983|-18014398509481.984" },
  { MR_TYPE_DECIMAL, "18014398509481.984|-18014398509481.985|1E-31|1E-32" },
  { MR_TYPE_STRING,
    "thirty bytes are the most here|thirty-one have a longer code: a|"
    "a text of ninety-seven bytes, which is the least that takes all of the four steps of a longer copy" },
};

/* The kind's values in turn, and then at random, with nulls. */
static MrColumn
make_column (const Kind *kind, MrArena *arena)
{
  g_auto (GStrv) texts = g_strsplit (kind->values, "|", -1);
  gint32 count = (gint32) g_strv_length (texts);
  MrColumn column = mr_column_new (kind->type, N_ROWS, arena);

  column.scale = kind->type == MR_TYPE_DECIMAL ? 3 : 0;
  for (gint32 row = 0; row < N_ROWS; row++) {
    gint32 pick = row <= count ? row : (gint32) (mr_dice_next (&dice) % (guint) (count + 1));
    MrValue value = { .type = kind->type, .null = TRUE };

    if (pick < count)
      g_assert_null (mr_value_parse (kind->type, mr_text_copy (mr_text_of (texts[pick]), arena),
                                     &(MrSpelling){ 0 }, arena, &value));
    mr_column_set (&column, (guint32) row, &value, arena);
  }
  return column;
}

static int
sign (int order)
{
  return (order > 0) - (order < 0);
}

static int
compare_texts (MrText a, MrText b)
{
  int order = memcmp (a.data, b.data, MIN (a.size, b.size));

  return order ? sign (order) : (a.size > b.size) - (a.size < b.size);
}

static int
compare_values (MrValue a, MrValue b)
{
  if (a.null || b.null)
    return !a.null - !b.null;
  switch (mr_type_storage (a.type)) {
  case MR_STORAGE_TEXT:
    return compare_texts (a.text, b.text);
  case MR_STORAGE_DECIMAL:
    return sign (mr_decimal_compare (a.decimal, b.decimal));
  case MR_STORAGE_REAL:
    return isnan (a.real) || isnan (b.real) ? !!isnan (a.real) - !!isnan (b.real)
                                            : (a.real > b.real) - (a.real < b.real);
  default:
    return (a.integer > b.integer) - (a.integer < b.integer);
  }
}

static MrKeys *
key_of (MrType type, MrKeyFlags flags)
{
  g_autoptr (MrField) field = mr_field_new ("x", type);
  MrKeys *keys = mr_keys_new ();

  g_assert_true (mr_keys_add (keys, 0, field, flags, NULL));
  return keys;
}

/* mr_key_compare() looks at no size, so this also shows that no key is the start of another. */
static void
check_two_parts (const Kind *first, const Kind *second, gboolean descending)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (MrKeys) keys = key_of (first->type, descending ? MR_KEY_DESCENDING : 0);
  g_autoptr (MrField) field = mr_field_new ("y", second->type);
  MrColumn columns[] = { make_column (first, arena), make_column (second, arena) };

  g_assert_true (mr_keys_add (keys, 1, field, 0, NULL));

  const MrText *bytes = mr_keys_encode (keys, columns, mr_rows_all (N_ROWS), arena);
  for (guint32 a = 0; a < N_ROWS; a++) {
    for (guint32 b = 0; b < a; b++) {
      int order = compare_values (mr_column_get (&columns[0], a), mr_column_get (&columns[0], b));

      order = descending ? -order : order;
      order = order ? order : compare_values (mr_column_get (&columns[1], a), mr_column_get (&columns[1], b));
      g_assert_cmpint (sign (mr_key_compare (bytes[a], bytes[b])), ==, order);
      g_assert_cmpint (compare_texts (bytes[a], bytes[b]), ==, order);
    }
  }
}

static void
test_keys_order_as_values (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    check_two_parts (&kinds[i], &kinds[(i + 1) % G_N_ELEMENTS (kinds)], FALSE);
    check_two_parts (&kinds[i], &kinds[(i + 4) % G_N_ELEMENTS (kinds)], TRUE);
  }
}

static MrValue
as_decimal (MrValue value)
{
  if (value.type == MR_TYPE_DECIMAL)
    return value;
  return (MrValue){ MR_TYPE_DECIMAL, value.null, .decimal = mr_decimal_of (value.integer, 0) };
}

/* Whole numbers, narrow decimals and wide ones. */
static void
test_numbers_of_two_inputs (void)
{
  static const guint pairs[][2] = { { 0, 5 }, { 0, 6 }, { 5, 6 } };
  g_autoptr (MrArena) arena = mr_arena_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++) {
    MrColumn left = make_column (&kinds[pairs[i][0]], arena),
             right = make_column (&kinds[pairs[i][1]], arena);
    g_autoptr (MrKeys) left_keys = key_of (left.type, 0), right_keys = key_of (right.type, 0);

    g_assert_cmpint (right.wide, ==, pairs[i][1] == 6);
    g_assert_true (mr_keys_match (left_keys, right_keys, NULL));

    const MrText *left_bytes = mr_keys_encode (left_keys, &left, mr_rows_all (N_ROWS), arena);
    const MrText *right_bytes = mr_keys_encode (right_keys, &right, mr_rows_all (N_ROWS), arena);
    for (guint32 a = 0; a < N_ROWS; a++)
      for (guint32 b = 0; b < N_ROWS; b++)
        g_assert_cmpint (compare_texts (left_bytes[a], right_bytes[b]), ==,
                         compare_values (as_decimal (mr_column_get (&left, a)), mr_column_get (&right, b)));
  }
}

static void
test_ignoring_case (void)
{
  static const Kind ascending = { MR_TYPE_STRING, "_|_|a|A|aB|Ab|éσ|ÉΣ|ⱥⱥⱥ|ȺȺȺ" };
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (MrKeys) keys = key_of (MR_TYPE_STRING, MR_KEY_IGNORE_CASE);
  MrColumn column = make_column (&ascending, arena);
  const MrText *bytes = mr_keys_encode (keys, &column, mr_rows_all (10), arena);

  for (guint i = 1; i < 10; i++)
    g_assert_cmpint (compare_texts (bytes[i - 1], bytes[i]), ==, i % 2 ? 0 : -1);
}

static void
test_objects_and_unlike_types_are_refused (void)
{
  g_autoptr (MrSchema) schema = mr_schema_new ();
  g_autoptr (MrKeys) text = key_of (MR_TYPE_STRING, 0), number = key_of (MR_TYPE_INT, 0);
  MrField *group = mr_schema_add (schema, mr_field_new ("group", MR_TYPE_STRUCT));

  mr_schema_add (group->members, mr_field_new ("thing", MR_TYPE_OBJECT));
  g_assert_null (mr_keys_parse ("group", schema, TRUE, 0, NULL));
  g_assert_false (mr_keys_match (text, number, NULL));
}

static void
assert_identical (const MrColumn *column, guint32 row, const MrColumn *original, guint32 original_row,
                  MrArena *arena)
{
  MrValue value = mr_column_get (column, row), wanted = mr_column_get (original, original_row);

  g_assert_cmpint (compare_values (value, wanted), ==, 0);
  /* The text shows a decimal's scale and the sign of a zero. */
  if (!wanted.null)
    g_assert_true (mr_text_equal (mr_value_format (&value, &(MrSpelling){ 0 }, arena),
                                  mr_value_format (&wanted, &(MrSpelling){ 0 }, arena)));
}

/* `data` is the step between the later rows. */
static void
test_packed_rows_come_back (gconstpointer data)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (MrSchema) schema = mr_schema_new ();
  MrColumn columns[G_N_ELEMENTS (kinds) + 1] = { 0 };
  gboolean needed[G_N_ELEMENTS (columns)] = { FALSE };
  guint32 index[N_ROWS], count = 0;

  mr_schema_add (schema, mr_field_new ("unread", MR_TYPE_STRING));
  for (guint i = 1; i < G_N_ELEMENTS (columns); i++) {
    mr_schema_add (schema, mr_field_new ("x", kinds[i - 1].type));
    columns[i] = make_column (&kinds[i - 1], arena);
    needed[i] = TRUE;
  }
  for (guint32 row = 0; row < N_ROWS; row += row < N_ROWS / 2 ? 1 : GPOINTER_TO_UINT (data))
    index[count++] = row;

  g_autoptr (MrPacker) packer = mr_packer_new (schema, needed);
  const MrRows rows = { count < N_ROWS ? index : NULL, count };
  const MrColumn *back = mr_unpack (packer, mr_pack (packer, columns, rows, arena), count, arena);
  g_assert_null (back[0].data);
  for (guint i = 1; i < G_N_ELEMENTS (columns); i++) {
    g_assert_cmpint (back[i].wide, ==, columns[i].wide);
    for (guint32 row = 0; row < count; row++)
      assert_identical (&back[i], row, &columns[i], index[row], arena);
  }
}

static void
check_kernels (const MrCodeKernels *kernels, guint32 count, MrCodeTag tag, gboolean with_nulls)
{
  guint8 nulls[MR_BAND_ROWS + 8] = { 0 }, nulls_back[MR_BAND_ROWS + 8];
  gint64 values[MR_BAND_ROWS] = { 0 }, back[MR_BAND_ROWS];
  char rows[MR_BAND_ROWS][8], *ends[MR_BAND_ROWS] = { 0 };
  const char *positions[MR_BAND_ROWS] = { 0 };

  for (guint32 i = 0; i < count; i++) {
    nulls[i] = with_nulls && mr_dice_next (&dice) % 4 == 0;
    values[i] = (gint64) mr_dice_next (&dice)
                >> (nulls[i] ? 0 : 4 + tag.bits + mr_dice_next (&dice) % (60 - tag.bits));
    positions[i] = ends[i] = rows[i];
  }
  g_assert_true (kernels->put (values, with_nulls ? nulls : NULL, count, tag, ends));
  g_assert_true (kernels->get (positions, count, tag, back, nulls_back));
  for (guint32 i = 0; i < count; i++) {
    guint64 folded = values[i] < 0 ? ~(guint64) values[i] * 2 + 1 : (guint64) values[i] * 2;
    char wanted[8],
        *end = mr_code_put (wanted, nulls[i] ? 0 : (folded << tag.bits) + tag.value + MR_CODE_SMALL);

    g_assert_cmpmem (rows[i], ends[i] - rows[i], wanted, end - wanted);
    g_assert_true (positions[i] == ends[i] && nulls_back[i] == nulls[i]
                   && (nulls[i] || back[i] == values[i]));
    positions[i] = ends[i] = rows[i];
  }

  /* One value that is not for them, and they move nothing. */
  guint32 odd = (guint32) (mr_dice_next (&dice) % count);
  values[odd] = G_GINT64_CONSTANT (1) << (MR_CODE_SMALL_BITS - 1 - tag.bits);
  nulls[odd] = FALSE;
  mr_code_put (rows[odd], tag.bits && with_nulls ? MR_CODE_SMALL + (tag.value ^ 1) : MR_CODE_128);
  g_assert_false (kernels->put (values, nulls, count, tag, ends));
  g_assert_false (kernels->get (positions, count, tag, back, nulls_back));
  for (guint32 i = 0; i < count; i++)
    g_assert_true (positions[i] == rows[i] && ends[i] == rows[i]);
}

static void
test_kernels_agree_with_plain_codes (void)
{
  for (MrSimd level = MR_SIMD_PORTABLE; level <= mr_simd_level (); level++)
    for (guint32 turn = 0; turn < 4 * MR_BAND_ROWS; turn++)
      check_kernels (MR_KERNELS_AT (mr_code_kernels, level), turn / 4 + 1,
                     turn & 1 ? (MrCodeTag){ MR_CODE_SCALE_BITS, turn / 2 % 32 } : (MrCodeTag){ 0 },
                     turn & 2);
}

/* A list of structs, with nulls and empty lists, whose members lie in another order. */
static void
test_nested_rows_come_back (void)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (MrSchema) schema = mr_schema_new ();
  MrField *entry = mr_schema_add (mr_schema_add (schema, mr_field_new ("list", MR_TYPE_LIST))->members,
                                  mr_field_new ("entry", MR_TYPE_STRUCT));
  MrColumn leaf = make_column (&kinds[6], arena);
  MrColumn group = { MR_TYPE_STRUCT,
                     4,
                     .nulls = (guint8[]){ 0, 1, 0, 0 },
                     .member_rows = (guint32[]){ 9, MR_NO_ROW, 4, 30 },
                     .members = &leaf,
                     .n_members = 1 };
  MrColumn list = { MR_TYPE_LIST,
                    4,
                    .nulls = (guint8[]){ 0, 0, 1, 0 },
                    .offsets = (guint32[]){ 0, 3, 3, 3, 4 },
                    .members = &group,
                    .n_members = 1 };
  MrRows all = mr_rows_all (4);

  mr_schema_add (entry->members, mr_field_new ("leaf", MR_TYPE_DECIMAL));

  g_autoptr (MrPacker) packer = mr_packer_new (schema, NULL);
  const MrColumn *back = mr_unpack (packer, mr_pack (packer, &list, all, arena), 4, arena);
  g_assert_cmpmem (back->nulls, 4, list.nulls, 4);
  g_assert_cmpmem (back->offsets, 5 * sizeof (guint32), list.offsets, 5 * sizeof (guint32));
  g_assert_cmpmem (back->members->nulls, 4, group.nulls, 4);

  MrColumn leaves = mr_column_member (back->members, 0, all, arena),
           wanted = mr_column_member (&group, 0, all, arena);
  MR_EACH_ROW (row, all)
    assert_identical (&leaves, row, &wanted, row, arena);

  g_autoptr (MrKeys) keys = mr_keys_parse ("list", schema, FALSE, 0, NULL);
  const MrText *bytes = mr_keys_encode (keys, back, all, arena);
  g_assert_cmpint (mr_key_compare (bytes[2], bytes[1]), <, 0);
  g_assert_cmpint (mr_key_compare (bytes[1], bytes[3]), <, 0);
  g_assert_cmpint (mr_key_compare (bytes[3], bytes[0]), <, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/keys/order-as-values", test_keys_order_as_values);
  g_test_add_func ("/keys/numbers-of-two-inputs", test_numbers_of_two_inputs);
  g_test_add_func ("/keys/ignoring-case", test_ignoring_case);
  g_test_add_func ("/keys/refusals", test_objects_and_unlike_types_are_refused);
  g_test_add_data_func ("/pack/all-rows", GUINT_TO_POINTER (1), test_packed_rows_come_back);
  g_test_add_data_func ("/pack/some-rows", GUINT_TO_POINTER (3), test_packed_rows_come_back);
  g_test_add_func ("/pack/kernels", test_kernels_agree_with_plain_codes);
  g_test_add_func ("/pack/nested", test_nested_rows_come_back);
  return g_test_run ();
}
