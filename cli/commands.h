/* The subcommands. Each gives the exit code. */
#pragma once

#include "cli/arguments.h"

typedef struct {
  const char *name;
  const char *summary; /* NULL for one that only the build and the shells call */
  int (*main) (const MrArguments *arguments);
} MrCommand;

/* Those without a summary come last, and it ends in one with no name. */
extern const MrCommand mr_commands[];

/* NULL if there is none. */
const MrCommand *mr_command_find (const char *name);

int mr_command_run (const MrArguments *arguments);
int mr_command_check (const MrArguments *arguments);
int mr_command_decode (const MrArguments *arguments);
int mr_command_design (const MrArguments *arguments);
int mr_command_encode (const MrArguments *arguments);
int mr_command_inspect (const MrArguments *arguments);
int mr_command_graph (const MrArguments *arguments);
int mr_command_import (const MrArguments *arguments);
int mr_command_components (const MrArguments *arguments);
int mr_command_xsd (const MrArguments *arguments);
int mr_command_manual (const MrArguments *arguments);
int mr_command_complete (const MrArguments *arguments);
