//! The few Embree 4 calls that the comparison needs, loaded at run time.

#![allow(unsafe_code)]

use super::{Caster, NO_ID, PeerHit as Hit, in_tasks};
use libloading::Library;
use secant::Ray;
use std::ffi::{CString, c_char, c_void};
use std::path::Path;

type Handle = *mut c_void;

const FLAG_COHERENT: u32 = 1 << 16;
const FEATURES_ALL: u32 = u32::MAX;

/// `RTCRayHit` for one lane, and `RTCRayHit4`, `8` and `16` for more.
#[repr(C, align(64))]
struct Packet<const N: usize> {
    origin: [[f32; N]; 3],
    t_near: [f32; N],
    direction: [[f32; N]; 3],
    time: [f32; N],
    t_far: [f32; N],
    mask: [u32; N],
    id_and_flags: [[u32; N]; 2],
    normal: [[f32; N]; 3],
    u: [f32; N],
    v: [f32; N],
    primitive: [u32; N],
    geometry: [u32; N],
    instance: [[u32; N]; 2],
}

#[repr(C, align(64))]
struct Valid([i32; 16]);

/// `RTCIntersectArguments` and `RTCOccludedArguments`.
#[repr(C)]
struct Arguments {
    flags: u32,
    features: u32,
    /// The context, and the callbacks.
    pointers: [*const (); 4],
}

type Single = unsafe extern "C" fn(Handle, *mut c_void, *const Arguments);
type Many = unsafe extern "C" fn(*const Valid, Handle, *mut c_void, *const Arguments);

/// `rtcIntersect` or `rtcOccluded`, for 1 ray and for 4, 8 and 16.
struct Family {
    single: Single,
    many: [Many; 3],
}

impl Family {
    fn find(library: &Library, call: &str) -> Result<Family, libloading::Error> {
        let name = |lanes: usize| format!("{call}{lanes}").into_bytes();
        // SAFETY: these are the signatures in Embree's headers.
        unsafe {
            let many = |lanes| library.get::<Many>(&*name(lanes)).map(|symbol| *symbol);
            Ok(Family { single: *library.get(&*name(1))?, many: [many(4)?, many(8)?, many(16)?] })
        }
    }
}

/// What a call finds for one ray.
trait Answer: Send + Sized {
    const IS_OCCLUSION: bool;
    fn of(t_far: f32, hit: impl FnOnce() -> Hit) -> Self;
}

impl Answer for Hit {
    const IS_OCCLUSION: bool = false;
    fn of(_: f32, hit: impl FnOnce() -> Hit) -> Hit {
        hit()
    }
}

impl Answer for bool {
    const IS_OCCLUSION: bool = true;
    fn of(t_far: f32, _: impl FnOnce() -> Hit) -> bool {
        t_far == f32::NEG_INFINITY
    }
}

pub struct Embree {
    /// Never unloaded, as its threads outlive the device.
    library: &'static Library,
    device: Handle,
    intersect: Family,
    occluded: Family,
}

pub struct Scene<'a> {
    embree: &'a Embree,
    handle: Handle,
}

// SAFETY: Embree's devices may be used from any number of threads.
unsafe impl Sync for Embree {}

// SAFETY: Embree allows queries on a committed scene from any number of threads.
unsafe impl Sync for Scene<'_> {}

macro_rules! call {
    ($embree:expr, $name:ident($($argument:expr => $type:ty),*) $(-> $result:ty)?) => {
        // SAFETY: each use spells out the signature in Embree's headers, and passes live handles.
        unsafe {
            static FUNCTION: std::sync::OnceLock<unsafe extern "C" fn($($type),*) $(-> $result)?> = std::sync::OnceLock::new();
            let find = || *$embree.library.get(stringify!($name).as_bytes()).expect("Embree 4 has this function");
            FUNCTION.get_or_init(find)($($argument),*)
        }
    };
}

mod building;
mod crossings;

pub use building::Mode;

impl Embree {
    pub fn load(path: &Path) -> anyhow::Result<Embree> {
        // SAFETY: the user names the library, and Embree runs no unusual code on loading.
        let library: &Library = Box::leak(unsafe { Library::new(path) }?.into());
        let mut embree = Embree {
            library,
            device: std::ptr::null_mut(),
            intersect: Family::find(library, "rtcIntersect")?,
            occluded: Family::find(library, "rtcOccluded")?,
        };
        let settings = CString::new(format!("threads={}", rayon::current_num_threads()))?;
        embree.device = call!(embree, rtcNewDevice(settings.as_ptr() => *const c_char) -> Handle);
        anyhow::ensure!(!embree.device.is_null(), "Embree cannot start");
        Ok(embree)
    }

    pub fn version(&self) -> String {
        let part = |property: u32| {
            call!(self, rtcGetDeviceProperty(self.device => Handle, property => u32) -> isize)
                .to_string()
        };
        [1, 2, 3].map(part).join(".")
    }
}

impl Scene<'_> {
    /// The number of the one call that takes no packet.
    pub const SINGLE: usize = 0;

    #[inline(always)]
    fn trace<const N: usize>(
        &self,
        is_occlusion: bool,
        packet: &mut Packet<N>,
        arguments: &Arguments,
    ) {
        let family = if is_occlusion { &self.embree.occluded } else { &self.embree.intersect };
        let address = (&raw mut *packet).cast();
        // SAFETY: the packet has the layout and alignment of the call's ray type.
        unsafe {
            match N {
                1 => (family.single)(self.handle, address, arguments),
                _ => family.many[N / 8](&Valid([-1; 16]), self.handle, address, arguments),
            }
        }
    }

    /// Rays that fill no packet go singly.
    fn cast_packets<const N: usize, A: Answer>(&self, flags: u32, rays: &[Ray], answers: &mut [A]) {
        let arguments =
            Arguments { flags, features: FEATURES_ALL, pointers: [std::ptr::null(); 4] };
        let ((packets, rest), (answers, last)) =
            (rays.as_chunks::<N>(), answers.as_chunks_mut::<N>());
        for (rays, answers) in packets.iter().zip(answers) {
            let mut packet = Packet::new(rays);
            self.trace(A::IS_OCCLUSION, &mut packet, &arguments);
            for (lane, answer) in answers.iter_mut().enumerate() {
                *answer = A::of(packet.t_far[lane], || packet.hit(lane));
            }
        }
        if !rest.is_empty() {
            self.cast_packets::<1, A>(0, rest, last);
        }
    }

    fn cast<A: Answer>(&self, call: usize, rays: &[Ray], answers: &mut [A]) {
        in_tasks(rays, answers, |rays, answers| match call {
            Self::SINGLE => self.cast_packets::<1, A>(0, rays, answers),
            1 => self.cast_packets::<4, A>(0, rays, answers),
            2 => self.cast_packets::<8, A>(0, rays, answers),
            3 => self.cast_packets::<16, A>(0, rays, answers),
            4 => self.cast_packets::<8, A>(FLAG_COHERENT, rays, answers),
            _ => self.cast_packets::<16, A>(FLAG_COHERENT, rays, answers),
        });
    }
}

impl Caster for Scene<'_> {
    fn calls(&self) -> &[&str] {
        &[
            "Embree 1",
            "Embree 4",
            "Embree 8",
            "Embree 16",
            "Embree 8, coherent",
            "Embree 16, coherent",
        ]
    }

    fn closest(&self, call: usize, rays: &[Ray], hits: &mut [Hit]) {
        self.cast(call, rays, hits);
    }

    fn any(&self, call: usize, rays: &[Ray], blocked: &mut [bool]) {
        self.cast(call, rays, blocked);
    }
}

impl Drop for Scene<'_> {
    fn drop(&mut self) {
        call!(self.embree, rtcReleaseScene(self.handle => Handle));
    }
}

impl Drop for Embree {
    fn drop(&mut self) {
        call!(self, rtcReleaseDevice(self.device => Handle));
    }
}

impl<const N: usize> Packet<N> {
    #[inline(always)]
    fn new(rays: &[Ray; N]) -> Self {
        let mut packet = Packet {
            origin: [[0.0; N]; 3],
            t_near: [0.0; N],
            direction: [[0.0; N]; 3],
            time: [0.0; N],
            t_far: [0.0; N],
            mask: [u32::MAX; N],
            id_and_flags: [[0; N]; 2],
            normal: [[0.0; N]; 3],
            u: [0.0; N],
            v: [0.0; N],
            primitive: [NO_ID; N],
            geometry: [NO_ID; N],
            instance: [[NO_ID; N]; 2],
        };
        for (lane, ray) in rays.iter().enumerate() {
            for axis in 0..3 {
                packet.origin[axis][lane] = ray.origin[axis];
                packet.direction[axis][lane] = ray.direction[axis];
            }
            (packet.t_near[lane], packet.t_far[lane]) = (ray.t_min, ray.t_max);
        }
        packet
    }

    #[inline(always)]
    fn hit(&self, lane: usize) -> Hit {
        Hit {
            t: self.t_far[lane],
            u: self.u[lane],
            v: self.v[lane],
            geometry: self.geometry[lane],
            primitive: self.primitive[lane],
        }
    }
}
