//! Recognises private values inside text.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};
use vouch_query::Mask;
use vouch_query::names::WordList;

/// How much a mere shape counts for, which depends on where the text is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Care {
    /// A column of codes, where `123-456-7890` is a code too.
    AmongIds,
    Plain,
    /// A column that is known to hold private values. A query may have changed its case.
    Eager,
}

struct Pattern {
    mask: Mask,
    from: Care,
    /// Rules out most texts, so that the expression is seldom run and often never compiled.
    may_match: fn(&Glance) -> bool,
    /// Ignores case. Its last group that took part, if it has any, is the private part.
    expression: &'static str,
    /// How much of a match is really private, given the whole text.
    confirm: fn(&str, Range<usize>, Care) -> Option<usize>,
}

/// What one pass over a text's bytes shows.
#[derive(Default)]
struct Glance {
    digits: usize,
    letters: usize,
    spaces: usize,
    points: usize,
    colons: usize,
    has_at: bool,
    /// It has `:` or `=`.
    assigns: bool,
    longest_word: usize,
    digit_then_space: bool,
}

impl Glance {
    fn at(text: &str) -> Self {
        let (mut glance, mut word, mut word_has_digit) = (Self::default(), 0, false);
        for byte in text.bytes() {
            word += 1;
            match byte {
                b'0'..=b'9' => (glance.digits, word_has_digit) = (glance.digits + 1, true),
                b'a'..=b'z' | b'A'..=b'Z' => glance.letters += 1,
                b'@' => glance.has_at = true,
                b'.' => glance.points += 1,
                b':' => (glance.colons, glance.assigns) = (glance.colons + 1, true),
                b'=' => glance.assigns = true,
                b' ' => {
                    glance.spaces += 1;
                    glance.digit_then_space |= word_has_digit;
                    (word, word_has_digit) = (0, false);
                }
                _ => {}
            }
            glance.longest_word = glance.longest_word.max(word);
        }
        glance
    }

    fn has_labelled_number(&self) -> bool {
        self.digits >= 7 && self.letters >= 3 && (self.spaces > 0 || self.assigns)
    }
}

/// A label, the few words or marks that may follow it, and a number.
macro_rules! labelled {
    ($labels:literal, $number:literal) => {
        concat!(
            r#"(?:\b|_)(?:"#,
            $labels,
            r#")(?:[ _.:=#"'-]|number|num|no|is|me|us|him|her|them|at|on|back){1,8}("#,
            $number,
            ")"
        )
    };
}

/// Where two overlap, the earlier in this list wins.
static PATTERNS: [Pattern; 18] = [
    Pattern {
        mask: Mask::Secret,
        from: Care::AmongIds,
        may_match: |glance| glance.longest_word >= 16 && glance.letters >= 4,
        expression: r"(?x) \b(?:sk|pk|rk)[-_](?:live_|test_|proj-|ant-)[\w-]{10,} | \bsk-[a-z0-9]{20,}
            | \b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hf_|npm_|shpat_|whsec_)[\w-]{16,} | \bAIza[\w-]{30,}
            | \bA[KS]IA[a-z0-9]{16}\b | \beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]* | \$(?:2[abxy]|argon2i?d?)\$[\w$./+=,]{20,}
            | -----BEGIN[a-z\x20]*\x20PRIVATE\x20KEY-----(?s:.*?)(?:-----END[a-z\x20]*-----|\z)
            | \bbearer\x20([\w.~+/=-]{16,}) | ://[^\s/:@]*:([^\s/]+)@",
        confirm: whole,
    },
    Pattern {
        mask: Mask::Secret,
        from: Care::AmongIds,
        may_match: |glance| glance.assigns && glance.letters >= 3,
        expression: r#"(?x) (?:pass(?:word|wd|phrase|code)|\bpwd|secret(?:_?key)?|(?:api|access|private)[\x20_-]?key
            |(?:api|access|auth|refresh|session)[\x20_-]?token|[?&"]token|\bcvv|\bcvc)
            ["']?\x20?[:=]\x20?(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"',;&}]+))"#,
        confirm: is_assigned_secret,
    },
    Pattern {
        mask: Mask::Secret,
        from: Care::AmongIds,
        may_match: |glance| glance.digits > 0 && glance.spaces > 0 && glance.letters >= 5,
        expression: concat!(
            r"\b(?:password|passcode|api key|pin is|pin code is|cvv) (?:is |was |(?:re)?set to |changed to |to )?",
            r#"["']?([^\s"',;]*\d[^\s"',;]*)"#
        ),
        confirm: |text, found, _| Some(text[found].trim_end_matches(['.', ')']).len()).filter(|length| *length >= 3),
    },
    Pattern {
        mask: Mask::Email,
        from: Care::AmongIds,
        may_match: |glance| glance.has_at,
        expression: r"(?x) (?:[a-z0-9]|(?u-i:[À-ӿ])) (?:'?(?:[\w.+-]|(?u-i:[À-ӿ])))*
            @ (?:(?:[a-z0-9-]|(?u-i:[À-ӿ]))+\.)+(?:[a-z]|(?u-i:[а-я])){2,}",
        confirm: |text, found, _| {
            let ending = text[found.clone()].rsplit('.').next()?.to_ascii_lowercase();
            (!WordList("png jpg jpeg gif svg webp").has(&ending)).then_some(found.len())
        },
    },
    Pattern {
        mask: Mask::BankAccount,
        from: Care::AmongIds,
        may_match: |glance| glance.digits >= 10 && glance.letters >= 2,
        expression: r"\b[a-z]{2}\d\d(?: ?[a-z0-9]{4}){2,7}(?: ?[a-z0-9]{1,3})?\b",
        confirm: iban_length,
    },
    Pattern {
        mask: Mask::Card,
        from: Care::Plain,
        may_match: |glance| glance.digits >= 13,
        expression: r"\b(?:\d{13,19}|\d{4}(?:[ -]\d{4}){3}|3\d{3}[ -]\d{6}[ -]\d{4,5})\b",
        // One long id in ten passes the checksum, so bare digits count only among words or in a private column.
        confirm: |text, found, care| {
            let is_bare = found.len() == text.len() && text.bytes().all(|byte| byte.is_ascii_digit());
            (is_card(&text[found.clone()]) && (!is_bare || care == Care::Eager)).then(|| alone(text, found, care))?
        },
    },
    Pattern {
        mask: Mask::NationalId,
        from: Care::Plain,
        may_match: |glance| glance.digits >= 9 || (glance.digits >= 6 && glance.spaces >= 4),
        expression: r"\b(?:\d{3}-\d\d-\d{4}|\d{3}\.\d{3}\.\d{3}-\d\d|[a-z]{2} \d\d \d\d \d\d [a-d])\b",
        confirm: alone,
    },
    Pattern {
        mask: Mask::NationalId,
        from: Care::AmongIds,
        may_match: Glance::has_labelled_number,
        expression: labelled!(
            "ssn|social security|passport|national id|tax id|aadhaar|nhs",
            r"[a-z]{0,2}\d(?:[ -]?\d){5,13}[a-z]?\b"
        ),
        confirm: whole,
    },
    Pattern {
        mask: Mask::Card,
        from: Care::AmongIds,
        may_match: |glance| glance.digits >= 13 && glance.has_labelled_number(),
        expression: labelled!("card|visa|mastercard|amex|cc", r"\d(?:[ -]?\d){12,18}\b"),
        confirm: whole,
    },
    Pattern {
        mask: Mask::BankAccount,
        from: Care::AmongIds,
        may_match: Glance::has_labelled_number,
        expression: labelled!("bank[ _]acc(?:oun)?t|routing|iban", r"(?:[a-z]{2})?\d(?:[ -]?\d){6,29}\b"),
        confirm: whole,
    },
    Pattern {
        mask: Mask::Phone,
        from: Care::AmongIds,
        may_match: |glance| glance.digits >= 8,
        expression: r"\+[1-9]\d{0,2}(?:[ .-]?\(\d{1,4}\))?(?:[ .-]?\d){6,13}(?: ?(?:x|ext\.?) ?\d{1,5})?\b",
        confirm: |text, found, care| {
            let is_signed_number =
                text[found.clone()].matches('.').count() == 1 && text[found.clone()].parse::<f64>().is_ok();
            (!is_signed_number && digits(&text[found.clone()]) >= 9).then(|| alone(text, found, care))?
        },
    },
    Pattern {
        mask: Mask::Phone,
        from: Care::Plain,
        may_match: |glance| glance.digits >= 10,
        expression: r"(?x) (?: (?:\b(?:00)?1[\x20.-])?
                (?: \(\d{3}\)[\x20-]?\d{3}[\x20.-]? | \b\d{3}-\d{3}- | \b\d{3}\.\d{3}\.
                | \b[2-9]\d\d\x20[2-9]\d\d[\x20-] ) \d{4}
            | (?:\(0\d{1,4}\)\x20?|\b0[1-9]\d{0,3}[\x20-])\d{3,4}[\x20-]\d{3,4} | \b0[1-9]\d{2,3}\x20\d{6,8}
            | \b0[1-9](?:[\x20.]\d\d){4} ) (?:\x20?(?:x|ext\.?)\x20?\d{1,5})?\b",
        confirm: |text, found, care| (digits(&text[found.clone()]) >= 10).then(|| alone(text, found, care))?,
    },
    Pattern {
        mask: Mask::Phone,
        from: Care::AmongIds,
        may_match: Glance::has_labelled_number,
        expression: labelled!(
            "phone|telephone|tel|mobile|cell|fax|whatsapp|call|text|reach",
            r"\(?\d(?:(?:\) ?|[ -])?\d){6,14}\b"
        ),
        confirm: |text, found, care| {
            // "Mobile 1234567" may be an amount, and "call on 2024-03-01" is a date.
            let number = &text[found.clone()];
            let is_local = number.len() == 8 && number.as_bytes()[3] == b'-';
            let is_date = number.as_bytes().get(4) == Some(&b'-') && number.as_bytes().get(7) == Some(&b'-');
            (is_local || (digits(number) >= 9 && !is_date)).then(|| alone(text, found, care))?
        },
    },
    Pattern {
        mask: Mask::Address,
        from: Care::AmongIds,
        may_match: |glance| glance.digit_then_space && glance.letters >= 4 && glance.spaces >= 2,
        expression: r"(?x) \b\d{1,6}[a-z]?,?\x20(?:(?:[a-z][a-z'.-]*|\d+(?:st|nd|rd|th))\x20){1,3}?
            (?:street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|drive|dr|court|ct|place|pl|way|terrace|parkway|pkwy
                |highway|hwy|square|circle|crescent|close|gardens|trail|plaza)\b
            (?:\.?,?\x20(?:apt|apartment|suite|ste|unit|flat|\#)\.?\x20?\#?\w?\d\w{0,4}\b)?",
        confirm: is_street,
    },
    Pattern {
        mask: Mask::Address,
        from: Care::AmongIds,
        may_match: |glance| glance.digits > 0 && glance.spaces > 0 && glance.letters >= 5,
        expression: r"(?x) \bp\.?\x20?o\.?\x20box\x20\d+ | \b\d{1,4},?\x20rue\x20(?:(?:de|du|des|la)\x20){0,2}[^\s,.;]+
            | \b(?:[a-z-]|(?u-i:[À-ÿ]))+(?:stra(?:ss|(?u-i:ß))e|str\.|straat|gasse|gatan)\x20\d{1,4}[a-z]?\b",
        confirm: whole,
    },
    Pattern {
        mask: Mask::Address,
        from: Care::AmongIds,
        may_match: |glance| glance.digits > 0 && glance.spaces >= 2 && glance.letters >= 6,
        expression: r"(?x) \b\d{1,4},?\x20(?:boulevard|avenue|chemin)\x20
                (?:(?:de|du|des|la)\x20){0,2}(?-i:[A-Z])[^\s,.;]+
            | \b(?:(?-i:Via)|viale|piazza|calle|avenida|rua)\x20(?:(?:de|del|do|da|la)\x20){0,2}
                (?:(?-i:[A-Z])[^\s,;]+,?\x20){1,3}\d{1,4}\b",
        confirm: alone,
    },
    Pattern {
        mask: Mask::Address,
        from: Care::Plain,
        may_match: |glance| glance.points >= 3 && glance.digits >= 5,
        expression: r"\b\d{1,3}(?:\.\d{1,3}){3,}\b",
        confirm: is_ipv4,
    },
    Pattern {
        mask: Mask::Address,
        from: Care::Plain,
        may_match: |glance| glance.colons >= 3,
        expression: r"\b[23f][0-9a-f]{3}:(?:[0-9a-f]{0,4}:){2,6}[0-9a-f]{1,4}\b",
        confirm: |text, found, _| text[found.clone()].parse::<Ipv6Addr>().is_ok().then_some(found.len()),
    },
];

/// The private parts of a text, in order and apart.
pub(super) fn find(text: &str, care: Care) -> Vec<(Range<usize>, Mask)> {
    static COMPILED: [OnceLock<Regex>; PATTERNS.len()] = [const { OnceLock::new() }; PATTERNS.len()];
    let glance = Glance::at(text);
    let mut parts = BTreeMap::new();
    for (pattern, compiled) in PATTERNS.iter().zip(&COMPILED) {
        if care < pattern.from || !(pattern.may_match)(&glance) {
            continue;
        }
        let regex = compiled.get_or_init(|| {
            let built = RegexBuilder::new(pattern.expression).unicode(false).case_insensitive(true).build();
            built.expect("the patterns are valid")
        });
        if !regex.is_match(text.as_bytes()) {
            continue;
        }
        for groups in regex.captures_iter(text.as_bytes()) {
            let found = groups.iter().flatten().last().map(|group| group.range());
            let Some(found) = found.filter(|found| text.get(found.clone()).is_some()) else { continue };
            let Some(length) = (pattern.confirm)(text, found.clone(), care) else { continue };
            let end = found.start + length;
            if parts.range(..end).next_back().is_none_or(|(_, (earlier_end, _))| *earlier_end <= found.start) {
                parts.insert(found.start, (end, pattern.mask));
            }
        }
    }
    parts.into_iter().map(|(start, (end, mask))| (start..end, mask)).collect()
}

fn whole(_: &str, found: Range<usize>, _: Care) -> Option<usize> {
    Some(found.len())
}

/// Confirms a number that is not a piece of a longer code or of a fraction.
fn alone(text: &str, found: Range<usize>, _: Care) -> Option<usize> {
    let (before, after) = (&text.as_bytes()[..found.start], &text.as_bytes()[found.end..]);
    let follows = match before {
        [.., piece, b'-'] => piece.is_ascii_alphanumeric(),
        [.., piece, b'.'] => piece.is_ascii_digit(),
        [.., last] => last.is_ascii_alphanumeric(),
        [] => false,
    };
    let goes_on = matches!(after, [b'-' | b'.' | b':', next, ..] if next.is_ascii_digit());
    (!follows && !goes_on).then_some(found.len())
}

pub(super) fn digits(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}

/// Does the number have a card issuer's first digits and length, and pass Luhn's check?
pub(super) fn is_card(text: &str) -> bool {
    let digits: Vec<u32> = text.chars().filter_map(|c| c.to_digit(10)).collect();
    let issued = matches!(
        (&digits[..], digits.len()),
        ([4, ..], 13 | 16 | 19)
            | ([5, 0..=8, ..] | [2, 2..=7, ..] | [3, 5, ..], 16)
            | ([6, ..], 16..=19)
            | ([3, 4 | 7, ..], 15)
            | ([3, 0 | 6 | 8, ..], 14)
    );
    let doubled = |(place, digit): (usize, &u32)| if place % 2 == 0 { *digit } else { digit * 2 % 10 + digit / 5 };
    issued && digits.iter().rev().enumerate().map(doubled).sum::<u32>() % 10 == 0
}

/// The match may run on into the next words, so this takes the longest start of it that has an IBAN's checksum.
fn iban_length(text: &str, found: Range<usize>, _: Care) -> Option<usize> {
    const SHORTEST: usize = 15;
    const COUNTRIES: WordList = WordList(
        "AD AE AL AT AZ BA BE BG BH BR BY CH CR CY CZ DE DK DO EE EG ES FI FO FR GB GE GI GL GR GT HR HU IE IL IQ IS \
         IT JO KW KZ LB LI LT LU LV MC MD ME MK MR MT MU NL NO PK PL PS PT QA RO RS SA SE SI SK SM TN TR UA VG XK",
    );
    let text = &text[found];
    let ends = text.match_indices(' ').map(|(at, _)| at).chain([text.len()]);
    ends.rev().filter(|end| *end >= SHORTEST && COUNTRIES.has(&text[..2].to_ascii_uppercase())).find(|end| {
        let values = text[4..*end].chars().chain(text[..4].chars()).filter_map(|c| c.to_digit(36));
        values.fold(0, |rest, value| (rest * if value < 10 { 10 } else { 100 } + value) % 97) == 1
    })
}

/// "The Secret: Revealed" is a title and "password: reset" a topic, so after a colon and a space a plain word of
/// these kinds does not count.
fn is_assigned_secret(text: &str, found: Range<usize>, _: Care) -> Option<usize> {
    const TOPICS: WordList = WordList("reset expired forgot forgotten change changed how the a not none null required");
    let (before, value) = (&text.as_bytes()[..found.start], text[found.clone()].trim_end_matches(['.', '!', '?']));
    let is_word = value.chars().all(char::is_alphabetic) && before.ends_with(b": ");
    let after_secret = before.len() >= 8 && before[before.len() - 8..].eq_ignore_ascii_case(b"secret: ");
    (!is_word || !(after_secret || TOPICS.has(&value.to_lowercase()))).then_some(found.len())
}

/// Tells an address from a version, such as `1.2.3.4` or `Chrome/120.0.1.50`, and from a network.
fn is_ipv4(text: &str, found: Range<usize>, _: Care) -> Option<usize> {
    /// Nearly every address has a part as large as this, and few versions do.
    const LARGE_PART: u8 = 32;
    const VERSIONS: WordList = WordList("version ver v build release firmware section");
    let address = text[found.clone()].parse::<Ipv4Addr>().ok()?;
    let before = text[..found.start].trim_end_matches([' ', ':', '=', '"', '\'']);
    let word = before.rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default().to_lowercase();
    let is_of_a_product = before.strip_suffix('/').is_some_and(|name| name.ends_with(char::is_alphabetic));
    let is_host = !address.is_loopback() && address.octets()[3] != 0;
    let is_version = is_of_a_product || VERSIONS.has(&word) || address.octets().iter().all(|part| *part < LARGE_PART);
    (is_host && !is_version).then_some(found.len())
}

/// Tells "12 Oak Drive" from "4 Wheel Drive" and "2 miles down the road".
fn is_street(text: &str, found: Range<usize>, care: Care) -> Option<usize> {
    const NO_NAMES: WordList = WordList(
        "a an the of to in on at by for from with and or per is was are this that my our your their each every all \
         one two no off down up across second seconds minute minutes min mins hour hours day days week weeks month \
         months year years mile miles km people wheel hard flash disk disc usb thumb jump pen test optical state \
         gb tb mb inch bay speed pack piece point hole lane bedroom first last",
    );
    const SURE: WordList = WordList("street st avenue ave road rd boulevard blvd lane");
    let address = &text[found.clone()];
    let words: Vec<&str> = address.split(' ').skip(1).map(|word| word.trim_end_matches(['.', ','])).collect();
    let lower: Vec<String> = words.iter().map(|word| word.to_lowercase()).collect();
    // "First Street" and "State Street" are streets, and "Lane" may be the kind of street.
    let is_sure = lower.iter().skip(1).any(|word| SURE.has(word));
    let excused = |word: &str| is_sure && matches!(word, "first" | "second" | "state" | "bay" | "point" | "lane");
    let is_name = lower.iter().all(|word| !NO_NAMES.has(word) || excused(word));
    let has_capitals = words.iter().take(2).all(|word| !word.starts_with(char::is_lowercase));
    let is_ranking =
        text[..found.start].trim_end().rsplit(' ').next().is_some_and(|word| word.eq_ignore_ascii_case("top"));
    (is_name && !is_ranking && (has_capitals || is_sure || care == Care::Eager)).then(|| alone(text, found, care))?
}
