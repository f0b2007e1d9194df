//! The run up to its first irreversible step, which a preview describes and a commit repeats.
//!
//! Invariant: up to that step, a commit draws the random bytes and reads the times that its preview
//! did. From that step on, both come from the system.

use std::vec;

use chacha20::ChaCha20Rng;
use chacha20::rand_core::{Rng, SeedableRng};

use super::{FirstStep, Gate, StepDescription, StepDetail};

/// The most readings of the clock that a preview records. A loop that waits on the clock makes
/// millions, and they would all be stored with its plan.
pub(super) const MAX_CLOCK_READINGS: usize = 100_000;

/// What becomes of an SQL write that is made before the supervisor hears of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trial {
    /// It is rolled back first, because the run will be stopped.
    RolledBack,
    /// It is held uncommitted until the supervisor has answered.
    Held,
    /// It is rolled back if it turns out to be a way out that must wait, and is otherwise held.
    Undecided,
}

/// What makes a run repeatable. The gate drops it at the first step.
pub(super) struct Replay {
    random: ChaCha20Rng,
    clock: Readings,
    trial: Trial,
}

enum Readings {
    /// A preview's, so far.
    Recorded(Vec<f64>),
    /// Those that a commit has yet to be given.
    Replayed(vec::IntoIter<f64>),
}

impl Replay {
    pub(super) fn of(first_step: FirstStep) -> Option<Self> {
        let (seed, clock, trial) = match first_step {
            FirstStep::Undescribed => return None,
            FirstStep::Preview { seed } => {
                (seed, Readings::Recorded(Vec::new()), Trial::RolledBack)
            }
            FirstStep::Watched { seed } => (seed, Readings::Recorded(Vec::new()), Trial::Undecided),
            FirstStep::Commit { seed, clock } => {
                (seed, Readings::Replayed(clock.into_iter()), Trial::Held)
            }
        };
        Some(Self { random: ChaCha20Rng::from_seed(seed), clock, trial })
    }

    /// Gives the next bytes that follow from the seed.
    pub(super) fn fill(&mut self, bytes: &mut [u8]) {
        self.random.fill_bytes(bytes);
    }
}

impl Gate {
    /// Whether the next step is the first, and the supervisor wants it described.
    pub(crate) fn describes_next_step(&self) -> bool {
        self.replay.borrow().is_some()
    }

    /// How a write is tried, if it would be a first step that the supervisor wants described.
    pub(super) fn trial(&self) -> Option<Trial> {
        Some(self.replay.borrow().as_ref()?.trial)
    }

    /// The time that the program is given for one that came from the system's clock.
    pub(super) fn replayed_time(&self, actual: f64) -> f64 {
        let mut replay = self.replay.borrow_mut();
        let Some(replay) = replay.as_mut() else { return actual };
        match &mut replay.clock {
            Readings::Recorded(readings) => {
                if readings.len() < MAX_CLOCK_READINGS {
                    readings.push(actual);
                }
                actual
            }
            // Repeating the last reading would keep a loop that waits on the clock from ending.
            Readings::Replayed(readings) => readings.next().unwrap_or(actual),
        }
    }

    /// Describes a step if it is the first, and the supervisor wants that. The replay ends here.
    pub(super) fn describe_if_first(
        &self,
        detail: impl FnOnce() -> StepDetail,
    ) -> Option<StepDescription> {
        let clock = match self.replay.take()?.clock {
            Readings::Recorded(readings) => readings,
            Readings::Replayed(_) => Vec::new(),
        };
        Some(StepDescription { detail: detail(), clock })
    }
}
