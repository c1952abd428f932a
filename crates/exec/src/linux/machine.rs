//! The machine as this process sees it, which in a container is the container's view.

use std::{fs, io};

use rustix::thread::{sched_getaffinity, sched_setaffinity};

use super::cgroup::Cgroups;
use super::tree::kibibytes;
use crate::cpuset::MAX_CPUS;
use crate::{CpuSet, Host};

impl Host {
    /// The machine as this process sees it.
    pub fn here() -> Self {
        let read = |path| fs::read_to_string(path).unwrap_or_default();
        let online = read("/sys/devices/system/cpu/online")
            .parse::<CpuSet>()
            .ok();
        let cpuinfo = read("/proc/cpuinfo");
        let cgroups = Cgroups::own();
        let portable = Self::portable();
        Self {
            os_release: ["/etc/os-release", "/usr/lib/os-release"]
                .into_iter()
                .find_map(|path| value(&read(path), "PRETTY_NAME", '=')),
            kernel: Some(
                rustix::system::uname()
                    .release()
                    .to_string_lossy()
                    .into_owned(),
            ),
            cpu: ["model name", "cpu", "uarch"]
                .into_iter()
                .find_map(|key| value(&cpuinfo, key, ':'))
                .or_else(|| arm_model(&cpuinfo)),
            cores: online
                .map(|cpus| cpus.iter().len() as u32)
                .or(portable.cores),
            affinity: affinity(),
            memory: kibibytes(&read("/proc/meminfo"), "MemTotal:"),
            cpu_limit: cgroups.cpu_limit(),
            memory_limit: cgroups.memory_limit(),
            load: read("/proc/loadavg")
                .split(' ')
                .next()
                .and_then(|load| load.parse().ok()),
            ..portable
        }
    }
}

fn value(text: &str, key: &str, separator: char) -> Option<String> {
    let mut pairs = text.lines().filter_map(|line| line.split_once(separator));
    let (_, value) = pairs.find(|(name, _)| name.trim() == key)?;
    Some(value.trim().trim_matches('"').to_owned())
}

/// Arm kernels give numbers where others give a name.
fn arm_model(cpuinfo: &str) -> Option<String> {
    let (implementer, part) = (
        value(cpuinfo, "CPU implementer", ':')?,
        value(cpuinfo, "CPU part", ':')?,
    );
    Some(format!("implementer {implementer}, part {part}"))
}

pub(super) fn affinity() -> Option<CpuSet> {
    let mask = sched_getaffinity(None).ok()?;
    let cpus: Vec<String> = (0..MAX_CPUS)
        .filter(|&cpu| mask.is_set(cpu))
        .map(|cpu| cpu.to_string())
        .collect();
    cpus.join(",").parse().ok()
}

/// Pins this process, and so its children, to exactly `cpus`.
pub(super) fn pin(cpus: &CpuSet) -> io::Result<()> {
    let available = affinity().map(|cpus| cpus.to_string()).unwrap_or_default();
    let mut mask = rustix::thread::CpuSet::new();
    cpus.iter().for_each(|cpu| mask.set(cpu));
    // The kernel quietly drops processors that are not there, so look at what it made of the mask.
    if sched_setaffinity(None, &mask).is_ok() && affinity().as_ref() == Some(cpus) {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "cannot pin to processors {cpus}; choose a cpuset within {available}"
    )))
}
