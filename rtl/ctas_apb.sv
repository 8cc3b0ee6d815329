// An APB4 completer for the dispatcher's register channel. Register A is the word at byte 4 * A.
//
// PSLVERR means that the transfer changed nothing but the fault. The dispatcher alone judges what is
// legal, and says so on `fault`, but only while that is NONE. So an earlier fault is first moved
// into this module, at the cost of one wait state, and `fault_o` is the sticky one for the chip.
// Otherwise a transfer has no wait state.
module ctas_apb (
    input logic clk_i,
    input logic reset_i,

    input  logic        psel_i,
    input  logic        pwrite_i,
    input  logic [13:0] paddr_i,
    input  logic [31:0] pwdata_i,
    input  logic [ 3:0] pstrb_i,    // tie to all ones for APB3
    input  logic        penable_i,
    output logic        pready_o,
    output logic [31:0] prdata_o,
    output logic        pslverr_o,

    // To the dispatcher's ports of the same names.
    output logic        reg_valid_o,
    output logic        reg_write_o,
    output logic [11:0] reg_address_o,
    output logic [31:0] reg_data_o,
    input  logic [31:0] reg_result_i,
    input  logic [ 2:0] fault_i,

    output logic [2:0] fault_o
);
  // A malformed transfer goes here, so that the dispatcher refuses it like any other.
  localparam logic [11:0] NoRegister = 12'hfff;

  logic [2:0] moved_q;  // the first fault, once the dispatcher's has been cleared
  logic [3:0] waits_q;
  logic answer_q, gave_up_q;
  logic [11:0] address;
  logic pending, of_fault, hidden, give_up;

  assign address = paddr_i[1:0] != '0 || (pwrite_i && pstrb_i != '1) ? NoRegister : paddr_i[13:2];
  assign pending = psel_i && !answer_q;
  // Reading and clearing FAULT are always legal, and need no verdict.
  assign of_fault = address == ctas_pkg::REG_FAULT && (!pwrite_i || pwdata_i == '0);
  assign hidden = !of_fault && fault_i != ctas_pkg::FAULT_NONE;
  // An illegal launch or retire in every cycle must not hang the bus.
  assign give_up = pending && hidden && waits_q == '1;

  assign reg_valid_o = pending;
  assign reg_write_o = hidden || pwrite_i;
  assign reg_address_o = hidden ? ctas_pkg::REG_FAULT : address;
  assign reg_data_o = hidden ? '0 : pwdata_i;

  always_ff @(posedge clk_i) begin
    answer_q  <= !reset_i && (give_up || (pending && !hidden));
    gave_up_q <= !reset_i && give_up;
    waits_q   <= !reset_i && pending && hidden ? waits_q + 1'b1 : '0;
    if (reset_i || (pending && of_fault && pwrite_i)) moved_q <= ctas_pkg::FAULT_NONE;
    else if (pending && hidden) moved_q <= fault_o;
  end

  assign fault_o = moved_q != ctas_pkg::FAULT_NONE ? moved_q : fault_i;
  assign pready_o = answer_q && penable_i;
  assign pslverr_o = pready_o && (gave_up_q || (!of_fault && fault_i == ctas_pkg::FAULT_REGISTER));
  assign prdata_o = !pready_o || pwrite_i || pslverr_o ? '0 : of_fault ? 32'(fault_o) : reg_result_i;
endmodule
