// Says what wg_scanner has, and joins its ports to the checker's. Copy this for your own design.
module ctas_adapter
  import ctas_dpi_pkg::*;
(
    input  logic     clk,
    input  inputs_t  in,
    output outputs_t out,
    output spec_t    spec
);
  // Jobs take turns, so no HAS_AGE. LDS fragments, so no HAS_PACKING.
  assign spec = '{
          sms: 4, slots: 4, kernels: 4, most_ctas: 4095, warps: 20, shared: 64,
          features: HAS_DEPENDENCIES, default: 0
      };

  logic job_vld, job_rdy, wg_vld, end_vld, end_rdy, done, quiet;
  logic [1:0] job_id, wg_job, done_id;
  logic [3:0] job_fence, wg_tag, end_tag;
  logic [11:0] job_groups, wg_index;
  logic [4:0] job_waves;
  logic [6:0] job_lds;

  wg_scanner i_design (.rst_n(!in.reset), .wg_rdy(in.issue_ready), .*);

  // The design can refuse a job or an end, and the stimulus does not wait.
  ctas_queue #(.Width(30), .Depth(4)) i_jobs (
      .clk, .reset(in.reset), .push(in.launch_valid),
      .pushed({in.launch_kernel[1:0], in.launch_after[3:0], in.launch_ctas[11:0],
               in.launch_warps[4:0], in.launch_shared[6:0]}),
      .valid(job_vld), .ready(job_rdy), .data({job_id, job_fence, job_groups, job_waves, job_lds}));

  ctas_queue #(.Width(4), .Depth(16)) i_ends (
      .clk, .reset(in.reset), .push(in.retire_valid),
      .pushed({in.retire_sm[1:0], in.retire_slot[1:0]}),
      .valid(end_vld), .ready(end_rdy), .data(end_tag));

  // It has no `quiet`. A scan of every job and CU takes 16 cycles.
  ctas_quiet #(.Cycles(18)) i_quiet (
      .clk, .reset(in.reset), .quiet,
      .active(in.launch_valid || in.retire_valid || job_vld || end_vld || (wg_vld && in.issue_ready)));

  assign out = '{
          issue_valid: wg_vld, issue_kernel: 5'(wg_job), issue_cta: 32'(wg_index),
          issue_sm: 8'(wg_tag[3:2]), issue_slot: 5'(wg_tag[1:0]),
          finish_valid: done, finish_kernel: 5'(done_id), quiet: quiet, default: 0
      };
endmodule
