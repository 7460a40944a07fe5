/* The classes of org.json. A JSONObject is an MrMap, and a JSONArray an MrList. */
#pragma once

#include "engine/expr/collections/collection.h"

extern const MrClass mr_json_object_class, mr_json_array_class, mr_json_null_class;

enum { MR_JSON_DEEPEST = 200 };

/* Fails the row with a JSONException, and gives null. */
#define MR_JSON_THROW(call, ...) (mr_call_throw ((call), "JSONException", __VA_ARGS__), MR_NULL)

/* values.c: gives a key its first value, and makes an array of several. */
void mr_json_accumulate (MrCall *call, MrMap *object, MrText key, MrValue value);

/* text.c */
MrValue mr_json_parse (MrCall *call, MrText text, char opening);
/* What a word without quotes stands for. */
MrValue mr_json_word (MrCall *call, MrText word);
/* An `indent` of 0 makes one line. */
void mr_json_write (MrCall *call, MrValue value, gint64 indent, guint depth, MrBuilder *text);

/* from-xml.c */
MrValue mr_json_of_xml (MrCall *call, MrText xml, gboolean keeps_strings);
