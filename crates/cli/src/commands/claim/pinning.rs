//! The flags for containers and processors.

use benchclaim_exec::CpuSet;
use benchclaim_runner::Pinning;
use benchclaim_types::Bytes;

const HEADING: &str = "Containers and processors";

#[derive(clap::Args)]
pub struct PinningArgs {
    /// Run the tools in this Docker or Podman image, with no network
    #[arg(long, help_heading = HEADING, value_name = "IMAGE")]
    container: Option<String>,
    /// Pin the tools to these processors, such as 0 or 0-3,8
    #[arg(long, help_heading = HEADING, value_name = "LIST")]
    cpuset: Option<CpuSet>,
    /// The container's quota of processors, such as 1 or 0.5
    #[arg(long, help_heading = HEADING, value_name = "N", value_parser = Pinning::parse_cpus)]
    cpus: Option<f64>,
    /// The container's memory limit, such as 2GiB
    #[arg(long, help_heading = HEADING, value_name = "SIZE")]
    memory: Option<Bytes>,
    /// Who to run as in the container [default: your own uid:gid]
    #[arg(long, help_heading = HEADING, value_name = "USER[:GROUP]")]
    container_user: Option<String>,
}

impl From<PinningArgs> for Pinning {
    fn from(flags: PinningArgs) -> Self {
        let mut pinning = Self::default();
        pinning.container = flags.container;
        pinning.cpuset = flags.cpuset;
        pinning.cpus = flags.cpus;
        pinning.memory = flags.memory;
        pinning.user = flags.container_user;
        pinning
    }
}
