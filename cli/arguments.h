/* Reads a command's arguments by its options, and prints its help. */
#pragma once

#include "lib/options.h"

typedef struct {
  const char *usage; /* follows "millrace ", as in "run JOB [OPTION]..." */
  const char *summary;
  int least, most; /* of the arguments that are no options */
} MrSyntax;

typedef struct {
  int argc;
  char **argv; /* from the command's name on */
  /* In place of those: the command does nothing but tell this what it takes. */
  void (*describe) (const MrSyntax *syntax, const MrOptions *options, gpointer data);
  gpointer data;
} MrArguments;

/* Gives the arguments that are no options, ending in NULL, in the place of `argv`. Otherwise it has printed a
 * complaint, or described the command if that was asked for, and gives NULL with the code to exit with. */
char **mr_arguments_parse (const MrSyntax *syntax, MrOptions *options, const MrArguments *arguments,
                           int *exit_code);

/* As in "-o, --output FILE". */
char *mr_option_term (const MrOption *option);
