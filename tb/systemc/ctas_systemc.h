// The C model and the Verilated RTL as interchangeable SystemC modules (docs/systemc.md).
#pragma once

#include <ctas/checker.h>

#include <systemc>
#include <tlm_utils/simple_target_socket.h>

#include <cstring>
#include <memory>
#include <stdexcept>
#include <type_traits>

namespace ctas {

// What a port of this width carries.
template <unsigned Bits> using Value = std::conditional_t<Bits == 1, bool, uint32_t>;

struct Error : std::runtime_error {
    Error(ctas_status code, const ctas_error &error) : runtime_error(error.message), status(code) {}
    ctas_status status;
};

// Calls a ctas function with a ctas_error as its last argument, and throws if it fails.
template <typename Function, typename... Arguments>
void call(Function function, Arguments... arguments) {
    ctas_error error;
    const ctas_status status = function(arguments..., &error);
    if (status != CTAS_OK) throw Error(status, error);
}

// Any ctas_dispatcher, with the RTL's pins, a socket for its registers, and the checker.
class Dispatcher : public sc_core::sc_module {
  public:
    sc_core::sc_in<bool> clk{"clk"};
#define CTAS_PIN_IN(port, bits) sc_core::sc_in<Value<bits>> port{#port};
#define CTAS_PINS_IN(port, bits) sc_core::sc_vector<sc_core::sc_in<Value<bits>>> port{#port};
#define CTAS_PIN_OUT(port, bits) sc_core::sc_out<Value<bits>> port{#port};
    // NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and template arguments
    CTAS_INPUT_PORTS(CTAS_PIN_IN)
    CTAS_SM_INPUT_PORTS(CTAS_PINS_IN)
    CTAS_OUTPUT_PORTS(CTAS_PIN_OUT)
    // NOLINTEND(bugprone-macro-parentheses)

    // Register A is the word at byte 4 * A. It may be left unbound.
    tlm_utils::simple_target_socket_optional<Dispatcher> registers{"registers"};

    SC_HAS_PROCESS(Dispatcher);

    // Owns `opened`, which must be in its reset state.
    Dispatcher(const sc_core::sc_module_name &name, ctas_dispatcher *opened)
        : sc_module(name), core(opened, opened->close) {
        ctas_checker *made = nullptr;
        call(ctas_checker_open, &made, size());
        checker.reset(made);
#define CTAS_SIZE_PINS(port, bits) port.init(size().sms);
        CTAS_SM_INPUT_PORTS(CTAS_SIZE_PINS)
#define CTAS_START_PIN(port, bits) port.initialize(core->out.port);
        CTAS_OUTPUT_PORTS(CTAS_START_PIN)
        registers.register_b_transport(this, &Dispatcher::transport);
        SC_METHOD(edge);
        sensitive << clk.pos();
        dont_initialize();
    }

    ctas_size size() const {
        return core->size;
    }

  private:
    static constexpr unsigned word_bytes = 4, address_count = 1U << 12;

    // Blocks until an edge has taken the access.
    void transport(tlm::tlm_generic_payload &access, sc_core::sc_time &delay) {
        access.set_response_status(judge_form(access));
        if (!access.is_response_ok() || access.get_command() == tlm::TLM_IGNORE_COMMAND) return;
        wait(delay);
        delay = sc_core::SC_ZERO_TIME;
        channel.lock();
        waiting = &access;
        wait(served);
        channel.unlock();
    }

    static tlm::tlm_response_status judge_form(const tlm::tlm_generic_payload &access) {
        if (access.get_address() % word_bytes != 0 ||
            access.get_address() / word_bytes >= address_count)
            return tlm::TLM_ADDRESS_ERROR_RESPONSE;
        if (access.get_data_length() != word_bytes || access.get_streaming_width() < word_bytes)
            return tlm::TLM_BURST_ERROR_RESPONSE;
        if (access.get_byte_enable_ptr() != nullptr) return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
        return tlm::TLM_OK_RESPONSE;
    }

    void edge() {
        read_pins();
        const bool serving = waiting != nullptr && !in.reg_valid && !in.reset;
        if (serving) present(*waiting);
        ctas_error error;
        if (core->clock(core.get(), &in, &error) != CTAS_OK) SC_REPORT_ERROR("ctas", error.message);
#define CTAS_WRITE_PIN(port, bits) port.write(core->out.port);
        CTAS_OUTPUT_PORTS(CTAS_WRITE_PIN)
        if (serving) answer(*waiting);
        check();
    }

    void read_pins() {
#define CTAS_READ_PIN(port, bits) in.port = port.read() & (UINT32_MAX >> (32 - (bits)));
        CTAS_INPUT_PORTS(CTAS_READ_PIN)
        for (uint32_t sm = 0; in.sample_valid && sm < size().sms; sm++) {
#define CTAS_READ_PINS(port, bits) in.port[sm] = static_cast<uint16_t>((port)[sm].read());
            CTAS_SM_INPUT_PORTS(CTAS_READ_PINS)
        }
    }

    // An illegal access goes to the dispatcher too, so that it sets the fault.
    void present(tlm::tlm_generic_payload &access) {
        in.reg_valid = true;
        in.reg_address = static_cast<uint16_t>(access.get_address() / word_bytes);
        in.reg_write = false;
        const bool exists = access_is_legal();
        in.reg_write = access.is_write();
        if (in.reg_write) std::memcpy(&in.reg_data, access.get_data_ptr(), word_bytes);
        if (!exists)
            access.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
        else if (!access_is_legal())
            access.set_response_status(tlm::TLM_COMMAND_ERROR_RESPONSE);
    }

    bool access_is_legal() const {
        return (ctas_checker_illegal(checker.get(), &in) >> CTAS_FAULT_REGISTER & 1) == 0;
    }

    void answer(tlm::tlm_generic_payload &access) {
        if (access.is_read() && access.is_response_ok())
            std::memcpy(access.get_data_ptr(), &core->out.reg_result, word_bytes);
        waiting = nullptr;
        served.notify(sc_core::SC_ZERO_TIME);
    }

    // After a broken rule, the checker's verdicts mean nothing until a reset.
    void check() {
        ctas_error error;
        const bool right = ctas_checker_clock(checker.get(), &in, &core->out, &error) == CTAS_OK;
        const bool news = !right && (in.reset || !broken);
        broken = !right || (broken && !in.reset);
        if (news) SC_REPORT_ERROR("ctas/checker", error.message);
    }

    std::unique_ptr<ctas_dispatcher, void (*)(ctas_dispatcher *)> core;
    std::unique_ptr<ctas_checker, void (*)(ctas_checker *)> checker{nullptr, ctas_checker_close};
    ctas_inputs in = {};
    bool broken = false;
    tlm::tlm_generic_payload *waiting = nullptr;
    sc_core::sc_mutex channel{"channel"};
    sc_core::sc_event served;
};

class Model : public Dispatcher {
  public:
    Model(const sc_core::sc_module_name &name, ctas_size size) : Dispatcher(name, open(size)) {}

  private:
    static ctas_dispatcher *open(ctas_size size) {
        ctas_dispatcher *model = nullptr;
        call(ctas_model_open, &model, size);
        return model;
    }
};

// `library` is one that `make` builds, such as build/libctas_rtl.so, and fixes the size.
class Rtl : public Dispatcher {
  public:
    Rtl(const sc_core::sc_module_name &name, const char *library)
        : Dispatcher(name, open(library)) {}

  private:
    static ctas_dispatcher *open(const char *library) {
        ctas_dispatcher *rtl = nullptr;
        call(ctas_rtl_open, &rtl, library);
        return rtl;
    }
};

// A signal for each pin but the clock, bound to a dispatcher. An input that nobody drives is 0.
struct Wires : sc_core::sc_module {
#define CTAS_WIRE(port, bits) sc_core::sc_signal<Value<bits>> port{#port};
#define CTAS_WIRES(port, bits) sc_core::sc_vector<sc_core::sc_signal<Value<bits>>> port{#port};
    // NOLINTBEGIN(bugprone-macro-parentheses)
    CTAS_INPUT_PORTS(CTAS_WIRE)
    CTAS_SM_INPUT_PORTS(CTAS_WIRES)
    CTAS_OUTPUT_PORTS(CTAS_WIRE)
    // NOLINTEND(bugprone-macro-parentheses)

    Wires(const sc_core::sc_module_name &name, Dispatcher &dispatcher) : sc_module(name) {
#define CTAS_SIZE_WIRES(port, bits) port.init(dispatcher.size().sms);
#define CTAS_BIND(port, bits) dispatcher.port.bind(port);
        CTAS_SM_INPUT_PORTS(CTAS_SIZE_WIRES)
        CTAS_INPUT_PORTS(CTAS_BIND)
        CTAS_SM_INPUT_PORTS(CTAS_BIND)
        CTAS_OUTPUT_PORTS(CTAS_BIND)
    }
};

} // namespace ctas
