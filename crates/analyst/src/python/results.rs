//! Turns what a step gave into evidence, and marks the columns that cannot back a claim.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use vouch_evidence::{Evidence, Method};
use vouch_query::gate::{Analysis, Lineage};
use vouch_query::{Type, Unit, Value};
use vouch_sandbox::Outcome;

pub fn evidence(outcome: Outcome, code: String, inputs: &[Arc<Evidence>]) -> Evidence {
    let Outcome { table, printed, warnings, picture, typed_numbers, reads_inputs, .. } = outcome;
    let types: Vec<Type> =
        table.types.into_iter().map(|name| serde_json::from_value(name.into()).unwrap_or_default()).collect();
    let cell = |(json, ty): (serde_json::Value, &Type)| {
        serde_json::from_value::<Value>(json).unwrap_or_default().with_type(*ty)
    };
    let rows: Vec<Vec<Value>> =
        table.rows.into_iter().map(|row| row.into_iter().zip(&types).map(cell).collect()).collect();

    let given = || inputs.iter().flat_map(|input| input.columns.iter().zip(&input.analysis.outputs));
    // Whatever is computed from an unsound column is unsound.
    let inherited = given().find_map(|(name, lineage)| {
        let is_read = [format!("'{name}'"), format!("\"{name}\""), format!(".{name}")]
            .iter()
            .any(|spelling| code.contains(spelling));
        lineage.unsound.as_ref().filter(|_| is_read).map(|why| format!("it is computed from {name}, and {why}"))
    });
    let lineage = |(at, name): (usize, &String)| {
        let namesake =
            given().find(|(other, _)| *other == name).map(|(_, lineage)| lineage.clone()).unwrap_or_default();
        let is_measure = at >= table.keys && types[at].is_number();
        let cells = rows.iter().filter_map(|row| row[at].as_f64()).collect_vec();
        let typed = typed_cell(&cells, &typed_numbers).map(|number| format!("{number} is typed into the code"));
        let unread = (!reads_inputs).then(|| "the code reads no input".to_owned());
        let unsound = typed.or(unread).or_else(|| inherited.clone()).filter(|_| types[at].is_number());
        Lineage { aggregated: is_measure, unsound: unsound.or(namesake.unsound.clone()), ..namesake }
    };
    let analyses = || inputs.iter().map(|input| &input.analysis);
    let analysis = Analysis {
        tables: analyses().flat_map(|analysis| analysis.tables.clone()).unique().collect(),
        outputs: table.columns.iter().enumerate().map(lineage).collect(),
        columns: analyses().flat_map(|analysis| analysis.columns.clone()).unique().collect(),
        filters: (analyses().take(1).flat_map(|first| first.filters.clone()))
            .filter(|filter| analyses().all(|other| other.filters.contains(filter)))
            .collect(),
        literals: analyses().flat_map(|analysis| analysis.literals.clone()).collect(),
        warnings,
    };
    let (inputs, picture) =
        (inputs.iter().map(|input| input.id.clone()).collect(), picture.map(|png| BASE64_STANDARD.encode(png)));
    Evidence {
        method: Method::Python { code, output: printed, inputs, picture },
        units: vec![Unit::Plain; types.len()],
        columns: table.columns,
        types,
        rows,
        row_count: table.row_count,
        analysis,
        ..Evidence::default()
    }
}

/// A cell that is one of the code's own numbers, perhaps as a percentage. A 0 or a 1 among other values is a flag or
/// a filled gap, and a small whole number among others is most likely a coincidence.
fn typed_cell(cells: &[f64], typed: &[f64]) -> Option<f64> {
    /// Above this, a count does not equal a number in the code by chance.
    const SMALL: f64 = 10.0;
    let is_typed = |cell: &f64| {
        let is_near = |number: f64| (cell.abs() - number.abs()).abs() <= 1e-9 * number.abs();
        typed.iter().any(|&number| {
            is_near(number)
                || (number.abs() > 1.0 && is_near(number / 100.0))
                || (number.fract() != 0.0 && is_near(number * 100.0))
        })
    };
    let is_flag = cells.contains(&0.0) && cells.contains(&1.0);
    let is_all_typed = !is_flag && cells.iter().all(is_typed);
    cells.iter().copied().find(|cell| is_typed(cell) && (is_all_typed || cell.fract() != 0.0 || cell.abs() > SMALL))
}
