/* Cuts the keys of some inlets into ranges that have about as many rows each, by samples of those keys. */
#pragma once

#include <glib.h>

typedef struct MrSamples MrSamples;

MrSamples *mr_samples_new (void);
void mr_samples_free (MrSamples *samples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrSamples, mr_samples_free)

/* `keys` are of the type aay, and stand for `rows` rows together. */
void mr_samples_add (MrSamples *samples, GVariant *keys, guint64 rows);

/* Floating: the least key of each range but the first. There are none without samples. */
GVariant *mr_samples_cut (MrSamples *samples, guint n_ranges);
