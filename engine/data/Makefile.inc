libmillrace_a_SOURCES += \
	engine/data/arena.c engine/data/arena.h \
	engine/data/batch.c engine/data/batch.h \
	engine/data/calendar.c engine/data/calendar.h \
	engine/data/calendar-fields.c engine/data/calendar-fields.h \
	engine/data/column.c engine/data/column.h \
	engine/data/convert.c engine/data/convert.h \
	engine/data/cpu.c engine/data/cpu.h \
	engine/data/date-format.c \
	engine/data/date-lenient.c \
	engine/data/date-parse.c \
	engine/data/date-pattern.c engine/data/date-pattern.h \
	engine/data/datetime.h \
	engine/data/decimal.c engine/data/decimal.h \
	engine/data/decimal-gmp.h \
	engine/data/decimal-text.c \
	engine/data/dice.h \
	engine/data/digits.c engine/data/digits.h \
	engine/data/error.c engine/data/error.h \
	engine/data/flatten.c engine/data/flatten.h \
	engine/data/hash-seed.c engine/data/hash-seed.h \
	engine/data/java-map.c engine/data/java-map.h \
	engine/data/letters.c engine/data/letters.h \
	engine/data/locales.c engine/data/locales.h \
	engine/data/numeral.c engine/data/numeral.h \
	engine/data/properties.c engine/data/properties.h \
	engine/data/real.c engine/data/real.h \
	engine/data/rows.c engine/data/rows.h \
	engine/data/schema.c engine/data/schema.h \
	engine/data/simd.h \
	engine/data/simd-digits.h \
	engine/data/simd-table.h \
	engine/data/text.c engine/data/text.h \
	engine/data/type.c engine/data/type.h \
	engine/data/utf8.c engine/data/utf8.h \
	engine/data/value.c engine/data/value.h \
	engine/data/words.h \
	engine/data/zone.c engine/data/zone.h

kernel_sources += engine/data/utf8-kernel.c engine/data/utf8-kernel.h
