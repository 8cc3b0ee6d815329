# The probe kernels of `ctas gpu run`, as PTX that the driver compiles for the GPU that it finds.

NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard $(or $(CUDA_HOME),/usr/local/cuda)/bin/nvcc))

ifneq ($(NVCC),)
all: $(BUILD)/ctas_probes.ptx

$(BUILD)/ctas_probes.ptx: kernels/probe.cu kernels/probe.h
	@mkdir -p $(@D)
	$(NVCC) -std=c++17 -ptx -arch=compute_75 $(if $(WERROR),-Werror all-warnings) $< -o $@
endif

# The tests run the host side against a stand-in for the NVIDIA driver.
$(BUILD)/ctas_tests: | $(BUILD)/fake_cuda/libcuda.so.1

$(BUILD)/fake_cuda/libcuda.so.1: tests/fake_cuda/fake_cuda.cpp
	@mkdir -p $(@D)
	$(CXX) $(TEST_FLAGS) $(CXXFLAGS) $(LDFLAGS) -MMD -MP -shared -fPIC $< -o $@
