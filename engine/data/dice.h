/* Random numbers that a seed and a row's number fix, so that any thread gets the same for that row. This is
 * SplitMix64, and is not for secrets. */
#pragma once

#include <glib.h>

typedef guint64 MrDice;

static inline guint64
mr_dice_next (MrDice *dice)
{
  guint64 bits = *dice += G_GUINT64_CONSTANT (0x9E3779B97F4A7C15);

  bits = (bits ^ bits >> 30) * G_GUINT64_CONSTANT (0xBF58476D1CE4E5B9);
  bits = (bits ^ bits >> 27) * G_GUINT64_CONSTANT (0x94D049BB133111EB);
  return bits ^ bits >> 31;
}

static inline MrDice
mr_dice_for_row (guint64 seed, guint64 number)
{
  MrDice dice = mr_dice_next (&seed) + number;

  return mr_dice_next (&dice);
}

/* From 0 to under 1. */
static inline double
mr_dice_roll (MrDice *dice)
{
  return (double) (gint64) (mr_dice_next (dice) >> 11) * 0x1p-53;
}
