/* A date pattern, which may be empty, a line feed, and text to be read with it. */
#include "engine/data/datetime.h"
#include "engine/data/zone.h"
#include "tests/fuzz/target.h"

static const MrDateHabits habits[] = { 0, MR_DATES_AS_JAVA, MR_DATES_CHECKED, MR_DATES_LENIENT,
                                       MR_DATES_AS_JAVA | MR_DATES_ROLL_OVER | MR_DATES_IGNORE_TAIL };

/* The first and last of the years 1 to 9999, the change of calendars, and a gap in Paris. */
static const gint64 moments[] = { -62135596800000000, 253402300799999999, -12219292800000001, -1,
                                  1711846800000000 };

static void
write_and_read (MrType type, gint64 value, const MrSpelling *spelling, MrArena *arena)
{
  mr_datetime_parse (type, mr_datetime_format (type, value, spelling, arena), spelling, arena, &value);
}

static gboolean
try_spelling (MrText text, const MrSpelling *spelling, gint64 moment, MrArena *arena)
{
  gboolean was_read = FALSE;
  gint64 value;

  for (MrType type = MR_TYPE_DATE; type <= MR_TYPE_TIMESTAMP; type++)
    if (!mr_datetime_parse (type, text, spelling, arena, &value)) {
      write_and_read (type, value, spelling, arena);
      was_read = TRUE;
    }
  write_and_read (MR_TYPE_TIMESTAMP, moment, spelling, arena);
  return was_read;
}

gboolean
fuzz_date (MrText input)
{
  static GTimeZone *paris;
  const char *line_end = memchr (input.data, '\n', input.size);

  if (!line_end)
    return FALSE;
  if (!paris)
    paris = mr_zone_new_named ("Europe/Paris");

  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autofree char *source = g_strndup (input.data, line_end - input.data);
  MrText text = mr_text_copy ((MrText){ line_end + 1, input.data + input.size - line_end - 1 }, arena);
  g_autoptr (MrDatePattern) classic = *source ? mr_date_pattern_new (source, NULL) : NULL;
  g_autoptr (MrDatePattern) modern = *source ? mr_date_pattern_new_modern (source, NULL) : NULL;
  gboolean was_read = FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (habits); i++) {
    gsize turn = i + input.size;
    MrSpelling spelling = { classic, turn % 2 ? paris : NULL, habits[i],
                            turn % 3 ? NULL : mr_locale_find (mr_text_of ("fr_FR")) };

    was_read |= try_spelling (text, &spelling, moments[turn % G_N_ELEMENTS (moments)], arena);
  }
  if (modern)
    was_read |= try_spelling (text, &(MrSpelling){ .pattern = modern, .zone = paris }, 0, arena);
  return was_read;
}
