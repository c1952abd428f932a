//! NVIDIA's management library, which comes with the driver and is loaded at run time.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::LazyLock;

use benchclaim_types::Bytes;

const SUCCESS: c_int = 0;
const INSUFFICIENT_SIZE: c_int = 7;
const NOT_AVAILABLE: u64 = u64::MAX;
/// The longest name of a device or of a driver's version, with its terminating zero.
const LONGEST_TEXT: usize = 96;
/// The room that is offered for a device's processes, at first and at most.
const LIST_SIZES: [usize; 2] = [64, 8192];

/// `nvmlProcessInfo_v2_t`. The third version of the calls is avoided, since some drivers of the 535
/// series gave it a longer structure.
#[repr(C)]
#[derive(Clone, Copy, Default)]
struct ProcessInfo {
    pid: c_uint,
    used: u64,
    instances: [c_uint; 2],
}

/// `nvmlMemory_t`.
#[repr(C)]
#[derive(Default)]
struct MemoryInfo {
    total: u64,
    free: u64,
    used: u64,
}

/// `nvmlDevice_t`, a pointer that only the library follows.
type Handle = usize;
type ListProcesses = unsafe extern "C" fn(Handle, *mut c_uint, *mut ProcessInfo) -> c_int;

/// One GPU. The library may be called from any thread, and is never unloaded.
pub(in crate::platform) struct Device {
    /// Its model and the driver's version.
    pub name: String,
    handle: Handle,
    memory: unsafe extern "C" fn(Handle, *mut MemoryInfo) -> c_int,
    lists: [ListProcesses; 2],
}

impl Device {
    /// The machine's GPUs. There are none unless the library is there and answers.
    pub(crate) fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Device>> = LazyLock::new(|| load().unwrap_or_default());
        &ALL
    }

    /// The memory that is in use on it, by whomever.
    pub(crate) fn used(&self) -> Option<Bytes> {
        let mut info = MemoryInfo::default();
        // SAFETY: the handle is the library's, and the pointer is to a live local of the right type.
        let status = unsafe { (self.memory)(self.handle, &mut info) };
        (status == SUCCESS).then_some(Bytes(info.used))
    }

    /// The processes that compute or draw on it, each with its memory if the driver knows that.
    /// A process that does both is listed twice.
    pub(crate) fn processes(&self) -> Option<Vec<(i32, Option<Bytes>)>> {
        let [computing, drawing] = self.lists.map(|call| self.list(call));
        let all = computing?.into_iter().chain(drawing?);
        let held = |used| (used != NOT_AVAILABLE).then_some(Bytes(used));
        Some(Vec::from_iter(
            all.map(|info| (info.pid.cast_signed(), held(info.used))),
        ))
    }

    fn list(&self, call: ListProcesses) -> Option<Vec<ProcessInfo>> {
        for size in LIST_SIZES {
            let (mut infos, mut count) = (vec![ProcessInfo::default(); size], size as c_uint);
            // SAFETY: the handle is the library's, and the list has room for `count` entries.
            match unsafe { call(self.handle, &mut count, infos.as_mut_ptr()) } {
                SUCCESS => {
                    infos.truncate(count as usize);
                    return Some(infos);
                }
                INSUFFICIENT_SIZE => {}
                _ => break,
            }
        }
        None
    }
}

fn load() -> Option<Vec<Device>> {
    // SAFETY: the name is a C string, and a library by that name is the driver's.
    let library = unsafe { libc::dlopen(c"libnvidia-ml.so.1".as_ptr(), libc::RTLD_NOW) };
    if library.is_null() {
        return None;
    }
    // SAFETY: each function has the type that `nvml.h` gives it, and each pointer that one is given
    // is to a live local of that type or of the stated length.
    unsafe {
        let start: unsafe extern "C" fn() -> c_int = function(library, c"nvmlInit_v2")?;
        let count: unsafe extern "C" fn(*mut c_uint) -> c_int =
            function(library, c"nvmlDeviceGetCount_v2")?;
        let handle_of: unsafe extern "C" fn(c_uint, *mut Handle) -> c_int =
            function(library, c"nvmlDeviceGetHandleByIndex_v2")?;
        let model_of: unsafe extern "C" fn(Handle, *mut c_char, c_uint) -> c_int =
            function(library, c"nvmlDeviceGetName")?;
        let version: unsafe extern "C" fn(*mut c_char, c_uint) -> c_int =
            function(library, c"nvmlSystemGetDriverVersion")?;
        let memory = function(library, c"nvmlDeviceGetMemoryInfo")?;
        let lists = [
            function(library, c"nvmlDeviceGetComputeRunningProcesses_v2")?,
            function(library, c"nvmlDeviceGetGraphicsRunningProcesses_v2")?,
        ];
        let mut devices = 0;
        if start() != SUCCESS || count(&mut devices) != SUCCESS {
            return None;
        }
        let driver = text(|buffer, length| version(buffer, length))?;
        // A device that this user may not open, as under Slurm, is closed to the tools too.
        let open = |index| {
            let mut handle = 0;
            (handle_of(index, &mut handle) == SUCCESS).then_some(())?;
            let model = text(|buffer, length| model_of(handle, buffer, length));
            let model = model.unwrap_or("an NVIDIA GPU".into());
            Some(Device {
                name: format!("{model} (driver {driver})"),
                handle,
                memory,
                lists,
            })
        };
        Some((0..devices).filter_map(open).collect())
    }
}

/// The function `name` of a loaded `library`. `F` must be the type of a pointer to it.
unsafe fn function<F>(library: *mut c_void, name: &CStr) -> Option<F> {
    // SAFETY: the library is loaded, and the name is a C string.
    let address = unsafe { libc::dlsym(library, name.as_ptr()) };
    // SAFETY: the caller vouches for the type.
    (!address.is_null()).then(|| unsafe { std::mem::transmute_copy(&address) })
}

/// The text that `fill` writes into a buffer of the length that it is given.
fn text(fill: impl FnOnce(*mut c_char, c_uint) -> c_int) -> Option<String> {
    let mut buffer = [0_u8; LONGEST_TEXT];
    (fill(buffer.as_mut_ptr().cast(), LONGEST_TEXT as c_uint) == SUCCESS).then_some(())?;
    let text = CStr::from_bytes_until_nul(&buffer).ok()?;
    Some(text.to_string_lossy().into_owned())
}
