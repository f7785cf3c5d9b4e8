//! What the verifier knows of English beyond its words of direction: which words are harmless, and which mean the same.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::text::{Token, Words, stem};

/// Words that give no direction and name no kind of thing, in any of their forms. A word that is often a value in a
/// column, such as "online" or "private", does not belong here.
const PLAIN: Words = Words(
    "accept accord account achieve act actual adjust aggregate alone along already altogether always amount analysis \
     annual answer apiece appear apply approximately area around arrive ask associate attract attribute available average \
     away band barely base basis become became belong bill book bracket bring brought broadly business buy bought buyer \
     call capture carry case category caution change channel charge check choice choose chose chosen claim classify \
     clearly client clock close cohort collect column combination combine come came command company compare comparison \
     complete comprise concentrate consider considerably consist consistently consume consumption contain continue \
     contrast contribute cost count country course cover create current customer cut daily data dataset date day deal \
     decade deliver demand describe devote differ difference distinct distribute draw drew drawn drive drove driven earn \
     effect effectively employ employee end enjoy enter entire entry equal essentially estimate ever everyone exactly \
     example expect experience explain extra face fact factor fare feature fetch field figure file fill final find found \
     finish first follow form fully gap gather general generate get got give gave given go goes went gone group half \
     handle happen haul headline hit hold held host hour household however include index indeed indicate individual \
     initial insight instead interest involve issue item itself job keep kept key kind know known label land last latest \
     left level lie lay likewise line link list live locate log look made mainly make manage many mark market match matter \
     mean meaning measure median member mere merely metric middle minute model moderate modest month monthly mostly move \
     name near nearly almost need net never next none notably note nothing number observe occur offer often once one \
     ones open operate order otherwise outcome output overall pace pair part particular pass pay paid people percent \
     percentage performance period person picture place plan point pool population portion position post present previous \
     price prior probably process produce product production provide purchase put quality quantity quarter quarterly \
     quite range rank rate rather ratio reach read really receive recent record reflect region register relate \
     relatively remain report represent request require respondent rest result return revenue roughly round row run ran \
     sale same sample say said scale score season second see saw seen seem segment sell sold send sent series serve set \
     settle share shift ship shopper show shown side significantly similar simply single sit sat size slice slightly \
     somewhat sort source span spend spent split spread staff stand stood start begin began begun state stay step \
     stretch study subset substantially suggest sum summary supply survey table take took taken takeaway takings tally \
     team tell tend term test thing third throughout tier time today together total track trade traffic trend try turn \
     type typical unique unit use user usually value vary view virtually visit volume way week weekly weigh weight whole \
     window work worker worth year yearly yield again basically combined despite else elsewhere enough essentially \
     finally meanwhile notable overview picture remarkably surprisingly interestingly approx guest forest harvest contest \
     invest protest arrest honest bank bag book boast rack notch ring rang chalk enrol enroll spare activity add added back popular fail budge hover believe star rough patch appear approach \
     arrival attend average boost budget build built capita crowd degree dollar end enjoy event exception fully \
     head help lead length log money odds outside own path phase pick plus pull rack reading respond save seek \
     shape space speed stage story street sure talk think touch trip wait want watch wide world write actually \
     attain coefficient comparable constitute correspond elicit exhibit full individual institution magnitude \
     obtain participant prevalence realise subgroup subsequently successive consecutive sole marginally markedly award assign grant drift tick inch creep crept edge nudge shoot shot push resume \
     earlier later earliest newest growth standard deviation variation magnitude correlation relationship error",
);

/// Two sides of one matter, each in the words that mean it.
const SIDES: [(&str, &str); 34] = [
    ("met meet compliant compliance", "miss breach"),
    ("support favour favor", "oppose"),
    ("correct right", "wrong incorrect"),
    ("attend attendance", "absent absence"),
    ("release", "detained"),
    ("succeed success successful", "flop"),
    ("left leave leaver quit churn churner attrition resigned", "stay stayer remain retain retention"),
    ("survive survival survivor alive", "die died death dead killed fatal fatality mortality perished"),
    ("pass", "fail failure flunked"),
    ("approve approval accept admit granted", "deny denial reject rejection refused"),
    ("win won winner victory", "defeat beaten"),
    ("late delay overdue", "early punctual punctually"),
    ("positive", "negative"),
    ("new first newcomer", "repeat returning existing"),
    ("recurring regular subscription", "off occasional"),
    ("complete finished", "skip abandon"),
    ("default defaulted bad", "repaid good"),
    ("own owner homeowner", "rent renter tenant"),
    ("weekday workday", "weekend"),
    ("rural countryside", "urban"),
    ("city town", "highway motorway freeway"),
    ("online digital web", "offline"),
    ("domestic", "international foreign overseas abroad"),
    ("import inbound", "export outbound"),
    ("arrival arrive", "departure"),
    ("public", "private"),
    ("senior", "junior"),
    ("day daytime daylight", "night overnight nighttime dark"),
    ("before pre prior beforehand baseline", "after post afterwards following once"),
    ("high", "low"),
    ("summer", "winter"),
    ("female girl mother", "male boy father"),
    ("employed", "unemployed jobless"),
    ("insured covered", "uninsured"),
];

pub fn is_plain(token: &Token) -> bool {
    static STEMS: LazyLock<HashSet<String>> = LazyLock::new(|| PLAIN.0.split(' ').map(stem).collect());
    STEMS.contains(&token.stem)
}

/// The matter that a stem speaks of, and its side of it.
pub fn side_taken(word: &str) -> Option<(usize, bool)> {
    static STEMS: LazyLock<Vec<(String, (usize, bool))>> = LazyLock::new(|| {
        let sides = SIDES.iter().enumerate().flat_map(|(at, (yes, no))| [(yes, (at, true)), (no, (at, false))]);
        sides.flat_map(|(words, side)| words.split(' ').map(move |word| (stem(word), side))).collect()
    });
    STEMS.iter().find(|(own, _)| own == word).map(|(_, side)| *side)
}

/// May two stems be forms of one word, as `smoke` and `smoker` are, or `convert` and `convers`?
pub fn is_akin(a: &str, b: &str) -> bool {
    let shared = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let (shorter, longer) = (a.len().min(b.len()), a.len().max(b.len()));
    a == b || shared >= 6 || (shared >= 4 && shared + 1 >= shorter && longer <= shared + 4)
}
