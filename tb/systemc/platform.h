// The example platform: two dispatchers on one clock, each in a simulated GPU of its own that runs
// the same workload, and a comparison of their outputs in every cycle.
#pragma once

#include "ctas_systemc.h"

#include <ctas/run.h>

#include <tlm_utils/simple_initiator_socket.h>

#include <string>

using Workload = std::unique_ptr<ctas_workload, void (*)(ctas_workload *)>;
using Settings = std::unique_ptr<ctas_settings, void (*)(ctas_settings *)>;

// The host and the SMs. It runs the simulator in a thread, and stands in for its dispatcher: each
// cycle that the simulator asks for becomes one on the pins, and a register access a transaction.
class Gpu : public sc_core::sc_module, private ctas_dispatcher {
  public:
    ctas::Wires wires;
    std::unique_ptr<ctas_result, void (*)(ctas_result *)> result{nullptr, ctas_result_free};
    ctas_status status = CTAS_OK;
    ctas_error error = {};
    bool done = false;

    SC_HAS_PROCESS(Gpu);

    Gpu(const sc_core::sc_module_name &name, sc_core::sc_clock &clock_signal,
        ctas::Dispatcher &dispatcher, const ctas_workload *work, const ctas_settings *keys)
        : sc_module(name), ctas_dispatcher(), wires("wires", dispatcher), clk(clock_signal),
          workload(work), settings(keys) {
        size = dispatcher.size();
        clock = [](ctas_dispatcher *self, const ctas_inputs *in, ctas_error *why) {
            return static_cast<Gpu *>(self)->cycle(*in, why);
        };
        dispatcher.clk(clk);
        bus.bind(dispatcher.registers);
        SC_THREAD(run);
        set_stack_size(1 << 20);
    }

  private:
    void run() {
        wait(clk.negedge_event());
        ctas_hooks hooks = {};
        hooks.dispatcher = this;
        ctas_result *made = nullptr;
        status = ctas_run(workload, settings, &hooks, &made, &error);
        result.reset(made);
        drive({});
        done = true;
    }

    // From one falling edge to the next.
    ctas_status cycle(const ctas_inputs &in, ctas_error *why) {
        drive(in);
        const ctas_status outcome = in.reg_valid ? access_register(in, why) : CTAS_OK;
        wait(clk.negedge_event());
#define SAMPLE(port, bits) out.port = wires.port.read();
        CTAS_OUTPUT_PORTS(SAMPLE)
        return outcome;
    }

    void drive(ctas_inputs in) {
        in.reg_valid = false;
#define DRIVE(port, bits) wires.port.write(in.port);
        CTAS_INPUT_PORTS(DRIVE)
        for (uint32_t sm = 0; in.sample_valid && sm < size.sms; sm++) {
#define DRIVE_PER_SM(port, bits) wires.port[sm].write(in.port[sm]);
            CTAS_SM_INPUT_PORTS(DRIVE_PER_SM)
        }
    }

    ctas_status access_register(const ctas_inputs &in, ctas_error *why) {
        uint32_t data = in.reg_data;
        tlm::tlm_generic_payload access;
        access.set_command(in.reg_write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
        access.set_address(in.reg_address * sizeof data);
        access.set_data_ptr(reinterpret_cast<unsigned char *>(&data));
        access.set_data_length(sizeof data);
        access.set_streaming_width(sizeof data);
        sc_core::sc_time delay = sc_core::SC_ZERO_TIME;
        bus->b_transport(access, delay);
        if (access.is_response_ok()) return CTAS_OK;
        return ctas_fail(why, CTAS_FAILED, "register 0x%03x: %s", in.reg_address,
                         access.get_response_string().c_str());
    }

    sc_core::sc_clock &clk;
    tlm_utils::simple_initiator_socket<Gpu> bus{"bus"};
    const ctas_workload *workload;
    const ctas_settings *settings;
};

class Platform : public sc_core::sc_module {
  public:
    sc_core::sc_clock clk{"clk", 1, sc_core::SC_NS};
    Gpu model, rtl;
    std::string mismatch; // the first

    SC_HAS_PROCESS(Platform);

    Platform(const sc_core::sc_module_name &name, ctas::Dispatcher &with_model,
             ctas::Dispatcher &with_rtl, const ctas_workload *workload,
             const ctas_settings *settings)
        : sc_module(name), model("model", clk, with_model, workload, settings),
          rtl("rtl", clk, with_rtl, workload, settings) {
        SC_METHOD(compare);
        sensitive << clk.negedge_event();
        dont_initialize();
    }

    // Until both are done or they differ.
    void run() const {
        while (mismatch.empty() && !(model.done && rtl.done)) sc_core::sc_start(100 * clk.period());
    }

  private:
    void compare() {
#define COMPARE(port, bits) compare_port(#port, model.wires.port.read(), rtl.wires.port.read());
        CTAS_OUTPUT_PORTS(COMPARE)
    }

    void compare_port(const char *port, uint32_t of_model, uint32_t of_rtl) {
        if (of_model == of_rtl || !mismatch.empty()) return;
        mismatch = sc_core::sc_time_stamp().to_string() + ": " + port + ": model " +
                   std::to_string(of_model) + ", rtl " + std::to_string(of_rtl);
    }
};
