#include "engine/run/cluster/bounds.h"

typedef struct {
  GBytes *key;
  double rows;
} Sample;

struct MrSamples {
  GArray *all;
  double rows;
};

static void
sample_clear (gpointer data)
{
  g_bytes_unref (((Sample *) data)->key);
}

MrSamples *
mr_samples_new (void)
{
  MrSamples *self = g_new0 (MrSamples, 1);

  self->all = g_array_new (FALSE, FALSE, sizeof (Sample));
  g_array_set_clear_func (self->all, sample_clear);
  return self;
}

void
mr_samples_free (MrSamples *self)
{
  g_array_unref (self->all);
  g_free (self);
}

void
mr_samples_add (MrSamples *self, GVariant *keys, guint64 rows)
{
  const gsize count = g_variant_n_children (keys);

  for (gsize i = 0; i < count; i++) {
    g_autoptr (GVariant) key = g_variant_get_child_value (keys, i);
    Sample sample = { g_variant_get_data_as_bytes (key), (double) rows / (double) count };

    g_array_append_val (self->all, sample);
    self->rows += sample.rows;
  }
}

static int
compare_samples (gconstpointer a, gconstpointer b)
{
  return g_bytes_compare (((const Sample *) a)->key, ((const Sample *) b)->key);
}

GVariant *
mr_samples_cut (MrSamples *self, guint n_ranges)
{
  GVariantBuilder bounds = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_BYTESTRING_ARRAY);
  double before = 0;

  g_array_sort (self->all, compare_samples);
  for (guint i = 0, range = 1; i < self->all->len; i++) {
    const Sample *sample = &g_array_index (self->all, Sample, i);

    for (; range < n_ranges && before * n_ranges >= self->rows * range; range++)
      g_variant_builder_add_value (&bounds,
                                   g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, sample->key, TRUE));
    before += sample->rows;
  }
  return g_variant_builder_end (&bounds);
}
