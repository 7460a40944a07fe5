#include "engine/run/cluster/wire.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

guint
mr_wire_step_number (const MrStep *step)
{
  guint number = 0;

  g_ptr_array_find (step->subjob->steps, step, &number);
  return number;
}

GVariant *
mr_wire_bytes (MrText bytes)
{
  return g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, bytes.data, bytes.size, 1);
}

GVariant *
mr_wire_string (const char *string)
{
  return mr_wire_bytes ((MrText){ string, string ? strlen (string) + 1 : 0 });
}

gconstpointer
mr_wire_get_array (GVariant *whole, gsize child, gsize size, gsize *count)
{
  g_autoptr (GVariant) member = g_variant_get_child_value (whole, child);

  return g_variant_get_fixed_array (member, count, size);
}

MrText
mr_wire_get_bytes (GVariant *whole, gsize child)
{
  gsize size;
  const char *data = mr_wire_get_array (whole, child, 1, &size);

  return size ? (MrText){ data, size } : mr_text_empty;
}

const char *
mr_wire_get_string (GVariant *whole, gsize child)
{
  MrText bytes = mr_wire_get_bytes (whole, child);

  return bytes.size && !bytes.data[bytes.size - 1] ? bytes.data : NULL;
}

guint64
mr_wire_get_number (GVariant *whole, gsize child)
{
  g_autoptr (GVariant) member = g_variant_get_child_value (whole, child);

  return g_variant_is_of_type (member, G_VARIANT_TYPE_UINT32) ? g_variant_get_uint32 (member)
                                                              : g_variant_get_uint64 (member);
}

static guint64
hash_schema (const MrSchema *schema, const gboolean *needed, guint64 hash)
{
  for (guint i = 0; i < schema->count; i++) {
    const MrField *field = schema->fields[i];
    const gint32 shape[] = { field->type, field->scale, !needed || needed[i] };

    hash = XXH3_64bits_withSeed (field->name, strlen (field->name), hash);
    hash = XXH3_64bits_withSeed (shape, sizeof shape, hash);
    if (field->members)
      hash = hash_schema (field->members, NULL, hash);
  }
  return hash;
}

guint64
mr_wire_hash_columns (const MrSubjob *subjob)
{
  guint64 hash = 0;

  for (guint i = 0; i < subjob->steps->len; i++) {
    const MrStep *step = subjob->steps->pdata[i];

    hash += step->result.tallies->len;
    for (guint port = 0; port < step->outlets->len; port++)
      hash = hash_schema (mr_step_outlet (step, port)->schema, mr_step_outlet (step, port)->needed, hash);
  }
  return hash;
}

/* Of guint64 *: all that a step counts, with its tallies last. */
static GPtrArray *
list_counters (MrStep *step)
{
  guint64 *const plain[] = { &step->counts.lines,      &step->counts.rows_in, &step->counts.filtered,
                             &step->counts.rejected,   &step->caught,         &step->result.spilled,
                             &step->result.nanoseconds };
  GPtrArray *counters = g_ptr_array_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (plain); i++)
    g_ptr_array_add (counters, plain[i]);
  for (guint port = 0; port < step->outlets->len; port++) {
    g_ptr_array_add (counters, &mr_step_outlet (step, port)->given);
    g_ptr_array_add (counters, &g_array_index (step->result.outputs, MrTally, port).count);
  }
  for (guint i = 0; i < step->result.tallies->len; i++)
    g_ptr_array_add (counters, &g_array_index (step->result.tallies, MrTally, i).count);
  return counters;
}

GVariant *
mr_wire_counts (const MrSubjob *subjob)
{
  GVariantBuilder steps = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(atay)"));

  for (guint i = 0; subjob && i < subjob->steps->len; i++) {
    MrStep *step = subjob->steps->pdata[i];
    g_autoptr (GPtrArray) counters = list_counters (step);
    GVariantBuilder numbers = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("at"));

    for (guint k = 0; k < counters->len; k++)
      g_variant_builder_add (&numbers, "t", *(const guint64 *) counters->pdata[k]);
    g_variant_builder_add (&steps, "(at@ay)", &numbers, mr_wire_string (step->error_message));
  }
  return g_variant_builder_end (&steps);
}

void
mr_wire_add_counts (MrSubjob *subjob, GVariant *counts, guint64 *const *tallies)
{
  for (guint i = 0; i < g_variant_n_children (counts); i++) {
    MrStep *step = subjob->steps->pdata[i];
    g_autoptr (GVariant) entry = g_variant_get_child_value (counts, i);
    g_autoptr (GPtrArray) counters = list_counters (step);
    const char *message = mr_wire_get_string (entry, 1);
    const guint first_tally = counters->len - step->result.tallies->len;
    gsize count;
    const guint64 *numbers = mr_wire_get_array (entry, 0, sizeof *numbers, &count);

    for (guint k = 0; k < MIN (count, counters->len); k++) {
      *(guint64 *) counters->pdata[k] += numbers[k];
      if (k >= first_tally)
        tallies[i][k - first_tally] += numbers[k];
    }
    if (message) {
      g_free (step->error_message);
      step->error_message = g_strdup (message);
    }
  }
}

GVariant *
mr_wire_failure (const MrFailure *failure)
{
  const GError *error = failure->error;
  const MrEnding *ending = &failure->ending;

  return g_variant_new ("(ui@aybbbi)", failure->step ? mr_wire_step_number (failure->step) : 0,
                        error ? error->code : 0, mr_wire_string (error ? error->message : NULL),
                        ending->on_purpose, ending->at_once, ending->has_code, ending->code);
}

gboolean
mr_wire_take_failure (MrSubjob *subjob, GVariant *failure)
{
  const char *message = mr_wire_get_string (failure, 2);
  MrEnding ending;
  guint number;
  int code;

  if (!message)
    return TRUE;
  g_variant_get (failure, MR_FAILURE_TYPE, &number, &code, NULL, &ending.on_purpose, &ending.at_once,
                 &ending.has_code, &ending.code);
  mr_subjob_fail (subjob, subjob->steps->pdata[number], g_error_new_literal (MR_ERROR, code, message));
  subjob->failure.ending = ending;
  return FALSE;
}
