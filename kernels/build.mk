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

# The suite has its own, hidden copy of the buffers and the texture pool, which need no other library.
$(BUILD)/kernels/memory.a: $(call objects,cmodel/base/error driver/gpu/cuda_calls driver/gpu/device \
                             $(addprefix driver/runtime/,buffer ranges uses textures texture_spec))
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/libctas_suite.so: $(call objects,kernels/instruments.cu $(wildcard kernels/suite/*.cu)) \
                           $(BUILD)/kernels/memory.a
	$(NVCC) -shared -cudart static -Wno-deprecated-gpu-targets -Xlinker --exclude-libs=memory.a $^ -o $@
endif

# The tests run the host side against stand-ins for the NVIDIA driver and the suite.
$(BUILD)/ctas_tests: | $(BUILD)/fake_cuda/libcuda.so.1 $(BUILD)/fake_cuda/libctas_suite.so
$(BUILD)/ctas_tests: | $(BUILD)/fake_cuda/libthreaded.so

$(BUILD)/fake_cuda/libthreaded.so: tests/fake_cuda/threaded_kernels.cpp
	@mkdir -p $(@D)
	$(CXX) $(TEST_FLAGS) $(CXXFLAGS) $(LDFLAGS) -MMD -MP -shared -fPIC -fvisibility=hidden \
	    -Wno-unknown-pragmas $< -pthread -ldl -o $@

$(BUILD)/fake_cuda/libcuda.so.1: tests/fake_cuda/fake_cuda.cpp
$(BUILD)/fake_cuda/libctas_suite.so: tests/fake_cuda/fake_kernels.cpp tests/fake_cuda/fake_transfer.cpp
$(BUILD)/fake_cuda/libcuda.so.1 $(BUILD)/fake_cuda/libctas_suite.so:
	@mkdir -p $(@D)
	$(CXX) $(TEST_FLAGS) $(CXXFLAGS) $(LDFLAGS) -MMD -MP -shared -fPIC -Wl,-soname,$(@F) \
	    $(filter %.cpp,$^) -o $@
