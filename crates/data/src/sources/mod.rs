//! Reads files into the embedded engine.

mod sample;

use vouch_query::plan::{quote_name, quote_value};
use vouch_query::{Catalog, Table};

use crate::engine::{Embedded, Engine, Rows};
use crate::{Cancel, Error, OpenOptions, Result};

pub(crate) struct Opened {
    pub engine: Box<dyn Engine>,
    pub catalog: Catalog,
    pub sources: Vec<String>,
    pub notes: Vec<String>,
}

pub(crate) fn open(sources: &[String], options: &OpenOptions, cancel: &Cancel) -> Result<Opened> {
    let mut engine = Embedded::open(&options.home, std::env::var("VOUCH_MEMORY").ok().as_deref())?;
    let (mut catalog, mut named) = (Catalog::default(), Vec::new());
    for source in sources {
        cancel.check()?;
        if source == "sample:shop" {
            catalog.tables.push(sample::load(&mut engine, sample::TABLE, options.today)?);
            named.push(source.clone());
            continue;
        }
        let path = std::fs::canonicalize(source).map_err(Error::io(format!("cannot read {source}")))?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().replace(|c: char| !c.is_alphanumeric(), "_");
        let (quoted, file) = (quote_name(&name), quote_value(&path.to_string_lossy().as_ref().into()));
        let from = if source.ends_with(".parquet") {
            format!("read_parquet({file})")
        } else {
            format!(
                "read_csv({file}, sample_size = -1, nullstr = ['', 'NA'], auto_type_candidates = ['BIGINT', 'DOUBLE', 'DATE', 'TIMESTAMP'])"
            )
        };
        engine.execute(&format!("CREATE TABLE {quoted} AS FROM {from}"))?;
        let columns = engine.columns(&quoted)?;
        engine.sample_from(&name, Rows::of(format!("memory.main.{quoted}"), &columns, true));
        catalog.tables.push(Table { name, columns, ..Table::default() });
        named.push(path.to_string_lossy().into_owned());
    }
    engine.lock(&[engine.scratch().to_string_lossy().into_owned()])?;
    Ok(Opened { engine: Box::new(engine), catalog, sources: named, notes: Vec::new() })
}
