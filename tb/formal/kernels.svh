// Each kernel from its launch to its finish: its grid, what it waits for, and its place in line.

logic [31:0] ctas_q[NumKernels], issued_q[NumKernels];
logic [NumKernels-1:0] waits_q[NumKernels], elders_q[NumKernels];
logic [7:0] priority_q[NumKernels];
logic [11:0] carveout_q[NumKernels];
logic [4:0] cluster_q[NumKernels];
logic [1:0] advance_q[NumKernels];  // of an SM's `next`
logic [NumKernels-1:0] launching, placing, clustered;

assign launched = launch_valid_i && launch_kernel_i < NumKernels &&
    !live_q[KernelW'(launch_kernel_i)] && launch_ctas_i != 0 && launch_warps_i != 0 &&
    launch_carveout_i <= shared_q && launch_shared_i <= launch_carveout_i;

logic [NumKernels-1:0] rtl_live, rtl_pending;
logic [32*NumKernels-1:0] rtl_last_cta, rtl_next_cta;
logic [NumKernels*NumKernels-1:0] rtl_older, rtl_after, rtl_beaten;
logic [8*NumKernels-1:0] rtl_priority;
logic [12*NumKernels-1:0] rtl_carveout;
logic [5*NumKernels-1:0] rtl_cluster;
logic [2*NumKernels-1:0] rtl_advance;
logic [NumKernels-1:0] h_grids, h_shapes, h_order;

for (genvar k = 0; k < NumKernels; k++) begin : g_kernel
  logic [NumKernels-1:0] more_urgent, in_line;
  logic [7:0] key;

  assign launching[k] = launched && launch_kernel_i == k;
  assign placing[k] = placed && kernel == k;
  assign clustered[k] = cluster_q[k] > 1;

  always_ff @(posedge clk_i) begin
    live_q[k] <= !reset_i && (launching[k] || (live_q[k] && !finishing[k]));
    waits_q[k] <= (launching[k] ? NumKernels'(launch_after_i) & live_q : waits_q[k]) & ~finishing;
    elders_q[k] <= (launching[k] ? live_q : elders_q[k]) & ~finishing;
    if (placing[k]) issued_q[k] <= issued_q[k] + 1'b1;
    if (launching[k]) begin
      {ctas_q[k], issued_q[k], priority_q[k]} <= {launch_ctas_i, 32'd0, launch_priority_i};
      {carveout_q[k], cluster_q[k]} <= {launch_carveout_i, launch_cluster_i};
      advance_q[k] <= 2'(launch_warps_i) + 2'(launch_warps_i[1:0] == 0);
    end
  end

  assign pending[k] = live_q[k] && issued_q[k] != ctas_q[k];
  assign ready[k] = pending[k] && waits_q[k] == '0;
  assign urgent[k] = ready[k] && (ready & more_urgent) == '0;
  assign head[k] = urgent[k] && (urgent & elders_q[k]) == '0;

  for (genvar b = 0; b < 8; b++) assign key[b] = rtl_priority[b*NumKernels+k];
  for (genvar j = 0; j < NumKernels; j++) begin : g_other
    assign more_urgent[j] = priority_q[j] < priority_q[k];
    // Age is a strict total order.
    assign in_line[j] = !live_q[j] || (rtl_beaten[k*NumKernels+j] == more_urgent[j] &&
        (j == k ? !elders_q[k][j] : elders_q[k][j] != elders_q[j][k]) &&
        (!elders_q[k][j] || (elders_q[j] & ~elders_q[k]) == '0));
  end

  assign h_grids[k] = rtl_live[k] == live_q[k] && rtl_pending[k] == pending[k] &&
      (!live_q[k] || (rtl_next_cta[32*k+:32] == issued_q[k] &&
                      rtl_last_cta[32*k+:32] == ctas_q[k] - 1'b1));
  assign h_shapes[k] = !live_q[k] || (rtl_carveout[12*k+:12] == carveout_q[k] &&
      rtl_cluster[5*k+:5] == cluster_q[k] && rtl_advance[2*k+:2] == advance_q[k] &&
      carveout_q[k] <= shared_q);
  assign h_order[k] = !live_q[k] || (&in_line && key == priority_q[k] &&
      elders_q[k] == (rtl_older[k*NumKernels+:NumKernels] & live_q) &&
      waits_q[k] == (rtl_after[k*NumKernels+:NumKernels] & elders_q[k]));
end

logic h_current, h_events, p_each_cta_once, p_dependencies, p_finish;

assign h_current = !rtl_current_valid || (rtl_current < NumKernels && ready[rtl_current]);
assign h_events = rtl_launch == launched && rtl_retire == retired &&
    rtl_bad_access == (reg_valid_i && !accessed) && placed == (rtl_decide && !reset_i) &&
    (!placed || (rtl_current_valid && offer_kernel == rtl_current));

assign p_each_cta_once = !placed ||
    (offer_kernel < NumKernels && pending[kernel] && offer_cta == issued_q[kernel]);
assign p_dependencies = !placed || waits_q[kernel] == '0;
assign p_finish = reset_i ||
    (offer_finish ? 32'(finishing) == 32'd1 << offer_finished : finishing == '0);
