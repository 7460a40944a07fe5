/* Copybook text in, offsets and sizes out. */
#include "tests/formats/cobol/layout/random-copybook.h"
#include "tests/formats/cobol/layout/support.h"

static void
append_items (GString *out, const GPtrArray *items)
{
  for (guint i = 0; i < items->len; i++) {
    const MrItem *item = items->pdata[i];

    g_string_append_printf (out, "%s%s@%u+%u", i ? " " : "", item->name, item->offset, item->size);
    if (item->table)
      g_string_append_printf (out, "x%u", item->most_entries);
    if (item->depending_on)
      g_string_append_printf (out, "?%u", item->depending_on->offset);
    if (item->children->len) {
      append_items (g_string_append_c (out, '{'), item->children);
      g_string_append_c (out, '}');
    }
  }
}

/* `expected` is the outline, or `!` and part of the error. */
typedef struct {
  const char *copybook, *expected;
} Case;

static void
check_with (const Case *test, const MrLayoutOptions *options)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (MrLayout) layout = test_layout (test->copybook, options, &error);
  g_autoptr (GString) got = g_string_new (error ? error->message : "");

  if (layout)
    append_items (got, layout->records);
  if (*test->expected == '!' ? !error || !strstr (got->str, test->expected + 1)
                             : !g_str_equal (got->str, test->expected)) {
    g_test_message ("%.400s\n  gave %s\n  not  %s", test->copybook, got->str, test->expected);
    g_test_fail ();
  }
}

static void
check_cases (gconstpointer cases)
{
  for (const Case *test = cases; test->copybook; test++)
    check_with (test, NULL);
}

#define TO_72 "                                                  " /* after 22 columns */
#define PLAIN "R@0+5{A@0+2 B@2+3}"

static const Case margins[] = {
  { "       01 R.\n         05 A PIC XX.\n         05 B PIC 9(5) COMP-3.\n", PLAIN },
  { "01 R.\n05 A PIC XX.\n05 B PIC 9(5) COMP-3.", PLAIN },
  { "01 R.\n       05 A PIC XX.\n       05 B PIC 9(5) COMP-3.", PLAIN },
  { "01 R. 05 A PIC XX. 05 B PIC 9(5) COMP-3", PLAIN },
  { "\t01 R.\n\t\t05\tA\tPIC XX.\n\t\t05 B\t\t\t\t\t\t\tPIC 9(5) COMP-3.\n", PLAIN },
  { "\xEF\xBB\xBF       01 R.\r\n      * caf\xE9\r\n        05 A pic xx.\r\n        05 B Pic 9(5) "
    "comp-3.\r\n\x1A",
    PLAIN },
  { "       01 R.\r        05 A PIC XX.\r        05\xC2\xA0"
    "B PIC X(3).\r",
    PLAIN },
  { "000100 01 R.\nJS 'x. 05 A PIC XX.\n01 X.  05 B PIC X(3).\n000400/\n000500D05 C PIC X.\n", PLAIN },
  { "000100 01 R.          " TO_72 "CUST0010\n000200 05 A PIC XX.   " TO_72
    "it's 05\n000300 05 B PIC X(3). " TO_72 "COMP-3.\n",
    PLAIN },
  { "* note\n*> more\n   01 R. *> the record\n     * old\n     05 A PIC XX. *> it's A\n     05 B PIC X(3).\n",
    PLAIN },
  { "* a comment in column 1\n       01 R.\n        * and in column 9\n        05 A PIC XX.\n        05 B "
    "PIC X(3).\n",
    PLAIN },
  { "       >>SOURCE FORMAT IS FREE\n01 R.\n 05 A PIC XX.\n 05 B PIC X(3).\n", PLAIN },
  { "       01 R.\n       05 A PIC XX.\n       05 B PIC\n             **9.\n", PLAIN },
  { "      01 R.\n      05 N PIC 9.\n      05 A PIC X OCCURS 2\n      DEPENDING ON N\n      INDEXED BY I.\n",
    "R@0+3{N@0+1 A@1+1x2?0}" },
  /* Lines that run past column 72. */
  { "\t01 R.\n\t05 A PIC XX.\n\t05 B PIC 9(5)\t\t\t\t\t\t\tCOMP-3\n\tVALUE 0.\n", PLAIN },
  { "01 R.\n05 A PIC XX.\n05 B PIC 9(5)         " TO_72 "COMP-3\n.", PLAIN },
  { "       01 R.\n       05 A PIC XX.\n       05 B PIC 9(5)  " TO_72 "COMP-3.\n", PLAIN },
  { "       01 R.\n       05 A PIC XX.\n       05 B" TO_72 "      PIC XXX.\n", PLAIN },
  { "000100 01 R.          " TO_72 "00000100\n000200 05 A PIC XX.\n000300 05 B PIC 9(5)  " TO_72 "COMP-3.\n",
    PLAIN },
  { "000100 01 R.\n000200 05 A PIC XX.\t\t\t\t\t\t\t\t00000200\n000300 05 B PIC X(3).\n", PLAIN },
  { "       01 R.\n       05 B PIC 9(5)  " TO_72 "COMP-3\n           VALUE 0.\n",
    "!test.cpy:2: the copybook makes sense both" },
  /* Continuation. */
  { "       01 R.\n       05 A PIC XX VALUE 'a. \n      * between\n      -   'b'.\n       05 B PIC 9(5) CO\n "
    "     -  MP-3.\n",
    PLAIN },
  { "       01 R.\n       05 A PIC XX VALUE 'it'\n      -   ''s'.\n       05 B PIC X(3).\n", PLAIN },
  { "       01 R.\n       05 A PIC XX VALUE 'a.\n       05 B PIC X(3).\n",
    "!test.cpy:2: a literal has no closing quote" },
  { "\x40\x40\x40\x40\x40\x40\x40\xF0\xF1\x40\xD9\x4B", "!seems to be in EBCDIC" },
  { "      * nothing\n", "!describes no data" },
  { NULL, NULL },
};

static const Case structure[] = {
  { "05 A PIC XX. 05 B PIC X(3).", "test@0+5{A@0+2 B@2+3}" },
  { "10 A PIC XX. 05 B PIC X(3). 01 S. 05 C PIC X.", "test@0+5{A@0+2 B@2+3} S@0+1{C@0+1}" },
  { "FILE SECTION. FD F RECORDING MODE IS F RECORD CONTAINS 5. 01 R. EJECT 05 A PIC XX. SKIP2 05 B PIC X(3).",
    PLAIN },
  { "EXEC SQL DECLARE T TABLE (A CHAR(2), B DECIMAL(5, 0)) END-EXEC. 01 R. 10 A PIC XX. 10 B PIC S9(5)V "
    "USAGE COMP-3.",
    PLAIN },
  { "01 R GLOBAL. 05 A, PICTURE IS X (2); VALUE IS ALL '*'. 05 B USAGE IS COMPUTATIONAL-3 VALUE -1.5 PIC "
    "S9(4)V9.",
    PLAIN },
  { "01 R. 05 PIC X. 05 FILLER. 10 VALUE PIC X. 10 COUNT PIC X.",
    "R@0+3{FILLER@0+1 FILLER@1+2{VALUE@1+1 COUNT@2+1}}" },
  { "01 R. 05 G. 10 A PIC X. 07 B PIC X. 04 C PIC X.", "R@0+3{G@0+2{A@0+1 B@1+1} C@2+1}" },
  { "01 R PIC X(4). 88 NONE VALUE SPACES. 01 S REDEFINES R. 05 A PIC X.", "R@0+4{R@0+4} S@0+1{A@0+1}" },
  { "77 W PIC X. 01 R. 05 A PIC XX. 05 B PIC X(3).", PLAIN },
  { "01 R. 05 A PIC XX DATE FORMAT IS YY. 05 B PIC X(3).", PLAIN },
  { "77 W PIC X.", "W@0+1{W@0+1}" },
  { "01 :T:-R. 05 :T:-A PIC X.", "T-R@0+1{T-A@0+1}" },
  { "78 N VALUE 3. 01 R. 05 A PIC X(N) OCCURS N.", "R@0+9{A@0+3x3}" },
  { "01 R. 05 A PIC XX. 05 B REDEFINES A PIC X(4). 05 C REDEFINES B PIC X. 05 D PIC X.",
    "R@0+5{A@0+2 B@0+4 C@0+1 D@4+1}" },
  { "01 R. 05 G OCCURS 2 ASCENDING KEY IS A INDEXED BY I, J. 10 A PIC X OCCURS 3 TIMES. 05 Z PIC X.",
    "R@0+7{G@0+3x2{A@0+1x3} Z@6+1}" },
  { "01 R. 05 N PIC 9. 05 G OCCURS 0 TO 2 DEPENDING ON N. 10 N PIC 9. 10 A PIC X OCCURS 3 DEPENDING N.",
    "R@0+9{N@0+1 G@1+4x2?0{N@1+1 A@2+1x3?1}}" },
  { "01 R. 05 P. 10 N PIC 9. 05 Q. 10 N PIC 9. 05 A PIC X OCCURS 1 TO 2 DEPENDING ON N IN P.",
    "R@0+4{P@0+1{N@0+1} Q@1+1{N@1+1} A@2+1x2?0}" },
  { "01 R. 05 A PIC XX. 05 B PIC X(3). 66 C RENAMES A THRU B OF R. 66 D RENAMES B.",
    "R@0+5{A@0+2 B@2+3 C@0+5 D@2+3}" },
  { "01 R. 05 G COMP-3. 10 A PIC 999. 05 H SIGN LEADING SEPARATE. 10 B PIC S9. 10 C PIC 9.",
    "R@0+5{G@0+2{A@0+2} H@2+3{B@2+2 C@4+1}}" },
  /* SYNC, by IBM's rules. */
  { "01 R SYNC. 05 A PIC X. 05 B PIC 9(18) COMP. 05 C COMP-2. 05 D PIC 9 COMP-3.",
    "R@0+25{A@0+1 B@4+8 C@16+8 D@24+1}" },
  { "01 R. 05 A PIC X. 05 G. 10 B PIC 9(6) COMP SYNC.", "R@0+8{A@0+1 G@4+4{B@4+4}}" },
  { "01 R. 05 A PIC X. 05 G OCCURS 2. 10 B PIC X. 10 C PIC 9(6) COMP SYNC. 10 D PIC X(6).",
    "R@0+33{A@0+1 G@1+16x2{B@1+1 C@4+4 D@8+6}}" },
  { NULL, NULL },
};

static const Case refusals[] = {
  { "01 R.\n05 A PIC X\n05 B PIC X.", "!test.cpy:3: a period is missing before \"05\"" },
  { "01 R.\n05 A PIC X VALUE 1\n05 B PIC X.", "!a period is missing" },
  { "       01 R.\n       05 A PIC 9 COMP-7.", "!test.cpy:2: expected a clause" },
  { "01 R. 05 A PIC X(3.", "!closes its bracket" },
  { "01 R. 05 A PIC 9(0).", "!A (9(0)): its brackets must hold a number" },
  { "01 R. 05 A PIC 9(39).", "!38 digits at most" },
  { "01 R. 05 A PIC 9P9.", "!P must stand between" },
  { "01 R. 05 A PIC Z.ZZ9,99.", "!`decimal-point`" },
  { "01 R. 05 A PIC \xC2\xA3ZZ9.", "!set `currency`" },
  { "01 R. 05 A PIC X COMP-3.", "!needs a picture of digits" },
  { "01 R. 05 A PIC G(2).", "!double-byte text, which IBM037 lacks" },
  { "01 R. 05 A.", "!A: it has neither a picture nor items" },
  { "01 R. 05 A PIC X. 10 B PIC X.", "!both a picture and items" },
  { "01 R. 05 A PIC X. 05 B PIC X. 05 C REDEFINES A PIC X.",
    "!C redefines A, which must be the item before it" },
  { "01 R. 05 A PIC X OCCURS 2 DEPENDING ON N. 05 N PIC 9.", "!no item before it" },
  { "01 R. 05 N PIC 9 OCCURS 2. 05 A PIC X OCCURS 2 DEPENDING ON N.", "!part of another table" },
  { "01 R. 05 P. 10 N PIC 9. 05 Q. 10 N PIC 9. 05 A PIC X OCCURS 2 DEPENDING ON N.", "!Qualify it with OF" },
  { "01 R. 05 A PIC X OCCURS 3 TO 2.", "!cannot occur from 3 to 2 times" },
  { "88 A VALUE 1.", "!describes no data" },
  { "01 R. 50 A PIC X.", "!a level from 01 to 49" },
  { "01 R. 05 A PIC X(16777216). 05 B PIC X.", "!a record may have 16777216 at most" },
  { "01 R. 05 G OCCURS 2000. 10 A PIC X OCCURS 2000.", "!more than 1000000 values" },
  { "01 R. 05 A PIC X OCCURS 99999999999999999999.", "!Give a number up to" },
  { NULL, NULL },
};

static void
test_copy (void)
{
  static const char *const files[][2] = {
    { "PART.CPY", "000100 05 :P:-A PIC X(10).\n000200 05 OLD-B PIC 9(3) COMP.\n" },
    { "outer.cbl", "05 G. COPY inner." },
    { "inner", "10 (X)-C PIC X." },
    { "loop.cpy", "05 A PIC X. COPY test." },
    { "broken.cpy", "\n05 A PIC." },
  };
  static const Case cases[] = {
    { "01 R. COPY PART.", "R@0+12{P-A@0+10 OLD-B@10+2}" },
    { "01 R. COPY 'part.cpy' OF LIB REPLACING ==:P:== BY ==W== ==10== BY ==2== OLD-B BY B.",
      "R@0+4{W-A@0+2 B@2+2}" },
    { "01 R. COPY PART REPLACING LEADING ==OLD-== BY ==== TRAILING ==-A== BY ==-Z==.",
      "R@0+12{P-Z@0+10 B@10+2}" },
    { "01 R. COPY PART REPLACING ==9(3) COMP== BY ==X(7)==.", "R@0+17{P-A@0+10 OLD-B@10+7}" },
    { "COPY outer REPLACING ==(X)== BY ==Y==.", "test@0+1{G@0+1{Y-C@0+1}}" },
    { "01 R. COPY inner. COPY inner.", "R@0+2{X-C@0+1 X-C@1+1}" },
    { "01 R. COPY loop.", "!loop.cpy:1: COPY test leads back" },
    { "01 R. COPY absent.", "!test.cpy:1: COPY absent: there is no such file" },
    { "01 R. COPY broken.", "!broken.cpy:2: expected a picture" },
    { NULL, NULL },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    g_free (test_file (files[i][0], files[i][1]));
  check_cases (cases);
}

static void
test_limits (void)
{
  g_autoptr (GString) many = g_string_new ("01 R.\n");

  for (guint i = 0; i < 100000; i++)
    g_string_append (many, "05 A PIC X.\n");
  check_with (&(Case){ many->str, "!100000 entries at most" }, NULL);

  g_string_assign (many, "01 R. 05 A PIC X.\n");
  for (guint i = 0; i <= 1000; i++)
    g_string_append (many, "66 B RENAMES A.\n");
  check_with (&(Case){ many->str, "!may have 1000 RENAMES" }, NULL);

  for (guint i = 0; i < 20; i++) {
    g_autofree char *name = g_strdup_printf ("deep%u", i), *text = g_strdup_printf ("COPY deep%u.", i + 1);
    g_free (test_file (name, text));
  }
  check_with (&(Case){ "COPY deep0.", "!nested 16 deep" }, NULL);
}

static void
test_dialects (void)
{
  static const char copybook[] =
      "01 R. 05 A PIC 99 COMP. 05 B PIC S9(5) COMP SYNC. 05 C PIC X. 05 D PIC S9(12) COMP-5 SYNC. "
      "05 E POINTER. 05 F PIC X(3) COMP-X.";
  static const char *const expected[] = {
    [MR_DIALECT_IBM] = "R@0+27{A@0+2 B@4+4 C@8+1 D@12+8 E@20+4 F@24+3}",
    [MR_DIALECT_GNUCOBOL] = "R@0+35{A@0+1 B@4+4 C@8+1 D@16+8 E@24+8 F@32+3}",
    [MR_DIALECT_MICROFOCUS] = "R@0+18{A@0+1 B@1+3 C@4+1 D@5+6 E@11+4 F@15+3}",
    [MR_DIALECT_FUJITSU] = "R@0+31{A@0+2 B@4+4 C@8+1 D@16+8 E@24+4 F@28+3}",
  };
  MrLayoutOptions options = mr_layout_options_unset;

  for (options.dialect = 0; options.dialect < (int) G_N_ELEMENTS (expected); options.dialect++)
    check_with (&(Case){ copybook, expected[options.dialect] }, &options);
}

static void
test_find (void)
{
  g_autoptr (MrLayout) layout =
      test_layout ("01 R. 05 G. 10 MY-A PIC X. 05 B PIC X. 01 S. 05 B PIC XX.", NULL, NULL);
  g_autoptr (GError) ambiguous = NULL, unknown = NULL;

  g_assert_cmpstr (test_item (layout, "r.my_a")->name, ==, "MY-A");
  g_assert_cmpuint (test_item (layout, "B OF S")->size, ==, 2);
  g_assert_cmpuint (mr_layout_find (layout, test_item (layout, "R"), "B", NULL)->size, ==, 1);
  g_assert_null (mr_layout_find (layout, NULL, "B", &ambiguous));
  g_assert_cmpstr (ambiguous->message, ==, "2 items are called \"B\". Say which, as in R.B or S.B");
  g_assert_null (mr_layout_find (layout, NULL, "MY-B", &unknown));
  g_assert_nonnull (strstr (unknown->message, "Did you mean \"MY-A\"?"));
}

static void
test_notes (void)
{
  g_autoptr (MrLayout) layout = test_layout (
      "       01 R.\n*      05 A PIC X.\n       05 B PIC +999,99.\n       05 C PIC Z,ZZ9.", NULL, NULL);

  g_assert_cmpuint (layout->notes->len, ==, 2);
  g_assert_nonnull (strstr (layout->notes->pdata[0], "test.cpy:2: this line is read as code"));
  g_assert_nonnull (strstr (layout->notes->pdata[1], "B (+999,99) is read as a whole number"));
}

/* Whatever a slip of the hand makes of a copybook, it is read, or refused with its place. */
static void
test_slips (void)
{
  static const char *const slips[] = { "",
                                       ".",
                                       "'",
                                       "(",
                                       ")",
                                       "\t",
                                       "\n      -",
                                       "*",
                                       "P",
                                       "V",
                                       "$",
                                       "-",
                                       "9",
                                       " 88 C VALUE 'a' THRU 1. ",
                                       " 66 N RENAMES R-1 THRU R-2. ",
                                       " OCCURS ",
                                       " COPY ",
                                       " REDEFINES R-1 ",
                                       " 01 ",
                                       " 77 ",
                                       " == ",
                                       " SYNC ",
                                       "\xE9",
                                       " BLANK ZERO " };
  g_autoptr (GRand) rand = g_rand_new_with_seed (g_test_thorough () ? g_test_rand_int () : 1);

  for (guint i = 0; i < 2000; i++) {
    g_autofree char *good = random_copybook (rand, "R", RANDOM_ALL);
    g_autoptr (GString) text = g_string_new (good);
    g_autoptr (GError) error = NULL;
    gssize place = g_rand_int_range (rand, 0, (gint32) text->len - 3);

    g_string_erase (text, place, g_rand_int_range (rand, 0, 3));
    g_string_insert (text, place, slips[g_rand_int_range (rand, 0, G_N_ELEMENTS (slips))]);
    g_autoptr (MrLayout) layout = test_layout (text->str, NULL, &error);
    g_assert_true (layout
                   || (strstr (error->message, "test.cpy") && g_utf8_validate (error->message, -1, NULL)));
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/copybook/margins", margins, check_cases);
  g_test_add_data_func ("/copybook/structure", structure, check_cases);
  g_test_add_data_func ("/copybook/refusals", refusals, check_cases);
  g_test_add_func ("/copybook/copy", test_copy);
  g_test_add_func ("/copybook/limits", test_limits);
  g_test_add_func ("/copybook/dialects", test_dialects);
  g_test_add_func ("/copybook/find", test_find);
  g_test_add_func ("/copybook/notes", test_notes);
  g_test_add_func ("/copybook/slips", test_slips);
  return g_test_run ();
}
