check_PROGRAMS += tests/formats/cobol/framing/test-framer

script_tests += tests/formats/cobol/framing/test-detect.sh
