//! Which driver each tool gets.

use benchclaim_claim::{Drive, Plan, Spec};
use benchclaim_scoring::Answer;

use super::Driver;
use super::batch::Batch;
use super::collector::Process;
use super::command::Command;
use super::function::Function;
use super::ladder::Ladder;
use super::model::Models;
use super::serve::Serve;
use super::server::Server;
use crate::base::RunError;
use crate::measure::Subject;
use crate::site::Site;

/// A driver for each tool of one scenario, or `None` for one that is missing.
pub(crate) type Drivers<'a> = Vec<Option<Box<dyn Driver + 'a>>>;

/// The driver of `spec`, unless it is optional and cannot be started. A helper is no `measured` tool.
fn start<'a>(
    site: &'a Site<'a>,
    spec: &'a Spec,
    measured: Option<(usize, &Models<'a>)>,
) -> Result<Option<Box<dyn Driver + 'a>>, RunError> {
    let tool = measured.map(|(tool, _)| tool);
    let process = || Process::find(site, spec, tool);
    Ok(Some(match (spec.drive, measured) {
        (Drive::Command, _) => Box::new(Command::new(process()?, tool)?),
        (Drive::Serve, _) => Box::new(Serve(process()?)),
        (Drive::Batch, _) => Box::new(Batch(process()?)),
        (Drive::Function, _) => Box::new(Function::new(process()?)?),
        (Drive::Server, Some((_, models))) => {
            Box::new(Server::new(process()?, models.subject, models.corpus)?)
        }
        (Drive::Api, Some((_, models))) => return models.start(site, spec),
        _ => return Ok(None),
    }))
}

/// The driver of a decoder, a judge or a scorer.
pub(crate) fn start_helper<'a>(
    site: &'a Site<'a>,
    spec: &'a Spec,
) -> Result<Box<dyn Driver + 'a>, RunError> {
    let problem = "a model or a server cannot take this part; give it a command";
    start(site, spec, None)?.ok_or_else(|| RunError::tool(&spec.name, problem))
}

/// The drivers for each of `parts`, which are the scenarios of `plan`. What starting them shows goes
/// into the pins of `plan`. With `kept` answers, no model is asked.
pub(crate) fn start_tools<'a>(
    site: &'a Site<'a>,
    plan: &mut Plan,
    parts: &'a [Plan],
    subject: Subject<'a>,
    kept: Option<&'a [Answer]>,
) -> Result<Vec<Drivers<'a>>, RunError> {
    let models = Models::new(subject, &parts[0].corpus, kept);
    let of_part = |part: &'a Plan| {
        let each =
            (part.tools.iter().zip(&mut plan.tools).enumerate()).map(|(index, (own, tool))| {
                let Some(pins) = &mut tool.pins else {
                    return Ok(None);
                };
                let driver = start(site, &own.spec, Some((index, &models)))?;
                match &driver {
                    Some(driver) => driver.pin(pins)?,
                    None => tool.pins = None,
                }
                let (settings, store) = (&own.spec.ladder[..], &site.outputs);
                Ok(driver.map(|driver| match settings {
                    [] => driver,
                    _ => Box::new(Ladder {
                        driver,
                        settings,
                        store,
                    }),
                }))
            });
        each.collect()
    };
    parts.iter().map(of_part).collect()
}
