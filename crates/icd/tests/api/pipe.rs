use crate::client::*;

fn pipe(client: &Client, packet_size: u32, capacity: u32) -> cl_mem {
    create!(clCreatePipe(client.context, 0, packet_size, capacity, null())).unwrap()
}

#[test]
fn packets_keep_their_order_round_the_ring_and_a_full_or_empty_pipe_refuses() {
    let client = Client::new();
    let (pipe, out) = (pipe(&client, 8, 5), client.buffer(&[0; 5]));
    let write = "kernel void k(write_only pipe int2 p, global int *out) {
        for (int2 packet = (int2)(out[4], 100); write_pipe(p, &packet) == 0; packet.x++) out[4]++;
    }";
    let read = "kernel void k(read_only pipe int2 p, global int *out) {
        int2 packet;
        for (int i = 0; i < 3; i++) out[i] = read_pipe(p, &packet) ? -1 : packet.x + packet.y;
        out[3] = 10 * get_pipe_max_packets(p) + get_pipe_num_packets(p);
    }";
    let [write, read] = [write, read].map(|source| client.kernel(source, &[pipe, out]));
    let after = |kernels: &[cl_kernel]| {
        kernels.iter().for_each(|&kernel| client.launch(kernel, &[1]));
        client.read::<i32>(out)
    };
    assert_eq!(after(&[write, read]), [100, 101, 102, 52, 5]);
    assert_eq!(after(&[write, read]), [103, 104, 105, 52, 8]);
    assert_eq!(after(&[read]), [106, 107, -1, 50, 8]);
}

#[test]
fn groups_reserve_runs_of_packets() {
    for (group, id, size) in
        [("work_group", "local_id(0)", "local_size(0)"), ("sub_group", "sub_group_local_id()", "sub_group_size()")]
    {
        let client = Client::new();
        let (pipe, out) = (pipe(&client, 4, 4096), client.buffer(&[0; 4096]));
        for (way, before, after) in [("write", "get_global_id(0)", ""), ("read", "-1", "out[value] = value - index;")] {
            let source = format!(
                "kernel void k({way}_only pipe int p, global int *out) {{
                    reserve_id_t id = {group}_reserve_{way}_pipe(p, get_{size});
                    int value = {before}, index = get_{id};
                    if (!is_valid_reserve_id(id)) return;
                    {way}_pipe(p, id, index, &value);
                    {group}_commit_{way}_pipe(p, id);
                    {after}
                }}"
            );
            client.try_launch(client.kernel(&source, &[pipe, out]), &[4096], &[64], &[]).unwrap();
        }
        let run = if group == "work_group" { 64 } else { 16 };
        assert!(client.read::<i32>(out).into_iter().eq((0..4096).map(|id| id / run * run)), "{group}");
    }
}

#[test]
fn an_open_reservation_holds_back_later_ones() {
    let client = Client::new();
    let (pipe, out) = (pipe(&client, 4, 4), client.buffer(&[0; 4]));
    let source = "kernel void k(write_only pipe int p, global int *out) {
        reserve_id_t first = reserve_write_pipe(p, 2), second = reserve_write_pipe(p, 1);
        out[0] = is_valid_reserve_id(reserve_write_pipe(p, 2));
        out[1] = write_pipe(p, second, 1, out);
        commit_write_pipe(p, second);
        out[2] = get_pipe_num_packets(p);
        commit_write_pipe(p, first);
        out[3] = get_pipe_num_packets(p);
    }";
    client.launch(client.kernel(source, &[pipe, out]), &[1]);
    assert_eq!(client.read::<i32>(out), [0, -1, 0, 3]);
}

#[test]
fn a_pipe_is_no_buffer() {
    let client = Client::new();
    let (pipe, buffer) = (pipe(&client, 4, 7), client.buffer(&[0]));
    assert_eq!(info!(clGetPipeInfo(pipe, CL_PIPE_MAX_PACKETS)).value::<u32>(), 7);
    assert_eq!(create!(clCreatePipe(client.context, 0, 0, 1, null())), Err(CL_INVALID_PIPE_SIZE));
    assert_eq!(
        cl!(clEnqueueCopyBuffer(client.queue, pipe, buffer, 0, 0, 4, 0, null(), null_mut())),
        CL_INVALID_MEM_OBJECT
    );
    let kernel = client.kernel("kernel void k(pipe int p, global int *b) {}", &[]);
    assert_eq!(cl!(clSetKernelArg(kernel, 0, 8, untyped(&buffer))), CL_INVALID_MEM_OBJECT);
    assert_eq!(cl!(clSetKernelArg(kernel, 1, 8, untyped(&pipe))), CL_INVALID_MEM_OBJECT);
}
