//! The words that say which way a number lies or moves.

use std::cmp::Ordering;

use super::amount::cardinal;
use super::measure::Measure;
use super::text::{Around, Token, Words};

/// Verbs stand for all their regular forms. One that is also a common noun, such as "contract", is listed inflected.
const RISES: Words = Words(
    "rise rose risen grow grew grown increase climb jump surge soar gain up rebound recover spike expand doubled tripled \
     lengthen widen swell balloon skyrocket rocketed leap leapt rallied strengthen escalate builds advanced raise \
     boost hike appreciate lift bounced ramped ramps",
);
const FALLS: Words = Words(
    "fall fell fallen drop decline decrease shrink shrank shrunk slip dip down plunge plummet sink sank sunk slide slid \
     slump tumble contracted ease halved reduction reduce collapse narrowed narrows shorten shed dwindle diminish \
     weaken soften retreat recede erode taper sag wane fade dive cratered crashed cooled cools lowered lowers trim \
     slash depreciate cut tailed tails",
);
const IMPROVES: Words = Words("improve");
const WORSENS: Words = Words("worsen deteriorate");
pub const LOSSES: Words = Words("loss losses lost lose loses losing deficit unprofitable red shortfall");

const MORE: Words = Words(
    "higher greater larger bigger longer heavier older busier pricier dearer costlier taller thicker fatter richer \
     steeper sharper deeper hotter warmer wider likelier wealthier commoner wetter fuller",
);
const LESS: Words = Words(
    "lower smaller fewer shorter lighter younger quieter cheaper colder cooler narrower rarer thinner slimmer scarcer drier tinier emptier",
);
const OUTDOES: Words = Words(
    "above exceed outnumber outsell outsold outspend outspent outweigh dwarf outstrip outearn outscore outpace outlive \
     outlast outdraw outgrow outgrew surpass eclipse overtake overtook overtaken tops topped",
);
const BEATS: Words = Words("ahead beat beaten outperform outrank outdo outdid edges edged pipped leads led");
const TRAILS: Words = Words("behind trail lag underperform");
const DEGREES: Words = Words("well far just slightly comfortably somewhat way");
const HIGHEST: Words = Words(
    "highest greatest longest oldest dearest tallest fattest richest hottest warmest widest \
     wettest fullest commonest peak peaked peaks peaking crests crested maximum",
);
const LOWEST: Words = Words(
    "lowest fewest shortest lightest youngest cheapest coldest coolest narrowest thinnest slimmest scarcest driest tiniest emptiest trough \
     bottomed bottoms minimum",
);
const LARGEST: Words = Words("largest biggest busiest steepest sharpest deepest");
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

    /// Does it take more to be better where nothing says so?
    pub fn is_assumed(self, measure: &Measure) -> bool {
        matches!(self, Self::Better | Self::Worse)
            && !(measure.is_welcome || measure.is_unwelcome || measure.is_duration)
    }

    /// The side of the others on which the subject lies. None where it could be either.
    pub fn side(self, measure: &Measure) -> Option<Ordering> {
        let is_duration = measure.is_duration;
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

/// Is the word one of these verbs, in any regular form?
fn is_form_of(verbs: Words, word: &str) -> bool {
    verbs.0.split(' ').any(|verb| {
        let root = verb.trim_end_matches('e');
        let is_ending = |ending: &str| {
            let undoubled = ending.strip_prefix(&root[root.len() - 1..]).unwrap_or(ending);
            ending == "es"
                || (ending == "s" && root == verb)
                || [ending, undoubled].iter().any(|end| ["ed", "ing"].contains(end))
        };
        word == verb || word.strip_prefix(root).is_some_and(is_ending)
    })
}

/// 1 for a word of rising, and -1 for one of falling.
pub fn movement(word: &str) -> Option<f64> {
    if is_form_of(RISES, word) { Some(1.0) } else { is_form_of(FALLS, word).then_some(-1.0) }
}

/// Is this the "up" of "makes up" or the "down" of "breaks down", which move nothing?
pub fn is_phrasal(tokens: &[Token], at: usize) -> bool {
    Words("up down").has(tokens.word(at))
        && Words("make makes made making add adds added take takes took break breaks broken").has(tokens.before(at, 1))
}

/// Is the word known to compare only by its ending? A thirstier car has fewer miles to the gallon.
pub fn is_guessed(word: &str) -> bool {
    (word.ends_with("ier") || word.ends_with("iest"))
        && ![MORE, LESS, HIGHEST, LOWEST, LARGEST].iter().any(|known| known.has(word))
        && !Words("priciest costliest heaviest likeliest wealthiest healthiest healthier riskiest riskier dirtiest")
            .has(word)
}

/// Where a word says that its subject went: "rose", "improved", "gets shorter".
pub fn course(tokens: &[Token], at: usize) -> Option<Lean> {
    let word = tokens.word(at);
    match movement(word) {
        Some(sign) => Some(if sign > 0.0 { Lean::More } else { Lean::Less }),
        None if is_form_of(IMPROVES, word) => Some(Lean::Better),
        None if is_form_of(WORSENS, word) => Some(Lean::Worse),
        None => {
            let becomes = is_form_of(Words("get got become became"), tokens.lead_in(at, Words("much far steadily")));
            let (lean, _) = comparative(tokens, at).filter(|(_, is_direct)| becomes && !is_direct)?;
            (!tokens.holds(at..tokens.len(), Words("than"))).then_some(lean)
        }
    }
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
    let has_than = tokens.holds(at..at + 5, Words("than"));
    let is_than_next = tokens.word(at + 1) == "than";
    let is_passive = tokens.word(at + 1) == "by"
        && (tokens.word(at).ends_with("ed") || tokens.word(at).ends_with("en"))
        && tokens.holds(at.saturating_sub(2)..at, Words("is are was were been"));
    Some(match tokens.word(at) {
        "more" => (of_quality(tokens.word(at + 1)), false),
        "less" => (of_quality(tokens.word(at + 1)).flipped(), false),
        "better" | "stronger" | "safer" | "healthier" => (Lean::Better, false),
        "worse" | "weaker" | "poorer" | "riskier" => (Lean::Worse, false),
        "faster" | "quicker" | "sooner" => (Lean::Faster, false),
        "slower" => (Lean::Slower, false),
        "further" | "farther" if has_than => (Lean::More, false),
        "closer" | "nearer" if has_than => (Lean::Less, false),
        "below" | "beneath" | "undercuts" => (Lean::Less, true),
        "out" if tokens.word(at + 1) == "-" && tokens.get(at + 2).is_some_and(Token::is_content) => (Lean::More, true),
        "lead" if tokens.get(at + 1).is_some_and(Token::is_content) && !tokens.word(at + 1).starts_with("time") => {
            (Lean::Ahead, true)
        }
        "short" | "shy" if tokens.word(at + 1) == "of" => (Lean::Less, true),
        "under" if DEGREES.has(tokens.before(at, 1)) => (Lean::Less, true),
        "over" if DEGREES.has(tokens.before(at, 1)) => (Lean::More, true),
        // Whatever is saltier has more salt.
        word if MORE.has(word) || (word.ends_with("ier") && is_than_next && !LESS.has(word) && word != "earlier") => {
            (Lean::More, false)
        }
        word if LESS.has(word) => (Lean::Less, false),
        word if is_form_of(OUTDOES, word) => (if is_passive { Lean::Less } else { Lean::More }, true),
        word if is_form_of(BEATS, word) && is_passive && word != "led" => (Lean::Behind, true),
        word if is_form_of(BEATS, word) && !Words("by to").has(tokens.word(at + 1)) => (Lean::Ahead, true),
        word if is_form_of(TRAILS, word) => (if is_passive { Lean::Ahead } else { Lean::Behind }, true),
        _ => return None,
    })
}

/// A word that puts its subject at one end, and whether it may speak of sheer size and not of a measure.
pub fn superlative(tokens: &[Token], at: usize) -> Option<(Lean, bool)> {
    let (word, before, next) = (&tokens.get(at)?.word, tokens.before(at, 1), tokens.word(at + 1));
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
    Some(match word.as_str() {
        "most" | "least" if before == "at" || !is_plain_most || next == "recent" => return None,
        "most" => (of_quality(next), false),
        "least" => (of_quality(next).flipped(), false),
        "best" | "strongest" | "safest" | "healthiest" | "cleanest"
            if next != "-" || !tokens.word(at + 2).starts_with("sell") =>
        {
            (Lean::Better, false)
        }
        "best" | "bestselling" => (Lean::More, true),
        "worst" | "weakest" | "poorest" | "riskiest" | "dirtiest" => (Lean::Worse, false),
        "fastest" | "quickest" | "soonest" => (Lean::Faster, false),
        "slowest" => (Lean::Slower, false),
        "top" | "tops" | "topped" if before != "on" || next != "of" => (Lean::More, true),
        "leads" | "lead" | "led" | "leading" | "leader" | "dominates" | "dominate"
            if !Words("to time times").has(next) && (word != "lead" || next != "of") =>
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
        word if LOWEST.has(word) => (Lean::Less, false),
        word if LARGEST.has(word) => (Lean::More, true),
        word if SMALLEST.has(word) => (Lean::Less, true),
        word if HIGHEST.has(word) || (word.ends_with("iest") && word.len() > 6 && word != "earliest") => {
            (Lean::More, false)
        }
        _ => return None,
    })
}

/// Does a "not" just before this place turn its word around?
pub fn is_denied(tokens: &[Token], at: usize) -> bool {
    tokens.holds(at.saturating_sub(3)..at, Words("not no never nor neither"))
}
