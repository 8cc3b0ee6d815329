// Merges the retires of many SMs into the dispatcher's one retire channel, at one a clock.
//
// Each SM has a valid/ready channel into a buffer of one, and the buffers are served in rotation.
// A retire that is taken in cycle t is on the output in t+2 at the soonest and t+1+NumSms at the
// latest. No output depends on an input of the same cycle, so the SMs may be far away.
module ctas_retire_arbiter #(
    parameter int NumSms = 4  // 1 to 256
) (
    input logic clk_i,
    input logic reset_i,

    // SM 0 is in the lowest bits.
    input  logic [  NumSms-1:0] sm_valid_i,
    input  logic [5*NumSms-1:0] sm_slot_i,
    output logic [  NumSms-1:0] sm_ready_o,

    output logic       retire_valid_o,
    output logic [7:0] retire_sm_o,
    output logic [4:0] retire_slot_o
);
  logic [NumSms-1:0] full_q;
  logic [NumSms-1:0] owed_q;  // the SMs above the one that was served last
  logic [5*NumSms-1:0] slots_q;
  logic [NumSms-1:0] contenders, behind, served;
  logic [7:0] sm;
  logic [4:0] slot;

  // Every bit above the lowest one that is set, in logarithmic depth.
  function automatic logic [NumSms-1:0] above_lowest(input logic [NumSms-1:0] set);
    above_lowest = set << 1;
    for (int span = 1; span < NumSms; span = span * 2)
      above_lowest = above_lowest | above_lowest << span;
  endfunction

  assign contenders = (full_q & owed_q) != '0 ? full_q & owed_q : full_q;
  assign behind = above_lowest(contenders);
  assign served = contenders & ~behind;
  assign sm_ready_o = ~full_q | served;

  for (genvar b = 0; b < 13; b++) begin : g_select
    logic [NumSms-1:0] column;
    for (genvar s = 0; s < NumSms; s++) begin : g_sm
      if (b < 8) assign column[s] = 1'(s >> b);
      else assign column[s] = slots_q[5*s+b-8];
    end
    if (b < 8) assign sm[b] = |(column & served);
    else assign slot[b-8] = |(column & served);
  end

  always_ff @(posedge clk_i) begin
    for (int s = 0; s < NumSms; s++)
      if (sm_valid_i[s] && sm_ready_o[s]) slots_q[5*s+:5] <= sm_slot_i[5*s+:5];
    if (reset_i) begin
      {full_q, owed_q, retire_valid_o, retire_sm_o, retire_slot_o} <= '0;
    end else begin
      full_q <= sm_valid_i | ~sm_ready_o;
      if (full_q != '0) owed_q <= behind;
      {retire_valid_o, retire_sm_o, retire_slot_o} <= {full_q != '0, sm, slot};
    end
  end
endmodule
