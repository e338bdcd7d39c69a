use std::ffi::c_void;

use crate::client::*;

const ORIGIN: *const usize = [0; 3].as_ptr();

fn describe(kind: u32, [width, height, depth]: [usize; 3], layers: usize) -> cl_image_desc {
    let zeroed = unsafe { std::mem::zeroed() };
    cl_image_desc {
        image_type: kind,
        image_width: width,
        image_height: height,
        image_depth: depth,
        image_array_size: layers,
        ..zeroed
    }
}

fn image(
    client: &Client,
    [order, kind]: [u32; 2],
    description: cl_image_desc,
    host: *mut c_void,
) -> Result<cl_mem, cl_int> {
    let format = cl_image_format { image_channel_order: order, image_channel_data_type: kind };
    let flags = if host.is_null() { 0 } else { CL_MEM_COPY_HOST_PTR };
    create!(clCreateImage(client.context, flags, &format, &description, host))
}

fn read<T: Clone + Default>(client: &Client, image: cl_mem, region: [usize; 3], count: usize) -> Vec<T> {
    let mut items = vec![T::default(); count];
    let target = items.as_mut_ptr().cast();
    ok!(clEnqueueReadImage(client.queue, image, CL_TRUE, ORIGIN, region.as_ptr(), 0, 0, target, 0, null(), null_mut()));
    items
}

#[test]
fn bad_images_are_refused() {
    let client = Client::new();
    let create = |format, size| image(&client, format, describe(CL_MEM_OBJECT_IMAGE2D, size, 0), null_mut());
    assert_eq!(create([CL_BGRA, CL_FLOAT], [1; 3]), Err(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR));
    assert_eq!(create([CL_RGB, CL_UNORM_SHORT_565], [1; 3]), Err(CL_IMAGE_FORMAT_NOT_SUPPORTED));
    assert_eq!(create([CL_R, CL_FLOAT], [1, 0, 1]), Err(CL_INVALID_IMAGE_SIZE));
    assert_eq!(create([CL_R, CL_FLOAT], [usize::MAX, 1, 1]), Err(CL_INVALID_IMAGE_SIZE));
}

#[test]
fn each_type_is_written_by_a_kernel_where_the_host_reads_it() {
    let client = Client::new();
    for (kind, name, coordinate, size, layers, region) in [
        (CL_MEM_OBJECT_IMAGE1D, "image1d_t", "p.x", [5, 0, 0], 0, [5, 1, 1]),
        (CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array_t", "p.xy", [5, 0, 0], 3, [5, 3, 1]),
        (CL_MEM_OBJECT_IMAGE2D, "image2d_t", "p.xy", [5, 3, 0], 0, [5, 3, 1]),
        (CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array_t", "p", [5, 3, 0], 2, [5, 3, 2]),
        (CL_MEM_OBJECT_IMAGE3D, "image3d_t", "p", [5, 3, 2], 0, [5, 3, 2]),
    ] {
        let image = image(&client, [CL_R, CL_SIGNED_INT32], describe(kind, size, layers), null_mut()).unwrap();
        let source = format!(
            "kernel void k(write_only {name} out) {{
                int4 p = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
                write_imagei(out, {coordinate}, (int4)get_global_linear_id());
            }}"
        );
        client.launch(client.kernel(&source, &[image]), &region);
        let count = region.iter().product();
        assert_eq!(read::<i32>(&client, image, region, count), (0..count as i32).collect::<Vec<_>>(), "{name}");
    }
}

#[test]
fn a_sampler_filters_an_image_with_padded_rows() {
    let client = Client::new();
    let description = cl_image_desc { image_row_pitch: 12, ..describe(CL_MEM_OBJECT_IMAGE2D, [2, 2, 0], 0) };
    let image = image(&client, [CL_R, CL_FLOAT], description, untyped(&[1.0_f32, 2.0, 99.0, 3.0, 6.0, 99.0])).unwrap();
    let sampler = create!(clCreateSampler(client.context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR)).unwrap();
    let out = client.buffer(&[0_f32]);
    let source =
        "kernel void k(global float *out, image2d_t in, sampler_t s) { *out = read_imagef(in, s, (float2)1.5f).x; }";
    client.launch(client.kernel(source, &[out, image, sampler]), &[1]);
    assert_eq!(client.read::<f32>(out), [3.0]);
}

#[test]
fn a_fill_stores_what_a_kernel_would_in_every_format() {
    let client = Client::new();
    let (mut formats, mut count) = ([cl_image_format { image_channel_order: 0, image_channel_data_type: 0 }; 256], 0);
    ok!(clGetSupportedImageFormats(
        client.context,
        CL_MEM_WRITE_ONLY,
        CL_MEM_OBJECT_IMAGE1D,
        256,
        formats.as_mut_ptr(),
        &mut count
    ));
    assert!(count >= 37);
    let writer = |suffix, vector| {
        client.kernel(
            &format!("kernel void k(write_only image1d_t out, {vector} c) {{ write_image{suffix}(out, 0, c); }}"),
            &[],
        )
    };
    let (real, signed, unsigned) = (writer("f", "float4"), writer("i", "int4"), writer("ui", "uint4"));
    for format in &formats[..count as usize] {
        let format = [format.image_channel_order, format.image_channel_data_type];
        let (kernel, colour) = match format[1] {
            CL_SIGNED_INT8..=CL_SIGNED_INT32 => (signed, [-70_000, -5, 300, 9].map(i32::cast_unsigned)),
            CL_UNSIGNED_INT8..=CL_UNSIGNED_INT32 => (unsigned, [70_000, 5, 300, 9]),
            _ => (real, [0.3, -0.6, 1.5, 0.9].map(f32::to_bits)),
        };
        let image = image(&client, format, describe(CL_MEM_OBJECT_IMAGE1D, [2, 0, 0], 0), null_mut()).unwrap();
        ok!(clEnqueueFillImage(
            client.queue,
            image,
            untyped(&colour),
            [1, 0, 0].as_ptr(),
            [1; 3].as_ptr(),
            0,
            null(),
            null_mut()
        ));
        set(kernel, 0, image);
        set(kernel, 1, colour);
        client.launch(kernel, &[1]);
        let size: usize = info!(clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE)).value();
        let bytes = read::<u8>(&client, image, [2, 1, 1], 2 * size);
        assert_eq!(bytes[..size], bytes[size..], "{format:x?}");
    }
}

#[test]
fn an_image_shares_a_buffer() {
    let client = Client::new();
    let buffer = client.buffer(&[1_u8, 2, 3, 4, 5, 6]);
    let description = cl_image_desc { buffer, image_row_pitch: 3, ..describe(CL_MEM_OBJECT_IMAGE2D, [2, 2, 0], 0) };
    let format = [CL_R, CL_UNSIGNED_INT8];
    assert_eq!(
        read::<u8>(&client, image(&client, format, description, null_mut()).unwrap(), [2, 2, 1], 4),
        [1, 2, 4, 5]
    );
    assert_eq!(
        image(&client, format, cl_image_desc { image_height: 3, ..description }, null_mut()),
        Err(CL_INVALID_IMAGE_SIZE)
    );
}
