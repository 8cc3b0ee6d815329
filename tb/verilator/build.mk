# The RTL as shared libraries: libctas_rtl.so at the size below, and small ones for the tests.

RTL_SMS ?= 160
RTL_SLOTS ?= 32
RTL_KERNELS ?= 32
VERILATOR ?= verilator

# The package comes first, for the tools that read files in order.
RTL_SOURCES := rtl/ctas_pkg.sv $(filter-out rtl/ctas_pkg.sv,$(sort $(wildcard rtl/*.sv)))
RTL_FILES := $(RTL_SOURCES) $(wildcard rtl/*.svh)

# A build is named MODULE_SIZE, and a size is SMSxSLOTSxKERNELS, or SMS alone for the monitor.
rtl_module = $(firstword $(subst _, ,$(1)))
rtl_size = $(subst x, ,$(lastword $(subst _, ,$(1))))
rtl_settings = $(filter-out %=,$(join $(2),$(call rtl_size,$(1))))
rtl_parameters = $(call rtl_settings,$(1),NumSms= NumSlots= NumKernels=)
verilator_design = -Irtl $(RTL_SOURCES) --top-module ctas_$(call rtl_module,$(1)) \
                   $(addprefix -G,$(call rtl_parameters,$(1)))

RTL_BUILD := dispatcher_$(RTL_SMS)x$(RTL_SLOTS)x$(RTL_KERNELS)
RTL_TEST_BUILDS := dispatcher_1x1x1 dispatcher_3x4x3 dispatcher_15x8x8 monitor_5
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

all: $(BUILD)/libctas_rtl.so
test-parts: $(RTL_TEST_BUILDS:%=$(VERILATED)/%.so) $(VERILATED)/stale.so
$(VERILATED)/monitor_5.so: cmodel/core/monitor.h

# A library from another version, for ctas_rtl_open to refuse.
$(VERILATED)/stale.so:
	@mkdir -p $(@D)
	echo 'const char *ctas_verilated[2] = {"0"};' | $(CC) -x c -fPIC -shared - -o $@

# Compared on every run, since a change of size can bring back an older build.
$(BUILD)/libctas_rtl.so: $(VERILATED)/$(RTL_BUILD).so FORCE
	@cmp -s $< $@ || { rm -f $@ && cp $< $@; }
.PHONY: FORCE

VERILATED_RUNTIME := $(VERILATED)/verilated.o $(VERILATED)/verilated_threads.o
$(VERILATED_RUNTIME): $(VERILATED)/%.o: $(VERILATOR_HOME)/include/%.cpp
	@mkdir -p $(@D)
	$(VERILATED_CXX) -c $< -o $@

# Two compilations for each build: what runs once, unoptimised, and what runs in every cycle.
$(VERILATED)/%.so: $(RTL_FILES) $(wildcard tb/verilator/*) cmodel/check/rtl_library.h \
                   cmodel/include/ctas/dispatcher.h cmodel/include/ctas/ports.h $(VERILATED_RUNTIME)
	@rm -rf $(VERILATED)/$*
	$(VERILATOR) --cc -O3 --prefix Vtop --Mdir $(VERILATED)/$* --x-assign fast --unroll-count 32 \
	    $(call verilator_design,$*)
	@cd $(VERILATED)/$* && cat *__Slow.cpp >once.cc && rm *__Slow.cpp && cat *.cpp >cycle.cc
	@echo '#include "$(call rtl_module,$*).cpp"' >>$(VERILATED)/$*/cycle.cc
	$(VERILATED_CXX) -c $(VERILATED)/$*/once.cc -o $(VERILATED)/$*/once.o
	$(VERILATED_CXX) $(VERILATED_OPT) $(PUBLIC) -Icmodel -Itb/verilator -I$(VERILATED)/$* \
	    $(addprefix -D,$(call rtl_settings,$*,RTL_SMS= RTL_SLOTS= RTL_KERNELS=)) -shared \
	    $(VERILATED)/$*/cycle.cc $(VERILATED)/$*/once.o $(VERILATED_RUNTIME) -pthread -o $@
endif
