//! `vouch serve`

use std::io::{self, IsTerminal};
use std::net::{Ipv4Addr, TcpListener};
use std::process::ExitCode;

use crate::context::Context;
use crate::web::Server;
use crate::{Exit, output};

/// Tried first, so that a run's address stays the same from one start to the next.
const USUAL_PORT: u16 = 8624;

#[derive(clap::Args)]
pub struct Args {
    /// Sources to offer on the page, beside the sample and dropped files
    #[arg(value_name = "SOURCE")]
    sources: Vec<String>,
    /// The port on 127.0.0.1; 0 takes any free one [default: 8624, or a free one]
    #[arg(long)]
    port: Option<u16>,
    /// Print the address, and do not open it in a browser
    #[arg(long)]
    no_open: bool,
    /// The largest file that the page takes
    #[arg(long, value_name = "MB", default_value_t = 2000)]
    upload_limit: u32,
}

pub fn run(args: Args, context: &Context) -> Exit {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let listener = match args.port {
        Some(port) => {
            bind(port).map_err(|cause| format!("cannot listen on port {port}: {cause}. Choose another with --port."))?
        }
        None => bind(USUAL_PORT).or_else(|_| bind(0))?,
    };
    let upload_limit = u64::from(args.upload_limit) * 1_000_000;
    let server = Server::new(listener, &args.sources, context.options.clone(), upload_limit)?;
    let address = server.address();
    eprintln!("vouch is ready at this address. Ctrl-C stops it.");
    output::print(&address)?;
    if !args.no_open && io::stdout().is_terminal() {
        // Where there is no browser, the printed address serves.
        let _ = open::that_detached(&address);
    }
    server.run()?;
    Ok(ExitCode::SUCCESS)
}
