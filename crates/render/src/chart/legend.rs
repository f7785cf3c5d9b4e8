//! Which colour each series gets, and the list that says so.

use itertools::Itertools;

use super::canvas::{Anchor, Area, Canvas};
use super::data::Data;
use super::type_size::{self, LINE};
use crate::plain::counted;

/// The classes of the style sheet's series colours. Readers cannot tell more apart.
pub const COLOURS: [&str; 8] = ["c0", "c1", "c2", "c3", "c4", "c5", "c6", "c7"];
/// The class of whatever is not picked out.
pub const REST: &str = "rest";

#[derive(Clone, Debug, Default)]
pub struct Paint {
    pub class: String,
    /// The entry of the legend that turns the mark on and off.
    pub switch: Option<usize>,
}

impl Paint {
    pub fn of(class: &str) -> Self {
        Self { class: class.into(), switch: None }
    }

    pub fn faded_if(&self, faded: bool) -> Self {
        let fades = faded && !self.class.ends_with("faded");
        Self { class: if fades { format!("{} faded", self.class) } else { self.class.clone() }, ..*self }
    }
}

/// Each entry's name and class.
#[derive(Debug, Default)]
pub struct Legend(pub Vec<(String, &'static str)>);

impl Legend {
    /// A paint for each series. The first panel settles the colours, and later ones keep them.
    pub fn paints(&mut self, data: &Data) -> Vec<Paint> {
        if data.series.len() == 1 {
            return vec![Paint::of(COLOURS[0])];
        }
        if self.0.is_empty() {
            self.choose(data);
        }
        let any_picked = data.series.iter().any(|series| series.highlighted);
        let paints = data.series.iter().map(|series| {
            let switch = self.0.iter().position(|(name, _)| *name == series.name).unwrap_or(self.0.len() - 1);
            let class = self.0[switch].1;
            Paint { class: class.into(), switch: Some(switch) }
                .faded_if(any_picked && !series.highlighted && class != REST)
        });
        paints.collect()
    }

    /// Colours go to the series that are picked out, and then to the largest. The others share one grey.
    fn choose(&mut self, Data { series, .. }: &Data) {
        let size = |at: usize| series[at].values.iter().map(|(_, value)| value.abs()).sum::<f64>();
        let picked = series.iter().filter(|series| series.highlighted).count();
        let coloured = match (series.len(), picked) {
            (2, 1) => 1,
            (count, _) if count <= COLOURS.len() => count,
            (_, 0) => COLOURS.len() - 2,
            _ => picked.min(COLOURS.len()),
        };
        let ranked = (0..series.len())
            .sorted_by(|&a, &b| series[b].highlighted.cmp(&series[a].highlighted).then(size(b).total_cmp(&size(a))));
        let (chosen, others): (Vec<_>, Vec<_>) = ranked.enumerate().partition(|(rank, _)| *rank < coloured);
        let chosen = chosen.into_iter().map(|(_, at)| at).sorted_by_key(|&at| (!series[at].highlighted, at));
        self.0 = chosen.map(|at| series[at].name.clone()).zip(COLOURS).collect();
        match others[..] {
            [] => {}
            [(_, only)] => self.0.push((series[only].name.clone(), REST)),
            _ => self.0.push((counted(others.len(), "other"), REST)),
        }
    }

    /// For a file. A page lists the entries as buttons.
    pub fn draw(&self, canvas: &mut Canvas) {
        const SWATCH: f64 = 10.0;
        let mut x = 0.0;
        for (name, class) in &self.0 {
            let name = type_size::wrap(name, canvas.width - 2.0 * SWATCH, 1).concat();
            let width = 1.5 * SWATCH + type_size::width(&name);
            if x > 0.0 && x + width > canvas.width {
                (x, canvas.height) = (0.0, canvas.height + LINE + 3.0);
            }
            let top = canvas.height + (LINE - SWATCH) / 2.0;
            canvas.rect(Area::between((x, top), (x + SWATCH, top + SWATCH)), class);
            canvas.text((x + 1.5 * SWATCH, top + SWATCH / 2.0), Anchor::Start, "ink", &name);
            x += width + SWATCH;
        }
        canvas.height += if self.0.is_empty() { 0.0 } else { LINE + SWATCH };
    }
}
