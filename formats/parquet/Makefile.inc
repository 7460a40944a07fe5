libmillrace_a_SOURCES += \
	formats/parquet/bytes.h \
	formats/parquet/chunk.c formats/parquet/chunk.h \
	formats/parquet/crew.c formats/parquet/crew.h \
	formats/parquet/decimals.c formats/parquet/decimals.h \
	formats/parquet/dictionary.c formats/parquet/dictionary.h \
	formats/parquet/group.c formats/parquet/group.h \
	formats/parquet/hybrid.c formats/parquet/hybrid.h \
	formats/parquet/leaf.c formats/parquet/leaf.h \
	formats/parquet/metadata.c formats/parquet/metadata.h \
	formats/parquet/plain.c formats/parquet/plain.h \
	formats/parquet/schema.c formats/parquet/schema.h \
	formats/parquet/shred.c formats/parquet/shred.h \
	formats/parquet/spool.c formats/parquet/spool.h \
	formats/parquet/statistics.c formats/parquet/statistics.h \
	formats/parquet/thrift.c formats/parquet/thrift.h \
	formats/parquet/writer.c formats/parquet/writer.h
