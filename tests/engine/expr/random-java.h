/* Random, well-typed Java that means the same to a JDK and to Millrace. Calls come from the function table,
 * so a new function is tested with no change here. */
#pragma once

#include "engine/expr/kind.h"

/* A column that the code may name. */
typedef struct {
  const char *name;
  MrType type;
  const char *const *values; /* Java constants, ending in NULL */
} RandomColumn;

/* Ends in an entry with no name. */
extern const RandomColumn random_columns[];

/* The same code in Millrace's words and in Java's, which differ where it uses a convenience. */
typedef struct {
  GString *ours, *theirs;
} RandomCode;

void random_code_clear (RandomCode *code);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (RandomCode, random_code_clear)

typedef struct RandomJava RandomJava;

RandomJava *random_java_new (GRand *rand);
void random_java_free (RandomJava *java);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (RandomJava, random_java_free)

RandomCode random_java_expression (RandomJava *java);

/* They declare and change variables, and print them with System.out. */
RandomCode random_java_statements (RandomJava *java);

/* One of a column's values, or now and then `null`. */
const char *random_java_value (RandomJava *java, const RandomColumn *column);
