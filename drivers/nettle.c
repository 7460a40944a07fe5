/* Digests by Nettle, which uses the processor's instructions for them. */
#include "engine/io/checksum.h"
#include "engine/io/driver.h"

#include <nettle/nettle-meta.h>
#include <nettle/sha2.h>

G_STATIC_ASSERT (sizeof (struct sha512_ctx) <= MR_CHECKSUM_STATE);

static void
start (MrChecksum *sum, GChecksumType type)
{
  static const struct nettle_hash *const methods[] = { [G_CHECKSUM_MD5] = &nettle_md5,
                                                       [G_CHECKSUM_SHA1] = &nettle_sha1,
                                                       [G_CHECKSUM_SHA256] = &nettle_sha256,
                                                       [G_CHECKSUM_SHA384] = &nettle_sha384,
                                                       [G_CHECKSUM_SHA512] = &nettle_sha512 };

  sum->method = methods[type];
  methods[type]->init (sum->state);
}

static void
add (MrChecksum *sum, const guint8 *bytes, gsize size)
{
  const struct nettle_hash *method = sum->method;

  method->update (sum->state, size, bytes);
}

static gsize
finish (MrChecksum *sum, guint8 *result)
{
  const struct nettle_hash *method = sum->method;

  method->digest (sum->state, method->digest_size, result);
  return method->digest_size;
}

static const MrSummer table = { start, add, finish };

MR_DRIVER (table);
