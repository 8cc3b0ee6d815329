// One of an SM's resources. What is in use is summed afresh from the slots, in numbers too wide to
// overflow. A partitioned resource has four parts: with P < 4, part p repeats part p mod P.
module formal_resource #(
    parameter int NumSms = 2,
    parameter int NumSlots = 2,
    parameter int NumKernels = 2,
    parameter int Parts = 1,
    parameter int NeedW = 1,  // of one CTA's need of one part
    parameter int Offset = 0,  // the field's place in the design's loads
    parameter int Stride = 8,
    parameter int Bits = 7,
    parameter int LoadW = 1,
    localparam int KernelW = NumKernels > 1 ? $clog2(NumKernels) : 1,
    localparam int Places = NumSms * NumSlots
) (
    input logic clk_i,

    input logic [NumKernels-1:0] launching_i,
    input logic [      16*4-1:0] launch_need_i,     // part 0 gets the first warp
    input logic [           1:0] launch_advance_i,

    input logic [     12*NumSms-1:0] busy_capacity_i,
    input logic [ 12*NumKernels-1:0] empty_capacity_i,
    input logic [    NumKernels-1:0] live_i,
    input logic [  2*NumKernels-1:0] advances_i,
    input logic [       KernelW-1:0] kernel_i,          // of the CTA that arrives
    input logic [        Places-1:0] arriving_i,
    input logic [        Places-1:0] leaving_i,
    input logic [        Places-1:0] held_i,
    input logic [      2*NumSms-1:0] nexts_i,

    output logic [           NumSms-1:0] within_o,  // the property
    output logic [NumKernels*NumSms-1:0] fits_o,    // one more CTA of the kernel would fit the SM

    // The rest serves the helpers.
    input  logic [           KernelW*Places-1:0] owners_i,
    input  logic [                 2*Places-1:0] firsts_i,
    input  logic [                  KernelW-1:0] current_i,
    input  logic [                   NumSms-1:0] reserved_i,  // for the rest of a cluster
    input  logic [             LoadW*NumSms-1:0] rtl_free_i,
    input  logic [                    LoadW-1:0] rtl_after_retire_i,
    input  logic [LoadW*NumSlots*NumKernels-1:0] rtl_needs_i,
    output logic [               NumKernels-1:0] needed_o,    // a CTA needs some
    output logic [               NumKernels-1:0] modest_o,    // and no more than an empty SM has
    output logic [               NumKernels-1:0] summed_o,    // `runs_q` adds up
    output logic [      NumSlots*NumKernels-1:0] stored_o,    // the design holds the same run
    output logic [      NumSlots*NumKernels-1:0] outgrown_o,  // the run overflows its field
    output logic [                   Places-1:0] loaded_o,    // the slot holds its owner's need
    output logic [                   Places-1:0] run_fits_o,  // t + 1 CTAs fit what is free
    output logic [                   Places-1:0] refund_fits_o,  // or will, after the retire
    // For each part, on every SM:
    output logic [                    Parts-1:0] chained_o,   // a run is one CTA and a shorter run
    output logic [                    Parts-1:0] refunded_o,  // a retire gives back its slot's load
    output logic [                    Parts-1:0] fit_alike_o, // by what is used and what is free
    output logic [                    Parts-1:0] kept_o,      // a reserved SM still has room
    output logic [                    Parts-1:0] moved_o,     // what is free moved as the slots did
    output logic [                    Parts-1:0] balanced_o,  // free and used make the capacity
    output logic [                    Parts-1:0] one_fewer_o  // a debit left room for one CTA fewer
);
  localparam int W = (NeedW > Bits ? NeedW : Bits) + $clog2(NumSlots + 1);
  localparam int AmountW = W * Parts;

  // Part p moves to part p + by.
  function automatic logic [AmountW-1:0] turned(input logic [AmountW-1:0] amount,
                                                input logic [1:0] by);
    logic [AmountW-1:0] once;
    once   = by[0] ? AmountW'({2{amount}} >> W * (3 % Parts)) : amount;
    turned = by[1] ? AmountW'({2{once}} >> W * (2 % Parts)) : once;
  endfunction

  function automatic logic [AmountW-1:0] sum(input logic [AmountW-1:0] a, b);
    for (int p = 0; p < Parts; p++) sum[W*p+:W] = a[W*p+:W] + b[W*p+:W];
  endfunction

  function automatic logic [Parts-1:0] covered(input logic [AmountW-1:0] amount, supply);
    for (int p = 0; p < Parts; p++) covered[p] = amount[W*p+:W] <= supply[W*p+:W];
  endfunction

  function automatic logic [AmountW-1:0] field(input logic [LoadW-1:0] load);
    for (int p = 0; p < Parts; p++) field[W*p+:W] = W'(load[Offset+Stride*p+:Bits]);
  endfunction

  function automatic logic [AmountW-1:0] each(input logic [11:0] capacity);
    each = {Parts{W'(capacity[Bits-1:0])}};
  endfunction

  function automatic logic [AmountW-1:0] narrow(input logic [AmountW-1:0] amount);
    narrow = amount & {Parts{W'({NeedW{1'b1}})}};
  endfunction

  // Entry n is the need of n + 1 CTAs in a row.
  function automatic logic [NumSlots*AmountW-1:0] runs_of(input logic [AmountW-1:0] one,
                                                          input logic [1:0] advance);
    logic [AmountW-1:0] run;
    run = '0;
    for (int n = 0; n < NumSlots; n++) begin
      run = sum(one, turned(run, advance));
      runs_of[n*AmountW+:AmountW] = run;
    end
  endfunction

  logic [AmountW-1:0] launch_need, need[NumKernels];
  logic [NumSlots*AmountW-1:0] launch_runs, runs_q[NumKernels], current_runs;
  logic [1:0] current_advance;
  logic current_live;

  for (genvar p = 0; p < Parts; p++) assign launch_need[W*p+:W] = W'(launch_need_i[16*p+:NeedW]);
  assign launch_runs  = runs_of(launch_need, launch_advance_i);
  assign current_runs = runs_q[current_i];
  assign current_live = live_i[current_i];
  assign current_advance = advances_i[2*current_i+:2];

  for (genvar k = 0; k < NumKernels; k++) begin : g_kernel
    always_ff @(posedge clk_i) if (launching_i[k]) runs_q[k] <= launch_runs;

    assign need[k] = narrow(AmountW'(runs_q[k]));
    assign needed_o[k] = need[k] != '0;
    assign modest_o[k] = &covered(need[k], each(empty_capacity_i[12*k+:12]));
    assign summed_o[k] = !live_i[k] || runs_q[k] == runs_of(need[k], advances_i[2*k+:2]);

    for (genvar n = 0; n < NumSlots; n++) begin : g_run
      localparam int Run = k * NumSlots + n;
      assign stored_o[Run] = field(rtl_needs_i[LoadW*Run+:LoadW]) == runs_q[k][n*AmountW+:AmountW];
      assign outgrown_o[Run] = (runs_q[k][n*AmountW+:AmountW] & ~each(12'hfff)) != '0;
    end
  end

  logic [NumSms-1:0] moved[Parts], balanced[Parts], one_fewer[Parts];
  logic [NumSms-1:0] chained[Parts], given[Parts], alike[Parts], kept[Parts];

  for (genvar p = 0; p < Parts; p++) begin : g_part
    assign {moved_o[p], balanced_o[p], one_fewer_o[p]} = {&moved[p], &balanced[p], &one_fewer[p]};
    assign {chained_o[p], refunded_o[p], fit_alike_o[p]} = {&chained[p], &given[p], &alike[p]};
    assign kept_o[p] = &kept[p];
  end

  for (genvar s = 0; s < NumSms; s++) begin : g_sm
    logic [AmountW-1:0] used[NumSlots+1], back[NumSlots+1], capacity[NumKernels];
    logic [AmountW-1:0] limit, free, supply, refund, arrival, total;
    logic [Parts-1:0] run_fit[NumSlots], refund_fit_q[NumSlots], fit[NumKernels];
    logic [AmountW-1:0] run[NumSlots], following[NumSlots];  // from `next`, and from one CTA on
    logic [1:0] next;
    logic busy, debited, refunded, debited_q;

    assign busy = held_i[s*NumSlots+:NumSlots] != '0;
    assign debited = arriving_i[s*NumSlots+:NumSlots] != '0;
    assign refunded = leaving_i[s*NumSlots+:NumSlots] != '0;
    assign next = nexts_i[2*s+:2];
    assign limit = each(busy_capacity_i[12*s+:12]);
    assign arrival = turned(need[kernel_i], next);
    assign free = field(rtl_free_i[LoadW*s+:LoadW]);
    assign supply = busy ? free : capacity[current_i];
    assign refund = refunded ? field(rtl_after_retire_i) : supply;
    assign {used[0], back[0]} = '0;

    for (genvar t = 0; t < NumSlots; t++) begin : g_slot
      localparam int Place = s * NumSlots + t;
      logic [AmountW-1:0] load_q;
      logic [Parts-1:0] refund_fit;

      always_ff @(posedge clk_i) if (arriving_i[Place]) load_q <= arrival;

      assign used[t+1] = sum(used[t], held_i[Place] ? narrow(load_q) : '0);
      assign back[t+1] = leaving_i[Place] ? narrow(load_q) : back[t];
      assign loaded_o[Place] = !held_i[Place] ||
          load_q == turned(need[owners_i[KernelW*Place+:KernelW]], firsts_i[2*Place+:2]);
      assign run[t] = turned(current_runs[t*AmountW+:AmountW], next);
      assign following[t] = turned(current_runs[t*AmountW+:AmountW], next + current_advance);
      assign run_fit[t] = covered(run[t], supply);
      assign refund_fit = covered(run[t], refund);
      assign {run_fits_o[Place], refund_fits_o[Place]} = {&run_fit[t], &refund_fit};

      always_ff @(posedge clk_i) refund_fit_q[t] <= refund_fit;
    end

    for (genvar k = 0; k < NumKernels; k++) begin : g_kernel
      assign capacity[k] = busy ? limit : each(empty_capacity_i[12*k+:12]);
      assign fit[k] = covered(sum(used[NumSlots], turned(need[k], next)), capacity[k]);
      assign fits_o[k*NumSms+s] = &fit[k];
    end

    assign within_o[s] = &covered(used[NumSlots], limit);
    assign total = sum(used[NumSlots], free);

    always_ff @(posedge clk_i) debited_q <= debited;

    for (genvar p = 0; p < Parts; p++) begin : g_part
      logic [W-1:0] supplied, refilled, expected_q;
      logic [NumSlots-1:0] fit_before, fit_now, linked;

      assign {supplied, refilled} = {supply[W*p+:W], refund[W*p+:W]};

      always_ff @(posedge clk_i) expected_q <= refilled - (debited ? run[0][W*p+:W] : W'(0));

      for (genvar t = 0; t < NumSlots; t++) begin : g_run
        assign {fit_before[t], fit_now[t]} = {refund_fit_q[t][p], run_fit[t][p]};
        if (t == 0) assign linked[t] = (run[0][W*p+:W] >> NeedW) == '0;
        else assign linked[t] = {1'b0, run[t][W*p+:W]} == run[0][W*p+:W] + following[t-1][W*p+:W];
      end

      assign chained[p][s] = !current_live || &linked;
      assign given[p][s] = !refunded ||
          (refilled == supplied + back[NumSlots][W*p+:W] && refilled >= supplied);
      assign alike[p][s] = !current_live || fit[current_i][p] == run_fit[0][p];
      assign kept[p][s] = !reserved_i[s] || run_fit[0][p];
      assign moved[p][s] = !busy || free[W*p+:Bits] == expected_q[Bits-1:0];
      assign balanced[p][s] = !busy || total[W*p+:W] == limit[W*p+:W];
      assign one_fewer[p][s] = !debited_q || fit_before == NumSlots'({fit_now, 1'b1});
    end
  end
endmodule
