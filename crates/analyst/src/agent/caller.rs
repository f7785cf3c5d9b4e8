//! Calls to the run's model, counted and kept within its context.

use std::time::Instant;

use vouch_data::Error as DataError;
use vouch_evidence::{Step, StepKind, Usage};
use vouch_model::{Conversation, Error as ModelError, Model, Patience, Reply, Target};

use crate::inquiry::{Inquiry, millis};
use crate::{Error, Options, Result};

const FORGOTTEN: &str = "\n(The rest is left out to save room. Repeat the call to see it again.)";

pub struct Caller {
    model: Box<dyn Model>,
    /// In tokens. It shrinks when a server turns out to take less than was assumed.
    room: usize,
}

/// The model that the user named.
pub fn target(options: &Options) -> Result<Target, ModelError> {
    let unnamed = || ModelError::Setup("no model is named. Give --model PROVIDER:NAME, or set VOUCH_MODEL.".into());
    let name = options.model.as_deref().ok_or_else(unnamed)?;
    Target::new(name, options.base_url.as_deref(), |variable| std::env::var(variable).ok())
}

impl From<ModelError> for Error {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::Cancelled => DataError::Cancelled.into(),
            other => Self::Model(other.to_string()),
        }
    }
}

impl Caller {
    pub fn connect(inquiry: &Inquiry) -> Result<Self> {
        let patience = Patience { time: inquiry.time_left(), is_cancelled: &|| inquiry.watch.cancel.is_cancelled() };
        let model = vouch_model::connect(target(&inquiry.analyst.options)?, &patience)?;
        Ok(Self { room: model.room(), model })
    }

    pub fn room(&self) -> usize {
        self.room.min(self.model.room())
    }

    pub fn is_small(&self) -> bool {
        self.model.is_held()
    }

    pub fn call(&mut self, inquiry: &mut Inquiry, conversation: &mut Conversation) -> Result<Reply, ModelError> {
        let (name, started) = (inquiry.analyst.options.model.clone().unwrap_or_default(), Instant::now());
        inquiry.watch.working(format!("Waiting for {name}"));
        shorten(conversation, self.room());
        let reply = loop {
            let patience =
                Patience { time: inquiry.time_left(), is_cancelled: &|| inquiry.watch.cancel.is_cancelled() };
            match self.model.reply(conversation, &patience) {
                Err(overflow @ ModelError::ContextOverflow { .. }) => {
                    self.room = conversation.tokens() * 3 / 4;
                    if !shorten(conversation, self.room) {
                        return Err(overflow);
                    }
                }
                outcome => break outcome?,
            }
        };
        let usage = inquiry.run.usage.get_or_insert_with(|| Usage { model: name, ..Usage::default() });
        usage.calls += 1;
        usage.input_tokens = usage.input_tokens.saturating_add(reply.tokens.input);
        usage.output_tokens = usage.output_tokens.saturating_add(reply.tokens.output);
        let step = Step::new(StepKind::Model, format!("Call {}", usage.calls));
        inquiry.step(Step { millis: millis(started.elapsed()), ..step });
        Ok(reply)
    }
}

/// Cuts earlier results to their first line, the oldest first, until the conversation fits. The newest results stay
/// whole, as the model has not seen them yet. False if nothing was cut.
fn shorten(conversation: &mut Conversation, room: usize) -> bool {
    let mut shortened = false;
    for at in 0..conversation.exchanges.len().saturating_sub(1) {
        if conversation.tokens() <= room {
            break;
        }
        for result in &mut conversation.exchanges[at].results {
            if let Some(end) = result.find('\n').filter(|end| end + FORGOTTEN.len() < result.len()) {
                result.replace_range(end.., FORGOTTEN);
                shortened = true;
            }
        }
    }
    shortened
}
