// Written by `make contract` from cmodel/contract/contract.def.
// The part of ctas_dpi_pkg that docs/ports.md describes.
localparam bit [31:0] HAS_PRIORITY = 'h0001;
localparam bit [31:0] HAS_AGE = 'h0002;
localparam bit [31:0] HAS_DEPENDENCIES = 'h0004;
localparam bit [31:0] HAS_PACKING = 'h0008;
localparam bit [31:0] HAS_CARVEOUT = 'h0010;
localparam bit [31:0] HAS_CLUSTERS = 'h0020;
localparam bit [31:0] HAS_CREDITS = 'h0040;
localparam bit [31:0] HAS_SLICES = 'h0080;
localparam bit [31:0] HAS_THROTTLE = 'h0100;
localparam bit [31:0] HAS_PLACEMENT = 'h0200;
localparam bit [31:0] HAS_SM_ENABLE = 'h0400;
localparam bit [31:0] HAS_CAPACITIES = 'h0800;
localparam bit [31:0] HAS_READS = 'h1000;
localparam bit [31:0] HAS_FAULTS = 'h2000;
localparam bit [31:0] HAS_ALL = 'h3fff;

typedef struct packed {
  logic reset;
  logic reg_valid;
  logic reg_write;
  logic [11:0] reg_address;
  logic [31:0] reg_data;
  logic launch_valid;
  logic [4:0] launch_kernel;
  logic [31:0] launch_ctas;
  logic [31:0] launch_after;
  logic [7:0] launch_priority;
  logic [5:0] launch_warps;
  logic [8:0] launch_regs;
  logic [11:0] launch_shared;
  logic [11:0] launch_carveout;
  logic [4:0] launch_barriers;
  logic [4:0] launch_cluster;
  logic [31:0] launch_turn;
  logic launch_credits;
  logic [31:0] launch_local;
  logic [31:0] launch_global;
  logic [15:0] launch_reserve;
  logic issue_ready;
  logic retire_valid;
  logic [7:0] retire_sm;
  logic [4:0] retire_slot;
  logic sample_valid;
  logic [ctas_pkg::MAX_SMS-1:0][15:0] sample_busy;
  logic [ctas_pkg::MAX_SMS-1:0][15:0] sample_memory;
  logic [ctas_pkg::MAX_SMS-1:0][15:0] sample_interconnect;
} inputs_t;

typedef struct packed {
  logic [31:0] reg_result;
  logic issue_valid;
  logic [7:0] issue_sm;
  logic [4:0] issue_slot;
  logic [4:0] issue_kernel;
  logic [31:0] issue_cta;
  logic finish_valid;
  logic [4:0] finish_kernel;
  logic quiet;
  logic [2:0] why;
  logic [2:0] fault;
} outputs_t;
