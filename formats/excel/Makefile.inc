libmillrace_a_SOURCES += \
	formats/excel/address.c formats/excel/address.h \
	formats/excel/book.c formats/excel/book.h \
	formats/excel/draft.c formats/excel/draft.h \
	formats/excel/grid.c formats/excel/grid.h \
	formats/excel/number-format.c formats/excel/number-format.h \
	formats/excel/numerals.c formats/excel/numerals.h \
	formats/excel/reader.c formats/excel/reader.h \
	formats/excel/serial.h \
	formats/excel/table.c formats/excel/table.h \
	formats/excel/values.c formats/excel/values.h \
	formats/excel/writer.c formats/excel/writer.h \
	formats/excel/xls/book.c formats/excel/xls/book.h \
	formats/excel/xls/compound.c formats/excel/xls/compound.h \
	formats/excel/xls/draft.c \
	formats/excel/xls/records.c formats/excel/xls/records.h \
	formats/excel/xls/sheet-stream.c formats/excel/xls/sheet-stream.h \
	formats/excel/xlsx/book.c \
	formats/excel/xlsx/draft.c \
	formats/excel/xlsx/encode.c formats/excel/xlsx/encode.h \
	formats/excel/xlsx/items.c formats/excel/xlsx/items.h \
	formats/excel/xlsx/markup.c formats/excel/xlsx/markup.h \
	formats/excel/xlsx/package.c formats/excel/xlsx/package.h \
	formats/excel/xlsx/row.c formats/excel/xlsx/row.h \
	formats/excel/xlsx/sheet-part.c formats/excel/xlsx/sheet-part.h

kernel_sources += formats/excel/xlsx/kernels.c formats/excel/xlsx/kernels.h
