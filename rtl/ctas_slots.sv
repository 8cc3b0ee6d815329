// Which CTA is in each slot. A freed slot can be reused one cycle later.
`include "ctas_types.svh"

module ctas_slots #(
    parameter int NumSms = 4,
    parameter int NumSlots = 8,
    parameter int TagW = 4,
    localparam int SmW = `CTAS_INDEX_BITS(NumSms),
    localparam int SlotW = `CTAS_INDEX_BITS(NumSlots),
    localparam int CountW = $clog2(NumSlots + 1)
) (
    input logic clk_i,
    input logic reset_i,

    input  logic              decide_i,
    input  logic [   SmW-1:0] sm_i,
    input  logic [NumSms-1:0] debited_i,  // one-hot `sm_i` in a decision, else empty
    input  logic [  TagW-1:0] tag_i,      // comes back when the CTA retires
    output logic [ SlotW-1:0] slot_o,     // the lowest free one

    input  logic [   SmW-1:0] retire_sm_i,
    input  logic [ SlotW-1:0] retire_slot_i,
    output logic              retire_held_o,  // that slot holds a CTA
    output logic [  TagW-1:0] retire_tag_o,
    input  logic              retire_i,
    input  logic [NumSms-1:0] refunded_i,     // one-hot `retire_sm_i` in a retire, else empty

    output logic [CountW*NumSms-1:0] resident_o,  // bit planes
    output logic [       NumSms-1:0] busy_o       // the SMs that hold a CTA
);
  `include "ctas_counts.svh"

  // No reset: a row of `held_q` counts only while its SM is busy, and a tag while its slot is held.
  logic [NumSlots-1:0] held_q[NumSms];
  logic [TagW-1:0] tag_q[NumSms][NumSlots];
  logic [NumSlots-1:0] held, taken, retire_held, after_retire;

  assign busy_o = counts_nonzero(resident_o);
  assign held = busy_o[sm_i] ? held_q[sm_i] : '0;
  assign retire_held = busy_o[retire_sm_i] ? held_q[retire_sm_i] : '0;
  assign after_retire = retire_held & ~(NumSlots'(1) << retire_slot_i);
  assign retire_held_o = retire_held[retire_slot_i];
  assign retire_tag_o = tag_q[retire_sm_i][retire_slot_i];

  ctas_first #(.Count(NumSlots)) i_free (.set_i(~held), .from_i(SlotW'(0)), .onehot_o(taken));
  ctas_index #(.Count(NumSlots)) i_slot (.onehot_i(taken), .index_o(slot_o));

  always_ff @(posedge clk_i) begin
    if (retire_i) held_q[retire_sm_i] <= after_retire;
    if (decide_i) begin
      held_q[sm_i] <= (refunded_i[sm_i] ? after_retire : held) | taken;
      tag_q[sm_i][slot_o] <= tag_i;
    end
  end

  always_ff @(posedge clk_i) begin
    if (reset_i) resident_o <= '0;
    else if (decide_i || retire_i) resident_o <= counts_step(resident_o, debited_i, refunded_i);
  end
endmodule
