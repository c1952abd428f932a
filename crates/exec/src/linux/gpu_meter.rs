//! Samples what a job holds on NVIDIA's GPUs.
//!
//! This runs in the harness. The launcher must stay small, and in a sandbox or a container it knows
//! its processes by other ids than the driver does.

use std::collections::{BTreeMap, BTreeSet};
use std::iter;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use benchclaim_types::Bytes;

use super::sys::nvml::Device;
use super::tree::Process;
use crate::GpuMemory;

const GAP: Duration = Duration::from_millis(10);

/// The driver charges managed memory to no process. If a device gains more than this of such
/// memory under a job, the job's own figure is not believed.
const MOST_UNOWNED: Bytes = Bytes::mib(128);

/// A reused process id could make a circle of parents, so no more than this many are followed.
const MOST_ANCESTORS: usize = 4096;

/// A thread that samples the GPUs until it is finished or dropped.
pub(super) struct GpuMeter {
    /// Asks for a sample at once, and carries the way to say that it was taken.
    requests: Sender<Sender<()>>,
    thread: JoinHandle<Option<GpuMemory>>,
}

impl GpuMeter {
    /// Begins to watch the descendants of the process `root`, if there are GPUs to ask.
    pub(super) fn start(root: i32) -> Option<Self> {
        let devices = Some(Device::all()).filter(|all| !all.is_empty())?;
        let read = move || Vec::from_iter(devices.iter().map(|it| Reading::of(it, root)));
        let mut account = Account::after(&read());
        let (requests, asked) = mpsc::channel();
        let watch = move || {
            loop {
                match asked.recv_timeout(GAP) {
                    Err(RecvTimeoutError::Disconnected) => return account.total(),
                    // A request is answered by being dropped.
                    _request => account.add(&read()),
                }
            }
        };
        let thread = thread::Builder::new().spawn(watch).ok()?;
        Some(Self { requests, thread })
    }

    /// Samples a served tool that has done its work, however short that was.
    pub(super) fn sample_at_rest(&self) {
        for _ in 0..Account::CONFIRMATIONS {
            let (request, taken) = mpsc::channel();
            let _ = self.requests.send(request);
            let _ = taken.recv();
        }
    }

    /// What the job held, if the driver ever listed one of its processes.
    pub(super) fn finish(self) -> Option<GpuMemory> {
        drop(self.requests);
        self.thread.join().ok().flatten()
    }
}

/// One sample of one device.
struct Reading {
    name: &'static str,
    /// The memory of each of the job's processes there, where the driver knows it.
    own: Vec<Option<Bytes>>,
    /// The memory in use that is charged to no process, unless the device did not answer.
    unowned: Option<Bytes>,
}

impl Reading {
    fn of(device: &'static Device, root: i32) -> Self {
        let listed = device.processes();
        let mut held = BTreeMap::new();
        for &(pid, bytes) in listed.iter().flatten() {
            let most = held.entry(pid).or_insert(bytes);
            *most = bytes.max(*most);
        }
        let owned: Bytes = held.values().flatten().copied().sum();
        held.retain(|&pid, _| descends(pid, root));
        Self {
            name: &device.name,
            own: held.into_values().collect(),
            unowned: (listed.and(device.used())).map(|used| Bytes(used.0.saturating_sub(owned.0))),
        }
    }
}

fn descends(pid: i32, root: i32) -> bool {
    let line = iter::successors(Some(pid), |&pid| Some(Process::read(pid)?.parent));
    line.take(MOST_ANCESTORS).any(|pid| pid == root)
}

/// What the samples of one job add up to.
struct Account {
    /// For each device, its unowned memory before the job, and how many samples in a row could not
    /// be squared with that.
    unowned: Vec<(Option<Bytes>, u32)>,
    peak: Option<Bytes>,
    devices: BTreeSet<&'static str>,
}

impl Account {
    /// A device's total and its list are read one after the other, so one odd sample means nothing.
    const CONFIRMATIONS: u32 = 3;

    fn after(before: &[Reading]) -> Self {
        Self {
            unowned: before.iter().map(|it| (it.unowned, 0)).collect(),
            peak: Some(Bytes(0)),
            devices: BTreeSet::new(),
        }
    }

    fn add(&mut self, readings: &[Reading]) {
        for (reading, (before, odd)) in readings.iter().zip(&mut self.unowned) {
            let is_used = !reading.own.is_empty();
            self.devices.extend(is_used.then_some(reading.name));
            // The job may be on a device that does not answer.
            let is_odd = (reading.unowned.zip(*before))
                .is_none_or(|(now, before)| is_used && now > before + MOST_UNOWNED);
            *odd = if is_odd { *odd + 1 } else { 0 };
            self.peak.take_if(|_| *odd >= Self::CONFIRMATIONS);
        }
        let held: Option<Bytes> = readings.iter().flat_map(|it| it.own.clone()).sum();
        self.peak = self.peak.zip(held).map(|(peak, held)| peak.max(held));
    }

    fn total(self) -> Option<GpuMemory> {
        (!self.devices.is_empty()).then(|| GpuMemory {
            peak: self.peak,
            devices: self.devices.into_iter().map(str::to_owned).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The peak in MiB, after samples of one device that give the job's and the unowned MiB.
    fn peak(samples: &[(u64, u64)]) -> Option<u64> {
        let reading = |&(own, unowned): &(u64, u64)| Reading {
            name: "card",
            own: Vec::from_iter((own > 0).then_some(Some(Bytes::mib(own)))),
            unowned: Some(Bytes::mib(unowned)),
        };
        let mut account = Account::after(&[reading(&(0, 500))]);
        samples.iter().for_each(|it| account.add(&[reading(it)]));
        account.total().unwrap().peak.map(|peak| peak.0 >> 20)
    }

    #[test]
    fn only_lasting_growth_of_unowned_memory_under_the_job_voids_its_peak() {
        assert_eq!(peak(&[(10, 500), (90, 510), (20, 500)]), Some(90));
        assert_eq!(
            peak(&[(10, 900), (10, 900), (10, 500), (10, 900)]),
            Some(10)
        );
        assert_eq!(peak(&[(0, 900), (0, 900), (0, 900), (10, 500)]), Some(10));
        assert_eq!(peak(&[(10, 900), (10, 900), (10, 900), (10, 500)]), None);
    }
}
