libmillrace_a_SOURCES += \
	engine/store/key-table.h \
	engine/store/keys.h \
	engine/store/pack.h \
	engine/store/parallel.h \
	engine/store/record.h \
	engine/store/region.h \
	engine/store/sorter.h \
	engine/store/spill.h \
	engine/store/tape.h
