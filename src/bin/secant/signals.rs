//! Removes unfinished output files when the program is interrupted.

#![allow(unsafe_code)]

use libc::{SIG_DFL, SIG_IGN, c_int, sighandler_t};
use secant::io::OutputFile;
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Duration;

const ENDING: &[c_int] = &[
    libc::SIGINT,
    libc::SIGTERM,
    #[cfg(unix)]
    libc::SIGHUP,
];

/// The signal that has come, or 0. A handler may do no more than note it.
static CAUGHT: AtomicI32 = AtomicI32::new(0);

extern "C" fn note(signal: c_int) {
    CAUGHT.store(signal, Ordering::SeqCst);
}

pub fn watch() -> anyhow::Result<()> {
    for &signal in ENDING {
        // SAFETY: the handler only stores to an atomic.
        unsafe {
            // What the caller ignores, as `nohup` does, stays ignored.
            if libc::signal(signal, note as *const () as sighandler_t) == SIG_IGN {
                libc::signal(signal, SIG_IGN);
            }
        }
    }
    // A limit on the size of files then gives an error, as a full disk does.
    #[cfg(unix)]
    // SAFETY: ignoring a signal runs no code.
    unsafe {
        libc::signal(libc::SIGXFSZ, SIG_IGN)
    };
    std::thread::Builder::new().spawn(|| {
        loop {
            std::thread::sleep(Duration::from_millis(50));
            obey();
        }
    })?;
    Ok(())
}

/// If a signal has come, ends the program by it, so that a shell's loop stops too.
pub fn obey() {
    if let signal @ 1.. = CAUGHT.load(Ordering::SeqCst) {
        OutputFile::abandon_all(|| {
            // SAFETY: the default action runs no code of ours.
            unsafe {
                libc::signal(signal, SIG_DFL);
                libc::raise(signal);
            }
            // A container's first process survives that.
            std::process::exit(128 + signal)
        })
    }
}
