/* A job's globalMap, for other programs. */
#pragma once

#include "engine/expr/env.h"

/* An entry of globalMap, or NULL. */
char *mr_global_text (const MrEnv *env, const char *key);

/* An object of all the entries. Numbers and booleans are JSON's own, and the rest is text. */
char *mr_globals_json (const MrEnv *env);
