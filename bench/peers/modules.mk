# restride-bench runs this to compile a peer's module. One whose library is missing fails here.
PYTHON ?= python3
LLVM_CONFIG ?= llvm-config-22

ask_python = $(shell $(PYTHON) -c 'import sys, sysconfig; print($1)')
python_variable = $(call ask_python,sysconfig.get_config_var("$1"))
system_headers = $(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $1))

# Eigen chooses its vectors when it is compiled.
eigen_flags = $(call system_headers,eigen3) \
    $(if $(filter x86_64,$(shell uname -m)),-mavx2 -mfma -mf16c)
eigen_libs = -pthread
hptt_flags = -isystem $(HPTT)/include -fopenmp
hptt_libs = -L$(HPTT)/lib -Wl,-rpath,$(HPTT)/lib -lhptt
libxsmm_libs = -lxsmm -lxsmmnoblas -pthread -ldl
libyuv_libs = -lyuv
mlir_flags = -DRUNTIME='"$(shell $(LLVM_CONFIG) --libdir)/libmlir_c_runner_utils.so"'
mlir_libs = -ldl
onednn_libs = -ldnnl
# Debian has opencv4.pc only with all of OpenCV.
opencv_flags = $(call system_headers,opencv4) -isystem /usr/include/opencv4
opencv_libs = $(shell pkg-config --silence-errors --libs-only-L opencv4) -lopencv_imgproc -lopencv_core
python_flags = -isystem $(call python_variable,INCLUDEPY) \
    -DEXECUTABLE='"$(call ask_python,sys.executable)"'
python_libs = -L$(call python_variable,LIBDIR) -Wl,-rpath,$(call python_variable,LIBDIR) \
    -lpython$(call python_variable,LDVERSION)

%.so: bench/peers/%.cc
	$(CXX) -std=c++17 -O2 -DNDEBUG -shared -fPIC -I. -Iinclude $($*_flags) $(CXXFLAGS) \
	    -o $@.tmp $< -Wl,-z,defs $(LDFLAGS) $($*_libs)
	mv $@.tmp $@

%.flags:
	@printf '%s\n' $($*_flags)
