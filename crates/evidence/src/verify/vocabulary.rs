//! What the verifier knows of English beyond its words of direction: which words are harmless, and which mean the same.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use super::text::{Token, Words, stem};

/// Words that give no direction and name no kind of thing, in any of their forms. A word that is often a value in a
/// column, such as "online" or "private", does not belong here.
const PLAIN: Words = Words(
    "accept accord account achieve act activity actual actually add added adjust again aggregate almost alone along \
     already altogether always amount analysis annual answer apiece appear apply approach approx approximately area \
     around arrest arrival arrive ask assign associate attain attend attract attribute available average award away \
     back bag band bank barely base basically basis became become began begin begun believe belong bill boast book \
     bought bracket bring broadly brought budge budget build built business buy buyer call came capita capture carry \
     case category caution chalk change channel charge check choice choose chose chosen claim classify clearly client \
     clock close coefficient cohort collect column combination combine combined come command company comparable \
     compare comparison complete comprise concentrate consecutive consider considerably consist consistently \
     constitute consume consumption contain contest continue contrast contribute correlation correspond cost count \
     country course cover create creep crept crowd current customer daily data dataset date day deal decade degree \
     deliver demand describe despite deviation devote differ difference distinct distribute dollar draw drawn drew \
     drift drive driven drove earlier earliest earn edge effect effectively elicit else elsewhere employ employee end \
     enjoy enough enrol enroll enter entire entry equal error essentially estimate event ever everyone exactly \
     example exception exhibit expect experience explain extra face fact factor fail fare feature fetch field figure \
     file fill final finally find finish first follow forest form found full fully gap gather gave general generate \
     get give given go goes gone got grant group growth guest half handle happen harvest haul head headline held help \
     hit hold honest host hour household hover however inch include indeed index indicate individual initial insight \
     instead institution interest interestingly invest involve issue item itself job keep kept key kind know known \
     label land last later latest lay left length level lie likewise line link list live locate log look made \
     magnitude mainly make manage many marginally mark markedly market match matter mean meaning meanwhile measure \
     median member mere merely metric middle minute model moderate modest money month monthly mostly move name near \
     nearly need net never newest next none notable notably notch note nothing nudge number observe obtain occur odds \
     offer often once one ones open operate order otherwise outcome output outside overall overview own pace paid \
     pair part participant particular pass patch path pay people percent percentage performance period person phase \
     pick picture place plan plus point pool popular population portion position post present prevalence previous \
     price prior probably process produce product production protest provide pull purchase push put quality quantity \
     quarter quarterly quite rack ran rang range rank rate rather ratio reach read reading realise really receive \
     recent record reflect region register relate relationship relatively remain remarkably report represent request \
     require respond respondent rest result resume return revenue ring rough roughly round row run said sale same \
     sample sat save saw say scale score season second see seek seem seen segment sell send sent series serve set \
     settle shape share shift ship shoot shopper shot show shown side significantly similar simply single sit size \
     slice slightly sold sole somewhat sort source space span spare speed spend spent split spread staff stage stand \
     standard star start state stay step stood story street stretch study subgroup subsequently subset substantially \
     successive suggest sum summary supply sure surprisingly survey table take takeaway taken takings talk tally team \
     tell tend term test thing think third throughout tick tier time today together took total touch track trade \
     traffic trend trip try turn type typical unique unit use user usually value variation vary view virtually visit \
     volume wait want watch way week weekly weigh weight went whole wide window work worker world worth write year \
     yearly yield",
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
    static STEMS: LazyLock<HashMap<String, (usize, bool)>> = LazyLock::new(|| {
        let sides = SIDES.iter().enumerate().flat_map(|(at, (yes, no))| [(yes, (at, true)), (no, (at, false))]);
        sides.flat_map(|(words, side)| words.split(' ').map(move |word| (stem(word), side))).collect()
    });
    STEMS.get(word).copied()
}

/// May two stems be forms of one word, as `smoke` and `smoker` are, or `convert` and `convers`?
pub fn is_akin(a: &str, b: &str) -> bool {
    let shared = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let (shorter, longer) = (a.len().min(b.len()), a.len().max(b.len()));
    a == b || shared >= 6 || (shared >= 4 && shared + 1 >= shorter && longer <= shared + 4)
}
