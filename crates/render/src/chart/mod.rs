//! Charts as SVG and PNG, drawn from a spec and the evidence that it points at.

mod bars;
mod boxes;
mod canvas;
pub(crate) mod data;
mod frame;
mod heat;
mod legend;
mod lines;
mod pie;
mod scale;
mod scatter;
mod type_size;

use maud::{PreEscaped, html};
use resvg::{tiny_skia, usvg};
use vouch_evidence::{Chart, ChartKind, Evidence};

use self::canvas::{Anchor, Area};
pub(crate) use self::canvas::{Canvas, Tips};
use self::data::Data;
pub(crate) use self::data::is_among;
use self::type_size::{FONT, LINE};
pub use crate::outline::charts as all;
use crate::plain::{clean, counted};

pub(crate) const STYLE: &str = include_str!("../../assets/chart.css");

const FILE_WIDTH: f64 = 800.0;
const FILE_MARGIN: f64 = 24.0;
/// A file has no table beside it, so it lists many more categories than a page does.
const FILE_ROWS: usize = 250;
/// A PNG has this many pixels to a unit, to stay sharp on a slide.
const PNG_SCALE: f32 = 2.0;
/// The size of `.title` in the style sheet, over that of other text.
const TITLE_SCALE: f64 = 17.0 / 12.0;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the chart names a column, {0}, that its result does not have")]
    NoColumn(String),
    #[error("the result holds no numbers to chart. Save it as .csv or .html.")]
    NoNumbers,
    #[error("the chart could not be turned into a PNG ({0}). Save it as .svg.")]
    Raster(String),
}

/// A file that stands alone, with its title and legend. It follows the viewer's light or dark scheme.
pub fn svg(chart: &Chart, evidence: &Evidence) -> Result<String, Error> {
    let width = FILE_WIDTH - 2.0 * FILE_MARGIN;
    let plot = draw(chart, evidence, Canvas::new(width, FILE_ROWS, Tips::Native))?;
    let mut sheet = Canvas::new(width, 0, Tips::Native);
    let title = clean(&chart.title);
    for line in type_size::wrap(&title, width / TITLE_SCALE, 4) {
        sheet.text((0.0, sheet.height + 8.0), Anchor::Start, "ink title", &line);
        sheet.height += LINE * TITLE_SCALE + 2.0;
    }
    sheet.height += 6.0;
    plot.legend.draw(&mut sheet);
    sheet.append(&plot);
    sheet.height += if plot.notes.is_empty() { 0.0 } else { LINE / 2.0 };
    for line in plot.notes.iter().flat_map(|note| type_size::wrap(note, width, 3)) {
        sheet.height += LINE;
        sheet.text((0.0, sheet.height - LINE / 4.0), Anchor::Start, "quiet", &line);
    }
    let mut file = Canvas::new(FILE_WIDTH, 0, Tips::Native);
    let height = (sheet.height + 2.0 * FILE_MARGIN).ceil();
    file.rect(Area { left: 0.0, top: 0.0, right: FILE_WIDTH, bottom: height }, "paper");
    let svg = html! {
        svg.plot xmlns="http://www.w3.org/2000/svg" width=(FILE_WIDTH) height=(height)
            viewBox={ "0 0 " (FILE_WIDTH) " " (height) } role="img" aria-label=(title) {
            style { (PreEscaped(STYLE)) }
            (file.marks())
            g transform={ "translate(" (FILE_MARGIN) " " (FILE_MARGIN) ")" } { (sheet.marks()) }
        }
    };
    Ok(svg.into_string())
}

/// The same picture in light colours. The machine's fonts are read only for letters that the built-in one lacks.
pub fn png(chart: &Chart, evidence: &Evidence) -> Result<Vec<u8>, Error> {
    let svg = svg(chart, evidence)?;
    let mut options = usvg::Options::default();
    options.fontdb_mut().load_font_data(FONT.to_vec());
    if !type_size::has_letters_for(&svg) {
        options.fontdb_mut().load_system_fonts();
    }
    let tree = usvg::Tree::from_str(&svg, &options).map_err(|cause| Error::Raster(cause.to_string()))?;
    let size = tree.size().to_int_size().scale_by(PNG_SCALE);
    let pixels = size.and_then(|size| tiny_skia::Pixmap::new(size.width(), size.height()));
    let mut pixels = pixels.ok_or_else(|| Error::Raster("it is too large".into()))?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(PNG_SCALE, PNG_SCALE), &mut pixels.as_mut());
    pixels.encode_png().map_err(|cause| Error::Raster(cause.to_string()))
}

/// Draws the chart's panels, one below the other. A kind that cannot show the data gives way to one that can.
pub(crate) fn draw(chart: &Chart, evidence: &Evidence, mut canvas: Canvas) -> Result<Canvas, Error> {
    let panels = Data::panels(chart, evidence)?;
    if panels.len() > 1 {
        canvas.plot_height *= 0.7;
    } else {
        canvas.title = clean(&chart.title);
    }
    for (at, data) in panels.iter().enumerate() {
        canvas.height += if at > 0 { LINE } else { 0.0 };
        let is_one_series = data.series.len() == 1;
        match chart.kind {
            ChartKind::Line => lines::draw(&mut canvas, data, false),
            ChartKind::Area => lines::draw(&mut canvas, data, true),
            ChartKind::Scatter => scatter::draw(&mut canvas, data),
            ChartKind::Pie if is_one_series && pie::can_show(data) => pie::draw(&mut canvas, data),
            ChartKind::Histogram if is_one_series => bars::histogram(&mut canvas, data),
            ChartKind::Box if data.series.len() == 5 => boxes::draw(&mut canvas, data),
            ChartKind::Waterfall if is_one_series => bars::waterfall(&mut canvas, data),
            ChartKind::HeatMap if !is_one_series => heat::draw(&mut canvas, data),
            ChartKind::StackedBar | ChartKind::Histogram if !is_one_series => bars::stacked(&mut canvas, data),
            _ if bars::are_too_many(&canvas, data) => heat::draw(&mut canvas, data),
            kind => bars::side_by_side(&mut canvas, data, kind == ChartKind::HorizontalBar),
        }
    }
    let partial: Vec<&str> = panels[0].keys.iter().filter(|key| key.partial).map(|key| key.label.as_str()).collect();
    if !partial.is_empty() {
        canvas.note(format!("The data covers only part of {}.", partial.join(" and ")));
    }
    if evidence.is_truncated() {
        let (drawn, all) = (counted(evidence.rows.len(), "row"), counted(evidence.row_count, "row"));
        canvas.note(format!("Drawn from the first {drawn} of {all}."));
    }
    Ok(canvas)
}
