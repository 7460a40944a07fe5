/* What the tests of the public calls share. Each runs in an empty folder of its own. */
#pragma once

#include "lib/millrace.h"

#include <glib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrJob, mr_job_free)

void add_test (const char *path, void (*test) (void));

/* A job of these steps. */
MrJob *open_steps (const char *steps);

/* Runs them, and expects no failure. */
MrJob *run_steps (const char *steps);

void assert_failure (MrJob *job, int code, const char *part_of_message);

void write_file (const char *path, const char *text);
void assert_file (const char *path, const char *text);

/* A file of examples/overdrawn-accounts. */
const char *example_file (const char *name);
