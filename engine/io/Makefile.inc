libmillrace_a_SOURCES += \
	engine/io/address.c engine/io/address.h \
	engine/io/amqp.h \
	engine/io/append.c engine/io/append.h \
	engine/io/archive.c engine/io/archive.h \
	engine/io/authorities.c engine/io/authorities.h \
	engine/io/cancel.c engine/io/cancel.h \
	engine/io/checksum.c engine/io/checksum.h \
	engine/io/client.c engine/io/client.h \
	engine/io/compression.h \
	engine/io/deflate.c engine/io/deflate.h \
	engine/io/download.c engine/io/download.h \
	engine/io/driver.c engine/io/driver.h \
	engine/io/fence.c engine/io/fence.h \
	engine/io/file-ops.c engine/io/file-ops.h \
	engine/io/file-set.c engine/io/file-set.h \
	engine/io/file-walk.c engine/io/file-walk.h \
	engine/io/flate.c engine/io/flate.h \
	engine/io/folders.c engine/io/folders.h \
	engine/io/hidden.c engine/io/hidden.h \
	engine/io/http.c engine/io/http.h \
	engine/io/huge-pages.c engine/io/huge-pages.h \
	engine/io/inflate.c engine/io/inflate.h \
	engine/io/input-names.c \
	engine/io/input.c engine/io/input.h \
	engine/io/journal.c engine/io/journal.h \
	engine/io/lease.c engine/io/lease.h \
	engine/io/ledger.c engine/io/ledger.h \
	engine/io/known-hosts.c engine/io/known-hosts.h \
	engine/io/ledger-key.c engine/io/ledger-key.h \
	engine/io/listing.c engine/io/listing.h \
	engine/io/memory.c engine/io/memory.h \
	engine/io/once.c engine/io/once.h \
	engine/io/output.c engine/io/output.h \
	engine/io/part-claims.c engine/io/part-claims.h \
	engine/io/part-folder.c engine/io/part-folder.h \
	engine/io/payload.c engine/io/payload.h \
	engine/io/remote-listing.c engine/io/remote-listing.h \
	engine/io/remote.c engine/io/remote.h \
	engine/io/seekable.c engine/io/seekable.h \
	engine/io/share-index.c engine/io/share-index.h \
	engine/io/share.c engine/io/share.h \
	engine/io/staged.c engine/io/staged.h \
	engine/io/sys.c engine/io/sys.h \
	engine/io/transfer.h \
	engine/io/thread.c engine/io/thread.h \
	engine/io/unique.h \
	engine/io/url.c engine/io/url.h \
	engine/io/watcher.c engine/io/watcher.h \
	engine/io/web-server.h \
	engine/io/workspace.h \
	engine/io/zipped.c engine/io/zipped.h
