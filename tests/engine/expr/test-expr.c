/* Expressions, statements and templates over three rows, with their exact results and messages. What Java
 * does the same way is left to test-jdk. */
#include "engine/data/convert.h"
#include "tests/engine/expr/rig.h"

enum { N_ROWS = 3 };

#define VALUES(...) ((const char *const[]){ __VA_ARGS__ })

static MrField *
add_plain (Rig *rig, const char *name, MrType type, const char *const *values)
{
  return rig_add (rig, mr_field_new (name, type), rig_column (rig, type, values, N_ROWS));
}

static MrColumn
nest (Rig *rig, MrType type, const guint32 *rows, const guint8 *nulls, const MrColumn *members,
      guint n_members)
{
  MrColumn column = { .type = type,
                      .length = N_ROWS,
                      .member_rows = (guint32 *) rows,
                      .nulls = (guint8 *) nulls,
                      .n_members = n_members };

  column.members =
      memcpy (mr_arena_array (rig->arena, MrColumn, n_members), members, n_members * sizeof *members);
  return column;
}

/* HOME is a variant that applies to the first and last rows. AREA is spliced, and always there. */
static void
add_structs (Rig *rig)
{
  static const guint32 home_rows[] = { 0, MR_NO_ROW, 1 };
  static const guint8 home_nulls[] = { FALSE, TRUE, FALSE };
  const MrColumn home_members[] = { rig_column (rig, MR_TYPE_STRING, VALUES ("\"Oslo\"", "\"Rome\""), 2),
                                    rig_column (rig, MR_TYPE_LONG, VALUES ("150", "null"), 2),
                                    rig_column (rig, MR_TYPE_STRING, VALUES ("\"home\"", "\"flat\""), 2),
                                    rig_column (rig, MR_TYPE_INT, VALUES ("7", "8"), 2) };
  const MrColumn area_members[] = { rig_column (rig, MR_TYPE_STRING, VALUES ("\"N\"", "\"E\"", "\"S\""),
                                                N_ROWS) };
  MrSchema *home = rig_add (rig, mr_field_new ("HOME", MR_TYPE_STRUCT),
                            nest (rig, MR_TYPE_STRUCT, home_rows, home_nulls, home_members, 4))
                       ->members;
  MrField *area = rig_add (rig, mr_field_new ("AREA", MR_TYPE_STRUCT),
                           nest (rig, MR_TYPE_STRUCT, NULL, NULL, area_members, 1));

  mr_schema_add (home, mr_field_new ("CITY", MR_TYPE_STRING))->required = TRUE;
  MrField *zip = mr_schema_add (home, mr_field_new ("ZIP-CODE", MR_TYPE_LONG));
  mr_field_add_condition (zip, "ZIP-LOW", "value < 200L");
  mr_field_add_condition (zip, "ZIP-UNSET", "value == null || value == 0");
  mr_schema_add (home, mr_field_new ("KIND", MR_TYPE_STRING));
  mr_schema_add (home, mr_field_new ("quantity", MR_TYPE_INT));
  area->spliced = TRUE;
  mr_schema_add (area->members, mr_field_new ("KIND", MR_TYPE_STRING));
}

/* LINES has 2, 0 and 1 entries. */
static void
add_list (Rig *rig)
{
  static const guint32 offsets[] = { 0, 2, 2, 3 };
  const MrColumn amounts = rig_column (rig, MR_TYPE_DECIMAL, VALUES ("1.10", "2.20", "-3.30"), 3);
  const MrColumn entries = nest (rig, MR_TYPE_STRUCT, NULL, NULL, &amounts, 1);
  MrField *list = rig_add (rig, mr_field_new ("LINES", MR_TYPE_LIST),
                           nest (rig, MR_TYPE_LIST, offsets, NULL, &entries, 1));
  MrField *entry = mr_schema_add (list->members, mr_field_new ("LINES", MR_TYPE_STRUCT));

  mr_field_add_condition (mr_schema_add (entry->members, mr_field_new ("AMOUNT", MR_TYPE_DECIMAL)), "CREDIT",
                          "value < 0");
}

static Rig *
new_rig (const MrEnvSettings *settings)
{
  Rig *rig = rig_new (settings, N_ROWS);
  MrField *name =
      add_plain (rig, "name", MR_TYPE_STRING, VALUES ("\"Ann\"", "null", "\"z\\u00fc\\ud83d\\ude00\""));

  mr_field_add_condition (name, "NOT-ANN", "value != \"Ann\"");
  mr_field_add_condition (name, "BROKEN", "value == 1");
  add_plain (rig, "quantity", MR_TYPE_INT, VALUES ("3", "null", "2147483647"));
  add_plain (rig, "price", MR_TYPE_DECIMAL, VALUES ("1.50", "-20.00", "0.00"))->scale = 2;
  add_plain (rig, "ACCT-ID", MR_TYPE_LONG, VALUES ("1", "2", "12345678901"));
  add_plain (rig, "rate", MR_TYPE_DOUBLE, VALUES ("0.1", "2.0", "Double.NaN"));
  add_plain (rig, "flag", MR_TYPE_BOOLEAN, VALUES ("true", "false", "null"));
  add_plain (rig, "Unit price", MR_TYPE_INT, VALUES ("1", "2", "3"));
  add_plain (rig, "class", MR_TYPE_STRING, VALUES ("\"A\"", "\"B\"", "\"10\""));
  add_plain (rig, "Long", MR_TYPE_DOUBLE, VALUES ("1.5", "2.5", "3.5"));
  add_plain (rig, "at", MR_TYPE_TIMESTAMP, VALUES ("new Date(0L)", "new Date(1709633730123L)", "null"));
  add_plain (rig, "raw", MR_TYPE_BYTES,
             VALUES ("\"\\u00e9\".getBytes()", "\"\".getBytes()", "\"ab\".getBytes()"));
  mr_scope_set_record (rig->scope, 0, rig->schema->count - 1);

  MrColumn days = rig_column (rig, MR_TYPE_LONG, VALUES ("0", "19787", "null"), N_ROWS);
  days.type = MR_TYPE_DATE;
  rig_add (rig, mr_field_new ("day", MR_TYPE_DATE), days);
  add_structs (rig);
  add_list (rig);
  mr_env_set_context (rig->env, "folder", &(MrValue){ .type = MR_TYPE_STRING, .text = mr_text_of ("/data") });
  mr_env_set_context (rig->env, "limit", &(MrValue){ .type = MR_TYPE_INT, .integer = 2 });
  mr_env_set_context (rig->env, "unset", &(MrValue){ .type = MR_TYPE_STRING, .null = TRUE });
  mr_env_put (rig->env, "read_NB_LINE", &(MrValue){ .type = MR_TYPE_LONG, .integer = 42 });
  return rig;
}

static char *
describe (const Outcome *outcome, gboolean has_value, MrArena *arena)
{
  MrText value = !has_value || outcome->fault ? mr_text_empty
                 : outcome->value.null        ? mr_text_of ("null")
                                              : mr_value_format (&outcome->value, &(MrSpelling){ 0 }, arena);

  return g_strdup_printf ("%.*s%.*s%s%s", (int) outcome->printed.size, outcome->printed.data,
                          (int) value.size, value.data, outcome->fault ? "!" : "",
                          outcome->fault ? outcome->fault : "");
}

/* `expected` has the rows with | between them, or one for all three, or the compiler's error. */
typedef struct {
  const char *source, *expected;
} Case;

typedef MrExpr *(*Compile) (const MrScope *scope, const char *source, GError **error);

static char *
describe_all (Rig *rig, const MrExpr *expr, gboolean has_value)
{
  const Outcome *outcomes = rig_run (rig, expr);
  g_auto (GStrv) rows = g_new0 (char *, N_ROWS + 1);

  for (guint row = 0; row < N_ROWS; row++)
    rows[row] = describe (&outcomes[row], has_value, rig->arena);
  return g_str_equal (rows[0], rows[1]) && g_str_equal (rows[0], rows[2]) ? g_strdup (rows[0])
                                                                          : g_strjoinv ("|", rows);
}

static void
expect (const char *source, const char *found, const char *expected)
{
  if (g_str_equal (found, expected))
    return;
  g_test_message ("%.200s\n     found: %s\n  expected: %s", source, found, expected);
  g_test_fail ();
}

static void
check_cases (const Case *cases, Compile compile, const MrEnvSettings *settings)
{
  for (; cases->source; cases++) {
    g_autoptr (Rig) rig = new_rig (settings ? settings : &(MrEnvSettings){ .job_name = "nightly" });
    g_autoptr (GError) error = NULL;
    g_autoptr (MrExpr) expr = compile (rig->scope, cases->source, &error);
    g_autofree char *found =
        expr ? describe_all (rig, expr, compile != mr_expr_compile_statements) : g_strdup (error->message);

    expect (cases->source, found, cases->expected);
  }
}

#define CASES(...) ((const Case[]){ __VA_ARGS__, { NULL, NULL } })

static void
test_conveniences (void)
{
  check_cases (
      CASES ({ "row1.name == \"Ann\"", "true|false|false" }, { "name != \"Ann\"", "false|true|true" },
             { "class == 'A' || class > \"A\"", "true|true|false" }, { "price == 1.5", "true|false|false" },
             { "price * 1.10 + ACCT_ID", "2.6500|-20.0000|12345678901.0000" },
             { "price * rate", "0.150|-40.000|!rate: NaN is out of range for the type decimal" },
             { "price + 12345678901234567.89",
               "12345678901234569.39|12345678901234547.89|12345678901234567.89" },
             { "price / 3", "0.50|-6.666666666666666666666666666666667|0.00" },
             { "\"\" + 30 / (price + 1.50)", "10|-1.621621621621621621621621621621622|20" },
             { "-price % 7", "-1.50|6.00|0.00" }, { "price > 0 ? price : 0", "1.50|0|0" },
             { "Math.max(price.add(1), 0)", "2.50|0|1.00" }, { "ACCT_ID == 12345678901", "false|false|true" },
             { "99999999999999999999 + 1", "100000000000000000000" },
             { "\"abc\".substring(ACCT_ID)", "bc|c|!ACCT_ID: 12345678901 is out of range for the type int" },
             { "day != null && day >= \"2024-03-05\"", "false|true|false" },
             { "at != null && day == at", "true|false|false" },
             { "day != null && day < \"2024-03-05T00:00:01Z\"", "true|true|false" },
             { "\"\" + day + ' ' + at",
               "1970-01-01 Thu Jan 01 00:00:00 UTC 1970|2024-03-05 Tue Mar 05 10:15:30 UTC 2024|null null" },
             { "row1[\"Unit price\"] * 2", "2|4|6" }, { "Long.parseLong(\"4\") + Long.intValue()", "5|6|7" },
             { "(Integer) globalMap.get(\"read_NB_LINE\") + 1", "43" },
             { "globalMap.get(\"read_NB_LINE\") == 42", "true" },
             { "globalMap.getOrDefault(\"none\", name)", "Ann|null|z\u00fc\U0001F600" },
             { "globalMap.containsKey(\"none\") /* no */ + jobName // the rest", "falsenightly" },
             { "context.limit < ACCT_ID ? context.unset : context.folder", "/data|/data|null" },
             { "System.getenv(\"MILLRACE_TEST\") + System.getenv(\"MILLRACE_NO_SUCH\")", "setnull" },
             { "raw + \":\" + raw.length + \":\" + byteAt(1) + \":\" + byteAt(-1)",
               "C3A9:2:169:-1|:0:-1:-1|6162:2:98:-1" }),
      mr_expr_compile, NULL);
}

static void
test_records (void)
{
  check_cases (
      CASES ({ "row1.HOME.CITY", "Oslo|null|Rome" }, { "CITY + row1.ZIP_CODE", "Oslo150|nullnull|Romenull" },
             { "HOME != null", "true|false|true" },
             { "quantity + \"/\" + HOME.quantity", "3/7|null/null|2147483647/8" },
             { "KIND + HOME.KIND + AREA.KIND", "NhomeN|EnullE|SflatS" }, { "NOT_ANN", "false|false|true" },
             { "!name.NOT_ANN", "true|true|false" }, { "HOME.ZIP_LOW", "true|false|false" },
             { "ZIP_UNSET", "false|false|true" }, { "LINES.length + LINES.size()", "4|0|2" },
             { "LINES.isEmpty() ? null : LINES[LINES.length - 1].AMOUNT", "2.20|null|-3.30" },
             { "LINES.get(0).CREDIT", "false|!LINES.get(0): index 0 is out of range for length 0|true" },
             { "AMOUNT",
               "column 1: \"AMOUNT\" is inside the list LINES. Choose an entry, as in LINES[0].AMOUNT" },
             { "HOME.CITI", "column 6: HOME has no member \"CITI\". Did you mean \"CITY\"?" },
             { "ACCT-ID > 0", "column 1: unknown name \"ACCT\". Write a hyphen in a name as _: ACCT_ID" },
             { "acct_id", "column 1: unknown name \"acct_id\". Did you mean \"ACCT_ID\"?" },
             { "flag ? HOME : HOME", "column 6: ?: cannot choose between struct and struct" },
             { "\"\" + LINES", "column 4: + cannot take String and list" },
             { "BROKEN", "column 1: the condition BROKEN cannot be used: in its test value == 1, column 7: "
                         "== cannot take String and int. Put the number in quotes, or parse the text with "
                         "Long.parseLong() or new BigDecimal()." }),
      mr_expr_compile, NULL);
}

static void
test_faults (void)
{
  check_cases (
      CASES (
          { "name.length()", "3|!name.length(): name is null|4" },
          { "name == null || name.length() > 3", "false|true|true" },
          { "quantity + 1",
            "4|!quantity + 1: quantity is null|!quantity + 1: the result is out of range for the type int" },
          { "ACCT_ID * 1000000000",
            "1000000000|2000000000|!ACCT_ID * 1000000000: the result is out of range for the type long" },
          { "(int) ACCT_ID + (byte) 0xC1",
            "-62|-61|!(int) ACCT_ID: 12345678901 is out of range for the type int" },
          { "(long) rate", "0|2|!(long) rate: NaN is out of range for the type long" },
          { "-Integer.MIN_VALUE", "!-Integer.MIN_VALUE: the result is out of range for the type int" },
          { "Long.MIN_VALUE / -1", "!Long.MIN_VALUE / -1: the result is out of range for the type long" },
          { "ACCT_ID == 2 ? 1 / 0 : 5", "5|!1 / 0: division by zero|5" },
          { "1 / price > 0", "true|false|!1 / price: division by zero" },
          { "flag ? 1 : 2", "1|2|!flag is null" },
          { "ACCT_ID > 0 ? quantity : 0", "3|!ACCT_ID > 0 ? quantity : 0: quantity is null|2147483647" },
          { "class.substring(0, 2).isEmpty() || true",
            "!class.substring(0, 2): 0 to 2 is out of range for \"A\", of length 1|!class.substring(0, 2): 0 "
            "to 2 is out of range for \"B\", of length 1|true" },
          { "Integer.parseInt(\"1.5\")", "!Integer.parseInt(\"1.5\"): \"1.5\" is not a whole number" },
          { "(String) globalMap.get(\"read_NB_LINE\")",
            "!(String) globalMap.get(\"read_NB_LINE\"): the value is of the class Long, not String" },
          { "BigDecimal.ONE.divide(3)", "!BigDecimal.ONE.divide(3): the quotient has no end. Give a scale "
                                        "and a rounding mode, or use the operator /." },
          { "price.setScale(0)", "!price.setScale(0): the result needs rounding. Give a mode, such as "
                                 "RoundingMode.HALF_UP.|-20|0" },
          { "new BigDecimal(\"1E+999999999\")", "!new BigDecimal(\"1E+999999999\"): \"1E+999999999\" is past "
                                                "the limit of 10000 digits for a decimal" },
          { "BigDecimal.TEN.pow(999999999)",
            "!BigDecimal.TEN.pow(999999999): the result is past the limit of 10000 digits for a decimal" },
          { "BigInteger.valueOf(-2).pow(2000000000).signum()",
            "!BigInteger.valueOf(-2).pow(2000000000): the result is past the limit on digits" },
          { "BigInteger.ZERO.shiftLeft(2000000000).add(BigInteger.valueOf(-1).pow(2000000001)).signum()",
            "-1" },
          { "price.setScale(2000000000)",
            "!price.setScale(2000000000): the result is past the limit of 10000 digits for a decimal" },
          { "\"-\".concat(\"abc\".repeat(7)) + \"x\".repeat(65).length()", "-abcabcabcabcabcabcabc65" },
          { "\"\\uDE00-\\uD83D\".repeat(3).contains(\"-\\uD83D\\uDE00-\\uD83D\\uDE00-\")", "true" },
          { "\"ab\".repeat(2000000000)",
            "!\"ab\".repeat(2000000000): the result is past the limit of 64 MiB for a string" },
          { "\"a\".repeat(40).concat(\"!b\").matches(\"(a|aa)+b\")",
            "!\"a\".repeat(40).concat(\"!b\").matches(\"(a|aa)+b\"): the regular expression needs too much "
            "backtracking for \"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!b\"" },
          { "\"ab\".repeat(20000).matches(\"(a|b)*\")", "true" },
          { "\"x\".matches(class + \"(\")",
            "!\"x\".matches(class + \"(\"): the regular expression is wrong: missing closing parenthesis" },
          { "new SimpleDateFormat(\"dd/MM/yyyy\").parse(\"31/04/2024\")",
            "!new SimpleDateFormat(\"dd/MM/yyyy\").parse(\"31/04/2024\"): \"31/04/2024\" is not a timestamp: "
            "there is no such day" }),
      mr_expr_compile, NULL);
}

static void
test_errors (void)
{
  check_cases (
      CASES (
          { "1 + prize", "column 5: unknown name \"prize\". Did you mean \"price\"?" },
          { "1 +\n  row1.nam", "line 2, column 8: row1 has no column \"nam\". Did you mean \"name\"?" },
          { "row2.name",
            "column 1: \"row2\" is not a row, a column or a supported class. Did you mean \"row1\"?" },
          { "limit", "column 1: unknown name \"limit\". Did you mean \"context.limit\"?" },
          { "context.foldr", "column 9: unknown context variable \"foldr\". Did you mean \"folder\"?" },
          { "row1", "column 1: row1 is a row. Name one of its columns after a dot." },
          { "", "column 1: expected an expression at the end" },
          { "(1 + 2", "column 7: expected \")\" at the end" },
          { "1 \"a\"", "column 3: expected an operator before \"a\"" },
          { "flag AND flag", "column 6: write && for AND" },
          { "\"\u00e9\" # 1", "column 5: unexpected character \"#\"" },
          { "\"abc", "column 1: this quote is not closed" },
          { "1 /* no end", "column 3: this comment is not closed" },
          { "name == 'Ann'", "column 9: single quotes hold one character. Put a string in double quotes." },
          { "\"C:\\data\"", "column 4: this is not one of Java's escapes. Write \\\\ for a backslash." },
          { "089", "column 1: 089 is not a number that Java can hold; after a leading 0, digits are octal" },
          { "1e999", "column 1: 1e999 is not a number that Java can hold" },
          { "name = \"Ann\"", "column 6: name cannot be assigned to: only a variable or context.name can. To "
                              "compare, write ==." },
          { "globalMap.get(\"n\") > 0",
            "column 20: > cannot take Object and int. Cast the Object first, as in (Integer) or (String)." },
          { "globalMap.get(\"n\").length()",
            "column 20: Object has no member \"length\". Cast it first, as in ((String) x).length" },
          { "flag && quantity", "column 9: quantity has the type Integer, where boolean is needed" },
          { "(int) name",
            "column 2: name has the type String, where int is needed. Convert it with Integer.valueOf()." },
          { "day > \"05/03/2024\"", "column 7: \"05/03/2024\" is not a date: with the day or the month first "
                                    "it needs a pattern, such as dd/MM/yyyy or MM/dd/yyyy" },
          { "name.toUppercase()",
            "column 6: String.toUppercase is not supported. Did you mean \"toUpperCase\"?" },
          { "name.length", "column 6: write length with ()" },
          { "name.substring(\"a\")", "column 6: substring takes (int) or (int, int), not (String)" },
          { "upper(name)", "column 1: unknown function \"upper\". A function belongs to a value or a class, "
                           "as in name.trim() or Math.abs(x)." },
          { "name.split(\"[\")[0]", "column 6: name.split(\"[\"): the regular expression is wrong: a [ has "
                                    "no ], or lies within 50 others. Write \\\\[ for a bracket." },
          { "name.matches(\"(?iU)a\")", "column 6: name.matches(\"(?iU)a\"): the flag U is not supported. "
                                        "Write \\\\p{L} for any letter." },
          { "String.format(\"%d\", price)",
            "column 8: String.format(\"%d\", price): \"%d\" cannot take a value of the class BigDecimal" },
          { "String.format(\"%s %s\", name)",
            "column 8: String.format(\"%s %s\", name): there is no value for \"%s\"" },
          { "String.format(\"%-s\", name)", "column 8: String.format(\"%-s\", name): the format has \"%-s\", "
                                            "which is wrong or not supported" },
          { "new SimpleDateFormat(\"yyyyTHH\").format(at)",
            "column 5: new SimpleDateFormat(\"yyyyTHH\"): the date pattern \"yyyyTHH\" has the unknown "
            "letter T. Put plain text in single quotes, as in 'T'." },
          { "RoundingMode.UP", "column 1: a column cannot hold a RoundingMode" },
          { "System.out.println()", "column 1: System.out.println() has no value" },
          { "new BitSet<String>()", "column 5: new BitSet is not supported" },
          { "new int[3] { }", "column 12: expected an operator before \"{\"" },
          { "(Function<String, List<String>>) null", "column 2: the type Function is not supported" },
          { "java.net.CookieStore.get(name)", "column 1: java.net.CookieStore is not supported" },
          { "x -> x", "column 1: a lambda is not supported here, but only as an argument of a collection or "
                      "a stream" }),
      mr_expr_compile, NULL);
}

static void
test_statements (void)
{
  check_cases (
      CASES ({ "System.out.println(globalMap.get(\"read_NB_LINE\") + \" records\");", "42 records\n" },
             { "System.err.printf(\"%s;\", name); System.out.print(1)",
               "2>Ann;1|2>null;1|2>z\u00fc\U0001F600;1" },
             { "System.out.print('a'); int n = name.length(); System.out.print(n);",
               "a3|a!name.length(): name is null|a4" },
             { "String[] parts = (class + \",x\").split(\",\"); if (flag == Boolean.TRUE) parts = "
               "\"p,q\".split(\",\"); System.out.print(parts[1] + parts.length);",
               "q2|x2|x2" },
             { "final var format = new java.text.SimpleDateFormat(\"yyyyMMdd\"); if (day != null) "
               "System.out.print(format.format(day));",
               "19700101|20240305|" },
             { "BigDecimal sum = 0; for (var line : LINES) if (!line.CREDIT) sum += line.AMOUNT; "
               "System.out.print(sum);",
               "3.30|0|0" },
             { "switch (name) { case \"Ann\": System.out.print(1); default: System.out.print(2); }",
               "12|!name is null|2" },
             { "BigDecimal total = 0; total += price; if (total < 0) total *= -1.5; total++; "
               "System.out.print(total);",
               "2.50|31.000|1.00" },
             { "int n = ACCT_ID; byte b = 126; b += n; System.out.print(b);",
               "127|!b += n: 128 is out of range for the type byte|!ACCT_ID: 12345678901 is out of range for "
               "the type int" },
             { "context.limit *= 2; context.unset = name; System.out.print(context.limit++ + context.unset);",
               "4Ann|10null|22z\u00fc\U0001F600" },
             { "System.out.print(globalMap.put(\"last\", price)); if (price < 0) globalMap.remove(\"last\");",
               "null|1.50|null" },
             { "; {} // nothing", "" },
             { "int n; if (flag) n = 1; n++;", "column 25: n may not have been given a value" },
             { "{ int n = 1; } System.out.print(n > 1); int n;",
               "column 33: unknown name \"n\". Known: name, NOT_ANN, BROKEN, quantity, price, ACCT_ID, rate, "
               "flag, Unit price, class, Long, at, raw, day, HOME, CITY and more." },
             { "int n = 1; { long n = 2; }", "column 19: n is declared already" },
             { "int n = 1.5;", "column 5: 1.5: 1.5 would lose its fraction as the type int" },
             { "String s = price;",
               "column 8: price has the type BigDecimal, where String is needed. Convert "
               "it with String.valueOf()." },
             { "price + 1;", "column 7: price + 1 is not a statement: its value is not used" },
             { "int a = 1\nint b = 2;", "line 2, column 1: expected \";\" before \"int\"" },
             { "if (flag) {", "column 12: expected \"}\" at the end" },
             { "int n = 0;\n  class A { }", "line 2, column 3: \"class\" is not supported" },
             { "try { } int n;", "column 9: expected \"catch\" or \"finally\" before \"int\"" },
             { "Socket b = new Socket();", "column 1: the type Socket is not supported" },
             { "Zzzzqqqq.getCurrentDate();",
               "column 1: \"Zzzzqqqq\" is not a row, a column or a supported class." }),
      mr_expr_compile_statements, NULL);
}

static void
test_templates (void)
{
  check_cases (CASES ({ "", "" }, { "C:\\in\\$1 'caf\xE9'", "C:\\in\\$1 'caf\xE9'" },
                      { "${folder}/${ limit + 1 }\"${\"}\"}$${folder}", "/data/3\"}${folder}" },
                      { "${new BigDecimal(\"1E+3\")} ${new Date(0L)}", "1000 1970-01-01T00:00:00Z" },
                      { "${row1.class}.csv", "A.csv|B.csv|10.csv" },
                      { "out/${unset}", "!${unset}: unset is null" },
                      { "a${foldr}", "column 4: unknown name \"foldr\". Did you mean \"folder\"?" },
                      { "${folder", "column 9: expected \"}\" at the end" },
                      { "${HOME}", "column 3: HOME has the type struct, which has no text" }),
               mr_expr_compile_template, NULL);
}

static void
test_settings (void)
{
  g_autoptr (GTimeZone) zone = g_time_zone_new_offset (-5 * 3600);

  check_cases (CASES ({ "quantity == null ? 0 : quantity + 1", "4|0|-2147483648" },
                      { "(int) ACCT_ID", "1|2|-539222987" },
                      { "Math.addExact(Integer.MAX_VALUE, 1)",
                        "!Math.addExact(Integer.MAX_VALUE, 1): 2147483648 is out of range for the type int" },
                      { "day == null ? 0 : day.getTime()", "18000000|1709614800000|0" },
                      { "day == null ? \"\" : new SimpleDateFormat(\"d HH Z\").format(day) + new "
                        "SimpleDateFormat(\" d HH\").format(at)",
                        "1 00 -0500 31 19|5 00 -0500 5 05|" }),
               mr_expr_compile, &(MrEnvSettings){ .zone = zone, .wrap_overflow = TRUE });
}

static void
test_compile_as (void)
{
  static const struct {
    MrType type;
    const char *source, *expected;
  } cases[] = {
    { MR_TYPE_LONG, "price", "!price: 1.50 would lose its fraction as the type long|-20|0" },
    { MR_TYPE_SHORT, "quantity", "3|null|!quantity: 2147483647 is out of range for the type short" },
    { MR_TYPE_FLOAT, "quantity", "3.0|null|!quantity: 2147483647 would lose digits as the type float" },
    { MR_TYPE_FLOAT, "rate", "0.1|2.0|NaN" },
    { MR_TYPE_DOUBLE, "price + 0.01", "1.51|-19.99|0.01" },
    { MR_TYPE_DECIMAL, "globalMap.get(\"read_NB_LINE\")", "42" },
    { MR_TYPE_DATE, "at",
      "1970-01-01|!at: 2024-03-05T10:15:30.123Z would lose its time of day as the type date|null" },
    { MR_TYPE_TIMESTAMP, "null", "null" },
    { MR_TYPE_BOOLEAN, "quantity + 1", "column 1: quantity + 1 has the type int, where boolean is needed" },
  };
  g_autoptr (Rig) rig = new_rig (&(MrEnvSettings){ 0 });

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (MrExpr) expr = mr_expr_compile_as (rig->scope, cases[i].source, cases[i].type, &error);
    g_autofree char *found = expr ? describe_all (rig, expr, TRUE) : g_strdup (error->message);

    expect (cases[i].source, found, cases[i].expected);
  }
}

int
main (int argc, char **argv)
{
  g_setenv ("MILLRACE_TEST", "set", TRUE);
  g_test_init (&argc, &argv, NULL);
  g_test_set_nonfatal_assertions ();
  g_test_add_func ("/expr/conveniences", test_conveniences);
  g_test_add_func ("/expr/records", test_records);
  g_test_add_func ("/expr/faults", test_faults);
  g_test_add_func ("/expr/errors", test_errors);
  g_test_add_func ("/expr/statements", test_statements);
  g_test_add_func ("/expr/templates", test_templates);
  g_test_add_func ("/expr/settings", test_settings);
  g_test_add_func ("/expr/compile-as", test_compile_as);
  return g_test_run ();
}
