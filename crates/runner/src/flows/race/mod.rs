//! `bench race`: some commands, through the plan, the run loop and the judge of a claim.
//!
//! `start` takes a race from its flags to its end. `findings` reads what was seen for the terminal, and
//! `save` turns the race into a config and a corpus.

mod bounds;
mod findings;
mod save;
mod start;
