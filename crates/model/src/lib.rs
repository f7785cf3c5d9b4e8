//! Model providers, retries and untidy replies.
