/* The fast way through an object: members that come as guessed, and hold plain text or plain numbers. It
 * stops at anything else, and leaves that to the reader, which is the reference. Private to the reader. */
#pragma once

#include "engine/data/cpu.h"
#include "formats/json/slots.h"

typedef struct {
  const char *at;     /* in a padded line that a CR or LF follows */
  MrJsonGuess *guess; /* for what is at `at` */
  guint n_mandatory;  /* counts the mandatory members that were taken */
} MrJsonRun;

typedef struct {
  /* Takes members while it can. Gives NULL if the guess was wrong. If only the value was too hard, it gives
   * that value's slot, and stops after the guess's lead. */
  MrJsonSlot *(*take_members) (MrJsonRun *run);
} MrJsonKernels;

MR_DECLARE_KERNELS (MrJsonKernels, mr_json_read_kernels);
