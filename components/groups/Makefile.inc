component_sources += \
	components/groups/aggregate.c \
	components/groups/cross-table.c \
	components/groups/denormalize.c \
	components/groups/first-seen.c \
	components/groups/pivot.c \
	components/groups/unique.c

libmillrace_a_SOURCES += \
	components/groups/fold.c components/groups/fold.h \
	components/groups/grouping.c components/groups/grouping.h \
	components/groups/groups.c components/groups/groups.h \
	components/groups/hash-order.c components/groups/hash-order.h \
	components/groups/measure.c components/groups/measure.h \
	components/groups/summary-inlet.c \
	components/groups/summary.c components/groups/summary.h \
	components/groups/unique-key.c components/groups/unique-key.h
