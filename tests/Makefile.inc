EXTRA_DIST += tests/brokers.py tests/control.py tests/databases.py tests/jobs.sh tests/mapper.py tests/servers.py tests/spread.py tests/tables.py tests/talend.py tests/tap.py tests/tap.sh
script_tests += tests/test-structure.py

include tests/engine/data/Makefile.inc
include tests/engine/io/Makefile.inc
include tests/engine/store/Makefile.inc
include tests/engine/expr/Makefile.inc
include tests/engine/run/Makefile.inc
include tests/formats/cobol/layout/Makefile.inc
include tests/formats/cobol/framing/Makefile.inc
include tests/formats/cobol/decode/Makefile.inc
include tests/formats/cobol/encode/Makefile.inc
include tests/formats/text/Makefile.inc
include tests/formats/json/Makefile.inc
include tests/formats/xml/Makefile.inc
include tests/formats/excel/Makefile.inc
include tests/formats/parquet/Makefile.inc
include tests/formats/arrow/Makefile.inc
include tests/jobs/talend/Makefile.inc
include tests/components/Makefile.inc
include tests/lib/Makefile.inc
include tests/cli/Makefile.inc
include tests/limits/Makefile.inc
include tests/install/Makefile.inc
include tests/python/Makefile.inc
include tests/designer/Makefile.inc
include tests/docs/Makefile.inc
include tests/conformance/Makefile.inc
include tests/fuzz/Makefile.inc
include tests/reliability/Makefile.inc
include tests/bench/Makefile.inc
