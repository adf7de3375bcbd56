//! The WGSL structs that a host includes.

use super::{Device, SHARED, get_devices};
use secant::glam::Vec3;
use secant::{DeviceHit, OnDevice, Ray, Scene, sample, wgpu};

#[test]
fn the_hosts_shader_reads_answers_through_the_exported_layouts() {
    let source = "
        @group(0) @binding(0) var<storage, read> hits: array<SecantHit>;
        @group(0) @binding(1) var<storage, read_write> fields: array<vec4u>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
            let hit = hits[id.x];
            fields[id.x] = vec4u(secant_status(hit.verdict), secant_primitive(hit), u32(secant_is_hit(hit.verdict) && secant_is_front(hit.verdict)), hit.object);
        }";
    let scene = Scene::new([sample::cube(2.0)]).unwrap();
    let rays = [[0.5, 1.25, 5.0], [0.5, 1.25, 1.0], [3.0; 3], [1.0; 3], [1e20; 3], [f32::NAN; 3]]
        .map(|origin| Ray::new(origin, Vec3::NEG_Z));
    let Device { host, engine, .. } = &get_devices()[0];
    let mut recorder = engine.recorder().unwrap();
    let (input, hits, fields, mut encoder) = (
        host.buffer(&rays, SHARED),
        host.buffer(&[0u32; 30], SHARED),
        host.buffer(&[0u32; 24], SHARED),
        host.encoder(),
    );
    recorder
        .closest_hits(
            &mut encoder,
            &scene,
            OnDevice::<Ray>::new(input.slice(..), 6),
            hits.slice(..),
        )
        .unwrap();

    let source = wgpu::ShaderSource::Wgsl([secant::WGSL_LAYOUTS, source].concat().into());
    let module =
        &host.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let pipeline = host.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let entries = [(0, &hits), (1, &fields)].map(|(binding, buffer)| wgpu::BindGroupEntry {
        binding,
        resource: buffer.as_entire_binding(),
    });
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(
        0,
        &host.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries,
        }),
        &[],
    );
    pass.dispatch_workgroups(6, 1, 1);
    drop(pass);
    let fields: Vec<[u32; 4]> = host.read(encoder, &fields);
    let expected = |found: &DeviceHit| {
        [found.status() as u32, found.hit().primitive, found.hit().front.into(), found.hit().object]
    };
    assert_eq!(fields, host.read(host.encoder(), &hits).iter().map(expected).collect::<Vec<_>>());
    assert_eq!(fields.iter().map(|fields| fields[0]).collect::<Vec<_>>(), [0, 0, 0, 0, 2, 3]);
}
