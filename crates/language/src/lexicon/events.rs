//! Finds the outcomes whose event a text speaks of in any form: `cancel`, `cancelling`, `no-shows`.

use std::ops::Range;

use itertools::Itertools;
use vouch_query::names::{self, Event};
use vouch_query::{ColumnRef, Role, Table};

use super::{Match, Meaning, cost};
use crate::text::{Text, key};

/// Each as the value of its event, in the text's order.
pub fn events(text: &Text, tables: &[&Table]) -> Vec<Match> {
    let event = |words: &Range<usize>| {
        let said = key(text.said(words.clone()));
        let forms = [names::singular(&said), said.strip_suffix("ing").map(|stem| format!("{stem}ed")).unwrap_or(said)];
        forms.iter().find_map(|form| Some(Event::named(form)?.1.noun))
    };
    let is_a_word = |at: &usize| text.words.get(*at).is_some_and(|word| word.text.starts_with(char::is_alphabetic));
    let runs = (0..text.words.len())
        .filter(is_a_word)
        .flat_map(|at| [Some(at..at + 1), is_a_word(&(at + 1)).then_some(at..at + 2)]);
    let said = runs.flatten().filter_map(|words| Some((event(&words)?, words))).collect_vec();
    let columns = tables.iter().flat_map(|table| table.columns.iter().map(move |column| (table, column)));
    let named =
        columns.filter(|(_, it)| it.role == Role::Outcome || it.children.is_some()).filter_map(|(table, column)| {
            let value = column.event.clone()?;
            let own = Event::of(&column.name, &value)?;
            let (_, words) = said.iter().find(|(noun, _)| *noun == own.noun)?;
            let meaning =
                Meaning::Value { column: ColumnRef::new(&table.name, &column.name), value, needs_column: false };
            Some(Match { words: words.clone(), meaning, cost: cost::SHORT_FORM })
        });
    named.sorted_by_key(|found| found.words.start).collect()
}
