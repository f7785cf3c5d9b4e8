//! The grammar: which runs of words make which phrases.
//!
//! Every word must lie in a phrase. Of the ways to cover a question, those with the fewest phrases and the closest
//! names come first, so `total bill` is one column where the table has such a column, and a total where it has not.

mod conditions;
mod fields;
mod numbers;
mod parses;
mod phrase;
mod time;

use vouch_evidence::ChartKind;
use vouch_query::Direction;
use vouch_query::plan::{Comparison, Grain};

pub use parses::{Cover, Input};
pub use phrase::{Cue, Extreme, Link, Mention, Phrase, Superlative};
pub use time::{is_calendar_word, is_year};

use crate::question::{Bins, Field, Kind, Places, Quantity, Statistic, Test};
use crate::scope::Sense;
use crate::text::PAUSE;
use crate::vocabulary::*;
use conditions::{Joiner, is_before_a_measure, listed, presence, test};
use fields::{GRAINS, adjective, column, comparative, dated, field, mention, rows};
use numbers::{Limit, Mark, limit, number, ordinal, whole};
use parses::{At, Parses};

type Phrases<'a> = Parses<'a, Vec<Phrase>>;

/// What a phrase costs beyond its names.
mod cost {
    pub const LINK: u32 = 3;
    pub const NAMED: u32 = 10;
    pub const KEYWORD: u32 = 11;
    /// A word that is more often a column's name than a word of the grammar.
    pub const WEAK_KEYWORD: u32 = 13;
    /// Passing over a word that has a meaning of its own is dearer than any close name.
    pub const LIGHT: u32 = 15;
}

impl Input<'_> {
    /// The ways to read the whole question, or the place of the word that stops them.
    pub fn phrasings(&self) -> Result<Vec<Cover<Phrase>>, usize> {
        self.covers(|at| {
            let rules =
                [links, things, groups, conditions, statistics, extremes, quantities, thresholds, cues, sorts, charts];
            rules.into_iter().fold(at.yields_each([]), |all, rule| all.or(rule(at)))
        })
    }
}

fn one(phrase: Phrase) -> Vec<Phrase> {
    vec![phrase]
}

fn links(at: At<'_>) -> Phrases<'_> {
    // `US` and `OR` are values, and a question cannot start by asking where.
    if at.is_capitalised_name() || (at.place == 0 && at.sees("where|when|who")) {
        return at.yields_each([]);
    }
    let links = at.choose(&[
        (BE, Link::Verb),
        (HAVE, Link::Have),
        (WITH, Link::With),
        (RELATIVE, Link::Relative),
        (PLACE, Link::Place),
        (AMONG, Link::Among),
        (OF, Link::Of),
        ("by|based on|according to", Link::By),
        (AND, Link::And),
        ("but", Link::And),
        (OR, Link::Or),
        (PAUSE, Link::Pause),
        (VERSUS, Link::Versus),
    ]);
    let is_before_groups = |_: &(), end: At<'_>| {
        end.maybe("the").next(column).when(|field, _| field.kind == Kind::Category && !field.is_flag()).is_some()
    };
    let all = at.expect(ALL).when(is_before_groups).map(|()| Cue::All);
    let marks =
        at.choose(&[(THEM, Cue::Them), (EXISTS, Cue::Exists), (INSTEAD, Cue::Instead)]).or(all).map(Phrase::Cue);
    let opening = at.expect("return|report|get|name").when(|(), end| at.place == 0 && end.sees("the|all"));
    let idle =
        at.expect(IDLE).or(at.expect(WHOLE_TABLE)).or(opening).map(|()| Vec::new()).cost(u32::from(marks.is_some()));
    // A small word that is also a column's whole name, such as `make`, yields to any phrase that needs the column.
    let is_name = at
        .name(|sense| matches!(sense, Sense::Field(_)).then_some(()))
        .when(|(), end| end.place == at.place + 1)
        .is_some();
    let small = links.map(Phrase::Link).or(marks).map(one).or(idle).then(|phrases, end| {
        end.yields(phrases).cost(if is_name && end.place == at.place + 1 && at.place > 0 {
            cost::KEYWORD
        } else {
            cost::LINK
        })
    });
    let verbs = at
        .expect(LIGHT)
        .or(at
            .expect(LINKING)
            .or(dated(at).keep(|date| (!date.has_gaps).then_some(())))
            .when(|(), end| leads_on(at, end)))
        .map(|()| one(Phrase::Link(Link::Verb)));
    let asides = at.expect(ASIDE).or(at.expect(TYPE_OF)).map(|()| Vec::new());
    small.or(verbs.or(asides).cost(cost::LIGHT))
}

/// Does the verb between these places lead to something? In "used cars" and "how many were paid" it does not.
fn leads_on(start: At<'_>, end: At<'_>) -> bool {
    let is_last = end.word().is_none() || end.sees(PAUSE) || end.sees("per|for each|in each");
    let follows_subject = start.word_before().is_some_and(|word| is_in(BE, &word.text) || start.follows_rows());
    let is_adjective =
        rows(end).is_some() && !follows_subject && start.word().is_some_and(|word| word.text.ends_with("ed"));
    !(is_adjective || (is_last && follows_subject))
}

fn things(at: At<'_>) -> Phrases<'_> {
    let scope = at.scope();
    let noun = |at| {
        let rows = rows(at).map(|(noun, is_plural)| Phrase::Rows { noun, is_plural });
        // Alone, a flag stands for the rows in which it is set.
        rows.or(mention(at)
            .then(|mention, at| at.yields(mention.field.is_flag()).map(|is_flag| (mention.clone(), is_flag)))
            .then(|(mention, is_flag), at| at.yields(Phrase::Field(mention)).cost(u32::from(is_flag))))
    };
    let which = at.expect(WHICH).maybe("of the|one of the|of these").maybe(TYPE_OF).next(|at| {
        let counted = whole(at).and(noun).map(|(count, noun)| vec![Phrase::Take(count), Phrase::Which, noun]);
        noun(at).map(|noun| vec![Phrase::Which, noun]).or(counted)
    });
    let which = which.when(|phrases, _| !matches!(phrases.last(), Some(Phrase::Field(mention)) if mention.field.is_continuous() && at.sees("what")));
    let is_first = |_: &(), _| at.place == 0;
    let when = at.expect("when").when(is_first).keep(|()| scope.period(scope.clock.as_ref()?.finest));
    let when = when.map(|key| vec![Phrase::Which, Phrase::mention(key)]);
    let who = at.expect("who").when(is_first).map(|()| vec![Phrase::Cue(Cue::Who)]);
    let take = whole(at).when(|_, end| !noun(end).is_empty()).map(|count| one(Phrase::Take(count))).cost(3);
    let how = at.expect("how").next(|at| adjective(at, 0)).map(|(field, _)| one(Phrase::mention(field)));
    let described = at.expect(TYPE_OF).next(mention).map(|mention| one(Phrase::Field(mention))).cost(2);
    noun(at).map(one).or(which).or(when).or(who).or(take).or(how).or(described).cost(cost::NAMED)
}

fn groups(at: At<'_>) -> Phrases<'_> {
    let scope = at.scope();
    let key = |at| {
        let counted = At::expect(at, NUMBER_OF).next(column).when(|field, _| field.is_number());
        field(at).or(counted).or(At::expect(at, TYPE_OF).next(column).cost(2))
    };
    let lead = at.expect(BY).or(at.expect(COLOURED_BY).cost(1)).or(at.expect(VARIOUS).cost(2));
    let by = lead.skip(BEFORE_GROUP).next(key).or(column(at).expect(WISE));
    let over = at
        .expect("over|through")
        .maybe("the")
        .maybe("ascending")
        .next(field)
        .when(|field, _| field.is_time() || at.sees("over year|over the years"));
    let per = at.expect(PER).next(key).map(Phrase::Per);
    let per_row = at.expect("per").next(rows).when(|(noun, _), _| noun != "person").map(|_| Phrase::PerRow);
    let each_row = at.expect("for each|each|every|individual").next(rows).map(|(noun, _)| {
        let label = scope.row_labels().into_iter().last();
        label.map_or(Phrase::Rows { noun, is_plural: true }, Phrase::By)
    });
    let adjectives = [
        (DAILY, Grain::Day),
        (WEEKLY, Grain::Week),
        (MONTHLY, Grain::Month),
        (QUARTERLY, Grain::Quarter),
        (YEARLY, Grain::Year),
    ];
    let periodic = at.choose(&adjectives).then(|grain, end| {
        let is_native =
            scope.clock.as_ref().map_or(matches!(grain, Grain::Day | Grain::Year), |clock| clock.finest == grain);
        // In a table of days, "daily temperature" is just the temperature.
        let is_idle = is_native
            && at.place > 0
            && !column(end).when(|field, _| field.kind == Kind::Level || scope.clock.is_none()).is_empty()
            && (scope.clock.is_none()
                || at
                    .word_before()
                    .is_some_and(|word| [MEAN, MEDIAN, HIGHEST, LOWEST].iter().any(|class| is_in(class, &word.text))));
        let is_before_statistic = end.sees(MEAN) || end.sees(MEDIAN);
        let key =
            scope.period(grain).map(|key| one(if is_before_statistic { Phrase::By(key) } else { Phrase::Per(key) }));
        end.yields_each(if is_idle { Some(Vec::new()) } else { key })
    });
    let hourly = at.expect(HOURLY).keep(|()| scope.part(vouch_query::plan::Part::Hour)).map(Phrase::By);
    let over_time = at.expect(OVER_TIME).map(|()| Phrase::Cue(Cue::OverTime)).cost(1);
    let dated = dated(at).and(|at| at.choose(&[(BY, false), (PER, true)])).and(|at| at.choose(&GRAINS)).keep(
        |((date, is_per), grain)| date.clock.as_ref()?.period(grain).map(if is_per { Phrase::Per } else { Phrase::By }),
    );
    by.or(over)
        .map(Phrase::By)
        .or(dated)
        .or(per)
        .or(per_row)
        .or(each_row)
        .or(hourly)
        .or(over_time)
        .map(one)
        .or(periodic)
        .cost(cost::NAMED)
}

fn conditions(at: At<'_>) -> Phrases<'_> {
    let apart = listed(at).keep(|listed| {
        let sides = listed.values.iter().map(|value| Phrase::Test(Test::Is(listed.field.clone(), value.clone())));
        let link = match listed.joiner {
            Joiner::Or => return None,
            Joiner::And => Link::And,
            Joiner::Versus => Link::Versus,
        };
        Some(itertools::intersperse(sides, Phrase::Link(link)).collect())
    });
    let having = at.choose(&[(HAVE, Link::Have), (WITH, Link::With)]).expect("a|an|any|some").and(presence);
    let having = having.map(|(link, test)| vec![Phrase::Link(link), Phrase::Test(test)]).cost(7);
    let ranges = time::range(at).map(|(first, last)| one(Phrase::Range(first, last)));
    let rest = at
        .expect(VERSUS)
        .or(at.expect("and|or"))
        .maybe("for|in|among")
        .expect(REST)
        .map(|()| vec![Phrase::Link(Link::Versus), Phrase::Rest]);
    let both_ways = at.expect("with and without|with or without|with vs without|with versus without").maybe(ARTICLE);
    let both_ways = both_ways.next(test).map(|test| vec![Phrase::Test(test), Phrase::Link(Link::Versus), Phrase::Rest]);
    let whether = at
        .expect("by whether|by whether or not|depending on whether")
        .maybe("they|it|the")
        .maybe_past(rows)
        .maybe(BE)
        .maybe(HAVE)
        .maybe(ARTICLE);
    let whether = whether
        .next(test)
        .maybe("or not")
        .map(|test| vec![Phrase::Test(test), Phrase::Link(Link::Versus), Phrase::Rest]);
    test(at)
        .map(|test| one(Phrase::Test(test)))
        .or(apart)
        .or(having)
        .or(ranges)
        .or(rest.cost(2))
        .or(both_ways)
        .or(whether)
        .cost(cost::NAMED)
}

fn statistic(at: At<'_>) -> Parses<'_, Statistic> {
    let percentile = ordinal(at)
        .or(whole(at))
        .expect(PERCENTILE)
        .keep(|place| (place < 100).then_some(Statistic::Percentile(place as f64)));
    let named = at.choose(&[
        (SUM, Statistic::Sum),
        (MEAN, Statistic::Mean),
        (MEDIAN, Statistic::Median),
        (DEVIATION, Statistic::Deviation),
        (VARIANCE, Statistic::Variance),
        (RANGE, Statistic::Range),
        ("first quartile|lower quartile", Statistic::Percentile(25.0)),
        ("third quartile|upper quartile", Statistic::Percentile(75.0)),
    ]);
    named.or(percentile)
}

fn statistics(at: At<'_>) -> Phrases<'_> {
    let count = at.expect(COUNT).map(|()| one(Phrase::Count));
    let distinct = at.maybe(COUNT).expect(DISTINCT).or(at.expect(COUNT).maybe(DISTINCT).expect("types of|kinds of"));
    let distinct = distinct
        .maybe("values of|values in|values for|types of|kinds of")
        .map(|()| if at.sees(COUNT) { vec![Phrase::Count, Phrase::Distinct] } else { one(Phrase::Distinct) });
    let share =
        at.expect(SHARE).maybe("of all|of all the").or(at.expect(HOW_OFTEN).maybe(BE)).map(|()| one(Phrase::Share));
    let rate_of = at.expect("rate of").map(|()| one(Phrase::Share)).cost(3);
    let strong =
        statistic(at).map(|statistic| one(Phrase::Statistic(statistic))).or(count).or(distinct).or(share).or(rate_of);
    strong.cost(cost::KEYWORD).or(at.expect(BARE_COUNT).map(|()| one(Phrase::Count)).cost(cost::WEAK_KEYWORD))
}

fn extremes(at: At<'_>) -> Phrases<'_> {
    let scope = at.scope();
    let extreme = |is_descending, word| Extreme { is_descending, places: None, word };
    let plain = |at| {
        let words = At::choose(
            at,
            &[
                (HIGHEST, extreme(true, Superlative::Highest)),
                (LOWEST, extreme(false, Superlative::Highest)),
                (MOST, extreme(true, Superlative::Most)),
                (FEWEST, extreme(false, Superlative::Most)),
                (COMMONEST, extreme(true, Superlative::Commonest)),
                (RAREST, extreme(false, Superlative::Commonest)),
                (BEST, extreme(true, Superlative::Best)),
                (WORST, extreme(false, Superlative::Best)),
            ],
        );
        let graded = words.clone().or(At::choose(at, &[(TOP, extreme(true, Superlative::Top))]));
        let graded = graded.and(|at| adjective(at, 0)).map(|(it, (field, rises))| (field, it.is_descending == rises));
        let measured = adjective(at, 2).or(graded).then(|(field, rises), end| {
            // In "the longest delay" the adjective adds no measure of its own.
            let is_named = !column(end).when(|field, _| field.is_measure()).is_empty();
            end.yields((extreme(rises, Superlative::Highest), Some(field).filter(|_| !is_named)))
        });
        let lengths = At::choose(at, &[("longest|fastest", true), ("shortest|slowest", false)]);
        let lengths = lengths.when(|_, end| {
            statistic(end)
                .maybe(OF)
                .map(|_| ())
                .or(end.yields(()))
                .next(column)
                .when(|field, _| field.is_measure() && !at.sees("fastest|slowest"))
                .is_some()
                || end.sees(GROWTH)
                || at.word_before().is_some_and(|word| word.text == "the" || is_in(GROWTH, &word.text))
                    && end.word().is_none_or(|word| is_function_word(&word.text))
                    && at.sees("fastest|slowest")
        });
        let dated = At::choose(at, &[(LATEST, true), (EARLIEST, false), ("oldest", false)]).then(|is_latest, end| {
            let named = column(end).when(|field, _| field.clock.is_some()).is_some() || end.sees("and");
            let date =
                scope.clock.as_ref().and_then(|clock| scope.field(&clock.column)).filter(|_| {
                    rows(end).is_some() || column(end).when(|field, _| field.kind == Kind::Thing).is_some()
                });
            let found = if named {
                Some(None)
            } else {
                date.filter(|date| {
                    date.clock.as_ref().is_some_and(|clock| clock.year.is_none() || clock.finest == Grain::Year)
                })
                .map(Some)
            };
            end.yields_each(found).map(|date| (extreme(is_latest, Superlative::Highest), date)).cost(4)
        });
        words.or(lengths.map(|rises| extreme(rises, Superlative::Highest))).map(|it| (it, None)).or(measured).or(dated)
    };
    let placed =
        |places: Places, (it, field): (Extreme, Option<Field>)| (Extreme { places: Some(places), ..it }, field);
    let ends = at
        .choose(&[(TOP, extreme(true, Superlative::Top)), (BOTTOM, extreme(false, Superlative::Top))])
        .map(|it| (it, None));
    let end_count = ends.clone().or(plain(at)).and(whole).map(|(it, count)| placed(Places::First(count), it));
    let count_first = at.maybe(TOP).next(whole).and(plain).map(|(count, it)| placed(Places::First(count), it));
    let nth = ordinal(at).and(plain).map(|(place, it)| placed(Places::At(place), it));
    let all = plain(at).or(ends).or(end_count).or(count_first).or(nth);
    all.map(|(it, field)| [Phrase::Extreme(it)].into_iter().chain(field.map(Phrase::mention)).collect())
        .cost(cost::KEYWORD)
}

/// A rate, a margin or a metric.
fn quantity(at: At<'_>) -> Parses<'_, Quantity> {
    let scope = at.scope();
    let event = |at| {
        test(at)
            .when(|test, _| matches!(test, Test::Is(..) | Test::Not(_)) && !test.is_about_time())
            .or(column(at).keep(|field| Test::event(&field)).cost(1))
    };
    let rates = event(at).expect(RATE).unless_before("of|to").or(event(at).expect("rate|rates"));
    let margin = at.maybe("profit").expect(MARGIN).keep(|()| {
        let total = |words| Some(Box::new(Quantity::Of(Statistic::Sum, scope.measuring(words)?)));
        Some(Quantity::Ratio(total("profit")?, total("sales revenue")?))
    });
    let metric =
        at.name(|sense| if let Sense::Metric(metric) = sense { Some(Quantity::Metric(metric.clone())) } else { None });
    rates.map(Quantity::rate).or(margin).cost(2).or(metric)
}

fn quantities(at: At<'_>) -> Phrases<'_> {
    let likely = at.expect(LIKELY).skip(DENIED).next(test).map(Quantity::rate);
    let measure = |at| column(at).when(|field, _| field.is_measure());
    let divided =
        measure(at).expect(DIVIDED).maybe("total").and(measure).map(|(a, b)| vec![Phrase::mention(a), Phrase::Per(b)]);
    let things = column(at).keep(|field| (field.kind == Kind::Thing).then(|| Phrase::mention(field)));
    let order_value = things
        .or(rows(at).map(|(noun, is_plural)| Phrase::Rows { noun, is_plural }))
        .expect("value")
        .keep(|thing| Some(vec![thing, Phrase::mention(at.scope().measuring("value sales revenue price")?)]));
    quantity(at)
        .or(likely)
        .map(|quantity| one(Phrase::Quantity(quantity)))
        .or(divided)
        .or(order_value.cost(2))
        .cost(cost::NAMED)
}

/// `more than 10 orders`, `an average price above 50`.
fn thresholds(at: At<'_>) -> Phrases<'_> {
    let counted = |at| {
        let things =
            column(at).keep(|field| (!field.is_number() && !field.is_flag()).then(|| Quantity::count_of(&field)));
        rows(at).map(|_| Quantity::Count).or(things)
    };
    let counts = limit(at).maybe(DISTINCT).and(counted).or(number(at)
        .and(counted)
        .and(numbers::trailing_comparison)
        .map(|((number, counted), comparison)| (Limit::One(comparison, number), counted)));
    let measured = statistic(at)
        .maybe(OF)
        .maybe(NUMBER_OF)
        .and(column)
        .keep(|(statistic, field)| field.is_number().then_some(Quantity::Of(statistic, field)));
    let measured = measured.or(quantity(at)).or(at.expect(NUMBER_OF).next(counted)).skip(COPULA).and(limit);
    let measured = measured
        .when(|(quantity, _), end| !is_before_a_measure(end, quantity.field()))
        .map(|(quantity, limit)| (limit, quantity));
    let thresholds = counts.or(measured).keep(|(limit, quantity)| {
        let Limit::One(comparison, number) = limit else { return None };
        let bound = match (quantity.field(), number.mark) {
            (Some(field), _) => number.on_scale_of(field)?,
            (None, Mark::Percent) if quantity.unit() == vouch_query::Unit::Share => number.value / 100.0,
            (None, Mark::None | Mark::Money) => number.value,
            _ => return None,
        };
        Some(one(Phrase::Threshold(quantity, comparison, bound)))
    });
    let only = at
        .expect("only|just")
        .next(whole)
        .and(counted)
        .map(|(count, counted)| one(Phrase::Threshold(counted, Comparison::Equal, count as f64)));
    thresholds.or(only).cost(cost::KEYWORD)
}

fn cues(at: At<'_>) -> Phrases<'_> {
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
    let growth = at.expect(GROWTH).maybe(RATE).map(|()| Cue::Growth);
    let steps = at.choose(&GRAINS).expect(STEP).and(|at| at.choose(&GRAINS)).keep(|(a, b)| (a == b).then_some(a));
    let steps = steps.or(at.choose(&[
        ("mom", Grain::Month),
        ("yoy", Grain::Year),
        ("qoq", Grain::Quarter),
        ("wow", Grain::Week),
    ]));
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
    let all = cues.or(growth).or(steps.map(Cue::Steps)).map(|cue| one(Phrase::Cue(cue)));
    all.or(compared).or(lengths).or(more_often).cost(cost::KEYWORD)
}

fn sorts(at: At<'_>) -> Phrases<'_> {
    let ways =
        at.choose(&[(DESCENDING, true), (ASCENDING, false)]).maybe("order").map(|way| Phrase::Sort(None, Some(way)));
    let sort = at.expect(SORT).map(|()| Phrase::Sort(None, None)).cost(2);
    let by = at
        .expect(SORT)
        .or(at.expect("order|ordered"))
        .expect("by")
        .maybe("the")
        .next(field)
        .map(|field| Phrase::Sort(Some(field), None));
    let ordered_by = at.expect("ordered by|order by|in order of").map(|()| Phrase::Sort(None, None)).cost(2);
    let alphabetical = at.expect("alphabetical order").map(|()| Phrase::Cue(Cue::Alphabetical));
    ways.or(sort).or(by).or(ordered_by).or(alphabetical).map(one).cost(cost::KEYWORD)
}

fn charts(at: At<'_>) -> Phrases<'_> {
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
    let charts = kinds.maybe(CHART).map(Some).or(at.expect(CHART).map(|()| None)).map(Phrase::Chart);
    let count =
        whole(at).expect(BINS).or(at.expect("number of bins").next(whole)).map(|count| Bins::Count(count as u32));
    let width = at
        .expect(BIN_WIDTH)
        .maybe(OF)
        .next(number)
        .keep(|width| (width.value > 0.0).then_some(Bins::Width(width.value)));
    let layout = at.expect(LAYOUT).map(|()| Vec::new()).cost(1);
    charts.or(count.or(width).map(Phrase::Bins)).map(one).or(layout).cost(cost::KEYWORD)
}
