// RUN: oxcl -cl-std=CL2.0 -fsyntax-only -verify -DWRONG %s
// RUN: oxcl -cl-std=CL2.0 -c %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL2.0 -S %s -o - | check

typedef struct { long key; int value[3]; } Packet;
constant Packet last = {-1};

// CHECK-DAG: [[SIZE:%\w+]] = OpConstant {{.*}} 24
// CHECK-DAG: [[ALIGN:%\w+]] = OpConstant {{.*}} 8
kernel void relay(read_only pipe Packet in, write_only pipe Packet out, global Packet *log, global uint *left) {
    Packet packets[1];
    // CHECK: OpReadPipe {{.*}} [[SIZE]] [[ALIGN]]
    read_pipe(in, packets);
    // CHECK: OpWritePipe
    write_pipe(out, &last);
    // CHECK: OpReserveReadPipePackets
    // CHECK: OpReservedReadPipe
    // CHECK: OpCommitReadPipe
    reserve_id_t id = reserve_read_pipe(in, 2);
    read_pipe(in, id, 1, log);
    commit_read_pipe(in, id);
    // CHECK: OpGroupReserveWritePipePackets
    // CHECK: OpReservedWritePipe
    // CHECK: OpGroupCommitWritePipe
    id = work_group_reserve_write_pipe(out, get_local_size(0));
    write_pipe(out, id, get_local_id(0), log);
    work_group_commit_write_pipe(out, id);
    // CHECK: OpGroupReserveReadPipePackets
    // CHECK: OpGroupCommitReadPipe
    sub_group_commit_read_pipe(in, sub_group_reserve_read_pipe(in, 1));
    // CHECK: OpGetMaxPipePackets
    // CHECK: OpGetNumPipePackets
    *left = get_pipe_max_packets(out) - get_pipe_num_packets(in);
#ifdef WRONG
    read_pipe(out, log);        // expected-error {{takes a read_only pipe here}}
    write_pipe(in, log);        // expected-error {{takes a write_only pipe here}}
    read_pipe(log, log);        // expected-error {{takes a pipe here}}
    read_pipe(in, left);        // expected-error {{a pointer to the pipe's 'Packet'}}
    read_pipe(in, &last);       // expected-error {{a pointer to generic, global, local or private memory}}
    read_pipe(in, id, log);     // expected-error {{takes 2 or 4 arguments, but the call has 3}}
    commit_read_pipe(in, 0);    // expected-error {{takes a 'reserve_id_t' here}}
    reserve_read_pipe(in, 1.f); // expected-error {{takes an integer here}}
    get_pipe_num_packets();     // expected-error {{too few arguments}}
#endif
}
