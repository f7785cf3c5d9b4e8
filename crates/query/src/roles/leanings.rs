//! Words that lean towards a result or towards a circumstance, across many fields. They only weigh a column as the
//! thing to explain, where the words in [`super::hints`] also set its role.

use crate::names::WordList;

/// What studies and businesses set out to explain.
pub(super) const EXPLAINED: WordList = WordList(
    "audience viewership retweet favorite favourite upvote follower reach ltv clv uptake adoption participation \
     ridership patronage footfall subscription registration renewal response lift markup surplus deficit savings \
     wealth fine penalty settlement severance raise bonus overtime vacancy backlog shortage stockout shrinkage rework \
     defect error fault outage throughput seizure relapse symptom episode attack lesion tumor tumour infection \
     readmission prescription remission healing efficacy toxicity morbidity disability fatigue wellness fitness \
     memory recall reaction cognition aggression loneliness esteem trust attitude opinion support preference liking \
     enjoyment taste write writing science attainment proficiency posttest final gain improvement pace finish lap \
     homer touchdown yard assist rebound run goal win germination fecundity offspring clutch egg seed fruit milk \
     litter regeneration hardness wear lifetime life durability purity noise roughness deflection corrosion leakage \
     concentration nox pm smog rainfall rain runoff streamflow flood burned magnitude erosion turnout vote approve \
     undercount recidivism sentence conviction killing murder kill wounded hijacking migration divorce marriage risk \
     speed demand load usage happy health lifespan longevity survival recovery pain depression anxiety stress sleep \
     obesity prevalence incidence birthweight exam literacy approval loyalty reliability volatility ozone diversity \
     richness severity damage lateness attrition churn conversion star harvest catch abundance biomass violence \
     violent scrap waste prisoner inmate incarceration",
);

/// A yes or no with one of these as its name says what came of a row.
pub(super) const ENDINGS: WordList = WordList(
    "arrest rearrest recidivism conviction guilty bankrupt bankruptcy foreclosure eviction overdrawn overdraft \
     arrears deposit subscribe subscription signup registration redemption referral booking sale deal claim accident \
     crash collision fire outage incident event risk test sick ill remission recurrence recovery cure pregnancy \
     complication germination hatch nest presence present found vote turnout support favor favour agree recommend \
     happy satisfied winner made hit score goal admission offer placement attendance completion graduation promotion \
     turnover leave stay alive chd cvd cancer infarction attack fracture infection sepsis seizure bleeding \
     hospitalization",
);

/// What describes a row or its circumstances, and explains other things.
pub(super) const GIVEN: WordList = WordList(
    "minority language english immigrant migrant religion urban rural metro housing ownership household mother father \
     parent sibling married widowed schooling degree diploma highschool college training practice seniority ses \
     occupation vintage pregnant parity gestation bmi waist skinfold triceps insulin glucose pulse systolic diastolic \
     dose dosage baseline latitude slope aspect soil moisture nitrogen fertilizer fertiliser irrigation spacing shade \
     canopy cover salinity ph acidity sunlight daylight dewpoint visibility snow weather season voltage torque rpm \
     displacement engine gear wheel axle seat door cylinder thickness girth circumference perimeter angle position \
     row col column sequence trial session wave garage basement porch pool fireplace bedroom bathroom room acre \
     frontage parking floor storey story advertising ads promotion markdown coupon quota staff employee worker \
     teacher faculty student bed store branch outlet page word character runtime cast chapter member term maturity \
     dependent cadence altitude point baby teen adult lot radius diameter horsepower exposure radiation sunshine \
     cloud",
);
