// What each SM has given out, and its room for the current kernel.
//
// Room is state, which keeps division out of the pick. A switch measures it on every SM and a
// retire on one; a decision lowers it by exactly one. It is up to date one cycle after each.
`include "ctas_types.svh"

module ctas_resources #(
    parameter int NumSms = 4,
    parameter int NumSlots = 8,
    localparam int SmW = `CTAS_INDEX_BITS(NumSms),
    localparam int CountW = $clog2(NumSlots + 1)
) (
    input logic clk_i,
    input logic reset_i,

    input ctas_capacity_t                     capacity_i,
    input logic           [       NumSms-1:0] present_i,
    input logic           [CountW*NumSms-1:0] resident_i,
    input logic           [       NumSms-1:0] busy_i,

    input logic        switch_i,
    input ctas_shape_t shape_i,   // of the kernel that is current after this cycle

    input  logic                     decide_i,
    input  ctas_shape_t              decide_shape_i,
    input  logic        [   SmW-1:0] sm_i,
    input  logic        [NumSms-1:0] debited_i,
    output logic        [       1:0] next_o,          // the partition of the CTA's first warp

    input logic                     retire_i,
    input ctas_shape_t              retire_shape_i,
    input logic        [   SmW-1:0] retire_sm_i,
    input logic        [NumSms-1:0] refunded_i,
    input logic        [       1:0] retire_next_i,   // `next_o` at its decision

    output logic [CountW*NumSms-1:0] room_o  // bit planes
);
  localparam int LoadW = `CTAS_LOAD_BITS;

  `include "ctas_counts.svh"
  `include "ctas_room.svh"

  // No reset: these count only while their SM is busy.
  (* mem2reg *) logic [LoadW-1:0] load_q[NumSms];
  (* mem2reg *) logic [11:0] setting_q[NumSms];
  logic [NumSms-1:0] next_high, next_low;  // `next` outlives the SM's CTAs, so it has a reset

  logic [LoadW-1:0] debit, refund, after_retire;
  logic [1:0] advanced;

  ctas_footprint i_debit (
      .shape_i(decide_shape_i), .partitions_log2_i(capacity_i.partitions_log2),
      .next_i(next_o), .load_o(debit));

  ctas_footprint i_refund (
      .shape_i(retire_shape_i), .partitions_log2_i(capacity_i.partitions_log2),
      .next_i(retire_next_i), .load_o(refund));

  assign after_retire = load_q[retire_sm_i] - refund;
  assign next_o = {next_high[sm_i], next_low[sm_i]};
  assign advanced = next_o + (2'(decide_shape_i.warps) == '0 ? 2'd1 : 2'(decide_shape_i.warps));

  ctas_planes #(.Count(NumSms), .Bits(2)) i_next (
      .clk_i, .reset_i, .write_i(debited_i), .value_i(advanced), .planes_o({next_high, next_low}));

  always_ff @(posedge clk_i) begin
    if (retire_i) load_q[retire_sm_i] <= after_retire;
    if (decide_i) begin
      if (!busy_i[sm_i]) begin
        load_q[sm_i] <= debit;
        setting_q[sm_i] <= decide_shape_i.carveout;
      end else begin
        load_q[sm_i] <= (retire_i && retire_sm_i == sm_i ? after_retire : load_q[sm_i]) + debit;
      end
    end
  end

  // Every room after this cycle's retire and before its decision, with those in `stale` measured.
  function automatic logic [CountsW-1:0] measured(input logic [NumSms-1:0] stale);
    logic [CountsW-1:0] staying;
    logic [NumSms-1:0] stays_busy;
    logic [CountW-1:0] resident, room;
    staying = counts_step(resident_i, {NumSms{1'b0}}, refunded_i);
    // An SM whose only CTA is replaced in one cycle is never empty, and keeps its setting.
    stays_busy = counts_nonzero(staying) | (busy_i & debited_i);
    measured = room_o;
    for (int unsigned s = 0; s < NumSms; s++) begin
      if (stale[s]) begin
        for (int b = 0; b < CountW; b++) resident[b] = staying[b*NumSms+s];
        room = room_of(refunded_i[s] ? after_retire : busy_i[s] ? load_q[s] : {LoadW{1'b0}},
                       {next_high[s], next_low[s]},
                       stays_busy[s] ? setting_q[s] : shape_i.carveout, resident);
        for (int b = 0; b < CountW; b++) measured[b*NumSms+s] = room[b];
      end
    end
  endfunction

  always_ff @(posedge clk_i) begin
    if (reset_i) begin
      room_o <= '0;
    end else if (switch_i || retire_i) begin
      room_o <= counts_step(measured(switch_i ? present_i : refunded_i), {NumSms{1'b0}}, debited_i);
    end else if (decide_i) begin
      room_o <= counts_step(room_o, {NumSms{1'b0}}, debited_i);
    end
  end
endmodule
