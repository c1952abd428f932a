//! What requests may take at once and in all: places in flight, and money.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use super::{Price, Tokens};

/// Money, in billionths of the currency that prices are given in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cost(pub u64);

impl Cost {
    const PER_UNIT: f64 = 1e9;

    /// In whole units of the currency.
    pub fn as_f64(self) -> f64 {
        self.0 as f64 / Self::PER_UNIT
    }

    pub(super) fn of(amount: f64) -> Self {
        Self((amount * Self::PER_UNIT).round() as u64)
    }
}

impl std::ops::Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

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
        let mut state = self.lock();
        loop {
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

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        let mut state = self.budget.lock();
        state.in_flight -= 1;
        state.reserved = Cost(state.reserved.0.saturating_sub(self.reserved.0));
        state.spent = state.spent + self.charge;
        self.budget.freed.notify_all();
    }
}
