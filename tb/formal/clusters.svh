// The cluster that is part placed, if any.

logic [4:0] cluster_left_q, cluster_group_q;
logic [KernelW-1:0] cluster_kernel_q;
logic [NumSms-1:0] cluster_taken_q;
logic part_placed;

assign part_placed = cluster_left_q != 0;

always_ff @(posedge clk_i) begin
  if (placed && part_placed) begin
    cluster_left_q  <= cluster_left_q - 1'b1;
    cluster_taken_q <= cluster_taken_q | NumSms'(1) << sm;
  end else if (placed && clustered[kernel]) begin
    cluster_left_q <= cluster_q[kernel] - 1'b1;
    cluster_taken_q <= NumSms'(1) << sm;
    {cluster_kernel_q, cluster_group_q} <= {kernel, group_q[sm]};
  end
  if (reset_i || (placed && issued_q[kernel] + 1'b1 == ctas_q[kernel])) cluster_left_q <= '0;
end

logic [4:0] rtl_cluster_left;
logic [NumSms-1:0] rtl_cluster_sms, joinable, reserved;
logic h_cluster, p_clusters;

for (genvar s = 0; s < NumSms; s++) begin : g_joinable
  assign joinable[s] = present[s] && !cluster_taken_q[s] && group_q[s] == cluster_group_q;
end

assign reserved = part_placed ? rtl_cluster_sms : '0;
assign h_cluster = rtl_cluster_left == cluster_left_q && (reserved & ~joinable) == '0 &&
    count(reserved) >= cluster_left_q &&
    (!part_placed || (rtl_current_valid && rtl_current == cluster_kernel_q));
assign p_clusters = reset_i || !part_placed || blocked ||
    (placed && kernel == cluster_kernel_q && joinable[sm]);
