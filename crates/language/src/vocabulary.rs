//! The words of the grammar. Each class lists its wordings with `|` between them.

use std::collections::HashSet;
use std::sync::LazyLock;

macro_rules! classes {
    ($all:ident: $($(#[$doc:meta])* $name:ident = $wordings:literal;)*) => {
        $($(#[$doc])* pub const $name: &str = $wordings;)*
        static $all: LazyLock<HashSet<&str>> =
            LazyLock::new(|| [$($name),*].into_iter().flat_map(|class| class.split(['|', ' '])).collect());
    };
}

// These words stand for a column only when they spell its whole name.
classes! { FUNCTION_WORDS:
    ARTICLE = "the|a|an";
    /// They point at nothing in the data.
    IDLE = "the|a|an|please|me|give us|show us|tell us|let us|i|we|you|our|my|your|their|its|his|her|they|it|there|\
        this|these|those|them|can|could|would|should|what|how|much|tell|give|get|find|find out|\
        see|calculate|compute|determine|identify|create|generate|draw|produce|build|provide|all|overall|\
        any|some|ever|so far|as|also|then|both|here|thanks|thank|kindly|exactly|actually|respectively|\
        break down|broken down|broken out|break that down|break it down|break this down|be|being|one of|ones|\
        the one|across|he|she|such|really|again|whether|either|via|using|anyone|\
        someone|strongly|closely|well|write|prepare|am";
    /// These are manners when the asker says them of themselves, and not in "customers who need a lift".
    WISHING = "know|want|like|need|let|wanna|lemme";
    /// They change what a verb means: "take out".
    PARTICLE = "if|out";
    /// These only lead on, unless what follows has a size or an order.
    VAGUE = "about|over|under|between|within|through";
    /// And these, unless they lead to or from a period.
    TOWARDS = "to|into|about|through";
    BE = "is|are|was|were|been|do|does|did|come|comes|came|make up|makes up|made up|go|goes|went|make|makes|use|uses|\
        gone|gotten|fall into|falls into|fall under";
    HAVE = "has|have|had|having|got|gets";
    WITH = "with";
    RELATIVE = "that|who|which|whose|where|when|whom|while";
    PLACE = "in|at|on|from|during";
    AMONG = "among|amongst|for|out of|given|within";
    OF = "of";
    AND = "and|as well as|along with";
    OR = "or|nor";
    VERSUS = "vs|versus|v|against|compared to|compared with|relative to|than|as opposed to";
    WHICH = "which|what";

    BY = "by|across|each|every|for each|for every|in each|of each|based on|according to|depending on|with respect to|\
        each of the|in each of the|for each of the";
    PER = "per";
    /// Between `by` and the name of the groups.
    BEFORE_GROUP = "the|a|each|every|different|various|individual|their|its|ascending|of the";
    VARIOUS = "different|various|individual";
    NUMBER_OF = "number of|numbers of|no of|num of";
    COUNT = "how many|number of|numbers of|no of|num of|count of|counts of|count the number of|frequency of|count up";
    BARE_COUNT = "count|counts|frequency|frequencies|rowcount|headcount|tally|number";
    DISTINCT = "distinct|unique|different";
    SHARE = "share|shares|percent|percentage|percentages|proportion|proportions|fraction|portion|%|pct|probability|\
        chance|chances|likelihood|percentage wise|percent wise|percentage terms";
    HOW_OFTEN = "how often|how likely|how frequently";
    AS_SHARE_OF = "as a percentage of|as a percent of|as a share of|as a proportion of|as a fraction of|as a % of";
    LIKELY = "likely to|likely to be|likely to have|likely to get|prone to|tend to";

    SUM = "total|totals|sum|sums|summed|summing|in total|altogether|aggregate|grand total|in all|all together|add up|sum up|totaled|totalled|amounted to|\
        add up to|adds up to|tally up|total up";
    MEAN = "average|averages|averaged|avg|mean|typical|typically|on average";
    MEDIAN = "median|medians";
    DEVIATION = "standard deviation|std dev|stddev|stdev|std|sd";
    VARIANCE = "variance";
    RANGE = "range";
    PERCENTILE = "percentile";
    DESCRIBE = "describe|summarize|summarise|summary statistics|summary stats|descriptive statistics|statistics|stats";

    HIGHEST = "highest|largest|biggest|greatest|maximum|max|peak|peaked";
    LOWEST = "lowest|smallest|minimum|min";
    TOP = "top|leading";
    BOTTOM = "bottom";
    BEST = "best|strongest";
    WORST = "worst|weakest|poorest";
    MOST = "most";
    FEWEST = "fewest|least";
    COMMONEST = "most common|most frequent|most popular|commonest|most commonly|most frequently|most often|busiest|\
        most numerous|most represented|most used|comes up the most|comes up most|shows up the most|shows up most|\
        comes up most often|shows up most often|modal|mode of";
    RAREST = "least common|least frequent|least popular|rarest|least often|least frequently|quietest";
    LATEST = "latest|most recent|newest|last";
    EARLIEST = "earliest|first";
    MORE = "more|higher|greater|larger|bigger";
    SIZED = "larger|bigger|smaller";
    LESS = "less|lower|fewer|smaller";

    ABOVE = "more than|more then|greater then|greater than|higher than|larger than|bigger than|longer than|older than|heavier than|over|\
        above|exceeding|exceeds|exceed|exceeded|in excess of|>|taller than|faster than|warmer than|hotter than|beyond|\
        topped";
    BELOW = "less than|less then|fewer than|lower than|smaller than|shorter than|younger than|lighter than|under|below|<|\
        slower than|colder than|cheaper than";
    AT_LEAST = "at least|no less than|no fewer than|not less than|greater than or equal to|at or above|>=|\
        a minimum of";
    AT_MOST = "at most|no more than|not more than|up to|less than or equal to|at or below|<=|a maximum of";
    EQUAL = "=|equals|equal|equal to|exactly";
    UNEQUAL = "!=";
    OR_MORE = "or more|or higher|or greater|or above|or over|or older|or longer|and above|and over|and up|and older|+|plus";
    OR_LESS = "or less|or fewer|or lower|or below|or under|or younger|and below|and under";
    /// Between a column and what is said of it.
    COPULA = "is|are|was|were|of|being|at|in|as|a|an|the|by|either|set to|,|go|went|rise|rose|fall|fell|drop|dropped|\
        get|reach|reached|that|which|strictly";
    NOT = "not|non|never|no|without|neither|zero|spend nothing|spends nothing|spent nothing|lack|lacks|lacking";
    EXCEPT = "excluding|excl|exclude|except|except for|other than|outside|outside of|not counting|not including|apart from|\
        besides|ignoring|ignore|leaving out|but not|aside from|leaving aside|setting aside|omitting|omit|\
        with the exception of|disregarding|take out|taking out|take away|remove|removing|skip|skipping|throw out|\
        throwing out|leave off|after removing|after excluding|disregard";
    /// Between a negation and what it denies.
    DENIED = "a|an|the|any|in|from|on|at|of|be|been|have|has|having|get|those|made";
    BETWEEN = "between|from";
    UP_TO = "and|to|through|until|till|thru";
    POSITIVE = "positive";
    NEGATIVE = "negative";
    YES = "yes|true";
    NO = "no|false";
    CONTAINS = "contains|contain|containing|includes|mentions|mentioning";
    REST = "the rest|others|the others|everyone else|everything else|all others|those without|those who do not|\
        those that do not|those who did not|those that did not|those who are not|those that are not|those who were not|\
        those not|not|without|without one|those without one";

    WHETHER = "by whether|by whether or not|depending on whether";
    WITH_AND_WITHOUT = "with and without|with or without|with vs without|with versus without";
    COMPARE = "compare|compares|compared|comparing|comparison|contrast|stack up|stacks up";
    VARY = "vary|varies|varied|differ|differs|differed|different|depend|depends|behave";
    DIFFERENCE = "difference|delta|differences|gap|how much more|how much less|how much higher|how much lower";
    RATIO = "ratio";
    RELATION = "correlation|correlations|correlation coefficient|correlate|correlated|correlates|relationship|relation|\
        relate|relates|related|associated|association|pearson correlation|corr|link between|linked to|\
        connection between";
    DISTRIBUTION = "distribution|distributions|distributed|breakdown|spread|split between|mix";
    COMBINED = "combined|together|as one|as one total|as one number|as one figure|as a single number|as a single figure|\
        as a single total|in one number|put together|taken together";
    RUNNING = "cumulative|running total|running sum";
    GROWTH = "growth|grow|grew|grown|growing|grows";
    RISE = "increase|increased|increases|increasing|rise|rose|risen|rising|go up|went up|gone up|going up|jump|jumped|\
        spike|spiked|gain|gained|up";
    FALL = "decrease|decreased|decreases|decreasing|fall|fell|fallen|falling|drop|dropped|dropping|decline|declined|\
        declining|go down|went down|gone down|going down|dip|dipped|shrink|shrank|down";
    CHANGE = "change|changed|changes|changing|evolve|evolved|develop|developed";
    TREND = "trend|trends|trending|trended|pattern|patterns|seasonality|seasonal";
    WHY = "why|what caused|what drove|what explains|explain|what is behind|what is driving|reason for|reasons for";
    ANOMALY = "abnormal|anomaly|anomalies|anomalous|unusual|outlier|outliers|suspicious|strange|weird|irregular";
    EXISTS = "are there any|is there any|were there any|was there any|is there a|do we have any|do any|did any";
    LIST = "list|show";
    SORT = "sort|sorted|sorting|arrange|arranged";
    RANK = "rank|ranked|ranking|rankings";
    DESCENDING = "descending|desc|high to low|highest to lowest|largest to smallest|highest first|largest first|\
        most to least|top to bottom";
    ASCENDING = "ascending|asc|low to high|lowest to highest|smallest to largest|lowest first|smallest first";
    ALPHABETICAL = "alphabetical|alphabetically";
    ALL = "all";
    THEM = "of them|of those|of these|among them|among those|for them";
    INSTEAD = "instead|rather|now|what about|how about|switch to";
    SAME = "same";
    ONLY = "only|just";

    THIS = "this|current|the current";
    LAST = "last|past|previous|prior|trailing";
    SINCE = "since|starting|starting in|starting from|on or after|in or after";
    AFTER = "after|later than";
    BEFORE = "before|prior to|earlier than";
    UNTIL = "until|up to and including|till|up to|through|on or before|in or before";
    OR_LATER = "or later|and later|or after|and after|onwards|onward|forward|or newer|to now|to date|until now|to today|\
        to the present|to present|and up";
    OR_EARLIER = "or earlier|and earlier|or before|and before";
    TIMES = "times|*|multiplied by";
    DIVIDED = "divided by|/";
    PLUS = "plus|+";
    MINUS = "minus";
    SMALL_NUMBER = "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|\
        sixteen|seventeen|eighteen|nineteen|twenty";
    ORDINAL = "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth";
    ORDINAL_ENDING = "st|nd|rd|th";
    THOUSAND = "k|thousand";
    MILLION = "million|mn";
    BILLION = "billion|bn";
    PERCENT = "%|percent|per cent";
    CURRENCY = "$|€|£|¥|₹";
    ROUGHLY = "about|around|roughly|approximately|nearly|almost|just|only|some|close to";
}

// These words may also be a part of a column's name, which then comes first.
classes! { CONTENT_WORDS:
    /// Verbs that say no more than that rows are in the data.
    LIGHT = "placed|made|sold|produced|manufactured|recorded|listed|included|represented|observed|measured|reported|\
        surveyed|sampled|studied|tracked|logged|collected|appear|appears|occur|occurs|occurred|happen|happened|exist|\
        exists|seen|cover|covers|contain|contains|include|includes|span|spans|place|submitted|issued|written|\
        took place|came out|carried out|conducted|performed";
    /// Manners, which change no answer.
    CHAT = "may i|may i have|to what extent|to what degree|let me know|is it possible|would you mind|thanks a lot|\
        many thanks|thanks in advance|real quick|just curious|out of curiosity|by the way|btw|fyi|quick one|quick question|do you know|any idea|if possible|for me|cheers|pls|plz|\
        anyway|anyways|basically|honestly|gimme|u|ya|thx|ty|um|are we talking about|are we looking at|we talking about|\
        are we dealing with|if you can|if you could|if you would|if you do not mind|when you get a chance|asap|\
        precisely|specifically|simply";
    /// These are manners only before the question has named anything: not in "pay by check".
    REQUEST = "curious|wondering|wonder|i interested in|am interested in|figure out|work out|look up|pull up|check|love|\
        help me|help|looking for|looking at|looking into|trying|hoping|wanted|telling|giving|checking|fetch|grab|pull|\
        understand|learn|appreciate|remind me|quickly|double check|confirm|report back|ask|asking|asked|wish|require";
    /// These are manners only at the start, as `hi` and `ok` may be values.
    GREETING = "hi|hello|hey|ok|okay|so|good morning|good afternoon|great|sorry|yo|alright|right|cool|hmm|quick|\
        also|lastly|finally|next";
    /// They say that one row is meant, and not a group's average.
    ONCE = "ever|on record|recorded|observed|measured|reached";
    AT_ONE_TIME = "at least once|at any point|at some point|at any time";
    SINGLE = "a single|any single|any one|any|one";
    DISPLAY = "display";
    /// Verbs that only lead on to a value: "live in", "paid by". Alone, one would be a test of its own.
    LINKING = "located|based|situated|live|lives|living|lived|reside|work|works|working|worked|employed|belong|\
        belongs|belonging|found|present|active in|available in|available at|generated|generates|bring|brings|brought|\
        received|receive|receives|taken|take|takes|took|used|offered|offer|offers|covered|hold|holds|held|saw|see|\
        flew|fly|flown|operated|operate|operates|run|runs|ran|ordered|order|bought|buy|purchased|sell|sells|earned|\
        paid by|paid with|paid in|pay by|pay with|paying by|pay|reached|reach|account for|accounts for|accounted for|\
        contribute|contributes|contributed|traveled|travelled|travel|traveling|travelling|served|serve|serves|\
        classified|considered|rated|marked|labeled|labelled|called|named|represent|represents|caused|involved|involve|\
        involving|taught|teach|teaches|booked|delivered|sent|done|handled|assigned|owned|achieved|experienced|leave|\
        leaves|left by|given|gave|built by|fed|coming|originating|started|originated|identify as|serving|fall in|\
        falls in|pays|paying|driven|drove|spent on|spend on|ended|ending|hit";
    /// Verbs that name what they measure.
    MEASURING = "earn|earns|earned|make|makes|cost|costs|weigh|weighs|weighed|pay|pays|paid|spend|spends|spent";
    /// These ask how long in time.
    LASTING = "take|takes|took|taking|last|lasts|lasted|wait|waits|waited|stay|stays|stayed|spent|spend";
    /// After a column, these ask whether it has a value at all.
    RECORDED = "data|value|values|reading|readings|info|information|recorded|listed|reported";
    /// Words about the data or the request, and not about the rows.
    ASIDE = "data|dataset|table|database|file|sample|survey|study|values|figure|figures|numbers|\
        single most|the period|whole|entire|in general|group|groups|performing|look|looks|showing|shows|shown|\
        representing|depicting|indicating|column|field|info|information|separately|separate|grouped|split|divided|\
        separated|segmented|segregated|aggregated|categorized|categorised|partitioned|distinguished|disaggregated|\
        name|names|on record|on file|everything|everyone|everybody|everywhere|anybody|anywhere";
    /// After the name of a column of numbers, these add nothing to it.
    AFTER_NUMBER = "amount|amounts|value|values|level|levels|score|scores|rating|ratings|figure|figures|content|\
        reading|readings|concentration|speed|size|column|paid|received|earned|given|charged|traveled|travelled|spent|\
        scored|made|used|usage|generated|left|consumed|achieved|filed|sold|ordered|purchased|bought|driven|flown|covered|\
        worked|traded";
    NAME = "name|names|code|codes";
    /// A sum of money is not used up or driven: "gas usage" is not the gas bill.
    NOT_OF_MONEY = "usage|used|consumed|speed|content|concentration|traveled|travelled|driven|flown|rating|ratings";
    /// What a flag says that a row has: "military experience".
    AFTER_FLAG = "experience|skill|skills|law|laws|address|area|areas|plan|background|coverage|speaker|speakers";
    WHOLE_TABLE = "in the table|in this table|in the data set|in this data set|of all time|all time|to date|\
        in the world|worldwide";
    /// And these after the name of a column with a few values.
    AFTER_NAME = "type|types|category|categories|status|level|levels|color|colour|colors|colours|group|groups|method|kind|\
        class|airport|airports|column|area|areas|location|locations|band|bands|bracket|brackets|tier|tiers|\
        combination|combo|sector|segment";
    TYPE_OF = "type of|types of|kind of|kinds of|level of|levels of|category of|amount of|value of|values of|name of|\
        names of|class of|method of|combination of";
    LONGEST = "longest|heaviest|hottest|warmest|tallest|deepest|widest|most expensive|priciest|oldest";
    SHORTEST = "shortest|lightest|coldest|cheapest|least expensive|youngest";
    PRICED = "most expensive|priciest|cheapest|least expensive";
    ONE_OF_A_PARTY = "person|guest|diner|visitor";
    WISE = "wise";
    RATE = "rate|rates|ratio";
    MARGIN = "margin|margins";
    MISSING = "missing|null|blank|empty|unknown|na|not recorded|unrecorded";
    KNOWN = "known|recorded|non missing";
    LOSS = "unprofitable|at a loss|made a loss|make a loss|lost money|lose money|loses money|losing money|loss making";
    REPORT = "report";
    NONZERO = "nonzero|non zero";
    SELLING = "sold|sell|sells|bought|buy|purchased|ordered";
    AGED = "aged|age|the age of";
    YEARS_OLD = "years old|year old|year olds|years of age";
    MONEY = "dollars|dollar|bucks|usd|euros|euro|eur";

    DAY = "day|days|date|dates";
    WEEK = "week|weeks";
    MONTH = "month|months";
    QUARTER = "quarter|quarters";
    YEAR = "year|years";
    DECADE = "decade|decades";
    HOUR = "hour|hours|hour of day|hour of the day";
    WEEKDAY = "day of week|day of the week|days of the week|weekday";
    QUARTER_OF_YEAR = "quarter of the year|quarters of the year";
    MONTH_OF_YEAR = "month of the year|months of the year|month of year|months of year|calendar month|calendar months";
    DAY_OF_MONTH = "day of the month|day of month";
    DAILY = "daily";
    WEEKLY = "weekly";
    MONTHLY = "monthly";
    QUARTERLY = "quarterly";
    YEARLY = "yearly|annual|annually";
    HOURLY = "hourly";
    OVER_TIME = "over time|across time|through time|with time|time series|timeline|by time";
    STEP = "over|on|to";
    WEEKEND = "weekend|weekends";
    WORKDAYS = "weekdays|workdays|a weekday";
    TODAY = "today";
    YESTERDAY = "yesterday";
    YEAR_TO_DATE = "year to date|ytd";
    HALF = "half";
    AGO = "ago";
    OF_THE_DATA = "of the data|in the data|of data|of the dataset|in the dataset|on record";
    CURRENT = "current|currently|latest|most recent|right now";

    CHART = "chart|charts|graph|graphs|plot|plots|diagram|visualization|visualisation|visualize|visualise";
    BAR = "bar|bars|barchart|barcharts|barplot|bargraph|column chart|column graph|columns";
    STACKED = "stacked|stack|stacked bar|stacked bars|stacked barchart|stacked column|stacked columns";
    HORIZONTAL = "horizontal|horizontal bar|horizontal bars";
    LINE = "line|lines|linechart|linegraph|lineplot|multi line";
    AREA = "area chart|area graph|area plot";
    SCATTER = "scatter|scatterplot|scatterplots|scattergram|xyplot";
    PIE = "pie|piechart|donut|doughnut";
    HISTOGRAM = "histogram|histograms";
    BOX = "box plot|boxplot|box plots|boxplots|box and whisker|box chart";
    HEAT_MAP = "heat map|heatmap";
    /// How to draw, which changes no figure.
    LAYOUT = "x axis|y axis|axis|axes|x =|y =|vertical|clustered|small multiples|series of|render|render best|panels|\
        legend|point|points|colored|coloured|different color|different colored|as a table|as table|multiple charts|\
        multiple bar|multiple scatterplots|add";
    COLOURED_BY = "color by|colour by|colored by|coloured by|coloring by|colouring by|color coded by|colour coded by|\
        facet by|faceted by|faceting on|small multiples on|stacked by|group by|color|colour";
    BINS = "bins|buckets|intervals";
    BIN_WIDTH = "bin size|bin width|bins of|buckets of|intervals of|bucket size";
}

pub fn is_function_word(word: &str) -> bool {
    FUNCTION_WORDS.contains(word)
}

pub fn is_keyword(word: &str) -> bool {
    is_function_word(word) || CONTENT_WORDS.contains(word)
}

pub fn keywords() -> impl Iterator<Item = &'static str> {
    FUNCTION_WORDS.iter().chain(CONTENT_WORDS.iter()).copied()
}

/// Is the word a whole wording of the class?
pub fn is_in(class: &str, word: &str) -> bool {
    class.contains(word) && class.split('|').any(|wording| wording == word)
}
