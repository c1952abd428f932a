//! Limits and events of this process's control groups, versions 1 and 2.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use benchclaim_types::Bytes;

/// Version 1 writes "no limit" as a number near 2^63.
const UNLIMITED: u64 = 1 << 53;

/// The folders of this process's groups and of the groups above them, innermost first.
pub(super) struct Cgroups(Vec<PathBuf>);

impl Cgroups {
    pub(super) fn own() -> Self {
        let membership = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
        Self::find(Path::new("/sys/fs/cgroup"), &membership)
    }

    /// A container may have its own group mounted as the root, which is among the ancestors.
    fn find(mount: &Path, membership: &str) -> Self {
        let mut folders = Vec::new();
        for line in membership.lines() {
            let mut fields = line.splitn(3, ':').skip(1);
            let (Some(controllers), Some(group)) = (fields.next(), fields.next()) else {
                continue;
            };
            for controller in controllers
                .split(',')
                .filter(|name| matches!(*name, "" | "cpu" | "memory"))
            {
                let groups = Path::new(group.trim_start_matches('/')).ancestors();
                folders.extend(groups.map(|group| mount.join(controller).join(group)));
            }
        }
        Self(folders)
    }

    pub(super) fn memory_limit(&self) -> Option<Bytes> {
        let files = self.0.iter().flat_map(|folder| {
            ["memory.max", "memory.limit_in_bytes"].map(|name| folder.join(name))
        });
        let limits = files.filter_map(|file| fs::read_to_string(file).ok()?.trim().parse().ok());
        limits.filter(|&limit| limit < UNLIMITED).min().map(Bytes)
    }

    pub(super) fn cpu_limit(&self) -> Option<f64> {
        let quota = |folder: &PathBuf| {
            let read = |name| fs::read_to_string(folder.join(name)).ok();
            let text = read("cpu.max")
                .or_else(|| Some(read("cpu.cfs_quota_us")? + " " + &read("cpu.cfs_period_us")?))?;
            let mut numbers = text
                .split_ascii_whitespace()
                .map(|number| number.parse::<u32>().ok());
            let (quota, period) = (numbers.next()??, numbers.next()??);
            (period > 0).then(|| f64::from(quota) / f64::from(period))
        };
        self.0.iter().filter_map(quota).min_by(f64::total_cmp)
    }
}

/// The number of processes in this memory group that the kernel has killed for want of memory.
pub(super) struct OomKills {
    events: Option<File>,
    all_ours: bool,
}

impl OomKills {
    pub(super) fn open() -> Self {
        let folders = Cgroups::own().0;
        let mut files = folders.iter().flat_map(|folder| {
            ["memory.events", "memory.oom_control"].map(|name| folder.join(name))
        });
        Self {
            events: files.find_map(|file| File::open(file).ok()),
            all_ours: rustix::process::getpid().is_init(),
        }
    }

    /// Whether the group holds nothing but the launcher and its job, as a container's does.
    pub(super) fn are_all_ours(&self) -> bool {
        self.all_ours
    }

    pub(super) fn count(&self) -> Option<u64> {
        let mut buffer = [0; 256];
        let length = self.events.as_ref()?.read_at(&mut buffer, 0).ok()?;
        let mut lines = str::from_utf8(&buffer[..length]).ok()?.lines();
        lines
            .find_map(|line| line.strip_prefix("oom_kill "))?
            .parse()
            .ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limits(membership: &str, files: &[(&str, &str)]) -> (Option<f64>, Option<Bytes>) {
        let mount = tempfile::tempdir().unwrap();
        for (name, text) in files {
            benchclaim_types::fs::write_atomic(&mount.path().join(name), text.as_bytes()).unwrap();
        }
        let cgroups = Cgroups::find(mount.path(), membership);
        (cgroups.cpu_limit(), cgroups.memory_limit())
    }

    #[test]
    fn the_tightest_version_2_limit_on_the_way_up_counts() {
        let files = [
            ("a/b/memory.max", "max\n"),
            ("a/memory.max", "1048576\n"),
            ("a/b/cpu.max", "150000 100000\n"),
            ("a/cpu.max", "max 100000\n"),
        ];
        assert_eq!(
            limits("0::/a/b\n", &files),
            (Some(1.5), Some(Bytes::mib(1)))
        );
    }

    #[test]
    fn version_1_limits_are_found_where_a_container_mounts_them() {
        let files = [
            ("memory/memory.limit_in_bytes", "9223372036854771712\n"),
            ("cpu/cpu.cfs_quota_us", "50000\n"),
            ("cpu/cpu.cfs_period_us", "100000\n"),
        ];
        assert_eq!(
            limits("4:memory:/docker/1\n2:cpu,cpuacct:/docker/1\n", &files),
            (Some(0.5), None)
        );
    }
}
