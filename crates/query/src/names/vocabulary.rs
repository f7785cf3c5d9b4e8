//! The short forms and units that people put in names.

/// Words with a space between each two.
#[derive(Clone, Copy, Debug)]
pub struct WordList(pub &'static str);

impl WordList {
    pub fn has(self, word: &str) -> bool {
        let is_edge = |byte: Option<&u8>| byte.is_none_or(|byte| *byte == b' ');
        let bytes = self.0.as_bytes();
        let is_whole = |at: usize| is_edge(bytes.get(at.wrapping_sub(1))) && is_edge(bytes.get(at + word.len()));
        !word.is_empty() && self.0.contains(word) && self.0.match_indices(word).any(|(at, _)| is_whole(at))
    }

    pub fn has_any(self, words: &[String]) -> bool {
        words.iter().any(|word| self.has(word))
    }
}

/// Only those with one likely meaning. One with several is listed with the word that settles it.
pub(super) const ABBREVIATIONS: [(&str, &str); 108] = [
    ("acct", "account"),
    ("addr", "address"),
    ("adj", "adjusted"),
    ("amnt", "amount"),
    ("amt", "amount"),
    ("annual inc", "annual income"),
    ("appt", "appointment"),
    ("arr delay", "arrival delay"),
    ("arr time", "arrival time"),
    ("avg", "average"),
    ("average inc", "average income"),
    ("bal", "balance"),
    ("birth wt", "birth weight"),
    ("bldg", "building"),
    ("body wt", "body weight"),
    ("bsmt", "basement"),
    ("bwt", "birth weight"),
    ("cnt", "count"),
    ("cond", "condition"),
    ("cust", "customer"),
    ("cyl", "cylinders"),
    ("delinq", "delinquencies"),
    ("dep delay", "departure delay"),
    ("dep time", "departure time"),
    ("dept", "department"),
    ("desc", "description"),
    ("dest", "destination"),
    ("diam", "diameter"),
    ("diff", "difference"),
    ("disc", "discount"),
    ("displ", "displacement"),
    ("dow", "day of week"),
    ("doy", "day of year"),
    ("drv", "drive"),
    ("dt", "date"),
    ("durat", "duration"),
    ("educ", "education"),
    ("elec", "electricity"),
    ("emp id", "employee id"),
    ("emp length", "employment length"),
    ("emp no", "employee no"),
    ("err", "error"),
    ("eval", "evaluation"),
    ("eve", "evening"),
    ("expend", "expenditure"),
    ("exper", "experience"),
    ("fam", "family"),
    ("family inc", "family income"),
    ("flg", "flag"),
    ("flr", "floor"),
    ("freq", "frequency"),
    ("grad rate", "graduation rate"),
    ("hgt", "height"),
    ("hh inc", "household income"),
    ("hh income", "household income"),
    ("hh size", "household size"),
    ("hlth", "health"),
    ("hosp", "hospital"),
    ("hrs", "hours"),
    ("hwy", "highway"),
    ("inq", "inquiries"),
    ("int rate", "interest rate"),
    ("intl", "international"),
    ("lat", "latitude"),
    ("lgth", "length"),
    ("life exp", "life expectancy"),
    ("liv", "living"),
    ("lng", "longitude"),
    ("loc", "location"),
    ("lon", "longitude"),
    ("maritl", "marital status"),
    ("mgr", "manager"),
    ("mins", "minutes"),
    ("mkt", "market"),
    ("mnt", "amount"),
    ("mo", "month"),
    ("mths", "months"),
    ("nbhd", "neighbourhood"),
    ("nbr", "number"),
    ("num", "number"),
    ("pct", "percent"),
    ("perc", "percent"),
    ("percap", "per capita"),
    ("pmt", "payment"),
    ("pop", "population"),
    ("popul", "population"),
    ("prc", "price"),
    ("precip", "precipitation"),
    ("qty", "quantity"),
    ("sched", "scheduled"),
    ("secs", "seconds"),
    ("sibs", "siblings"),
    ("sqft", "square feet"),
    ("temp", "temperature"),
    ("srch", "search"),
    ("tot", "total"),
    ("trans id", "transaction id"),
    ("txn", "transaction"),
    ("unem", "unemployment"),
    ("unemp", "unemployment"),
    ("unemploy", "unemployment"),
    ("util", "utilisation"),
    ("veh", "vehicle"),
    ("wks", "weeks"),
    ("years service", "years of service"),
    ("yr", "year"),
    ("yrs service", "years of service"),
    ("yrs", "years"),
];

pub(super) const ACRONYMS: WordList = WordList(
    "id gdp sku url ip bmi mrr arr ltv clv cac nps csat ctr cpc cpm cpi roi roas aov sla vat kpi os tv uk usa eu hr \
     gpa mpg ebitda cogs api cpu cpa po apr arpu yoy qoq ytd",
);

/// A word that is two of these, run together, is split.
pub(super) const PARTS_OF_COMPOUNDS: WordList = WordList(
    "total avg mean max min high low net gross unit list sale sales order ship start end birth hire due open close \
     log all per pop pct num no of id date year month week price cost amount qty quantity count rate bill gas elec \
     temp cloud cover wind speed customer product item store user account invoice employee name type code status \
     class job size value revenue profit tax fee score group country city zip postal payment tot prc number fam hh \
     inc expend hours hrs wage area lot time market mkt body work tv land house home",
);

/// These are split from the end of any longer word.
pub(super) const ENDINGS_OF_COMPOUNDS: WordList = WordList(
    "price cost income index sales amount score revenue consumption poverty density weight year share percent gpa \
     growth",
);

/// One of these, run together with one of the next, is split.
pub(super) const PREFIXES: WordList = WordList("all perc pct pop avg tot total num max min mean");
pub(super) const QUALIFIED: WordList = WordList(
    "students pupils staff workers employees customers visits children adults adult elderly male female men women \
     white black asian hispanic other urban rural college poverty below sales orders items units calls claims deaths",
);

/// In brackets after a name, these say what it is counted in.
pub(super) const SCALES: WordList = WordList("kt tons tonnes current constant lcu annual utc");

pub(super) const UNIT_SYMBOLS: WordList = WordList("kg mg lb lbs oz mm cm km ft ml ms mph kph kwh mwh kb mb gb");

/// These are units only where they stand by themselves.
pub(super) const LONE_UNITS: WordList =
    WordList("% p t ha g l m min mins hrs each ea pcs usd eur gbp rpm nm kw kbtu ghz hz");

pub(super) const UNIT_WORDS: WordList = WordList(
    "seconds minutes hours days weeks months years miles metres meters feet inches grams tonnes tons litres liters \
     gallons knots",
);

/// What a unit can follow without being the thing measured.
pub(super) const QUANTITIES: WordList = WordList(
    "age time duration tenure delay wait length height width depth distance mass weight speed volume latency \
     experience elevation altitude term downtime queue",
);
