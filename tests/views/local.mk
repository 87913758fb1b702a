TESTS += tests/views/views.sh
EXTRA_DIST += tests/views/views.sh
