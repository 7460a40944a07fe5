#include "engine/store/key-table.h"
#include "engine/store/keys.h"

enum { BATCH = 1000 };

static GRand *dice;

/* How picks become keys, and which is given next. */
typedef struct {
  MrText (*key_of) (guint32 pick, MrArena *arena);
  int direction; /* 1 or -1 for picks that drift so; 0 for any */
} Keys;

/* Different for each number: mostly zeros, on both sides of the size that a slot holds, and unlike what
 * follows them in memory. */
static MrText
any_bytes (guint32 number, MrArena *arena)
{
  gsize size = number < 32 ? number : 4 + number % 20;
  char *key = memset (mr_arena_alloc (arena, size), g_rand_int_range (dice, 1, 256), size + 16);

  memset (key, 0, size);
  if (number >= 32)
    memcpy (key + size - sizeof number, &number, sizeof number);
  return (MrText){ key, size };
}

static MrText
whole_key (gint64 value, MrArena *arena)
{
  g_autoptr (MrKeys) keys = mr_keys_new ();
  MrField *field = mr_field_new ("n", MR_TYPE_LONG);
  MrColumn column = mr_column_new (MR_TYPE_LONG, 1, arena);

  g_assert_true (mr_keys_add (keys, 0, field, 0, NULL));
  mr_field_unref (field);
  column.ints[0] = value;
  return *mr_keys_encode (keys, &column, mr_rows_all (1), arena);
}

static MrText
small_wholes (guint32 pick, MrArena *arena)
{
  return whole_key ((gint64) pick * 3 - 100, arena);
}

static MrText
large_wholes (guint32 pick, MrArena *arena)
{
  return whole_key ((G_GINT64_CONSTANT (1) << 48) - 5000 + pick, arena);
}

/* Among numbers: other bytes, some of which spell a number with a zero in front, or with one byte more. */
static MrText
wholes_and_others (guint32 pick, MrArena *arena)
{
  guint32 number = pick / 4 + 256;
  const guint8 zero_first[] = { MR_KEY_WHOLE_ZERO + 3, 0, number >> 8, number & 0xFF };
  const guint8 longer[] = { MR_KEY_WHOLE_ZERO + 2, number >> 8, number & 0xFF, 0 };

  if (pick % 4 < 2)
    return pick % 4 ? any_bytes (pick, arena) : whole_key (number, arena);
  return mr_text_copy ((MrText){ (const char *) (pick % 4 == 2 ? zero_first : longer), sizeof longer },
                       arena);
}

static guint32
next_pick (int direction, guint32 given, guint32 count)
{
  if (!direction)
    return (guint32) g_rand_int_range (dice, 0, given % 10 ? (gint32) count : 40);

  guint32 behind = (guint32) g_rand_int_range (dice, 0, 50), pick = given - MIN (given, behind);
  return direction > 0 ? pick : count - 1 - pick;
}

/* Adds keys until it has been given `count` or is full, and holds it against an array. Gives how many it has,
 * and sets `memory` to what they take. */
static guint32
fill_and_find (Keys kind, gsize *memory, guint32 count)
{
  g_autoptr (MrKeyTable) table = mr_key_table_new (*memory);
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autofree guint32 *expected = memset (g_new (guint32, count), 0xFF, count * sizeof (guint32));
  guint32 picks[BATCH], numbers[BATCH], next = 0, done = BATCH;
  MrText keys[BATCH];

  for (guint32 given = 0; given < count && done == BATCH; given += BATCH, mr_arena_reset (arena)) {
    for (guint32 i = 0; i < BATCH; i++) {
      picks[i] = next_pick (kind.direction, given + i, count);
      keys[i] = kind.key_of (picks[i], arena);
    }
    done = mr_key_table_add (table, keys, BATCH, numbers);
    for (guint32 i = 0; i < done; i++) {
      if (expected[picks[i]] == MR_NO_ROW)
        expected[picks[i]] = next++;
      g_assert_cmpuint (numbers[i], ==, expected[picks[i]]);
    }
    g_assert_cmpuint (mr_key_table_count (table), ==, next);
    g_assert_cmpuint (mr_key_table_size (table), <=, *memory);
  }
  for (guint32 pick = 0; pick < count; pick++, mr_arena_reset (arena)) {
    keys[0] = kind.key_of (pick, arena);
    mr_key_table_find (table, keys, 1, numbers);
    g_assert_cmpuint (numbers[0], ==, expected[pick]);
  }
  *memory = mr_key_table_size (table);
  return next;
}

static void
test_grows (void)
{
  g_assert_cmpuint (fill_and_find ((Keys){ any_bytes, 0 }, &(gsize){ G_MAXSIZE }, 100000), >, 55000);
}

static void
test_close_numbers_take_less (void)
{
  for (int direction = -1; direction <= 1; direction++) {
    gsize small = G_MAXSIZE, large = G_MAXSIZE;

    fill_and_find ((Keys){ small_wholes, direction }, &small, 30000);
    fill_and_find ((Keys){ large_wholes, direction }, &large, 30000);
    g_assert_cmpuint (small, <, 30000 * 20);
    g_assert_cmpuint (large, <, 30000 * 8);
    fill_and_find ((Keys){ wholes_and_others, direction }, &(gsize){ G_MAXSIZE }, 40000);
  }
}

static void
test_fills_its_memory (void)
{
  g_assert_cmpuint (fill_and_find ((Keys){ any_bytes, 0 }, &(gsize){ 0 }, 2000), ==, 0);
  for (gsize memory = 500; memory < 400000; memory = memory * 3 / 2)
    g_assert_cmpuint (fill_and_find ((Keys){ any_bytes, 0 }, &(gsize){ memory }, 40000), >=, memory / 80);
  for (gsize memory = 30000; memory < 400000; memory *= 2)
    g_assert_cmpuint (fill_and_find ((Keys){ small_wholes, 1 }, &(gsize){ memory }, 40000), >=, memory / 80);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  dice = g_rand_new_with_seed (g_test_thorough () ? g_test_rand_int () : 1);
  g_test_add_func ("/key-table/grows", test_grows);
  g_test_add_func ("/key-table/close-numbers", test_close_numbers_take_less);
  g_test_add_func ("/key-table/fills-its-memory", test_fills_its_memory);
  return g_test_run ();
}
