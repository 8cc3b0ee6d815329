// The limit on each SM's CTAs: none, static, or searched for from stall samples.
// A sample takes effect one cycle later.
`include "ctas_types.svh"

module ctas_throttle #(
    parameter int NumSms = 4,
    parameter int NumSlots = 8,
    localparam int CountW = $clog2(NumSlots + 1)
) (
    input logic clk_i,
    input logic restart_i,  // reset included

    input logic         [              1:0] mode_i,
    input logic         [       CountW-1:0] static_limit_i,
    input ctas_tuning_t                     tuning_i,
    input logic         [       NumSms-1:0] present_i,
    input logic         [CountW*NumSms-1:0] resident_i,
    input logic                             ready_i,         // some kernel is ready

    input logic                 sample_valid_i,
    input logic [NumSms*16-1:0] sample_busy_i,
    input logic [NumSms*16-1:0] sample_memory_i,
    input logic [NumSms*16-1:0] sample_interconnect_i,

    output logic [CountW*NumSms-1:0] limit_o,       // SM_LIMIT, as bit planes
    output logic [       NumSms-1:0] under_limit_o
);
  `include "ctas_counts.svh"

  localparam int ProgressW = 16 + $clog2(NumSms);

  logic [CountsW-1:0] kept_q;
  logic [ProgressW-1:0] best_q;
  logic settled_q, holding_q;

  always_comb begin
    case (3'(mode_i))
      ctas_pkg::THROTTLE_STATIC:
      under_limit_o = counts_less(resident_i, counts_all(static_limit_i));
      ctas_pkg::THROTTLE_CONTENTION: under_limit_o = counts_less(resident_i, limit_o);
      default: under_limit_o = {NumSms{1'b1}};
    endcase
  end

  function automatic logic [ProgressW-1:0] total(input logic [NumSms*16-1:0] busy,
                                                 input logic [NumSms-1:0] present);
    total = '0;
    for (int s = 0; s < NumSms; s++) begin
      total = total + (present[s] ? ProgressW'(busy[s*16+:16]) : '0);
    end
  endfunction

  function automatic logic [NumSms-1:0] above(input logic [NumSms*16-1:0] stalls,
                                              input logic [15:0] threshold);
    for (int s = 0; s < NumSms; s++) above[s] = stalls[s*16+:16] > threshold;
  endfunction

  function automatic logic [NumSms-1:0] below(input logic [NumSms*16-1:0] stalls,
                                              input logic [15:0] threshold);
    for (int s = 0; s < NumSms; s++) below[s] = stalls[s*16+:16] < threshold;
  endfunction

  // What a sample says. It is all 0 unless the sample is one to judge by.
  logic counted, steady, judged;
  logic [ProgressW-1:0] progress;
  logic [NumSms-1:0] stalled, calm, lowered, raised;
  logic [CountsW-1:0] stepped;

  assign counted = sample_valid_i && 3'(mode_i) == ctas_pkg::THROTTLE_CONTENTION;

  always_comb begin
    steady = 1'b0;
    if (counted) steady = ready_i && counts_less(limit_o, resident_i) == '0;
  end

  assign judged = steady && settled_q;

  always_comb begin
    progress = '0;
    stalled = '0;
    calm = '0;
    lowered = '0;
    raised = '0;
    stepped = '0;
    if (judged) begin
      progress = total(sample_busy_i, present_i);
      stalled = above(sample_memory_i, tuning_i.memory_high) |
          above(sample_interconnect_i, tuning_i.interconnect_high);
      calm = below(sample_memory_i, tuning_i.memory_low) &
          below(sample_interconnect_i, tuning_i.interconnect_low);
      // No SM is over its limit here, so each of these really changes one.
      lowered = stalled & counts_less(counts_all(CountW'(1)), resident_i);
      raised = calm & ~stalled & counts_less(limit_o, counts_all(CountW'(NumSlots)));
      stepped = counts_step((resident_i & {CountW{lowered}}) | (limit_o & ~{CountW{lowered}}),
                            raised, lowered);
    end
  end

  logic [ProgressW-1:0] change;
  logic gained, better, worse, drifted;

  assign gained = progress > best_q;
  assign change = gained ? progress - best_q : best_q - progress;
  assign better = gained && change > (best_q >> tuning_i.better_shift);
  assign worse = !gained && change > (best_q >> tuning_i.worse_shift);
  assign drifted = change > (best_q >> tuning_i.drift_shift);

  always_ff @(posedge clk_i) begin
    if (restart_i || (judged && holding_q && drifted)) begin
      limit_o <= counts_all(CountW'(NumSlots));
      kept_q <= counts_all(CountW'(NumSlots));
      best_q <= '0;
      settled_q <= 1'b0;
      holding_q <= 1'b0;
    end else if (judged && !holding_q) begin
      settled_q <= 1'b0;
      if (better) begin
        best_q <= progress;
        kept_q <= limit_o;
      end
      if (worse || (lowered | raised) == '0) begin
        holding_q <= 1'b1;
        if (!better) limit_o <= kept_q;
      end else begin
        limit_o <= stepped;
      end
    end else if (counted) begin
      settled_q <= steady;
    end
  end
endmodule
