/* The fuzz targets. libfuzzer.c runs them under libFuzzer, and replay.c on given inputs. */
#pragma once

#include "engine/data/text.h"
#include "engine/io/cancel.h"

typedef enum { FUZZ_BYTES, FUZZ_CODE, FUZZ_BUNDLE } FuzzShape;

typedef struct {
  const char *name;
  /* Gives whether the input was a good one. All that matters is that it comes back. */
  gboolean (*run) (MrText input);
  FuzzShape shape;
  guint first_part_share; /* of a bundle: the percentage of changes that are made there */
} FuzzTarget;

/* Finds the target, and moves the process into an empty folder, with no input, environment or drivers. */
const FuzzTarget *fuzz_start (const char *name);

/* Aborts after ten seconds of work, however long the machine takes over them. */
gboolean fuzz_run (const FuzzTarget *target, MrText input);

/* For code that may rightly loop or wait for ever: a token that is set a moment after the input's start. */
MrCancel *fuzz_deadline (void);

gboolean fuzz_job (MrText input), fuzz_copybook (MrText input), fuzz_readers (MrText input),
    fuzz_expression (MrText input), fuzz_date (MrText input), fuzz_designer (MrText input),
    fuzz_amqp (MrText input);
