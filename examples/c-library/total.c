/* Adds up an amount of a mainframe file, from the Arrow stream that libmillrace gives.
 *
 *   cc total.c -o total $(pkg-config --cflags --libs millrace)
 *   ./total ../overdrawn-accounts/accounts.dat ../overdrawn-accounts/accounts.cpy BALANCE */
#include <inttypes.h>
#include <millrace.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 18 };

typedef struct {
  int64_t column;
  int scale;
  int64_t sum; /* in units of the last place */
} Total;

/* Each of these gives NULL, or what is wrong. A decimal's format is d:DIGITS,SCALE. */
static const char *
find_column (const struct ArrowSchema *schema, const char *name, Total *total)
{
  for (total->column = 0; total->column < schema->n_children; total->column++) {
    const struct ArrowSchema *field = schema->children[total->column];
    char *comma = NULL;

    if (strcmp (field->name, name) != 0)
      continue;
    if (strncmp (field->format, "d:", 2) != 0 || strtol (field->format + 2, &comma, 10) > MOST_DIGITS)
      return "the item is not a decimal of up to 18 digits";
    total->scale = (int) strtol (comma + 1, NULL, 10);
    return NULL;
  }
  return "the record has no such item at its top level";
}

static const char *
add_batch (const struct ArrowArray *batch, Total *total)
{
  const struct ArrowArray *column = batch->children[total->column];
  const uint8_t *valid = column->buffers[0];
  const int64_t *halves = column->buffers[1]; /* of 128 bits, and so few digits fit the first */

  for (int64_t row = column->offset; row < column->offset + column->length; row++)
    if ((!valid || valid[row / 8] >> row % 8 & 1)
        && __builtin_add_overflow (total->sum, halves[2 * row], &total->sum))
      return "the total is too large";
  return NULL;
}

static const char *
add_up (struct ArrowArrayStream *rows, const char *name, Total *total)
{
  struct ArrowSchema schema;
  struct ArrowArray batch;

  if (rows->get_schema (rows, &schema) != 0)
    return rows->get_last_error (rows);

  const char *problem = find_column (&schema, name, total);
  schema.release (&schema);
  while (!problem) {
    if (rows->get_next (rows, &batch) != 0)
      return rows->get_last_error (rows);
    if (!batch.release)
      break;
    problem = add_batch (&batch, total);
    batch.release (&batch);
  }
  return problem;
}

static void
print_total (const char *name, const Total *total, const char *records)
{
  uint64_t unit = 1, size = total->sum < 0 ? -(uint64_t) total->sum : (uint64_t) total->sum;

  for (int i = 0; i < total->scale; i++)
    unit *= 10;
  printf ("%s: %s%" PRIu64 ".%0*" PRIu64 " in %s records\n", name, total->sum < 0 ? "-" : "", size / unit,
          total->scale, size % unit, records);
}

int
main (int argc, char **argv)
{
  if (argc != 4) {
    fputs ("usage: total DATA COPYBOOK ITEM\n", stderr);
    return 2;
  }

  MrJob *job = mr_job_open_decoder (argv[1]);
  struct ArrowArrayStream rows;
  Total total = { 0 };

  mr_job_set_option (job, "copybook", argv[2]);

  const char *problem =
      mr_job_take (job, "read", &rows) ? mr_job_error (job) : add_up (&rows, argv[3], &total);
  int status = problem ? EXIT_FAILURE : EXIT_SUCCESS;
  if (problem)
    fprintf (stderr, "total: %s\n", problem);
  else
    print_total (argv[3], &total, mr_job_global (job, "read_NB_LINE"));
  if (rows.release)
    rows.release (&rows);
  mr_job_free (job);
  return status;
}
