#include "fibre.h"

#include <new>
#include <sys/mman.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define WITH_ASAN(call) call
#else
#define WITH_ASAN(call)
#endif

#ifdef __x86_64__
// Saves the registers that a call must keep on this stack, and takes them from the other.
extern "C" void emulator_switch(void **from, void **to);
asm(R"(.pushsection .text
emulator_switch:
    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
    mov %rsp, (%rdi)
    mov (%rsi), %rsp
    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
    ret
.popsection)");
#else
#define emulator_switch swapcontext
#endif

namespace emulator {

constexpr size_t guard_bytes = 64 << 10; // below the stack, so that an overflow faults
constexpr size_t stack_bytes = 256 << 10;

Fibre::Fibre() {
    void *mapped = mmap(nullptr, guard_bytes + stack_bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED || mprotect(mapped, guard_bytes, PROT_NONE) != 0)
        throw std::bad_alloc();
    stack = static_cast<char *>(mapped) + guard_bytes;
}

Fibre::~Fibre() {
    WITH_ASAN(__asan_unpoison_memory_region(stack, stack_bytes));
    munmap(stack - guard_bytes, guard_bytes + stack_bytes);
}

void Fibre::reset(void (*entry)()) {
#ifdef __x86_64__
    void **top = reinterpret_cast<void **>(stack + stack_bytes);
    if (inside != nullptr) {
        WITH_ASAN(__asan_unpoison_memory_region(inside,
                                                stack + stack_bytes - static_cast<char *>(inside)));
    }
    top[-1] = nullptr; // where `entry` would return to
    top[-2] = reinterpret_cast<void *>(entry);
    inside = top - 8; // six registers lie between
#else
    WITH_ASAN(__asan_unpoison_memory_region(stack, stack_bytes));
    getcontext(&inside);
    inside.uc_stack = {stack, 0, stack_bytes};
    makecontext(&inside, entry, 0);
#endif
}

void Fibre::enter() {
    WITH_ASAN(void *frames; __sanitizer_start_switch_fiber(&frames, stack, stack_bytes));
    emulator_switch(&outside, &inside);
    WITH_ASAN(__sanitizer_finish_switch_fiber(frames, nullptr, nullptr));
}

void Fibre::entered() {
    WITH_ASAN(__sanitizer_finish_switch_fiber(nullptr, &outer_stack, &outer_bytes));
}

void Fibre::leave() {
    WITH_ASAN(void *frames; __sanitizer_start_switch_fiber(&frames, outer_stack, outer_bytes));
    emulator_switch(&inside, &outside);
    WITH_ASAN(__sanitizer_finish_switch_fiber(frames, &outer_stack, &outer_bytes));
}

} // namespace emulator
