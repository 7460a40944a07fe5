/* One XML file as UTF-8, in a buffer that moves on through it. A byte order mark says what the encoding is;
 * else the job does, or else the XML declaration. */
#pragma once

#include "formats/text/decoding.h"

typedef struct MrXmlFeed MrXmlFeed;

/* `fence` and `encoding` may be NULL. */
MrXmlFeed *mr_xml_feed_open (const MrFence *fence, const char *path, MrCompression compression,
                             const char *encoding, const MrCancel *cancel, GError **error);
void mr_xml_feed_close (MrXmlFeed *feed);

const MrInput *mr_xml_feed_input (const MrXmlFeed *feed);

/* It lasts as long as the process. */
const char *mr_xml_feed_encoding (const MrXmlFeed *feed);

/* Gives what is held, which is padded and may be changed, after reading until that is `least` bytes, and then
 * up to `most` as far as that needs no waiting. */
MrText mr_xml_feed_fill (MrXmlFeed *feed, gsize least, gsize most);

/* Whether nothing follows what is held. */
gboolean mr_xml_feed_ended (const MrXmlFeed *feed);

/* Why it ended early, or NULL. */
const GError *mr_xml_feed_failure (const MrXmlFeed *feed);

/* Of the first byte held. In a file that is converted, it counts the bytes of UTF-8. */
guint64 mr_xml_feed_offset (const MrXmlFeed *feed);

/* Ends the input with this failure, which it takes. */
void mr_xml_feed_abandon (MrXmlFeed *feed, GError *failure);

void mr_xml_feed_drop (MrXmlFeed *feed, gsize size);
