/* MD5 and SHA digests of users' data: by Nettle if its driver is there, and else by GLib, which takes up to
 * eight times as long. */
#pragma once

#include "engine/data/text.h"

enum { MR_LONGEST_DIGEST = 64, MR_CHECKSUM_STATE = 256 };

typedef struct MrChecksum MrChecksum;

typedef struct {
  void (*start) (MrChecksum *sum, GChecksumType type);
  void (*add) (MrChecksum *sum, const guint8 *bytes, gsize size);
  gsize (*finish) (MrChecksum *sum, guint8 *result);
} MrSummer;

struct MrChecksum {
  const MrSummer *summer;
  GChecksum *of_glib;
  gconstpointer method; /* these are the driver's */
  guint64 state[MR_CHECKSUM_STATE / sizeof (guint64)];
};

void mr_checksum_start (MrChecksum *sum, GChecksumType type);
void mr_checksum_clear (MrChecksum *sum);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrChecksum, mr_checksum_clear)

/* An MrBytesFunc, which never fails. */
gboolean mr_checksum_take (void *sum, MrText bytes, GError **error);

/* That of all that it has taken. It then starts anew. */
MrText mr_checksum_finish (MrChecksum *sum, MrArena *arena);

/* In small hexadecimal digits. */
MrText mr_checksum_spell (MrText digest, MrArena *arena);
