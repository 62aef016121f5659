//! CPU time and memory, as the kernel counts them.

pub struct Usage {
    pub cpu_seconds: f64,
    pub peak_megabytes: f64,
}

impl Usage {
    pub fn of_self() -> Usage {
        Usage::of(libc::RUSAGE_SELF)
    }

    /// The sum of the times, and the largest peak, of the children that have ended.
    pub fn of_children() -> Usage {
        Usage::of(libc::RUSAGE_CHILDREN)
    }

    fn of(who: libc::c_int) -> Usage {
        // SAFETY: all zeros is a valid `rusage`, and the call only writes to it.
        let usage = unsafe {
            let mut usage = std::mem::zeroed();
            assert_eq!(libc::getrusage(who, &mut usage), 0);
            usage
        };
        let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
        let bytes_per_unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
        Usage {
            cpu_seconds: seconds(usage.ru_utime) + seconds(usage.ru_stime),
            peak_megabytes: usage.ru_maxrss as f64 * bytes_per_unit / 1e6,
        }
    }
}
