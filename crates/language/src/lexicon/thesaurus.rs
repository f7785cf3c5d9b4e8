//! General English that links what people say to what tables call things.

use std::collections::HashSet;
use std::sync::LazyLock;

use vouch_query::names::WordList;
use vouch_query::roles::hints::ANY_PERSON;

/// What people say, and the words of a name that it may mean, the likeliest first.
type Entry = (&'static str, &'static str);

const SYNONYMS: &[Entry] = &[
    ("sales revenue turnover takings", "sales revenue turnover total amount"),
    ("sell sold", "sales revenue"),
    ("amount", "total"),
    ("spend spent spending", "spend spending expenditure expense sales revenue amount total cost"),
    ("expenditure expense", "expenditure expense spend spending cost amount"),
    ("cost price", "price cost charge fee fare"),
    ("charge fee fare", "charge fee fare cost price"),
    ("salary wage pay paid earn earnings income compensation", "salary wage pay earnings income compensation"),
    ("profitability", "profit"),
    ("quantity unit", "quantity units"),
    ("weight weigh mass", "weight mass"),
    ("gender sex", "gender sex female male"),
    ("woman women", "female"),
    ("man men", "male"),
    ("ethnicity race", "ethnicity race"),
    ("rating score rated", "rating score stars evaluation"),
    ("customer client user buyer shopper", "customer client user buyer"),
    ("employee worker staff", "employee worker staff"),
    ("company firm business", "company firm business"),
    ("manufacturer maker brand", "manufacturer make maker brand"),
    ("vendor supplier", "vendor supplier"),
    ("airline carrier", "airline carrier"),
    ("store shop outlet branch", "store shop outlet branch"),
    ("restaurant chain", "restaurant chain"),
    ("product item", "product item"),
    ("song track", "song track"),
    ("film movie", "film movie"),
    ("country nation", "country nation nationality origin"),
    ("region", "region origin"),
    ("city town", "city town"),
    ("job occupation profession", "job occupation profession"),
    ("category type kind class", "category type kind class"),
    ("duration length", "duration length milliseconds seconds"),
    ("mileage milage", "mpg"),
    ("bedroom", "bed"),
    ("bathroom", "bath"),
    ("zip zipcode postcode", "zip zipcode postcode postal"),
    ("rain rainfall precipitation", "rain rainfall precipitation"),
    ("death fatality", "death fatality fatal"),
    ("child kid", "children kids"),
    ("resident inhabitant capita people", "population"),
    ("instructor teacher lecturer professor prof", "instructor teacher lecturer professor prof"),
    ("policyholder", "holder"),
    ("eyed", "eye"),
    ("haired", "hair"),
    ("admission acceptance accepted", "admit admitted"),
    ("denial denied rejected rejection", "deny denied rejected"),
    ("attrition churn left leave quit resigned", "attrition churn"),
    ("chose chosen choose", "choice"),
    ("homeowner", "owner"),
    ("callback", "call"),
    ("deliver delivered delivering", "delivery"),
    ("resolve resolved resolving", "resolution"),
    ("donate donated gift", "donation"),
    ("borrow borrowed borrowing", "loan"),
    ("satisfaction satisfied", "satisfaction csat"),
    ("diabetic", "diabetes"),
    ("education schooling", "education schooling"),
    ("colour color", "colour color"),
    ("neighbourhood neighborhood", "neighbourhood neighborhood"),
    ("grey gray", "grey gray"),
    ("shelf shelving", "shelf shelve"),
];

/// Several words, run together, that stand for one.
const SET_PHRASES: &[Entry] = &[
    ("fueleconomy fuelefficiency gasmileage", "mpg"),
    ("lifespan longevity", "lifeexpectancy"),
    ("gdpperhead gdpperperson incomeperperson incomeperhead", "gdppercapita"),
    ("zipcode postalcode", "zip zipcode postalcode postcode"),
    ("squarefootage", "sqft squarefeet"),
    ("countryoforigin placeoforigin origincountry", "origin"),
    ("enginesize", "displacement"),
    ("timeofday", "time"),
    ("make makes", "manufacturer"),
    ("denselypopulated", "populationdensity density"),
    ("bodymassindex", "bmi"),
    ("grossdomesticproduct", "gdp"),
    ("gradepointaverage", "gpa"),
];

/// Each short form, and the words that it may stand for. Those that drop only vowels or an ending need no entry.
const ABBREVIATIONS: &[Entry] = &[
    ("id", "ids"),
    ("qty", "quantity"),
    ("amt", "amount"),
    ("avg", "average"),
    ("mean", "average"),
    ("n no num nbr nr cnt count", "number"),
    ("cnt", "count"),
    ("pct perc per", "percent percentage"),
    ("dept", "department"),
    ("acct", "account"),
    ("hwy", "highway"),
    ("intl", "international"),
    ("vmail", "voicemail"),
    ("yr yrs", "year"),
    ("mo mth mths", "month"),
    ("hr hrs", "hour"),
    ("min mins", "minute minimum"),
    ("max", "maximum"),
    ("wt", "weight"),
    ("ht", "height"),
    ("hp", "horsepower"),
    ("sq", "square"),
    ("ft", "feet foot footage"),
    ("txn tx", "transaction"),
    ("pmt", "payment"),
    ("bldg", "building"),
    ("bsmt", "basement"),
    ("mfr", "manufacturer"),
    ("mgr", "manager"),
    ("asst", "assistant"),
    ("dob", "birthday"),
    ("tot", "total"),
    ("std", "standard"),
    ("gr", "ground"),
    ("ins", "insurance"),
    ("incr", "increase"),
    ("chg", "change"),
    ("diff", "difference"),
];

/// Ways to say one value, each run together.
const SAME_VALUES: &[&str] = &[
    "female woman women girl girls f",
    "male man men boy boys m",
    "usa us unitedstates unitedstatesofamerica america american",
    "uk gb unitedkingdom britain greatbritain british",
    "germany german",
    "france french",
    "spain spanish",
    "italy italian",
    "japan japanese",
    "china chinese",
    "canada canadian",
    "mexico mexican",
    "brazil brazilian",
    "netherlands dutch holland",
    "europe european",
    "north northern",
    "south southern",
    "east eastern",
    "west western",
    "autumn fall",
    "blond blonde",
    "first 1st",
    "second 2nd",
    "third 3rd",
    "firstclass 1st",
    "secondclass 2nd",
    "thirdclass 3rd",
];

/// Each state of the USA, run together, and its postal code.
const STATES: &str = "alabama al alaska ak arizona az arkansas ar california ca colorado co connecticut ct delaware de \
    florida fl georgia ga hawaii hi idaho id illinois il indiana in iowa ia kansas ks kentucky ky louisiana la maine me \
    maryland md massachusetts ma michigan mi minnesota mn mississippi ms missouri mo montana mt nebraska ne nevada nv \
    newhampshire nh newjersey nj newmexico nm newyork ny northcarolina nc northdakota nd ohio oh oklahoma ok oregon or \
    pennsylvania pa rhodeisland ri southcarolina sc southdakota sd tennessee tn texas tx utah ut vermont vt virginia va \
    washington wa westvirginia wv wisconsin wi wyoming wy";

/// What people say for the rows in which a flag of this name is not set.
const OPPOSITES: &[Entry] = &[
    ("returning existing repeat", "new"),
    ("new", "returning repeat"),
    ("died die death dead perished", "survived survival alive"),
    ("survived survive survival", "died death dead"),
    ("stayed stay retained retention", "churn churned attrition exited"),
    ("rural", "urban"),
    ("weekday", "weekend"),
    ("weekend", "weekday"),
    ("failed fail", "passed pass"),
    ("approved approval", "deny denied rejected"),
    ("male men man", "female"),
    ("female women woman", "male"),
];

/// An adjective of degree: its plain, comparative and superlative forms, and what it measures.
pub struct Adjective {
    pub forms: [&'static str; 3],
    /// More of it means more of the measure.
    pub rises: bool,
    pub measures: &'static str,
}

const fn adjective(forms: [&'static str; 3], rises: bool, measures: &'static str) -> Adjective {
    Adjective { forms, rises, measures }
}

const PRICES: &str = "price cost fare charge bill";
pub const LENGTHS: &str = "length distance";
const TIMES: &str = "duration time tenure milliseconds seconds minutes";

pub const ADJECTIVES: &[Adjective] = &[
    adjective(["old", "older", "oldest"], true, "age"),
    adjective(["young", "younger", "youngest"], false, "age"),
    adjective(["heavy", "heavier", "heaviest"], true, "weight mass carat"),
    adjective(["light", "lighter", "lightest"], false, "weight mass carat"),
    adjective(["expensive", "pricier", "priciest"], true, PRICES),
    adjective(["costly", "costlier", "costliest"], true, PRICES),
    adjective(["cheap", "cheaper", "cheapest"], false, PRICES),
    adjective(["long", "longer", "longest"], true, LENGTHS),
    adjective(["short", "shorter", "shortest"], false, LENGTHS),
    adjective(["long", "longer", "longest"], true, TIMES),
    adjective(["short", "shorter", "shortest"], false, TIMES),
    adjective(["far", "further", "furthest"], true, "distance"),
    adjective(["tall", "taller", "tallest"], true, "height"),
    adjective(["wide", "wider", "widest"], true, "width"),
    adjective(["deep", "deeper", "deepest"], true, "depth"),
    adjective(["far", "farther", "farthest"], true, "distance"),
    adjective(["fast", "faster", "fastest"], true, "speed"),
    adjective(["slow", "slower", "slowest"], false, "speed"),
    adjective(["fast", "faster", "fastest"], false, "duration time"),
    adjective(["quick", "quicker", "quickest"], false, "duration time"),
    adjective(["slow", "slower", "slowest"], true, "duration time"),
    adjective(["large", "larger", "largest"], true, "size"),
    adjective(["big", "bigger", "biggest"], true, "size"),
    adjective(["small", "smaller", "smallest"], false, "size"),
    adjective(["hot", "hotter", "hottest"], true, "temperature"),
    adjective(["warm", "warmer", "warmest"], true, "temperature"),
    adjective(["cold", "colder", "coldest"], false, "temperature"),
    adjective(["windy", "windier", "windiest"], true, "wind"),
    adjective(["humid", "", ""], true, "humidity"),
    adjective(["wet", "wetter", "wettest"], true, "precipitation"),
    adjective(["rich", "richer", "richest"], true, "income wealth gdp"),
    adjective(["poor", "poorer", "poorest"], false, "income wealth gdp"),
    adjective(["cloudy", "cloudier", "cloudiest"], true, "cloud cloudcover"),
    adjective(["salty", "saltier", "saltiest"], true, "sodium salt"),
    adjective(["profitable", "", ""], true, "profit"),
    adjective(["populous", "", ""], true, "population"),
    adjective(["populated", "", ""], true, "population"),
    adjective(["dense", "denser", "densest"], true, "density"),
    adjective(["powerful", "", ""], true, "horsepower power"),
    adjective(["efficient", "", ""], true, "mpg efficiency"),
    adjective(["experienced", "", ""], true, "experience"),
    adjective(["selling", "", ""], true, "sales revenue"),
];

/// Nouns for the rows of any table, whatever a row stands for.
pub const LITERAL_ROWS: WordList = WordList("row record entry observation datapoint");
pub const ANY_ROWS: WordList = WordList("case instance item time");

/// Nouns for the rows of one sort of table, and words that the names in such a table hold.
pub const ROW_NOUNS: &[Entry] = &[
    (
        ANY_PERSON.0,
        "sex gender female age income salary wage education married race ethnicity churn tenure student smoker single credit",
    ),
    ("application loan mortgage resume account", "loan credit mortgage deny denied default interest balance call"),
    ("car vehicle automobile auto", "mpg cylinders horsepower displacement mileage"),
    ("home house property listing apartment", "beds bedrooms bedroom baths bathrooms bath garage lot"),
    ("trip ride journey flight taxi", "distance fare pickup destination"),
    ("meal party bill check visit", "tip"),
    ("order purchase transaction sale delivery shipment invoice", "price sales revenue quantity amount store item"),
    ("booking reservation stay arrival", "room hotel nights"),
    ("store location shop", "advertising shelf shelve store"),
    ("course class section evaluation", "students credits enrollment"),
    ("incident accident event strike ticket", "damage severity priority injuries"),
    ("day", "temperature precipitation wind weather close"),
    ("product food dish", "calories price"),
    ("measurement reading weighing", "weight temperature pressure length height"),
];

/// Units that people say after a number, each with its other spellings.
pub const UNITS: &[&str] = &[
    "second sec s",
    "minute min",
    "hour hr",
    "day",
    "week",
    "month",
    "year yr",
    "mile mi",
    "kilometre kilometer km",
    "metre meter m",
    "centimetre centimeter cm",
    "millimetre millimeter mm",
    "foot feet ft",
    "squarefoot squarefeet sqft",
    "inch",
    "gram g",
    "milligram mg",
    "kilogram kg",
    "pound lb",
    "litre liter",
    "degree degreesfahrenheit",
    "mph",
    "knot",
    "mpg milespergallon mileage milage fueleconomy fuelefficiency",
    "ppb",
    "unit",
    "point",
    "star",
    "person people",
];

/// These words of a name can go unsaid.
pub const IDLE_IN_NAMES: WordList = WordList(
    "id key name code number num no n count cnt total amount value is has was flag ind type status level of the in \
     per to at on for by and or pct",
);

/// So can these, unless they tell two columns apart.
pub const UNIT_SYMBOLS: WordList =
    WordList("mm cm km kg g mg lb lbs ft m s ms usd eur gbp knots mph thousands millions billions");

/// And these never can: GDP per capita is not GDP, nor a previous price the price.
pub const NEVER_IDLE: WordList = WordList(
    "misc previous prior historical log competitor comp target expected difference diff not non capita percap",
);

/// The rows of a table of pay are none of these.
pub const UNPAID: WordList = WordList("student patient passenger diner guest visitor");

/// Columns that count people, so that a row is not one person.
pub const HEAD_COUNTS: WordList =
    WordList("adults holders guests passengers students visitors riders people persons covers population");

/// Each of these is one row's sum of money, so "the biggest tip" is no total.
pub const SINGLE_SUMS: WordList =
    WordList("tip bill totalbill charge fare fee payment claim loan sale donation refund gift purchase");

/// Many of these share a name.
pub const PLACES: WordList = WordList("county city town village district municipality parish");

/// A flag named `inmetro` says where a row is, and one named `inactive` the opposite of what follows.
pub const WHEREABOUTS: WordList = WordList("metro city town state stock store person");

/// Money is never counted: "how many salaries" does not add them up.
pub const MONEY: WordList =
    WordList("price cost salary wage pay income fare fee charge bill tip revenue profit balance payment amount loan");

/// More of these is better, whoever asks.
pub const MERITS: WordList = WordList("mpg occupancy efficiency yield satisfaction accuracy rating");

/// Columns that "time" adds nothing to.
pub const DURATIONS: WordList = WordList("wait waiting travel delay commute transit duration");

/// Tables with such a word in their name say what was sold.
pub const SALES: WordList = WordList("sale order invoice purchase transaction");

/// "Tip percentage" is not a share of all tips.
pub const IN_PERCENT_OF_ANOTHER: WordList = WordList("tip tips profit discount tax fee fees commission interest");

pub const ORIGINS: WordList = WordList("origin source from departure start pickup");
pub const DESTINATIONS: WordList = WordList("destination target to arrival end dropoff");

/// Past participles that do not end in `ed`, and that can say which date is meant.
pub const PARTICIPLES: WordList = WordList("built sold born paid sent won lost");

/// They look like participles, and are said of a noun: `blue-eyed`.
pub const FEATURES: WordList = WordList("eyed haired");

/// Participles that say what a thing did, and not what was done to it.
pub const DONE_BY_ONESELF: WordList =
    WordList("survived died churned defaulted exited converted responded passed failed subscribed renewed clicked");

/// Words that are easily taken for a slip or a short form of another.
const COMMON_WORDS: &str = "county state status count rate date cut tip day age sex car part plan line class rank term \
    cost price print prize win sale scale stage share store score story weight height eight rent rest trip tax net gross \
    loss lose late later never ever fewer lower power hour four tour male mile sold gold cold hold bill fill full fuel \
    mode model modal median medium region reason season person dinner diner winner winter summer spring number member \
    order older other border costs coast profit product project protect contract contact content control length \
    strength market marked margin origin carat cart card care chart charge change large range plane plant place \
    rating dating heating waiting shipping shopping billing filling selling living next cause predict forecast \
    black white brown green";

fn related<'a>(entries: &'static [Entry], word: &'a str) -> impl Iterator<Item = &'a str> {
    entries.iter().filter(move |(said, _)| WordList(said).has(word)).flat_map(|(_, names)| names.split(' '))
}

pub fn synonyms(word: &str) -> impl Iterator<Item = &str> {
    related(SYNONYMS, word).chain(related(SET_PHRASES, word))
}

pub fn set_phrase(key: &str) -> impl Iterator<Item = &str> {
    related(SET_PHRASES, key)
}

pub fn opposites(word: &str) -> impl Iterator<Item = &str> {
    related(OPPOSITES, word)
}

/// The short forms of a word, and the words that it is short for.
pub fn abbreviations(word: &str) -> impl Iterator<Item = &str> {
    let short = ABBREVIATIONS.iter().filter(move |(_, long)| WordList(long).has(word));
    short.flat_map(|(short, _)| short.split(' ')).chain(related(ABBREVIATIONS, word))
}

/// The keys of the values that mean the same as this one.
pub fn same_values(key: &str) -> impl Iterator<Item = &str> {
    // A letter is the short form of a word, and never the other way round.
    let groups = SAME_VALUES.iter().filter(move |group| key.len() > 1 && WordList(group).has(key));
    groups.flat_map(|group| group.split(' '))
}

pub fn is_person(words: &[String]) -> bool {
    ANY_PERSON.has_any(words)
}

/// Can this noun stand before a column's name only to say what the table is about, as in `engine size`?
pub fn is_qualifier(word: &str) -> bool {
    let others = WordList(
        "engine body household test exam company stock share game movie film menu credit card model trading teaching job air weather market \
         policy traffic road",
    );
    others.has(word) || ROW_NOUNS.iter().any(|(nouns, _)| WordList(nouns).has(word))
}

pub fn state_code(key: &str) -> Option<&'static str> {
    let is_listed = key.len() > 2 && WordList(STATES).has(key);
    is_listed.then(|| STATES.split(' ').skip_while(|word| *word != key).nth(1)).flatten()
}

/// Is this a word in its own right, and so neither a slip nor a short form?
pub fn is_word(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let entries = SYNONYMS.iter().chain(OPPOSITES).chain(ROW_NOUNS).map(|(said, _)| *said);
        let adjectives = ADJECTIVES.iter().flat_map(|adjective| adjective.forms);
        let lists = entries.chain(adjectives).chain(SAME_VALUES.iter().copied()).chain([COMMON_WORDS]);
        lists.flat_map(|list| list.split(' ')).chain(STATES.split(' ').step_by(2)).collect()
    });
    WORDS.contains(word)
}
