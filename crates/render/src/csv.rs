//! Tables as CSV.

use std::io::{self, Write};

use vouch_evidence::Run;
use vouch_query::Value;

pub struct Writer<W: Write>(W);

impl<W: Write> Writer<W> {
    pub fn new(out: W) -> Self {
        Self(out)
    }

    pub fn header(&mut self, _columns: &[String]) -> io::Result<()> {
        todo!()
    }

    pub fn row(&mut self, _cells: &[Value]) -> io::Result<()> {
        todo!()
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub fn run(_run: &Run, _out: impl Write) -> io::Result<()> {
    todo!()
}
