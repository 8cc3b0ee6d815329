// A small workgroup dispatcher that shares nothing with ctas_dispatcher, as an example of a design
// to check. It tries one pair of job and compute unit (CU) a cycle, and jobs take turns. Local
// memory (LDS) is contiguous: a CU hands it out from the bottom up, and reclaims it only when empty.
//
// Define LOSE_DEBIT for a broken copy.
module wg_scanner #(
    parameter int CUS   = 4,
    parameter int WAVES = 20,  // per CU
    parameter int LDS   = 64   // blocks per CU
) (
    input logic clk,
    input logic rst_n,

    input  logic        job_vld,
    output logic        job_rdy,
    input  logic [ 1:0] job_id,
    input  logic [ 3:0] job_fence,   // the jobs that must be done first
    input  logic [11:0] job_groups,
    input  logic [ 4:0] job_waves,
    input  logic [ 6:0] job_lds,

    output logic        wg_vld,
    input  logic        wg_rdy,
    output logic [ 1:0] wg_job,
    output logic [11:0] wg_index,
    output logic [ 3:0] wg_tag,    // the CU, and one of its four entries

    input  logic       end_vld,
    output logic       end_rdy,
    input  logic [3:0] end_tag,

    output logic       done,
    output logic [1:0] done_id
);
  typedef struct packed {
    logic [3:0]  fence;
    logic [11:0] groups, sent, ended;
    logic [4:0]  waves;
    logic [6:0]  lds;
  } job_t;

  job_t jobs[4];
  logic [3:0] active;
  logic [1:0] owner[16];
  logic [15:0] occupied;
  logic [4:0] free_waves[CUS];
  logic [6:0] lds_top[CUS];

  logic [1:0] job, cu, entry, ending_job, ending_cu;
  logic [3:0] entries;
  logic [6:0] lds_base;
  logic phase, send, ending;

  // Jobs and ends share a port of the job table, in alternate cycles.
  assign job_rdy = phase;
  assign end_rdy = !phase;
  assign ending = end_vld && end_rdy;
  assign ending_job = owner[end_tag];
  assign ending_cu = end_tag[3:2];

  assign entries = occupied[4*cu+:4];
  assign entry = !entries[3] ? 3 : !entries[2] ? 2 : !entries[1] ? 1 : 0;
  assign lds_base = entries == 0 ? 0 : lds_top[cu];
  assign send = !wg_vld && active[job] && jobs[job].fence == 0 && jobs[job].sent != jobs[job].groups &&
      entries != 4'hf && jobs[job].waves <= free_waves[cu] && jobs[job].lds <= 7'(LDS) - lds_base;

  always_ff @(posedge clk) begin
    phase <= !phase;
    cu <= cu == 2'(CUS - 1) ? 0 : cu + 1;
    if (cu == 2'(CUS - 1)) job <= job + 1;
    if (wg_rdy) wg_vld <= 0;
    done <= 0;

    if (job_vld && job_rdy) begin
      active[job_id] <= 1;
      jobs[job_id] <= '{job_fence & active, job_groups, 0, 0, job_waves, job_lds};
    end

    if (send) begin
      {wg_vld, wg_job, wg_index, wg_tag} <= {1'b1, job, jobs[job].sent, cu, entry};
      jobs[job].sent <= jobs[job].sent + 1;
      occupied[{cu, entry}] <= 1;
      owner[{cu, entry}] <= job;
      free_waves[cu] <= free_waves[cu] - jobs[job].waves;
      lds_top[cu] <= lds_base + jobs[job].lds;
    end

    if (ending) begin
      occupied[end_tag] <= 0;
      free_waves[ending_cu] <= free_waves[ending_cu] + jobs[ending_job].waves;
`ifndef LOSE_DEBIT
      // The assignment above overrides that of a send to the same CU.
      if (send && cu == ending_cu)
        free_waves[cu] <= free_waves[cu] + jobs[ending_job].waves - jobs[job].waves;
`endif
      jobs[ending_job].ended <= jobs[ending_job].ended + 1;
      if (jobs[ending_job].ended + 1 == jobs[ending_job].groups) begin
        {done, done_id} <= {1'b1, ending_job};
        active[ending_job] <= 0;
        for (int j = 0; j < 4; j++) jobs[j].fence[ending_job] <= 0;
      end
    end

    if (!rst_n) begin
      {phase, cu, job, wg_vld, done, active, occupied} <= 0;
      for (int c = 0; c < CUS; c++) free_waves[c] <= 5'(WAVES);
    end
  end
endmodule
