//! SVG marks, added from the top down.

use std::fmt;

use maud::{Markup, PreEscaped, html};

use super::legend::{Legend, Paint};
use super::type_size::LINE;

pub type Point = (f64, f64);

/// How the values behind a mark are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tips {
    /// By the viewer itself.
    Native,
    /// By the page's script.
    Scripted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Area {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Area {
    pub fn between((x1, y1): Point, (x2, y2): Point) -> Self {
        Self { left: x1.min(x2), top: y1.min(y2), right: x1.max(x2), bottom: y1.max(y2) }
    }
}

/// A coordinate to a tenth of a pixel.
pub struct Px(pub f64);

impl fmt::Display for Px {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ((self.0 * 10.0).round() / 10.0 + 0.0).fmt(f)
    }
}

impl maud::Render for Px {
    fn render_to(&self, buffer: &mut String) {
        *buffer += &self.to_string();
    }
}

#[derive(Debug)]
pub struct Canvas {
    pub width: f64,
    /// How far down it is filled.
    pub height: f64,
    /// The height of a plot whose values run upwards.
    pub plot_height: f64,
    /// The most categories that get a row each.
    pub most_rows: usize,
    /// The title above it, which a caption need not repeat.
    pub title: String,
    pub legend: Legend,
    /// What a reader must know of the picture, such as what is left out.
    pub notes: Vec<String>,
    tips: Tips,
    marks: String,
}

impl Canvas {
    pub fn new(width: f64, most_rows: usize, tips: Tips) -> Self {
        let (title, legend, notes, marks) = Default::default();
        Self {
            width,
            height: 0.0,
            plot_height: (width * 0.34).max(170.0),
            most_rows,
            title,
            legend,
            notes,
            tips,
            marks,
        }
    }

    pub fn marks(&self) -> PreEscaped<&str> {
        PreEscaped(&self.marks)
    }

    pub fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    fn add(&mut self, mark: Markup) {
        self.marks += &mark.into_string();
    }

    /// Puts another canvas below what is here.
    pub fn append(&mut self, other: &Self) {
        self.add(html! { g transform={ "translate(0 " (Px(self.height)) ")" } { (other.marks()) } });
        self.height += other.height;
    }

    /// Marks that share a colour, a switch in the legend, and what is shown on pointing at them.
    pub fn group(&mut self, paint: &Paint, tip: Option<&str>, draw: impl FnOnce(&mut Self)) {
        let before = std::mem::take(&mut self.marks);
        draw(self);
        let inner = std::mem::replace(&mut self.marks, before);
        let (native, scripted) = if self.tips == Tips::Native { (tip, None) } else { (None, tip) };
        self.add(html! {
            g class=[class(&paint.class)] data-series=[paint.switch] data-tip=[scripted] {
                @if let Some(tip) = native { title { (tip) } }
                (PreEscaped(inner))
            }
        });
    }

    /// One line of text, centred on `y`.
    pub fn text(&mut self, (x, y): Point, anchor: Anchor, classes: &str, text: &str) {
        let anchor = match anchor {
            Anchor::Start => None,
            Anchor::Middle => Some("middle"),
            Anchor::End => Some("end"),
        };
        self.add(html! { text x=(Px(x)) y=(Px(y + 4.0)) text-anchor=[anchor] class=(classes) fill="currentColor" { (text) } });
    }

    /// Lines of text, centred on `y`.
    pub fn lines(&mut self, (x, y): Point, anchor: Anchor, classes: &str, lines: &[String]) {
        for (at, line) in lines.iter().enumerate() {
            self.text((x, y + (at as f64 - (lines.len() - 1) as f64 / 2.0) * LINE), anchor, classes, line);
        }
    }

    /// Text that runs upwards from a point.
    pub fn upright_text(&mut self, (x, y): Point, classes: &str, text: &str) {
        let turn = format!("translate({} {}) rotate(-90)", Px(x + 4.0), Px(y));
        self.add(html! { text transform=(turn) class=(classes) fill="currentColor" { (text) } });
    }

    /// A line of small print across the top of what follows.
    pub fn caption(&mut self, text: &str) {
        if self.title.starts_with(text) {
            return;
        }
        for line in super::type_size::wrap(text, self.width, 2) {
            self.text((0.0, self.height + LINE / 2.0), Anchor::Start, "quiet", &line);
            self.height += LINE + 2.0;
        }
    }

    pub fn rect(&mut self, area: Area, classes: &str) {
        self.tinted(area, classes, 1.0);
    }

    /// With an opacity of zero, a rectangle only catches the pointer.
    pub fn tinted(&mut self, Area { left, top, right, bottom }: Area, classes: &str, opacity: f64) {
        self.add(html! {
            rect x=(Px(left)) y=(Px(top)) width=(Px(right - left)) height=(Px(bottom - top)) class=[class(classes)]
                fill="currentColor" fill-opacity=[(opacity < 1.0).then(|| format!("{opacity:.2}"))] {}
        });
    }

    pub fn dot(&mut self, (x, y): Point, radius: f64, classes: &str, opacity: f64) {
        self.add(html! {
            circle cx=(Px(x)) cy=(Px(y)) r=(Px(radius)) class=[class(classes)] fill="currentColor"
                fill-opacity=[(opacity < 1.0).then_some(opacity)] {}
        });
    }

    pub fn rule(&mut self, from: Point, to: Point, classes: &str) {
        self.stroke(&path([from, to]), classes, Stroke::solid(1.0));
    }

    pub fn stroke(&mut self, path: &str, classes: &str, Stroke { width, dashes, opacity }: Stroke) {
        self.add(html! {
            path d=(path) class=[class(classes)] fill="none" stroke="currentColor" stroke-width=(width)
                stroke-linecap="round" stroke-linejoin="round" stroke-dasharray=[dashes]
                stroke-opacity=[(opacity < 1.0).then_some(opacity)] {}
        });
    }

    pub fn fill(&mut self, path: &str, opacity: f64) {
        self.add(html! { path d=(path) fill="currentColor" fill-opacity=[(opacity < 1.0).then_some(opacity)] {} });
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Stroke {
    pub width: f64,
    pub dashes: Option<&'static str>,
    pub opacity: f64,
}

impl Stroke {
    pub fn solid(width: f64) -> Self {
        Self { width, dashes: None, opacity: 1.0 }
    }
}

fn class(classes: &str) -> Option<&str> {
    Some(classes).filter(|classes| !classes.is_empty())
}

/// The path through some points.
pub fn path(points: impl IntoIterator<Item = Point>) -> String {
    let step = |(at, (x, y))| format!("{}{} {}", if at == 0 { 'M' } else { 'L' }, Px(x), Px(y));
    points.into_iter().enumerate().map(step).collect()
}
