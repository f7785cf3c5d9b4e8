//! Gathers each name with the words that act on it: "highest average price", "how many different states".

use crate::grammar::{Extreme, Link, Mention, Phrase};
use crate::question::{Field, Kind, Quantity, Statistic};

#[derive(Clone, Debug, Default)]
pub struct Term {
    pub extreme: Option<Extreme>,
    /// The outermost first.
    pub statistics: Vec<Statistic>,
    pub share: bool,
    pub count: bool,
    pub distinct: bool,
    pub which: bool,
    pub head: Head,
    /// The places of its first and last phrase.
    pub start: usize,
    pub end: usize,
    /// The link just before it.
    pub link: Option<Link>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Head {
    #[default]
    None,
    Rows {
        noun: String,
        is_plural: bool,
    },
    Field(Mention),
    Quantity(Quantity),
    By(Field),
    Per(Field),
}

impl Head {
    /// Does "total …" count these? "Total sales" is money, even where each row is a sale.
    pub fn is_countable(&self) -> bool {
        matches!(self, Self::Rows { noun, is_plural: true } if noun != "sale")
    }
}

impl Term {
    /// Does it say how to sum rows up?
    pub fn aggregates(&self) -> bool {
        !self.statistics.is_empty()
            || self.share
            || self.count
            || self.distinct
            || matches!(self.head, Head::Quantity(_))
    }

    pub fn is_empty(&self) -> bool {
        !self.aggregates() && self.extreme.is_none() && !self.which
    }

    pub fn field(&self) -> Option<&Field> {
        if let Head::Field(mention) = &self.head { Some(&mention.field) } else { None }
    }

    pub fn number(&self) -> Option<&Field> {
        self.field().filter(|field| field.is_number())
    }

    pub fn is_listed(&self) -> bool {
        matches!(self.link, Some(Link::And | Link::Pause))
    }
}

pub fn gather(phrases: &[Phrase]) -> Vec<Term> {
    let (mut terms, mut open) = (Vec::new(), Term::default());
    let link_before = |place: usize| match phrases.get(place.wrapping_sub(1)) {
        Some(Phrase::Link(link)) => Some(*link),
        _ => None,
    };
    let alone = |head, place| Term { head, start: place, end: place, link: link_before(place), ..Term::default() };
    let mut is_past_a_test = false;
    for (place, phrase) in phrases.iter().enumerate() {
        let next = phrases.get(place + 1);
        if ends(&open, phrase, next, is_past_a_test) {
            terms.push(std::mem::take(&mut open));
        }
        if open.is_empty() {
            // A noun that only qualifies the next one leaves the link to that.
            let is_qualified = open.end + 1 == place
                && open.start == open.end
                && open.head == Head::None
                && open.link.is_some()
                && open.start > 0
                && !matches!(phrases[open.start], Phrase::Link(_));
            open = Term { link: if is_qualified { open.link } else { link_before(place) }, ..alone(Head::None, place) };
            is_past_a_test = false;
        }
        match phrase {
            Phrase::Which => open.which = true,
            Phrase::Statistic(statistic) if open.statistics.last() != Some(statistic) => {
                open.statistics.push(*statistic)
            }
            Phrase::Extreme(extreme) => open.extreme = Some(*extreme),
            Phrase::Count => open.count = true,
            Phrase::Distinct => open.distinct = true,
            Phrase::Share => open.share = true,
            Phrase::By(field) => terms.push(alone(Head::By(field.clone()), place)),
            Phrase::Per(field) => terms.push(alone(Head::Per(field.clone()), place)),
            Phrase::Test(_) => is_past_a_test = true,
            Phrase::Rows { .. } | Phrase::Field(_) if qualifies(&open, phrase, next) => {
                // "Average order value" is the value per order.
                if let (Phrase::Field(Mention { field, .. }), Some(Phrase::Field(next))) = (phrase, next)
                    && next.field.kind == Kind::Amount
                    && open.statistics.first() != Some(&Statistic::Sum)
                    && !open.is_empty()
                {
                    terms.push(alone(Head::Per(field.clone()), place));
                }
            }
            Phrase::Rows { noun, is_plural } => open.head = Head::Rows { noun: noun.clone(), is_plural: *is_plural },
            Phrase::Field(mention) => open.head = Head::Field(mention.clone()),
            Phrase::Quantity(quantity) => open.head = Head::Quantity(quantity.clone()),
            _ => continue,
        }
        if !matches!(phrase, Phrase::By(_) | Phrase::Per(_) | Phrase::Test(_)) {
            open.end = place;
        }
        if open.head != Head::None {
            terms.push(std::mem::take(&mut open));
        }
    }
    terms.extend((!open.is_empty()).then_some(open));
    share_out(terms)
}

/// Does this phrase end a term that has found no name yet?
fn ends(open: &Term, phrase: &Phrase, next: Option<&Phrase>, is_past_a_test: bool) -> bool {
    let counts = open.count || open.share;
    !open.is_empty()
        && match phrase {
            Phrase::Link(Link::And | Link::Pause | Link::Versus) => !is_past_a_test || counts,
            Phrase::Link(Link::Of) => (counts || open.extreme.is_some()) && is_past_a_test,
            Phrase::Link(Link::By) | Phrase::By(_) | Phrase::Threshold(..) | Phrase::Which | Phrase::Sort(..) => true,
            Phrase::Link(_) => counts || (open.extreme.is_some() && is_past_a_test),
            Phrase::Per(_) => {
                !matches!(next, Some(Phrase::Field(_) | Phrase::Count | Phrase::Statistic(_) | Phrase::Quantity(_)))
            }
            Phrase::Extreme(_) => open.extreme.is_some() || counts,
            Phrase::Statistic(_) => open.count,
            Phrase::Chart(_) => true,
            _ => false,
        }
}

/// Is this noun only there to qualify the column after it, as in "customer segment"?
fn qualifies(open: &Term, phrase: &Phrase, next: Option<&Phrase>) -> bool {
    let (is_measure_next, is_key_next) = match next {
        Some(Phrase::Field(next)) => (next.field.is_number(), !next.field.is_number()),
        Some(Phrase::Quantity(_)) => (true, false),
        _ => return false,
    };
    match phrase {
        Phrase::Rows { is_plural, .. } => !is_plural && (is_key_next || !open.which),
        Phrase::Field(Mention { field, is_plural: false, .. }) if !field.is_number() && !field.is_flag() => {
            let is_measured = !open.which && (!open.is_empty() || field.kind == Kind::Thing);
            let is_ranked = open.extreme.is_some_and(|extreme| extreme.word == crate::grammar::Superlative::Top);
            (is_key_next && !field.is_time() && (open.which || field.kind == Kind::Thing || open.extreme.is_some()))
                || (is_measure_next && is_measured && !is_ranked)
        }
        _ => false,
    }
}

/// What a count that comes after its noun counts: "order count", "unique names count", "cities in Texas, how many?"
fn counted_by(terms: &[Term], at: usize) -> Option<usize> {
    let (term, place) = (&terms[at], at.checked_sub(1)?);
    let before = &terms[place];
    let is_next_to = before.end + 1 == term.start;
    let is_bare = term.count && term.head == Head::None && term.statistics.is_empty() && term.link != Some(Link::By);
    let is_countable = match &before.head {
        Head::Rows { .. } => is_next_to,
        Head::Field(named) => {
            let is_picked = named.is_plural && !named.field.is_measure() && before.end + 2 < term.start;
            let is_listed = term.link == Some(Link::And) || term.link == Some(Link::With);
            let is_ranked = term.extreme.is_some() || before.extreme.is_some();
            ((before.distinct || is_picked) && !is_listed && !is_ranked)
                || (is_next_to && named.field.kind == Kind::Thing)
        }
        _ => false,
    };
    let is_free = before.statistics.is_empty() && !before.count && !before.share && !before.which;
    (is_bare && is_countable && is_free).then_some(place)
}

/// Lets terms share what is said once: "mean and median price", "average price and weight", "price, on average".
fn share_out(mut terms: Vec<Term>) -> Vec<Term> {
    let is_dangling = |term: &Term| {
        !term.count && !term.share && !term.distinct && matches!(term.head, Head::None | Head::Rows { .. })
    };
    for at in (1..terms.len()).rev() {
        let (before, term) = (&terms[at - 1], &terms[at]);
        if before.head == Head::None
            && is_dangling(before)
            && term.is_listed()
            && term.start <= before.end + 3
            && term.field().is_some()
            && !term.is_empty()
        {
            let is_of_ranks = before.statistics.is_empty() && term.extreme.is_some();
            let lent = Term { extreme: before.extreme, ..term.clone() };
            terms[at - 1] = Term {
                start: before.start,
                link: before.link,
                ..if is_of_ranks { lent } else { Term { head: term.head.clone(), count: term.count, ..before.clone() } }
            };
        }
    }
    let mut at = 0;
    while at < terms.len() {
        let term = terms[at].clone();
        let before = at.checked_sub(1).map(|before| terms[before].clone()).unwrap_or_default();

        let is_summable =
            |field: &Field| field.is_number() || (field.clock.is_some() && term.statistics == [Statistic::Range]);
        let bare_number =
            terms.iter().position(|other| other.field().is_some_and(is_summable) && other.statistics.is_empty());
        // "By type and number of doors".
        let is_number_of = term.count
            && term.statistics.is_empty()
            && !term.distinct
            && matches!(before.head, Head::By(_))
            && term.field().is_some_and(|field| field.is_measure() && !field.is_continuous());
        if is_number_of && term.is_listed() {
            terms[at].count = false;
        }
        if terms[at].is_empty()
            && term.is_listed()
            && term.start <= before.end + 3
            && let Some(field) = term.field()
        {
            match &before.head {
                Head::By(_) | Head::Per(_) if !field.is_continuous() => terms[at].head = Head::By(field.clone()),
                Head::Field(named) if field.is_number() && named.field.is_number() && !before.which => {
                    terms[at].statistics = before.statistics.clone();
                    terms[at].extreme = before.extreme.filter(|extreme| extreme.places.is_none());
                }
                _ => {}
            }
        } else if let Some(counted) = counted_by(&terms, at) {
            terms[counted].count = true;
            terms.remove(at);
            continue;
        } else if is_dangling(&term) && !term.statistics.is_empty() {
            if let Some(other) = bare_number {
                terms[other].statistics = term.statistics.clone();
                terms[other].extreme = terms[other].extreme.or(term.extreme);
                (terms[at].statistics, terms[at].extreme) = (Vec::new(), None);
            } else if let Some(count) = terms.iter().position(|other| {
                other.count && other.statistics.is_empty() && !term.is_listed() && term.statistics == [Statistic::Mean]
            }) {
                terms[count].statistics = std::mem::take(&mut terms[at].statistics);
            } else if term.is_listed() && term.head == Head::None && before.number().is_some() {
                terms[at].head = before.head;
            } else if terms.iter().any(|other| {
                other.start != term.start
                    && other.aggregates()
                    && (other.statistics == term.statistics || term.statistics == [Statistic::Sum])
            }) && term.extreme.is_none()
            {
                terms[at].statistics.clear();
            }
        }
        at += 1;
    }
    terms.retain(|term| !term.is_empty() || term.head != Head::None);
    terms
}
