//! Ctrl-C and SIGTERM as a request to stop, so that an interrupted run can still be recorded.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Once};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// How often a waiting thread looks at the flag when the signal went to another thread.
pub(crate) const PATIENCE: Duration = Duration::from_millis(100);

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on Ctrl-C and SIGTERM end the running job and every later one as
/// [`End::Interrupted`](crate::End::Interrupted), rather than this process.
///
/// Another Ctrl-C a second or more after the first does end the process.
pub fn install() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let insisting = Arc::new(AtomicBool::new(false));
        // Registering fails only for signals that cannot be caught, which these are not.
        let _ = flag::register_conditional_default(SIGINT, Arc::clone(&insisting));
        for signal in [SIGINT, SIGTERM] {
            let _ = flag::register(signal, Arc::clone(&REQUESTED));
        }
        // The delay is for `timeout` and its kind, which signal both a process and its group.
        let _ = thread::Builder::new().spawn(move || {
            while !requested() {
                thread::sleep(Duration::from_millis(500));
            }
            thread::sleep(Duration::from_secs(1));
            insisting.store(true, Ordering::Relaxed);
        });
    });
}

/// Whether Ctrl-C or SIGTERM has come since [`install`].
pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}
