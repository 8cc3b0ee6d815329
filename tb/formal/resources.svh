// The six resources, and the design's room.

localparam int Regs = 0, Warps = 1, Shared = 2, Barriers = 3, ClusterSlots = 4, Slots = 5;
localparam int Resources = 6;
localparam int Runs = NumKernels * NumSlots;
localparam int Pairs = NumKernels * NumSms;
localparam int LoadW = `CTAS_LOAD_BITS;
localparam int TooLarge = LoadW - 2;  // the bit of a need that says it has outgrown a field

logic [63:0] launch_need[Resources];
logic [63:0] dealt_warps, dealt_regs;
logic [11:0] capacity[Resources];
logic [12*NumSms-1:0] settings;
logic [12*NumKernels-1:0] carveouts;
logic [2*NumKernels-1:0] advances;

// Of warps dealt in rotation, partition p gets numbers p, p + P, and so on.
for (genvar p = 0; p < 4; p++) begin : g_deal
  logic [1:0] behind;
  logic [5:0] warps;
  assign behind = 2'(3 - p) & ~(2'b11 << partitions_log2_q);  // P - 1 - p mod P
  assign warps = 6'((7'(launch_warps_i) + 7'(behind)) >> partitions_log2_q);
  assign dealt_warps[16*p+:16] = 16'(warps);
  assign dealt_regs[16*p+:16] = 16'(warps) * 16'(launch_regs_i);
end

assign {launch_need[Regs], capacity[Regs]} = {dealt_regs, 12'(partition_regs_q)};
assign {launch_need[Warps], capacity[Warps]} = {dealt_warps, 12'(partition_warps_q)};
assign {launch_need[Shared], capacity[Shared]} = {64'(launch_shared_i), shared_q};
assign {launch_need[Barriers], capacity[Barriers]} = {64'(launch_barriers_i), 12'(barriers_q)};
assign {launch_need[ClusterSlots], capacity[ClusterSlots]} =
    {64'(launch_cluster_i > 5'd1), 12'(cluster_slots_q)};
assign {launch_need[Slots], capacity[Slots]} = {64'd1, 12'(slot_count_q)};

for (genvar s = 0; s < NumSms; s++) assign settings[12*s+:12] = setting_q[s];
for (genvar k = 0; k < NumKernels; k++) begin : g_flat
  assign {carveouts[12*k+:12], advances[2*k+:2]} = {carveout_q[k], advance_q[k]};
end

logic [LoadW*NumSms-1:0] rtl_free;
logic [LoadW*Runs-1:0] rtl_needs;
logic [CountW*NumSms-1:0] rtl_room;
logic [Runs-1:0] live_runs, too_large, outgrown[Resources];
logic [Pairs-1:0] fits[Resources];
logic [Places-1:0] run_fits[Resources];
logic [Resources-1:0] in_bounds, h_runs, h_needs, h_balance, h_fits;
logic [Resources-1:0] h_placed_fits, h_debit, h_loads, h_shorter_fits;
logic [11:0] h_part_runs, h_part_refund, h_part_fits, h_part_reserved;
logic [11:0] h_part_moved, h_part_balance, h_part_debit;
logic [LoadW-1:0] rtl_after_retire;
logic [NumSms-1:0] debited_q;
logic s_changed;
logic [NumKernels-1:0] s_launching;
logic [KernelW-1:0] s_current;

assign {s_changed, s_launching, s_current} = {disturbed || placed, launching, rtl_current};

always_ff @(posedge clk_i) debited_q <= placed ? NumSms'(1) << sm : '0;

for (genvar i = 0; i < Runs; i++) begin : g_run
  assign {live_runs[i], too_large[i]} = {live_q[i/NumSlots], rtl_needs[LoadW*i+TooLarge]};
end

for (genvar r = 0; r < Resources; r++) begin : g_resource
  // The design's layout of a load, from ctas_load.svh. The last resource is first.
  localparam logic [47:0] Offsets = {8'd128, 8'd120, 8'd112, 8'd96, 8'd64, 8'd0};
  localparam logic [47:0] FieldBits = {8'd7, 8'd6, 8'd7, 8'd12, 8'd7, 8'd9};
  localparam logic [47:0] NeedBits = {8'd1, 8'd1, 8'd5, 8'd12, 8'd6, 8'd15};

  localparam int Parts = r <= Warps ? 4 : 1;
  localparam int FirstPart = r <= Warps ? 4 * r : r + 6;

  logic [NumSms-1:0] bounded, current_fits, first_fits, one_fewer, in_order;
  logic [NumKernels-1:0] needed, modest, summed;
  logic [Runs-1:0] stored, outgrows;
  logic [Pairs-1:0] fit;
  logic [Places-1:0] run_fit, refund_fit, refund_fit_q, loaded;

  formal_resource #(
      .NumSms(NumSms), .NumSlots(NumSlots), .NumKernels(NumKernels), .Parts(Parts),
      .NeedW(32'(NeedBits[8*r+:8])), .Offset(32'(Offsets[8*r+:8])), .Stride(r == Regs ? 16 : 8),
      .Bits(32'(FieldBits[8*r+:8])), .LoadW(LoadW)
  ) i_resource (
      .clk_i, .launching_i(launching), .launch_need_i(launch_need[r]),
      .launch_advance_i(2'(launch_warps_i) + 2'(launch_warps_i[1:0] == 0)),
      .busy_capacity_i(r == Shared ? settings : {NumSms{capacity[r]}}),
      .empty_capacity_i(r == Shared ? carveouts : {NumKernels{capacity[r]}}),
      .live_i(live_q), .advances_i(advances), .held_i(held_q), .owners_i(owners_q),
      .firsts_i(firsts_q), .nexts_i(nexts_q), .within_o(bounded), .fits_o(fit),
      .current_i(rtl_current), .rtl_free_i(rtl_free), .rtl_needs_i(rtl_needs),
      .kernel_i(kernel), .arriving_i(arriving), .leaving_i(leaving),
      .rtl_after_retire_i(rtl_after_retire), .needed_o(needed),
      .summed_o(summed), .stored_o(stored), .outgrown_o(outgrows), .loaded_o(loaded),
      .moved_o(h_part_moved[FirstPart+:Parts]), .balanced_o(h_part_balance[FirstPart+:Parts]),
      .chained_o(h_part_runs[FirstPart+:Parts]), .refunded_o(h_part_refund[FirstPart+:Parts]),
      .reserved_i(reserved), .kept_o(h_part_reserved[FirstPart+:Parts]), .modest_o(modest),
      .fit_alike_o(h_part_fits[FirstPart+:Parts]), .one_fewer_o(h_part_debit[FirstPart+:Parts]),
      .run_fits_o(run_fit), .refund_fits_o(refund_fit));

  always_ff @(posedge clk_i) refund_fit_q <= refund_fit;

  for (genvar s = 0; s < NumSms; s++) begin : g_sm
    logic [NumSlots-1:0] runs;
    assign runs = run_fit[s*NumSlots+:NumSlots];
    assign first_fits[s] = runs[0];
    assign in_order[s] = ((runs >> 1) & ~runs) == '0;
    assign one_fewer[s] = refund_fit_q[s*NumSlots+:NumSlots] == NumSlots'({runs, 1'b1});
  end

  assign current_fits = NumSms'(fit >> rtl_current * NumSms);
  assign {fits[r], run_fits[r], outgrown[r]} = {fit, run_fit, outgrows};

  assign in_bounds[r] = &bounded;
  assign h_runs[r] = &summed && (r != Slots || (live_q & ~needed) == '0) &&
      (r != Shared || (live_q & ~modest) == '0);
  assign h_needs[r] = (live_runs & ~too_large & ~stored) == '0;
  assign h_loads[r] = &loaded;
  assign h_balance[r] = &h_part_balance[FirstPart+:Parts];
  assign h_placed_fits[r] = !placed || first_fits[sm];
  assign h_debit[r] = (debited_q & ~one_fewer) == '0;
  assign h_shorter_fits[r] = !rtl_current_valid || &in_order;
  assign h_fits[r] = !rtl_current_valid || current_fits == first_fits;
end

logic [NumSms-1:0] has_room[NumKernels];
logic [NumSms-1:0] h_room, h_busy_room, s_debited, s_refunded, s_next_low, s_next_high;
logic s_switching;

assign s_switching = rtl_switching;

logic [Runs-1:0] any_outgrown;
logic [Pairs-1:0] all_fit;
logic [Places-1:0] all_run_fit;

always_comb begin
  {any_outgrown, all_fit, all_run_fit} = {{Runs{1'b0}}, {(Pairs + Places) {1'b1}}};
  for (int r = 0; r < Resources; r++) begin
    any_outgrown = any_outgrown | outgrown[r];
    all_fit = all_fit & fits[r];
    all_run_fit = all_run_fit & run_fits[r];
  end
end

for (genvar s = 0; s < NumSms; s++) begin : g_room
  logic [NumKernels-1:0] set_right;
  logic [NumSlots-1:0] runs_that_fit;

  for (genvar k = 0; k < NumKernels; k++) begin : g_kernel
    assign set_right[k] = !busy[s] || setting_q[s] >= carveout_q[k];
    assign has_room[k][s] = all_fit[k*NumSms+s] && set_right[k];
  end

  assign s_debited[s] = placed && sm == s;
  assign s_refunded[s] = leaving[s*NumSlots+:NumSlots] != '0;
  assign {s_next_high[s], s_next_low[s]} = nexts_q[2*s+:2];
  assign runs_that_fit = set_right[rtl_current] ? all_run_fit[s*NumSlots+:NumSlots] : '0;
  assign h_busy_room[s] = !rtl_current_valid || !busy[s] || !run_fits[Slots][(s+1)*NumSlots-1];
  assign h_room[s] = !rtl_current_valid || (entry(rtl_room, s) <= NumSlots &&
      runs_that_fit == ~({NumSlots{1'b1}} << entry(rtl_room, s)));
end

logic h_too_large, h_reserved_setting, h_has_room, h_placed_small, h_held_small;
logic [Places-1:0] large_owner;
logic p_registers, p_warps, p_shared_memory, p_barriers, p_cluster_slots, p_slot_count;
logic [NumSms-1:0] rtl_roomy, current_set_right;

for (genvar s = 0; s < NumSms; s++) begin : g_roomy
  assign rtl_roomy[s] = entry(rtl_room, s) != 0;
  assign current_set_right[s] = g_room[s].set_right[rtl_current];
end

for (genvar i = 0; i < Places; i++) begin : g_owner
  assign large_owner[i] = too_large[owners_q[KernelW*i+:KernelW]*NumSlots];
end

assign h_too_large = (live_runs & (too_large ^ any_outgrown)) == '0;
assign h_placed_small = !placed || (!too_large[rtl_current*NumSlots] && current_set_right[sm]);
assign h_held_small = (held_q & large_owner) == '0;
assign h_reserved_setting = (reserved & ~current_set_right) == '0;
assign h_has_room = !rtl_current_valid ||
    (rtl_roomy == has_room[rtl_current] && (reserved & ~rtl_roomy) == '0);
assign {p_slot_count, p_cluster_slots, p_barriers, p_shared_memory, p_warps, p_registers} =
    in_bounds;
