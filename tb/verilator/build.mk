# The RTL as shared libraries: libctas_rtl.so at the size below, for `ctas run`; libctas_rtl_SIZE.so
# for `ctas verify`; and, only on request, libctas_traced_SIZE.so for `ctas replay`.

RTL_SMS ?= 160
RTL_SLOTS ?= 32
RTL_KERNELS ?= 32
VERILATOR ?= verilator

# The package comes first, for the tools that read files in order.
RTL_SOURCES := rtl/ctas_pkg.sv $(filter-out rtl/ctas_pkg.sv,$(sort $(wildcard rtl/*.sv)))
RTL_FILES := $(RTL_SOURCES) $(wildcard rtl/*.svh)

# A build is named MODULE_SIZE, and a size is SMSxSLOTSxKERNELS, or SMS alone for the monitor.
# A fourth number is the parameter Omit.
rtl_module = $(firstword $(subst _, ,$(1)))
rtl_size = $(subst x, ,$(lastword $(subst _, ,$(1))))
rtl_settings = $(filter-out %=,$(join $(2),$(call rtl_size,$(1))))
rtl_parameters = $(call rtl_settings,$(1),NumSms= NumSlots= NumKernels= Omit=)
verilator_design = -Irtl $(RTL_SOURCES) --top-module ctas_$(call rtl_module,$(1)) \
                   $(addprefix -G,$(call rtl_parameters,$(1)))

RTL_BUILD := dispatcher_$(RTL_SMS)x$(RTL_SLOTS)x$(RTL_KERNELS)
# As in driver/cli/verify.c.
VERIFY_SIZES := 1x1x1 3x4x3 15x8x8 132x6x4
RTL_TEST_BUILDS := dispatcher_1x1x1 dispatcher_3x4x3 dispatcher_3x4x3x31 dispatcher_15x8x8 monitor_5
RTL_LINT_BUILDS := $(RTL_TEST_BUILDS) $(RTL_BUILD) dispatcher_2x8x4 dispatcher_132x24x5 \
                   dispatcher_256x32x32 monitor_1 monitor_256

.PHONY: test-parts lint-rtl lint-verilator
run-tests: test-parts
lint-rtl: lint-verilator
lint-verilator: $(addprefix lint-verilator-,$(RTL_LINT_BUILDS))
lint-verilator-%:
	$(VERILATOR) --lint-only -Wall $(call verilator_design,$*)

VERILATOR_HOME := $(shell $(VERILATOR) --getenv VERILATOR_ROOT 2>/dev/null)
ifneq ($(VERILATOR_HOME),)
VERILATED := $(BUILD)/verilated
VERILATED_INCLUDES := -isystem $(VERILATOR_HOME)/include -isystem $(VERILATOR_HOME)/include/vltstd
# Not CXXFLAGS: generated code gains nothing from sanitizers, and would take minutes to build.
VERILATED_CXX = $(CXX) -std=c++17 -fPIC -fvisibility=hidden $(VERILATED_INCLUDES)
VERILATED_OPT := -O1
$(VERILATED)/$(RTL_BUILD).so: VERILATED_OPT := -O2

.PHONY: verify-parts
all: $(BUILD)/libctas_rtl.so verify-parts
verify-parts: $(BUILD)/ctas $(VERIFY_SIZES:%=$(BUILD)/libctas_rtl_%.so) $(BUILD)/libctas_wave.so
test-parts: $(RTL_TEST_BUILDS:%=$(VERILATED)/%.so) $(VERILATED)/stale.so $(BUILD)/libctas_rtl_3x4x3x31.so
$(VERILATED)/monitor_5.so: cmodel/core/monitor.h

# A library from another version, for ctas_rtl_open to refuse.
$(VERILATED)/stale.so:
	@mkdir -p $(@D)
	echo 'const char *ctas_verilated[2] = {"0"};' | $(CC) -x c -fPIC -shared - -o $@

# Compared on every run, since a change of size can bring back an older build.
$(BUILD)/libctas_rtl.so: $(VERILATED)/$(RTL_BUILD).so FORCE
	@cmp -s $< $@ || { rm -f $@ && cp $< $@; }
.PHONY: FORCE

.PRECIOUS: $(VERILATED)/%.so $(VERILATED)/traced/%.so $(VERILATED)/%.o
$(BUILD)/libctas_rtl_%.so: $(VERILATED)/dispatcher_%.so
	rm -f $@ && cp $< $@
$(BUILD)/libctas_traced_%.so: $(VERILATED)/traced/dispatcher_%.so
	rm -f $@ && cp $< $@
FST_OBJECTS := $(addprefix $(VERILATED)/fst/,fstapi.o fastlz.o lz4.o)
$(BUILD)/libctas_wave.so: $(VERILATED)/wave.o $(FST_OBJECTS)
	$(CC) -shared $^ -lz -o $@

# GTKWave's FST writer, which comes with Verilator.
$(VERILATED)/fst/%.o: $(VERILATOR_HOME)/include/gtkwave/%.c
	@mkdir -p $(@D)
	$(CC) -fPIC -fvisibility=hidden -DFST_CONFIG_INCLUDE='"fst_config.h"' -c $< -o $@
$(VERILATED)/wave.o: tb/verilator/wave.c driver/verify/wave_library.h
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) -fPIC -O1 -Idriver $(VERILATED_INCLUDES) -c $< -o $@
$(BUILD)/lint/tb/verilator/wave.c.ok: INCLUDES := -Idriver $(VERILATED_INCLUDES)

VERILATED_RUNTIME := $(VERILATED)/verilated.o $(VERILATED)/verilated_threads.o
$(VERILATED_RUNTIME) $(VERILATED)/verilated_fst_c.o $(VERILATED)/verilated_cov.o: \
    $(VERILATED)/%.o: $(VERILATOR_HOME)/include/%.cpp
	@mkdir -p $(@D)
	$(VERILATED_CXX) -c $< -o $@

# $(call verilate,BUILD_NAME,VERILATOR_ARGUMENTS,COMPILER_ARGUMENTS) makes the library $@. It takes
# two compilations: what runs once, unoptimised, and what runs in every cycle.
VERILATED_NEEDS := $(RTL_FILES) $(filter-out %/wave.c,$(wildcard tb/verilator/*)) \
                   cmodel/check/rtl_library.h cmodel/include/ctas/dispatcher.h \
                   cmodel/include/ctas/ports.h $(VERILATED_RUNTIME)
define verilate
@rm -rf $(@:.so=) && mkdir -p $(@D)
$(VERILATOR) --cc -O3 --prefix Vtop --Mdir $(@:.so=) --x-assign fast --unroll-count 32 $(2)
@cd $(@:.so=) && cat *__Slow.cpp >once.cc && rm *__Slow.cpp && cat *.cpp >cycle.cc
@echo '#include "$(call rtl_module,$(1)).cpp"' >>$(@:.so=)/cycle.cc
$(VERILATED_CXX) $(filter -D%,$(3)) -c $(@:.so=)/once.cc -o $(@:.so=)/once.o
$(VERILATED_CXX) $(VERILATED_OPT) $(PUBLIC) -Icmodel -Itb/verilator -I$(@:.so=) \
    $(addprefix -D,$(call rtl_settings,$(1),RTL_SMS= RTL_SLOTS= RTL_KERNELS= RTL_OMIT=)) \
    $(filter -D%,$(3)) -c $(@:.so=)/cycle.cc -o $(@:.so=)/cycle.o
$(CXX) -shared $(@:.so=)/cycle.o $(@:.so=)/once.o $(VERILATED_RUNTIME) $(filter-out -D%,$(3)) \
    -pthread -o $@
endef

$(VERILATED)/%.so: $(VERILATED_NEEDS)
	$(call verilate,$*,$(call verilator_design,$*))

# Tracing keeps signals that would be optimised away, so it gets a build of its own.
TRACING := --trace-fst --trace-structs --trace-max-width 65536 --trace-max-array 8192 \
           --timescale 1ns/1ns
TRACED := -DVM_TRACE=1 $(VERILATED)/verilated_fst_c.o -lz
$(VERILATED)/traced/%.so: VERILATED_OPT := -O0
$(VERILATED)/traced/%.so: $(VERILATED_NEEDS) $(VERILATED)/verilated_fst_c.o
	$(call verilate,$*,$(TRACING) $(call verilator_design,$*),$(TRACED))
endif
