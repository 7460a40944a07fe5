/* Single cells, to and from their bytes. */
#include "engine/data/convert.h"
#include "formats/cobol/layout/codec.h"
#include "tests/formats/cobol/layout/random-copybook.h"
#include "tests/formats/cobol/layout/support.h"

typedef enum { BOTH_WAYS, READ, WRITE } Direction;

/* `bytes` is hexadecimal, or after a quote text in the item's code page. A `value` or `bytes` that starts
 * with `!` is part of the reason for a refusal. */
typedef struct {
  const char *picture, *bytes, *value;
  Direction direction;
} Case;

static MrText
bytes_of (const MrItem *item, const char *spelled, MrArena *arena)
{
  MrText bytes;

  if (*spelled != '\'')
    return test_bytes (spelled, arena);
  g_assert_true (mr_code_page_encode (item->code_page, mr_text_of (spelled + 1), arena, &bytes));
  return bytes;
}

static const char *
show_value (const MrValue *value, MrArena *arena)
{
  MrText text = value->null ? mr_text_of ("null") : mr_value_format (value, &(MrSpelling){ 0 }, arena);

  return mr_arena_printf (arena, "%.*s", (int) text.size, text.data);
}

static void
expect (const Case *test, const char *got, const char *expected)
{
  if (*expected == '!' ? *got == '!' && strstr (got, expected + 1) : g_str_equal (got, expected))
    return;
  g_test_message ("%s: %s, %s: gave [%s], not [%s]", test->picture, test->bytes, test->value, got, expected);
  g_test_fail ();
}

static void
check_reading (const Case *test, const MrItem *item, MrArena *arena)
{
  MrText bytes = bytes_of (item, test->bytes, arena);
  MrValue value;

  g_assert_cmpuint (bytes.size, ==, item->size);
  if (mr_cell_decode (item, (const guint8 *) bytes.data, arena, &value) == MR_CELL_BAD)
    expect (test, mr_arena_printf (arena, "!%s", mr_cell_explain (item, (const guint8 *) bytes.data, arena)),
            test->value);
  else
    expect (test, show_value (&value, arena), test->value);
}

static void
check_writing (const Case *test, const MrItem *item, MrArena *arena)
{
  MrValue value = { MR_TYPE_STRING, g_str_equal (test->value, "null"), .text = mr_text_of (test->value) };
  char *bytes = mr_arena_alloc (arena, item->size);
  const char *why = mr_cell_encode (item, &value, (guint8 *) bytes, arena);

  expect (test,
          why ? mr_arena_printf (arena, "!%s", why)
              : mr_text_show_bytes ((MrText){ bytes, item->size }, 99, arena),
          *test->bytes == '!' ? test->bytes
                              : mr_text_show_bytes (bytes_of (item, test->bytes, arena), 99, arena));
}

static void
check (const MrLayoutOptions *options, const Case *cases)
{
  g_autoptr (MrArena) arena = mr_arena_new ();

  for (const Case *test = cases; test->picture; test++) {
    g_autoptr (MrLayout) layout =
        test_layout (mr_arena_printf (arena, "01 R. 05 A %s.", test->picture), options, NULL);

    if (test->direction != WRITE)
      check_reading (test, test_item (layout, "A"), arena);
    if (test->direction != READ)
      check_writing (test, test_item (layout, "A"), arena);
  }
}

/* `setup` is statements that change `o`, the options. */
#define CHECK(setup, ...)                                                                                    \
  G_STMT_START                                                                                               \
  {                                                                                                          \
    MrLayoutOptions o = mr_layout_options_unset;                                                             \
    setup;                                                                                                   \
    check (&o, (const Case[]){ __VA_ARGS__, { NULL, NULL, NULL, READ } });                                   \
  }                                                                                                          \
  G_STMT_END

#define BOTH(picture, bytes, value)                                                                          \
  {                                                                                                          \
    picture, bytes, value, BOTH_WAYS                                                                         \
  }
#define READS(picture, bytes, value)                                                                         \
  {                                                                                                          \
    picture, bytes, value, READ                                                                              \
  }
#define WRITES(picture, value, bytes)                                                                        \
  {                                                                                                          \
    picture, bytes, value, WRITE                                                                             \
  }

static void
test_zoned (void)
{
  CHECK (, BOTH ("PIC S9(3)V9", "F0 F1 F2 D3", "-12.3"), BOTH ("PIC S99", "F1 C2", "12"),
         BOTH ("PIC 99PP", "F4 F2", "4200"), BOTH ("PIC SPP9", "D5", "-0.005"),
         BOTH ("PIC S99 LEADING", "D1 F2", "-12"), BOTH ("PIC S99 LEADING SEPARATE", "'+12", "12"),
         BOTH ("PIC S99 TRAILING SEPARATE", "'12-", "-12"),
         BOTH ("PIC 9(20)", "'12345678901234567890", "12345678901234567890"), READS ("PIC S9", "B1", "-1"),
         READS ("PIC S9", "D0", "0"), READS ("PIC 99", "F1 C2", "12"), BOTH ("PIC 99", "40 40", "null"),
         READS ("PIC 99", "FF FF", "null"),
         READS ("PIC 99", "40 F1", "!not zoned decimal. To read it as it stands"),
         READS ("PIC 99", "F1 D2", "!A (99) holds F1 D2, which is negative"),
         READS ("PIC 99", "40 00", "!not zoned"),
         WRITES ("PIC 99", "100", "!A (99) cannot hold \"100\": it has too many digits"),
         WRITES ("PIC 99", "-1", "!negative"), WRITES ("PIC 9V9", "0.15", "!decimal places"),
         WRITES ("PIC 9V9", "0.100", "F0 F1"), WRITES ("PIC 9P", "15", "!last digits"),
         WRITES ("PIC 9", "x", "!not a number"), WRITES ("PIC S9", "1E+9000", "!too many digits"));
  CHECK (o.encoding = "ASCII", BOTH ("PIC S99", "'1K", "-12"), BOTH ("PIC S99", "'1{", "10"),
         READS ("PIC S99", "'1r", "-12"), READS ("PIC S99", "'1Z", "!not zoned"),
         BOTH ("PIC 99", "'12", "12"));
  CHECK ((o.encoding = "UTF-8", o.dialect = MR_DIALECT_GNUCOBOL), BOTH ("PIC S99", "'1r", "-12"),
         BOTH ("PIC S99", "'12", "12"), READS ("PIC S99", "'1P", "-17"));
  CHECK ((o.encoding = "ASCII", o.dialect = MR_DIALECT_FUJITSU), BOTH ("PIC S99", "'1P", "-10"),
         BOTH ("PIC S99", "'1@", "10"));
  CHECK (o.encoding = "273", BOTH ("PIC S9", "C0", "0"));
}

static void
test_packed_and_binary (void)
{
  CHECK (, BOTH ("PIC S9(3)V99 COMP-3", "00 15 0D", "-1.50"), BOTH ("PIC 9(4) COMP-3", "01 23 4F", "1234"),
         BOTH ("PIC 9(3) COMP-6", "01 23", "123"), BOTH ("PIC 9(4) COMP-6", "00 00", "0"),
         BOTH ("PIC 9(4) COMP-6", "FF FF", "null"),
         BOTH ("PIC S9(38) COMP-3", "099999999999999999999999999999999999999D",
               "-99999999999999999999999999999999999999"),
         READS ("PIC S9(4) COMP-3", "12 34 5C", "!a digit more than the picture"),
         READS ("PIC S9(3) COMP-3", "1A 3C", "!not packed decimal"),
         READS ("PIC S9(3) COMP-3", "12 34", "!not packed decimal"), BOTH ("PIC 9(4) COMP", "03 51", "849"),
         BOTH ("PIC 9(4) COMP-5", "FF FF", "65535"), BOTH ("PIC S9(4) COMP", "80 00", "-32768"),
         BOTH ("PIC S9(18) COMP", "80 00 00 00 00 00 00 00", "-9223372036854775808"),
         BOTH ("PIC 9(18) COMP", "FF FF FF FF FF FF FF FF", "18446744073709551615"),
         BOTH ("PIC S9(19)V9 COMP", "FF FF FF FF FF FF FF FF FE", "-0.2"),
         BOTH ("PIC 9(9) COMP", "40 40 40 40", "1077952576"),
         READS ("PIC 9(37) COMP", "FF000000000000000000000000000000", "!more than 38 digits"),
         BOTH ("BINARY-CHAR UNSIGNED", "FF", "255"), BOTH ("PIC X(2) COMP-X", "01 00", "256"),
         WRITES ("PIC S9(4) COMP", "32768", "!too many digits"),
         WRITES ("PIC 9(4) COMP", "null", "!must have a value"));
  CHECK (o.byte_order = MR_BYTE_ORDER_LITTLE, BOTH ("PIC 9(4) COMP", "03 51", "20739"));
  CHECK (o.dialect = MR_DIALECT_MICROFOCUS, BOTH ("PIC S9(5) COMP", "FF FF FE", "-2"),
         BOTH ("PIC S9(5) COMP-5", "FE FF FF", "-2"));
}

static void
test_floats (void)
{
  CHECK (, BOTH ("COMP-1", "C2 76 A0 00", "-118.625"), BOTH ("COMP-1", "00 00 00 00", "0.0"),
         READS ("COMP-1", "42 01 00 00", "1.0"), BOTH ("COMP-2", "40 19 99 99 99 99 99 9A", "0.1"),
         READS ("COMP-1", "7F FF FF FF", "7.2370051459731155E75"),
         WRITES ("COMP-1", "0.99999999", "41 10 00 00"), WRITES ("COMP-2", "1E76", "!out of range"),
         WRITES ("COMP-1", "1E-99", "!out of range"));
  CHECK (o.floats = MR_FLOATS_IEEE, BOTH ("COMP-1", "3D CC CC CD", "0.1"),
         BOTH ("COMP-1", "FF FF FF FF", "null"), WRITES ("COMP-1", "1E39", "!out of range"));
  CHECK (o.dialect = MR_DIALECT_GNUCOBOL, BOTH ("COMP-2", "00 00 00 00 00 00 F8 BF", "-1.5"));
}

static void
test_edited (void)
{
  CHECK (, BOTH ("PIC Z,ZZ9.99-", "'    0.05-", "-0.05"), BOTH ("PIC $$,$$9.99CR", "'  $234.50CR", "-234.50"),
         BOTH ("PIC $$,$$9.99DB", "'$1,234.50  ", "1234.50"), BOTH ("PIC -$$$9", "'- $39", "-39"),
         BOTH ("PIC +$Z9", "'+$ 1", "1"), BOTH ("PIC **,**9", "'****12", "12"),
         BOTH ("PIC ***.**", "'***.**", "0.00"), BOTH ("PIC ++++.++", "'   -.05", "-0.05"),
         BOTH ("PIC ZZZ.ZZ", "'      ", "0.00"), BOTH ("PIC ZZ9", "'   ", "null"),
         BOTH ("PIC ZZZ", "00 00 00", "null"), BOTH ("PIC 99/99B00", "'12/34 00", "1234"),
         BOTH ("PIC ZZVZZ-", "'  05-", "-0.05"), BOTH ("PIC ZZ9PP", "' 12", "1200"),
         BOTH ("PIC 99 BLANK WHEN ZERO", "'  ", "0"), BOTH ("PIC S9.99", "'1.2L", "-1.23"),
         BOTH ("PIC S99 NATIONAL LEADING SEPARATE", "002D 0031 0032", "-12"),
         BOTH ("PIC XXBXX", "'AB CD", "AB CD"), READS ("PIC ZZZ9", "'1 23", "!not a number of that picture"),
         READS ("PIC 99.99", "'12,34", "!not a number"), READS ("PIC $$$9", "'1234", "!not a number"),
         READS ("PIC ---9", "'--12", "!not a number"), READS ("PIC ZZ9", "'-12", "!not a number"),
         WRITES ("PIC $$$9", "1000", "!too many digits"), WRITES ("PIC ZZ9", "-1", "!negative"));
  CHECK ((o.decimal_point = MR_POINT_COMMA, o.currency = "€", o.encoding = "1141"),
         BOTH ("PIC €€.€€9,99", "'€1.234,50", "1234.50"));
}

static void
test_policies (void)
{
  CHECK (o.never_set = MR_NEVER_SET_ZERO, READS ("PIC 9V9", "40 40", "0.0"),
         WRITES ("PIC 9 COMP", "null", "00 00"));
  CHECK (o.never_set = MR_NEVER_SET_REJECT, READS ("PIC 9 COMP-3", "00", "!never set"),
         WRITES ("PIC 9", "null", "!must have a value"));
  CHECK (o.blank_binary = MR_BLANK_BINARY_NEVER_SET, BOTH ("PIC 9 COMP", "40 40", "null"),
         BOTH ("PIC 9 COMP", "00 00", "0"));
  CHECK (o.unsigned_minus = MR_MINUS_KEEP, BOTH ("PIC 9 COMP-3", "1D", "-1"));
  CHECK (o.unsigned_minus = MR_MINUS_IGNORE, READS ("PIC 9", "D1", "1"));
  CHECK (o.unsigned_minus = MR_MINUS_NULL, READS ("PIC 9", "D1", "null"));
  CHECK (o.blanks = MR_BLANKS_IGNORE, READS ("PIC 9(4)", "' 12 ", "12"), READS ("PIC 9(3)", "F3F300", "33"),
         READS ("PIC S9(3)V9", "' 1K ", "-1.2"), READS ("PIC S9(4)V99", "' -1.5 ", "-1.50"),
         READS ("PIC 9(4).99", "'12.3   ", "12.30"), READS ("PIC 9(4).99", "'12     ", "12.00"),
         READS ("PIC 9(4)", "'1 2 ", "!not zoned"), READS ("PIC 99.9", "'123 ", "!not a number"),
         READS ("PIC 9(4)V9", "'1.25 ", "!not zoned"), READS ("PIC 99", "'  ", "null"));
}

static void
test_text (void)
{
  CHECK (, BOTH ("PIC X(4)", "40 C1 4A 40", " A¢"), READS ("PIC X(3)", "C1 00 40", "A"),
         BOTH ("PIC X", "FF", "\xC2\x9F"), WRITES ("PIC X(3) JUSTIFIED", "A", "40 40 C1"),
         WRITES ("PIC X", "AB", "!it takes 2 bytes, and there are 1"),
         WRITES ("PIC X", "€", "!IBM037 has no \"€\" (U+20AC)"),
         BOTH ("PIC N(4)", "3042 D83D DE00 0020", "あ😀"), READS ("PIC N(2)", "D83D 0041", "!not text"),
         BOTH ("PIC U(1)", "C3 A9 20 20", "é"));
  CHECK (o.trim = MR_TRIM_BOTH, READS ("PIC X(3)", "40 C1 40", "A"));
  CHECK (o.trim = MR_TRIM_NONE, BOTH ("PIC X(3)", "40 C1 40", " A "));
  CHECK (o.encoding = "cp1140", BOTH ("PIC X", "9F", "€"));
  CHECK (o.encoding = "IBM-500", BOTH ("PIC XX", "4A 5A", "[]"));
  CHECK (o.encoding = "1047", BOTH ("PIC XX", "AD BD", "[]"));
  CHECK (o.encoding = "ascii", READS ("PIC XX", "41 E9", "!not text in ASCII"),
         READS ("PIC XX", "FF FF", "null"));
  CHECK (o.encoding = "UTF-8", BOTH ("PIC X(3)", "C3 A9 20", "é"), READS ("PIC XX", "41 C3", "!not text"),
         READS ("PIC X(4)", "F4 90 80 80", "!not text"), WRITES ("PIC XX", "éa", "!3 bytes"));
  CHECK (o.encoding = "IBM939", BOTH ("PIC X(6)", "C1 0E 44 81 0F 40", "Aあ"),
         READS ("PIC X(4)", "0E 44 81 40", "あ"), BOTH ("PIC XX", "C1 C2", "AB"),
         READS ("PIC XX", "0E 44", "!not text"), BOTH ("PIC G(2) DISPLAY-1", "44 81 40 40", "あ"),
         WRITES ("PIC G(2)", "A", "!double-byte half"), WRITES ("PIC X(3)", "あ", "!4 bytes"),
         BOTH ("PIC S9", "D1", "-1"));
  CHECK (o.national = "930", BOTH ("PIC N", "44 81", "あ"));
}

static void
test_code_page_names (void)
{
  static const char *const refused[] = { "", "nonsense", "IBM037//IGNORE", "UTF-16" };

  g_assert_cmpstr (mr_code_page ("Cp037", NULL)->name, ==, "IBM037");
  g_assert_cmpstr (mr_code_page ("x-IBM01140", NULL)->name, ==, "IBM1140");
  g_assert_false (mr_code_page ("cp1252", NULL)->ebcdic);
  for (gsize i = 0; i < G_N_ELEMENTS (refused); i++)
    g_assert_null (mr_code_page (refused[i], NULL));
}

/* A value survives being written and read; and so does whatever damaged bytes are taken for. */
static void
check_inverse (GRand *rand, const MrItem *item, MrArena *arena)
{
  for (guint i = 0; i < item->children->len; i++)
    check_inverse (rand, item->children->pdata[i], arena);

  guint8 *bytes = mr_arena_alloc (arena, item->size);
  for (guint round = 0; round < 8 && item->children->len == 0; round++) {
    MrValue value = random_value (rand, item, arena), back;

    g_assert_cmpstr (mr_cell_encode (item, &value, bytes, arena), ==, NULL);
    g_assert_cmpint (mr_cell_decode (item, bytes, arena, &back), ==, MR_CELL_GOOD);
    g_assert_cmpstr (show_value (&back, arena), ==, show_value (&value, arena));

    gint32 place = g_rand_int_range (rand, 0, (gint32) item->size);
    bytes[place] = g_rand_int (rand);
    if (mr_cell_decode (item, bytes, arena, &value) == MR_CELL_BAD) {
      g_assert_true (g_str_has_prefix (mr_cell_explain (item, bytes, arena), item->name));
      continue;
    }
    g_assert_cmpstr (mr_cell_encode (item, &value, bytes, arena), ==, NULL);
    mr_cell_decode (item, bytes, arena, &back);
    if (item->type != MR_TYPE_STRING || !value.null)
      g_assert_cmpstr (show_value (&back, arena), ==, show_value (&value, arena));
  }
}

static void
test_inverse (void)
{
  static const char *const encodings[] = { "IBM037", "ASCII", "UTF-8", "IBM1141", "IBM939" };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (guint i = 0; i < 400; i++) {
    g_autoptr (MrArena) arena = mr_arena_new ();
    g_autofree char *copybook = random_copybook (rand, "R", RANDOM_ALL);
    MrLayoutOptions options = mr_layout_options_unset;

    options.encoding = encodings[i % G_N_ELEMENTS (encodings)];
    options.dialect = (int) i % 4;
    g_autoptr (MrLayout) layout = test_layout (copybook, &options, NULL);
    check_inverse (rand, layout->records->pdata[0], arena);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/codec/zoned", test_zoned);
  g_test_add_func ("/codec/packed-and-binary", test_packed_and_binary);
  g_test_add_func ("/codec/floats", test_floats);
  g_test_add_func ("/codec/edited", test_edited);
  g_test_add_func ("/codec/policies", test_policies);
  g_test_add_func ("/codec/text", test_text);
  g_test_add_func ("/codec/code-page-names", test_code_page_names);
  g_test_add_func ("/codec/inverse", test_inverse);
  return g_test_run ();
}
