#include "tests/formats/cobol/layout/random-copybook.h"

#include <math.h>

enum { DEEPEST = 3 };

typedef struct {
  GRand *rand;
  const char *name;
  RandomFeatures features;
  GString *text;
  guint items;
} Generator;

/* Where an item stands. */
typedef struct {
  guint depth;
  gboolean in_table, in_shared_area, first;
} Place;

static guint
between (const Generator *generator, guint least, guint most)
{
  return g_rand_int_range (generator->rand, (gint32) least, (gint32) most + 1);
}

static gboolean
one_in (const Generator *generator, guint n)
{
  return between (generator, 1, n) == 1;
}

static gboolean
sometimes (const Generator *generator, RandomFeatures feature, guint n)
{
  return (generator->features & feature) && one_in (generator, n);
}

#define PICK(generator, ...)                                                                                 \
  ((const char *[]){                                                                                         \
      __VA_ARGS__ })[between (generator, 0, G_N_ELEMENTS (((const char *[]){ __VA_ARGS__ })) - 1)]

/* Each clause has a line of its own, so that none reaches the margin. */
static GString *
clause (const Generator *generator)
{
  return g_string_append (generator->text, "\n                   ");
}

static void
add_number (Generator *generator, gboolean has_sign, guint digits, guint zeros)
{
  guint decimals = one_in (generator, 2) ? between (generator, 0, digits) : 0;
  GString *text = g_string_append (clause (generator), has_sign ? "PIC S" : "PIC ");

  if (zeros && decimals)
    g_string_append_printf (text, "VP(%u)9(%u)", zeros, digits);
  else if (zeros)
    g_string_append_printf (text, "9(%u)P(%u)", digits, zeros);
  else if (decimals == 0 || decimals == digits)
    g_string_append_printf (text, "%s9(%u)", decimals ? "V" : "", digits);
  else
    g_string_append_printf (text, "9(%u)V9(%u)", digits - decimals, decimals);
}

static void
add_decimal (Generator *generator, gboolean packed)
{
  gboolean has_sign = one_in (generator, 2), wide = sometimes (generator, RANDOM_WIDE, 5);
  gboolean scaled = !wide && sometimes (generator, packed ? RANDOM_PACKED_SCALING : RANDOM_SCALING, 6);

  add_number (generator, has_sign, between (generator, 1, wide ? 38 : 18),
              scaled ? between (generator, 1, 4) : 0);
  if (packed)
    g_string_append (clause (generator), !has_sign && !scaled && sometimes (generator, RANDOM_UNUSUAL, 4)
                                             ? "COMP-6"
                                             : PICK (generator, "COMP-3", "USAGE IS PACKED-DECIMAL"));
  else if (has_sign)
    g_string_append (generator->text, PICK (generator, "", "", " SIGN LEADING", " LEADING SEPARATE",
                                            " SIGN TRAILING SEPARATE"));
}

static void
add_binary (Generator *generator, Place place)
{
  guint digits = between (generator, 1, 18);
  gboolean unusual = digits > 2 && sometimes (generator, RANDOM_UNUSUAL, 3);
  gboolean fewest = unusual && one_in (generator, 2);

  add_number (generator, !fewest && one_in (generator, 2), digits,
              digits < 14 && !unusual && sometimes (generator, RANDOM_SCALING, 8) ? 2 : 0);
  g_string_append (clause (generator), fewest    ? "COMP-X"
                                       : unusual ? "COMP-5"
                                                 : PICK (generator, "COMP", "BINARY", "COMP-4"));
  if (sometimes (generator, RANDOM_ANY_SYNC, 3)
      || ((digits <= 9 || generator->features & RANDOM_LONG_SYNC) && !fewest && !place.in_table
          && !place.first && sometimes (generator, RANDOM_SYNC, 2)))
    g_string_append (generator->text, " SYNC");
}

static void
add_edited (Generator *generator)
{
  static const char *const floating[] = {
    "$$$,$$9.99", "+++,++9", "----9.9", "$$$$.$$", "--,---.--", "$$$9-"
  };

  g_string_append (clause (generator), "PIC ");
  if (one_in (generator, 3)) {
    g_string_append (generator->text, floating[between (generator, 0, G_N_ELEMENTS (floating) - 1)]);
    return;
  }
  const char *sign = PICK (generator, "", "+", "-", "CR", "DB");
  gboolean leads = strlen (sign) == 1 && one_in (generator, 2);
  /* GnuCOBOL gets a sign before the currency wrong. */
  const char *currency = leads ? "" : PICK (generator, "", "$");
  const char *digits = PICK (generator, "ZZZ9", "Z,ZZZ,ZZ9.99", "**,**9.99", "ZZZ.ZZ", "***.**", "9(5).999",
                             "99/99/99", "999B999", "990099", "Z(6)", "ZZ9V99");
  g_string_append_printf (generator->text, "%s%s%s%s", leads ? sign : "", currency, digits,
                          leads ? "" : sign);
  if (!strchr (digits, '*') && one_in (generator, 5))
    g_string_append (generator->text, " BLANK WHEN ZERO");
}

static void
add_value (Generator *generator, Place place)
{
  if (sometimes (generator, RANDOM_FLOATS, 12))
    g_string_append (clause (generator), PICK (generator, "COMP-1", "COMP-2"));
  else if (sometimes (generator, RANDOM_EDITED, 6))
    add_edited (generator);
  else if (sometimes (generator, RANDOM_NATIONAL, 12))
    g_string_append (clause (generator),
                     PICK (generator, "PIC N(4)", "PIC U(2)", "PIC S9(3)V9 NATIONAL LEADING SEPARATE"));
  else if (sometimes (generator, RANDOM_UNUSUAL, 16))
    g_string_append (clause (generator), PICK (generator, "BINARY-CHAR", "BINARY-SHORT UNSIGNED",
                                               "BINARY-LONG", "BINARY-DOUBLE"));
  else if (one_in (generator, 4))
    g_string_append_printf (clause (generator), "PIC X(%u)",
                            between (generator, 1, one_in (generator, 8) ? 80 : 12));
  else if (one_in (generator, 3))
    add_binary (generator, place);
  else
    add_decimal (generator, one_in (generator, 2));
}

/* Gives the item's number. */
static guint
start_entry (Generator *generator, Place place, gboolean filler)
{
  g_string_append_printf (generator->text, "           %*s%02u ", 2 * (int) place.depth, "",
                          5 * (place.depth + 1));
  if (filler)
    g_string_append (generator->text, "FILLER");
  else
    g_string_append_printf (generator->text, "%s-%u", generator->name, ++generator->items);
  return generator->items;
}

static void add_items (Generator *generator, Place place);

static void
end_entry (Generator *generator, Place place)
{
  gboolean group = place.depth < DEEPEST && one_in (generator, 4);

  if (!group)
    add_value (generator, place);
  g_string_append (generator->text, ".\n");
  place.depth++;
  if (group)
    add_items (generator, place);
}

static void
add_table (Generator *generator, Place place)
{
  guint count = 0, most = between (generator, 1, 4);

  if (!place.in_shared_area && sometimes (generator, RANDOM_DEPENDING, 2)) {
    count = start_entry (generator, place, FALSE);
    g_string_append_printf (generator->text, " PIC %s.\n",
                            PICK (generator, "99", "S9(4) COMP", "9(3) COMP-3"));
  }
  start_entry (generator, place, FALSE);
  if (count)
    g_string_append_printf (clause (generator), "OCCURS 0 TO %u DEPENDING ON %s-%u", most, generator->name,
                            count);
  else
    g_string_append_printf (clause (generator), "OCCURS %u TIMES", most);
  place.in_table = TRUE;
  end_entry (generator, place);
}

static void
add_shared_area (Generator *generator, Place place)
{
  guint target = start_entry (generator, place, FALSE);

  place.in_shared_area = place.first = TRUE;
  end_entry (generator, place);
  for (guint n = between (generator, 1, 2); n > 0; n--) {
    start_entry (generator, place, FALSE);
    g_string_append_printf (clause (generator), "REDEFINES %s-%u", generator->name, target);
    end_entry (generator, place);
  }
}

static void
add_items (Generator *generator, Place place)
{
  place.first = TRUE;
  for (guint n = between (generator, 1, place.depth ? 4 : 10); n > 0; n--, place.first = FALSE) {
    if (one_in (generator, 6)) {
      add_table (generator, place);
    } else if (sometimes (generator, RANDOM_REDEFINES, 8)) {
      add_shared_area (generator, place);
    } else if (!place.first && sometimes (generator, RANDOM_FILLER, 8)) {
      start_entry (generator, place, TRUE);
      g_string_append_printf (generator->text, " PIC X(%u).\n", between (generator, 1, 5));
    } else {
      start_entry (generator, place, FALSE);
      end_entry (generator, place);
    }
  }
}

char *
random_copybook (GRand *rand, const char *name, RandomFeatures features)
{
  Generator generator = { rand, name, features, .text = g_string_new (NULL) };

  g_string_append_printf (generator.text, "       01  %s.\n", name);
  add_items (&generator, (Place){ 0 });
  return g_string_free (generator.text, FALSE);
}

/* Values */

static MrText
random_text (GRand *rand, const MrItem *item, MrArena *arena)
{
  static const char characters[] = "ABCXYZabcxyz0189+-.,/ ";
  gsize size = g_rand_int_range (rand, 0, (gint32) (item->size / item->code_page->unit) + 1);
  char *text = mr_arena_alloc (arena, size);

  /* No space at either end, where it might be trimmed. */
  for (gsize i = 0; i < size; i++)
    text[i] =
        characters[g_rand_int_range (rand, 0, (gint32) strlen (characters) - (i == 0 || i == size - 1))];
  return (MrText){ text, size };
}

static MrInt128
random_number (GRand *rand, const MrItem *item)
{
  gboolean has_sign = item->sign != MR_SIGN_NONE || (item->picture && strpbrk (item->picture, "+-CD"));
  guint digits = g_rand_int_range (rand, 0, (gint32) item->digits * 3 / 2 + 1);
  MrInt128 number = 0;

  for (guint i = 0; i < MIN (digits, item->digits); i++)
    number = number * 10 + g_rand_int_range (rand, 0, 10);
  if (item->coding == MR_CODING_BINARY && item->size < sizeof number)
    number %= (MrInt128) 1 << (8 * item->size - has_sign);
  number *= (MrInt128) mr_powers_of_ten[MAX (-item->scale, 0)];
  return has_sign && g_rand_boolean (rand) ? -number : number;
}

MrValue
random_value (GRand *rand, const MrItem *item, MrArena *arena)
{
  MrValue value = { .type = item->type };

  if (mr_type_storage (item->type) == MR_STORAGE_TEXT) {
    value.text = random_text (rand, item, arena);
  } else if (item->type == MR_TYPE_LONG) {
    value.integer = (gint64) random_number (rand, item);
  } else if (item->type == MR_TYPE_DECIMAL) {
    value.decimal = mr_decimal_of (random_number (rand, item), MAX (item->scale, 0));
  } else {
    /* A short hexadecimal float is sure of 21 bits. */
    value.real = g_rand_int_range (rand, -(1 << 20), 1 << 20);
    value.real = ldexp (value.real, g_rand_int_range (rand, -40, 40));
  }
  return value;
}
