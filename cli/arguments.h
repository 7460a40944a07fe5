/* Reads a command's arguments by its options, and prints its help. */
#pragma once

#include "lib/options.h"

typedef struct {
  const char *usage; /* follows "millrace ", as in "run JOB [OPTION]..." */
  const char *summary;
  int least, most; /* of the arguments that are no options */
} MrSyntax;

/* Gives those arguments, ending in NULL, in the place of `argv`. Otherwise it has printed a complaint, or the
 * help if that was asked for, and gives NULL with the code to exit with. */
char **mr_arguments_parse (const MrSyntax *syntax, MrOptions *options, int argc, char **argv, int *exit_code);
