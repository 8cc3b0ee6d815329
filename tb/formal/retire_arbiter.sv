// The retire arbiter under proof, in the manner of dispatcher.sv. The SMs may do anything, even
// withdraw a retire that was not taken.
module formal_retire_arbiter #(
    parameter int NumSms = 4
) (
    input logic clk_i,
    input logic reset_i,
    input logic [7:0] planted_i,
    input logic [NumSms-1:0] sm_valid_i,
    input logic [5*NumSms-1:0] sm_slot_i
);
  `include "state.svh"

  logic [StateW-1:0] state_q, state_d;
  logic [NumSms-1:0] sm_ready;
  logic sent_valid;
  logic [7:0] sent_sm;
  logic [4:0] sent_slot;

  always_ff @(posedge clk_i) state_q <= state_d;

  ctas_retire_arbiter dut (
      .state_i(state_q), .state_o(state_d), .reset_i, .planted_i, .sm_valid_i, .sm_slot_i,
      .sm_ready_o(sm_ready));

  ctas_retire_arbiter ahead (
      .state_i(state_d), .retire_valid_o(sent_valid), .retire_sm_o(sent_sm),
      .retire_slot_o(sent_slot));

  function automatic logic [8:0] count(input logic [NumSms-1:0] members);
    count = '0;
    for (int s = 0; s < NumSms; s++) count = count + 9'(members[s]);
  endfunction

  logic [NumSms-1:0] waiting_q, taken, sent, sent_right, rtl_full, rtl_owed;
  logic [5*NumSms-1:0] rtl_slots;
  logic [NumSms-1:0] h_buffers, h_rotation, p_nothing_lost, p_in_time, c_longest_wait;
  logic p_nothing_invented, c_back_to_back;

  assign taken = sm_valid_i & sm_ready;

  for (genvar s = 0; s < NumSms; s++) begin : g_sm
    logic [4:0] slot_q;
    logic [8:0] age_q, in_front;

    assign sent[s] = sent_valid && sent_sm == s;
    assign sent_right[s] = sent[s] && waiting_q[s] && sent_slot == slot_q;

    always_ff @(posedge clk_i) begin
      waiting_q[s] <= !reset_i && (taken[s] || (waiting_q[s] && !sent[s]));
      age_q <= taken[s] ? '0 : age_q + 1'b1;
      if (taken[s]) slot_q <= sm_slot_i[5*s+:5];
    end

    assign in_front = rtl_owed[s] ? count(rtl_owed & ~({NumSms{1'b1}} << s)) : count(rtl_owed) + s;
    assign h_buffers[s] = rtl_full[s] == waiting_q[s] &&
        (!waiting_q[s] || rtl_slots[5*s+:5] == slot_q);
    assign h_rotation[s] = (!rtl_owed[s] || &rtl_owed[NumSms-1:s]) &&
        (!waiting_q[s] || age_q + in_front < NumSms);

    assign p_nothing_lost[s] = reset_i || !taken[s] || !waiting_q[s] || sent[s];
    assign p_in_time[s] = !waiting_q[s] || age_q < NumSms;
    assign c_longest_wait[s] = waiting_q[s] && age_q == NumSms - 1;
  end

  assign p_nothing_invented = !sent_valid || sent_right != '0;
  assign c_back_to_back = (taken & sent) != '0;
endmodule
