//! The words that say which way a number lies or moves.

use super::amount::{cardinal, ordinal, past_hyphen};
use super::period::YEARS;
use super::text::{Around, Token, Words};
use super::vocabulary;

/// Verbs stand for all their regular forms. One that is also a common noun, such as "contract", is listed inflected.
const RISES: Words = Words(
    "rise rose risen grow grew grown increase climb jump surge soar gain up rebound recover spike expand doubled \
     tripled lengthen widen swell balloon skyrocket rocketed leap leapt rally rallied rallies strengthen escalate \
     builds advanced raise boost hike appreciate lift bounced ramped ramps firmed firming uptick upturn upswing \
     upward upwards prolong mushroomed vaulted inflate quadrupled deepen",
);
const FALLS: Words = Words(
    "fall fell fallen drop decline decrease shrink shrank shrunk slip dip down plunge plummet sink sank sunk slide \
     slid slump tumble contracted contraction ease halved reduction reduce collapse narrowed narrows narrowing \
     shorten shed dwindle diminish weaken soften retreat recede erode taper sag wane fade dive cratered crashed \
     cooled cools cooling lowered lowers lowering trim slash depreciate cut tailed tails downturn downtick downward \
     downwards nosedive tanked dried dries pullback selloff subside ebb wither thinned thins",
);
/// These move a level or a rate of change, and give no sign to either.
const QUICKENS: Words = Words("accelerate quicken sped speeding");
const SLOWS: Words = Words("slowed slows slowing decelerate moderated slowdown");
const IMPROVES: Words = Words("improve improvement");
const WORSENS: Words = Words("worsen deteriorate deterioration");
pub const LOSSES: Words = Words(
    "loss losses lost lose loses losing loser losers deficit unprofitable red shortfall underwater drained drains \
     wiped bled bleeds bleeding erased forfeited",
);
/// After one of these verbs, "up" and "down" may move nothing: "makes up 40%", "19 tables turned up".
const PHRASAL: Words = Words(
    "make made add take took break broke broken sign set rack run ran end round sum put give gave clock chalk notch \
     soak eat ate use hold held tie line ring rang serve snap scoop pick turn pull bring brought hang hung fill show \
     buckle wind open shut catch caught keep kept stack follow back lay laid write wrote",
);

/// Adjectives for more and for less, and the [`super::measure::concept`] of what they measure where that is one thing.
const QUALITIES: [(&str, &str, &str); 12] = [
    (
        "high great wide broad tall thick fat rich wealthy full likely",
        "low few narrow thin slim scarce empty tight",
        "",
    ),
    (LARGE.0, SMALL.0, ""),
    ("long lengthy", "short brief", "time length distanc tenur mile"),
    ("heavy hefty", "light", "weight mass"),
    ("pricy dear costly", "cheap", "price cost fare rent"),
    ("old", "young", "age"),
    ("hot warm", "cold cool chilly", "temp temperatur tmax tmin high low"),
    ("wet rainy", "dry", "rain rainfal precip precipit"),
    ("windy", "calm", "wind"),
    ("salty", "", "sodium salt"),
    ("deadly", "", "fatal death mortal"),
    ("sunny", "", "sun sunshin"),
];
/// These may speak of sheer size, and not of a measure.
const LARGE: Words = Words("large big busy common steep sharp deep hard");
const SMALL: Words = Words("small tiny quiet rare shallow mild gentle slight");
const GOOD: Words = Words("strong safe healthy clean happy");
const BAD: Words = Words("weak poor risky dirty unhappy soft");

const OUTDOES: Words = Words(
    "above exceed outnumber outsell outsold outspend outspent outweigh dwarf outstrip outearn outscore outpace \
     outlive outlast outdraw outgrow outgrew outyield outproduce outrun outran surpass leapfrog eclipse overtake \
     overtook overtaken tops topped",
);
const UNDERCUTS: Words = Words("below beneath undercut undersell undersold undershoot undershot underspend");
const BEATS: Words = Words("ahead beat beaten outperform outrank outdo outdid edges edged pip leads led bested");
/// These judge, where "leads" and "trails" may only count.
const JUDGES: Words = Words("beat beaten outperform outdo outdid bested underperform");
const TRAILS: Words = Words("behind trail lag underperform");
const DEGREES: Words = Words("well far just slightly comfortably somewhat way shade touch bit little marginally");
const HIGHEST: Words = Words("peak peaked peaks peaking crests crested maximum");
const LOWEST: Words = Words("trough troughed bottomed bottoms bottoming minimum nadir");
const RANKS: Words = Words(
    "rank ranks ranked ranking comes come came finishes finished sits sit sat is was are were places placed lands \
     stands being puts put but dead distant close",
);
const WELCOME: Words = Words(
    "reliable punctual efficient effective economical dependable successful loyal satisfied favourable favorable",
);
/// After "most" or "more", these speak of how many there are.
pub const NUMEROUS: Words = Words("popular common commonly frequent frequently often numerous used populous crowded");
const PLENTIFUL: Words = Words(
    "expensive costly receptive responsive likely profitable valuable active lucrative productive prolific heavily \
     highly generous generously prevalent plentiful abundant widespread powerful pronounced dangerous severe sharply \
     steeply strongly intensive prone money",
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
}

/// Is the word one of these verbs, in any regular form?
fn is_form_of(verbs: Words, word: &str) -> bool {
    let bare = ["ing", "ed", "es", "s"].iter().filter_map(|ending| Some((word.strip_suffix(ending)?, *ending)));
    verbs.has(word) || bare.into_iter().any(|(root, ending)| verbs.has(root) || (ending != "s" && is_root(verbs, root)))
}

/// Is this what is left of one of the words when an ending is taken off: `larg`, `bigg`, `busi`?
fn is_root(words: Words, root: &str) -> bool {
    let undoubled = root.chars().last().and_then(|last| root.strip_suffix(last).filter(|rest| rest.ends_with(last)));
    words.has(root)
        || words.has(&format!("{root}e"))
        || undoubled.is_some_and(|root| words.has(root))
        || root.strip_suffix('i').is_some_and(|root| words.has(&format!("{root}y")))
}

/// Is the word one of these adjectives, with `-er` or `-est`?
pub fn is_degree_of(adjectives: Words, word: &str) -> bool {
    word.strip_suffix("est").or(word.strip_suffix("er")).is_some_and(|root| is_root(adjectives, root))
}

/// What "cheaper" or "oldest" measures.
pub fn quality(word: &str) -> Option<Words> {
    let is_it = |(more, less, _): &&(&'static str, &'static str, &str)| {
        is_degree_of(Words(more), word) || is_degree_of(Words(less), word)
    };
    let nouns = QUALITIES.iter().find(is_it).map(|(.., nouns)| *nouns).filter(|nouns| !nouns.is_empty());
    nouns.or(is_degree_of(Words("fast quick slow"), word).then_some("time speed")).map(Words)
}

fn of_adjective(word: &str) -> Option<Lean> {
    let qualities = QUALITIES.iter().flat_map(|(more, less, _)| [(Words(more), Lean::More), (Words(less), Lean::Less)]);
    let others = [
        (GOOD, Lean::Better),
        (BAD, Lean::Worse),
        (Words("fast quick soon"), Lean::Faster),
        (Words("slow"), Lean::Slower),
    ];
    qualities.chain(others).find(|(adjectives, _)| is_degree_of(*adjectives, word)).map(|(_, lean)| lean)
}

/// 1 for a word of rising, and -1 for one of falling.
pub fn movement(word: &str) -> Option<f64> {
    if is_form_of(RISES, word) { Some(1.0) } else { is_form_of(FALLS, word).then_some(-1.0) }
}

pub fn is_judgement(word: &str) -> bool {
    is_form_of(JUDGES, word)
}

pub fn is_pace(word: &str) -> bool {
    is_form_of(QUICKENS, word) || is_form_of(SLOWS, word)
}

/// Is the word part of a phrase that gives no direction: "makes up", "falls into", "bottom line", "4 or more"?
pub fn is_idiom(tokens: &[Token], at: usize) -> bool {
    let (before, next) = (tokens.before(at, 1), tokens.word(past_hyphen(tokens, at + 1)));
    // "Falls just short" is "falls short".
    let next = if DEGREES.has(next) && movement(tokens.word(at)).is_some() { tokens.word(at + 2) } else { next };
    let follows_number = || (at.saturating_sub(4)..at).any(|at| cardinal(tokens, at).is_some());
    let is_before_amount = tokens.word(at + 2) == "$"
        || cardinal(tokens, at + 2).is_some_and(|(number, _)| !YEARS.contains(&(number as i32)));
    let is_before_word = tokens.get(at + 1).is_some_and(Token::is_content);
    match tokens.word(at) {
        "up" | "down" if before == "-" => true,
        "up" if next == "to" && (at == 0 || Words("of with for at by , ( and").has(before)) => true,
        "up" | "down" => {
            let is_dated =
                next == "in" && tokens.get(at + 2).is_some_and(|it| it.is_capitalised || it.number() > Some(1800.0));
            let goes_on = Words("from to again sharply slightly").has(next)
                || (next == "by" && (at + 2..at + 4).any(|at| cardinal(tokens, at).is_some()))
                || (is_form_of(Words("pick turn pull"), before)
                    && (is_dated || tokens.holds(at + 2..at + 4, Words("%")) || Words(", .").has(next)));
            let never_moves = is_form_of(Words("add sum break broken put"), before);
            movement(before).is_some()
                || is_pace(before)
                || next == "as"
                || never_moves
                || ((is_form_of(PHRASAL, before) || Words("us me you him her them").has(before)) && !goes_on)
        }
        // The preposition gives the direction of "fell behind", and the particle that of "edged up".
        word if (Words("above below behind past").has(next) || next == "under" && is_before_amount)
            && movement(word).is_some() =>
        {
            true
        }
        "fall" | "falls" | "fell" | "falling" | "fallen"
            if Words("short into within outside").has(next) || next == "between" && is_before_amount =>
        {
            true
        }
        "fall" | "falls" => {
            next == "in" && Words("the a this that one").has(tokens.word(at + 2)) && !Words("a the").has(before)
        }
        "top" | "bottom" => next == "line" || (before == "on" && next == "of"),
        "lead" | "leads" | "led" | "leading" => Words("to time times").has(next),
        "most" | "least" => before == "at" || next.starts_with("recent"),
        "edged" | "edges" | "edging" | "trailed" | "trails" => Words("up down higher lower off").has(next),
        word => {
            let is_bound = Words("more less above below up").has(word) || word.ends_with("er");
            is_bound && Words("or and").has(before) && follows_number() && (before == "or" || !is_before_word)
        }
    }
}

/// Where a word says that its subject went: "rose", "improved", "gets shorter".
pub fn course(tokens: &[Token], at: usize) -> Option<Lean> {
    let word = tokens.word(at);
    let lean = match movement(word) {
        Some(sign) if sign > 0.0 => Lean::More,
        Some(_) => Lean::Less,
        None if is_form_of(QUICKENS, word) => Lean::More,
        None if is_form_of(SLOWS, word) => Lean::Less,
        None if is_form_of(IMPROVES, word) => Lean::Better,
        None if is_form_of(WORSENS, word) => Lean::Worse,
        None => {
            let becomes = Words("get got become became edge move creep crept drift tick trend turn inch head");
            let verb = tokens.lead_in(at, Words("much far steadily slightly progressively ever even"));
            // "The more bedrooms, the higher the price".
            let is_paired =
                tokens.before(at, 1) == "the" && (at == 1 || tokens.before(at, 2) == ",") && is_double(tokens);
            let (lean, _) = comparative(tokens, at)
                .filter(|(_, is_direct)| !is_direct && (is_paired || is_form_of(becomes, verb)))?;
            Some(lean).filter(|_| !tokens.holds(at..tokens.len(), Words("than")))?
        }
    };
    Some(lean).filter(|_| !is_idiom(tokens, at))
}

/// Is the sentence of the form "the more ..., the higher ..."?
pub fn is_double(tokens: &[Token]) -> bool {
    let opens = |at: usize| tokens.word(at) == "the" && comparative(tokens, at + 1).is_some();
    opens(0) && (2..tokens.len()).any(|at| tokens.word(at) == "," && opens(at + 1))
}

/// What "more" or "most" means before the word at this place.
fn of_quality(tokens: &[Token], at: usize) -> Lean {
    let Some(token) = tokens.get(at).filter(|token| token.is_content()) else { return Lean::More };
    // "Most fuel-efficient".
    let word = if past_hyphen(tokens, at + 1) > at + 1 { tokens.word(at + 2) } else { &token.word };
    let adjectives = ["ble", "ive", "ous", "ent", "ant", "ic", "al", "ful", "ly", "ure", "ate", "est"];
    match word {
        _ if WELCOME.has(word) => Lean::Better,
        "affordable" | "selective" | "exclusive" | "cheaply" | "negative" | "unprofitable" | "rarely" | "modest"
        | "modestly" => Lean::Less,
        "quickly" | "rapidly" | "rapid" => Lean::Faster,
        "slowly" => Lean::Slower,
        _ if PLENTIFUL.has(word) || NUMEROUS.has(word) || vocabulary::is_plain(token) && !word.ends_with("ent") => {
            Lean::More
        }
        _ if adjectives.iter().any(|end| word.ends_with(end)) => Lean::Either,
        _ => Lean::More,
    }
}

/// A word that compares, and whether what it compares with follows it without a "than".
pub fn comparative(tokens: &[Token], at: usize) -> Option<(Lean, bool)> {
    let (word, before, next) = (tokens.word(at), tokens.before(at, 1), tokens.word(at + 1));
    let has_than = || tokens.holds(at..at + 5, Words("than"));
    let is_passive = next == "by"
        && (word.ends_with("ed") || word.ends_with("en") || word.ends_with("old"))
        && tokens.holds(at.saturating_sub(2)..at, Words("is are was were been"));
    let direct = |lean: Lean| (if is_passive { lean.flipped() } else { lean }, true);
    let found = match word {
        "more" => (of_quality(tokens, at + 1), false),
        "less" => (of_quality(tokens, at + 1).flipped(), false),
        "better" => (Lean::Better, false),
        "worse" => (Lean::Worse, false),
        "further" | "farther" if has_than() || (at == 1 && before == "the") => (Lean::More, false),
        "closer" | "nearer" if has_than() || (at == 1 && before == "the") => (Lean::Less, false),
        "later" if next == "than" => (Lean::Slower, false),
        "earlier" if next == "than" => (Lean::Faster, false),
        "out" if next == "-" && tokens.get(at + 2).is_some_and(Token::is_content) => (Lean::More, true),
        "lead" if tokens.get(at + 1).is_some_and(Token::is_content) => (Lean::Ahead, true),
        "short" | "shy" if next == "of" => (Lean::Less, true),
        "under" if DEGREES.has(before) => (Lean::Less, true),
        "over" if DEGREES.has(before) => (Lean::More, true),
        "only" if next == "to" && before == "second" => (Lean::Behind, true),
        "loses" | "lose" | "lost" if next == "to" => (Lean::Behind, true),
        "topped" | "tops" if next == "out" => return None,
        _ if is_form_of(OUTDOES, word) => direct(Lean::More),
        _ if is_form_of(UNDERCUTS, word) => direct(Lean::Less),
        _ if is_form_of(BEATS, word) && ((is_passive && word != "led") || next != "by") => direct(Lean::Ahead),
        _ if is_form_of(TRAILS, word) => direct(Lean::Behind),
        _ if word.ends_with("er") => (of_adjective(word)?, false),
        _ => return None,
    };
    Some(found).filter(|_| !is_idiom(tokens, at))
}

/// A word that puts its subject at one end, and whether it may speak of sheer size and not of a measure.
pub fn superlative(tokens: &[Token], at: usize) -> Option<(Lean, bool)> {
    let (word, before, next) = (tokens.get(at)?.word.as_str(), tokens.before(at, 1), tokens.word(at + 1));
    let is_alone = |end: usize| !tokens.get(end).is_some_and(|next| next.is_content() && next.word != "overall");
    let is_ranked = |end: usize| {
        Words("place placed ranked position spot only").has(tokens.word(past_hyphen(tokens, end)))
            || (Words("on in").has(tokens.word(end))
                && tokens.holds(end..end + 3, Words("list table ranking rankings")))
            || (RANKS.has(tokens.lead_in(at, Words("a an in only just still also now narrowly it them")))
                && is_alone(end)
                && tokens.word(end) != "-")
    };
    let is_extreme = || {
        Words("a its their the record - time year quarter month week day").has(before)
            && (is_alone(at + 1) && next != "-" && next != "and" || next == "point")
    };
    let found = match word {
        "most" => (of_quality(tokens, at + 1), false),
        "least" => (of_quality(tokens, at + 1).flipped(), false),
        "best" | "worst" if tokens.word(past_hyphen(tokens, at + 1)).starts_with("sell") => {
            (if word == "best" { Lean::More } else { Lean::Less }, true)
        }
        "best" => (Lean::Better, false),
        "worst" => (Lean::Worse, false),
        "top" | "tops" | "topped" | "bestselling" | "bestseller" | "bulk" | "majority" | "lion" => (Lean::More, true),
        "heads" | "headed" if Words("the this our").has(next) => (Lean::Ahead, true),
        "leads" | "lead" | "led" | "leading" | "leader" | "dominates" | "dominate" | "dominated" | "dominant"
            if word != "lead" || next != "of" =>
        {
            (Lean::Ahead, true)
        }
        "winner" | "champion" | "frontrunner" => (Lean::Ahead, true),
        "wins" if Words(", on .").has(next) => (Lean::Ahead, true),
        "runner" if tokens.word(at + 2) == "up" => (Lean::Ahead, true),
        "laggard" => (Lean::Behind, true),
        "loses" if Words(", on .").has(next) => (Lean::Behind, true),
        "rear" if before == "the" && tokens.before(at, 2) == "up" => (Lean::Behind, true),
        "bottom" => (Lean::Less, true),
        "last" if is_ranked(at + 1) => (Lean::Behind, true),
        "high" if is_extreme() => (Lean::More, false),
        "low" if is_extreme() => (Lean::Less, false),
        "furthest" | "farthest" => (Lean::More, false),
        _ if HIGHEST.has(word) => (Lean::More, false),
        _ if LOWEST.has(word) => (Lean::Less, false),
        _ if word.ends_with("est") => (of_adjective(word)?, is_degree_of(LARGE, word) || is_degree_of(SMALL, word)),
        _ => ordinal(tokens, at).filter(|(_, end)| is_ranked(*end)).map(|_| (Lean::Ahead, true))?,
    };
    Some(found).filter(|_| !is_idiom(tokens, at))
}

pub fn is_direction(tokens: &[Token], at: usize) -> bool {
    comparative(tokens, at).is_some() || superlative(tokens, at).is_some() || course(tokens, at).is_some()
}
