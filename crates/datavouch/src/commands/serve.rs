//! `vouch serve`

use crate::Exit;
use crate::context::Context;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> Exit {
    todo!()
}
