// A stack that can be left and entered again. swapcontext makes a system call each time, so x86-64
// has a switch of its own.
#pragma once

#include <cstddef>

#ifndef __x86_64__
#include <ucontext.h>
#endif

namespace emulator {

class Fibre {
  public:
    Fibre();
    ~Fibre();
    Fibre(const Fibre &) = delete;
    Fibre &operator=(const Fibre &) = delete;

    // Abandons what was running. `entry` first calls entered(), and never returns.
    void reset(void (*entry)());
    void enter(); // from outside; returns at the next leave()
    void entered();
    void leave();

  private:
#ifdef __x86_64__
    using Place = void *;
#else
    using Place = ucontext_t;
#endif
    char *stack;
    Place inside{}, outside{};
    const void *outer_stack = nullptr; // for ASan
    size_t outer_bytes = 0;
};

} // namespace emulator
