//! How an interface follows a run, and stops it.

use serde::Serialize;
use vouch_data::Cancel;
use vouch_evidence::Step;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// What is being worked on now.
    Working { on: String },
    /// A step that is now in the trail.
    Step(Step),
}

pub struct Watch {
    pub cancel: Cancel,
    listener: Box<dyn Fn(Event) + Send + Sync>,
}

impl Watch {
    pub fn new(cancel: Cancel, listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self { cancel, listener: Box::new(listener) }
    }

    pub(crate) fn tell(&self, event: Event) {
        (self.listener)(event);
    }

    pub(crate) fn working(&self, on: impl Into<String>) {
        self.tell(Event::Working { on: on.into() });
    }
}

/// A watch that hears nothing and never cancels.
impl Default for Watch {
    fn default() -> Self {
        Self::new(Cancel::default(), |_| {})
    }
}
