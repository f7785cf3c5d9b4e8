//! Model providers behind one blocking trait, with timeouts, retries and the repair of untidy replies.
//!
//! Nothing here knows of data, or of what a tool does.

mod conversation;
mod error;
mod held;
mod hosted;
mod ollama;
mod target;
mod transport;
mod untidy;

pub use conversation::{Call, Conversation, Exchange, Reply, Tokens, Tool, estimate_tokens};
pub use error::{Error, Result};
pub use target::Target;
pub use transport::Patience;

pub trait Model {
    /// The model's next reply. Passing faults are retried for as long as `patience` allows.
    fn reply(&mut self, conversation: &Conversation, patience: &Patience) -> Result<Reply>;

    /// How many tokens a request may hold, with room left for the reply.
    fn room(&self) -> usize;

    /// Replies are held to a JSON schema, one call each. Such a model does best with few tools and a short prompt.
    fn is_held(&self) -> bool;
}

/// Only Ollama is contacted here, to learn the model's size and context.
pub fn connect(target: Target, patience: &Patience) -> Result<Box<dyn Model>> {
    Ok(match target.provider {
        target::Provider::Ollama => Box::new(ollama::Ollama::connect(target, patience)?),
        _ => Box::new(hosted::Hosted::new(target)?),
    })
}
