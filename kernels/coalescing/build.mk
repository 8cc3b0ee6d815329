# The kernels of `ctas gpu bench coalescing`, and the checks of coalescing that need a GPU.

# The library calls the command's own planner and buffers.
$(BUILD)/ctas: override LDFLAGS += $(foreach name,coalesce_* buffer_* gpu_identify,\
                                             '-Wl,--export-dynamic-symbol=ctas_$(name)')

$(BUILD)/tests/coalesce_test.o: TEST_FLAGS += -Wno-unknown-pragmas

ifneq ($(NVCC),)
all: $(BUILD)/libctas_coalescing.so

$(BUILD)/libctas_coalescing.so: $(BUILD)/kernels/coalescing/bench.o
	$(NVCC) -shared -cudart static -Wno-deprecated-gpu-targets $^ -o $@

$(BUILD)/coalesce_check: tests/coalesce/on_gpu.cu tests/coalesce/kernels.cuh
$(BUILD)/coalesce_example: docs/examples/coalesce.cu
$(BUILD)/coalesce_check $(BUILD)/coalesce_example: $(wildcard kernels/include/ctas/*) \
    $(BUILD)/lib/libctas.a
	$(NVCC) $(SUITE_FLAGS) -lineinfo $(filter %.cu,$^) $(filter %.a,$^) $(LDLIBS) -o $@

.PHONY: check-coalescing
check-coalescing: $(BUILD)/coalesce_check $(BUILD)/coalesce_example
	$(BUILD)/coalesce_check
	$(BUILD)/coalesce_example
endif
