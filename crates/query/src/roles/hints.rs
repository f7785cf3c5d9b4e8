//! Words of general meaning that hint at what a column is for.

use crate::names::WordList;

/// At the end of a name, these make a number a label.
pub const ID: WordList = WordList(
    "id ids key code no number ref reference uuid guid sku pk fk rownames idx nr isbn ean upc gtin isin cusip",
);
pub const PLACE_CODE: WordList = WordList("zip zipcode postal postcode fips mcc naics");
pub const COORDINATE: WordList = WordList("latitude longitude long easting northing");

/// Things of which a table may hold many, each in several rows.
pub const ENTITY: WordList = WordList(
    "order invoice customer client user account member patient student employee person subject participant session \
     visitor household transaction ticket booking shipment policy claim loan flight vehicle driver product item name \
     respondent player author buyer seller merchant applicant passenger guest subscriber",
);

/// A number with one of these as its name says which, and not how much.
pub const GROUPING: WordList = WordList(
    "region district zone area store shop branch site team group type category class segment channel cluster cohort \
     department division ward route line plant machine batch block plot treatment diet arm variant version season \
     gender sex race status state country vendor supplier warehouse carrier agent operator shift method source \
     precinct station marital ethnicity religion occupation replicate configuration sic naics choice brand grp origin",
);

/// Two values of one of these are two groups.
pub const CODED: WordList = WordList("sex gender type group");

/// The same as [`GROUPING`], unless the values look like a count: `school` is also years of schooling.
pub const NUMBERED: WordList = WordList(
    "school hospital clinic center centre firm company sector industry village county farm hotel restaurant campus \
     pair district municipality precinct room",
);

/// A flag with one of these in its name describes a row or its setting, and is no result.
pub const TRAITS: WordList = WordList(
    "sex gender female male married single divorced widowed employed retired citizen native immigrant urban rural \
     city metro owner homeowner student senior minority white black hispanic asian nonwhite union religion degree \
     college veteran self head partner parent child children kids dependents member smoker weekday weekend holiday \
     workday work spring summer fall autumn winter north south east west private public new treated treatment treat \
     control promo promotion display featured discount law policy limit post after before working fem woman women man \
     men girl boy caucasian latino afam foreign language english separated husband wife spouse mother father young \
     old elderly teen freshman sophomore junior school highschool bachelor master phd lunch farm suburban coastal \
     midwest northeast central southern western eastern northern season night morning evening catholic protestant \
     muslim jewish democrat republican manual automatic fulltime parttime professional manager industry service \
     sector household family house renter large small big high low baseline placebo intervention eligible",
);

/// A row that has two of these is a person.
pub const PERSONAL: [WordList; 4] = [
    WordList("sex gender female male"),
    WordList("married marital"),
    WordList("race ethnicity minority"),
    WordList("education educ degree occupation employed"),
];

/// What a statistician adds to a table, and nobody asks about.
pub const APPARATUS: WordList = WordList(
    "train fold se stderr residual fitted wght wgt pweight perweight anweight dweight pspwght psu resid rownames",
);

/// Things that tables list. A table whose name ends in one has a row for each.
pub const LISTED: WordList = WordList(
    "house home car school college hospital firm airline store shop job movie film book game player song breach crash \
     accident incident birth death arrest trip ride call visit review email county country city auction farm",
);

/// Rows are often one of these, when a column describes one.
pub const PERSON: WordList =
    WordList("customer passenger employee patient student applicant respondent member subscriber borrower person");

/// Every noun for a person, where [`PERSON`] has only those that a table's rows are often called.
pub const ANY_PERSON: WordList = WordList(
    "person individual respondent participant subject customer client user subscriber member applicant candidate \
     employee worker professor prof faculty instructor teacher developer programmer patient passenger borrower \
     student diner cardholder holder player guest visitor voter athlete response folk",
);

/// A flag with one of these as its whole name records what someone did, which is usually the point of the table.
pub const ACTIONS: WordList = WordList(
    "call called buy visit visited reply replied opened ordered applied enrolled donated voted attended booked \
     installed signup upgraded switched recommend shared liked switch switches respond smoke smokes drink use uses \
     adopt adopted participate participation participated chose chosen released graduate graduated sold resolved \
     recovered cured improved repeat renew upgrade donate attend apply order open install registered redeemed \
     referred vaccinated convicted took takeup join joined stay stayed switcher redeem reorder reordered rebooked \
     mailed signed claimed trade traded insured sells improve solved correct answered delivered shipped paid repaid \
     funded merged",
);

/// A difference by one of these matters even when it is small, or is explained by something else.
pub const SENSITIVE: WordList = WordList("sex gender female male race ethnicity minority disability religion");

/// What an experiment or a policy changed. Its effect is what the table was made to show.
pub const TREATMENT: WordList = WordList(
    "treatment treat treated trt arm variant intervention randomization randomized placebo therapy drug diet program \
     programme policy law",
);

/// What a row of totals is labelled.
pub const TOTALS: WordList = WordList(
    "total totals subtotal sub-total sum overall summe gesamt gesamtergebnis zwischensumme insgesamt totale totaal \
     totalt suma razem итого всего 合计 总计 合計 합계",
);

pub const PROSE: WordList =
    WordList("description comment comments note notes text message summary remarks review feedback body url");

pub const STATUS: WordList =
    WordList("status state result outcome stage decision disposition class label target attendance conclusion");

/// Names that data sets give to whatever is to be predicted.
pub const TARGET: WordList =
    WordList("target label outcome result response y class choice vote diagnosis decision depvar resp verdict");

pub const WEIGHT: WordList = WordList("frequency n count counts cases weight f");

/// These make any measure a level: `average cost`, `sales per store`.
pub const AVERAGED: WordList = WordList(
    "average mean median per rate ratio percent percentage share index score rating unit min max minimum maximum \
     margin log rank probability expectancy stars",
);

/// What a business is judged by.
pub const EARNINGS: WordList = WordList(
    "profit revenue sales turnover earnings margin gmv mrr arr ebitda bookings profits takings receipts billings \
     revenues",
);

pub const MONEY: WordList = WordList(
    "amount cost costs spend spending spent expense expenses fee fees charge charges bill payment payments freight \
     tax tip tips commission refund refunds subtotal paid budget donation invest investment premium fare loss losses \
     actual actuals quota expenditure expenditures payout gift deposit",
);

/// Money that is compared by its mean.
pub const PRICE: WordList =
    WordList("price salary wage wages pay compensation rent income close value worth salaries prices valuation");

pub fn is_money(terms: &[String]) -> bool {
    [EARNINGS, MONEY, PRICE].iter().any(|words| words.has_any(terms))
}

pub const PAY: WordList = WordList("salary salaries wage wages pay compensation income");

pub const COUNTED: WordList = WordList("total quantity count number units volume sum n sold population");

/// How much there is at one moment, which never adds up across time.
pub const STOCKS: WordList = WordList("population headcount inventory mrr arr backlog outstanding licenses licences");

/// These are stocks too, in a table that measures the same things again and again.
pub const STANDINGS: WordList = WordList(
    "balance subscribers active members employees staff stock assets capital debt licensed listings followers",
);

/// Beside one of these, the name is that of a change in a stock, and changes do add up over time.
pub const MOVEMENTS: WordList =
    WordList("new added lost churn churned expansion contraction change delta growth movement gained sold");

/// Counts of things that someone wants more of, or fewer.
pub const RESULTS: WordList = WordList(
    "claims conversions signups orders purchases leads clicks defects errors failures incidents accidents complaints \
     deaths fatalities injuries crimes cases returns cancellations downloads rentals rides riders passengers visitors \
     wins goals points calories yield output production consumption usage demand emissions visits trips births killed \
     casualties injured admissions arrests arrivals attendance traffic calls tickets subscribers users views sessions \
     transactions deliveries customers guests articles publications citations patents absences strikes exports \
     imports employment kwh energy throughput likes votes seats generation subscriptions bikers cyclists viewers \
     readers listeners installs impressions donations applications pickups journeys murders homicides robberies \
     thefts burglaries assaults offences offenses suicides overdoses infections fires outages breakdowns faults \
     rejects collisions crashes violations delays stops shootings defaults medals trades awards reviews plays streams \
     cites packs shipments registrations unsubscribes bounces steps",
);

/// Measures of how well something went.
pub const PERFORMANCE: WordList = WordList(
    "delay duration latency wait downtime satisfaction rating score evaluation nps csat expectancy quality efficiency \
     accuracy performance unemployment unemployed poverty mortality mpg mileage growth ctr roi roas scores \
     achievement math maths reading read gpa grade graduation occupancy utilization productivity happiness wellbeing \
     engagement retention uptime turnaround crime pollution inflation fertility strength stay los gdp gnp recommend \
     popularity oee satisfied",
);

/// The time taken by one of these is a measure of performance.
pub const SERVICE: WordList = WordList(
    "to response resolution handling handle processing delivery shipping cycle repair service turnaround waiting load \
     queue transit",
);

/// Measures that describe a row, and that nobody sets out to change.
pub const DESCRIPTIVE: WordList = WordList(
    "age tenure years height length width depth distance size area temperature population weight mass speed discount \
     education experience limit capacity income bytes milliseconds educ schooling school exper seniority children \
     kids dependents family household rooms bedrooms bathrooms beds baths floors stories doors cylinders humidity hum \
     wind precipitation pressure latitude longitude altitude elevation density inc cpi enrollment enrolment",
);

/// A measure with one of these is an input or a yardstick for another.
pub const SECONDARY: WordList = WordList(
    "target quota planned expected budget budgeted forecast previous prev prior historical last list competitor comp other \
     log adjusted min max minimum maximum difference limit estimated scheduled misc lag lagged fitted predicted \
     baseline initial starting pre pretest original orig squared",
);

pub const UNWANTED: WordList = WordList(
    "cost costs expense expenses delay duration latency wait downtime loss losses defects errors failures incidents \
     accidents complaints deaths fatalities injuries crimes claims returns refunds cancellations unemployment \
     unemployed poverty mortality emissions killed injured casualties crime pollution absences murders homicides robberies \
     thefts burglaries assaults offences offenses suicides overdoses infections outages breakdowns faults rejects \
     scrap waste collisions crashes violations delays pain depression anxiety obesity absenteeism unsubscribes \
     bounces",
);

pub const WANTED: WordList = WordList(
    "profit revenue sales turnover earnings margin gmv mrr arr ebitda bookings conversions signups orders \
     satisfaction rating evaluation nps csat expectancy quality efficiency accuracy yield tip tips ctr roi roas \
     attendance",
);

/// Between 0 and 1 these are shares.
pub const FRACTION: WordList = WordList("share discount margin proportion probability ctr");

/// A rate of one of these is a percentage, where a rate of pay or a heart rate is not.
pub const IN_PERCENT: WordList =
    WordList("interest tax unemployment inflation growth conversion churn bounce vacancy occupancy poverty");

/// A table with one of these names does not say what a row is.
pub const NO_ROW_NOUN: WordList = WordList(
    "stats statistics results details metrics series analytics numbers figures values contents datasets utilities \
     economics financials logistics operations demographics indicators characteristics variables",
);
