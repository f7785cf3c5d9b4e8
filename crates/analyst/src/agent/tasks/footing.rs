//! What a headline rests on, worked out from the cells that it quotes and not from its words.

use std::collections::BTreeSet;

use itertools::Itertools;
use vouch_evidence::{Evidence, Figure, Finding, Ledger, Method};
use vouch_query::Value;

/// A headline singles out no more categories than these.
const MOST_VALUES: usize = 3;

pub fn headline_figures(finding: &Finding) -> impl Iterator<Item = &Figure> {
    let in_headline = finding.claims.iter().filter(|claim| finding.headline.contains(claim.text()));
    in_headline.flat_map(|claim| claim.figures())
}

/// The source columns that a result measures, groups or filters by.
pub fn source_columns(evidence: &Evidence, ledger: &Ledger) -> Vec<String> {
    let mut columns = evidence.analysis.columns.iter().map(|at| at.column.clone()).collect_vec();
    if let Method::Python { inputs, .. } = &evidence.method
        && columns.is_empty()
    {
        columns.extend(inputs.iter().filter_map(|id| ledger.get(id)).flat_map(|input| source_columns(input, ledger)));
    }
    columns.into_iter().unique().collect()
}

/// Fills in the columns and the values that the finding's headline is about.
pub fn derive(finding: &mut Finding, ledger: &Ledger) {
    let (mut columns, mut values) = (Vec::new(), Vec::new());
    for (figure, evidence) in headline_figures(finding).filter_map(|f| Some((f, ledger.get(&f.evidence)?))) {
        let analysis = &evidence.analysis;
        let quoted = figure.column.as_ref().and_then(|name| evidence.column(name));
        let outputs = analysis.outputs.iter().enumerate();
        let relevant = outputs.filter(|(at, output)| Some(*at) == quoted || !output.aggregated).collect_vec();
        let filters = relevant.iter().flat_map(|(_, output)| &output.filters).chain(&analysis.filters).collect_vec();
        let sources = relevant.iter().flat_map(|(_, output)| &output.sources);
        let sources =
            sources.chain(filters.iter().map(|filter| &filter.column)).map(|at| at.column.clone()).collect_vec();
        columns.extend(if sources.is_empty() { source_columns(evidence, ledger) } else { sources });
        let row = figure.row.and_then(|row| evidence.rows.get(row)).into_iter().flatten();
        let kept = filters.iter().filter(|filter| !filter.negated).flat_map(|filter| &filter.values);
        // A label that the query made up, such as "the rest", is not a category of the data.
        let keys = row.filter(|value| !analysis.literals.contains(value));
        values.extend(keys.chain(kept).filter_map(Value::as_str).map(str::to_owned));
    }
    let headline = finding.headline.to_lowercase();
    let named = values.into_iter().filter_map(|value| Some((headline.find(&value.to_lowercase())?, value)));
    finding.values =
        named.filter(|(_, value)| !value.is_empty()).sorted().map(|(_, v)| v).dedup().take(MOST_VALUES).collect();
    finding.columns = columns.into_iter().unique().collect();
}

pub fn same_columns(a: &[String], b: &[String]) -> bool {
    let set = |columns: &[String]| columns.iter().map(|name| name.to_lowercase()).collect::<BTreeSet<_>>();
    set(a) == set(b)
}

fn share_evidence(a: &Finding, b: &Finding) -> bool {
    let cell_column = |figure: &Figure| (figure.evidence.clone(), figure.column.clone());
    headline_figures(a).map(cell_column).any(|quoted| headline_figures(b).map(cell_column).contains(&quoted))
}

/// Whether two findings make the same comparison, however they word it and whichever query they take it from.
pub fn repeats(a: &Finding, b: &Finding) -> bool {
    let share_a_value = || headline_figures(a).any(|one| headline_figures(b).any(|other| one.value == other.value));
    share_evidence(a, b) || same_columns(&a.columns, &b.columns) && (a.kind == b.kind || share_a_value())
}

/// Whether the test that `tested` passed was of the comparison that `proposed` makes.
pub fn backs(tested: &Finding, proposed: &Finding) -> bool {
    let headline = proposed.headline.to_lowercase();
    let same_group =
        tested.values.is_empty() || tested.values.iter().any(|value| headline.contains(&value.to_lowercase()));
    let quotes_it =
        headline_figures(tested).any(|one| headline_figures(proposed).any(|other| one.value == other.value));
    same_group && (share_evidence(tested, proposed) || quotes_it && same_columns(&tested.columns, &proposed.columns))
}
