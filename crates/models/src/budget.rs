//! What requests may take at once and in all: places in flight, and money.

use std::sync::{Condvar, Mutex, PoisonError};

use benchclaim_types::sync::lock;

use super::chat::Tokens;
use super::{Cost, Price};

impl Price {
    pub(super) fn of(self, tokens: Tokens) -> Cost {
        Cost::of((tokens.input as f64 * self.input + tokens.output as f64 * self.output) / 1e6)
    }
}

/// Admits a request only if there is a place for it, and the cap would hold even at its dearest.
pub(super) struct Budget {
    places: u32,
    cap: Cost,
    state: Mutex<State>,
    freed: Condvar,
}

#[derive(Default)]
struct State {
    in_flight: u32,
    reserved: Cost,
    spent: Cost,
    /// The most that a request has cost. Reasoning may pass `max_tokens`.
    dearest: Cost,
}

/// A place in flight, and the money set aside for it.
pub(super) struct Permit<'a> {
    budget: &'a Budget,
    reserved: Cost,
    /// What the request is charged when the permit is dropped.
    pub charge: Cost,
}

impl Budget {
    pub(super) fn new(places: u32, cap: Option<f64>) -> Self {
        let cap = cap.map_or(Cost(u64::MAX), Cost::of);
        Self {
            places,
            cap,
            state: Mutex::default(),
            freed: Condvar::new(),
        }
    }

    /// Waits for room. `None` if a request that costs `dearest` can never be afforded.
    pub(super) fn admit(&self, dearest: Cost) -> Option<Permit<'_>> {
        let mut state = lock(&self.state);
        loop {
            let dearest = dearest.max(state.dearest);
            if state.spent + dearest > self.cap {
                return None;
            }
            if state.in_flight < self.places && state.spent + state.reserved + dearest <= self.cap {
                state.in_flight += 1;
                state.reserved = state.reserved + dearest;
                return Some(Permit {
                    budget: self,
                    reserved: dearest,
                    charge: Cost(0),
                });
            }
            state = self
                .freed
                .wait(state)
                .unwrap_or_else(PoisonError::into_inner);
        }
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.budget.state);
        state.in_flight -= 1;
        state.reserved = Cost(state.reserved.0.saturating_sub(self.reserved.0));
        state.spent = state.spent + self.charge;
        state.dearest = state.dearest.max(self.charge);
        self.budget.freed.notify_all();
    }
}
