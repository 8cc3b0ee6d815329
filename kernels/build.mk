# The probe kernels of `ctas gpu run`, as PTX that the driver compiles for the GPU that it finds.

NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard $(or $(CUDA_HOME),/usr/local/cuda)/bin/nvcc))

ifneq ($(NVCC),)
all: $(BUILD)/ctas_probes.ptx

$(BUILD)/ctas_probes.ptx: kernels/probe.cu kernels/probe.h
	@mkdir -p $(@D)
	$(NVCC) -std=c++17 -ptx -arch=compute_75 $(if $(WERROR),-Werror all-warnings) $< -o $@

# The suite and the instruments of `ctas gpu capture`: code for Hopper, and PTX for other GPUs.
all: $(BUILD)/libctas_suite.so

SUITE_FLAGS := -std=c++17 -O2 -ftz=true -gencode 'arch=compute_75,code=[compute_75,sm_90]' \
               -Icmodel/include -Ikernels/include -Idriver/include -Xcompiler -fPIC,-fvisibility=hidden

$(BUILD)/kernels/%.o: kernels/%.cu
	@mkdir -p $(@D)
	$(NVCC) $(SUITE_FLAGS) $(if $(WERROR),-Werror all-warnings) -MMD -MP -c $< -o $@

$(BUILD)/libctas_suite.so: $(call objects,kernels/instruments.cu $(wildcard kernels/suite/*.cu))
	$(NVCC) -shared -cudart static -Wno-deprecated-gpu-targets $^ -o $@
endif

# The tests run the host side against stand-ins for the NVIDIA driver and the suite.
$(BUILD)/ctas_tests: | $(BUILD)/fake_cuda/libcuda.so.1 $(BUILD)/fake_cuda/libctas_suite.so

$(BUILD)/fake_cuda/libcuda.so.1: tests/fake_cuda/fake_cuda.cpp
$(BUILD)/fake_cuda/libctas_suite.so: tests/fake_cuda/fake_kernels.cpp
$(BUILD)/fake_cuda/libcuda.so.1 $(BUILD)/fake_cuda/libctas_suite.so:
	@mkdir -p $(@D)
	$(CXX) $(TEST_FLAGS) $(CXXFLAGS) $(LDFLAGS) -MMD -MP -shared -fPIC $(filter %.cpp,$^) -o $@
