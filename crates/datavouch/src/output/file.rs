//! Saves a run to a file, in the format that its ending names.

use std::fs::{self, Permissions};
use std::io::{BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use vouch_analyst::Analyst;
use vouch_evidence::Run;
use vouch_render::{chart, html, markdown, picture};

use crate::Failure;
use crate::context::Context;

const ENDINGS: [&str; 7] = ["html", "htm", "md", "csv", "json", "svg", "png"];

fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Reads an `-o` argument, so that a wrong ending is told before any work is done.
pub fn writable(name: &str) -> Result<PathBuf, &'static str> {
    let known = ENDINGS.contains(&ending(name.as_ref()).as_str());
    known.then(|| name.into()).ok_or("the name must end in .html, .md, .csv, .json, .svg or .png")
}

pub fn save(run: &Run, analyst: Option<&Analyst>, path: &Path, context: &Context) -> Result<(), Failure> {
    if is_source(path, run) {
        return Err(format!(
            "{} is one of the sources, which vouch never changes. Choose another name.",
            path.display()
        )
        .into());
    }
    let bytes = match ending(path).as_str() {
        "csv" => return replace(path, |out| super::write_csv(run, analyst, out, context)),
        "json" => serde_json::to_vec(run)?,
        "md" => {
            let document = markdown::document(run, &path.file_stem().unwrap_or_default().to_string_lossy());
            for (name, bytes) in &document.files {
                replace(&path.with_file_name(name), |out| Ok(out.write_all(bytes)?))?;
            }
            document.text.into_bytes()
        }
        picture @ ("svg" | "png") => draw(run, picture == "png")?,
        _ => html::page(run).into_bytes(),
    };
    replace(path, |out| Ok(out.write_all(&bytes)?))
}

/// Is this an existing file that the run read, by its name or as part of a folder or a glob?
fn is_source(path: &Path, run: &Run) -> bool {
    let Ok(path) = path.canonicalize() else { return false };
    // Each name is resolved by itself, as a pattern may hold `..` and a folder may hold links.
    let is_it = |file: PathBuf| file.canonicalize().is_ok_and(|file| file == path);
    let is_data = |file: &PathBuf| matches!(ending(file).as_str(), "csv" | "json");
    run.sources.iter().any(|source| match fs::read_dir(source) {
        Ok(folder) => folder.flatten().map(|entry| entry.path()).filter(is_data).any(is_it),
        Err(_) => is_it(source.into()) || glob::glob(source).is_ok_and(|files| files.flatten().any(is_it)),
    })
}

/// The run's picture, or else its first chart.
fn draw(run: &Run, as_png: bool) -> Result<Vec<u8>, Failure> {
    if let Some(drawn) = picture::of_run(run).filter(|_| as_png) {
        return Ok(drawn.png);
    }
    let none = "this result has no chart to save. Ask for it by a group or over time, or save it as .csv or .html.";
    let (spec, evidence) = chart::all(run).into_iter().next().ok_or(none)?;
    Ok(if as_png { chart::png(spec, evidence)? } else { chart::svg(spec, evidence)?.into_bytes() })
}

/// Writes beside the file and then renames, so that a failed write leaves the old file as it was.
fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<(), Failure>) -> Result<(), Failure> {
    let attempt = || -> Result<(), Failure> {
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().filter(|folder| folder.is_dir()).ok_or("its folder does not exist")?;
        // The umask narrows these, as for any new file.
        let draft =
            tempfile::Builder::new().prefix(".vouch").permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
        if let Ok(existing) = fs::metadata(&target) {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        let mut out = BufWriter::new(draft.as_file());
        write(&mut out)?;
        out.into_inner().map_err(|unflushed| unflushed.into_error())?.sync_all()?;
        draft.persist(&target).map_err(|failed| failed.error)?;
        Ok(())
    };
    attempt().map_err(|cause| format!("cannot write {}: {cause}", path.display()).into())
}
