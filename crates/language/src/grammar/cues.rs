//! Rules for the words that say what sort of answer is wanted, in what order and as what chart.

use vouch_evidence::ChartKind;
use vouch_query::Direction;
use vouch_query::plan::Grain;

use super::conditions::{is_all_but, is_leaving_out, test};
use super::fields::{GRAINS, column, comparative, field};
use super::groups::PERIODIC;
use super::numbers::{number, whole};
use super::parses::At;
use super::{Cue, Phrase, Phrases, cost, one};
use crate::question::Bins;
use crate::vocabulary::*;

pub fn cues(at: At<'_>) -> Phrases<'_> {
    let cues = at.choose(&[
        (LIST, Cue::List),
        (DESCRIBE, Cue::Describe),
        (COMPARE, Cue::Compare),
        (VARY, Cue::Vary),
        (MORE, Cue::More(Direction::Rose)),
        (LESS, Cue::More(Direction::Fell)),
        (DIFFERENCE, Cue::Difference),
        (RATIO, Cue::Ratio),
        (RELATION, Cue::Relation),
        (DISTRIBUTION, Cue::Distribution),
        (COMBINED, Cue::Combined),
        (RUNNING, Cue::Running),
        (CHANGE, Cue::Change(None)),
        (RISE, Cue::Change(Some(Direction::Rose))),
        (FALL, Cue::Change(Some(Direction::Fell))),
        (TREND, Cue::Trend),
        (WHY, Cue::Why),
        (ANOMALY, Cue::Anomalies),
        (REPORT, Cue::Report),
        (ALPHABETICAL, Cue::Alphabetical),
    ]);
    // What "was declined" or "was dropped" did not fall.
    let is_passive = at.follows("was|were|been") && at.word().is_some_and(|word| word.text.ends_with("ed"));
    // "The average weight gain" is a mean of differences, which no column holds.
    let is_averaged = |end: At<'_>| {
        at.sees("gain|increase|change|drop|decrease|rise")
            && at.is_after(MEAN)
            && !at.has_behind("do|does|did")
            && (end.is_at_end() || end.sees("by|per|of|for|on"))
    };
    let cues = cues.when(|cue, end| !((is_passive || is_averaged(end)) && matches!(cue, Cue::Change(_))));
    // "How many up days" asks for no change in their number.
    let cues = cues.when(|_, _| !(at.sees("up|down") && at.follows("many|of")));
    // Nor does "if we drop 2020".
    let cues = cues.when(|_, end| !(is_leaving_out(at) && test(end).is_some()));
    let divided = at
        .expect("divided by")
        .when(|(), end| end.maybe("the").next(|at| at.expect(COUNT).or(at.expect(SUM)).or(at.expect(MEAN))).is_some());
    let cues = cues.or(divided.map(|()| Cue::Ratio));
    let growth = at.expect(GROWTH).maybe(RATE).map(|()| Cue::Growth);
    let steps = at.choose(&GRAINS).expect(STEP).and(|at| at.choose(&GRAINS)).keep(|(a, b)| (a == b).then_some(a));
    let steps = steps.or(at.choose(&[
        ("mom", Grain::Month),
        ("yoy", Grain::Year),
        ("qoq", Grain::Quarter),
        ("wow", Grain::Week),
    ]));
    // Once months are spoken of, "the previous month" is the one before each, and not the calendar's last.
    let before = at.expect(VERSUS).or(at.expect("over|from|on")).maybe("the").next(|at| {
        let previous = at.expect("previous|prior|preceding").next(|at| at.choose(&GRAINS));
        previous.or(at.choose(&GRAINS).expect("before").when(|_, end| end.is_at_end()))
    });
    let is_spoken_of =
        |grain: &Grain| GRAINS.iter().chain(&PERIODIC).any(|(class, it)| it == grain && at.has_behind(class));
    let steps = steps.or(before.when(|grain, _| is_spoken_of(grain)));
    let display = at.expect(DISPLAY).when(|(), _| !at.follows(PLACE)).map(|()| Cue::List);
    let direction = |rises| Phrase::Cue(Cue::More(if rises { Direction::Rose } else { Direction::Fell }));
    let compared = comparative(at).then(|(field, rises), end| {
        let is_named = column(end).when(|field, _| field.is_measure()).is_some();
        end.yields([direction(rises)].into_iter().chain((!is_named).then(|| Phrase::mention(field))).collect())
    });
    let lengths = at
        .choose(&[("longer", true), ("shorter", false)])
        .when(|_, end| column(end).is_some())
        .map(|rises| one(direction(rises)));
    let more_often = at
        .choose(&[("more often|more frequently", true), ("less often|less frequently", false)])
        .map(|rises| one(direction(rises)));
    let all = cues.or(display).or(growth).or(steps.map(Cue::Steps)).map(|cue| {
        let is_coefficient = cue == Cue::Relation && at.sees("correlation|correlations|corr|pearson");
        [cue].into_iter().chain(is_coefficient.then_some(Cue::Correlation)).map(Phrase::Cue).collect()
    });
    let how_many =
        at.expect("how many more|how many fewer").map(|()| vec![Phrase::Cue(Cue::Difference), Phrase::Count]);
    all.or(how_many).or(compared).or(lengths).or(more_often).cost(cost::KEYWORD)
}

pub fn sorts(at: At<'_>) -> Phrases<'_> {
    let ways =
        at.choose(&[(DESCENDING, true), (ASCENDING, false)]).maybe("order").map(|way| Phrase::Sort(None, Some(way)));
    let verb = at.expect(SORT).or(at.expect(RANK));
    let sort = verb.clone().map(|()| Phrase::Sort(None, None)).cost(2);
    // "A ranking by region" ranks the regions, where "sorted by region" puts their names in order.
    let by = verb
        .or(at.expect("order|ordered"))
        .expect("by")
        .maybe("the")
        .next(field)
        .when(|field, _| field.is_number() || !at.sees(RANK))
        .map(|field| Phrase::Sort(Some(field), None));
    let ordered_by = at.expect("ordered by|order by|in order of").map(|()| Phrase::Sort(None, None)).cost(2);
    let alphabetical = at.expect("alphabetical order").map(|()| Phrase::Cue(Cue::Alphabetical));
    ways.or(sort).or(by).or(ordered_by).or(alphabetical).map(one).cost(cost::KEYWORD)
}

pub fn charts(at: At<'_>) -> Phrases<'_> {
    let kinds = at.choose(&[
        (BAR, ChartKind::Bar),
        (STACKED, ChartKind::StackedBar),
        (HORIZONTAL, ChartKind::HorizontalBar),
        (LINE, ChartKind::Line),
        (AREA, ChartKind::Area),
        (SCATTER, ChartKind::Scatter),
        (PIE, ChartKind::Pie),
        (HISTOGRAM, ChartKind::Histogram),
        (BOX, ChartKind::Box),
        (HEAT_MAP, ChartKind::HeatMap),
    ]);
    // "All regions bar the West".
    let charts = kinds
        .when(|_, end| !(is_all_but(at) && test(end).is_some()))
        .maybe(CHART)
        .map(Some)
        .or(at.expect(CHART).map(|()| None))
        .map(Phrase::Chart);
    let count =
        whole(at).expect(BINS).or(at.expect("number of bins").next(whole)).map(|count| Bins::Count(count as u32));
    let width = at
        .expect(BIN_WIDTH)
        .maybe(OF)
        .next(number)
        .keep(|width| (width.value > 0.0).then_some(Bins::Width(width.value)));
    // "One bar for each region" and "each point" count marks, and no rows.
    let is_drawn = |end: At<'_>| [CHART, BAR, LINE, SCATTER, "point|dot"].iter().any(|class| end.sees(class));
    let marks = at.expect("one|each|multiple").when(|(), end| {
        is_drawn(end) && end.name(|_| Some(())).is_empty() && (at.has_behind(CHART) || at.has_ahead(CHART))
    });
    let layout = at.expect(LAYOUT).or(marks).map(|()| Vec::new()).cost(1);
    charts.or(count.or(width).map(Phrase::Bins)).map(one).or(layout).cost(cost::KEYWORD)
}
