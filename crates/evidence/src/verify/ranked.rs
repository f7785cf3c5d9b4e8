//! Which rows a word such as "highest" is said of, and among which others.

use std::cmp::Ordering;
use std::ops::Range;

use itertools::Itertools;

use super::bind::Cell;
use super::layout::{BEFORE_NAME, is_in_brackets, is_list};
use super::lean;
use super::names::Mention;
use super::period::Field;
use super::ranks::Rank;
use super::reading::Reading;
use super::table::Table;
use super::text::{Around, Words};

/// The rows that a rank is said of, and the dimensions that are held still while it is judged.
pub struct Subject {
    pub rows: Vec<Vec<usize>>,
    pub scopes: Vec<Vec<usize>>,
    /// The groups of `rows` that follow in order, as in "followed by B and C".
    pub followers: Vec<Vec<usize>>,
    /// Where only the rises or only the falls are ranked: "the smallest loss" is not among the gains.
    pub sign: Option<f64>,
}

impl Subject {
    /// The rows that share `row`'s keys along `scope`, from the given end.
    pub fn ordered(&self, table: &Table, measure: usize, row: usize, end: Ordering, scope: &[usize]) -> Vec<usize> {
        let is_peer = |other: &usize| {
            scope.iter().all(|&at| table.dimensions[at].of_row[*other] == table.dimensions[at].of_row[row])
        };
        let peers = table.rows().filter(is_peer).filter(|&other| !table.is_total(other));
        let valued = peers.filter_map(|row| Some((row, table.number(row, measure)?)));
        let kept = valued.filter(|(_, value)| self.sign.is_none_or(|sign| sign * value > 0.0));
        let toward = f64::from(end as i8);
        kept.sorted_by(|a, b| (b.1 * toward).total_cmp(&(a.1 * toward))).map(|(row, _)| row).collect()
    }

    /// Do the rows take the rank's places from this end, and their followers the next ones?
    pub fn takes(&self, table: &Table, measure: usize, rank: &Rank, end: Ordering, scope: &[usize]) -> bool {
        // A tie takes every place that it spans.
        let row_takes = |row: usize, scope: &[usize], places: &Range<usize>| {
            let order = self.ordered(table, measure, row, end, scope);
            let places = if rank.is_vague {
                1..order.len().div_ceil(2).max(2).min(order.len().max(2) - 1) + 1
            } else {
                places.clone()
            };
            let is_alone = order.len() == 1 && table.rows().len() > 1 && self.sign.is_none();
            let mut ties = order.iter().positions(|&other| table.number(other, measure) == table.number(row, measure));
            !is_alone && ties.any(|at| places.contains(&(at + 1)))
        };
        let group_takes = |group: &Vec<usize>, places: Range<usize>| {
            let varies = |at: &usize| !group.iter().map(|&row| table.dimensions[*at].of_row[row]).all_equal();
            let open = table.keys().map(|(at, _)| at).filter(varies).collect_vec();
            match group[..] {
                [] => false,
                [row] => row_takes(row, scope, &places),
                // Of a name with several rows: it takes the place in each, or has the row that takes it among all.
                _ => {
                    group.iter().all(|&row| row_takes(row, &open, &places))
                        || group.iter().any(|&row| row_takes(row, &[], &places))
                }
            }
        };
        let shared = rank.places.start..rank.places.end.max(rank.places.start.saturating_add(self.rows.len()));
        let after = |at: usize| shared.end.saturating_add(at)..shared.end.saturating_add(at + 1);
        self.rows.iter().all(|group| group_takes(group, shared.clone()))
            && self.rows.iter().any(|group| group_takes(group, rank.places.clone()))
            && self.followers.iter().enumerate().all(|(at, group)| group_takes(group, after(at)))
    }
}

impl Reading<'_> {
    pub fn subject(
        &self,
        ranks: &[Rank],
        index: usize,
        place: usize,
        figure: Option<Cell>,
        cells: &[Option<Cell>],
    ) -> Option<Subject> {
        let (tokens, table, rank) = (&self.tokens[..], self.tables[place], &ranks[index]);
        let anchors: Vec<_> = ranks.iter().map(|rank| rank.at..rank.at + 1).collect();
        let phrase = self.layout.phrase(rank.at);
        let figure = figure.filter(|cell| cell.place.0 == place);
        let mut named: Vec<(usize, Vec<&Mention>)> = Vec::new();
        let mut followers: Vec<&Mention> = Vec::new();
        for (at, _) in table.keys() {
            let mut mentions = self.mentions_of(place, at);
            mentions
                .retain(|it| (tokens.before(it.tokens.start, 2), tokens.before(it.tokens.start, 1)) != ("only", "to"));
            let spans: Vec<_> = mentions.iter().map(|mention| mention.tokens.clone()).collect();
            let mut names = self.layout.attach(tokens, &anchors, &spans).swap_remove(index).names;
            let is_outside = |name: &usize| !phrase.contains(&spans[*name].start);
            if names.iter().all(is_outside)
                && let Some(cell) = figure
            {
                names = (0..mentions.len())
                    .filter(|&name| mentions[name].keys.contains(&table.dimensions[at].of_row[cell.row]))
                    .take(1)
                    .collect();
            } else if names.len() > 1 {
                let is_object = |name: &usize| {
                    Words("behind after than unlike ahead compared")
                        .has(tokens.lead_in(spans[*name].start, BEFORE_NAME))
                };
                names.retain(|name| !is_object(name));
                names.drain(..names.len().saturating_sub(1));
            }
            let Some(&name) = names.first() else { continue };
            let list = self.list_around(&spans, name, rank);
            let lead = (spans[list.end - 1].end..tokens.len()).find(|&at| tokens.word(at) == "followed");
            if let Some(lead) = lead.filter(|lead| ranks.get(index + 1).is_none_or(|next| next.at > *lead)) {
                let first = spans.iter().position(|span| (lead..lead + 5).contains(&span.start));
                followers.extend(first.into_iter().flat_map(|first| &mentions[first..self.list_end(&spans, first)]));
            }
            named.push((at, mentions[list].to_vec()));
        }
        let listed = named.iter().map(|(_, mentions)| mentions.len()).max().unwrap_or(0);
        let rows_of = |chosen: &dyn Fn(usize) -> Vec<usize>| -> Vec<usize> {
            table
                .rows()
                .filter(|&row| named.iter().all(|(at, _)| table.dimensions[*at].holds(row, &chosen(*at))))
                .collect()
        };
        let keys_of = |at: usize, item: usize| {
            let mentions = named.iter().find(|(own, _)| *own == at).map_or(&[][..], |(_, mentions)| mentions);
            mentions.get(item).or(mentions.first()).map(|mention| mention.keys.clone()).unwrap_or_default()
        };
        let mut rows: Vec<Vec<usize>> = (0..listed).map(|item| rows_of(&|at| keys_of(at, item))).collect();
        let bound = || figure.into_iter().chain(cells.iter().flatten().copied().filter(|cell| cell.place.0 == place));
        for group in rows.iter_mut().filter(|group| group.len() > 1) {
            if let Some(cell) = bound().find(|cell| group.contains(&cell.row)) {
                *group = vec![cell.row];
            }
        }
        if rows.is_empty() {
            rows.push(vec![figure?.row]);
        }
        let followers = followers.iter().chunk_by(|mention| mention.dimension).into_iter().last().map_or(
            Vec::new(),
            |(_, list)| {
                list.map(|next| rows_of(&|at| if at == next.dimension { next.keys.clone() } else { keys_of(at, 0) }))
                    .collect()
            },
        );
        let is_whole = rows[0].len() == 1
            && table.keys().all(|(at, key)| {
                named.iter().any(|(own, _)| *own == at)
                    || table
                        .rows()
                        .filter(|&row| {
                            named.iter().all(|(own, _)| {
                                table.dimensions[*own].of_row[row] == table.dimensions[*own].of_row[rows[0][0]]
                            })
                        })
                        .all(|row| key.of_row[row] == key.of_row[rows[0][0]])
            });
        Some(Subject { rows, scopes: self.scopes(table, &named, is_whole), followers, sign: None })
    }

    /// The sets of dimensions that may be held still: in "in the West, Phones sell most", the region is.
    fn scopes(&self, table: &Table, named: &[(usize, Vec<&Mention>)], is_whole: bool) -> Vec<Vec<usize>> {
        let tokens = &self.tokens[..];
        let phrases =
            named.iter().into_group_map_by(|(_, mentions)| (mentions[0].tokens.start, mentions[0].tokens.end));
        let phrases: Vec<_> = phrases.into_iter().sorted_by_key(|(span, _)| *span).collect();
        let dimensions = |group: &[&(usize, Vec<&Mention>)]| group.iter().map(|(at, _)| *at).collect_vec();
        let is_scope = |&(start, end): &(usize, usize)| {
            let opener = self.layout.phrase(start).start;
            let opener = opener + usize::from(tokens.word(opener) == ",");
            Words("in within among for of during on at").has(tokens.lead_in(start, Words("the")))
                || (Words("in within among for").has(tokens.word(opener))
                    && tokens.word(self.layout.phrase(start).end) == ",")
                || tokens.word(end) == "'s"
        };
        if !is_whole {
            // The rank is among the rows that the names leave open, or else among all.
            return vec![named.iter().map(|(at, _)| *at).collect(), Vec::new()];
        }
        let (scopes, others): (Vec<_>, Vec<_>) = phrases.iter().partition(|(span, _)| is_scope(span));
        if phrases.len() < 2 {
            // "November 2024 was the best month of the year" holds the year still.
            let is_yearly = tokens.holds(self.all(), Words("year"));
            let year = named
                .iter()
                .map(|(at, _)| *at)
                .filter(|&at| is_yearly && named.len() > 1 && table.dimensions[at].field == Some(Field::Year));
            return vec![year.collect(), Vec::new()];
        }
        if !scopes.is_empty() && !others.is_empty() {
            let held = scopes.iter().flat_map(|(_, group)| dimensions(group)).collect();
            return vec![held, Vec::new()];
        }
        let finest = named.iter().filter_map(|(at, _)| table.dimensions[*at].field).max();
        let all_timed = named.iter().all(|(at, _)| table.dimensions[*at].field.is_some());
        let held = phrases.iter().map(|(_, group)| dimensions(group));
        held.filter(|held| !all_timed || held.iter().all(|&at| table.dimensions[at].field < finest))
            .chain([Vec::new()])
            .collect()
    }

    /// The names that share a rank with this one: "A and B are the highest", "the top three are A, B and C".
    fn list_around(&self, spans: &[Range<usize>], name: usize, rank: &Rank) -> Range<usize> {
        let tokens = &self.tokens[..];
        if spans[name].start > rank.at {
            let is_plural =
                rank.places.len() > 1 || tokens.holds(rank.at..spans[name].start, Words("are were in on for"));
            let end = if is_plural { self.list_end(spans, name) } else { name + 1 };
            let is_closed = rank.places.len() > 1
                || (spans[end - 1].end..self.layout.clause(rank.at).end)
                    .all(|at| lean::superlative(tokens, at).is_none());
            return name..if is_closed { end } else { name + 1 };
        }
        let is_listed = |at: &usize| {
            self.is_linked(spans, *at)
                && !(tokens.word(spans[*at].end) == ","
                    && *at + 1 == name
                    && !tokens.holds(spans[*at].end..spans[name].start, Words("and")))
        };
        let start = (0..name).rev().take_while(is_listed).last().unwrap_or(name);
        let is_subject = tokens[..spans[start].start]
            .iter()
            .rev()
            .take_while(|token| token.word != ",")
            .all(|token| !token.is_content());
        if is_subject { start..name + 1 } else { name..name + 1 }
    }

    fn list_end(&self, spans: &[Range<usize>], first: usize) -> usize {
        let mut end = first + 1;
        while end < spans.len() && self.is_linked(spans, end - 1) {
            end += 1;
            if self.tokens.holds(spans[end - 2].end..spans[end - 1].start, Words("and")) {
                break;
            }
        }
        let goes_on = self.tokens.holds(
            spans[end - 1].end..self.layout.phrase(spans[end - 1].start).end,
            Words("is are was were has have had comes trails"),
        );
        if goes_on && end > first + 1 { end - 1 } else { end }
    }

    /// Are two names next in a list, with nothing but their figures between them?
    pub fn is_linked(&self, spans: &[Range<usize>], first: usize) -> bool {
        let gap = spans[first].end..spans[first + 1].start;
        let is_aside = |at: usize| {
            self.taken[at]
                || is_in_brackets(&self.tokens, at)
                || Words("( ) at with , and then the").has(self.tokens.word(at))
        };
        let is_span = Words("to -").has(self.tokens.word(gap.start));
        !is_span
            && gap.clone().all(|at| lean::superlative(&self.tokens, at).is_none())
            && (is_list(&self.tokens, spans, &[first, first + 1])
                || (gap.clone().all(is_aside) && self.tokens.holds(gap, Words(", and"))))
    }
}
