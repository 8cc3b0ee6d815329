# The CPU block emulator, which is part of the test program.

EMULATOR_OBJECTS := $(call objects,$(wildcard tests/emulator/*.cpp))
$(BUILD)/ctas_tests: $(EMULATOR_OBJECTS)

# Tests with `extern __shared__`. Without this flag g++ calls an initializer that does not exist.
EMULATED := tests/coalesce_test.cpp tests/emulator_test.cpp
$(call objects,$(EMULATED)): TEST_FLAGS += -fno-extern-tls-init
