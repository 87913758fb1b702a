TESTS += tests/python/package.sh
EXTRA_DIST += \
    tests/python/arrays.py \
    tests/python/conftest.py \
    tests/python/in_their_place.py \
    tests/python/package.sh \
    tests/python/test_casts.py \
    tests/python/test_composing.py \
    tests/python/test_converting.py \
    tests/python/test_custom_ops.py \
    tests/python/test_foreign.py \
    tests/python/test_hosts.py \
    tests/python/test_like_numpy.py \
    tests/python/test_like_pytorch.py \
    tests/python/test_manual.py \
    tests/python/test_packed.py \
    tests/python/test_packed_tensors.py \
    tests/python/test_rearranging.py \
    tests/python/test_recording.py \
    tests/python/test_resources.py \
    tests/python/test_torch.py
