//! From what the user named to plain files of known formats.

use std::fs::{self, File};
use std::io::{self, BufReader, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use vouch_query::names;
use zip::ZipArchive;

use super::workbook::unreadable;
use crate::load::BLOCK_BYTES;
use crate::{Cancel, Error, Result, limits};

/// What a folder or an archive is searched for. A file that is named by itself may have any name.
const DATA_EXTENSIONS: [&str; 17] = [
    "csv", "tsv", "tab", "psv", "json", "jsonl", "ndjson", "parquet", "pq", "xlsx", "xlsm", "xls", "ods", "sqlite",
    "sqlite3", "db", "duckdb",
];
const PACKED_EXTENSIONS: [&str; 4] = ["gz", "gzip", "zst", "zstd"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Delimited,
    Json,
    Xlsx,
    Xls,
    Ods,
    Parquet,
    Sqlite,
    DuckDb,
}

/// A file that can be read any number of times.
#[derive(Clone, Debug)]
pub(super) struct Input {
    /// What the user knows it as.
    pub label: String,
    /// In lower case, and without that of any compression.
    pub extension: String,
    pub path: PathBuf,
    pub format: Format,
}

/// Files whose like tables are stacked: those of one glob, or one file alone.
pub(super) struct Group {
    pub label: String,
    pub stem: String,
    pub files: Vec<Input>,
}

pub(super) struct Finder<'a> {
    /// Where pipes are stored and compressed files unpacked.
    pub scratch: &'a Path,
    pub cancel: &'a Cancel,
}

pub(super) struct Found {
    pub groups: Vec<Group>,
    /// The source in a form that works from any folder.
    pub source: String,
    /// The folders that the data lies in.
    pub folders: Vec<PathBuf>,
}

impl Finder<'_> {
    pub fn find(&self, source: &str) -> Result<Found> {
        if source == "-" {
            if io::stdin().is_terminal() {
                return Err(Error::Source(
                    "- reads standard input, but nothing is piped to it. Pipe data in, or name a file.".into(),
                ));
            }
            let stored = self.store(io::stdin().lock(), u64::MAX).map_err(|error| error.about("standard input"))?;
            return Ok(Found { groups: self.file(&stored, "stdin")?, source: source.into(), folders: Vec::new() });
        }
        let mut path = std::path::absolute(source).map_err(|_| missing(Path::new(source)))?;
        let (groups, files) = match fs::metadata(&path) {
            Ok(about) if about.is_dir() => (self.folder(&path, source)?, vec![path.join("*")]),
            Ok(about) if about.is_file() => (self.file(&path, &file_name(&path))?, vec![path.clone()]),
            Ok(_) => {
                let stored =
                    open(&path).and_then(|pipe| self.store(pipe, u64::MAX)).map_err(|error| error.about(source))?;
                (self.file(&stored, &file_name(&path))?, Vec::new())
            }
            Err(_) if source.contains(['*', '?', '[']) => {
                let files = matches(source)?;
                let group = self.stacked(&files, file_name(&path), pattern_stem(&path))?;
                // Brackets in the working folder's own name are no part of the pattern.
                path =
                    Path::new(&glob::Pattern::escape(&std::env::current_dir().unwrap_or_default().to_string_lossy()))
                        .join(source);
                (vec![group], files)
            }
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Err(missing(Path::new(source))),
            Err(cause) => return Err(Error::io(format!("cannot open {source}"))(cause)),
        };
        let folders = files.iter().filter_map(|file| file.parent()).unique().map(Path::to_owned).collect();
        Ok(Found { groups, source: path.to_string_lossy().into_owned(), folders })
    }

    /// Each file is a table, and so is a folder of Parquet parts.
    fn folder(&self, folder: &Path, source: &str) -> Result<Vec<Group>> {
        let dataset = |folder: &Path| {
            let name = file_name(&folder.canonicalize().ok()?);
            let parts = parquet_parts(folder).filter(|parts| !parts.is_empty())?;
            Some(self.stacked(&parts, name.clone(), split_name(&name).0))
        };
        if let Some(whole) = dataset(folder) {
            return Ok(vec![whole?]);
        }
        let mut groups = Vec::new();
        for path in entries(folder).map_err(Error::io(format!("cannot list {source}")))? {
            if path.is_dir() {
                groups.extend(dataset(&path).transpose()?);
            } else if path.is_file() && is_data(&file_name(&path)) {
                groups.extend(self.file(&path, &file_name(&path))?);
            }
        }
        if groups.is_empty() {
            return Err(Error::Source(format!(
                "{source} holds no CSV, Excel, JSON, Parquet or database file. Name a file, or a pattern such as '{}/**/*.csv'.",
                source.trim_end_matches('/')
            )));
        }
        Ok(groups)
    }

    fn stacked(&self, paths: &[PathBuf], label: String, stem: String) -> Result<Group> {
        let groups: Vec<Group> =
            paths.iter().map(|path| self.file(path, &file_name(path))).flatten_ok().try_collect()?;
        Ok(Group { label, stem, files: groups.into_iter().flat_map(|group| group.files).collect() })
    }

    /// One group, or one for each file of an archive.
    fn file(&self, path: &Path, name: &str) -> Result<Vec<Group>> {
        self.cancel.check()?;
        let unpack = || {
            let (file, start) = (open(path)?, start_of(path)?);
            let most = limits::expanded(file.metadata().map_err(Error::io("cannot read it"))?.len());
            let plain = match start[..] {
                [0x1f, 0x8b, ..] => self.store(flate2::read::MultiGzDecoder::new(BufReader::new(file)), most)?,
                [0x28, 0xb5, 0x2f, 0xfd, ..] => self.store(zstd::Decoder::new(file).map_err(unreadable)?, most)?,
                [b'P', b'K', 3, 4, ..] if zipped_format(path)?.is_none() => return self.archive(file, most),
                _ => path.to_owned(),
            };
            Ok(vec![single(plain, name)?])
        };
        unpack().map_err(|error| error.about(name))
    }

    fn archive(&self, file: File, mut most: u64) -> Result<Vec<Group>> {
        let (mut archive, mut groups) = (ZipArchive::new(BufReader::new(file)).map_err(unreadable)?, Vec::new());
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(unreadable)?;
            let name = file_name(Path::new(&*entry.name().map_err(unreadable)?));
            if entry.is_file() && is_data(&name) {
                let plain = self.store(entry, most)?;
                most = most.saturating_sub(fs::metadata(&plain).map_or(0, |about| about.len()));
                groups.push(single(plain, &name).map_err(|error| error.about(&name))?);
            }
        }
        if groups.is_empty() {
            return Err(Error::Source(
                "it is an archive with no table in it that vouch reads. Save the data as CSV or xlsx.".into(),
            ));
        }
        Ok(groups)
    }

    /// Copies at most `most` bytes to a file in the scratch folder.
    fn store(&self, mut from: impl Read, most: u64) -> Result<PathBuf> {
        let cannot_write =
            || Error::io(format!("cannot store it in {} (free some space, or set VOUCH_HOME)", self.scratch.display()));
        let made = tempfile::NamedTempFile::new_in(self.scratch).and_then(|file| Ok(file.keep()?));
        let (mut file, path) = made.map_err(cannot_write())?;
        let (mut buffer, mut stored) = (vec![0; BLOCK_BYTES], 0);
        while let read @ 1.. = from
            .read(&mut buffer)
            .map_err(|cause| Error::Source(format!("it is cut off or damaged ({cause}). Copy it again.")))?
        {
            stored += read as u64;
            if stored > most {
                return Err(limits::expands_too_far());
            }
            self.cancel.check()?;
            file.write_all(&buffer[..read]).map_err(cannot_write())?;
        }
        Ok(path)
    }
}

fn single(path: PathBuf, name: &str) -> Result<Group> {
    let (stem, extension) = split_name(name);
    let format = format_of(&path, &extension)?;
    // The engine allows a file by its true path.
    let path = path.canonicalize().map_err(Error::io("cannot open it"))?;
    Ok(Group { label: name.into(), stem, files: vec![Input { label: name.into(), extension, path, format }] })
}

/// By its first bytes, since a name is often wrong: many an `.xls` is text.
fn format_of(path: &Path, extension: &str) -> Result<Format> {
    let start = start_of(path)?;
    let mut text = start.iter().filter(|byte| byte.is_ascii_graphic());
    let looks_like_json =
        matches!((text.next(), text.next()), (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'{' | b']')));
    Ok(match (&start[..], extension) {
        ([], _) => Format::Delimited,
        ([b'P', b'A', b'R', b'1', ..], _) => Format::Parquet,
        ([0xd0, 0xcf, 0x11, 0xe0, ..], _) => Format::Xls,
        ([b'P', b'K', 3, 4, ..], _) => zipped_format(path)?.unwrap_or(Format::Xlsx),
        _ if start.starts_with(b"SQLite format 3\0") => Format::Sqlite,
        _ if start.get(8..12) == Some(b"DUCK") && start.contains(&0) => Format::DuckDb,
        (_, "parquet" | "sqlite" | "sqlite3" | "duckdb") => {
            return Err(Error::Source(format!(
                "it does not start as a .{extension} file does, so it is damaged or misnamed. Export it again."
            )));
        }
        (_, "json" | "jsonl" | "ndjson") => Format::Json,
        _ if looks_like_json => Format::Json,
        _ => Format::Delimited,
    })
}

/// None for an archive that is no workbook.
fn zipped_format(path: &Path) -> Result<Option<Format>> {
    let archive = ZipArchive::new(BufReader::new(open(path)?)).map_err(unreadable)?;
    let markers =
        [("[Content_Types].xml", Format::Xlsx), ("xl/workbook.xml", Format::Xlsx), ("content.xml", Format::Ods)];
    Ok(markers.into_iter().find(|(name, _)| archive.index_for_name(name).is_some()).map(|(_, format)| format))
}

fn open(path: &Path) -> Result<File> {
    File::open(path).map_err(Error::io("cannot open it"))
}

fn start_of(path: &Path) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    open(path)?.take(256).read_to_end(&mut start).map_err(Error::io("cannot read it"))?;
    Ok(start)
}

fn matches(pattern: &str) -> Result<Vec<PathBuf>> {
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let found = glob::glob_with(pattern, options).map_err(|_| missing(Path::new(pattern)))?;
    let found: Vec<PathBuf> = found.try_collect().map_err(|cause| Error::Source(format!("{pattern}: {cause}")))?;
    let files = found.into_iter().filter(|path| path.is_file() && !is_hidden(&file_name(path))).collect_vec();
    if files.is_empty() {
        return Err(Error::Source(format!(
            "no file matches {pattern}. Check the pattern and the folder that you are in."
        )));
    }
    Ok(files)
}

/// `sales-*.csv` is `sales`, and `orders/*.csv` is `orders`.
fn pattern_stem(pattern: &Path) -> String {
    let fixed = |part: &Path| {
        let stem = split_name(&file_name(part)).0;
        let pieces = stem.split(['*', '?', '[', ']']).map(|piece| piece.trim_matches(|c: char| !c.is_alphanumeric()));
        let outside_brackets = pieces.take(if stem.contains('[') { 1 } else { usize::MAX });
        Some(outside_brackets.filter(|piece| !piece.is_empty()).join("_"))
            .filter(|stem| stem.contains(char::is_alphabetic) && stem != "part")
    };
    pattern.ancestors().find_map(fixed).unwrap_or_default()
}

/// The files of a folder that Spark, Hive or Arrow wrote as one table. None for any other folder.
fn parquet_parts(folder: &Path) -> Option<Vec<PathBuf>> {
    let is_partition = file_name(folder).contains('=') || split_name(&file_name(folder)).1 == "parquet";
    let parts = entries(folder).ok()?.into_iter().filter(|path| !file_name(path).starts_with('_')).map(|path| {
        let name = file_name(&path);
        if path.is_dir() {
            return parquet_parts(&path).filter(|_| name.contains('=') && !path.is_symlink());
        }
        let is_part = is_partition || ["part-", "part.", "data_0"].iter().any(|start| name.starts_with(start));
        (is_part && split_name(&name).1 == "parquet").then(|| vec![path])
    });
    Some(parts.collect::<Option<Vec<_>>>()?.concat())
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let paths: Vec<PathBuf> = fs::read_dir(folder)?.map_ok(|entry| entry.path()).try_collect()?;
    Ok(paths.into_iter().filter(|path| !is_hidden(&file_name(path))).sorted().collect())
}

/// Excel keeps a lock file named `~$...` beside a workbook that is open, and Windows keeps thumbnails in any folder.
fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name.starts_with("~$") || name == "Thumbs.db"
}

fn is_data(name: &str) -> bool {
    !is_hidden(name) && DATA_EXTENSIONS.contains(&split_name(name).1.as_str())
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// `Orders.CSV.gz` is `Orders` and `csv`.
fn split_name(name: &str) -> (String, String) {
    match name.rsplit_once('.').map(|(stem, extension)| (stem, extension.to_lowercase())) {
        Some((stem, extension)) if PACKED_EXTENSIONS.contains(&extension.as_str()) => split_name(stem),
        Some((stem, extension)) => (stem.into(), extension),
        None => (name.into(), String::new()),
    }
}

fn missing(path: &Path) -> Error {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let beside = entries(folder)
        .unwrap_or_default()
        .iter()
        .map(|path| file_name(path))
        .filter(|name| is_data(name))
        .collect_vec();
    let advice = match names::nearest(&file_name(path), beside.iter().map(String::as_str), 1)[..] {
        [near] => format!("Did you mean {}?", path.with_file_name(near).display()),
        _ => "Check the path, or try sample:shop.".into(),
    };
    Error::Source(format!("{}: there is no such file. {advice}", path.display()))
}
