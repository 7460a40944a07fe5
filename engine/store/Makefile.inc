libmillrace_a_SOURCES += \
	engine/store/codes.h \
	engine/store/entry.h \
	engine/store/index.c engine/store/index.h \
	engine/store/key-bytes.c \
	engine/store/key-parts.h \
	engine/store/key-table.c engine/store/key-table.h \
	engine/store/key-window.c engine/store/key-window.h \
	engine/store/keys.c engine/store/keys.h \
	engine/store/marks.c engine/store/marks.h \
	engine/store/merge.c engine/store/merge.h \
	engine/store/pack.c engine/store/pack.h \
	engine/store/pairing.c engine/store/pairing.h \
	engine/store/parallel.c engine/store/parallel.h \
	engine/store/radix.c \
	engine/store/record.h \
	engine/store/region.c engine/store/region.h \
	engine/store/row-strings.c engine/store/row-strings.h \
	engine/store/run-file.c engine/store/run-file.h \
	engine/store/sieve.c engine/store/sieve.h \
	engine/store/sorted-file.c engine/store/sorted-file.h \
	engine/store/sorter.c engine/store/sorter.h \
	engine/store/spill.c engine/store/spill.h \
	engine/store/tape.c engine/store/tape.h

kernel_sources += engine/store/code-kernels.c engine/store/code-kernels.h
