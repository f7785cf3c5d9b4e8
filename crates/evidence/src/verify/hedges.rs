//! The words that loosen a number: "about", "nearly", "more than", "past the 80 mark".

use super::amount::{Amount, Hedge};
use super::text::{Around, Token, Words};

const PASSES: Words = Words(
    "above exceeding exceeds exceed exceeded topped topping surpassed passed crossed cleared clear clears surpass \
     surpasses broke breaks breached cross crosses cracked cracks past beyond",
);
pub const MARKS: Words = Words("mark barrier threshold milestone");

pub fn read_hedge(tokens: &[Token], amount: &mut Amount) {
    let at = amount.tokens.start - usize::from(Words("a an the -").has(tokens.before(amount.tokens.start, 1)));
    let (hedge, length) = match (tokens.before(at, 3), tokens.before(at, 2), tokens.before(at, 1)) {
        ("no" | "not", "more" | "higher", "than") => (Hedge::Under, 3),
        ("no" | "not", "less" | "fewer", "than") | ("in", "excess", "of") => (Hedge::Over, 3),
        (_, "more" | "greater", "than") | (_, "at", "least") | (_, "upwards" | "north", "of") | (_, ">", "=") => {
            (Hedge::Over, 2)
        }
        (_, "less" | "fewer", "than") | (_, "at", "most") | (_, "shy" | "short", "of") | (_, "<", "=") => {
            (Hedge::Under, 2)
        }
        (_, "broke" | "break" | "breaks" | "broken" | "pushed" | "burst" | "smashed", "through") => (Hedge::Over, 2),
        (_, "close", "to") | (_, "approx", ".") => (Hedge::About, 2),
        (_, "not", "quite") => (Hedge::Nearly, 2),
        (.., "about" | "around" | "roughly" | "approximately" | "some" | "circa" | "near" | "~" | "≈") => {
            (Hedge::About, 1)
        }
        (.., "nearly" | "almost" | "approaching") => (Hedge::Nearly, 1),
        (.., "over" | ">" | "≥") => (Hedge::Over, 1),
        (.., word) if PASSES.has(word) => (Hedge::Over, 1),
        (.., "under" | "below" | "<" | "≤") => (Hedge::Under, 1),
        _ => (Hedge::None, 0),
    };
    // "Above the 12% of desktop" compares with a figure; it does not hedge one.
    if hedge != Hedge::None && (tokens.word(at) != "the" || at == amount.tokens.start) {
        (amount.hedge, amount.start) = (hedge, at - length);
        amount.is_tight =
            Words("just slightly barely narrowly shade touch little bit hair tad").has(tokens.before(amount.start, 1));
        amount.is_mark =
            (PASSES.has(tokens.before(at, 1)) || Words("below through").has(tokens.before(at, 1))) && !amount.is_tight;
        amount.is_emphatic = Words("well far comfortably").has(tokens.before(amount.start, 1));
    } else if tokens.holds(amount.tokens.end..amount.tokens.end + 3, MARKS) && tokens.word(at) == "the" {
        // "Past the 80-year mark".
        let is_under = Words("below under beneath short shy").has(tokens.lead_in(at, Words("of")));
        let is_near =
            Words("near nears neared nearing around at approaching approached approaches to").has(tokens.before(at, 1));
        amount.hedge = if is_near {
            Hedge::About
        } else if is_under {
            Hedge::Under
        } else {
            Hedge::Over
        };
        (amount.start, amount.is_mark) = (at.saturating_sub(1), !is_near);
    } else if tokens.word(amount.tokens.end) == "+" && tokens.is_joined(amount.tokens.end) {
        amount.hedge = Hedge::Over;
    }
}
