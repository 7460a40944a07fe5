/* Base64, MessageDigest and DatatypeConverter, and their like in Apache Commons Codec. */
#include "engine/data/convert.h"
#include "engine/expr/library/table.h"
#include "engine/expr/library/values.h"
#include "engine/io/checksum.h"

enum { FOR_URLS = 1, FOR_MAIL = 2, UNPADDED = 4 };
enum { MAIL_LINE = 76 };

typedef struct {
  MrObject object;
  gint64 style;
} Coder;

static const MrClass encoder_class = { "java.util", "Base64.Encoder", .size = sizeof (Coder),
                                       .immutable = TRUE };
static const MrClass decoder_class = { "java.util", "Base64.Decoder", .size = sizeof (Coder),
                                       .immutable = TRUE };

static MrValue
coder_value (MrCall *call, gint64 style)
{
  Coder *self = mr_object_new (call, mr_kind_description (call->kind));

  self->style = style;
  return mr_object_value (self);
}

static MrText
encoded (MrCall *call, MrText bytes, gint64 style)
{
  char *digits = mr_arena_bytes (call->arena, (bytes.size / 3 + 2) * 4 + 1);
  gint state = 0, saved = 0;
  gsize size = g_base64_encode_step ((const guchar *) bytes.data, bytes.size, FALSE, digits, &state, &saved);
  MrBuilder result = { .arena = call->arena };

  size += g_base64_encode_close (FALSE, digits + size, &state, &saved);
  while (style & UNPADDED && size && digits[size - 1] == '=')
    size--;
  digits[size] = '\0';
  if (style & FOR_URLS)
    g_strdelimit (g_strdelimit (digits, "+", '-'), "/", '_');
  for (gsize done = 0, line = style & FOR_MAIL ? MAIL_LINE : size; done < size; done += line) {
    mr_builder_repeat (&result, mr_text_of ("\r\n"), done > 0);
    mr_builder_add (&result, (MrText){ digits + done, MIN (line, size - done) });
  }
  return mr_call_finish (call, &result);
}

/* GLib passes over what is no digit and wants the padding, so it is given only that. */
static MrText
decoded (MrCall *call, MrText text, gint64 style)
{
  const char *signs = style & FOR_URLS ? "-_" : "+/";
  char *digits = mr_arena_bytes (call->arena, text.size + 4);
  gsize size = 0, padding = 0;
  gboolean valid = TRUE;

  for (const char *at = text.data; at < text.data + text.size; at++) {
    gboolean is_digit = g_ascii_isalnum (*at) || *at == signs[0] || *at == signs[1];

    valid &= is_digit ? !padding : *at == '=' || style & FOR_MAIL;
    padding += *at == '=';
    if (is_digit)
      digits[size++] = (char) (*at == signs[0] ? '+' : *at == signs[1] ? '/' : *at);
  }
  if (!valid || size % 4 == 1 || (padding && padding != -size % 4)) {
    mr_call_fail (call, "%s is not Base64", mr_text_show (text, call->arena));
    return mr_text_empty;
  }
  while (size % 4)
    digits[size++] = '=';

  char *bytes = mr_arena_bytes (call->arena, size);
  return (MrText){ bytes,
                   g_base64_decode_step (digits, size, (guchar *) bytes, &(gint){ 0 }, &(guint){ 0 }) };
}

/* Commons Codec takes both alphabets, passes over all else, and ends at the padding or the last whole byte.
 */
static MrText
decoded_anyhow (MrCall *call, MrText text)
{
  char *digits = mr_arena_bytes (call->arena, text.size);
  gsize size = 0;

  for (const char *at = text.data; at < text.data + text.size && *at != '='; at++)
    if (g_ascii_isalnum (*at) || (*at && strchr ("+/-_", *at)))
      digits[size++] = (char) (*at == '-' ? '+' : *at == '_' ? '/' : *at);
  return decoded (call, (MrText){ digits, size - (size % 4 == 1) }, 0);
}

typedef struct {
  MrObject object;
  MrChecksum digest;
} Digest;

static void
digest_clear (MrObject *object)
{
  mr_checksum_clear (&((Digest *) object)->digest);
}

static const MrClass digest_class = { "java.security", "MessageDigest", .size = sizeof (Digest),
                                      .clear = digest_clear };

static MrValue
digest_named (MrCall *call, MrText name)
{
  static const GChecksumType types[] = { G_CHECKSUM_MD5,    G_CHECKSUM_SHA1,   G_CHECKSUM_SHA1,
                                         G_CHECKSUM_SHA256, G_CHECKSUM_SHA384, G_CHECKSUM_SHA512 };
  MrText bare =
      mr_call_replace (call, mr_call_change_case (call, name, TRUE), mr_call_text (call, "-"), mr_text_empty);
  int place =
      mr_text_among (bare, (const char *const[]){ "MD5", "SHA", "SHA1", "SHA256", "SHA384", "SHA512", NULL });
  Digest *self = mr_object_new (call, &digest_class);

  if (place < 0)
    mr_call_fail (call, "%s MessageDigest not available", mr_text_to_string (name, call->arena));
  mr_checksum_start (&self->digest, types[MAX (place, 0)]);
  return mr_object_value (self);
}

static void
feed (MrChecksum *digest, MrText bytes)
{
  mr_checksum_take (digest, bytes, NULL);
}

static MrText
finished (MrCall *call, MrChecksum *digest, MrText last)
{
  feed (digest, last);
  return mr_checksum_finish (digest, call->arena);
}

MrText
mr_call_digest (MrCall *call, GChecksumType type, MrText bytes)
{
  g_auto (MrChecksum) digest;

  mr_checksum_start (&digest, type);
  return finished (call, &digest, bytes);
}

/* The variant is the GChecksumType. */
static MrText
digest_at_once (MrCall *call)
{
  const gboolean is_text = call->args[0].column.type == MR_TYPE_STRING;

  return mr_call_digest (call, (GChecksumType) call->function->variant,
                         is_text ? mr_call_encode_text (call, MR_TEXT (0), mr_text_of ("UTF-8"))
                                 : MR_TEXT (0));
}

#define CHECKSUM (&MR_OBJECT (Digest, 0)->digest)

MR_VALUE_FUNCTION (coder, coder_value (call, call->function->variant
                                                 | (call->n_args ? MR_OBJECT (Coder, 0)->style : 0)))
MR_FUNCTION (encode, texts, encoded (call, MR_TEXT (1), MR_OBJECT (Coder, 0)->style))
MR_FUNCTION (decode, texts, decoded (call, MR_TEXT (1), MR_OBJECT (Coder, 0)->style))
MR_FUNCTION (print_base64, texts, encoded (call, MR_TEXT (0), call->function->variant))
MR_FUNCTION (decode_anyhow, texts, decoded_anyhow (call, MR_TEXT (0)))
MR_FUNCTION (digest_bytes, texts, digest_at_once (call))
MR_FUNCTION (digest_hex, texts, mr_checksum_spell (digest_at_once (call), call->arena))
MR_FUNCTION (parse_base64, texts, decoded (call, MR_TEXT (0), FOR_MAIL))
MR_FUNCTION (encode_hex, texts, mr_checksum_spell (MR_TEXT (0), call->arena))
MR_FUNCTION (print_hex, texts, mr_text_hex (MR_TEXT (0), call->arena))
MR_VALUE_FUNCTION (new_digest, digest_named (call, MR_TEXT (0)))
MR_VOID_FUNCTION (update, feed (CHECKSUM, call->n_args > 2 ? mr_call_part_of_bytes (call, 1) : MR_TEXT (1)))
MR_VOID_FUNCTION (update_byte, feed (CHECKSUM, (MrText){ &(char){ (char) MR_INT (1) }, 1 }))
MR_VOID_FUNCTION (reset, mr_checksum_finish (CHECKSUM, call->arena))
MR_FUNCTION (digest, texts, finished (call, CHECKSUM, MR_TEXT_OR (1, mr_text_empty)))
MR_FUNCTION (same_bytes, flags, mr_text_equal (MR_TEXT (0), MR_TEXT (1)))

#define KEEPS_NULL .flags = MR_FUNCTION_KEEPS_NULL
#define DIGEST(name, type)                                                                                   \
  { "static byte[] DigestUtils." name "(T data)", .run = digest_bytes, .types = "String byte[]",             \
    .variant = (type) },                                                                                     \
  {                                                                                                          \
    "static String DigestUtils." name "Hex(T data)", .run = digest_hex, .types = "String byte[]",            \
                                                     .variant = (type)                                       \
  }

const MrFunction mr_digest_functions[] = {
  { "class Base64.Encoder", .declares = &encoder_class,
    .help = "Bytes as Base64: plain, for URLs, or in lines for mail." },
  { "static Base64.Encoder Base64.getEncoder()", .run = coder },
  { "static Base64.Encoder Base64.getUrlEncoder()", .run = coder, .variant = FOR_URLS },
  { "static Base64.Encoder Base64.getMimeEncoder()", .run = coder, .variant = FOR_MAIL },
  { "Base64.Encoder Base64.Encoder.withoutPadding()", .run = coder, .variant = UNPADDED },
  { "String Base64.Encoder.encodeToString(byte[] bytes)", .run = encode },
  { "byte[] Base64.Encoder.encode(byte[] bytes)", .run = encode },
  { "class Base64.Decoder", .declares = &decoder_class, .help = "And back." },
  { "static Base64.Decoder Base64.getDecoder()", .run = coder },
  { "static Base64.Decoder Base64.getUrlDecoder()", .run = coder, .variant = FOR_URLS },
  { "static Base64.Decoder Base64.getMimeDecoder()", .run = coder, .variant = FOR_MAIL },
  { "byte[] Base64.Decoder.decode(String text)", .run = decode },
  { "byte[] Base64.Decoder.decode(byte[] text)", .run = decode },
  { "static String DatatypeConverter.printBase64Binary(byte[] bytes)", .run = print_base64,
    .help = "Bytes to and from Base64 and hexadecimal." },
  { "static byte[] DatatypeConverter.parseBase64Binary(String text)", .run = parse_base64 },
  { "static String DatatypeConverter.printHexBinary(byte[] bytes)", .run = print_hex },
  { "static String Hex.encodeHexString(byte[] bytes)", .run = encode_hex },
  { "static byte[] DatatypeConverter.parseHexBinary(String text)", .run = mr_parse },
  { "class MessageDigest", .declares = &digest_class,
    .help = "`MD5`, `SHA-1`, `SHA-256`, `SHA-384` or `SHA-512` of all that it is given." },
  { "static MessageDigest MessageDigest.getInstance(String algorithm)", .run = new_digest,
    .throws = "NoSuchAlgorithmException" },
  { "void MessageDigest.update(byte value)", .run = update_byte, .flags = MR_FUNCTION_MUTATES },
  { "void MessageDigest.update(byte[] bytes)", .run = update, .flags = MR_FUNCTION_MUTATES },
  { "void MessageDigest.update(byte[] bytes, int offset, int count)", .run = update,
    .flags = MR_FUNCTION_MUTATES },
  { "byte[] MessageDigest.digest()", .run = digest, .flags = MR_FUNCTION_MUTATES },
  { "byte[] MessageDigest.digest(byte[] last)", .run = digest, .flags = MR_FUNCTION_MUTATES },
  { "void MessageDigest.reset()", .run = reset, .flags = MR_FUNCTION_MUTATES },
  { "static boolean MessageDigest.isEqual(byte[] a, byte[] b)", .run = same_bytes },
  { "static String Base64.encodeBase64String(byte[]? bytes)", .run = print_base64, KEEPS_NULL,
    .help = "As in Apache Commons Codec." },
  { "static String Base64.encodeBase64URLSafeString(byte[]? bytes)", .run = print_base64, KEEPS_NULL,
    .variant = FOR_URLS | UNPADDED },
  { "static byte[] Base64.encodeBase64(byte[]? bytes)", .run = print_base64, KEEPS_NULL },
  { "static byte[] Base64.decodeBase64(T? text)", .run = decode_anyhow, .types = "String byte[]",
    KEEPS_NULL },
  DIGEST ("md5", G_CHECKSUM_MD5),
  DIGEST ("sha1", G_CHECKSUM_SHA1),
  DIGEST ("sha256", G_CHECKSUM_SHA256),
  DIGEST ("sha512", G_CHECKSUM_SHA512),
  { 0 },
};
