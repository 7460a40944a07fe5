/* Locale, TimeZone and ZoneId. */
#include "engine/data/error.h"
#include "engine/expr/library/cache.h"
#include "engine/expr/library/table.h"
#include "engine/expr/library/values.h"

typedef struct {
  MrObject object;
  const MrLocale *locale;
} Locale;

static void
locale_describe (MrCall *call, MrObject *object, MrBuilder *text)
{
  mr_builder_add (text, mr_text_of (((Locale *) object)->locale->tag));
}

static const MrClass locale_class = {
  "java.util",    "Locale", .size = sizeof (Locale), .immutable = TRUE, .describe = locale_describe,
  MR_SAME_AS_TEXT
};

const MrLocale *
mr_call_locale (MrCall *call, guint i)
{
  MrValue value = i < call->n_args ? MR_VALUE (i) : MR_NULL;

  return mr_value_is (value, &locale_class) ? ((Locale *) value.object)->locale : NULL;
}

const MrLocale *
mr_call_locale_named (MrCall *call, MrText tag)
{
  const MrLocale *locale = mr_locale_find (tag);

  if (!locale)
    mr_call_fail (
        call,
        "the locale %s is not supported; those of en, fr, de, es, it, pt and nl and their home countries are",
        mr_text_show (tag, call->arena));
  return locale;
}

static MrValue
locale_value (MrCall *call, const MrLocale *locale)
{
  Locale *self = mr_object_new (call, &locale_class);

  self->locale = mr_locale_or_default (locale);
  return mr_object_value (self);
}

static MrValue
locale_of_parts (MrCall *call, MrText language, MrText country)
{
  MrBuilder tag = { .arena = call->arena };

  mr_builder_add (&tag, mr_call_change_case (call, language, FALSE));
  mr_builder_repeat (&tag, mr_text_of ("_"), country.size > 0);
  mr_builder_add (&tag, mr_call_change_case (call, country, TRUE));
  return locale_value (call, mr_call_locale_named (call, mr_builder_finish (&tag)));
}

static MrValue
locale_of_tag (MrCall *call, MrText tag)
{
  gsize size = MIN (tag.size, 2), skipped = MIN (tag.size, 3);

  return locale_of_parts (call, (MrText){ tag.data, tag.size > 2 && tag.data[2] != '-' ? tag.size : size },
                          (MrText){ tag.data + skipped, tag.size - skipped });
}

static MrText
part_of_tag (MrCall *call, const char *tag)
{
  gsize size = strcspn (tag, "_");

  return mr_text_copy (call->function->variant ? mr_text_of (tag + size + (tag[size] != 0))
                                               : (MrText){ tag, size },
                       call->arena);
}

typedef struct {
  MrObject object;
  GTimeZone *zone;
} Zone;

static void
zone_clear (MrObject *object)
{
  g_time_zone_unref (((Zone *) object)->zone);
}

static void
zone_describe (MrCall *call, MrObject *object, MrBuilder *text)
{
  const char *id = mr_zone_id (((Zone *) object)->zone);

  mr_builder_repeat (text, mr_text_of ("GMT"),
                     !g_ascii_isalpha (*id) && object->kind == mr_class_find ("TimeZone"));
  mr_builder_add (text, mr_text_of (id));
}

#define ZONE_CLASS                                                                                           \
  .size = sizeof (Zone), .immutable = TRUE, .clear = zone_clear, .describe = zone_describe, MR_SAME_AS_TEXT

static const MrClass time_zone_class = { "java.util", "TimeZone", ZONE_CLASS };
static const MrClass zone_id_class = { "java.time", "ZoneId", ZONE_CLASS };
static const MrClass offset_class = { "java.time", "ZoneOffset", { "ZoneId" }, ZONE_CLASS };

const char *
mr_zone_id (GTimeZone *zone)
{
  const char *id = zone ? g_time_zone_get_identifier (zone) : "UTC";
  const char *folder = strstr (id, "zoneinfo/");

  if (g_str_equal (id, "+00:00") || g_str_equal (id, "GMT0"))
    return *id == '+' ? "Z" : "GMT";
  return folder ? folder + strlen ("zoneinfo/") : id;
}

MrValue
mr_zone_value (MrCall *call, GTimeZone *zone)
{
  Zone *self = mr_object_new (call, mr_kind_description (call->kind));

  self->zone = zone ? g_time_zone_ref (zone) : g_time_zone_new_utc ();
  return mr_object_value (self);
}

GTimeZone *
mr_call_zone_argument (MrCall *call, guint i)
{
  return MR_OBJECT (Zone, i)->zone;
}

static gpointer
load_time_zone (MrText text, GError **error)
{
  static const char *const short_ids[][2] = {
    { "AET", "Australia/Sydney" }, { "BET", "America/Sao_Paulo" }, { "BST", "Asia/Dhaka" },
    { "CST", "America/Chicago" },  { "CTT", "Asia/Shanghai" },     { "ECT", "Europe/Paris" },
    { "IST", "Asia/Kolkata" },     { "JST", "Asia/Tokyo" },        { "PST", "America/Los_Angeles" },
  };
  g_autofree char *name = g_strndup (text.data, text.size);

  for (gsize i = 0; i < G_N_ELEMENTS (short_ids); i++)
    if (g_str_equal (name, short_ids[i][0]))
      return load_time_zone (mr_text_of (short_ids[i][1]), error);

  /* Unlike a ZoneId, it knows an offset only after GMT. */
  gboolean is_id_only = g_regex_match_simple ("^((UTC?)?[-+]|(Z|UT)$)", name, 0, 0);
  GTimeZone *zone = is_id_only ? NULL : mr_zone_new_named (name);
  return zone ? zone : g_time_zone_new_identifier ("GMT0");
}

static gpointer
load_zone_id (MrText text, GError **error)
{
  g_autofree char *name = g_strndup (text.data, text.size);
  GTimeZone *zone = mr_zone_new_named (name);

  if (!zone)
    g_set_error (error, MR_ERROR, MR_ERROR_INVALID, "Unknown time-zone ID: %s", name);
  return zone;
}

static MrCache time_zones = { MR_CACHE_ENTRIES, load_time_zone, (GDestroyNotify) g_time_zone_unref };
static MrCache zone_ids = { MR_CACHE_ENTRIES, load_zone_id, (GDestroyNotify) g_time_zone_unref };

GTimeZone *
mr_call_zone_named (MrCall *call, MrText name)
{
  return mr_cache_get (&time_zones, call, name);
}

GTimeZone *
mr_call_zone_of_id (MrCall *call, MrText id)
{
  return mr_cache_get (&zone_ids, call, id);
}

static MrZoneTime
time_at (MrCall *call, gint64 timestamp)
{
  return mr_zone_at (mr_call_zone_argument (call, 0), mr_floor_divide (timestamp, G_USEC_PER_SEC));
}

static gint64
standard_offset (MrCall *call)
{
  MrZoneTime now = time_at (call, mr_call_now ());

  return (gint64) 1000 * (now.offset - now.saving);
}

static const MrClass symbols_class = { "java.text", "DateFormatSymbols", .size = sizeof (Locale),
                                       .immutable = TRUE };

static MrValue
symbols_value (MrCall *call)
{
  Locale *self = mr_object_new (call, &symbols_class);

  self->locale = mr_locale_or_default (mr_call_locale (call, 0));
  return mr_object_value (self);
}

/* The variant is the offset of a list in MrLanguage. Java has a blank thirteenth month, and a blank weekday
 * 0. */
static MrText
symbol_names (MrCall *call)
{
  const char *const *names =
      G_STRUCT_MEMBER (const char *const *, MR_OBJECT (Locale, 0)->locale->language, call->function->variant);
  const gsize count = g_strv_length ((char **) names), first = count < G_DATE_DECEMBER;
  MrText *texts = mr_arena_array (call->arena, MrText, count + 1);

  texts[first ? 0 : count] = mr_text_empty;
  for (gsize i = 0; i < count; i++)
    texts[first + i] = mr_call_text (call, names[i]);
  return (MrText){ (const char *) texts, count + 1 };
}

MR_VALUE_FUNCTION (new_symbols, symbols_value (call))
MR_FUNCTION (get_names, texts, symbol_names (call))
MR_VALUE_FUNCTION (named_locale, locale_value (call, mr_locale_find (mr_text_of (call->function->word))))
MR_VALUE_FUNCTION (new_locale, locale_of_parts (call, MR_TEXT (0), MR_TEXT_OR (1, mr_text_empty)))
MR_VALUE_FUNCTION (tagged_locale, locale_of_tag (call, MR_TEXT (0)))
MR_FUNCTION (tag_part, texts, part_of_tag (call, MR_OBJECT (Locale, 0)->locale->tag))
MR_VALUE_FUNCTION (named_zone, mr_zone_value (call, mr_call_zone_named (call, MR_TEXT (0))))
MR_VALUE_FUNCTION (zone_of, mr_zone_value (call, mr_call_zone_of_id (call, MR_TEXT_OR (0, mr_text_of ("Z")))))
MR_VALUE_FUNCTION (zone_of_hours,
                   mr_zone_value (call,
                                  mr_call_zone_of_id (call, mr_text_of (mr_arena_printf (call->arena, "%+03d",
                                                                                         (int) MR_INT (0))))))
MR_VALUE_FUNCTION (own_zone, mr_zone_value (call, mr_call_zone (call)))
MR_VALUE_FUNCTION (same_zone, mr_zone_value (call, mr_call_zone_argument (call, 0)))
MR_FUNCTION (offset_at, ints, (gint64) 1000 * time_at (call, mr_call_from_millis (call, MR_INT (1))).offset)
MR_FUNCTION (raw_offset, ints, standard_offset (call))
MR_FUNCTION (saves_at, flags, time_at (call, MR_INT (1)).saving != 0)

#define LOCALE(name, tag)                                                                                    \
  {                                                                                                          \
    "static Locale Locale." name, .run = named_locale, .word = (tag)                                         \
  }

const MrFunction mr_locale_functions[] = {
  { "class Locale", .declares = &locale_class,
    .help = "The names and separators of English, French, German, Spanish, Italian, Portuguese or Dutch, "
            "alone or with `US`, `GB`, `FR`, `DE`, `ES`, `IT`, `BR` or `NL`. The default is `en_US`." },
  { "new Locale(String language)", .run = new_locale, .pattern = 1 },
  { "new Locale(String language, String country)", .run = new_locale, .pattern = 1 },
  { "static Locale Locale.forLanguageTag(String tag)", .run = tagged_locale, .pattern = 1 },
  LOCALE ("getDefault()", "en_US"),
  LOCALE ("ROOT", ""),
  LOCALE ("ENGLISH", "en"),
  LOCALE ("US", "en_US"),
  LOCALE ("UK", "en_GB"),
  LOCALE ("FRENCH", "fr"),
  LOCALE ("FRANCE", "fr_FR"),
  LOCALE ("GERMAN", "de"),
  LOCALE ("GERMANY", "de_DE"),
  LOCALE ("ITALIAN", "it"),
  LOCALE ("ITALY", "it_IT"),
  { "String Locale.getLanguage()", .run = tag_part },
  { "String Locale.getCountry()", .run = tag_part, .variant = TRUE },
  { "class TimeZone", .declares = &time_zone_class,
    .help = "A zone such as `Europe/Paris` or `GMT+1`. As in Java, an unknown one is GMT. The default is the "
            "job's." },
  { "static TimeZone TimeZone.getTimeZone(String name)", .run = named_zone },
  { "static TimeZone TimeZone.getTimeZone(ZoneId zone)", .run = same_zone },
  { "static TimeZone TimeZone.getDefault()", .run = own_zone },
  { "String TimeZone.getID()", .run = mr_to_string },
  { "ZoneId TimeZone.toZoneId()", .run = same_zone },
  { "int TimeZone.getOffset(long millis)", .run = offset_at,
    .help = "Milliseconds ahead of UTC; and without daylight saving." },
  { "int TimeZone.getRawOffset()", .run = raw_offset },
  { "boolean TimeZone.inDaylightTime(Date date)", .run = saves_at },
  { "class ZoneId", .declares = &zone_id_class,
    .help = "A zone for `java.time`. An unknown one is an error." },
  { "static ZoneId ZoneId.of(String name)", .run = zone_of, .throws = "DateTimeException" },
  { "static ZoneId ZoneId.systemDefault()", .run = own_zone },
  { "String ZoneId.getId()", .run = mr_to_string },
  { "class ZoneOffset", .declares = &offset_class },
  { "static ZoneOffset ZoneOffset.UTC", .run = zone_of },
  { "static ZoneOffset ZoneOffset.of(String offset)", .run = zone_of, .throws = "DateTimeException" },
  { "static ZoneOffset ZoneOffset.ofHours(int hours)", .run = zone_of_hours, .throws = "DateTimeException" },
  { "class DateFormatSymbols", .declares = &symbols_class,
    .help = "The names of months, from 0, and of weekdays, from 1." },
  { "new DateFormatSymbols()", .run = new_symbols },
  { "new DateFormatSymbols(Locale locale)", .run = new_symbols },
  { "static DateFormatSymbols DateFormatSymbols.getInstance()", .run = new_symbols },
  { "static DateFormatSymbols DateFormatSymbols.getInstance(Locale locale)", .run = new_symbols },
  { "String[] DateFormatSymbols.getMonths()", .run = get_names, .variant = offsetof (MrLanguage, months) },
  { "String[] DateFormatSymbols.getShortMonths()", .run = get_names,
    .variant = offsetof (MrLanguage, short_months) },
  { "String[] DateFormatSymbols.getWeekdays()", .run = get_names,
    .variant = offsetof (MrLanguage, weekdays) },
  { "String[] DateFormatSymbols.getShortWeekdays()", .run = get_names,
    .variant = offsetof (MrLanguage, short_weekdays) },
  { 0 },
};
