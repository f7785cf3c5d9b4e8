//! The words that say which way a number lies or moves.

use std::cmp::Ordering;

use super::amount::cardinal;
use super::measure::Measure;
use super::text::{Around, Token, Words};

const RISES: Words = Words(
    "rose rise rises rising risen grew grow grows growing grown increase increased increases increasing climbed climb \
     climbs climbing jumped jump jumps jumping surged surge surges soared gained gain gains up rebounded recovered \
     spiked expanded doubled tripled lengthened",
);
const FALLS: Words = Words(
    "fell fall falls falling fallen drop dropped drops dropping decline declined declines declining decrease decreased \
     decreases decreasing shrank shrunk shrinks shrinking slipped slip slips slipping dipped dip dips dipping down \
     plunged sank slid slides sliding slumped tumbled contracted eased halved reduction collapsed",
);
pub const LOSSES: Words = Words("loss losses lost lose loses losing deficit unprofitable red shortfall");

const MORE: Words = Words(
    "higher greater larger bigger longer heavier older busier pricier dearer costlier taller thicker fatter richer steeper hotter warmer wider",
);
const LESS: Words =
    Words("lower smaller fewer shorter lighter younger quieter cheaper colder cooler narrower rarer thinner slimmer");
const OUTDOES: Words = Words(
    "above exceeds exceed exceeded exceeding outnumber outnumbers outnumbered outsells outsell outsold outspend outspends outspent outweighs dwarfs outstrips outearn outearns",
);
const BEATS: Words = Words(
    "ahead beats beat beating outperforms outperform outperformed outpaces outpaced surpasses surpassed overtook edges edged tops leads led",
);
const TRAILS: Words =
    Words("behind trails trail trailed trailing lags lag lagged lagging underperforms underperformed");
const HIGHEST: Words = Words(
    "highest greatest longest heaviest oldest priciest dearest costliest tallest fattest richest hottest warmest widest peak peaked \
     peaks peaking maximum",
);
const LOWEST: Words = Words(
    "lowest fewest shortest lightest youngest cheapest coldest coolest narrowest thinnest slimmest trough bottomed bottoms minimum",
);
const LARGEST: Words = Words("largest biggest busiest steepest sharpest");
const SMALLEST: Words = Words("smallest quietest rarest");
const WELCOME: Words = Words("reliable punctual efficient dependable successful loyal satisfied favourable favorable");
const PLENTIFUL: Words = Words(
    "expensive costly popular common frequent frequently often likely profitable valuable active lucrative numerous \
     populous productive prolific heavily highly generous",
);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lean {
    More,
    Less,
    Better,
    Worse,
    /// "Leads" and "ahead" mean more, unless less is better, when they may mean either.
    Ahead,
    Behind,
    Faster,
    Slower,
    /// At one end or the other.
    Either,
}

impl Lean {
    pub fn flipped(self) -> Self {
        match self {
            Self::More => Self::Less,
            Self::Less => Self::More,
            Self::Better => Self::Worse,
            Self::Worse => Self::Better,
            Self::Ahead => Self::Behind,
            Self::Behind => Self::Ahead,
            Self::Faster => Self::Slower,
            Self::Slower => Self::Faster,
            Self::Either => Self::Either,
        }
    }

    /// The side of the others on which the subject lies. None where it could be either.
    pub fn side(self, measure: &Measure) -> Option<Ordering> {
        let is_duration = measure.is_named(Words("time days hours minutes mins seconds duration delay wait latency"));
        let unless = |is_reversed| Some(if is_reversed { Ordering::Less } else { Ordering::Greater });
        match self {
            Self::More => unless(false),
            Self::Better => unless(measure.is_unwelcome || is_duration),
            Self::Ahead if measure.is_unwelcome || is_duration => None,
            Self::Ahead => unless(false),
            Self::Faster => unless(is_duration),
            Self::Either => None,
            Self::Less | Self::Worse | Self::Behind | Self::Slower => {
                self.flipped().side(measure).map(Ordering::reverse)
            }
        }
    }
}

/// 1 for a word of rising, and -1 for one of falling.
pub fn movement(word: &str) -> Option<f64> {
    if RISES.has(word) { Some(1.0) } else { FALLS.has(word).then_some(-1.0) }
}

/// What "more" or "most" means before this word.
fn of_quality(word: &str) -> Lean {
    match word {
        _ if WELCOME.has(word) => Lean::Better,
        "affordable" | "cheaply" | "negative" | "unprofitable" | "rarely" => Lean::Less,
        "quickly" | "rapidly" => Lean::Faster,
        "slowly" => Lean::Slower,
        _ if PLENTIFUL.has(word) => Lean::More,
        _ if ["ble", "ive", "ous", "ent", "ic"].iter().any(|end| word.ends_with(end)) => Lean::Either,
        _ => Lean::More,
    }
}

/// A word that compares, and whether what it compares with follows it without a "than".
pub fn comparative(tokens: &[Token], at: usize) -> Option<(Lean, bool)> {
    // "4 or more" is a bound.
    if Words("or and").has(tokens.before(at, 1))
        && (at.saturating_sub(4)..at).any(|at| cardinal(tokens, at).is_some())
        && (tokens.before(at, 1) == "or" || !tokens.get(at + 1).is_some_and(Token::is_content))
    {
        return None;
    }
    Some(match tokens.word(at) {
        "more" => (of_quality(tokens.word(at + 1)), false),
        "less" => (of_quality(tokens.word(at + 1)).flipped(), false),
        "better" | "stronger" => (Lean::Better, false),
        "worse" | "weaker" | "poorer" => (Lean::Worse, false),
        "faster" | "quicker" | "sooner" => (Lean::Faster, false),
        "slower" => (Lean::Slower, false),
        "below" | "beneath" | "undercuts" => (Lean::Less, true),
        "short" if tokens.word(at + 1) == "of" => (Lean::Less, true),
        word if MORE.has(word) => (Lean::More, false),
        word if LESS.has(word) => (Lean::Less, false),
        word if OUTDOES.has(word) => (Lean::More, true),
        word if BEATS.has(word) && !Words("by to").has(tokens.word(at + 1)) => (Lean::Ahead, true),
        word if TRAILS.has(word) => (Lean::Behind, true),
        _ => return None,
    })
}

/// A word that puts its subject at one end, and whether it may speak of sheer size and not of a measure.
pub fn superlative(tokens: &[Token], at: usize) -> Option<(Lean, bool)> {
    let (before, next) = (tokens.before(at, 1), tokens.word(at + 1));
    let is_ranked =
        tokens.holds(
            at.saturating_sub(3)..at,
            Words("rank ranks ranked ranking comes came come finishes finished sits is was are places placed"),
        ) && !tokens.get(at + 1).is_some_and(|next| next.is_content() && !Words("place overall").has(&next.word))
            && next != "-";
    let is_plain_most = Words("the 's - second third next its their").has(before)
        || PLENTIFUL.has(next)
        || (at > 0
            && tokens[at - 1].is_content()
            && !tokens.get(at + 1).is_some_and(Token::is_content)
            && next != "of");
    Some(match tokens.word(at) {
        "most" | "least" if before == "at" || !is_plain_most || next == "recent" => return None,
        "most" => (of_quality(next), false),
        "least" => (of_quality(next).flipped(), false),
        "best" | "strongest" if next != "-" || !tokens.word(at + 2).starts_with("sell") => (Lean::Better, false),
        "best" | "bestselling" => (Lean::More, true),
        "worst" | "weakest" | "poorest" => (Lean::Worse, false),
        "fastest" | "quickest" => (Lean::Faster, false),
        "slowest" => (Lean::Slower, false),
        "top" | "tops" | "topped" if before != "on" || next != "of" => (Lean::More, true),
        "leads" | "lead" | "led" | "leading" | "leader" | "dominates" | "dominate"
            if next != "to" && next != "time" =>
        {
            (Lean::Ahead, true)
        }
        "bottom" if next != "line" => (Lean::Less, true),
        "first" if is_ranked => (Lean::Ahead, true),
        "last" if is_ranked => (Lean::Behind, true),
        "second" | "third" | "fourth" | "fifth" if is_ranked => (Lean::Ahead, true),
        "high" if Words("a record time").has(before) && !tokens.get(at + 1).is_some_and(Token::is_content) => {
            (Lean::More, false)
        }
        "low" if Words("a record time").has(before) && !tokens.get(at + 1).is_some_and(Token::is_content) => {
            (Lean::Less, false)
        }
        word if HIGHEST.has(word) => (Lean::More, false),
        word if LOWEST.has(word) => (Lean::Less, false),
        word if LARGEST.has(word) => (Lean::More, true),
        word if SMALLEST.has(word) => (Lean::Less, true),
        _ => return None,
    })
}

/// Does a "not" just before this place turn its word around?
pub fn is_denied(tokens: &[Token], at: usize) -> bool {
    tokens.holds(at.saturating_sub(3)..at, Words("not no never nor neither"))
}
