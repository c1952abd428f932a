//! `[conditions]`: the container and the processors that tools run on.

use benchclaim_claim::{Conditions, ContainerPlan};
use benchclaim_exec::CpuSet;
use benchclaim_types::Bytes;
use benchclaim_types::amount::Amount;
use benchclaim_types::schemars;
use serde::{Deserialize, Deserializer, de};

/// The smallest quota that Docker takes.
const FEWEST_CPUS: f64 = 0.01;

/// The container and the processors that tools run on, from flags or from a table of `bench.toml`.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Pinning {
    /// The image to run the tools in.
    pub container: Option<String>,
    /// The processors to run them on, such as "0-3,8".
    #[serde(default, deserialize_with = "amount")]
    #[schemars(with = "String", extend("type" = ["string", "integer"]))]
    pub cpuset: Option<CpuSet>,
    /// The container's quota, in processors.
    #[serde(default, deserialize_with = "quota")]
    #[schemars(extend("type" = ["number", "string"], "minimum" = FEWEST_CPUS))]
    pub cpus: Option<f64>,
    /// The container's memory limit.
    #[serde(default, deserialize_with = "amount")]
    #[schemars(with = "Amount<Bytes>")]
    pub memory: Option<Bytes>,
    /// `USER[:GROUP]` in the container.
    #[serde(default, deserialize_with = "amount")]
    #[schemars(extend("type" = ["string", "integer"]))]
    pub user: Option<String>,
    /// Whether confined tools, and those in a container, may use the machine's GPUs.
    pub gpu: Option<bool>,
}

fn amount<'de, D: Deserializer<'de>, T>(deserializer: D) -> Result<Option<T>, D::Error>
where
    Amount<T>: Deserialize<'de>,
{
    Amount::deserialize(deserializer).map(|amount| Some(amount.0))
}

fn quota<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    let text = Amount::<String>::deserialize(deserializer)?.0;
    Pinning::parse_cpus(&text)
        .map(Some)
        .map_err(de::Error::custom)
}

impl Pinning {
    /// Reads a quota of processors. The error says how to write one.
    pub fn parse_cpus(text: &str) -> Result<f64, String> {
        let cpus = text
            .trim()
            .parse()
            .ok()
            .filter(|cpus| (FEWEST_CPUS..=1e6).contains(cpus));
        cpus.ok_or_else(|| format!("{text:?} is not a number of processors from {FEWEST_CPUS} up; write it like 1 or 0.5"))
    }

    /// What `layers` ask for. An earlier layer wins, key by key.
    pub(crate) fn settle(layers: [&Self; 3]) -> Result<Conditions, String> {
        let cpus = layers.iter().find_map(|layer| layer.cpus);
        let memory = layers.iter().find_map(|layer| layer.memory);
        let user = layers.iter().find_map(|layer| layer.user.clone());
        let image = layers.iter().find_map(|layer| layer.container.clone());
        let given = [
            ("cpus", cpus.is_some()),
            ("memory", memory.is_some()),
            ("user", user.is_some()),
        ];
        if let Some((key, _)) = given
            .into_iter()
            .find(|(_, given)| *given && image.is_none())
        {
            return Err(format!(
                "`{key}` can be set only for a container; name an image with --container, or as `container` under [conditions]"
            ));
        }
        Ok(Conditions {
            cpuset: layers
                .iter()
                .find_map(|layer| layer.cpuset.as_ref())
                .map(CpuSet::to_string),
            gpu: layers.iter().find_map(|layer| layer.gpu) == Some(true),
            container: image.map(|image| ContainerPlan {
                image,
                cpus,
                memory,
                user,
                ..ContainerPlan::default()
            }),
            ..Conditions::default()
        })
    }
}
