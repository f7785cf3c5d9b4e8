//! The natural order of a category's values.

use itertools::Itertools;

use crate::calendar::{MONTHS, WEEKDAYS};
use crate::names::{self, WordList};
use crate::plan::Part;

/// Each from low to high.
const SCALES: [&str; 11] = [
    "none,lowest,very low,low,minor,normal,moderate,medium,mid,major,high,very high,highest,severe,urgent,critical",
    "tiny,xs,extra small,s,small,m,medium,l,large,xl,extra large,very large,xxl,huge",
    "very poor,very bad,poor,bad,below average,fair,medium,average,typical,above average,good,very good,great,excellent",
    "strongly disagree,disagree,neutral,agree,strongly agree",
    "very dissatisfied,dissatisfied,neutral,satisfied,very satisfied",
    "never,rarely,sometimes,often,usually,always",
    "none,slight,some,moderate,marked,complete",
    "bottom,lower,middle,upper,top",
    "bronze,silver,gold,platinum,diamond",
    "intern,entry,junior,mid,senior,lead,principal,manager,director,executive",
    "first,second,third,fourth,fifth",
];

const GRADED: WordList = WordList("grade rating tier band");

/// Each label's place in the natural order, if they have one: `low` before `high`, `18-24` before `65+`.
pub fn natural_order(column: &str, labels: &[String]) -> Option<Vec<f64>> {
    if labels.len() < 3 {
        return None;
    }
    let by_calendar = || calendar_names(labels).map(|(_, places)| places.into_iter().map(|at| at as f64).collect());
    let order = by_calendar().or_else(|| on_a_scale(labels)).or_else(|| by_number(column, labels));
    order.filter(|places| places.iter().map(|place| place.to_bits()).all_unique())
}

/// Where all labels name months or weekdays, in full or in three letters, the place of each from 0.
pub fn calendar_names(labels: &[String]) -> Option<(Part, Vec<usize>)> {
    [(Part::Month, &MONTHS[..]), (Part::Weekday, &WEEKDAYS[..])].into_iter().find_map(|(part, names)| {
        let place = |label: &String| {
            let starts = |name: &&str| name.get(..label.len()).is_some_and(|start| start.eq_ignore_ascii_case(label));
            names.iter().position(starts).filter(|_| label.len() >= 3)
        };
        Some((part, labels.iter().map(place).collect::<Option<_>>()?))
    })
}

fn on_a_scale(labels: &[String]) -> Option<Vec<f64>> {
    SCALES.iter().find_map(|scale| {
        let place = |label: &String| {
            let label = label.to_lowercase().replace(['_', '-'], " ");
            scale.split(',').position(|step| step == label).map(|at| at as f64)
        };
        labels.iter().map(place).collect()
    })
}

/// Labels that start with a number or a bound, and grades such as `B2`. `Store 3` has a number and no order.
fn by_number(column: &str, labels: &[String]) -> Option<Vec<f64>> {
    let is_graded = GRADED.has_any(&names::terms(column));
    let place = |label: &String| {
        let (before, rest) = label.split_at(label.find(|c: char| c.is_ascii_digit()).unwrap_or(label.len()));
        let digits: String = rest.chars().take_while(|c| c.is_ascii_digit() || ".,".contains(*c)).collect();
        let number = digits.replace(',', "").trim_end_matches('.').parse::<f64>().ok();
        let is_code = digits.len() == rest.len() && digits.len() > 2 && before.is_empty();
        match before.trim_end_matches(['$', '€', '£']).trim().to_lowercase().as_str() {
            _ if is_code => None,
            "" | "[" | "(" | "q" | "p" | "level" | "tier" | "grade" | "stage" => number,
            "<" | "<=" | "under" | "below" | "less than" | "up to" => Some(number? - 1e-3),
            ">" | ">=" | "over" | "above" | "more than" => Some(number? + 1e-3),
            letter if is_graded && letter.len() == 1 => {
                Some(f64::from(letter.as_bytes()[0]) * 100.0 + number.unwrap_or(0.0))
            }
            _ => None,
        }
    };
    labels.iter().map(place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_order(column: &str, labels: &str) -> Option<String> {
        let labels: Vec<String> = labels.split('|').map(str::to_owned).collect();
        let places = natural_order(column, &labels)?;
        Some(labels.iter().zip(places).sorted_by(|a, b| a.1.total_cmp(&b.1)).map(|(label, _)| label).join("|"))
    }

    #[test]
    fn orders_scales_ranges_grades_and_days() {
        assert_eq!(in_order("risk", "High|Low|Medium").unwrap(), "Low|Medium|High");
        assert_eq!(in_order("age", "65+|<18|18-64").unwrap(), "<18|18-64|65+");
        assert_eq!(in_order("grade", "B1|A2|A1").unwrap(), "A1|A2|B1");
        assert_eq!(in_order("day", "Sun|Thur|Fri").unwrap(), "Thur|Fri|Sun");
    }

    #[test]
    fn names_and_codes_have_no_order() {
        assert_eq!(in_order("store", "Store 1|Store 2|Store 3"), None);
        assert_eq!(in_order("wing", "A|B|C"), None);
        assert_eq!(in_order("zip", "02134|10001|94110"), None);
    }
}
