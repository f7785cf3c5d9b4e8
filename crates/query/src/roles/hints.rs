//! Words of general meaning that hint at what a column is for.

use crate::names::WordList;

/// At the end of a name, these make a number a label.
pub const ID: WordList = WordList("id key code no number ref reference uuid guid sku pk fk rownames idx");
pub const PLACE_CODE: WordList = WordList("zip zipcode postal postcode fips");
pub const COORDINATE: WordList = WordList("latitude longitude long");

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
     gender sex race status state country vendor supplier warehouse carrier agent operator shift method source",
);

/// Rows are often one of these, when a column describes one.
pub const PERSON: WordList =
    WordList("customer passenger employee patient student applicant respondent member subscriber borrower");

/// A flag with one of these as its whole name records what someone did, which is usually the point of the table.
pub const ACTIONS: WordList = WordList(
    "call called buy visit visited reply replied opened ordered applied enrolled donated voted attended booked \
     installed signup upgraded switched recommend shared liked",
);

/// A difference by one of these matters even when it is small, or is explained by something else.
pub const SENSITIVE: WordList = WordList("sex gender female male race ethnicity minority disability religion");

pub const PROSE: WordList =
    WordList("description comment comments note notes text message summary remarks review feedback body url");

pub const STATUS: WordList = WordList("status state result outcome stage decision disposition class label target");

/// Names that data sets give to whatever is to be predicted.
pub const TARGET: WordList = WordList("target label outcome result response y class choice vote diagnosis");

pub const WEIGHT: WordList = WordList("frequency n count counts cases weight");

/// These make any measure a level: `average cost`, `sales per store`.
pub const AVERAGED: WordList = WordList(
    "average mean median per rate ratio percent percentage share index score rating unit min max minimum maximum \
     margin log rank probability",
);

/// What a business is judged by.
pub const EARNINGS: WordList = WordList("profit revenue sales turnover earnings margin gmv mrr arr ebitda bookings");

pub const MONEY: WordList = WordList(
    "amount cost costs spend spending spent expense expenses fee fees charge charges bill payment payments freight tax \
     tip tips commission refund refunds subtotal paid budget donation invest investment premium fare loss losses actual actuals quota",
);

/// Money that is compared by its mean.
pub const PRICE: WordList = WordList("price salary wage wages pay compensation rent income close value worth");

pub const COUNTED: WordList = WordList("total quantity count number units volume sum n sold population");

/// Counts of things that someone wants more of, or fewer.
pub const RESULTS: WordList = WordList(
    "claims conversions signups orders purchases leads clicks defects errors failures incidents accidents complaints \
     deaths fatalities injuries crimes cases returns cancellations downloads rentals rides riders passengers visitors \
     wins goals points calories yield output production consumption usage demand emissions",
);

/// Measures of how well something went.
pub const PERFORMANCE: WordList = WordList(
    "delay duration latency wait downtime satisfaction rating score evaluation nps csat expectancy quality efficiency \
     accuracy performance unemployment unemployed poverty mortality mpg mileage growth ctr roi roas",
);

/// The time taken by one of these is a measure of performance.
pub const SERVICE: WordList = WordList(
    "to response resolution handling handle processing delivery shipping cycle repair service turnaround waiting load \
     queue transit",
);

/// Measures that describe a row, and that nobody sets out to change.
pub const DESCRIPTIVE: WordList = WordList(
    "age tenure years height length width depth distance size area temperature population weight mass speed discount \
     education experience limit capacity income bytes milliseconds",
);

/// A measure with one of these is an input or a yardstick for another.
pub const SECONDARY: WordList = WordList(
    "target quota planned expected budget budgeted forecast previous prior historical last list competitor comp other log \
     adjusted min max minimum maximum difference limit estimated scheduled misc",
);

pub const UNWANTED: WordList = WordList(
    "cost costs expense expenses delay duration latency wait downtime loss losses defects errors failures incidents \
     accidents complaints deaths fatalities injuries crimes claims returns refunds cancellations unemployment \
     unemployed poverty mortality emissions",
);

pub const WANTED: WordList = WordList(
    "profit revenue sales turnover earnings margin gmv mrr arr ebitda bookings conversions signups orders satisfaction \
     rating evaluation nps csat expectancy quality efficiency accuracy yield tip tips ctr roi roas",
);

/// Between 0 and 1 these are shares.
pub const FRACTION: WordList = WordList("rate percent percentage share discount margin proportion probability ctr");

/// A rate of one of these is a percentage, where a rate of pay or a heart rate is not.
pub const IN_PERCENT: WordList =
    WordList("interest tax unemployment inflation growth conversion churn bounce vacancy occupancy poverty");

/// A table with one of these names does not say what a row is.
pub const NO_ROW_NOUN: WordList = WordList(
    "stats statistics results details metrics series analytics numbers figures values contents datasets utilities \
     economics financials logistics operations",
);
