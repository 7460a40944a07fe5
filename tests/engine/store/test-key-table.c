#include "engine/store/key-table.h"

enum { BATCH = 1000 };

static GRand *dice;

/* Different for each number: mostly zeros, on both sides of the size that a slot holds, and unlike what
 * follows them in memory. */
static MrText
key_of (guint32 number, MrArena *arena)
{
  gsize size = number < 32 ? number : 4 + number % 20;
  char *key = memset (mr_arena_alloc (arena, size), g_rand_int_range (dice, 1, 256), size + 16);

  memset (key, 0, size);
  if (number >= 32)
    memcpy (key + size - sizeof number, &number, sizeof number);
  return (MrText){ key, size };
}

/* Adds random keys until it has been given `count` or is full, and holds it against an array. */
static guint32
fill_and_find (gsize memory, guint32 count)
{
  g_autoptr (MrKeyTable) table = mr_key_table_new (memory);
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autofree guint32 *expected = memset (g_new (guint32, count), 0xFF, count * sizeof (guint32));
  guint32 picks[BATCH], numbers[BATCH], next = 0, done = BATCH;
  MrText keys[BATCH];

  for (guint32 given = 0; given < count && done == BATCH; given += BATCH, mr_arena_reset (arena)) {
    for (guint32 i = 0; i < BATCH; i++) {
      picks[i] = (guint32) g_rand_int_range (dice, 0, i % 10 ? (gint32) count : 40);
      keys[i] = key_of (picks[i], arena);
    }
    done = mr_key_table_add (table, keys, BATCH, numbers);
    for (guint32 i = 0; i < done; i++) {
      if (expected[picks[i]] == MR_NO_ROW)
        expected[picks[i]] = next++;
      g_assert_cmpuint (numbers[i], ==, expected[picks[i]]);
    }
    g_assert_cmpuint (mr_key_table_count (table), ==, next);
    g_assert_cmpuint (mr_key_table_size (table), <=, memory);
  }
  for (guint32 pick = 0; pick < count; pick++, mr_arena_reset (arena)) {
    keys[0] = key_of (pick, arena);
    mr_key_table_find (table, keys, 1, numbers);
    g_assert_cmpuint (numbers[0], ==, expected[pick]);
  }
  return next;
}

static void
test_grows (void)
{
  g_assert_cmpuint (fill_and_find (G_MAXSIZE, 100000), >, 55000);
}

static void
test_fills_its_memory (void)
{
  g_assert_cmpuint (fill_and_find (0, 2000), ==, 0);
  for (gsize memory = 500; memory < 400000; memory = memory * 3 / 2)
    g_assert_cmpuint (fill_and_find (memory, 40000), >=, memory / 80);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  dice = g_rand_new_with_seed (g_test_thorough () ? g_test_rand_int () : 1);
  g_test_add_func ("/key-table/grows", test_grows);
  g_test_add_func ("/key-table/fills-its-memory", test_fills_its_memory);
  return g_test_run ();
}
