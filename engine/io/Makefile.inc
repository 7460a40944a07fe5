libmillrace_a_SOURCES += \
	engine/io/address.c engine/io/address.h \
	engine/io/append.c engine/io/append.h \
	engine/io/archive.c engine/io/archive.h \
	engine/io/cancel.c engine/io/cancel.h \
	engine/io/driver.c engine/io/driver.h \
	engine/io/file-ops.c engine/io/file-ops.h \
	engine/io/file-set.c engine/io/file-set.h \
	engine/io/flate.c engine/io/flate.h \
	engine/io/huge-pages.c engine/io/huge-pages.h \
	engine/io/inflate.c engine/io/inflate.h \
	engine/io/input.c engine/io/input.h \
	engine/io/listing.c engine/io/listing.h \
	engine/io/output.c engine/io/output.h \
	engine/io/seekable.c engine/io/seekable.h \
	engine/io/staged.c engine/io/staged.h \
	engine/io/sys.c engine/io/sys.h \
	engine/io/workspace.h
