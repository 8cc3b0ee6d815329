# The example SystemC platform and the modules' test. The modules themselves are one header.

SYSTEMC_FLAGS ?=
SYSTEMC_LIBS ?= -lsystemc

# Unoptimised, which is far faster to build: the time goes in SystemC's kernel and the RTL.
$(BUILD)/tb/systemc/%.o: tb/systemc/%.cpp
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -Wall -Wextra $(WERROR) $(PUBLIC) $(SYSTEMC_FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/ctas_platform: $(BUILD)/tb/systemc/platform.o $(BUILD)/libctas.a
	$(CXX) $(LDFLAGS) $^ $(SYSTEMC_LIBS) $(LDLIBS) -o $@

$(BUILD)/systemc_test: $(BUILD)/tb/systemc/systemc_test.o $(BUILD)/libctas.a
	$(CXX) $(LDFLAGS) $^ $(SYSTEMC_LIBS) $(LDLIBS) -o $@

SYSTEMC_RTL := $(BUILD)/verilated/dispatcher_15x8x8.so
SYSTEMC_KEYS := gpu.sms=15 gpu.ctas_per_sm=8

.PHONY: systemc test-systemc
systemc: $(BUILD)/ctas_platform $(BUILD)/libctas_rtl.so
ifeq ($(findstring -fsanitize,$(CFLAGS)),)
all: $(if $(wildcard /usr/include/systemc.h),$(BUILD)/ctas_platform)
endif

test-systemc: export SYSTEMC_DISABLE_COPYRIGHT_MESSAGE := 1
test-systemc: $(BUILD)/systemc_test $(BUILD)/ctas_platform $(SYSTEMC_RTL)
	@$(BUILD)/systemc_test $(SYSTEMC_RTL)
	@$(BUILD)/ctas_platform $(SYSTEMC_RTL) docs/examples/h100_streams.json $(SYSTEMC_KEYS) slices=on credits=on
