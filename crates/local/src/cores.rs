//! Keeps candle's threads on separate cores.
//!
//! They wait for one another by spinning, hundreds of times for each token. If another program is
//! busy, the system may put two of them on one core, and each wait then lasts a whole time slice.

/// Runs `work` on candle's threads.
pub(crate) fn run<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    candle_core::utils::with_threadpool(|| {
        #[cfg(target_os = "linux")]
        let _pinned = linux::Pinned::if_no_core_is_spare();
        work()
    })
}

#[cfg(target_os = "linux")]
mod linux {
    use candle_core::utils::barrier_pool;
    use nix::{
        sched::{CpuSet, sched_getaffinity, sched_setaffinity},
        unistd::Pid,
    };

    const THIS_THREAD: Pid = Pid::from_raw(0);

    /// Holds the cores that the threads may use again when it is dropped.
    pub struct Pinned(CpuSet);

    impl Pinned {
        /// With a spare core, the system moves a thread there by itself.
        pub fn if_no_core_is_spare() -> Option<Self> {
            let allowed = sched_getaffinity(THIS_THREAD).ok()?;
            let cores = (0..CpuSet::count()).filter(|&core| allowed.is_set(core) == Ok(true));
            let cores: Vec<usize> = cores.collect();
            if cores.len() != barrier_pool().n_workers() + 1 {
                return None;
            }
            barrier_pool().execute(|thread| {
                let mut own = CpuSet::new();
                // A thread that cannot be pinned is only slower.
                let _ = own.set(cores[thread]).and_then(|()| sched_setaffinity(THIS_THREAD, &own));
            });
            Some(Self(allowed))
        }
    }

    impl Drop for Pinned {
        fn drop(&mut self) {
            barrier_pool().execute(|_| _ = sched_setaffinity(THIS_THREAD, &self.0));
        }
    }
}
