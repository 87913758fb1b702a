# Each peer is a module. It is built beside librestride, where the uninstalled program finds it.
peersdir = $(pkglibdir)/peers
peers_LTLIBRARIES = $(PEER_MODULES)
EXTRA_LTLIBRARIES = \
	restride-peer-eigen.la restride-peer-hptt.la restride-peer-libxsmm.la restride-peer-libyuv.la \
	restride-peer-mlir.la restride-peer-onednn.la restride-peer-opencv.la restride-peer-python.la
EXTRA_DIST += bench/peers/pictures.hh bench/peers/shapes.hh
PEER_CXXFLAGS = $(AM_CXXFLAGS) -std=c++17 -DNDEBUG
PEER_LDFLAGS = -module -avoid-version -shared -rpath $(peersdir)

restride_peer_eigen_la_SOURCES = bench/peers/eigen.cc
restride_peer_eigen_la_CXXFLAGS = $(PEER_CXXFLAGS) $(PEER_EIGEN_CPPFLAGS)
restride_peer_eigen_la_LDFLAGS = $(PEER_LDFLAGS) $(PEER_EIGEN_LIBS)
restride_peer_hptt_la_SOURCES = bench/peers/hptt.cc
restride_peer_hptt_la_CXXFLAGS = $(PEER_CXXFLAGS) $(PEER_HPTT_CPPFLAGS)
restride_peer_hptt_la_LDFLAGS = $(PEER_LDFLAGS) $(PEER_HPTT_LIBS)
restride_peer_libxsmm_la_SOURCES = bench/peers/libxsmm.cc
restride_peer_libxsmm_la_CXXFLAGS = $(PEER_CXXFLAGS) $(PEER_LIBXSMM_CPPFLAGS)
restride_peer_libxsmm_la_LDFLAGS = $(PEER_LDFLAGS) $(PEER_LIBXSMM_LIBS)
restride_peer_libyuv_la_SOURCES = bench/peers/libyuv.cc
restride_peer_libyuv_la_CXXFLAGS = $(PEER_CXXFLAGS) $(PEER_LIBYUV_CPPFLAGS)
restride_peer_libyuv_la_LDFLAGS = $(PEER_LDFLAGS) $(PEER_LIBYUV_LIBS)
restride_peer_mlir_la_SOURCES = bench/peers/mlir.cc
restride_peer_mlir_la_CXXFLAGS = $(PEER_CXXFLAGS) $(PEER_MLIR_CPPFLAGS)
restride_peer_mlir_la_LDFLAGS = $(PEER_LDFLAGS) $(PEER_MLIR_LIBS)
restride_peer_onednn_la_SOURCES = bench/peers/onednn.cc
restride_peer_onednn_la_CXXFLAGS = $(PEER_CXXFLAGS) $(PEER_ONEDNN_CPPFLAGS)
restride_peer_onednn_la_LDFLAGS = $(PEER_LDFLAGS) $(PEER_ONEDNN_LIBS)
restride_peer_opencv_la_SOURCES = bench/peers/opencv.cc
restride_peer_opencv_la_CXXFLAGS = $(PEER_CXXFLAGS) $(PEER_OPENCV_CPPFLAGS)
restride_peer_opencv_la_LDFLAGS = $(PEER_LDFLAGS) $(PEER_OPENCV_LIBS)
restride_peer_python_la_SOURCES = bench/peers/python.cc
restride_peer_python_la_CXXFLAGS = $(PEER_CXXFLAGS) $(PEER_PYTHON_CPPFLAGS)
restride_peer_python_la_LDFLAGS = $(PEER_LDFLAGS) $(PEER_PYTHON_LIBS)

if HAVE_PEER_PYTHON
python_peersdir = $(peersdir)/python_peers
dist_python_peers_DATA = bench/peers/python_peers/__init__.py bench/peers/python_peers/jobs.py \
	bench/peers/python_peers/with_jax.py bench/peers/python_peers/with_numpy.py \
	bench/peers/python_peers/with_torch.py
endif
EXTRA_restride_peer_python_la_DEPENDENCIES = .libs/python_peers
.libs/python_peers:
	$(AM_V_GEN)$(MKDIR_P) .libs && rm -f $@ && $(LN_S) $(abs_srcdir)/bench/peers/python_peers $@
