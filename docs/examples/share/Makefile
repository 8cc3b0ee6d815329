# Builds anywhere, once `make install` has run. For another PREFIX than /usr/local, set
# PKG_CONFIG_PATH to PREFIX/lib/pkgconfig.
NVCC ?= nvcc
ARCH ?= native

share: share.cu
	$(NVCC) -std=c++17 -O2 -arch=$(ARCH) $< $$(pkg-config --cflags --libs ctas) \
	    -Xlinker -rpath="$$(pkg-config --variable=libdir ctas)" -o $@
