/* The progress bar on standard error. It appears only once a job has taken a while. */
#pragma once

#include "engine/run/run.h"

typedef struct {
  gint64 started, drawn; /* monotonic microseconds */
  gboolean visible;
} MrProgressBar;

/* Gives `options` the bar, if standard error is a terminal. */
void mr_progress_bar_attach (MrProgressBar *bar, MrRunOptions *options);
